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
function_kernel cast_by_printing, cast_by_parsing;

/* The listed cast, or else one by arrays' elements or by text.  False if there is none. */
bool cast_find(struct type from, struct type to, struct cast *out);
/* True if the cast's result has yet to be rounded, cut or padded to the target's modifier. */
bool cast_needs_fit(struct type from, struct type to);
/* Does that, to a vector of any form. */
bool cast_fit(struct arena *arena, const struct expr_env *env, struct type type,
	      struct vector *vector, size_t count, struct error *err);

/* regclass and its kin: an oid that prints as a name. */
static inline bool type_is_object_name(struct type type)
{
	return type.id >= TYPE_REGCLASS && type.id <= TYPE_REGROLE;
}

#endif
