/*
 * connectors/system/show.c: Presto's listings.  The parser turns SHOW TABLES FROM a.b into a query
 * of show_tables('a', 'b'), with each part of the name as it was spelt.
 */
#include <stdlib.h>

#include "catalog/metadata.h"
#include "connectors/system/functions.h"
#include "connectors/system/registry.h"
#include "connectors/system/routines.h"
#include "connectors/system/system.h"

#define CHOOSE_SCHEMA                                                          \
	"Write SHOW TABLES FROM catalog.schema, or first USE catalog.schema. " \
	"SHOW SCHEMAS lists them."

/* Sorts the rows, which have `width` values, all of them text. */
static int compare_rows(const void *left, const void *right, void *width)
{
	const struct value *a = left, *b = right;
	int order = 0;
	for (size_t i = 0; !order && i < *(size_t *)width; i++)
		order = text_compare(&a[i].text, &b[i].text);
	return order;
}

static struct row_set *sorted(struct row_set *set, size_t width)
{
	if (set->cells.count)
		qsort_r(set->cells.items, set->cells.count / width, width * sizeof(struct value),
			compare_rows, &width);
	return set;
}

/* The last part is in `table`, whatever it names. */
static bool read_name(struct call *call, const struct value *args, struct table_name *name,
		      struct error *err)
{
	struct buffer dotted = { 0 };
	for (int i = 0; i < call->expr->arg_count; i++) {
		buffer_puts(&dotted, i ? "." : "");
		buffer_append(&dotted, text_data(&args[i].text), args[i].text.length);
	}
	return parse_table_name(call->arena, buffer_finish(&dotted, call->arena), name, err);
}

static void *open_catalogs(struct call *call, const struct value *args, struct error *err)
{
	struct browser *browser = browser_open(call->arena, call->env);
	struct row_set *set = row_set_new(call);
	ROW_SET_ADD(set, as_text(SYSTEM_CATALOG));
	LIST_EACH(catalog, &browser->scope.catalogs->catalogs)
		if (rights_show(browser->rights, (struct object_name){ (*catalog)->name }))
			ROW_SET_ADD(set, as_text((*catalog)->name));
	return sorted(set, 1);
}

/* The first schema of the search path, which is what USE sets.  NULL if there is none. */
static const struct object *current_schema(struct browser *browser)
{
	const struct object_list *path = browser_path(browser);
	int implied = browser->scope.catalogs->temporary ? 2 : 1;
	return path->count > implied ? path->items[implied] : NULL;
}

static bool add_schemas(struct browser *browser, const char *name, struct row_set *set,
			struct error *err)
{
	if (!strcmp(name, DEFAULT_DATABASE)) {
		browser->scope.database = DEFAULT_DATABASE;
		struct object_list schemas = browser_schemas(browser, NULL);
		LIST_EACH(schema, &schemas)
			ROW_SET_ADD(set,
				    as_text(browser_schema_name(browser, set->arena, *schema)));
		return true;
	}
	struct catalog *catalog = names_find_catalog(&browser->scope, name, err);
	const struct string_list *schemas =
		catalog ? metadata_schemas(catalog, set->arena, err) : NULL;
	for (int i = 0; schemas && i < schemas->count; i++)
		if (rights_show(browser->rights, (struct object_name){ name, schemas->items[i] }))
			ROW_SET_ADD(set, as_text(schemas->items[i]));
	return schemas;
}

static void *open_schemas(struct call *call, const struct value *args, struct error *err)
{
	struct browser *browser = browser_open(call->arena, call->env);
	struct row_set *set = row_set_new(call);
	struct table_name name = { .table.text = browser->scope.database };
	if (call->expr->arg_count && !read_name(call, args, &name, err))
		return NULL;
	if (!call->expr->arg_count && current_schema(browser))
		name.table.text = current_schema(browser)->parent->name;
	return add_schemas(browser, name.table.text, set, err) ? sorted(set, 1) : NULL;
}

static const struct object *schema_in(struct browser *browser, const char *catalog,
				      struct identifier name, struct error *err)
{
	struct schema_name found;
	return names_find_schema(&browser->scope, browser->arena, (struct identifier){ catalog },
				 name, &found, err)
		       ? object_of_schema(found.catalog->name, found.schema)
		       : NULL;
}

/* A bare name is a schema of the current catalog, one of the database, or a catalog's default. */
static const struct object *find_listed_schema(struct browser *browser,
					       const struct table_name *name, struct error *err)
{
	if (name->catalog.text) {
		error_set(err, SQLSTATE_SYNTAX_ERROR, "a schema's name has at most two parts");
		return NULL;
	}
	if (name->schema.text)
		return schema_in(browser, name->schema.text, name->table, err);
	struct error ignored;
	const struct object *current = current_schema(browser);
	const struct object *found =
		current ? schema_in(browser, current->parent->name, name->table, &ignored) : NULL;
	if (found || (found = find_schema(browser, name->table.text, &ignored)) ||
	    (found = schema_in(browser, NULL, name->table, err)))
		return found;
	const struct catalog *catalog =
		names_find_catalog(&browser->scope, name->table.text, &ignored);
	const char *usual = catalog && catalog->source ? catalog->source->default_schema : NULL;
	return catalog ? schema_in(browser, catalog->name,
				   (struct identifier){ usual ? usual : DEFAULT_SCHEMA }, &ignored)
		       : NULL;
}

const char *system_find_schema(struct arena *arena, const struct expr_env *env,
			       const char *spelling, struct error *err)
{
	struct browser *browser = browser_open(arena, env);
	struct table_name name;
	const struct object *schema = parse_table_name(arena, spelling, &name, err)
					      ? find_listed_schema(browser, &name, err)
					      : NULL;
	return schema ? browser_schema_name(browser, arena, schema) : NULL;
}

static void *open_tables(struct call *call, const struct value *args, struct error *err)
{
	struct browser *browser = browser_open(call->arena, call->env);
	const struct object *schema = NULL;
	struct table_name name;
	if (!call->expr->arg_count) {
		schema = current_schema(browser);
		error_set(err, SQLSTATE_INVALID_SCHEMA_NAME, "no schema has been selected");
		error_hint(err, CHOOSE_SCHEMA);
	} else if (read_name(call, args, &name, err)) {
		schema = find_listed_schema(browser, &name, err);
	}
	if (!schema)
		return NULL;
	struct row_set *set = row_set_new(call);
	struct table_list tables = browser_tables(browser, schema);
	LIST_EACH(table, &tables)
		ROW_SET_ADD(set, as_text((*table)->name));
	if (!tables.count && !call->expr->arg_count &&
	    !strcmp(schema->parent->name, DEFAULT_DATABASE))
		system_host->warn(call->env->session,
				  "the current schema holds only views. " CHOOSE_SCHEMA);
	return set;
}

static void *open_columns(struct call *call, const struct value *args, struct error *err)
{
	struct browser *browser = browser_open(call->arena, call->env);
	struct table_name name;
	const struct table *table =
		read_name(call, args, &name, err)
			? names_find_table(&browser->scope, call->arena, &name, err)
			: NULL;
	if (!table)
		return NULL;
	struct row_set *set = row_set_new(call);
	for (int i = 0; i < table->columns.count; i++) {
		const struct table_column *column = &table->columns.items[i];
		if (browser_shows_column(browser, table, i))
			ROW_SET_ADD(set, as_text(column->name),
				    as_text(type_format(call->arena, column->type)),
				    as_text(column->not_null ? "not null" : ""),
				    as_text(column->comment ? column->comment : ""));
	}
	return set;
}

static const char *function_type(const struct function *function)
{
	if (function->set)
		return "table";
	return function->aggregate ? "aggregate" : function->window ? "window" : "scalar";
}

static void *open_functions(struct call *call, const struct value *args, struct error *err)
{
	struct row_set *set = row_set_new(call);
	LIST_EACH(routine, routines_all(call_browser(call))) {
		const struct function *function = routine->function;
		if (routine->is_callable && !routine->is_operator)
			ROW_SET_ADD(set, as_text(routine->name),
				    as_text(routine_result(call->arena, function)),
				    as_text(routine_arguments(call->arena, routine)),
				    as_text(function_type(function)));
	}
	return sorted(set, 4);
}

#define TEXT TYPE_TEXT

static const struct set_function catalogs = { open_catalogs, row_set_next, { "Catalog" } };
static const struct set_function schemas = { open_schemas, row_set_next, { "Schema" } };
static const struct set_function tables = { open_tables, row_set_next, { "Table" } };
static const struct set_function columns = { open_columns,
					     row_set_next,
					     { "Column", "Type", "Extra", "Comment" },
					     { TEXT, TEXT, TEXT, TEXT } };
static const struct set_function functions = { open_functions,
					       row_set_next,
					       { "Function", "Return Type", "Argument Types",
						 "Function Type" },
					       { TEXT, TEXT, TEXT, TEXT } };

#define LISTS (FUNCTION_STABLE | FUNCTION_RAISES | FUNCTION_EXTENSION)

static const struct function rows[] = {
	{ "show_catalogs", TEXT, { 0 }, LISTS, .set = &catalogs },
	{ "show_schemas", TEXT, { 0 }, LISTS, .set = &schemas },
	{ "show_schemas", TEXT, { TEXT }, LISTS, .set = &schemas },
	{ "show_tables", TEXT, { 0 }, LISTS, .set = &tables },
	{ "show_tables", TEXT, { TEXT }, LISTS, .set = &tables },
	{ "show_tables", TEXT, { TEXT, TEXT }, LISTS, .set = &tables },
	{ "show_columns", TYPE_RECORD, { TEXT }, LISTS | FUNCTION_VARIADIC, .set = &columns },
	{ "show_functions", TYPE_RECORD, { 0 }, LISTS, .set = &functions },
};

FUNCTION_TABLE(show_functions, "Listings", rows);
