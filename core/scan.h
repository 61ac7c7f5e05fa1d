/* core/scan.h: the first steps of reading a value from its text form. */
#ifndef CORE_SCAN_H
#define CORE_SCAN_H

#include "core/error.h"

static inline bool scan_is_space(char c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline bool scan_is_digit(char c)
{
	return c >= '0' && c <= '9';
}

/* -1 if it is not a hexadecimal digit. */
static inline int scan_hex_digit(char c)
{
	if (scan_is_digit(c))
		return c - '0';
	c |= 'a' - 'A';
	return c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

/* Drops white space from both ends. */
static inline void scan_trim(const char **start, const char **end)
{
	while (*start < *end && scan_is_space(**start))
		++*start;
	while (*start < *end && scan_is_space((*end)[-1]))
		--*end;
}

/* Steps over a sign, if there is one.  True for a minus. */
static inline bool scan_sign(const char **next, const char *end)
{
	if (*next == end || (**next != '-' && **next != '+'))
		return false;
	return *(*next)++ == '-';
}

/* A number such as -1.5e3, which is coefficient / 10^scale. */
struct decimal_scan {
	uint128 coefficient; /* if it has at most 38 digits */
	int64_t scale;
	int64_t digits;	   /* in the coefficient, without leading zeros */
	const char *start; /* of the digits and the point */
	const char *end;
	bool negative;
};

/* False unless all of the input is such a number. */
bool scan_decimal(const char *next, const char *end, struct decimal_scan *scan);
/* Fails with "invalid input syntax for type ...". */
bool scan_invalid(const char *type_name, const char *data, size_t length, struct error *err);

#endif
