/* expr/json/path_run.c: follows the steps of a path through a document. */
#include "expr/json/path_run.h"

#include <stdio.h>

#include "core/numeric_math.h"

#define MAX_RUN_DEPTH 2000
#define STEPS_PER_CHECK 4096

static bool apply(struct path_run *run, const struct path_node *node, struct json item,
		  bool unwrap);

bool path_misfit(struct path_run *run, const char *sqlstate, const char *fmt, ...)
{
	char message[sizeof(run->err->message)];
	va_list args;
	va_start(args, fmt);
	vsnprintf(message, sizeof(message), fmt, args);
	va_end(args);
	run->outcome = PATH_MISFIT;
	return error_set(run->err, sqlstate, "%s", message);
}

/* Counts a step inwards; the caller counts it out again. */
static bool enter(struct path_run *run)
{
	if (++run->depth > MAX_RUN_DEPTH)
		error_set(run->err, SQLSTATE_STATEMENT_TOO_COMPLEX,
			  "jsonpath expression is too complex");
	else if (++run->steps % STEPS_PER_CHECK || interrupt_check(run->query->interrupt, run->err))
		return true;
	run->outcome = PATH_FAILED;
	return false;
}

bool path_emit(struct path_run *run, const struct path_node *node, struct json item)
{
	if (node->next)
		return apply(run, node->next, item, run->lax);
	LIST_PUSH(run->query->arena, run->sink.results, item);
	return !run->sink.first_is_enough;
}

static bool emit_parts(struct path_run *run, const struct path_node *node, struct json container)
{
	for (uint32_t i = 0, count = jsonb_count(container); i < count; i++)
		if (!path_emit(run, node, jsonb_part(container, i, NULL)))
			return false;
	return true;
}

bool path_collect(struct path_run *run, const struct path_node *node, bool unwrap,
		  struct path_sink sink)
{
	struct path_sink outer = run->sink;
	run->sink = sink;
	apply(run, node, run->query->document, run->lax);
	run->sink = outer;
	if (!unwrap || !run->lax)
		return run->outcome == PATH_DONE;
	struct json_list flat = { 0 };
	LIST_EACH(item, sink.results) {
		bool array = jsonb_kind(*item) == JSON_ARRAY;
		for (uint32_t i = 0; i < (array ? jsonb_count(*item) : 1); i++)
			LIST_PUSH(run->query->arena, &flat,
				  array ? jsonb_part(*item, i, NULL) : *item);
	}
	*sink.results = flat;
	return run->outcome == PATH_DONE;
}

static bool does_not_apply(struct path_run *run, const char *sqlstate, const char *step,
			   const char *kind)
{
	return run->forgiving ||
	       path_misfit(run, sqlstate, "jsonpath %s accessor can only be applied to an %s", step,
			   kind);
}

static bool take_member(struct path_run *run, const struct path_node *node, struct json item)
{
	if (jsonb_kind(item) != JSON_OBJECT)
		return does_not_apply(run, SQLSTATE_JSON_MEMBER_NOT_FOUND, "member", "object");
	struct json member = jsonb_member(item, node->value.data, node->value.length - 1);
	if (member.data)
		return path_emit(run, node, member);
	return run->forgiving || path_misfit(run, SQLSTATE_JSON_MEMBER_NOT_FOUND,
					     "JSON object does not contain key \"%.*s\"",
					     (int)node->value.length - 1, node->value.data);
}

static bool find_position(struct path_run *run, const struct path_node *node, int64_t *position)
{
	struct json_list found = { 0 };
	if (!path_collect(run, node, false, (struct path_sink){ &found }))
		return false;
	if (found.count != 1 || jsonb_kind(found.items[0]) != JSON_NUMBER)
		return path_misfit(run, SQLSTATE_INVALID_JSON_SUBSCRIPT,
				   "jsonpath array subscript is not a single numeric value");
	struct arena *arena = run->query->arena;
	struct numeric number = jsonb_number(arena, found.items[0]);
	number = numeric_round(arena, &number, 0, ROUND_TO_ZERO);
	return (numeric_to_int(arena, &number, position) && *position == (int32_t)*position) ||
	       path_misfit(run, SQLSTATE_INVALID_JSON_SUBSCRIPT,
			   "jsonpath array subscript is out of integer range");
}

static bool take_elements(struct path_run *run, const struct path_node *node, struct json item)
{
	bool array = jsonb_kind(item) == JSON_ARRAY;
	if (!array && !run->lax)
		return does_not_apply(run, SQLSTATE_JSON_ARRAY_NOT_FOUND,
				      node->ranges.count ? "array" : "wildcard array", "array");
	if (node->kind == PATH_ANY_ELEMENT)
		return array ? emit_parts(run, node, item) : path_emit(run, node, item);
	int64_t last = array ? (int64_t)jsonb_count(item) - 1 : 0, outer_last = run->last;
	LIST_EACH(range, &node->ranges) {
		int64_t from = 0, to = 0;
		run->last = last;
		bool found = find_position(run, range->from, &from) &&
			     (!range->to || find_position(run, range->to, &to));
		run->last = outer_last;
		to = range->to ? to : from;
		if (!found)
			return false;
		if (!run->forgiving && (from < 0 || from > to || to > last))
			return path_misfit(run, SQLSTATE_INVALID_JSON_SUBSCRIPT,
					   "jsonpath array subscript is out of bounds");
		for (int64_t i = MAX(from, 0); i <= MIN(to, last); i++)
			if (!path_emit(run, node,
				       array ? jsonb_part(item, (uint32_t)i, NULL) : item))
				return false;
	}
	return true;
}

/* .**{last} stands for the scalars at any level. */
static bool descend(struct path_run *run, const struct path_node *node, struct json item,
		    uint32_t level)
{
	bool scalar = json_is_scalar(item);
	bool leaf = scalar && level && node->first_level == PATH_LAST_LEVEL &&
		    node->last_level == PATH_LAST_LEVEL;
	bool going =
		enter(run) && ((level < node->first_level && !leaf) || path_emit(run, node, item));
	for (uint32_t i = 0; going && !scalar && level < node->last_level && i < jsonb_count(item);
	     i++)
		going = descend(run, node, jsonb_part(item, i, NULL), level + 1);
	run->depth--;
	return going;
}

static bool take_descendants(struct path_run *run, const struct path_node *node, struct json item)
{
	bool forgiving = run->forgiving;
	run->forgiving = true;
	bool going = descend(run, node, item, 0);
	run->forgiving = forgiving;
	return going;
}

static bool filter(struct path_run *run, const struct path_node *node, struct json item)
{
	struct json outer = run->current;
	struct arena_mark mark = arena_mark(run->query->arena);
	run->current = item;
	enum truth truth = path_test(run, node->left);
	run->current = outer;
	arena_rewind(run->query->arena, mark);
	return run->outcome == PATH_DONE && (truth != TRUTH_TRUE || path_emit(run, node, item));
}

static bool take_variable(struct path_run *run, const struct path_node *node)
{
	struct json value =
		jsonb_member(run->query->variables, node->value.data, node->value.length - 1);
	if (value.data)
		return path_emit(run, node, value);
	run->outcome = PATH_FAILED;
	return error_set(run->err, SQLSTATE_UNDEFINED_OBJECT,
			 "could not find jsonpath variable \"%.*s\"", (int)node->value.length - 1,
			 node->value.data);
}

static bool emit_truth(struct path_run *run, const struct path_node *node)
{
	static const char kinds[] = { JSON_FALSE, JSON_TRUE, JSON_NULL };
	enum truth truth = path_test(run, node);
	return run->outcome == PATH_DONE &&
	       path_emit(run, node, (struct json){ &kinds[truth], 1, true });
}

static bool apply_to_one(struct path_run *run, const struct path_node *node, struct json item)
{
	switch (node->kind) {
	case PATH_LITERAL:
		return path_emit(run, node, node->value);
	case PATH_VARIABLE:
		return take_variable(run, node);
	case PATH_ROOT:
		return path_emit(run, node, run->query->document);
	case PATH_CURRENT:
		return path_emit(run, node, run->current);
	case PATH_LAST:
		return path_emit(
			run, node,
			jsonb_make_number(run->query->arena, &(struct numeric){ run->last }));
	case PATH_KEY:
		return take_member(run, node, item);
	case PATH_ANY_KEY:
		return jsonb_kind(item) == JSON_OBJECT
			       ? emit_parts(run, node, item)
			       : does_not_apply(run, SQLSTATE_JSON_OBJECT_NOT_FOUND,
						"wildcard member", "object");
	case PATH_ANY_ELEMENT:
	case PATH_SUBSCRIPTS:
		return take_elements(run, node, item);
	case PATH_DESCEND:
		return take_descendants(run, node, item);
	case PATH_FILTER:
		return filter(run, node, item);
	default:
		return node->kind <= PATH_EXISTS  ? emit_truth(run, node)
		       : node->kind <= PATH_MINUS ? path_calculate(run, node)
						  : path_apply_method(run, node, item);
	}
}

/* With `unwrap`, a step that is not meant for arrays applies to each element of one. */
static bool apply(struct path_run *run, const struct path_node *node, struct json item, bool unwrap)
{
	enum path_kind kind = node->kind;
	unwrap &= jsonb_kind(item) == JSON_ARRAY && (kind == PATH_KEY || kind == PATH_ANY_KEY ||
						     kind == PATH_FILTER || kind >= PATH_DOUBLE);
	bool going = enter(run) && (unwrap || apply_to_one(run, node, item));
	for (uint32_t i = 0; going && unwrap && i < jsonb_count(item); i++)
		going = apply(run, node, jsonb_part(item, i, NULL), false);
	run->depth--;
	return going;
}

enum path_outcome json_path_run(const struct path_query *query, struct json_list *results,
				struct error *err)
{
	/* Strict mode must go through the whole document, which may have an error in it. */
	bool lax = !query->path->strict;
	struct path_run run = { query, .lax = lax, .forgiving = lax, .err = err };
	path_collect(&run, query->path->root, false,
		     (struct path_sink){ results, lax && query->first_is_enough });
	return run.outcome;
}
