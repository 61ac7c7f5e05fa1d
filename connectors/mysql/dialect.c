/*
 * connectors/mysql/dialect.c: what MySQL and MariaDB are handed.  They give NULL or a wider type
 * where PostgreSQL raises an error, so nothing here can fail on any row.
 */
#include "connectors/mysql/dialect.h"

#include "pushdown/guard.h"

#define INTEGER TYPES_INTEGER
#define DECIMAL TYPES(NUMERIC)
#define EXACT (INTEGER | DECIMAL)
#define TEXT TYPES_TEXT
#define ORDERED (TYPES_NUMBER | TEXT | TYPES_DATE)

#define MAX_DIGITS 65
#define MAX_SCALE 30

/* Hexadecimal reads the same whether or not backslashes are escapes. */
static void put_string(struct buffer *out, const char *data, size_t length)
{
	if (!memchr(data, '\\', length)) {
		buffer_put_quoted(out, '\'', data, length);
		return;
	}
	buffer_puts(out, "_utf8mb4 X'");
	sql_put_hex(out, data, length);
	buffer_putc(out, '\'');
}

static bool holds_decimal(const struct value *value)
{
	return sql_holds_decimal(value) && value->numeric.scale <= MAX_SCALE;
}

/*
 * In most collations, the range that an index reads for 'ab%' leaves out "ab" followed by an emoji
 * or a tab.  That of 'a%' has them, as long as what was cut off begins above the space.
 */
static int indexed_start(const char *collation, const char *start, int length)
{
	if (collation &&
	    (strstr(collation, "_general_ci") || !strcmp(collation, "latin1_swedish_ci")))
		return length;
	while (length && start[--length] == ' ')
		continue;
	return length;
}

static const struct dialect_type types[TYPE_COUNT] = {
	[TYPE_BOOL] = { SUPPORT_ORDER, "$v" },
	[TYPE_INT2] = { SUPPORT_ORDER, "$v" },
	[TYPE_INT4] = { SUPPORT_ORDER, "$v" },
	[TYPE_INT8] = { SUPPORT_ORDER, "$v" },
	[TYPE_FLOAT4] = { SUPPORT_ORDER, "$v", .holds = sql_holds_finite },
	[TYPE_FLOAT8] = { SUPPORT_ORDER, "$v", .holds = sql_holds_finite },
	[TYPE_NUMERIC] = { SUPPORT_ORDER, "$v", .holds = holds_decimal },
	[TYPE_TEXT] = { SUPPORT_ORDER, "$q" },
	[TYPE_VARCHAR] = { SUPPORT_ORDER, "$q" },
	[TYPE_BYTEA] = { SUPPORT_ORDER, "X'$x'" },
	[TYPE_DATE] = { SUPPORT_ORDER, "DATE $q", .holds = sql_holds_date },
	[TYPE_TIMESTAMP] = { SUPPORT_ORDER, "TIMESTAMP $q", .holds = sql_holds_timestamp },
	[TYPE_TIMESTAMPTZ] = { SUPPORT_ORDER, "TIMESTAMP $q", .holds = sql_holds_timestamp },
};

/* TO_DAYS is NULL if the month or the day is zero, and the year 1 starts on day 366. */
#define REAL_DATE "TO_DAYS($1) > 365"
#define TO_UTF8 "CONVERT($1 USING utf8mb4)"
#define TO_DECIMAL "$1 + 0."

static const struct dialect_reading readings[] = {
	{ COLUMN_ZERO_DATES, "IF(" REAL_DATE ", $1, NULL)", .by_driver = true },
	{ COLUMN_CODED_NUMBER, "$1 + 0", .by_driver = true },
	{ COLUMN_CAST, "CONCAT($1)", .by_driver = true },
	{ COLUMN_OPAQUE, TO_UTF8 },
	{ COLUMN_ZERO_FILLED,
	  "CONCAT(LEFT($1, LENGTH($1) - 30 + $2), TRIM(TRAILING '0' FROM RIGHT($1, 30 - $2)))" },
	{ 0 },
};

static const struct dialect_cast casts[] = {
	{ TYPES(INT2), TYPES(INT4) | TYPES(INT8) },
	{ TYPES(INT4), TYPES(INT8) },
	{ INTEGER, DECIMAL, TO_DECIMAL },
	{ INTEGER | TYPES(FLOAT4), TYPES(FLOAT8), "$1 + 0e0" },
	{ INTEGER, TYPES(TEXT), TO_UTF8 },
	{ TYPES(DATE), TYPES(TIMESTAMP), "CAST($1 AS DATETIME)" },
	{ TYPES(TIMESTAMP), TYPES(DATE), "CAST($1 AS DATE)" },
	{ 0 },
};

#define LOWERED "CAST(LOWER($1) AS BINARY)"
#define EXTRACT(name, from, sql)                                                           \
	{                                                                                  \
		"extract", { TEXT, from }, sql "($2) + 0.", guard_date_part, .field = name \
	}
#define TRUNCATE(name, format)                                                           \
	{                                                                                \
		"date_trunc", { TEXT, TYPES(TIMESTAMP) },                                \
			"CAST(DATE_FORMAT($2, '" format "') AS DATETIME)", .field = name \
	}

static const struct dialect_function functions[] = {
	{ "+", { EXACT, EXACT }, NULL, guard_addition },
	{ "-", { EXACT, EXACT }, NULL, guard_addition },
	{ "*", { EXACT, EXACT }, NULL, guard_product },
	{ "/", { INTEGER, INTEGER }, "$1 DIV $2", guard_divisor },
	{ "%", { INTEGER, INTEGER }, NULL, guard_divisor },
	{ "-", { EXACT }, NULL, guard_negation },
	{ "abs", { EXACT }, NULL, guard_negation },
	{ "ceil", { DECIMAL }, "CEILING($1) + 0.", guard_whole },
	{ "floor", { DECIMAL }, "FLOOR($1) + 0.", guard_whole },
	{ "round", { DECIMAL }, "ROUND($1) + 0.", guard_whole },
	{ "round", { DECIMAL, INTEGER }, NULL, guard_places },

	{ "~~", { TEXT, TEXT }, "$1 LIKE $2", guard_byte_pattern, ARGUMENTS_BYTES },
	{ "~~", { TEXT, TEXT }, "$1 COLLATE utf8mb4_bin LIKE $2", guard_pattern },
	{ "!~~", { TEXT, TEXT }, "$1 NOT LIKE $2", guard_byte_pattern, ARGUMENTS_BYTES },
	{ "!~~", { TEXT, TEXT }, "$1 COLLATE utf8mb4_bin NOT LIKE $2", guard_pattern },
	{ "~~*", { TEXT, TEXT }, LOWERED " LIKE LOWER($2)", guard_pattern, ARGUMENTS_ASCII },
	{ "!~~*", { TEXT, TEXT }, LOWERED " NOT LIKE LOWER($2)", guard_pattern, ARGUMENTS_ASCII },
	{ "lower", { TEXT }, NULL, NULL, ARGUMENTS_ASCII },
	{ "upper", { TEXT }, NULL, NULL, ARGUMENTS_ASCII },
	{ "||", { TEXT, TEXT }, "CONCAT($*)", guard_concatenation },
	{ "btrim", { TEXT }, "TRIM($1)" },
	{ "char_length", { TEXT } },
	{ "left", { TEXT, INTEGER }, NULL, guard_count },
	{ "length", { TEXT }, "CHAR_LENGTH($1)" },
	{ "ltrim", { TEXT } },
	{ "octet_length", { TEXT | TYPES(BYTEA) } },
	{ "right", { TEXT, INTEGER }, NULL, guard_count },
	{ "rtrim", { TEXT } },
	{ "substr", { TEXT, INTEGER }, NULL, guard_position },
	{ "substr", { TEXT, INTEGER, INTEGER }, NULL, guard_substring },
	{ "substring", { TEXT, INTEGER }, NULL, guard_position },
	{ "substring", { TEXT, INTEGER, INTEGER }, NULL, guard_substring },

	{ "-", { TYPES(DATE), TYPES(DATE) }, "DATEDIFF($*)" },
	EXTRACT("year", TYPES_LOCAL_DATE, "YEAR"),
	EXTRACT("quarter", TYPES_LOCAL_DATE, "QUARTER"),
	EXTRACT("month", TYPES_LOCAL_DATE, "MONTH"),
	EXTRACT("day", TYPES_LOCAL_DATE, "DAYOFMONTH"),
	EXTRACT("hour", TYPES(TIMESTAMP), "HOUR"),
	EXTRACT("minute", TYPES(TIMESTAMP), "MINUTE"),
	TRUNCATE("year", "%Y-01-01"),
	TRUNCATE("month", "%Y-%m-01"),
	TRUNCATE("day", "%Y-%m-%d"),
	TRUNCATE("hour", "%Y-%m-%d %H:00:00"),
	{ 0 },
};

static const struct dialect_function aggregates[] = {
	{ "count", { 0 }, .form = ARGUMENTS_UNREAD },
	{ "count", { TYPES_ALL }, .form = ARGUMENTS_UNREAD },
	{ "min", { ORDERED }, .form = ARGUMENTS_SORTED },
	{ "max", { ORDERED }, .form = ARGUMENTS_SORTED },
	{ "sum", { EXACT }, NULL, guard_total },
	{ "bool_and", { TYPES(BOOL) }, "min" },
	{ "bool_or", { TYPES(BOOL) }, "max" },
	{ 0 },
};

const struct dialect mysql_dialect = {
	.quote = '`',
	.placeholder = "?",
	.nulls_sort_low = true,
	/* Once MariaDB has made a join of an EXISTS, it loses the columns of derived tables. */
	.reruns_badly = true,
	.rounds_lookups = true,
	/* MySQL needs the keyword and MariaDB refuses it; only MySQL reads such a comment. */
	.values_row = "/*!80019 ROW*/(",
	.unindexed_list = "$1 IS TRUE",
	.no_limit = "9223372036854775807",
	.same = "<=>",
	/* Through an index, MariaDB's `tiny NOT IN (-129, 1)` loses the rows that hold -128. */
	.negation = "$1 = 0",
	.real_date = REAL_DATE,
	.to_signed = "CAST($1 AS SIGNED)",
	.to_decimal = TO_DECIMAL,
	.text = {
		.bytes = "CAST($1 AS BINARY)",
		.from_bytes = TO_UTF8,
		.to_utf8 = TO_UTF8,
		.neutral = TO_UTF8,
		.not_neutral = COLUMN_ANY_COLLATION | COLUMN_OTHER_CHARSET,
		.not_ascii = "OCTET_LENGTH($1) <> CHAR_LENGTH($1)",
		.computed = COLUMN_ANY_COLLATION,
		.unsearchable = COLUMN_OPAQUE,
		.recollate = "CONVERT($1 USING $2) COLLATE $3",
		/* A key of over 512 bytes, as against characters, is grouped on disk. */
		.wide_key = TO_UTF8 " COLLATE utf8mb4_bin, CHAR_LENGTH($1)",
		.wide_from = 128,
		.sorts_by_prefix = true,
		.indexed_start = indexed_start,
		.put_string = put_string,
	},
	.limits = {
		.tables = 61,
		.columns = 1000,
		.params = 65535,
		.operands = 5000,
		.expression_depth = 100,
		.query_depth = 30,
		.digits = MAX_DIGITS,
		.scale = MAX_SCALE,
		.statement = (size_t)15 << 20,
	},
	.types = types,
	.readings = readings,
	.casts = casts,
	.functions = functions,
	.aggregates = aggregates,
};
