/* storage/parquet/write_footer.c: the schema and the list of chunks.  Ids are parquet.thrift's. */
#include "storage/parquet/writing.h"

#define FORMAT_VERSION 2
#define CODEC_ZSTD 6

/* The older annotations, which some readers still go by. */
enum converted_type {
	CONVERTED_NONE = -1,
	CONVERTED_UTF8,
	CONVERTED_LIST = 3,
	CONVERTED_DECIMAL = 5,
	CONVERTED_DATE,
	CONVERTED_TIME_MICROS = 8,
	CONVERTED_TIMESTAMP_MICROS = 10,
	CONVERTED_INT_16 = 16,
	CONVERTED_JSON = 19,
};

static const enum converted_type converted_types[] = {
	[LOGICAL_NONE] = CONVERTED_NONE,
	[LOGICAL_STRING] = CONVERTED_UTF8,
	[LOGICAL_LIST] = CONVERTED_LIST,
	[LOGICAL_DECIMAL] = CONVERTED_DECIMAL,
	[LOGICAL_DATE] = CONVERTED_DATE,
	[LOGICAL_TIME] = CONVERTED_TIME_MICROS,
	[LOGICAL_TIMESTAMP] = CONVERTED_TIMESTAMP_MICROS,
	[LOGICAL_INTEGER] = CONVERTED_INT_16,
	[LOGICAL_JSON] = CONVERTED_JSON,
	[LOGICAL_UUID] = CONVERTED_NONE,
};

static void put_logical(struct compact_writer *thrift, const struct stored_form *form, bool is_utc)
{
	compact_begin(thrift, 10);
	compact_begin(thrift, form->logical);
	if (form->logical == LOGICAL_DECIMAL) {
		compact_put_int(thrift, 1, THRIFT_I32, form->scale);
		compact_put_int(thrift, 2, THRIFT_I32, form->precision);
	} else if (form->logical == LOGICAL_TIME || form->logical == LOGICAL_TIMESTAMP) {
		compact_put_bool(thrift, 1, is_utc);
		compact_put_choice(thrift, 2, UNIT_MICROS);
	} else if (form->logical == LOGICAL_INTEGER) {
		compact_put_int(thrift, 1, THRIFT_BYTE, 16);
		compact_put_bool(thrift, 2, true);
	}
	compact_end(thrift);
	compact_end(thrift);
}

/* With children, only the form's annotation counts. */
static void put_element(struct compact_writer *thrift, const struct parquet_column *column,
			const struct stored_form *form, enum repetition repetition, int children)
{
	compact_begin(thrift, THRIFT_ITEM);
	if (!children)
		compact_put_int(thrift, SCHEMA_TYPE, THRIFT_I32, form->physical);
	if (form->physical == PHYSICAL_FIXED)
		compact_put_int(thrift, 2, THRIFT_I32, form->width);
	compact_put_int(thrift, 3, THRIFT_I32, repetition);
	compact_put_string(thrift, 4, column->name);
	if (children)
		compact_put_int(thrift, 5, THRIFT_I32, children);
	if (converted_types[form->logical] != CONVERTED_NONE)
		compact_put_int(thrift, SCHEMA_CONVERTED_TYPE, THRIFT_I32,
				converted_types[form->logical]);
	if (form->logical == LOGICAL_DECIMAL) {
		compact_put_int(thrift, 7, THRIFT_I32, form->scale);
		compact_put_int(thrift, 8, THRIFT_I32, form->precision);
	}
	if (column->field_id)
		compact_put_int(thrift, 9, THRIFT_I32, column->field_id);
	if (form->logical)
		put_logical(thrift, form, type_element(column->type).id == TYPE_TIMESTAMPTZ);
	compact_end(thrift);
}

static void put_schema(struct compact_writer *thrift, const struct written_file *file)
{
	static const struct stored_form group, list = { .logical = LOGICAL_LIST };
	size_t count = 1;
	for (int i = 0; i < file->width; i++)
		count += file->forms[i].is_list ? 3 : 1;
	compact_put_list(thrift, 2, THRIFT_STRUCT, count);
	put_element(thrift, &(struct parquet_column){ "schema" }, &group, REPETITION_REQUIRED,
		    file->width);
	for (int i = 0; i < file->width; i++) {
		struct parquet_column leaf = file->columns[i];
		if (file->forms[i].is_list) {
			put_element(thrift, &leaf, &list, REPETITION_OPTIONAL, 1);
			put_element(thrift, &(struct parquet_column){ "list" }, &group,
				    REPETITION_REPEATED, 1);
			leaf = (struct parquet_column){ "element", leaf.type };
		}
		put_element(thrift, &leaf, &file->forms[i], REPETITION_OPTIONAL, 0);
	}
}

static void put_statistics(struct compact_writer *thrift, const struct written_chunk *chunk)
{
	compact_begin(thrift, 12);
	compact_put_int(thrift, STATISTICS_NULL_COUNT, THRIFT_I64, (int64_t)chunk->nulls);
	if (chunk->min.data) {
		compact_put_bytes(thrift, 5, chunk->max.data, chunk->max.size);
		compact_put_bytes(thrift, 6, chunk->min.data, chunk->min.size);
		compact_put_bool(thrift, 7, chunk->bounds_exact);
		compact_put_bool(thrift, 8, chunk->bounds_exact);
	}
	compact_end(thrift);
}

static void put_chunk(struct compact_writer *thrift, const char *name,
		      const struct stored_form *form, const struct written_chunk *chunk)
{
	const char *path[] = { name, "list", "element" };
	enum parquet_encoding encodings[] = { chunk->encoding, ENCODING_RLE, ENCODING_PLAIN };
	size_t depth = form->is_list ? 3 : 1, used = chunk->dictionary_size ? 3 : 2;
	compact_begin(thrift, THRIFT_ITEM);
	compact_put_int(thrift, 2, THRIFT_I64, 0);
	compact_begin(thrift, CHUNK_METADATA);
	compact_put_int(thrift, 1, THRIFT_I32, form->physical);
	compact_put_list(thrift, 2, THRIFT_I32, used);
	for (size_t i = 0; i < used; i++)
		compact_put_int(thrift, THRIFT_ITEM, THRIFT_I32, encodings[i]);
	compact_put_list(thrift, 3, THRIFT_BINARY, depth);
	for (size_t i = 0; i < depth; i++)
		compact_put_string(thrift, THRIFT_ITEM, path[i]);
	compact_put_int(thrift, 4, THRIFT_I32, chunk->is_compressed ? CODEC_ZSTD : 0);
	compact_put_int(thrift, 5, THRIFT_I64, (int64_t)chunk->entries);
	compact_put_int(thrift, 6, THRIFT_I64, (int64_t)chunk->expanded_size);
	compact_put_int(thrift, 7, THRIFT_I64, (int64_t)chunk->size);
	compact_put_int(thrift, 9, THRIFT_I64, (int64_t)(chunk->offset + chunk->dictionary_size));
	if (chunk->dictionary_size)
		compact_put_int(thrift, 11, THRIFT_I64, (int64_t)chunk->offset);
	put_statistics(thrift, chunk);
	compact_end(thrift);
	compact_end(thrift);
}

static void put_group(struct compact_writer *thrift, const struct written_file *file,
		      const struct written_group *group)
{
	uint64_t size = 0;
	compact_begin(thrift, THRIFT_ITEM);
	compact_put_list(thrift, 1, THRIFT_STRUCT, (size_t)file->width);
	for (int i = 0; i < file->width; i++) {
		put_chunk(thrift, file->columns[i].name, &file->forms[i], &group->chunks[i]);
		size += group->chunks[i].expanded_size;
	}
	compact_put_int(thrift, 2, THRIFT_I64, (int64_t)size);
	compact_put_int(thrift, 3, THRIFT_I64, (int64_t)group->rows);
	compact_end(thrift);
}

void footer_write(const struct written_file *file, struct buffer *out)
{
	struct compact_writer thrift = { out };
	size_t start = out->length, rows = 0;
	LIST_EACH(group, &file->groups)
		rows += group->rows;
	compact_put_int(&thrift, 1, THRIFT_I32, FORMAT_VERSION);
	put_schema(&thrift, file);
	compact_put_int(&thrift, 3, THRIFT_I64, (int64_t)rows);
	compact_put_list(&thrift, 4, THRIFT_STRUCT, (size_t)file->groups.count);
	LIST_EACH(group, &file->groups)
		put_group(&thrift, file, group);
	compact_put_list(&thrift, 5, THRIFT_STRUCT, (size_t)file->notes.count);
	LIST_EACH(note, &file->notes) {
		compact_begin(&thrift, THRIFT_ITEM);
		compact_put_string(&thrift, 1, note->key);
		compact_put_string(&thrift, 2, note->value);
		compact_end(&thrift);
	}
	compact_put_string(&thrift, 6, PARQUET_CREATOR " version " PACKAGE_VERSION " (build 1)");
	compact_put_list(&thrift, 7, THRIFT_STRUCT, (size_t)file->width);
	for (int i = 0; i < file->width; i++)
		compact_put_choice(&thrift, THRIFT_ITEM, FIRST_MEMBER);
	compact_end(&thrift);
	buffer_put_le32(out, (uint32_t)(out->length - start));
	buffer_puts(out, PARQUET_MAGIC);
}
