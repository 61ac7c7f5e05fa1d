/* storage/unit.c: reads a unit's slots, and keeps the cache of decoded columns filled. */
#include "storage/unit.h"

#include "expr/eval.h"
#include "storage/decoded.h"
#include "storage/nested.h"
#include "storage/values.h"

#define SPARSE_SHARE 8

struct unit_scan {
	struct file_view *view;
	struct unit_request request;
	void *reader;		       /* NULL if nothing has to come from the file */
	bool is_counted;	       /* the number of rows is known */
	struct row_ranges ranges;      /* those that are left */
	const struct row_marks *marks; /* or NULL */
	int64_t pruned_rows;
	const struct decoded_column **decoded; /* by slot */
	struct shared_arena *held;	       /* keeps those in memory */
	struct int_list first_read;	       /* slots that the cache has not heard of */
};

static void *open_reader(struct file_view *view, struct unit_request *request, struct error *err)
{
	if (!view->file && !(view->file = file_open(view->access, view->arena, view->entry, err)))
		return NULL;
	request->file = view->file;
	return view->partition->format->open_unit(request, err);
}

/* Lets a remote file fetch these slots ahead, but for those that are in memory. */
static void expect_slots(const struct unit_scan *scan, void *reader, const struct int_list *slots)
{
	const struct format *format = scan->view->partition->format;
	struct file *file = scan->view->file;
	struct byte_ranges ranges = { 0 };
	if (!file->system->expect || !format->locate)
		return;
	LIST_EACH(slot, slots)
		if (!scan->decoded[*slot])
			format->locate(reader, *slot, &ranges);
	file->system->expect(file, &ranges);
}

static const char *cache_name(const struct unit_scan *scan, int slot)
{
	const struct wanted_column *wanted = &scan->view->wanted[slot];
	const char *name =
		arena_printf(scan->request.arena, "%d %d %d %d %d %d %s", scan->request.unit,
			     wanted->position, wanted->member, wanted->type.id,
			     wanted->type.modifier, wanted->is_declared, scan->view->identity);
	LIST_EACH(element, &wanted->elements)
		name = arena_printf(scan->request.arena, "[%d]%s", *element, name);
	return name;
}

static bool decode_all(const struct unit_scan *scan, struct arena *arena,
		       const struct int_list *slots, struct decoded_builder *builders,
		       struct error *err)
{
	const struct format *format = scan->view->partition->format;
	int64_t rows = scan->view->layout->units.items[scan->request.unit].rows;
	struct unit_request *request = arena_copy(arena, &scan->request, sizeof(*request));
	request->arena = arena;
	void *reader = open_reader(scan->view, request, err);
	if (reader)
		expect_slots(scan, reader, slots);
	for (int64_t first = 0; reader && interrupt_check(request->interrupt, err);) {
		size_t size = (size_t)MIN(rows - first, BATCH_ROWS);
		if (rows == ROWS_UNKNOWN && !format->advance(reader, &size, err))
			return false;
		if (!size)
			return true;
		struct window window = { first, size, NULL, size };
		for (int i = 0; i < slots->count; i++) {
			struct vector vector;
			if (!format->read_column(reader, slots->items[i], &window,
						 &builders[i].arena, &vector, err) ||
			    !decoded_add(&builders[i], &vector, size, err))
				return false;
		}
		first += (int64_t)size;
	}
	return false;
}

/* A failure only means that nothing is cached: it may lie in rows that the query does not need. */
static void fill_cache(struct unit_scan *scan, const struct int_list *slots)
{
	struct memory_cache *cache = &scan->view->access->context->decoded;
	struct budget budget;
	budget_init(&budget, &scan->view->access->context->filling, 0);
	struct arena arena = { .budget = &budget };
	struct decoded_builder *builders =
		ARENA_ARRAY(&arena, struct decoded_builder, slots->count);
	struct error ignored;
	for (int i = 0; i < slots->count; i++)
		decoded_builder_init(&builders[i], scan->view->wanted[slots->items[i]].type,
				     &budget);
	bool ok = decode_all(scan, &arena, slots, builders, &ignored);
	for (int i = 0; i < slots->count; i++) {
		if (ok) {
			struct shared_arena *home = shared_new(NULL);
			struct decoded_column *column = decoded_finish(&builders[i], &home->arena);
			memory_cache_put(cache, cache_name(scan, slots->items[i]), column, home);
			shared_give(home, &scan->held->arena);
			scan->decoded[slots->items[i]] = column;
		}
		decoded_builder_release(&builders[i]);
	}
	arena_release(&arena);
}

/* Lists the slots that must come from the file. */
static struct int_list find_cached(struct unit_scan *scan)
{
	const struct file_view *view = scan->view;
	struct int_list missing = { 0 };
	for (int i = 0; i < view->query->slots.count; i++) {
		if (view->sources[i].constant)
			continue;
		if (view->identity) {
			scan->decoded[i] =
				memory_cache_get(&view->access->context->decoded,
						 cache_name(scan, i), &scan->held->arena);
			cache_use_count(&view->access->uses[CACHE_DECODED], scan->decoded[i]);
		}
		if (!scan->decoded[i]) {
			LIST_PUSH(scan->request.arena, &missing, i);
		} else if (!scan->is_counted) {
			scan->ranges.items->end = scan->decoded[i]->rows;
		}
	}
	return missing;
}

/*
 * A column is cached if an earlier scan went through all of the unit, which a LIMIT does not.  The
 * first piece of a unit stands for all.
 */
static void admit(struct unit_scan *scan, const struct int_list *missing)
{
	struct int_list again = { 0 };
	LIST_EACH(slot, missing) {
		bool is_due = memory_cache_take_miss(&scan->view->access->context->decoded,
						     cache_name(scan, *slot));
		LIST_PUSH(scan->request.arena, is_due ? &again : &scan->first_read, *slot);
	}
	if (again.count)
		fill_cache(scan, &again);
}

static int64_t rows_left(const struct unit_scan *scan)
{
	int64_t rows = 0;
	LIST_EACH(range, &scan->ranges)
		rows += range->end - range->first;
	return rows;
}

/* Text is gone through from its start, and only its end can be left out. */
static void keep_marked(struct unit_scan *scan)
{
	struct row_ranges marked = row_marks_ranges(scan->marks, scan->request.arena);
	if (scan->is_counted || !marked.count)
		scan->ranges = row_ranges_intersect(scan->request.arena, &scan->ranges, &marked);
	else
		scan->ranges.items->end = marked.items[marked.count - 1].end;
}

static bool prune(struct unit_scan *scan, struct error *err)
{
	const struct file_view *view = scan->view;
	const struct format *format = view->partition->format;
	const struct zone_filter *filter = &view->query->filter;
	int64_t before = rows_left(scan);
	for (int i = 0; format->prune && i < view->query->slots.count && scan->ranges.count; i++)
		if (file_view_is_as_stored(view, i) && zone_filter_tests(filter, i) &&
		    !format->prune(scan->reader, i, filter, &scan->ranges, err))
			return false;
	scan->pruned_rows = before - rows_left(scan);
	return true;
}

int64_t unit_pruned_rows(const struct unit_scan *scan)
{
	return scan->pruned_rows;
}

/* Else only the pages that hold its rows are fetched, each when it is needed. */
static bool wants_much(const struct unit_scan *scan, int64_t rows)
{
	return rows_left(scan) > rows / SPARSE_SHARE;
}

struct unit_scan *unit_open(struct arena *arena, struct file_view *view, struct unit_piece piece,
			    const struct row_marks *marks, struct error *err)
{
	const struct file_query *query = view->query;
	int unit = piece.unit;
	int64_t rows = view->layout->units.items[unit].rows;
	struct unit_scan *scan = ARENA_NEW(arena, struct unit_scan);
	scan->view = view;
	scan->marks = marks;
	scan->request = (struct unit_request){
		NULL, view->layout, unit, view->wanted, query->slots.count, arena, query->interrupt
	};
	scan->is_counted = rows != ROWS_UNKNOWN;
	scan->decoded = ARENA_ARRAY(arena, const struct decoded_column *, query->slots.count);
	scan->held = shared_new(NULL);
	shared_give(scan->held, arena);
	int64_t end = query->sample_rows ? MIN(rows, query->sample_rows) : rows;
	row_ranges_add(arena, &scan->ranges, end * piece.number / piece.count,
		       end * (piece.number + 1) / piece.count);

	struct int_list missing = find_cached(scan);
	scan->is_counted =
		scan->is_counted || (!missing.count && scan->ranges.items->end != ROWS_UNKNOWN);
	if (marks)
		keep_marked(scan);
	if (!missing.count && scan->is_counted)
		return scan;
	if (!(scan->reader = open_reader(view, &scan->request, err)) || !prune(scan, err))
		return NULL;
	if (view->identity && scan->ranges.count && !piece.number)
		admit(scan, &missing);
	if (wants_much(scan, rows))
		expect_slots(scan, scan->reader, &missing);
	return scan;
}

static bool next_window(struct unit_scan *scan, size_t most, struct window *out, struct error *err)
{
	struct row_ranges *ranges = &scan->ranges;
	*out = (struct window){ 0 };
	if (!ranges->count)
		return true;
	struct row_range *range = ranges->items;
	size_t size = (size_t)MIN(range->end - range->first, (int64_t)most);
	if (!scan->is_counted && !scan->view->partition->format->advance(scan->reader, &size, err))
		return false;
	*out = (struct window){ range->first, size, NULL, size };
	range->first += (int64_t)size;
	if (range->first == range->end) {
		ranges->items++;
		ranges->count--;
	}
	return true;
}

bool unit_next(struct unit_scan *scan, struct arena *arena, size_t most, struct window *out,
	       struct error *err)
{
	if (!next_window(scan, most, out, err))
		return false;
	if (scan->marks)
		row_marks_narrow(scan->marks, arena, out);
	for (int i = 0; !out->size && i < scan->first_read.count; i++)
		memory_cache_note_miss(&scan->view->access->context->decoded,
				       cache_name(scan, scan->first_read.items[i]));
	return true;
}

static struct vector row_ids(const struct unit_scan *scan, const struct window *window,
			     struct arena *arena)
{
	struct vector ids = vector_new(arena, type_of(TYPE_INT8), window->count);
	int64_t first = scan->view->partition->first_row_id + window->first;
	for (int unit = 0; unit < scan->request.unit; unit++)
		first += scan->view->layout->units.items[unit].rows;
	for (size_t i = 0; i < window->count; i++)
		((int64_t *)ids.values)[i] = first + (int64_t)window_row(window, i);
	return ids;
}

bool unit_read(struct unit_scan *scan, int slot, const struct window *window, struct arena *arena,
	       struct vector *out, struct error *err)
{
	const struct file_view *view = scan->view;
	const struct slot_source *source = &view->sources[slot];
	const struct format *format = view->partition->format;
	const struct column *column = view->query->slots.items[slot];
	if (source->constant) {
		*out = source->is_row_id ? row_ids(scan, window, arena)
					 : vector_repeat(arena, column->type, source->constant,
							 window->count);
		return true;
	}
	if (scan->decoded[slot]) {
		shared_lend(scan->held, arena);
		*out = decoded_read(scan->decoded[slot], window, arena);
	} else if (!format->read_column(scan->reader, slot, window, arena, out, err)) {
		return format->untyped ? false : error_prefix(err, "column \"%s\"", column->name);
	}
	if (!source->cast)
		return !view->wanted[slot].member ||
		       nested_member_texts(arena, out, window->count, err);
	struct vector stored = vector_flatten(arena, out, window->count);
	if (source->is_unmarked_text && !values_as_text(&stored, window->count, err))
		return error_prefix(err, "column \"%s\"", column->name);
	return evaluator_run(source->cast, arena, &(struct batch){ &stored, 1, window->count }, out,
			     err);
}
