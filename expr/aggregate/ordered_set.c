/* expr/aggregate/ordered_set.c: percentile_cont, percentile_disc and mode. */
#include "expr/aggregate/percentile.h"
#include "expr/array/array.h"
#include "expr/time/datetime.h"

struct collection {
	struct held fractions; /* the direct argument, if there is one */
	struct pile items;
};

static struct type ordered_type(const struct aggregate_call *call)
{
	return call->arg_types[call->arg_count - 1];
}

static bool collect(const struct aggregate_call *call, const struct vector *args, size_t count,
		    char *const *groups, struct error *err)
{
	size_t size = item_size(item_kind_of(ordered_type(call)));
	const char *items = items_from_vector(call, &args[call->arg_count - 1], count, err);
	if (!items)
		return false;
	for (size_t i = 0, end; i < count; i = end) {
		struct collection *all = aggregate_state(call, groups[i]);
		for (end = i + 1; end < count && groups[end] == groups[i];)
			end++;
		if (call->arg_count > 1 && !all->fractions.set)
			held_set_row(call->arena, &all->fractions, args, i);
		if (!pile_append(call->arena, &all->items, items + i * size, (end - i) * size, err))
			return false;
	}
	return true;
}

static bool collection_merge(const struct aggregate_call *call, void *into, const void *from,
			     struct error *err)
{
	struct collection *all = into;
	const struct collection *more = from;
	held_default(call->arena, &all->fractions, call->arg_types[0], &more->fractions);
	return pile_append(call->arena, &all->items, more->items.data, more->items.length, err);
}

static size_t count_of(const struct aggregate_call *call, const struct collection *all)
{
	return all->items.length / item_size(item_kind_of(ordered_type(call)));
}

/* The values at `span` places from `place` on, in the order that the call asks for. */
static void values_at(const struct aggregate_call *call, struct collection *all, size_t place,
		      size_t span, struct value *out)
{
	enum item_kind kind = item_kind_of(ordered_type(call));
	size_t count = count_of(call, all);
	bool descending = call->order->descending;
	size_t first = descending ? count - place - span : place;
	items_arrange(kind, all->items.data, count, first, first + span);
	for (size_t i = 0; i < span; i++)
		out[descending ? span - 1 - i : i] = item_value(
			ordered_type(call), all->items.data + (first + i) * item_size(kind));
}

static bool find_discrete(const struct aggregate_call *call, void *state, double fraction,
			  struct value *out, struct error *err)
{
	values_at(call, state, percentile_place(fraction, count_of(call, state)), 1, out);
	return true;
}

static bool find_continuous(const struct aggregate_call *call, void *state, double fraction,
			    struct value *out, struct error *err)
{
	double place = fraction * (double)(count_of(call, state) - 1), share = place - floor(place);
	struct value ends[2];
	struct interval step;
	values_at(call, state, (size_t)place, share > 0 ? 2 : 1, ends);
	*out = ends[0];
	if (share > 0 && ordered_type(call).id == TYPE_INTERVAL)
		return interval_add(ends[1].interval, ends[0].interval, -1, &step, err) &&
		       interval_multiply(step, share, &step, err) &&
		       interval_add(ends[0].interval, step, 1, &out->interval, err);
	if (share > 0)
		out->real += share * (ends[1].real - ends[0].real);
	return true;
}

static bool find_checked(const struct aggregate_call *call, void *state, percentile_finder *find,
			 struct value *value, struct error *err)
{
	if (value->null)
		return true;
	if (!(value->real >= 0 && value->real <= 1))
		return error_set(err, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE,
				 "percentile value %g is not between 0 and 1", value->real);
	return find(call, state, value->real, value, err);
}

bool percentile_finish(const struct aggregate_call *call, void *state, percentile_finder *find,
		       const struct held *fractions, struct value *out, struct error *err)
{
	*out = held_get(fractions);
	if (out->null ||
	    !(call->function->result & TYPE_ARRAY || call->function->result == TYPE_ANYARRAY))
		return find_checked(call, state, find, out, err);
	struct array array = array_open(type_array(type_of(TYPE_FLOAT8)), &fractions->value.text);
	struct array_builder results = array_begin(call->scratch, type_element(call->result));
	for (int i = 0; i < array.count; i++) {
		struct value value = array_get(call->scratch, &array, i);
		if (!interrupt_check(call->env->interrupt, err) ||
		    !find_checked(call, state, find, &value, err))
			return false;
		array_add(&results, &value);
	}
	return array_finish(&results, &array.bounds, &out->text, err);
}

static bool discrete_finish(const struct aggregate_call *call, void *state, struct value *out,
			    struct error *err)
{
	struct collection *all = state;
	return percentile_finish(call, all, find_discrete, &all->fractions, out, err);
}

static bool continuous_finish(const struct aggregate_call *call, void *state, struct value *out,
			      struct error *err)
{
	struct collection *all = state;
	return percentile_finish(call, all, find_continuous, &all->fractions, out, err);
}

/* Of the most frequent values, the first in the call's order. */
static bool mode_finish(const struct aggregate_call *call, void *state, struct value *out,
			struct error *err)
{
	struct collection *all = state;
	enum item_kind kind = item_kind_of(ordered_type(call));
	size_t count = count_of(call, all), size = item_size(kind), most = 0;
	const char *items = all->items.data, *best = NULL;
	items_arrange(kind, all->items.data, count, 0, count);
	for (size_t start = 0, end; start < count; start = end) {
		for (end = start + 1; end < count; end++)
			if (item_compare(kind, items + start * size, items + end * size))
				break;
		if (end - start + call->order->descending > most) {
			most = end - start;
			best = items + start * size;
		}
	}
	*out = best ? item_value(ordered_type(call), best) : VALUE_NULL;
	return true;
}

#define COLLECTION_OPS \
	sizeof(struct collection), collect, .merge = collection_merge, .ordered_set = true
static const struct aggregate_ops mode_ops = { COLLECTION_OPS, .finish_one = mode_finish };
static const struct aggregate_ops discrete_ops = { COLLECTION_OPS, .direct_count = 1,
						   .finish_one = discrete_finish };
static const struct aggregate_ops continuous_ops = { COLLECTION_OPS, .direct_count = 1,
						     .finish_one = continuous_finish };

#define PERCENTILE(name, result, fraction, type, ops)                                  \
	{                                                                              \
		name, result, { fraction, type }, FUNCTION_RAISES, .aggregate = &(ops) \
	}
#define FRACTIONS (TYPE_FLOAT8 | TYPE_ARRAY)

static const struct function rows[] = {
	{ "mode", TYPE_ANYELEMENT, { TYPE_ANYELEMENT }, .aggregate = &mode_ops },
	PERCENTILE("percentile_disc", TYPE_ANYELEMENT, TYPE_FLOAT8, TYPE_ANYELEMENT, discrete_ops),
	PERCENTILE("percentile_disc", TYPE_ANYARRAY, FRACTIONS, TYPE_ANYELEMENT, discrete_ops),
	PERCENTILE("percentile_cont", TYPE_FLOAT8, TYPE_FLOAT8, TYPE_FLOAT8, continuous_ops),
	PERCENTILE("percentile_cont", TYPE_INTERVAL, TYPE_FLOAT8, TYPE_INTERVAL, continuous_ops),
	PERCENTILE("percentile_cont", FRACTIONS, FRACTIONS, TYPE_FLOAT8, continuous_ops),
	PERCENTILE("percentile_cont", TYPE_INTERVAL | TYPE_ARRAY, FRACTIONS, TYPE_INTERVAL,
		   continuous_ops),
};

FUNCTION_TABLE(ordered_set_aggregates, "Ordered-set aggregates", rows);
