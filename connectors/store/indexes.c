/*
 * connectors/store/indexes.c: the indexes of storage/index, on a store.  Their definitions are part
 * of their tables, and their summaries are companions of the segments.
 */
#include "connectors/store/store.h"
#include "storage/index/advice.h"

#define TAG_PREFIX "index-"
/* A smaller segment is read as quickly as its summary would be, and is merged soon. */
#define LEAST_INDEXED_ROWS BATCH_ROWS

static const char *tag_of(struct arena *arena, const struct stored_index *index)
{
	return arena_printf(arena, TAG_PREFIX "%d-%s", index->column, index_kind_name(index->kind));
}

bool summary_is_stale(struct arena *arena, const struct stored_table *table, const char *tag)
{
	struct stored_indexes indexes = table_indexes(arena, table);
	LIST_EACH(index, &indexes)
		if (!strcmp(tag_of(arena, index), tag))
			return false;
	return !strncmp(tag, TAG_PREFIX, strlen(TAG_PREFIX));
}

/* With no column if the description lacks it.  Its key has no name, so it outlasts a rename. */
static struct index_column column_of(struct arena *arena, const struct store *store,
				     const struct stored_table *table,
				     const struct table *described,
				     const struct stored_index *index)
{
	struct type type = table->columns.items[index->column].type;
	const char *tag = tag_of(arena, index);
	struct index_column own = {
		index->kind, NULL, store_path(arena, store, table->folder),
		arena_printf(arena, "%s %u %d", tag, type_oid(type), type.modifier), tag
	};
	LIST_EACH(column, &described->columns)
		if (described_column(column) == index->column)
			own.column = column;
	return own;
}

const struct index_columns *store_index_columns(struct arena *arena, struct store *store,
						const struct stored_table *table,
						const struct table *described)
{
	struct index_columns *columns = ARENA_NEW(arena, struct index_columns);
	struct stored_indexes indexes = table_indexes(arena, table);
	LIST_EACH(index, &indexes)
		LIST_PUSH(arena, columns, column_of(arena, store, table, described, index));
	return columns;
}

static bool write_summary(struct arena *arena, struct store *store,
			  const struct stored_table *table, const struct segment *segment,
			  const struct stored_index *index, const struct read_options *work,
			  struct error *err)
{
	const struct table *described = store_describe(arena, table);
	struct index_column column = column_of(arena, store, table, described, index);
	struct file_table files =
		segment_files(arena, store, table, described, segment, work->interrupt);
	const struct partition *partition = files.partitions.items;
	struct file_query query = store_query(described, work);
	const struct buffer *summary = NULL;
	file_query_slot(arena, &query, (int)(column.column - described->columns.items));
	if (!index_summarize(arena, &files, &query, &column, partition, partition->files.items,
			     &summary, err))
		return false;
	if (!summary)
		return true;
	struct new_file *file =
		new_file_open(arena, store, table->folder, segment->id, column.tag, err);
	struct buffer bytes = *summary;
	return file && output_flush(&(struct output){ new_file_descriptor(file) }, &bytes, err) &&
	       new_file_keep(file, err);
}

static bool summarize(struct store *store, const struct stored_table *table,
		      const struct segment *segment, const struct stored_index *index, bool anew,
		      const struct read_options *work, struct error *err)
{
	struct arena arena = { .budget = work->budget };
	struct file_entry entry;
	bool ok = segment->rows < LEAST_INDEXED_ROWS ||
		  stored_column_place(table, index->column, segment->shape) < 0 ||
		  (!anew &&
		   segment_entry(&arena, store, table, segment, tag_of(&arena, index), &entry)) ||
		  write_summary(&arena, store, table, segment, index, work, err);
	arena_release(&arena);
	return ok;
}

bool segment_index(struct store *store, const struct stored_table *table,
		   const struct segment *segment, const struct read_options *work,
		   struct error *err)
{
	struct arena arena = { 0 };
	struct stored_indexes indexes = table_indexes(&arena, table);
	bool ok = true;
	LIST_EACH(index, &indexes)
		ok = ok && summarize(store, table, segment, index, false, work, err);
	arena_release(&arena);
	return ok;
}

static struct store_source *source_of(struct index_keeper *keeper)
{
	return CONTAINER_OF(keeper, struct store_source, keeper);
}

static struct index_definition definition_of(struct arena *scratch, const struct store *store,
					     const struct stored_table *table,
					     const struct stored_index *index)
{
	struct index_definition definition = {
		table->schema, index->name,
		table->name,   table->columns.items[index->column].name,
		index->kind,   .owner = index->owner
	};
	struct file_entry entry;
	LIST_EACH(segment, &table->segments) {
		if (segment_entry(scratch, store, table, segment, tag_of(scratch, index), &entry)) {
			definition.files++;
			definition.bytes += (int64_t)entry.size;
		}
	}
	return definition;
}

static struct index_list list(struct index_keeper *keeper, struct arena *arena)
{
	struct store_source *source = source_of(keeper);
	struct arena scratch = { 0 };
	struct index_list all = { 0 };
	struct error ignored;
	const struct store_state *state = source_snapshot(source, &scratch, &ignored);
	for (int i = 0; state && i < state->tables.count; i++) {
		const struct stored_table *table = state->tables.items[i];
		struct stored_indexes indexes = table_indexes(&scratch, table);
		LIST_EACH(index, &indexes) {
			struct index_definition own =
				definition_of(&scratch, source->store, table, index);
			LIST_PUSH(arena, &all, index_copy(arena, &own));
		}
	}
	arena_release(&scratch);
	return all;
}

static struct usage_list usage(struct index_keeper *keeper, struct arena *arena)
{
	return advisor_list(source_of(keeper)->store->files.indexes->advisor, arena);
}

/* The edit that would add it. */
static bool locate(struct store_source *source, struct arena *arena,
		   const struct index_definition *index, struct edit *out, struct error *err)
{
	const struct store_state *state = source_snapshot(source, arena, err);
	const struct stored_table *table = state_table_get(state, index->schema, index->table, err);
	int column = table ? stored_column_get(table, index->column, err) : -1;
	*out = (struct edit){ EDIT_ADD_INDEX, table,
			      .index = { index->name, index->owner, column, index->kind } };
	return column >= 0 && index_check_column(&table->columns.items[column], err);
}

static bool add(struct store_source *source, struct arena *arena,
		const struct index_request *request, struct error *err)
{
	struct read_options work = { .budget = request->budget,
				     .interrupt = request->env->interrupt };
	struct edit edit;
	if (request->index.predicate)
		return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
				 "an index on a table of a store cannot have a WHERE");
	if (!locate(source, arena, &request->index, &edit, err))
		return false;
	LIST_EACH(segment, &edit.table->segments)
		if (!summarize(source->store, edit.table, segment, &edit.index,
			       request->work == INDEX_REBUILD, &work, err))
			return false;
	return request->work != INDEX_CREATE || source_edit(source, &edit, work.interrupt, err);
}

static bool build(struct index_keeper *keeper, const struct index_request *request,
		  struct error *err)
{
	struct arena arena = { 0 };
	bool ok = add(source_of(keeper), &arena, request, err);
	arena_release(&arena);
	return ok;
}

/* A branch may have taken back by itself what a transaction undoes, so that is no error. */
static bool set_presence(struct store_source *source, const struct index_definition *index,
			 bool is_wanted, struct interrupt *interrupt, struct error *err)
{
	struct arena arena = { 0 };
	const struct store_state *state = source_snapshot(source, &arena, err);
	struct edit edit = { EDIT_DROP_INDEX };
	bool ok = state;
	if (ok)
		edit.table =
			state_find_index(state, &arena, index->schema, index->name, &edit.index);
	if (ok && is_wanted == !edit.table && state_table_named(state, index->schema, index->table))
		ok = (!is_wanted || locate(source, &arena, index, &edit, err)) &&
		     source_edit(source, &edit, interrupt, err);
	arena_release(&arena);
	return ok;
}

static bool drop(struct index_keeper *keeper, const struct index_definition *index,
		 struct interrupt *interrupt, struct error *err)
{
	return set_presence(source_of(keeper), index, false, interrupt, err);
}

static bool restore(struct index_keeper *keeper, const struct index_definition *index,
		    struct error *err)
{
	return set_presence(source_of(keeper), index, true, NULL, err);
}

static void sweep(struct index_keeper *keeper)
{
	upkeep_wake(source_of(keeper)->store->upkeep, true);
}

const struct index_keeper store_keeper = { list, usage, build, drop, restore, sweep };
