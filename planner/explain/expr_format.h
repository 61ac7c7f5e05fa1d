/* planner/explain/expr_format.h: expressions as people read them in EXPLAIN; not SQL for any
 * source. */
#ifndef PLANNER_EXPLAIN_EXPR_FORMAT_H
#define PLANNER_EXPLAIN_EXPR_FORMAT_H

#include "core/plan.h"
#include "expr/env.h"

struct formatter {
	struct arena *arena;
	const struct expr_env *env; /* parameters are shown by their values */
	struct buffer out;
};

void format_expr(struct formatter *formatter, const struct expr *expr);
/* With `separator` between them. */
void format_exprs(struct formatter *formatter, const struct expr_list *exprs,
		  const char *separator);
void format_sort_keys(struct formatter *formatter, const struct sort_key_list *keys);
void format_calls(struct formatter *formatter, const struct plan_call_list *calls);

#endif
