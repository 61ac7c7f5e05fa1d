/* storage/parquet/element.c: reads a member that lies in lists: at most one entry of each row. */
#include "storage/parquet/parquet.h"

struct element_reader {
	struct chunk_reader *chunk;
	const struct int_list *wanted; /* the place in each list, from the outermost */
	int64_t *places;	       /* likewise, of the last entry */
	int64_t entry;		       /* the next */
	int64_t row;		       /* of the last entry */
};

/* The wanted entries of a stretch of one page. */
struct picks {
	struct window entries;
	uint32_t offsets[BATCH_ROWS];
	uint32_t rows[BATCH_ROWS]; /* of each, from the window's first */
};

/* An entry begins a new element of the list at its level, and the first of each list within. */
static inline bool move_to_entry(int64_t *places, const int *wanted, int depth, int level)
{
	bool is_wanted = true;
	for (int i = 0; i < depth; i++) {
		places[i] = (places[i] + (i == level - 1)) & -(int64_t)(i < level);
		is_wanted &= places[i] == wanted[i];
	}
	return is_wanted;
}

/* Stops at the entry that begins the row after the window.  Lists vary, so it hardly branches. */
static inline __attribute__((always_inline)) void pick_at_depth(struct element_reader *reader,
								const struct window *window,
								int64_t *places, int depth,
								struct picks *restrict out)
{
	const struct chunk_reader *chunk = reader->chunk;
	const uint8_t *levels = chunk->repetitions + (reader->entry - chunk->page_first);
	const int *wanted = reader->wanted->items;
	size_t most = (size_t)MIN(chunk->page_end - reader->entry, BATCH_ROWS), size = 0, count = 0;
	int64_t row = reader->row - window->first, end = (int64_t)window->size;
	for (; size < most && row + !levels[size] < end; size++) {
		row += !levels[size];
		out->offsets[count] = (uint32_t)size;
		out->rows[count] = (uint32_t)row;
		count += move_to_entry(places, wanted, depth, levels[size]) & (row >= 0);
	}
	out->entries = (struct window){ reader->entry, size, out->offsets, count };
	reader->entry += (int64_t)size;
	reader->row = window->first + row;
}

static void pick(struct element_reader *reader, const struct window *window, struct picks *out)
{
	if (reader->wanted->count > 1) {
		pick_at_depth(reader, window, reader->places, reader->wanted->count, out);
		return;
	}
	int64_t place = *reader->places;
	pick_at_depth(reader, window, &place, 1, out);
	*reader->places = place;
}

/* Puts the picked values at their rows of `out`, which is flat and in the leaf's form. */
static bool place_picks(struct element_reader *reader, const struct picks *picks,
			struct arena *arena, struct vector *out, struct error *err)
{
	size_t count = picks->entries.count, size = layout_size(out->layout);
	struct vector values;
	if (!chunk_read(reader->chunk, &picks->entries, arena, &values, err))
		return false;
	values = vector_flatten(arena, &values, count);
	for (size_t i = 0; i < count; i++)
		out->nulls[picks->rows[i]] = values.nulls && values.nulls[i];
	for (size_t i = 0; size == sizeof(uint64_t) && i < count; i++)
		((uint64_t *)out->values)[picks->rows[i]] = ((const uint64_t *)values.values)[i];
	for (size_t i = 0; size != sizeof(uint64_t) && i < count; i++)
		memcpy((char *)out->values + picks->rows[i] * size,
		       (const char *)values.values + i * size, size);
	return true;
}

bool parquet_element_read(struct element_reader *reader, const struct window *window,
			  struct arena *arena, struct vector *out, struct error *err)
{
	struct chunk_reader *chunk = reader->chunk;
	struct picks picks;
	*out = chunk->leaf->form;
	out->values = arena_zalloc(arena, window->size * layout_size(out->layout));
	out->nulls = memset(arena_alloc(arena, window->size), 1, window->size);
	for (picks.entries.size = 1;
	     picks.entries.size && reader->entry < chunk->chunk->metadata.value_count;) {
		if (!chunk_reach(chunk, reader->entry, err))
			return false;
		pick(reader, window, &picks);
		if (picks.entries.count && !place_picks(reader, &picks, arena, out, err))
			return false;
	}
	if (reader->row + 1 < window->first + (int64_t)window->size)
		return file_damaged(err, "nested values");
	if (window->rows) {
		struct vector wanted = vector_select(arena, out, window->rows, window->count);
		*out = vector_flatten(arena, &wanted, window->count);
	}
	return true;
}

struct element_reader *parquet_element_open(const struct unit_request *request,
					    const struct wanted_column *wanted, struct error *err)
{
	struct element_reader *reader = ARENA_NEW(request->arena, struct element_reader);
	reader->wanted = &wanted->elements;
	reader->places = ARENA_ARRAY(request->arena, int64_t, wanted->elements.count);
	reader->row = -1;
	reader->chunk = chunk_open(request, wanted->member - 1, err);
	return reader->chunk ? reader : NULL;
}
