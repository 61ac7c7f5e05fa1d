/* connectors/elasticsearch/query.c: what can be pushed, and tests in the query language. */
#include <float.h>
#include <math.h>

#include "connectors/elasticsearch/elasticsearch.h"
#include "expr/time/print.h"

/* By the server's default limits.  It takes 1,024 clauses, and may make two of one of ours. */
#define MAX_TERMS 65536
#define MAX_CLAUSES 400
/* No longer text is a parameter.  It is the ignore_above of dynamic mappings. */
#define SHORT_TEXT 256
/* The years 1 to 9999, in milliseconds since 1970. */
#define FIRST_MILLIS INT64_C(-62135596800000)
#define LAST_MILLIS INT64_C(253402300799999)

static const char not_indexed[] = "the index does not hold this column's exact values";

bool search_takes_value(struct source *source, struct type type, const struct value *value)
{
	return !type_is_text(type) || value->text.length <= SHORT_TEXT;
}

static bool holds_all_values(const struct table_column *column)
{
	unsigned traits = column->traits;
	return traits & SEARCH_INDEXED && !(traits & SEARCH_NORMALIZED) &&
	       (!(traits & SEARCH_SHORT_ONLY) ||
		(traits & SEARCH_CHECKABLE && !(traits & NOSQL_DISTRUSTED)));
}

static bool has_longer(const struct nosql_test *test, size_t length)
{
	LIST_EACH(value, &test->values)
		if (value->text.length > length)
			return true;
	return false;
}

bool search_needs_all_values(const struct nosql_test *test)
{
	return test->kind != TEST_MATCH && test->column->traits & SEARCH_SHORT_ONLY &&
	       (test->kind != TEST_IN || test->negated);
}

static int count_clauses(const struct nosql_test *test)
{
	bool lists_times = test->kind == TEST_IN && test->type.id == TYPE_TIMESTAMPTZ;
	int count =
		lists_times ? test->values.count + test->values_unknown : !test_is_junction(test);
	LIST_EACH(part, &test->parts)
		count += count_clauses(*part);
	return count + test->negated;
}

bool search_is_too_large(const struct nosql_test *test)
{
	return count_clauses(test) > MAX_CLAUSES;
}

enum pushdown search_judge(const struct nosql_test *test, const char **reason)
{
	const struct table_column *column = test->column;
	const struct search_field *field = search_field(column);
	bool is_equality = test->kind == TEST_IN && !test->negated;
	*reason = not_indexed;
	if (test->kind == TEST_MATCH)
		return column->traits & SEARCH_MATCHABLE ? PUSHDOWN_EXACT : PUSHDOWN_DECLINED;
	if (field->origin == FROM_ID)
		return is_equality ? PUSHDOWN_EXACT : PUSHDOWN_DECLINED;
	if (!(column->traits & SEARCH_INDEXED) || (!is_equality && !holds_all_values(column)))
		return PUSHDOWN_DECLINED;
	if (column->traits & SEARCH_SHORT_ONLY &&
	    (is_equality ? has_longer(test, field->ignore_above) : test->is_keys))
		return PUSHDOWN_DECLINED;
	if (column->traits & SEARCH_NORMALIZED ||
	    (is_equality && column->traits & SEARCH_SHORT_ONLY && test->values_unknown &&
	     field->ignore_above < SHORT_TEXT))
		return PUSHDOWN_SUPERSET;
	*reason = "too much for one query";
	if (search_is_too_large(test) ||
	    (test->kind != TEST_IN && type_is_text(test->type) && has_longer(test, SHORT_TEXT)))
		return PUSHDOWN_DECLINED;
	return PUSHDOWN_EXACT;
}

/* The index tells -0 from 0, so a float is no key of a group, and only the last of a sort. */
const char *search_refuse(const struct nosql_request *request)
{
	LIST_EACH(key, &request->order) {
		bool is_last = key == request->order.items + request->order.count - 1;
		if (search_field(key->column)->origin != FROM_SCORE &&
		    (!holds_all_values(key->column) || key->column->traits & NOSQL_DISTRUSTED ||
		     (type_is_float(key->column->type) && !is_last)))
			return not_indexed;
	}
	LIST_EACH(slot, &request->slots) {
		if (!slot->column)
			continue;
		if (!holds_all_values(slot->column) ||
		    (slot->kind == SLOT_COLUMN && type_is_float(slot->column->type)))
			return not_indexed;
		if (slot->kind > SLOT_COUNT &&
		    (type_is_text(slot->type) || slot->column->traits & NOSQL_DISTRUSTED))
			return "the source computes only in doubles";
	}
	return NULL;
}

/* -1 or 1 for a constant below or above all that the field can hold, which the server refuses. */
static int side_of(const struct nosql_test *test, const struct value *value)
{
	int64_t highest = search_field(test->column)->highest;
	double limit = test->column->type.id == TYPE_FLOAT4 ? FLT_MAX : DBL_MAX;
	if (type_is_float(test->type))
		return value->real < -limit ? -1 : !(value->real <= limit);
	if (test->type.id == TYPE_TIMESTAMPTZ)
		return value->integer < FIRST_MILLIS ? -1 : value->integer > LAST_MILLIS;
	return !highest ? 0 : value->integer < -highest - 1 ? -1 : value->integer > highest;
}

static double as_stored(const struct nosql_test *test, double value)
{
	return test->column->type.id == TYPE_FLOAT4 ? (float)value : value;
}

/* A time has all three decimals: without them, "gt" and "lte" would take the second's end. */
static void put_constant(struct buffer *out, const struct nosql_test *test, struct value value)
{
	static const struct expr_env utc;
	char text[MAX_PRINTED_TIME];
	if (test->type.id != TYPE_TIMESTAMPTZ) {
		literal_put_value(out, test->type, &value);
		return;
	}
	int64_t millis = floor_mod(value.integer, 1000);
	char *end = print_xsd_timestamp(text, &utc,
					(value.integer - millis) * 1000 - UNIX_EPOCH_MICROS, false);
	buffer_printf(out, "\"%.*s.%03dZ\"", (int)(end - text), text, (int)millis);
}

/* Begins {"kind":{"field": which the caller completes, and closes with two braces. */
static void open_query(struct buffer *out, const char *kind, const char *field)
{
	literal_put_comma(out);
	buffer_printf(out, "{\"%s\":{", kind);
	literal_put_key(out, field);
}

/* The caller closes it with "]}}". */
static void open_bool(struct buffer *out, const char *occurrence)
{
	open_query(out, "bool", occurrence);
	buffer_putc(out, '[');
}

static void put_exists(struct buffer *out, const char *field)
{
	open_query(out, "exists", "field");
	literal_put_string(out, field);
	buffer_puts(out, "}}");
}

static void put_constant_query(struct buffer *out, bool passes)
{
	literal_put_comma(out);
	buffer_puts(out, passes ? "{\"match_all\":{}}" : "{\"match_none\":{}}");
}

static void put_range(struct buffer *out, const struct nosql_test *test, const char *const *ends,
		      struct value value)
{
	open_query(out, "range", search_field(test->column)->indexed_name);
	buffer_puts(out, test->type.id == TYPE_TIMESTAMPTZ
				 ? "{\"format\":\"strict_date_optional_time\""
				 : "{");
	for (; *ends; ends++) {
		literal_put_key(out, *ends);
		put_constant(out, test, value);
	}
	buffer_puts(out, "}}}");
}

static void put_bound(struct buffer *out, const struct nosql_test *test)
{
	struct value value = test->values.items[0];
	bool lower = test_is_lower_bound(test), inclusive = test_is_inclusive(test);
	int side = side_of(test, &value);
	if (side && lower == (side < 0))
		put_exists(out, search_field(test->column)->indexed_name);
	else if (side)
		put_constant_query(out, false);
	if (side)
		return;
	if (type_is_float(test->type)) {
		double stored = as_stored(test, value.real);
		inclusive = stored == value.real ? inclusive : lower == (stored > value.real);
		value.real = stored ? stored : lower == inclusive ? -0.0 : 0.0;
	}
	put_range(out, test,
		  (const char *[]){ lower	? inclusive ? "gte" : "gt"
				    : inclusive ? "lte"
						: "lt",
				    NULL },
		  value);
}

/* The server refuses some of the others, such as an empty _id. */
static bool can_hold(const struct nosql_test *test, const struct value *value)
{
	if (search_field(test->column)->origin == FROM_ID)
		return value->text.length;
	return !side_of(test, value) &&
	       (!type_is_float(test->type) || as_stored(test, value->real) == value->real);
}

/* A list of terms would be read in the field's own format of dates. */
static void put_in(struct buffer *out, const struct nosql_test *test)
{
	int terms = 0;
	open_bool(out, "should");
	put_constant_query(out, false);
	LIST_EACH(value, &test->values) {
		if (!can_hold(test, value))
			continue;
		if (test->type.id == TYPE_TIMESTAMPTZ) {
			put_range(out, test, (const char *[]){ "gte", "lte", NULL }, *value);
			continue;
		}
		if (terms++ % (MAX_TERMS - 1) == 0) {
			buffer_puts(out, terms > 1 ? "]}}" : "");
			open_query(out, "terms", search_field(test->column)->indexed_name);
			buffer_putc(out, '[');
		}
		literal_put_comma(out);
		put_constant(out, test, *value);
		if (type_is_float(test->type) && !value->real)
			buffer_puts(out, signbit(value->real) ? ",\"0\"" : ",\"-0\"");
	}
	buffer_puts(out, terms ? "]}}]}}" : "]}}");
}

static void put_like(struct buffer *out, const struct nosql_test *test)
{
	static const struct pattern_syntax syntax = { "*", "?", "\\*?" };
	const struct text *like = &test->values.items->text;
	struct buffer pattern = { 0 }, prefix = { 0 };
	like_translate(like, &syntax, &pattern);
	like_prefix(like, &prefix);
	/* Servers may forbid wildcards and still take prefixes. */
	bool is_prefix = prefix.length + 1 == like->length &&
			 text_data(like)[prefix.length] == '%' &&
			 !memchr(text_data(like), '\\', like->length);
	/* An empty wildcard matches nothing. */
	open_query(out,
		   is_prefix	  ? "prefix"
		   : like->length ? "wildcard"
				  : "term",
		   search_field(test->column)->indexed_name);
	literal_put_string(out, buffer_string(is_prefix ? &prefix : &pattern));
	buffer_puts(out, "}}");
	buffer_release(&pattern);
	buffer_release(&prefix);
}

static void put_positive(struct buffer *out, const struct nosql_test *test)
{
	if (test->kind == TEST_IN) {
		put_in(out, test);
	} else if (test->kind == TEST_BOUND) {
		put_bound(out, test);
	} else if (test->kind == TEST_LIKE) {
		put_like(out, test);
	} else {
		open_query(out, "match", test->column->name);
		literal_put_value(out, test->type, test->values.items);
		buffer_puts(out, "}}");
	}
}

/* must_not also passes documents without the field. */
static void put_leaf(struct buffer *out, const struct nosql_test *test)
{
	const char *field = test->kind == TEST_MATCH ? test->column->name
						     : search_field(test->column)->indexed_name;
	if (test->kind == TEST_NULL) {
		open_bool(out, test->negated ? "filter" : "must_not");
		put_exists(out, field);
	} else if (test->negated) {
		open_bool(out, "filter");
		put_exists(out, field);
		buffer_puts(out, "],\"must_not\":[");
		put_positive(out, test);
	} else {
		/* Only match() adds to the score. */
		open_bool(out, test->kind == TEST_MATCH ? "must" : "filter");
		put_positive(out, test);
	}
	buffer_puts(out, "]}}");
}

static void put_test(struct arena *arena, const struct nosql_test *test, struct buffer *out)
{
	if (test->parts.count) {
		open_bool(out, test->kind == TEST_ALL ? "must" : "should");
		LIST_EACH(part, &test->parts)
			put_test(arena, *part, out);
		buffer_puts(out, "]}}");
	} else if (test_is_junction(test) || test->values_unknown) {
		put_constant_query(out, test != &test_false);
	} else {
		put_leaf(out, test_in_milliseconds(arena, test));
	}
}

void search_put_query(struct arena *arena, const struct nosql_test *filter, bool scored,
		      struct buffer *out)
{
	bool wrapped = !scored && filter != &test_true;
	literal_put_key(out, "query");
	buffer_puts(out, wrapped ? "{\"constant_score\":{\"filter\":" : "");
	put_test(arena, filter, out);
	buffer_puts(out, wrapped ? "}}" : "");
}
