/*
 * planner/cost/key_offer.h: dynamic filters, as the planner weighs them.  A join offers the keys of
 * its build side to all that lies beneath its probe side: rows with other values in that column
 * will be dropped, so a scan may leave them out.  Costing and placing follow the same routes.
 */
#ifndef PLANNER_COST_KEY_OFFER_H
#define PLANNER_COST_KEY_OFFER_H

#include "planner/optimizer.h"

#define MAX_KEY_OFFERS 6

struct key_offer {
	const struct column *column;
	double keys;
	double domain; /* of how many possible values */
	double wait;   /* the cost of the work that finds the keys */
	bool null_matches;
	bool far;	      /* it has passed a node whose work it would save */
	bool no_index;	      /* for costing: as if the source had none on the column */
	struct join_key *key; /* while placing: the key that it stands for */
};

struct key_offers {
	int count;
	int depth; /* how many joins they have passed */
	struct key_offer items[MAX_KEY_OFFERS];
};

/* Keeps the most selective if there are too many. */
void key_offers_add(struct key_offers *offers, const struct key_offer *offer);
/* The rows of the node that pass all the offers. */
double rows_with_keys(const struct plan *plan, const struct key_offers *offers);

/*
 * The offers as they apply to one input of the node.  At a join an offer also crosses to an equal
 * column; inside a request, where each is written out, it goes `once`, to the better of the two,
 * and also into a grouped subquery, where the source would not carry it itself.
 */
struct key_offers key_offers_pass(const struct value *params, const struct plan *plan, int input,
				  const struct key_offers *offers, bool once);
/* True if the offer, passed `once`, arrives at a table. */
bool key_offer_reaches_table(const struct value *params, const struct plan *plan,
			     const struct key_offer *offer);
/*
 * What one condition of a join offers to input `to`, given the offers that the other input gets.
 * False if it is no equality on a column of that input, or rows without a match are needed.
 */
bool key_offer_of(const struct value *params, const struct plan *join, int to,
		  const struct expr *condition, const struct key_offers *other_offers,
		  struct key_offer *out);

/*
 * An offer needs keys of its column's own type.  So to each condition such as `id::text = code`,
 * with id from input `to`, this adds the implied `id = try_cast(code)`.
 */
void add_uncast_keys(struct arena *arena, struct plan *join, int to);

#endif
