/* planner/bind.h: turns a parsed query into a plan, with every name and type settled. */
#ifndef PLANNER_BIND_H
#define PLANNER_BIND_H

#include "catalog/names.h"
#include "expr/resolve.h"
#include "planner/parse.h"

struct result_column {
	const char *name;
	struct type type;
	const struct table *table; /* if it is a table's column as it stands, ... */
	int position;		   /* ... and which */
};

struct result_column_list LIST(struct result_column);

/* A name that was looked up, so that a cached plan can check that it still means the same. */
struct bound_table {
	struct table_name name;
	const struct table *table;
	int location; /* -1 inside a view */
};

struct bound_query {
	/*
	 * Its subqueries are joins, whose right inputs may still be correlated (planner/unnest.h).
	 * Its columns are the result's, in order.  Each use of a WITH query is a PLAN_SHARED.  A
	 * constant made from a literal has its location.
	 */
	struct plan *plan;
	struct result_column_list columns;
	struct param_types params;
	struct LIST(struct bound_table) tables;
	/* Locations of literals whose values shaped the plan, so no parameter may stand for them.
	 */
	struct int_list pinned;
	bool cacheable; /* false if binding read the clock or anything else not listed here */
};

/*
 * `query` is a SELECT, VALUES or TABLE within the statement.  `declared` gives types for the
 * first parameters, or TYPE_UNKNOWN to infer them; if it is NULL, none are allowed.  The result
 * lies in the builder's arena and borrows nothing from the statement.
 */
bool bind_query(struct plan_builder *builder, const struct name_scope *scope,
		const struct expr_env *env, const struct statement *statement,
		const PgQuery__Node *query, const struct param_types *declared,
		struct bound_query *out, struct error *err);
/* The query of a materialized view, with its owner's rights.  It must still fit the columns. */
bool bind_view_query(struct plan_builder *builder, const struct name_scope *scope,
		     const struct expr_env *env, const struct table *view, struct bound_query *out,
		     struct error *err);
/* A PLAN_TABLE with all of the table's columns. */
struct plan *plan_read_table(struct plan_builder *builder, const struct table *table,
			     const char *alias);
/* An expression that reads no table, such as an argument of EXECUTE, coerced to `type`. */
struct expr *bind_constant(struct arena *arena, const struct expr_env *env,
			   const struct statement *statement, const PgQuery__Node *node,
			   struct type type, struct error *err);
bool bind_type_name(struct arena *arena, const PgQuery__TypeName *name, struct type *out,
		    struct error *err);

#endif
