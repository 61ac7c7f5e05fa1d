/* connectors/odbc/host/metadata.c: describes tables by ODBC's catalog functions. */
#include "connectors/odbc/host/host.h"

/* The one schema of a source that has none. */
#define FLAT_SCHEMA "public"

/* The results of the catalog functions, which all start alike. */
enum { CATALOG, SCHEMA, TABLE };
enum { TABLES_TYPE = 3, TABLES_REMARKS, TABLES_WIDTH };
enum {
	COLUMNS_NAME = 3,
	COLUMNS_TYPE,
	COLUMNS_TYPE_NAME,
	COLUMNS_SIZE,
	COLUMNS_DECIMALS = 8,
	COLUMNS_NULLABLE = 10,
	COLUMNS_REMARKS,
	COLUMNS_WIDTH
};
enum {
	KEYS_INDEX = 5,
	KEYS_TYPE,
	KEYS_POSITION,
	KEYS_COLUMN,
	KEYS_ROWS = 10,
	KEYS_FILTER = 12,
	KEYS_WIDTH
};

/* Names as the driver takes them.  As patterns they may match too much, which is dropped later. */
struct place {
	void *catalog;
	void *schema;
	void *table;
};

static struct place place_of(struct odbc_session *odbc, const char *catalog, const char *schema,
			     const char *table)
{
	return (struct place){ odbc_encode(odbc, catalog), odbc_encode(odbc, schema),
			       odbc_encode(odbc, table) };
}

static SQLSMALLINT length_of(const void *name)
{
	return name ? SQL_NTS : 0;
}

#define PLACE(place)                                                                            \
	(place).catalog, length_of((place).catalog), (place).schema, length_of((place).schema), \
		(place).table, length_of((place).table)
#define CALL(odbc, function, ...)                                   \
	((odbc)->wide ? function##W((odbc)->statement, __VA_ARGS__) \
		      : function((odbc)->statement, __VA_ARGS__))

static const char *schema_of(const struct odbc_session *odbc, const char *const *row)
{
	if (odbc->naming == NAMING_FLAT)
		return FLAT_SCHEMA;
	return row[odbc->naming == NAMING_SCHEMAS ? SCHEMA : CATALOG];
}

/* Where there are schemas, only those of the connection's own database are shown. */
static bool is_shown(const struct odbc_session *odbc, const char *const *row)
{
	bool is_foreign = odbc->naming == NAMING_SCHEMAS && row[CATALOG] && *row[CATALOG] &&
			  *odbc->database && strcasecmp(row[CATALOG], odbc->database) != 0;
	const char *schema = schema_of(odbc, row);
	return schema && *schema && !is_foreign && strcasecmp(schema, "information_schema") != 0 &&
	       strcmp(schema, "pg_catalog") != 0;
}

static bool list_schemas(struct odbc_session *odbc, struct text_rows *out, struct error *err)
{
	bool by_catalog = odbc->naming == NAMING_CATALOGS;
	struct place place = place_of(odbc, by_catalog ? "%" : "", by_catalog ? "" : "%", "");
	struct text_rows rows = { 0 };
	if (odbc->naming == NAMING_FLAT)
		LIST_PUSH(&odbc->request, &rows, ARENA_ARRAY(&odbc->request, const char *, TABLE));
	else if (!odbc_read_text(odbc, CALL(odbc, SQLTables, PLACE(place), place.table, SQL_NTS),
				 TABLE, &rows, err))
		return false;
	LIST_EACH(row, &rows)
		if (is_shown(odbc, *row))
			row_add(&odbc->request, out, schema_of(odbc, *row), "", PART_TABLE, "", 0);
	return true;
}

static bool add_tables(struct odbc_session *odbc, struct place place, struct error *err)
{
	struct arena *arena = &odbc->request;
	struct text_rows rows;
	if (!odbc_read_text(odbc, CALL(odbc, SQLTables, PLACE(place), NULL, 0), TABLES_WIDTH, &rows,
			    err))
		return false;
	LIST_EACH(each, &rows) {
		const char *const *row = *each;
		if (!is_shown(odbc, row) || !row[TABLE] || !row[TABLES_TYPE])
			continue;
		const char **added = row_add(arena, &odbc->answer, schema_of(odbc, row), row[TABLE],
					     PART_TABLE, "", 0);
		added[TABLE_ROW_IS_VIEW] = strstr(row[TABLES_TYPE], "TABLE") ? "0" : "1";
		added[TABLE_ROW_COMMENT] = row[TABLES_REMARKS];
		if (odbc->naming == NAMING_FLAT)
			added[TABLE_ROW_SQL_NAME] = sql_quote_name(arena, odbc->quote, row[TABLE]);
	}
	return true;
}

static void add_column(struct odbc_session *odbc, const char *const *row)
{
	struct arena *arena = &odbc->request;
	const struct odbc_type type = { row[COLUMNS_TYPE_NAME] ? row[COLUMNS_TYPE_NAME] : "",
					(int)row_number(row[COLUMNS_TYPE], 0),
					(int)MIN(row_number(row[COLUMNS_SIZE], 0), INT32_MAX),
					(int)row_number(row[COLUMNS_DECIMALS], -1) };
	struct table_column column;
	odbc_map_type(odbc->product, &type, &column);
	bool not_null = row_number(row[COLUMNS_NULLABLE], SQL_NULLABLE) == SQL_NO_NULLS &&
			!(column.traits & COLUMN_ZERO_DATES);
	/* Columns come in their order. */
	const char **added = row_add(arena, &odbc->answer, schema_of(odbc, row), row[TABLE],
				     PART_COLUMN, row[COLUMNS_NAME], odbc->answer.count);
	added[COLUMN_ROW_NOT_NULL] = not_null ? "1" : "0";
	added[COLUMN_ROW_COMMENT] = row[COLUMNS_REMARKS];
	added[COLUMN_ROW_TYPE] = type.name;
	added[ODBC_ROW_TYPE_ID] = arena_printf(arena, "%d", column.type.id);
	added[ODBC_ROW_MODIFIER] = arena_printf(arena, "%d", column.type.modifier);
	added[ODBC_ROW_TRAITS] = arena_printf(arena, "%u", column.traits);
}

static bool add_columns(struct odbc_session *odbc, struct place place, struct error *err)
{
	struct text_rows rows;
	if (!odbc_read_text(odbc, CALL(odbc, SQLColumns, PLACE(place), NULL, 0), COLUMNS_WIDTH,
			    &rows, err))
		return false;
	LIST_EACH(row, &rows)
		if (is_shown(odbc, *row) && (*row)[TABLE] && (*row)[COLUMNS_NAME])
			add_column(odbc, *row);
	return true;
}

/* Indexes only guide the planner's estimates: none is trusted to be unique. */
static bool add_keys(struct odbc_session *odbc, struct place place, const char **table,
		     struct error *err)
{
	struct text_rows rows;
	SQLRETURN status = CALL(odbc, SQLStatistics, PLACE(place), SQL_INDEX_ALL, SQL_QUICK);
	if (!SQL_SUCCEEDED(status))
		return true;
	if (!odbc_read_text(odbc, status, KEYS_WIDTH, &rows, err))
		return false;
	LIST_EACH(each, &rows) {
		const char *const *row = *each;
		int type = (int)row_number(row[KEYS_TYPE], SQL_TABLE_STAT);
		if (type == SQL_TABLE_STAT && row_number(row[KEYS_ROWS], 0) > 0)
			table[TABLE_ROW_ROWS] = row[KEYS_ROWS];
		if (type == SQL_TABLE_STAT || !row[KEYS_INDEX] ||
		    (row[KEYS_FILTER] && *row[KEYS_FILTER]))
			continue;
		const char **added =
			row_add(&odbc->request, &odbc->answer, table[ROW_SCHEMA], table[ROW_TABLE],
				PART_KEY, row[KEYS_INDEX], (int)row_number(row[KEYS_POSITION], 0));
		added[KEY_ROW_COLUMN] = row[KEYS_COLUMN];
		added[KEY_ROW_CLUSTERED] = type == SQL_INDEX_CLUSTERED ? "1" : "0";
	}
	return true;
}

static bool describe_schema(struct odbc_session *odbc, const char *schema, struct error *err)
{
	const char *name = odbc->wanted.name;
	struct place place =
		place_of(odbc, odbc->naming == NAMING_CATALOGS ? schema : NULL,
			 odbc->naming == NAMING_SCHEMAS ? schema : NULL, name ? name : "%");
	if (!add_tables(odbc, place, err))
		return false;
	if (odbc->wanted.depth != INSPECT_COLUMNS || !odbc->answer.count)
		return true;
	const char **table = NULL;
	LIST_EACH(row, &odbc->answer)
		if (name && !strcmp((*row)[ROW_TABLE], name) && !strcmp((*row)[ROW_SCHEMA], schema))
			table = *row;
	return add_columns(odbc, place, err) && (!table || add_keys(odbc, place, table, err));
}

static bool has_schema(const struct text_rows *schemas, const char *name)
{
	LIST_EACH(row, schemas)
		if (!strcmp((*row)[ROW_SCHEMA], name))
			return true;
	return false;
}

bool odbc_describe(struct odbc_session *odbc, struct error *err)
{
	const char *schema = odbc->wanted.schema;
	if (odbc->wanted.depth == INSPECT_SCHEMAS)
		return list_schemas(odbc, &odbc->answer, err);
	if (odbc->naming != NAMING_CATALOGS)
		return describe_schema(odbc, schema, err);
	/* A catalog's name is no pattern, and an unknown one may be an error. */
	struct text_rows schemas = { 0 };
	if (!list_schemas(odbc, &schemas, err))
		return false;
	if (schema)
		return !has_schema(&schemas, schema) || describe_schema(odbc, schema, err);
	LIST_EACH(row, &schemas)
		if (!describe_schema(odbc, (*row)[ROW_SCHEMA], err))
			return false;
	return true;
}
