/* core/value.c: copies and compares boxed values. */
#include "core/value.h"

struct value value_copy(struct arena *arena, struct type type, const struct value *value)
{
	struct value copy = *value;
	if (value->null)
		return copy;
	if (type.id == TYPE_NUMERIC)
		copy.numeric = numeric_copy(arena, &value->numeric);
	else if (type_layout(type) == LAYOUT_TEXT)
		copy.text = text_copy(arena, text_data(&value->text), value->text.length);
	return copy;
}

int value_compare(struct type type, const struct value *a, const struct value *b)
{
	if (type.id == TYPE_NUMERIC)
		return numeric_compare(&a->numeric, &b->numeric);
	switch (type_layout(type)) {
	case LAYOUT_BOOL:
		return THREE_WAY(a->boolean, b->boolean);
	case LAYOUT_FLOAT:
		return float_compare(a->real, b->real);
	case LAYOUT_TEXT:
		return text_compare(&a->text, &b->text);
	case LAYOUT_INTERVAL:
		return THREE_WAY(interval_span(&a->interval), interval_span(&b->interval));
	default:
		return THREE_WAY(a->integer, b->integer);
	}
}

bool value_identical(struct type type, const struct value *a, const struct value *b)
{
	if (a->null || b->null)
		return a->null == b->null;
	if (value_compare(type, a, b))
		return false;
	if (type.id == TYPE_NUMERIC)
		return a->numeric.scale == b->numeric.scale;
	if (type.id == TYPE_INTERVAL)
		return a->interval.months == b->interval.months &&
		       a->interval.days == b->interval.days;
	return !type_is_float(type) || a->integer == b->integer; /* the sign of a zero */
}
