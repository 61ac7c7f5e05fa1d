/* gateway/session/syntax.h: the parts of syntax trees that several statements read. */
#ifndef GATEWAY_SESSION_SYNTAX_H
#define GATEWAY_SESSION_SYNTAX_H

#include "planner/bind/node.h"
#include "planner/parse.h"

#define OBJECT(name) PG_QUERY__OBJECT_TYPE__OBJECT_##name
#define ALTER(name) PG_QUERY__ALTER_TABLE_TYPE__AT_##name
#define CASCADES(node) ((node)->behavior == PG_QUERY__DROP_BEHAVIOR__DROP_CASCADE)

/* A constant or a word as text; NULL for any other node. */
const char *node_text(struct arena *arena, const PgQuery__Node *node);
/* A dotted name as catalog, schema and object; empty where they were left out. */
bool node_name_parts(const PgQuery__List *parts, const char *out[3], struct error *err);
/* The same for a table's name in the statement. */
bool node_table_name(const struct statement *statement, const PgQuery__List *parts,
		     struct table_name *out, struct error *err);
/* An option without a value is true. */
bool option_boolean(struct arena *arena, const PgQuery__DefElem *option, bool *out,
		    struct error *err);

#endif
