/* connectors/system/registry.c: turns each struct system_table into a table definition. */
#include "connectors/system/registry.h"

#include <stdlib.h>

#include "connectors/system/facts.h"
#include "core/log.h"
#include "expr/codec.h"

#define FIRST_VIEW_OID 12000
#define INFORMATION_SCHEMA_OID 13000

/*
 * The planner needs no more than the proportions, which make it read schemas before tables and
 * those before columns, and pass the keys on.
 */
#define GUESSED_SCHEMAS 50
#define GUESSED_TABLES 5000
#define GUESSED_COLUMNS 50000

const struct system_host *system_host;

static const struct system_tables *const own_tables[] = {
	&described_tables,
	&absent_tables,
	&information_schema_tables,
	&type_tables,
	&routine_tables,
	&server_tables,
	&index_tables,
	&advice_tables,
	&store_tables,
	NULL,
};

static struct arena arena;
static struct table_list tables;

static struct type usual_type(const char *schema)
{
	if (!strcmp(schema, "pg_catalog"))
		return type_of(TYPE_OID);
	return type_of(schema_is_standard(schema) ? TYPE_NAME : TYPE_TEXT);
}

static bool read_source(const char *value, struct type type, int *supplied,
			struct column_source *source)
{
	static const struct expr_env defaults;
	struct error err;
	*source = (struct column_source){ .supplied = -1, .constant = VALUE_NULL };
	if (!value)
		return true;
	if (*value == '?') {
		source->supplied = (*supplied)++;
		return true;
	}
	if (*value == ':')
		return (source->fact = fact_named(value + 1));
	if (type_layout(type) == LAYOUT_INT) {
		source->constant = as_int(strtoll(value, NULL, 10));
		return true;
	}
	return codec_parse(&(struct codec_context){ type, &defaults, &arena }, value, strlen(value),
			   &source->constant, &err);
}

static void add_columns(struct table *table, const char *entries, bool hidden)
{
	int supplied = 0;
	for (char *rest = arena_strdup(&arena, entries); rest;) {
		char *value = strsep(&rest, ",");
		char *type = strsep(&value, "=");
		type += strspn(type, " ");
		struct column_source *source = ARENA_NEW(&arena, struct column_source);
		struct table_column column = { strsep(&type, " "), .hidden = hidden,
					       .native = source };
		column.type = type ? type_from_name(type) : usual_type(table->schema);
		column.native_type = type_format(&arena, column.type);
		if (column.type.id != TYPE_NONE &&
		    read_source(value, column.type, &supplied, source))
			LIST_PUSH(&arena, &table->columns, column);
		else
			log_write(LOG_LEVEL_ERROR, "column %s of system table %s is ill-defined",
				  column.name, table->name);
	}
}

static double guess_rows(const struct system_table *row)
{
	if (row->each == EACH_NOTHING || row->each == EACH_SCHEMA)
		return row->list || row->each ? GUESSED_SCHEMAS : 1;
	return row->each == EACH_COLUMN || row->each == EACH_ATTRIBUTE ? GUESSED_COLUMNS
								       : GUESSED_TABLES;
}

/* A column by which a scan can narrow its work is as good as indexed. */
static void add_estimates(struct table *table, const struct system_table *row)
{
	struct table_statistics *statistics = &table->statistics;
	statistics->rows = guess_rows(row);
	statistics->columns = ARENA_ARRAY(&arena, struct column_statistics, table->columns.count);
	for (int i = 0; i < table->columns.count; i++) {
		const struct column_source *source = table->columns.items[i].native;
		if (!source->fact && source->supplied < 0)
			statistics->columns[i].distinct = 1;
		if (!source->fact || !source->fact->pin || source->fact->pin == PIN_COLUMN_NUMBER)
			continue;
		statistics->columns[i].distinct =
			source->fact->needs == NEEDS_SCHEMA ? GUESSED_SCHEMAS : GUESSED_TABLES;
		/* A relation's name alone may be that of an index, in any schema of any source. */
		if (source->fact->pin == PIN_TABLE_NAME && row->each == EACH_RELATION)
			continue;
		struct table_index index = { table->columns.items[i].name };
		LIST_PUSH(&arena, &index.columns, i);
		LIST_PUSH(&arena, &table->indexes, index);
	}
}

static void add_table(const char *schema, const struct system_table *row)
{
	struct table *table = ARENA_NEW(&arena, struct table);
	*table = (struct table){ .schema = schema,
				 .name = row->name,
				 .kind = row->oid ? TABLE_PLAIN : TABLE_VIEW,
				 .declarations = ARENA_NEW(&arena, struct declarations),
				 .native = row };
	add_columns(table, row->columns, false);
	if (row->oid)
		add_columns(table, arena_printf(&arena, "xmin xid=1, tableoid=%u", row->oid), true);
	add_estimates(table, row);
	uint32_t oid = row->oid ? row->oid : FIRST_VIEW_OID + (uint32_t)tables.count;
	object_fixed(object_of_schema(SYSTEM_CATALOG, schema), OBJECT_TABLE, row->name,
		     schema_is_standard(schema) ? oid : 0);
	LIST_PUSH(&arena, &tables, table);
}

static void add_tables(const struct system_tables *const *groups)
{
	for (; *groups; groups++)
		for (size_t i = 0; i < (*groups)->count; i++)
			add_table((*groups)->schema, &(*groups)->rows[i]);
}

static void fill_registry(void)
{
	const struct object *system = object_named(NULL, OBJECT_CATALOG, SYSTEM_CATALOG);
	const struct object *database = object_named(NULL, OBJECT_CATALOG, DEFAULT_DATABASE);
	object_fixed(NULL, OBJECT_ROLE, OWNER_NAME, OWNER_OID);
	object_fixed(system, OBJECT_SCHEMA, "pg_catalog", PG_CATALOG_OID);
	object_fixed(system, OBJECT_SCHEMA, "information_schema", INFORMATION_SCHEMA_OID);
	object_fixed(database, OBJECT_SCHEMA, DEFAULT_SCHEMA, PUBLIC_OID);
	add_tables(own_tables);
	add_tables(system_host->tables);
	table_list_sort(&tables);
}

const struct table_list *registry_tables(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, fill_registry);
	return &tables;
}
