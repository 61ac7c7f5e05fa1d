/* expr/aggregate/approx_distinct.c: counts distinct values with a HyperLogLog sketch. */
#include <math.h>

#include "expr/aggregate/aggregate.h"
#include "expr/pile.h"

/* Standard errors, as in Presto. */
#define DEFAULT_ERROR 0.023
#define LEAST_ERROR 0.0040625
#define MOST_ERROR 0.26
#define MAX_LISTED 64

/* A few values are counted exactly, by a list of their hashes. */
struct distinct_sketch {
	struct pile listed;
	uint8_t *registers; /* 2^precision of them, once the list has been outgrown */
	int64_t precision;  /* 0 until the first row */
};

static inline void register_hash(struct distinct_sketch *sketch, uint64_t hash)
{
	uint8_t *slot = &sketch->registers[hash >> (64 - sketch->precision)];
	uint64_t rest = hash << sketch->precision | (uint64_t)1 << (sketch->precision - 1);
	uint8_t rank = (uint8_t)(__builtin_clzll(rest) + 1);
	*slot = MAX(*slot, rank);
}

static size_t listed_count(const struct distinct_sketch *sketch)
{
	return sketch->listed.length / sizeof(uint64_t);
}

static void make_registers(const struct aggregate_call *call, struct distinct_sketch *sketch)
{
	sketch->registers = arena_zalloc(call->arena, (size_t)1 << sketch->precision);
	for (size_t i = 0; i < listed_count(sketch); i++)
		register_hash(sketch, ((const uint64_t *)sketch->listed.data)[i]);
	sketch->listed.length = 0;
}

static inline bool add_hash(const struct aggregate_call *call, struct distinct_sketch *sketch,
			    uint64_t hash, struct error *err)
{
	if (!sketch->registers) {
		for (size_t i = 0; i < listed_count(sketch); i++)
			if (((const uint64_t *)sketch->listed.data)[i] == hash)
				return true;
		if (listed_count(sketch) < MAX_LISTED)
			return pile_append(call->arena, &sketch->listed, &hash, sizeof(hash), err);
		make_registers(call, sketch);
	}
	register_hash(sketch, hash);
	return true;
}

static bool set_precision(struct distinct_sketch *sketch, double error, struct error *err)
{
	if (!(error >= LEAST_ERROR && error <= MOST_ERROR))
		return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
				 "the standard error of approx_distinct must be between %g and %g",
				 LEAST_ERROR, MOST_ERROR);
	sketch->precision = (int64_t)ceil(2 * log2(1.04 / error));
	return true;
}

/* A hash table's hash need not spread its bits as evenly as a sketch needs. */
static uint64_t scramble(uint64_t hash)
{
	hash = (hash ^ hash >> 30) * 0xbf58476d1ce4e5b9;
	hash = (hash ^ hash >> 27) * 0x94d049bb133111eb;
	return hash ^ hash >> 31;
}

static bool sketch_update(const struct aggregate_call *call, const struct vector *args,
			  size_t count, char *const *groups, struct error *err)
{
	uint64_t *hashes = arena_alloc(call->scratch, count * sizeof(*hashes));
	const double *errors = call->arg_count > 1 ? args[1].values : NULL;
	struct vector keys;
	if (!aggregate_keys(call, args, count, &keys, err))
		return false;
	vector_hash(&keys, count, false, hashes);
	for (size_t i = 0; i < count; i++) {
		struct distinct_sketch *sketch = aggregate_state(call, groups[i]);
		if (!sketch->precision &&
		    !set_precision(sketch, errors ? errors[i] : DEFAULT_ERROR, err))
			return false;
		if (!add_hash(call, sketch, scramble(hashes[i]), err))
			return false;
	}
	return true;
}

static bool sketch_merge(const struct aggregate_call *call, void *into, const void *from,
			 struct error *err)
{
	struct distinct_sketch *sketch = into;
	const struct distinct_sketch *more = from;
	if (!sketch->precision)
		sketch->precision = more->precision;
	if (more->precision && more->precision != sketch->precision)
		return error_set(
			err, SQLSTATE_INVALID_PARAMETER_VALUE,
			"the standard error of approx_distinct must be the same for all rows");
	for (size_t i = 0; i < listed_count(more); i++)
		if (!add_hash(call, sketch, ((const uint64_t *)more->listed.data)[i], err))
			return false;
	if (!more->registers)
		return true;
	if (!sketch->registers)
		make_registers(call, sketch);
	for (size_t i = 0, count = (size_t)1 << sketch->precision; i < count; i++)
		sketch->registers[i] = MAX(sketch->registers[i], more->registers[i]);
	return true;
}

/* What the empty registers add to the harmonic sum, for each register (Ertl 2017: sigma). */
static double empty_weight(double share)
{
	double total = share, weight = 1, before;
	do {
		before = total;
		share *= share;
		total += share * weight;
		weight *= 2;
	} while (total != before);
	return total;
}

static bool sketch_finish(const struct aggregate_call *call, void *state, struct value *out,
			  struct error *err)
{
	const struct distinct_sketch *sketch = state;
	out->integer = (int64_t)listed_count(sketch);
	if (!sketch->registers)
		return true;
	size_t count = (size_t)1 << sketch->precision;
	double m = (double)count, sum = 0, empty = 0;
	for (size_t i = 0; i < count; i++)
		if (sketch->registers[i])
			sum += 1 / (double)((uint64_t)1 << sketch->registers[i]);
		else
			empty++;
	out->integer = llround(m * m / (2 * M_LN2 * (sum + m * empty_weight(empty / m))));
	return true;
}

static const struct aggregate_ops sketch_ops = { sizeof(struct distinct_sketch), sketch_update,
						 .merge = sketch_merge,
						 .finish_one = sketch_finish };

static const struct function rows[] = {
	{ "approx_distinct",
	  TYPE_INT8,
	  { TYPE_ANY },
	  FUNCTION_EXTENSION,
	  .aggregate = &sketch_ops },
	{ "approx_distinct",
	  TYPE_INT8,
	  { TYPE_ANY, TYPE_FLOAT8 },
	  FUNCTION_EXTENSION | FUNCTION_RAISES,
	  .aggregate = &sketch_ops },
};

FUNCTION_TABLE(distinct_sketch_aggregates, "Approximate counts", rows);
