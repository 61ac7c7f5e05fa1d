/* expr/json/edit.c: the functions that give a changed copy of a JSON value. */
#include "expr/array/elements.h"
#include "expr/json/internal.h"

enum edit_action { EDIT_REPLACE, EDIT_SET, EDIT_DELETE, EDIT_INSERT_BEFORE, EDIT_INSERT_AFTER };

struct edit {
	struct jsonb_writer writer;
	struct array path;
	enum edit_action action;
	struct json value;
	struct error *err;
};

static bool refuse(const char *message, struct error *err)
{
	return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "%s", message);
}

static bool edit_value(struct edit *edit, struct json json, int level);

static bool adds_at(const struct edit *edit, int level)
{
	return level == edit->path.count - 1 && edit->action != EDIT_REPLACE &&
	       edit->action != EDIT_DELETE;
}

static bool edit_object(struct edit *edit, struct json object, int level, const struct text *step)
{
	struct json target = jsonb_member(object, text_data(step), step->length), key, value;
	for (struct json_cursor cursor = { object }; json_next(&cursor, &key, &value);)
		if (value.data != target.data) {
			jsonb_put(&edit->writer, key);
			jsonb_put(&edit->writer, value);
		}
	bool last = level == edit->path.count - 1;
	if (target.data && last && edit->action >= EDIT_INSERT_BEFORE) {
		refuse("cannot replace existing key", edit->err);
		return error_hint(edit->err,
				  "Try using the function jsonb_set to replace key value.");
	}
	if (target.data ? last && edit->action == EDIT_DELETE : !adds_at(edit, level))
		return true;
	jsonb_put_scalar(&edit->writer, JSON_STRING, text_data(step), step->length);
	return edit_value(edit, target, level + 1);
}

static bool edit_array(struct edit *edit, struct json array, int level, const struct text *step)
{
	int64_t position, count = jsonb_count(array);
	if (!json_parse_position(step, &position))
		return error_set(edit->err, SQLSTATE_INVALID_TEXT_REPRESENTATION,
				 "path element at position %d is not an integer: \"%.*s\"",
				 level + 1, (int)utf8_skip(text_data(step), step->length, 100),
				 text_data(step));
	position += position < 0 ? count : 0;
	bool last = level == edit->path.count - 1;
	if (position < 0 && adds_at(edit, level))
		jsonb_put(&edit->writer, edit->value);
	for (int64_t i = 0; i < count; i++) {
		struct json element = jsonb_part(array, (uint32_t)i, NULL);
		if (i != position || (last && edit->action == EDIT_INSERT_AFTER))
			jsonb_put(&edit->writer, element);
		if (i != position || (last && edit->action == EDIT_DELETE))
			continue;
		if (!edit_value(edit, element, level + 1))
			return false;
		if (last && edit->action == EDIT_INSERT_BEFORE)
			jsonb_put(&edit->writer, element);
	}
	if (position >= count && adds_at(edit, level))
		jsonb_put(&edit->writer, edit->value);
	return true;
}

/* Writes what takes the place of `json`, which the first `level` steps of the path lead to. */
static bool edit_value(struct edit *edit, struct json json, int level)
{
	if (level == edit->path.count) {
		jsonb_put(&edit->writer, edit->value);
		return true;
	}
	struct value step = array_get(NULL, &edit->path, level);
	if (step.null)
		return error_set(edit->err, SQLSTATE_NULL_VALUE_NOT_ALLOWED,
				 "path element at position %d is null", level + 1);
	if (json_is_scalar(json)) {
		jsonb_put(&edit->writer, json);
		return true;
	}
	struct jsonb_frame frame = jsonb_begin(&edit->writer);
	if (!(jsonb_kind(json) == JSON_OBJECT ? edit_object : edit_array)(edit, json, level,
									  &step.text))
		return false;
	jsonb_end(&edit->writer, frame, jsonb_kind(json));
	return true;
}

static bool check_flat(struct array keys, struct error *err)
{
	return keys.bounds.dimensions <= 1 ||
	       error_set(err, SQLSTATE_ARRAY_SUBSCRIPT_ERROR, "wrong number of array subscripts");
}

/* The arguments are the document, the path and, except to delete, the new value. */
static bool edit_at_path(struct call *call, const struct value *args, enum edit_action action,
			 struct value *result, struct error *err)
{
	struct edit edit = { .path = text_array_arg(args, 1), .action = action, .err = err };
	struct json json = json_arg(call, args, 0);
	if (!check_flat(edit.path, err))
		return false;
	if (json_is_scalar(json))
		return refuse(action == EDIT_DELETE ? "cannot delete path in scalar"
						    : "cannot set path in scalar",
			      err);
	*result = args[0];
	if (!edit.path.count || (!jsonb_count(json) && !adds_at(&edit, edit.path.count - 1)))
		return true;
	if (action != EDIT_DELETE)
		edit.value = json_arg(call, args, 2);
	if (edit_value(&edit, json, 0))
		return jsonb_finish(&edit.writer, call->arena, &result->text, err);
	jsonb_writer_release(&edit.writer);
	return false;
}

static bool delete_path(struct call *call, const struct value *args, struct value *result,
			struct error *err)
{
	return edit_at_path(call, args, EDIT_DELETE, result, err);
}

static bool set_path(struct call *call, const struct value *args, struct value *result,
		     struct error *err)
{
	bool create = call->arg_count < 4 || args[3].boolean;
	return edit_at_path(call, args, create ? EDIT_SET : EDIT_REPLACE, result, err);
}

static bool insert_path(struct call *call, const struct value *args, struct value *result,
			struct error *err)
{
	bool after = call->arg_count == 4 && args[3].boolean;
	return edit_at_path(call, args, after ? EDIT_INSERT_AFTER : EDIT_INSERT_BEFORE, result,
			    err);
}

/* As jsonb_set, but a fifth argument says what to do if the new value is NULL. */
static bool set_path_lax(struct call *call, const struct value *args, struct value *result,
			 struct error *err)
{
	result->null = args[0].null || args[1].null || (call->arg_count > 3 && args[3].null);
	if (result->null)
		return true;
	const char *treatment = call->arg_count < 5 ? "use_json_null"
				: args[4].null	    ? NULL
						    : text_to_string(call->arena, &args[4].text);
	struct value filled[] = { args[0], args[1], args[2], args[MIN(3, call->arg_count - 1)] };
	if (args[2].null)
		filled[2] = (struct value){ .text = text_view((char[]){ JSON_NULL }, 1) };
	if (treatment && (!args[2].null || !strcmp(treatment, "use_json_null")))
		return set_path(call, filled, result, err);
	if (treatment && !strcmp(treatment, "delete_key"))
		return delete_path(call, args, result, err);
	if (treatment && !strcmp(treatment, "raise_exception"))
		return error_set(err, SQLSTATE_NULL_VALUE_NOT_ALLOWED,
				 "JSON value must not be null");
	*result = args[0];
	return (treatment && !strcmp(treatment, "return_target")) ||
	       refuse("null_value_treatment must be \"delete_key\", \"return_target\", "
		      "\"use_json_null\", or \"raise_exception\"",
		      err);
}

/* Two objects merge; anything else joins as arrays, of which other values count as elements. */
static bool concatenate(struct call *call, const struct value *args, struct value *result,
			struct error *err)
{
	struct json sides[] = { json_arg(call, args, 0), json_arg(call, args, 1) }, key, value;
	bool merge = jsonb_kind(sides[0]) == JSON_OBJECT && jsonb_kind(sides[1]) == JSON_OBJECT;
	struct jsonb_writer writer = { 0 };
	struct jsonb_frame frame = jsonb_begin(&writer);
	for (int i = 0; i < 2; i++) {
		if (!merge && jsonb_kind(sides[i]) != JSON_ARRAY) {
			jsonb_put(&writer, sides[i]);
			continue;
		}
		for (struct json_cursor cursor = { sides[i] }; json_next(&cursor, &key, &value);) {
			if (merge)
				jsonb_put(&writer, key);
			jsonb_put(&writer, value);
		}
	}
	jsonb_end(&writer, frame, merge ? JSON_OBJECT : JSON_ARRAY);
	return jsonb_finish(&writer, call->arena, &result->text, err);
}

/* Whether the second argument, a text or an array of them, has this string. */
static bool is_named(const struct call *call, const struct value *args,
		     const struct sorted_elements *sorted, struct json string)
{
	if (jsonb_kind(string) != JSON_STRING)
		return false;
	struct text text = jsonb_scalar_text(string);
	if (!type_is_array(call->args[1].type))
		return text_equal(&text, &args[1].text);
	if (sorted->values)
		return elements_contain(NULL, sorted, &(struct value){ .text = text });
	struct array names = text_array_arg(args, 1);
	return element_find(NULL, &names, 0, &(struct value){ .text = text }) < names.count;
}

static bool delete_parts(struct call *call, const struct value *args, struct value *result,
			 struct error *err)
{
	struct json json = json_arg(call, args, 0), key, value;
	bool object = jsonb_kind(json) == JSON_OBJECT,
	     by_position = type_is_integer(call->args[1].type);
	struct array names =
		type_is_array(call->args[1].type) ? text_array_arg(args, 1) : (struct array){ 0 };
	if (!check_flat(names, err))
		return false;
	if (json_is_scalar(json))
		return refuse("cannot delete from scalar", err);
	if (object && by_position)
		return refuse("cannot delete from object using integer index", err);
	const char *numbered = by_position ? json_element(json, args[1].integer).data : NULL;
	struct arena_mark mark = arena_mark(call->arena);
	struct sorted_elements sorted = { 0 };
	if (names.count > MOST_SCANS && jsonb_count(json) > MOST_SCANS)
		sorted = elements_sort(call->arena, &names);
	struct jsonb_writer writer = { 0 };
	struct jsonb_frame frame = jsonb_begin(&writer);
	for (struct json_cursor cursor = { json }; json_next(&cursor, &key, &value);) {
		if (by_position ? value.data == numbered
				: is_named(call, args, &sorted, object ? key : value))
			continue;
		if (object)
			jsonb_put(&writer, key);
		jsonb_put(&writer, value);
	}
	arena_rewind(call->arena, mark);
	jsonb_end(&writer, frame, jsonb_kind(json));
	return jsonb_finish(&writer, call->arena, &result->text, err);
}

/* jsonb_pretty, or else json_strip_nulls or jsonb_strip_nulls. */
static bool reprint(struct call *call, const struct value *args, struct value *result,
		    struct error *err)
{
	bool pretty = call->expr->type.id == TYPE_TEXT;
	struct buffer text = { 0 };
	if (json_print(json_arg(call, args, 0), pretty ? JSON_PRETTY : JSON_COMPACT, !pretty, &text,
		       err))
		return json_result(call, &text, result, err);
	buffer_release(&text);
	return false;
}

#define AT_PATH TYPE_JSONB, TEXT_ARRAY, TYPE_JSONB
#define LAX (FUNCTION_RAISES | FUNCTION_SEES_NULLS)

static const struct function rows[] = {
	{ "||", TYPE_JSONB, { TYPE_JSONB, TYPE_JSONB }, 0, .scalar = concatenate },
	{ "-", TYPE_JSONB, { TYPE_JSONB, TYPE_TEXT }, FUNCTION_RAISES, .scalar = delete_parts },
	{ "-", TYPE_JSONB, { TYPE_JSONB, TEXT_ARRAY }, FUNCTION_RAISES, .scalar = delete_parts },
	{ "-", TYPE_JSONB, { TYPE_JSONB, TYPE_INT4 }, FUNCTION_RAISES, .scalar = delete_parts },
	{ "#-", TYPE_JSONB, { TYPE_JSONB, TEXT_ARRAY }, FUNCTION_RAISES, .scalar = delete_path },
	{ "jsonb_concat", TYPE_JSONB, { TYPE_JSONB, TYPE_JSONB }, 0, .scalar = concatenate },
	{ "jsonb_set", TYPE_JSONB, { AT_PATH }, FUNCTION_RAISES, .scalar = set_path },
	{ "jsonb_set", TYPE_JSONB, { AT_PATH, TYPE_BOOL }, FUNCTION_RAISES, .scalar = set_path },
	{ "jsonb_set_lax", TYPE_JSONB, { AT_PATH }, LAX, .scalar = set_path_lax },
	{ "jsonb_set_lax", TYPE_JSONB, { AT_PATH, TYPE_BOOL }, LAX, .scalar = set_path_lax },
	{ "jsonb_set_lax",
	  TYPE_JSONB,
	  { AT_PATH, TYPE_BOOL, TYPE_TEXT },
	  LAX,
	  .scalar = set_path_lax },
	{ "jsonb_insert", TYPE_JSONB, { AT_PATH }, FUNCTION_RAISES, .scalar = insert_path },
	{ "jsonb_insert",
	  TYPE_JSONB,
	  { AT_PATH, TYPE_BOOL },
	  FUNCTION_RAISES,
	  .scalar = insert_path },
	{ "json_strip_nulls", TYPE_JSON, { TYPE_JSON }, FUNCTION_RAISES, .scalar = reprint },
	{ "jsonb_strip_nulls", TYPE_JSONB, { TYPE_JSONB }, 0, .scalar = reprint },
	{ "jsonb_pretty", TYPE_TEXT, { TYPE_JSONB }, 0, .scalar = reprint },
};

FUNCTION_TABLE(jsonb_edit_functions, "Changing JSON", rows);
