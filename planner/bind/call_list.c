/* planner/bind/call_list.c: lists each call of an aggregate, window or set function only once. */
#include "core/hash.h"
#include "planner/bind/binder.h"
#include "planner/facts.h"

static bool calls_equal(const struct plan_call *a, const struct plan_call *b)
{
	if (a->function != b->function || a->distinct != b->distinct ||
	    a->args.count != b->args.count || !a->filter != !b->filter ||
	    (a->filter && !expr_equal(a->filter, b->filter)) ||
	    !sort_keys_equal(&a->order, &b->order))
		return false;
	for (int i = 0; i < a->args.count; i++)
		if (!expr_equal(a->args.items[i], b->args.items[i]) ||
		    expr_is_volatile(a->args.items[i]))
			return false;
	return true;
}

/* These three give one hash for all that expr_equal or calls_equal takes to be the same. */
static uint64_t hash_of_constant(struct type type, const struct value *value)
{
	if (value->null)
		return 0;
	if (type.id == TYPE_NUMERIC)
		return numeric_hash(&value->numeric);
	switch (type_layout(type)) {
	case LAYOUT_BOOL:
		return value->boolean;
	case LAYOUT_TEXT:
		return hash_text(&value->text);
	case LAYOUT_INTERVAL:
		return (uint64_t)interval_span(&value->interval);
	default:
		return (uint64_t)value->integer;
	}
}

static uint64_t hash_of_expr(const struct expr *expr)
{
	uint64_t hash = expr->kind;
	if (expr->kind == EXPR_CONST)
		hash = hash_of_constant(expr->type, &expr->value);
	else if (expr->kind == EXPR_COLUMN)
		hash = (uintptr_t)expr->column;
	else if (expr->kind == EXPR_PARAM)
		hash = (uint64_t)expr->param;
	for (int i = 0; i < expr->arg_count; i++)
		hash = hash_combine(hash_word(hash), hash_of_expr(expr->args[i]));
	return hash;
}

static uint64_t hash_of_call(const struct plan_call *call)
{
	uint64_t hash = call->filter ? hash_of_expr(call->filter) : 0;
	LIST_EACH(arg, &call->args)
		hash = hash_combine(hash_word(hash), hash_of_expr(*arg));
	LIST_EACH(key, &call->order)
		hash = hash_combine(hash_word(hash), hash_of_expr(key->expr));
	return hash_word(hash);
}

struct listed_call {
	struct listed_call *next;
	const struct plan_call_list *list;
	int position;
};

const struct plan_call *plan_calls_add(struct block *block, struct plan_call_list *calls,
				       const struct plan_call *call)
{
	struct listed_call **bucket = &block->binder->calls[hash_of_call(call) % CALL_BUCKETS];
	for (const struct listed_call *other = *bucket; other; other = other->next)
		if (other->list == calls && other->position < calls->count &&
		    calls_equal(&calls->items[other->position], call))
			return &calls->items[other->position];
	struct listed_call listed = { *bucket, calls, calls->count };
	*bucket = arena_copy(block->arena, &listed, sizeof(listed));
	LIST_PUSH(block->arena, calls, *call);
	return &calls->items[calls->count - 1];
}
