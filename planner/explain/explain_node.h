/* planner/explain/explain_node.h: what EXPLAIN says of one node, in either format. */
#ifndef PLANNER_EXPLAIN_EXPLAIN_NODE_H
#define PLANNER_EXPLAIN_EXPLAIN_NODE_H

#include "planner/explain/explain.h"

/* Several in a row may have one label. */
struct detail {
	const char *label;
	const char *text;
	bool repeats; /* so JSON gives an array, however many there are */
};

struct description {
	const char *kind;
	const char *subject; /* a scan's catalog, a join's kind, a shared plan's name; or NULL */
	const char *subject_label;
	struct LIST(struct detail) details;
};

/* `env` has the program's parameters. */
struct description describe_node(struct arena *arena, const struct plan *plan,
				 const struct expr_env *env, const struct explain_options *options);

#endif
