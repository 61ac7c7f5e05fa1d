/* expr/json/member.h: recognises `column -> key ... ->> key`, which a file may store by itself. */
#ifndef EXPR_JSON_MEMBER_H
#define EXPR_JSON_MEMBER_H

#include <string.h>

#include "core/expr.h"
#include "expr/function.h"

static inline bool expr_takes_key(const struct expr *expr, const char *symbol)
{
	return expr->kind == EXPR_CALL && expr->arg_count == 2 &&
	       expr->args[0]->type.id == TYPE_JSONB &&
	       (expr->args[1]->kind == EXPR_CONST || expr->args[1]->kind == EXPR_PARAM) &&
	       !strcmp(expr->function->name, symbol);
}

/* The jsonb column of which the expression gives one member's text; or NULL. */
static inline const struct column *expr_member_of(const struct expr *expr)
{
	if (!expr_takes_key(expr, "->>"))
		return NULL;
	do
		expr = expr->args[0];
	while (expr_takes_key(expr, "->"));
	return expr->kind == EXPR_COLUMN ? expr->column : NULL;
}

/* Such as "lines[0].price", for plans and errors. */
static inline const char *expr_member_name(struct arena *arena, const struct expr *expr)
{
	if (expr->kind == EXPR_COLUMN)
		return expr->column->name;
	const char *outer = expr_member_name(arena, expr->args[0]);
	const struct expr *step = expr->args[1];
	if (step->kind != EXPR_CONST || step->value.null)
		return arena_printf(arena, "%s.?", outer);
	return type_is_text(step->type)
		       ? arena_printf(arena, "%s.%s", outer,
				      text_to_string(arena, &step->value.text))
		       : arena_printf(arena, "%s[%d]", outer, (int)step->value.integer);
}

#endif
