/* expr/eval/in.c: IN, by a hash table for a long list of constants and by comparing otherwise. */
#include "expr/eval/node.h"
#include "expr/key.h"

#define LEAST_HASHED 8

struct member_set {
	struct vector members; /* flat */
	uint64_t *hashes;      /* of the members */
	uint32_t *slots;       /* a member's row plus one; 0 if free */
	size_t mask;
	bool has_null;
};

static bool is_literal(const struct expr *expr)
{
	if (expr->kind == EXPR_CAST)
		return is_literal(expr->args[0]);
	return expr->kind == EXPR_CONST || expr->kind == EXPR_PARAM;
}

bool in_is_listed(const struct expr *in)
{
	for (int i = 1; i < in->arg_count; i++)
		if (!is_literal(in->args[i]))
			return false;
	return in->arg_count > LEAST_HASHED;
}

/* The slot of the member that equals the row, or else the free slot where it would go. */
static inline uint32_t *find_slot(const struct member_set *set, const struct vector *vector,
				  size_t row, uint64_t hash)
{
	/* The hash of an integer is a bijection. */
	bool hash_decides = vector->layout == LAYOUT_INT && vector->type.id != TYPE_NUMERIC;
	for (size_t at = hash;; at++) {
		uint32_t *slot = &set->slots[at & set->mask];
		if (!*slot ||
		    (set->hashes[*slot - 1] == hash &&
		     (hash_decides || !vector_compare_rows(vector, row, &set->members, *slot - 1))))
			return slot;
	}
}

static bool read_members(struct run *run, const struct expr *in, struct member_set *set,
			 size_t *count)
{
	struct arena *arena = run->evaluator->arena;
	const struct expr_env *env = run->evaluator->env;
	size_t capacity = (size_t)in->arg_count;
	set->members = vector_new(arena, type_of(in->args[0]->type.id), capacity);
	for (int i = 1; i < in->arg_count; i++) {
		struct value value;
		if (in->args[i]->kind == EXPR_PARAM && env->params)
			value = env->params[in->args[i]->param];
		else if (!eval_constant(arena, env, in->args[i], &value, run->err))
			return false;
		if (value.null)
			set->has_null = true;
		else
			vector_set(arena, &set->members, capacity, (*count)++, &value);
	}
	return key_vector(arena, &set->members, *count, &set->members, run->err);
}

static struct member_set *build_set(struct run *run, const struct expr *in)
{
	struct arena *arena = run->evaluator->arena;
	struct member_set *set = ARENA_NEW(arena, struct member_set);
	size_t count = 0, size = 256; /* sparse, so that a miss seldom meets a member */
	if (!read_members(run, in, set, &count))
		return NULL;
	while (size < 4 * count)
		size *= 2;
	set->mask = size - 1;
	set->slots = ARENA_ARRAY(arena, uint32_t, size);
	set->hashes = ARENA_ARRAY(arena, uint64_t, count);
	vector_hash(&set->members, count, false, set->hashes);
	for (size_t i = 0; i < count; i++)
		*find_slot(set, &set->members, i, set->hashes[i]) = (uint32_t)i + 1;
	return set;
}

static bool look_up(struct run *run, struct node *node, struct vector *needles, size_t count,
		    struct vector *out)
{
	if (!node->state)
		node->state = build_set(run, node->expr);
	const struct member_set *set = node->state;
	if (!set || !key_vector(run->scratch, needles, count, needles, run->err))
		return false;
	uint64_t *hashes = arena_alloc(run->scratch, count * sizeof(*hashes));
	vector_hash(needles, count, false, hashes);
	uint8_t *found = out->values, *nulls = nulls_of(run->scratch, needles, count);
	for (size_t i = 0; i < count; i++)
		found[i] = !(nulls && nulls[i]) && *find_slot(set, needles, i, hashes[i]);
	out->nulls = set->has_null ? (uint8_t *)mask_of(run->scratch, out, count, false) : nulls;
	return true;
}

VECTORIZED static void add_matches(uint8_t *restrict found, const uint8_t *matches, size_t count)
{
	for (size_t i = 0; i < count; i++)
		found[i] |= matches[i];
}

bool eval_in(struct run *run, struct node *node, struct rows rows, struct vector *out)
{
	struct arena *scratch = run->scratch;
	struct vector needles;
	if (!eval_node(run, node->args[0], rows, &needles))
		return false;
	*out = vector_new(scratch, node->expr->type, rows.count);
	if (node->arg_count < node->expr->arg_count)
		return look_up(run, node, &needles, rows.count, out);
	uint8_t *found = memset(out->values, 0, rows.count), *nulls = NULL;
	for (int i = 1; i < node->arg_count; i++) {
		struct vector equal;
		if (!compare_with(run, COMPARE_EQ, &needles, node->args[i], rows, &equal))
			return false;
		add_matches(found, mask_of(scratch, &equal, rows.count, true), rows.count);
		nulls = nulls_union(scratch, nulls, equal.nulls, rows.count);
	}
	if (nulls)
		out->nulls = arena_alloc(scratch, rows.count);
	for (size_t i = 0; nulls && i < rows.count; i++)
		out->nulls[i] = nulls[i] & (found[i] ^ 1);
	return true;
}
