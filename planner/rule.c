/* planner/rule.c: the table of rules, and the settings that name them. */
#include "planner/rule.h"

#include <strings.h>

#include "core/suggest.h"

#define OPENLOOKENG_BLACKLIST "connector-planoptimizer-rule-blacklist"
#define OPENLOOKENG_MODULE "jdbc.pushdown-module"
/* Known to be one of its classes even without a package. */
#define OPENLOOKENG_ONLY "MultipleDistinctAggregationToMarkDistinct"

static const struct rule {
	const char *name;
	const char *summary;
	bool pushes;
	const char *trino_key;	/* false in a catalog file blacklists the rule */
	const char *classes[6]; /* openLooKeng's rules that do the same */
} rules[RULE_COUNT] = {
	[RULE_FOLD_CONSTANTS] = { "fold_constants",
				  "Computes what reads no column once, and simplifies boolean logic",
				  .classes = { "SimplifyExpressions" } },
	[RULE_INLINE_WITH] = { "inline_with",
			       "Plans a WITH query as part of the query that uses it, where that is cheaper" },
	[RULE_USE_MATERIALIZED_VIEW] = { "use_materialized_view",
					 "Reads a materialized view that is within max_staleness in place of its query" },
	[RULE_FLATTEN_PROJECTS] = { "flatten_projects",
				    "Merges subqueries in FROM into the query around them",
				    .classes = { "InlineProjections" } },
	[RULE_SIMPLIFY_JOINS] = { "simplify_joins",
				  "Turns outer joins into inner or anti joins, and IN tests into semi joins" },
	[RULE_UNWRAP_CASTS] = { "unwrap_casts",
				"Compares a column in its own type, rather than cast to a constant's",
				.classes = { "UnwrapCastInComparison" } },
	[RULE_SPLIT_DISJUNCTIONS] = { "split_disjunctions",
				      "Derives a filter for each side of a join from an OR that spans both" },
	[RULE_INFER_FILTERS] = { "infer_filters",
				 "Copies a filter on a join key to the key on the other side" },
	[RULE_SINGLE_DISTINCT_TO_GROUP_BY] = { "single_distinct_to_group_by",
					       "Turns count(DISTINCT x) and the like into two groupings",
					       .classes = { "SingleDistinctAggregationToGroupBy" } },
	[RULE_SHARE_SUBTREES] = { "share_subtrees",
				  "Reads a part of the query that occurs twice only once" },
	[RULE_REORDER_JOINS] = { "reorder_joins",
				 "Chooses the order of joins, and the side that is read first, by cost",
				 .classes = { "ReorderJoins", "EliminateCrossJoins" } },
	[RULE_PUSH_FILTER] = { "push_filter", "Has the source filter its rows", true,
			       .classes = { "PushPredicateIntoTableScan" } },
	[RULE_PUSH_PROJECTION] = { "push_projection",
				   "Has the source compute values, where that moves less data",
				   true, .classes = { "PushProjectionIntoTableScan" } },
	[RULE_PUSH_JOIN] = { "push_join",
			     "Has the source join its own tables, by cost",
			     true,
			     "join-pushdown.enabled",
			     { "PushJoinIntoTableScan" } },
	[RULE_PUSH_AGGREGATE] = { "push_aggregate",
				  "Has the source group and aggregate, or remove duplicates, by cost",
				  true,
				  "aggregation-pushdown.enabled",
				  { "PushAggregationIntoTableScan" } },
	[RULE_PUSH_WINDOW] = { "push_window",
			       "Has the source compute window functions, where a filter then drops most rows",
			       true },
	[RULE_PUSH_UNION] = { "push_union", "Asks the source for a UNION in one request", true },
	[RULE_PUSH_LIMIT] = { "push_limit",
			      "Moves LIMIT into unions and outer joins, and on to the source", true,
			      .classes = { "PushLimitIntoTableScan", "PushLimitThroughUnion",
					   "PushLimitThroughOuterJoin", "PushLimitThroughSemiJoin",
					   "PushLimitThroughProject" } },
	[RULE_PUSH_TOP_N] = { "push_top_n",
			      "Moves ORDER BY with LIMIT into unions and outer joins, and on to the source",
			      true,
			      "topn-pushdown.enabled",
			      { "PushTopNIntoTableScan", "PushTopNThroughUnion",
				"PushTopNThroughOuterJoin", "PushTopNThroughProject" } },
	[RULE_KEEP_CHEAPER_WORK] = { "keep_cheaper_work",
				     "Keeps work here that a source could do, where that costs less" },
	[RULE_USE_ROLLUP] = { "use_rollup",
			      "Answers an aggregate from the smallest rollup of its table that suffices" },
	[RULE_PARTIAL_AGGREGATE] = { "partial_aggregate",
				     "Has a source aggregate its rows below a join or union that runs here, by cost",
				     true,
				     .classes = { "PushPartialAggregationThroughJoin",
						  "PushAggregationThroughOuterJoin" } },
	[RULE_SHIP_TABLE] = { "ship_table",
			      "Sends a small table to a big one's source, to be joined there, by cost",
			      true },
	[RULE_TRY_FIRST_ROWS] = { "try_first_rows",
				  "Under a LIMIT, joins only the first or top rows of a big table, and the rest if need be",
				  true },
	[RULE_DYNAMIC_FILTER] = { "dynamic_filter",
				  "Sends the keys that one side of a join turns out to have to the other side's source",
				  true, "dynamic-filtering.enabled" },
};

int rule_count(void)
{
	return RULE_COUNT;
}

const char *rule_name(int position)
{
	return rules[position].name;
}

const char *rule_summary(int position)
{
	return rules[position].summary;
}

uint64_t rule_set_pushdown(void)
{
	uint64_t set = 0;
	for (int i = 0; i < RULE_COUNT; i++)
		if (rules[i].pushes)
			set |= rule_bit(i);
	return set;
}

static const char *class_name(const char *name)
{
	const char *dot = strrchr(name, '.');
	return dot ? dot + 1 : name;
}

static bool add_rule(const char *name, uint64_t *set, struct error *err)
{
	for (int i = 0; i < RULE_COUNT; i++) {
		bool found = !strcasecmp(name, rules[i].name);
		for (const char *const *alias = rules[i].classes; *alias; alias++)
			found = found || !strcmp(class_name(name), *alias);
		if (found) {
			*set |= rule_bit(i);
			return true;
		}
	}
	struct suggestion nearest = { .typed = class_name(name) };
	for (int i = 0; i < RULE_COUNT; i++) {
		suggestion_offer(&nearest, rules[i].name);
		for (const char *const *alias = rules[i].classes; *alias; alias++)
			suggestion_offer(&nearest, *alias);
	}
	if (nearest.best)
		error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
			  "there is no rule \"%s\"; did you mean \"%s\"?", name, nearest.best);
	else
		error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "there is no rule \"%s\"", name);
	return error_hint(err, "SHOW RULES lists the rules.");
}

static struct string_list split_names(struct arena *arena, const char *names)
{
	struct string_list list = { 0 };
	char *rest = arena_strdup(arena, names ? names : "");
	for (const char *name; (name = strtok_r(rest, ",; \t\r\n", &rest));)
		LIST_PUSH(arena, &list, name);
	return list;
}

bool rule_set_parse(const char *names, uint64_t *set, struct error *err)
{
	struct arena arena = { 0 };
	struct string_list list = split_names(&arena, names);
	uint64_t parsed = 0;
	bool ok = true;
	LIST_EACH(name, &list)
		ok = ok && add_rule(*name, &parsed, err);
	arena_release(&arena);
	if (ok)
		*set = parsed;
	return ok;
}

/* openLooKeng has rules that we have not, so the full name of a Java class only earns a warning. */
static bool read_names(struct catalog *catalog, struct arena *arena, const char *key,
		       struct error *err)
{
	struct properties *properties = catalog->properties;
	struct string_list names = split_names(arena, properties_text(properties, key));
	LIST_EACH(name, &names) {
		struct error fault;
		if (add_rule(*name, &catalog->blacklist, &fault))
			continue;
		properties_error(properties, key, err, "%s", fault.message);
		if (!strchr(*name, '.') && strcmp(*name, OPENLOOKENG_ONLY) != 0)
			return error_hint(err, "%s", fault.hint);
		LIST_PUSH(arena, &properties->warnings, arena_strdup(arena, err->message));
	}
	return true;
}

static bool switched_off(const struct properties *properties, const char *key)
{
	return key && properties_text(properties, key) && !properties_bool(properties, key);
}

/* openLooKeng's base module pushes work on single tables only. */
static bool read_module(struct catalog *catalog, struct error *err)
{
	const char *module = properties_text(catalog->properties, OPENLOOKENG_MODULE);
	if (!module || !strcasecmp(module, "FULL_PUSHDOWN") || !strcasecmp(module, "DEFAULT"))
		return true;
	if (strcasecmp(module, "BASE_PUSHDOWN") != 0)
		return properties_error(catalog->properties, OPENLOOKENG_MODULE, err,
					OPENLOOKENG_MODULE
					" must be BASE_PUSHDOWN or FULL_PUSHDOWN");
	catalog->blacklist |= rule_bit(RULE_PUSH_JOIN) | rule_bit(RULE_PUSH_UNION) |
			      rule_bit(RULE_PUSH_WINDOW) | rule_bit(RULE_SHIP_TABLE);
	return true;
}

bool rule_read_blacklist(struct catalog *catalog, struct arena *arena, struct error *err)
{
	const struct properties *properties = catalog->properties;
	const char *usual = catalog->source->connector->default_blacklist;
	if (!properties_text(properties, "blacklist") &&
	    !properties_text(properties, OPENLOOKENG_BLACKLIST) &&
	    !rule_set_parse(usual, &catalog->blacklist, err))
		return false;

	for (int i = 0; i < RULE_COUNT; i++)
		if (switched_off(properties, rules[i].trino_key))
			catalog->blacklist |= rule_bit(i);
	if (catalog->source->connector->takes_all)
		catalog->blacklist |= rule_bit(RULE_KEEP_CHEAPER_WORK);
	if (switched_off(properties, "jdbc.pushdown-enabled"))
		catalog->blacklist |= rule_set_pushdown() & ~rule_bit(RULE_PUSH_FILTER) &
				      ~rule_bit(RULE_DYNAMIC_FILTER);
	return read_module(catalog, err) && read_names(catalog, arena, "blacklist", err) &&
	       read_names(catalog, arena, OPENLOOKENG_BLACKLIST, err);
}
