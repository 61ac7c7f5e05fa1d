/*
 * core/vector_store.h: columns that grow at the end.  A store takes vectors of any form, keeps
 * its own copy of long values, and is charged to a budget.  One thread changes it at a time.
 */
#ifndef CORE_VECTOR_STORE_H
#define CORE_VECTOR_STORE_H

#include "core/column.h"
#include "core/vector.h"

/* So that a row's number, and that number plus one, fit an index. */
#define VECTOR_STORE_MAX_ROWS (UINT32_MAX - 1)

struct vector_store {
	/*
	 * Flat, with all the rows.  Its arrays move when the store grows, and a numeric's form
	 * widens as needed; long values never move.
	 */
	struct vector vector;
	size_t count;
	size_t capacity;
	struct arena heap; /* the long values; its budget is the store's */
};

/* Allocates nothing. */
void vector_store_init(struct vector_store *store, struct type type, struct budget *budget);
/* Frees everything, and leaves the store empty and usable. */
void vector_store_release(struct vector_store *store);
/* Makes room for this many rows in all. */
bool vector_store_reserve(struct vector_store *store, size_t capacity, struct error *err);
bool vector_store_append(struct vector_store *store, const struct vector *vector, size_t count,
			 struct error *err);
bool vector_store_append_nulls(struct vector_store *store, size_t count, struct error *err);
/* Drops the rows, and keeps the memory for others. */
void vector_store_clear(struct vector_store *store);
/* Moves all rows of `other` to the end.  Their long values last until `other` is released. */
bool vector_store_take(struct vector_store *store, struct vector_store *other, struct error *err);

/* Stores side by side. */
struct batch_store {
	struct vector_store *columns;
	int width;
	size_t count;
};

/* These two live in `arena`, are charged to its budget, and are released with it. */
struct batch_store *batch_store_new(struct arena *arena, const struct type *types, int width);
struct batch_store *batch_store_for(struct arena *arena, const struct column_list *columns);
/* As the same functions of each column. */
void batch_store_release(struct batch_store *store);
void batch_store_clear(struct batch_store *store);
bool batch_store_reserve(struct batch_store *store, size_t capacity, struct error *err);
bool batch_store_append(struct batch_store *store, const struct batch *batch, struct error *err);
bool batch_store_take(struct batch_store *store, struct batch_store *other, struct error *err);
/* A view of `count` rows from `first` on, valid until the store changes. */
struct batch batch_store_view(struct arena *arena, const struct batch_store *store, size_t first,
			      size_t count);

#endif
