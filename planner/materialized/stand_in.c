/* planner/materialized/stand_in.c: decides which materialized views are fresh and safe enough to be
 * used. */
#include "planner/materialized/stand_in.h"

#include <stdlib.h>

#include "catalog/materialized.h"
#include "catalog/metadata.h"
#include "planner/cache/dependence.h"
#include "planner/rule.h"

static bool is_fresh(const struct planner_settings *settings, const struct table *view)
{
	int64_t began = view->view->materialized->refresh.began;
	return began && planner_tolerates(settings->max_staleness, began);
}

static bool reads(const struct bound_query *query, const struct object_name *name)
{
	LIST_EACH(used, &query->tables)
		if (table_is_named(used->table, name))
			return true;
	return false;
}

static bool reads_all(const struct bound_query *query, const struct view *view)
{
	LIST_EACH(used, &view->references)
		if (!reads(query, &used->table))
			return false;
	return view->references.count;
}

struct table_list stand_in_candidates(const struct planner_settings *settings, struct arena *arena,
				      const struct bound_query *query)
{
	struct table_list candidates = { 0 };
	if (!settings->max_staleness ||
	    settings->disabled_rules & rule_bit(RULE_USE_MATERIALIZED_VIEW))
		return candidates;
	struct table_list all = materialized_list(settings->names.catalogs, arena);
	LIST_EACH(view, &all)
		if (reads_all(query, (*view)->view) && is_fresh(settings, *view))
			LIST_PUSH(arena, &candidates, *view);
	return candidates;
}

static bool may_read_all(const struct planner_settings *settings, const struct table *view,
			 const struct bound_query *bound)
{
	const struct rights *rights = rights_of(settings->names.policy, settings->names.user);
	LIST_EACH(used, &bound->tables)
		if (!rights_cover_table(rights, used->table, NULL))
			return false;
	return rights_cover_table(rights, view, NULL);
}

/* NULL unless the view's rows are what its query would have given this session. */
static struct plan *bind_usable(const struct planner_settings *settings,
				struct plan_builder *builder, const struct table *view)
{
	struct expr_env env = materialized_env(view, settings->env);
	struct bound_query bound;
	struct error ignored;
	if (!bind_view_query(builder, &settings->names, &env, view, &bound, &ignored) ||
	    !may_read_all(settings, view, &bound) ||
	    bound_query_basis(&bound) != view->view->materialized->refresh.basis)
		return NULL;
	enum dependence tolerated =
		materialized_env_is(view, settings->env) ? DEPENDS_ON_SETTINGS : DEPENDS_ON_ROWS;
	return bound_query_dependence(builder->arena, settings->names.catalogs, &bound) <= tolerated
		       ? bound.plan
		       : NULL;
}

static int compare_sizes(const void *first, const void *second)
{
	int64_t a = ((const struct stand_in *)first)->view->view->materialized->refresh.rows;
	int64_t b = ((const struct stand_in *)second)->view->view->materialized->refresh.rows;
	return THREE_WAY(a, b);
}

struct stand_in_list stand_ins_bind(const struct planner_settings *settings,
				    struct plan_builder *builder,
				    const struct table_list *candidates)
{
	struct stand_in_list list = { 0 };
	LIST_EACH(listed, candidates) {
		const struct table *view;
		struct error ignored;
		if (!metadata_table((*listed)->catalog, builder->arena, (*listed)->schema,
				    (*listed)->name, &view, &ignored) ||
		    !view || !table_is_materialized(view) || !is_fresh(settings, view))
			continue;
		struct plan *plan = bind_usable(settings, builder, view);
		if (plan)
			LIST_PUSH(builder->arena, &list, (struct stand_in){ view, plan });
	}
	if (list.count)
		qsort(list.items, (size_t)list.count, sizeof(*list.items), compare_sizes);
	return list;
}
