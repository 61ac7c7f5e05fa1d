/* expr/array/codecs.c: the codecs of arrays, oidvectors and records. */
#include <ctype.h>
#include <strings.h>

#include "core/bytes.h"
#include "expr/array/internal.h"
#include "expr/key.h"

#define WIRE_HEADER_SIZE 12
#define SIGN_BIT UINT32_C(0x80000000)

/* In a key, the end of a list sorts before any element, and a NULL after. */
enum key_mark { KEY_END, KEY_VALUE, KEY_NULL };

static struct codec_context part_context(const struct codec_context *whole, struct type type)
{
	return (struct codec_context){ type, whole->env, whole->arena };
}

static bool needs_quotes(const char *data, size_t length, bool in_array)
{
	for (size_t i = 0; i < length; i++) {
		char c = data[i];
		if (c == '"' || c == '\\' || c == ',' || isspace((unsigned char)c) ||
		    (in_array ? c == '{' || c == '}' : c == '(' || c == ')'))
			return true;
	}
	return !length || (in_array && length == 4 && !strncasecmp(data, "null", 4));
}

/* Prints a value, then quotes it where it lies.  Arrays escape a quote, and records double it. */
static void print_part(const struct codec_context *context, const struct value *value,
		       bool in_array, struct buffer *out)
{
	size_t start = out->length, extra = 2;
	codec_of(context->type)->print(context, value, out);
	if (out->failed || !needs_quotes(out->data + start, out->length - start, in_array))
		return;
	for (size_t i = start; i < out->length; i++)
		extra += out->data[i] == '"' || out->data[i] == '\\';
	char *from = buffer_reserve(out, extra);
	if (!from)
		return;
	char *to = from + extra;
	*--to = '"';
	while (from > out->data + start) {
		*--to = *--from;
		if (*from == '"' || *from == '\\')
			*--to = (char)(in_array ? '\\' : *from);
	}
	*--to = '"';
	out->length += extra;
}

static void send_part(const struct codec_context *context, const struct value *value,
		      struct buffer *out)
{
	buffer_put32(out, UINT32_MAX);
	size_t start = out->length;
	if (value->null)
		return;
	codec_of(context->type)->send(context, value, out);
	if (!out->failed)
		store_be32(out->data + start - 4, (uint32_t)(out->length - start));
}

static void key_part(const struct codec_context *context, const struct value *value,
		     struct buffer *out)
{
	buffer_putc(out, value->null ? KEY_NULL : KEY_VALUE);
	if (!value->null)
		key_append(context->arena, context->type, value, out);
}

static void print_list(const struct codec_context *element, const struct array *array, int depth,
		       int *position, struct buffer *out)
{
	buffer_putc(out, '{');
	for (int i = 0; i < array->bounds.axes[depth].length; i++) {
		if (i)
			buffer_putc(out, ',');
		if (depth + 1 < array->bounds.dimensions) {
			print_list(element, array, depth + 1, position, out);
			continue;
		}
		struct value value = array_get(element->arena, array, (*position)++);
		if (value.null)
			buffer_puts(out, "NULL");
		else
			print_part(element, &value, true, out);
	}
	buffer_putc(out, '}');
}

void array_print_bounds(const struct array_bounds *bounds, struct buffer *out)
{
	for (const struct array_axis *axis = bounds->axes; axis < bounds->axes + bounds->dimensions;
	     axis++)
		buffer_printf(out, "[%d:%d]", axis->lower, axis->lower + axis->length - 1);
}

static void print_array(const struct codec_context *context, const struct value *value,
			struct buffer *out)
{
	struct array array = array_open(context->type, &value->text);
	struct codec_context element = part_context(context, array.element);
	bool shifted = false;
	for (int i = 0; i < array.bounds.dimensions; i++)
		shifted |= array.bounds.axes[i].lower != 1;
	if (shifted) {
		array_print_bounds(&array.bounds, out);
		buffer_putc(out, '=');
	}
	int position = 0;
	print_list(&element, &array, 0, &position, out);
}

static bool bad_binary(struct error *err)
{
	return error_set(err, SQLSTATE_INVALID_BINARY_REPRESENTATION,
			 "incorrect binary data format in array");
}

static bool receive_elements(const struct codec_context *element, const char *data, const char *end,
			     int count, struct array_builder *builder, struct error *err)
{
	const struct codec *codec = codec_of(element->type);
	for (int i = 0; i < count; i++) {
		int32_t length = end - data >= 4 ? (int32_t)load_be32(data) : INT32_MIN;
		if (length < -1 || length > end - data - 4)
			return bad_binary(err);
		struct value value = { .null = length < 0 };
		if (!value.null && !codec->receive(element, data + 4, (size_t)length, &value, err))
			return false;
		array_add(builder, &value);
		data += 4 + MAX(length, 0);
	}
	return data == end || bad_binary(err);
}

/* The element's oid is ignored, since a source's domains and enums read as their base types. */
static bool receive_array(const struct codec_context *context, const char *data, size_t length,
			  struct value *out, struct error *err)
{
	struct array_bounds bounds = { length >= WIRE_HEADER_SIZE ? (int32_t)load_be32(data) : -1 };
	if (!array_check_dimensions(bounds.dimensions, err))
		return false;
	if (bounds.dimensions < 0 || length < WIRE_HEADER_SIZE + 8 * (size_t)bounds.dimensions)
		return bad_binary(err);
	const char *next = data + WIRE_HEADER_SIZE;
	for (int i = 0; i < bounds.dimensions; i++, next += 8)
		bounds.axes[i] = (struct array_axis){ (int32_t)load_be32(next),
						      (int32_t)load_be32(next + 4) };
	struct codec_context element = part_context(context, array_element_type(context->type));
	struct array_builder builder = array_begin(context->arena, element.type);
	int count;
	*out = (struct value){ 0 };
	return array_bounds_check(&bounds, &count, err) &&
	       receive_elements(&element, next, data + length, count, &builder, err) &&
	       array_finish(&builder, &bounds, &out->text, err);
}

static void send_array(const struct codec_context *context, const struct value *value,
		       struct buffer *out)
{
	struct array array = array_open(context->type, &value->text);
	struct codec_context element = part_context(context, array.element);
	buffer_put32(out, (uint32_t)array.bounds.dimensions);
	buffer_put32(out, array_has_null(&array));
	buffer_put32(out, type_oid(array.element));
	for (int i = 0; i < array.bounds.dimensions; i++) {
		buffer_put32(out, (uint32_t)array.bounds.axes[i].length);
		buffer_put32(out, (uint32_t)array.bounds.axes[i].lower);
	}
	for (int i = 0; i < array.count; i++) {
		struct value part = array_get(context->arena, &array, i);
		send_part(&element, &part, out);
	}
}

static bool fit_array(const struct codec_context *context, struct value *value, struct error *err)
{
	struct array array = array_open(context->type, &value->text);
	struct codec_context element = part_context(context, array.element);
	const struct codec *codec = codec_of(array.element);
	if (!codec->fit || context->type.modifier < 0)
		return true;
	struct array_builder builder = array_begin(context->arena, array.element);
	for (int i = 0; i < array.count; i++) {
		struct value part = array_get(context->arena, &array, i);
		if (!part.null && !codec->fit(&element, &part, err))
			return false;
		array_add(&builder, &part);
	}
	return array_finish(&builder, &array.bounds, &value->text, err);
}

/* By the elements; and if those are the same, by the lengths and then the lower bounds. */
static void key_array(const struct codec_context *context, const struct value *value,
		      struct buffer *out)
{
	struct array array = array_open(context->type, &value->text);
	struct codec_context element = part_context(context, array.element);
	for (int i = 0; i < array.count; i++) {
		struct value part = array_get(context->arena, &array, i);
		key_part(&element, &part, out);
	}
	buffer_putc(out, KEY_END);
	buffer_putc(out, (char)array.bounds.dimensions);
	for (int i = 0; i < array.bounds.dimensions; i++)
		buffer_put32(out, (uint32_t)array.bounds.axes[i].length);
	for (int i = 0; i < array.bounds.dimensions; i++)
		buffer_put32(out, (uint32_t)array.bounds.axes[i].lower ^ SIGN_BIT);
}

const struct codec array_codec = { parse_array, print_array, receive_array,
				   send_array,	fit_array,   key_array };

static bool parse_vector(const struct codec_context *context, const char *data, size_t length,
			 struct value *out, struct error *err)
{
	struct codec_context element = part_context(context, array_element_type(context->type));
	struct array_builder builder = array_begin(context->arena, element.type);
	for (size_t start = 0, end; start < length; start = end + 1) {
		for (end = start; end < length && !isspace((unsigned char)data[end]);)
			end++;
		if (end == start)
			continue;
		struct value value = { 0 };
		if (!codec_parse(&element, data + start, end - start, &value, err))
			return false;
		array_add(&builder, &value);
	}
	*out = (struct value){ 0 };
	return array_finish_from(&builder, 0, &out->text, err);
}

static void print_vector(const struct codec_context *context, const struct value *value,
			 struct buffer *out)
{
	struct array array = array_open(context->type, &value->text);
	for (int i = 0; i < array.count; i++) {
		if (i)
			buffer_putc(out, ' ');
		buffer_put_int(out, array_get(context->arena, &array, i).integer);
	}
}

const struct codec oidvector_codec = { parse_vector, print_vector, receive_array, send_array,
				       .key = key_array };

static bool read_record(const struct codec_context *context, const char *data, size_t length,
			struct value *out, struct error *err)
{
	return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
			 "input of anonymous composite types is not implemented");
}

static void print_record(const struct codec_context *context, const struct value *value,
			 struct buffer *out)
{
	struct record record = record_open(context->type, &value->text);
	buffer_putc(out, '(');
	for (int i = 0; i < record.count; i++) {
		struct codec_context field = part_context(context, record_field_type(&record, i));
		struct value part = record_get(context->arena, &record, i);
		if (i)
			buffer_putc(out, ',');
		if (!part.null)
			print_part(&field, &part, false, out);
	}
	buffer_putc(out, ')');
}

static void send_record(const struct codec_context *context, const struct value *value,
			struct buffer *out)
{
	struct record record = record_open(context->type, &value->text);
	buffer_put32(out, (uint32_t)record.count);
	for (int i = 0; i < record.count; i++) {
		struct codec_context field = part_context(context, record_field_type(&record, i));
		struct value part = record_get(context->arena, &record, i);
		buffer_put32(out, type_oid(field.type));
		send_part(&field, &part, out);
	}
}

static void key_record(const struct codec_context *context, const struct value *value,
		       struct buffer *out)
{
	struct record record = record_open(context->type, &value->text);
	for (int i = 0; i < record.count; i++) {
		struct codec_context field = part_context(context, record_field_type(&record, i));
		struct value part = record_get(context->arena, &record, i);
		key_part(&field, &part, out);
	}
	buffer_putc(out, KEY_END);
}

const struct codec record_codec = { read_record, print_record, read_record, send_record,
				    .key = key_record };
