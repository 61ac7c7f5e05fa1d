/* connectors/redis/decode.c: cuts keys and values into their columns. */
#include "connectors/nosql/decode.h"

#include "connectors/nosql/literal.h"
#include "connectors/redis/redis.h"

/* Pairs become an object, and a stream an object of objects. */
static void show_reply(struct arena *arena, const redisReply *reply, const char *type,
		       struct buffer *out)
{
	if (reply->type != REDIS_REPLY_ARRAY) {
		struct value text = { .text = text_from_bytes(arena, reply->str, reply->len) };
		literal_put_value(out, type_of(TYPE_TEXT), &text);
		return;
	}
	bool is_stream = !strcmp(type, "stream"), is_scored = !strcmp(type, "zset");
	bool is_object = is_stream || is_scored || !strcmp(type, "hash");
	buffer_putc(out, is_object ? '{' : '[');
	for (size_t i = 0; i < reply->elements; i += is_object && !is_stream ? 2 : 1) {
		redisReply *const *pair =
			is_stream ? reply->element[i]->element : &reply->element[i];
		if (is_object &&
		    (is_stream ? reply->element[i]->elements : reply->elements - i) < 2)
			break;
		buffer_puts(out, i ? ", " : "");
		show_reply(arena, pair[0], "", out);
		buffer_puts(out, is_object ? ": " : "");
		if (is_scored && pair[1]->str && !strstr(pair[1]->str, "inf"))
			buffer_puts(out, pair[1]->str);
		else if (is_object)
			show_reply(arena, pair[1], "hash", out);
	}
	buffer_putc(out, is_object ? '}' : ']');
}

static bool show_value(struct arena *arena, const struct redis_entry *entry, struct value *out,
		       struct error *err)
{
	struct buffer json = { 0 };
	show_reply(arena, entry->value, entry->type, &json);
	bool ok = buffer_check(&json, err) &&
		  value_from_text(arena, type_of(TYPE_TEXT), json.data, json.length, out, err);
	buffer_release(&json);
	return ok;
}

static bool read_own(struct record_reader *base, struct arena *arena,
		     const struct table_column *column, struct value *out, struct error *err)
{
	struct redis_decoder *decoder = CONTAINER_OF(base, struct redis_decoder, base);
	const struct redis_entry *entry = decoder->entry;
	const struct record_field *field = column->native;
	struct cell bytes = base->parts[field->of_value].bytes;
	if (field->role == ROLE_FIELD) {
		const redisReply *reply = *decoder->next_field++;
		return record_read_cell(arena, column, (struct cell){ reply->str, reply->len }, out,
					err);
	}
	if (field->role == ROLE_TYPE)
		*out = (struct value){ .text = text_copy(arena, entry->type, strlen(entry->type)) };
	else if (field->role == ROLE_TTL)
		*out = (struct value){ .integer = entry->ttl, .null = entry->ttl < 0 };
	else if (bytes.data)
		*out = (struct value){ .text = text_from_bytes(arena, bytes.data, bytes.length) };
	else if (entry->value)
		return show_value(arena, entry, out, err);
	return true;
}

void redis_decoder_init(struct redis_decoder *decoder, struct nosql_cursor *cursor)
{
	const struct redis_table *table = cursor->scan->request.table->native;
	record_reader_init(&decoder->base, cursor, table->formats, read_own);
}

bool redis_add_row(struct redis_decoder *decoder, const struct redis_entry *entry,
		   struct nosql_rows *rows, struct error *err)
{
	static const redisReply nothing;
	const redisReply *reply = entry->value ? entry->value : &nothing;
	decoder->entry = entry;
	decoder->next_field = reply->element;
	const struct table_column *failed =
		record_add_row(&decoder->base, (struct cell){ entry->key, entry->key_length },
			       (struct cell){ reply->str, reply->len }, rows, err);
	if (!failed)
		return true;
	blame_key(rows->arena, "key", entry->key, entry->key_length, err);
	error_hint(err, "Mend the value or the table's description. With _key_corrupt or "
			"_value_corrupt in the statement, such a column reads as NULL.");
	return nosql_blame(decoder->base.request->table, failed, err);
}
