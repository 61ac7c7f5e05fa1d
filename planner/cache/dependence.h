/* planner/cache/dependence.h: what an answer depends on besides the rows of its tables. */
#ifndef PLANNER_CACHE_DEPENDENCE_H
#define PLANNER_CACHE_DEPENDENCE_H

#include "planner/bind.h"

enum dependence {
	DEPENDS_ON_ROWS,
	DEPENDS_ON_SETTINGS, /* the time zone, and how values are printed and read */
	/* The clock, chance, the session, the gateway's own tables, or code that users wrote. */
	DEPENDS_ON_OCCASION,
};

enum dependence bound_query_dependence(struct arena *arena, const struct catalog_set *catalogs,
				       const struct bound_query *bound);
/* A hash of what its names meant: the queries of views, and the columns of tables. */
int64_t bound_query_basis(const struct bound_query *bound);

#endif
