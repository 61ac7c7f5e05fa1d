/* planner/offload.c: sizes a statement, and exchanges its tables for those of a cluster. */
#include "planner/offload.h"

#include "catalog/metadata.h"
#include "planner/cost/estimate.h"
#include "planner/shared.h"

struct sizing {
	const struct value *params;
	double bytes;
};

struct exchange {
	struct optimizer *optimizer;
	struct error *err;
	bool failed;
};

/* The catalog's name on the cluster, or NULL. */
static const char *mounted_as(const struct catalog *catalog)
{
	return catalog->properties ? properties_text(catalog->properties, "offload.mounted-as")
				   : NULL;
}

bool offload_begin(const struct offload_settings *settings, const struct catalog_set *catalogs,
		   struct offload *out, struct error *err)
{
	*out = (struct offload){ settings->catalog ? catalog_set_find(catalogs, settings->catalog)
						   : NULL };
	if (!out->cluster) {
		error_set(err, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE, "there is no cluster");
		return error_hint(err, "Name a trino catalog as offload.catalog in "
				       "ferryql.properties, or SET execution = auto.");
	}
	if (settings->holds_snapshot) {
		error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
			  "the cluster cannot read at this transaction's snapshots");
		return error_hint(err, "Use READ COMMITTED, or SET execution = auto.");
	}
	return catalog_usable(out->cluster, err);
}

static void add_size(struct plan *plan, void *context)
{
	struct sizing *sizing = context;
	if (plan->kind != PLAN_SCAN || !mounted_as(plan->scan.catalog))
		return;
	LIST_EACH(column, &plan->columns)
		sizing->bytes += plan->rows *
				 estimate_column(sizing->params, plan->scan.request, *column).width;
}

double offload_size(struct arena *arena, const struct program *program)
{
	struct sizing sizing = { program->params };
	visit_trees(arena, (struct plan *)program->root, add_size, &sizing);
	return sizing.bytes;
}

/* The first column that the twin lacks or reads as another type; else NULL, with `positions`. */
static const char *match_columns(struct arena *arena, const struct plan_table *own,
				 const struct table *twin, struct int_list *positions)
{
	LIST_EACH(position, &own->positions) {
		const struct table_column *column = &own->table->columns.items[*position];
		int found = table_find_column(twin, column->name);
		if (found < 0)
			return column->name;
		struct type type = twin->columns.items[found].type;
		if (!type_equal(type, column->type) &&
		    !(type_is_text(type) && type_is_text(column->type)))
			return column->name;
		LIST_PUSH(arena, positions, found);
	}
	return NULL;
}

/* Names must be spelt alike: where they differ in case, the cluster might mean another table. */
static void exchange_table(struct plan *plan, void *context)
{
	struct exchange *exchange = context;
	if (plan->kind != PLAN_TABLE || exchange->failed || !mounted_as(plan->table.table->catalog))
		return;
	struct arena *arena = exchange->optimizer->arena;
	struct offload *offload = exchange->optimizer->offload;
	const struct table *table = plan->table.table, *twin;
	const char *mount = mounted_as(table->catalog);
	const char *schema = arena_printf(arena, "%s__%s", mount, table->schema);
	exchange->failed =
		!metadata_table(offload->cluster, arena, schema, table->name, &twin, exchange->err);
	if (exchange->failed)
		return;
	struct int_list positions = { 0 };
	const char *misfit = twin ? match_columns(arena, &plan->table, twin, &positions) : NULL;
	if (twin && !misfit) {
		plan->table.table = twin;
		plan->table.positions = positions;
		offload->moved++;
		return;
	}
	offload->obstacle = twin ? arena_printf(arena, "column %s of %s has another type there",
						misfit, table->name)
				 : arena_printf(arena, "there is no table %s.%s.%s",
						offload->cluster->name, schema, table->name);
	plan_note(exchange->optimizer, plan, "not on the cluster: %s", offload->obstacle);
}

bool offload_tables(struct optimizer *optimizer, struct plan *root, struct error *err)
{
	struct exchange exchange = { optimizer, err };
	prune_columns(optimizer, root);
	visit_trees(optimizer->arena, root, exchange_table, &exchange);
	return !exchange.failed;
}
