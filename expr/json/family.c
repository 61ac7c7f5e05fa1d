/* expr/json/family.c: the tables of JSON functions. */
#include "expr/json/internal.h"

const struct function_table *const json_family[] = {
	&json_access_functions, &jsonb_search_functions,
	&json_build_functions,	&jsonb_edit_functions,
	&json_row_functions,	&jsonb_path_functions,
	&json_aggregates,	NULL,
};
