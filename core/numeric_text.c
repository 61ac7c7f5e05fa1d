/* core/numeric_text.c: reads and prints numerics. */
#include <stdlib.h>
#include <strings.h>

#include "core/numeric_big.h"
#include "core/scan.h"

static bool parse_special(const char *data, const char *end, struct numeric *out)
{
	static const struct {
		const char *word;
		enum numeric_kind kind;
	} specials[] = {
		{ "nan", NUMERIC_NAN },
		{ "infinity", NUMERIC_INFINITY },
		{ "+infinity", NUMERIC_INFINITY },
		{ "-infinity", NUMERIC_MINUS_INFINITY },
		{ "inf", NUMERIC_INFINITY },
		{ "+inf", NUMERIC_INFINITY },
		{ "-inf", NUMERIC_MINUS_INFINITY },
	};
	size_t length = (size_t)(end - data);
	for (size_t i = 0; i < ARRAY_SIZE(specials); i++) {
		if (strlen(specials[i].word) == length &&
		    !strncasecmp(data, specials[i].word, length)) {
			*out = numeric_special(specials[i].kind);
			return true;
		}
	}
	return false;
}

static struct numeric read_long(struct arena *arena, const struct decimal_scan *scan)
{
	char *digits = arena_alloc(arena, (size_t)(scan->end - scan->start) + 1), *next = digits;
	for (const char *c = scan->start; c < scan->end; c++)
		if (*c != '.')
			*next++ = *c;
	*next = 0;
	mpz_t coefficient;
	mpz_init_set_str(coefficient, digits, 10);
	if (scan->negative)
		mpz_neg(coefficient, coefficient);
	return numeric_take(arena, coefficient, (int)scan->scale);
}

bool numeric_parse(struct arena *arena, const char *data, size_t length, struct numeric *out,
		   struct error *err)
{
	const char *start = data, *end = data + length;
	scan_trim(&start, &end);
	struct decimal_scan scan;
	if (!scan_decimal(start, end, &scan))
		return parse_special(start, end, out) || scan_invalid("numeric", data, length, err);
	if (!scan.digits)
		scan.scale = MAX(scan.scale, 0);
	if (scan.scale > NUMERIC_MAX_SCALE || scan.digits - scan.scale > NUMERIC_MAX_DIGITS)
		return numeric_overflows(err);
	if (scan.digits > NUMERIC_WIDE_DIGITS || scan.scale < 0) {
		*out = read_long(arena, &scan);
		return true;
	}
	int128 coefficient = (int128)scan.coefficient;
	*out = numeric_make(scan.negative ? -coefficient : coefficient, (int)scan.scale);
	return true;
}

char *numeric_format(char *out, int128 coefficient, int scale)
{
	*out = '-';
	out += coefficient < 0;
	uint128 magnitude = int128_magnitude(coefficient);
	int count = MAX(decimal_digits(magnitude), scale + 1);
	char *end = out + count;
	if (magnitude >> 64) {
		uint64_t split = (uint64_t)numeric_powers[19];
		format_digits(end - 19, (uint64_t)(magnitude % split), 19);
		format_digits(out, (uint64_t)(magnitude / split), count - 19);
	} else {
		format_digits(out, (uint64_t)magnitude, count);
	}
	if (!scale)
		return end;
	char moved = '.';
	for (char *c = end - scale; c < end; c++) {
		char digit = *c;
		*c = moved;
		moved = digit;
	}
	*end = moved;
	return end + 1;
}

static void print_long(const struct numeric *number, struct buffer *out)
{
	struct numeric_view view;
	mpz_srcptr coefficient = numeric_view(number, &view);
	size_t scale = (size_t)number->scale;
	char *digits = buffer_reserve(out, mpz_sizeinbase(coefficient, 10) + scale + 4);
	if (!digits)
		return;
	mpz_get_str(digits, 10, coefficient);
	digits += *digits == '-';
	size_t count = strlen(digits);
	if (count <= scale) {
		memmove(digits + scale + 1 - count, digits, count);
		memset(digits, '0', scale + 1 - count);
		count = scale + 1;
	}
	if (scale) {
		memmove(digits + count - scale + 1, digits + count - scale, scale);
		digits[count++ - scale] = '.';
	}
	out->length = (size_t)(digits + count - out->data);
}

void numeric_print(const struct numeric *number, struct buffer *out)
{
	if (number->kind == NUMERIC_NAN) {
		buffer_puts(out, "NaN");
	} else if (number->kind) {
		buffer_puts(out, number->kind < 0 ? "-Infinity" : "Infinity");
	} else if (number->size || number->scale > NUMERIC_WIDE_DIGITS) {
		print_long(number, out);
	} else {
		char *room = buffer_reserve(out, NUMERIC_FORMAT_SIZE);
		if (room)
			out->length +=
				(size_t)(numeric_format(room, number->small, number->scale) - room);
	}
}
