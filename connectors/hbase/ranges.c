/* connectors/hbase/ranges.c: tests as ranges of bytes, which is all that HBase compares. */
#include <stdlib.h>

#include "connectors/hbase/hbase.h"
#include "core/bytes.h"

/* Each value of a cell is a filter of its own at the server. */
#define MAX_CELL_VALUES 50

static const struct key_range everything = { { 0, (uint8_t *)"" }, { 0, (uint8_t *)"" } };

bool key_is_before(bytes_t key, bytes_t stop)
{
	return !stop.len || bytes_compare(key, stop) < 0;
}

bytes_t stop_least(bytes_t a, bytes_t b)
{
	return a.len && key_is_before(a, b) ? a : b;
}

bytes_t key_after(struct arena *arena, bytes_t key)
{
	return bytes_at(arena_strndup(arena, (const char *)key.data, key.len), key.len + 1);
}

bool range_is_point(const struct key_range *range)
{
	return range->stop.len == range->start.len + 1 && !range->stop.data[range->start.len] &&
	       !memcmp(range->start.data, range->stop.data, range->start.len);
}

static bool is_bytes(const struct table_column *column)
{
	return column->type.id == TYPE_TEXT || column->type.id == TYPE_BYTEA;
}

/* As text, 10 is before 9; and only a row key has to be spelt in the one plain way. */
enum pushdown hbase_judge(const struct nosql_test *test, const char **reason)
{
	const struct hbase_field *field = test->column->native;
	bool is_key = field->kind == FIELD_KEY;
	bool orders = is_bytes(test->column) || (type_is_integer(test->type) && field->binary);
	bool useful = false;
	if (test->kind == TEST_NULL)
		useful = test->negated && !is_key;
	else if (test->kind == TEST_BOUND || test->kind == TEST_LIKE)
		useful = orders && !test->negated;
	else if (test->kind == TEST_IN && !test->negated)
		useful = is_key ? orders || type_is_integer(test->type)
				: orders && test->values.count <= MAX_CELL_VALUES;
	*reason = "the source compares only bytes";
	return useful && field->kind != FIELD_FAMILY && !test->path.count ? PUSHDOWN_SUPERSET
									  : PUSHDOWN_DECLINED;
}

static void add_range(struct arena *arena, struct key_ranges *ranges, bytes_t start, bytes_t stop)
{
	if (key_is_before(start, stop))
		LIST_PUSH(arena, ranges, (struct key_range){ start, stop });
}

static int compare_starts(const void *a, const void *b)
{
	return bytes_compare(((const struct key_range *)a)->start,
			     ((const struct key_range *)b)->start);
}

static struct key_ranges merge(struct key_ranges ranges)
{
	int count = ranges.count;
	if (count)
		qsort(ranges.items, (size_t)count, sizeof(*ranges.items), compare_starts);
	ranges.count = 0;
	for (int i = 0; i < count; i++) {
		struct key_range next = ranges.items[i],
				 *last = &ranges.items[MAX(ranges.count - 1, 0)];
		if (!ranges.count || !key_is_before(next.start, last->stop))
			ranges.items[ranges.count++] = next;
		else if (last->stop.len && key_is_before(last->stop, next.stop))
			last->stop = next.stop;
	}
	return ranges;
}

static struct key_ranges intersect(struct arena *arena, struct key_ranges a, struct key_ranges b)
{
	struct key_ranges both = { 0 };
	for (int i = 0, j = 0; i < a.count && j < b.count;) {
		const struct key_range *x = &a.items[i], *y = &b.items[j];
		add_range(arena, &both, bytes_compare(x->start, y->start) > 0 ? x->start : y->start,
			  stop_least(x->stop, y->stop));
		if (x->stop.len && key_is_before(x->stop, y->stop))
			i++;
		else
			j++;
	}
	return both;
}

static bytes_t encode_integer(struct arena *arena, int64_t value, size_t width)
{
	uint8_t *data = arena_alloc(arena, sizeof(value));
	store_be64(data, (uint64_t)value);
	return bytes_at(data + sizeof(value) - width, width);
}

/* Negative numbers lie after the others. */
static void add_integers(struct arena *arena, struct key_ranges *ranges, size_t width, int128 low,
			 int128 high)
{
	int128 limit = (int128)1 << (8 * width - 1);
	const int128 halves[2][2] = { { MAX(low, 0), MIN(high, limit - 1) },
				      { MAX(low, -limit), MIN(high, -1) } };
	for (int i = 0; i < 2; i++)
		if (halves[i][0] <= halves[i][1])
			add_range(arena, ranges,
				  encode_integer(arena, (int64_t)halves[i][0], width),
				  key_after(arena,
					    encode_integer(arena, (int64_t)halves[i][1], width)));
}

static void add_prefix(struct arena *arena, struct key_ranges *ranges, const struct text *pattern)
{
	struct buffer text = { 0 };
	like_prefix(pattern, &text);
	bytes_t start = bytes_copy(arena, bytes_at(text.data, text.length));
	bytes_t stop = bytes_copy(arena, start);
	buffer_release(&text);
	while (stop.len && !++stop.data[stop.len - 1])
		stop.len--;
	add_range(arena, ranges, start, stop);
}

static void add_value(struct arena *arena, struct key_ranges *ranges, const struct nosql_test *test,
		      const struct value *value)
{
	const struct hbase_field *field = test->column->native;
	bool is_bound = test->kind == TEST_BOUND, inclusive = !is_bound || test_is_inclusive(test);
	bool has_low = !is_bound || test_is_lower_bound(test), has_high = !is_bound || !has_low;
	if (type_is_integer(test->type) && field->binary) {
		add_integers(arena, ranges, field->width,
			     has_low ? (int128)value->integer + !inclusive : INT64_MIN,
			     has_high ? (int128)value->integer - !inclusive : INT64_MAX);
		return;
	}
	bytes_t at = type_is_integer(test->type)
			     ? bytes_of(arena_printf(arena, "%lld", (long long)value->integer))
			     : bytes_at(text_data(&value->text), value->text.length);
	bytes_t after = key_after(arena, at);
	if (has_low || inclusive || at.len)
		add_range(arena, ranges,
			  !has_low    ? everything.start
			  : inclusive ? at
				      : after,
			  !has_high   ? everything.stop
			  : inclusive ? after
				      : at);
}

struct key_ranges ranges_of_test(struct arena *arena, const struct nosql_test *test)
{
	struct key_ranges ranges = { 0 };
	if (test->kind == TEST_NULL || test->values_unknown)
		LIST_PUSH(arena, &ranges, everything);
	else if (test->kind == TEST_LIKE)
		add_prefix(arena, &ranges, &test->values.items->text);
	else
		LIST_EACH(value, &test->values)
			add_value(arena, &ranges, test, value);
	return merge(ranges);
}

struct key_ranges ranges_of_keys(struct arena *arena, const struct nosql_test *filter)
{
	const struct hbase_field *field = filter->column ? filter->column->native : NULL;
	struct key_ranges ranges = { 0 };
	if (field && field->kind == FIELD_KEY)
		return ranges_of_test(arena, filter);
	if (filter->kind != TEST_ANY)
		LIST_PUSH(arena, &ranges, everything);
	LIST_EACH(part, &filter->parts) {
		struct key_ranges own = ranges_of_keys(arena, *part);
		if (filter->kind == TEST_ALL)
			ranges = intersect(arena, ranges, own);
		else
			LIST_APPEND(arena, &ranges, &own);
	}
	return filter->kind == TEST_ANY ? merge(ranges) : ranges;
}
