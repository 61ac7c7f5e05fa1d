/*
 * connectors/kafka/filter.c: tests on partition, offset and time.  They narrow what is fetched as
 * far as a range can, and each message is then tested before it is decoded, so they are exact.
 */
#include <stdlib.h>

#include "connectors/kafka/kafka.h"

static const struct kafka_range everything = { INT64_MIN, INT64_MAX };
static const struct kafka_range nothing = { INT64_MAX, INT64_MIN };

static int role_of(const struct nosql_test *test)
{
	return ((const struct record_field *)test->column->native)->role;
}

enum pushdown kafka_judge(const struct nosql_test *test, const char **reason)
{
	int role = role_of(test);
	bool is_plain = role == ROLE_TIME ? test->type.id == TYPE_TIMESTAMPTZ
					  : (role == ROLE_PARTITION || role == ROLE_OFFSET) &&
						    type_is_integer(test->type);
	*reason = "the source finds messages only by partition, offset and time";
	return is_plain && (test->kind == TEST_IN || test->kind == TEST_BOUND) ? PUSHDOWN_EXACT
									       : PUSHDOWN_DECLINED;
}

static int compare_values(const void *a, const void *b)
{
	return THREE_WAY(((const struct value *)a)->integer, ((const struct value *)b)->integer);
}

/* Times become milliseconds, and lists are sorted. */
const struct nosql_test *kafka_prepare_filter(struct arena *arena, const struct nosql_test *filter)
{
	struct nosql_test *copy =
		arena_copy(arena, test_in_milliseconds(arena, filter), sizeof(*filter));
	if (copy->values.count > 1) {
		LIST_DETACH(arena, &copy->values);
		qsort(copy->values.items, (size_t)copy->values.count, sizeof(struct value),
		      compare_values);
	}
	if (copy->parts.count)
		LIST_DETACH(arena, &copy->parts);
	LIST_EACH(part, &copy->parts)
		*part = kafka_prepare_filter(arena, *part);
	return copy;
}

static struct kafka_range leaf_range(const struct nosql_test *test)
{
	const struct value *values = test->values.items;
	if (test->negated || test->values_unknown)
		return everything;
	if (!test->values.count)
		return nothing;
	if (test->kind == TEST_IN)
		return (struct kafka_range){ values->integer,
					     values[test->values.count - 1].integer };
	bool is_lower = test_is_lower_bound(test);
	int64_t bound = values->integer;
	if (!test_is_inclusive(test) && __builtin_add_overflow(bound, is_lower ? 1 : -1, &bound))
		return nothing;
	return is_lower ? (struct kafka_range){ bound, INT64_MAX }
			: (struct kafka_range){ INT64_MIN, bound };
}

static bool leaf_passes(const struct nosql_test *test, int64_t number)
{
	if (test->kind == TEST_IN && test->values.count)
		return !bsearch(&(struct value){ .integer = number }, test->values.items,
				(size_t)test->values.count, sizeof(struct value),
				compare_values) == test->negated;
	struct kafka_range range = leaf_range(test);
	return number >= range.low && number <= range.high;
}

struct kafka_range kafka_filter_range(const struct nosql_test *filter, enum kafka_role role,
				      int partition)
{
	if (!test_is_junction(filter)) {
		if (role_of(filter) == ROLE_PARTITION && partition >= 0)
			return leaf_passes(filter, partition) ? everything : nothing;
		return role_of(filter) == (int)role ? leaf_range(filter) : everything;
	}
	bool is_all = filter->kind == TEST_ALL;
	struct kafka_range range = is_all ? everything : nothing;
	LIST_EACH(part, &filter->parts) {
		struct kafka_range own = kafka_filter_range(*part, role, partition);
		if (is_all)
			range = (struct kafka_range){ MAX(range.low, own.low),
						      MIN(range.high, own.high) };
		else if (own.low <= own.high)
			range = (struct kafka_range){ MIN(range.low, own.low),
						      MAX(range.high, own.high) };
	}
	return range;
}

bool kafka_filter_passes(const struct nosql_test *filter, const rd_kafka_message_t *message)
{
	if (test_is_junction(filter)) {
		bool is_all = filter->kind == TEST_ALL;
		LIST_EACH(part, &filter->parts)
			if (kafka_filter_passes(*part, message) != is_all)
				return !is_all;
		return is_all;
	}
	if (role_of(filter) != ROLE_TIME)
		return leaf_passes(filter, role_of(filter) == ROLE_OFFSET ? message->offset
									  : message->partition);
	int64_t time = kafka_message_millis(message);
	return time != KAFKA_NO_TIME && leaf_passes(filter, time);
}
