/* connectors/sqlite/metadata.c: reads definitions through SQLite's pragmas, and maps its types. */
#include <fnmatch.h>
#include <stdlib.h>

#include "connectors/common/describe.h"
#include "connectors/common/sample.h"
#include "connectors/common/type_note.h"
#include "connectors/sqlite/connection.h"

#define MAX_PRECISION 1000
/* A table with no rowid is counted this far. */
#define MAX_COUNTED 100000
/* Rowids may have gaps, but a row takes at least eight bytes. */
#define MOST_ROWS "(SELECT page_count * page_size / 8 FROM pragma_page_count, pragma_page_size)"

/* A virtual table's rows come from code, so it is no more predictable than a view. */
#define RELATIONS                                                              \
	"WITH r AS (SELECT name AS t, type <> 'table' AS is_view, wr, strict " \
	"FROM pragma_table_list%s WHERE schema = 'main' AND type <> 'shadow' " \
	"AND name NOT LIKE 'sqlite\\_%%' ESCAPE '\\' AND %s AND %s) "          \
	"SELECT 'main', t, 0, '', 0, is_view, NULL, %s, NOT (is_view OR wr), NULL FROM r"
#define SIZE "iif(is_view, NULL, min(ferryql_rows(t, wr), " MOST_ROWS ")), NULL"

/* A lone INTEGER PRIMARY KEY is the rowid, which has no index of its own. */
#define IS_ROWID                            \
	"(c.pk AND NOT wr AND NOT is_view " \
	"AND NOT EXISTS (SELECT 1 FROM pragma_index_list(t) WHERE origin = 'pk'))"

#define COLUMN_ROWS                                                                            \
	" UNION ALL SELECT 'main', t, 1, c.name, c.cid, c.\"notnull\" OR " IS_ROWID ", NULL, " \
	"c.type, iif(is_view, NULL, ferryql_collation(t, c.name)), "                           \
	"CASE WHEN is_view THEN 'computed' WHEN strict AND c.hidden = 0 OR " IS_ROWID          \
	" THEN 'strict' ELSE 'loose' END, (SELECT encoding <> 'UTF-8' FROM pragma_encoding) "  \
	"FROM r, pragma_table_xinfo(t) c WHERE c.hidden <> 1"

#define KEY_ROWS                                                                          \
	" UNION ALL SELECT 'main', t, 2, i.name, k.seqno, i.\"unique\", k.name, "         \
	"i.origin = 'pk', wr AND i.origin = 'pk', NULL, NULL "                            \
	"FROM r, pragma_index_list(t) i, pragma_index_info(i.name) k WHERE NOT i.partial" \
	" UNION ALL SELECT 'main', t, 2, t || '_pkey', 0, 1, c.name, 1, 1, NULL, NULL "   \
	"FROM r, pragma_table_xinfo(t) c WHERE " IS_ROWID

enum { COLUMN_ROW_STORAGE = COLUMN_ROW_OWN, COLUMN_ROW_IS_UTF16 };

const char *lite_describe(struct arena *arena, const struct inspection *wanted)
{
	bool whole = wanted->depth == INSPECT_COLUMNS;
	const char *filter =
		wanted->name ? "name = ?2" : "(type = 'table' OR ferryql_readable(name))";
	return arena_printf(arena, RELATIONS "%s%s", wanted->name ? "(?2)" : "",
			    wanted->schema ? "?1 = 'main'" : "true", filter,
			    whole && !wanted->skips_sizes ? SIZE : "NULL, -1",
			    whole ? COLUMN_ROWS : "", whole && !wanted->skips_keys ? KEY_ROWS : "");
}

/* ferryql_readable(table): a broken view or a missing module must not fail the whole listing. */
static void try_compiling(sqlite3_context *context, int count, sqlite3_value **args)
{
	char *sql = sqlite3_mprintf("SELECT * FROM \"%w\"", sqlite3_value_text(args[0]));
	sqlite3_stmt *statement = NULL;
	if (sql)
		sqlite3_prepare_v2(sqlite3_context_db_handle(context), sql, -1, &statement, NULL);
	sqlite3_result_int(context, statement != NULL);
	sqlite3_finalize(statement);
	sqlite3_free(sql);
}

/* ferryql_rows(table, without_rowid): a cheap guess, or NULL. */
static void estimate_rows(sqlite3_context *context, int count, sqlite3_value **args)
{
	const unsigned char *name = sqlite3_value_text(args[0]);
	char *sql =
		sqlite3_value_int(args[1])
			? sqlite3_mprintf("SELECT count(*) FROM (SELECT 1 FROM \"%w\" LIMIT %d)",
					  name, SAMPLE_WHOLE_ROWS)
			: sqlite3_mprintf("SELECT coalesce((SELECT max(_rowid_) FROM \"%w\") - "
					  "(SELECT min(_rowid_) FROM \"%w\") + 1, 0)",
					  name, name);
	sqlite3_stmt *statement = NULL;
	if (sql &&
	    !sqlite3_prepare_v2(sqlite3_context_db_handle(context), sql, -1, &statement, NULL) &&
	    sqlite3_step(statement) == SQLITE_ROW)
		sqlite3_result_int64(context, sqlite3_column_int64(statement, 0));
	sqlite3_finalize(statement);
	sqlite3_free(sql);
}

/* ferryql_collation(table, column): no pragma tells it. */
static void find_collation(sqlite3_context *context, int count, sqlite3_value **args)
{
	const char *collation;
	if (!sqlite3_table_column_metadata(sqlite3_context_db_handle(context), "main",
					   (const char *)sqlite3_value_text(args[0]),
					   (const char *)sqlite3_value_text(args[1]), NULL,
					   &collation, NULL, NULL, NULL))
		sqlite3_result_text(context, collation, (int)strlen(collation), SQLITE_TRANSIENT);
}

void lite_add_functions(sqlite3 *db)
{
	int flags = SQLITE_UTF8 | SQLITE_DIRECTONLY;
	sqlite3_create_function(db, "ferryql_readable", 1, flags, NULL, try_compiling, NULL, NULL);
	sqlite3_create_function(db, "ferryql_rows", 2, flags, NULL, estimate_rows, NULL, NULL);
	sqlite3_create_function(db, "ferryql_collation", 2, flags, NULL, find_collation, NULL,
				NULL);
}

/*
 * The first pattern that matches decides.  Those that are `stored` are SQLite's own rules of
 * affinity, in their order, so that such a column holds values of just that type if it can.
 */
static const struct declared_type {
	const char *pattern;
	uint8_t type;
	bool stored;
} declared_types[] = {
	{ "interval*", TYPE_TEXT },
	{ "*point*", TYPE_TEXT },
	{ "decimal text*", TYPE_NUMERIC },
	{ "json text", TYPE_JSON },
	{ "jsonb text", TYPE_JSONB },
	{ "*int*", TYPE_INT8, true },
	{ "*char*", TYPE_TEXT, true },
	{ "*clob*", TYPE_TEXT, true },
	{ "*text*", TYPE_TEXT, true },
	{ "*blob*", TYPE_BYTEA },
	{ "*real*", TYPE_FLOAT8, true },
	{ "*floa*", TYPE_FLOAT8, true },
	{ "*doub*", TYPE_FLOAT8, true },
	{ "dec*", TYPE_NUMERIC },
	{ "num*", TYPE_NUMERIC },
	{ "money", TYPE_NUMERIC },
	{ "*serial", TYPE_INT8 },
	{ "bool*", TYPE_BOOL },
	{ "date", TYPE_DATE },
	{ "timestamptz*", TYPE_TIMESTAMPTZ },
	{ "timestamp* with time zone", TYPE_TIMESTAMPTZ },
	{ "timestamp*", TYPE_TIMESTAMP },
	{ "datetime*", TYPE_TIMESTAMP },
	{ "time", TYPE_TIME },
	{ "time(*", TYPE_TIME },
	{ "jsonb", TYPE_JSONB },
	{ "json", TYPE_JSON },
	{ "uuid", TYPE_UUID },
	{ "bytea", TYPE_BYTEA },
	{ "*binary*", TYPE_BYTEA },
	{ "*", TYPE_TEXT },
};

static const struct declared_type *find_declared(const char *spelling)
{
	const struct declared_type *declared = declared_types;
	while (fnmatch(declared->pattern, spelling, FNM_CASEFOLD))
		declared++;
	return declared;
}

bool lite_takes_note(struct type type)
{
	static const bool takes[UINT8_MAX + 1] = {
		[TYPE_INT2] = true,	 [TYPE_INT4] = true,	    [TYPE_FLOAT4] = true,
		[TYPE_VARCHAR] = true,	 [TYPE_BPCHAR] = true,	    [TYPE_TIME] = true,
		[TYPE_TIMESTAMP] = true, [TYPE_TIMESTAMPTZ] = true,
	};
	return takes[type.id];
}

/* SQLite does not hold text to its declared length, so only a note's counts. */
static struct type type_declared_as(const char *spelling)
{
	struct type noted = type_from_note(spelling);
	if (lite_takes_note(noted))
		return noted;
	struct type type = type_of(find_declared(spelling)->type);
	const char *open = strchr(spelling, '(');
	if (type.id == TYPE_TEXT && strcasestr(spelling, "var"))
		return type_of(TYPE_VARCHAR);
	if (type.id != TYPE_NUMERIC || !open)
		return type;
	const char *comma = strchr(open, ',');
	long precision = strtol(open + 1, NULL, 10),
	     scale = comma ? strtol(comma + 1, NULL, 10) : 0;
	if (precision < 1 || precision > MAX_PRECISION || scale < 0 || scale > precision)
		return type;
	return type_numeric((int)precision, (int)scale);
}

static unsigned collation_traits(const char *collation)
{
	if (collation && !strcasecmp(collation, "BINARY"))
		return 0;
	return COLUMN_ANY_COLLATION;
}

void lite_map_column(struct table_column *column, const char *const *row)
{
	const char *storage = row[COLUMN_ROW_STORAGE];
	bool is_computed = !strcmp(storage, "computed");
	column->type = type_declared_as(column->native_type);
	if (is_computed || !find_declared(column->native_type)->stored ||
	    column->type.id == TYPE_FLOAT4 || column->type.id == TYPE_BPCHAR)
		column->traits = COLUMN_READ_ONLY;
	else if (!strcmp(storage, "loose"))
		column->traits = COLUMN_LOOSE;
	if (!type_is_text(column->type))
		return;
	column->traits |= collation_traits(row[COLUMN_ROW_COLLATION]);
	if (row_flag(row[COLUMN_ROW_IS_UTF16]))
		column->traits |= COLUMN_OTHER_CHARSET | COLUMN_OTHER_ORDER;
}

bool lite_describe_native(struct connection *connection, struct arena *arena, struct table *table,
			  struct error *err)
{
	struct lite_connection *lite = lite_connection_of(connection);
	/* Compiling a pragma may already change a setting, so the connection is not used again. */
	bool ok = lite_prepare(lite, table->native, false, err);
	connection->broken = true;
	for (int i = 0; ok && i < sqlite3_column_count(lite->open); i++) {
		const char *declared = sqlite3_column_decltype(lite->open, i);
		const char *name = sqlite3_column_name(lite->open, i);
		LIST_PUSH(arena, &table->columns,
			  (struct table_column){
				  .name = arena_strdup(arena, name ? name : ""),
				  .type = type_declared_as(declared ? declared : "") });
	}
	lite_stop(connection);
	return ok;
}

/* The first number that the query gives, or `otherwise`. */
static double ask_number(struct sql_source *source, struct arena *arena, const char *sql,
			 const char *param, double otherwise)
{
	struct text_rows rows;
	struct error ignored;
	if (!sql_source_ask(source, arena, sql, param, NULL, &rows, &ignored) || !rows.count)
		return otherwise;
	return row_number(rows.items[0][0], otherwise);
}

/* What ANALYZE found, unless a quick count shows more rows, or an exact number. */
static double count_rows(struct sql_source *source, struct arena *arena, const struct table *table)
{
	const char *sql = arena_printf(arena, "SELECT count(*) FROM (SELECT 1 FROM %s LIMIT %d)",
				       sql_quote_name(arena, '"', table->name), MAX_COUNTED);
	double counted = ask_number(source, arena, sql, NULL, MAX_COUNTED);
	if (counted < MAX_COUNTED)
		return counted;
	double analyzed = ask_number(
		source, arena, "SELECT max(CAST(stat AS int)) FROM sqlite_stat1 WHERE tbl = $1",
		table->name, 0);
	return analyzed >= counted ? analyzed : MAX(counted, table->statistics.rows);
}

/* The second number of an index's `stat` is the mean count of rows for each first key. */
static void take_index_statistics(struct sql_source *source, struct arena *arena,
				  struct table *table)
{
	static const char sql[] = "SELECT CAST(substr(stat, instr(stat, ' ')) AS int) "
				  "FROM sqlite_stat1 WHERE idx = $1";
	LIST_EACH(index, &table->indexes) {
		double repeats = ask_number(source, arena, sql, index->name, 0);
		if (repeats >= 1)
			table->statistics.columns[index->columns.items[0]].distinct =
				table->statistics.rows / repeats;
	}
}

/* A value that does not convert spoils the sample, but not the count. */
bool lite_read_statistics(struct source *base, struct arena *arena, struct table *table,
			  struct error *err)
{
	struct sql_source *source = sql_source_of(base);
	if (table->kind == TABLE_VIEW)
		return true;
	table->statistics.rows = count_rows(source, arena, table);
	sample_table(source, arena, table, table->traits & TABLE_HAS_RANGES ? "_rowid_" : NULL,
		     err);
	if (table->statistics.rows >= SAMPLE_WHOLE_ROWS)
		take_index_statistics(source, arena, table);
	return true;
}
