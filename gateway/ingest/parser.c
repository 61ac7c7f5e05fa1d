/*
 * gateway/ingest/parser.c: a message as a row.  JSON is read as by json_to_record, and CSV as by
 * COPY, in UTC and with ISO dates.
 */
#include "expr/codec.h"
#include "expr/json/convert.h"
#include "gateway/ingest/follower.h"
#include "gateway/session/write/writer.h"
#include "storage/text/reader.h"

static const struct expr_env defaults;

/* How one column is filled. */
struct filling {
	const struct table_column *column;
	struct codec_context context;
	bool has_length; /* which the context's type leaves out */
	enum field_kind kind;
	const struct span *span; /* of FIELD_OWN */
	struct value *value;
};

struct parser {
	struct syntax syntax;
	struct fields fields;
	struct file_columns keys; /* of the message's own fields, ... */
	struct span *spans;	  /* ... and where each lies in it */
	struct LIST(struct filling) fillings;
	struct value *row;
};

static struct filling plan_filling(const struct parser *parser, const struct table *table,
				   const struct field *field)
{
	const struct table_column *column = &table->columns.items[field->column];
	struct filling filling = {
		column,
		{ column->type, &defaults },
		column->type.modifier >= 0 && type_info(column->type)->category == 'S',
		field->kind,
		&parser->spans[parser->keys.count],
		&parser->row[field->column],
	};
	if (filling.has_length)
		filling.context.type.modifier = -1;
	return filling;
}

struct parser *parser_new(struct arena *arena, const struct table *table, struct syntax syntax,
			  struct error *err)
{
	struct parser *parser = ARENA_NEW(arena, struct parser);
	parser->syntax = syntax;
	if (!fields_read(arena, table, &parser->fields, err))
		return NULL;
	parser->spans = ARENA_ARRAY(arena, struct span, parser->fields.list.count + 1);
	parser->row = ARENA_ARRAY(arena, struct value, table->columns.count);
	for (int i = 0; i < table->columns.count; i++)
		parser->row[i] = VALUE_NULL;
	LIST_EACH(field, &parser->fields.list) {
		if (field->column >= 0)
			LIST_PUSH(arena, &parser->fillings, plan_filling(parser, table, field));
		if (field->kind == FIELD_OWN)
			LIST_PUSH(arena, &parser->keys, (struct file_column){ field->key });
	}
	return parser;
}

static bool split_csv(struct parser *parser, const char *text, size_t size, struct error *err)
{
	struct splitter splitter = { parser->syntax, text, size, true };
	size_t room = (size_t)parser->keys.count, required = (size_t)parser->fields.required;
	if (!utf8_is_valid(text, size))
		return text_refuse_encoding(err);
	memset(parser->spans, 0, room * sizeof(struct span));
	size_t count = split_row(&splitter, parser->spans, room);
	if (splitter.next < size)
		return error_set(err, SQLSTATE_DATA_EXCEPTION,
				 splitter.next ? "the message has more than one row"
					       : "a quote is never closed");
	return (count >= required && count <= room) ||
	       error_set(err, SQLSTATE_DATA_EXCEPTION,
			 "the message has %zu field%s where %zu are expected", count,
			 count == 1 ? "" : "s", count > room ? room : required);
}

static bool read_span(const struct parser *parser, const struct codec_context *context,
		      const char *text, struct span span, struct value *out, struct error *err)
{
	size_t length = span.end - span.start;
	out->null = !length;
	if (out->null)
		return true;
	if (!parser->syntax.delimiter)
		return json_convert(context, (struct json){ text + span.start, (uint32_t)length },
				    out, err);
	const char *data = field_unquote(context->arena, text + span.start, &length);
	return codec_parse(context, data, length, out, err);
}

/* By way of its text, so that the column may have any type that takes it. */
static bool read_fact(const struct codec_context *context, const struct stream_message *message,
		      enum field_kind kind, struct value *out, struct error *err)
{
	struct type type = type_of(kind == FIELD_TIME ? TYPE_TIMESTAMPTZ : TYPE_INT8);
	if (kind == FIELD_KEY) {
		struct value key = *out =
			value_copy(context->arena, type_of(TYPE_BYTEA), &message->key);
		const char *data = text_data(&key.text);
		size_t length = key.text.length;
		return out->null || context->type.id == TYPE_BYTEA ||
		       (utf8_is_valid(data, length) ? codec_parse(context, data, length, out, err)
						    : text_refuse_encoding(err));
	}
	*out = message->time;
	if (kind != FIELD_TIME)
		*out = (struct value){ .integer = kind == FIELD_OFFSET ? message->offset
								       : message->partition };
	if (out->null || type_equal(type, context->type))
		return true;
	struct buffer printed = { 0 };
	codec_of(type)->print(&(struct codec_context){ type, &defaults, context->arena }, out,
			      &printed);
	const char *text = buffer_finish(&printed, context->arena);
	return codec_parse(context, text, strlen(text), out, err);
}

/* A codec would cut it short, as a cast does. */
static bool fit_text(struct arena *arena, struct type type, struct value *value, struct error *err)
{
	return column_check_length(arena, type, &value->text, err) &&
	       codec_of(type)->fit(&(struct codec_context){ type, &defaults, arena }, value, err);
}

static bool read_fields(struct parser *parser, struct arena *arena, const char *text,
			const struct stream_message *message, struct error *err)
{
	LIST_EACH(filling, &parser->fillings) {
		const struct table_column *column = filling->column;
		struct codec_context *context = &filling->context;
		struct value *value = filling->value;
		context->arena = arena;
		bool ok = filling->kind == FIELD_OWN
				  ? read_span(parser, context, text, *filling->span, value, err)
				  : read_fact(context, message, filling->kind, value, err);
		if (!ok || (filling->has_length && !value->null &&
			    !fit_text(arena, column->type, value, err)))
			return error_prefix(err, "column \"%s\"", column->name);
		if (value->null && column->not_null)
			return error_set(err, SQLSTATE_NOT_NULL_VIOLATION,
					 "null value in column \"%s\" violates not-null constraint",
					 column->name);
	}
	return true;
}

const struct value *parser_read(struct parser *parser, struct arena *arena,
				const struct stream_message *message, struct error *err)
{
	const char *text = text_data(&message->value.text);
	uint32_t size = message->value.null ? 0 : message->value.text.length;
	size_t mark = text_mark_size(text, size);
	size -= mark;
	text = memcpy(arena_alloc(arena, size + BLOCK_PADDING), text + mark, size);
	bool ok;
	if (message->gap || !size)
		ok = error_set(err, SQLSTATE_DATA_EXCEPTION, "%s",
			       message->gap ? message->gap : "the message is empty");
	else if (parser->syntax.delimiter)
		ok = split_csv(parser, text, size, err);
	else
		ok = jsonl_split(&parser->keys, true, text, (struct span){ 0, size }, parser->spans,
				 err);
	return ok && read_fields(parser, arena, text, message, err) ? parser->row : NULL;
}
