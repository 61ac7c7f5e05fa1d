/* storage/text/reader.c: splits a unit's text into windows of rows. */
#include "storage/text/reader.h"

#include "storage/values.h"

#define BUFFER_SIZE (512 << 10)
#define LARGEST_BUFFER (TEXT_MAX_ROW_SIZE + BUFFER_SIZE)
#define WINDOW_FIELDS (1 << 16)

/* By reading the text again, which spares every other read the counting. */
static uint64_t line_at(struct file *file, const struct text_options *options, uint64_t offset)
{
	struct arena arena = { 0 };
	struct error ignored;
	struct input *input = input_open(&arena, file, options, 0, file->entry->size, &ignored);
	uint8_t *text = arena_alloc(&arena, BUFFER_SIZE), before = 0;
	uint64_t line = 1;
	for (size_t size = BUFFER_SIZE;
	     offset && input && input->read(input, text, &size, &ignored) && size;
	     size = BUFFER_SIZE) {
		for (size_t i = 0; i < size && offset; before = text[i++], offset--)
			line += text[i] == '\r' || (text[i] == '\n' && before != '\r');
	}
	arena_release(&arena);
	return line;
}

bool text_blame(struct file *file, const struct text_options *options, uint64_t offset,
		const char *column, struct error *err)
{
	uintmax_t line = line_at(file, options, offset);
	return column ? error_prefix(err, "line %ju, column \"%s\"", line, column)
		      : error_prefix(err, "line %ju", line);
}

bool text_refuse_encoding(struct error *err)
{
	error_set(err, SQLSTATE_CHARACTER_NOT_IN_REPERTOIRE,
		  "invalid byte sequence for encoding \"UTF8\"");
	return error_hint(err, "Save the file as UTF-8, or set " TEXT_ENCODING_KEY
			       " (as to windows-1252) in the catalog's file.");
}

static bool blame_row(const struct text_reader *reader, size_t start, struct error *err)
{
	return text_blame(reader->request->file, reader->text->options, reader->offset + start,
			  NULL, err);
}

/* Keeps the row that has begun, in a larger buffer if it fills much of this one. */
static bool refill(struct text_reader *reader, struct error *err)
{
	struct splitter *splitter = &reader->splitter;
	size_t kept = splitter->size - splitter->next;
	if (kept > TEXT_MAX_ROW_SIZE) {
		error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
			  "a row is longer than 64 MB, or a quote is never closed");
		return blame_row(reader, splitter->next, err);
	}
	if (kept >= reader->capacity / 2 && reader->capacity < LARGEST_BUFFER) {
		reader->capacity = MIN(MAX(reader->capacity * 2, BUFFER_SIZE), LARGEST_BUFFER);
		if (!(reader->buffer = padded_alloc(reader->request->arena, reader->capacity, err)))
			return false;
	}
	if (kept)
		memmove(reader->buffer, splitter->text + splitter->next, kept);
	size_t room = reader->capacity - kept, size = room;
	if (!input_fill(reader->input, (uint8_t *)reader->buffer + kept, &size, err))
		return false;
	reader->offset += splitter->next;
	*splitter = (struct splitter){ splitter->syntax, reader->buffer, kept + size,
				       room - size >= INPUT_LEAST_ROOM };
	reader->is_ascii = !values_count_special((const uint8_t *)reader->buffer, splitter->size);
	return true;
}

void *text_open_unit(const struct unit_request *request, struct error *err)
{
	struct text_reader *reader = ARENA_NEW(request->arena, struct text_reader);
	const struct text_file *text = request->layout->native;
	uint64_t end;
	reader->request = request;
	reader->text = text;
	reader->splitter.syntax = text->syntax;
	reader->width = (size_t)request->layout->columns.count;
	reader->most_rows = MIN(WINDOW_FIELDS / reader->width, BATCH_ROWS);
	reader->fields = arena_alloc(request->arena,
				     reader->most_rows * reader->width * sizeof(struct span));
	if (!text_unit_range(request, &reader->offset, &end, err) ||
	    !(reader->input = input_open(request->arena, request->file, text->options,
					 reader->offset, end, err)))
		return NULL;
	/* Text that is not plain is read from its very start. */
	while (reader->offset + reader->splitter.next < text->first_row &&
	       !reader->splitter.is_last) {
		if (!refill(reader, err))
			return NULL;
		reader->splitter.next =
			MIN(text->first_row - reader->offset, reader->splitter.size);
	}
	return reader;
}

/* Hive's own reader pads a short row. */
static bool fit_row(const struct text_reader *reader, struct span *fields, size_t count,
		    struct error *err)
{
	bool may_pad = reader->text->options->pads_short_rows || !reader->text->syntax.has_quotes;
	if (count < reader->width && may_pad) {
		memset(fields + count, 0xff, (reader->width - count) * sizeof(*fields));
		return true;
	}
	error_set(err, SQLSTATE_DATA_EXCEPTION, "the row has %zu field%s where %zu are expected",
		  count, count == 1 ? "" : "s", reader->width);
	return error_hint(
		err,
		count < reader->width
			? "Mend the row, or set " TEXT_SHORT_ROWS_KEY
			  "=true in the catalog's file to read missing fields as NULL."
			: "Quote the values that hold the delimiter, or set " TEXT_DELIMITER_KEY
			  " in the catalog's file.");
}

/* Splits as many rows as the buffer has whole, up to `most`. */
static bool split_rows(struct text_reader *reader, size_t most, size_t *rows, struct error *err)
{
	struct splitter *splitter = &reader->splitter;
	bool is_json = !splitter->syntax.delimiter;
	size_t room = is_json ? 1 : reader->width;
	while (*rows < most) {
		struct span *fields = reader->fields + *rows * reader->width;
		size_t start = splitter->next, count = split_row(splitter, fields, room);
		if (!count)
			break;
		if (count <= room && row_is_empty(splitter->text, fields, count) &&
		    !reader->text->options->is_exact)
			continue;
		if (is_json ? !jsonl_split(&reader->request->layout->columns, false, splitter->text,
					   *fields, fields, err)
			    : count != reader->width && !fit_row(reader, fields, count, err))
			return blame_row(reader, start, err);
		++*rows;
	}
	return true;
}

bool text_advance(void *state, size_t *size, struct error *err)
{
	struct text_reader *reader = state;
	struct splitter *splitter = &reader->splitter;
	const struct text_dialect *dialect = reader->text->options->dialect;
	size_t most = MIN(*size, reader->most_rows);
	for (*size = 0; most;) {
		if (!(dialect ? dialect->split_rows : split_rows)(reader, most, size, err))
			return false;
		if (*size || (splitter->is_last && splitter->next == splitter->size))
			break;
		if (splitter->is_last) {
			error_set(err, SQLSTATE_DATA_EXCEPTION, "a quote is never closed");
			return blame_row(reader, splitter->next, err);
		}
		if (!interrupt_check(reader->request->interrupt, err) || !refill(reader, err))
			return false;
	}
	return true;
}
