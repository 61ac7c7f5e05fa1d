/* pushdown/guard.c: the conditions under which a row of a dialect's table is exact. */
#include "pushdown/guard.h"

/* Leaves a source's decimal arithmetic room for its working digits, and for summing. */
#define MAX_COMPUTED_DIGITS 50
#define DIGITS_OF_ROW_COUNT 13
#define MAX_PATTERN_BYTES 10000

static bool fits(struct term *result, struct digits digits)
{
	result->digits = digits;
	switch (result->type.id) {
	case TYPE_INT2:
		return digits.whole <= 4;
	case TYPE_INT4:
		return digits.whole <= 9;
	case TYPE_INT8:
		return digits.whole <= 18;
	default:
		return digits.whole + digits.scale <= MAX_COMPUTED_DIGITS;
	}
}

bool guard_addition(const struct term *args, struct term *result)
{
	struct digits a = args[0].digits, b = args[1].digits;
	return fits(result, (struct digits){ MAX(a.whole, b.whole) + 1, MAX(a.scale, b.scale),
					     a.scale_varies || b.scale_varies });
}

bool guard_product(const struct term *args, struct term *result)
{
	struct digits a = args[0].digits, b = args[1].digits;
	return fits(result, (struct digits){ a.whole + b.whole, a.scale + b.scale,
					     a.scale_varies || b.scale_varies });
}

bool guard_negation(const struct term *args, struct term *result)
{
	return fits(result, args[0].digits);
}

bool guard_total(const struct term *args, struct term *result)
{
	result->digits = args[0].digits;
	result->digits.whole += DIGITS_OF_ROW_COUNT;
	return args[0].digits.whole + args[0].digits.scale <= MAX_COMPUTED_DIGITS;
}

bool guard_divisor(const struct term *args, struct term *result)
{
	const struct value *divisor = term_value(&args[1]);
	result->digits = args[0].digits;
	return divisor && divisor->integer != 0 && divisor->integer != -1;
}

static bool is_at_least(const struct term *term, int64_t least)
{
	const struct value *value = term_value(term);
	return value && value->integer >= least;
}

bool guard_whole(const struct term *args, struct term *result)
{
	return fits(result, (struct digits){ .whole = args[0].digits.whole + 1 });
}

bool guard_places(const struct term *args, struct term *result)
{
	if (!is_at_least(&args[1], 0) || is_at_least(&args[1], args[0].digits.scale + 1))
		return false;
	return fits(result, (struct digits){ .whole = args[0].digits.whole + 1,
					     .scale = (int)term_value(&args[1])->integer });
}

bool guard_date_part(const struct term *args, struct term *result)
{
	result->digits = (struct digits){ .whole = 4 };
	return true;
}

bool guard_concatenation(const struct term *args, struct term *result)
{
	result->traits |= COLUMN_LONG;
	return !((args[0].traits | args[1].traits) & COLUMN_LONG);
}

bool guard_count(const struct term *args, struct term *result)
{
	return is_at_least(&args[1], 0);
}

bool guard_position(const struct term *args, struct term *result)
{
	return is_at_least(&args[1], 1);
}

bool guard_substring(const struct term *args, struct term *result)
{
	return is_at_least(&args[1], 1) && is_at_least(&args[2], 0) &&
	       term_value(&args[1])->integer + term_value(&args[2])->integer <= INT32_MAX;
}

bool guard_pattern(const struct term *args, struct term *result)
{
	const struct value *pattern = term_value(&args[1]);
	if (!pattern || pattern->text.length > MAX_PATTERN_BYTES)
		return false;
	const char *data = text_data(&pattern->text);
	size_t at = 0;
	while (at < pattern->text.length)
		at += data[at] == '\\' ? 2 : 1;
	return at == pattern->text.length;
}

bool guard_regex(const struct term *args, struct term *result)
{
	const struct value *pattern = term_value(&args[1]);
	if (!pattern)
		return false;
	const char *data = text_data(&pattern->text);
	for (size_t at = 1; at < pattern->text.length; at++)
		if (data[at - 1] == '\\' && strchr("uUx0123456789", data[at]))
			return false;
	return true;
}

bool guard_byte_pattern(const struct term *args, struct term *result)
{
	if (!guard_pattern(args, result))
		return false;
	const struct text *pattern = &term_value(&args[1])->text;
	return !memchr(text_data(pattern), '_', pattern->length);
}
