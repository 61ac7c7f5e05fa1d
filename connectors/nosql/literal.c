/* connectors/nosql/literal.c: writes the small parts of JSON requests. */
#include "connectors/nosql/literal.h"

#include "expr/codec.h"

void literal_put_value(struct buffer *out, struct type type, const struct value *value)
{
	static const struct expr_env defaults;
	if (type.id == TYPE_BOOL) {
		buffer_puts(out, value->boolean ? "true" : "false");
	} else if (type_is_integer(type)) {
		buffer_put_int(out, value->integer);
	} else if (type_is_text(type)) {
		buffer_put_json(out, text_data(&value->text), value->text.length);
	} else {
		struct arena scratch = { 0 };
		struct buffer text = { 0 };
		codec_of(type)->print(&(struct codec_context){ type, &defaults, &scratch }, value,
				      &text);
		buffer_put_json(out, text.data, text.length);
		buffer_release(&text);
		arena_release(&scratch);
	}
}

void literal_put_string(struct buffer *out, const char *string)
{
	buffer_put_json(out, string, strlen(string));
}

void literal_put_comma(struct buffer *out)
{
	if (out->length && !strchr("[{:", out->data[out->length - 1]))
		buffer_putc(out, ',');
}

void literal_put_key(struct buffer *out, const char *name)
{
	literal_put_comma(out);
	literal_put_string(out, name);
	buffer_putc(out, ':');
}
