/* storage/decoded.c: packs columns for the cache, and unpacks windows of them. */
#include "storage/decoded.h"

#include "storage/shared.h"

/* Room for a column's struct, and for the alignment of its arrays. */
#define SMALL_PARTS 512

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

/* Sets the column's base and width, which stays 0 if the integers lie too far apart. */
static void choose_width(const struct vector_store *store, struct decoded_column *column)
{
	const int64_t *values = store->vector.values;
	const uint8_t *nulls = store->vector.nulls;
	int64_t low = INT64_MAX, high = INT64_MIN;
	for (size_t i = 0; i < store->count; i++) {
		if (nulls && nulls[i])
			continue;
		low = MIN(low, values[i]);
		high = MAX(high, values[i]);
	}
	if (low > high)
		low = high = 0;
	uint64_t span = (uint64_t)high - (uint64_t)low;
	column->base = low;
	column->width = span <= UINT8_MAX ? 1 : span <= UINT16_MAX ? 2 : span <= UINT32_MAX ? 4 : 0;
}

static VECTORIZED void pack(const struct decoded_column *column, const int64_t *values,
			    void *restrict packed)
{
	size_t count = (size_t)column->rows;
	int64_t low = column->base;
	WITH_WIDTH(column->width, PACK);
}

/* What vector_clone takes of an arena. */
static size_t clone_size(const struct vector *vector, size_t count)
{
	const struct text *texts = vector->values;
	size_t size = count * (layout_size(vector->layout) + !!vector->nulls + !!vector->display);
	for (size_t i = 0; vector->layout == LAYOUT_TEXT && i < count; i++)
		if (!vector_is_null(vector, i) && texts[i].length > TEXT_INLINE)
			size += texts[i].length;
	return size;
}

struct decoded_column *decoded_finish(const struct decoded_builder *builder, struct arena *home)
{
	const struct vector *stored = &builder->store.vector;
	size_t count = builder->store.count;
	struct decoded_column column = { (int64_t)count, *stored };
	struct vector entries = builder->dictionary;
	entries.index = NULL;
	if (stored->layout == LAYOUT_INT && !stored->display)
		choose_width(&builder->store, &column);
	/* The dictionary, or all rows unless they are packed. */
	const struct vector *whole = entries.dictionary_size ? &entries : stored;
	size_t slots = column.width ? entries.dictionary_size : count;
	arena_expect(home, clone_size(whole, slots) + SMALL_PARTS +
				   (column.width ? count * (column.width + !!stored->nulls) : 0));
	if (slots) {
		column.vector = vector_clone(home, whole, slots);
		column.vector.dictionary_size = entries.dictionary_size;
	} else if (stored->nulls) {
		column.vector.nulls = arena_copy(home, stored->nulls, count);
	}
	if (column.width) {
		void *packed = arena_alloc(home, count * column.width);
		pack(&column, stored->values, packed);
		column.packed = packed;
	}
	return arena_copy(home, &column, sizeof(column));
}
