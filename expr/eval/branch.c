/* expr/eval/branch.c: AND, OR, CASE and COALESCE, whose operands see only the rows still open. */
#include "expr/eval/node.h"

struct pieces LIST(struct piece);

/* From a vector with a slot for each row of the batch. */
static struct vector take_rows(struct run *run, const struct vector *whole, struct rows rows)
{
	return rows.list ? vector_select(run->scratch, whole, rows.list, rows.count) : *whole;
}

static struct vector join_pieces(struct run *run, const struct node *node, struct pieces *pieces,
				 struct rows rows)
{
	if (pieces->count == 1)
		return pieces->items[0].vector;
	struct vector whole = pieces_merge(run->scratch, node->expr->type, pieces->items,
					   pieces->count, run->batch->count, false);
	return take_rows(run, &whole, rows);
}

VECTORIZED static void mark_rows(uint8_t *marks, struct rows rows, const uint8_t *mask)
{
	for (size_t i = 0; !rows.list && i < rows.count; i++)
		marks[i] |= mask[i];
	for (size_t i = 0; rows.list && i < rows.count; i++)
		marks[rows.list[i]] |= mask[i];
}

bool eval_junction(struct run *run, struct node *node, struct rows rows, struct vector *out)
{
	bool decisive = node->expr->kind == EXPR_OR;
	size_t size = run->batch->count;
	uint8_t *decided = arena_zalloc(run->scratch, size), *nulls = NULL;
	struct rows open = rows;
	for (int i = 0; i < node->arg_count && open.count; i++) {
		struct vector operand;
		if (!eval_node(run, node->args[i], open, &operand))
			return false;
		const uint8_t *decides = mask_of(run->scratch, &operand, open.count, decisive);
		mark_rows(decided, open, decides);
		if (operand.nulls) {
			nulls = nulls ? nulls : arena_zalloc(run->scratch, size);
			mark_rows(nulls, open, nulls_of(run->scratch, &operand, open.count));
		}
		if (i + 1 < node->arg_count)
			open = rows_where(run->scratch, open, decides, 0);
	}
	for (size_t i = 0; nulls && i < size; i++)
		nulls[i] &= decided[i] ^ 1;
	for (size_t i = 0; !decisive && i < size; i++)
		decided[i] ^= 1;
	struct vector whole = { node->expr->type, decided, nulls, .layout = LAYOUT_BOOL };
	*out = take_rows(run, &whole, rows);
	return true;
}

static bool add_piece(struct run *run, struct node *node, struct rows rows, struct pieces *pieces)
{
	struct piece piece = { .rows = rows };
	if (!rows.count)
		return true;
	if (!eval_node(run, node, rows, &piece.vector))
		return false;
	LIST_PUSH(run->scratch, pieces, piece);
	return true;
}

bool eval_case(struct run *run, struct node *node, struct rows rows, struct vector *out)
{
	struct pieces pieces = { 0 };
	struct rows open = rows;
	for (int i = 0; i + 1 < node->arg_count && open.count; i += 2) {
		struct vector when;
		if (!eval_node(run, node->args[i], open, &when))
			return false;
		const uint8_t *holds = mask_of(run->scratch, &when, open.count, true);
		if (!add_piece(run, node->args[i + 1], rows_where(run->scratch, open, holds, 1),
			       &pieces))
			return false;
		open = rows_where(run->scratch, open, holds, 0);
	}
	if (!add_piece(run, node->args[node->arg_count - 1], open, &pieces))
		return false;
	*out = join_pieces(run, node, &pieces, rows);
	return true;
}

bool eval_coalesce(struct run *run, struct node *node, struct rows rows, struct vector *out)
{
	struct arena *scratch = run->scratch;
	struct pieces pieces = { 0 };
	struct rows open = rows;
	for (int i = 0; i < node->arg_count && open.count; i++) {
		struct piece piece = { .rows = open };
		if (!eval_node(run, node->args[i], open, &piece.vector))
			return false;
		const uint8_t *nulls = nulls_of(scratch, &piece.vector, open.count);
		if (!nulls || i + 1 == node->arg_count) {
			LIST_PUSH(scratch, &pieces, piece);
			break;
		}
		struct rows found =
			rows_where(scratch, (struct rows){ NULL, open.count }, nulls, 0);
		piece.rows = open.list ? rows_where(scratch, open, nulls, 0) : found;
		piece.vector = take_rows(run, &piece.vector, found);
		piece.vector.nulls = NULL;
		if (found.count)
			LIST_PUSH(scratch, &pieces, piece);
		open = rows_where(scratch, open, nulls, 1);
	}
	*out = join_pieces(run, node, &pieces, rows);
	return true;
}
