/* planner/explain/explain.c: lays a plan out as indented lines or as JSON. */
#include "planner/explain/explain.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>

#include "catalog/materialized.h"
#include "expr/time/calendar.h"
#include "planner/explain/explain_node.h"
#include "planner/shared.h"

struct explainer {
	struct arena *arena;
	const struct program *program;
	struct expr_env env;
	const struct explain_options *options;
	const char *execution;
	struct string_list rewrites;
	struct string_list lines;
};

static double milliseconds(int64_t nanoseconds)
{
	return round((double)nanoseconds / 1e3) / 1e3;
}

static struct description describe(const struct explainer *explainer, const struct plan *plan)
{
	return describe_node(explainer->arena, plan, &explainer->env, explainer->options);
}

static const struct node_profile *profile_of(const struct explainer *explainer,
					     const struct plan *plan)
{
	const struct profile *profile = explainer->options->profile;
	return profile ? &profile->nodes[plan->id] : NULL;
}

#define ADD_LINE(explainer, ...)                           \
	LIST_PUSH((explainer)->arena, &(explainer)->lines, \
		  arena_printf((explainer)->arena, __VA_ARGS__))

/* What the requests beneath the node are expected to take, in nanoseconds. */
static double requests_cost(const struct plan *plan)
{
	double cost = plan->kind == PLAN_SCAN ? plan->cost : 0;
	LIST_EACH(input, &plan->inputs)
		cost += requests_cost(*input);
	return cost;
}

static size_t row_width(const struct plan *plan)
{
	size_t width = 0;
	LIST_EACH(column, &plan->columns)
		width += layout_size(type_layout((*column)->type));
	return width;
}

/* The estimates have PostgreSQL's form, which postgres_fdw and plan viewers read. */
static const char *figures(const struct explainer *explainer, const struct plan *plan)
{
	const struct node_profile *run = profile_of(explainer, plan);
	struct buffer out = { 0 };
	if (explainer->options->costs)
		buffer_printf(&out, "  (cost=0.00..%.2f rows=%.0f width=%zu)",
			      requests_cost(plan) / 1e6, plan->rows, row_width(plan));
	if (run && !run->ran) {
		buffer_puts(&out, "  (never executed)");
	} else if (run) {
		buffer_printf(&out, "  (actual rows=%" PRIu64 " time=%.3f ms", run->rows,
			      milliseconds(run->nanoseconds));
		if (plan->kind == PLAN_SCAN)
			buffer_printf(&out, " bytes=%" PRIu64 " splits=%d", run->bytes,
				      run->splits);
		if (run->spilled)
			buffer_printf(&out, " spilled=%" PRIu64 " kB", run->spilled >> 10);
		buffer_putc(&out, ')');
	}
	return buffer_finish(&out, explainer->arena);
}

static void write_lines(struct explainer *explainer, const struct plan *plan, int depth)
{
	struct description node = describe(explainer, plan);
	int indent = 4 * depth;
	ADD_LINE(explainer, "%*s%s%s%s%s", indent, depth ? "-> " : "", node.kind,
		 node.subject ? " " : "", node.subject ? node.subject : "",
		 figures(explainer, plan));
	LIST_EACH(detail, &node.details)
		ADD_LINE(explainer, "%*s  %s: %s", indent, "", detail->label, detail->text);
	const struct node_profile *run = profile_of(explainer, plan);
	for (int i = 0; run && i < run->figures.count; i++)
		ADD_LINE(explainer, "%*s  %s: %" PRIu64, indent, "", run->figures.items[i].name,
			 run->figures.items[i].count);
	LIST_EACH(input, &plan->inputs)
		write_lines(explainer, *input, depth + 1);
}

static void explain_as_text(struct explainer *explainer, const struct shared_use_list *uses)
{
	const struct explain_options *options = explainer->options;
	write_lines(explainer, explainer->program->root, 0);
	LIST_EACH(use, uses) {
		ADD_LINE(explainer, "Shared %s", use->shared->name);
		write_lines(explainer, use->shared->plan, 1);
	}
	LIST_EACH(rewrite, &explainer->rewrites)
		ADD_LINE(explainer, "Rewritten: %s", *rewrite);
	if (explainer->execution)
		ADD_LINE(explainer, "Execution: %s", explainer->execution);
	if (!options->profile)
		return;
	ADD_LINE(explainer, "Planning Time: %.3f ms", milliseconds(options->planning_time));
	ADD_LINE(explainer, "Execution Time: %.3f ms", milliseconds(options->execution_time));
	ADD_LINE(explainer, "Peak Memory: %zu kB", options->profile->peak_memory >> 10);
}

static void append_to(json_t *object, const char *key, json_t *item)
{
	if (!json_object_get(object, key))
		json_object_set_new(object, key, json_array());
	json_array_append_new(json_object_get(object, key), item);
}

static void set_figures(json_t *object, const struct node_profile *run, bool is_scan)
{
	json_object_set_new(object, "Executed", json_boolean(run->ran));
	json_object_set_new(object, "Actual Rows", json_integer((json_int_t)run->rows));
	json_object_set_new(object, "Actual Time", json_real(milliseconds(run->nanoseconds)));
	if (run->spilled)
		json_object_set_new(object, "Spilled Bytes",
				    json_integer((json_int_t)run->spilled));
	if (is_scan) {
		json_object_set_new(object, "Bytes", json_integer((json_int_t)run->bytes));
		json_object_set_new(object, "Splits", json_integer(run->splits));
	}
	LIST_EACH(figure, &run->figures)
		json_object_set_new(object, figure->name, json_integer((json_int_t)figure->count));
}

/* By the numbers that the texts have. */
static void set_dynamic_filters(json_t *object, const struct plan *plan)
{
	if (plan->kind == PLAN_SCAN) {
		LIST_EACH(set, &plan->scan.key_sets)
			append_to(object, "Filters Used", json_integer(*set + 1));
		LIST_EACH(bound, &plan->scan.bounds)
			append_to(object, "Filters Used", json_integer(bound->key_set + 1));
	} else if (plan->kind == PLAN_JOIN) {
		LIST_EACH(key, &plan->join.keys)
			if (key->key_set >= 0)
				append_to(object, "Filters Built", json_integer(key->key_set + 1));
		LIST_EACH(bound, &plan->join.bounds)
			append_to(object, "Filters Built", json_integer(bound->key_set + 1));
	}
}

static json_t *node_as_json(const struct explainer *explainer, const struct plan *plan)
{
	struct description node = describe(explainer, plan);
	json_t *object = json_pack("{ss}", "Node Type", node.kind);
	if (node.subject)
		json_object_set_new(object, node.subject_label, json_string(node.subject));
	if (explainer->options->costs)
		json_object_set_new(object, "Plan Rows",
				    json_integer((json_int_t)MIN(round(plan->rows), 1e18)));
	if (profile_of(explainer, plan))
		set_figures(object, profile_of(explainer, plan), plan->kind == PLAN_SCAN);
	LIST_EACH(detail, &node.details)
		if (detail->repeats)
			append_to(object, arena_printf(explainer->arena, "%ss", detail->label),
				  json_string(detail->text));
		else
			json_object_set_new(object, detail->label, json_string(detail->text));
	set_dynamic_filters(object, plan);
	LIST_EACH(input, &plan->inputs)
		append_to(object, "Plans", node_as_json(explainer, *input));
	return object;
}

static void explain_as_json(struct explainer *explainer, const struct shared_use_list *uses)
{
	const struct explain_options *options = explainer->options;
	json_t *object =
		json_pack("{so}", "Plan", node_as_json(explainer, explainer->program->root));
	LIST_EACH(use, uses)
		append_to(object, "Shared Plans",
			  json_pack("{ssso}", "Name", use->shared->name, "Plan",
				    node_as_json(explainer, use->shared->plan)));
	LIST_EACH(rewrite, &explainer->rewrites)
		append_to(object, "Rewritten", json_string(*rewrite));
	if (explainer->execution)
		json_object_set_new(object, "Execution", json_string(explainer->execution));
	if (options->profile)
		json_object_update_new(
			object,
			json_pack("{sfsfsI}", "Planning Time", milliseconds(options->planning_time),
				  "Execution Time", milliseconds(options->execution_time),
				  "Peak Memory", (json_int_t)options->profile->peak_memory));
	json_t *document = json_pack("[o]", object);
	char *text = json_dumps(document, JSON_INDENT(2) | JSON_REAL_PRECISION(12));
	ADD_LINE(explainer, "%s", text ? text : "[]");
	free(text);
	json_decref(document);
}

static const char *describe_stand_in(struct arena *arena, const struct table *view)
{
	int64_t age = timestamp_now() - view->view->materialized->refresh.began;
	return arena_printf(arena, "rule %s reads %s.%s.%s, which is %.1f s old",
			    rule_name(RULE_USE_MATERIALIZED_VIEW), view->catalog->name,
			    view->schema, view->name, (double)age / MICROS_PER_SECOND);
}

struct string_list explain_query(struct arena *arena, const struct query *query,
				 const struct expr_env *env, const struct explain_options *options)
{
	struct explainer explainer = { arena, &query->program, *env, options, query->execution };
	explainer.env.params = query->program.params;
	LIST_EACH(view, &query->stand_ins)
		LIST_PUSH(arena, &explainer.rewrites, describe_stand_in(arena, *view));
	struct shared_use_list uses = shared_uses(arena, (struct plan *)query->program.root);
	(options->json ? explain_as_json : explain_as_text)(&explainer, &uses);
	return explainer.lines;
}
