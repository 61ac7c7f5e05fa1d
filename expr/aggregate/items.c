/* expr/aggregate/items.c: values that an aggregate collects, in a form that is quick to order. */
#include "expr/aggregate/items.h"

#include <math.h>

union item {
	int64_t word;
	double real;
	struct text texts[2];
	struct interval interval;
	struct numeric numeric;
};

enum item_kind item_kind_of(struct type type)
{
	if (type.id == TYPE_NUMERIC)
		return ITEM_NUMERIC;
	if (type.id == TYPE_INTERVAL)
		return ITEM_INTERVAL;
	if (type_layout(type) != LAYOUT_TEXT)
		return ITEM_WORD;
	return type_compares_plainly(type) ? ITEM_TEXT : ITEM_KEYED;
}

size_t item_size(enum item_kind kind)
{
	static const uint8_t sizes[] = {
		[ITEM_WORD] = sizeof(int64_t),
		[ITEM_TEXT] = sizeof(struct text),
		[ITEM_INTERVAL] = sizeof(struct interval),
		[ITEM_NUMERIC] = sizeof(struct numeric),
		[ITEM_KEYED] = 2 * sizeof(struct text),
	};
	return sizes[kind];
}

/* Makes a float's bits order as a signed integer, and back. */
static int64_t mirror_negative(int64_t bits)
{
	return bits < 0 ? bits ^ INT64_MAX : bits;
}

static int64_t word_of(const struct vector *vector, size_t row)
{
	if (vector->layout == LAYOUT_BOOL)
		return ((const uint8_t *)vector->values)[row];
	if (vector->layout == LAYOUT_INT)
		return ((const int64_t *)vector->values)[row];
	double real = ((const double *)vector->values)[row];
	return mirror_negative((union item){ .real = isnan(real) ? NAN : real }.word);
}

char *items_from_vector(const struct aggregate_call *call, const struct vector *vector,
			size_t count, struct error *err)
{
	enum item_kind kind = item_kind_of(vector->type);
	size_t size = item_size(kind);
	char *items = arena_alloc(call->scratch, count * size);
	struct vector keys;
	if (kind == ITEM_WORD) {
		for (size_t i = 0; i < count; i++)
			((int64_t *)items)[i] = word_of(vector, i);
		return items;
	}
	if (!aggregate_keys(call, vector, count, &keys, err))
		return NULL;
	for (size_t i = 0; i < count; i++) {
		const struct vector *parts[] = { &keys, vector };
		size_t part_count = kind == ITEM_KEYED ? 2 : 1, part_size = size / part_count;
		for (size_t part = 0; part < part_count; part++) {
			struct value value = vector_get(parts[part], i);
			value = value_copy(call->arena, parts[part]->type, &value);
			memcpy(items + i * size + part * part_size, &value, part_size);
		}
	}
	return items;
}

struct value item_value(struct type type, const void *item)
{
	enum item_kind kind = item_kind_of(type);
	struct value value = { .null = false };
	if (kind == ITEM_KEYED)
		value.text = ((const struct text *)item)[1];
	else if (type.id == TYPE_BOOL)
		value.boolean = *(const int64_t *)item;
	else if (type_is_float(type))
		value.integer = mirror_negative(*(const int64_t *)item);
	else
		memcpy(&value, item, item_size(kind));
	return value;
}

int item_compare(enum item_kind kind, const void *a, const void *b)
{
	if (kind == ITEM_WORD)
		return (*(const int64_t *)a > *(const int64_t *)b) -
		       (*(const int64_t *)a < *(const int64_t *)b);
	if (kind == ITEM_NUMERIC)
		return numeric_compare(a, b);
	if (kind == ITEM_INTERVAL)
		return (interval_span(a) > interval_span(b)) -
		       (interval_span(a) < interval_span(b));
	return text_compare(a, b);
}

/* Moves to the front the items that compare below `limit` to the pivot, and counts them. */
static inline __attribute__((always_inline)) size_t
partition_as(enum item_kind kind, char *items, size_t count, const union item *pivot, int limit)
{
	size_t size = item_size(kind), front = 0;
	for (size_t i = 0; i < count; i++) {
		union item item;
		memcpy(&item, items + i * size, size);
		memmove(items + i * size, items + front * size, size);
		memcpy(items + front * size, &item, size);
		front += item_compare(kind, &item, pivot) < limit;
	}
	return front;
}

static size_t partition(enum item_kind kind, char *items, size_t count, const union item *pivot,
			int limit)
{
	if (kind == ITEM_WORD)
		return partition_as(ITEM_WORD, items, count, pivot, limit);
	return partition_as(kind, items, count, pivot, limit);
}

struct arrangement {
	enum item_kind kind;
	char *items;
	size_t first;
	size_t end;
	uint64_t random; /* picks pivots, so that no order of input is slow */
};

/* A quicksort that leaves alone the parts that are not wanted. */
static void arrange(struct arrangement *job, size_t low, size_t high)
{
	size_t size = item_size(job->kind);
	while (high - low > 1 && low < job->end && high > job->first) {
		union item pivot;
		char *items = job->items + low * size;
		job->random = job->random * 6364136223846793005 + 1442695040888963407;
		memcpy(&pivot, items + (size_t)((uint128)job->random * (high - low) >> 64) * size,
		       size);
		size_t middle = low + partition(job->kind, items, high - low, &pivot, 0);
		if (middle == low) {
			low += partition(job->kind, items, high - low, &pivot, 1);
		} else if (middle - low < high - middle) {
			arrange(job, low, middle);
			low = middle;
		} else {
			arrange(job, middle, high);
			high = middle;
		}
	}
}

void items_arrange(enum item_kind kind, void *items, size_t count, size_t first, size_t end)
{
	arrange(&(struct arrangement){ kind, items, first, end, (uintptr_t)items }, 0, count);
}
