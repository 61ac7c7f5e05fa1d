/* expr/number/to_number.c: reads a number by a picture, as leniently as PostgreSQL does. */
#include "core/scan.h"
#include "expr/number/picture.h"

struct reader {
	const struct picture *picture;
	const char *next; /* in the input, which has a terminator */
	char *number;	  /* a blank until the sign is known, and then the digits */
	size_t length;
	int digits;
	int decimals;
	bool after_point;
};

static bool is_sign(char c)
{
	return c == '-' || c == '+';
}

static void skip_decoration(struct reader *r, int characters)
{
	while (characters-- && !strchr("0123456789.,+-", *r->next))
		r->next += utf8_width(*r->next);
}

/* Stops on the last character that belongs to the place. */
static void read_place(struct reader *r, enum mark mark)
{
	const struct picture *picture = r->picture;
	r->next += *r->next == ' ';
	if (*r->number == ' ' && mark != MARK_POINT && !r->digits &&
	    (is_sign(*r->next) || (*r->next == '<' && picture_has(picture, MARK_BRACKETS))))
		*r->number = *r->next++ == '+' ? '+' : '-';
	bool digit = scan_is_digit(*r->next);
	bool point = *r->next == '.' && picture_has(picture, MARK_POINT) && !r->after_point;
	if (digit && r->after_point && r->decimals == picture->decimals)
		return;
	if (digit || point)
		r->number[r->length++] = *r->next;
	r->digits += digit;
	r->decimals += digit && r->after_point;
	r->after_point |= point;
	if (*r->number != ' ' || !r->digits)
		return;
	if (picture_has(picture, MARK_SIGN)) {
		if ((digit || point) && is_sign(r->next[1]))
			*r->number = *++r->next;
	} else if (is_sign(*r->next) &&
		   (picture_has(picture, MARK_PLUS) || picture_has(picture, MARK_MINUS))) {
		*r->number = *r->next;
	}
}

static void read_item(struct reader *r, enum mark mark)
{
	if (mark <= MARK_POINT) {
		if (mark != MARK_TEXT)
			read_place(r, mark);
		r->next += *r->next ? utf8_width(*r->next) : 0;
	} else if (mark == MARK_GROUP) {
		r->next += *r->next == ',' && !picture_has(r->picture, MARK_NO_PADDING);
	} else if (mark >= MARK_MINUS && mark <= MARK_EITHER) {
		if (is_sign(*r->next) && mark != (*r->next == '-' ? MARK_PLUS : MARK_MINUS))
			*r->number = *r->next++;
		else
			skip_decoration(r, 1);
	} else if (mark == MARK_CURRENCY) {
		skip_decoration(r, 1);
	} else if (mark == MARK_ORDINAL && !picture_has(r->picture, MARK_POINT) &&
		   *r->number != '-') {
		skip_decoration(r, 2);
	}
}

bool number_from_char(struct call *call, const struct value *args, struct value *result,
		      struct error *err)
{
	const struct picture *picture = picture_of(call, &args[1].text, err);
	result->null = !args[1].text.length;
	if (!picture || result->null)
		return picture;
	if (picture_has(picture, MARK_EXPONENT) || picture_has(picture, MARK_ROMAN))
		return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
				 "\"%s\" not supported for input",
				 picture_has(picture, MARK_ROMAN) ? "RN" : "EEEE");
	struct arena *arena = call->arena;
	struct reader r = { picture, text_to_string(arena, &args[0].text),
			    arena_alloc(arena, args[0].text.length + 1), 1 };
	*r.number = ' ';
	LIST_EACH(item, &picture->items)
		read_item(&r, item->mark);
	struct numeric *number = &result->numeric;
	if (!numeric_parse(arena, r.number, r.length, number, err) ||
	    !numeric_fit(arena, number, picture->whole + picture->shift + r.decimals, r.decimals,
			 err))
		return false;
	if (!picture_has(picture, MARK_SHIFT))
		return true;
	struct numeric factor = numeric_make(1, picture->shift);
	factor = numeric_round(arena, &factor, numeric_result_scale(0, 0), ROUND_NEAREST);
	return numeric_multiply(arena, number, &factor, number, err);
}
