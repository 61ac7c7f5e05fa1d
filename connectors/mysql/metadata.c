/* connectors/mysql/metadata.c: reads definitions and statistics from information_schema. */
#include "connectors/common/describe.h"
#include "connectors/common/sample.h"
#include "connectors/mysql/load.h"
#include "expr/codec.h"

#define SYSTEM_SCHEMAS "('information_schema', 'mysql', 'performance_schema', 'sys')"
#define MAX_SORTED_BYTES 1024
#define MAX_CHARACTER_BYTES 4

const char my_list_schemas[] = "SELECT schema_name FROM information_schema.schemata "
			       "WHERE schema_name NOT IN " SYSTEM_SCHEMAS " ORDER BY 1";

/* The columns of information_schema differ in collation, which a union may refuse. */
#define UTF8 " USING utf8mb4)"
#define NAMES "SELECT CONVERT(table_schema" UTF8 ", CONVERT(table_name" UTF8 ", "

#define TABLE_ROWS(rows, bytes)                                              \
	NAMES "0, CONVERT(''" UTF8 ", 0, table_type = 'VIEW', "              \
	      "CONVERT(IF(table_type = 'VIEW', '', table_comment)" UTF8 ", " \
	      "CONVERT(" rows UTF8 ", CONVERT(" bytes UTF8 ", 0, 0, 0 "      \
	      "FROM information_schema.tables WHERE %s AND NOT " MY_IS_DRAFT

#define COLUMN_ROWS                                                                         \
	" UNION ALL " NAMES "1, CONVERT(column_name" UTF8 ", ordinal_position, "            \
	"is_nullable = 'NO', CONVERT(column_comment" UTF8 ", CONVERT(column_type" UTF8 ", " \
	"CONVERT(collation_name" UTF8 ", character_maximum_length, numeric_precision, "     \
	"numeric_scale FROM information_schema.columns WHERE %s"

/* InnoDB keeps its rows in the order of the primary key. */
#define KEY_ROWS                                                                            \
	" UNION ALL " NAMES "2, CONVERT(index_name" UTF8 ", seq_in_index, non_unique = 0, " \
	"CONVERT(IF(sub_part IS NULL, column_name, NULL)" UTF8 ", "                         \
	"CONVERT(index_name = 'PRIMARY'" UTF8 ", CONVERT(index_name = 'PRIMARY'" UTF8 ", "  \
	"0, 0, 0 FROM information_schema.statistics "                                       \
	"WHERE index_type IN ('BTREE', 'HASH') AND %s"

enum { COLUMN_ROW_LENGTH = COLUMN_ROW_OWN, COLUMN_ROW_PRECISION, COLUMN_ROW_SCALE };

/* For sizes, and again for keys, the server opens every table. */
const char *my_describe(struct arena *arena, const struct inspection *wanted)
{
	const char *filter =
		wanted->schema ? "table_schema = $1" : "table_schema NOT IN " SYSTEM_SCHEMAS;
	if (wanted->name)
		filter = "table_schema = $1 AND table_name = $2";
	bool whole = wanted->depth == INSPECT_COLUMNS;
	return arena_printf(
		arena, "%s%s%s",
		whole && !wanted->skips_sizes
			? arena_printf(arena, TABLE_ROWS("table_rows", "data_length"), filter)
			: arena_printf(arena, TABLE_ROWS("NULL", "-1"), filter),
		whole ? arena_printf(arena, COLUMN_ROWS, filter) : "",
		whole && !wanted->skips_keys ? arena_printf(arena, KEY_ROWS, filter) : "");
}

static const struct native_type {
	const char *name;
	uint8_t type;
	uint8_t if_unsigned; /* TYPE_NONE if it is the same */
	unsigned traits;
} native_types[] = {
	{ "tinyint", TYPE_INT2 },
	{ "smallint", TYPE_INT2, TYPE_INT4 },
	{ "mediumint", TYPE_INT4 },
	{ "int", TYPE_INT4, TYPE_INT8 },
	{ "bigint", TYPE_INT8, TYPE_NUMERIC },
	{ "decimal", TYPE_NUMERIC },
	{ "float", TYPE_FLOAT4 },
	{ "double", TYPE_FLOAT8 },
	{ "bit", TYPE_INT8, .traits = COLUMN_CODED_NUMBER | COLUMN_UNSIGNED },
	{ "year", TYPE_INT2, .traits = COLUMN_CODED_NUMBER | COLUMN_UNSIGNED },
	{ "char", TYPE_TEXT },
	{ "varchar", TYPE_VARCHAR },
	{ "tinytext", TYPE_TEXT },
	{ "text", TYPE_TEXT },
	{ "mediumtext", TYPE_TEXT },
	{ "longtext", TYPE_TEXT },
	{ "enum", TYPE_TEXT, .traits = COLUMN_CAST },
	{ "set", TYPE_TEXT, .traits = COLUMN_CAST },
	{ "binary", TYPE_BYTEA },
	{ "varbinary", TYPE_BYTEA },
	{ "tinyblob", TYPE_BYTEA },
	{ "blob", TYPE_BYTEA },
	{ "mediumblob", TYPE_BYTEA },
	{ "longblob", TYPE_BYTEA },
	{ "date", TYPE_DATE, .traits = COLUMN_ZERO_DATES },
	{ "datetime", TYPE_TIMESTAMP, .traits = COLUMN_ZERO_DATES },
	{ "timestamp", TYPE_TIMESTAMPTZ, .traits = COLUMN_ZERO_DATES },
	{ "time", TYPE_INTERVAL, .traits = COLUMN_READ_ONLY },
	{ "json", TYPE_JSONB, .traits = COLUMN_READ_ONLY },
	{ "uuid", TYPE_UUID, .traits = COLUMN_READ_ONLY },
	{ "inet4", TYPE_TEXT, .traits = COLUMN_OPAQUE },
	{ "inet6", TYPE_TEXT, .traits = COLUMN_OPAQUE },
	/* Geometries and vectors, which the server sends as bytes. */
	{ NULL, TYPE_BYTEA, .traits = COLUMN_READ_ONLY },
};

static const struct native_type *find_native_type(const char *spelling)
{
	size_t length = strcspn(spelling, "( ");
	const struct native_type *type = native_types;
	while (type->name &&
	       (strlen(type->name) != length || strncmp(type->name, spelling, length) != 0))
		type++;
	return type;
}

static unsigned charset_traits(const char *collation)
{
	/* These have several codes for some characters, which the server does not find equal. */
	static const char *const ambiguous[] = { "armscii8_", "cp932_", "eucjpms_", "sjis_",
						 "ujis_" };
	for (size_t i = 0; i < ARRAY_SIZE(ambiguous); i++)
		if (!strncmp(collation, ambiguous[i], strlen(ambiguous[i])))
			return COLUMN_OTHER_CHARSET | COLUMN_OPAQUE;
	return strncmp(collation, "utf8mb4_", strlen("utf8mb4_")) ? COLUMN_OTHER_CHARSET : 0;
}

static unsigned text_traits(const char *collation, double characters)
{
	return COLUMN_ANY_COLLATION | charset_traits(collation ? collation : "") |
	       (characters * MAX_CHARACTER_BYTES > MAX_SORTED_BYTES ? COLUMN_LONG : 0);
}

void my_map_column(struct table_column *column, const char *const *row)
{
	const struct native_type *native = find_native_type(column->native_type);
	double length = row_number(row[COLUMN_ROW_LENGTH], 0);
	int precision = (int)row_number(row[COLUMN_ROW_PRECISION], 0);
	bool is_number = native->type >= TYPE_INT2 && native->type <= TYPE_NUMERIC;
	bool is_unsigned = is_number && strstr(column->native_type, "unsigned");
	column->type =
		type_of(is_unsigned && native->if_unsigned ? native->if_unsigned : native->type);
	column->traits = native->traits | (is_unsigned ? COLUMN_UNSIGNED : 0);

	if (native->type == TYPE_NUMERIC)
		column->type = type_numeric(precision, (int)row_number(row[COLUMN_ROW_SCALE], 0));
	else if (column->type.id == TYPE_NUMERIC || !strcmp(column->native_type, "bit(64)"))
		column->type = type_numeric(20, 0);
	else if (native->type == TYPE_VARCHAR && length > 0)
		column->type = type_varchar((int)length);
	my_follow_note(column);

	if (type_is_text(column->type))
		column->traits |= text_traits(row[COLUMN_ROW_COLLATION], length);
	else if (column->type.id == TYPE_BYTEA && length > MAX_SORTED_BYTES)
		column->traits |= COLUMN_LONG;
	else if (type_is_float(column->type) && strchr(column->native_type, ','))
		column->traits |= COLUMN_READ_ONLY;
	column->traits |= column->not_null ? MY_COLUMN_NOT_NULL : 0;
	column->not_null &= !(column->traits & COLUMN_ZERO_DATES);
}

enum { STAT_COLUMN, STAT_DISTINCT, STAT_MIN, STAT_MAX };

/* MariaDB's InnoDB reports twice the distinct values that it found, up to the number of rows. */
static const char index_statistics[] =
	"SELECT column_name, max(cardinality) / IF(version() LIKE '%MariaDB%', 2, 1), NULL, NULL "
	"FROM information_schema.statistics "
	"WHERE table_schema = $1 AND table_name = $2 AND seq_in_index = 1 AND sub_part IS NULL "
	"AND non_unique AND index_type = 'BTREE' GROUP BY column_name";

/* What MariaDB's ANALYZE ... PERSISTENT has found, by reading every row. */
static const char column_statistics[] =
	"SELECT column_name, cardinality * (1 - nulls_ratio) / avg_frequency, min_value, max_value "
	"FROM mysql.column_stats JOIN mysql.table_stats USING (db_name, table_name) "
	"WHERE db_name = $1 AND table_name = $2";

/* Moves an end of the sampled histogram out to a value that is known to be there. */
static void widen(struct arena *arena, struct type type, const char *text, int direction,
		  struct value *end)
{
	static const struct expr_env defaults;
	const struct codec_context context = { type, &defaults, arena };
	struct value value = { 0 };
	struct error ignored;
	if (text && type_layout(type) != LAYOUT_TEXT && utf8_is_valid(text, strlen(text)) &&
	    codec_parse(&context, text, strlen(text), &value, &ignored) &&
	    value_compare(type, &value, end) * direction > 0)
		*end = value;
}

/* These figures beat the sample's where they exist and may be read. */
static void refine(struct sql_source *source, struct arena *arena, struct table *table,
		   const char *sql)
{
	struct text_rows rows;
	struct error ignored;
	if (!sql_source_ask(source, arena, sql, table->schema, table->name, &rows, &ignored))
		return;
	LIST_EACH(each, &rows) {
		const char *const *row = *each;
		int position = row[STAT_COLUMN] ? table_find_column(table, row[STAT_COLUMN]) : -1;
		if (position < 0)
			continue;
		struct column_statistics *column = &table->statistics.columns[position];
		struct type type = table->columns.items[position].type;
		double distinct = row_number(row[STAT_DISTINCT], 0);
		if (distinct >= 1 && column->histogram.count)
			column->distinct = MIN(distinct, table->statistics.rows);
		if (column->histogram.count) {
			struct value *bounds = column->histogram.items;
			widen(arena, type, row[STAT_MIN], -1, bounds);
			widen(arena, type, row[STAT_MAX], 1, bounds + column->histogram.count - 1);
		}
	}
}

/* The first column of the primary key, if it is an integer. */
static const char *integer_key(struct arena *arena, const struct table *table)
{
	LIST_EACH(index, &table->indexes) {
		const struct table_column *column = &table->columns.items[index->columns.items[0]];
		if (index->clustered && type_is_integer(column->type))
			return sql_quote_name(arena, '`', column->name);
	}
	return NULL;
}

bool my_read_statistics(struct source *base, struct arena *arena, struct table *table,
			struct error *err)
{
	struct sql_source *source = sql_source_of(base);
	if (table->kind == TABLE_VIEW)
		return true;
	if (!sample_table(source, arena, table, integer_key(arena, table), err))
		return false;
	if (table->statistics.rows < SAMPLE_WHOLE_ROWS)
		return true;
	refine(source, arena, table, index_statistics);
	if (CONTAINER_OF(source, struct my_source, base)->is_mariadb)
		refine(source, arena, table, column_statistics);
	return true;
}
