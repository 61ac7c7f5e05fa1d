/* expr/number/random.c: random numbers and uuids. */
#include <openssl/rand.h>

#include "core/hash.h"
#include "expr/number/number.h"

static bool fill_randomly(void *bytes, size_t size, struct error *err)
{
	return RAND_bytes(bytes, (int)size) == 1 ||
	       error_set(err, SQLSTATE_INTERNAL_ERROR, "could not generate random values");
}

/* The hashes of a counter, which starts at a random place for each thread. */
static bool random_doubles(struct call *call, struct error *err)
{
	uint64_t *counter = *call->state;
	if (!counter) {
		counter = *call->state = ARENA_NEW(call->state_arena, uint64_t);
		if (!fill_randomly(counter, sizeof(*counter), err))
			return false;
	}
	double *out = call->result.values;
	for (size_t i = 0; i < call->count; i++)
		out[i] = (double)(int64_t)(hash_word(hash_word(*counter + i)) >> 12) * 0x1p-52;
	*counter += call->count;
	return true;
}

static bool random_uuids(struct call *call, struct error *err)
{
	enum { SIZE = 16, VERSION_BYTE = 6, VARIANT_BYTE = 8 };
	uint8_t *bytes = arena_alloc(call->arena, call->count * SIZE);
	struct text *out = call->result.values;
	if (!fill_randomly(bytes, call->count * SIZE, err))
		return false;
	for (size_t i = 0; i < call->count; i++, bytes += SIZE) {
		bytes[VERSION_BYTE] = (bytes[VERSION_BYTE] & 0x0f) | 0x40;
		bytes[VARIANT_BYTE] = (bytes[VARIANT_BYTE] & 0x3f) | 0x80;
		out[i] = text_view((char *)bytes, SIZE);
	}
	return true;
}

static const struct function rows[] = {
	{ "random", TYPE_FLOAT8, { TYPE_NONE }, FUNCTION_VOLATILE, random_doubles },
	{ "gen_random_uuid", TYPE_UUID, { TYPE_NONE }, FUNCTION_VOLATILE, random_uuids },
};

FUNCTION_TABLE(random_functions, "Random values", rows);
