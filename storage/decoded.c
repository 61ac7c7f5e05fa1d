/* storage/decoded.c: packs columns for the cache, and unpacks windows of them. */
#include "storage/decoded.h"

#define WITH_WIDTH(width, STEP)         \
	do {                            \
		if ((width) == 1)       \
			STEP(uint8_t);  \
		else if ((width) == 2)  \
			STEP(uint16_t); \
		else                    \
			STEP(uint32_t); \
	} while (0)

#define UNPACK(packed_type)                                                \
	do {                                                               \
		const packed_type *restrict from = column->packed;         \
		const uint32_t *rows = window->rows;                       \
		size_t count = window->count;                              \
		uint64_t base = (uint64_t)column->base;                    \
		from += window->first;                                     \
		for (size_t i = 0; !rows && i < count; i++)                \
			out[i] = (__typeof__(*out))(base + from[i]);       \
		for (size_t i = 0; rows && i < count; i++)                 \
			out[i] = (__typeof__(*out))(base + from[rows[i]]); \
	} while (0)

#define PACK(packed_type)                  \
	for (size_t i = 0; i < count; i++) \
	((packed_type *)packed)[i] = (packed_type)((uint64_t)values[i] - (uint64_t)low)

static VECTORIZED void unpack_integers(const struct decoded_column *column,
				       const struct window *window, int64_t *restrict out)
{
	WITH_WIDTH(column->width, UNPACK);
}

static VECTORIZED void unpack_codes(const struct decoded_column *column,
				    const struct window *window, uint32_t *restrict out)
{
	WITH_WIDTH(column->width, UNPACK);
}

struct vector decoded_read(const struct decoded_column *column, const struct window *window,
			   struct arena *arena)
{
	struct vector vector = column->vector;
	size_t count = window->count;
	if (!column->packed) {
		vector = vector_skip(&vector, (size_t)window->first);
		vector.index = window->rows;
	} else if (vector.dictionary_size) {
		uint32_t *codes = arena_alloc(arena, count * sizeof(*codes));
		unpack_codes(column, window, codes);
		vector.index = codes;
	} else {
		vector.values = arena_alloc(arena, count * sizeof(int64_t));
		unpack_integers(column, window, vector.values);
		if (vector.nulls) {
			vector.nulls = arena_alloc(arena, count);
			slots_copy(vector.nulls, column->vector.nulls + window->first, 1,
				   window->rows, count);
		}
	}
	return vector;
}

void decoded_builder_init(struct decoded_builder *builder, struct type type, struct budget *budget)
{
	*builder = (struct decoded_builder){ .arena.budget = budget };
	vector_store_init(&builder->store, type, budget);
}

void decoded_builder_release(struct decoded_builder *builder)
{
	vector_store_release(&builder->store);
	arena_release(&builder->arena);
}

static void restart_store(struct decoded_builder *builder, struct type type)
{
	vector_store_release(&builder->store);
	vector_store_init(&builder->store, type, builder->arena.budget);
}

/* Replaces the codes so far by their values. */
static bool leave_dictionary(struct decoded_builder *builder, struct error *err)
{
	size_t count = builder->store.count;
	uint32_t *codes = arena_alloc(&builder->arena, count * sizeof(*codes));
	for (size_t i = 0; i < count; i++)
		codes[i] = (uint32_t)((const int64_t *)builder->store.vector.values)[i];
	struct vector values = builder->dictionary;
	values.index = codes;
	builder->dictionary.dictionary_size = 0;
	restart_store(builder, values.type);
	return vector_store_append(&builder->store, &values, count, err);
}

/* The arena is not reset here, since it holds the dictionary. */
static bool add_codes(struct decoded_builder *builder, const struct vector *vector, size_t count,
		      struct error *err)
{
	int64_t codes[BATCH_ROWS];
	struct vector flat = { .type = type_of(TYPE_INT8), .values = codes, .layout = LAYOUT_INT };
	if (!builder->store.count)
		restart_store(builder, flat.type);
	builder->dictionary = *vector;
	for (size_t i = 0; i < count; i++)
		codes[i] = vector->index[i];
	return vector_store_append(&builder->store, &flat, count, err);
}

bool decoded_add(struct decoded_builder *builder, const struct vector *vector, size_t count,
		 struct error *err)
{
	bool has_codes = builder->dictionary.dictionary_size;
	if (vector->index && vector->dictionary_size && (has_codes || !builder->store.count))
		return add_codes(builder, vector, count, err);
	bool ok = (!has_codes || leave_dictionary(builder, err)) &&
		  vector_store_append(&builder->store, vector, count, err);
	arena_reset(&builder->arena);
	return ok;
}

/* False if the integers lie too far apart. */
static bool pack(const struct vector_store *store, struct arena *home,
		 struct decoded_column *column)
{
	const int64_t *values = store->vector.values;
	const uint8_t *nulls = store->vector.nulls;
	size_t count = store->count;
	int64_t low = INT64_MAX, high = INT64_MIN;
	for (size_t i = 0; i < count; i++) {
		if (nulls && nulls[i])
			continue;
		low = MIN(low, values[i]);
		high = MAX(high, values[i]);
	}
	if (low > high)
		low = high = 0;
	uint64_t span = (uint64_t)high - (uint64_t)low;
	if (span > UINT32_MAX)
		return false;
	column->base = low;
	column->width = span <= UINT8_MAX ? 1 : span <= UINT16_MAX ? 2 : 4;
	void *packed = arena_alloc(home, count * column->width);
	WITH_WIDTH(column->width, PACK);
	column->packed = packed;
	return true;
}

struct decoded_column *decoded_finish(const struct decoded_builder *builder, struct arena *home)
{
	const struct vector_store *store = &builder->store;
	struct decoded_column *column = ARENA_NEW(home, struct decoded_column);
	struct vector entries = builder->dictionary;
	column->rows = (int64_t)store->count;
	if (!store->count)
		return column;
	if (store->vector.layout != LAYOUT_INT || store->vector.display ||
	    !pack(store, home, column)) {
		column->vector = vector_clone(home, &store->vector, store->count);
	} else if (entries.dictionary_size) {
		entries.index = NULL;
		column->vector = vector_clone(home, &entries, entries.dictionary_size);
		column->vector.dictionary_size = entries.dictionary_size;
	} else {
		column->vector = store->vector;
		if (store->vector.nulls)
			column->vector.nulls = arena_copy(home, store->vector.nulls, store->count);
	}
	return column;
}
