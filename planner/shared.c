/* planner/shared.c: finds, copies and makes shared plans. */
#include "planner/shared.h"

#include "planner/nodes.h"

static struct shared_use *find_use(const struct shared_use_list *uses,
				   const struct shared_plan *shared)
{
	LIST_EACH(use, uses)
		if (use->shared == shared)
			return use;
	return NULL;
}

static void collect(struct arena *arena, struct plan *plan, struct shared_use_list *uses)
{
	LIST_EACH(input, &plan->inputs)
		collect(arena, *input, uses);
	if (plan->kind != PLAN_SHARED)
		return;
	if (!find_use(uses, plan->shared)) {
		collect(arena, plan->shared->plan, uses);
		LIST_PUSH(arena, uses, (struct shared_use){ plan->shared });
	}
	LIST_PUSH(arena, &find_use(uses, plan->shared)->readers, plan);
}

struct shared_use_list shared_uses(struct arena *arena, struct plan *root)
{
	struct shared_use_list uses = { 0 };
	collect(arena, root, &uses);
	return uses;
}

struct plan *rewrite_trees(struct optimizer *optimizer, struct plan *root, plan_rewriter *rewrite)
{
	struct shared_use_list uses = shared_uses(optimizer->arena, root);
	LIST_EACH(use, &uses)
		use->shared->plan = rewrite(optimizer, use->shared->plan);
	return rewrite(optimizer, root);
}

static void visit_tree(struct plan *plan, void (*visit)(struct plan *, void *), void *context)
{
	LIST_EACH(input, &plan->inputs)
		visit_tree(*input, visit, context);
	visit(plan, context);
}

void visit_trees(struct arena *arena, struct plan *root,
		 void (*visit)(struct plan *plan, void *context), void *context)
{
	struct shared_use_list uses = shared_uses(arena, root);
	LIST_EACH(use, &uses)
		visit_tree(use->shared->plan, visit, context);
	visit_tree(root, visit, context);
}

static struct plan *clone_tree(struct arena *arena, const struct plan *plan,
			       const struct shared_use_list *uses, struct shared_plan *copies)
{
	struct plan *copy = plan_clone(arena, plan);
	if (plan->kind == PLAN_SHARED)
		copy->shared = &copies[find_use(uses, plan->shared) - uses->items];
	LIST_EACH(input, &copy->inputs)
		*input = clone_tree(arena, *input, uses, copies);
	return copy;
}

struct plan *clone_trees(struct optimizer *optimizer, struct plan *root)
{
	struct arena *arena = optimizer->arena;
	struct shared_use_list uses = shared_uses(arena, root);
	struct shared_plan *copies = ARENA_ARRAY(arena, struct shared_plan, (size_t)uses.count);
	for (int i = 0; i < uses.count; i++) {
		copies[i] = *uses.items[i].shared;
		copies[i].plan = clone_tree(arena, copies[i].plan, &uses, copies);
	}
	return clone_tree(arena, root, &uses, copies);
}

struct plan *plan_rename(struct plan_builder *builder, struct plan *input,
			 const struct column_list *columns)
{
	struct column_list own = *columns;
	LIST_DETACH(builder->arena, &own);
	return plan_project(builder, input, own,
			    expr_list_of_columns(builder->arena, &input->columns));
}

struct shared_plan *shared_plan_new(struct plan_builder *builder, struct plan *plan)
{
	struct shared_plan *shared = ARENA_NEW(builder->arena, struct shared_plan);
	shared->id = builder->shared_count++;
	shared->name = arena_printf(builder->arena, "subplan%d", shared->id + 1);
	shared->plan = plan;
	shared->materialized = true;
	return shared;
}

struct plan *shared_plan_reader(struct plan_builder *builder, struct shared_plan *shared,
				const struct column_list *columns)
{
	struct plan *reader = plan_new(builder, PLAN_SHARED, NULL, NULL);
	reader->shared = shared;
	if (columns)
		LIST_APPEND(builder->arena, &reader->columns, columns);
	else
		reader->columns = columns_like(builder, &shared->plan->columns);
	return reader;
}

void shared_copy_to_readers(struct plan_builder *builder, const struct shared_use *use)
{
	LIST_EACH(reader, &use->readers)
		**reader = *plan_rename(builder, plan_copy(builder, use->shared->plan),
					&(*reader)->columns);
}
