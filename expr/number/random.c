/* expr/number/random.c: random numbers and uuids, and the chances of TABLESAMPLE. */
#include <openssl/rand.h>

#include "core/hash.h"
#include "expr/number/number.h"

static double fraction_of(uint64_t bits)
{
	return (double)(int64_t)(hash_word(bits) >> 12) * 0x1p-52;
}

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
		out[i] = fraction_of(hash_word(*counter + i));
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

static bool sample_share(struct call *call, const struct value *args, struct value *result,
			 struct error *err)
{
	if (args[0].null || !(args[0].real >= 0 && args[0].real <= 100))
		return error_set(err, SQLSTATE_INVALID_TABLESAMPLE_ARGUMENT,
				 args[0].null ? "TABLESAMPLE parameter cannot be null"
					      : "sample percentage must be between 0 and 100");
	result->real = args[0].real / 100;
	return true;
}

/* Takes a seed, and a row as text. */
static bool sample_draw(struct call *call, const struct value *args, struct value *result,
			struct error *err)
{
	if (args[0].null)
		return error_set(err, SQLSTATE_INVALID_TABLESAMPLE_REPEAT,
				 "TABLESAMPLE REPEATABLE parameter cannot be null");
	result->real = fraction_of(hash_word(float_key(args[0].real)) ^ hash_text(&args[1].text));
	return true;
}

#define SAMPLES (FUNCTION_INTERNAL | FUNCTION_RAISES | FUNCTION_SEES_NULLS)

static const struct function rows[] = {
	{ "sample_share", TYPE_FLOAT8, { TYPE_FLOAT4 }, SAMPLES, .scalar = sample_share },
	{ "sample_draw", TYPE_FLOAT8, { TYPE_FLOAT8, TYPE_TEXT }, SAMPLES, .scalar = sample_draw },
	{ "random", TYPE_FLOAT8, { TYPE_NONE }, FUNCTION_VOLATILE, random_doubles },
	{ "gen_random_uuid", TYPE_UUID, { TYPE_NONE }, FUNCTION_VOLATILE, random_uuids },
};

FUNCTION_TABLE(random_functions, "Random values", rows);
