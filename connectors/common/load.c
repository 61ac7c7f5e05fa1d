/* connectors/common/load.c: takes a load through its steps, and holds its rows back if need be. */
#include "connectors/common/load.h"

#include "core/spill_batch.h"
#include "pushdown/dialect.h"

/* Rows that are held back go to disk past this size. */
#define MAX_HELD_BYTES ((size_t)1 << 20)

struct load_writer {
	struct writer base;
	struct sql_source *source;
	const struct load_calls *calls;
	struct interrupt *interrupt;
	struct load load;
	struct connection *connection; /* NULL until the load is open */
	bool waits;		       /* for the statement's end, before it opens */
	bool has_opened;
	int *scales; /* by column, the least so far or -1; NULL if no column needs it */
	struct LIST(struct batch) held;
	struct LIST(struct spilled_batch) spilled; /* the batches after those */
	struct spill spill;
	struct arena arena; /* holds this struct too */
};

static const char *quoted(struct load_writer *writer, const char *name)
{
	return sql_quote_name(&writer->arena, writer->source->dialect->quote, name);
}

static struct load_writer *writer_new(struct source *source, enum load_kind kind,
				      const struct table *table, const struct read_options *work)
{
	struct arena arena = { .budget = work->budget };
	struct load_writer *writer = ARENA_NEW(&arena, struct load_writer);
	writer->arena = arena;
	writer->base.source = source;
	writer->source = sql_source_of(source);
	writer->calls = writer->source->driver->loads;
	writer->interrupt = work->interrupt;
	writer->load = (struct load){
		.kind = kind,
		.table = table,
		.comment = sql_tag_comment(&writer->arena, work->tag, false),
		.target = sql_table_name(&writer->arena, writer->source->dialect->quote, table),
		.state = arena_alloc(&writer->arena, writer->calls->state_size),
		.arena = &writer->arena,
		.scratch.budget = work->budget,
	};
	spill_init(&writer->spill, NULL);
	return writer;
}

static void writer_free(struct load_writer *writer)
{
	struct arena arena = writer->arena;
	spill_release(&writer->spill);
	arena_release(&writer->load.scratch);
	arena_release(&arena);
}

static bool has_free_scale(struct type type)
{
	return type.id == TYPE_NUMERIC && type.modifier < 0;
}

/* Such a table can be defined only when all of its rows are known. */
static void watch_scales(struct load_writer *writer)
{
	const struct table *table = writer->load.table;
	LIST_EACH(column, &table->columns)
		writer->waits |= has_free_scale(column->type);
	if (!writer->waits)
		return;
	writer->scales = ARENA_ARRAY(&writer->arena, int, table->columns.count);
	for (int i = 0; i < table->columns.count; i++)
		writer->scales[i] = -1;
}

/* A new table's batches have all of its columns. */
static void measure_scales(struct load_writer *writer, const struct batch *batch)
{
	for (int i = 0; i < batch->width; i++) {
		if (!has_free_scale(writer->load.columns.items[i]->type))
			continue;
		for (size_t row = 0; row < batch->count; row++) {
			struct value value = vector_get(&batch->columns[i], row);
			int *least = &writer->scales[i];
			if (!value.null && !value.numeric.kind &&
			    (*least < 0 || value.numeric.scale < *least))
				*least = value.numeric.scale;
		}
	}
}

/* Gives the load a copy of the new table, whose columns have the source's types. */
static bool define_table(struct load_writer *writer, struct error *err)
{
	struct arena *arena = &writer->arena;
	struct table *table = arena_copy(arena, writer->load.table, sizeof(*table));
	if (!table->columns.count && !writer->calls->takes_no_columns)
		return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
				 "a table of this source needs a column");
	LIST_DETACH(arena, &table->columns);
	LIST_EACH(column, &table->columns) {
		column->traits = 0;
		column->native_type = writer->calls->spell_type(arena, table, column->type);
		if (!column->native_type) {
			error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
				  "the source has no type for column \"%s\" of type %s",
				  column->name, type_format(arena, column->type));
			return error_hint(err, "Cast the column to text.");
		}
	}
	writer->load.table = table;
	if (writer->calls->spell_rest)
		watch_scales(writer);
	return true;
}

static const char *spell_definitions(struct load_writer *writer)
{
	const struct table *table = writer->load.table;
	struct buffer sql = { 0 };
	for (int i = 0; i < table->columns.count; i++) {
		const struct table_column *column = &table->columns.items[i];
		int scale = writer->scales ? writer->scales[i] : -1;
		buffer_printf(&sql, "%s%s %s%s", i ? ", " : "", quoted(writer, column->name),
			      column->native_type, column->not_null ? " NOT NULL" : "");
		if (writer->calls->spell_rest)
			buffer_puts(&sql, writer->calls->spell_rest(&writer->arena, column, scale));
	}
	return buffer_finish(&sql, &writer->arena);
}

static void list_columns(struct load_writer *writer, const struct int_list *positions)
{
	struct load *load = &writer->load;
	struct buffer sql = { 0 };
	LIST_EACH(position, positions) {
		const struct table_column *column = &load->table->columns.items[*position];
		LIST_PUSH(load->arena, &load->columns, column);
		buffer_printf(&sql, "%s%s", sql.length ? ", " : "", quoted(writer, column->name));
	}
	load->column_list = buffer_finish(&sql, load->arena);
}

static struct writer *begin_write(struct source *source, const struct write_request *request,
				  struct error *err)
{
	if (request->options.count) {
		error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "unrecognized parameter \"%s\"",
			  request->options.items[0].name);
		return NULL;
	}
	bool creates = request->kind == WRITE_CREATE;
	struct load_writer *writer = writer_new(source, creates ? LOAD_CREATE : LOAD_APPEND,
						request->table, &request->work);
	if (creates && !define_table(writer, err)) {
		writer_free(writer);
		return NULL;
	}
	list_columns(writer, &request->columns);
	return &writer->base;
}

typedef bool load_step(struct connection *connection, struct load *load, struct error *err);

static bool take_step(struct load_writer *writer, load_step *step, struct interrupt *interrupt,
		      struct error *err)
{
	struct guard guard;
	bool ok = guard_enter(&guard, writer->source, writer->connection, interrupt, err) &&
		  step(writer->connection, &writer->load, err);
	return guard_leave(&guard, ok, err);
}

static bool send_batch(struct load_writer *writer, const struct batch *batch, struct error *err)
{
	struct load *load = &writer->load;
	struct batch flat = *batch;
	flat.columns = ARENA_ARRAY(&load->scratch, struct vector, flat.width);
	for (int i = 0; i < flat.width; i++)
		flat.columns[i] = vector_flatten(&load->scratch, &batch->columns[i], flat.count);
	struct guard guard;
	bool ok = guard_enter(&guard, writer->source, writer->connection, writer->interrupt, err) &&
		  writer->calls->send(writer->connection, load, &flat, err);
	arena_reset(&load->scratch);
	return guard_leave(&guard, ok, err);
}

static bool hold_batch(struct load_writer *writer, const struct batch *batch, struct error *err)
{
	struct arena *arena = &writer->arena;
	if (arena->size < MAX_HELD_BYTES && !writer->spilled.count) {
		LIST_PUSH(arena, &writer->held, batch_clone(arena, batch));
		return budget_check(arena->budget, err);
	}
	struct spilled_batch spilled;
	if (!spill_write_batch(&writer->spill, &writer->load.scratch, batch, &spilled, err))
		return false;
	LIST_PUSH(arena, &writer->spilled, spilled);
	return true;
}

static bool send_held(struct load_writer *writer, struct error *err)
{
	LIST_EACH(batch, &writer->held)
		if (!send_batch(writer, batch, err))
			return false;
	LIST_EACH(spilled, &writer->spilled) {
		struct batch batch;
		if (!spill_take_batch(&writer->spill, *spilled, &writer->load.scratch, &batch,
				      err) ||
		    !send_batch(writer, &batch, err))
			return false;
	}
	return true;
}

static bool open_on_connection(struct load_writer *writer, struct error *err)
{
	memset(writer->load.state, 0, writer->calls->state_size);
	writer->has_opened = true;
	if (take_step(writer, writer->calls->open, writer->interrupt, err))
		return true;
	writer->calls->close(writer->connection, &writer->load);
	return false;
}

static void give_up_connection(struct load_writer *writer)
{
	pool_put(&writer->source->pool, writer->connection);
	writer->connection = NULL;
}

/* Opens the load on the connection that the writer has just taken, or gives that up. */
static bool open_load(struct load_writer *writer, struct error *err)
{
	if (writer->load.kind == LOAD_CREATE)
		writer->load.definitions = spell_definitions(writer);
	if (open_on_connection(writer, err))
		return true;
	if (sql_may_retry(writer->connection, err)) {
		writer->connection = pool_renew(&writer->source->pool, writer->connection,
						writer->interrupt, err);
		if (!writer->connection)
			return false;
		if (open_on_connection(writer, err))
			return true;
	}
	give_up_connection(writer);
	return false;
}

/* Opens the load, unless that might mean waiting for the statement's own reading. */
static bool open_early(struct load_writer *writer, struct error *err)
{
	writer->connection = pool_take(&writer->source->pool, POOL_SPARE, writer->interrupt, err);
	if (!writer->connection)
		return error_is(err, SQLSTATE_TOO_MANY_CONNECTIONS);
	if (writer->calls->must_wait && writer->calls->must_wait(writer->connection)) {
		give_up_connection(writer);
		writer->waits = true;
		return true;
	}
	writer->load.is_impatient = true;
	if (open_load(writer, err))
		return send_held(writer, err);
	writer->waits = error_is(err, SQLSTATE_LOCK_NOT_AVAILABLE);
	return writer->waits;
}

static bool open_late(struct load_writer *writer, struct error *err)
{
	writer->load.is_impatient = false;
	writer->connection =
		pool_take(&writer->source->pool, POOL_STATEMENT, writer->interrupt, err);
	return writer->connection && open_load(writer, err) && send_held(writer, err);
}

/* The first batch is held, so that a small write takes no second connection. */
static bool add_batch(struct writer *base, const struct batch *batch, struct error *err)
{
	struct load_writer *writer = CONTAINER_OF(base, struct load_writer, base);
	if (!batch->count)
		return true;
	if (writer->scales)
		measure_scales(writer, batch);
	if (!writer->connection && !writer->waits && writer->held.count && !open_early(writer, err))
		return false;
	return (writer->connection ? send_batch : hold_batch)(writer, batch, err);
}

/* Nothing may interrupt the commit, or the client could be told that committed rows are not. */
static bool commit_load(struct load_writer *writer, struct error *err)
{
	const struct load_calls *calls = writer->calls;
	if ((!writer->connection && !open_late(writer, err)) ||
	    (calls->flush && !take_step(writer, calls->flush, writer->interrupt, err)))
		return false;
	if (take_step(writer, calls->commit, NULL, err))
		return true;
	if (!error_is(err, SQLSTATE_CONNECTION_FAILURE))
		return false;
	error_set(err, SQLSTATE_TRANSACTION_RESOLUTION_UNKNOWN,
		  "lost the connection to the source while it committed");
	return error_hint(err, "It has either all of the change or none. Look before you retry.");
}

static void clean_up(struct load_writer *writer)
{
	struct pool *pool = &writer->source->pool;
	struct error ignored;
	struct connection *connection = pool_take(pool, POOL_METADATA, NULL, &ignored);
	if (!connection)
		return;
	writer->calls->clean_up(connection, &writer->load);
	pool_put(pool, connection);
}

static bool end_write(struct writer *base, bool commit, struct error *err)
{
	struct load_writer *writer = CONTAINER_OF(base, struct load_writer, base);
	bool committed = commit && commit_load(writer, err);
	if (writer->connection) {
		writer->calls->close(writer->connection, &writer->load);
		give_up_connection(writer);
	}
	if (!committed && writer->has_opened && writer->load.kind == LOAD_CREATE &&
	    writer->calls->clean_up)
		clean_up(writer);
	writer_free(writer);
	return committed || !commit;
}

static bool change_table(struct source *source, const struct table_change *change,
			 struct error *err)
{
	if (change->kind == CHANGE_DROP_TABLE)
		return end_write(&writer_new(source, LOAD_DROP, change->table, &change->work)->base,
				 true, err);
	error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
		  "tables of this source can only be created, added to and dropped");
	return error_hint(err, "Make the change at the source itself.");
}

const struct write_calls sql_write_calls = {
	.kinds = 1 << WRITE_APPEND | 1 << WRITE_CREATE,
	.begin = begin_write,
	.add = add_batch,
	.end = end_write,
	.change = change_table,
};
