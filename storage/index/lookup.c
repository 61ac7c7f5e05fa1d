/* storage/index/lookup.c: tries a filter on summaries.  An unreadable one rules nothing out. */
#include "storage/index/lookup.h"

#include <unistd.h>

#include "expr/eval.h"
#include "storage/index/set.h"

struct looked_up {
	struct index_column index;
	int slot;
	struct expr_list conditions; /* those that read no other column */
};

struct opened_summary {
	const struct looked_up *source;
	const struct summary *summary;
	const char *key;
	/* For postings, once they are needed: */
	struct evaluator *evaluator;
	int file;
};

struct indexed_file {
	struct arena *arena;
	const struct file_query *query;
	const struct file_entry *entry;
	struct LIST(struct opened_summary) summaries; /* all with the same units and blocks */
	const struct zone **zones;		      /* by slot */
};

static void add_index(struct index_lookup *lookup, struct arena *arena,
		      const struct index_column *index, const struct column *slot)
{
	const struct file_query *query = lookup->query;
	struct looked_up use = { *index, slot->id };
	struct column_set alone =
		column_set_of(arena, &(struct column_list){ &query->slots.items[slot->id], 1 });
	LIST_EACH(condition, &query->filter.conditions)
		if (expr_within(*condition, &alone))
			LIST_PUSH(arena, &use.conditions, *condition);
	LIST_PUSH(arena, &lookup->indexes, use);
	lookup->kinds[slot->id] = MAX(lookup->kinds[slot->id], index->kind);
}

static struct index_columns indexes_on(struct index_set *set, struct arena *arena,
				       const struct table *table)
{
	struct index_list all = index_folder_list(&set->folder, arena);
	struct index_columns own = { 0 };
	LIST_EACH(index, &all)
		LIST_EACH(column, &table->columns)
			if (index_is_on(index, table->schema, table->name, column->name))
				LIST_PUSH(arena, &own, index_column_of(set, arena, index, column));
	return own;
}

struct index_lookup *index_lookup_new(struct arena *arena, const struct file_table *files,
				      const struct file_query *query)
{
	struct index_lookup *lookup = ARENA_NEW(arena, struct index_lookup);
	*lookup = (struct index_lookup){ files->access->context->indexes, query };
	lookup->kinds = ARENA_ARRAY(arena, enum index_kind, query->slots.count);
	lookup->has_gaps = ARENA_ARRAY(arena, atomic_bool, query->slots.count);
	if (!lookup->set || !query->filter.conditions.count)
		return lookup;
	struct column_list tested = file_query_tested(arena, query);
	struct index_columns all =
		files->indexes ? *files->indexes : indexes_on(lookup->set, arena, query->table);
	for (enum index_kind kind = INDEX_BITMAP; kind; kind--)
		LIST_EACH(index, &all)
			LIST_EACH(slot, &tested)
				if (index->kind == kind &&
				    query->positions.items[(*slot)->id] >= 0 &&
				    index->column ==
					    &query->table->columns
						     .items[query->positions.items[(*slot)->id]])
					add_index(lookup, arena, index, *slot);
	return lookup;
}

static const struct summary *get_summary(struct index_set *set, struct arena *arena,
					 const struct index_column *index, const char *key,
					 const struct file_entry *entry)
{
	const struct summary *summary = memory_cache_get(&set->summaries, key, arena);
	int file = summary ? -1 : summary_open(arena, index, key, entry);
	if (file < 0)
		return summary;
	struct shared_arena *home = shared_new(NULL);
	shared_give(home, arena);
	summary = summary_read(&home->arena, file, index->column->type, key);
	close(file);
	if (summary)
		memory_cache_put(&set->summaries, key, (void *)summary, home);
	return summary;
}

static bool have_same_blocks(const struct summary *a, const struct summary *b)
{
	bool same = a->unit_count == b->unit_count;
	for (int i = 0; same && i < a->unit_count; i++)
		same = a->units[i].rows == b->units[i].rows &&
		       a->units[i].block_count == b->units[i].block_count;
	return same;
}

static bool has_slot(const struct indexed_file *file, int slot)
{
	LIST_EACH(opened, &file->summaries)
		if (opened->source->slot == slot)
			return true;
	return false;
}

struct indexed_file *indexed_file_open(struct arena *arena, struct index_lookup *lookup,
				       const struct partition *partition,
				       const struct file_entry *entry)
{
	struct indexed_file file = { arena, lookup->query, entry };
	LIST_EACH(use, &lookup->indexes) {
		if (has_slot(&file, use->slot))
			continue;
		const char *key = summary_key(arena, &use->index, partition, entry);
		const struct summary *summary =
			get_summary(lookup->set, arena, &use->index, key, entry);
		if (!summary)
			lookup->has_gaps[use->slot] = true;
		else if (!file.summaries.count ||
			 have_same_blocks(summary, file.summaries.items->summary))
			LIST_PUSH(arena, &file.summaries,
				  (struct opened_summary){ use, summary, key });
	}
	if (!file.summaries.count)
		return NULL;
	file.zones = ARENA_ARRAY(arena, const struct zone *, file.query->slots.count);
	return arena_copy(arena, &file, sizeof(file));
}

static bool block_may_pass(struct indexed_file *file, int unit, int block)
{
	LIST_EACH(opened, &file->summaries)
		file->zones[opened->source->slot] =
			&opened->summary->units[unit].blocks[block].zone;
	return zones_may_pass(&file->query->filter, file->zones);
}

bool indexed_file_may_match(struct indexed_file *file)
{
	const struct summary *summary = file->summaries.items->summary;
	for (int i = 0; i < summary->unit_count; i++)
		for (int j = 0; j < summary->units[i].block_count; j++)
			if (block_may_pass(file, i, j))
				return true;
	return false;
}

static void close_file(void *file)
{
	if (*(int *)file >= 0)
		close(*(int *)file);
}

static bool open_postings(struct indexed_file *file, struct opened_summary *opened)
{
	const struct looked_up *source = opened->source;
	if (opened->evaluator)
		return true;
	struct column_list *column = ARENA_NEW(file->arena, struct column_list);
	struct error ignored;
	LIST_PUSH(file->arena, column, file->query->slots.items[source->slot]);
	opened->evaluator =
		evaluator_new(file->arena, file->query->filter.env, column,
			      source->conditions.items, source->conditions.count, &ignored);
	if (!opened->evaluator)
		return false;
	opened->file = summary_open(file->arena, &source->index, opened->key, file->entry);
	arena_defer(file->arena, close_file, &opened->file);
	return true;
}

/* NULL for all.  A condition may fail on a value that another keeps from it in a scan. */
static roaring_bitmap_t *posted_rows(struct indexed_file *file, struct arena *scratch,
				     struct opened_summary *opened, int unit, int number)
{
	const struct summary_block *block = &opened->summary->units[unit].blocks[number];
	struct postings postings;
	uint32_t chosen[MAX_POSTED_VALUES];
	size_t count;
	struct error ignored;
	if (!block->postings_size || !opened->source->conditions.count ||
	    !open_postings(file, opened) ||
	    !summary_read_postings(scratch, opened->file, opened->summary, block, &postings) ||
	    !evaluator_select(opened->evaluator, scratch,
			      &(struct batch){ &postings.values, 1, postings.count }, chosen,
			      &count, &ignored) ||
	    count == postings.count)
		return NULL;
	return postings_rows(scratch, &postings, chosen, count);
}

struct marker {
	struct row_marks *marks;
	int64_t first, end;
};

static bool mark_row(uint32_t row, void *context)
{
	const struct marker *marker = context;
	if (marker->first + row < marker->end)
		row_marks_add(marker->marks, marker->first + row, marker->first + row + 1);
	return true;
}

/* Where most rows pass, it is quicker to read all. */
static void mark_block(struct indexed_file *file, struct arena *scratch, int unit, int block,
		       struct row_marks *marks)
{
	int64_t first = (int64_t)block * BLOCK_ROWS, end = MIN(first + BLOCK_ROWS, marks->rows);
	roaring_bitmap_t *rows = NULL;
	LIST_EACH(opened, &file->summaries) {
		roaring_bitmap_t *own = posted_rows(file, scratch, opened, unit, block);
		if (rows && own)
			roaring_bitmap_and_inplace(rows, own);
		rows = rows ? rows : own;
	}
	if (rows && (int64_t)roaring_bitmap_get_cardinality(rows) <= (end - first) / 2)
		roaring_iterate(rows, mark_row, &(struct marker){ marks, first, end });
	else
		row_marks_add(marks, first, end);
}

const struct row_marks *indexed_file_marks(struct indexed_file *file, struct arena *arena,
					   const struct file_layout *layout, int unit)
{
	const struct summary *summary = file->summaries.items->summary;
	int64_t rows = layout->units.items[unit].rows;
	if (summary->unit_count != layout->units.count ||
	    (rows != ROWS_UNKNOWN && rows != summary->units[unit].rows))
		return NULL;
	struct row_marks *marks = row_marks_new(arena, summary->units[unit].rows);
	struct arena_mark mark = arena_mark(arena);
	for (int block = 0; block < summary->units[unit].block_count; block++) {
		if (block_may_pass(file, unit, block))
			mark_block(file, arena, unit, block, marks);
		arena_rewind(arena, mark);
	}
	return marks->count == marks->rows ? NULL : marks;
}
