/* expr/aggregate/hypothetical.c: the rank that a row would have if it joined the group. */
#include "expr/aggregate/items.h"
#include "expr/key.h"

enum ranking { RANK, DENSE_RANK, PERCENT_RANK, CUME_DIST };

struct standing {
	int64_t rows;
	int64_t before;
	int64_t peers;
	struct pile keys; /* dense_rank: a struct text for each row before */
};

/* Orders a row against the hypothetical one.  `keys` has the direct arguments, then the row's. */
static int compare_row(const struct aggregate_call *call, const struct vector *keys, size_t row)
{
	int width = call->arg_count / 2;
	for (int k = 0; k < width; k++) {
		const struct vector *own = &keys[width + k], *direct = &keys[k];
		int order = vector_is_null(own, row) - vector_is_null(direct, row);
		if (order)
			return call->order[k].nulls_first ? -order : order;
		if (!vector_is_null(own, row))
			order = vector_compare_rows(own, row, direct, row);
		if (order)
			return call->order[k].descending ? -order : order;
	}
	return 0;
}

static bool keep_key(const struct aggregate_call *call, struct standing *standing,
		     const struct vector *keys, size_t row, struct buffer *key, struct error *err)
{
	key->length = 0;
	for (int k = call->arg_count / 2; k < call->arg_count; k++) {
		struct value value = vector_get(&keys[k], row);
		buffer_putc(key, value.null);
		if (!value.null)
			key_append(call->scratch, keys[k].type, &value, key);
	}
	struct text text = text_copy(call->arena, key->data, key->length);
	return buffer_check(key, err) &&
	       pile_append(call->arena, &standing->keys, &text, sizeof(text), err);
}

static bool standing_update(const struct aggregate_call *call, const struct vector *args,
			    size_t count, char *const *groups, struct error *err)
{
	struct vector *keys = ARENA_ARRAY(call->scratch, struct vector, call->arg_count);
	struct buffer key = { 0 };
	bool ok = true;
	for (int a = 0; ok && a < call->arg_count; a++)
		ok = aggregate_keys(call, &args[a], count, &keys[a], err);
	for (size_t i = 0; ok && i < count; i++) {
		struct standing *standing = aggregate_state(call, groups[i]);
		int order = compare_row(call, keys, i);
		standing->rows++;
		standing->before += order < 0;
		standing->peers += order == 0;
		if (order < 0 && aggregate_variant(call) == DENSE_RANK)
			ok = keep_key(call, standing, keys, i, &key, err);
	}
	buffer_release(&key);
	return ok;
}

static bool standing_merge(const struct aggregate_call *call, void *into, const void *from,
			   struct error *err)
{
	struct standing *standing = into;
	const struct standing *more = from;
	standing->rows += more->rows;
	standing->before += more->before;
	standing->peers += more->peers;
	return pile_append(call->arena, &standing->keys, more->keys.data, more->keys.length, err);
}

static int64_t count_distinct(struct text *keys, size_t count)
{
	int64_t distinct = 0;
	items_arrange(ITEM_TEXT, keys, count, 0, count);
	for (size_t i = 0; i < count; i++)
		distinct += !i || !text_equal(&keys[i - 1], &keys[i]);
	return distinct;
}

static bool standing_finish(const struct aggregate_call *call, void *state, struct value *out,
			    struct error *err)
{
	struct standing *s = state;
	enum ranking ranking = aggregate_variant(call);
	if (ranking == RANK)
		out->integer = 1 + s->before;
	else if (ranking == DENSE_RANK)
		out->integer = 1 + count_distinct((struct text *)s->keys.data, (size_t)s->before);
	else if (ranking == PERCENT_RANK)
		out->real = (double)s->before / (double)MAX(s->rows, 1);
	else
		out->real = (double)(s->before + s->peers + 1) / (double)(s->rows + 1);
	return true;
}

#define OPS(ranking)                                                                               \
	[ranking] = { sizeof(struct standing),	     standing_update,	  .merge = standing_merge, \
		      .finish_one = standing_finish, .ordered_set = true, .hypothetical = true,    \
		      .variant = (ranking) }
static const struct aggregate_ops ops[] = { OPS(RANK), OPS(DENSE_RANK), OPS(PERCENT_RANK),
					    OPS(CUME_DIST) };

#define FLAGS (FUNCTION_VARIADIC | FUNCTION_SEES_NULLS)

static const struct function rows[] = {
	{ "rank", TYPE_INT8, { TYPE_ANY }, FLAGS, .aggregate = &ops[RANK] },
	{ "dense_rank", TYPE_INT8, { TYPE_ANY }, FLAGS, .aggregate = &ops[DENSE_RANK] },
	{ "percent_rank", TYPE_FLOAT8, { TYPE_ANY }, FLAGS, .aggregate = &ops[PERCENT_RANK] },
	{ "cume_dist", TYPE_FLOAT8, { TYPE_ANY }, FLAGS, .aggregate = &ops[CUME_DIST] },
};

FUNCTION_TABLE(hypothetical_aggregates, "Hypothetical-set aggregates", rows);
