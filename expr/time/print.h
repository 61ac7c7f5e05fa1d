/* expr/time/print.h: the text forms of dates, times and intervals. */
#ifndef EXPR_TIME_PRINT_H
#define EXPR_TIME_PRINT_H

#include "expr/env.h"
#include "expr/time/datetime.h"

/* Each of these writes at most this much, without a terminator, and returns the end. */
#define MAX_PRINTED_TIME 128

/* At least `width` digits. */
char *print_digits(char *out, uint64_t value, int width);
/* A point and up to six digits, unless they are all 0. */
char *print_fraction(char *out, int micros);
/* +hh[:mm[:ss]]; with `minutes`, at least +hh:mm. */
char *print_offset(char *out, int32_t offset, bool minutes);

char *print_date(char *out, const struct expr_env *env, int64_t date);
char *print_time(char *out, int64_t time);
char *print_timestamp(char *out, const struct expr_env *env, int64_t timestamp, bool zoned);
/* As XML Schema and JSON have it: 2001-02-03T04:05:06+07:00. */
char *print_xsd_timestamp(char *out, const struct expr_env *env, int64_t timestamp, bool zoned);
char *print_interval(char *out, enum interval_style style, const struct interval *interval);

static inline char *print_string(char *out, const char *string)
{
	return mempcpy(out, string, strlen(string));
}

#endif
