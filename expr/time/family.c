/* expr/time/family.c: the tables of date and time functions. */
#include "expr/time/kernel.h"

const struct function_table *const time_family[] = {
	&time_operators,	&time_functions,
	&extract_functions,	&truncate_functions,
	&make_time_functions,	&period_functions,
	&time_zone_functions,	&time_format_functions,
	&presto_time_functions, NULL,
};
