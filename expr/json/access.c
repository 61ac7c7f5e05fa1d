/* expr/json/access.c: the functions that take a part of a JSON value, or describe it. */
#include "expr/json/internal.h"
#include "expr/json/scan.h"
#include "expr/kernel.h"
#include "expr/memo.h"

typedef struct json part_finder(struct call *call, struct json json, size_t row);

static inline bool give_parts(struct call *call, part_finder *find, struct error *err)
{
	const struct text *documents = call->args[0].values;
	struct text *results = call->result.values;
	for (size_t row = 0; row < call->count; row++) {
		struct value part;
		struct json json = find(call, json_open(call->args[0].type, &documents[row]), row);
		if (!json_give(call->arena, call->result.type, json, &part, err))
			return false;
		if (part.null)
			vector_set_null(call->arena, &call->result, call->count, row);
		else
			results[row] = part.text;
	}
	return true;
}

static struct json find_member(struct call *call, struct json json, size_t row)
{
	const struct text *key = text_at(call, 1, row);
	return json_member(json, text_data(key), key->length);
}

/* A jsonb scalar acts as an array of itself. */
static struct json find_element(struct call *call, struct json json, size_t row)
{
	int64_t position = ((const int64_t *)call->args[1].values)[row];
	if (json.binary && json_is_scalar(json) && (position == 0 || position == -1))
		return json;
	return json_element(json, position);
}

static struct json find_by_array(struct call *call, struct json json, size_t row)
{
	struct array path = array_open(call->args[1].type, text_at(call, 1, row));
	for (int i = 0; i < path.count && json.data; i++) {
		struct value step = array_get(call->arena, &path, i);
		json = step.null ? (struct json){ 0 } : json_step(json, &step.text);
	}
	return json;
}

/* Each further argument is a step: a text, or in a subscript an integer. */
static struct json find_by_arguments(struct call *call, struct json json, size_t row)
{
	for (int i = 1; i < call->arg_count && json.data; i++) {
		struct value step = vector_get(&call->args[i], row);
		char digits[TEXT_INLINE];
		if (type_is_integer(call->args[i].type))
			step.text = text_view(
				digits,
				(size_t)(format_int(digits, (int32_t)step.integer) - digits));
		json = json_step(json, &step.text);
	}
	return json;
}

static bool get_member(struct call *call, struct error *err)
{
	return give_parts(call, find_member, err);
}

static bool get_element(struct call *call, struct error *err)
{
	return give_parts(call, find_element, err);
}

static bool get_path(struct call *call, struct error *err)
{
	return give_parts(call, find_by_array, err);
}

static bool extract_path(struct call *call, struct error *err)
{
	return give_parts(call, find_by_arguments, err);
}

struct step_list LIST(struct text);

/* Reads one step of Presto's paths: .name, [0], ["name"] or ['name'].  NULL if it is none. */
static const char *read_presto_step(struct arena *arena, const char *next, struct text *step)
{
	bool bracketed = *next == '[';
	if (!bracketed && *next != '.')
		return NULL;
	next++;
	if (bracketed && (*next == '"' || *next == '\'')) {
		char quote = *next++, *name = arena_alloc(arena, strlen(next));
		size_t length = 0;
		for (; *next && *next != quote; name[length++] = *next++)
			next += *next == '\\' && next[1];
		*step = text_view(name, length);
		return *next && next[1] == ']' ? next + 2 : NULL;
	}
	*step = text_view(next, strcspn(next, ".[]*?()'\" "));
	next += step->length;
	return step->length && (!bracketed || *next++ == ']') ? next : NULL;
}

static const struct step_list *find_presto_path(struct call *call, const struct text *text,
						struct error *err)
{
	struct text_memo *memo = text_memo_of(call, text);
	if (memo->meaning)
		return memo->meaning;
	struct step_list *steps = ARENA_NEW(&memo->arena, struct step_list);
	const char *next = *memo->string == '$' ? memo->string + 1 : NULL;
	for (struct text step;
	     next && *next && (next = read_presto_step(&memo->arena, next, &step));)
		LIST_PUSH(&memo->arena, steps, step);
	if (next)
		return memo->meaning = steps;
	error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "invalid JSON path: \"%s\"", memo->string);
	error_hint(err, "Write a path such as $.orders[0].total, or use jsonb_path_query.");
	return NULL;
}

/* As in Presto, text that is not JSON gives NULL. */
static bool extract_scalar(struct call *call, const struct value *args, struct value *result,
			   struct error *err)
{
	const struct step_list *steps = find_presto_path(call, &args[1].text, err);
	if (!steps)
		return false;
	struct json json = json_arg(call, args, 0);
	struct error ignored;
	if (call->args[0].type.id == TYPE_TEXT && !json_validate(json.data, json.length, &ignored))
		json.data = NULL;
	for (int i = 0; i < steps->count && json.data; i++)
		json = json_step(json, &steps->items[i]);
	result->null = !json.data || !json_is_scalar(json);
	return result->null || json_to_text(call->arena, json, result, err);
}

static bool type_name(struct call *call, const struct value *args, struct value *result,
		      struct error *err)
{
	result->text = text_of(json_kind_name(json_kind(json_arg(call, args, 0))));
	return true;
}

static bool array_length(struct call *call, const struct value *args, struct value *result,
			 struct error *err)
{
	struct json json = json_arg(call, args, 0);
	if (json_kind(json) != JSON_ARRAY)
		return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
				 "cannot get array length of a %s",
				 json_is_scalar(json) ? "scalar" : "non-array");
	result->integer = json_count(json);
	return true;
}

#define PICKS FUNCTION_MAY_GIVE_NULL
#define FOLLOWS (FUNCTION_MAY_GIVE_NULL | FUNCTION_VARIADIC)
#define PRESTO (FUNCTION_MAY_GIVE_NULL | FUNCTION_RAISES | FUNCTION_EXTENSION)

static const struct function rows[] = {
	{ "->", TYPE_JSON, { TYPE_JSON, TYPE_TEXT }, PICKS, get_member },
	{ "->", TYPE_JSON, { TYPE_JSON, TYPE_INT4 }, PICKS, get_element },
	{ "->", TYPE_JSONB, { TYPE_JSONB, TYPE_TEXT }, PICKS, get_member },
	{ "->", TYPE_JSONB, { TYPE_JSONB, TYPE_INT4 }, PICKS, get_element },
	{ "->>", TYPE_TEXT, { TYPE_JSON, TYPE_TEXT }, PICKS | FUNCTION_RAISES, get_member },
	{ "->>", TYPE_TEXT, { TYPE_JSON, TYPE_INT4 }, PICKS | FUNCTION_RAISES, get_element },
	{ "->>", TYPE_TEXT, { TYPE_JSONB, TYPE_TEXT }, PICKS, get_member },
	{ "->>", TYPE_TEXT, { TYPE_JSONB, TYPE_INT4 }, PICKS, get_element },
	{ "#>", TYPE_JSON, { TYPE_JSON, TEXT_ARRAY }, PICKS, get_path },
	{ "#>", TYPE_JSONB, { TYPE_JSONB, TEXT_ARRAY }, PICKS, get_path },
	{ "#>>", TYPE_TEXT, { TYPE_JSON, TEXT_ARRAY }, PICKS | FUNCTION_RAISES, get_path },
	{ "#>>", TYPE_TEXT, { TYPE_JSONB, TEXT_ARRAY }, PICKS, get_path },
	{ "json_extract_path", TYPE_JSON, { TYPE_JSON, TYPE_TEXT }, FOLLOWS, extract_path },
	{ "jsonb_extract_path", TYPE_JSONB, { TYPE_JSONB, TYPE_TEXT }, FOLLOWS, extract_path },
	{ "json_extract_path_text",
	  TYPE_TEXT,
	  { TYPE_JSON, TYPE_TEXT },
	  FOLLOWS | FUNCTION_RAISES,
	  extract_path },
	{ "jsonb_extract_path_text", TYPE_TEXT, { TYPE_JSONB, TYPE_TEXT }, FOLLOWS, extract_path },
	{ "jsonb_subscript",
	  TYPE_JSONB,
	  { TYPE_JSONB, TYPE_ANY },
	  FOLLOWS | FUNCTION_INTERNAL,
	  extract_path },
	{ "json_extract_scalar",
	  TYPE_TEXT,
	  { TYPE_TEXT, TYPE_TEXT },
	  PRESTO,
	  .scalar = extract_scalar },
	{ "json_extract_scalar",
	  TYPE_TEXT,
	  { TYPE_JSON, TYPE_TEXT },
	  PRESTO,
	  .scalar = extract_scalar },
	{ "json_extract_scalar",
	  TYPE_TEXT,
	  { TYPE_JSONB, TYPE_TEXT },
	  PRESTO,
	  .scalar = extract_scalar },
	{ "json_typeof", TYPE_TEXT, { TYPE_JSON }, 0, .scalar = type_name },
	{ "jsonb_typeof", TYPE_TEXT, { TYPE_JSONB }, 0, .scalar = type_name },
	{ "json_array_length", TYPE_INT4, { TYPE_JSON }, FUNCTION_RAISES, .scalar = array_length },
	{ "jsonb_array_length",
	  TYPE_INT4,
	  { TYPE_JSONB },
	  FUNCTION_RAISES,
	  .scalar = array_length },
};

FUNCTION_TABLE(json_access_functions, "Reading JSON", rows);
