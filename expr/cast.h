/* expr/cast.h: the table of casts. */
#ifndef EXPR_CAST_H
#define EXPR_CAST_H

#include "expr/resolve.h"

/*
 * A cast that is more than printing and parsing, which are always there to and from text.  The
 * target's modifier is applied afterwards, by its codec.  With neither a kernel nor a scalar,
 * the value stays as it is.
 */
struct cast {
	uint8_t from; /* enum type_id */
	uint8_t to;
	enum coercion how;
	unsigned flags; /* enum function_flag */
	function_kernel *kernel;
	function_scalar *scalar;
};

/* Each ends with a row of zeros. */
extern const struct cast number_casts[], string_casts[], time_casts[], json_casts[];

/* The kernel of a cast from one type of array to another, element by element (expr/array/). */
function_kernel array_cast;

#endif
