/* expr/aggregate/tables.h: the function tables of this folder, one for each file. */
#ifndef EXPR_AGGREGATE_TABLES_H
#define EXPR_AGGREGATE_TABLES_H

#include "expr/aggregate/aggregate.h"

extern const struct function_table sum_aggregates, extreme_aggregates, logic_aggregates;
extern const struct function_table string_aggregates, statistical_aggregates;
extern const struct function_table ordered_set_aggregates, hypothetical_aggregates;
extern const struct function_table distinct_sketch_aggregates, quantile_sketch_aggregates;
extern const struct function_table window_functions;

#endif
