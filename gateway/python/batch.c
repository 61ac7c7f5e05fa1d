/*
 * gateway/python/batch.c: booleans, integers and floats travel as they lie in memory.  All else
 * travels as text, so that a result goes through the same checks as a literal.
 */
#include "gateway/python/batch.h"

#include "expr/codec.h"
#include "expr/string/strings.h"

/* Of arguments in one request, so that long values need little of a worker's memory. */
#define REQUEST_BYTES ((size_t)4 << 20)
#define WORD sizeof(int64_t)

static bool is_raw(struct type type)
{
	return type.id == TYPE_BOOL || type_is_integer(type) || type_is_float(type);
}

void python_batch_measure(struct python_batch *batch)
{
	const struct call *call = batch->call;
	size_t row = batch->first;
	for (size_t bytes = 0; row < call->count && bytes < REQUEST_BYTES; row++)
		for (const struct vector *arg = call->args; arg < call->args + call->arg_count;
		     arg++)
			if (arg->layout == LAYOUT_TEXT && !vector_is_null(arg, row))
				bytes += ((const struct text *)arg->values)[row].length;
	batch->count = row - batch->first;
}

static void put_field(struct buffer *out, const void *data, size_t length)
{
	buffer_put32(out, (uint32_t)length);
	buffer_append(out, data, length);
}

static void put_string(struct buffer *out, const char *string)
{
	put_field(out, string, strlen(string));
}

static void put_type(struct buffer *out, struct arena *arena, int id)
{
	put_string(out, type_format(arena, type_of(id)));
}

/* In the default styles and in UTC, whatever the session's are. */
static bool put_texts(struct buffer *out, struct arena *arena, const struct vector *column,
		      size_t count, struct error *err)
{
	static const struct expr_env defaults;
	struct vector printed;
	if (!codec_encode_vector(arena, &defaults, column, count, false, &printed, err))
		return false;
	const struct text *texts = printed.values;
	size_t length = count;
	for (size_t i = 0; i < count; i++)
		length += vector_is_null(column, i) ? 0 : texts[i].length;
	buffer_put32(out, (uint32_t)length);
	for (size_t i = 0; i < count; i++) {
		if (!vector_is_null(column, i))
			buffer_append(out, text_data(&texts[i]), texts[i].length);
		buffer_putc(out, '\0');
	}
	return true;
}

/* The slot of a NULL may hold anything that was in memory, so it is cleared. */
static void put_raw(struct buffer *out, const struct vector *column, size_t count)
{
	size_t size = layout_size(column->layout);
	put_field(out, column->values, size * count);
	for (size_t i = 0; column->nulls && !out->failed && i < count; i++)
		if (column->nulls[i])
			memset(out->data + out->length - (count - i) * size, 0, size);
}

static bool put_column(const struct python_batch *batch, int position, struct buffer *out,
		       struct error *err)
{
	struct vector column = vector_skip(&batch->call->args[position], batch->first);
	put_field(out, column.nulls, column.nulls ? batch->count : 0);
	if (!is_raw(column.type))
		return put_texts(out, batch->call->arena, &column, batch->count, err);
	put_raw(out, &column, batch->count);
	return true;
}

bool python_batch_write(const struct python_batch *batch, struct buffer *out, struct error *err)
{
	const struct stored_routine *routine = batch->routine;
	struct arena *arena = batch->call->arena;
	int width = function_arg_count(&routine->function);
	buffer_put32(out, (uint32_t)batch->count);
	buffer_put32(out, (uint32_t)width);
	put_string(out, routine->name);
	put_string(out, routine->body);
	put_type(out, arena, routine->function.result);
	for (int i = 0; i < width; i++) {
		put_string(out, routine->arg_names[i]);
		put_type(out, arena, routine->function.args[i]);
	}
	for (int i = 0; batch->count && i < width; i++)
		if (!put_column(batch, i, out, err))
			return false;
	return buffer_check(out, err);
}

bool python_batch_fits(const struct python_batch *batch, const struct reply *reply)
{
	struct type type = type_of(batch->routine->function.result);
	if (reply->kind == REPLY_WORDS)
		return is_raw(type) && type.id != TYPE_FLOAT4 &&
		       reply->length == batch->count * (1 + WORD);
	if (reply->kind != REPLY_TEXTS)
		return false;
	size_t ends = 0;
	for (size_t i = batch->count; i < reply->length; i++)
		ends += !reply->data[i];
	return ends == batch->count;
}

static bool read_word(struct type type, const char *word, struct value *out, struct error *err)
{
	int64_t integer;
	memcpy(&integer, word, WORD);
	*out = type.id == TYPE_BOOL ? (struct value){ .boolean = integer != 0 }
				    : (struct value){ .integer = integer };
	if ((type.id == TYPE_INT2 && integer != (int16_t)integer) ||
	    (type.id == TYPE_INT4 && integer != (int32_t)integer))
		return error_set(err, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE,
				 "value \"%lld\" is out of range for type %s", (long long)integer,
				 type_info(type)->sql_name);
	return true;
}

static bool read_text(const struct codec_context *context, const char *text, size_t length,
		      struct value *out, struct error *err)
{
	return utf8_check((struct span){ text, length }, err) &&
	       codec_parse(context, text, length, out, err);
}

bool python_batch_read(const struct python_batch *batch, const struct reply *reply,
		       struct error *err)
{
	struct call *call = batch->call;
	struct codec_context context = { call->result.type, call->env, call->arena };
	const char *nulls = reply->data, *at = nulls + batch->count;
	bool words = reply->kind == REPLY_WORDS;
	for (size_t i = 0; i < batch->count; i++) {
		size_t length = words ? WORD : strlen(at);
		struct value value = { .null = nulls[i] };
		if (!value.null && !(words ? read_word(context.type, at, &value, err)
					   : read_text(&context, at, length, &value, err)))
			return false;
		vector_set(call->arena, &call->result, call->count, batch->first + i, &value);
		at += length + !words;
	}
	return true;
}
