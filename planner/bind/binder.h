/*
 * planner/bind/binder.h: what the parts of the binder share.
 *
 * A SELECT is bound in two passes.  The first turns each clause into expressions over the columns
 * of FROM.  In those, a call of an aggregate, window or set-returning function is just its result
 * column, while the call goes into a plan node that has no input yet, and a subquery is an
 * EXPR_SUBQUERY.  The second pass stacks the nodes, and joins each subquery in below its reader.
 *
 * A function that fails fills in `block->err` and returns false or NULL.
 */
#ifndef PLANNER_BIND_BINDER_H
#define PLANNER_BIND_BINDER_H

#include "catalog/rights.h"
#include "catalog/routines.h"
#include "planner/bind.h"
#include "planner/bind/node.h"

#define MAX_SECOND_DIGITS 6
#define CALL_BUCKETS 256

/* A named value: a column of something in FROM, or of a query's result. */
struct field {
	const char *name;
	struct expr *expr;
	const struct table *table; /* if it is a table's column as it stands, ... */
	int position;		   /* ... and which */
	bool source_name; /* a source spelt the name, so an unquoted one matches any case */
	bool hidden;	  /* a star leaves it out */
	const PgQuery__Node *node; /* in a select list: what was written, unless that was a star */
};

struct field_list LIST(struct field);

struct relation {
	struct plan *plan;
	struct field_list fields; /* one for each column of the plan */
};

/* Tells a row that an outer join made up from one that merely holds NULLs. */
struct presence {
	struct block *block;
	struct plan *side;	     /* the join's input */
	const struct column *marker; /* NULL in the rows made up; added when first needed */
};

/* Something in FROM. */
struct range {
	const char *name;   /* NULL for a join with no alias */
	const char *hidden; /* the table's own name, if an alias hides it */
	struct field_list fields;
	const struct table *table; /* if it is one */
	bool qualified_only;	   /* a join around it offers its columns instead */
	bool restricted;	   /* the user may not read some columns, which `fields` lacks */
	bool out_of_reach;	   /* it is the left side of a right or full join being bound */
	bool scalar;		   /* a function's one column, for which its name stands too */
	struct presence *presence; /* if an outer join may leave it without a row */
};

struct range_list LIST(struct range *);

/* The place of an expression, which decides what it may hold. */
enum clause {
	CLAUSE_NONE, /* the level only holds other levels */
	CLAUSE_SELECT,
	CLAUSE_FROM,
	CLAUSE_FROM_FUNCTION,
	CLAUSE_ON,
	CLAUSE_WHERE,
	CLAUSE_GROUP_BY,
	CLAUSE_HAVING,
	CLAUSE_FILTER,
	CLAUSE_WINDOW,
	CLAUSE_ORDER_BY,
	CLAUSE_LIMIT,
	CLAUSE_OFFSET,
	CLAUSE_VALUES,
	CLAUSE_UPDATE,
	CLAUSE_CONSTANT,
};

enum construct { CONSTRUCT_AGGREGATE = 1, CONSTRUCT_WINDOW = 2, CONSTRUCT_SET = 4 };

/* A call of GROUPING(), for which `result` stands until the grouping sets are known. */
struct grouping_call {
	struct expr_list args;
	const struct column *result;
};

/* A column that was computed from text under COLLATE. */
struct collated {
	const struct column *column;
	const char *name;
};

/* The state of one statement. */
struct binder {
	struct resolver resolver;
	struct bound_query *out;
	const struct policy *policy;	 /* also inside a view that checks no rights */
	const char *stack_start;	 /* for the depth of views */
	int part_count;			 /* see bind_count_part */
	const PgQuery__IntoClause *into; /* the only one that the statement may have */
	bool has_barriers;
	bool collates; /* COLLATE has named a language */
	struct LIST(struct collated) collated;
	struct stored_routine_list routines;	 /* all of the names that were looked up */
	long repeated_nodes;			 /* see bind_repeat */
	struct listed_call *calls[CALL_BUCKETS]; /* by hash; see plan_calls_add */
};

/* One level of a query, and the scope of its names. */
struct block {
	struct binder *binder;
	struct plan_builder *builder;
	struct arena *arena;
	struct resolver *resolver;
	struct error *err;
	const struct statement *statement; /* a view's own, inside one */
	const struct name_scope *names;	   /* likewise */
	const struct view *view;	   /* the one whose query this is in, if any */

	struct block *outer;
	struct with_list *with;	       /* the queries that this level defines, if any */
	struct with_query *defining;   /* the WITH query that this level is the body of, if any */
	struct range_list visible;     /* to the expression at hand */
	struct range_list ranges;      /* all so far */
	struct column_set own_columns; /* of those ranges */
	enum clause clause;
	const char *no_recursion; /* why what is being bound may not read a worktable; or NULL */
	const struct string_list *extra_targets; /* columns that a SELECT right inside gives too */
	int join_count;
	bool reads_worktable;
	bool has_markers;	  /* see struct presence */
	struct plan_list widened; /* projects that only add a column to those of their input */

	struct nodes window_definitions;
	struct plan *aggregate; /* NULL unless rows are grouped */
	struct int_list
		key_fields; /* with grouping sets: the result column that each key is, or -1 */
	bool has_grouping_sets;
	struct LIST(struct grouping_call) groupings;
	struct plan_list windows;
	struct plan_list expansions; /* each may read the results of those before it */
};

/* block.c */
struct block block_inside(struct block *outer);
void *bind_fail(struct block *block, const char *sqlstate, int location, const char *fmt, ...)
	PRINTF_LIKE(4, 5);
/* Copies the name. */
const struct column *bind_new_column(struct block *block, struct type type, const char *name);
/* The type's name with no modifier, for errors. */
const char *bind_type_label(struct block *block, struct type type);
/* Part `part` of the dotted name at `location`, with whether it was quoted. */
struct identifier bind_identifier(const struct statement *statement, const char *text, int location,
				  int part);
/* Notes that the values of the literals in the node shaped the plan. */
void bind_pin(struct block *block, const PgQuery__Node *node);
const char *clause_name(enum clause clause);
/* Fails if the block's present clause may not hold the construct, which `what` names. */
bool clause_admits(struct block *block, enum construct construct, const char *what, int location);
/* True if the expression reads the result of a call of that kind in this block. */
bool block_finds(struct block *block, struct expr *expr, enum construct construct);
/* Fails if the expression holds what `clause` may not. */
bool clause_check(struct block *block, enum clause clause, struct expr *expr, int location);
/* Computes the fields, in new columns, which the fields then are. */
struct plan *project_fields(struct block *block, struct plan *input, struct field_list *fields);
/* Fields like `like` that are these columns. */
struct field_list fields_over(struct block *block, const struct field_list *like,
			      const struct column_list *columns);

/* limits.c */
/* Counts one more of the things that make the plan deeper, or are compared with one another. */
bool bind_count_part(struct block *block);
/* Refuses a query whose text alone shows too many of them, before any time goes into comparing. */
bool bind_foresee_parts(struct block *top, const PgQuery__Node *query);
/* Counts one more input of the block's joins. */
bool bind_count_join(struct block *block);
/* Allows for `times` more uses of an expression; nested, those would grow without bound. */
bool bind_repeat(struct block *block, const struct expr *expr, int times);

/* scope.c */
struct expr *bind_column_ref(struct block *block, const PgQuery__Node *node);
/* Likewise, with all that is known of the column. */
bool scope_find_field(struct block *block, const PgQuery__ColumnRef *ref, struct field *out);
/* The column of that name in this block's own FROM; NULL unless there is just one. */
const struct field *scope_own_column(struct block *block, const char *name);
/* True if this block's own FROM has a column of that name. */
bool scope_has_column(struct block *block, struct identifier name);
/* Adds the fields that * or name.* stands for. */
bool scope_expand_star(struct block *block, const PgQuery__ColumnRef *ref, struct field_list *out);
void field_match_offer(struct name_match *match, const struct field *field, int position);
/* Fails if the user may read only some of the range's columns. */
bool range_readable(struct block *block, const struct range *range);

/* from.c, join.c, whole_row.c, table_function.c and sample.c */
struct from_item {
	struct plan *plan;
	struct range_list ranges; /* the last has the columns of the whole item */
};

/* Joins the items to `plan`, which may be NULL.  Leaves the clause's ranges visible. */
struct plan *bind_from(struct block *block, struct plan *plan, struct nodes items);
bool bind_from_item(struct block *block, const PgQuery__Node *node, struct from_item *out);
/* Adds the range to the block and the item, under the alias if there is one. */
bool from_item_add(struct block *block, struct from_item *item, struct range range,
		   const PgQuery__Alias *alias);
bool ranges_check_names(struct block *block, const struct range_list *a,
			const struct range_list *b);
/* Gives the first fields these names. */
bool fields_rename(struct block *block, struct field_list *fields, struct nodes names,
		   const char *kind, const char *owner);
/* Notes that the statement uses it.  The name is not one of a WITH query. */
const struct table *bind_find_table(struct block *block, const PgQuery__RangeVar *syntax);
/* Leaves out the columns that `rights` do not cover. */
bool bind_table(struct block *block, const struct table *table, const struct rights *rights,
		const PgQuery__Alias *alias, struct from_item *out);
bool bind_join(struct block *block, const PgQuery__Node *node, struct from_item *out);
/* The range's whole row, as a record. */
struct expr *range_row(struct block *block, const struct range *range);
/* Passes the markers that range_row has added up through the joins of FROM. */
void from_pass_markers(struct block *block, struct plan *from);
bool bind_table_function(struct block *block, const PgQuery__Node *node, struct from_item *out);
bool bind_table_sample(struct block *block, const PgQuery__Node *node, struct from_item *out);

/* view.c */
/* Has a column for each of the view's. */
struct plan *bind_view(struct block *block, const struct table *table);
/* Inside a view: what the name at `location` meant when the view was made. */
bool view_table_name(const struct block *block, int location, struct table_name *out);

/* barrier.c */
struct plan *barrier_new(struct block *block, struct plan *view);
/* Takes away those that nothing outside them could get past. */
void barriers_lift(struct block *block, struct plan *root);

/* traversal.c */
/* The names of the columns that SEARCH and CYCLE add. */
struct string_list traversal_columns(struct block *block, const PgQuery__CommonTableExpr *syntax);
/*
 * Adds them to a term.  For the second term, `first` has the first one's fields, and the term ends
 * in the added columns of the row before.
 */
bool traversal_extend(struct block *block, const PgQuery__CommonTableExpr *syntax,
		      const struct field_list *first, struct relation *term);
/* Drops the rows that have closed a cycle. */
struct plan *traversal_filter(struct block *block, const PgQuery__CommonTableExpr *syntax,
			      struct plan *worktable);

/* with.c */
bool bind_with(struct block *block, const PgQuery__WithClause *clause);
/* Leaves `out->plan` NULL if no WITH query has that name. */
bool with_read(struct block *block, const PgQuery__RangeVar *name, struct relation *out);

/* select.c, set_operation.c and values.c */
bool bind_subselect(struct block *outer, const PgQuery__SelectStmt *select, struct relation *out);
/* Likewise, but a field that is an untyped literal stays one, for a set operation to type. */
bool bind_set_operand(struct block *outer, const PgQuery__SelectStmt *select, struct relation *out);
/* True if there is no node. */
bool bind_condition(struct block *block, enum clause clause, const PgQuery__Node *node,
		    struct expr **out);
bool bind_set_operation(struct block *block, const PgQuery__SelectStmt *select,
			struct relation *out);
/* Brings both to the same column types, and gives the fields of their combination. */
bool set_operands_align(struct block *block, const char *operation, struct relation *left,
			struct relation *right, struct field_list *out);
bool bind_values(struct block *block, const PgQuery__SelectStmt *select, struct relation *out);
/* Adds each row's cells, with no common types yet.  With `defaults`, a DEFAULT gives NULL. */
bool bind_cells(struct block *block, const PgQuery__SelectStmt *select, bool defaults,
		struct expr_list *cells, int *width);

/* write.c */
bool bind_insert(struct block *top, const PgQuery__InsertStmt *syntax, struct relation *out);
bool bind_delete(struct block *top, const PgQuery__DeleteStmt *syntax, struct relation *out);
bool bind_update(struct block *top, const PgQuery__UpdateStmt *syntax, struct relation *out);

/* output.c and output_plan.c */
struct output_key {
	int field;
	struct sort_key key; /* its expression is filled in when the field has been computed */
	const char *collation;
};

struct output_key_list LIST(struct output_key);

/* What a query gives, and in what order. */
struct output {
	struct field_list fields; /* those past `shown` are only there to be sorted by */
	int shown;
	struct output_key_list order;
	bool distinct;
	struct output_key_list distinct_on;
	struct plan *limit; /* with no input yet; or NULL */
	bool with_ties;
};

/* Sets `*position` to the field that an item of the clause names or numbers, or to -1. */
bool output_find(struct block *block, struct output *output, const PgQuery__Node *node,
		 const char *clause, int *position);
/* Binds ORDER BY, DISTINCT and LIMIT. */
bool bind_output(struct block *block, const PgQuery__SelectStmt *select, struct output *output);
/* Puts the block's set-returning functions and the output on top of `input`. */
void plan_output(struct block *block, struct plan *input, struct output *output,
		 struct relation *out);
/* DISTINCT over all columns, even none. */
struct plan *plan_unique(struct block *block, struct plan *input);

/* sort.c */
/* Sets all but the key's expression. */
bool bind_sort_direction(struct block *block, const PgQuery__SortBy *by, struct sort_key *key);
/* For the ORDER BY of a call or a window, which cannot name a result column. */
bool bind_sort_keys(struct block *block, struct nodes items, struct sort_key_list *out);
bool sort_keys_equal(const struct sort_key_list *a, const struct sort_key_list *b);
/* These fail for a type such as json. */
bool require_order(struct block *block, const struct expr *expr);
bool require_equality(struct block *block, const struct expr *expr);

/* group.c and group_by.c */
struct plan *block_aggregate(struct block *block);
bool bind_group_by(struct block *block, const PgQuery__SelectStmt *select, struct output *output);
/* Takes the calls of set-returning functions that the keys read out of the block's. */
struct plan_list group_take_expansions(struct block *block);
/* Rewrites all that is computed after the grouping to read its result. */
bool group_rewrite(struct block *block, struct output *output, struct expr **having);

/* call.c, call_list.c, value_function.c, aggregate.c, window.c and arguments.c */
struct expr *bind_call(struct block *block, const PgQuery__Node *node);
/* The call with its arguments coerced, whatever kind of function it is. */
struct expr *bind_plain_call(struct block *block, const PgQuery__FuncCall *call);
bool bind_arguments(struct block *block, const PgQuery__FuncCall *call, struct expr_list *out);
/* True if the call ends in VARIADIC, and is for bind_array_call, which keeps the array whole. */
bool takes_array_whole(const PgQuery__FuncCall *call);
struct expr *bind_array_call(struct block *block, const PgQuery__FuncCall *call);
bool calls_set_function(const PgQuery__FuncCall *call);
/* These two make the result columns. */
struct plan_call set_call_new(struct block *block, const struct expr *call);
struct plan_call plan_call_of(struct block *block, const struct expr *call);
/* Adds the call unless the list has an equal one, and gives the one in the list. */
const struct plan_call *plan_calls_add(struct block *block, struct plan_call_list *calls,
				       const struct plan_call *call);
struct expr *bind_aggregate(struct block *block, const PgQuery__FuncCall *syntax,
			    struct expr *call);
/* The call with its DISTINCT, FILTER and ORDER BY. */
bool bind_aggregate_call(struct block *block, const PgQuery__FuncCall *syntax, struct expr *call,
			 struct plan_call *out);
struct expr *bind_grouping(struct block *block, const PgQuery__Node *node);
struct expr *bind_window_call(struct block *block, const PgQuery__FuncCall *syntax,
			      struct expr *call);
/* Adds a call of row_number() to a window node, and gives its result. */
struct expr *add_row_number(struct block *block, struct plan *window);
bool window_define(struct block *block, struct nodes definitions);
/* Finds the faults of those that no call uses. */
bool window_check_definitions(struct block *block);
struct expr *bind_value_function(struct block *block, const PgQuery__Node *node);
const char *value_function_name(const PgQuery__SQLValueFunction *function);

/* expr.c */
struct expr *bind_expr(struct block *block, const PgQuery__Node *node);
struct expr *bind_in_clause(struct block *block, enum clause clause, const PgQuery__Node *node);
bool bind_exprs(struct block *block, struct nodes nodes, struct expr_list *out);
/* The next five pass on a NULL `expr`, so that calls can be nested. */
struct expr *bind_coerce(struct block *block, struct expr *expr, struct type type);
/* Makes text of what has no type yet. */
struct expr *bind_settle(struct block *block, struct expr *expr);
/* Coerces as an assignment does; `construct` is for the error. */
struct expr *bind_require(struct block *block, struct expr *expr, enum type_id type,
			  const char *construct);
struct expr *bind_negate(struct block *block, struct expr *expr);
/* A copy that begins at `location`. */
struct expr *bind_located(struct block *block, const struct expr *expr, int location);
struct expr *bind_int4(struct block *block, int value);
struct expr *bind_text(struct block *block, enum type_id type, const char *text);
struct expr *bind_both(struct block *block, enum expr_kind kind, struct expr *a, struct expr *b);

/* conditional.c */
struct expr *bind_case(struct block *block, const PgQuery__Node *node);
struct expr *bind_coalesce(struct block *block, const PgQuery__Node *node);
struct expr *bind_extreme(struct block *block, const PgQuery__Node *node);
struct expr *bind_nullif(struct block *block, const PgQuery__AExpr *syntax);
struct expr *bind_if(struct block *block, const PgQuery__FuncCall *call);
struct expr *case_of(struct block *block, struct expr *when, struct expr *then,
		     struct expr *otherwise);

/* operator.c and quantified.c */
struct expr *bind_operator_expr(struct block *block, const PgQuery__Node *node);
/* Passes on a NULL operand. */
struct expr *bind_operator(struct block *block, const char *symbol, struct expr *left,
			   struct expr *right, int location);
struct expr *bind_in_list(struct block *block, const PgQuery__AExpr *syntax);
struct expr *bind_quantified(struct block *block, const PgQuery__AExpr *syntax);

/* array.c and record.c */
/* `type` is that of a cast around it, or TYPE_NONE. */
struct expr *bind_array(struct block *block, const PgQuery__AArrayExpr *syntax, struct type type);
/* False unless the elements are known one by one: ARRAY[...] or a constant. */
bool array_spread(struct block *block, const struct expr *array, struct expr_list *out);
struct expr *bind_subscripts(struct block *block, struct expr *container, struct nodes subscripts);
struct expr *bind_row(struct block *block, const PgQuery__Node *node);
struct expr *bind_indirection(struct block *block, const PgQuery__Node *node);
/* Adds the fields that a node that ends in a star stands for; any other adds nothing. */
bool bind_star(struct block *block, const PgQuery__Node *node, struct field_list *out,
	       bool *is_star);
/* The items of ROW(...) or of a row of VALUES, with their stars expanded. */
bool bind_items(struct block *block, struct nodes items, struct field_list *out);
struct expr *record_of(struct block *block, const struct field_list *fields);
/* The record's type must have a shape. */
struct field_list record_fields(struct block *block, struct expr *record);
bool is_row_constructor(const struct expr *expr);
/*
 * As bind_expr, but leaves ROW(...) open: its fields are as yet untyped, and a comparison with
 * another open row goes field by field.  For any other use, it must be closed.
 */
struct expr *bind_operand(struct block *block, const PgQuery__Node *node);
struct expr *open_row(struct block *block, const struct field_list *fields);
bool is_open_row(const struct expr *expr);
struct expr *close_row(struct block *block, struct expr *expr);

/* absent.c: rewords the error if PostgreSQL has a type or function so named.  Gives false. */
bool refuse_absent(const char *kind, const char *name, int location, struct error *err);
/* For arguments that could not be bound: adds a hint if Trino's function takes a lambda. */
bool hint_at_lambda(const char *function, struct error *err);

/* collate.c */
struct expr *bind_collate(struct block *block, const PgQuery__Node *node);
/* The language by which the expression sorts; NULL if it sorts by its bytes. */
const char *collation_of(struct block *block, const struct expr *expr);
void collation_inherit(struct block *block, const struct column *column, const struct expr *from);
/* What to sort by.  With no collation, the expression itself. */
struct expr *collation_key(struct block *block, struct expr *expr, const char *collation);
/* The text, of that type, from which a key was made. */
struct expr *collation_text(struct block *block, struct expr *key, struct type type);
/* Makes a comparison or call heed the collation of its operands. */
struct expr *collation_apply(struct block *block, struct expr *expr);
/* The operand, if the expression is a COLLATE. */
struct expr *collation_unmark(struct expr *expr);

/* subquery.c and attach.c */
enum subquery_kind {
	SUBQUERY_SCALAR,
	SUBQUERY_EXISTS,
	SUBQUERY_ANY,	/* its one operand is its test, which reads the plan's columns */
	SUBQUERY_VALUE, /* no query, but its one operand, computed once for each row */
};

struct subquery {
	enum subquery_kind kind;
	struct plan *plan;
	const struct column *result; /* once it has been joined in */
	bool grouped; /* it has been rewritten to read the result of the grouping around it */
};

struct expr *bind_sublink(struct block *block, const PgQuery__Node *node);
/* A subquery of one row, as an open row of `width` fields. */
struct expr *bind_row_subquery(struct block *block, const PgQuery__SubLink *link, int width);
/* An expression that may be used `times` more and still has one value.  Passes on NULL. */
struct expr *bind_shared(struct block *block, struct expr *expr, int times);
/* `test` may hold for any, or must hold for all, of the plan's rows. */
struct expr *subquery_quantify(struct block *block, struct plan *plan, struct expr *test, bool all);
void subquery_each_expr(struct block *block, const struct subquery *subquery,
			void (*visit)(struct expr **place, void *context), void *context);
/* As expr_columns, with all that its subqueries read. */
void columns_read(struct block *block, struct expr *expr, struct column_set *set);
/* All columns of the input, and one more, which comes last. */
struct plan *attach_column(struct block *block, struct plan *input, struct expr *value,
			   const char *name);
/* Joins the subqueries of the expression to `input`, and rewrites it to read their results. */
struct plan *attach_expr(struct block *block, struct plan *input, struct expr **place);
/* Puts a node that has no input on top of `input` and of the subqueries that it reads. */
struct plan *attach_node(struct block *block, struct plan *input, struct plan *node);
/* For a node whose expressions may not read its input: runs it beside its subqueries. */
struct plan *attach_beside(struct block *block, struct plan *node);
struct plan *attach_filter(struct block *block, struct plan *input, struct expr *condition);
/* A left or full join on a condition that may hold subqueries. */
struct plan *attach_outer_join(struct block *block, enum join_kind kind, struct plan *left,
			       struct plan *right, struct expr *condition);

/* routine.c */

/* Lists the administrators' functions that the call's name may mean. */
bool routines_named(struct block *block, const PgQuery__FuncCall *call,
		    struct stored_routine_list *out);
/* In the order in which they are written, even if they have names. */
bool bind_routine_arguments(struct block *block, const PgQuery__FuncCall *call,
			    struct expr_list *out);
struct expr *bind_routine_call(struct block *block, const PgQuery__FuncCall *call,
			       const struct stored_routine_list *overloads,
			       const struct expr_list *args);

#endif
