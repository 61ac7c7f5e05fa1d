/*
 * planner/cost/cost.h: what an arranged plan costs, in nanoseconds, given the keys that joins above
 * it offer.  A subtree that has a site costs the less of pushing it and running its top here.
 */
#ifndef PLANNER_COST_COST_H
#define PLANNER_COST_COST_H

#include "planner/cost/key_offer.h"

/* With no offers, `offers` may be NULL. */
double plan_cost(const struct optimizer *optimizer, struct plan *plan,
		 const struct key_offers *offers);
/* True if the node, which has a site, is better pushed whole. */
bool worth_pushing(const struct optimizer *optimizer, struct plan *plan,
		   const struct key_offers *offers);

/* The input that a join builds from, should it run here. */
static inline int build_side(const struct plan *join)
{
	return !join->join.builds_left;
}

/* Roughly how many operations the node's own expressions take for a row. */
double plan_operations(const struct plan *plan);

/* These take a subtree with a site, as one request (request_cost.c). */
double request_cost(const struct optimizer *optimizer, struct plan *plan,
		    const struct key_offers *offers, struct key_offers *accepted);
/* How the source should use one of the accepted offers, for any number of actual keys. */
struct key_test request_key_test(const struct optimizer *optimizer, struct plan *plan,
				 const struct key_offers *accepted, int position);

#endif
