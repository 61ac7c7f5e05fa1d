/* connectors/common/printed.c: decodes cells that hold values as a source prints them. */
#include "connectors/common/printed.h"

#include "core/numeric_math.h"
#include "core/scan.h"

/* So many digits cannot overflow. */
#define SAFE_DIGITS 18

/* A plain number of few digits, such as -12.50, as a coefficient and a scale. */
static bool scan_plain(const struct cell *cell, int64_t *coefficient, int *scale)
{
	const char *next = cell->data, *end = next + cell->length, *point = NULL;
	bool negative = scan_sign(&next, end);
	if (next == end || end - next > SAFE_DIGITS || !scan_is_digit(end[-1]))
		return false;
	int64_t value = 0;
	for (; next < end; next++) {
		if (scan_is_digit(*next))
			value = value * 10 + (*next - '0');
		else if (*next == '.' && !point)
			point = next;
		else
			return false;
	}
	*coefficient = negative ? -value : value;
	*scale = point ? (int)(end - point - 1) : 0;
	return true;
}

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
		    (!scan_plain(&input->cells[row], &values[row], &scale) || scale ||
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
		if (scan_plain(cell, &coefficient, &shown) && (shown == scale || scale < 0)) {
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
