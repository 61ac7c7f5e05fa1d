/* expr/string/jenkins.c: hashtext, which is Bob Jenkins's lookup3 as PostgreSQL starts it. */
#include <endian.h>

#include "expr/string/strings.h"

#define BLOCK_BYTES 12
#define START (UINT32_C(0x9e3779b9) + 3923095)

static uint32_t rotate(uint32_t word, int bits)
{
	return word << bits | word >> (32 - bits);
}

static void mix(uint32_t state[3])
{
	static const int turns[] = { 4, 6, 8, 16, 19, 4 };
#pragma GCC unroll 8
	for (size_t i = 0; i < ARRAY_SIZE(turns); i++) {
		uint32_t *changed = &state[i % 3], *before = &state[(i + 2) % 3];
		*changed = (*changed - *before) ^ rotate(*before, turns[i]);
		*before += state[(i + 1) % 3];
	}
}

static void finish(uint32_t state[3])
{
	static const int turns[] = { 14, 11, 25, 16, 4, 14, 24 };
#pragma GCC unroll 8
	for (size_t i = 0; i < ARRAY_SIZE(turns); i++) {
		uint32_t *changed = &state[(i + 2) % 3], before = state[(i + 1) % 3];
		*changed = (*changed ^ before) - rotate(before, turns[i]);
	}
}

/* A short block, which is the last, leaves the lowest byte of the third word empty. */
static void add_block(uint32_t state[3], const char *bytes, size_t length)
{
	uint32_t words[3] = { 0 };
	memcpy(words, bytes, length);
	state[0] += le32toh(words[0]);
	state[1] += le32toh(words[1]);
	state[2] += le32toh(words[2]) << (length < BLOCK_BYTES ? 8 : 0);
}

static uint64_t hash_span(struct span text, uint64_t seed)
{
	uint32_t start = START + (uint32_t)text.length, state[] = { start, start, start };
	if (seed) {
		state[0] += (uint32_t)(seed >> 32);
		state[1] += (uint32_t)seed;
		mix(state);
	}
	for (; text.length >= BLOCK_BYTES; text = span_from(text, BLOCK_BYTES)) {
		add_block(state, text.data, BLOCK_BYTES);
		mix(state);
	}
	add_block(state, text.data, text.length);
	finish(state);
	return (uint64_t)state[1] << 32 | state[2];
}

TEXT_KERNEL(hash_short, int64_t, GIVE((int32_t)hash_span(text, 0)))
TEXT_KERNEL(hash_long, int64_t, GIVE((int64_t)hash_span(text, (uint64_t)integer_arg(call, 1, i))))

static const struct function rows[] = {
	{ "hashtext", TYPE_INT4, { TYPE_TEXT }, 0, hash_short },
	{ "hashtextextended", TYPE_INT8, { TYPE_TEXT, TYPE_INT8 }, 0, hash_long },
};

FUNCTION_TABLE(jenkins_functions, "Hashes as integers", rows);
