/* planner/parse.h: SQL text to syntax trees, within limits of size and depth. */
#ifndef PLANNER_PARSE_H
#define PLANNER_PARSE_H

#include <pg_query/pg_query.pb-c.h>

#include "core/list.h"

#define STATEMENT_MAX_BYTES ((size_t)16 << 20)
/* Parse, plan and run on long-lived threads with a stack of this size. */
#define STATEMENT_STACK_BYTES ((size_t)64 << 20)

struct statement {
	const char *text; /* the user's whole text, which all locations in the tree point into */
	int start;	  /* this statement's part of it */
	int length;
	const PgQuery__Node *node;
};

struct statement_list LIST(struct statement);

/*
 * Parses any number of statements; `text` must outlive them.  Presto's SHOW CATALOGS, SHOW
 * TABLES, DESCRIBE and the like come back as queries, and USE as a SET of search_path.
 */
bool parse_sql(struct arena *arena, const char *text, size_t length, struct statement_list *out,
	       struct error *err);

#endif
