/* connectors/kafka/decode.c: a message as a row. */
#include "connectors/nosql/decode.h"

#include "connectors/kafka/kafka.h"
#include "connectors/nosql/literal.h"
#include "expr/time/calendar.h"

/* In the year 255,000 or so. */
#define LAST_MILLIS INT64_C(8000000000000000)

int64_t kafka_message_millis(const rd_kafka_message_t *message)
{
	int64_t millis = rd_kafka_message_timestamp(message, NULL);
	return millis >= 0 && millis <= LAST_MILLIS ? millis : KAFKA_NO_TIME;
}

struct value kafka_message_time(const rd_kafka_message_t *message)
{
	int64_t millis = kafka_message_millis(message);
	return (struct value){ .integer = millis * 1000 - UNIX_EPOCH_MICROS,
			       .null = millis == KAFKA_NO_TIME };
}

static void put_bytes(struct arena *arena, const void *data, size_t size, struct buffer *out)
{
	if (data)
		literal_put_value(out, type_of(TYPE_TEXT),
				  &(struct value){ .text = text_from_bytes(arena, data, size) });
	else
		buffer_puts(out, "null");
}

static void put_header(struct arena *arena, const rd_kafka_headers_t *headers, const char *name,
		       struct buffer *out)
{
	const void *data;
	size_t size;
	literal_put_comma(out);
	put_bytes(arena, name, strlen(name), out);
	buffer_puts(out, ":[");
	for (size_t i = 0; !rd_kafka_header_get(headers, i, name, &data, &size); i++) {
		literal_put_comma(out);
		put_bytes(arena, data, size, out);
	}
	buffer_putc(out, ']');
}

/* An object with a list of values for each name, since a name may come again. */
static bool read_headers(struct arena *arena, const rd_kafka_message_t *message, struct value *out,
			 struct error *err)
{
	rd_kafka_headers_t *headers;
	struct buffer json = { 0 };
	const char *name;
	const void *data;
	size_t size;
	bool has_any = !rd_kafka_message_headers(message, &headers);
	struct string_list names = { 0 };
	for (size_t i = 0; has_any && !rd_kafka_header_get_all(headers, i, &name, &data, &size);
	     i++)
		nosql_add_name(arena, &names, name);
	buffer_putc(&json, '{');
	LIST_EACH(each, &names)
		put_header(arena, headers, *each, &json);
	buffer_putc(&json, '}');
	bool ok = buffer_check(&json, err) &&
		  value_from_text(arena, type_of(TYPE_JSONB), json.data, json.length, out, err);
	buffer_release(&json);
	return ok;
}

static bool read_own(struct record_reader *reader, struct arena *arena,
		     const struct table_column *column, struct value *out, struct error *err)
{
	const rd_kafka_message_t *message =
		CONTAINER_OF(reader, struct kafka_reader, base)->message;
	const struct record_field *field = column->native;
	struct cell bytes = reader->parts[field->of_value].bytes;
	if (field->role == ROLE_HEADERS)
		return read_headers(arena, message, out, err);
	if (field->role == ROLE_PARTITION)
		*out = (struct value){ .integer = message->partition };
	else if (field->role == ROLE_OFFSET)
		*out = (struct value){ .integer = message->offset };
	else if (field->role == ROLE_TIME)
		*out = kafka_message_time(message);
	else if (bytes.data)
		*out = (struct value){ .text = text_from_bytes(arena, bytes.data, bytes.length) };
	return true;
}

void kafka_reader_init(struct kafka_reader *reader, struct nosql_cursor *cursor)
{
	const struct kafka_table *table = cursor->scan->request.table->native;
	record_reader_init(&reader->base, cursor, table->formats, read_own);
}

bool kafka_add_row(struct kafka_reader *reader, const rd_kafka_message_t *message,
		   struct nosql_rows *rows, struct error *err)
{
	reader->message = message;
	const struct table_column *failed =
		record_add_row(&reader->base, (struct cell){ message->key, message->key_len },
			       (struct cell){ message->payload, message->len }, rows, err);
	if (!failed)
		return true;
	error_prefix(err, "partition %d, offset %lld", message->partition,
		     (long long)message->offset);
	error_hint(err, "Mend the table's description. With _key_corrupt or _message_corrupt in "
			"the statement, such a column reads as NULL.");
	return nosql_blame(reader->base.request->table, failed, err);
}
