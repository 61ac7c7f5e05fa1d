/*
 * planner/parameters.h: the values that a plan takes at the start of each run, so that it can
 * be cached.  The first come from the statement's literals and arguments; the rest are computed
 * from those and from the clock, as `now() - interval '1 day'` is.
 */
#ifndef PLANNER_PARAMETERS_H
#define PLANNER_PARAMETERS_H

#include "catalog/catalog.h"

struct parameter {
	struct type type;
	struct expr *formula; /* NULL if the value comes with the statement */
};

/* The planner may read the values for its estimates; for anything else it adds a guard. */
struct parameters {
	struct expr_env env; /* its `params` are the `values` */
	struct LIST(struct parameter) slots;
	struct LIST(struct value) values;
	struct expr_list guards;		/* the plan holds only while these are true */
	struct LIST(struct catalog *) catalogs; /* those that the statement reads */
	bool single_use;			/* the plan holds only for this run */
};

/* A new parameter; or a constant if it is NULL or a source cannot take it, and then single_use. */
struct expr *parameters_add(struct parameters *parameters, struct arena *arena, struct type type,
			    struct expr *formula, const struct value *value);
/* An expression that reads no column as a constant or a parameter; NULL if it fails. */
struct expr *parameters_reduce(struct parameters *parameters, struct arena *arena,
			       struct expr *expr);
/* Evaluates a condition that reads no column, and guards that it stays as it is. */
bool parameters_decide(struct parameters *parameters, struct arena *arena, struct expr *condition);
/* For another run: computes the rest of the `values`.  False if the plan does not hold. */
bool parameters_renew(const struct parameters *parameters, struct arena *arena,
		      const struct expr_env *env, struct value *values);

/* The present value of a constant or a parameter; NULL for any other expression. */
static inline const struct value *known_value(const struct value *params, const struct expr *expr)
{
	if (expr->kind == EXPR_PARAM)
		return &params[expr->param];
	return expr->kind == EXPR_CONST ? &expr->value : NULL;
}

static inline bool expr_is_known(const struct expr *expr)
{
	return expr->kind == EXPR_CONST || expr->kind == EXPR_PARAM;
}

#endif
