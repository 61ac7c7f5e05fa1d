/* expr/aggregate/aggregate.c: the steps that all aggregates share. */
#include "expr/aggregate/aggregate.h"

#include "expr/key.h"

size_t aggregate_place(const struct function *function, size_t *size, size_t *align)
{
	size_t state_size = function->aggregate->state_size;
	size_t needed = state_size % 16 ? 8 : 16;
	size_t offset = (*size + needed - 1) & ~(needed - 1);
	*size = offset + state_size;
	*align = MAX(*align, needed);
	return offset;
}

bool aggregate_keys(const struct aggregate_call *call, const struct vector *arg, size_t count,
		    struct vector *keys, struct error *err)
{
	if (!type_has_key(arg->type))
		return error_set(err, SQLSTATE_UNDEFINED_FUNCTION,
				 "could not identify an ordering operator for type %s",
				 type_format(call->scratch, arg->type));
	if (!key_vector(call->scratch, arg, count, keys, err))
		return false;
	*keys = vector_flatten(call->scratch, keys, count);
	return true;
}

/* The rows with no NULL argument, or NULL if that is all of them. */
static uint32_t *rows_without_nulls(const struct aggregate_call *call, const struct vector *args,
				    size_t *count)
{
	uint32_t *rows = NULL;
	size_t kept = *count;
	for (int a = 0; a < call->arg_count; a++) {
		const struct vector *arg = &args[a];
		if (!arg->nulls)
			continue;
		const uint32_t *before = rows;
		size_t offered = kept;
		if (!rows)
			rows = arena_alloc(call->scratch, offered * sizeof(*rows));
		kept = 0;
		for (size_t i = 0; i < offered; i++) {
			uint32_t row = before ? before[i] : (uint32_t)i;
			rows[kept] = row;
			kept += !arg->nulls[vector_slot(arg, row)];
		}
	}
	if (kept == *count)
		return NULL;
	*count = kept;
	return rows;
}

/* The arguments as `update` takes them.  `*rows` lists the rows that remain, unless all do. */
static const struct vector *prepare(const struct aggregate_call *call, const struct vector *args,
				    size_t *count, const uint32_t **rows)
{
	bool sees_nulls = call->function->flags & FUNCTION_SEES_NULLS;
	struct vector *flat = arena_alloc(call->scratch, call->arg_count * sizeof(*flat));
	*rows = sees_nulls ? NULL : rows_without_nulls(call, args, count);
	for (int a = 0; a < call->arg_count; a++) {
		struct vector arg = args[a];
		if (!sees_nulls)
			arg.nulls = NULL;
		if (*rows)
			arg = vector_select(call->scratch, &arg, *rows, *count);
		flat[a] = vector_flatten(call->scratch, &arg, *count);
	}
	return flat;
}

bool aggregate_update(const struct aggregate_call *call, const struct vector *args, size_t count,
		      char *const *groups, struct error *err)
{
	const uint32_t *rows;
	args = prepare(call, args, &count, &rows);
	if (rows) {
		char **kept = arena_alloc(call->scratch, count * sizeof(*kept));
		for (size_t i = 0; i < count; i++)
			kept[i] = groups[rows[i]];
		groups = kept;
	}
	return !count || call->function->aggregate->update(call, args, count, groups, err);
}

bool aggregate_update_one(const struct aggregate_call *call, const struct vector *args,
			  size_t count, char *group, struct error *err)
{
	const struct aggregate_ops *ops = call->function->aggregate;
	const uint32_t *rows;
	args = prepare(call, args, &count, &rows);
	if (!count)
		return true;
	if (ops->update_one)
		return ops->update_one(call, args, count, aggregate_state(call, group), err);
	char **groups = arena_alloc(call->scratch, count * sizeof(*groups));
	for (size_t i = 0; i < count; i++)
		groups[i] = group;
	return ops->update(call, args, count, groups, err);
}

bool aggregate_merge(const struct aggregate_call *call, char *const *into, char *const *from,
		     size_t count, struct error *err)
{
	const struct aggregate_ops *ops = call->function->aggregate;
	for (size_t i = 0; i < count; i++)
		if (!ops->merge(call, aggregate_state(call, into[i]),
				aggregate_state(call, from[i]), err))
			return false;
	return true;
}

bool aggregate_finish(const struct aggregate_call *call, char *const *groups, size_t count,
		      struct vector *out, struct error *err)
{
	const struct aggregate_ops *ops = call->function->aggregate;
	*out = vector_new(call->scratch, call->result, count);
	if (ops->finish)
		return ops->finish(call, groups, count, out, err);
	for (size_t i = 0; i < count; i++) {
		struct value value = { .numeric = { 0 } };
		if (!ops->finish_one(call, aggregate_state(call, groups[i]), &value, err))
			return false;
		vector_set(call->scratch, out, count, i, &value);
	}
	return true;
}
