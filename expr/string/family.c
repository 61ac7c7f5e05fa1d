/* expr/string/family.c: the tables of string functions. */
#include "expr/string/strings.h"

const struct function_table *const string_family[] = {
	&slice_functions,    &build_functions,
	&case_functions,     &split_functions,
	&like_functions,     &regex_functions,
	&format_functions,   &quote_functions,
	&encoding_functions, &charset_functions,
	&digest_functions,   &jenkins_functions,
	&unicode_functions,  NULL,
};
