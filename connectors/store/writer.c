/* connectors/store/writer.c: the calls of catalog/write.h, which make files and then one edit. */
#include "connectors/store/rollup.h"

struct store_writer {
	struct writer base;
	struct arena arena;
	const struct write_request *request;
	struct store_source *source;
	int64_t generation;
	struct edit edit;
	struct segment_writer *segments;
	int *inputs; /* for each column of the table: where batches have it, or -1 */
	struct deletion *deletion;
};

/* Fails if another table has taken the name since it was described. */
static const struct stored_table *find_table(const struct store_state *state,
					     const struct table *table, struct error *err)
{
	const struct stored_table *stored = state_table_get(state, table->schema, table->name, err);
	if (!stored || !table->native || described_table(state, table) == stored)
		return stored;
	store_table_changed(table, err);
	return NULL;
}

/* Takes the edit's table as it is now.  Its files stay for as long as what `arena` now holds. */
static bool renew_table(struct store_source *source, struct arena *arena, struct edit *edit,
			struct error *err)
{
	const struct store_state *state = source_snapshot(source, arena, err);
	if (!state)
		return false;
	const struct stored_table *table = state_table(state, edit->table->id);
	if (!table)
		return stored_table_missing(edit->table->name, err);
	edit->table = table;
	return true;
}

/* Its files stay only for an edit that removes segments, which also gets the table's claim. */
static bool open_table(struct store_source *source, struct arena *arena, const struct table *table,
		       bool removes, struct interrupt *interrupt, struct edit *edit,
		       int64_t *generation, struct error *err)
{
	struct arena scratch = { 0 };
	const struct store_state *state = source_snapshot(source, &scratch, err);
	if ((edit->table = find_table(state, table, err))) {
		shared_lend(edit->table->home, arena);
		*generation = state->generation;
	}
	arena_release(&scratch);
	if (!edit->table || !removes)
		return edit->table;
	return source_claim_table(source, edit->table->id, arena, interrupt, err) &&
	       renew_table(source, arena, edit, err);
}

static bool define_table(struct store_writer *writer, const struct store_state *state,
			 struct error *err)
{
	const struct write_request *request = writer->request;
	const struct table *wanted = request->table;
	struct stored_table *table = stored_table_new();
	struct arena *home = &table->home->arena;
	shared_give(table->home, &writer->arena);
	table->schema = arena_strdup(home, wanted->schema);
	table->name = arena_strdup(home, wanted->name);
	if (!state_check_free(state, table->schema, table->name, err))
		return false;
	if (!wanted->columns.count)
		return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
				 "a table of a store needs at least one column");
	LIST_EACH(column, &wanted->columns)
		if (!stored_column_add(
			    table,
			    (struct stored_column){ column->name, column->type, column->not_null },
			    err))
			return false;
	if (!options_apply(table, &request->options, err) ||
	    !(table->id = store_new_id(writer->source->store, request->work.interrupt, err)))
		return false;
	table->folder = folder_choose(home, state, table);
	writer->edit = (struct edit){ EDIT_CREATE, table };
	writer->generation = state->generation;
	return true;
}

static bool create_table(struct store_writer *writer, struct error *err)
{
	struct arena scratch = { 0 };
	const struct store_state *state = source_snapshot(writer->source, &scratch, err);
	bool ok = state && define_table(writer, state, err);
	arena_release(&scratch);
	return ok;
}

/* A column that was renamed since the statement was bound still takes its values. */
static bool match_columns(struct store_writer *writer, const struct stored_table *table,
			  struct error *err)
{
	const struct write_request *request = writer->request;
	const struct table *described = request->table;
	bool is_same = writer->edit.kind != EDIT_CREATE && described->native;
	writer->inputs = arena_alloc(&writer->arena, sizeof(int) * table->columns.count);
	memset(writer->inputs, -1, sizeof(int) * table->columns.count);
	for (int i = 0; i < request->columns.count; i++) {
		const struct table_column *given =
			&described->columns.items[request->columns.items[i]];
		int column =
			is_same ? described_column(given) : stored_column_find(table, given->name);
		if (column < 0 || stored_column_place(table, column, table->shape) < 0 ||
		    !type_equal(table->columns.items[column].type, given->type))
			return store_table_changed(described, err);
		writer->inputs[column] = i;
	}
	return true;
}

static void open_segments(struct store_writer *writer)
{
	writer->segments =
		segment_writer_new(&writer->arena, writer->source->store, writer->edit.table,
				   writer->generation, &writer->request->work, &writer->edit.added);
}

static bool start(struct store_writer *writer, struct error *err)
{
	const struct write_request *request = writer->request;
	struct edit *edit = &writer->edit;
	if (request->kind == WRITE_CREATE
		    ? !create_table(writer, err)
		    : !open_table(writer->source, &writer->arena, request->table,
				  request->kind != WRITE_APPEND, request->work.interrupt, edit,
				  &writer->generation, err))
		return false;
	if (request->kind == WRITE_DELETE) {
		writer->deletion = deletion_new(&writer->arena);
		return true;
	}
	if (request->kind == WRITE_REPLACE)
		edit->removed = edit->table->segments;
	open_segments(writer);
	return match_columns(writer, edit->table, err);
}

static bool end_write(struct writer *base, bool commit, struct error *err);

static struct writer *begin_write(struct source *source, const struct write_request *request,
				  struct error *err)
{
	struct arena arena = { .budget = request->work.budget };
	struct store_writer *writer = ARENA_NEW(&arena, struct store_writer);
	*writer = (struct store_writer){ { source }, arena, request, store_source_of(source) };
	if (start(writer, err))
		return &writer->base;
	end_write(&writer->base, false, err);
	return NULL;
}

static bool check_not_null(const struct stored_table *table, const struct stored_column *column,
			   const struct vector *vector, size_t count, struct error *err)
{
	for (size_t row = 0; column->not_null && vector->nulls && row < count; row++)
		if (vector_is_null(vector, row))
			return error_set(err, SQLSTATE_NOT_NULL_VIOLATION,
					 "null value in column \"%s\" of relation \"%s\" violates "
					 "not-null constraint",
					 column->name, table->name);
	return true;
}

static bool add_rows(struct store_writer *writer, struct arena *scratch, const struct batch *batch,
		     struct error *err)
{
	const struct stored_table *table = writer->edit.table;
	struct batch whole = { ARENA_ARRAY(scratch, struct vector, table->columns.count), 0,
			       batch->count };
	LIST_EACH(column, &table->columns) {
		int input = writer->inputs[column - table->columns.items];
		if (column->dropped)
			continue;
		struct vector *vector = &whole.columns[whole.width++];
		*vector = input < 0 ? vector_repeat(scratch, column->type, &VALUE_NULL, whole.count)
				    : batch->columns[input];
		if (!check_not_null(table, column, vector, whole.count, err))
			return false;
	}
	return segment_writer_add(writer->segments, &whole, err);
}

static bool add_batch(struct writer *base, const struct batch *batch, struct error *err)
{
	struct store_writer *writer = CONTAINER_OF(base, struct store_writer, base);
	if (writer->deletion)
		return deletion_add(writer->deletion, batch, err);
	struct arena scratch = { .budget = writer->arena.budget };
	bool ok = !batch->count || add_rows(writer, &scratch, batch, err);
	arena_release(&scratch);
	return ok;
}

/* Hands over an edit whose files are `ready`, or else discards those, and releases the arena. */
static bool conclude(struct store_source *source, struct arena arena, const struct edit *edit,
		     bool is_ready, struct interrupt *interrupt, struct error *err)
{
	bool is_empty = edit->kind == EDIT_ROWS && !edit->added.count && !edit->removed.count &&
			!edit->options.count && !edit->expected.count;
	bool ok = is_ready && (is_empty || source_edit(source, edit, interrupt, err));
	if (!is_ready)
		garbage_discard(source->store, edit, 1);
	bool has_garbage = !ok || edit->removed.count || edit->kind == EDIT_CHANGE;
	arena_release(&arena);
	if (has_garbage)
		garbage_collect_now(source->store);
	return ok;
}

/* The scan may have begun late, and found rows and columns that came after the claim. */
static bool finish_deletion(struct store_writer *writer, struct error *err)
{
	if (!renew_table(writer->source, &writer->arena, &writer->edit, err))
		return false;
	open_segments(writer);
	return deletion_rewrite(writer->deletion, writer->source->store, writer->segments,
				&writer->request->work, &writer->edit, err);
}

static bool end_write(struct writer *base, bool commit, struct error *err)
{
	struct store_writer *writer = CONTAINER_OF(base, struct store_writer, base);
	const struct write_request *request = writer->request;
	struct edit *edit = &writer->edit;
	edit->options = request->options;
	edit->expected = request->expected;
	bool is_ready = commit && (writer->deletion ? finish_deletion(writer, err)
						    : segment_writer_finish(writer->segments, err));
	return conclude(writer->source, writer->arena, edit, is_ready, request->work.interrupt,
			err) ||
	       !commit;
}

static bool change_table(struct source *base, const struct table_change *change, struct error *err)
{
	struct store_source *source = store_source_of(base);
	struct arena arena = { .budget = change->work.budget };
	bool compacts = change->kind == CHANGE_COMPACT;
	int64_t generation = 0;
	struct edit edit = {
		compacts ? EDIT_ROWS : EDIT_CHANGE,
		.options = change->options,
		.change = change->kind,
		.name = change->name,
		.column = { change->column.name, change->column.type, change->column.not_null },
	};
	bool ok = !change->table || open_table(source, &arena, change->table, compacts,
					       change->work.interrupt, &edit, &generation, err);
	if (ok && compacts && edit.table) {
		edit.removed = edit.table->segments;
		ok = segments_rewrite(source->store, &arena, &edit, generation, &change->work, err);
	}
	if (ok && change->kind == CHANGE_OPTIONS)
		ok = rollups_prepare(source, change, err);
	return conclude(source, arena, &edit, ok, change->work.interrupt, err);
}

const struct write_calls store_writes = {
	.is_own = true,
	.kinds = 1 << WRITE_APPEND | 1 << WRITE_CREATE | 1 << WRITE_REPLACE | 1 << WRITE_DELETE,
	.begin = begin_write,
	.add = add_batch,
	.end = end_write,
	.change = change_table,
	.branch = branch_open,
	.freeze = branch_freeze,
	.merge = branch_merge,
	.mark = branch_mark,
	.rewind = branch_rewind,
	.list_files = store_list_files,
	.open_private = private_open,
	.sweep_private = private_sweep,
};
