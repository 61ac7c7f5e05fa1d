/* gateway/materialized/target.h: finds the materialized view that a statement makes or changes. */
#ifndef GATEWAY_MATERIALIZED_TARGET_H
#define GATEWAY_MATERIALIZED_TARGET_H

#include "gateway/session/write/write.h"

/* Fails unless it is one, and is the user's. */
const struct table *materialized_find(struct portal *portal, const struct table_name *name,
				      struct error *err);
/* The same view as it is now, in the catalog through which the transaction changes it. */
const struct table *materialized_enter(struct portal *portal, const struct table *view,
				       struct error *err);
bool materialized_drop(struct portal *portal, const struct table *view, struct error *err);
/* As write_new_table.  A name that does not lead to a store lands beside the plain views. */
bool materialized_new(struct portal *portal, const PgQuery__RangeVar *name, bool may_exist,
		      struct table **out, struct error *err);

#endif
