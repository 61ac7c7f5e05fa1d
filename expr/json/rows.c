/* expr/json/rows.c: the functions that expand a JSON value into rows. */
#include "expr/codec.h"
#include "expr/json/convert.h"
#include "expr/json/internal.h"

struct expansion {
	struct text document;
	struct json_cursor cursor;
	const struct expr_env *env;
	const struct record_shape *shape;
	bool done;
};

static void *open_as(enum json_kind kind, struct call *call, const struct value *args,
		     struct error *err)
{
	struct expansion *expansion = ARENA_NEW(call->arena, struct expansion);
	*expansion = (struct expansion){ args[0].text, .env = call->env,
					 .shape = call->expr->type.shape };
	struct json json = json_open(call->expr->args[0]->type, &expansion->document);
	expansion->cursor.container = json;
	if (json_kind(json) == kind)
		return expansion;
	error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "cannot call %s on a non-%s",
		  call->expr->function->name, json_kind_name(kind));
	return NULL;
}

static void *open_array(struct call *call, const struct value *args, struct error *err)
{
	return open_as(JSON_ARRAY, call, args, err);
}

static void *open_object(struct call *call, const struct value *args, struct error *err)
{
	return open_as(JSON_OBJECT, call, args, err);
}

/* An array gives its elements; an object its keys and, in a second column, their values. */
static bool next_parts(void *state, struct arena *arena, struct batch *out, size_t capacity,
		       struct error *err)
{
	struct expansion *expansion = state;
	struct json parts[2];
	bool object = json_kind(expansion->cursor.container) == JSON_OBJECT;
	for (out->count = 0;
	     out->count < capacity && json_next(&expansion->cursor, &parts[0], &parts[object]);
	     out->count++)
		for (int i = 0; i < out->width; i++) {
			struct value value = { 0 };
			if (!json_give(arena, out->columns[i].type, parts[i], &value, err))
				return false;
			vector_set(arena, &out->columns[i], capacity, out->count, &value);
		}
	return true;
}

/* The first element at each depth decides the dimensions, and all others must agree. */
static bool add_elements(const struct codec_context *element, struct json json,
			 const struct array_bounds *bounds, int depth,
			 struct array_builder *builder, struct error *err)
{
	if (depth == bounds->dimensions) {
		struct value value = { 0 };
		if (!json_convert(element, json, &value, err))
			return false;
		array_add(builder, &value);
		return true;
	}
	if (json_kind(json) != JSON_ARRAY ||
	    json_count(json) != (uint32_t)bounds->axes[depth].length)
		return error_set(err, SQLSTATE_INVALID_TEXT_REPRESENTATION,
				 json_kind(json) == JSON_ARRAY ? "malformed JSON array"
							       : "expected JSON array");
	struct json part;
	for (struct json_cursor cursor = { json }; json_next(&cursor, NULL, &part);)
		if (!add_elements(element, part, bounds, depth + 1, builder, err))
			return false;
	return true;
}

static bool convert_array(const struct codec_context *context, struct json json, struct value *out,
			  struct error *err)
{
	struct array_bounds bounds = { 0 };
	for (struct json first = json; first.data && json_kind(first) == JSON_ARRAY;
	     first = json_element(first, 0)) {
		if (!array_check_dimensions(bounds.dimensions + 1, err))
			return false;
		bounds.axes[bounds.dimensions++] =
			(struct array_axis){ (int32_t)json_count(first), 1 };
	}
	bounds.dimensions = MAX(bounds.dimensions, 1);
	struct codec_context element = { type_element(context->type), context->env,
					 context->arena };
	struct array_builder builder = array_begin(context->arena, element.type);
	return add_elements(&element, json, &bounds, 0, &builder, err) &&
	       array_finish(&builder, &bounds, &out->text, err);
}

/* A field is read from the value's text; only for a JSON field does a string keep its quotes. */
bool json_convert(const struct codec_context *context, struct json json, struct value *out,
		  struct error *err)
{
	out->null = !json.data || json_kind(json) == JSON_NULL;
	if (out->null)
		return true;
	if (type_is_array(context->type) && json_kind(json) != JSON_STRING)
		return convert_array(context, json, out, err);
	struct value text = { 0 };
	if (!json_to_text(context->arena, json, &text, err))
		return false;
	if (json_kind(json) == JSON_STRING &&
	    (context->type.id == TYPE_JSON || context->type.id == TYPE_JSONB)) {
		struct buffer quoted = { 0 };
		buffer_put_json(&quoted, text_data(&text.text), text.text.length);
		text.text = text_of(buffer_finish(&quoted, context->arena));
	}
	return codec_parse(context, text_data(&text.text), text.text.length, out, err);
}

static bool add_record(const struct expansion *expansion, struct json object, struct arena *arena,
		       struct batch *out, size_t capacity, struct error *err)
{
	if (!expansion->shape)
		return error_set(
			err, SQLSTATE_SYNTAX_ERROR,
			"a column definition list is required for functions returning \"record\"");
	if (json_kind(object) != JSON_OBJECT)
		return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
				 "argument must be an array of objects");
	for (int i = 0; i < out->width; i++) {
		const char *name = expansion->shape->names[i];
		struct codec_context context = { expansion->shape->types[i], expansion->env,
						 arena };
		struct value value = { 0 };
		if (!json_convert(&context, json_member(object, name, strlen(name)), &value, err))
			return false;
		vector_set(arena, &out->columns[i], capacity, out->count, &value);
	}
	out->count++;
	return true;
}

static bool next_records(void *state, struct arena *arena, struct batch *out, size_t capacity,
			 struct error *err)
{
	struct expansion *expansion = state;
	struct json object = expansion->cursor.container;
	out->count = 0;
	if (json_kind(object) == JSON_OBJECT) {
		bool first = !expansion->done;
		expansion->done = true;
		return !first || add_record(expansion, object, arena, out, capacity, err);
	}
	while (out->count < capacity && json_next(&expansion->cursor, NULL, &object))
		if (!add_record(expansion, object, arena, out, capacity, err))
			return false;
	return true;
}

static const struct set_function elements = { open_array, next_parts, { "value" } };
static const struct set_function keys = { open_object, next_parts };
static const struct set_function each_json = {
	open_object, next_parts, { "key", "value" }, { TYPE_TEXT, TYPE_JSON }
};
static const struct set_function each_jsonb = {
	open_object, next_parts, { "key", "value" }, { TYPE_TEXT, TYPE_JSONB }
};
static const struct set_function each_text = {
	open_object, next_parts, { "key", "value" }, { TYPE_TEXT, TYPE_TEXT }
};
/* The query lists the columns of these two, which come as the shape of the call's type. */
static const struct set_function record = { open_object, next_records };
static const struct set_function records = { open_array, next_records };

#define EXPANDS (FUNCTION_RAISES | FUNCTION_MAY_GIVE_NULL)

static const struct function rows[] = {
	{ "json_array_elements", TYPE_JSON, { TYPE_JSON }, EXPANDS, .set = &elements },
	{ "jsonb_array_elements", TYPE_JSONB, { TYPE_JSONB }, EXPANDS, .set = &elements },
	{ "json_array_elements_text", TYPE_TEXT, { TYPE_JSON }, EXPANDS, .set = &elements },
	{ "jsonb_array_elements_text", TYPE_TEXT, { TYPE_JSONB }, EXPANDS, .set = &elements },
	{ "json_object_keys", TYPE_TEXT, { TYPE_JSON }, EXPANDS, .set = &keys },
	{ "jsonb_object_keys", TYPE_TEXT, { TYPE_JSONB }, EXPANDS, .set = &keys },
	{ "json_each", TYPE_RECORD, { TYPE_JSON }, EXPANDS, .set = &each_json },
	{ "jsonb_each", TYPE_RECORD, { TYPE_JSONB }, EXPANDS, .set = &each_jsonb },
	{ "json_each_text", TYPE_RECORD, { TYPE_JSON }, EXPANDS, .set = &each_text },
	{ "jsonb_each_text", TYPE_RECORD, { TYPE_JSONB }, EXPANDS, .set = &each_text },
	{ "json_to_record", TYPE_RECORD, { TYPE_JSON }, EXPANDS | FUNCTION_STABLE, .set = &record },
	{ "jsonb_to_record",
	  TYPE_RECORD,
	  { TYPE_JSONB },
	  EXPANDS | FUNCTION_STABLE,
	  .set = &record },
	{ "json_to_recordset",
	  TYPE_RECORD,
	  { TYPE_JSON },
	  EXPANDS | FUNCTION_STABLE,
	  .set = &records },
	{ "jsonb_to_recordset",
	  TYPE_RECORD,
	  { TYPE_JSONB },
	  EXPANDS | FUNCTION_STABLE,
	  .set = &records },
};

FUNCTION_TABLE(json_row_functions, "JSON as rows", rows);
