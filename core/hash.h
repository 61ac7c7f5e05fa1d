/* core/hash.h: 64-bit hashes of single values, with every bit usable. */
#ifndef CORE_HASH_H
#define CORE_HASH_H

#include "core/text.h"

#define HASH_NULL 0x5bd1e9955bd1e995ULL

static inline uint64_t hash_word(uint64_t word)
{
	word *= 0x9e3779b97f4a7c15ULL;
	word = (word ^ word >> 32) * 0xd6e8feb86659fd93ULL;
	return word ^ word >> 32;
}

/* The hash of a sequence, from that of its start and that of one more member. */
static inline uint64_t hash_combine(uint64_t start, uint64_t member)
{
	return (start << 23 | start >> 41) * 0xbf58476d1ce4e5b9ULL + member;
}

uint64_t hash_bytes(const void *data, size_t length);

static inline uint64_t hash_text(const struct text *text)
{
	if (text->length > TEXT_INLINE)
		return hash_bytes(text->pointer, text->length);
	return hash_word(hash_combine(text->tail, text->head));
}

/* The same bits for values that compare as equal: both zeros, and every NaN. */
static inline uint64_t float_key(double value)
{
	uint64_t bits = 0x7ff8000000000000ULL;
	value += 0.0;
	if (value == value)
		memcpy(&bits, &value, sizeof(bits));
	return bits;
}

#endif
