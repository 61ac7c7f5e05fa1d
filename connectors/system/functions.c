/* connectors/system/functions.c: what the functions of the catalogs share. */
#include "connectors/system/functions.h"

struct browser *call_browser(struct call *call)
{
	if (!*call->state)
		*call->state = browser_open(call->state_arena, call->env);
	return *call->state;
}

bool give_string(struct call *call, const char *string, struct value *result)
{
	*result = as_text(string ? arena_strdup(call->arena, string) : NULL);
	return true;
}

bool give_null(struct call *call, const struct value *args, struct value *result, struct error *err)
{
	*result = VALUE_NULL;
	return true;
}

/* Also false, and the empty string. */
bool give_zero(struct call *call, const struct value *args, struct value *result, struct error *err)
{
	return true;
}

struct row_set *row_set_new(struct call *call)
{
	struct row_set *set = ARENA_NEW(call->arena, struct row_set);
	set->arena = call->arena;
	return set;
}

void row_set_add(struct row_set *set, const struct value *values, size_t count)
{
	for (size_t i = 0; i < count; i++)
		LIST_PUSH(set->arena, &set->cells, values[i]);
}

bool row_set_next(void *cursor, struct arena *arena, struct batch *out, size_t capacity,
		  struct error *err)
{
	struct row_set *set = cursor;
	for (out->count = 0; out->count < capacity && set->next < set->cells.count; out->count++) {
		for (int i = 0; i < out->width; i++) {
			struct vector *column = &out->columns[i];
			struct value value =
				value_copy(arena, column->type, &set->cells.items[set->next++]);
			vector_set(arena, column, capacity, out->count, &value);
		}
	}
	return true;
}
