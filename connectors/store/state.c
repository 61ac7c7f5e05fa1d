/* connectors/store/state.c: makes and searches states and their tables. */
#include "connectors/store/state.h"

struct store_state *state_new(void)
{
	struct shared_arena *home = shared_new(NULL);
	struct store_state *state = ARENA_NEW(&home->arena, struct store_state);
	state->home = home;
	state->base = state;
	return state;
}

struct stored_table *stored_table_new(void)
{
	struct shared_arena *home = shared_new(NULL);
	struct stored_table *table = ARENA_NEW(&home->arena, struct stored_table);
	table->home = home;
	return table;
}

struct stored_index stored_index_copy(struct arena *arena, struct stored_index index)
{
	index.name = text_copy_or_null(arena, index.name);
	index.owner = text_copy_or_null(arena, index.owner);
	return index;
}

struct stored_table *stored_table_copy(const struct stored_table *table)
{
	struct stored_table *copy = stored_table_new();
	struct arena *arena = &copy->home->arena;
	*copy = (struct stored_table){ copy->home,
				       table->id,
				       arena_strdup(arena, table->schema),
				       arena_strdup(arena, table->name),
				       arena_strdup(arena, table->folder),
				       table->shape,
				       .options = table_options_copy(arena, &table->options) };
	LIST_APPEND(arena, &copy->columns, &table->columns);
	LIST_EACH(column, &copy->columns)
		column->name = arena_strdup(arena, column->name);
	LIST_EACH(index, &table->indexes)
		LIST_PUSH(arena, &copy->indexes, stored_index_copy(arena, *index));
	return copy;
}

struct stored_table *state_table(const struct store_state *state, int64_t id)
{
	LIST_EACH(table, &state->tables)
		if ((*table)->id == id)
			return *table;
	return NULL;
}

struct stored_table *state_table_named(const struct store_state *state, const char *schema,
				       const char *name)
{
	LIST_EACH(table, &state->tables)
		if (!strcmp((*table)->name, name) && !strcmp((*table)->schema, schema))
			return *table;
	return NULL;
}

bool stored_table_missing(const char *name, struct error *err)
{
	return error_set(err, SQLSTATE_UNDEFINED_TABLE, "relation \"%s\" does not exist", name);
}

struct stored_table *state_table_get(const struct store_state *state, const char *schema,
				     const char *name, struct error *err)
{
	struct stored_table *table = state ? state_table_named(state, schema, name) : NULL;
	if (state && !table)
		stored_table_missing(name, err);
	return table;
}

struct stored_table *state_table_in(const struct store_state *state, const char *folder)
{
	LIST_EACH(table, &state->tables)
		if (!strcmp((*table)->folder, folder))
			return *table;
	return NULL;
}

bool state_has_schema(const struct store_state *state, const char *schema)
{
	LIST_EACH(own, &state->schemas)
		if (!strcmp(*own, schema))
			return true;
	return !strcmp(schema, STORE_SCHEMA);
}

bool state_check_free(const struct store_state *state, const char *schema, const char *name,
		      struct error *err)
{
	if (!state_has_schema(state, schema))
		return error_set(err, SQLSTATE_INVALID_SCHEMA_NAME, "schema \"%s\" does not exist",
				 schema);
	return !state_table_named(state, schema, name) ||
	       error_set(err, SQLSTATE_DUPLICATE_TABLE, "relation \"%s\" already exists", name);
}

int stored_column_find(const struct stored_table *table, const char *name)
{
	LIST_EACH(column, &table->columns)
		if (!column->dropped && !strcmp(column->name, name))
			return (int)(column - table->columns.items);
	return -1;
}

int stored_column_get(const struct stored_table *table, const char *name, struct error *err)
{
	int column = stored_column_find(table, name);
	if (column < 0)
		error_set(err, SQLSTATE_UNDEFINED_COLUMN,
			  "column \"%s\" of relation \"%s\" does not exist", name, table->name);
	return column;
}

static bool is_in_shape(const struct stored_column *column, int shape)
{
	return column->added <= shape && (!column->dropped || shape < column->dropped);
}

int stored_column_place(const struct stored_table *table, int column, int shape)
{
	if (column >= table->columns.count || !is_in_shape(&table->columns.items[column], shape))
		return -1;
	int place = 0;
	for (int i = 0; i < column; i++)
		place += is_in_shape(&table->columns.items[i], shape);
	return place;
}

int stored_table_width(const struct stored_table *table)
{
	int width = 0;
	LIST_EACH(column, &table->columns)
		width += !column->dropped;
	return width;
}

struct segment segments_total(const struct segment_list *segments)
{
	struct segment total = { 0 };
	LIST_EACH(segment, segments) {
		total.rows += segment->rows;
		total.bytes += segment->bytes;
	}
	return total;
}
