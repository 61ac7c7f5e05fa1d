/* core/scan.c: splits a decimal number into its parts. */
#include "core/scan.h"

static const char *scan_digits(const char *next, const char *end, struct decimal_scan *scan)
{
	if (!scan->digits)
		while (next < end && *next == '0')
			next++;
	const char *first = next;
	uint128 coefficient = scan->coefficient;
	for (; next < end && scan_is_digit(*next); next++)
		coefficient = coefficient * 10 + (unsigned)(*next - '0');
	scan->coefficient = coefficient;
	scan->digits += next - first;
	return next;
}

static bool scan_exponent(const char *next, const char *end, struct decimal_scan *scan)
{
	bool negative = scan_sign(&next, end);
	const char *first = next;
	int64_t exponent = 0;
	for (; next < end && scan_is_digit(*next); next++)
		exponent = MIN(exponent * 10 + (*next - '0'), INT32_MAX);
	scan->scale += negative ? exponent : -exponent;
	return next == end && next > first;
}

bool scan_decimal(const char *next, const char *end, struct decimal_scan *scan)
{
	*scan = (struct decimal_scan){ .negative = scan_sign(&next, end) };
	scan->start = next;
	next = scan_digits(next, end, scan);
	bool has_point = next < end && *next == '.';
	if (has_point) {
		const char *decimals = next + 1;
		next = scan_digits(decimals, end, scan);
		scan->scale = next - decimals;
	}
	scan->end = next;
	if (scan->end - scan->start == has_point)
		return false;
	return next == end ||
	       ((*next == 'e' || *next == 'E') && scan_exponent(next + 1, end, scan));
}

bool scan_invalid(const char *type_name, const char *data, size_t length, struct error *err)
{
	return error_set(err, SQLSTATE_INVALID_TEXT_REPRESENTATION,
			 "invalid input syntax for type %s: \"%.*s\"", type_name, (int)length,
			 data);
}
