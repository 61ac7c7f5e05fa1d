/* connectors/trino/metadata.c: reads definitions from system.jdbc, and statistics. */
#include <stdlib.h>

#include "connectors/common/describe.h"
#include "connectors/trino/trino.h"

#define SEPARATOR "__"
#define MICROSECOND_DIGITS 6

/* The columns of the statement that describes tables.  A table's own row has position 0. */
enum { CATALOG, SCHEMA, TABLE, POSITION, COLUMN, TYPE, COMMENT, WIDTH };

static const char *literal(struct arena *arena, const char *text)
{
	return sql_quote_name(arena, '\'', text);
}

/* The condition for what is wanted; NULL if Trino can have nothing of that name. */
static const char *write_filter(struct arena *arena, const char *catalog,
				const struct inspection *wanted, const char *catalog_column)
{
	static const char upper_case[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
	const char *schema = wanted->schema, *name = wanted->name;
	if ((schema && strpbrk(schema, upper_case)) || (name && strpbrk(name, upper_case)))
		return NULL;
	if (!catalog && schema) {
		const char *separator = strstr(schema, SEPARATOR);
		if (!separator)
			return NULL;
		catalog = arena_strndup(arena, schema, (size_t)(separator - schema));
		schema = separator + strlen(SEPARATOR);
	}
	struct buffer filter = { 0 };
	buffer_printf(&filter, "%s %s %s", catalog_column, catalog ? "=" : "<>",
		      literal(arena, catalog ? catalog : "system"));
	if (schema)
		buffer_printf(&filter, " AND table_schem = %s", literal(arena, schema));
	if (name)
		buffer_printf(&filter, " AND table_name = %s", literal(arena, name));
	return buffer_finish(&filter, arena);
}

/* NULL for a schema that is not shown. */
static const char *shown_schema(struct arena *arena, const struct trino_source *source,
				const char *const *row)
{
	if (!row[CATALOG] || !row[SCHEMA] || !strcmp(row[SCHEMA], "information_schema"))
		return NULL;
	return source->catalog
		       ? row[SCHEMA]
		       : arena_printf(arena, "%s" SEPARATOR "%s", row[CATALOG], row[SCHEMA]);
}

static bool list_schemas(struct trino_connection *trino, struct arena *arena,
			 const struct inspection *wanted, struct text_rows *out, struct error *err)
{
	const char *catalog = trino->source->catalog;
	struct text_rows rows;
	const char *sql = arena_printf(
		arena, "SELECT table_catalog, table_schem FROM system.jdbc.schemas WHERE %s",
		write_filter(arena, catalog, wanted, "table_catalog"));
	if (!trino_ask(trino, arena, sql, SCHEMA + 1, wanted->deadline, &rows, err))
		return false;
	if (catalog && !rows.count)
		return sql_connect_error(
			FAULT_DATABASE, arena_printf(arena, "Trino has no catalog \"%s\"", catalog),
			err);
	LIST_EACH(row, &rows) {
		(*row)[0] = shown_schema(arena, trino->source, *row);
		if ((*row)[0])
			LIST_PUSH(arena, out, *row);
	}
	return true;
}

static void add_row(struct arena *arena, const char *schema, const char *const *row,
		    struct text_rows *out)
{
	int position = (int)row_number(row[POSITION], 0);
	const char **added = row_add(arena, out, schema, row[TABLE],
				     position ? PART_COLUMN : PART_TABLE, row[COLUMN], position);
	if (position) {
		added[COLUMN_ROW_TYPE] = row[TYPE];
		added[COLUMN_ROW_COMMENT] = row[COMMENT];
		return;
	}
	added[TABLE_ROW_IS_VIEW] = strstr(row[TYPE], "VIEW") ? "1" : "0";
	added[TABLE_ROW_SQL_NAME] = arena_printf(
		arena, "%s.%s.%s", sql_quote_name(arena, '"', row[CATALOG]),
		sql_quote_name(arena, '"', row[SCHEMA]), sql_quote_name(arena, '"', row[TABLE]));
}

bool trino_inspect(struct connection *connection, struct arena *arena,
		   const struct inspection *wanted, struct text_rows *out, struct error *err)
{
	struct trino_connection *trino = trino_connection_of(connection);
	if (wanted->depth == INSPECT_SCHEMAS)
		return list_schemas(trino, arena, wanted, out, err);
	const char *filter = write_filter(arena, trino->source->catalog, wanted, "table_cat");
	if (!filter)
		return true;
	const char *sql = arena_printf(arena,
				       "SELECT table_cat, table_schem, table_name, 0, '', "
				       "table_type, remarks FROM system.jdbc.tables WHERE %s",
				       filter);
	if (wanted->depth == INSPECT_COLUMNS)
		sql = arena_printf(arena,
				   "%s UNION ALL SELECT table_cat, table_schem, table_name, "
				   "ordinal_position, column_name, type_name, remarks "
				   "FROM system.jdbc.columns WHERE %s",
				   sql, filter);
	struct text_rows rows;
	if (!trino_ask(trino, arena, sql, WIDTH, wanted->deadline, &rows, err))
		return false;
	LIST_EACH(row, &rows) {
		const char *schema = shown_schema(arena, trino->source, *row);
		if (schema && (*row)[TABLE] && (*row)[COLUMN] && (*row)[TYPE])
			add_row(arena, schema, *row, out);
	}
	return true;
}

static const struct type_row {
	const char *name;
	enum type_id type;
	unsigned traits;
	unsigned fine_trait; /* past microseconds */
} type_rows[] = {
	{ "boolean", TYPE_BOOL },
	{ "tinyint", TYPE_INT2, TRINO_TINYINT },
	{ "smallint", TYPE_INT2 },
	{ "integer", TYPE_INT4 },
	{ "bigint", TYPE_INT8 },
	{ "real", TYPE_FLOAT4 },
	{ "double", TYPE_FLOAT8 },
	{ "decimal", TYPE_NUMERIC },
	{ "varchar", TYPE_TEXT },
	{ "char", TYPE_TEXT, COLUMN_CAST },
	{ "varbinary", TYPE_BYTEA },
	{ "date", TYPE_DATE },
	{ "time", TYPE_TIME, .fine_trait = TRINO_FINE_TIME },
	{ "timestamp", TYPE_TIMESTAMP, .fine_trait = TRINO_FINE_TIMESTAMP },
	{ "timestamp with time zone", TYPE_TIMESTAMPTZ, .fine_trait = TRINO_FINE_TIMESTAMPTZ },
	{ "time with time zone", TYPE_TIMETZ },
	{ "uuid", TYPE_UUID },
	{ "json", TYPE_JSONB },
	{ "array", TYPE_JSONB, TRINO_NESTED },
	{ "map", TYPE_JSONB, TRINO_NESTED },
	{ "row", TYPE_JSONB, TRINO_NESTED },
};

/* A type is its name, with any parameters in parentheses after the first word. */
static const struct type_row *find_type(const char *type)
{
	size_t start = strcspn(type, "(");
	const char *closing = strrchr(type, ')');
	for (const struct type_row *row = type_rows; row < type_rows + ARRAY_SIZE(type_rows); row++)
		if (!strncmp(row->name, type, start) &&
		    !strcmp(row->name + start, closing ? closing + 1 : ""))
			return row;
	return NULL;
}

/* Others stay as the protocol has them: a row is a list, and a decimal a string. */
static bool casts_to_json(const char *type)
{
	static const char *const obstacles[] = { "varbinary", "time",	"uuid",	  "ipaddress",
						 "interval",  "(char(", " char(", "map(date" };
	for (size_t i = 0; i < ARRAY_SIZE(obstacles); i++)
		if (strstr(type, obstacles[i]))
			return false;
	return true;
}

void trino_map_column(struct table_column *column, const char *const *unused)
{
	const char *type = column->native_type, *parameters = strchr(type, '(');
	const struct type_row *row = find_type(type);
	column->type = type_of(row ? row->type : TYPE_TEXT);
	column->traits = row ? row->traits : COLUMN_READ_ONLY;
	if (!row || !parameters)
		return;
	char *rest;
	int first = (int)strtol(parameters + 1, &rest, 10);
	if (row->type == TYPE_NUMERIC)
		column->type = type_numeric(first, (int)strtol(rest + 1, NULL, 10));
	else if (row->type == TYPE_TEXT && !row->traits && first > 0 && first < INT16_MAX)
		column->type = type_varchar(first);
	else if (row->fine_trait && first > MICROSECOND_DIGITS)
		column->traits = row->fine_trait;
	else if (row->traits == TRINO_NESTED && !casts_to_json(type))
		column->traits = 0;
}

bool trino_describe_native(struct connection *connection, struct arena *arena, struct table *table,
			   struct error *err)
{
	struct trino_connection *trino = trino_connection_of(connection);
	/* Only a query can stand there. */
	table->native = arena_printf(arena, "SELECT * FROM (%s\n)", (const char *)table->native);
	if (!trino_submit(trino, arena_printf(arena, "%s LIMIT 0", (const char *)table->native),
			  clock_now() + trino->source->base.metadata_time, err))
		return false;
	struct json_cursor cursor = { trino->columns };
	for (struct json each; reply_next(&cursor, &each);) {
		struct table_column column = {
			.name = reply_member_text(arena, each, "name"),
			.native_type = reply_member_text(arena, each, "type"),
		};
		if (!column.name || !column.native_type)
			return rows_malformed(err);
		trino_map_column(&column, NULL);
		if (column.traits == COLUMN_CAST)
			column.type = type_of(TYPE_BPCHAR);
		LIST_PUSH(arena, &table->columns, column);
	}
	return true;
}

enum { STAT_COLUMN, STAT_BYTES, STAT_DISTINCT, STAT_NULLS, STAT_ROWS, STAT_WIDTH };

struct statistics_query {
	struct arena *arena;
	const char *sql;
	struct text_rows rows;
};

static bool show_statistics(struct connection *connection, void *context, struct error *err)
{
	struct trino_connection *trino = trino_connection_of(connection);
	struct statistics_query *query = context;
	return trino_ask(trino, query->arena, query->sql, STAT_WIDTH,
			 clock_now() + trino->source->base.metadata_time, &query->rows, err);
}

bool trino_read_statistics(struct source *source, struct arena *arena, struct table *table,
			   struct error *err)
{
	struct table_statistics *statistics = &table->statistics;
	struct statistics_query query = { arena, arena_printf(arena, "SHOW STATS FOR %s",
							      (const char *)table->native) };
	if (!sql_source_use(sql_source_of(source), show_statistics, &query, err))
		return false;
	LIST_EACH(row, &query.rows)
		statistics->rows = row_number((*row)[STAT_ROWS], statistics->rows);
	statistics->columns = ARENA_ARRAY(arena, struct column_statistics, table->columns.count);
	LIST_EACH(each, &query.rows) {
		const char *const *row = *each;
		int position = row[STAT_COLUMN] ? table_find_column(table, row[STAT_COLUMN]) : -1;
		if (position >= 0 && statistics->rows > 0)
			statistics->columns[position] = (struct column_statistics){
				.distinct = row_number(row[STAT_DISTINCT], 0),
				.null_fraction = row_number(row[STAT_NULLS], 0),
				.width = row_number(row[STAT_BYTES], 0) / statistics->rows,
			};
	}
	return true;
}
