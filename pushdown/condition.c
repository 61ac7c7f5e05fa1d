/* pushdown/condition.c: expressions of which only the truth matters, written to use indexes. */
#include "pushdown/writer.h"

#include "expr/function.h"

/* Adds a plain LIKE on the pattern's fixed start, by which an index can narrow the search. */
static void hint_like(struct sql_writer *w, const struct expr *like, struct string_list *out)
{
	struct term column;
	const struct expr *pattern = like->args[1];
	if (!w->dialect->text.indexed_start || pattern->kind != EXPR_CONST || pattern->value.null ||
	    !sql_value(w, like->args[0], &column) || !column.indexed ||
	    !sql_is_searchable(w, &column))
		return;
	/* Only ASCII, which every character set has and no collation expands. */
	const char *data = text_data(&pattern->value.text);
	int length = 0;
	while (length < (int)pattern->value.text.length && data[length] >= ' ' &&
	       data[length] <= '~' && !strchr("%_\\", data[length]))
		length++;
	length = w->dialect->text.indexed_start(column.collation, data, length);
	if (!length)
		return;
	struct piece start = { PIECE_BARE_LITERAL, .type = pattern->type,
			       .value.text = text_of(sql_printf(w, "%.*s%%", length, data)) };
	sql_add_condition(w, out, sql_infix(w, column.stored, "LIKE", sql_piece(w, start)));
}

static bool write_condition(struct sql_writer *w, const struct expr *expr, struct string_list *out,
			    unsigned *reads)
{
	struct term term;
	bool ok = true;
	switch (expr->kind) {
	case EXPR_AND:
		for (int i = 0; ok && i < expr->arg_count; i++)
			ok = sql_condition(w, expr->args[i], out, reads);
		return ok;
	case EXPR_KEY_TEST:
		return sql_key_test(w, expr, out, reads);
	case EXPR_OR:
		ok = sql_junction(w, expr, sql_test, &term);
		break;
	case EXPR_COMPARE:
		ok = sql_compare(w, expr, out, &term);
		break;
	case EXPR_IN:
		ok = sql_in(w, expr, out, &term);
		break;
	default:
		ok = sql_operand(w, expr, &term);
		if (ok && expr->kind == EXPR_CALL && !strcmp(expr->function->name, "~~"))
			hint_like(w, expr, out);
	}
	if (!ok)
		return false;
	sql_add_condition(w, out, term.sql);
	*reads |= term.reads;
	return true;
}

bool sql_condition(struct sql_writer *w, const struct expr *expr, struct string_list *out,
		   unsigned *reads)
{
	bool ok = sql_enter(w, expr) && write_condition(w, expr, out, reads);
	w->depth--;
	return ok;
}

bool sql_test(struct sql_writer *w, const struct expr *expr, struct term *out)
{
	struct string_list all = { 0 };
	*out = (struct term){ .type = expr->type, .sql = sql_truth(w, true) };
	if (!sql_condition(w, expr, &all, &out->reads))
		return false;
	if (all.count == 1)
		out->sql = all.items[0];
	else if (all.count)
		out->sql = sql_printf(w, "(%s)", sql_join(w, &all, " AND "));
	return true;
}
