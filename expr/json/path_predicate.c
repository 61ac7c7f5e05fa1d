/* expr/json/path_predicate.c: the predicates of a path, in three-valued logic. */
#include "expr/json/path_run.h"
#include "expr/string/regex.h"

static enum truth truth_of(bool holds)
{
	return holds ? TRUTH_TRUE : TRUTH_FALSE;
}

static bool is_boolean(enum json_kind kind)
{
	return kind == JSON_FALSE || kind == JSON_TRUE;
}

/* A null differs from all else; other values compare only with scalars of their own type. */
static enum truth compare(struct arena *arena, enum path_kind op, struct json a, struct json b)
{
	enum json_kind left = jsonb_kind(a), right = jsonb_kind(b);
	bool booleans = is_boolean(left) && is_boolean(right);
	if (left != right && !booleans)
		return left == JSON_NULL || right == JSON_NULL ? truth_of(op == PATH_NE)
							       : TRUTH_UNKNOWN;
	if (left >= JSON_ARRAY)
		return TRUTH_UNKNOWN;
	int order = booleans ? (int)left - (int)right : jsonb_compare_scalars(arena, a, b);
	return truth_of(order < 0   ? op == PATH_LT || op == PATH_LE || op == PATH_NE
			: order > 0 ? op == PATH_GT || op == PATH_GE || op == PATH_NE
				    : op == PATH_EQ || op == PATH_LE || op == PATH_GE);
}

static struct span string_span(struct json string)
{
	return (struct span){ string.data, string.length - 1 };
}

static enum truth test_pair(struct path_run *run, const struct path_node *node, struct json a,
			    struct json b)
{
	if (node->kind <= PATH_GT)
		return compare(run->query->arena, node->kind, a, b);
	if (jsonb_kind(a) != JSON_STRING || jsonb_kind(b) != JSON_STRING)
		return TRUTH_UNKNOWN;
	if (node->kind == PATH_STARTS_WITH)
		return truth_of(a.length >= b.length && !memcmp(a.data, b.data, b.length - 1));
	bool found = false;
	regex_watch(node->regex, run->query->interrupt);
	if (!regex_test(node->regex, string_span(a), &found, run->err))
		run->outcome = PATH_FAILED;
	return truth_of(found);
}

static enum truth after_error(struct path_run *run)
{
	if (run->outcome == PATH_MISFIT)
		run->outcome = PATH_DONE;
	return TRUTH_UNKNOWN;
}

/* True if any pair of operands is.  In strict mode, a pair that is unknown outweighs that. */
static enum truth test_operands(struct path_run *run, const struct path_node *node)
{
	struct json pattern = node->value;
	struct json_list left = { 0 }, right = { &pattern, !node->right, 0 };
	if (!path_collect(run, node->left, true, (struct path_sink){ &left }) ||
	    (node->right && !path_collect(run, node->right, node->kind != PATH_STARTS_WITH,
					  (struct path_sink){ &right })))
		return after_error(run);
	enum truth decisive = run->lax ? TRUTH_TRUE : TRUTH_UNKNOWN, so_far = TRUTH_FALSE;
	LIST_EACH(a, &left) {
		if (right.count > 1 && !interrupt_check(run->query->interrupt, run->err))
			run->outcome = PATH_FAILED;
		LIST_EACH(b, &right) {
			enum truth truth = test_pair(run, node, *a, *b);
			if (truth == decisive || run->outcome != PATH_DONE)
				return truth;
			so_far = truth == TRUTH_FALSE ? so_far : truth;
		}
	}
	return so_far;
}

static enum truth test_junction(struct path_run *run, const struct path_node *node)
{
	enum truth decisive = truth_of(node->kind == PATH_OR), left = path_test(run, node->left);
	if (left == decisive || run->outcome != PATH_DONE)
		return left;
	enum truth right = path_test(run, node->right);
	return right == decisive || right == TRUTH_UNKNOWN ? right : left;
}

enum truth path_test(struct path_run *run, const struct path_node *predicate)
{
	if (predicate->kind <= PATH_AND)
		return test_junction(run, predicate);
	if (predicate->kind <= PATH_LIKE_REGEX)
		return test_operands(run, predicate);
	if (predicate->kind == PATH_EXISTS) {
		struct json_list found = { 0 };
		if (!path_collect(run, predicate->left, false,
				  (struct path_sink){ &found, run->lax }))
			return after_error(run);
		return truth_of(found.count);
	}
	enum truth inner = path_test(run, predicate->left);
	if (predicate->kind == PATH_IS_UNKNOWN)
		return truth_of(inner == TRUTH_UNKNOWN);
	return inner == TRUTH_UNKNOWN ? inner : truth_of(inner == TRUTH_FALSE);
}

/* The flags are XQuery's, in which a dot matches a newline only on request. */
bool path_compile_regex(struct arena *arena, struct path_node *node, struct error *err)
{
	const char *flags = node->flags, *unknown = flags + strspn(flags, PATH_REGEX_FLAGS);
	if (*unknown)
		return error_set(err, SQLSTATE_SYNTAX_ERROR,
				 "unrecognized flag character in LIKE_REGEX predicate: \"%s\"",
				 unknown);
	if (strchr(flags, 'x') && !strchr(flags, 'q'))
		return error_set(
			err, SQLSTATE_FEATURE_NOT_SUPPORTED,
			"XQuery \"x\" flag (expanded regular expressions) is not implemented");
	struct regex_options options = {
		.syntax = strchr(flags, 'q') ? REGEX_LITERAL : REGEX_ADVANCED,
		.ignore_case = strchr(flags, 'i'),
		.newline_stops = !strchr(flags, 's'),
		.newline_anchors = strchr(flags, 'm'),
	};
	node->regex = regex_compile(arena, string_span(node->value), options, err);
	return node->regex;
}
