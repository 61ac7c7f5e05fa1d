/* expr/json/search.c: containment and existence in jsonb. */
#include <stdlib.h>

#include "expr/array/elements.h"
#include "expr/json/internal.h"

/* Looks for several values in one array. */
struct finder {
	struct json array;
	const struct interrupt *interrupt; /* or NULL; once it is raised, a scan finds nothing */
	struct json *sorted;		   /* its scalars, or NULL if it is scanned */
	size_t sorted_count;
	uint32_t last_found; /* a scan begins here, since values often come in the same order */
};

static bool contains_value(const struct interrupt *interrupt, struct json whole, struct json part);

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

/* Any order will do in which equal scalars are neighbours. */
static int compare_scalars(const void *left, const void *right)
{
	const struct json *a = left, *b = right;
	if (jsonb_kind(*a) != jsonb_kind(*b))
		return (int)jsonb_kind(*a) - (int)jsonb_kind(*b);
	uint32_t length = significant_length(*a), other = significant_length(*b);
	return length == other ? memcmp(a->data, b->data, length) : length < other ? -1 : 1;
}

/* The caller frees `sorted`.  Without memory for it, the array is scanned. */
static struct finder finder_open(struct json array, uint32_t searches)
{
	struct finder finder = { array };
	uint32_t count = jsonb_count(array);
	if (MIN(count, searches) <= MOST_SCANS ||
	    !(finder.sorted = reallocarray(NULL, count, sizeof(*finder.sorted))))
		return finder;
	for (uint32_t i = 0; i < count; i++) {
		struct json element = jsonb_part(array, i, NULL);
		if (json_is_scalar(element))
			finder.sorted[finder.sorted_count++] = element;
	}
	qsort(finder.sorted, finder.sorted_count, sizeof(*finder.sorted), compare_scalars);
	return finder;
}

static bool finder_has(struct finder *finder, struct json part)
{
	if (finder->sorted && json_is_scalar(part))
		return bsearch(&part, finder->sorted, finder->sorted_count, sizeof(part),
			       compare_scalars);
	if (finder->interrupt && finder->interrupt->raised)
		return false;
	uint32_t count = jsonb_count(finder->array), at = finder->last_found;
	for (uint32_t i = 0; i < count; i++, at = at + 1 < count ? at + 1 : 0) {
		if (contains_value(finder->interrupt, jsonb_part(finder->array, at, NULL), part)) {
			finder->last_found = at;
			return true;
		}
	}
	return false;
}

static bool contains_elements(const struct interrupt *interrupt, struct json whole,
			      struct json part)
{
	uint32_t count = jsonb_count(part), found = 0;
	struct finder finder = finder_open(whole, count);
	finder.interrupt = interrupt;
	while (found < count && finder_has(&finder, jsonb_part(part, found, NULL)))
		found++;
	free(finder.sorted);
	return found == count;
}

static bool contains_value(const struct interrupt *interrupt, struct json whole, struct json part)
{
	enum json_kind kind = jsonb_kind(part);
	if (jsonb_kind(whole) != kind)
		return false;
	if (kind < JSON_ARRAY)
		return !compare_scalars(&whole, &part);
	if (kind == JSON_ARRAY)
		return contains_elements(interrupt, whole, part);
	for (uint32_t i = 0, count = jsonb_count(part); i < count; i++) {
		struct json key, wanted = jsonb_part(part, i, &key);
		struct json member = jsonb_member(whole, key.data, key.length - 1);
		if (!member.data || !contains_value(interrupt, member, wanted))
			return false;
	}
	return true;
}

/* Only at the top does an array contain a bare scalar. */
static bool contains_document(const struct interrupt *interrupt, struct json whole,
			      struct json part)
{
	if (jsonb_kind(whole) == JSON_ARRAY && json_is_scalar(part))
		return finder_has(&(struct finder){ whole }, part);
	return contains_value(interrupt, whole, part);
}

static bool contains(struct call *call, const struct value *args, struct value *result,
		     struct error *err)
{
	result->boolean = contains_document(call->env->interrupt, json_arg(call, args, 0),
					    json_arg(call, args, 1));
	return interrupt_check(call->env->interrupt, err);
}

static bool is_contained(struct call *call, const struct value *args, struct value *result,
			 struct error *err)
{
	result->boolean = contains_document(call->env->interrupt, json_arg(call, args, 1),
					    json_arg(call, args, 0));
	return interrupt_check(call->env->interrupt, err);
}

static struct json string_of(struct arena *arena, const struct text *text)
{
	return jsonb_make_scalar(arena, JSON_STRING, text_data(text), text->length);
}

/* As a key of an object, an element of an array, or the string itself. */
static bool has_string(struct arena *arena, struct json json, const struct text *string)
{
	if (jsonb_kind(json) == JSON_OBJECT)
		return jsonb_member(json, text_data(string), string->length).data;
	return contains_document(NULL, json, string_of(arena, string));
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
	struct json json = json_arg(call, args, 0);
	struct finder finder = { 0 };
	if (jsonb_kind(json) == JSON_ARRAY)
		finder = finder_open(json, (uint32_t)strings.count);
	bool found = false;
	for (int i = 0; i < strings.count && !found; i++) {
		struct value string = array_get(call->arena, &strings, i);
		if (!string.null)
			found = present ==
				(finder.sorted
					 ? finder_has(&finder, string_of(call->arena, &string.text))
					 : has_string(call->arena, json, &string.text));
	}
	free(finder.sorted);
	return found;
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
