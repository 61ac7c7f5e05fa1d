/* connectors/common/printed.c: decodes cells that hold values as a source prints them. */
#include "connectors/common/printed.h"

#include "core/numeric_math.h"

/* False if a cell needs the codec, to be read or to be reported. */
static bool decode_plain_integers(const struct column_input *input, struct vector *out)
{
	int64_t most = out->type.id == TYPE_INT2   ? INT16_MAX
		       : out->type.id == TYPE_INT4 ? INT32_MAX
						   : INT64_MAX;
	int64_t *values = out->values;
	for (size_t row = 0; row < input->count; row++) {
		int scale;
		if (!decode_null(input, out, row) &&
		    (!cell_scan_narrow(&input->cells[row], &values[row], &scale) || scale ||
		     values[row] > most || values[row] < -most))
			return false;
	}
	return true;
}

/* Some sources drop a decimal's trailing zeros, and some add more.  No digit is ever lost. */
static void restore_scale(struct arena *arena, struct numeric *number, int scale)
{
	if (scale < 0 || number->scale == scale || number->kind != NUMERIC_FINITE)
		return;
	struct numeric scaled = numeric_round(arena, number, scale, ROUND_NEAREST);
	if (!numeric_compare(&scaled, number))
		*number = scaled;
}

static bool decode_decimals(const struct column_input *input, int scale, struct vector *out,
			    struct error *err)
{
	for (size_t row = 0; row < input->count; row++) {
		const struct cell *cell = &input->cells[row];
		struct numeric number;
		int64_t coefficient;
		int shown;
		if (decode_null(input, out, row))
			continue;
		if (cell_scan_narrow(cell, &coefficient, &shown) && (shown == scale || scale < 0)) {
			put_narrow_numeric(input->arena, out, input->count, row, coefficient,
					   shown);
			continue;
		}
		if (!numeric_parse(input->arena, cell->data, cell->length, &number, err))
			return false;
		restore_scale(input->arena, &number, scale);
		numeric_vector_set(input->arena, out, input->count, row, &number);
	}
	return true;
}

bool decode_printed(const struct column_input *input, const struct sql_query *query, int position,
		    struct vector *out, struct error *err)
{
	static const struct expr_env defaults;
	if (type_is_text(out->type))
		return decode_text(input, out, err);
	if (out->type.id == TYPE_NUMERIC)
		return decode_decimals(
			input, query->statement.scales ? query->statement.scales[position] : -1,
			out, err);
	if (type_is_integer(out->type) && decode_plain_integers(input, out))
		return true;
	struct column_input neutral = *input;
	neutral.env = &defaults;
	return decode_parsed(&neutral, out, err);
}
