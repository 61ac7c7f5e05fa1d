/* expr/aggregate/window.c: the ranking functions, and those that read another row's value. */
#include "expr/aggregate/window.h"

/* `value` may use the row's number `row`, its `partition`, its `peers` and its `peer_group`. */
#define DEFINE_RANKING(name, type, needs_peers, value)                                          \
	static inline type name##_of(uint32_t row, struct row_range partition,                  \
				     struct row_range peers, uint32_t peer_group)               \
	{                                                                                       \
		return (value);                                                                 \
	}                                                                                       \
	static bool name(struct window_call *call, struct error *err)                           \
	{                                                                                       \
		for (uint32_t i = 0; i < call->count; i++)                                      \
			((type *)call->result.values)[i] =                                      \
				name##_of(call->first + i, call->partitions[i], call->peers[i], \
					  call->peer_groups[i]);                                \
		return true;                                                                    \
	}                                                                                       \
	static const struct window_ops name##_ops = { name, .uses_peers = (needs_peers) }

DEFINE_RANKING(row_number, int64_t, false, row - partition.start + 1);
DEFINE_RANKING(rank, int64_t, true, peers.start - partition.start + 1);
DEFINE_RANKING(dense_rank, int64_t, true, peer_group + 1);
DEFINE_RANKING(percent_rank, double, true,
	       (double)(peers.start - partition.start) /
		       MAX(partition.end - partition.start - 1, 1));
DEFINE_RANKING(cume_dist, double, true,
	       (double)(peers.end - partition.start) / (partition.end - partition.start));

static int64_t integer_at(const struct vector *vector, uint32_t row)
{
	return ((const int64_t *)vector->values)[row];
}

/* The first buckets take one row more than the rest.  A partition's first row gives the count. */
static bool ntile(struct window_call *call, struct error *err)
{
	int64_t *results = call->result.values;
	for (uint32_t i = 0; i < call->count; i++) {
		struct row_range partition = call->partitions[i];
		if (vector_is_null(call->args, partition.start)) {
			vector_set_null(call->arena, &call->result, call->count, i);
			continue;
		}
		if (integer_at(call->args, partition.start) <= 0)
			return error_set(err, SQLSTATE_INVALID_ARGUMENT_FOR_NTILE,
					 "argument of ntile must be greater than zero");
		uint32_t buckets = (uint32_t)integer_at(call->args, partition.start);
		uint32_t rows = partition.end - partition.start,
			 row = call->first + i - partition.start;
		uint32_t size = rows / buckets, larger = rows % buckets;
		results[i] =
			1 + (row < larger * (size + 1) ? row / (size + 1) : (row - larger) / size);
	}
	return true;
}

#define NO_ROW UINT32_MAX

/* Sets the result to the first argument at the given rows, which it changes; NULL for NO_ROW. */
static void take_rows(struct window_call *call, uint32_t *rows)
{
	uint8_t *nulls = arena_alloc(call->arena, call->count), any = 0;
	for (size_t i = 0; i < call->count; i++) {
		nulls[i] = rows[i] == NO_ROW || vector_is_null(call->args, rows[i]);
		rows[i] = rows[i] == NO_ROW ? call->first : rows[i];
		any |= nulls[i];
	}
	struct vector chosen = vector_select(call->arena, call->args, rows, call->count);
	chosen.nulls = NULL;
	call->result = vector_flatten(call->arena, &chosen, call->count);
	call->result.nulls = any ? nulls : NULL;
	call->result.constant = false;
}

static bool has_null_offset(const struct window_call *call, uint32_t row)
{
	return call->arg_count > 1 && vector_is_null(&call->args[1], row);
}

static void take_rows_or_default(struct window_call *call, const uint32_t *rows)
{
	for (uint32_t i = 0; i < call->count; i++) {
		struct value value = VALUE_NULL;
		if (rows[i] != NO_ROW)
			value = vector_get(call->args, rows[i]);
		else if (!has_null_offset(call, call->first + i))
			value = vector_get(&call->args[2], call->first + i);
		vector_set(call->arena, &call->result, call->count, i, &value);
	}
}

static void shift_rows(struct window_call *call, int direction)
{
	uint32_t *rows = arena_alloc(call->arena, call->count * sizeof(*rows));
	for (uint32_t i = 0; i < call->count; i++) {
		uint32_t row = call->first + i;
		rows[i] = NO_ROW;
		if (has_null_offset(call, row))
			continue;
		int64_t target =
			row +
			direction * (call->arg_count > 1 ? integer_at(&call->args[1], row) : 1);
		if (target >= call->partitions[i].start && target < call->partitions[i].end)
			rows[i] = (uint32_t)target;
	}
	if (call->arg_count == 3)
		take_rows_or_default(call, rows);
	else
		take_rows(call, rows);
}

static bool lag(struct window_call *call, struct error *err)
{
	shift_rows(call, -1);
	return true;
}

static bool lead(struct window_call *call, struct error *err)
{
	shift_rows(call, 1);
	return true;
}

/* Also first_value, which has no second argument. */
static bool nth_value(struct window_call *call, struct error *err)
{
	uint32_t *rows = arena_alloc(call->arena, call->count * sizeof(*rows));
	for (uint32_t i = 0; i < call->count; i++) {
		const struct row_range *frame = &call->frames[(size_t)i * call->pieces];
		rows[i] = NO_ROW;
		if (has_null_offset(call, call->first + i))
			continue;
		int64_t nth = call->arg_count > 1 ? integer_at(&call->args[1], call->first + i) : 1;
		if (nth <= 0)
			return error_set(err, SQLSTATE_INVALID_ARGUMENT_FOR_NTH_VALUE,
					 "argument of nth_value must be greater than zero");
		for (int piece = 0; piece < call->pieces && nth > 0; piece++) {
			if (nth <= frame[piece].end - frame[piece].start)
				rows[i] = frame[piece].start + (uint32_t)nth - 1;
			nth -= frame[piece].end - frame[piece].start;
		}
	}
	take_rows(call, rows);
	return true;
}

static bool last_value(struct window_call *call, struct error *err)
{
	uint32_t *rows = arena_alloc(call->arena, call->count * sizeof(*rows));
	for (size_t i = 0; i < call->count; i++) {
		const struct row_range *frame = &call->frames[i * call->pieces];
		rows[i] = NO_ROW;
		for (int piece = 0; piece < call->pieces; piece++)
			if (frame[piece].start < frame[piece].end)
				rows[i] = frame[piece].end - 1;
	}
	take_rows(call, rows);
	return true;
}

static const struct window_ops ntile_ops = { ntile }, lag_ops = { lag }, lead_ops = { lead };
static const struct window_ops nth_ops = { nth_value, .framed = true };
static const struct window_ops last_ops = { last_value, .framed = true };

#define ELEMENT TYPE_ANYELEMENT
#define COMPATIBLE TYPE_ANYCOMPATIBLE

static const struct function rows[] = {
	{ "row_number", TYPE_INT8, .window = &row_number_ops },
	{ "rank", TYPE_INT8, .window = &rank_ops },
	{ "dense_rank", TYPE_INT8, .window = &dense_rank_ops },
	{ "percent_rank", TYPE_FLOAT8, .window = &percent_rank_ops },
	{ "cume_dist", TYPE_FLOAT8, .window = &cume_dist_ops },
	{ "ntile", TYPE_INT4, { TYPE_INT4 }, FUNCTION_RAISES, .window = &ntile_ops },
	{ "lag", ELEMENT, { ELEMENT }, .window = &lag_ops },
	{ "lag", ELEMENT, { ELEMENT, TYPE_INT4 }, .window = &lag_ops },
	{ "lag", COMPATIBLE, { COMPATIBLE, TYPE_INT4, COMPATIBLE }, .window = &lag_ops },
	{ "lead", ELEMENT, { ELEMENT }, .window = &lead_ops },
	{ "lead", ELEMENT, { ELEMENT, TYPE_INT4 }, .window = &lead_ops },
	{ "lead", COMPATIBLE, { COMPATIBLE, TYPE_INT4, COMPATIBLE }, .window = &lead_ops },
	{ "first_value", ELEMENT, { ELEMENT }, .window = &nth_ops },
	{ "last_value", ELEMENT, { ELEMENT }, .window = &last_ops },
	{ "nth_value", ELEMENT, { ELEMENT, TYPE_INT4 }, FUNCTION_RAISES, .window = &nth_ops },
};

FUNCTION_TABLE(window_functions, "Window functions", rows);
