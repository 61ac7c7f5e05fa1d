/*
 * connectors/odbc/dialects.c: what each product is handed.  An unknown one gets only what every
 * SQL system does alike: exact numbers and dates, and equality on text as a superset.
 */
#include <fnmatch.h>

#include "connectors/odbc/product.h"
#include "pushdown/guard.h"

#define INTEGER TYPES_INTEGER
#define SMALL (TYPES(INT2) | TYPES(INT4))
#define DECIMAL TYPES(NUMERIC)
#define EXACT (INTEGER | DECIMAL)
#define ORDERED (EXACT | TYPES_DATE)
/* Any product reads a literal of so many digits exactly. */
#define PORTABLE_DIGITS 15

static bool holds_decimal(const struct value *value)
{
	return sql_holds_decimal(value) && value->numeric.scale <= PORTABLE_DIGITS &&
	       numeric_digits(&value->numeric) <= PORTABLE_DIGITS;
}

/* To some a backslash is an escape, the empty string is NULL, or a letter has no code. */
static bool holds_text(const struct value *value)
{
	const char *data = text_data(&value->text);
	for (size_t i = 0; i < value->text.length; i++)
		if (data[i] < ' ' || data[i] > '~' || data[i] == '\\')
			return false;
	return value->text.length && value->text.length <= ODBC_NAME_SIZE;
}

#define EXACT_TYPES                                                                   \
	[TYPE_INT2] = { SUPPORT_ORDER, "$v" }, [TYPE_INT4] = { SUPPORT_ORDER, "$v" }, \
	[TYPE_INT8] = { SUPPORT_ORDER, "$v" },                                        \
	[TYPE_NUMERIC] = { SUPPORT_ORDER, "$v", .holds = holds_decimal, .stores_more = true }
#define TEXTS(sent_as)                                                            \
	{                                                                         \
		SUPPORT_EQUALITY, "$q", .holds = holds_text, .stores_more = true, \
					.result = (sent_as)                       \
	}
#define PORTABLE_TYPES EXACT_TYPES, [TYPE_TEXT] = TEXTS(NULL), [TYPE_VARCHAR] = TEXTS(NULL)
#define DATES(literal)                                                               \
	{                                                                            \
		SUPPORT_ORDER, literal, .holds = sql_holds_date, .stores_more = true \
	}
#define TIMESTAMPS(literal)                                                               \
	{                                                                                 \
		SUPPORT_ORDER, literal, .holds = sql_holds_timestamp, .stores_more = true \
	}
#define UNPAD                                                      \
	{                                                          \
		COLUMN_PADDED, "{fn RTRIM($1)}", .by_driver = true \
	}
#define COUNT_MIN_MAX(count)                                                         \
	{ "count", { 0 }, count, .form = ARGUMENTS_UNREAD },                         \
		{ "count", { TYPES_ALL }, count, guard_workable, ARGUMENTS_UNREAD }, \
		{ "min", { ORDERED }, .form = ARGUMENTS_SORTED },                    \
	{                                                                            \
		"max", { ORDERED }, .form = ARGUMENTS_SORTED                         \
	}

/* Some products cannot even count long values. */
static bool guard_workable(const struct term *args, struct term *result)
{
	return !(args[0].traits & COLUMN_READ_ONLY);
}

/* All that the dialects share.  `most_digits` are a decimal's; more of `text` may follow. */
#define CAUTIOUS(most_digits, ...)                                                   \
	.needs_from = true, .nulls_unsure = true, .no_limit = "9223372036854775807", \
	.text = { .computed = COLUMN_OTHER_ORDER | COLUMN_IGNORES_CASE,              \
		  .unsearchable = COLUMN_IGNORES_CASE,                               \
		  .put_string = sql_put_standard_string,                             \
		  __VA_ARGS__ },                                                     \
	.limits = { .tables = 15,                                                    \
		    .columns = 250,                                                  \
		    .operands = 100,                                                 \
		    .list = 1000,                                                    \
		    .expression_depth = 20,                                          \
		    .query_depth = 8,                                                \
		    .digits = (most_digits),                                         \
		    .scale = PORTABLE_DIGITS,                                        \
		    .statement = 64 << 10 }

static const struct dialect_type ansi_types[TYPE_COUNT] = {
	PORTABLE_TYPES,
	[TYPE_DATE] = DATES("{d $q}"),
};
static const struct dialect_reading ansi_readings[] = { UNPAD, { 0 } };
/* These change no value, and nothing is computed that could overflow. */
static const struct dialect_cast widenings[] = {
	{ TYPES(INT2), TYPES(INT4) },
	{ SMALL, TYPES(INT8) },
	{ INTEGER, DECIMAL },
	{ 0 },
};
static const struct dialect_function no_functions[] = { { 0 } };
static const struct dialect_function ansi_aggregates[] = { COUNT_MIN_MAX(NULL), { 0 } };
static const struct dialect_function summing_aggregates[] = {
	COUNT_MIN_MAX(NULL),
	{ "sum", { EXACT }, NULL, guard_total },
	{ 0 },
};

static const struct dialect ansi = {
	CAUTIOUS(PORTABLE_DIGITS),     .limit_form = LIMIT_NONE, .types = ansi_types,
	.readings = ansi_readings,     .casts = widenings,	 .functions = no_functions,
	.aggregates = ansi_aggregates,
};

/* A cast may print otherwise (inet), and IS NULL looks inside a record. */
static const struct dialect_reading postgresql_readings[] = {
	UNPAD,
	{ COLUMN_OPAQUE, "CASE WHEN num_nulls($1) = 0 THEN concat($1) END", .by_driver = true },
	{ 0 },
};

static const struct dialect postgresql = {
	CAUTIOUS(1000, .exact_key = "CAST($1 AS text) COLLATE \"C\""),
	.nulls_order = true,
	.types = ansi_types,
	.readings = postgresql_readings,
	.casts = widenings,
	.functions = no_functions,
	.aggregates = summing_aggregates,
};

static const struct odbc_named_type postgresql_types[] = {
	{ "bool", TYPE_BOOL },
	{ "citext", TYPE_TEXT, COLUMN_ANY_COLLATION },
	{ "text", TYPE_TEXT, COLUMN_ANY_COLLATION },
	{ "timestamptz", TYPE_TIMESTAMPTZ },
	{ "varchar", TYPE_TEXT, COLUMN_ANY_COLLATION },
	{ "uuid", TYPE_UUID },
	{ 0 },
};

#define REAL_DATE "TO_DAYS($1) > 365"

/* A FLOAT would come with six digits. */
static const struct dialect_type mysql_values[TYPE_COUNT] = {
	PORTABLE_TYPES,
	[TYPE_FLOAT4] = { .result = "$1 + 0e0" },
};

static const struct dialect_reading mysql_readings[] = {
	UNPAD,
	{ COLUMN_ZERO_DATES, "IF(" REAL_DATE ", $1, NULL)" },
	{ 0 },
};

static const struct dialect mysql = {
	CAUTIOUS(65),		.rounds_lookups = true,	   .to_decimal = "$1 + 0.",
	.real_date = REAL_DATE, .types = mysql_values,	   .readings = mysql_readings,
	.casts = widenings,	.functions = no_functions, .aggregates = summing_aggregates,
};

static const struct odbc_named_type mysql_types[] = {
	{ "date", TYPE_DATE, COLUMN_ZERO_DATES },
	{ "datetime", TYPE_TIMESTAMP, COLUMN_ZERO_DATES },
	{ "timestamp", TYPE_TIMESTAMPTZ, COLUMN_ZERO_DATES },
	{ "time", TYPE_TEXT, COLUMN_READ_ONLY },
	{ "year", TYPE_INT2, COLUMN_READ_ONLY },
	{ 0 },
};

/* A double would come with 15 digits. */
static const struct dialect_type sqlite_values[TYPE_COUNT] = {
	[TYPE_FLOAT8] = { .result =
				  "CASE typeof($1) WHEN 'real' THEN printf('%!.20e', $1) ELSE $1 END" },
};

/* Any column may hold any value, which only reading it would show. */
static const struct dialect sqlite = {
	CAUTIOUS(PORTABLE_DIGITS), .types = sqlite_values,    .readings = ansi_readings,
	.casts = widenings,	   .functions = no_functions, .aggregates = ansi_aggregates,
};

static const struct odbc_named_type sqlite_types[] = { { "*int*", TYPE_INT8 }, { 0 } };

/* The driver would turn wide text into Latin-1, with a question mark for all else. */
#define AS_UTF8 "CASE WHEN iswidestring($1) THEN charset_recode($1, '_WIDE_', 'UTF-8') ELSE $1 END"

static const struct dialect_type virtuoso_values[TYPE_COUNT] = {
	EXACT_TYPES,
	[TYPE_TEXT] = TEXTS(AS_UTF8),
	[TYPE_VARCHAR] = TEXTS(AS_UTF8),
	[TYPE_DATE] = DATES("{d $q}"),
};

static const struct dialect_reading virtuoso_readings[] = {
	{ COLUMN_CAST, "CAST($1 AS NVARCHAR)" },
	{ COLUMN_OPAQUE, "CAST($1 AS VARCHAR)" },
	{ 0 },
};

/* Without a cast, it would round a decimal that is compared with an integer column. */
static const struct dialect_cast virtuoso_casts[] = {
	{ TYPES(INT2), TYPES(INT4) },
	{ SMALL, TYPES(INT8) },
	{ INTEGER, DECIMAL, "CAST($1 AS DECIMAL)" },
	{ 0 },
};

static const struct dialect_function virtuoso_aggregates[] = {
	COUNT_MIN_MAX(NULL),
	{ "sum", { SMALL } },
	{ "sum", { EXACT }, NULL, guard_total, .widen = "CAST($1 AS DECIMAL)" },
	{ 0 },
};

/* Version 7.2.5 shifts the aggregates of some groups once a key is NULL. */
static const struct dialect virtuoso = {
	CAUTIOUS(40),
	.two_valued = true,
	.keeps_bounds = true,
	.lacks_groups = true,
	.limit_form = LIMIT_AS_TOP,
	.types = virtuoso_values,
	.readings = virtuoso_readings,
	.casts = virtuoso_casts,
	.functions = no_functions,
	.aggregates = virtuoso_aggregates,
};

static const struct odbc_named_type virtuoso_types[] = {
	{ "bigint", TYPE_INT8 },
	{ "long nvarchar", TYPE_TEXT, COLUMN_CAST | COLUMN_READ_ONLY },
	{ "long varchar", TYPE_TEXT, COLUMN_OPAQUE | COLUMN_READ_ONLY },
	{ 0 },
};

static const struct dialect_function decimal_arithmetic[] = {
	{ "+", { DECIMAL, DECIMAL }, NULL, guard_addition },
	{ "-", { DECIMAL, DECIMAL }, NULL, guard_addition },
	{ "*", { DECIMAL, DECIMAL }, NULL, guard_product },
	{ 0 },
};

/* Its DATE has a time of day, so reads as a timestamp. */
static const struct dialect_type oracle_values[TYPE_COUNT] = {
	PORTABLE_TYPES,
	[TYPE_TIMESTAMP] = TIMESTAMPS("TIMESTAMP $q"),
};

static const struct dialect_reading oracle_readings[] = {
	UNPAD,
	{ ODBC_ZONED, "SYS_EXTRACT_UTC($1)" },
	{ 0 },
};

static const struct dialect oracle = {
	CAUTIOUS(38),
	.nulls_order = true,
	.full_join = true,
	.limit_form = LIMIT_AS_FETCH,
	.types = oracle_values,
	.readings = oracle_readings,
	.casts = widenings,
	.functions = decimal_arithmetic,
	.aggregates = summing_aggregates,
};

/* The driver calls a NUMBER without a precision a double. */
static const struct odbc_named_type oracle_types[] = {
	{ "number", TYPE_NUMERIC },
	{ "float", TYPE_NUMERIC, COLUMN_READ_ONLY },
	{ "date", TYPE_TIMESTAMP },
	{ "timestamp*time zone", TYPE_TIMESTAMPTZ, ODBC_ZONED },
	{ 0 },
};

static const struct dialect_type sql_server_values[TYPE_COUNT] = {
	PORTABLE_TYPES,
	[TYPE_DATE] = DATES("CAST($q AS DATE)"),
	[TYPE_TIMESTAMP] = TIMESTAMPS("CAST($q AS DATETIME2(6))"),
};

static const struct dialect_reading sql_server_readings[] = {
	UNPAD,
	{ ODBC_ZONED, "CAST(SWITCHOFFSET($1, 0) AS DATETIME2(7))" },
	{ 0 },
};

static const struct dialect_cast sql_server_casts[] = {
	{ TYPES(INT2), TYPES(INT4) },
	{ SMALL, TYPES(INT8) },
	{ SMALL, DECIMAL, "CAST($1 AS DECIMAL(10))" },
	{ TYPES(INT8), DECIMAL, "CAST($1 AS DECIMAL(19))" },
	{ 0 },
};

/* A count or a sum has only the width of what it counts or sums. */
static const struct dialect_function sql_server_aggregates[] = {
	COUNT_MIN_MAX("COUNT_BIG"),
	{ "sum", { SMALL }, .widen = "CAST($1 AS BIGINT)" },
	{ "sum", { TYPES(INT8) }, NULL, guard_total, .widen = "CAST($1 AS DECIMAL(19))" },
	{ "sum", { DECIMAL }, NULL, guard_total },
	{ 0 },
};

/* Arithmetic stays here: once a result would pass 38 digits, it drops decimals without a word. */
static const struct dialect sql_server = {
	CAUTIOUS(38),
	.full_join = true,
	.limit_form = LIMIT_AS_TOP,
	.types = sql_server_values,
	.readings = sql_server_readings,
	.casts = sql_server_casts,
	.functions = no_functions,
	.aggregates = sql_server_aggregates,
};

/* A datetime counts in 1/300 s, but reads rounded to milliseconds. */
static const struct odbc_named_type sql_server_types[] = {
	{ "datetime", TYPE_TIMESTAMP, COLUMN_READ_ONLY },
	{ "datetimeoffset", TYPE_TIMESTAMPTZ, ODBC_ZONED },
	{ "time", TYPE_TIME },
	{ 0 },
};

static const struct odbc_product products[] = {
	{ "*Virtuoso*", &virtuoso, virtuoso_types, .speaks_utf8 = true },
	{ "Oracle", &oracle, oracle_types,
	  "ALTER SESSION SET NLS_NUMERIC_CHARACTERS = '.,' TIME_ZONE = '+00:00'",
	  SQL_TXN_SERIALIZABLE },
	{ "Microsoft SQL Server", &sql_server, sql_server_types, "SET TEXTSIZE 2147483647" },
	{ "PostgreSQL", &postgresql, postgresql_types,
	  "SET TimeZone = 'UTC'; SET extra_float_digits = 3; SET client_encoding = 'UTF8'",
	  SQL_TXN_REPEATABLE_READ, .speaks_utf8 = true, .ignores_lengths = true,
	  .calls_all_varchar = true, .false_precision = 28 },
	{ "MySQL", &mysql, mysql_types, "SET time_zone = '+00:00'", SQL_TXN_REPEATABLE_READ },
	{ "MariaDB", &mysql, mysql_types, "SET time_zone = '+00:00'", SQL_TXN_REPEATABLE_READ },
	{ "SQLite", &sqlite, sqlite_types, .speaks_utf8 = true, .prints_doubles = true,
	  .ignores_lengths = true },
	{ "*", &ansi, .may_lack_comments = true },
};

const struct odbc_product *odbc_find_product(const char *name)
{
	const struct odbc_product *product = products;
	while (fnmatch(product->pattern, name, FNM_CASEFOLD))
		product++;
	return product;
}
