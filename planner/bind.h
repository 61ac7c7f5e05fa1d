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

/* Where the rows of an INSERT or DELETE go. */
struct write_target {
	const struct table *table; /* NULL for any other statement */
	struct int_list columns;   /* their positions, one for each of the result's */
};

struct bound_query {
	/*
	 * Its subqueries are joins, whose right inputs may still be correlated
	 * (planner/unnest/unnest.h). Its columns are the result's, in order.  Each use of a WITH
	 * query is a PLAN_SHARED.  A constant made from a literal has its location.
	 */
	struct plan *plan;
	struct result_column_list columns;
	struct write_target target;
	struct param_types params;
	struct LIST(struct bound_table) tables;
	struct function_list routines; /* one for each call of those in catalog/routines.h */
	/* Locations of literals whose values shaped the plan, so no parameter may stand for them.
	 */
	struct int_list pinned;
	bool cacheable; /* false if binding read the clock or anything else not listed here */
};

/*
 * `query` is a SELECT, VALUES or TABLE within the statement; or an INSERT or DELETE, for the rows
 * that its writer takes, though text may be too long for its column.  `declared` gives types for
 * the first parameters, or TYPE_UNKNOWN to infer them; if it is NULL, none are allowed.  The result
 * lies in the builder's arena and borrows nothing from the statement.
 */
bool bind_query(struct plan_builder *builder, const struct name_scope *scope,
		const struct expr_env *env, const struct statement *statement,
		const PgQuery__Node *query, const struct param_types *declared,
		struct bound_query *out, struct error *err);
/* A view's query, with its owner's rights.  That of a materialized one must still fit it. */
bool bind_view_query(struct plan_builder *builder, const struct name_scope *scope,
		     const struct expr_env *env, const struct table *view, struct bound_query *out,
		     struct error *err);
/* An expression that reads no table, such as an argument of EXECUTE, coerced to `type`. */
struct expr *bind_constant(struct arena *arena, const struct name_scope *scope,
			   const struct expr_env *env, const struct statement *statement,
			   const PgQuery__Node *node, struct type type, struct error *err);
/* A table's name as the statement spells it. */
struct table_name bind_table_name(struct arena *arena, const struct statement *statement,
				  const PgQuery__RangeVar *name);
/* The positions of the columns that INSERT or COPY lists; of all, if it lists none. */
bool bind_column_list(struct arena *arena, const struct statement *statement,
		      const struct table *table, PgQuery__Node *const *names, size_t count,
		      struct int_list *out, struct error *err);
/* The INTO clause of a SELECT; NULL if it has none. */
const PgQuery__IntoClause *select_into(const PgQuery__SelectStmt *select);
bool bind_type_name(struct arena *arena, const PgQuery__TypeName *name, struct type *out,
		    struct error *err);

#endif
