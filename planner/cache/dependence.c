/* planner/cache/dependence.c: decides whether an earlier answer may stand for a new one. */
#include "planner/cache/dependence.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "catalog/views.h"
#include "expr/cast.h"
#include "expr/eval.h"
#include "planner/facts.h"
#include "planner/shared.h"

/* The functions of other layers read the session or the catalogs, or can be replaced. */
static enum dependence function_dependence(const struct function *function)
{
	if (function->flags & (FUNCTION_VOLATILE | FUNCTION_READS_CLOCK) ||
	    !function_is_built_in(function))
		return DEPENDS_ON_OCCASION;
	return function->flags & FUNCTION_STABLE ? DEPENDS_ON_SETTINGS : DEPENDS_ON_ROWS;
}

/* A timetz takes the offset of today, and a text that becomes a time may be 'now'. */
static enum dependence node_dependence(const struct expr *expr)
{
	struct type type = type_element(expr->type);
	if (type_is_object_name(type))
		return DEPENDS_ON_OCCASION;
	if (expr->kind != EXPR_CALL && expr->kind != EXPR_CAST)
		return DEPENDS_ON_ROWS;
	if (type.id == TYPE_TIMETZ)
		return DEPENDS_ON_OCCASION;
	if (expr->kind == EXPR_CALL)
		return function_dependence(expr->function);
	if (type_info(type)->category == 'D' && type_is_text(type_element(expr->args[0]->type)) &&
	    !expr_reads_columns(expr))
		return DEPENDS_ON_OCCASION;
	return expr_effects(expr) & FUNCTION_STABLE ? DEPENDS_ON_SETTINGS : DEPENDS_ON_ROWS;
}

static void raise_to(enum dependence *most, enum dependence found)
{
	*most = MAX(*most, found);
}

static void visit_expr(struct expr **place, void *most)
{
	raise_to(most, node_dependence(*place));
	for (int i = 0; i < (*place)->arg_count; i++)
		visit_expr(&(*place)->args[i], most);
}

static void visit_node(struct plan *plan, void *most)
{
	const struct plan_call_list *calls = plan_calls(plan);
	for (int i = 0; calls && i < calls->count; i++)
		raise_to(most, function_dependence(calls->items[i].function));
	plan_each_expr(plan, visit_expr, most);
}

enum dependence bound_query_dependence(struct arena *arena, const struct catalog_set *catalogs,
				       const struct bound_query *bound)
{
	enum dependence most = bound->cacheable ? DEPENDS_ON_ROWS : DEPENDS_ON_OCCASION;
	LIST_EACH(used, &bound->tables)
		if (used->table->catalog == catalogs->system ||
		    used->table->catalog == catalogs->temporary)
			return DEPENDS_ON_OCCASION;
	visit_trees(arena, bound->plan, visit_node, &most);
	return most;
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
	return XXH3_64bits_withSeed(text, strlen(text), hash);
}

int64_t bound_query_basis(const struct bound_query *bound)
{
	uint64_t hash = 0;
	LIST_EACH(used, &bound->tables) {
		const struct table *table = used->table;
		hash = hash_text(hash_text(hash, table->catalog->name), table->schema);
		hash = hash_text(hash_text(hash, table->name),
				 table->view ? table->view->query : "");
		LIST_EACH(column, &table->columns)
			hash = hash_text(hash + type_oid(column->type), column->name) +
			       (uint64_t)column->type.modifier;
	}
	return (int64_t)hash;
}
