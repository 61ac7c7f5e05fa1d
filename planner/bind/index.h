/* planner/bind/index.h: settles what a CREATE INDEX names. */
#ifndef PLANNER_BIND_INDEX_H
#define PLANNER_BIND_INDEX_H

#include "catalog/indexes.h"
#include "planner/bind.h"

struct bound_index {
	const struct table *table; /* its source has a keeper, and the user may read all of it */
	struct index_definition index;
	const struct plan *rows; /* as in struct index_request */
};

bool bind_index(struct arena *arena, const struct name_scope *scope, const struct expr_env *env,
		const struct statement *statement, struct bound_index *out, struct error *err);

#endif
