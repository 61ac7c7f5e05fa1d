/* expr/number/family.c: the tables of number functions. */
#include "expr/number/number.h"

const struct function_table *const number_family[] = {
	&integer_functions,
	&float_operators,
	&float_functions,
	&trigonometric_functions,
	&numeric_operators,
	&numeric_functions,
	&numeric_exponentials,
	&number_format_functions,
	&series_functions,
	&random_functions,
	NULL,
};
