/* expr/json/to_json.c: SQL values as JSON text. */
#include "expr/json/to_json.h"

#include <math.h>

#include "expr/array/array.h"
#include "expr/json/scan.h"
#include "expr/time/print.h"

bool json_type_is_container(struct type type)
{
	return type.id == TYPE_RECORD || type_has_elements(type);
}

/* True if it prints as JSON has it. */
static bool is_json_already(struct type type, const struct value *value)
{
	if (type_is_float(type))
		return isfinite(value->real);
	if (type.id == TYPE_NUMERIC)
		return value->numeric.kind == NUMERIC_FINITE;
	return type_is_integer(type) || type.id == TYPE_JSON || type.id == TYPE_JSONB;
}

/* Dates and timestamps ignore DateStyle. */
static void put_string(const struct codec_context *context, const struct value *value,
		       struct buffer *out)
{
	static const struct expr_env iso;
	int id = context->type.id;
	if (type_is_text(context->type)) {
		buffer_put_json(out, text_data(&value->text), value->text.length);
	} else if (id == TYPE_BOOL) {
		buffer_puts(out, value->boolean ? "\"true\"" : "\"false\"");
	} else if (id == TYPE_DATE || id == TYPE_TIMESTAMP || id == TYPE_TIMESTAMPTZ) {
		char text[MAX_PRINTED_TIME];
		const char *end = id == TYPE_DATE
					  ? print_date(text, &iso, value->integer)
					  : print_xsd_timestamp(text, context->env, value->integer,
								id == TYPE_TIMESTAMPTZ);
		buffer_put_json(out, text, (size_t)(end - text));
	} else {
		struct buffer text = { 0 };
		codec_of(context->type)->print(context, value, &text);
		buffer_put_json(out, buffer_string(&text), text.length);
		out->failed |= text.failed;
		buffer_release(&text);
	}
}

static void put_elements(const struct codec_context *element, const struct array *array, int depth,
			 int *position, const char *separator, struct buffer *out)
{
	bool integers = type_is_integer(element->type);
	buffer_putc(out, '[');
	for (int i = 0; i < array->bounds.axes[depth].length; i++) {
		if (i)
			buffer_puts(out, separator);
		if (depth + 1 < array->bounds.dimensions) {
			put_elements(element, array, depth + 1, position, ",", out);
		} else {
			struct value value = array_get(element->arena, array, (*position)++);
			if (integers && !value.null)
				buffer_put_int(out, value.integer);
			else
				json_put_value(element, &value, out);
		}
	}
	buffer_putc(out, ']');
}

void json_put_container(const struct codec_context *context, const struct value *value,
			const char *separator, struct buffer *out)
{
	struct codec_context part = *context;
	if (context->type.id != TYPE_RECORD) {
		struct array array = array_open(context->type, &value->text);
		part.type = array.element;
		put_elements(&part, &array, 0, &(int){ 0 }, separator, out);
		return;
	}
	struct record record = record_open(context->type, &value->text);
	buffer_putc(out, '{');
	for (int i = 0; i < record.count; i++) {
		const char *name = record_field_name(context->arena, &record, i);
		struct value field = record_get(context->arena, &record, i);
		if (i)
			buffer_puts(out, separator);
		buffer_put_json(out, name, strlen(name));
		buffer_putc(out, ':');
		part.type = record_field_type(&record, i);
		json_put_value(&part, &field, out);
	}
	buffer_putc(out, '}');
}

void json_put_value(const struct codec_context *context, const struct value *value,
		    struct buffer *out)
{
	if (value->null)
		buffer_puts(out, "null");
	else if (context->type.id == TYPE_BOOL)
		buffer_puts(out, value->boolean ? "true" : "false");
	else if (is_json_already(context->type, value))
		codec_of(context->type)->print(context, value, out);
	else if (json_type_is_container(context->type))
		json_put_container(context, value, ",", out);
	else
		put_string(context, value, out);
}

/* The other forms of a number end in a digit. */
static bool has_nan_or_infinity(const struct vector *printed, size_t count)
{
	const struct text *texts = printed->values;
	for (size_t i = 0; i < count; i++)
		if (!vector_is_null(printed, i) && text_data(&texts[i])[texts[i].length - 1] > '9')
			return true;
	return false;
}

bool json_encode_vector(struct arena *arena, const struct expr_env *env,
			const struct vector *vector, size_t count, struct vector *out,
			struct error *err)
{
	struct type type = vector->type;
	bool is_real = type_is_float(type) || type.id == TYPE_NUMERIC;
	if (is_real || is_json_already(type, NULL)) {
		if (!codec_encode_vector(arena, env, vector, count, false, out, err))
			return false;
		if (!is_real || !has_nan_or_infinity(out, count))
			return true;
	}
	return codec_write_vector(&(struct codec_context){ type, env, arena }, json_put_value,
				  vector, count, out, err);
}

bool json_put_key(const struct codec_context *context, const struct value *value,
		  struct buffer *out, struct error *err)
{
	struct type type = context->type;
	if (value->null)
		return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "key must not be null");
	if (json_type_is_container(type) || type.id == TYPE_JSON || type.id == TYPE_JSONB)
		return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
				 "key value must be scalar, not array, composite, or json");
	put_string(context, value, out);
	return true;
}

bool json_finish(const struct codec_context *context, const struct buffer *text, struct value *out,
		 struct error *err)
{
	if (!buffer_check(text, err))
		return false;
	out->null = false;
	if (context->type.id == TYPE_JSONB)
		return jsonb_parse(context->arena, text->data, text->length, &out->text, err);
	out->text = text_copy(context->arena, text->data, text->length);
	return true;
}
