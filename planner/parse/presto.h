/* planner/parse/presto.h: Presto's extra syntax, as edits that turn it into PostgreSQL's. */
#ifndef PLANNER_PARSE_PRESTO_H
#define PLANNER_PARSE_PRESTO_H

#include "core/list.h"

/* USE a.b becomes a SET of this name to 'a', 'b'. */
#define USE_SETTING "USE"

/* Replaces `length` bytes of the user's text. */
struct edit {
	int start;
	int length;
	const char *text;
};

/* In the order of the text. */
struct edit_list LIST(struct edit);

/*
 * SHOW and DESCRIBE become queries, USE a SET, and REBUILD INDEX and UPDATE INDEX a REINDEX.
 * TRY_CAST becomes CAST, which the binder knows by the text before its location.
 */
struct edit_list presto_edits(struct arena *arena, const char *text, int length);
/* Adds an alias after the subquery in FROM that opens at `location`.  False if none does. */
bool presto_add_alias(struct arena *arena, const char *text, int length, int location,
		      struct edit_list *edits);
/* Adds a hint to a syntax error that comes of a spelling of Presto's, or of another dialect's. */
void presto_hint(const char *text, int length, struct error *err);

#endif
