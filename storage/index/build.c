/* storage/index/build.c: gives each file of a table its summary, and then stores the definition. */
#include <unistd.h>

#include "core/data_folder.h"
#include "expr/time/calendar.h"
#include "storage/index/set.h"
#include "storage/unit.h"

struct builder {
	struct index_job *job;
	struct arena *arena;
	struct file_table files;
	struct file_query query; /* of just the column */
	struct index_column index;
	int claimed;
	struct string_list kept; /* the names of the summaries */
};

static bool add_unit(struct summary_writer *writer, struct file_view *view, int number,
		     struct error *err)
{
	struct arena arena = { .budget = view->query->budget }, scratch = arena;
	struct unit_scan *unit =
		unit_open(&arena, view, (struct unit_piece){ number, 0, 1 }, NULL, err);
	struct window window = { .size = 1 };
	struct vector values;
	bool ok = unit;
	while (ok && window.size) {
		ok = interrupt_check(view->query->interrupt, err) &&
		     unit_next(unit, &scratch, BATCH_ROWS, &window, err) &&
		     (!window.size || (unit_read(unit, 0, &window, &scratch, &values, err) &&
				       summary_add(writer, &values, window.count, err)));
		arena_reset(&scratch);
	}
	arena_release(&scratch);
	arena_release(&arena);
	return ok && summary_end_unit(writer, err);
}

bool index_summarize(struct arena *arena, const struct file_table *files,
		     const struct file_query *query, const struct index_column *index,
		     const struct partition *partition, const struct file_entry *entry,
		     const struct buffer **out, struct error *err)
{
	struct file_view *view = file_view_open(arena, files, query, partition, entry, err);
	if (!view || view->sources->reads_settings)
		return view;
	int count = view->layout->units.count;
	struct summary_writer *writer =
		summary_begin(arena, index->kind, index->column->type,
			      summary_key(arena, index, partition, entry), count);
	for (int i = 0; i < count; i++)
		if (!add_unit(writer, view, i, err))
			return file_blame(entry, err);
	*out = summary_finish(writer, err);
	return *out || file_blame(entry, err);
}

static bool has_all_postings(struct arena *arena, int file, const struct summary *summary)
{
	struct arena_mark mark = arena_mark(arena);
	for (int i = 0; i < summary->unit_count; i++) {
		for (int j = 0; j < summary->units[i].block_count; j++) {
			const struct summary_block *block = &summary->units[i].blocks[j];
			struct postings postings;
			if (block->postings_size &&
			    !summary_read_postings(arena, file, summary, block, &postings))
				return false;
			arena_rewind(arena, mark);
		}
	}
	return true;
}

/* 0 unless the summary is there and whole. */
static int64_t stored_size(struct builder *builder, struct arena *arena, const char *key,
			   const struct file_entry *entry)
{
	int file = summary_open(arena, &builder->index, key, entry);
	if (file < 0)
		return 0;
	const struct summary *summary = summary_read(arena, file, builder->index.column->type, key);
	off_t size =
		summary && has_all_postings(arena, file, summary) ? lseek(file, 0, SEEK_END) : 0;
	close(file);
	return size;
}

/* A file that changes meanwhile is left out, as it would be if it changed a moment later. */
static bool add_file(struct builder *builder, struct arena *scratch,
		     const struct partition *partition, const struct file_entry *entry,
		     struct error *err)
{
	struct index_job *job = builder->job;
	const char *key = summary_key(scratch, &builder->index, partition, entry);
	const char *name = index_file_name(builder->arena, key);
	int64_t size = job->work == INDEX_UPDATE ? stored_size(builder, scratch, key, entry) : 0;
	const struct buffer *made = NULL;
	if (!size && !job->is_full &&
	    !index_summarize(scratch, &builder->files, &builder->query, &builder->index, partition,
			     entry, &made, err))
		return error_is(err, SQLSTATE_SOURCE_TABLE_CHANGED);
	size = made ? (int64_t)made->length : size;
	bool fits = size <= job->room - job->index.bytes;
	job->is_full |= !fits;
	if (!size || !fits)
		return true;
	job->index.files++;
	job->index.bytes += size;
	LIST_PUSH(builder->arena, &builder->kept, name);
	return !made || data_folder_write(builder->claimed, name, made, err);
}

static bool add_files(struct builder *builder, struct error *err)
{
	const struct file_query *query = &builder->job->query;
	struct arena scratch = { .budget = query->budget };
	bool ok = true;
	LIST_EACH(partition, &builder->files.partitions) {
		if (!file_query_may_match(query, builder->files.stored_count, partition->values))
			continue;
		LIST_EACH(entry, &partition->files) {
			ok = ok && interrupt_check(query->interrupt, err) &&
			     add_file(builder, &scratch, partition, entry, err);
			arena_reset(&scratch);
		}
	}
	arena_release(&scratch);
	return ok;
}

static bool check_columns(const struct builder *builder, int position, struct error *err)
{
	const struct file_query *query = &builder->job->query;
	const struct table_column *columns = query->table->columns.items;
	if (position < 0)
		return error_set(err, SQLSTATE_UNDEFINED_COLUMN, "column \"%s\" does not exist",
				 builder->job->index.column);
	if (position >= builder->files.stored_count) {
		error_set(err, SQLSTATE_INVALID_OBJECT_DEFINITION,
			  "cannot index partition column \"%s\"", columns[position].name);
		return error_hint(err, "Partitions are skipped without an index.");
	}
	if (!index_check_type(columns[position].name, columns[position].type, err))
		return false;
	LIST_EACH(tested, &query->positions) {
		if (*tested < builder->files.stored_count) {
			error_set(err, SQLSTATE_INVALID_OBJECT_DEFINITION,
				  "column \"%s\" is not a partition column", columns[*tested].name);
			return error_hint(err, "The WHERE of an index chooses whole partitions.");
		}
	}
	return true;
}

static bool fill_folder(struct index_set *set, struct builder *builder, struct error *err)
{
	struct index_job *job = builder->job;
	job->index.files = job->index.bytes = 0;
	if (!index_check_exists(set, &job->index, job->work != INDEX_CREATE, err) ||
	    !add_files(builder, err))
		return false;
	index_trim(builder->claimed, &builder->kept);
	job->index.built = timestamp_now();
	return index_folder_put(&set->folder, &job->index, err);
}

static bool build(struct index_set *set, struct builder *builder, struct error *err)
{
	const struct index_job *job = builder->job;
	const struct table *table = job->query.table;
	int position = table_find_column(table, job->index.column);
	if (!set->find(set->source, builder->arena, &job->query, &builder->files, err) ||
	    !check_columns(builder, position, err))
		return false;
	builder->index =
		index_column_of(set, builder->arena, &job->index, &table->columns.items[position]);
	builder->query = (struct file_query){ table, .filter.env = job->query.filter.env,
					      .is_single_pass = true, .budget = job->query.budget,
					      .interrupt = job->query.interrupt };
	file_query_slot(builder->arena, &builder->query, position);
	builder->claimed = index_claim(&set->folder, &job->index, job->query.interrupt, err);
	if (builder->claimed < 0)
		return false;
	bool ok = fill_folder(set, builder, err);
	close(builder->claimed);
	if (!ok)
		index_folder_sweep(&set->folder);
	return ok;
}

bool index_build(struct index_set *set, struct index_job *job, struct error *err)
{
	struct arena arena = { .budget = job->query.budget };
	bool ok = build(set, &(struct builder){ job, &arena }, err);
	arena_release(&arena);
	return ok;
}
