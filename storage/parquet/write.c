/*
 * storage/parquet/write.c: gathers rows into groups, and writes them.  A column has one form in
 * all of a file, so when a value needs a wider one, its earlier chunks are read and written again.
 */
#include "storage/parquet/write.h"

#include <unistd.h>

#include "core/vector_store.h"
#include "storage/output.h"
#include "storage/parquet/writing.h"

#define GROUP_BYTES ((size_t)64 << 20)
#define LEAST_GROUP_BYTES ((size_t)1 << 20)
/* Of the memory past which a statement should spill. */
#define BUDGET_SHARE 4

struct parquet_writer {
	struct shared_arena *memory;
	struct arena scratch;
	struct written_file file;
	struct batch_store *rows; /* of the next group */
	size_t group_bytes;
	struct chunk_encoder encoder;
	struct output output;
	bool is_scattered;     /* chunks were written again, away from their groups */
	struct buffer pending; /* follows what is in the file */
};

/* The file so far, as the reader sees it. */
struct own_file {
	struct file base;
	struct file_entry entry;
	const struct output *output;
	struct file_layout layout;
};

/* A key and value for the footer.  Both are copied. */
static void add_note(struct parquet_writer *writer, const char *key, const char *value)
{
	struct arena *arena = &writer->memory->arena;
	LIST_PUSH(arena, &writer->file.notes,
		  (struct footer_note){ 0, arena_strdup(arena, key), arena_strdup(arena, value) });
}

static bool check_types(const struct parquet_column *columns, int count, struct error *err)
{
	for (int i = 0; i < count; i++) {
		struct type element = type_element(columns[i].type);
		if (element.id == TYPE_RECORD || element.id == TYPE_VOID)
			return error_set(err, SQLSTATE_INVALID_TABLE_DEFINITION,
					 "column \"%s\" has pseudo-type %s", columns[i].name,
					 type_info(element)->sql_name);
	}
	return true;
}

static void take_columns(struct parquet_writer *writer, const struct parquet_column *columns,
			 int count)
{
	struct arena *arena = &writer->memory->arena;
	struct written_file *file = &writer->file;
	struct type *types = ARENA_ARRAY(arena, struct type, count);
	struct buffer note = { 0 };
	file->width = count;
	file->columns = arena_copy(arena, columns, sizeof(*columns) * (size_t)count);
	file->forms = ARENA_ARRAY(arena, struct stored_form, count);
	for (int i = 0; i < count; i++) {
		types[i] = columns[i].type;
		file->columns[i].name = arena_strdup(arena, columns[i].name);
		file->forms[i] = form_of(types[i]);
		parquet_note_type(&note, types[i]);
	}
	writer->rows = batch_store_new(arena, types, count);
	add_note(writer, TYPES_NOTE, buffer_finish(&note, arena));
}

struct parquet_writer *parquet_writer_open(int fd, const struct parquet_column *columns, int count,
					   struct budget *budget, struct error *err)
{
	if (!check_types(columns, count, err))
		return NULL;
	struct shared_arena *memory = shared_new(budget);
	struct parquet_writer *writer = ARENA_NEW(&memory->arena, struct parquet_writer);
	writer->memory = memory;
	arena_init(&writer->scratch, budget);
	writer->encoder = (struct chunk_encoder){ &memory->arena, &writer->scratch };
	writer->output.fd = fd;
	writer->group_bytes =
		MAX(MIN(GROUP_BYTES, budget_soft_limit(budget) / BUDGET_SHARE), LEAST_GROUP_BYTES);
	take_columns(writer, columns, count);
	/* Or Hive takes the days before 1582 for Julian ones. */
	add_note(writer, "writer.date.proleptic", "true");
	buffer_puts(&writer->pending, PARQUET_MAGIC);
	return writer;
}

uint64_t parquet_writer_size(const struct parquet_writer *writer)
{
	return writer->output.size + writer->pending.length;
}

static bool write_chunk(struct parquet_writer *writer, int column, const struct vector_store *rows,
			struct written_chunk *chunk, struct error *err)
{
	const struct stored_form *form = &writer->file.forms[column];
	uint64_t offset = parquet_writer_size(writer);
	struct chunk_values values;
	arena_reset(&writer->scratch);
	if (!form_lower(&writer->scratch, form, &rows->vector, rows->count, &values, err) ||
	    !chunk_encode(&writer->encoder, form, &values, &writer->pending, chunk, err))
		return false;
	chunk->offset = offset;
	return writer->pending.length < OUTPUT_BLOCK ||
	       output_flush(&writer->output, &writer->pending, err);
}

static bool read_own(struct file *file, uint64_t offset, size_t size, void *out, struct error *err)
{
	return output_read(CONTAINER_OF(file, struct own_file, base)->output, offset, size, out,
			   err);
}

/* Gives the file a footer for the while; later chunks take its place. */
static bool open_own(struct parquet_writer *writer, struct arena *arena, struct own_file *own,
		     struct error *err)
{
	static const struct file_system system = { .read = read_own };
	uint64_t end = parquet_writer_size(writer);
	footer_write(&writer->file, &writer->pending);
	if (!output_flush(&writer->output, &writer->pending, err))
		return false;
	*own = (struct own_file){ { &system, &own->entry },
				  { .size = writer->output.size },
				  &writer->output };
	writer->output.size = end;
	return parquet_format.read_layout(&own->base, NULL, arena, &own->layout, err);
}

static bool read_chunk(struct own_file *own, int group, int column, struct arena *arena,
		       struct vector_store *rows, struct error *err)
{
	struct wanted_column *wanted = ARENA_NEW(arena, struct wanted_column);
	struct unit_request *request = ARENA_NEW(arena, struct unit_request);
	*wanted = (struct wanted_column){ column, rows->vector.type };
	*request = (struct unit_request){ &own->base, &own->layout, group, wanted, 1, arena };
	void *reader = parquet_format.open_unit(request, err);
	for (int64_t first = 0, end = own->layout.units.items[group].rows; first < end;) {
		size_t size = (size_t)MIN(end - first, BATCH_ROWS);
		struct window window = { first, size, NULL, size };
		struct vector vector;
		if (!parquet_format.read_column(reader, 0, &window, arena, &vector, err) ||
		    !vector_store_append(rows, &vector, size, err))
			return false;
		first += (int64_t)size;
	}
	return true;
}

static bool rewrite_column(struct parquet_writer *writer, int column,
			   const struct stored_form *form, struct error *err)
{
	struct written_file *file = &writer->file;
	struct arena arena = { .budget = writer->scratch.budget };
	struct own_file own;
	struct vector_store rows;
	bool ok = !file->groups.count || open_own(writer, &arena, &own, err);
	file->forms[column] = *form;
	writer->is_scattered |= file->groups.count > 0;
	vector_store_init(&rows, file->columns[column].type, arena.budget);
	for (int i = 0; ok && i < file->groups.count; i++) {
		struct arena_mark mark = arena_mark(&arena);
		ok = read_chunk(&own, i, column, &arena, &rows, err) &&
		     write_chunk(writer, column, &rows, &file->groups.items[i].chunks[column], err);
		vector_store_clear(&rows);
		arena_rewind(&arena, mark);
	}
	vector_store_release(&rows);
	arena_release(&arena);
	return ok;
}

static bool write_group(struct parquet_writer *writer, struct error *err)
{
	struct arena *arena = &writer->memory->arena;
	struct written_file *file = &writer->file;
	const struct vector_store *columns = writer->rows->columns;
	struct written_group group = { writer->rows->count,
				       ARENA_ARRAY(arena, struct written_chunk, file->width) };
	for (int i = 0; i < file->width; i++) {
		struct stored_form form = file->forms[i];
		arena_reset(&writer->scratch);
		if (!form_admit(&writer->scratch, &form, &columns[i].vector, group.rows) &&
		    !rewrite_column(writer, i, &form, err))
			return false;
		file->forms[i] = form;
	}
	for (int i = 0; i < file->width; i++)
		if (!write_chunk(writer, i, &columns[i], &group.chunks[i], err))
			return false;
	LIST_PUSH(arena, &file->groups, group);
	/* Memory that was kept would count towards the next group's size. */
	(group.rows < PARQUET_GROUP_ROWS ? batch_store_release : batch_store_clear)(writer->rows);
	return true;
}

static bool is_group_full(const struct parquet_writer *writer)
{
	const struct batch_store *rows = writer->rows;
	size_t bytes = 0;
	for (const struct vector_store *column = rows->columns;
	     column < rows->columns + rows->width; column++)
		bytes += rows->count * layout_size(column->vector.layout) + column->heap.size;
	return rows->count == PARQUET_GROUP_ROWS || bytes >= writer->group_bytes;
}

bool parquet_writer_add(struct parquet_writer *writer, const struct batch *batch, struct error *err)
{
	for (size_t first = 0; first < batch->count;) {
		size_t room = MIN(PARQUET_GROUP_ROWS - writer->rows->count, BATCH_ROWS);
		arena_reset(&writer->scratch);
		struct batch slice = batch_slice(&writer->scratch, batch, first,
						 MIN(batch->count - first, room));
		first += slice.count;
		if (!batch_store_append(writer->rows, &slice, err) ||
		    (is_group_full(writer) && !write_group(writer, err)))
			return false;
	}
	return true;
}

/*
 * Spark and Hive place a row group by its first chunk and its size, and would miss one that is
 * scattered.  So all chunks are copied in their order to the file's end, and from there to its
 * start.
 */
static bool gather_chunks(struct parquet_writer *writer, struct error *err)
{
	struct output *output = &writer->output;
	if (!output_flush(output, &writer->pending, err))
		return false;
	uint64_t copy = output->size, start = strlen(PARQUET_MAGIC);
	LIST_EACH(group, &writer->file.groups) {
		for (int i = 0; i < writer->file.width; i++) {
			struct written_chunk *chunk = &group->chunks[i];
			uint64_t offset = start + output->size - copy;
			if (!output_copy(output, chunk->offset, chunk->size, err))
				return false;
			chunk->offset = offset;
		}
	}
	uint64_t size = output->size - copy;
	output->size = start;
	return output_copy(output, copy, size, err);
}

bool parquet_writer_finish(struct parquet_writer *writer, struct error *err)
{
	if ((writer->rows->count && !write_group(writer, err)) ||
	    (writer->is_scattered && !gather_chunks(writer, err)))
		return false;
	footer_write(&writer->file, &writer->pending);
	return output_flush(&writer->output, &writer->pending, err) &&
	       (!ftruncate(writer->output.fd, (off_t)writer->output.size) ||
		output_failed("write to a file", err));
}

void parquet_writer_free(struct parquet_writer *writer)
{
	if (!writer)
		return;
	chunk_encoder_release(&writer->encoder);
	buffer_release(&writer->pending);
	arena_release(&writer->scratch);
	shared_drop(writer->memory);
}
