/* planner/bind/sort.c: binds the keys that rows are sorted or told apart by. */
#include "expr/key.h"
#include "planner/bind/binder.h"

static bool require_key(struct block *block, const struct expr *expr, const char *operator)
{
	return type_has_key(expr->type) ||
	       error_at(block->err, SQLSTATE_UNDEFINED_FUNCTION, expr->location,
			"could not identify an %s operator for type %s", operator,
			bind_type_label(block, expr->type));
}

bool require_order(struct block *block, const struct expr *expr)
{
	return require_key(block, expr, "ordering");
}

bool require_equality(struct block *block, const struct expr *expr)
{
	return require_key(block, expr, "equality");
}

bool bind_sort_direction(struct block *block, const PgQuery__SortBy *by, struct sort_key *key)
{
	key->descending = by->sortby_dir == PG_QUERY__SORT_BY_DIR__SORTBY_DESC;
	if (by->n_use_op) {
		const char *symbol = nodes_last_name(NODES(by, use_op));
		key->descending = !strcmp(symbol, ">");
		if (!key->descending && strcmp(symbol, "<") != 0)
			return error_at(block->err, SQLSTATE_WRONG_OBJECT_TYPE, by->location,
					"operator %s is not a valid ordering operator", symbol);
	}
	key->nulls_first =
		by->sortby_nulls == PG_QUERY__SORT_BY_NULLS__SORTBY_NULLS_DEFAULT
			? key->descending
			: by->sortby_nulls == PG_QUERY__SORT_BY_NULLS__SORTBY_NULLS_FIRST;
	return true;
}

bool bind_sort_keys(struct block *block, struct nodes items, struct sort_key_list *out)
{
	for (int i = 0; i < items.count; i++) {
		const PgQuery__SortBy *by = items.items[i]->sort_by;
		struct sort_key key = { bind_settle(block, bind_expr(block, by->node)) };
		if (!key.expr || !require_order(block, key.expr) ||
		    !bind_sort_direction(block, by, &key))
			return false;
		key.expr = collation_key(block, key.expr, collation_of(block, key.expr));
		LIST_PUSH(block->arena, out, key);
	}
	return true;
}

bool sort_keys_equal(const struct sort_key_list *a, const struct sort_key_list *b)
{
	if (a->count != b->count)
		return false;
	for (int i = 0; i < a->count; i++)
		if (a->items[i].descending != b->items[i].descending ||
		    a->items[i].nulls_first != b->items[i].nulls_first ||
		    !expr_equal(a->items[i].expr, b->items[i].expr))
			return false;
	return true;
}
