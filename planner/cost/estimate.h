/* planner/cost/estimate.h: guesses at numbers of rows and values.  Only speed depends on these. */
#ifndef PLANNER_COST_ESTIMATE_H
#define PLANNER_COST_ESTIMATE_H

#include "catalog/table.h"
#include "core/plan.h"

/* Of one output column, or of an expression over the outputs. */
struct value_estimate {
	double distinct; /* how many values there are, ... */
	double domain;	 /* ... as a random sample of how many */
	double null_fraction;
	double width;				    /* mean bytes */
	const struct plan *table;		    /* the PLAN_TABLE that it comes from, if any */
	const struct column_statistics *statistics; /* if that has any */
	const struct table_index *index;	    /* one of that table that begins with it */
};

/* In all of these, `params` are the present values of the statement's parameters. */
double table_rows(const struct table *table);
/* The node's `rows` must be set, and those of all beneath it. */
struct value_estimate estimate_column(const struct value *params, const struct plan *plan,
				      const struct column *column);
struct value_estimate estimate_expr(const struct value *params, const struct plan *plan,
				    const struct expr *expr);
/* How many of `distinct` values are left when `rows` rows are cut to a random `kept`. */
double distinct_after(double distinct, double rows, double kept);
/* The rows that the node gives, from those of its inputs. */
double estimate_rows(const struct value *params, const struct plan *plan);

/* The fraction of the input's rows that pass all the conditions (selectivity.c). */
double selectivity(const struct value *params, const struct plan *input,
		   struct expr *const *conditions, int count);
/* The same for just those that compare this column with known values, as an index can. */
double bounds_selectivity(const struct value *params, const struct value_estimate *estimate,
			  const struct column *column, const struct expr_list *conditions);

#endif
