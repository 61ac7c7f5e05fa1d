/* storage/parquet/encoding.h: Parquet's encodings.  All input is followed by BLOCK_PADDING. */
#ifndef STORAGE_PARQUET_ENCODING_H
#define STORAGE_PARQUET_ENCODING_H

#include "storage/parquet/metadata.h"

struct leaf;

/* Bits are packed in groups of so many values, the lowest bit first. */
#define PACKED_GROUP 8

/* These two take at most 32 bits to a value. */
static inline uint32_t unpack_one(const uint8_t *packed, size_t position, unsigned width)
{
	size_t bit = position * width;
	return (uint32_t)(load_le64(packed + bit / 8) >> bit % 8 & ((UINT64_C(1) << width) - 1));
}

void unpack_groups(const uint8_t *packed, unsigned width, size_t groups, uint32_t *out);

/* For the hybrid of runs and packed bits. */
struct rle_decoder {
	struct bytes input;
	unsigned width; /* at most 32 bits */
	size_t left;	/* of the current run */
	uint32_t repeated;
	const uint8_t *packed; /* NULL in a run of one value */
	size_t position;       /* in `packed`, in values */
};

/* These are false if the input ends early. */
bool rle_skip(struct rle_decoder *decoder, size_t count);
bool rle_read(struct rle_decoder *decoder, size_t count, uint32_t *out);
/* Passes over `size` values, and gives those at `count` ascending positions. */
bool rle_pick(struct rle_decoder *decoder, size_t size, const uint32_t *positions, size_t count,
	      uint32_t *out);
bool rle_read_bytes(struct rle_decoder *decoder, size_t count, uint8_t *out);
/* True if the next `count` values are all this one.  Use it on a copy of the decoder. */
bool rle_is_constant(struct rle_decoder decoder, size_t count, uint32_t value);

/* Turns `count` values of any other encoding but a dictionary into the plain one. */
bool parquet_make_plain(struct arena *arena, const struct leaf *leaf, int64_t encoding,
			size_t count, struct bytes *data, struct error *err);

#endif
