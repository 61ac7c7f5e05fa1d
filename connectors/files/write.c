/*
 * connectors/files/write.c: CREATE TABLE and INSERT.  A statement makes one folder or one file, so
 * that a single rename shows all of its rows.
 */
#include <strings.h>

#include "connectors/files/files.h"
#include "connectors/files/part.h"
#include "expr/codec.h"
#include "storage/connector.h"
#include "storage/folders.h"

struct files_writer {
	struct writer base;
	struct arena arena, scratch;
	const struct write_request *request;
	const char *folder; /* the table's */
	struct part_format format;
	struct stage *stage;
	const char *name;
	struct part *part;
	struct value *keys;    /* the partition's values, once there is a row */
	const char *partition; /* its path in the folder */
};

static bool read_options(const struct table_options *options, struct part_format *format,
			 struct error *err)
{
	LIST_EACH(option, options) {
		bool is_format = !strcmp(option->name, "format") && option->value;
		if (is_format && !strcasecmp(option->value, "csv")) {
			format->delimiter = ',';
		} else if (!is_format || strcasecmp(option->value, "parquet") != 0) {
			error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
				  is_format ? "format \"%s\" cannot be written"
					    : "unrecognized parameter \"%s\"",
				  is_format ? option->value : option->name);
			return error_hint(err,
					  "A table of files takes WITH (format = 'parquet') or "
					  "WITH (format = 'csv').");
		}
	}
	return true;
}

static bool check_columns(const struct table *table, struct error *err)
{
	LIST_EACH(column, &table->columns) {
		if (!column->not_null)
			continue;
		error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
			  "column \"%s\" of a table of files cannot be NOT NULL", column->name);
		return error_hint(err, "Leave the constraint out, or make the table in a store.");
	}
	return table->columns.count ||
	       error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED, "a table of files needs a column");
}

static bool write_columns_file(const struct files_writer *writer, struct error *err)
{
	struct part_format format = { writer->format.columns, writer->format.width };
	struct part *part = part_open(writer->stage, COLUMNS_FILE, &format, err);
	return part && part_finish(part, err);
}

static bool begin_create(struct files_writer *writer, struct error *err)
{
	const struct table *table = writer->request->table;
	struct arena *arena = &writer->arena;
	return check_columns(table, err) &&
	       read_options(&writer->request->options, &writer->format, err) &&
	       (writer->folder =
			files_claim_name(files_of(writer->base.source), arena, table, err)) &&
	       (writer->stage = stage_open(arena, file_parent(arena, writer->folder), err)) &&
	       (!writer->format.delimiter || write_columns_file(writer, err));
}

/* That of the last file that has anything in it. */
static bool follow_format(const struct file_table *files, struct arena *arena,
			  struct part_format *format, struct error *err)
{
	const struct partition *partition = NULL;
	const struct file_entry *last = NULL;
	LIST_EACH(own, &files->partitions)
		LIST_EACH(entry, &own->files)
			if (entry->size) {
				partition = own;
				last = entry;
			}
	if (!last || partition->format == &parquet_format)
		return true;
	if (partition->format == &text_format) {
		const struct file_layout *layout =
			file_layout_get(files->access, arena, partition, last, err);
		if (!layout)
			return false;
		format->delimiter = text_delimiter(layout);
	}
	if (format->delimiter && strchr(EXACT_DELIMITERS, format->delimiter))
		return true;
	error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
		  "files like \"%s\" of table \"%s\" cannot be written", file_name(last->path),
		  files->table->name);
	return error_hint(err, "Rows can be added to Parquet, CSV and TSV. Copy the table with "
			       "CREATE TABLE ... AS SELECT.");
}

static bool begin_append(struct files_writer *writer, struct error *err)
{
	struct files_source *source = files_of(writer->base.source);
	const struct table *table = writer->request->table;
	struct arena *scratch = &writer->scratch;
	struct file_access *access =
		file_access_new(scratch, &source->files, table, writer->request->work.interrupt);
	struct table_place place;
	struct table now;
	struct file_table files;
	if (!files_find_folder(source, access, scratch, table, &place, err) ||
	    !files_read_table(source, access, scratch, &place, &now, &files, err) ||
	    !file_table_is_unchanged(table, &now, err) ||
	    !follow_format(&files, scratch, &writer->format, err))
		return false;
	if (!(writer->format.width = files.stored_count))
		return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
				 "the files of table \"%s\" have no columns", table->name);
	writer->folder = arena_strdup(&writer->arena, place.entry.path);
	return (writer->stage = stage_open(&writer->arena, writer->folder, err));
}

static void free_writer(struct files_writer *writer)
{
	arena_release(&writer->scratch);
	arena_release(&writer->arena);
	budget_free(NULL, writer, sizeof(*writer));
}

static struct writer *begin(struct source *source, const struct write_request *request,
			    struct error *err)
{
	const struct table *table = request->table;
	struct files_writer *writer = budget_alloc(NULL, sizeof(*writer), err);
	if (!writer)
		return NULL;
	*writer = (struct files_writer){ { source },
					 .request = request,
					 .format = { table->columns.items, table->columns.count } };
	arena_init(&writer->arena, request->work.budget);
	arena_init(&writer->scratch, request->work.budget);
	if ((request->kind == WRITE_CREATE ? begin_create : begin_append)(writer, err)) {
		writer->name = part_name(&writer->arena, &writer->format);
		if ((writer->part = part_open(writer->stage, writer->name, &writer->format, err)))
			return &writer->base;
	}
	free_writer(writer);
	return NULL;
}

/* Appends "key=value/". */
static bool put_key(struct arena *arena, const struct table_column *column,
		    const struct value *value, struct buffer *path, struct error *err)
{
	static const struct expr_env defaults;
	struct buffer printed = { 0 };
	if (value->null)
		buffer_puts(&printed, NULL_PARTITION);
	else
		codec_of(column->type)
			->print(&(struct codec_context){ column->type, &defaults, arena }, value,
				&printed);
	const char *text = buffer_finish(&printed, arena);
	partition_escape(path, column->name);
	buffer_putc(path, '=');
	partition_escape(path, text);
	buffer_putc(path, '/');
	/* Such a folder would read as NULL, or turn the key's column into text. */
	bool is_odd_date = column->type.id == TYPE_DATE && strlen(text) != strlen("2000-01-01");
	return value->null || (*text && strcmp(text, NULL_PARTITION) != 0 && !is_odd_date) ||
	       error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
			 "\"%s\" cannot be a value of partition key \"%s\"", text, column->name);
}

/* The first row chooses it. */
static bool choose_partition(struct files_writer *writer, const struct batch *rows,
			     struct error *err)
{
	struct arena *arena = &writer->arena;
	struct buffer path = { 0 };
	bool ok = true;
	writer->keys = ARENA_ARRAY(arena, struct value, rows->width);
	for (int i = writer->format.width; ok && i < rows->width; i++) {
		const struct table_column *column = &writer->request->table->columns.items[i];
		struct value value = vector_get(&rows->columns[i], 0);
		writer->keys[i] = value_copy(arena, column->type, &value);
		ok = put_key(arena, column, &value, &path, err);
	}
	writer->partition = buffer_finish(&path, arena);
	return ok;
}

static bool check_partition(const struct files_writer *writer, const struct batch *rows,
			    struct error *err)
{
	for (int i = writer->format.width; i < rows->width; i++) {
		for (size_t row = 0; row < rows->count; row++) {
			struct value value = vector_get(&rows->columns[i], row);
			if (value_identical(rows->columns[i].type, &value, &writer->keys[i]))
				continue;
			error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
				  "rows for several partitions of \"%s\" cannot be added at once",
				  writer->request->table->name);
			return error_hint(err, "Send one INSERT for each value of \"%s\".",
					  writer->request->table->columns.items[i].name);
		}
	}
	return true;
}

/* With all of the table's columns. */
static struct batch whole_rows(struct files_writer *writer, const struct batch *batch)
{
	const struct write_request *request = writer->request;
	int width = request->table->columns.count;
	struct batch rows = { ARENA_ARRAY(&writer->scratch, struct vector, width), width,
			      batch->count };
	for (int i = 0; i < batch->width; i++)
		rows.columns[request->columns.items[i]] = batch->columns[i];
	for (int i = 0; i < width; i++)
		if (!rows.columns[i].type.id)
			rows.columns[i] = vector_repeat(&writer->scratch,
							request->table->columns.items[i].type,
							&VALUE_NULL, rows.count);
	return rows;
}

static bool add(struct writer *base, const struct batch *batch, struct error *err)
{
	struct files_writer *writer = CONTAINER_OF(base, struct files_writer, base);
	if (!batch->count)
		return true;
	arena_reset(&writer->scratch);
	struct batch rows = whole_rows(writer, batch);
	if ((!writer->keys && !choose_partition(writer, &rows, err)) ||
	    !check_partition(writer, &rows, err))
		return false;
	rows.width = writer->format.width;
	return part_add(writer->part, &writer->scratch, &rows, err);
}

static bool publish(struct files_writer *writer, struct error *err)
{
	if (writer->request->kind == WRITE_CREATE)
		return part_finish(writer->part, err) &&
		       stage_publish(writer->stage, writer->folder, err);
	return !writer->keys ||
	       (part_finish(writer->part, err) &&
		stage_publish_file(writer->stage, writer->name, writer->partition, err));
}

static bool end(struct writer *base, bool commit, struct error *err)
{
	struct files_writer *writer = CONTAINER_OF(base, struct files_writer, base);
	bool ok = !commit || publish(writer, err);
	free_writer(writer);
	return ok;
}

const struct write_calls files_writes = {
	.kinds = 1U << WRITE_APPEND | 1U << WRITE_CREATE,
	.begin = begin,
	.add = add,
	.end = end,
	.change = files_change,
};
