/* planner/explain/expr_format.c: prints expressions, sort keys and calls. */
#include "planner/explain/expr_format.h"

#include <ctype.h>

#include "expr/codec.h"
#include "expr/function.h"
#include "planner/facts.h"
#include "planner/parameters.h"

#define MAX_SHOWN_VALUES 10

static void put(struct formatter *formatter, const char *text)
{
	buffer_puts(&formatter->out, text);
}

static void format_value(struct formatter *formatter, struct type type, const struct value *value)
{
	if (value->null || type.id == TYPE_BOOL) {
		put(formatter, value->null ? "NULL" : value->boolean ? "true" : "false");
		return;
	}
	struct buffer text = { 0 };
	codec_of(type)->print(&(struct codec_context){ type, formatter->env, formatter->arena },
			      value, &text);
	if (type_info(type)->category == 'N' && !type_is_array(type))
		buffer_append(&formatter->out, text.data, text.length);
	else
		buffer_put_quoted(&formatter->out, '\'', text.data, text.length);
	buffer_release(&text);
}

static bool is_operator(const struct expr *expr)
{
	return expr->kind == EXPR_CALL && !isalpha((unsigned char)expr->function->name[0]);
}

static void format_operand(struct formatter *formatter, const struct expr *expr)
{
	bool nested = is_operator(expr) || (expr->kind >= EXPR_COMPARE && expr->kind <= EXPR_IN);
	put(formatter, nested ? "(" : "");
	format_expr(formatter, expr);
	put(formatter, nested ? ")" : "");
}

static void format_infix(struct formatter *formatter, const struct expr *expr, const char *symbol)
{
	for (int i = 0; i < expr->arg_count; i++) {
		if (i || expr->arg_count == 1)
			buffer_printf(&formatter->out, "%s%s ", i ? " " : "", symbol);
		format_operand(formatter, expr->args[i]);
	}
}

static void format_arguments(struct formatter *formatter, const char *name, const struct expr *expr,
			     int first)
{
	int count = expr->arg_count - first;
	buffer_printf(&formatter->out, "%s(", name);
	format_exprs(formatter,
		     &(struct expr_list){ expr->args + first, MIN(count, MAX_SHOWN_VALUES) }, ", ");
	if (count > MAX_SHOWN_VALUES)
		buffer_printf(&formatter->out, ", and %d more", count - MAX_SHOWN_VALUES);
	put(formatter, ")");
}

static void format_case(struct formatter *formatter, const struct expr *expr)
{
	put(formatter, "CASE");
	for (int i = 0; i < expr->arg_count; i++) {
		put(formatter, i == expr->arg_count - 1 ? " ELSE " : i % 2 ? " THEN " : " WHEN ");
		format_expr(formatter, expr->args[i]);
	}
	put(formatter, " END");
}

static void format_postfix(struct formatter *formatter, const struct expr *expr)
{
	format_operand(formatter, expr->args[0]);
	if (expr->kind == EXPR_CAST)
		buffer_printf(&formatter->out, "::%s", type_format(formatter->arena, expr->type));
	else if (expr->kind == EXPR_KEY_TEST)
		buffer_printf(&formatter->out, " IN (dynamic filter %d)", expr->key_test.set + 1);
	else if (expr->kind == EXPR_IN)
		format_arguments(formatter, " IN ", expr, 1);
	else
		put(formatter, " IS NULL");
}

void format_expr(struct formatter *formatter, const struct expr *expr)
{
	static const char *const words[EXPR_SUBQUERY + 1] = {
		[EXPR_AND] = "AND",	      [EXPR_OR] = "OR",	  [EXPR_NOT] = "NOT",
		[EXPR_COALESCE] = "COALESCE", [EXPR_TRY] = "TRY",
	};
	if (expr_is_known(expr))
		format_value(formatter, expr->type, known_value(formatter->env->params, expr));
	else if (expr_plain_column(expr))
		put(formatter, expr_plain_column(expr)->name);
	else if (expr->kind == EXPR_COMPARE)
		format_infix(formatter, expr, compare_symbol(expr->op));
	else if (is_operator(expr))
		format_infix(formatter, expr, expr->function->name);
	else if (expr->kind == EXPR_CALL)
		format_arguments(formatter, expr->function->name, expr, 0);
	else if (expr->kind == EXPR_COALESCE || expr->kind == EXPR_TRY)
		format_arguments(formatter, words[expr->kind], expr, 0);
	else if (words[expr->kind])
		format_infix(formatter, expr, words[expr->kind]);
	else if (expr->kind == EXPR_CASE)
		format_case(formatter, expr);
	else
		format_postfix(formatter, expr);
}

void format_exprs(struct formatter *formatter, const struct expr_list *exprs, const char *separator)
{
	for (int i = 0; i < exprs->count; i++) {
		put(formatter, i ? separator : "");
		if (exprs->count > 1 && exprs->items[i]->kind == EXPR_OR)
			format_operand(formatter, exprs->items[i]);
		else
			format_expr(formatter, exprs->items[i]);
	}
}

void format_sort_keys(struct formatter *formatter, const struct sort_key_list *keys)
{
	LIST_EACH(key, keys) {
		put(formatter, key == keys->items ? "" : ", ");
		format_expr(formatter, key->expr);
		put(formatter, key->descending ? " DESC" : "");
		if (key->nulls_first != key->descending)
			put(formatter, key->nulls_first ? " NULLS FIRST" : " NULLS LAST");
	}
}

void format_calls(struct formatter *formatter, const struct plan_call_list *calls)
{
	LIST_EACH(call, calls) {
		buffer_printf(&formatter->out, "%s%s(%s", call == calls->items ? "" : ", ",
			      call->function->name, call->distinct ? "DISTINCT " : "");
		format_exprs(formatter, &call->args, ", ");
		put(formatter, !call->args.count && call_is(call, "count") ? "*" : "");
		put(formatter, call->order.count ? " ORDER BY " : "");
		format_sort_keys(formatter, &call->order);
		put(formatter, ")");
		if (call->filter) {
			put(formatter, " FILTER (WHERE ");
			format_expr(formatter, call->filter);
			put(formatter, ")");
		}
	}
}
