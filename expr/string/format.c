/* expr/string/format.c: format(), with its %[position$][-][width]s, I and L. */
#include "core/scan.h"
#include "expr/codec.h"
#include "expr/string/identifier.h"
#include "expr/string/strings.h"

struct formatter {
	struct call *call;
	const struct vector *forms; /* the arguments as text */
	size_t row;
	const char *next; /* in the format, which has a terminator */
	int last_used;	  /* the position of an argument */
	struct buffer out;
	struct error *err;
};

static bool bad_format(struct formatter *f, const char *message)
{
	return error_set(f->err, SQLSTATE_INVALID_PARAMETER_VALUE, "%s", message);
}

static bool too_large(struct formatter *f)
{
	return error_set(f->err, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE, "number is out of range");
}

/* Gives 0 if there are no digits. */
static bool take_number(struct formatter *f, int64_t *number)
{
	for (*number = 0; scan_is_digit(*f->next) && *number <= INT32_MAX; f->next++)
		*number = *number * 10 + (*f->next - '0');
	return *number <= INT32_MAX || too_large(f);
}

/* Takes "n$" if it is there, and otherwise gives 0. */
static bool take_position(struct formatter *f, int64_t *position)
{
	size_t digits = strspn(f->next, "0123456789");
	*position = 0;
	if (!digits || f->next[digits] != '$')
		return true;
	if (!take_number(f, position))
		return false;
	f->next++;
	return *position || bad_format(f, "format specifies argument 0, but arguments are "
					  "numbered from 1");
}

/* The argument at a position, or with 0 the next one. */
static bool take_argument(struct formatter *f, int64_t position, struct value *value)
{
	f->last_used = position ? (int)position : f->last_used + 1;
	if (f->last_used >= f->call->arg_count)
		return bad_format(f, "too few arguments for format()");
	*value = vector_get(&f->forms[f->last_used], f->row);
	return true;
}

static bool take_width(struct formatter *f, int64_t *width)
{
	if (*f->next != '*')
		return take_number(f, width);
	f->next++;
	int64_t position = 0;
	struct value given = VALUE_NULL, number = { .integer = 0 };
	struct codec_context context = { type_of(TYPE_INT4), f->call->env, f->call->arena };
	if (!take_position(f, &position) || !take_argument(f, position, &given) ||
	    !(given.null ||
	      codec_parse(&context, text_data(&given.text), given.text.length, &number, f->err)))
		return false;
	*width = number.integer;
	return *width != INT32_MIN || too_large(f);
}

static bool put_value(struct formatter *f, char type, const struct value *value)
{
	if (value->null && type == 'I')
		return error_set(f->err, SQLSTATE_NULL_VALUE_NOT_ALLOWED,
				 "null values cannot be formatted as an SQL identifier");
	if (value->null)
		buffer_puts(&f->out, type == 'L' ? "NULL" : "");
	else if (type == 's')
		buffer_append(&f->out, text_data(&value->text), value->text.length);
	else
		(type == 'I' ? put_identifier : put_literal)(&f->out, text_data(&value->text),
							     value->text.length);
	return true;
}

/* Pads what was written since `start`: after it if the width is negative. */
static void pad_field(struct buffer *out, size_t start, int64_t width)
{
	size_t wanted = (size_t)(width < 0 ? -width : width);
	if (!wanted || !buffer_reserve(out, wanted))
		return;
	char *field = out->data + start;
	size_t length = out->length - start;
	size_t blanks = wanted - MIN(wanted, utf8_length(field, length));
	if (width > 0)
		memmove(field + blanks, field, length);
	memset(width > 0 ? field : field + length, ' ', blanks);
	out->length += blanks;
}

static bool put_field(struct formatter *f)
{
	int64_t position = 0, width = 0;
	if (!take_position(f, &position))
		return false;
	size_t minuses = strspn(f->next, "-"), start = f->out.length;
	f->next += minuses;
	if (!take_width(f, &width))
		return false;
	char type = *f->next;
	if (!type || !strchr("sIL", type)) {
		bad_format(f, type ? "unrecognized format() type specifier"
				   : "unterminated format() type specifier");
		return error_hint(f->err, "For a single \"%%\" use \"%%%%\".");
	}
	f->next++;
	struct value value = VALUE_NULL;
	if (!take_argument(f, position, &value) || !put_value(f, type, &value))
		return false;
	pad_field(&f->out, start, minuses && width > 0 ? -width : width);
	return true;
}

static bool format_row(struct formatter *f, struct text *out)
{
	while (*f->next) {
		char c = *f->next++;
		if (c != '%' || *f->next == '%') {
			f->next += c == '%';
			buffer_putc(&f->out, c);
		} else if (!put_field(f)) {
			buffer_release(&f->out);
			return false;
		}
	}
	return text_from_buffer(f->call, &f->out, out, f->err);
}

static bool format(struct call *call, struct error *err)
{
	const struct vector *forms = text_forms(call, err);
	for (size_t row = 0; forms && row < call->count; row++) {
		struct value pattern = vector_get(&forms[0], row);
		if (pattern.null) {
			vector_set_null(call->arena, &call->result, call->count, row);
			continue;
		}
		struct formatter f = { call, forms, row, text_to_string(call->arena, &pattern.text),
				       .err = err };
		if (!format_row(&f, (struct text *)call->result.values + row))
			return false;
	}
	return forms;
}

#define FLAGS (FUNCTION_RAISES | FUNCTION_STABLE | FUNCTION_SEES_NULLS)

static const struct function rows[] = {
	{ "format", TYPE_TEXT, { TYPE_TEXT }, FLAGS, format },
	{ "format", TYPE_TEXT, { TYPE_TEXT, TYPE_ANY }, FLAGS | FUNCTION_VARIADIC, format },
};

FUNCTION_TABLE(format_functions, "Formatting strings", rows);
