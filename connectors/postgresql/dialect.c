/*
 * connectors/postgresql/dialect.c: what PostgreSQL is handed.  It computes as we do, errors and
 * all, so only what depends on a locale, a zone or the server's version is left out.
 */
#include "connectors/postgresql/dialect.h"

#include "expr/string/identifier.h"
#include "pushdown/guard.h"

#define INTEGER TYPES_INTEGER
#define NUMBER TYPES_NUMBER
#define TEXT TYPES_TEXT
#define SPAN TYPES(INTERVAL)
#define CLOCK (TYPES_LOCAL_DATE | TYPES(TIME) | SPAN)
#define JSONB TYPES(JSONB)
#define ORDERED (NUMBER | TEXT | CLOCK | TYPES(TIMESTAMPTZ))
#define SCALAR (ORDERED | TYPES(BOOL) | TYPES(BYTEA) | TYPES(UUID))

static const struct dialect_type types[TYPE_COUNT] = {
	[TYPE_BOOL] = { SUPPORT_ORDER, "$v" },
	[TYPE_INT2] = { SUPPORT_ORDER, "$v::int2", "$v" },
	[TYPE_INT4] = { SUPPORT_ORDER, "$v" },
	[TYPE_INT8] = { SUPPORT_ORDER, "$v::int8", "$v" },
	[TYPE_FLOAT4] = { SUPPORT_ORDER, "$q::float4" },
	[TYPE_FLOAT8] = { SUPPORT_ORDER, "$q::float8" },
	[TYPE_NUMERIC] = { SUPPORT_ORDER, "$v::numeric", "$v" },
	[TYPE_TEXT] = { SUPPORT_ORDER, "$q::text", "$q" },
	[TYPE_VARCHAR] = { SUPPORT_ORDER, "$q::varchar", "$q" },
	[TYPE_BPCHAR] = { SUPPORT_NONE, "$q::bpchar", "$q" },
	[TYPE_BYTEA] = { SUPPORT_ORDER, "$q::bytea" },
	[TYPE_DATE] = { SUPPORT_ORDER, "$q::date" },
	[TYPE_TIME] = { SUPPORT_ORDER, "$q::time" },
	[TYPE_TIMESTAMP] = { SUPPORT_ORDER, "$q::timestamp" },
	[TYPE_TIMESTAMPTZ] = { SUPPORT_ORDER, "$q::timestamptz" },
	[TYPE_INTERVAL] = { SUPPORT_ORDER, "$q::interval" },
	[TYPE_UUID] = { SUPPORT_ORDER, "$q::uuid" },
	[TYPE_JSONB] = { SUPPORT_EQUALITY, "$q::jsonb" },
};

static const struct dialect_reading readings[] = {
	{ COLUMN_PADDED, "$1::text", .by_driver = true },
	{ COLUMN_CAST, "$1::$T" },
	/* A cast may print otherwise (inet), and IS NULL looks inside a record. */
	{ COLUMN_OPAQUE, "CASE WHEN num_nulls($1) = 0 THEN concat($1)::$T END" },
	{ 0 },
};

static const struct dialect_cast casts[] = {
	{ NUMBER, NUMBER, "$1::$T", .takes_modifier = true },
	{ TEXT | INTEGER | TYPES(NUMERIC) | TYPES(BOOL) | TYPES(UUID), TYPES(TEXT) | TYPES(VARCHAR),
	  "$1::$T", .takes_modifier = true },
	{ TYPES(BOOL), TYPES(INT4), "$1::$T" },
	{ TYPES_LOCAL_DATE, TYPES_LOCAL_DATE, "$1::$T" },
	{ TYPES(TIMESTAMP), TYPES(TIME), "$1::$T" },
	{ 0 },
};

/* Before version 14, EXTRACT gives a double. */
#define EXTRACT(name, from)                                                                    \
	{                                                                                      \
		"extract", { TEXT, from }, "EXTRACT(" name " FROM $2)::numeric", .field = name \
	}

static const struct dialect_function functions[] = {
	{ "+", { NUMBER | CLOCK, NUMBER | CLOCK } },
	{ "-", { NUMBER | CLOCK, NUMBER | CLOCK } },
	{ "-", { TYPES(TIMESTAMPTZ), TYPES(TIMESTAMPTZ) } },
	{ "*", { NUMBER, NUMBER } },
	{ "/", { NUMBER, NUMBER } },
	{ "%", { NUMBER, NUMBER } },
	{ "-", { NUMBER } },
	{ "&", { INTEGER, INTEGER } },
	{ "|", { INTEGER, INTEGER } },
	{ "abs", { NUMBER } },
	{ "ceil", { NUMBER } },
	{ "ceiling", { NUMBER } },
	{ "floor", { NUMBER } },
	{ "mod", { NUMBER, NUMBER } },
	{ "round", { NUMBER } },
	{ "round", { NUMBER, INTEGER } },
	{ "sign", { NUMBER } },
	{ "trunc", { NUMBER } },
	{ "trunc", { NUMBER, INTEGER } },

	{ "~~", { TEXT, TEXT }, "$1 LIKE $2" },
	{ "!~~", { TEXT, TEXT }, "$1 NOT LIKE $2" },
	{ "~~*", { TEXT, TEXT }, "$1 COLLATE \"C\" ILIKE $2", guard_pattern, ARGUMENTS_ASCII },
	{ "!~~*", { TEXT, TEXT }, "$1 COLLATE \"C\" NOT ILIKE $2", guard_pattern, ARGUMENTS_ASCII },
	{ "~", { TEXT, TEXT }, "$1 COLLATE \"C\" ~ $2", guard_regex, ARGUMENTS_ASCII },
	{ "!~", { TEXT, TEXT }, "$1 COLLATE \"C\" !~ $2", guard_regex, ARGUMENTS_ASCII },
	{ "~*", { TEXT, TEXT }, "$1 COLLATE \"C\" ~* $2", guard_regex, ARGUMENTS_ASCII },
	{ "!~*", { TEXT, TEXT }, "$1 COLLATE \"C\" !~* $2", guard_regex, ARGUMENTS_ASCII },
	{ "lower", { TEXT }, "lower($1 COLLATE \"C\")", NULL, ARGUMENTS_ASCII },
	{ "upper", { TEXT }, "upper($1 COLLATE \"C\")", NULL, ARGUMENTS_ASCII },
	{ "||", { TEXT, TEXT } },
	{ "btrim", { TEXT } },
	{ "btrim", { TEXT, TEXT } },
	{ "char_length", { TEXT } },
	{ "left", { TEXT, INTEGER } },
	{ "length", { TEXT | TYPES(BYTEA) } },
	{ "ltrim", { TEXT } },
	{ "md5", { TEXT } },
	{ "octet_length", { TEXT | TYPES(BYTEA) } },
	{ "position", { TEXT, TEXT }, "strpos($1, $2)" },
	{ "replace", { TEXT, TEXT, TEXT } },
	{ "right", { TEXT, INTEGER } },
	{ "rtrim", { TEXT } },
	{ "starts_with", { TEXT, TEXT } },
	{ "strpos", { TEXT, TEXT } },
	{ "substr", { TEXT, INTEGER } },
	{ "substr", { TEXT, INTEGER, INTEGER } },
	{ "substring", { TEXT, INTEGER }, "substr($*)" },
	{ "substring", { TEXT, INTEGER, INTEGER }, "substr($*)" },

	EXTRACT("year", TYPES_LOCAL_DATE),
	EXTRACT("quarter", TYPES_LOCAL_DATE),
	EXTRACT("month", TYPES_LOCAL_DATE),
	EXTRACT("week", TYPES_LOCAL_DATE),
	EXTRACT("day", TYPES_LOCAL_DATE),
	EXTRACT("dow", TYPES_LOCAL_DATE),
	EXTRACT("doy", TYPES_LOCAL_DATE),
	EXTRACT("hour", TYPES(TIMESTAMP)),
	EXTRACT("minute", TYPES(TIMESTAMP)),
	{ "date_part", { TEXT, TYPES_LOCAL_DATE } },
	{ "date_trunc", { TEXT, TYPES(TIMESTAMP) } },

	{ "->", { JSONB, TEXT | INTEGER } },
	{ "->>", { JSONB, TEXT | INTEGER } },
	{ "@>", { JSONB, JSONB } },
	{ "<@", { JSONB, JSONB } },
	{ "?", { JSONB, TEXT } },
	{ 0 },
};

static const struct dialect_function aggregates[] = {
	{ "count", { 0 }, .form = ARGUMENTS_UNREAD },
	{ "count", { TYPES_ALL }, .form = ARGUMENTS_UNREAD },
	{ "min", { ORDERED }, .form = ARGUMENTS_SORTED },
	{ "max", { ORDERED }, .form = ARGUMENTS_SORTED },
	{ "sum", { NUMBER | SPAN } },
	{ "avg", { NUMBER | SPAN } },
	{ "bool_and", { TYPES(BOOL) } },
	{ "bool_or", { TYPES(BOOL) } },
	{ "every", { TYPES(BOOL) } },
	{ "stddev", { NUMBER } },
	{ "stddev_pop", { NUMBER } },
	{ "stddev_samp", { NUMBER } },
	{ "variance", { NUMBER } },
	{ "var_pop", { NUMBER } },
	{ "var_samp", { NUMBER } },

	{ "row_number" },
	{ "rank" },
	{ "dense_rank" },
	{ "percent_rank" },
	{ "cume_dist" },
	{ "ntile", { INTEGER } },
	{ "lag", { SCALAR } },
	{ "lag", { SCALAR, INTEGER } },
	{ "lead", { SCALAR } },
	{ "lead", { SCALAR, INTEGER } },
	{ "first_value", { SCALAR } },
	{ "last_value", { SCALAR } },
	{ 0 },
};

const struct dialect postgresql_dialect = {
	.quote = '"',
	.placeholder = "$",
	.numbered_params = true,
	.strictly_typed = true,
	.nulls_order = true,
	.aggregate_filter = true,
	.full_join = true,
	.windows = true,
	.arrays = true,
	.no_limit = "ALL",
	.same = "IS NOT DISTINCT FROM",
	.text = {
		.bytes = "$1 COLLATE \"C\"",
		.neutral = "$1 COLLATE \"C\"",
		.not_neutral = COLUMN_IGNORES_CASE,
		.not_ascii = "octet_length($1) <> length($1)",
		.computed = COLUMN_OTHER_ORDER,
		.unsearchable = COLUMN_CAST | COLUMN_OPAQUE,
		.put_string = put_literal,
	},
	.limits = {
		.tables = 100,
		.columns = 1600,
		.params = 65535,
		.operands = 5000,
		.expression_depth = 200,
		.query_depth = 50,
		.statement = (size_t)256 << 20,
	},
	.types = types,
	.readings = readings,
	.casts = casts,
	.functions = functions,
	.aggregates = aggregates,
};
