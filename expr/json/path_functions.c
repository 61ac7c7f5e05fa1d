/* expr/json/path_functions.c: the functions and operators that run a path. */
#include "expr/json/internal.h"
#include "expr/json/path.h"
#include "expr/memo.h"

/* The operators are always silent; the functions if their fourth argument says so. */
static bool is_silent(const struct call *call, const struct value *args)
{
	return call->expr->function->name[0] == '@' ||
	       (call->expr->arg_count == 4 && args[3].boolean);
}

static enum path_outcome run_path(struct call *call, const struct value *args, bool first_is_enough,
				  struct json_list *found, struct error *err)
{
	struct text_memo *memo = text_memo_of(call, &args[1].text);
	if (!memo->meaning && !(memo->meaning = json_path_parse(&memo->arena, memo->string, err)))
		return PATH_FAILED;
	struct path_query query = { memo->meaning, json_arg(call, args, 0),
				    .first_is_enough = first_is_enough, .arena = call->arena,
				    .interrupt = call->env->interrupt };
	if (call->expr->arg_count > 2)
		query.variables = json_arg(call, args, 2);
	else
		query.variables = jsonb_empty_object();
	if (jsonb_kind(query.variables) != JSON_OBJECT) {
		error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
			  "\"vars\" argument is not an object");
		return PATH_FAILED;
	}
	enum path_outcome outcome = json_path_run(&query, found, err);
	return outcome == PATH_MISFIT && !is_silent(call, args) ? PATH_FAILED : outcome;
}

static bool path_exists(struct call *call, const struct value *args, struct value *result,
			struct error *err)
{
	struct json_list found = { 0 };
	enum path_outcome outcome = run_path(call, args, true, &found, err);
	*result = (struct value){ .boolean = found.count, .null = outcome == PATH_MISFIT };
	return outcome != PATH_FAILED;
}

static bool path_match(struct call *call, const struct value *args, struct value *result,
		       struct error *err)
{
	struct json_list found = { 0 };
	if (run_path(call, args, false, &found, err) == PATH_FAILED)
		return false;
	enum json_kind kind = found.count == 1 ? jsonb_kind(found.items[0]) : JSON_ARRAY;
	result->boolean = kind == JSON_TRUE;
	result->null = kind != JSON_TRUE && kind != JSON_FALSE;
	return !result->null || kind == JSON_NULL || is_silent(call, args) ||
	       error_set(err, SQLSTATE_SINGLETON_JSON_ITEM_REQUIRED,
			 "single boolean result is expected");
}

/* The result is a copy, since it may be a literal of a path that the next row replaces. */
static bool query_first(struct call *call, const struct value *args, struct value *result,
			struct error *err)
{
	struct json_list found = { 0 };
	if (run_path(call, args, false, &found, err) == PATH_FAILED)
		return false;
	result->null = !found.count;
	if (found.count)
		result->text = text_copy(call->arena, found.items[0].data, found.items[0].length);
	return true;
}

static bool query_array(struct call *call, const struct value *args, struct value *result,
			struct error *err)
{
	struct json_list found = { 0 };
	if (run_path(call, args, false, &found, err) == PATH_FAILED)
		return false;
	struct jsonb_writer writer = { 0 };
	struct jsonb_frame frame = jsonb_begin(&writer);
	LIST_EACH(item, &found)
		jsonb_put(&writer, *item);
	jsonb_end(&writer, frame, JSON_ARRAY);
	return jsonb_finish(&writer, call->arena, &result->text, err);
}

struct query_rows {
	struct json_list found;
	int next;
};

static void *query_open(struct call *call, const struct value *args, struct error *err)
{
	struct query_rows *state = ARENA_NEW(call->arena, struct query_rows);
	args = arena_copy(call->arena, args, sizeof(*args) * (size_t)call->expr->arg_count);
	return run_path(call, args, false, &state->found, err) == PATH_FAILED ? NULL : state;
}

static bool query_next(void *cursor, struct arena *arena, struct batch *out, size_t capacity,
		       struct error *err)
{
	struct query_rows *state = cursor;
	struct text *values = out->columns[0].values;
	for (out->count = 0; out->count < capacity && state->next < state->found.count;
	     state->next++) {
		const struct json *item = &state->found.items[state->next];
		values[out->count++] = text_copy(arena, item->data, item->length);
	}
	return true;
}

static const struct set_function query = { query_open, query_next };

#define RUNS (FUNCTION_RAISES | FUNCTION_MAY_GIVE_NULL)
/* The third and fourth arguments, `vars` and `silent`, may be left out. */
#define PATH_FUNCTION(name, result, ...)                                                        \
	{ name, result, { TYPE_JSONB, TYPE_JSONPATH }, RUNS, __VA_ARGS__ },                     \
		{ name, result, { TYPE_JSONB, TYPE_JSONPATH, TYPE_JSONB }, RUNS, __VA_ARGS__ }, \
	{                                                                                       \
		name, result, { TYPE_JSONB, TYPE_JSONPATH, TYPE_JSONB, TYPE_BOOL }, RUNS,       \
			__VA_ARGS__                                                             \
	}

static const struct function rows[] = {
	{ "@?", TYPE_BOOL, { TYPE_JSONB, TYPE_JSONPATH }, RUNS, .scalar = path_exists },
	{ "@@", TYPE_BOOL, { TYPE_JSONB, TYPE_JSONPATH }, RUNS, .scalar = path_match },
	PATH_FUNCTION("jsonb_path_exists", TYPE_BOOL, .scalar = path_exists),
	PATH_FUNCTION("jsonb_path_match", TYPE_BOOL, .scalar = path_match),
	PATH_FUNCTION("jsonb_path_query", TYPE_JSONB, .set = &query),
	PATH_FUNCTION("jsonb_path_query_array", TYPE_JSONB, .scalar = query_array),
	PATH_FUNCTION("jsonb_path_query_first", TYPE_JSONB, .scalar = query_first),
	/* Only .datetime() could tell these from the others. */
	PATH_FUNCTION("jsonb_path_exists_tz", TYPE_BOOL, .scalar = path_exists),
	PATH_FUNCTION("jsonb_path_match_tz", TYPE_BOOL, .scalar = path_match),
	PATH_FUNCTION("jsonb_path_query_tz", TYPE_JSONB, .set = &query),
	PATH_FUNCTION("jsonb_path_query_array_tz", TYPE_JSONB, .scalar = query_array),
	PATH_FUNCTION("jsonb_path_query_first_tz", TYPE_JSONB, .scalar = query_first),
};

FUNCTION_TABLE(jsonb_path_functions, "JSON paths", rows);
