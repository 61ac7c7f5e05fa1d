/* planner/rules/aggregate_split.c: avg as sum and count, and aggregates of partial aggregates. */
#include "planner/rules/aggregate_split.h"

#include "expr/resolve.h"
#include "planner/facts.h"
#include "planner/steps/arrange.h"

/* Splitting takes quadratic time, and more parts than this would not fit in a source's result. */
#define MOST_SPLIT_CALLS 2000

/* The aggregate that merges partial results of each. */
static const struct {
	const char *name;
	const char *merge;
} mergeable[] = {
	{ "count", "sum" },	 { "sum", "sum" },	     { "min", "min" },
	{ "max", "max" },	 { "bool_and", "bool_and" }, { "bool_or", "bool_or" },
	{ "every", "bool_and" },
};

struct splitter {
	struct optimizer *optimizer;
	struct resolver resolver;
	struct aggregate_split *split;
};

static struct expr *as_type(struct arena *arena, struct expr *expr, struct type type)
{
	return type_equal(expr->type, type) ? expr : expr_cast(arena, expr, type);
}

/* Adds a call like `model`, but of `name` on `arg`.  Gives its result, or NULL if none fits. */
static struct expr *add_call(struct splitter *splitter, struct plan_call_list *calls,
			     const struct plan_call *model, const char *name, struct expr *arg)
{
	struct arena *arena = splitter->optimizer->arena;
	struct error ignored;
	struct expr *bound = resolve_function(&splitter->resolver, name, &arg, !!arg, -1, &ignored);
	if (!bound)
		return NULL;
	struct plan_call call = {
		bound->function, { bound->args, bound->arg_count }, model->distinct, model->filter
	};
	LIST_EACH(other, calls)
		if (other->function == call.function && other->distinct == call.distinct &&
		    other->filter == call.filter &&
		    (!arg || expr_equal(other->args.items[0], bound->args[0])))
			return expr_column(arena, other->results.items[0]);
	LIST_PUSH(arena, &call.results,
		  column_new(splitter->optimizer->builder, bound->type, name));
	LIST_PUSH(arena, calls, call);
	return expr_column(arena, call.results.items[0]);
}

static struct expr *split_simple(struct splitter *splitter, const struct plan_call *model,
				 const char *name, struct expr *arg)
{
	struct arena *arena = splitter->optimizer->arena;
	struct aggregate_split *split = splitter->split;
	const char *merge = NULL;
	for (size_t i = 0; i < ARRAY_SIZE(mergeable); i++)
		if (!strcmp(name, mergeable[i].name))
			merge = mergeable[i].merge;
	struct expr *partial = merge ? add_call(splitter, &split->first, model, name, arg) : NULL;
	if (!partial || !split->merges)
		return partial;

	struct expr *total =
		add_call(splitter, &split->second, &(struct plan_call){ 0 }, merge, partial);
	total = total ? as_type(arena, total, partial->type) : NULL;
	if (!total || strcmp(name, "count") != 0)
		return total;
	return expr_new(arena, EXPR_COALESCE, total->type,
			(struct expr *[]){ total, expr_int8(arena, 0) }, 2);
}

/* The sum is NULL whenever the count is 0, so the division cannot fail. */
static struct expr *split_average(struct splitter *splitter, const struct plan_call *call)
{
	struct arena *arena = splitter->optimizer->arena;
	struct type type = call->results.items[0]->type;
	struct expr *arg = call->args.items[0];
	if (type.id != TYPE_NUMERIC && type.id != TYPE_FLOAT8)
		return NULL;
	struct expr *sum = split_simple(splitter, call, "sum",
					type.id == TYPE_FLOAT8 ? as_type(arena, arg, type) : arg);
	struct expr *count = split_simple(splitter, call, "count", arg);
	struct error ignored;
	return sum && count ? resolve_operator(&splitter->resolver, "/", as_type(arena, sum, type),
					       as_type(arena, count, type), -1, &ignored)
			    : NULL;
}

bool call_sums_choice(const struct plan_call *call)
{
	const struct expr *arg = call_is(call, "sum") ? call->args.items[0] : NULL;
	return arg && arg->kind == EXPR_CASE && arg->arg_count == 3 &&
	       !expr_is_null_constant(arg->args[1]) && !expr_is_null_constant(arg->args[2]) &&
	       arg->type.id == TYPE_NUMERIC && !call->distinct && !expr_is_volatile(arg);
}

/* Each arm is summed alone, so a source that gives a whole CASE one scale changes none. */
static struct expr *split_choice(struct splitter *splitter, const struct plan_call *call)
{
	struct arena *arena = splitter->optimizer->arena;
	const struct expr *choice = call->args.items[0];
	struct expr *sums[3];
	for (int arm = 1; arm <= 2; arm++) {
		struct expr *alone = expr_with_args(arena, choice, choice->args);
		alone->args[3 - arm] = expr_null(arena, choice->type);
		sums[arm] = split_simple(splitter, call, "sum", alone);
		if (!sums[arm])
			return NULL;
	}
	struct error ignored;
	sums[0] = resolve_operator(&splitter->resolver, "+", sums[1], sums[2], -1, &ignored);
	return sums[0] ? expr_new(arena, EXPR_COALESCE, sums[0]->type, sums, 3) : NULL;
}

static struct expr *split_call(struct splitter *splitter, const struct plan_call *call)
{
	if (call->order.count || call->args.count > 1 ||
	    (call->distinct && splitter->split->merges))
		return NULL;
	if (call_is(call, "avg"))
		return split_average(splitter, call);
	if (!splitter->split->merges && call_sums_choice(call))
		return split_choice(splitter, call);
	return split_simple(splitter, call, call->function->name,
			    call->args.count ? call->args.items[0] : NULL);
}

bool aggregate_split(struct optimizer *optimizer, const struct plan *aggregate,
		     struct aggregate_split *split)
{
	if (aggregate->aggregate.calls.count > MOST_SPLIT_CALLS)
		return false;
	struct arena *arena = optimizer->arena;
	struct splitter splitter = { optimizer, { arena, &optimizer->parameters->env }, split };
	LIST_APPEND(arena, &split->columns, &aggregate->aggregate.key_columns);
	if (aggregate->aggregate.set_column)
		LIST_PUSH(arena, &split->columns, aggregate->aggregate.set_column);
	split->results = expr_list_of_columns(arena, &split->columns);
	LIST_EACH(call, &aggregate->aggregate.calls) {
		struct expr *result = split_call(&splitter, call);
		if (!result)
			return false;
		LIST_PUSH(arena, &split->columns, call->results.items[0]);
		LIST_PUSH(arena, &split->results,
			  as_type(arena, result, call->results.items[0]->type));
	}
	return true;
}

struct plan *aggregate_split_plan(struct optimizer *optimizer, const struct plan *aggregate,
				  const struct aggregate_split *split, struct plan *input)
{
	struct plan *last = plan_clone(optimizer->arena, aggregate);
	last->inputs.items[0] = input;
	last->aggregate.calls = split->merges ? split->second : split->first;
	last->notes = (struct string_list){ 0 };
	plan_reset_columns(optimizer->arena, last);
	return plan_project(optimizer->builder, last, split->columns, split->results);
}

struct plan *aggregate_split_finish(struct optimizer *optimizer, const struct plan *aggregate,
				    const struct aggregate_split *split, struct plan *input)
{
	struct plan *project = aggregate_split_plan(optimizer, aggregate, split, input);
	project->inputs.items[0] = arrange_node(optimizer, project->inputs.items[0]);
	return arrange_node(optimizer, project);
}
