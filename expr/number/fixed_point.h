/*
 * expr/number/fixed_point.h: roots, exponentials and logarithms of finite numbers in 128 bits.
 * Each rounds to `scale` decimals, or returns false if it cannot be sure of them all.
 */
#ifndef EXPR_NUMBER_FIXED_POINT_H
#define EXPR_NUMBER_FIXED_POINT_H

#include "core/numeric.h"

/* For a number that is not negative. */
bool fixed_sqrt(const struct numeric *number, int scale, struct numeric *out);
bool fixed_exp(const struct numeric *number, int scale, struct numeric *out);
/* For a positive number. */
bool fixed_ln(const struct numeric *number, int scale, struct numeric *out);

#endif
