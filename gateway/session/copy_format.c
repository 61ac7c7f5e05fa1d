/* gateway/session/copy_format.c: writes the lines of COPY's text and CSV forms. */
#include "gateway/session/copy.h"

const struct copy_format plain_csv = { COPY_CSV, true, ',', '"', '"', "" };

static void put_escaped(struct buffer *out, char delimiter, const char *data, size_t length)
{
	char *to = buffer_reserve(out, 2 * length);
	if (!to)
		return;
	for (size_t i = 0; i < length; i++) {
		char c = data[i];
		bool control = c >= '\b' && c <= '\r';
		if (UNLIKELY(control || c == '\\' || c == delimiter))
			*to++ = '\\';
		*to++ = control ? "btnvfr"[c - '\b'] : c;
	}
	out->length = (size_t)(to - out->data);
}

static bool equals(const char *data, size_t length, const char *string)
{
	return strlen(string) == length && memcmp(data, string, length) == 0;
}

static bool needs_quotes(const struct copy_format *format, const char *data, size_t length)
{
	bool special = false;
	for (size_t i = 0; i < length; i++)
		special |= data[i] == format->delimiter || data[i] == format->quote ||
			   data[i] == '\n' || data[i] == '\r';
	return special || equals(data, length, format->null);
}

static void put_quoted(struct buffer *out, const struct copy_format *format, const char *data,
		       size_t length)
{
	buffer_putc(out, format->quote);
	for (size_t i = 0; i < length; i++) {
		if (data[i] == format->quote || data[i] == format->escape)
			buffer_putc(out, format->escape);
		buffer_putc(out, data[i]);
	}
	buffer_putc(out, format->quote);
}

static void put_field(struct buffer *out, const struct copy_format *format,
		      const struct text *field, bool quoted)
{
	const char *data = text_data(field);
	if (format->kind == COPY_TEXT)
		put_escaped(out, format->delimiter, data, field->length);
	else if (quoted || needs_quotes(format, data, field->length))
		put_quoted(out, format, data, field->length);
	else
		buffer_append(out, data, field->length);
}

void copy_put_header(struct buffer *out, const struct copy_format *format,
		     const struct result_column_list *columns)
{
	for (int i = 0; i < columns->count; i++) {
		struct text name = text_of(columns->items[i].name);
		if (i)
			buffer_putc(out, format->delimiter);
		put_field(out, format, &name, false);
	}
	buffer_putc(out, '\n');
}

void copy_put_row(struct buffer *out, const struct copy_format *format, const struct batch *encoded,
		  size_t row)
{
	for (int i = 0; i < encoded->width; i++) {
		const struct vector *column = &encoded->columns[i];
		const struct text *field = (const struct text *)column->values + row;
		if (i)
			buffer_putc(out, format->delimiter);
		if (column->nulls && column->nulls[row]) {
			buffer_puts(out, format->null);
			continue;
		}
		/* Alone on a line, \. would end the data. */
		bool quoted =
			(format->force_quote && format->force_quote[i]) ||
			(encoded->width == 1 && equals(text_data(field), field->length, "\\."));
		put_field(out, format, field, quoted);
	}
	buffer_putc(out, '\n');
}
