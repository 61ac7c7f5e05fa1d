/* pushdown/guard.h: the conditions under which a row of a dialect's table is exact. */
#ifndef PUSHDOWN_GUARD_H
#define PUSHDOWN_GUARD_H

#include "pushdown/dialect.h"

/* Arithmetic whose operands are too short to overflow, here or at the source. */
dialect_guard guard_addition, guard_product, guard_negation, guard_total;
/* Division by a constant that is neither 0 nor -1. */
dialect_guard guard_divisor;
/* Rounding to a whole number, and to a constant number of places that the operand has. */
dialect_guard guard_whole, guard_places;
/* Always applies; the result is a part of a date. */
dialect_guard guard_date_part;

/* Two texts that are not long. */
dialect_guard guard_concatenation;
/* The second operand is a constant: at least 0, or for a position at least 1. */
dialect_guard guard_count, guard_position;
/* A position, and then a count. */
dialect_guard guard_substring;
/* A constant LIKE pattern that cannot raise; and one without `_`, which can match bytes. */
dialect_guard guard_pattern, guard_byte_pattern;
/* A constant regular expression that gives no character by its number. */
dialect_guard guard_regex;

#endif
