/*
 * core/list.h: arrays that grow in an arena.  `struct thing_list LIST(struct thing);` declares
 * one; zeroed, it is empty.  Two copies of a list share their items: push to only one of them.
 */
#ifndef CORE_LIST_H
#define CORE_LIST_H

#include "core/arena.h"

#define LIST(type)                       \
	{                                \
		__typeof__(type) *items; \
		int count;               \
		int capacity;            \
	}

void *list_grow(struct arena *arena, const void *items, int count, int *capacity, size_t size);

#define LIST_PUSH(arena, list, ...)                                                            \
	do {                                                                                   \
		__typeof__(list) list_ = (list);                                               \
		__typeof__(*list_->items) item_ = (__VA_ARGS__);                               \
		if (list_->count >= list_->capacity)                                           \
			list_->items = list_grow(arena, list_->items, list_->count,            \
						 &list_->capacity, sizeof(__typeof__(item_))); \
		list_->items[list_->count++] = item_;                                          \
	} while (0)

#define LIST_APPEND(arena, list, more)                \
	for (int at_ = 0; at_ < (more)->count; at_++) \
	LIST_PUSH(arena, list, (more)->items[at_])

/* `item` points at each element in turn.  The list must not grow meanwhile. */
#define LIST_EACH(item, list)                                  \
	for (__typeof__(&*(list)->items) item = (list)->items; \
	     item && item < (list)->items + (list)->count; item++)

/* Gives a list items of its own, so that changing them leaves its copies alone. */
#define LIST_DETACH(arena, list)                          \
	((list)->capacity = (list)->count,                \
	 (list)->items = arena_copy(arena, (list)->items, \
				    sizeof(__typeof__(*(list)->items)) * (size_t)(list)->count))

struct int_list LIST(int);
struct string_list LIST(const char *);

#endif
