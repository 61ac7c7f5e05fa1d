/* expr/aggregate/extreme.c: aggregates that pick one row's value: min, max and their kin. */
#include "expr/aggregate/aggregate.h"
#include "expr/aggregate/held.h"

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
	VECTORIZED static bool name##_update_one(const struct aggregate_call *call,               \
						 const struct vector *args, size_t count,         \
						 void *state, struct error *err)                  \
	{                                                                                         \
		const type *values = args->values;                                                \
		type best = values[0];                                                            \
		for (size_t i = 1; i < count; i++)                                                \
			best = name##_of(best, values[i]);                                        \
		name##_offer(state, best);                                                        \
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

/* The last of the rows that win, in two loops without branches.  Inverting bits turns the order. */
VECTORIZED static size_t best_narrow(const struct vector *vector, size_t count,
				     enum direction direction)
{
	const int64_t *values = vector->values;
	int64_t flip = direction == LEAST ? -1 : 0, best = INT64_MIN, last = 0;
	for (size_t i = 0; i < count; i++)
		best = max_int_of(best, values[i] ^ flip);
	for (int64_t i = 0; i < (int64_t)count; i++)
		last = max_int_of(last, i & -(int64_t)(values[i] == (best ^ flip)));
	return (size_t)last;
}

/* Defines a function that finds the last of the rows that win.  `order` compares *next to *best. */
#define DEFINE_BEST_ROW(name, type, order)                                                      \
	static size_t name(const struct vector *vector, size_t count, enum direction direction) \
	{                                                                                       \
		const type *values = vector->values, *best = values;                            \
		for (const type *next = values + 1; next < values + count; next++)              \
			if (UNLIKELY(wins(order, direction)))                                   \
				best = next;                                                    \
		return (size_t)(best - values);                                                 \
	}
DEFINE_BEST_ROW(best_wide, int128, (*next > *best) - (*next < *best))
DEFINE_BEST_ROW(best_numeric, struct numeric, numeric_compare(next, best))
DEFINE_BEST_ROW(best_text, struct text, text_compare(next, best))
DEFINE_BEST_ROW(best_interval, struct interval,
		(interval_span(next) > interval_span(best)) -
			(interval_span(next) < interval_span(best)))

static bool plain_update_one(const struct aggregate_call *call, const struct vector *args,
			     size_t count, void *state, struct error *err)
{
	static size_t (*const best_row[])(const struct vector *, size_t, enum direction) = {
		[LAYOUT_INT] = best_narrow,	   [LAYOUT_WIDE] = best_wide,
		[LAYOUT_NUMERIC] = best_numeric,   [LAYOUT_TEXT] = best_text,
		[LAYOUT_INTERVAL] = best_interval,
	};
	struct vector best =
		vector_skip(args, best_row[args->layout](args, count, aggregate_variant(call)));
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
