/* expr/array/family.c: the tables of array and record functions. */
#include "expr/array/internal.h"

const struct function_table *const array_family[] = {
	&array_syntax, &array_functions, &array_search_functions, &array_row_functions, NULL,
};
