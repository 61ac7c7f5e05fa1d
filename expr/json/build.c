/* expr/json/build.c: the functions that make JSON from SQL values. */
#include "expr/json/internal.h"
#include "expr/json/to_json.h"

bool json_result(struct call *call, struct buffer *text, struct value *result, struct error *err)
{
	struct codec_context context = { call->expr->type, call->env, call->arena };
	bool done = json_finish(&context, text, result, err);
	buffer_release(text);
	return done;
}

static struct codec_context arg_context(const struct call *call, int position)
{
	return (struct codec_context){ call->expr->args[position]->type, call->env, call->arena };
}

/* A second argument asks for a line for each outermost part. */
static bool to_json(struct call *call, const struct value *args, struct value *result,
		    struct error *err)
{
	struct codec_context context = arg_context(call, 0);
	struct buffer text = { 0 };
	if (call->arg_count == 2 && args[1].boolean)
		json_put_container(&context, &args[0], ",\n ", &text);
	else
		json_put_value(&context, &args[0], &text);
	return json_result(call, &text, result, err);
}

static bool build_array(struct call *call, const struct value *args, struct value *result,
			struct error *err)
{
	struct buffer text = { 0 };
	buffer_putc(&text, '[');
	for (int i = 0; i < call->arg_count; i++) {
		struct codec_context context = arg_context(call, i);
		if (i)
			buffer_puts(&text, ", ");
		json_put_value(&context, &args[i], &text);
	}
	buffer_putc(&text, ']');
	return json_result(call, &text, result, err);
}

/* Adds to an object's text, or releases it after an error. */
static bool put_member(const struct codec_context *contexts, const struct value *pair,
		       struct buffer *text, struct error *err)
{
	if (text->length > 1)
		buffer_puts(text, ", ");
	if (!json_put_key(&contexts[0], &pair[0], text, err)) {
		buffer_release(text);
		return false;
	}
	buffer_puts(text, " : ");
	json_put_value(&contexts[1], &pair[1], text);
	return true;
}

static bool build_object(struct call *call, const struct value *args, struct value *result,
			 struct error *err)
{
	if (call->arg_count % 2) {
		error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
			  "argument list must have even number of elements");
		return error_hint(err,
				  "The arguments must consist of alternating keys and values.");
	}
	struct buffer text = { 0 };
	buffer_putc(&text, '{');
	for (int i = 0; i < call->arg_count; i += 2) {
		struct codec_context contexts[] = { arg_context(call, i),
						    arg_context(call, i + 1) };
		if (!put_member(contexts, &args[i], &text, err))
			return false;
	}
	buffer_putc(&text, '}');
	return json_result(call, &text, result, err);
}

static const char *misfit_of_pairs(const struct array *keys, const struct array *values)
{
	int dimensions = keys->bounds.dimensions;
	if (dimensions > (values ? 1 : 2) || (values && values->bounds.dimensions != dimensions))
		return "wrong number of array subscripts";
	if (values)
		return keys->count == values->count ? NULL : "mismatched array dimensions";
	if (dimensions == 2)
		return keys->bounds.axes[1].length == 2 ? NULL : "array must have two columns";
	return keys->count % 2 ? "array must have even number of elements" : NULL;
}

/* From an array of keys and one of values, or from one array with both in turn. */
static bool object_of_arrays(struct call *call, const struct value *args, struct value *result,
			     struct error *err)
{
	struct array keys = text_array_arg(args, 0),
		     values = text_array_arg(args, call->arg_count - 1);
	int stride = 3 - call->arg_count;
	const char *misfit = misfit_of_pairs(&keys, call->arg_count == 2 ? &values : NULL);
	if (misfit)
		return error_set(err, SQLSTATE_ARRAY_SUBSCRIPT_ERROR, "%s", misfit);
	for (int i = 0; i < keys.count; i += stride)
		if (cell_is_null(&keys.cells, i))
			return error_set(err, SQLSTATE_NULL_VALUE_NOT_ALLOWED,
					 "null value not allowed for object key");
	struct codec_context context = { keys.element, call->env, call->arena };
	struct buffer text = { 0 };
	buffer_putc(&text, '{');
	for (int i = 0; i < keys.count; i += stride) {
		struct value pair[] = { array_get(NULL, &keys, i),
					array_get(NULL, &values, i + stride - 1) };
		if (!put_member((struct codec_context[]){ context, context }, pair, &text, err))
			return false;
	}
	buffer_putc(&text, '}');
	return json_result(call, &text, result, err);
}

#define BUILDS (FUNCTION_STABLE | FUNCTION_RAISES | FUNCTION_SEES_NULLS | FUNCTION_VARIADIC)

static const struct function rows[] = {
	{ "to_json", TYPE_JSON, { TYPE_ANYELEMENT }, FUNCTION_STABLE, .scalar = to_json },
	{ "to_jsonb",
	  TYPE_JSONB,
	  { TYPE_ANYELEMENT },
	  FUNCTION_STABLE | FUNCTION_RAISES,
	  .scalar = to_json },
	{ "array_to_json", TYPE_JSON, { TYPE_ANYARRAY }, FUNCTION_STABLE, .scalar = to_json },
	{ "array_to_json",
	  TYPE_JSON,
	  { TYPE_ANYARRAY, TYPE_BOOL },
	  FUNCTION_STABLE,
	  .scalar = to_json },
	{ "row_to_json", TYPE_JSON, { TYPE_RECORD }, FUNCTION_STABLE, .scalar = to_json },
	{ "row_to_json",
	  TYPE_JSON,
	  { TYPE_RECORD, TYPE_BOOL },
	  FUNCTION_STABLE,
	  .scalar = to_json },
	{ "json_build_array", TYPE_JSON, { 0 }, 0, .scalar = build_array },
	{ "json_build_array", TYPE_JSON, { TYPE_ANY }, BUILDS, .scalar = build_array },
	{ "jsonb_build_array", TYPE_JSONB, { 0 }, 0, .scalar = build_array },
	{ "jsonb_build_array", TYPE_JSONB, { TYPE_ANY }, BUILDS, .scalar = build_array },
	{ "json_build_object", TYPE_JSON, { 0 }, 0, .scalar = build_object },
	{ "json_build_object", TYPE_JSON, { TYPE_ANY }, BUILDS, .scalar = build_object },
	{ "jsonb_build_object", TYPE_JSONB, { 0 }, 0, .scalar = build_object },
	{ "jsonb_build_object", TYPE_JSONB, { TYPE_ANY }, BUILDS, .scalar = build_object },
	{ "json_object", TYPE_JSON, { TEXT_ARRAY }, FUNCTION_RAISES, .scalar = object_of_arrays },
	{ "json_object",
	  TYPE_JSON,
	  { TEXT_ARRAY, TEXT_ARRAY },
	  FUNCTION_RAISES,
	  .scalar = object_of_arrays },
	{ "jsonb_object", TYPE_JSONB, { TEXT_ARRAY }, FUNCTION_RAISES, .scalar = object_of_arrays },
	{ "jsonb_object",
	  TYPE_JSONB,
	  { TEXT_ARRAY, TEXT_ARRAY },
	  FUNCTION_RAISES,
	  .scalar = object_of_arrays },
};

FUNCTION_TABLE(json_build_functions, "Building JSON", rows);
