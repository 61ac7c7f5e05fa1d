/*
 * storage/parquet/column.c: reads the wanted entries of a window, page by page.  Strings keep their
 * dictionary; other values are looked up at once, since arithmetic is faster on flat vectors.
 */
#include "storage/parquet/parquet.h"

/* Picking codes one by one pays when fewer than one in this many are wanted. */
#define SPARSE 4
/* Going from gap to gap pays when fewer than one in this many entries are unwanted. */
#define FEW_GAPS 32

struct column_writer {
	struct chunk_reader *reader;
	struct arena *arena;
	size_t capacity, count;
	struct vector flat;
	uint32_t *codes; /* while all rows so far are codes; then `flat` has no values yet */
};

VECTORIZED size_t levels_count(const uint8_t *levels, size_t count, uint8_t level)
{
	uint32_t found = 0;
	for (size_t i = 0; i < count; i++)
		found += levels[i] == level;
	return found;
}

static VECTORIZED void mark_nulls(const uint8_t *levels, size_t count, uint8_t max,
				  uint8_t *restrict nulls)
{
	for (size_t i = 0; i < count; i++)
		nulls[i] = levels[i] != max;
}

static VECTORIZED void code_nulls(const uint8_t *nulls, size_t count, uint32_t code,
				  uint32_t *restrict codes)
{
	for (size_t i = 0; i < count; i++)
		codes[i] |= code & -(uint32_t)nulls[i];
}

/* How many of the ascending rows follow the first without a gap. */
static size_t count_adjacent(const uint32_t *rows, size_t count)
{
	size_t low = 1;
	while (low < count) {
		size_t middle = (low + count) / 2;
		if (rows[middle] - rows[0] == middle)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

/* As find_values, for a whole stretch of wanted entries at a time. */
static struct window find_between_gaps(const uint8_t *levels, uint8_t max,
				       const struct window *entries, int64_t first, uint8_t *nulls,
				       uint32_t *rows)
{
	size_t passed = 0, size = 0, count = 0;
	for (size_t i = 0, length; i < entries->count; i += length) {
		size_t start = entries->rows[i];
		length = count_adjacent(entries->rows + i, entries->count - i);
		size += levels_count(levels + passed, start - passed, max);
		mark_nulls(levels + start, length, max, nulls + i);
		for (size_t end = size + levels_count(levels + start, length, max); size < end;)
			rows[count++] = (uint32_t)size++;
		passed = start + length;
	}
	size += levels_count(levels + passed, entries->size - passed, max);
	return (struct window){ first, size, rows, count };
}

/* Turns a part of a page from entries into values, and notes which wanted entries are NULL. */
static struct window find_values(struct column_writer *writer, struct window entries,
				 uint32_t *rows)
{
	struct chunk_reader *reader = writer->reader;
	const uint8_t *levels = reader->definitions;
	if (!levels)
		return entries;
	if (!writer->flat.nulls)
		writer->flat.nulls = arena_zalloc(writer->arena, writer->capacity);
	uint8_t *nulls = writer->flat.nulls + writer->count;
	uint8_t max = (uint8_t)reader->leaf->max_definition;
	size_t gap = (size_t)entries.first - reader->entries_passed, size = 0, count = 0;
	int64_t first = (int64_t)(reader->values_passed +
				  levels_count(levels + reader->entries_passed, gap, max));
	levels += entries.first;
	if (!entries.rows) {
		mark_nulls(levels, entries.size, max, nulls);
		size = levels_count(levels, entries.size, max);
		return (struct window){ first, size, NULL, size };
	}
	if (entries.size - entries.count < entries.size / FEW_GAPS)
		return find_between_gaps(levels, max, &entries, first, nulls, rows);
	uint32_t before[BATCH_ROWS];
	for (size_t i = 0; i < entries.size; i++) {
		before[i] = (uint32_t)size;
		size += levels[i] == max;
	}
	for (size_t i = 0; i < entries.count; i++) {
		uint32_t row = entries.rows[i];
		bool is_there = levels[row] == max;
		nulls[i] = !is_there;
		rows[count] = before[row];
		count += is_there;
	}
	return (struct window){ first, size, rows, count };
}

static VECTORIZED bool all_below(const uint32_t *codes, size_t count, uint32_t limit)
{
	uint32_t most = 0;
	for (size_t i = 0; i < count; i++)
		most = MAX(most, codes[i]);
	return !count || most < limit;
}

static bool read_codes(struct chunk_reader *reader, const struct window *values, uint32_t *out)
{
	struct rle_decoder *codes = &reader->codes;
	uint32_t all[BATCH_ROWS];
	if (!rle_skip(codes, (size_t)values->first - reader->values_passed))
		return false;
	if (values->rows && values->count * SPARSE < values->size) {
		if (!rle_pick(codes, values->size, values->rows, values->count, out))
			return false;
	} else if (!rle_read(codes, values->size, values->rows ? all : out)) {
		return false;
	} else if (values->rows) {
		slots_copy(out, all, sizeof(*out), values->rows, values->count);
	}
	return all_below(out, values->count, reader->dictionary_size);
}

static void look_up(const struct chunk_reader *reader, const uint32_t *codes, size_t count,
		    void *out)
{
	slots_copy(out, reader->dictionary.values, layout_size(reader->dictionary.layout), codes,
		   count);
}

static bool write_codes(struct column_writer *writer, const struct window *values, size_t count,
			struct error *err)
{
	struct chunk_reader *reader = writer->reader;
	if (!writer->codes)
		writer->codes = arena_alloc(writer->arena, writer->capacity * sizeof(uint32_t));
	uint32_t *codes = writer->codes + writer->count;
	if (!read_codes(reader, values, codes))
		return file_damaged(err, "dictionary codes");
	if (values->count < count) {
		const uint8_t *nulls = writer->flat.nulls + writer->count;
		values_spread(codes, sizeof(*codes), values->count, nulls, count);
		code_nulls(nulls, count, reader->dictionary_size, codes);
		reader->met_null = true;
	}
	return true;
}

static bool write_values(struct column_writer *writer, const struct window *values, size_t count,
			 struct error *err)
{
	struct chunk_reader *reader = writer->reader;
	size_t size = layout_size(writer->flat.layout);
	if (!writer->flat.values) {
		writer->flat.values = arena_alloc(writer->arena, writer->capacity * size);
		if (writer->codes)
			look_up(reader, writer->codes, writer->count, writer->flat.values);
		writer->codes = NULL;
	}
	char *out = (char *)writer->flat.values + writer->count * size;
	if (reader->uses_dictionary) {
		uint32_t codes[BATCH_ROWS];
		if (!read_codes(reader, values, codes))
			return file_damaged(err, "dictionary codes");
		look_up(reader, codes, values->count, out);
	} else if (!plain_values_read(writer->arena, reader->leaf, &reader->plain, values, out,
				      err)) {
		return false;
	} else if (writer->flat.layout == LAYOUT_TEXT) {
		shared_lend(reader->page_memory, writer->arena);
	}
	if (values->count < count)
		values_spread(out, size, values->count, writer->flat.nulls + writer->count, count);
	return true;
}

/* `entries` count from the start of the page. */
static bool write_part(struct column_writer *writer, struct window entries, struct error *err)
{
	struct chunk_reader *reader = writer->reader;
	uint32_t rows[BATCH_ROWS];
	struct window values = find_values(writer, entries, rows);
	bool keeps_codes = reader->uses_dictionary && writer->flat.layout == LAYOUT_TEXT &&
			   !writer->flat.values;
	if (!(keeps_codes ? write_codes : write_values)(writer, &values, entries.count, err))
		return false;
	writer->count += entries.count;
	reader->entries_passed = (size_t)entries.first + entries.size;
	reader->values_passed = (size_t)values.first + values.size;
	return true;
}

/* The next of the window's rows that lie in the current page. */
static struct window part_in_page(const struct chunk_reader *reader, const struct window *window,
				  size_t done, uint32_t *rows)
{
	bool is_whole = !done && window->first >= reader->page_first &&
			window->first + (int64_t)window->size <= reader->page_end;
	size_t skipped = is_whole ? 0 : window_row(window, done);
	int64_t first = window->first + (int64_t)skipped;
	size_t size = MIN(window->size - skipped, (size_t)(reader->page_end - first));
	struct window part = { first - reader->page_first, size, window->rows,
			       is_whole ? window->count : size };
	if (is_whole || !window->rows)
		return part;
	part.rows = rows;
	part.count = 0;
	for (size_t i = done; i < window->count && window->rows[i] < skipped + size; i++)
		rows[part.count++] = window->rows[i] - (uint32_t)skipped;
	return part;
}

/* Numbers that were parsed one by one mostly fit a form in which arithmetic is faster. */
static struct vector narrow_numerics(struct arena *arena, const struct vector *vector, size_t count)
{
	struct vector narrow = vector_new(arena, vector->type, count);
	for (size_t i = 0; i < count; i++) {
		struct value value = vector_get(vector, i);
		vector_set(arena, &narrow, count, i, &value);
	}
	return narrow;
}

bool chunk_read(struct chunk_reader *reader, const struct window *window, struct arena *arena,
		struct vector *out, struct error *err)
{
	struct column_writer writer = { reader, arena, window->count, 0, reader->leaf->form };
	uint32_t rows[BATCH_ROWS];
	while (writer.count < window->count) {
		int64_t next = window->first + (int64_t)window_row(window, writer.count);
		if (!chunk_reach(reader, next, err) ||
		    !write_part(&writer, part_in_page(reader, window, writer.count, rows), err))
			return false;
	}
	if (reader->dictionary_memory && writer.flat.layout >= LAYOUT_TEXT)
		shared_lend(reader->dictionary_memory, arena);
	*out = writer.codes ? reader->dictionary : writer.flat;
	if (writer.codes) {
		out->index = writer.codes;
		out->dictionary_size = reader->dictionary_size + reader->met_null;
		out->nulls = reader->met_null ? out->nulls : NULL;
	} else if (reader->leaf->is_spelled && out->layout == LAYOUT_NUMERIC) {
		*out = narrow_numerics(arena, out, window->count);
	}
	return true;
}
