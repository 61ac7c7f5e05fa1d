/*
 * core/plan.h: the tree of relational operators.  The binder makes it, rules change it in place,
 * connectors are offered parts of it, and the engine runs it without changing it.
 *
 * `columns` is a node's output.  Nodes that pass their inputs' columns on (filter, join, sort,
 * limit, window, expand) may list any of those on offer, in any order.
 *
 * Rows keep the order of a sort through every filter, project, expand and limit above it, and
 * reach an aggregate or window above those in that order.
 */
#ifndef CORE_PLAN_H
#define CORE_PLAN_H

#include "core/expr.h"

enum plan_kind {
	PLAN_TABLE,   /* all rows of a table; once planning ends, only inside a PLAN_SCAN */
	PLAN_SCAN,    /* one request to a source, which answers `scan.request` */
	PLAN_SHIPPED, /* inside a request: the rows of one of the scan's own inputs */
	PLAN_VALUES,
	PLAN_FILTER,
	PLAN_PROJECT,
	PLAN_EXPAND, /* set-returning functions, side by side, for each input row */
	PLAN_JOIN,
	PLAN_AGGREGATE, /* DISTINCT too */
	PLAN_WINDOW,
	PLAN_SORT,
	PLAN_LIMIT,
	PLAN_UNION,	/* UNION ALL: column i is column i of every input, all of one type */
	PLAN_SHARED,	/* the rows of a subplan that is run once, however many nodes read it */
	PLAN_RECURSIVE, /* inputs[0], then inputs[1] on each round's new rows; columns as UNION */
	PLAN_WORKTABLE, /* under inputs[1] of a PLAN_RECURSIVE: the rows of the round before */
};

/* inputs[0] is the left side, which probes; inputs[1] the right side, which is built first. */
enum join_kind {
	JOIN_INNER,
	JOIN_LEFT,
	JOIN_RIGHT,
	JOIN_FULL,
	JOIN_SEMI, /* left rows that have a match */
	JOIN_ANTI,
	JOIN_RIGHT_SEMI, /* right rows that have a match */
	JOIN_RIGHT_ANTI,
	JOIN_SINGLE, /* a left join that fails (21000) on a second match: a scalar subquery */
	JOIN_MARK,   /* every left row, with a boolean `mark`: EXISTS, IN, ANY */
};

struct join_key {
	struct expr *left;
	struct expr *right;
	bool null_matches;
	int key_set; /* the statement's key set that the right side's values fill; -1 if none */
};

struct sort_key {
	struct expr *expr;
	bool descending;
	bool nulls_first;
};

struct sort_key_list LIST(struct sort_key);

/* A call of an aggregate, a window function or a set-returning function. */
struct plan_call {
	const struct function *function;
	struct expr_list args; /* of an ordered-set aggregate: only its direct arguments */
	bool distinct;
	struct expr *filter;	    /* or NULL */
	struct sort_key_list order; /* ORDER BY inside the call, or WITHIN GROUP */
	struct column_list results; /* one; a set-returning function may have several */
};

struct plan_call_list LIST(struct plan_call);

enum frame_unit { FRAME_RANGE, FRAME_ROWS, FRAME_GROUPS };
enum frame_exclusion { EXCLUDE_NONE, EXCLUDE_CURRENT_ROW, EXCLUDE_GROUP, EXCLUDE_TIES };
enum bound_kind { BOUND_UNBOUNDED, BOUND_PRECEDING, BOUND_CURRENT_ROW, BOUND_FOLLOWING };

struct frame_bound {
	enum bound_kind kind;
	struct expr *offset; /* PRECEDING and FOLLOWING; reads no column; bigint unless RANGE */
	struct expr *edge;   /* RANGE with an offset: the row's sort key, moved by the offset */
};

struct frame {
	enum frame_unit unit;
	struct frame_bound start;
	struct frame_bound end;
	enum frame_exclusion exclusion;
};

struct shared_plan {
	int id;
	const char *name;
	struct plan *plan;
	bool materialized; /* the user asked for it, so it is never inlined */
};

struct plan_table {
	const struct table *table; /* catalog/table.h */
	const char *alias;
	struct int_list positions; /* of each output column in the table */
};

/* Only rows count whose column compares so with some value of a key set. */
struct scan_bound {
	const struct column *column;
	enum compare_op op;
	int key_set;
};

/* The node's inputs, if any, are read whole first and shipped with the request. */
struct plan_scan {
	struct catalog *catalog;
	struct plan *request;		       /* has the same `columns` as the scan */
	struct int_list key_sets;	       /* the request tests these, so it waits for them */
	struct LIST(struct scan_bound) bounds; /* likewise; the engine adds them to the request */
	bool ordered;			       /* the order of the request's rows matters */
};

struct plan_values {
	struct expr_list cells; /* row by row; they read no column */
	int row_count;
};

struct plan_filter {
	struct expr_list conditions; /* each only sees the rows that passed those before */
	bool superset;		     /* inside a request: extra rows may pass */
};

/* A pair of rows matches if all keys are equal and all conditions are true. */
struct plan_join {
	enum join_kind kind;
	struct LIST(struct join_key) keys; /* taken out of `conditions` last; none in a request */
	struct expr_list conditions;
	struct LIST(struct join_key) bounds; /* only `right`, whose values fill a key set */
	/*
	 * JOIN_MARK: the mark is the OR of `test` over the matching right rows, so NULL if none is
	 * true and one is NULL.  With no test, it says whether there is a match.
	 */
	struct expr *test;
	const struct column *mark;
	bool builds_left; /* while planning: the inputs will be swapped if it runs here */
};

/* Outputs `key_columns`, then `set_column` if any, then each call's result. */
struct plan_aggregate {
	struct expr_list keys;
	struct column_list key_columns; /* a key that is a plain column may keep its identity */
	struct plan_call_list calls;
	/* Grouping sets, as positions in `keys`; the keys that a set leaves out are NULL. */
	struct LIST(struct int_list) sets;
	const struct column *set_column; /* with sets: which one made the row, an int4 from 0 */
};

struct plan_window {
	struct expr_list partition;
	struct sort_key_list order;
	struct frame frame;
	struct plan_call_list calls;
};

/* Both are bigint and read no column.  Missing or NULL, they do not limit. */
struct plan_limit {
	struct expr *count;
	struct expr *offset;
	struct sort_key_list ties; /* WITH TIES: the keys of the sort beneath */
	bool barrier; /* limits nothing, but nothing that could tell of a row may move below it */
};

struct plan {
	enum plan_kind kind;
	struct plan_list LIST(struct plan *) inputs;
	struct column_list columns;
	double rows;		  /* the planner's estimate, ... */
	double cost;		  /* ... in nanoseconds, or 0 until it is needed */
	struct catalog *site;	  /* while planning: the catalog that could run the whole subtree */
	int id;			  /* numbers the nodes of a finished plan from 0 */
	struct string_list notes; /* for EXPLAIN: why work stayed local */
	union {
		struct plan_table table;
		struct plan_scan scan;
		int shipped; /* SHIPPED: which input of the scan; columns match by position */
		struct plan_values values;
		struct plan_filter filter;
		struct expr_list project; /* one for each column */
		struct {
			struct plan_call_list calls;
			const struct column *ordinality; /* a bigint from 1, or NULL */
		} expand;
		struct plan_join join;
		struct plan_aggregate aggregate;
		struct plan_window window;
		struct sort_key_list sort; /* directly under a limit, it runs as a top-N */
		struct plan_limit limit;
		struct shared_plan *shared; /* columns match its plan's by position */
		struct {
			int id;	       /* pairs a WORKTABLE with its RECURSIVE */
			bool distinct; /* UNION without ALL */
		} recursive;
	};
};

/* Makes the nodes and columns of one statement. */
struct plan_builder {
	struct arena *arena;
	int column_count;
	int shared_count; /* ids of shared and of recursive plans */
};

const struct column *column_new(struct plan_builder *builder, struct type type, const char *name);

/* Either input may be NULL.  The caller fills in the rest, `columns` included. */
struct plan *plan_new(struct plan_builder *builder, enum plan_kind kind, struct plan *first,
		      struct plan *second);
/* These set `columns` to all that the node can output, and take over the lists. */
struct plan *plan_filter(struct plan_builder *builder, struct plan *input,
			 struct expr_list conditions); /* the input itself if there are none */
struct plan *plan_project(struct plan_builder *builder, struct plan *input,
			  struct column_list columns, struct expr_list exprs);
/* A project that keeps these columns of the input, in this order. */
struct plan *plan_select(struct plan_builder *builder, struct plan *input,
			 const struct column_list *columns);
struct plan *plan_join(struct plan_builder *builder, enum join_kind kind, struct plan *left,
		       struct plan *right, struct expr_list conditions);
/* Groups by these columns of the input, which keep their identity. */
struct plan *plan_distinct(struct plan_builder *builder, struct plan *input,
			   const struct column_list *columns);
/* One row with no columns. */
struct plan *plan_one_row(struct plan_builder *builder);

/* Sets `columns` to all that a passing node or an aggregate can output; leaves others alone. */
void plan_reset_columns(struct arena *arena, struct plan *plan);
/* Calls `visit` on the place of each expression that the node itself holds. */
void plan_each_expr(struct plan *plan, void (*visit)(struct expr **place, void *context),
		    void *context);
/* Adds the columns that the node's own expressions read. */
void plan_columns_read(struct arena *arena, const struct plan *plan, struct column_set *set);
/* The calls of an aggregate, window or expand node; NULL for others. */
struct plan_call_list *plan_calls(struct plan *plan);
/* A copy of one node, with the same inputs and columns, that shares no list with it. */
struct plan *plan_clone(struct arena *arena, const struct plan *plan);
/* A deep copy that defines new columns; the copy's outputs match the original's by position. */
struct plan *plan_copy(struct plan_builder *builder, const struct plan *plan);

bool join_outputs_left(enum join_kind kind);
bool join_outputs_right(enum join_kind kind);

/* A finished plan, with all that one run of it needs. */
struct program {
	const struct plan *root;
	int node_count;
	int shared_count;
	int key_set_count;
	bool is_short; /* little work is expected, so it runs whole on the caller's thread */
	const struct value *params;
	int param_count;
};

#endif
