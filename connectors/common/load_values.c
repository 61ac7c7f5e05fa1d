/* connectors/common/load_values.c: prints and refuses values for sources with other types. */
#include "connectors/common/load.h"
#include "expr/codec.h"
#include "expr/time/calendar.h"

#define MAX_SHOWN 60
#define LAST_YEAR 9999

static const struct expr_env defaults;

bool load_refuse_value(struct load *load, int column, const struct value *value,
		       const char *sqlstate, const char *remedy, struct error *err)
{
	const struct table_column *target = load->columns.items[column];
	const struct codec_context context = { target->type, &defaults, &load->scratch };
	struct buffer printed = { 0 };
	codec_of(target->type)->print(&context, value, &printed);
	const char *text = buffer_finish(&printed, &load->scratch);
	size_t shown = utf8_skip(text, strlen(text), MAX_SHOWN);
	error_set(err, sqlstate, "column \"%s\" of type %s cannot hold \"%.*s%s\" exactly",
		  target->name, target->native_type, (int)shown, text, text[shown] ? "..." : "");
	if (remedy)
		return error_hint(err, "Cast the value to %s.", remedy);
	if (load->kind == LOAD_CREATE)
		return error_hint(err, "Cast the column to text, or leave such values out.");
	return error_hint(err, "Change the value, or the column's type at the source.");
}

bool load_refuse_nulls(struct load *load, const struct batch *batch, int column, struct error *err)
{
	const uint8_t *nulls = batch->columns[column].nulls;
	return !nulls || !memchr(nulls, 1, batch->count) ||
	       error_set(
		       err, SQLSTATE_NOT_NULL_VIOLATION,
		       "null value in column \"%s\" of relation \"%s\" violates not-null constraint",
		       load->columns.items[column]->name, load->table->name);
}

static bool check_years(struct load *load, const struct batch *batch, int column, struct error *err)
{
	const struct vector *vector = &batch->columns[column];
	const int64_t *values = vector->values;
	int64_t unit = vector->type.id == TYPE_DATE ? 1 : MICROS_PER_DAY;
	int64_t first = days_from_civil(1, 1, 1) * unit;
	int64_t end = days_from_civil(LAST_YEAR + 1, 1, 1) * unit;
	for (size_t row = 0; row < batch->count; row++)
		if ((values[row] < first || values[row] >= end) && !vector_is_null(vector, row))
			return load_refuse_value(load, column,
						 &(struct value){ .integer = values[row] },
						 SQLSTATE_DATETIME_FIELD_OVERFLOW, NULL, err);
	return true;
}

static struct vector digits_of(struct arena *arena, const struct vector *booleans, size_t count)
{
	struct vector digits = vector_new(arena, type_of(TYPE_INT2), count);
	for (size_t row = 0; row < count; row++)
		((int64_t *)digits.values)[row] = ((const uint8_t *)booleans->values)[row];
	digits.nulls = booleans->nulls;
	return digits;
}

bool load_print_column(struct load *load, const struct batch *batch, int column, struct vector *out,
		       struct error *err)
{
	struct vector vector = batch->columns[column];
	if (vector.type.id == TYPE_BOOL)
		vector = digits_of(&load->scratch, &vector, batch->count);
	else if (vector.type.id == TYPE_TIMESTAMPTZ)
		vector.type = type_of(TYPE_TIMESTAMP);
	else if (vector.type.id == TYPE_FLOAT4) /* A source reads it as a double first. */
		vector.type = type_of(TYPE_FLOAT8);
	bool has_years = vector.type.id == TYPE_DATE || vector.type.id == TYPE_TIMESTAMP;
	return (!has_years || check_years(load, batch, column, err)) &&
	       codec_encode_vector(&load->scratch, &defaults, &vector, batch->count,
				   vector.type.id == TYPE_BYTEA, out, err);
}
