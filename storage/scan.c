/* storage/scan.c: shares out files and units, and makes batches of the rows that pass. */
#include "storage/scan.h"

#include "core/vector_store.h"
#include "expr/eval.h"
#include "storage/filter.h"
#include "storage/index/advice.h"
#include "storage/unit.h"

/* Fewer rows than this are gathered with those of later windows, and stop holding their pages. */
#define SPARSE_ROWS (BATCH_ROWS / 8)
#define GATHERED_ROWS (BATCH_ROWS / 2)
#define LONG_STRING 128
#define STRING_STRIDE 61
#define WINDOW_BYTES (1 << 20)
/* A smaller table is not worth a second thread. */
#define PARALLEL_BYTES (1 << 20)
/* What the wait for a remote file counts as. */
#define REQUEST_BYTES (PARALLEL_BYTES / 2)

enum figure {
	FILES,
	FILES_BY_PARTITION,
	FILES_BY_INDEX,
	UNITS_BY_STATISTICS,
	UNITS_BY_INDEX,
	ROWS_BY_FORMAT,
	ROWS_BY_INDEX,
	FIGURES
};

static const char *const figure_names[FIGURES] = {
	[FILES] = "Files",
	[FILES_BY_PARTITION] = "Files Skipped by Partition",
	[FILES_BY_INDEX] = "Files Skipped by Index",
	[UNITS_BY_STATISTICS] = "Row Groups Skipped by Statistics",
	[UNITS_BY_INDEX] = "Row Groups Skipped by Index",
	[ROWS_BY_FORMAT] = "Rows Skipped by Page Statistics or Bloom Filter",
	[ROWS_BY_INDEX] = "Rows Skipped by Index",
};

struct scanned_file {
	const struct partition *partition;
	const struct file_entry *entry;
	atomic_int next_piece;
	atomic_bool is_taken; /* all its units are */
};

struct file_scan {
	struct scan base;
	struct arena arena;
	struct file_table table;
	struct file_query query;
	struct LIST(struct scanned_file) files;
	atomic_int next_file;
	struct index_lookup *lookup;
	struct slot_tally *tallies; /* by slot */
	atomic_int_fast64_t figures[FIGURES];
};

struct file_cursor {
	struct cursor base;
	struct file_scan *scan;
	struct arena arena, file_arena, unit_arena;
	struct row_filter filter;
	struct scanned_file *file;
	int next_shared; /* once no file is new: the next whose units it may help with */
	struct indexed_file *indexed; /* or NULL */
	struct file_view *view;
	int pieces; /* of each of its units */
	struct unit_scan *unit;
	struct vector *slots; /* in the current window; with no type until they are read */
	struct batch_store *gathered;
	size_t window_rows;
};

struct scan *file_scan_open(struct arena *arena, const struct file_table *files,
			    const struct file_query *query, const struct scan_request *request)
{
	struct file_scan *scan = ARENA_NEW(arena, struct file_scan);
	uint64_t bytes = 0;
	scan->table = *files;
	scan->query = *query;
	LIST_EACH(partition, &files->partitions) {
		scan->figures[FILES] += partition->files.count;
		if (!file_query_may_match(query, files->stored_count, partition->values)) {
			scan->figures[FILES_BY_PARTITION] += partition->files.count;
			continue;
		}
		LIST_EACH(entry, &partition->files) {
			LIST_PUSH(arena, &scan->files, (struct scanned_file){ partition, entry });
			bytes += entry->size + (file_is_remote(entry->path) ? REQUEST_BYTES : 0);
		}
	}
	scan->base.split_count = request && bytes > PARALLEL_BYTES ? request->max_splits : 1;
	int key_sets = request ? request->plan->scan.key_sets.count : 0;
	scan->base.key_uses = ARENA_ARRAY(arena, enum key_use, key_sets);
	for (int i = 0; i < key_sets; i++)
		scan->base.key_uses[i] = KEY_USE_LIST;
	scan->lookup = index_lookup_new(arena, &scan->table, &scan->query);
	scan->tallies = ARENA_ARRAY(arena, struct slot_tally, query->slots.count);
	scan->arena = *arena;
	arena_init(arena, arena->budget);
	return &scan->base;
}

void file_scan_close(struct scan *base)
{
	struct file_scan *scan = CONTAINER_OF(base, struct file_scan, base);
	struct arena arena = scan->arena;
	advisor_note(scan->lookup, &scan->table, scan->tallies);
	arena_release(&arena);
}

void file_scan_measure(struct scan *base, struct arena *arena, struct scan_figures *out)
{
	struct file_scan *scan = CONTAINER_OF(base, struct file_scan, base);
	for (int i = 0; i < FIGURES; i++)
		if (scan->figures[i])
			LIST_PUSH(arena, out,
				  (struct scan_figure){ figure_names[i],
							(uint64_t)scan->figures[i] });
	file_access_measure(scan->table.access, arena, out);
}

struct cursor *file_cursor_open(struct scan *base, int split, struct error *err)
{
	struct file_scan *scan = CONTAINER_OF(base, struct file_scan, base);
	const struct file_query *query = &scan->query;
	struct arena empty = { .budget = query->budget }, first = empty;
	struct file_cursor *cursor = ARENA_NEW(&first, struct file_cursor);
	*cursor = (struct file_cursor){ { base }, scan,	 first,
					empty,	  empty, .window_rows = BATCH_ROWS };
	struct arena *arena = &cursor->arena;
	struct column_list outputs = { 0 };
	LIST_EACH(slot, &query->outputs)
		LIST_PUSH(arena, &outputs, query->slots.items[*slot]);
	cursor->gathered = batch_store_for(arena, &outputs);
	cursor->slots = ARENA_ARRAY(arena, struct vector, query->slots.count);
	if (row_filter_init(&cursor->filter, arena, query, err))
		return &cursor->base;
	file_cursor_close(&cursor->base);
	return NULL;
}

static void leave_unit(struct file_cursor *cursor)
{
	cursor->unit = NULL;
	arena_release(&cursor->unit_arena);
	if (cursor->view && cursor->view->file) {
		cursor->scan->base.bytes += cursor->view->file->bytes_read;
		cursor->view->file->bytes_read = 0;
	}
}

void file_cursor_close(struct cursor *base)
{
	struct file_cursor *cursor = CONTAINER_OF(base, struct file_cursor, base);
	leave_unit(cursor);
	LIST_EACH(step, &cursor->filter.steps) {
		if (step->columns.count != 1)
			continue;
		struct slot_tally *tally = &cursor->scan->tallies[step->columns.items[0]->id];
		tally->tested += (int64_t)step->all_seen;
		tally->passed += (int64_t)step->all_passed;
	}
	arena_release(&cursor->file_arena);
	struct arena arena = cursor->arena;
	arena_release(&arena);
}

static struct scanned_file *take_file(struct file_cursor *cursor)
{
	struct file_scan *scan = cursor->scan;
	int next = scan->next_file < scan->files.count ? scan->next_file++ : scan->files.count;
	if (next < scan->files.count)
		return &scan->files.items[next];
	while (cursor->next_shared < scan->files.count)
		if (!scan->files.items[cursor->next_shared++].is_taken)
			return &scan->files.items[cursor->next_shared - 1];
	return NULL;
}

/* Units are cut only if there are too few for the cursors.  Each of these finds the same number. */
static int count_pieces(const struct file_scan *scan, const struct file_view *view)
{
	const struct format *format = view->partition->format;
	int cursors = scan->base.split_count > 1 ? scan->base.reader->source->max_cursors : 1;
	int64_t units = (int64_t)scan->files.count * view->layout->units.count;
	if (!units || units >= cursors || !format->count_pieces ||
	    file_is_remote(view->entry->path))
		return 1;
	int most = format->count_pieces(view->layout, 0, view->wanted, scan->query.slots.count);
	return (int)MIN((cursors + units - 1) / units, most);
}

/* Leaves no view open, and the footer unread, if the indexes rule the file out. */
static bool enter_file(struct file_cursor *cursor, struct error *err)
{
	struct file_scan *scan = cursor->scan;
	struct scanned_file *file = cursor->file;
	cursor->indexed =
		indexed_file_open(&cursor->file_arena, scan->lookup, file->partition, file->entry);
	if (cursor->indexed && !indexed_file_may_match(cursor->indexed)) {
		scan->figures[FILES_BY_INDEX] += !atomic_exchange(&file->is_taken, true);
		return true;
	}
	cursor->view = file_view_open(&cursor->file_arena, &scan->table, &scan->query,
				      file->partition, file->entry, err);
	if (cursor->view)
		cursor->pieces = count_pieces(scan, cursor->view);
	return cursor->view;
}

/* Leaves no unit open if it holds no wanted row. */
static bool enter_unit(struct file_cursor *cursor, struct unit_piece piece, struct error *err)
{
	int unit = piece.unit;
	bool is_first = !piece.number;
	atomic_int_fast64_t *figures = cursor->scan->figures;
	struct arena *arena = &cursor->unit_arena;
	if (!file_view_may_match(cursor->view, unit)) {
		figures[UNITS_BY_STATISTICS] += is_first;
		return true;
	}
	const struct row_marks *marks =
		cursor->indexed
			? indexed_file_marks(cursor->indexed, arena, cursor->view->layout, unit)
			: NULL;
	if (marks && !marks->count) {
		figures[UNITS_BY_INDEX] += is_first;
		arena_reset(arena);
		return true;
	}
	row_filter_begin_unit(&cursor->filter, arena);
	if (!(cursor->unit = unit_open(arena, cursor->view, piece, marks, err)))
		return file_blame(cursor->file->entry, err);
	figures[ROWS_BY_INDEX] += marks && is_first ? marks->rows - marks->count : 0;
	figures[ROWS_BY_FORMAT] += unit_pruned_rows(cursor->unit);
	return true;
}

/* False if the cursor's file has no more. */
static bool take_piece(struct file_cursor *cursor, struct unit_piece *out)
{
	int count = cursor->view->layout->units.count, next = cursor->file->next_piece++;
	*out = (struct unit_piece){ next / cursor->pieces, next % cursor->pieces, cursor->pieces };
	if (out->unit < (cursor->scan->query.sample_rows ? MIN(count, 1) : count))
		return true;
	cursor->file->is_taken = true;
	return false;
}

/* Leaves no unit open if there are no more. */
static bool next_unit(struct file_cursor *cursor, struct error *err)
{
	while (!cursor->unit) {
		struct unit_piece piece;
		bool has_piece = cursor->view && take_piece(cursor, &piece);
		if (!has_piece) {
			cursor->view = NULL;
			arena_reset(&cursor->file_arena);
			if (!(cursor->file = take_file(cursor)))
				return true;
		}
		if (!interrupt_check(cursor->scan->query.interrupt, err) ||
		    !(has_piece ? enter_unit(cursor, piece, err) : enter_file(cursor, err)))
			return false;
	}
	return true;
}

static bool read_slot(struct file_cursor *cursor, int slot, const struct window *window,
		      struct arena *arena, struct vector *out, struct error *err);

static bool need_slot(struct file_cursor *cursor, int slot, const struct window *window,
		      struct arena *arena, struct vector *out, struct error *err)
{
	struct vector *vector = &cursor->slots[slot];
	if (!vector->type.id && !read_slot(cursor, slot, window, arena, vector, err))
		return false;
	*out = *vector;
	return true;
}

static bool read_slot(struct file_cursor *cursor, int slot, const struct window *window,
		      struct arena *arena, struct vector *out, struct error *err)
{
	const struct slot_source *source = &cursor->view->sources[slot];
	struct vector whole;
	if (!source->picker)
		return unit_read(cursor->unit, slot, window, arena, out, err) ||
		       file_blame(cursor->file->entry, err);
	if (!need_slot(cursor, source->whole, window, arena, &whole, err))
		return false;
	whole = vector_flatten(arena, &whole, window->count);
	return evaluator_run(source->picker, arena, &(struct batch){ &whole, 1, window->count },
			     out, err);
}

/* Keeps these of the window's wanted rows, in the slots read so far too. */
static void narrow(struct file_cursor *cursor, struct arena *arena, struct window *window,
		   const uint32_t *kept, size_t count)
{
	const uint32_t *before = window->rows;
	uint32_t *rows = before ? arena_alloc(arena, count * sizeof(*rows)) : NULL;
	if (before)
		slots_copy(rows, before, sizeof(*rows), kept, count);
	window->rows = before ? rows : kept;
	window->count = count;
	for (int i = 0; count && i < cursor->scan->query.slots.count; i++) {
		struct vector *vector = &cursor->slots[i];
		if (before && vector->index == before)
			vector->index = rows;
		else if (vector->type.id)
			*vector = vector_select(arena, vector, kept, count);
	}
}

static bool apply_step(struct file_cursor *cursor, struct filter_step *step, struct arena *arena,
		       struct window *window, struct error *err)
{
	struct batch batch = { arena_alloc(arena, sizeof(struct vector) * step->columns.count),
			       step->columns.count, window->count };
	for (int i = 0; i < batch.width; i++)
		if (!need_slot(cursor, step->columns.items[i]->id, window, arena, &batch.columns[i],
			       err))
			return false;
	uint32_t *kept = arena_alloc(arena, window->count * sizeof(*kept));
	struct arena_mark mark = arena_mark(arena);
	size_t count;
	if (!row_filter_apply(&cursor->filter, step, arena, &batch, kept, &count, err))
		return false;
	arena_rewind(arena, mark);
	if (count < window->count)
		narrow(cursor, arena, window, kept, count);
	return true;
}

static bool read_window(struct file_cursor *cursor, struct window window, struct arena *arena,
			struct batch *out, struct error *err)
{
	const struct file_query *query = &cursor->scan->query;
	memset(cursor->slots, 0, sizeof(*cursor->slots) * query->slots.count);
	row_filter_begin_window(&cursor->filter);
	LIST_EACH(step, &cursor->filter.steps)
		if (window.count && !filter_step_is_useless(step) &&
		    !apply_step(cursor, step, arena, &window, err))
			return false;
	*out = (struct batch){ arena_alloc(arena, sizeof(struct vector) * query->outputs.count),
			       query->outputs.count, window.count };
	for (int i = 0; window.count && i < out->width; i++)
		if (!need_slot(cursor, query->outputs.items[i], &window, arena, &out->columns[i],
			       err))
			return false;
	return true;
}

/*
 * The engine bounds its read-ahead by the size of batches' arenas, so long strings are copied there
 * unless the arena is as large already.  A sample of the rows decides, and shortens the next
 * windows if these would not stay in the processor's cache.
 */
static void own_long_strings(struct file_cursor *cursor, struct arena *arena, struct batch *batch)
{
	size_t row_size = 1;
	for (int i = 0; i < batch->width; i++) {
		struct vector *column = &batch->columns[i];
		if (column->layout != LAYOUT_TEXT ||
		    (column->dictionary_size && column->dictionary_size < SPARSE_ROWS))
			continue;
		size_t bytes = 0, sampled = 0;
		for (size_t row = 0; row < batch->count; row += STRING_STRIDE, sampled++)
			bytes += ((const struct text *)column->values)[vector_slot(column, row)]
					 .length;
		if (bytes <= sampled * LONG_STRING)
			continue;
		row_size += bytes / sampled;
		if (row_size * batch->count / 2 > arena->size)
			*column = vector_clone(arena, column, batch->count);
	}
	if (batch->count >= cursor->window_rows / 2)
		cursor->window_rows =
			MIN(MAX(WINDOW_BYTES / row_size, 2 * SPARSE_ROWS), BATCH_ROWS);
}

/* Stops at a window whose rows can go on as they are, or with no rows once some are gathered. */
static bool read_unit(struct file_cursor *cursor, struct arena *arena, struct batch *out,
		      struct error *err)
{
	struct batch_store *gathered = cursor->gathered;
	struct arena_mark mark = arena_mark(arena);
	struct window window;
	while (gathered->count < GATHERED_ROWS) {
		if (!interrupt_check(cursor->scan->query.interrupt, err))
			return false;
		size_t most = MIN(BATCH_ROWS - gathered->count, cursor->window_rows);
		if (!unit_next(cursor->unit, arena, most, &window, err))
			return file_blame(cursor->file->entry, err);
		if (!window.size) {
			leave_unit(cursor);
			break;
		}
		if (!read_window(cursor, window, arena, out, err))
			return false;
		if (out->count >= SPARSE_ROWS && !gathered->count) {
			own_long_strings(cursor, arena, out);
			return true;
		}
		if (out->count && !batch_store_append(gathered, out, err))
			return false;
		arena_rewind(arena, mark);
	}
	*out = (struct batch){ 0 };
	return true;
}

bool file_cursor_next(struct cursor *base, struct arena *arena, struct batch *out,
		      struct error *err)
{
	struct file_cursor *cursor = CONTAINER_OF(base, struct file_cursor, base);
	struct batch_store *gathered = cursor->gathered;
	*out = (struct batch){ 0 };
	while (!out->count && !gathered->count) {
		if (!cursor->unit && !next_unit(cursor, err))
			return false;
		if (!cursor->unit)
			return true;
		if (!read_unit(cursor, arena, out, err))
			return false;
	}
	if (gathered->count) {
		struct batch view = batch_store_view(arena, gathered, 0, gathered->count);
		*out = batch_clone(arena, &view);
		batch_store_clear(gathered);
	}
	return true;
}
