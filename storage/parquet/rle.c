/* storage/parquet/rle.c: decodes levels and dictionary codes. */
#include "storage/parquet/encoding.h"

static void unpack(const struct rle_decoder *decoder, size_t count, uint32_t *out)
{
	size_t first = decoder->position, done = 0;
	for (; done < count && (first + done) % PACKED_GROUP; done++)
		out[done] = unpack_one(decoder->packed, first + done, decoder->width);
	size_t groups = (count - done) / PACKED_GROUP;
	unpack_groups(decoder->packed + (first + done) / PACKED_GROUP * decoder->width,
		      decoder->width, groups, out + done);
	for (done += groups * PACKED_GROUP; done < count; done++)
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
		decoder->left =
			decoder->width ? size * 8 / decoder->width : decoder->left * PACKED_GROUP;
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
