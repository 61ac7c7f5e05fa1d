/* expr/eval/compile.c: builds the graph of nodes, merging equal subexpressions. */
#include "core/hash.h"
#include "expr/eval/node.h"

#define FIRST_BUCKETS 32

struct compiler {
	struct arena *arena;
	const struct column_list *input;
	struct node **buckets;
	size_t bucket_count; /* a power of two */
	size_t node_count;
	struct error *err;
};

/* What tells the node from others of its kind, type and operands; only a hash for a constant. */
static uint64_t payload_of(const struct expr *expr)
{
	switch (expr->kind) {
	case EXPR_CONST:
		if (expr->value.null || expr->type.id == TYPE_BOOL)
			return 0;
		if (type_layout(expr->type) == LAYOUT_TEXT)
			return hash_text(&expr->value.text);
		return (uint64_t)expr->value.integer;
	case EXPR_COLUMN:
		return (uintptr_t)expr->column;
	case EXPR_PARAM:
		return (uint64_t)expr->param;
	case EXPR_CALL:
		return (uintptr_t)expr->function;
	case EXPR_COMPARE:
		return expr->op;
	case EXPR_KEY_TEST:
		return (uint64_t)expr->key_test.set;
	case EXPR_IN:
		return in_is_listed(expr) ? (uintptr_t)expr : 0;
	default:
		return 0;
	}
}

static bool same_node(const struct node *a, const struct node *b)
{
	const struct expr *x = a->expr, *y = b->expr;
	if (a->hash != b->hash || x->kind != y->kind || !type_equal(x->type, y->type) ||
	    x->type.shape != y->type.shape || a->arg_count != b->arg_count)
		return false;
	for (int i = 0; i < a->arg_count; i++)
		if (a->args[i] != b->args[i])
			return false;
	if (x->kind == EXPR_CONST)
		return value_identical(x->type, &x->value, &y->value);
	return payload_of(x) == payload_of(y);
}

static void add_to_bucket(struct compiler *compiler, struct node *node)
{
	struct node **bucket = &compiler->buckets[node->hash & (compiler->bucket_count - 1)];
	node->next_in_bucket = *bucket;
	*bucket = node;
}

static void grow_buckets(struct compiler *compiler)
{
	struct node **old = compiler->buckets;
	size_t old_count = compiler->bucket_count;
	compiler->bucket_count *= 4;
	compiler->buckets = ARENA_ARRAY(compiler->arena, struct node *, compiler->bucket_count);
	for (size_t i = 0; i < old_count; i++) {
		for (struct node *node = old[i], *next; node; node = next) {
			next = node->next_in_bucket;
			add_to_bucket(compiler, node);
		}
	}
}

/* An equal node made earlier, or else this one. */
static struct node *intern(struct compiler *compiler, struct node *node)
{
	uint64_t hash = hash_combine(payload_of(node->expr), node->expr->kind);
	for (int i = 0; i < node->arg_count; i++)
		hash = hash_combine(hash, (uintptr_t)node->args[i]);
	node->hash = hash_word(hash);
	struct node *known = compiler->buckets[node->hash & (compiler->bucket_count - 1)];
	for (; known; known = known->next_in_bucket) {
		if (same_node(known, node)) {
			known->shared = true;
			return known;
		}
	}
	if (++compiler->node_count > compiler->bucket_count)
		grow_buckets(compiler);
	add_to_bucket(compiler, node);
	return node;
}

/* Fills in what is particular to the node's kind.  False if it cannot be evaluated. */
static bool prepare(const struct compiler *compiler, struct node *node)
{
	const struct expr *expr = node->expr;
	struct cast cast;
	switch (expr->kind) {
	case EXPR_COLUMN:
		node->reads =
			compiler->input ? column_list_find(compiler->input, expr->column) : -1;
		return node->reads >= 0 ||
		       error_set(compiler->err, SQLSTATE_INTERNAL_ERROR,
				 "column \"%s\" (%d) is not in the input of its expression",
				 expr->column->name, expr->column->id);
	case EXPR_CALL:
		node->kernel = expr->function->kernel;
		node->scalar = expr->function->scalar;
		return node->kernel || node->scalar ||
		       error_at(compiler->err, SQLSTATE_FEATURE_NOT_SUPPORTED, expr->location,
				"function %s is not allowed here", expr->function->name);
	case EXPR_CAST:
		if (!cast_find(expr->args[0]->type, expr->type, &cast))
			break;
		node->kernel = cast.kernel;
		node->scalar = cast.scalar;
		return true;
	case EXPR_KEY_TEST:
		node->reads = READS_SEVERAL;
		return true;
	case EXPR_SUBQUERY:
		break;
	default:
		return true;
	}
	return error_set(compiler->err, SQLSTATE_INTERNAL_ERROR, "cannot evaluate an expression");
}

static struct node *compile(struct compiler *compiler, const struct expr *expr)
{
	struct node *node = ARENA_NEW(compiler->arena, struct node);
	node->expr = expr;
	node->reads = READS_NOTHING;
	node->arg_count = expr->kind == EXPR_IN && in_is_listed(expr) ? 1 : expr->arg_count;
	if (node->arg_count)
		node->args = ARENA_ARRAY(compiler->arena, struct node *, node->arg_count);
	for (int i = 0; i < node->arg_count; i++) {
		struct node *arg = node->args[i] = compile(compiler, expr->args[i]);
		if (!arg)
			return NULL;
		if (arg->reads != READS_NOTHING && arg->reads != node->reads)
			node->reads = node->reads == READS_NOTHING ? arg->reads : READS_SEVERAL;
	}
	if (!prepare(compiler, node))
		return NULL;
	unsigned flags = expr->kind == EXPR_CALL ? expr->function->flags : 0;
	if (flags & FUNCTION_EXTERNAL && node->reads != READS_NOTHING)
		node->reads = READS_SEVERAL; /* keeps it from a dictionary's unused entries */
	if (!(flags & FUNCTION_VOLATILE))
		return intern(compiler, node);
	node->reads = READS_SEVERAL;
	return node;
}

struct evaluator *evaluator_new(struct arena *arena, const struct expr_env *env,
				const struct column_list *input, struct expr *const *exprs,
				int count, struct error *err)
{
	struct node *buckets[FIRST_BUCKETS] = { 0 };
	struct compiler compiler = { arena, input, buckets, FIRST_BUCKETS, 0, err };
	struct evaluator *evaluator = ARENA_NEW(arena, struct evaluator);
	*evaluator =
		(struct evaluator){ arena, env, ARENA_ARRAY(arena, struct node *, count), count };
	for (int i = 0; i < count; i++) {
		evaluator->roots[i] = compile(&compiler, exprs[i]);
		if (!evaluator->roots[i])
			return NULL;
	}
	return evaluator;
}
