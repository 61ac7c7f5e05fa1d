/* storage/orc/runs.c: decodes one run of bytes or integers at a time. */
#include "core/vector.h"
#include "storage/orc/stream.h"

#define MIN_REPEAT 3
#define MAX_PATCHES 32

enum run_form { SHORT_REPEAT, DIRECT, PATCHED_BASE, DELTA };

static const uint8_t widths[32] = {
	1,  2,	3,  4,	5,  6,	7,  8,	9,  10, 11, 12, 13, 14, 15, 16,
	17, 18, 19, 20, 21, 22, 23, 24, 26, 28, 30, 32, 40, 48, 56, 64
};

static inline __attribute__((always_inline)) void unpack_of(const uint8_t *data, unsigned width,
							    size_t count, uint64_t *restrict out)
{
	for (size_t i = 0, bit = 0; i < count; i++, bit += width)
		out[i] = load_be64(data + bit / 8) << bit % 8 >> (64 - width);
}

/* From each byte's highest bit.  Widths past 32 are whole bytes, so eight bytes hold any value. */
static bool unpack(struct bytes *input, unsigned width, size_t count, uint64_t *out)
{
	const uint8_t *data = bytes_take(input, (count * width + 7) / 8);
	if (data && width == 8)
		unpack_of(data, 8, count, out);
	else if (data && width == 16)
		unpack_of(data, 16, count, out);
	else if (data && width == 24)
		unpack_of(data, 24, count, out);
	else if (data)
		unpack_of(data, width, count, out);
	return data;
}

static bool read_varint(struct bytes *input, bool is_signed, uint64_t *out)
{
	bool ok = bytes_varint(input, out);
	*out = is_signed ? (uint64_t)zigzag_decode(*out) : *out;
	return ok;
}

static VECTORIZED void fill(uint64_t first, uint64_t step, size_t count, uint64_t *out)
{
	for (size_t i = 0; i < count; i++, first += step)
		out[i] = first;
}

static VECTORIZED void undo_zigzag(uint64_t *values, size_t count)
{
	for (size_t i = 0; i < count; i++)
		values[i] = (uint64_t)zigzag_decode(values[i]);
}

/* These give the length of the run, or 0. */
static size_t read_byte_run(struct bytes *input, int8_t header, uint64_t *out)
{
	size_t count = (size_t)(header < 0 ? -header : header + MIN_REPEAT);
	const uint8_t *data = bytes_take(input, header < 0 ? count : 1);
	for (size_t i = 0; data && i < count; i++)
		out[i] = (uint64_t)(int8_t)data[header < 0 ? i : 0];
	return data ? count : 0;
}

static size_t read_first_version(struct bytes *input, int8_t header, bool is_signed, uint64_t *out)
{
	if (header < 0) {
		for (int i = 0; i < -header; i++)
			if (!read_varint(input, is_signed, &out[i]))
				return 0;
		return (size_t)-header;
	}
	const uint8_t *step = bytes_take(input, 1);
	if (!step || !read_varint(input, is_signed, out))
		return 0;
	fill(*out, (uint64_t)(int8_t)*step, (size_t)header + MIN_REPEAT, out);
	return (size_t)header + MIN_REPEAT;
}

static bool read_deltas(struct bytes *input, unsigned width, size_t count, bool is_signed,
			uint64_t *out)
{
	uint64_t step;
	if (!read_varint(input, is_signed, out) || !read_varint(input, true, &step))
		return false;
	fill(*out, step, width ? 2 : count, out);
	if (!width)
		return true;
	if (count < 2 || !unpack(input, width, count - 2, out + 2))
		return false;
	uint64_t value = out[1], sign = (int64_t)step < 0 ? UINT64_MAX : 1;
	for (size_t i = 2; i < count; i++)
		out[i] = value += out[i] * sign;
	return true;
}

/* A few values have more bits than the rest, which come afterwards with their distances. */
static bool read_patched(struct bytes *input, unsigned width, size_t count, uint64_t *out)
{
	const uint8_t *header = bytes_take(input, 2);
	if (!header)
		return false;
	unsigned base_width = ((header[0] >> 5) + 1) * 8, patch_width = widths[header[0] & 31];
	unsigned entry_width = patch_width + (header[1] >> 5) + 1, code = 0;
	size_t patch_count = header[1] & 31;
	uint64_t base, patches[MAX_PATCHES];
	if (entry_width > 64 || width == 64)
		return false;
	while (widths[code] < entry_width)
		code++;
	if (!unpack(input, base_width, 1, &base) || !unpack(input, width, count, out) ||
	    !unpack(input, widths[code], patch_count, patches))
		return false;
	for (size_t i = 0, at = 0; i < patch_count; i++) {
		if ((at += patches[i] >> patch_width) >= count)
			return false;
		out[at] |= (patches[i] & ((UINT64_C(1) << patch_width) - 1)) << width;
	}
	uint64_t sign = UINT64_C(1) << (base_width - 1);
	base = base & sign ? -(base ^ sign) : base;
	for (size_t i = 0; i < count; i++)
		out[i] += base;
	return true;
}

static size_t read_second_version(struct bytes *input, uint8_t header, bool is_signed,
				  uint64_t *out)
{
	enum run_form form = header >> 6;
	if (form == SHORT_REPEAT) {
		size_t count = (header & 7) + MIN_REPEAT;
		if (!unpack(input, ((header >> 3) + 1) * 8, 1, out))
			return 0;
		uint64_t value = is_signed ? (uint64_t)zigzag_decode(*out) : *out;
		for (size_t i = 0; i < 7 + MIN_REPEAT; i++)
			out[i] = value;
		return count;
	}
	const uint8_t *low = bytes_take(input, 1);
	if (!low)
		return 0;
	size_t count = (size_t)((header & 1) << 8 | *low) + 1;
	unsigned code = header >> 1 & 31;
	if (form == DELTA)
		return read_deltas(input, code ? widths[code] : 0, count, is_signed, out) ? count
											  : 0;
	if (form == PATCHED_BASE)
		return read_patched(input, widths[code], count, out) ? count : 0;
	if (!unpack(input, widths[code], count, out))
		return 0;
	if (is_signed)
		undo_zigzag(out, count);
	return count;
}

/* `out` has room for MAX_RUN. */
static size_t read_run(struct stream *stream, struct runs runs, int64_t *out)
{
	struct bytes *input = &stream->held;
	const uint8_t *header = stream_need(stream, STREAM_MAX_NEED) ? bytes_take(input, 1) : NULL;
	if (!header)
		return 0;
	if (runs.kind == RUNS_2)
		return read_second_version(input, *header, runs.is_signed, (uint64_t *)out);
	if (runs.kind == RUNS_1)
		return read_first_version(input, (int8_t)*header, runs.is_signed, (uint64_t *)out);
	return read_byte_run(input, (int8_t)*header, (uint64_t *)out);
}

bool stream_read_integers(struct stream *stream, struct runs runs, size_t count, int64_t *out)
{
	for (size_t done = 0, step; done < count; done += step) {
		bool is_spent = stream->run_used == stream->run_size;
		if (is_spent && out && count - done >= MAX_RUN) {
			if (!(step = read_run(stream, runs, out + done)))
				return false;
			continue;
		}
		if (is_spent) {
			if (!stream->run)
				stream->run = arena_alloc(stream->arena, MAX_RUN * sizeof(int64_t));
			stream->run_used = 0;
			if (!(stream->run_size = read_run(stream, runs, stream->run)))
				return false;
		}
		step = MIN(count - done, stream->run_size - stream->run_used);
		if (out)
			memcpy(out + done, stream->run + stream->run_used, step * sizeof(*out));
		stream->run_used += step;
	}
	return true;
}

bool stream_read_bits(struct stream *stream, size_t count, uint8_t *out)
{
	int64_t bytes[BATCH_ROWS / 8];
	size_t done = 0;
	for (; done < count && stream->bit_count; done++)
		out[done] = stream->bits >> --stream->bit_count & 1;
	size_t left = count - done;
	if (!stream_read_integers(stream, (struct runs){ RUNS_OF_BITS }, (left + 7) / 8, bytes))
		return false;
	for (size_t i = 0; i < left; i++)
		out[done + i] = (uint64_t)bytes[i / 8] >> (7 - i % 8) & 1;
	if (left % 8) {
		stream->bits = (uint8_t)bytes[left / 8];
		stream->bit_count = 8 - left % 8;
	}
	return true;
}
