/* gateway/http/spreadsheet.c: runs the text format over bytes in memory. */
#include "gateway/http/spreadsheet.h"

#include "storage/text/text.h"

#define KEY_PREFIX "files."
#define OPTIONS_NAME "options"
/* A byte of another encoding takes at most this many in UTF-8. */
#define MAX_GROWTH 3

struct spreadsheet {
	struct file file;
	struct file_entry entry;
	struct exchange *exchange;
	struct text_options options;
	struct file_layout layout;
	struct wanted_column *columns;
};

static const struct property_key keys[] = {
	{ TEXT_DATE_ORDER_KEY, PROPERTY_TEXT },
	{ TEXT_DECIMAL_KEY, PROPERTY_TEXT },
	{ TEXT_DELIMITER_KEY, PROPERTY_TEXT },
	{ TEXT_ENCODING_KEY, PROPERTY_TEXT },
	{ TEXT_HEADER_KEY, PROPERTY_BOOL },
	{ TEXT_NULL_KEY, PROPERTY_TEXT },
	{ TEXT_SHORT_ROWS_KEY, PROPERTY_BOOL },
	{ TEXT_SAMPLE_KEY, PROPERTY_SIZE, "2MB" },
	{ 0 },
};

static void strike(char *text, const char *words)
{
	size_t length = strlen(words);
	for (char *at = text; (at = strstr(at, words));)
		memmove(at, at + length, strlen(at + length) + 1);
}

/* Errors speak of a catalog's file, where an upload has arguments.  Returns false. */
static bool reword(struct error *err)
{
	strike(err->hint, KEY_PREFIX);
	strike(err->hint, " in the catalog's file");
	if (error_is(err, SQLSTATE_CONFIG_FILE_ERROR) ||
	    error_is(err, SQLSTATE_INVALID_PARAMETER_VALUE)) {
		strike(err->message, " and was ignored");
		strike(err->message, KEY_PREFIX);
		strike(err->message, OPTIONS_NAME ":0: ");
		memcpy(err->sqlstate, SQLSTATE_INVALID_PARAMETER_VALUE, sizeof(err->sqlstate));
	}
	return false;
}

static bool read_options(struct spreadsheet *sheet, struct error *err)
{
	struct arena *arena = &sheet->exchange->arena;
	struct properties properties = { OPTIONS_NAME };
	LIST_EACH(argument, &sheet->exchange->arguments) {
		if (!utf8_is_valid(argument->name, strlen(argument->name)) ||
		    !utf8_is_valid(argument->value, strlen(argument->value)))
			return error_set(err, SQLSTATE_CONFIG_FILE_ERROR,
					 "an option is not in UTF-8");
		LIST_PUSH(arena, &properties.entries,
			  (struct property){ arena_printf(arena, KEY_PREFIX "%s", argument->name),
					     argument->value });
	}
	if (!properties_check(arena, &properties, (const struct property_key *[]){ keys, NULL },
			      err) ||
	    !text_options_read(arena, &properties, &sheet->options, err))
		return false;
	if (properties.warnings.count)
		return error_set(err, SQLSTATE_CONFIG_FILE_ERROR, "%s",
				 properties.warnings.items[0]);
	sheet->options.sample_size = MAX(sheet->entry.size * MAX_GROWTH, (size_t)1 << 10);
	return true;
}

static bool read_body(struct file *file, uint64_t offset, size_t size, void *out, struct error *err)
{
	if (size)
		memcpy(out,
		       CONTAINER_OF(file, struct spreadsheet, file)->exchange->body.data + offset,
		       size);
	return true;
}

static bool read_layout(struct spreadsheet *sheet, struct error *err)
{
	const struct buffer *body = &sheet->exchange->body;
	if (body->length >= 4 &&
	    (!memcmp(body->data, "PK\3\4", 4) || !memcmp(body->data, "\xd0\xcf\x11\xe0", 4))) {
		error_set(err, SQLSTATE_DATA_EXCEPTION,
			  "the file is a workbook or an archive, not CSV");
		return error_hint(err, "Save the sheet as CSV, and upload that.");
	}
	return text_format.read_layout(&sheet->file, &sheet->options.base, &sheet->exchange->arena,
				       &sheet->layout, err) &&
	       (sheet->layout.columns.count ||
		error_set(err, SQLSTATE_DATA_EXCEPTION, "the file is empty"));
}

struct spreadsheet *spreadsheet_open(struct exchange *exchange, struct table *table,
				     struct error *err)
{
	static const struct file_system in_memory = { .read = read_body };
	struct arena *arena = &exchange->arena;
	struct spreadsheet *sheet = ARENA_NEW(arena, struct spreadsheet);
	sheet->exchange = exchange;
	sheet->entry = (struct file_entry){ "upload", .size = exchange->body.length };
	sheet->file = (struct file){ &in_memory, &sheet->entry };
	if (!read_options(sheet, err) || !read_layout(sheet, err)) {
		reword(err);
		return NULL;
	}
	sheet->columns = ARENA_ARRAY(arena, struct wanted_column, sheet->layout.columns.count);
	for (int i = 0; i < sheet->layout.columns.count; i++) {
		const struct file_column *column = &sheet->layout.columns.items[i];
		struct type type =
			column->type.id == TYPE_UNKNOWN ? type_of(TYPE_TEXT) : column->type;
		sheet->columns[i] = (struct wanted_column){ i, type };
		LIST_PUSH(arena, &table->columns, (struct table_column){ column->name, type });
	}
	return sheet;
}

/* The rows from `first` on.  A batch with none ends the unit. */
static bool read_batch(const struct unit_request *unit, void *reader, int64_t first,
		       struct arena *arena, struct batch *out, struct error *err)
{
	*out = (struct batch){ ARENA_ARRAY(arena, struct vector, unit->column_count),
			       unit->column_count, BATCH_ROWS };
	if (!interrupt_check(unit->interrupt, err) ||
	    !text_format.advance(reader, &out->count, err))
		return false;
	const struct window window = { first, out->count, NULL, out->count };
	for (int i = 0; out->count && i < out->width; i++)
		if (!text_format.read_column(reader, i, &window, arena, &out->columns[i], err))
			return false;
	return true;
}

static bool read_unit(struct spreadsheet *sheet, int position, batch_taker *take, void *context,
		      struct error *err)
{
	struct arena arena = { 0 }, scratch = { 0 };
	const struct unit_request unit = { .file = &sheet->file,
					   .layout = &sheet->layout,
					   .unit = position,
					   .columns = sheet->columns,
					   .column_count = sheet->layout.columns.count,
					   .arena = &arena,
					   .interrupt = &sheet->exchange->lost };
	void *reader = text_format.open_unit(&unit, err);
	bool ok = reader;
	struct batch batch;
	for (int64_t first = 0; ok; first += (int64_t)batch.count) {
		arena_reset(&scratch);
		if (!(ok = read_batch(&unit, reader, first, &scratch, &batch, err)) || !batch.count)
			break;
		ok = take(context, &batch, err);
	}
	arena_release(&scratch);
	arena_release(&arena);
	return ok;
}

bool spreadsheet_read(struct spreadsheet *sheet, batch_taker *take, void *context,
		      struct error *err)
{
	for (int i = 0; i < sheet->layout.units.count; i++)
		if (!read_unit(sheet, i, take, context, err))
			return reword(err);
	return true;
}
