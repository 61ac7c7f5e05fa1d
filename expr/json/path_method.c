/* expr/json/path_method.c: the arithmetic and the item methods of a path. */
#include <math.h>

#include "core/numeric_math.h"
#include "expr/codec.h"
#include "expr/json/path_run.h"

#define DOUBLE_DIGITS 15

static bool emit_number(struct path_run *run, const struct path_node *node, struct numeric number)
{
	return path_emit(run, node, jsonb_make_number(run->query->arena, &number));
}

static bool apply_sign(struct path_run *run, const struct path_node *node,
		       const struct json_list *items)
{
	LIST_EACH(item, items) {
		if (jsonb_kind(*item) != JSON_NUMBER) {
			if (run->sink.first_is_enough && !node->next)
				continue;
			return path_misfit(
				run, SQLSTATE_JSON_NUMBER_NOT_FOUND,
				"operand of unary jsonpath operator %s is not a numeric value",
				path_syntax[node->kind].spelling);
		}
		struct numeric number = jsonb_number(run->query->arena, *item);
		if (!emit_number(run, node,
				 node->kind == PATH_MINUS ? numeric_negate(&number) : number))
			return false;
	}
	return true;
}

bool path_calculate(struct path_run *run, const struct path_node *node)
{
	static numeric_operator *const operators[] = { numeric_add, numeric_subtract,
						       numeric_multiply, numeric_divide,
						       numeric_modulo };
	struct json_list sides[2] = { 0 };
	if (!path_collect(run, node->left, true, (struct path_sink){ &sides[0] }))
		return false;
	if (!node->right)
		return apply_sign(run, node, &sides[0]);
	if (!path_collect(run, node->right, true, (struct path_sink){ &sides[1] }))
		return false;
	struct numeric numbers[2], result;
	for (int i = 0; i < 2; i++) {
		if (sides[i].count != 1 || jsonb_kind(sides[i].items[0]) != JSON_NUMBER)
			return path_misfit(
				run, SQLSTATE_SINGLETON_JSON_ITEM_REQUIRED,
				"%s operand of jsonpath operator %s is not a single numeric value",
				i ? "right" : "left", path_syntax[node->kind].spelling);
		numbers[i] = jsonb_number(run->query->arena, sides[i].items[0]);
	}
	if (operators[node->kind - PATH_ADD](run->query->arena, &numbers[0], &numbers[1], &result,
					     run->err))
		return emit_number(run, node, result);
	run->outcome = PATH_MISFIT;
	return false;
}

static bool wrong_item(struct path_run *run, const struct path_node *node, const char *sqlstate,
		       const char *wanted)
{
	return path_misfit(run, sqlstate, "jsonpath item method .%s() can only be applied to %s",
			   path_syntax[node->kind].spelling, wanted);
}

/* A number stays as it is, if it is within range. */
static bool to_double(struct path_run *run, const struct path_node *node, struct json item)
{
	static const struct expr_env defaults;
	struct codec_context context = { type_of(TYPE_FLOAT8), &defaults, run->query->arena };
	enum json_kind kind = jsonb_kind(item);
	struct value value = { 0 };
	if ((kind != JSON_NUMBER && kind != JSON_STRING) ||
	    !codec_parse(&context, item.data, item.length - 1, &value, run->err) ||
	    !isfinite(value.real))
		return wrong_item(run, node, SQLSTATE_NON_NUMERIC_JSON_ITEM,
				  "a string or numeric value that is valid for double precision");
	if (kind == JSON_NUMBER)
		return path_emit(run, node, item);
	return emit_number(run, node,
			   numeric_from_double(context.arena, value.real, DOUBLE_DIGITS));
}

/* An object's id is 0 for the document, and otherwise tells objects apart by where they lie. */
static bool emit_pairs(struct path_run *run, const struct path_node *node, struct json object)
{
	struct json root = run->query->document, parts[3];
	uintptr_t id =
		(uintptr_t)root.data + root.length - ((uintptr_t)object.data + object.length);
	parts[0] = jsonb_make_number(run->query->arena, &(struct numeric){ MIN(id, root.length) });
	for (struct json_cursor cursor = { object }; json_next(&cursor, &parts[1], &parts[2]);) {
		static const char *const names[] = { "id", "key", "value" };
		struct jsonb_writer writer = { 0 };
		struct jsonb_frame frame = jsonb_begin(&writer);
		for (int i = 0; i < 3; i++) {
			jsonb_put_scalar(&writer, JSON_STRING, names[i], strlen(names[i]));
			jsonb_put(&writer, parts[i]);
		}
		jsonb_end(&writer, frame, JSON_OBJECT);
		struct text pair;
		if (!jsonb_finish(&writer, run->query->arena, &pair, run->err)) {
			run->outcome = PATH_FAILED;
			return false;
		}
		if (!path_emit(run, node, (struct json){ pair.pointer, pair.length, true }))
			return false;
	}
	return true;
}

static bool round_number(struct path_run *run, const struct path_node *node, struct json item)
{
	if (jsonb_kind(item) != JSON_NUMBER)
		return wrong_item(run, node, SQLSTATE_NON_NUMERIC_JSON_ITEM, "a numeric value");
	struct numeric number = jsonb_number(run->query->arena, item);
	if (node->kind == PATH_ABS)
		return emit_number(run, node, *item.data == '-' ? numeric_negate(&number) : number);
	return emit_number(run, node,
			   numeric_round(run->query->arena, &number, 0,
					 node->kind == PATH_FLOOR ? ROUND_DOWN : ROUND_UP));
}

bool path_apply_method(struct path_run *run, const struct path_node *node, struct json item)
{
	enum json_kind kind = jsonb_kind(item);
	const char *name = json_kind_name(kind);
	switch (node->kind) {
	case PATH_TYPE:
		return path_emit(
			run, node,
			jsonb_make_scalar(run->query->arena, JSON_STRING, name, strlen(name)));
	case PATH_SIZE:
		if (kind == JSON_ARRAY || run->lax)
			return emit_number(
				run, node,
				numeric_make(kind == JSON_ARRAY ? jsonb_count(item) : 1, 0));
		return run->forgiving ||
		       wrong_item(run, node, SQLSTATE_JSON_ARRAY_NOT_FOUND, "an array");
	case PATH_DOUBLE:
		return to_double(run, node, item);
	case PATH_KEYVALUE:
		return kind == JSON_OBJECT
			       ? emit_pairs(run, node, item)
			       : wrong_item(run, node, SQLSTATE_JSON_OBJECT_NOT_FOUND, "an object");
	case PATH_DATETIME:
		run->outcome = PATH_FAILED;
		error_set(run->err, SQLSTATE_FEATURE_NOT_SUPPORTED,
			  "jsonpath item method .datetime() is not supported");
		return error_hint(run->err,
				  "Take the text with ->> and cast it to a date or timestamp.");
	default:
		return round_number(run, node, item);
	}
}
