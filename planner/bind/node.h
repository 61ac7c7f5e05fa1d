/* planner/bind/node.h: short ways to read libpg_query's syntax trees. */
#ifndef PLANNER_BIND_NODE_H
#define PLANNER_BIND_NODE_H

#include <pg_query/pg_query.pb-c.h>

#include "catalog/names.h"

#define NODE_KIND(kind) PG_QUERY__NODE__NODE_##kind
#define NODE_IS(node, kind) ((node)->node_case == NODE_KIND(kind))

struct nodes {
	PgQuery__Node *const *items;
	int count;
};

/* A message's repeated field. */
#define NODES(message, field) ((struct nodes){ (message)->field, (int)(message)->n_##field })

/* False for a part that was left out, which a list holds as an empty node. */
static inline bool node_given(const PgQuery__Node *node)
{
	return node && node->node_case != PG_QUERY__NODE__NODE__NOT_SET;
}

/* The last part of a dotted name. */
static inline const char *nodes_last_name(struct nodes name)
{
	return name.items[name.count - 1]->string->sval;
}

/* Where the node's text begins; -1 if it has none.  Walks the whole node, so is for errors. */
int node_location(const PgQuery__Node *node);
bool node_is_integer(const PgQuery__Node *node, int *value);
/* Parts joined by dots, as in an error message. */
const char *nodes_dotted(struct arena *arena, struct nodes name);
/* True if the name of a function or type has no schema, or one of the system. */
bool is_built_in(struct nodes name);
/* The name of a result column that was given none. */
const char *node_column_name(const PgQuery__Node *node);

#endif
