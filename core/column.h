/* core/column.h: the columns of a plan, which keep their identity wherever a rule moves them. */
#ifndef CORE_COLUMN_H
#define CORE_COLUMN_H

#include "core/list.h"
#include "core/type.h"

/* Immutable.  One node defines a column, and those above it pass the same pointer on. */
struct column {
	int id; /* small, and unique in the statement */
	struct type type;
	const char *name; /* for people; not unique */
};

struct column_list LIST(const struct column *);

/* Zeroed, it is empty.  Two copies share their words: add to only one of them. */
struct column_set {
	uint64_t *words;
	int count;
};

/* The position in the list, or -1. */
int column_list_find(const struct column_list *list, const struct column *column);
/* Where each of `wanted` is in `offered`, or -1. */
int *column_positions(struct arena *arena, const struct column_list *wanted,
		      const struct column_list *offered);
void column_list_append(struct arena *arena, struct column_list *list,
			const struct column_list *more);
/* Those of the list's columns that are in the set. */
struct column_list column_list_keep(struct arena *arena, const struct column_list *list,
				    const struct column_set *set);

struct column_set column_set_of(struct arena *arena, const struct column_list *list);
void column_set_add(struct arena *arena, struct column_set *set, const struct column *column);
void column_set_add_all(struct arena *arena, struct column_set *set, const struct column_set *more);
void column_set_intersect(struct column_set *set, const struct column_set *other);
bool column_set_has(const struct column_set *set, const struct column *column);
bool column_set_is_empty(const struct column_set *set);
bool column_set_within(const struct column_set *part, const struct column_set *whole);
bool column_set_overlaps(const struct column_set *a, const struct column_set *b);

#endif
