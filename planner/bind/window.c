/* planner/bind/window.c: binds calls with OVER, and the windows that they name. */
#include "planner/bind/binder.h"

#define MAX_NAMED_WINDOWS 200

/* The bits of a window definition's frame_options; those of the end are one above the start's. */
enum {
	OPTION_NOT_DEFAULT = 0x1,
	OPTION_ROWS = 0x4,
	OPTION_GROUPS = 0x8,
	OPTION_CURRENT_ROW = 0x200,
	OPTION_PRECEDING = 0x800,
	OPTION_FOLLOWING = 0x2000,
	OPTION_EXCLUDE_CURRENT_ROW = 0x8000,
	OPTION_EXCLUDE_GROUP = 0x10000,
	OPTION_EXCLUDE_TIES = 0x20000,
};

/* The type that a RANGE offset over this key must have; TYPE_NONE if the key allows none. */
static struct type range_offset_type(struct type key, struct type offset)
{
	if (type_is_integer(key))
		return type_is_integer(offset) ? offset : key;
	if (type_is_float(key))
		return type_of(TYPE_FLOAT8);
	if (key.id == TYPE_NUMERIC)
		return type_of(TYPE_NUMERIC);
	return type_of(key.id >= TYPE_DATE && key.id <= TYPE_INTERVAL ? TYPE_INTERVAL : TYPE_NONE);
}

static bool bind_range_offset(struct block *block, const struct plan_window *window,
			      struct frame_bound *bound, int location)
{
	if (window->order.count != 1)
		return error_at(
			block->err, SQLSTATE_WINDOWING_ERROR, location,
			"RANGE with offset PRECEDING/FOLLOWING requires exactly one ORDER BY "
			"column");
	const struct sort_key *key = &window->order.items[0];
	struct type type = range_offset_type(key->expr->type, bound->offset->type);
	if (type.id == TYPE_NONE || !can_coerce(bound->offset->type, type, COERCE_IMPLICIT))
		return error_at(
			block->err, SQLSTATE_FEATURE_NOT_SUPPORTED, bound->offset->location,
			"RANGE with offset PRECEDING/FOLLOWING is not supported for column type "
			"%s and offset type %s",
			bind_type_label(block, key->expr->type),
			bind_type_label(block, bound->offset->type));
	bound->offset = bind_coerce(block, bound->offset, type);
	bool adds = (bound->kind == BOUND_FOLLOWING) != key->descending;
	bound->edge = bind_operator(block, adds ? "+" : "-", key->expr, bound->offset, location);
	return bound->edge != NULL;
}

/* `options` has been shifted so that the bound's bits are those of the start. */
static bool bind_bound(struct block *block, const struct plan_window *window, int options,
		       const PgQuery__Node *offset, int location, struct frame_bound *bound)
{
	static const char *const units[] = {
		[FRAME_RANGE] = "RANGE", [FRAME_ROWS] = "ROWS", [FRAME_GROUPS] = "GROUPS"
	};
	if (!(options & (OPTION_PRECEDING | OPTION_FOLLOWING))) {
		bound->kind = options & OPTION_CURRENT_ROW ? BOUND_CURRENT_ROW : BOUND_UNBOUNDED;
		return true;
	}
	bound->kind = options & OPTION_PRECEDING ? BOUND_PRECEDING : BOUND_FOLLOWING;
	const char *unit = units[window->frame.unit];
	if (!(bound->offset = bind_expr(block, offset)))
		return false;
	if (expr_contains(bound->offset, EXPR_COLUMN) ||
	    expr_contains(bound->offset, EXPR_SUBQUERY))
		return error_at(block->err, SQLSTATE_INVALID_COLUMN_REFERENCE,
				node_location(offset), "argument of %s must not contain variables",
				unit);
	if (window->frame.unit == FRAME_RANGE)
		return bind_range_offset(block, window, bound, location);
	bound->offset = bind_require(block, bound->offset, TYPE_INT8, unit);
	return bound->offset != NULL;
}

static bool bind_frame(struct block *block, const PgQuery__WindowDef *syntax,
		       struct plan_window *window)
{
	int options = syntax->frame_options;
	struct frame *frame = &window->frame;
	if (options & (OPTION_ROWS | OPTION_GROUPS))
		frame->unit = options & OPTION_ROWS ? FRAME_ROWS : FRAME_GROUPS;
	if (options & OPTION_EXCLUDE_CURRENT_ROW)
		frame->exclusion = EXCLUDE_CURRENT_ROW;
	else if (options & (OPTION_EXCLUDE_GROUP | OPTION_EXCLUDE_TIES))
		frame->exclusion = options & OPTION_EXCLUDE_GROUP ? EXCLUDE_GROUP : EXCLUDE_TIES;
	if (frame->unit == FRAME_GROUPS && !window->order.count)
		return error_at(block->err, SQLSTATE_WINDOWING_ERROR, syntax->location,
				"GROUPS mode requires an ORDER BY clause");
	return bind_bound(block, window, options, syntax->start_offset, syntax->location,
			  &frame->start) &&
	       bind_bound(block, window, options >> 1, syntax->end_offset, syntax->location,
			  &frame->end);
}

/* Looks among the definitions before `user`, or among all if it is not one of them. */
static const PgQuery__WindowDef *find_definition(struct block *block, const char *name,
						 const PgQuery__WindowDef *user)
{
	for (int i = 0; i < block->window_definitions.count; i++) {
		const PgQuery__WindowDef *definition =
			block->window_definitions.items[i]->window_def;
		if (definition == user)
			break;
		if (!strcmp(definition->name, name))
			return definition;
	}
	return bind_fail(block, SQLSTATE_UNDEFINED_OBJECT, user->location,
			 "window \"%s\" does not exist", name);
}

static bool bind_keys(struct block *block, const PgQuery__WindowDef *syntax,
		      struct plan_window *window);

static bool inherit_keys(struct block *block, const PgQuery__WindowDef *syntax,
			 struct plan_window *window)
{
	const PgQuery__WindowDef *base = find_definition(block, syntax->refname, syntax);
	if (!base || !bind_keys(block, base, window))
		return false;
	if (syntax->n_partition_clause || (syntax->n_order_clause && window->order.count))
		return error_at(block->err, SQLSTATE_WINDOWING_ERROR, syntax->location,
				"cannot override %s clause of window \"%s\"",
				syntax->n_partition_clause ? "PARTITION BY" : "ORDER BY",
				base->name);
	return !(base->frame_options & OPTION_NOT_DEFAULT) ||
	       error_at(block->err, SQLSTATE_WINDOWING_ERROR, syntax->location,
			"cannot copy window \"%s\" because it has a frame clause", base->name);
}

static bool bind_keys(struct block *block, const PgQuery__WindowDef *syntax,
		      struct plan_window *window)
{
	if ((*syntax->refname && !inherit_keys(block, syntax, window)) ||
	    !bind_exprs(block, NODES(syntax, partition_clause), &window->partition))
		return false;
	LIST_EACH(key, &window->partition)
		if (!require_equality(block, *key = bind_settle(block, *key)))
			return false;
	return bind_sort_keys(block, NODES(syntax, order_clause), &window->order);
}

static bool bind_window(struct block *block, const PgQuery__WindowDef *syntax,
			struct plan_window *window)
{
	enum clause around = block->clause;
	block->clause = CLAUSE_WINDOW;
	bool bound = bind_keys(block, syntax, window) && bind_frame(block, syntax, window);
	block->clause = around;
	return bound;
}

bool window_define(struct block *block, struct nodes definitions)
{
	block->window_definitions = definitions;
	return definitions.count <= MAX_NAMED_WINDOWS ||
	       error_set(block->err, SQLSTATE_STATEMENT_TOO_COMPLEX,
			 "a WINDOW clause can have at most %d definitions", MAX_NAMED_WINDOWS);
}

bool window_check_definitions(struct block *block)
{
	for (int i = 0; i < block->window_definitions.count; i++) {
		const PgQuery__WindowDef *definition =
			block->window_definitions.items[i]->window_def;
		if (find_definition(block, definition->name, definition))
			return error_at(block->err, SQLSTATE_WINDOWING_ERROR, definition->location,
					"window \"%s\" is already defined", definition->name);
		if (!bind_window(block, definition, &(struct plan_window){ 0 }))
			return false;
	}
	return true;
}

static bool bounds_equal(const struct frame_bound *a, const struct frame_bound *b)
{
	return a->kind == b->kind && (!a->offset || expr_equal(a->offset, b->offset));
}

static bool windows_equal(const struct plan_window *a, const struct plan_window *b)
{
	return expr_lists_equal(&a->partition, &b->partition) &&
	       sort_keys_equal(&a->order, &b->order) && a->frame.unit == b->frame.unit &&
	       a->frame.exclusion == b->frame.exclusion &&
	       bounds_equal(&a->frame.start, &b->frame.start) &&
	       bounds_equal(&a->frame.end, &b->frame.end);
}

/* Calls over equal windows share a node. */
static struct plan *window_node(struct block *block, const PgQuery__WindowDef *over)
{
	const PgQuery__WindowDef *syntax =
		*over->name ? find_definition(block, over->name, over) : over;
	struct plan *plan = plan_new(block->builder, PLAN_WINDOW, NULL, NULL);
	if (!syntax || !bind_window(block, syntax, &plan->window))
		return NULL;
	LIST_EACH(other, &block->windows)
		if (windows_equal(&(*other)->window, &plan->window))
			return *other;
	LIST_PUSH(block->arena, &block->windows, plan);
	return plan;
}

static bool check_call(struct block *block, const PgQuery__FuncCall *syntax, struct expr *call)
{
	const char *unsupported = NULL;
	if (syntax->agg_distinct)
		unsupported = "DISTINCT";
	else if (syntax->n_agg_order)
		unsupported = syntax->agg_within_group ? "WITHIN GROUP" : "aggregate ORDER BY";
	else if (syntax->agg_filter && call->function->window)
		unsupported = "FILTER without an aggregate";
	else if (block_finds(block, call, CONSTRUCT_SET))
		unsupported = "a set-returning argument";
	if (!syntax->over)
		return error_at(block->err, SQLSTATE_WRONG_OBJECT_TYPE, syntax->location,
				"window function %s requires an OVER clause", call->function->name);
	if (unsupported)
		return error_at(block->err, SQLSTATE_FEATURE_NOT_SUPPORTED, syntax->location,
				"%s is not implemented for window functions", unsupported);
	if (block_finds(block, call, CONSTRUCT_WINDOW))
		return error_at(block->err, SQLSTATE_WINDOWING_ERROR, syntax->location,
				"window function calls cannot be nested");
	return clause_admits(block, CONSTRUCT_WINDOW, "window functions", syntax->location);
}

struct expr *bind_window_call(struct block *block, const PgQuery__FuncCall *syntax,
			      struct expr *call)
{
	if (!check_call(block, syntax, call))
		return NULL;
	struct plan_call made;
	if (call->function->window)
		made = plan_call_of(block, call);
	else if (!bind_aggregate_call(block, syntax, call, &made))
		return NULL;
	if (made.filter && block_finds(block, made.filter, CONSTRUCT_WINDOW))
		return bind_fail(block, SQLSTATE_WINDOWING_ERROR, made.filter->location,
				 "window functions are not allowed in FILTER");
	struct plan *node = window_node(block, syntax->over);
	if (!node)
		return NULL;
	const struct plan_call *added = plan_calls_add(block, &node->window.calls, &made);
	return bind_located(block, expr_column(block->arena, added->results.items[0]),
			    syntax->location);
}

struct expr *add_row_number(struct block *block, struct plan *window)
{
	struct plan_call call = plan_call_of(
		block, resolve_internal(block->arena, "row_number", type_of(TYPE_INT8), NULL, 0));
	LIST_PUSH(block->arena, &window->window.calls, call);
	return expr_column(block->arena, call.results.items[0]);
}
