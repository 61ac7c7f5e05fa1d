/* connectors/hive/text.c: a dialect of text_format, whose columns come from the metastore. */
#include "connectors/hive/text.h"

#include "expr/json/scan.h"

static const struct text_serde *serde_of(const struct text_file *text)
{
	return CONTAINER_OF(text->options, struct text_serde, base);
}

static bool detect(struct text_sample *sample, struct arena *arena, struct text_file *text,
		   struct file_columns *columns, struct error *err)
{
	const struct text_serde *serde = serde_of(text);
	struct splitter *splitter = &sample->splitter;
	struct span line;
	int64_t skipped = 0;
	while (skipped < serde->header_lines && split_row(splitter, &line, 1))
		skipped++;
	if (skipped < serde->header_lines && !splitter->is_last)
		return error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
				 "the header is longer than 1 MB");
	text->first_row = splitter->next;
	while (split_row(splitter, &line, 1))
		sample->rows++;
	sample->rows += !sample->rows && !splitter->is_last;
	/* Where every separator ends a field, the splitter can find them along with the lines. */
	if (serde->kind == SERDE_DELIMITED && serde->escape == NO_CHARACTER &&
	    !serde->last_takes_rest)
		text->syntax.delimiter = serde->separators[0];
	LIST_EACH(column, &serde->columns)
		LIST_PUSH(arena, columns, (struct file_column){ column->name, column->type->sql });
	return true;
}

static struct piece piece_at(const char *text, struct span span)
{
	return span.start == SPAN_ABSENT
		       ? (struct piece){ 0 }
		       : (struct piece){ text + span.start, span.end - span.start };
}

static struct span span_of(const char *text, struct piece piece)
{
	uint32_t start = piece.data ? (uint32_t)(piece.data - text) : SPAN_ABSENT;
	return (struct span){ start, start + (uint32_t)piece.length };
}

static void split_line(const struct text_serde *serde, const char *text, struct piece line,
		       struct span *fields)
{
	struct piece rest = serde->kind == SERDE_CSV && !line.length ? (struct piece){ 0 } : line;
	for (int i = 0; i < serde->columns.count; i++) {
		bool takes_rest = serde->last_takes_rest && i + 1 == serde->columns.count;
		fields[i] = span_of(text, serde->kind == SERDE_CSV
						  ? piece_cut_csv(serde, NULL, line.data, &rest)
					  : takes_rest ? rest
						       : piece_cut(serde, &rest, 0));
	}
}

struct object_splitter {
	const struct text_serde *serde;
	const char *text;
	struct span *fields;
	int next;
};

/* Keys mostly come in the columns' order, so each search starts after the last one found. */
static void place_member(void *context, struct json key, struct json value)
{
	struct object_splitter *object = context;
	int count = object->serde->columns.count;
	for (int tried = 0; tried < count; tried++) {
		int position = object->next;
		object->next = position + 1 < count ? position + 1 : 0;
		if (hive_key_matches((struct piece){ key.data, key.length },
				     object->serde->columns.items[position].key, position)) {
			object->fields[position] =
				span_of(object->text, (struct piece){ value.data, value.length });
			return;
		}
	}
}

static bool split_object(const struct text_serde *serde, const char *text, struct span line,
			 struct span *fields, struct error *err)
{
	size_t size = sizeof(*fields) * (size_t)serde->columns.count;
	memset(fields, 0xff, size);
	if (jsonl_read_object(text, line, place_member,
			      &(struct object_splitter){ serde, text, fields }, err))
		return true;
	memset(fields, 0xff, size);
	return serde->ignores_malformed ||
	       error_hint(err, "Mend the line, or set the SerDe's property ignore.malformed.json.");
}

/* The whole lines of the buffer, less as many as a footer has. */
static struct splitter without_footer(const struct splitter *splitter, int64_t lines)
{
	struct splitter kept = *splitter;
	const char *text = splitter->text;
	size_t end = splitter->is_last ? splitter->size
				       : last_row_end(splitter->syntax, text, splitter->size);
	for (; lines && end > splitter->next; lines--) {
		end -= text[end - 1] == '\n';
		end -= end > splitter->next && text[end - 1] == '\r';
		while (end > splitter->next && text[end - 1] != '\n' && text[end - 1] != '\r')
			end--;
	}
	kept.size = MAX(end, splitter->next);
	kept.is_last = true;
	return kept;
}

/* Missing fields are NULL and extra ones are dropped.  Except in JSON, an empty line is a row. */
static bool split_rows(struct text_reader *reader, size_t most, size_t *rows, struct error *err)
{
	const struct text_serde *serde = serde_of(reader->text);
	struct splitter splitter = serde->footer_lines
					   ? without_footer(&reader->splitter, serde->footer_lines)
					   : reader->splitter;
	size_t width = reader->width, room = splitter.syntax.delimiter ? width : 1;
	while (*rows < most) {
		struct span *fields = reader->fields + *rows * width;
		size_t count = split_row(&splitter, fields, room);
		if (!count)
			break;
		struct span line = *fields;
		if (splitter.syntax.delimiter) {
			if (count < width)
				memset(fields + count, 0xff, (width - count) * sizeof(*fields));
		} else if (serde->kind != SERDE_JSON) {
			split_line(serde, splitter.text, piece_at(splitter.text, line), fields);
		} else if (row_is_empty(splitter.text, &line, 1)) {
			continue;
		} else if (!split_object(serde, splitter.text, line, fields, err)) {
			return text_blame(reader->request->file, &serde->base,
					  reader->offset + line.start, NULL, err);
		}
		++*rows;
	}
	bool is_done = reader->splitter.is_last && splitter.next == splitter.size;
	reader->splitter.next = is_done ? reader->splitter.size : splitter.next;
	return true;
}

/* OpenCSV's rules for a quote depend on where in the line it is. */
static bool read_csv_field(const struct value_reader *values, const struct hive_type *type,
			   const char *line, struct piece piece, struct value *out)
{
	const struct text_serde *serde = values->serde;
	if (piece.data && (memchr(piece.data, serde->quote, piece.length) ||
			   memchr(piece.data, serde->escape, piece.length)))
		piece = piece_cut_csv(serde, values->arena, line, &piece);
	*out = VALUE_NULL;
	return !piece.data || hive_is_nested(type) || hive_read_plain(values, type, piece, out);
}

static bool read_column(void *state, int column, const struct window *window, struct arena *arena,
			struct vector *out, struct error *err)
{
	const struct text_reader *reader = state;
	const struct text_serde *serde = serde_of(reader->text);
	const char *text = reader->splitter.text;
	int position = reader->request->columns[column].position;
	const struct text_column *own = &serde->columns.items[position];
	struct value_reader values = { serde, arena, reader->is_ascii, err };
	*out = vector_new(arena, own->type->sql, window->count);
	for (size_t i = 0; i < window->count; i++) {
		const struct span *fields = reader->fields + window_row(window, i) * reader->width;
		struct piece piece = piece_at(text, fields[position]);
		struct value value;
		if (serde->kind == SERDE_CSV
			    ? !read_csv_field(&values, own->type, piece_at(text, *fields).data,
					      piece, &value)
			    : !hive_read_field(&values, own->type, piece, &value))
			return text_blame(reader->request->file, &serde->base,
					  reader->offset + fields[position].start, NULL, err);
		if (!value.null && out->layout == LAYOUT_TEXT)
			((struct text *)out->values)[i] = value.text;
		else
			vector_set(arena, out, window->count, i, &value);
	}
	return true;
}

static bool read_layout(struct file *file, const struct format_options *options,
			struct arena *arena, struct file_layout *out, struct error *err)
{
	static const struct text_dialect dialect = { detect, split_rows };
	struct text_serde *serde =
		text_serde_new(arena, CONTAINER_OF(options, struct serde, base), err);
	if (!serde)
		return false;
	serde->base.dialect = &dialect;
	if (!text_format.read_layout(file, &serde->base.base, arena, out, err))
		return false;
	/* Only a reader that goes on to the end can tell the footer. */
	if (serde->footer_lines)
		out->units.count = MIN(out->units.count, 1);
	return true;
}

void text_serde_format(struct format *out)
{
	*out = text_format;
	out->untyped = false;
	out->read_layout = read_layout;
	out->read_column = read_column;
}
