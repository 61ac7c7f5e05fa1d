/* expr/string/slice.c: functions that measure or search a string, or give a part of it. */
#include "expr/number/number.h"
#include "expr/string/strings.h"

/* Lengths and positions count bytes in a bytea, and characters in a text. */
static inline int64_t units_in(const struct call *call, struct span text)
{
	return (int64_t)(takes_bytes(call) || span_is_ascii(text)
				 ? text.length
				 : utf8_length(text.data, text.length));
}

/* The bytes that the first `units` take. */
static inline size_t skip_units(const struct call *call, struct span text, int64_t units)
{
	struct span start = { text.data, MIN(text.length, (size_t)MAX(units, 0)) };
	if (start.length == text.length || takes_bytes(call) || span_is_ascii(start))
		return start.length;
	return utf8_skip(text.data, text.length, (size_t)units);
}

static inline struct span first_units(const struct call *call, struct span text, int64_t units)
{
	return (struct span){ text.data, skip_units(call, text, units) };
}

static inline struct span after_units(const struct call *call, struct span text, int64_t units)
{
	return span_from(text, skip_units(call, text, units));
}

TEXT_KERNEL(length, int64_t, GIVE(units_in(call, text)))
TEXT_KERNEL(bpchar_length, int64_t, GIVE(units_in(call, span_trim_blanks(text))))
TEXT_KERNEL(octet_length, int64_t, GIVE((int64_t)text.length))
TEXT_KERNEL(bit_length, int64_t, GIVE(8 * (int64_t)text.length))
TEXT_KERNEL(ascii, int64_t, GIVE(text.length ? utf8_next(&text.data) : 0))

static bool negative_length(struct error *err)
{
	return error_set(err, SQLSTATE_SUBSTRING_ERROR, "negative substring length not allowed");
}

static inline bool cut(const struct call *call, struct span text, int64_t start, int64_t count,
		       struct text *out, struct error *err)
{
	text = after_units(call, text, start - 1);
	*out = span_text(first_units(call, text, count + MIN(start - 1, 0)));
	return count >= 0 || negative_length(err);
}

TEXT_KERNEL(substring, struct text,
	    cut(call, text, integer_arg(call, 1, i), integer_arg(call, 2, i), out, err))
TEXT_KERNEL(substring_from, struct text,
	    GIVE(span_text(after_units(call, text, integer_arg(call, 1, i) - 1))))

static bool length_is_safe(const struct expr *call)
{
	int64_t count = 0;
	return constant_integer(call->args[2], &count) && count >= 0;
}

static inline struct span left_part(const struct call *call, struct span text, int64_t count)
{
	return first_units(call, text, count < 0 ? units_in(call, text) + count : count);
}

static inline struct span right_part(const struct call *call, struct span text, int64_t count)
{
	return after_units(call, text, count < 0 ? -count : units_in(call, text) - count);
}

TEXT_KERNEL(left, struct text, GIVE(span_text(left_part(call, text, integer_arg(call, 1, i)))))
TEXT_KERNEL(right, struct text, GIVE(span_text(right_part(call, text, integer_arg(call, 1, i)))))

static bool overlay(struct call *call, const struct value *args, struct value *result,
		    struct error *err)
{
	struct span text = span_of(&args[0].text), placed = span_of(&args[1].text);
	int64_t start = args[2].integer;
	int64_t end = start + (call->arg_count > 3 ? args[3].integer : units_in(call, placed));
	if (start <= 0)
		return negative_length(err);
	if (end > INT32_MAX)
		return integer_overflows(type_of(TYPE_INT4), err);
	struct span parts[] = { first_units(call, text, start - 1), placed,
				after_units(call, text, end - 1) };
	return text_join(call, parts, ARRAY_SIZE(parts), &result->text, err);
}

static inline int64_t position_of(const struct call *call, struct span text, struct span needle)
{
	const char *found = span_find(text, needle);
	return found ? units_in(call, span_between(text.data, found)) + 1 : 0;
}

TEXT_KERNEL(position, int64_t, GIVE(position_of(call, text, text_arg(call, 1, i))))
TEXT_KERNEL(starts_with, uint8_t, GIVE(span_starts_with(text, text_arg(call, 1, i))))

static inline bool set_has(struct span set, const char *unit, size_t width)
{
	if (set.length == 1)
		return width == 1 && *unit == *set.data;
	return span_find(set, (struct span){ unit, width });
}

static inline struct span trim(const struct call *call, size_t row, struct span text, bool start,
			       bool end)
{
	struct span set = call->arg_count > 1 ? text_arg(call, 1, row) : (struct span){ " ", 1 };
	bool bytes = takes_bytes(call);
	while (start && text.length) {
		size_t width = bytes ? 1 : utf8_width(*text.data);
		if (!set_has(set, text.data, width))
			break;
		text = span_from(text, width);
	}
	while (end && text.length) {
		size_t last = text.length - 1;
		while (!bytes && utf8_continues(text.data[last]))
			last--;
		if (!set_has(set, text.data + last, text.length - last))
			break;
		text.length = last;
	}
	return text;
}

TEXT_KERNEL(btrim, struct text, GIVE(span_text(trim(call, i, text, true, true))))
TEXT_KERNEL(ltrim, struct text, GIVE(span_text(trim(call, i, text, true, false))))
TEXT_KERNEL(rtrim, struct text, GIVE(span_text(trim(call, i, text, false, true))))

static inline bool field_of(struct span text, struct span separator, int64_t number,
			    struct text *out, struct error *err)
{
	if (!number)
		return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
				 "field position must not be zero");
	if (number < 0)
		number += (int64_t)span_count(text, separator) + 2;
	struct span field = { text.data, 0 };
	while (number-- > 0)
		if (!span_split(&text, separator, &field) && number)
			return GIVE(text_of(""));
	return GIVE(span_text(field));
}

TEXT_KERNEL(split_part, struct text,
	    field_of(text, text_arg(call, 1, i), integer_arg(call, 2, i), out, err))

static bool field_is_safe(const struct expr *call)
{
	int64_t number = 0;
	return constant_integer(call->args[2], &number) && number;
}

#define TEXT TYPE_TEXT
#define INT TYPE_INT4

/* clang-format off */
#define TEXT_OR_BYTEA_ROWS(T) \
	{ "length", INT, { T }, 0, length }, \
	{ "octet_length", INT, { T }, 0, octet_length }, \
	{ "bit_length", INT, { T }, 0, bit_length }, \
	{ "substring", T, { T, INT }, 0, substring_from }, \
	{ "substring", T, { T, INT, INT }, FUNCTION_RAISES, substring, .cannot_raise = length_is_safe }, \
	{ "substr", T, { T, INT }, 0, substring_from }, \
	{ "substr", T, { T, INT, INT }, FUNCTION_RAISES, substring, .cannot_raise = length_is_safe }, \
	{ "overlay", T, { T, T, INT }, FUNCTION_RAISES, .scalar = overlay }, \
	{ "overlay", T, { T, T, INT, INT }, FUNCTION_RAISES, .scalar = overlay }, \
	{ "position", INT, { T, T }, 0, position }, \
	{ "btrim", T, { T, T }, 0, btrim }, \
	{ "ltrim", T, { T, T }, 0, ltrim }, \
	{ "rtrim", T, { T, T }, 0, rtrim }
/* clang-format on */

static const struct function rows[] = {
	TEXT_OR_BYTEA_ROWS(TEXT),
	TEXT_OR_BYTEA_ROWS(TYPE_BYTEA),
	{ "length", INT, { TYPE_BPCHAR }, 0, bpchar_length },
	{ "char_length", INT, { TEXT }, 0, length },
	{ "char_length", INT, { TYPE_BPCHAR }, 0, bpchar_length },
	{ "character_length", INT, { TEXT }, 0, length },
	{ "character_length", INT, { TYPE_BPCHAR }, 0, bpchar_length },
	{ "octet_length", INT, { TYPE_BPCHAR }, 0, octet_length },
	{ "ascii", INT, { TEXT }, 0, ascii },
	{ "left", TEXT, { TEXT, INT }, 0, left },
	{ "right", TEXT, { TEXT, INT }, 0, right },
	{ "strpos", INT, { TEXT, TEXT }, 0, position },
	{ "starts_with", TYPE_BOOL, { TEXT, TEXT }, 0, starts_with },
	{ "^@", TYPE_BOOL, { TEXT, TEXT }, 0, starts_with },
	{ "btrim", TEXT, { TEXT }, 0, btrim },
	{ "ltrim", TEXT, { TEXT }, 0, ltrim },
	{ "rtrim", TEXT, { TEXT }, 0, rtrim },
	{ "split_part",
	  TEXT,
	  { TEXT, TEXT, INT },
	  FUNCTION_RAISES,
	  split_part,
	  .cannot_raise = field_is_safe },
};

FUNCTION_TABLE(slice_functions, "Measuring and cutting strings", rows);
