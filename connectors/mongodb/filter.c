/* connectors/mongodb/filter.c: writes tests as query documents. */
#include <ctype.h>
#include <math.h>

#include "connectors/mongodb/mongodb.h"
#include "connectors/nosql/literal.h"
#include "core/numeric_math.h"
#include "expr/json/jsonb.h"

#define MAX_CONTAINED_DEPTH 20
#define MAX_PATTERN_LENGTH 8000
/* A pattern that passes the limits of the server's matcher matches nothing, without an error. */
#define MAX_WILDCARDS 20
#define ANY_TEXT ".*?"
#define LONG_TEXT ".{65535}"
/* libbson takes a document that begins with $type for binary data. */
#define IS_STRING "{\"$exists\":true,\"$type\":2}"
#define IS_ARRAY "{\"$exists\":true,\"$type\":4}"
#define IS_OBJECT_ID "{\"$exists\":true,\"$type\":7}"

static const char *const operators[] = {
	[COMPARE_LT] = "$lt", [COMPARE_LE] = "$lte", [COMPARE_GT] = "$gt", [COMPARE_GE] = "$gte"
};

bool mongo_is_nan(struct type type, const struct value *value)
{
	if (value->null)
		return false;
	return type_is_float(type) ? isnan(value->real)
				   : type.id == TYPE_NUMERIC && value->numeric.kind == NUMERIC_NAN;
}

/* libbson takes some numbers of too many digits, and cuts them short. */
static bool fits_decimal128(const struct numeric *number)
{
	struct arena scratch = { 0 };
	struct buffer text = { 0 };
	bson_decimal128_t decimal;
	struct numeric kept;
	numeric_print(number, &text);
	bool fits = bson_decimal128_from_string(buffer_string(&text), &decimal) &&
		    mongo_read_decimal(&scratch, decimal, &kept, &(struct error){ 0 }) &&
		    !numeric_compare(number, &kept);
	buffer_release(&text);
	arena_release(&scratch);
	return fits;
}

static bool fits_pattern(const struct text *text)
{
	int wildcards = 0;
	for (size_t i = 0; i < text->length; i++)
		wildcards += text_data(text)[i] == '%';
	return text->length <= MAX_PATTERN_LENGTH && wildcards <= MAX_WILDCARDS;
}

/* Then the matcher takes a step for each character, and gives up on a text of millions. */
static bool has_inner_wildcard(const struct text *text)
{
	return text->length > 2 && memchr(text_data(text) + 1, '%', text->length - 2);
}

bool mongo_takes_value(struct source *source, struct type type, const struct value *value)
{
	if (type_is_text(type))
		return fits_pattern(&value->text) && !has_inner_wildcard(&value->text);
	return !mongo_is_nan(type, value) &&
	       (type.id != TYPE_NUMERIC || fits_decimal128(&value->numeric));
}

static enum pushdown judge_json(const struct nosql_test *test, const char **reason)
{
	*reason = "a path also matches the elements of arrays";
	if (test->kind == TEST_NULL && test->negated)
		return test->path.count ? PUSHDOWN_SUPERSET : PUSHDOWN_EXACT;
	if (test->kind == TEST_NULL)
		return test->path.count ? PUSHDOWN_DECLINED : PUSHDOWN_SUPERSET;
	if (test->negated || (test->kind == TEST_BOUND && type_layout(test->type) == LAYOUT_TEXT))
		return PUSHDOWN_DECLINED;
	return PUSHDOWN_SUPERSET;
}

enum pushdown mongo_judge(const struct nosql_test *test, const char **reason)
{
	unsigned traits = test->column->traits;
	*reason = "the source compares this column differently";
	if (traits & MONGO_UNNAMEABLE || test->kind == TEST_MATCH ||
	    (traits & MONGO_UNCOMPARED && test->kind != TEST_NULL) ||
	    (traits & MONGO_OBJECT_ID && test->kind == TEST_LIKE))
		return PUSHDOWN_DECLINED;
	if (test->column->type.id == TYPE_JSONB)
		return judge_json(test, reason);
	*reason = "the source cannot take this constant";
	if (test->kind == TEST_IN || !test->values.count ||
	    mongo_takes_value(NULL, test->type, test->values.items))
		return PUSHDOWN_EXACT;
	return test->kind == TEST_LIKE && fits_pattern(&test->values.items->text)
		       ? PUSHDOWN_SUPERSET
		       : PUSHDOWN_DECLINED;
}

static bool is_object_id(const struct text *text)
{
	const char *data = text_data(text);
	bool valid = text->length == OBJECT_ID_LENGTH;
	for (size_t i = 0; valid && i < OBJECT_ID_LENGTH; i++)
		valid = strchr("0123456789abcdef", data[i]);
	return valid;
}

static void put_tagged(struct buffer *out, const char *tag, struct type type,
		       const struct value *value)
{
	buffer_printf(out, "{\"%s\":", tag);
	literal_put_value(out, type, value);
	buffer_putc(out, '}');
}

/* False for one that no value of the column can equal.  Times are in milliseconds by now. */
static bool can_hold(const struct nosql_test *test, const struct value *value)
{
	if (test->column->traits & MONGO_OBJECT_ID)
		return is_object_id(&value->text);
	return test->type.id != TYPE_NUMERIC || fits_decimal128(&value->numeric);
}

static void put_constant(struct buffer *out, const struct nosql_test *test,
			 const struct value *value)
{
	static const char *const tags[TYPE_COUNT] = { [TYPE_FLOAT8] = "$numberDouble",
						      [TYPE_NUMERIC] = "$numberDecimal",
						      [TYPE_UUID] = "$uuid" };
	const char *tag = test->column->traits & MONGO_OBJECT_ID ? "$oid" : tags[test->type.id];
	if (type_info(test->type)->category == 'D')
		buffer_printf(out, "{\"$date\":{\"$numberLong\":\"%" PRId64 "\"}}", value->integer);
	else if (tag)
		put_tagged(out, tag, test->type, value);
	else
		literal_put_value(out, test->type, value);
}

/* Begins {"path": which the caller completes and closes. */
static void open_field(struct buffer *out, const char *path)
{
	literal_put_comma(out);
	buffer_putc(out, '{');
	literal_put_key(out, path);
}

static void put_field(struct buffer *out, const char *path, const char *condition)
{
	open_field(out, path);
	buffer_printf(out, "%s}", condition);
}

static void open_list(struct buffer *out, const char *operator)
{
	open_field(out, operator);
	buffer_putc(out, '[');
}

static void put_true(struct buffer *out)
{
	literal_put_comma(out);
	buffer_puts(out, "{}");
}

static void put_in(struct buffer *out, const struct nosql_test *test)
{
	open_field(out, test->column->name);
	buffer_puts(out, test->negated ? "{\"$nin\":[null" : "{\"$in\":[");
	LIST_EACH(value, &test->values) {
		if (!can_hold(test, value))
			continue;
		literal_put_comma(out);
		put_constant(out, test, value);
	}
	buffer_puts(out, "]}}");
}

/* For an ObjectId and text that is none. */
static void put_hex_bound(struct arena *arena, struct buffer *out, const struct nosql_test *test)
{
	open_field(out, test->column->name);
	buffer_printf(out,
		      "{\"$ne\":null},\"$expr\":{\"%s\":[{\"$toString\":", operators[test->op]);
	literal_put_string(out, arena_printf(arena, "$%s", test->column->name));
	buffer_puts(out, "},");
	put_tagged(out, "$literal", test->type, test->values.items);
	buffer_puts(out, "]}}");
}

/* NaN is above every number in PostgreSQL, and passes no bound in MongoDB. */
static void put_bound(struct arena *arena, struct buffer *out, const struct nosql_test *test)
{
	bool with_nan = test_is_lower_bound(test) && mongo_may_be_nan(test->type);
	if (!can_hold(test, test->values.items)) {
		put_hex_bound(arena, out, test);
		return;
	}
	if (with_nan) {
		open_list(out, "$or");
		put_field(out, test->column->name, NAN_LITERAL);
	}
	open_field(out, test->column->name);
	buffer_printf(out, "{\"%s\":", operators[test->op]);
	put_constant(out, test, test->values.items);
	buffer_puts(out, with_nan ? "}}]}" : "}}");
}

/* With a wildcard inside, the test is a superset that any long text passes. */
static void put_regex(struct buffer *out, const struct nosql_test *test)
{
	static const struct pattern_syntax syntax = { ANY_TEXT, ".", "\\^$.|?*+()[]{}" };
	const struct text *like = &test->values.items->text;
	bool inner = has_inner_wildcard(like),
	     floats = !inner && like->length && *text_data(like) == '%';
	struct text rest = text_view(text_data(like) + floats, like->length - floats);
	size_t tail = strlen(ANY_TEXT);
	buffer_puts(out, inner && !test->negated ? "^" LONG_TEXT "|^" : floats ? "" : "^");
	like_translate(&rest, &syntax, out);
	if (out->length >= tail && !memcmp(out->data + out->length - tail, ANY_TEXT, tail))
		out->length -= tail;
	else
		buffer_puts(out, "\\z");
}

static void put_like(struct buffer *out, const char *path, const struct nosql_test *test)
{
	struct buffer pattern = { 0 };
	put_regex(&pattern, test);
	open_field(out, path);
	buffer_puts(out, test->negated ? "{\"$ne\":null,\"$not\":" : "");
	buffer_puts(out, "{\"$regularExpression\":{\"options\":\"s\",\"pattern\":");
	buffer_put_json(out, pattern.data, pattern.length);
	buffer_puts(out, test->negated ? "}}}}" : "}}}");
	buffer_release(&pattern);
}

/*
 * From here on, tests of jsonb.  They are supersets, so one that cannot be written is true.
 */

static void put_not_a_string(struct buffer *out, const char *path)
{
	put_field(out, path, "{\"$exists\":true,\"$not\":" IS_STRING "}");
	put_field(out, path, IS_ARRAY);
}

/* Could something other than a string or an ObjectId read as this text?  See decode.c. */
static bool may_be_rendered(const struct text *text)
{
	static const char *const words[] = { "true", "false", "NaN", "Infinity", "infinity" };
	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		struct text word = text_of(words[i]);
		if (text_equal(text, &word))
			return true;
	}
	bool like_uuid = text->length == 36 && text_data(text)[8] == '-';
	return like_uuid || (text->length && strchr("0123456789-[{\\", *text_data(text)));
}

/* These three add the operands of an $or. */
static void put_text_choices(struct buffer *out, const char *path, const struct value *values,
			     int count)
{
	bool rendered = false;
	open_field(out, path);
	buffer_puts(out, "{\"$in\":[");
	for (int i = 0; i < count; i++) {
		literal_put_comma(out);
		literal_put_value(out, type_of(TYPE_TEXT), &values[i]);
		if (is_object_id(&values[i].text)) {
			literal_put_comma(out);
			put_tagged(out, "$oid", type_of(TYPE_TEXT), &values[i]);
		}
		rendered |= may_be_rendered(&values[i].text);
	}
	buffer_puts(out, "]}}");
	if (rendered)
		put_not_a_string(out, path);
}

/* A decimal and the double that prints like it differ a little, so the range is a little wider. */
static void put_number_range(struct buffer *out, const char *path, double low, double high)
{
	const double ends[] = { nextafter(low, -INFINITY), nextafter(high, INFINITY) };
	open_field(out, path);
	for (int i = 0; i < 2; i++) {
		double end = isnan(ends[i])			   ? (i ? INFINITY : -INFINITY)
			     : isnormal(ends[i]) || isinf(ends[i]) ? ends[i]
								   : (i ? 1e-300 : -1e-300);
		buffer_puts(out, i ? ",\"$lte\":" : "{\"$gte\":");
		put_tagged(out, "$numberDouble", type_of(TYPE_FLOAT8),
			   &(struct value){ .real = end });
	}
	buffer_puts(out, "}}");
}

static void put_number_choices(struct buffer *out, const char *path, const struct nosql_test *test)
{
	LIST_EACH(value, &test->values) {
		double number = type_is_integer(test->type) ? (double)value->integer
				: type_is_float(test->type) ? value->real
							    : numeric_to_double(&value->numeric);
		bool bound = test->kind == TEST_BOUND, lower = test_is_lower_bound(test);
		put_number_range(out, path, bound && !lower ? -INFINITY : number,
				 bound && lower ? INFINITY : number);
	}
	put_field(out, path, NAN_LITERAL);
	put_field(out, path, IS_STRING);
	put_field(out, path, IS_OBJECT_ID);
}

/* NULL if the step would be read as something else.  Element 0 of a jsonb scalar is the scalar. */
static const char *extend_path(struct arena *arena, const char *path, const char *step)
{
	bool plain = path && *step && !strchr("$-+ 0", *step) && !strchr(step, '.');
	return plain ? arena_printf(arena, "%s.%s", path, step) : NULL;
}

/* What a value that contains this one, or equals it, must at least have. */
static void put_contained(struct arena *arena, struct buffer *out, const char *path,
			  struct json json, int depth)
{
	enum json_kind kind = jsonb_kind(json);
	struct value scalar = { .text = jsonb_scalar_text(json) };
	if (!path || kind == JSON_NULL || depth > MAX_CONTAINED_DEPTH) {
		put_true(out);
		return;
	}
	open_list(out, kind >= JSON_ARRAY ? "$and" : "$or");
	if (kind == JSON_STRING) {
		put_text_choices(out, path, &scalar, 1);
	} else if (kind == JSON_NUMBER) {
		struct numeric number = jsonb_number(arena, json);
		put_number_range(out, path, numeric_to_double(&number), numeric_to_double(&number));
	} else if (kind < JSON_ARRAY) {
		put_field(out, path, kind == JSON_TRUE ? "true" : "false");
	} else {
		struct json key, part;
		put_true(out);
		for (struct json_cursor cursor = { json }; json_next(&cursor, &key, &part);) {
			const char *inner = kind == JSON_OBJECT
						    ? extend_path(arena, path,
								  arena_strndup(arena, key.data,
										key.length - 1))
					    : jsonb_kind(part) != JSON_ARRAY ? path
									     : NULL;
			put_contained(arena, out, inner, part, depth + 1);
		}
	}
	buffer_puts(out, "]}");
}

/* The server does not look into an array that it has reached by a position. */
static bool may_hide_elements(const struct nosql_test *test)
{
	return test->type.id == TYPE_JSONB && test->path.count &&
	       isdigit((unsigned char)*test->path.items[test->path.count - 1]);
}

static void put_json_test(struct arena *arena, struct buffer *out, const struct nosql_test *test)
{
	const char *path = test->column->name;
	LIST_EACH(step, &test->path)
		path = extend_path(arena, path, *step);
	if (!path || (test->kind == TEST_LIKE && !fits_pattern(&test->values.items->text))) {
		put_true(out);
		return;
	}
	open_list(out, "$or");
	if (test->kind == TEST_NULL && !test->negated) {
		put_field(out, path, "null");
	} else if ((test->kind == TEST_NULL && test->path.count) || may_hide_elements(test)) {
		put_field(out, path, "{\"$exists\":true}");
	} else if (test->kind == TEST_NULL) {
		put_field(out, path, "{\"$ne\":null}");
		put_field(out, path, IS_ARRAY);
	} else if (test->type.id == TYPE_JSONB) {
		LIST_EACH(value, &test->values)
			put_contained(arena, out, path, json_open(test->type, &value->text), 0);
	} else if (test->kind == TEST_LIKE) {
		put_like(out, path, test);
		put_not_a_string(out, path);
	} else if (type_is_text(test->type)) {
		put_text_choices(out, path, test->values.items, test->values.count);
	} else {
		put_number_choices(out, path, test);
	}
	buffer_puts(out, "]}");
}

/* $type must not come first, and unlike $exists, an empty $nin costs the server next to nothing. */
void mongo_put_misfit(const struct table_column *column, struct buffer *out)
{
	open_field(out, column->name);
	buffer_puts(out, "{\"$nin\":[],\"$type\":");
	mongo_put_other_types(column, out);
	buffer_puts(out, "}}");
}

static bool is_comparison(const struct nosql_test *test)
{
	return !test_is_junction(test) && !test->values_unknown && test->kind != TEST_NULL &&
	       test->column->type.id != TYPE_JSONB;
}

static bool compares(const struct nosql_test *test, const struct table_column *column)
{
	return is_comparison(test) && test->column == column;
}

static void put_comparison(struct arena *arena, struct buffer *out, const struct nosql_test *test)
{
	if (test->kind == TEST_LIKE)
		put_like(out, test->column->name, test);
	else if (test->kind == TEST_IN)
		put_in(out, test_in_milliseconds(arena, test));
	else
		put_bound(arena, out, test_in_milliseconds(arena, test));
}

/*
 * Writes those of the tests that compare the column, together, so that an index gets both ends of
 * a range.  The server compares only within a type.  Other values pass too, so that reading fails.
 */
static void put_comparisons(struct arena *arena, struct buffer *out,
			    const struct nosql_test *const *tests, int count,
			    const struct table_column *column)
{
	open_list(out, "$or");
	open_list(out, "$and");
	for (int i = 0; i < count; i++)
		if (compares(tests[i], column))
			put_comparison(arena, out, tests[i]);
	buffer_puts(out, "]}");
	if (!(column->traits & MONGO_IN_SPECIAL_INDEX))
		mongo_put_misfit(column, out);
	buffer_puts(out, "]}");
}

static void put_junction(struct arena *arena, struct buffer *out, const struct nosql_test *test)
{
	struct table_columns compared = { 0 };
	open_list(out, test->kind == TEST_ALL ? "$and" : "$or");
	LIST_EACH(part, &test->parts)
		if (test->kind == TEST_ALL && is_comparison(*part))
			table_columns_add(arena, &compared, (*part)->column);
		else
			mongo_put_filter(arena, *part, out);
	LIST_EACH(column, &compared)
		put_comparisons(arena, out, test->parts.items, test->parts.count, *column);
	buffer_puts(out, "]}");
}

void mongo_put_filter(struct arena *arena, const struct nosql_test *test, struct buffer *out)
{
	if (test == &test_true || test->values_unknown) {
		put_true(out);
	} else if (test == &test_false) {
		put_field(out, MONGO_ID, "{\"$in\":[]}");
	} else if (test_is_junction(test)) {
		put_junction(arena, out, test);
	} else if (test->column->type.id == TYPE_JSONB) {
		put_json_test(arena, out, test);
	} else if (test->kind == TEST_NULL) {
		put_field(out, test->column->name, test->negated ? "{\"$ne\":null}" : "null");
	} else {
		put_comparisons(arena, out, &test, 1, test->column);
	}
}
