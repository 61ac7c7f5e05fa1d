/* storage/text/column.c: turns a window's fields into a vector. */
#include "core/scan.h"
#include "expr/json/scan.h"
#include "expr/number/number.h"
#include "expr/time/parse.h"
#include "storage/text/reader.h"

#define SURE_DIGITS 18

struct converter {
	const struct text_reader *reader;
	struct cell_context cell;
	struct vector *out;
	size_t capacity;
};

/* Digits with no leading zero, perhaps a minus before them, and at most one `point` among them. */
static inline bool read_plain_number(const char *next, const char *end, char point, int64_t *digits,
				     int *scale)
{
	bool negative = *next == '-';
	const char *start = next += negative, *fraction = NULL;
	int64_t value = 0;
	if (next == end || end - next > SURE_DIGITS || !scan_is_digit(*next))
		return false;
	for (; next < end; next++) {
		if (scan_is_digit(*next))
			value = value * 10 + (*next - '0');
		else if (point && *next == point && !fraction && next + 1 < end)
			fraction = next + 1;
		else
			return false;
	}
	*digits = negative ? -value : value;
	*scale = fraction ? (int)(end - fraction) : 0;
	return *start != '0' || start + 1 == end || start[1] == point;
}

static inline bool put_numeric(struct converter *converter, size_t row, const char *data,
			       size_t length)
{
	struct vector *out = converter->out;
	int64_t digits;
	int scale;
	if (out->type.modifier >= 0 ||
	    !read_plain_number(data, data + length, converter->cell.spelling.point, &digits,
			       &scale))
		return false;
	if (out->layout == LAYOUT_INT && scale == out->scale && !out->display)
		((int64_t *)out->values)[row] = digits;
	else
		vector_set(converter->cell.arena, out, converter->capacity, row,
			   &(struct value){ .numeric = numeric_make(digits, scale) });
	return true;
}

static inline bool read_plain_float(const char *data, size_t length, char point, double *out)
{
	const char *start = data + (*data == '-'), *end = data + length;
	struct error ignored;
	return point == '.' && start < end && scan_is_digit(*start) &&
	       (*start != '0' || start + 1 == end || start[1] == '.') &&
	       float_parse(type_of(TYPE_FLOAT8), data, length, out, &ignored);
}

static inline bool read_plain_bool(const char *data, size_t length, uint8_t *out)
{
	*out = length == strlen("true");
	return *out ? !memcmp(data, "true", 4)
		    : length == strlen("false") && !memcmp(data, "false", 5);
}

static inline bool read_plain_time(int type, const char *data, size_t length, int64_t *out)
{
	struct parsed_time time;
	bool has_offset;
	if ((type == TYPE_DATE && length != strlen("0000-00-00")) ||
	    !parse_iso_datetime(data, length, &time, &has_offset) ||
	    (has_offset && type != TYPE_TIMESTAMPTZ))
		return false;
	*out = type == TYPE_DATE
		       ? time.days
		       : time.days * MICROS_PER_DAY + time.time - time.offset * MICROS_PER_SECOND;
	return true;
}

/* False if the value needs more than a glance.  It is not empty. */
static inline bool put_plain(struct converter *converter, size_t row, const char *data,
			     size_t length)
{
	struct vector *out = converter->out;
	int scale;
	switch (out->type.id) {
	case TYPE_INT8:
		return read_plain_number(data, data + length, 0, (int64_t *)out->values + row,
					 &scale);
	case TYPE_NUMERIC:
		return put_numeric(converter, row, data, length);
	case TYPE_FLOAT8:
		return read_plain_float(data, length, converter->cell.spelling.point,
					(double *)out->values + row);
	case TYPE_BOOL:
		return read_plain_bool(data, length, (uint8_t *)out->values + row);
	case TYPE_DATE:
	case TYPE_TIMESTAMP:
	case TYPE_TIMESTAMPTZ:
		return out->type.modifier < 0 &&
		       read_plain_time(out->type.id, data, length, (int64_t *)out->values + row);
	case TYPE_TEXT:
		if (*data == '"' || *data == ' ' ||
		    (!converter->reader->is_ascii && !utf8_is_valid(data, length)))
			return false;
		((struct text *)out->values)[row] = text_copy(converter->cell.arena, data, length);
		return true;
	default:
		return false;
	}
}

static bool put_contents(struct converter *converter, size_t row, const char *data, size_t length,
			 struct error *err)
{
	struct arena *arena = converter->cell.arena;
	struct value value = { 0 };
	cell_reader *read =
		converter->reader->text->options->is_exact ? cell_read_exact : cell_read;
	if (!converter->reader->is_ascii && !utf8_is_valid(data, length))
		return text_refuse_encoding(err);
	if (converter->out->type.id == TYPE_TEXT)
		value.text = text_copy(arena, data, length);
	else if (length && put_plain(converter, row, data, length))
		return true;
	else if (!read(&converter->cell, data, length, &value, err))
		return false;
	vector_set(arena, converter->out, converter->capacity, row, &value);
	return true;
}

static bool put_json(struct converter *converter, size_t row, const char *data, size_t length,
		     struct error *err)
{
	struct arena *arena = converter->cell.arena;
	struct value value = { 0 };
	if (converter->out->type.id == TYPE_JSONB) {
		if (!jsonb_parse(arena, data, length, &value.text, err))
			return false;
		vector_set(arena, converter->out, converter->capacity, row, &value);
		return true;
	}
	return json_to_text(arena, (struct json){ data, (uint32_t)length }, &value, err) &&
	       put_contents(converter, row, text_data(&value.text), value.text.length, err);
}

/* An empty field is NULL, except in Hive's text. */
static inline bool put_field(struct converter *converter, size_t row, struct span span,
			     struct error *err)
{
	const char *data = converter->reader->buffer + (span.start == SPAN_ABSENT ? 0 : span.start);
	size_t length = span.end - span.start;
	const struct text_file *text = converter->reader->text;
	const char *null_text = text->null_text;
	for (; text->has_spaces && length && *data == ' '; length--)
		data++;
	bool is_null = length ? null_text && *data == *null_text && strlen(null_text) == length &&
					!memcmp(data, null_text, length)
			      : text->syntax.has_quotes || span.start == SPAN_ABSENT;
	if (is_null) {
		vector_set_null(converter->cell.arena, converter->out, converter->capacity, row);
		return true;
	}
	if (length && put_plain(converter, row, data, length))
		return true;
	if (!text->syntax.delimiter)
		return put_json(converter, row, data, length, err);
	if (text->syntax.has_quotes)
		data = field_unquote(converter->cell.arena, data, &length);
	return put_contents(converter, row, data, length, err);
}

bool text_read_column(void *state, int column, const struct window *window, struct arena *arena,
		      struct vector *out, struct error *err)
{
	const struct text_reader *reader = state;
	const struct unit_request *request = reader->request;
	const struct wanted_column *wanted = &request->columns[column];
	struct converter converter = {
		reader,
		{ wanted->type, reader->text->spellings[wanted->position], wanted->is_declared,
		  arena },
		out,
		window->count,
	};
	const struct span *fields = reader->fields + wanted->position;
	*out = vector_new(arena, wanted->type, window->count);
	for (size_t i = 0; i < window->count; i++) {
		struct span span = fields[window_row(window, i) * reader->width];
		if (!put_field(&converter, i, span, err))
			return text_blame(
				request->file, reader->text->options, reader->offset + span.start,
				request->layout->columns.items[wanted->position].name, err);
	}
	return true;
}
