/*
 * connectors/mysql/types.c: the types of a new table, and the values that a column would change
 * without a word, even in strict mode.
 */
#include <math.h>
#include <stdlib.h>

#include "connectors/common/type_note.h"
#include "connectors/mysql/dialect.h"
#include "connectors/mysql/load.h"
#include "core/numeric_math.h"
#include "expr/time/calendar.h"
#include "pushdown/dialect.h"

#define MAX_PRECISION 65
#define MAX_SCALE 30
/* A row has 65,535 bytes for its VARCHARs, and a character takes four. */
#define MAX_ROW_CHARACTERS 16000
#define MAX_TIME (839 * MICROS_PER_HOUR - MICROS_PER_SECOND)
#define FIRST_YEAR 1901
#define FRACTION_DIGITS 6
/* The note of a `numeric` of any scale, which the number of decimals that always show follows. */
#define ANY_SCALE "PG_NUMERIC, least scale "

static const char *spell_decimal(struct arena *arena, struct type type)
{
	int scale = type.modifier < 0 ? MAX_SCALE : type_scale(type);
	int whole = type.modifier < 0 ? MAX_PRECISION : MAX(type_precision(type) - scale, 0);
	scale = MAX(MIN(scale, MAX_SCALE), 0);
	return arena_printf(arena, "decimal(%d,%d)", MIN(whole + scale, MAX_PRECISION), scale);
}

static const struct new_type {
	const char *spelling;
	const char *listed; /* how it begins in information_schema, if the column may have a note */
	bool is_noted;	    /* even without a modifier */
} new_types[TYPE_COUNT] = {
	[TYPE_BOOL] = { "boolean", "tinyint", true },
	[TYPE_INT2] = { "smallint" },
	[TYPE_INT4] = { "int" },
	[TYPE_INT8] = { "bigint" },
	[TYPE_FLOAT4] = { "float" },
	[TYPE_FLOAT8] = { "double" },
	[TYPE_NUMERIC] = { NULL, "decimal" },
	[TYPE_TEXT] = { "longtext" },
	[TYPE_VARCHAR] = { "longtext", "longtext", true },
	[TYPE_BPCHAR] = { "longtext", "longtext", true },
	[TYPE_NAME] = { "varchar(63)", "varchar", true },
	[TYPE_BYTEA] = { "longblob" },
	[TYPE_DATE] = { "date" },
	[TYPE_TIME] = { "time(6)", "time(6)", true },
	[TYPE_INTERVAL] = { "time(6)", "time(6)" },
	[TYPE_TIMESTAMP] = { "datetime(6)", "datetime(6)" },
	[TYPE_TIMESTAMPTZ] = { "timestamp(6)", "timestamp(6)" },
	[TYPE_UUID] = { "char(36)", "char(36)", true },
	[TYPE_JSON] = { "longtext", "longtext", true },
	[TYPE_JSONB] = { "longtext", "longtext", true },
};

const char *my_spell_type(struct arena *arena, const struct table *table, struct type type)
{
	if (type.id == TYPE_NUMERIC)
		return spell_decimal(arena, type);
	if (type.id == TYPE_VARCHAR && type.modifier >= 0 &&
	    type_length(type) <= MAX_ROW_CHARACTERS / table->columns.count)
		return arena_printf(arena, "varchar(%d)", type_length(type));
	return type_is_array(type) ? NULL : new_types[type.id].spelling;
}

static bool needs_note(const struct table_column *column)
{
	struct type type = column->type;
	if (type.modifier < 0)
		return new_types[type.id].is_noted;
	if (type.id == TYPE_NUMERIC)
		return type_precision(type) > MAX_PRECISION || type_scale(type) < 0 ||
		       type_scale(type) > MIN(type_precision(type), MAX_SCALE);
	return strncmp(column->native_type, "varchar", strlen("varchar")) != 0;
}

/* The check keeps other writers from storing a 2, which the source would not find equal to true. */
const char *my_spell_rest(struct arena *arena, const struct table_column *column, int least_scale)
{
	if (type_equal(column->type, type_of(TYPE_NUMERIC)))
		return arena_printf(arena, " COMMENT '" ANY_SCALE "%d'",
				    MIN(MAX(least_scale, 0), MAX_SCALE));
	if (!needs_note(column))
		return "";
	const char *comment = arena_printf(arena, " COMMENT '%s'", type_note(arena, column->type));
	if (column->type.id != TYPE_BOOL)
		return comment;
	return arena_printf(arena, "%s CHECK (%s IN (0, 1))", comment,
			    sql_quote_name(arena, '`', column->name));
}

/* The digits of a least scale, which go into SQL; or NULL. */
static const char *noted_scale(const struct table_column *column)
{
	if (!column->comment || strncmp(column->comment, ANY_SCALE, strlen(ANY_SCALE)) != 0 ||
	    strcmp(column->native_type, "decimal(65,30)") != 0)
		return NULL;
	const char *digits = column->comment + strlen(ANY_SCALE);
	bool is_number = *digits && !digits[strspn(digits, "0123456789")];
	return is_number && strtol(digits, NULL, 10) <= MAX_SCALE ? digits : NULL;
}

void my_follow_note(struct table_column *column)
{
	const char *scale = noted_scale(column);
	struct type type = scale ? type_of(TYPE_NUMERIC) : type_from_note(column->comment);
	const char *listed = type_is_array(type) ? NULL : new_types[type.id].listed;
	if (!listed || strncmp(column->native_type, listed, strlen(listed)) != 0)
		return;
	column->type = type;
	column->comment = NULL;
	if (scale) {
		column->native = scale;
		column->traits |= COLUMN_ZERO_FILLED;
	}
	if (scale || dialect_support(&mysql_dialect, type) == SUPPORT_NONE)
		column->traits |= COLUMN_READ_ONLY;
}

/* A column's native type, taken apart. */
struct limits {
	struct arena *arena;
	const char *arguments; /* what follows the parenthesis; empty if there is none */
	int size, scale;       /* the numbers there, or 0 */
	bool has_scale;
};

typedef bool value_test(const struct limits *limits, const struct value *value);

static bool fits_decimal(const struct limits *limits, const struct value *value)
{
	const struct numeric *number = &value->numeric;
	return !number->kind &&
	       numeric_digits(number) - number->scale <= limits->size - limits->scale &&
	       (number->scale <= limits->scale ||
		numeric_trim(limits->arena, number).scale <= limits->scale);
}

static double rounded(const struct limits *limits, double real)
{
	double power = pow(10, limits->scale);
	return limits->has_scale ? rint(real * power) / power : real;
}

static bool fits_double(const struct limits *limits, const struct value *value)
{
	return isfinite(value->real) && rounded(limits, value->real) == value->real;
}

static bool fits_float(const struct limits *limits, const struct value *value)
{
	return isfinite(value->real) && (float)rounded(limits, value->real) == (float)value->real;
}

static bool fits_fraction(const struct limits *limits, const struct value *value)
{
	return value->integer % (int64_t)numeric_powers[FRACTION_DIGITS - limits->size] == 0;
}

/* A TIMESTAMP counts the seconds from 1970 in 31 bits. */
static bool fits_epoch(const struct limits *limits, const struct value *value)
{
	return value->integer >= MICROS_PER_SECOND - UNIX_EPOCH_MICROS &&
	       value->integer < (INT32_MAX + INT64_C(1)) * MICROS_PER_SECOND - UNIX_EPOCH_MICROS;
}

static bool fits_time(const struct limits *limits, const struct value *value)
{
	const struct interval *interval = &value->interval;
	return !interval->months && !interval->days && interval->microseconds >= -MAX_TIME &&
	       interval->microseconds <= MAX_TIME;
}

/* Small numbers would get a century. */
static bool fits_year(const struct limits *limits, const struct value *value)
{
	return value->integer >= FIRST_YEAR;
}

/* Shorter ones would be padded. */
static bool fits_binary(const struct limits *limits, const struct value *value)
{
	return value->text.length >= (uint32_t)limits->size;
}

/* Moves past the label of the list that is exactly this text.  False if there is none. */
static bool find_label(const char **labels, const char *text, size_t length)
{
	for (const char *c = *labels; *c++ == '\''; c += 2) {
		size_t at = 0;
		bool same = true;
		for (; *c && (*c != '\'' || c[1] == '\''); c++, at++) {
			c += (*c == '\'' || *c == '\\') && c[1];
			same = same && at < length && text[at] == *c;
		}
		if (!*c || !c[1])
			break;
		if (same && at == length) {
			*labels = c + 2;
			return true;
		}
	}
	return false;
}

/* The server would also take a label in another case, or its number. */
static bool fits_enum(const struct limits *limits, const struct value *value)
{
	const char *labels = limits->arguments;
	return find_label(&labels, text_data(&value->text), value->text.length);
}

/* Members would be put in the order of the labels. */
static bool fits_set(const struct limits *limits, const struct value *value)
{
	const char *labels = limits->arguments, *member = text_data(&value->text);
	for (const char *end = member + value->text.length; member < end;) {
		const char *comma = memchr(member, ',', (size_t)(end - member));
		if (!find_label(&labels, member, (size_t)((comma ? comma : end) - member)) ||
		    comma == end - 1)
			return false;
		member = comma ? comma + 1 : end;
	}
	return true;
}

static const struct rule {
	const char *native_type; /* how it begins */
	uint8_t type;
	value_test *fits;
	const char *sqlstate;
	const char *remedy; /* a type to cast to, which takes the column's digits; or NULL */
} rules[] = {
	{ "decimal", TYPE_NUMERIC, fits_decimal, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE },
	{ "double", TYPE_FLOAT8, fits_double, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE },
	{ "float", TYPE_FLOAT4, fits_float, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE },
	{ "year", TYPE_INT2, fits_year, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE },
	{ "datetime", TYPE_TIMESTAMP, fits_fraction, SQLSTATE_DATA_EXCEPTION, "timestamp" },
	{ "timestamp", TYPE_TIMESTAMPTZ, fits_epoch, SQLSTATE_DATETIME_FIELD_OVERFLOW },
	{ "timestamp", TYPE_TIMESTAMPTZ, fits_fraction, SQLSTATE_DATA_EXCEPTION, "timestamptz" },
	{ "time", TYPE_INTERVAL, fits_time, SQLSTATE_INTERVAL_FIELD_OVERFLOW },
	{ "time", TYPE_INTERVAL, fits_fraction, SQLSTATE_DATA_EXCEPTION, "interval" },
	{ "binary", TYPE_BYTEA, fits_binary, SQLSTATE_DATA_EXCEPTION },
	{ "enum", TYPE_TEXT, fits_enum, SQLSTATE_INVALID_TEXT_REPRESENTATION },
	{ "set", TYPE_TEXT, fits_set, SQLSTATE_INVALID_TEXT_REPRESENTATION },
};

static struct limits limits_of(struct arena *arena, const char *native_type)
{
	const char *open = strchr(native_type, '(');
	struct limits limits = { arena, open ? open + 1 : "" };
	char *end;
	limits.size = (int)strtol(limits.arguments, &end, 10);
	limits.has_scale = *end == ',';
	limits.scale = limits.has_scale ? (int)strtol(end + 1, NULL, 10) : 0;
	return limits;
}

static bool apply_rule(struct load *load, const struct batch *batch, int column,
		       const struct rule *rule, struct error *err)
{
	const struct limits limits =
		limits_of(&load->scratch, load->columns.items[column]->native_type);
	for (size_t row = 0; row < batch->count; row++) {
		struct value value = vector_get(&batch->columns[column], row);
		if (value.null || rule->fits(&limits, &value))
			continue;
		const char *remedy = rule->remedy ? arena_printf(&load->scratch, "%s(%d)",
								 rule->remedy, limits.size)
						  : NULL;
		return load_refuse_value(load, column, &value, rule->sqlstate, remedy, err);
	}
	return true;
}

bool my_check_column(struct load *load, const struct batch *batch, int column, struct error *err)
{
	const struct table_column *target = load->columns.items[column];
	if ((target->not_null || target->traits & MY_COLUMN_NOT_NULL) &&
	    !load_refuse_nulls(load, batch, column, err))
		return false;
	for (const struct rule *rule = rules; rule < rules + ARRAY_SIZE(rules); rule++)
		if (rule->type == target->type.id &&
		    !strncmp(target->native_type, rule->native_type, strlen(rule->native_type)) &&
		    !apply_rule(load, batch, column, rule, err))
			return false;
	return true;
}
