/* connectors/kylin/cubes.c: refuses what Kylin would answer, but not as its source rows would. */
#include "connectors/kylin/kylin.h"
#include "expr/function.h"

/*
 * A cubed table that no aggregate covers.  Only its joins, filters and projections may lie between
 * the two: Kylin answers a query there that stands by itself, such as one with a LIMIT.
 */
static const struct table *find_exposed(const struct plan *plan, bool covered)
{
	if (plan->kind == PLAN_TABLE)
		return !covered && plan->table.table->traits & TABLE_IS_CUBED ? plan->table.table
									      : NULL;
	bool passes = plan->kind == PLAN_FILTER || plan->kind == PLAN_PROJECT ||
		      (plan->kind == PLAN_JOIN && plan->join.kind <= JOIN_FULL);
	const struct table *found = NULL;
	for (int i = 0; !found && i < plan->inputs.count; i++)
		found = find_exposed(plan->inputs.items[i],
				     plan->kind == PLAN_AGGREGATE || (covered && passes));
	return found;
}

bool kylin_check_plan(const struct plan *plan, struct error *err)
{
	const struct table *table = find_exposed(plan, false);
	if (!table)
		return true;
	error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
		  "Kylin would give cube rows, not the rows of fact table \"%s\"", table->name);
	return error_hint(err, "Query it with GROUP BY or aggregates that Kylin can be sent whole. "
			       "EXPLAIN says why work was not pushed.");
}

/* The measures that only estimate, and the calls that they could have answered. */
struct search {
	struct kylin_connection *kylin;
	struct arena *arena;
	struct string_list counted; /* names of the columns under count(DISTINCT) */
	struct string_list grouped; /* and of those that a sum is grouped by */
};

static void add_names(struct search *search, const struct plan *below,
		      const struct expr_list *exprs, struct string_list *out)
{
	struct table_nodes nodes = { 0 };
	struct column_set read = { 0 };
	struct plan reader = { .kind = PLAN_PROJECT, .project = *exprs };
	plan_columns_read(search->arena, &reader, &read);
	for (; below->kind == PLAN_PROJECT; below = below->inputs.items[0])
		plan_columns_read(search->arena, below, &read);
	sql_find_tables(search->arena, below, &nodes);
	LIST_EACH(node, &nodes) {
		const struct plan_table *table = &(*node)->table;
		for (int i = 0; i < table->positions.count; i++)
			if (column_set_has(&read, (*node)->columns.items[i]))
				LIST_PUSH(search->arena, out,
					  table->table->columns.items[table->positions.items[i]]
						  .name);
	}
}

static void find_calls(struct search *search, const struct plan *plan)
{
	LIST_EACH(input, &plan->inputs)
		find_calls(search, *input);
	if (plan->kind != PLAN_AGGREGATE)
		return;
	LIST_EACH(call, &plan->aggregate.calls) {
		if (call->distinct)
			add_names(search, plan->inputs.items[0], &call->args, &search->counted);
		else if (!strcmp(call->function->name, "sum"))
			add_names(search, plan->inputs.items[0], &plan->aggregate.keys,
				  &search->grouped);
	}
}

/* A cube's description names a column as "COLUMN" or "TABLE.COLUMN". */
static bool mentions(struct arena *arena, struct json json, const char *column)
{
	for (const char *before = ".\""; json.data && *before; before++) {
		const char *text = arena_printf(arena, "%c%s\"", *before, column);
		if (memmem(json.data, json.length, text, strlen(text)))
			return true;
	}
	return false;
}

/* The column for which the measure would give an estimate, or NULL. */
static const char *find_estimated(struct search *search, struct json measure, const char *type,
				  struct json dimensions)
{
	LIST_EACH(name, &search->counted)
		if (strcasestr(type, "hllc") && mentions(search->arena, measure, *name))
			return *name;
	/* A TopN measure stands in only for a column that is not a dimension. */
	LIST_EACH(name, &search->grouped)
		if (strcasestr(type, "topn") && mentions(search->arena, measure, *name) &&
		    !mentions(search->arena, dimensions, *name))
			return *name;
	return NULL;
}

static bool check_cube(struct search *search, struct json cube, struct error *err)
{
	bool is_model = search->kylin->source->version == 5;
	struct json dimensions =
		reply_member(cube, is_model ? "simplified_dimensions" : "dimensions");
	struct json_cursor cursor = { reply_member(cube,
						   is_model ? "simplified_measures" : "measures") };
	for (struct json measure; reply_next(&cursor, &measure);) {
		struct json result =
			is_model ? reply_member(measure, "return_type")
				 : reply_member(reply_member(measure, "function"), "returntype");
		const char *type = reply_text(search->arena, result);
		const char *name = type ? find_estimated(search, measure, type, dimensions) : NULL;
		if (!name)
			continue;
		error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
			  "Kylin's measure on \"%s\" is %s, which only estimates", name, type);
		return error_hint(err,
				  "Use an exact measure, such as a bitmap, or accept estimates "
				  "with kylin.allow-approximate=true in the catalog file.");
	}
	return true;
}

static bool describe(struct search *search, const char *path, const char *name,
		     struct http_response *response, struct json *out, struct error *err)
{
	const struct http_request request = {
		.path = path, .deadline = clock_now() + search->kylin->source->base.metadata_time
	};
	return kylin_call(search->kylin, request, response, out, err) ||
	       error_prefix(err, "could not learn whether the measures of \"%s\" are exact", name);
}

static bool check_named_cube(struct search *search, const char *name, struct error *err)
{
	const struct kylin_source *source = search->kylin->source;
	struct arena *arena = search->arena;
	const char *escaped = kylin_escape(arena, name);
	const char *path = source->version == 5
				   ? arena_printf(arena, "/models?project=%s&model_name=%s",
						  kylin_escape(arena, source->project), escaped)
				   : arena_printf(arena, "/cube_desc/%s", escaped);
	struct http_response response = { 0 };
	struct json cubes = { 0 }, cube;
	bool ok = describe(search, path, name, &response, &cubes, err);
	struct json_cursor cursor = { source->version == 5 ? reply_member(cubes, "value") : cubes };
	while (ok && reply_next(&cursor, &cube))
		ok = check_cube(search, cube, err);
	buffer_release(&response.body);
	return ok;
}

/* A hybrid stands for several cubes, any of which may have answered. */
static bool check_hybrid(struct search *search, const char *name, struct error *err)
{
	struct arena *arena = search->arena;
	struct http_response response = { 0 };
	struct json hybrid = { 0 };
	bool ok = describe(search, arena_printf(arena, "/hybrids/%s", kylin_escape(arena, name)),
			   name, &response, &hybrid, err);
	struct json_cursor cursor = { reply_member(reply_member(hybrid, "hybridInstance"),
						   "realizations") };
	if (ok && !cursor.container.data)
		ok = error_set(err, SQLSTATE_PROTOCOL_VIOLATION, "hybrid \"%s\" lists no cubes",
			       name);
	for (struct json each; ok && reply_next(&cursor, &each);) {
		const char *cube = reply_member_text(arena, each, "realization");
		ok = !cube || check_named_cube(search, cube, err);
	}
	buffer_release(&response.body);
	return ok;
}

/* Version 5 lists its models; the others write "CUBE[name=a],HYBRID[name=b]". */
static bool check_answerers(struct search *search, struct json answer, struct error *err)
{
	static const char sign[] = "[name=";
	struct arena *arena = search->arena;
	struct json_cursor cursor = { reply_member(answer, "realizations") };
	bool ok = true;
	for (struct json each; ok && reply_next(&cursor, &each);) {
		const char *name = reply_member_text(arena, each, "modelAlias");
		ok = !name || check_named_cube(search, name, err);
	}
	const char *text = reply_member_text(arena, answer, "cube");
	for (const char *found; ok && text && (found = strstr(text, sign));) {
		bool is_hybrid = memmem(text, (size_t)(found - text), "HYBRID", strlen("HYBRID"));
		found += strlen(sign);
		text = strchrnul(found, ']');
		const char *name = arena_strndup(arena, found, (size_t)(text - found));
		ok = is_hybrid ? check_hybrid(search, name, err)
			       : check_named_cube(search, name, err);
	}
	return ok;
}

bool kylin_check_measures(struct kylin_connection *kylin, const struct plan *plan,
			  struct json answer, struct error *err)
{
	struct search search = { kylin, &kylin->base.scratch };
	if (kylin->source->allows_estimates || reply_member_is_true(answer, "pushDown"))
		return true;
	find_calls(&search, plan);
	return (!search.counted.count && !search.grouped.count) ||
	       check_answerers(&search, answer, err);
}
