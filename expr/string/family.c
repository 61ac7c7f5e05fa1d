/* expr/string/family.c: the tables of string functions. */
#include "expr/string/strings.h"

const struct function_table *const string_family[] = {
	&slice_functions, &build_functions, &case_functions, &like_functions, NULL,
};
