/*
 * planner/materialized/match.h: finds the rows of a view's plan within those of a query's.  Both
 * plans are unnested but not yet simplified, and have no column in common.
 */
#ifndef PLANNER_MATERIALIZED_MATCH_H
#define PLANNER_MATERIALIZED_MATCH_H

#include "planner/optimizer.h"

/* A tree of projects, filters and inner joins, as the product of the other nodes beneath them. */
struct product {
	struct plan_list factors;
	struct expr_list conditions; /* in the order in which they are tested */
	struct column_list computed; /* the columns that its projects define, ... */
	struct expr_list formulas;   /* ... over those of the factors */
};

struct matcher {
	struct optimizer *optimizer;
	int steps;		/* that are left; then nothing matches any more */
	struct plan_list spent; /* reads of views, which no second view may make older still */
	const struct plan *recursions[2]; /* the view's and the query's that are being compared */
};

/* How a query's product follows from a view's. */
struct match {
	struct product view, query;
	struct column_list columns; /* of the view's factors, ... */
	struct expr_list twins;	    /* ... and those of the query's that have the same values */
	struct plan_list shared;    /* the query's factors that the view has, ... */
	struct plan_list others;    /* ... and the rest */
	struct expr_list residue;   /* the query's conditions that the view has not tested */
};

/* With `any_order`, sorts are left out. */
struct product product_of(struct arena *arena, struct plan *plan, bool any_order);
/* An expression over the product's output, as one over its factors. */
struct expr *product_expand(struct arena *arena, const struct product *product, struct expr *expr);

/* Completes a match of which `view` and `query` are set, if the view has all rows that count. */
bool match_products(struct matcher *matcher, struct match *match);
/* An expression over the output of the view's product, as one over the query's factors. */
struct expr *match_translate(struct arena *arena, const struct match *match, struct expr *expr);
/* The view's call that computes the same as one of the query's, over matched inputs; or NULL. */
const struct plan_call *match_find_call(struct arena *arena, const struct match *inputs,
					const struct plan_call_list *offered,
					const struct plan_call *wanted);

#endif
