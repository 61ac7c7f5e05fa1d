/* expr/aggregate/extreme.c: aggregates that pick one row's value: min, max and their kin. */
#include "expr/aggregate/aggregate.h"
#include "expr/aggregate/held.h"
#include "expr/kernel.h"

/* Of equal values the last one wins, which shows with 1.0 and 1.00, as in PostgreSQL. */
enum direction { LEAST = -1, GREATEST = 1 };

struct word_extreme {
	union {
		int64_t integer;
		double real;
	};
	int64_t set;
};

static bool word_finish(const struct aggregate_call *call, char *const *groups, size_t count,
			struct vector *out, struct error *err)
{
	for (size_t i = 0; i < count; i++) {
		const struct word_extreme *best = aggregate_state(call, groups[i]);
		memcpy((int64_t *)out->values + i, &best->integer, sizeof(int64_t));
		if (!best->set)
			vector_set_null(call->scratch, out, count, i);
	}
	return true;
}

/* Several lanes, so that no comparison waits for the one before it. */
#define DEFINE_BEST_INT(name, pick)                                         \
	VECTORIZED static int64_t name(const int64_t *values, size_t count) \
	{                                                                   \
		int64_t a = values[count - 1], b = a, c = a, d = a;         \
		size_t part = count / 4;                                    \
		for (size_t i = 0; i < part; i++) {                         \
			a = pick(a, values[i]);                             \
			b = pick(b, values[i + part]);                      \
			c = pick(c, values[i + 2 * part]);                  \
			d = pick(d, values[i + 3 * part]);                  \
		}                                                           \
		for (size_t i = 4 * part; i < count; i++)                   \
			a = pick(a, values[i]);                             \
		return pick(pick(a, b), pick(c, d));                        \
	}
DEFINE_BEST_INT(min_int_among, MIN)
DEFINE_BEST_INT(max_int_among, MAX)

/*
 * Defines a function that finds the last of the rows that win.  `loses` tests *next against *best.
 * Nearly all rows lose, or nearly all win, so the branch is foreseen.
 */
#define DEFINE_LAST_WINNER(name, type, loses)                                    \
	static size_t name(const type *values, size_t count)                     \
	{                                                                        \
		const type *best = values, *end = values + count;                \
		for (const type *next = values + 1; next < end; best = next++) { \
			while (LIKELY(loses))                                    \
				if (++next == end)                               \
					return (size_t)(best - values);          \
		}                                                                \
		return (size_t)(best - values);                                  \
	}
DEFINE_LAST_WINNER(least_float, double, *next > *best || FLOAT_LESS(*best, *next))
DEFINE_LAST_WINNER(greatest_float, double, *next < *best || FLOAT_LESS(*next, *best))

static double min_float_among(const double *values, size_t count)
{
	return values[least_float(values, count)];
}

static double max_float_among(const double *values, size_t count)
{
	return values[greatest_float(values, count)];
}

/* `wins` is a test of the new value `next` against `best`. */
#define DEFINE_WORD_EXTREME(name, type, member, wins)                                             \
	static inline type name##_of(type best, type next)                                        \
	{                                                                                         \
		return (wins) ? next : best;                                                      \
	}                                                                                         \
	static inline void name##_offer(struct word_extreme *state, type next)                    \
	{                                                                                         \
		state->member = name##_of(state->set ? state->member : next, next);               \
		state->set = 1;                                                                   \
	}                                                                                         \
	static bool name##_update(const struct aggregate_call *call, const struct vector *args,   \
				  size_t count, char *const *groups, struct error *err)           \
	{                                                                                         \
		const type *values = args->values;                                                \
		size_t offset = call->offset;                                                     \
		for (size_t i = 0; i < count; i++)                                                \
			name##_offer((struct word_extreme *)(groups[i] + offset), values[i]);     \
		return true;                                                                      \
	}                                                                                         \
	static bool name##_update_one(const struct aggregate_call *call,                          \
				      const struct vector *args, size_t count, void *state,       \
				      struct error *err)                                          \
	{                                                                                         \
		name##_offer(state, name##_among(args->values, count));                           \
		return true;                                                                      \
	}                                                                                         \
	static bool name##_merge(const struct aggregate_call *call, void *into, const void *from, \
				 struct error *err)                                               \
	{                                                                                         \
		const struct word_extreme *other = from;                                          \
		if (other->set)                                                                   \
			name##_offer(into, other->member);                                        \
		return true;                                                                      \
	}                                                                                         \
	static const struct aggregate_ops name##_ops = {                                          \
		.state_size = sizeof(struct word_extreme),                                        \
		.update = name##_update,                                                          \
		.update_one = name##_update_one,                                                  \
		.merge = name##_merge,                                                            \
		.finish = word_finish,                                                            \
	}

DEFINE_WORD_EXTREME(min_int, int64_t, integer, next <= best);
DEFINE_WORD_EXTREME(max_int, int64_t, integer, next >= best);
DEFINE_WORD_EXTREME(min_float, double, real, next <= best || best != best);
DEFINE_WORD_EXTREME(max_float, double, real, next >= best || next != next);

/* Orders a row against a value, without boxing the row where that is common. */
static inline int compare_row(const struct vector *vector, size_t row, const struct value *value)
{
	const struct numeric *number = &value->numeric;
	if (vector->layout == LAYOUT_TEXT)
		return text_compare((const struct text *)vector->values + row, &value->text);
	if (vector->layout == LAYOUT_INT) {
		int64_t next = ((const int64_t *)vector->values)[row];
		if (vector->type.id != TYPE_NUMERIC)
			return (next > value->integer) - (next < value->integer);
		if (number->kind == NUMERIC_FINITE && !number->size &&
		    number->scale == vector->scale)
			return (next > number->small) - (next < number->small);
	}
	struct value boxed = vector_get(vector, row);
	return value_compare(vector->type, &boxed, value);
}

static inline bool wins(int order, enum direction direction)
{
	return direction == LEAST ? order <= 0 : order >= 0;
}

static bool plain_update(const struct aggregate_call *call, const struct vector *args, size_t count,
			 char *const *groups, struct error *err)
{
	enum direction direction = aggregate_variant(call);
	for (size_t i = 0; i < count; i++) {
		struct held *best = aggregate_state(call, groups[i]);
		if (!best->set || wins(compare_row(args, i, &best->value), direction))
			held_set_row(call->arena, best, args, i);
	}
	return true;
}

/* As text_compare(a, b) < 0, which the first twelve bytes mostly decide. */
static inline bool text_is_less(const struct text *a, const struct text *b)
{
	uint32_t a_start = load_be32(a->bytes), b_start = load_be32(b->bytes);
	if (a_start != b_start)
		return a_start < b_start;
	uint64_t a_more = load_be64(text_data(a) + 4), b_more = load_be64(text_data(b) + 4);
	return LIKELY(a_more != b_more) ? a_more < b_more : text_compare(a, b) < 0;
}

/* Defines best_NAME for both directions, from a test that *a is below *b. */
#define DEFINE_BEST_ROW(name, type, is_less)                                                 \
	static inline bool name##_below(const type *a, const type *b)                        \
	{                                                                                    \
		return is_less;                                                              \
	}                                                                                    \
	DEFINE_LAST_WINNER(least_##name, type, name##_below(best, next))                     \
	DEFINE_LAST_WINNER(greatest_##name, type, name##_below(next, best))                  \
	static size_t best_##name(const struct vector *vector, size_t count,                 \
				  enum direction direction)                                  \
	{                                                                                    \
		return (direction == LEAST ? least_##name : greatest_##name)(vector->values, \
									     count);         \
	}
DEFINE_BEST_ROW(narrow, int64_t, *a < *b)
DEFINE_BEST_ROW(wide, int128, *a < *b)
DEFINE_BEST_ROW(numeric, struct numeric, numeric_compare(a, b) < 0)
DEFINE_BEST_ROW(text, struct text, text_is_less(a, b))
DEFINE_BEST_ROW(interval, struct interval, interval_span(a) < interval_span(b))

static bool plain_update_one(const struct aggregate_call *call, const struct vector *args,
			     size_t count, void *state, struct error *err)
{
	static size_t (*const best_row[])(const struct vector *, size_t, enum direction) = {
		[LAYOUT_INT] = best_narrow,	   [LAYOUT_WIDE] = best_wide,
		[LAYOUT_NUMERIC] = best_numeric,   [LAYOUT_TEXT] = best_text,
		[LAYOUT_INTERVAL] = best_interval,
	};
	enum direction direction = aggregate_variant(call);
	struct vector best = *args;
	int64_t value;
	if (args->layout == LAYOUT_INT && !args->display) { /* equal values print alike */
		value = (direction == LEAST ? min_int_among : max_int_among)(args->values, count);
		best.values = &value;
	} else {
		best = vector_skip(args, best_row[args->layout](args, count, direction));
	}
	return plain_update(call, &best, 1, &(char *){ (char *)state - call->offset }, err);
}

static bool plain_merge(const struct aggregate_call *call, void *into, const void *from,
			struct error *err)
{
	struct held *best = into;
	const struct held *other = from;
	struct type type = call->arg_types[0];
	if (other->set && (!best->set || wins(value_compare(type, &other->value, &best->value),
					      aggregate_variant(call))))
		held_set(call->arena, best, type, &other->value);
	return true;
}

/* For every state that starts with the held result. */
static bool held_finish(const struct aggregate_call *call, void *state, struct value *out,
			struct error *err)
{
	*out = held_get(state);
	return true;
}

#define PLAIN_OPS                                                                  \
	sizeof(struct held), plain_update, plain_update_one, .merge = plain_merge, \
							     .finish_one = held_finish
static const struct aggregate_ops min_plain = { PLAIN_OPS, .variant = LEAST };
static const struct aggregate_ops max_plain = { PLAIN_OPS, .variant = GREATEST };

/* The first argument of the row whose last argument wins: min_by(x, y), or min(x) by x's key. */
struct keyed_extreme {
	struct held value;
	struct held key;
};

static bool keyed_update(const struct aggregate_call *call, const struct vector *args, size_t count,
			 char *const *groups, struct error *err)
{
	enum direction direction = aggregate_variant(call);
	struct vector keys;
	if (!aggregate_keys(call, &args[call->arg_count - 1], count, &keys, err))
		return false;
	for (size_t i = 0; i < count; i++) {
		struct keyed_extreme *best = aggregate_state(call, groups[i]);
		if (vector_is_null(&keys, i) ||
		    (best->key.set && !wins(compare_row(&keys, i, &best->key.value), direction)))
			continue;
		held_set_row(call->arena, &best->key, &keys, i);
		held_set_row(call->arena, &best->value, args, i);
	}
	return true;
}

static bool keyed_merge(const struct aggregate_call *call, void *into, const void *from,
			struct error *err)
{
	struct keyed_extreme *best = into;
	const struct keyed_extreme *other = from;
	struct type type = call->arg_types[call->arg_count - 1];
	if (!type_compares_plainly(type))
		type = type_of(TYPE_BYTEA);
	if (!other->key.set ||
	    (best->key.set && !wins(value_compare(type, &other->key.value, &best->key.value),
				    aggregate_variant(call))))
		return true;
	held_set(call->arena, &best->key, type, &other->key.value);
	held_set(call->arena, &best->value, call->arg_types[0], &other->value.value);
	return true;
}

#define KEYED_OPS \
	sizeof(struct keyed_extreme), keyed_update, .merge = keyed_merge, .finish_one = held_finish
static const struct aggregate_ops min_keyed = { KEYED_OPS, .variant = LEAST };
static const struct aggregate_ops max_keyed = { KEYED_OPS, .variant = GREATEST };

static bool first_update(const struct aggregate_call *call, const struct vector *args, size_t count,
			 char *const *groups, struct error *err)
{
	for (size_t i = 0; i < count; i++) {
		struct held *first = aggregate_state(call, groups[i]);
		if (!first->set)
			held_set_row(call->arena, first, args, i);
	}
	return true;
}

static bool first_merge(const struct aggregate_call *call, void *into, const void *from,
			struct error *err)
{
	held_default(call->arena, into, call->arg_types[0], from);
	return true;
}

static const struct aggregate_ops first_ops = { sizeof(struct held), first_update,
						.merge = first_merge, .finish_one = held_finish };

#define EXTREMES(type, least, greatest)                        \
	{ "min", type, { type }, .aggregate = (least) },       \
	{                                                      \
		"max", type, { type }, .aggregate = (greatest) \
	}
#define INT_EXTREMES(type) EXTREMES(type, &min_int_ops, &max_int_ops)
#define FLOAT_EXTREMES(type) EXTREMES(type, &min_float_ops, &max_float_ops)
#define PLAIN_EXTREMES(type) EXTREMES(type, &min_plain, &max_plain)
#define KEYED_EXTREMES(type) EXTREMES(type, &min_keyed, &max_keyed)
#define BY_FLAGS (FUNCTION_EXTENSION | FUNCTION_SEES_NULLS)

static const struct function rows[] = {
	INT_EXTREMES(TYPE_INT2),
	INT_EXTREMES(TYPE_INT4),
	INT_EXTREMES(TYPE_INT8),
	INT_EXTREMES(TYPE_OID),
	INT_EXTREMES(TYPE_DATE),
	INT_EXTREMES(TYPE_TIME),
	INT_EXTREMES(TYPE_TIMESTAMP),
	INT_EXTREMES(TYPE_TIMESTAMPTZ),
	FLOAT_EXTREMES(TYPE_FLOAT4),
	FLOAT_EXTREMES(TYPE_FLOAT8),
	PLAIN_EXTREMES(TYPE_NUMERIC),
	PLAIN_EXTREMES(TYPE_TEXT),
	PLAIN_EXTREMES(TYPE_INTERVAL),
	KEYED_EXTREMES(TYPE_BPCHAR),
	KEYED_EXTREMES(TYPE_TIMETZ),
	KEYED_EXTREMES(TYPE_ANYARRAY),
	{ "min_by",
	  TYPE_ANYELEMENT,
	  { TYPE_ANYELEMENT, TYPE_ANY },
	  BY_FLAGS,
	  .aggregate = &min_keyed },
	{ "max_by",
	  TYPE_ANYELEMENT,
	  { TYPE_ANYELEMENT, TYPE_ANY },
	  BY_FLAGS,
	  .aggregate = &max_keyed },
	{ "arbitrary",
	  TYPE_ANYELEMENT,
	  { TYPE_ANYELEMENT },
	  FUNCTION_EXTENSION,
	  .aggregate = &first_ops },
	{ "any_value",
	  TYPE_ANYELEMENT,
	  { TYPE_ANYELEMENT },
	  FUNCTION_EXTENSION,
	  .aggregate = &first_ops },
};

FUNCTION_TABLE(extreme_aggregates, "Least and greatest values", rows);
