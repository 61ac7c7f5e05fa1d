/* expr/number/numeric_kernels.h: work on whole numeric vectors, in their integer forms. */
#ifndef EXPR_NUMBER_NUMERIC_KERNELS_H
#define EXPR_NUMBER_NUMERIC_KERNELS_H

#include "core/numeric_math.h"
#include "expr/function.h"

/* Calls the operator for each row of the two arguments, or of the only one twice. */
bool numeric_each_pair(struct call *call, numeric_operator *apply, struct error *err);
/* These two change a vector of any form to a flat one, or return false if it is not narrow. */
bool numeric_round_narrow(struct arena *arena, struct vector *vector, size_t count, int scale,
			  enum rounding rounding);
/* Also false if a value is past the type's precision. */
bool numeric_fit_narrow(struct arena *arena, struct type type, struct vector *vector, size_t count);

#endif
