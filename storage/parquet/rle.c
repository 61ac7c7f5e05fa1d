/* storage/parquet/rle.c: decodes levels and dictionary codes. */
#include "storage/parquet/encoding.h"

#define GROUP 8

static inline uint32_t unpack_one(const uint8_t *packed, size_t position, unsigned width)
{
	size_t bit = position * width;
	return (uint32_t)(load_le64(packed + bit / 8) >> bit % 8 & ((UINT64_C(1) << width) - 1));
}

/* With a constant width, every offset and shift in a group is a constant too. */
static inline __attribute__((always_inline)) void
unpack_groups_of(const uint8_t *packed, unsigned width, size_t groups, uint32_t *restrict out)
{
	for (; groups; groups--, packed += width, out += GROUP) {
#pragma GCC unroll 8
		for (size_t i = 0; i < GROUP; i++)
			out[i] = unpack_one(packed, i, width);
	}
}

#define WIDTH(bits)                                          \
	case bits:                                           \
		unpack_groups_of(packed, bits, groups, out); \
		return;
#define FOUR_WIDTHS(bits) WIDTH(bits) WIDTH((bits) + 1) WIDTH((bits) + 2) WIDTH((bits) + 3)

static void unpack_groups(const uint8_t *packed, unsigned width, size_t groups, uint32_t *out)
{
	switch (width) {
		FOUR_WIDTHS(1)
		FOUR_WIDTHS(5)
		FOUR_WIDTHS(9)
		FOUR_WIDTHS(13)
	default:
		unpack_groups_of(packed, width, groups, out);
	}
}

static void unpack(const struct rle_decoder *decoder, size_t count, uint32_t *out)
{
	size_t first = decoder->position, done = 0;
	for (; done < count && (first + done) % GROUP; done++)
		out[done] = unpack_one(decoder->packed, first + done, decoder->width);
	size_t groups = (count - done) / GROUP;
	unpack_groups(decoder->packed + (first + done) / GROUP * decoder->width, decoder->width,
		      groups, out + done);
	for (done += groups * GROUP; done < count; done++)
		out[done] = unpack_one(decoder->packed, first + done, decoder->width);
}

static bool start_run(struct rle_decoder *decoder)
{
	uint64_t header;
	if (!bytes_varint(&decoder->input, &header) || header > UINT32_MAX)
		return false;
	decoder->position = 0;
	decoder->left = header >> 1;
	decoder->packed = NULL;
	if (header & 1) {
		/* Some writers leave out the unused end of the last group. */
		size_t size = MIN(decoder->left * decoder->width, decoder->input.size);
		decoder->left = decoder->width ? size * 8 / decoder->width : decoder->left * GROUP;
		decoder->packed = bytes_take(&decoder->input, size);
		return true;
	}
	const uint8_t *value = bytes_take(&decoder->input, (decoder->width + 7) / 8);
	decoder->repeated = value ? unpack_one(value, 0, decoder->width) : 0;
	return value;
}

/* How many of `count` values the current run has; 0 if the input has ended. */
static inline size_t run_length(struct rle_decoder *decoder, size_t count)
{
	while (!decoder->left)
		if (!start_run(decoder))
			return decoder->left = 0;
	return MIN(decoder->left, count);
}

static inline void pass(struct rle_decoder *decoder, size_t count)
{
	decoder->left -= count;
	decoder->position += count;
}

bool rle_skip(struct rle_decoder *decoder, size_t count)
{
	for (size_t step; count && (step = run_length(decoder, count)); count -= step)
		pass(decoder, step);
	return !count;
}

bool rle_read(struct rle_decoder *decoder, size_t count, uint32_t *out)
{
	for (size_t step; count && (step = run_length(decoder, count)); count -= step) {
		uint32_t repeated = decoder->repeated;
		if (decoder->packed)
			unpack(decoder, step, out);
		else
			for (size_t i = 0; i < step; i++)
				out[i] = repeated;
		pass(decoder, step);
		out += step;
	}
	return !count;
}

bool rle_pick(struct rle_decoder *decoder, size_t size, const uint32_t *positions, size_t count,
	      uint32_t *out)
{
	size_t done = 0;
	for (size_t step, i = 0; done < size && (step = run_length(decoder, size - done));) {
		struct rle_decoder run = *decoder;
		for (; i < count && positions[i] < done + step; i++)
			out[i] = run.packed
					 ? unpack_one(run.packed,
						      run.position + positions[i] - done, run.width)
					 : run.repeated;
		pass(decoder, step);
		done += step;
	}
	return done == size;
}

bool rle_read_bytes(struct rle_decoder *decoder, size_t count, uint8_t *out)
{
	uint32_t words[512];
	for (size_t done = 0; done < count; done += ARRAY_SIZE(words)) {
		size_t step = MIN(count - done, ARRAY_SIZE(words));
		if (!rle_read(decoder, step, words))
			return false;
		for (size_t i = 0; i < step; i++)
			out[done + i] = (uint8_t)words[i];
	}
	return true;
}

bool rle_is_constant(struct rle_decoder decoder, size_t count, uint32_t value)
{
	for (size_t step; count && (step = run_length(&decoder, count)); count -= step) {
		if (decoder.packed || decoder.repeated != value)
			return false;
		pass(&decoder, step);
	}
	return !count;
}
