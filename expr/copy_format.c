/* expr/copy_format.c: writes the lines of COPY's text and CSV forms. */
#include "expr/copy_format.h"

const struct copy_format plain_csv = { COPY_CSV, true, ',', '"', '"', "" };

struct copy_writer copy_writer_of(const struct copy_format *format)
{
	struct copy_writer writer = { format, text_of(format->null) };
	for (const char *c = format->kind == COPY_CSV ? "\r\n" : "\b\t\n\v\f\r\\"; *c; c++)
		writer.special[(unsigned char)*c] = true;
	writer.special[(unsigned char)format->delimiter] = true;
	writer.special[(unsigned char)format->quote] = true;
	return writer;
}

static char *put_escaped(char *to, const struct copy_writer *writer, const char *data,
			 size_t length)
{
	for (size_t i = 0; i < length; i++) {
		char c = data[i];
		if (writer->special[(unsigned char)c])
			*to++ = '\\';
		*to++ = (char)(c >= '\b' && c <= '\r' ? "btnvfr"[c - '\b'] : c);
	}
	return to;
}

static char *put_quoted(char *to, const struct copy_format *format, const char *data, size_t length)
{
	*to++ = format->quote;
	for (size_t i = 0; i < length; i++) {
		if (data[i] == format->quote || data[i] == format->escape)
			*to++ = format->escape;
		*to++ = data[i];
	}
	*to++ = format->quote;
	return to;
}

/* With a delimiter after it. */
static void put_field(struct buffer *out, const struct copy_writer *writer,
		      const struct text *field, bool quoted)
{
	const char *data = text_data(field);
	size_t length = field->length;
	char *to = buffer_reserve(out, 2 * length + 3);
	if (!to)
		return;
	bool special = false;
	for (size_t i = 0; i < length; i++) {
		special |= writer->special[(unsigned char)data[i]];
		to[i] = data[i];
	}
	if (writer->format->kind == COPY_TEXT)
		to = special ? put_escaped(to, writer, data, length) : to + length;
	else if (special || quoted || text_equal(field, &writer->null))
		to = put_quoted(to, writer->format, data, length);
	else
		to += length;
	*to++ = writer->format->delimiter;
	out->length = (size_t)(to - out->data);
}

static void end_line(struct buffer *out, int width)
{
	out->length -= width && !out->failed;
	buffer_putc(out, '\n');
}

void copy_put_name(struct buffer *out, const struct copy_writer *writer, const char *name,
		   bool is_last)
{
	struct text field = text_of(name);
	put_field(out, writer, &field, false);
	if (is_last)
		end_line(out, 1);
}

void copy_put_row(struct buffer *out, const struct copy_writer *writer, const struct batch *encoded,
		  size_t row)
{
	const struct copy_format *format = writer->format;
	/* Alone on a line, this would end the data. */
	const struct text end_marker = text_of("\\.");
	for (int i = 0; i < encoded->width; i++) {
		const struct vector *column = &encoded->columns[i];
		const struct text *field = (const struct text *)column->values + row;
		if (column->nulls && column->nulls[row]) {
			buffer_puts(out, format->null);
			buffer_putc(out, format->delimiter);
			continue;
		}
		bool quoted = (format->force_quote && format->force_quote[i]) ||
			      (encoded->width == 1 && text_equal(field, &end_marker));
		put_field(out, writer, field, quoted);
	}
	end_line(out, encoded->width);
}
