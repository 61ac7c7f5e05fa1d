/* storage/bytes.h: steps through bytes that nobody has checked. */
#ifndef STORAGE_BYTES_H
#define STORAGE_BYTES_H

#include "core/base.h"
#include "core/bytes.h"

/* What is left to read. */
struct bytes {
	const uint8_t *data;
	size_t size;
};

static inline uint32_t load_le32(const void *from)
{
	uint32_t value;
	memcpy(&value, from, sizeof(value));
	return le32toh(value);
}

static inline uint64_t load_le64(const void *from)
{
	uint64_t value;
	memcpy(&value, from, sizeof(value));
	return le64toh(value);
}

static inline double load_float(const void *from)
{
	uint32_t bits = load_le32(from);
	float value;
	memcpy(&value, &bits, sizeof(value));
	return value;
}

static inline double load_double(const void *from)
{
	uint64_t bits = load_le64(from);
	double value;
	memcpy(&value, &bits, sizeof(value));
	return value;
}

/* The next `size` bytes, or NULL if there are not so many. */
static inline const uint8_t *bytes_take(struct bytes *bytes, uint64_t size)
{
	if (size > bytes->size)
		return NULL;
	bytes->data += size;
	bytes->size -= size;
	return bytes->data - size;
}

static inline bool bytes_split(struct bytes *bytes, uint64_t size, struct bytes *part)
{
	*part = (struct bytes){ bytes_take(bytes, size), size };
	return part->data;
}

/* Seven bits to a byte, the lowest first. */
static inline bool bytes_varint(struct bytes *bytes, uint64_t *out)
{
	*out = 0;
	for (int shift = 0; shift < 64 && bytes->size; shift += 7) {
		uint8_t byte = *bytes_take(bytes, 1);
		*out |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return true;
	}
	return false;
}

static inline int64_t zigzag_decode(uint64_t value)
{
	return (int64_t)(value >> 1 ^ -(value & 1));
}

#endif
