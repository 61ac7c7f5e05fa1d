/* storage/parquet/encoding.c: rewrites a page of the less common encodings as a plain one. */
#include "storage/parquet/parquet.h"

#define MAX_DELTA_BLOCK (1 << 24)
#define DELTA_STRETCH 256
#define SHORT_STRING BLOCK_PADDING

static uint64_t unpack_long(const uint8_t *packed, size_t position, unsigned width)
{
	size_t bit = position * width;
	uint128 bits = (uint128)packed[bit / 8 + 8] << 64 | load_le64(packed + bit / 8);
	return (uint64_t)(bits >> bit % 8 & (((uint128)1 << width) - 1));
}

static inline void store_integer(uint8_t *out, size_t width, size_t position, uint64_t value)
{
	uint64_t stored = htole64(value);
	if (width == sizeof(uint64_t))
		memcpy(out + position * width, &stored, sizeof(uint64_t));
	else
		memcpy(out + position * width, &stored, sizeof(uint32_t));
}

/* The integers that deltas have led to. */
struct sums {
	uint8_t *next;
	size_t width;
	uint64_t last;
};

static inline void add_narrow(struct sums *sums, size_t width, const uint32_t *steps, size_t count,
			      uint64_t least)
{
	uint64_t value = sums->last;
	uint8_t *out = sums->next;
#pragma GCC unroll 8
	for (size_t i = 0; i < count; i++)
		store_integer(out, width, i, value += least + steps[i]);
	sums->last = value;
}

/* Takes at most DELTA_STRETCH deltas, of `bits` each above `least`. */
static void add_deltas(struct sums *sums, const uint8_t *packed, unsigned bits, size_t count,
		       uint64_t least)
{
	uint32_t steps[DELTA_STRETCH];
	if (bits > 32) {
		for (size_t i = 0; i < count; i++)
			store_integer(sums->next, sums->width, i,
				      sums->last += least + unpack_long(packed, i, bits));
	} else {
		unpack_groups(packed, bits, (count + PACKED_GROUP - 1) / PACKED_GROUP, steps);
		if (sums->width == sizeof(uint64_t))
			add_narrow(sums, sizeof(uint64_t), steps, count, least);
		else
			add_narrow(sums, sizeof(uint32_t), steps, count, least);
	}
	sums->next += count * sums->width;
}

/* DELTA_BINARY_PACKED, to integers of `width` bytes. */
static bool read_deltas(struct bytes *input, size_t count, size_t width, uint8_t *out)
{
	uint64_t block, parts, total, value, least;
	if (!bytes_varint(input, &block) || !bytes_varint(input, &parts) ||
	    !bytes_varint(input, &total) || !bytes_varint(input, &value) || total != count ||
	    !parts || block > MAX_DELTA_BLOCK || block < parts || block / parts % 8)
		return false;
	struct sums sums = { out + width, width, (uint64_t)zigzag_decode(value) };
	store_integer(out, width, 0, sums.last);
	for (size_t done = 1, each = block / parts; done < count;) {
		const uint8_t *widths =
			bytes_varint(input, &least) ? bytes_take(input, parts) : NULL;
		if (!widths)
			return false;
		least = (uint64_t)zigzag_decode(least);
		for (size_t part = 0; part < parts && done < count; part++) {
			size_t step = MIN(each, count - done);
			if (widths[part] > 64 || (step * widths[part] + 7) / 8 > input->size)
				return false;
			const uint8_t *packed =
				bytes_take(input, MIN(each * widths[part] / 8, input->size));
			for (size_t i = 0; i < step; i += DELTA_STRETCH)
				add_deltas(&sums, packed + i / 8 * widths[part], widths[part],
					   MIN(step - i, DELTA_STRETCH), least);
			done += step;
		}
	}
	return true;
}

static const uint8_t *read_lengths(struct arena *arena, struct bytes *input, size_t count,
				   uint64_t *sum, struct error *err)
{
	uint8_t *lengths = padded_alloc(arena, count * sizeof(uint32_t), err);
	if (!lengths ||
	    !(read_deltas(input, count, sizeof(uint32_t), lengths) || file_damaged(err, "lengths")))
		return NULL;
	for (size_t i = 0; i < count; i++)
		*sum += load_le32(lengths + i * sizeof(uint32_t));
	return lengths;
}

/* A short string is moved whole, with whatever follows it: both places are followed by padding. */
static inline void move_string(uint8_t *to, const uint8_t *from, size_t size)
{
	uint8_t block[SHORT_STRING];
	if (size <= sizeof(block))
		memcpy(to, memcpy(block, from, sizeof(block)), sizeof(block));
	else
		memcpy(to, from, size);
}

/* With `has_prefixes`, each value starts with some bytes of the one before. */
static bool from_delta_bytes(struct arena *arena, const struct leaf *leaf, bool has_prefixes,
			     size_t count, struct bytes *data, struct error *err)
{
	size_t header = leaf->width ? 0 : sizeof(uint32_t);
	uint64_t size = count * header;
	const uint8_t *prefixes = NULL, *suffixes;
	uint8_t *out;
	if ((has_prefixes && !(prefixes = read_lengths(arena, data, count, &size, err))) ||
	    !(suffixes = read_lengths(arena, data, count, &size, err)) ||
	    !(out = padded_alloc(arena, size, err)))
		return false;
	struct bytes last = { out, 0 };
	uint8_t *next = out;
	for (size_t i = 0; i < count; i++) {
		size_t kept = prefixes ? load_le32(prefixes + i * sizeof(uint32_t)) : 0;
		struct bytes added;
		if (kept > last.size ||
		    !bytes_split(data, load_le32(suffixes + i * sizeof(uint32_t)), &added))
			return file_damaged(err, "strings");
		if (header)
			store_integer(next, header, 0, kept + added.size);
		if (kept)
			move_string(next + header, last.data, kept);
		move_string(next + header + kept, added.data, added.size);
		last = (struct bytes){ next + header, kept + added.size };
		next += header + last.size;
	}
	*data = (struct bytes){ out, size };
	return true;
}

static inline void join_streams(const uint8_t *streams, size_t width, size_t count,
				uint8_t *restrict out)
{
	for (size_t i = 0; i < count; i++)
#pragma GCC unroll 8
		for (size_t byte = 0; byte < width; byte++)
			out[i * width + byte] = streams[byte * count + i];
}

/* With a constant width, the compiler interleaves whole registers. */
static VECTORIZED bool from_split(struct bytes data, size_t width, size_t count, uint8_t *out)
{
	if (data.size != width * count)
		return false;
	if (width == sizeof(double))
		join_streams(data.data, sizeof(double), count, out);
	else if (width == sizeof(float))
		join_streams(data.data, sizeof(float), count, out);
	else
		join_streams(data.data, width, count, out);
	return true;
}

static bool from_booleans(struct bytes data, int64_t encoding, size_t count, uint8_t *out)
{
	struct rle_decoder decoder = { .width = 1 };
	if (encoding == ENCODING_PLAIN) {
		decoder.packed = data.data;
		decoder.left = data.size * 8;
	} else if (encoding == ENCODING_RLE && bytes_take(&data, sizeof(uint32_t))) {
		decoder.input = data;
	}
	return rle_read_bytes(&decoder, count, out);
}

bool parquet_make_plain(struct arena *arena, const struct leaf *leaf, int64_t encoding,
			size_t count, struct bytes *data, struct error *err)
{
	if (!count || (encoding == ENCODING_PLAIN && leaf->physical != PHYSICAL_BOOLEAN))
		return true;
	if (leaf->physical >= PHYSICAL_BYTE_ARRAY &&
	    (encoding == ENCODING_DELTA_BYTE_ARRAY || encoding == ENCODING_DELTA_LENGTH_BYTE_ARRAY))
		return from_delta_bytes(arena, leaf, encoding == ENCODING_DELTA_BYTE_ARRAY, count,
					data, err);
	uint8_t *out = padded_alloc(arena, count * leaf->width, err);
	bool ok;
	if (!out)
		return false;
	if (leaf->physical == PHYSICAL_BOOLEAN)
		ok = from_booleans(*data, encoding, count, out);
	else if (encoding == ENCODING_DELTA_BINARY_PACKED && leaf->physical <= PHYSICAL_INT64)
		ok = read_deltas(data, count, leaf->width, out);
	else if (encoding == ENCODING_BYTE_STREAM_SPLIT && leaf->width)
		ok = from_split(*data, leaf->width, count, out);
	else
		return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
				 "Parquet encoding %d is not supported", (int)encoding);
	*data = (struct bytes){ out, count * leaf->width };
	return ok || file_damaged(err, "values");
}
