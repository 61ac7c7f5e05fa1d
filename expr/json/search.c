/* expr/json/search.c: containment and existence in jsonb. */
#include "expr/json/internal.h"

static bool contains_value(struct json whole, struct json part);

/* A scalar's length without its kind and, for a number, without the zeros that end its decimals. */
static uint32_t significant_length(struct json scalar)
{
	uint32_t length = scalar.length - 1;
	if (jsonb_kind(scalar) != JSON_NUMBER || scalar.data[length - 1] != '0' ||
	    !memchr(scalar.data, '.', length))
		return length;
	while (scalar.data[length - 1] == '0')
		length--;
	return length - (scalar.data[length - 1] == '.');
}

static bool scalars_equal(struct json a, struct json b)
{
	uint32_t length = significant_length(a);
	return length == significant_length(b) && !memcmp(a.data, b.data, length);
}

static bool has_element(struct json array, struct json part)
{
	for (uint32_t i = 0, count = jsonb_count(array); i < count; i++)
		if (contains_value(jsonb_part(array, i, NULL), part))
			return true;
	return false;
}

static bool contains_value(struct json whole, struct json part)
{
	enum json_kind kind = jsonb_kind(part);
	if (jsonb_kind(whole) != kind)
		return false;
	if (kind < JSON_ARRAY)
		return scalars_equal(whole, part);
	for (uint32_t i = 0, count = jsonb_count(part); i < count; i++) {
		struct json key, wanted = jsonb_part(part, i, &key);
		if (kind == JSON_ARRAY) {
			if (!has_element(whole, wanted))
				return false;
			continue;
		}
		struct json member = jsonb_member(whole, key.data, key.length - 1);
		if (!member.data || !contains_value(member, wanted))
			return false;
	}
	return true;
}

/* Only at the top does an array contain a bare scalar. */
static bool contains_document(struct json whole, struct json part)
{
	if (jsonb_kind(whole) == JSON_ARRAY && json_is_scalar(part))
		return has_element(whole, part);
	return contains_value(whole, part);
}

static bool contains(struct call *call, const struct value *args, struct value *result,
		     struct error *err)
{
	result->boolean = contains_document(json_arg(call, args, 0), json_arg(call, args, 1));
	return true;
}

static bool is_contained(struct call *call, const struct value *args, struct value *result,
			 struct error *err)
{
	result->boolean = contains_document(json_arg(call, args, 1), json_arg(call, args, 0));
	return true;
}

/* As a key of an object, an element of an array, or the string itself. */
static bool has_string(struct arena *arena, struct json json, const struct text *string)
{
	if (jsonb_kind(json) == JSON_OBJECT)
		return jsonb_member(json, text_data(string), string->length).data;
	return contains_document(
		json, jsonb_make_scalar(arena, JSON_STRING, text_data(string), string->length));
}

static bool exists(struct call *call, const struct value *args, struct value *result,
		   struct error *err)
{
	result->boolean = has_string(call->arena, json_arg(call, args, 0), &args[1].text);
	return true;
}

/* True if some string that is not NULL is, or is not, there. */
static bool some_string(struct call *call, const struct value *args, bool present)
{
	struct array strings = text_array_arg(args, 1);
	for (int i = 0; i < strings.count; i++) {
		struct value string = array_get(call->arena, &strings, i);
		if (!string.null &&
		    has_string(call->arena, json_arg(call, args, 0), &string.text) == present)
			return true;
	}
	return false;
}

static bool exists_any(struct call *call, const struct value *args, struct value *result,
		       struct error *err)
{
	result->boolean = some_string(call, args, true);
	return true;
}

static bool exists_all(struct call *call, const struct value *args, struct value *result,
		       struct error *err)
{
	result->boolean = !some_string(call, args, false);
	return true;
}

static const struct function rows[] = {
	{ "@>", TYPE_BOOL, { TYPE_JSONB, TYPE_JSONB }, 0, .scalar = contains },
	{ "<@", TYPE_BOOL, { TYPE_JSONB, TYPE_JSONB }, 0, .scalar = is_contained },
	{ "?", TYPE_BOOL, { TYPE_JSONB, TYPE_TEXT }, 0, .scalar = exists },
	{ "?|", TYPE_BOOL, { TYPE_JSONB, TEXT_ARRAY }, 0, .scalar = exists_any },
	{ "?&", TYPE_BOOL, { TYPE_JSONB, TEXT_ARRAY }, 0, .scalar = exists_all },
	{ "jsonb_contains", TYPE_BOOL, { TYPE_JSONB, TYPE_JSONB }, 0, .scalar = contains },
	{ "jsonb_contained", TYPE_BOOL, { TYPE_JSONB, TYPE_JSONB }, 0, .scalar = is_contained },
	{ "jsonb_exists", TYPE_BOOL, { TYPE_JSONB, TYPE_TEXT }, 0, .scalar = exists },
	{ "jsonb_exists_any", TYPE_BOOL, { TYPE_JSONB, TEXT_ARRAY }, 0, .scalar = exists_any },
	{ "jsonb_exists_all", TYPE_BOOL, { TYPE_JSONB, TEXT_ARRAY }, 0, .scalar = exists_all },
};

FUNCTION_TABLE(jsonb_search_functions, "Searching jsonb", rows);
