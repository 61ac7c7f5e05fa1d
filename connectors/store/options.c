/* connectors/store/options.c: a table's options, of which the store's own are lists of columns. */
#include "catalog/materialized.h"
#include "catalog/stream.h"
#include "connectors/store/rollup.h"
#include "expr/key.h"
#include "expr/string/identifier.h"
#include "storage/index/set.h"

static bool check_key_column(const struct stored_column *column, struct error *err)
{
	return type_has_key(column->type) ||
	       error_set(err, SQLSTATE_UNDEFINED_FUNCTION,
			 "cannot sort by column \"%s\", since its type has no order", column->name);
}

bool index_check_column(const struct stored_column *column, struct error *err)
{
	return index_check_type(column->name, column->type, err);
}

static const struct column_option {
	const char *name;
	bool (*check)(const struct stored_column *column, struct error *err);
} column_options[] = {
	{ SORT_KEY_OPTION, check_key_column },
	{ INDEXES_OPTION, index_check_column },
};

static void set_option(struct stored_table *table, const char *name, const char *value)
{
	struct arena *arena = &table->home->arena;
	struct table_options options = { 0 };
	LIST_EACH(option, &table->options)
		if (strcmp(option->name, name) != 0)
			LIST_PUSH(arena, &options, *option);
	if (value)
		LIST_PUSH(arena, &options,
			  (struct table_option){ arena_strdup(arena, name),
						 arena_strdup(arena, value) });
	table->options = options;
}

static bool lists(const struct int_list *columns, int column)
{
	LIST_EACH(listed, columns)
		if (*listed == column)
			return true;
	return false;
}

static bool read_columns(struct arena *arena, const struct stored_table *table, const char *option,
			 struct int_list *out, struct error *err)
{
	const char *next = table_options_find(&table->options, option);
	for (bool quoted; next && *next; next += *next == ',') {
		const char *name = take_identifier(arena, &next, &quoted);
		if (!name || (*next && *next != ',')) {
			error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "not a list of columns");
			return error_hint(err, "Write their names with commas between them.");
		}
		int column = stored_column_get(table, name, err);
		if (column < 0)
			return false;
		if (!lists(out, column))
			LIST_PUSH(arena, out, column);
	}
	return true;
}

struct int_list option_columns(struct arena *arena, const struct stored_table *table,
			       const char *option)
{
	struct int_list columns = { 0 };
	struct error ignored;
	read_columns(arena, table, option, &columns, &ignored);
	return columns;
}

static bool check_columns(struct stored_table *table, const struct column_option *option,
			  struct error *err)
{
	struct int_list columns = { 0 };
	bool ok = read_columns(&table->home->arena, table, option->name, &columns, err);
	LIST_EACH(column, &columns)
		ok = ok && option->check(&table->columns.items[*column], err);
	return ok || error_prefix(err, "option \"%s\"", option->name);
}

/* The gateway checks the values of those that are not the store's own. */
static bool check_name(const char *name, struct error *err)
{
	bool is_known = strchr(name, '.') || rollup_name_in(name) ||
			!strcmp(name, OPTION_REFRESH_EVERY) ||
			!strncmp(name, STREAM_OPTION_PREFIX, strlen(STREAM_OPTION_PREFIX));
	for (size_t i = 0; i < ARRAY_SIZE(column_options); i++)
		is_known = is_known || !strcmp(name, column_options[i].name);
	if (is_known)
		return true;
	error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "unrecognized parameter \"%s\"", name);
	return error_hint(err,
			  "A table of a store takes sort_key, indexes, rollup_NAME and kafka_*.");
}

bool options_apply(struct stored_table *table, const struct table_options *changes,
		   struct error *err)
{
	LIST_EACH(change, changes) {
		if (change->value && !check_name(change->name, err))
			return false;
		set_option(table, change->name, change->value);
	}
	for (size_t i = 0; i < ARRAY_SIZE(column_options); i++)
		if (table_options_find(changes, column_options[i].name) &&
		    !check_columns(table, &column_options[i], err))
			return false;
	return (!table_options_find(changes, OPTION_REFRESH_EVERY) ||
		materialized_check_options(&table->options, err)) &&
	       rollups_check(table, changes, err);
}

void option_follow_column(struct stored_table *table, const char *option, int column,
			  const char *name)
{
	struct int_list columns = option_columns(&table->home->arena, table, option);
	struct buffer text = { 0 };
	if (!lists(&columns, column))
		return;
	LIST_EACH(listed, &columns) {
		const char *own = *listed == column ? name : table->columns.items[*listed].name;
		if (!own)
			continue;
		buffer_puts(&text, text.length ? ", " : "");
		put_identifier(&text, own, strlen(own));
	}
	set_option(table, option, text.length ? buffer_string(&text) : NULL);
	buffer_release(&text);
}

void options_follow_column(struct stored_table *table, int column, const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(column_options); i++)
		option_follow_column(table, column_options[i].name, column, name);
	if (!name)
		return;
	struct arena arena = { 0 };
	struct table_options renamed = rollups_after_rename(
		&arena, store_describe(&arena, table), table->columns.items[column].name, name);
	LIST_EACH(option, &renamed)
		set_option(table, option->name, option->value);
	arena_release(&arena);
}

struct stored_indexes table_indexes(struct arena *arena, const struct stored_table *table)
{
	struct stored_indexes indexes = { 0 };
	struct int_list columns = option_columns(arena, table, INDEXES_OPTION);
	LIST_APPEND(arena, &indexes, &table->indexes);
	LIST_EACH(column, &columns) {
		const char *name =
			index_usual_name(arena, table->name, table->columns.items[*column].name);
		LIST_PUSH(arena, &indexes,
			  (struct stored_index){ name, NULL, *column, INDEX_BITMAP });
	}
	return indexes;
}

struct stored_table *state_find_index(const struct store_state *state, struct arena *arena,
				      const char *schema, const char *name,
				      struct stored_index *out)
{
	LIST_EACH(table, &state->tables) {
		struct stored_indexes indexes = table_indexes(arena, *table);
		LIST_EACH(index, &indexes) {
			if (!strcmp(index->name, name) && !strcmp((*table)->schema, schema)) {
				*out = *index;
				return *table;
			}
		}
	}
	return NULL;
}
