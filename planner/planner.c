/* planner/planner.c: binds and optimizes a statement, or finds an earlier plan that holds. */
#include "planner/planner.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "catalog/materialized.h"
#include "catalog/metadata.h"
#include "expr/time/calendar.h"
#include "planner/cache/dependence.h"
#include "planner/cache/plan_cache.h"
#include "planner/cost/estimate.h"
#include "planner/facts.h"
#include "planner/materialized/stand_in.h"
#include "planner/shared.h"

/* A plan is used for other values while they select within this factor of the rows. */
#define ESTIMATE_TOLERANCE 5
#define FEW_ROWS 50

static const struct arguments no_arguments;

bool planner_tolerates(int64_t max_staleness, int64_t as_of)
{
	int64_t age = timestamp_now() - as_of;
	return age >= 0 && age <= max_staleness * (MICROS_PER_SECOND / 1000);
}

int64_t planner_as_of(const struct query *query, int64_t now)
{
	LIST_EACH(view, &query->stand_ins)
		now = MIN(now, (*view)->view->materialized->refresh.began);
	return now;
}

uint64_t planner_version(const struct query *query)
{
	uint64_t version = (uint64_t)bound_query_basis(query->bound);
	LIST_EACH(used, &query->bound->tables)
		version += metadata_era(used->table->catalog);
	LIST_EACH(view, &query->stand_ins)
		version += (uint64_t)(*view)->view->materialized->refresh.began;
	return version;
}

static double filtered_rows(const struct value *params, const struct plan *filter)
{
	return FEW_ROWS + estimate_rows(params, filter);
}

static bool has_parameter(const struct expr *expr)
{
	return expr_contains(expr, EXPR_PARAM);
}

static void note_assumptions(struct plan *plan, void *context)
{
	struct stored_plan *stored = context;
	if (plan->kind == PLAN_SCAN)
		visit_trees(&stored->arena, plan->scan.request, note_assumptions, stored);
	if (plan->kind == PLAN_FILTER && plan_is_table_read(plan) &&
	    plan_any_expr(plan, has_parameter))
		LIST_PUSH(&stored->arena, &stored->assumptions,
			  (struct assumption){ plan,
					       filtered_rows(stored->query.program.params, plan) });
}

static bool assumptions_hold(const struct stored_plan *stored, const struct value *params)
{
	LIST_EACH(assumption, &stored->assumptions) {
		double ratio = filtered_rows(params, assumption->filter) / assumption->rows;
		if (ratio > ESTIMATE_TOLERANCE || ratio < 1.0 / ESTIMATE_TOLERANCE)
			return false;
	}
	return true;
}

/* Rights are part of the shape, and a view's tables were read with its owner's. */
static bool names_hold(const struct stored_plan *stored, struct name_scope scope,
		       struct arena *arena)
{
	struct error ignored;
	scope.policy = NULL;
	LIST_EACH(used, &stored->bound.tables)
		if (names_find_table(&scope, arena, &used->name, &ignored) != used->table)
			return false;
	return true;
}

static const struct query *recall(const struct planner_settings *settings, struct arena *arena,
				  const struct shape *shape, const struct arguments *arguments)
{
	const struct stored_plan *found[MAX_PLANS_PER_SHAPE];
	int count = plan_cache_find(settings->cache, shape, arena, found);
	for (int i = 0; i < count; i++) {
		const struct stored_plan *stored = found[i];
		const struct parameters *parameters = &stored->parameters;
		struct value *values =
			ARENA_ARRAY(arena, struct value, (size_t)parameters->slots.count);
		if (!shape_read_inputs(arena, shape, arguments, &stored->inputs, parameters,
				       settings->env, values) ||
		    !parameters_renew(parameters, arena, settings->env, values) ||
		    !assumptions_hold(stored, values))
			continue;
		if (!names_hold(stored, settings->names, arena)) {
			if (!settings->names.catalogs->base) /* else it may hold for others */
				plan_cache_remove(settings->cache, stored);
			return NULL;
		}
		if (stand_in_candidates(settings, arena, &stored->bound).count)
			return NULL;
		struct query *query = arena_copy(arena, &stored->query, sizeof(*query));
		query->program.params = values;
		plan_cache_count_hit(settings->cache);
		return query;
	}
	return NULL;
}

const struct query *planner_recall(const struct planner_settings *settings, struct arena *arena,
				   const char *text, size_t length,
				   const struct arguments *arguments)
{
	struct shape shape;
	arguments = arguments ? arguments : &no_arguments;
	if (!settings->cache || length > SHAPE_MAX_BYTES ||
	    !shape_of(arena, settings, text, 0, (int)length, arguments, &shape))
		return NULL;
	return recall(settings, arena, &shape, arguments);
}

static void note_catalog(struct plan *plan, void *context)
{
	struct stored_plan *stored = context;
	if (plan->kind != PLAN_TABLE)
		return;
	LIST_EACH(catalog, &stored->parameters.catalogs)
		if (*catalog == plan->table.table->catalog)
			return;
	LIST_PUSH(&stored->arena, &stored->parameters.catalogs, plan->table.table->catalog);
}

/* One call of planner_plan. */
struct request {
	const struct planner_settings *settings;
	struct arena *arena;
	const struct statement *statement;
	const PgQuery__Node *node;
	const struct arguments *arguments;
	struct error *err;
	struct shape shape;
	bool reusable; /* `shape` is set */
};

static uint32_t query_id(const struct request *request)
{
	const struct statement *statement = request->statement;
	uint64_t hash = request->reusable
				? XXH3_64bits(request->shape.key, request->shape.key_length)
				: XXH3_64bits(statement->text + statement->start,
					      (size_t)statement->length);
	return (uint32_t)(hash % UINT32_MAX) + 1;
}

static bool check_populated(const struct bound_query *bound, struct error *err)
{
	LIST_EACH(used, &bound->tables) {
		const struct table *table = used->table;
		if (!table_is_materialized(table) || table->view->materialized->refresh.began)
			continue;
		error_set(err, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
			  "materialized view \"%s\" has not been populated", table->name);
		return error_hint(err, "Use the REFRESH MATERIALIZED VIEW command.");
	}
	return true;
}

static bool bind_request(const struct request *request, struct plan_builder *builder,
			 struct bound_query *out)
{
	const struct planner_settings *settings = request->settings;
	const struct param_types *types = request->arguments ? &request->arguments->types : NULL;
	struct error *err = request->err;
	if (settings->view ? !bind_view_query(builder, &settings->names, settings->env,
					      settings->view, out, err)
			   : !bind_query(builder, &settings->names, settings->env,
					 request->statement, request->node, types, out, err))
		return false;
	if (out->params.count > (types ? types->count : 0))
		return error_set(err, SQLSTATE_UNDEFINED_PARAMETER, "there is no parameter $%d",
				 out->params.count);
	return check_populated(out, err);
}

/* Also notes whether the result cache may keep the answer. */
static struct stand_in_list find_stand_ins(const struct request *request,
					   struct plan_builder *builder, struct stored_plan *stored,
					   const struct table_list *candidates)
{
	const struct planner_settings *settings = request->settings;
	stored->query.is_repeatable =
		settings->max_staleness &&
		bound_query_dependence(request->arena, settings->names.catalogs, &stored->bound) <
			DEPENDS_ON_OCCASION;
	struct stand_in_list stand_ins = stand_ins_bind(settings, builder, candidates);
	LIST_EACH(stand_in, &stand_ins)
		LIST_PUSH(&stored->arena, &stored->parameters.catalogs, stand_in->view->catalog);
	return stand_ins;
}

/*
 * With an offload, for the cluster.  Such a plan is not reused, and neither is one that a
 * materialized view might serve, as that depends on its literals and on the time.
 */
static struct stored_plan *make_plan(struct request *request, struct offload *offload)
{
	const struct planner_settings *settings = request->settings;
	const struct statement *statement = request->statement;
	const struct arguments *arguments = request->arguments ? request->arguments : &no_arguments;
	struct stored_plan *stored = stored_plan_new(request->arena);
	struct plan_builder builder = { &stored->arena };
	if (!bind_request(request, &builder, &stored->bound))
		return NULL;
	struct table_list candidates = { 0 };
	if (!offload)
		candidates = stand_in_candidates(settings, request->arena, &stored->bound);
	struct stand_in_list stand_ins = find_stand_ins(request, &builder, stored, &candidates);

	request->reusable =
		settings->cache && !offload && !candidates.count &&
		request->node == statement->node && stored->bound.cacheable &&
		shape_of(request->arena, settings, statement->text, statement->start,
			 statement->start + statement->length, arguments, &request->shape);
	stored->parameters.env = *settings->env;
	visit_trees(request->arena, stored->bound.plan, note_catalog, stored);
	if (offload)
		LIST_PUSH(&stored->arena, &stored->parameters.catalogs, offload->cluster);
	stored->inputs =
		shape_parameterize(&stored->arena, request->reusable ? &request->shape : NULL,
				   arguments, &stored->bound, &stored->parameters);

	struct optimizer optimizer = { &stored->arena,
				       &builder,
				       &stored->parameters,
				       settings->disabled_rules,
				       .pushdown = settings->pushdown,
				       .offload = offload,
				       .stand_ins = &stand_ins };
	stored->query.columns = stored->bound.columns;
	stored->query.target = stored->bound.target;
	stored->query.id = query_id(request);
	stored->query.bound = &stored->bound;
	if (!optimize(&optimizer, stored->bound.plan, &stored->query.program, request->err))
		return NULL;
	LIST_EACH(stand_in, &stand_ins)
		if (stand_in->is_used)
			LIST_PUSH(&stored->arena, &stored->query.stand_ins,
				  (struct table *)stand_in->view);
	return stored;
}

static void keep_plan(const struct request *request, struct stored_plan *stored)
{
	if (!request->reusable || stored->parameters.single_use)
		return;
	visit_trees(request->arena, (struct plan *)stored->query.program.root, note_assumptions,
		    stored);
	stored->parameters.env = (struct expr_env){ 0 }; /* it is the session's */
	plan_cache_add(request->settings->cache, &request->shape, stored);
}

/* Where no table can move, this is a local plan that says why. */
static const struct query *plan_for_cluster(struct request *request, const char *cause)
{
	const struct planner_settings *settings = request->settings;
	struct offload offload;
	if (!offload_begin(&settings->offload, settings->names.catalogs, &offload, request->err))
		return NULL;
	struct stored_plan *stored = make_plan(request, &offload);
	if (!stored)
		return NULL;
	const char *obstacle =
		offload.obstacle ? offload.obstacle : "no table is mounted on the cluster";
	stored->query.execution =
		offload.moved ? arena_printf(&stored->arena, "cluster %s (%s)",
					     offload.cluster->name, cause)
			      : arena_printf(&stored->arena, "local (%s, but %s)", cause, obstacle);
	return &stored->query;
}

/*
 * A statement that the cluster cannot take runs here after all.  One that goes there is bound
 * again, since planning changes the bound plan, and a copy would cost every other statement.
 */
static const struct query *plan_by_size(struct request *request, struct stored_plan *local)
{
	const double megabyte = 1 << 20;
	double threshold = (double)request->settings->offload.threshold;
	double size = offload_size(request->arena, &local->query.program);
	const char *cause = arena_printf(
		&local->arena, "about %.1f MB to read, %s the threshold of %.1f MB",
		size / megabyte, size > threshold ? "over" : "within", threshold / megabyte);
	if (size <= threshold) {
		local->query.execution = arena_printf(&local->arena, "local (%s)", cause);
		keep_plan(request, local);
		return &local->query;
	}
	const struct query *query = plan_for_cluster(request, cause);
	if (query)
		return query;
	local->query.execution =
		arena_printf(&local->arena, "local (%s, but %s)", cause, request->err->message);
	return interrupt_check(request->settings->env->interrupt, request->err) ? &local->query
										: NULL;
}

const struct query *planner_plan(const struct planner_settings *settings, struct arena *arena,
				 const struct statement *statement, const PgQuery__Node *node,
				 const struct arguments *arguments, struct error *err)
{
	struct request request = { settings, arena, statement, node, arguments, err };
	const struct offload_settings *offload = &settings->offload;
	if (offload->place == EXECUTION_CLUSTER)
		return plan_for_cluster(&request, "execution = cluster");
	struct stored_plan *stored = make_plan(&request, NULL);
	if (!stored)
		return NULL;
	if (offload->catalog && offload->place == EXECUTION_AUTO)
		return plan_by_size(&request, stored);
	stored->query.execution = offload->catalog ? "local (execution = local)" : NULL;
	keep_plan(&request, stored);
	return &stored->query;
}
