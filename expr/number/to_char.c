/* expr/number/to_char.c: writes a number by a picture, in the C locale. */
#include <float.h>
#include <limits.h>

#include "core/numeric_big.h"
#include "core/scan.h"
#include "expr/number/picture.h"

/* A place is a digit or the point of the picture. */
struct writer {
	const struct picture *picture;
	struct buffer out;
	const char *digits; /* with their point and no sign; #s if they do not fit */
	const char *next;
	const char *last_kept; /* with FM, the last of the digits to write; else NULL */
	int whole;
	int decimals;
	int unused; /* places before the first digit */
	int place;
	int places; /* after so many comes a closing sign */
	bool negative;
	bool padded;
	bool sign_pending;
	bool sign_trails;
	bool brackets;
	bool after_digit;
};

static const char *numeric_string(struct arena *arena, const struct numeric *number)
{
	struct buffer text = { 0 };
	numeric_print(number, &text);
	return buffer_finish(&text, arena);
}

/* number * 10^places, to so many decimals. */
static struct numeric shifted(struct arena *arena, const struct numeric *number, int places,
			      int decimals)
{
	if (number->kind || !places)
		return numeric_round(arena, number, decimals, ROUND_NEAREST);
	mpz_t big;
	numeric_scaled(big, number, number->scale);
	big_shift(big, places + decimals - number->scale, ROUND_NEAREST);
	return numeric_take(arena, big, decimals);
}

static const char *hashes(struct arena *arena, int whole, int decimals)
{
	size_t length = (size_t)whole + 1 + (size_t)decimals;
	char *text = memset(arena_zalloc(arena, length + 1), '#', length);
	text[whole] = '.';
	return text;
}

static const char *scientific(struct arena *arena, const struct picture *picture, struct type type,
			      const struct value *value)
{
	const struct numeric *number = &value->numeric;
	bool floating = type_is_float(type);
	if (floating ? !isfinite(value->real) : number->kind)
		return arena_printf(arena, " %s",
				    hashes(arena, picture->whole, picture->decimals + 4));
	if (floating)
		return arena_printf(arena, "% .*e", picture->decimals, value->real);
	int exponent = numeric_sign(number) ? numeric_digits(number) - number->scale - 1 : 0;
	struct numeric leading = shifted(arena, number, -exponent, picture->decimals);
	return arena_printf(arena, "%s%se%+03d", numeric_sign(number) < 0 ? "" : " ",
			    numeric_string(arena, &leading), exponent);
}

static const char *roman(struct arena *arena, double value)
{
	static const struct {
		int worth;
		const char *numeral;
	} numerals[] = { { 1000, "M" }, { 900, "CM" }, { 500, "D" }, { 400, "CD" }, { 100, "C" },
			 { 90, "XC" },	{ 50, "L" },   { 40, "XL" }, { 10, "X" },   { 9, "IX" },
			 { 5, "V" },	{ 4, "IV" },   { 1, "I" } };
	if (!(value >= 1 && value <= 3999))
		return "###############";
	struct buffer text = { 0 };
	for (int i = 0, left = (int)value; left; i++)
		for (; left >= numerals[i].worth; left -= numerals[i].worth)
			buffer_puts(&text, numerals[i].numeral);
	return buffer_finish(&text, arena);
}

/* A float shows no more digits than its type is sure of. */
static const char *rounded_digits(struct arena *arena, struct writer *w, struct type type,
				  const struct value *value)
{
	int shift = w->picture->shift;
	if (!type_is_float(type)) {
		struct numeric number = shifted(arena, &value->numeric, shift, w->decimals);
		return numeric_string(arena, &number);
	}
	bool single = type.id == TYPE_FLOAT4;
	double real = value->real * pow(10, shift);
	real = single ? (float)real : real;
	const char *word = isnan(real) ? "NaN" : real < 0 ? "-Infinity" : "Infinity";
	int whole = (int)strlen(isfinite(real) ? arena_printf(arena, "%.0f", fabs(real))
					       : word + (real < 0));
	w->decimals = MAX(MIN(w->decimals, (single ? FLT_DIG : DBL_DIG) - whole), 0);
	return isfinite(real) ? arena_printf(arena, "%.*f", w->decimals, real) : word;
}

static void lay_out_digits(struct arena *arena, struct writer *w, const char *digits)
{
	w->negative = *digits == '-';
	digits += w->negative;
	int length = (int)strcspn(digits, ".");
	w->unused = MAX(w->whole - length, 0);
	w->next = w->digits = length > w->whole ? hashes(arena, w->whole, w->decimals) : digits;
	if (w->padded || !picture_has(w->picture, MARK_POINT) || !strchr(w->digits, '.'))
		return;
	const char *last = w->digits + strlen(w->digits) - 1;
	while (*last == '0' && last - w->digits > w->picture->zeros_end - w->unused)
		last--;
	w->last_kept = last;
}

static void lay_out_sign(struct writer *w)
{
	const struct picture *picture = w->picture;
	bool anchored = picture_has(picture, MARK_SIGN), shown = w->negative || w->padded;
	bool placed = picture_has(picture, MARK_PLUS) || picture_has(picture, MARK_MINUS);
	w->sign_pending = placed ? !picture_has(picture, MARK_MINUS) : shown || anchored;
	w->brackets = picture_has(picture, MARK_BRACKETS) && (placed || shown);
	w->sign_trails = anchored && (picture->before_sign < 0 || picture->before_sign == w->whole);
	w->places = w->whole + w->decimals + picture_has(picture, MARK_POINT) -
		    (!w->sign_pending && !w->unused);
}

static void put_unless_unpadded(struct writer *w, bool wanted, char c)
{
	if (wanted || w->padded)
		buffer_putc(&w->out, (char)(wanted ? c : ' '));
}

static void put_leading_sign(struct writer *w)
{
	if (picture_has(w->picture, MARK_SIGN))
		buffer_putc(&w->out, w->negative ? '-' : '+');
	else
		put_unless_unpadded(w, w->negative, w->brackets ? '<' : '-');
	w->sign_pending = false;
}

static void put_place(struct writer *w, enum mark mark)
{
	int first_zero = w->picture->first_zero;
	bool whole_number = w->last_kept && *w->last_kept == '.';
	/* The zero of 0.5 is left out, unless the picture asks for zeros. */
	bool bare_zero =
		first_zero == INT_MAX && w->next == w->digits && *w->next == '0' && w->decimals;
	if (w->sign_pending && !w->sign_trails && w->place >= MIN(w->unused, first_zero) &&
	    (!bare_zero || whole_number))
		put_leading_sign(w);
	w->after_digit = false;
	if (w->place < w->unused) {
		w->after_digit = w->place >= first_zero;
		put_unless_unpadded(w, w->after_digit, '0');
	} else {
		if (bare_zero) {
			put_unless_unpadded(w, whole_number, '0');
		} else if (!w->last_kept || w->next <= w->last_kept || mark == MARK_ZERO) {
			buffer_putc(&w->out, *w->next);
			w->after_digit = *w->next != '.';
		}
		w->next += *w->next != 0;
	}
	if (++w->place != w->places || w->last_kept == w->next)
		return;
	if (w->brackets && !w->sign_pending)
		buffer_putc(&w->out, w->negative ? '>' : ' ');
	else if (w->sign_trails)
		buffer_putc(&w->out, w->negative ? '-' : '+');
}

/* In small letters if its keyword is. */
static void put_cased(struct writer *w, const struct picture_item *item, const char *capitals)
{
	for (const char *c = capitals; *c; c++)
		buffer_putc(&w->out, (char)(*c | (*item->text.data & ' ')));
}

static const char *ordinal_suffix(const char *digits)
{
	static const char *const suffixes[] = { "TH", "ST", "ND", "RD" };
	const char *last = digits + strlen(digits) - 1;
	bool teen = last > digits && last[-1] == '1';
	return suffixes[!teen && *last > '0' && *last <= '3' ? *last - '0' : 0];
}

static void put_item(struct writer *w, const struct picture_item *item)
{
	enum { ROMAN_WIDTH = 15 };
	enum mark mark = item->mark;
	bool is_roman = picture_has(w->picture, MARK_ROMAN);
	if (mark == MARK_TEXT) {
		buffer_append(&w->out, item->text.data, item->text.length);
	} else if (mark <= MARK_POINT && !is_roman) {
		put_place(w, mark);
	} else if (mark == MARK_GROUP) {
		put_unless_unpadded(w, w->after_digit, ',');
	} else if (mark == MARK_CURRENCY) {
		buffer_putc(&w->out, ' ');
	} else if (mark >= MARK_MINUS && mark <= MARK_EITHER) {
		put_unless_unpadded(w, mark != (w->negative ? MARK_PLUS : MARK_MINUS),
				    w->negative ? '-' : '+');
	} else if (mark == MARK_ROMAN) {
		buffer_printf(&w->out, "%*s", w->padded ? ROMAN_WIDTH - (int)strlen(w->digits) : 0,
			      "");
		put_cased(w, item, w->digits);
	} else if (mark == MARK_ORDINAL && scan_is_digit(*w->digits) && !w->negative &&
		   !picture_has(w->picture, MARK_POINT)) {
		put_cased(w, item, ordinal_suffix(w->digits));
	}
}

bool number_to_char(struct call *call, const struct value *args, struct value *result,
		    struct error *err)
{
	const struct picture *picture = picture_of(call, &args[1].text, err);
	if (!picture)
		return false;
	struct arena *arena = call->arena;
	struct type type = call->args[0].type;
	struct value value = args[0];
	if (type_is_integer(type))
		value.numeric = numeric_make(args[0].integer, 0);
	if (picture_has(picture, MARK_EXPONENT)) {
		if (type.id == TYPE_INT4) {
			type = type_of(TYPE_FLOAT8);
			value.real = (double)args[0].integer;
		}
		result->text = text_of(scientific(arena, picture, type, &value));
		return true;
	}
	struct writer w = { picture, .whole = picture->whole + picture->shift,
			    .decimals = picture->decimals,
			    .padded = !picture_has(picture, MARK_NO_PADDING) };
	if (picture_has(picture, MARK_ROMAN)) {
		w.digits = roman(arena, type_is_float(type)
						? rint(value.real)
						: round(numeric_to_double(&value.numeric)));
	} else {
		lay_out_digits(arena, &w, rounded_digits(arena, &w, type, &value));
		lay_out_sign(&w);
	}
	LIST_EACH(item, &picture->items)
		put_item(&w, item);
	/* As in PostgreSQL, the result ends at the first place for which there was no digit. */
	w.out.length = strlen(buffer_string(&w.out));
	return text_from_buffer(call, &w.out, &result->text, err);
}
