/*
 * planner/parse/depth.c: an upper bound on a syntax tree's depth, from its tokens alone.
 *
 * Brackets and CASE open a group.  Commas, AND, OR and WHEN cut a group into items, which lie
 * side by side in the tree.  Any other word or operator may put one more node above its item,
 * and a join or a set operation one more above the whole group.
 */
#include "planner/parse/depth.h"

#include "core/list.h"
#include "planner/token.h"

/* The nodes that one pair of brackets can stand for, as around a subquery. */
#define GROUP_DEPTH 4

enum role { WRAPS, LEAF, OPENS, CLOSES, CASE, END, SEPARATES, AND, BETWEEN, CHAINS, RESTARTS };

struct group {
	bool is_case;
	bool in_between; /* the next AND belongs to a BETWEEN */
	int chain;	 /* joins and set operations */
	int deepest;	 /* of the finished items */
	int wrappers;	 /* of the current item, ... */
	int inner;	 /* ... and its deepest group */
};

struct group_stack LIST(struct group);

static const struct {
	const char *spelling;
	enum role role;
} roles[] = {
	{ ",", SEPARATES },	 { "(", OPENS },	  { ")", CLOSES },     { ".", LEAF },
	{ "[", OPENS },		 { "]", CLOSES },	  { ";", RESTARTS },   { "and", AND },
	{ "or", SEPARATES },	 { "when", SEPARATES },	  { "case", CASE },    { "end", END },
	{ "between", BETWEEN },	 { "join", CHAINS },	  { "union", CHAINS }, { "except", CHAINS },
	{ "intersect", CHAINS }, { "select", SEPARATES },
};

static enum role role_of(const char *text, struct token token, struct token before)
{
	if (token.kind == TOKEN_OPERATOR)
		return WRAPS;
	if (token.kind != TOKEN_WORD && token.kind != TOKEN_PUNCTUATION)
		return LEAF;
	if (token.kind == TOKEN_WORD &&
	    (token_is(text, before, ".") || token_is(text, before, "as")))
		return LEAF;
	for (size_t i = 0; i < ARRAY_SIZE(roles); i++)
		if (token_is(text, token, roles[i].spelling))
			return roles[i].role;
	return WRAPS;
}

static struct group *top_of(struct group_stack *stack)
{
	return &stack->items[stack->count - 1];
}

static int group_depth(const struct group *group)
{
	return group->chain + MAX(group->deepest, group->wrappers + group->inner);
}

static void close_group(struct group_stack *stack)
{
	if (stack->count == 1)
		return;
	int depth = GROUP_DEPTH + group_depth(top_of(stack));
	stack->count--;
	top_of(stack)->inner = MAX(top_of(stack)->inner, depth);
}

static void end_item(struct group *group)
{
	group->deepest = MAX(group->deepest, group->wrappers + group->inner);
	group->wrappers = group->inner = 0;
}

static void take(struct arena *arena, struct group_stack *stack, enum role role)
{
	struct group *top = top_of(stack);
	if (role == OPENS || role == CASE) {
		LIST_PUSH(arena, stack, (struct group){ .is_case = role == CASE });
	} else if (role == CLOSES) {
		/* A CASE that is still open was a column's label. */
		while (top_of(stack)->is_case)
			close_group(stack);
		close_group(stack);
	} else if (role == END && top->is_case) {
		close_group(stack);
	} else if (role == SEPARATES || (role == AND && !top->in_between)) {
		end_item(top);
	} else if (role == AND || role == BETWEEN) {
		top->in_between = role == BETWEEN;
		top->wrappers++;
	} else if (role == CHAINS) {
		top->chain++;
		end_item(top);
	} else if (role == RESTARTS && stack->count == 1) {
		*top = (struct group){ 0 };
	} else if (role == WRAPS) {
		top->wrappers++;
	}
}

static bool is_too_deep(struct group_stack *stack)
{
	return (stack->count - 1) * GROUP_DEPTH + group_depth(top_of(stack)) > TREE_MAX_DEPTH;
}

bool depth_check(struct arena *arena, const char *text, int length, struct error *err)
{
	if (length * GROUP_DEPTH <= TREE_MAX_DEPTH)
		return true;
	struct group_stack stack = { 0 };
	struct token token = { TOKEN_END };
	LIST_PUSH(arena, &stack, (struct group){ 0 });
	do {
		struct token before = token;
		token = token_next(text, length, token.start + token.length);
		take(arena, &stack, role_of(text, token, before));
	} while (token.kind != TOKEN_END && !is_too_deep(&stack));
	while (stack.count > 1)
		close_group(&stack);
	if (!is_too_deep(&stack))
		return true;
	error_at(err, SQLSTATE_STATEMENT_TOO_COMPLEX, token.start,
		 "statement is nested more than %d levels deep", TREE_MAX_DEPTH);
	return error_hint(err, "Each operator, join or UNION in a chain adds a level. "
			       "Put parts of the chain in parentheses, or use IN or VALUES.");
}
