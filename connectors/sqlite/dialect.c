/*
 * connectors/sqlite/dialect.c: what SQLite is handed.  It has only integers, doubles and text to
 * compute with, and turns to a double or NULL where PostgreSQL raises an error.
 */
#include "connectors/sqlite/dialect.h"

#include <math.h>

#include "pushdown/guard.h"

#define INTEGER TYPES_INTEGER
#define TEXT TYPES_TEXT
#define ORDERED (INTEGER | TYPES(FLOAT8) | TEXT)

static bool holds_float(const struct value *value)
{
	return !isnan(value->real);
}

static const struct dialect_type types[TYPE_COUNT] = {
	[TYPE_BOOL] = { SUPPORT_ORDER, "$v" },
	[TYPE_INT2] = { SUPPORT_ORDER, "$v" },
	[TYPE_INT4] = { SUPPORT_ORDER, "$v" },
	[TYPE_INT8] = { SUPPORT_ORDER, "$v" },
	/* SQLite may read a double's digits one bit off. */
	[TYPE_FLOAT8] = { SUPPORT_ORDER, NULL, .holds = holds_float },
	[TYPE_TEXT] = { SUPPORT_ORDER, "$q" },
	[TYPE_VARCHAR] = { SUPPORT_ORDER, "$q" },
};

static const struct dialect_reading readings[] = { { 0 } };

static const struct dialect_cast casts[] = {
	{ TYPES(INT2), TYPES(INT4) | TYPES(INT8) },
	{ TYPES(INT4), TYPES(INT8) },
	{ INTEGER, TYPES(FLOAT8), "CAST($1 AS REAL)" },
	{ INTEGER, TYPES(TEXT), "CAST($1 AS TEXT)" },
	{ 0 },
};

static const struct dialect_function functions[] = {
	{ "/", { INTEGER, INTEGER }, NULL, guard_divisor },
	{ "%", { INTEGER, INTEGER }, NULL, guard_divisor },

	{ "~~", { TEXT, TEXT }, "$1 GLOB $2", guard_pattern, ARGUMENTS_GLOB },
	{ "!~~", { TEXT, TEXT }, "$1 NOT GLOB $2", guard_pattern, ARGUMENTS_GLOB },
	{ "~~*", { TEXT, TEXT }, "$1 LIKE $2 ESCAPE '\\'", guard_pattern, ARGUMENTS_ASCII },
	{ "!~~*", { TEXT, TEXT }, "$1 NOT LIKE $2 ESCAPE '\\'", guard_pattern, ARGUMENTS_ASCII },
	{ "lower", { TEXT }, NULL, NULL, ARGUMENTS_ASCII },
	{ "upper", { TEXT }, NULL, NULL, ARGUMENTS_ASCII },
	{ "||", { TEXT, TEXT } },
	{ "btrim", { TEXT }, "trim($1)" },
	{ "char_length", { TEXT }, "length($1)" },
	{ "left", { TEXT, INTEGER }, "substr($1, 1, $2)", guard_count },
	{ "length", { TEXT } },
	{ "ltrim", { TEXT } },
	{ "rtrim", { TEXT } },
	{ "strpos", { TEXT, TEXT }, "instr($*)" },
	{ "substr", { TEXT, INTEGER }, NULL, guard_position },
	{ "substr", { TEXT, INTEGER, INTEGER }, NULL, guard_substring },
	{ "substring", { TEXT, INTEGER }, "substr($*)", guard_position },
	{ "substring", { TEXT, INTEGER, INTEGER }, "substr($*)", guard_substring },
	{ 0 },
};

static const struct dialect_function aggregates[] = {
	{ "count", { 0 }, .form = ARGUMENTS_UNREAD },
	{ "count", { TYPES_ALL }, .form = ARGUMENTS_UNREAD },
	{ "min", { ORDERED }, .form = ARGUMENTS_SORTED },
	{ "max", { ORDERED }, .form = ARGUMENTS_SORTED },
	{ "bool_and", { TYPES(BOOL) }, "min" },
	{ "bool_or", { TYPES(BOOL) }, "max" },
	{ 0 },
};

const struct dialect sqlite_dialect = {
	.quote = '"',
	.placeholder = "?",
	.numbered_params = true,
	.nulls_order = true,
	.nulls_sort_low = true,
	.aggregate_filter = true,
	.no_limit = "-1",
	.same = "IS",
	/* Text sorts above every number, and a blob above all text; an index finds both. */
	.misfit = "$1 >= ''",
	.text_misfit = "$1 >= X''",
	.text = {
		.bytes = "$1 COLLATE BINARY",
		.neutral = "$1 COLLATE BINARY",
		.not_neutral = COLUMN_ANY_COLLATION,
		.not_ascii = "length(CAST($1 AS BLOB)) <> length($1)",
		.put_string = sql_put_standard_string,
	},
	/* The depths are set by the stack of SQLite's parser, which has 100 places. */
	.limits = {
		.tables = 60,
		.columns = 2000,
		.params = 10000,
		.operands = 100,
		.expression_depth = 12,
		.query_depth = 4,
		.statement = (size_t)256 << 20,
	},
	.types = types,
	.readings = readings,
	.casts = casts,
	.functions = functions,
	.aggregates = aggregates,
};
