/* expr/cast.c: finds the cast between two types, and applies a type's modifier. */
#include "expr/cast.h"

#include "expr/array/array.h"
#include "expr/codec.h"
#include "expr/number/numeric_kernels.h"

static bool is_string(struct type type)
{
	return type_is_text(type) || type.id == TYPE_BPCHAR;
}

bool cast_by_printing(struct call *call, struct error *err)
{
	return codec_encode_vector(call->arena, call->env, &call->args[0], call->count, false,
				   &call->result, err);
}

bool cast_by_parsing(struct call *call, struct error *err)
{
	struct codec_context context = { call->expr->type, call->env, call->arena };
	context.type.modifier = -1;
	codec_reader *parse = codec_of(context.type)->parse;
	const struct text *texts = call->args[0].values;
	for (size_t i = 0; i < call->count; i++) {
		struct value value = { 0 };
		if (!parse(&context, text_data(&texts[i]), texts[i].length, &value, err))
			return false;
		vector_set(call->arena, &call->result, call->count, i, &value);
	}
	return true;
}

/* Parsing cuts a name to its greatest length. */
static bool cast_to_name(struct call *call, struct error *err)
{
	struct call parsing = *call;
	parsing.args = &call->result;
	bool ok = cast_by_printing(call, err) && cast_by_parsing(&parsing, err);
	call->result = parsing.result;
	return ok;
}

/* FUNCTION_STABLE if a setting or the catalogs bear on the type's text form. */
static unsigned text_form_flags(struct type type, bool printing)
{
	type = type_element(type);
	bool stable = type_info(type)->category == 'D' || type.id == TYPE_INTERVAL ||
		      type.id == TYPE_RECORD || type_is_object_name(type) ||
		      (printing && (type_is_float(type) || type.id == TYPE_BYTEA));
	return stable ? FUNCTION_STABLE : 0;
}

static bool find_listed(int from, int to, struct cast *out)
{
	static const struct cast *const tables[] = { number_casts, string_casts, time_casts,
						     json_casts };
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		for (const struct cast *row = tables[i]; row->from; row++) {
			if (row->from == from && row->to == to) {
				*out = *row;
				return true;
			}
		}
	}
	return false;
}

static bool find_array_cast(struct type from, struct type to, struct cast *out)
{
	if (!type_has_elements(from))
		return false;
	from = type_array(array_element_type(from));
	if (!cast_find(type_element(from), type_element(to), out))
		return false;
	bool changes = out->kernel || out->scalar || cast_needs_fit(from, to);
	*out = (struct cast){ from.id, to.id, out->how, out->flags, changes ? array_cast : NULL };
	return true;
}

bool cast_find(struct type from, struct type to, struct cast *out)
{
	if (type_is_array(to) && find_array_cast(from, to, out))
		return true;
	*out = (struct cast){ from.id, to.id, COERCE_IMPLICIT };
	/* The casts of regclass and its kin are those of oid. */
	int from_id = type_is_object_name(from) ? TYPE_OID : from.id;
	int to_id = type_is_object_name(to) ? TYPE_OID : to.id;
	if (from.id == to.id || (from_id == to_id && (from.id == TYPE_OID || to.id == TYPE_OID)) ||
	    find_listed(from_id, to_id, out))
		return true;
	if (is_string(to)) {
		out->how = COERCE_ASSIGNMENT;
		out->flags = text_form_flags(from, true);
		out->kernel = to.id == TYPE_NAME ? cast_to_name : cast_by_printing;
	} else if (is_string(from) || from.id == TYPE_UNKNOWN) {
		out->how = to.id == TYPE_REGCLASS ? COERCE_IMPLICIT : COERCE_EXPLICIT;
		out->flags = FUNCTION_RAISES | text_form_flags(to, false);
		out->kernel = cast_by_parsing;
	}
	return out->kernel;
}

bool cast_needs_fit(struct type from, struct type to)
{
	return !type_equal(from, to) && to.modifier >= 0 && codec_of(type_element(to))->fit;
}

bool cast_fit(struct arena *arena, const struct expr_env *env, struct type type,
	      struct vector *vector, size_t count, struct error *err)
{
	if (type.id == TYPE_NUMERIC && numeric_fit_narrow(arena, type, vector, count))
		return true;
	struct codec_context context = { type, env, arena };
	const struct codec *codec = codec_of(type);
	struct vector fitted = vector_new(arena, type, count);
	for (size_t i = 0; i < count; i++) {
		struct value value = vector_get(vector, i);
		if (!value.null && !codec->fit(&context, &value, err))
			return false;
		vector_set(arena, &fitted, count, i, &value);
	}
	*vector = fitted;
	return true;
}
