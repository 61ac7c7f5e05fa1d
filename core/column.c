/* core/column.c: lists of columns, and sets of them as bits by id. */
#include "core/column.h"

#include <string.h>

int column_list_find(const struct column_list *list, const struct column *column)
{
	for (int i = 0; i < list->count; i++)
		if (list->items[i] == column)
			return i;
	return -1;
}

int *column_positions(struct arena *arena, const struct column_list *wanted,
		      const struct column_list *offered)
{
	int *positions = arena_alloc(arena, sizeof(int) * wanted->count);
	for (int i = 0; i < wanted->count; i++) {
		bool in_place = i < offered->count && offered->items[i] == wanted->items[i];
		positions[i] = in_place ? i : column_list_find(offered, wanted->items[i]);
	}
	return positions;
}

void column_list_append(struct arena *arena, struct column_list *list,
			const struct column_list *more)
{
	LIST_APPEND(arena, list, more);
}

struct column_list column_list_keep(struct arena *arena, const struct column_list *list,
				    const struct column_set *set)
{
	struct column_list kept = { 0 };
	LIST_EACH(column, list)
		if (column_set_has(set, *column))
			LIST_PUSH(arena, &kept, *column);
	return kept;
}

static uint64_t word_at(const struct column_set *set, int position)
{
	return position < set->count ? set->words[position] : 0;
}

static void widen(struct arena *arena, struct column_set *set, int count)
{
	if (count <= set->count)
		return;
	count = MAX(count, 2 * set->count);
	uint64_t *words = ARENA_ARRAY(arena, uint64_t, (size_t)count);
	for (int i = 0; i < set->count; i++)
		words[i] = set->words[i];
	*set = (struct column_set){ words, count };
}

struct column_set column_set_of(struct arena *arena, const struct column_list *list)
{
	struct column_set set = { 0 };
	LIST_EACH(column, list)
		column_set_add(arena, &set, *column);
	return set;
}

void column_set_add(struct arena *arena, struct column_set *set, const struct column *column)
{
	widen(arena, set, column->id / 64 + 1);
	set->words[column->id / 64] |= (uint64_t)1 << column->id % 64;
}

void column_set_add_all(struct arena *arena, struct column_set *set, const struct column_set *more)
{
	int count = more->count;
	while (count && !more->words[count - 1])
		count--;
	widen(arena, set, count);
	for (int i = 0; i < count; i++)
		set->words[i] |= more->words[i];
}

void column_set_intersect(struct column_set *set, const struct column_set *other)
{
	for (int i = 0; i < set->count; i++)
		set->words[i] &= word_at(other, i);
}

bool column_set_has(const struct column_set *set, const struct column *column)
{
	return word_at(set, column->id / 64) >> column->id % 64 & 1;
}

bool column_set_is_empty(const struct column_set *set)
{
	return !column_set_overlaps(set, set);
}

bool column_set_within(const struct column_set *part, const struct column_set *whole)
{
	for (int i = 0; i < part->count; i++)
		if (part->words[i] & ~word_at(whole, i))
			return false;
	return true;
}

bool column_set_overlaps(const struct column_set *a, const struct column_set *b)
{
	for (int i = 0; i < a->count; i++)
		if (a->words[i] & word_at(b, i))
			return true;
	return false;
}
