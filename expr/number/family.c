/* expr/number/family.c: the tables of number functions. */
#include "expr/number/number.h"

const struct function_table *const number_family[] = {
	&integer_functions,
	&float_operators,
	&numeric_operators,
	NULL,
};
