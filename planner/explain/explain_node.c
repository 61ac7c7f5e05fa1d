/* planner/explain/explain_node.c: describes each kind of node. */
#include "planner/explain/explain_node.h"

#include "planner/explain/expr_format.h"

struct describer {
	struct formatter formatter;
	const struct profile *profile;
	struct description description;
};

/* Makes what was formatted since the last call a detail, unless that is nothing. */
static void add_detail(struct describer *describer, const char *label, bool repeats)
{
	struct formatter *formatter = &describer->formatter;
	if (formatter->out.length)
		LIST_PUSH(formatter->arena, &describer->description.details,
			  (struct detail){ label, buffer_finish(&formatter->out, formatter->arena),
					   repeats });
}

static void add_exprs(struct describer *describer, const char *label, const struct expr_list *exprs,
		      const char *separator)
{
	format_exprs(&describer->formatter, exprs, separator);
	add_detail(describer, label, false);
}

static void add_expr(struct describer *describer, const char *label, struct expr *expr)
{
	add_exprs(describer, label, &(struct expr_list){ &expr, expr != NULL }, "");
}

static void add_sort_keys(struct describer *describer, const char *label,
			  const struct sort_key_list *keys)
{
	format_sort_keys(&describer->formatter, keys);
	add_detail(describer, label, false);
}

static void set_subject(struct describer *describer, const char *label, const char *subject)
{
	describer->description.subject_label = label;
	describer->description.subject = subject;
}

static const struct plan *find_key_test(const struct plan *plan, int set)
{
	const struct expr *test =
		plan->kind == PLAN_FILTER ? plan->filter.conditions.items[0] : NULL;
	const struct plan *found =
		test && test->kind == EXPR_KEY_TEST && test->key_test.set == set ? plan : NULL;
	for (int i = 0; !found && i < plan->inputs.count; i++)
		found = find_key_test(plan->inputs.items[i], set);
	return found;
}

static void add_key_use(struct describer *describer, const struct plan *scan, int position)
{
	static const char *const uses[] = { [KEY_USE_NONE] = "not sent, too many to save work",
					    [KEY_USE_RANGE] = "sent as a range",
					    [KEY_USE_LIST] = "sent as a list" };
	struct buffer *out = &describer->formatter.out;
	int set = scan->scan.key_sets.items[position];
	const struct plan *filter = find_key_test(scan->scan.request, set);
	const struct expr *test = filter->filter.conditions.items[0];
	buffer_printf(out, "%d on %s", set + 1, test->args[0]->column->name);

	const struct profile *profile = describer->profile;
	const struct node_profile *run = profile ? &profile->nodes[scan->id] : NULL;
	if (!run)
		buffer_printf(out, ", as a list of up to %zu keys", test->key_test.max_keys);
	else if (run->ran && run->key_uses)
		buffer_printf(out, ": %zu keys, %s; about %.0f rows without it",
			      profile->key_sets[set].keys, uses[run->key_uses[position]],
			      scan->scan.request->rows);
	else if (profile->key_sets[set].built)
		buffer_printf(out, ": %zu keys", profile->key_sets[set].keys);
	add_detail(describer, "Dynamic Filter", true);
}

static void describe_scan(struct describer *describer, const struct plan *plan)
{
	struct formatter *formatter = &describer->formatter;
	struct source *source = plan->scan.catalog->source;
	struct scan_request request = { plan, formatter->env, .max_splits = 1 };
	set_subject(describer, "Catalog", plan->scan.catalog->name);
	buffer_puts(&formatter->out,
		    source->connector->explain(source, formatter->arena, &request));
	add_detail(describer, "Request", false);
	for (int i = 0; i < plan->scan.key_sets.count; i++)
		add_key_use(describer, plan, i);
	LIST_EACH(bound, &plan->scan.bounds) {
		buffer_printf(&formatter->out, "%d on %s, as a bound (%s)", bound->key_set + 1,
			      bound->column->name, compare_symbol(bound->op));
		add_detail(describer, "Dynamic Filter", true);
	}
}

static void add_key_source(struct describer *describer, const struct join_key *key)
{
	struct formatter *formatter = &describer->formatter;
	buffer_printf(&formatter->out, "%d from ", key->key_set + 1);
	format_expr(formatter, key->right);
	if (describer->profile && describer->profile->key_sets[key->key_set].built)
		buffer_printf(&formatter->out, ": %zu keys",
			      describer->profile->key_sets[key->key_set].keys);
	add_detail(describer, "Dynamic Filter", true);
}

static void describe_join(struct describer *describer, const struct plan *plan)
{
	static const char *const kinds[] = {
		[JOIN_INNER] = "inner",	  [JOIN_LEFT] = "left",
		[JOIN_RIGHT] = "right",	  [JOIN_FULL] = "full",
		[JOIN_SEMI] = "semi",	  [JOIN_RIGHT_SEMI] = "right semi",
		[JOIN_ANTI] = "anti",	  [JOIN_RIGHT_ANTI] = "right anti",
		[JOIN_SINGLE] = "single", [JOIN_MARK] = "mark",
	};
	struct formatter *formatter = &describer->formatter;
	struct expr_list keys = { 0 };
	set_subject(describer, "Join Type", kinds[plan->join.kind]);
	if (!plan->join.keys.count && !plan->join.test)
		describer->description.kind = "Loop Join";
	LIST_EACH(key, &plan->join.keys)
		LIST_PUSH(formatter->arena, &keys,
			  expr_compare(formatter->arena,
				       key->null_matches ? COMPARE_SAME : COMPARE_EQ, key->left,
				       key->right));
	add_exprs(describer, "Keys", &keys, " AND ");
	add_exprs(describer, "Condition", &plan->join.conditions, " AND ");
	add_expr(describer, "Test", plan->join.test);
	LIST_EACH(key, &plan->join.keys)
		if (key->key_set >= 0)
			add_key_source(describer, key);
	LIST_EACH(bound, &plan->join.bounds)
		add_key_source(describer, bound);
}

static void describe_filter(struct describer *describer, const struct plan *plan)
{
	add_exprs(describer, "Condition", &plan->filter.conditions, " AND ");
}

static void describe_project(struct describer *describer, const struct plan *plan)
{
	add_exprs(describer, "Values", &plan->project, ", ");
}

static void describe_aggregate(struct describer *describer, const struct plan *plan)
{
	add_exprs(describer, "Group By", &plan->aggregate.keys, ", ");
	if (plan->aggregate.sets.count)
		buffer_put_int(&describer->formatter.out, plan->aggregate.sets.count);
	add_detail(describer, "Grouping Sets", false);
}

static void describe_window(struct describer *describer, const struct plan *plan)
{
	add_exprs(describer, "Partition By", &plan->window.partition, ", ");
	add_sort_keys(describer, "Order By", &plan->window.order);
}

static void describe_sort(struct describer *describer, const struct plan *plan)
{
	add_sort_keys(describer, "Order By", &plan->sort);
}

static void describe_limit(struct describer *describer, const struct plan *plan)
{
	if (plan->limit.barrier)
		set_subject(describer, "Purpose", "security barrier");
	add_expr(describer, "Count", plan->limit.count);
	add_expr(describer, "Offset", plan->limit.offset);
	add_sort_keys(describer, "With Ties", &plan->limit.ties);
}

static void describe_shared(struct describer *describer, const struct plan *plan)
{
	set_subject(describer, "Name", plan->shared->name);
}

static const struct {
	const char *name;
	void (*describe)(struct describer *describer, const struct plan *plan);
} node_kinds[] = {
	[PLAN_SCAN] = { "Scan", describe_scan },
	[PLAN_VALUES] = { "Values" },
	[PLAN_FILTER] = { "Filter", describe_filter },
	[PLAN_PROJECT] = { "Project", describe_project },
	[PLAN_EXPAND] = { "Expand" },
	[PLAN_JOIN] = { "Hash Join", describe_join },
	[PLAN_AGGREGATE] = { "Aggregate", describe_aggregate },
	[PLAN_WINDOW] = { "Window", describe_window },
	[PLAN_SORT] = { "Sort", describe_sort },
	[PLAN_LIMIT] = { "Limit", describe_limit },
	[PLAN_UNION] = { "Union All" },
	[PLAN_SHARED] = { "Read Shared", describe_shared },
	[PLAN_RECURSIVE] = { "Recursive Union" },
	[PLAN_WORKTABLE] = { "Work Table" },
};

struct description describe_node(struct arena *arena, const struct plan *plan,
				 const struct expr_env *env, const struct explain_options *options)
{
	struct describer describer = { { arena, env },
				       options->profile,
				       { node_kinds[plan->kind].name } };
	if (node_kinds[plan->kind].describe)
		node_kinds[plan->kind].describe(&describer, plan);
	const struct plan_call_list *calls = plan_calls((struct plan *)plan);
	if (calls)
		format_calls(&describer.formatter, calls);
	add_detail(&describer, "Functions", false);

	struct expr_list outputs = expr_list_of_columns(arena, &plan->columns);
	if (options->verbose)
		add_exprs(&describer, "Output", &outputs, ", ");
	LIST_EACH(note, &plan->notes)
		LIST_PUSH(arena, &describer.description.details,
			  (struct detail){ "Note", *note, true });
	return describer.description;
}
