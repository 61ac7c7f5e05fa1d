/*
 * expr/json/path_run.h: one run of a path.  Results flow depth first, from each node into its
 * next step, and at the end of the chain into a sink.  A step returns false to stop the flow:
 * after an error, which sets the run's outcome, or when the sink has had enough.
 */
#ifndef EXPR_JSON_PATH_RUN_H
#define EXPR_JSON_PATH_RUN_H

#include "expr/json/path.h"

struct path_sink {
	struct json_list *results;
	bool first_is_enough;
};

struct path_run {
	const struct path_query *query;
	struct path_sink sink;
	enum path_outcome outcome;
	bool lax;	     /* arrays are opened, and single values wrapped, as needed */
	bool forgiving;	     /* a step that does not apply gives nothing, rather than an error */
	struct json current; /* @ */
	int64_t last;	     /* of the innermost subscripted array */
	int depth;
	unsigned steps;
	struct error *err;
};

enum truth { TRUTH_FALSE, TRUTH_TRUE, TRUTH_UNKNOWN };

/* Passes a result of `node` on. */
bool path_emit(struct path_run *run, const struct path_node *node, struct json item);
/* Gathers all results of a chain; with `unwrap`, lax mode gives an array's elements. */
bool path_collect(struct path_run *run, const struct path_node *node, bool unwrap,
		  struct path_sink sink);
bool path_misfit(struct path_run *run, const char *sqlstate, const char *fmt, ...)
	PRINTF_LIKE(3, 4);

/* Only an outcome of PATH_FAILED survives this; a misfit makes the answer unknown. */
enum truth path_test(struct path_run *run, const struct path_node *predicate);
bool path_calculate(struct path_run *run, const struct path_node *node);
bool path_apply_method(struct path_run *run, const struct path_node *node, struct json item);

#endif
