/*
 * connectors/kylin/dialect.c: what Kylin is handed.  An aggregate must keep the very form of a
 * measure, so its argument is never cast.  The server rewrites a statement with patterns that
 * ignore quoting, so text that one of them might match is not sent.
 */
#include "connectors/kylin/kylin.h"
#include "expr/time/calendar.h"
#include "pushdown/guard.h"

#define INTEGER TYPES_INTEGER
#define SMALL (TYPES(INT2) | TYPES(INT4))
#define DECIMAL TYPES(NUMERIC)
#define EXACT (INTEGER | DECIMAL)
#define TEXT TYPES_TEXT
#define ORDERED (TYPES_NUMBER | TEXT | TYPES_LOCAL_DATE)
#define MAX_DIGITS 38
/* Calcite refuses a longer decimal literal, and may cut the timestamps of a list to seconds. */
#define LITERAL_DIGITS 18

/* A literal is a CHAR, whose trailing spaces Calcite may ignore. */
static bool holds_text(const struct value *value)
{
	static const char *const rewritten[] = { "!=", "(",  "{",
						 "\r", "\n", "\\",
						 "--", "/*", "defaultCatalog." };
	const char *data = text_data(&value->text);
	size_t length = value->text.length;
	for (size_t i = 0; i < ARRAY_SIZE(rewritten); i++)
		if (memmem(data, length, rewritten[i], strlen(rewritten[i])))
			return false;
	return !length || data[length - 1] != ' ';
}

static bool holds_decimal(const struct value *value)
{
	return sql_holds_decimal(value) && value->numeric.scale <= LITERAL_DIGITS &&
	       numeric_digits(&value->numeric) <= LITERAL_DIGITS;
}

static bool holds_timestamp(const struct value *value)
{
	return sql_holds_timestamp(value) && value->integer % MICROS_PER_SECOND == 0;
}

#define ORDERS(literal, test)                                                \
	{                                                                    \
		SUPPORT_ORDER, literal, .holds = (test), .stores_more = true \
	}
/* Without the cast, CASE and UNION would pad the shorter of two texts. */
#define TEXTS                                                                               \
	{                                                                                   \
		SUPPORT_ORDER, "CAST($q AS VARCHAR)", "$q", holds_text, .stores_more = true \
	}

static const struct dialect_type types[TYPE_COUNT] = {
	[TYPE_BOOL] = { SUPPORT_ORDER, "$v" },
	[TYPE_INT2] = { SUPPORT_ORDER, "$v" },
	[TYPE_INT4] = { SUPPORT_ORDER, "$v" },
	[TYPE_INT8] = { SUPPORT_ORDER, "$v" },
	[TYPE_FLOAT4] = ORDERS("$v", sql_holds_finite),
	[TYPE_FLOAT8] = ORDERS("$v", sql_holds_finite),
	[TYPE_NUMERIC] = ORDERS("$v", holds_decimal),
	[TYPE_TEXT] = TEXTS,
	[TYPE_VARCHAR] = TEXTS,
	[TYPE_DATE] = ORDERS("DATE $q", sql_holds_date),
	[TYPE_TIMESTAMP] = ORDERS("TIMESTAMP $q", holds_timestamp),
};

static const struct dialect_reading readings[] = { { 0 } };

static const struct dialect_cast casts[] = {
	{ TYPES(INT2), TYPES(INT4) },
	{ SMALL, TYPES(INT8) },
	{ SMALL, DECIMAL, "CAST($1 AS DECIMAL(10))" },
	{ TYPES(INT8), DECIMAL, "CAST($1 AS DECIMAL(19))" },
	{ TYPES(FLOAT4), TYPES(FLOAT8) },
	{ TYPES(DATE), TYPES(TIMESTAMP), "CAST($1 AS TIMESTAMP)" },
	{ TYPES(TIMESTAMP), TYPES(DATE), "CAST($1 AS DATE)" },
	{ 0 },
};

#define EXTRACT(name)                                                               \
	{                                                                           \
		"extract", { TEXT, TYPES_LOCAL_DATE }, "EXTRACT(" name " FROM $2)", \
			guard_date_part, .field = name                              \
	}

/* No pattern that is sent has a backslash, so none needs an escape. */
static const struct dialect_function functions[] = {
	{ "+", { DECIMAL, DECIMAL }, NULL, guard_addition },
	{ "-", { DECIMAL, DECIMAL }, NULL, guard_addition },
	{ "*", { DECIMAL, DECIMAL }, NULL, guard_product },
	{ "~~", { TEXT, TEXT }, "$1 LIKE $2", guard_pattern },
	{ "!~~", { TEXT, TEXT }, "$1 NOT LIKE $2", guard_pattern },
	EXTRACT("year"),
	EXTRACT("quarter"),
	EXTRACT("month"),
	EXTRACT("day"),
	{ 0 },
};

/* The server rewrites SUM(1), MIN(1) and MAX(1) into what differs for no rows. */
static bool guard_variable(const struct term *args, struct term *result)
{
	return args[0].reads;
}

static bool guard_sum(const struct term *args, struct term *result)
{
	bool fits = args[0].reads && guard_total(args, result);
	result->digits.whole = MIN(result->digits.whole, MAX_DIGITS - result->digits.scale);
	return fits;
}

/* Kylin sums in 64 bits.  That is all there is for a measure, but other rows can be summed here. */
static bool guard_measure(const struct term *args, struct term *result)
{
	return args[0].traits & COLUMN_OF_FACT && guard_sum(args, result);
}

static const struct dialect_function aggregates[] = {
	{ "count", { 0 }, .form = ARGUMENTS_UNREAD },
	{ "count", { TYPES_ALL }, .form = ARGUMENTS_UNREAD },
	{ "min", { ORDERED }, NULL, guard_variable, ARGUMENTS_SORTED },
	{ "max", { ORDERED }, NULL, guard_variable, ARGUMENTS_SORTED },
	{ "sum", { SMALL | TYPES_FLOAT }, NULL, guard_variable },
	{ "sum", { DECIMAL }, NULL, guard_sum },
	{ "sum", { TYPES(INT8) }, NULL, guard_measure },
	{ 0 },
};

/* Windows, and joins other than a model's, are better run here on the groups that come back. */
const struct dialect kylin_dialect = {
	.quote = '"',
	.nulls_order = true,
	.nulls_unsure = true,
	.needs_from = true,
	.lacks_exists = true,
	.no_limit = "2147483647",
	.text = { .put_string = sql_put_standard_string },
	.limits = {
		.tables = 60,
		.columns = 1000,
		.operands = 500,
		.expression_depth = 30,
		.query_depth = 10,
		.digits = MAX_DIGITS,
		.scale = MAX_DIGITS,
		.statement = 256 << 10,
	},
	.types = types,
	.readings = readings,
	.casts = casts,
	.functions = functions,
	.aggregates = aggregates,
};
