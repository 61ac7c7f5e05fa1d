/* planner/nodes.h: makes the nodes and calls that the binder, the steps and the rules all add. */
#ifndef PLANNER_NODES_H
#define PLANNER_NODES_H

#include "core/plan.h"

/* New columns with the same types and names. */
struct column_list columns_like(struct plan_builder *builder, const struct column_list *like);
/* A PLAN_TABLE with all of the table's columns. */
struct plan *plan_read_table(struct plan_builder *builder, const struct table *table,
			     const char *alias);
struct plan *sort_plan_new(struct plan_builder *builder, struct plan *input,
			   const struct sort_key_list *keys);
struct plan *limit_new(struct plan_builder *builder, struct plan *input, int64_t rows);
/* A project that keeps the input's columns, and gives the others among `columns` this value. */
struct plan *plan_fill(struct plan_builder *builder, struct plan *input,
		       const struct column_list *columns, struct value value);
/* Has an aggregate group by the key, unless it does already.  Gives the key's output. */
struct expr *aggregate_add_key(struct plan_builder *builder, struct plan *aggregate,
			       struct expr *key);
/* Has it call a function on `arg`, which may be NULL.  Gives the result, or NULL if none fits. */
struct expr *aggregate_add_call(struct plan_builder *builder, struct plan *aggregate,
				const char *name, struct expr *arg);

#endif
