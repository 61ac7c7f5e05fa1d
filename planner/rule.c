/* planner/rule.c: the table of rules, and the settings that name them. */
#include "planner/rule.h"

#include <strings.h>

#include "core/suggest.h"

#define OPENLOOKENG_BLACKLIST "connector-planoptimizer-rule-blacklist"
#define OPENLOOKENG_MODULE "jdbc.pushdown-module"
/* Known to be one of its classes even without a package. */
#define OPENLOOKENG_ONLY "MultipleDistinctAggregationToMarkDistinct"

#define RULE_ADDRESS(id) &rule_of_##id,
const struct rule *const all_rules[RULE_COUNT] = { EACH_RULE(RULE_ADDRESS) };

int rule_count(void)
{
	return RULE_COUNT;
}

const char *rule_name(int position)
{
	return all_rules[position]->name;
}

const char *rule_summary(int position)
{
	return all_rules[position]->summary;
}

uint64_t rule_set_pushdown(void)
{
	uint64_t set = 0;
	for (int i = 0; i < RULE_COUNT; i++)
		if (all_rules[i]->pushes)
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
		bool found = !strcasecmp(name, all_rules[i]->name);
		for (const char *const *alias = all_rules[i]->classes; *alias; alias++)
			found = found || !strcmp(class_name(name), *alias);
		if (found) {
			*set |= rule_bit(i);
			return true;
		}
	}
	struct suggestion nearest = { .typed = class_name(name) };
	for (int i = 0; i < RULE_COUNT; i++) {
		suggestion_offer(&nearest, all_rules[i]->name);
		for (const char *const *alias = all_rules[i]->classes; *alias; alias++)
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
		if (switched_off(properties, all_rules[i]->trino_key))
			catalog->blacklist |= rule_bit(i);
	if (catalog->source->connector->takes_all)
		catalog->blacklist |= rule_bit(RULE_KEEP_CHEAPER_WORK);
	if (switched_off(properties, "jdbc.pushdown-enabled"))
		catalog->blacklist |= rule_set_pushdown() & ~rule_bit(RULE_PUSH_FILTER) &
				      ~rule_bit(RULE_DYNAMIC_FILTER);
	return read_module(catalog, err) && read_names(catalog, arena, "blacklist", err) &&
	       read_names(catalog, arena, OPENLOOKENG_BLACKLIST, err);
}
