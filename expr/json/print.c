/* expr/json/print.c: prints JSON values of either type. */
#include "expr/json/jsonb.h"
#include "expr/json/scan.h"

#define INDENT "    "

struct printer {
	enum json_style style;
	bool drop_nulls; /* from objects */
	struct buffer *out;
	struct error *err;
};

/* A string in text gets the same escapes as one from jsonb. */
static bool print_text_string(const struct printer *printer, struct json string)
{
	struct buffer plain = { 0 };
	bool done = json_unescape(string.data + 1, string.length - 2, &plain, printer->err) &&
		    buffer_check(&plain, printer->err);
	buffer_put_json(printer->out, buffer_string(&plain), plain.length);
	buffer_release(&plain);
	return done;
}

static bool print_scalar(const struct printer *printer, struct json json)
{
	enum json_kind kind = json_kind(json);
	if (kind == JSON_STRING && !json.binary)
		return print_text_string(printer, json);
	if (kind == JSON_STRING)
		buffer_put_json(printer->out, json.data, json.length - 1);
	else if (kind == JSON_NUMBER)
		buffer_append(printer->out, json.data, json.length - json.binary);
	else
		buffer_puts(printer->out, kind == JSON_NULL   ? "null"
					  : kind == JSON_TRUE ? "true"
							      : "false");
	return true;
}

static void break_line(const struct printer *printer, int depth)
{
	if (printer->style != JSON_PRETTY)
		return;
	buffer_putc(printer->out, '\n');
	while (depth--)
		buffer_puts(printer->out, INDENT);
}

static bool print_value(const struct printer *printer, struct json json, int depth)
{
	if (json_is_scalar(json))
		return print_scalar(printer, json);
	if (depth >= JSON_MAX_DEPTH)
		return json_too_deep(printer->err);
	bool object = json_kind(json) == JSON_OBJECT, first = true;
	struct json key, value;
	buffer_putc(printer->out, object ? '{' : '[');
	for (struct json_cursor cursor = { json }; json_next(&cursor, &key, &value);) {
		if (object && printer->drop_nulls && json_kind(value) == JSON_NULL)
			continue;
		if (!first)
			buffer_append(printer->out, ", ", printer->style == JSON_SPACED ? 2 : 1);
		first = false;
		break_line(printer, depth + 1);
		if (object && !print_scalar(printer, key))
			return false;
		if (object)
			buffer_append(printer->out, ": ", printer->style == JSON_COMPACT ? 1 : 2);
		if (!print_value(printer, value, depth + 1))
			return false;
	}
	break_line(printer, depth);
	buffer_putc(printer->out, object ? '}' : ']');
	return true;
}

bool json_print(struct json json, enum json_style style, bool drop_nulls, struct buffer *out,
		struct error *err)
{
	return print_value(&(struct printer){ style, drop_nulls, out, err }, json, 0);
}
