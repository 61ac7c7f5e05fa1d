/* expr/number/picture.h: the number patterns of to_char and to_number, such as FM999,990.00. */
#ifndef EXPR_NUMBER_PICTURE_H
#define EXPR_NUMBER_PICTURE_H

#include "expr/number/number.h"
#include "expr/string/strings.h"

enum mark {
	MARK_TEXT, /* one character that stands for itself */
	MARK_NINE,
	MARK_ZERO,
	MARK_POINT,
	MARK_GROUP,
	MARK_CURRENCY,
	MARK_SIGN,	 /* S, which stays next to the digits */
	MARK_MINUS,	 /* MI */
	MARK_PLUS,	 /* PL */
	MARK_EITHER,	 /* SG */
	MARK_BRACKETS,	 /* PR */
	MARK_ORDINAL,	 /* TH */
	MARK_ROMAN,	 /* RN */
	MARK_SHIFT,	 /* V */
	MARK_EXPONENT,	 /* EEEE */
	MARK_NO_PADDING, /* FM */
	MARK_IGNORED,
};

struct picture_item {
	enum mark mark;
	struct span text;
};

struct picture {
	struct LIST(struct picture_item) items;
	unsigned marks; /* a bit for each that occurs */
	int whole;	/* digits before the point */
	int decimals;
	int shift;	 /* digits after V */
	int first_zero;	 /* the digits before a first 0 that is before the point; else INT_MAX */
	int zeros_end;	 /* the digits up to and including the last 0 */
	int before_sign; /* the digits before S; -1 if it is after the point */
};

#define MARK_BIT(mark) (1U << (mark))

static inline bool picture_has(const struct picture *picture, enum mark mark)
{
	return picture->marks & MARK_BIT(mark);
}

/* Kept in the call's state for as long as the text repeats. */
const struct picture *picture_of(struct call *call, const struct text *text, struct error *err);

function_scalar number_to_char, number_from_char;

#endif
