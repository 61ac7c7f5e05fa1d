/* connectors/store/rollup_write.c: aggregates one segment into the file of one rollup. */
#include "connectors/store/rollup.h"
#include "engine/group_table.h"
#include "expr/aggregate/aggregate.h"
#include "expr/eval.h"

/*
 * The groups' keys are the dimensions and then a number, which is 0 unless rows are kept apart.  A
 * segment's groups always fit in memory, as its rows did.
 */
struct grouping {
	struct arena arena, scratch;
	const struct rollup *rollup;
	bool keeps_apart; /* each row is a group of its own */
	struct file_query query;
	struct evaluator *evaluator; /* gives each dimension, and each measure's argument */
	struct LIST(struct aggregate_call) calls;
	struct group_shape shape;
	struct group_table *groups;
};

static void add_call(struct grouping *grouping, const struct expr *call, size_t *align)
{
	LIST_PUSH(&grouping->arena, &grouping->calls,
		  (struct aggregate_call){
			  call->function, call->type, call->arg_count ? &call->args[0]->type : NULL,
			  call->arg_count,
			  .offset = aggregate_place(call->function, &grouping->shape.block_size,
						    align),
			  .env = grouping->query.filter.env, .arena = &grouping->arena,
			  .scratch = &grouping->scratch });
}

static bool prepare(struct grouping *grouping, struct error *err)
{
	struct arena *arena = &grouping->arena;
	const struct rollup *rollup = grouping->rollup;
	struct group_shape *shape = &grouping->shape;
	struct column_list sources = { 0 };
	struct expr_list inputs = { 0 };
	size_t align = 8;
	shape->types = ARENA_ARRAY(arena, struct type, rollup->dimension_count + 1);
	LIST_EACH(part, &rollup->parts) {
		struct expr *input = part->value;
		if (inputs.count < rollup->dimension_count) {
			shape->types[shape->width++] = input->type;
		} else {
			add_call(grouping, input, &align);
			input = input->arg_count ? input->args[0] : expr_bool(arena, true);
		}
		LIST_PUSH(arena, &inputs, input);
		if (!part->source || column_list_find(&sources, part->source) >= 0)
			continue;
		LIST_PUSH(arena, &sources, part->source);
		LIST_PUSH(arena, &grouping->query.outputs,
			  file_query_slot(arena, &grouping->query, part->source->id));
	}
	shape->types[shape->width++] = type_of(TYPE_INT8);
	shape->key_count = shape->width;
	shape->block_size = (shape->block_size + align - 1) / align * align;
	grouping->groups = group_table_new(arena, shape);
	return (grouping->evaluator = evaluator_new(arena, grouping->query.filter.env, &sources,
						    inputs.items, inputs.count, err));
}

static struct batch keys_of(struct grouping *grouping, const struct vector *inputs, size_t count)
{
	int width = grouping->shape.width;
	struct batch keys = { arena_copy(&grouping->scratch, inputs, sizeof(*inputs) * width),
			      width, count };
	keys.columns[width - 1] = vector_new(&grouping->scratch, type_of(TYPE_INT8), count);
	int64_t *numbers = keys.columns[width - 1].values;
	for (size_t row = 0; row < count; row++)
		numbers[row] =
			grouping->keeps_apart ? (int64_t)(grouping->groups->rows->count + row) : 0;
	return keys;
}

static bool add_rows(void *context, const struct batch *batch, struct error *err)
{
	struct grouping *grouping = context;
	struct arena *scratch = &grouping->scratch;
	arena_reset(scratch);
	struct vector *inputs = ARENA_ARRAY(scratch, struct vector, grouping->rollup->parts.count);
	if (!evaluator_run(grouping->evaluator, scratch, batch, inputs, err))
		return false;
	struct batch keys = keys_of(grouping, inputs, batch->count);
	const uint32_t *groups = group_table_find(grouping->groups, scratch, &keys, err);
	if (!groups)
		return false;
	char **blocks = group_table_blocks(grouping->groups, scratch, groups, batch->count);
	const struct vector *arg = inputs + grouping->rollup->dimension_count;
	LIST_EACH(call, &grouping->calls)
		if (!aggregate_update(call, arg++, batch->count, blocks, err))
			return false;
	return budget_check(scratch->budget, err);
}

static bool write_groups(struct grouping *grouping, size_t first, struct parquet_writer *parquet,
			 struct error *err)
{
	struct arena *scratch = &grouping->scratch;
	const struct rollup *rollup = grouping->rollup;
	size_t count = MIN(grouping->groups->rows->count - first, BATCH_ROWS);
	arena_reset(scratch);
	uint32_t *groups = ARENA_ARRAY(scratch, uint32_t, count);
	for (size_t i = 0; i < count; i++)
		groups[i] = (uint32_t)(first + i);
	char **blocks = group_table_blocks(grouping->groups, scratch, groups, count);
	struct batch rows = { ARENA_ARRAY(scratch, struct vector, rollup->parts.count),
			      rollup->dimension_count, count };
	memcpy(rows.columns,
	       batch_store_view(scratch, grouping->groups->rows, first, count).columns,
	       sizeof(struct vector) * rows.width);
	LIST_EACH(call, &grouping->calls)
		if (!aggregate_finish(call, blocks, count, &rows.columns[rows.width++], err))
			return false;
	return parquet_writer_add(parquet, &rows, err);
}

static bool write_file(struct grouping *grouping, struct new_file *file, struct error *err)
{
	struct LIST(struct parquet_column) columns = { 0 };
	/* Numbered, since two measures may have one name. */
	LIST_EACH(column, &grouping->rollup->child.columns)
		LIST_PUSH(&grouping->arena, &columns,
			  (struct parquet_column){ arena_printf(&grouping->arena, "%d %s",
								columns.count + 1, column->name),
						   column->type });
	struct parquet_writer *parquet =
		parquet_writer_open(new_file_descriptor(file), columns.items, columns.count,
				    grouping->arena.budget, err);
	bool ok = parquet;
	for (size_t first = 0; ok && first < grouping->groups->rows->count; first += BATCH_ROWS)
		ok = write_groups(grouping, first, parquet, err);
	ok = ok && parquet_writer_finish(parquet, err) && new_file_keep(file, err);
	parquet_writer_free(parquet);
	return ok;
}

bool rollup_write(struct store *store, const struct stored_table *table,
		  const struct segment *segment, const struct rollup *rollup, const char *tag,
		  const struct read_options *work, struct error *err)
{
	/* A sum that overflows is left to the queries that ask for it, so only they fail. */
	for (bool keeps_apart = false;; keeps_apart = true) {
		struct grouping grouping = { { .budget = work->budget },
					     { .budget = work->budget },
					     rollup,
					     keeps_apart,
					     store_query(rollup->parent, work) };
		struct file_table files = segment_files(&grouping.arena, store, table,
							rollup->parent, segment, work->interrupt);
		struct new_file *file =
			new_file_open(&grouping.arena, store, table->folder, segment->id, tag, err);
		bool ok = file && prepare(&grouping, err) &&
			  file_table_read(&files, &grouping.query, add_rows, &grouping, err) &&
			  write_file(&grouping, file, err);
		arena_release(&grouping.scratch);
		arena_release(&grouping.arena);
		if (ok || keeps_apart ||
		    !(error_is(err, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE) ||
		      error_is(err, SQLSTATE_DATETIME_FIELD_OVERFLOW)))
			return ok || error_prefix(err, "rollup \"%s\"", rollup->name);
	}
}
