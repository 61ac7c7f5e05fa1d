/* expr/coerce.c: brings expressions to a given type, or to the type that they have in common. */
#include "expr/cast.h"
#include "expr/codec.h"
#include "expr/overload.h"

bool can_coerce(struct type from, struct type to, enum coercion how)
{
	struct cast cast;
	return from.id == TYPE_UNKNOWN || (cast_find(from, to, &cast) && cast.how <= how);
}

/* True if the same literal may read as another value later. */
static bool literal_varies(struct type type, const char *literal)
{
	static const char *const words[] = { "now", "today", "tomorrow", "yesterday" };
	if (type_is_object_name(type_element(type)))
		return true;
	for (size_t i = 0; type_info(type)->category == 'D' && i < ARRAY_SIZE(words); i++)
		if (strcasestr(literal, words[i]))
			return true;
	return false;
}

static struct expr *read_literal(struct resolver *resolver, const struct expr *literal,
				 struct type type, struct error *err)
{
	struct value value = VALUE_NULL;
	if (!literal->value.null) {
		struct codec_context context = { type, resolver->env, resolver->arena };
		const char *text = text_to_string(resolver->arena, &literal->value.text);
		if (!codec_parse(&context, text, literal->value.text.length, &value, err)) {
			err->location = literal->location;
			return NULL;
		}
		resolver->env_dependent |= literal_varies(type, text);
	}
	struct expr *constant = expr_const(resolver->arena, type, value);
	constant->location = literal->location;
	return constant;
}

/* The parameter with the type that it was given first, which is `type` if it had none. */
static struct expr *settle_param(struct resolver *resolver, const struct expr *param,
				 struct type type)
{
	type.modifier = -1;
	if (resolver->params && param->param < resolver->params->count) {
		struct type *settled = &resolver->params->items[param->param];
		if (settled->id == TYPE_UNKNOWN || settled->id == TYPE_NONE)
			*settled = type;
		type = *settled;
	}
	struct expr *typed = expr_param(resolver->arena, type, param->param);
	typed->location = param->location;
	return typed;
}

struct expr *resolve_coerce(struct resolver *resolver, struct expr *expr, struct type type,
			    enum coercion how, struct error *err)
{
	if (expr->type.id == TYPE_UNKNOWN && expr->kind == EXPR_CONST)
		return read_literal(resolver, expr, type, err);
	if (expr->type.id == TYPE_UNKNOWN && expr->kind == EXPR_PARAM)
		expr = settle_param(resolver, expr, type);
	if (type_equal(expr->type, type) ||
	    (expr->type.id == type.id && type.modifier < 0 && how != COERCE_EXPLICIT))
		return expr;
	if (!can_coerce(expr->type, type, how)) {
		error_at(err, SQLSTATE_CANNOT_COERCE, expr->location, "cannot cast type %s to %s",
			 type_format(resolver->arena, type_of(expr->type.id)),
			 type_format(resolver->arena, type_of(type.id)));
		return NULL;
	}
	struct expr *cast = expr_cast(resolver->arena, expr, type);
	cast->location = expr->location;
	return cast;
}

bool resolve_common_type(struct resolver *resolver, const char *construct, struct expr **exprs,
			 int count, struct type *common, struct error *err)
{
	struct type type = type_of(TYPE_UNKNOWN);
	bool alike = count > 0;
	for (int i = 0; i < count; i++) {
		alike = alike && type_equal(exprs[i]->type, exprs[0]->type);
		if (!common_type_add(&type, exprs[i]->type))
			return error_at(err, SQLSTATE_DATATYPE_MISMATCH, exprs[i]->location,
					"%s types %s and %s cannot be matched", construct,
					type_format(resolver->arena, type),
					type_format(resolver->arena, type_of(exprs[i]->type.id)));
	}
	if (type.id == TYPE_UNKNOWN)
		type = type_of(TYPE_TEXT);
	else if (alike)
		type.modifier = exprs[0]->type.modifier;
	for (int i = 0; i < count; i++) {
		if (!can_coerce(exprs[i]->type, type, COERCE_IMPLICIT))
			return error_at(err, SQLSTATE_CANNOT_COERCE, exprs[i]->location,
					"%s could not convert type %s to %s", construct,
					type_format(resolver->arena, type_of(exprs[i]->type.id)),
					type_format(resolver->arena, type));
		struct expr *coerced =
			resolve_coerce(resolver, exprs[i], type, COERCE_IMPLICIT, err);
		if (!coerced)
			return false;
		exprs[i] = coerced;
	}
	*common = type;
	return true;
}
