/* core/vector_store.c: columns on the heap that double in size as rows are appended. */
#include "core/vector_store.h"

#include "core/numeric_vector.h"

void vector_store_init(struct vector_store *store, struct type type, struct budget *budget)
{
	*store = (struct vector_store){ .vector = { .type = type, .layout = type_layout(type) } };
	arena_init(&store->heap, budget);
}

/* The three arrays lie in separate blocks, so that each can grow where it is. */
static void free_arrays(struct vector_store *store)
{
	struct vector *vector = &store->vector;
	struct budget *budget = store->heap.budget;
	budget_free(budget, vector->values, store->capacity * layout_size(vector->layout));
	budget_free(budget, vector->nulls, store->capacity);
	budget_free(budget, vector->display, store->capacity);
	*vector = (struct vector){ .type = vector->type, .layout = type_layout(vector->type) };
	store->count = 0;
	store->capacity = 0;
}

void vector_store_release(struct vector_store *store)
{
	free_arrays(store);
	arena_release(&store->heap);
}

static bool resize(struct vector_store *store, void *place, size_t old_size, size_t size,
		   struct error *err)
{
	void *block;
	memcpy(&block, place, sizeof(block));
	block = budget_realloc(store->heap.budget, block, old_size, size, err);
	if (block)
		memcpy(place, &block, sizeof(block));
	return block;
}

bool vector_store_reserve(struct vector_store *store, size_t capacity, struct error *err)
{
	struct vector *vector = &store->vector;
	if (capacity <= store->capacity)
		return true;
	if (capacity > VECTOR_STORE_MAX_ROWS)
		return error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
				 "cannot hold more than %u rows in memory", VECTOR_STORE_MAX_ROWS);
	size_t size = layout_size(vector->layout), old = store->capacity;
	bool has_nulls = !vector->nulls || resize(store, &vector->nulls, old, capacity, err);
	bool has_display = has_nulls && (!vector->display ||
					 resize(store, &vector->display, old, capacity, err));
	if (has_display && resize(store, &vector->values, old * size, capacity * size, err)) {
		store->capacity = capacity;
		return true;
	}
	if (has_nulls && vector->nulls)
		resize(store, &vector->nulls, capacity, old, err);
	if (has_display && vector->display)
		resize(store, &vector->display, capacity, old, err);
	return false;
}

/* Appends to the nulls or display array, which is only made once a row differs from `usual`. */
static inline bool append_bytes(struct vector_store *store, uint8_t **array, uint8_t usual,
				const uint8_t *from, const uint32_t *slots, size_t count,
				struct error *err)
{
	if (!*array) {
		size_t same = 0;
		while (from && same < count && from[slots ? slots[same] : same] == usual)
			same++;
		if (!from || same == count)
			return true;
		if (!(*array = budget_alloc(store->heap.budget, store->capacity, err)))
			return false;
		memset(*array, usual, store->count);
	}
	if (from)
		slots_copy(*array + store->count, from, 1, slots, count);
	else
		memset(*array + store->count, usual, count);
	return true;
}

/* Appends rows that are in the store's form, and still borrows their long values. */
static bool append_rows(struct vector_store *store, const struct vector *rows, size_t count,
			struct error *err)
{
	struct vector *vector = &store->vector;
	size_t needed = store->count + count;
	size_t doubled = MIN(2 * store->capacity, VECTOR_STORE_MAX_ROWS);
	if (needed > store->capacity && !vector_store_reserve(store, MAX(needed, doubled), err))
		return false;
	if (!append_bytes(store, &vector->nulls, 0, rows->nulls, rows->index, count, err) ||
	    !append_bytes(store, &vector->display, vector->scale, rows->display, rows->index, count,
			  err))
		return false;
	size_t size = layout_size(vector->layout);
	slots_copy((char *)vector->values + store->count * size, rows->values, size, rows->index,
		   count);
	store->count = needed;
	return true;
}

static bool same_form(const struct vector *a, const struct vector *b)
{
	return a->layout == b->layout && (a->scale == b->scale || a->layout == LAYOUT_NUMERIC);
}

/* Replaces the store's rows by these, and takes on their form. */
static bool refill(struct vector_store *store, const struct vector *rows, struct error *err)
{
	struct vector_store fresh;
	vector_store_init(&fresh, store->vector.type, store->heap.budget);
	fresh.vector.layout = rows->layout;
	fresh.vector.scale = rows->scale;
	if (!vector_store_reserve(&fresh, store->capacity, err) ||
	    (store->count && !append_rows(&fresh, rows, store->count, err))) {
		free_arrays(&fresh);
		return false;
	}
	free_arrays(store);
	fresh.heap = store->heap;
	*store = fresh;
	return true;
}

/* Appends numerics of another form, after bringing both sides to one that holds all. */
static bool append_converted(struct vector_store *store, const struct vector *vector, size_t count,
			     struct error *err)
{
	if (!store->count)
		return refill(store, vector, err) && append_rows(store, vector, count, err);
	struct arena scratch;
	arena_init(&scratch, store->heap.budget);
	struct vector flat = vector_flatten(&scratch, vector, count);
	struct vector kept = store->vector;
	struct vector rows;
	bool widens =
		(kept.layout != LAYOUT_NUMERIC &&
		 (flat.layout == LAYOUT_NUMERIC || flat.scale > kept.scale)) ||
		!numeric_vector_convert(&scratch, &flat, count, kept.layout, kept.scale, &rows);
	if (widens) {
		rows = flat;
		numeric_vector_align(&scratch, &kept, store->count, &rows, count);
	}
	bool ok = (same_form(&kept, &store->vector) || refill(store, &kept, err)) &&
		  append_rows(store, &rows, count, err);
	arena_release(&scratch);
	return ok;
}

static bool append_borrowing(struct vector_store *store, const struct vector *vector, size_t count,
			     struct error *err)
{
	if (vector->type.id == TYPE_NUMERIC && !same_form(vector, &store->vector))
		return append_converted(store, vector, count, err);
	return append_rows(store, vector, count, err);
}

bool vector_store_append(struct vector_store *store, const struct vector *vector, size_t count,
			 struct error *err)
{
	size_t first = store->count;
	if (!count)
		return true;
	if (!append_borrowing(store, vector, count, err))
		return false;
	if (store->vector.layout != LAYOUT_TEXT && store->vector.layout != LAYOUT_NUMERIC)
		return true;
	struct vector added = vector_skip(&store->vector, first);
	return vector_own_values(&store->heap, &added, count, err);
}

bool vector_store_append_nulls(struct vector_store *store, size_t count, struct error *err)
{
	struct numeric zero = { 0 }; /* as big as a value of any layout */
	struct vector null = store->vector;
	null.values = &zero;
	null.nulls = &(uint8_t){ 1 };
	null.display = NULL;
	for (size_t i = 0; i < count; i++)
		if (!append_rows(store, &null, 1, err))
			return false;
	return true;
}

void vector_store_clear(struct vector_store *store)
{
	store->count = 0;
	arena_reset(&store->heap);
}

bool vector_store_take(struct vector_store *store, struct vector_store *other, struct error *err)
{
	if (!store->count && store->capacity <= other->capacity) {
		struct vector_store empty = *store;
		store->vector = other->vector;
		store->count = other->count;
		store->capacity = other->capacity;
		other->vector = empty.vector;
		other->capacity = empty.capacity;
	} else if (other->count && !append_borrowing(store, &other->vector, other->count, err)) {
		return false;
	}
	free_arrays(other);
	return true;
}

static void release_deferred(void *store)
{
	batch_store_release(store);
}

struct batch_store *batch_store_new(struct arena *arena, const struct type *types, int width)
{
	struct batch_store *store = ARENA_NEW(arena, struct batch_store);
	store->columns = arena_alloc(arena, sizeof(*store->columns) * width);
	store->width = width;
	for (int i = 0; i < width; i++)
		vector_store_init(&store->columns[i], types[i], arena->budget);
	arena_defer(arena, release_deferred, store);
	return store;
}

struct batch_store *batch_store_for(struct arena *arena, const struct column_list *columns)
{
	struct type *types = arena_alloc(arena, sizeof(*types) * columns->count);
	for (int i = 0; i < columns->count; i++)
		types[i] = columns->items[i]->type;
	return batch_store_new(arena, types, columns->count);
}

void batch_store_release(struct batch_store *store)
{
	for (int i = 0; i < store->width; i++)
		vector_store_release(&store->columns[i]);
	store->count = 0;
}

void batch_store_clear(struct batch_store *store)
{
	for (int i = 0; i < store->width; i++)
		vector_store_clear(&store->columns[i]);
	store->count = 0;
}

bool batch_store_reserve(struct batch_store *store, size_t capacity, struct error *err)
{
	for (int i = 0; i < store->width; i++)
		if (!vector_store_reserve(&store->columns[i], capacity, err))
			return false;
	return true;
}

bool batch_store_append(struct batch_store *store, const struct batch *batch, struct error *err)
{
	for (int i = 0; i < store->width; i++)
		if (!vector_store_append(&store->columns[i], &batch->columns[i], batch->count, err))
			return false;
	store->count += batch->count;
	return true;
}

bool batch_store_take(struct batch_store *store, struct batch_store *other, struct error *err)
{
	for (int i = 0; i < store->width; i++)
		if (!vector_store_take(&store->columns[i], &other->columns[i], err))
			return false;
	store->count += other->count;
	other->count = 0;
	return true;
}

struct batch batch_store_view(struct arena *arena, const struct batch_store *store, size_t first,
			      size_t count)
{
	struct batch view = { arena_alloc(arena, sizeof(struct vector) * store->width),
			      store->width, count };
	for (int i = 0; i < store->width; i++)
		view.columns[i] = vector_skip(&store->columns[i].vector, first);
	return view;
}
