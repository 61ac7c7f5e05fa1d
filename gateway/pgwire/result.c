/* gateway/pgwire/result.c: sends a statement's rows, as DataRow or CopyData messages. */
#include "core/bytes.h"
#include "gateway/pgwire/connection.h"
#include "gateway/session/copy.h"

/* Rows are encoded in slices that stay in the processor's cache, and sent in large writes. */
#define SLICE_ROWS 512
#define SEND_BYTES ((size_t)128 << 10)
#define ROW_HEADER_BYTES 7

void result_put_description(struct connection *connection, const struct result_shape *shape,
			    const struct portal *portal)
{
	struct buffer *out = &connection->channel.out;
	if (!shape->has_rows) {
		message_put_empty(out, 'n');
		return;
	}
	size_t start = message_begin(out, 'T');
	buffer_put16(out, (uint16_t)shape->columns.count);
	for (int i = 0; i < shape->columns.count; i++) {
		const struct result_column *column = &shape->columns.items[i];
		struct type type = column->type;
		size_t name = out->length;
		message_put_string(out, column->name);
		transcode_out(&connection->transcoder, out, name, NULL);
		uint32_t table = shape_table_oid(shape, i);
		buffer_put32(out, table);
		buffer_put16(out, (uint16_t)(table ? column->position + 1 : 0));
		buffer_put32(out, type_oid(type));
		buffer_put16(out, (uint16_t)(type_is_array(type) ? -1 : type_info(type)->length));
		buffer_put32(out, (uint32_t)type.modifier);
		buffer_put16(out, portal && portal_is_binary(portal, i));
	}
	message_end(out, start);
}

/* Clients expect the header of binary COPY in the message of the first row, or of the trailer. */
static void add_copy_header(struct buffer *out, size_t message_size)
{
	static const char header[19] = "PGCOPY\n\377\r\n";
	if (!buffer_reserve(out, sizeof(header)))
		return;
	char *body = out->data + out->length - message_size + 5;
	memmove(body + sizeof(header), body, message_size - 5);
	memcpy(body, header, sizeof(header));
	store_be32(body - 4, (uint32_t)(message_size - 1 + sizeof(header)));
	out->length += sizeof(header);
}

static void measure_rows(const struct batch *batch, size_t *sizes)
{
	for (size_t row = 0; row < batch->count; row++)
		sizes[row] = ROW_HEADER_BYTES + 4 * (size_t)batch->width;
	for (int i = 0; i < batch->width; i++) {
		const struct text *values = batch->columns[i].values;
		const uint8_t *nulls = batch->columns[i].nulls;
		for (size_t row = 0; row < batch->count; row++)
			sizes[row] += nulls && nulls[row] ? 0 : values[row].length;
	}
}

/* A short value is copied with its padding, so there must be TEXT_INLINE bytes to spare. */
static void write_row(char *to, char type, size_t size, const struct batch *batch, size_t row)
{
	const struct vector *column = batch->columns, *end = column + batch->width;
	*to = type;
	store_be32(to + 1, (uint32_t)size - 1);
	store_be16(to + 5, (uint16_t)batch->width);
	for (to += ROW_HEADER_BYTES; column < end; column++) {
		const struct text *value = (const struct text *)column->values + row;
		if (column->nulls && column->nulls[row]) {
			store_be32(to, UINT32_MAX);
			to += 4;
			continue;
		}
		uint32_t length = value->length;
		store_be32(to, length);
		if (length <= TEXT_INLINE)
			memcpy(to + 4, value->bytes, TEXT_INLINE);
		else
			memcpy(to + 4, value->pointer, length);
		to += 4 + length;
	}
}

static bool send_if_full(struct connection *connection, struct error *err)
{
	return connection->channel.out.length < SEND_BYTES ||
	       channel_flush(&connection->channel, &connection->session->interrupt, err);
}

/* A row of binary COPY is laid out as a DataRow is. */
static bool send_rows(struct connection *connection, const struct portal *portal,
		      const struct batch *batch, struct error *err)
{
	char type = portal->copy ? 'd' : 'D';
	struct buffer *out = &connection->channel.out;
	size_t sizes[SLICE_ROWS];
	measure_rows(batch, sizes);
	for (size_t row = 0; row < batch->count; row++) {
		if (sizes[row] > BUFFER_LIMIT / 2)
			return error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
					 "row is too big to send: the limit is %zu MiB",
					 BUFFER_LIMIT >> 21);
		char *room = buffer_reserve(out, sizes[row] + TEXT_INLINE);
		if (!room)
			return buffer_check(out, err);
		write_row(room, type, sizes[row], batch, row);
		out->length += sizes[row];
		if (portal->copy && !row && portal->position == batch->count)
			add_copy_header(out, sizes[row]);
		if (!send_if_full(connection, err))
			return false;
	}
	return true;
}

static bool send_lines(struct connection *connection, const struct copy_format *format,
		       const struct batch *batch, struct error *err)
{
	struct buffer *out = &connection->channel.out;
	struct copy_writer writer = copy_writer_of(format);
	for (size_t row = 0; row < batch->count; row++) {
		size_t start = message_begin(out, 'd'), body = out->length;
		copy_put_row(out, &writer, batch, row);
		if (!transcode_out(&connection->transcoder, out, body, err)) {
			out->length = start - 1;
			return false;
		}
		message_end(out, start);
		if (!send_if_full(connection, err))
			return false;
	}
	return true;
}

void result_put_copy_response(struct connection *connection, char type, int width, bool binary)
{
	struct buffer *out = &connection->channel.out;
	size_t start = message_begin(out, type);
	buffer_putc(out, binary);
	buffer_put16(out, (uint16_t)width);
	for (int i = 0; i < width; i++)
		buffer_put16(out, binary);
	message_end(out, start);
}

static void begin_copy(struct connection *connection, const struct portal *portal)
{
	struct buffer *out = &connection->channel.out;
	const struct result_column_list *columns = &portal->shape.columns;
	result_put_copy_response(connection, 'H', columns->count, portal->binary);
	if (portal->copy->header) {
		size_t start = message_begin(out, 'd'), body = out->length;
		struct copy_writer writer = copy_writer_of(portal->copy);
		copy_put_header(out, &writer, columns);
		transcode_out(&connection->transcoder, out, body, NULL);
		message_end(out, start);
	}
}

static void put_completion(struct buffer *out, const struct portal *portal, uint64_t rows)
{
	if (portal->copy && portal->binary) {
		size_t start = message_begin(out, 'd');
		buffer_put16(out, UINT16_MAX);
		message_end(out, start);
		if (!rows)
			add_copy_header(out, ROW_HEADER_BYTES);
	}
	if (portal->copy)
		message_put_empty(out, 'c');
	if (!*portal->tag) {
		message_put_empty(out, 'I');
		return;
	}
	size_t start = message_begin(out, 'C');
	portal_put_tag(portal, rows, out);
	buffer_putc(out, '\0');
	message_end(out, start);
}

static bool transcode_column(struct connection *connection, struct vector *column, size_t count,
			     struct error *err)
{
	const struct text *values = column->values;
	struct text *converted = ARENA_ARRAY(&connection->scratch, struct text, count);
	struct buffer text = { 0 };
	bool ok = true;
	for (size_t row = 0; ok && row < count; row++) {
		if (vector_is_null(column, row))
			continue;
		text.length = 0;
		buffer_append(&text, text_data(&values[row]), values[row].length);
		ok = transcode_out(&connection->transcoder, &text, 0, err) &&
		     buffer_check(&text, err);
		converted[row] = text_copy(&connection->scratch, text.data, text.length);
	}
	buffer_release(&text);
	column->values = converted;
	return ok;
}

static bool transcode_batch(struct connection *connection, const struct portal *portal,
			    struct batch *encoded, struct error *err)
{
	if (!connection->transcoder.encoding)
		return true;
	encoded->columns = arena_copy(&connection->scratch, encoded->columns,
				      (size_t)encoded->width * sizeof(struct vector));
	for (int i = 0; i < encoded->width; i++) {
		bool applies;
		if (!transcoder_applies(&connection->transcoder,
					portal->shape.columns.items[i].type,
					portal_is_binary(portal, i), &applies, err) ||
		    (applies &&
		     !transcode_column(connection, &encoded->columns[i], encoded->count, err)))
			return false;
	}
	return true;
}

static bool send_batch(struct connection *connection, const struct portal *portal,
		       const struct batch *batch, struct error *err)
{
	struct batch encoded;
	if (!portal->shape.has_rows && !portal->copy)
		return true;
	arena_reset(&connection->scratch);
	if (!portal_encode(portal, &connection->scratch, batch, &encoded, err))
		return false;
	if (portal->copy && !portal->binary)
		return send_lines(connection, portal->copy, &encoded, err);
	return transcode_batch(connection, portal, &encoded, err) &&
	       send_rows(connection, portal, &encoded, err);
}

bool result_send(struct connection *connection, struct portal *portal, uint64_t limit,
		 bool describe, struct error *err)
{
	struct buffer *out = &connection->channel.out;
	if (!limit || !portal->shape.has_rows) {
		limit = UINT64_MAX;
		portal_encode_early(portal);
	}
	for (uint64_t rows = 0; rows < limit;) {
		struct batch batch;
		if (!portal_next(portal, MIN(limit - rows, SLICE_ROWS), &batch, err))
			return false;
		/* Only now, since a plan that meets a changed table is made again. */
		if (!rows && describe && portal->shape.has_rows)
			result_put_description(connection, &portal->shape, portal);
		if (!rows && portal->copy)
			begin_copy(connection, portal);
		if (!batch.count) {
			size_t before = out->length;
			put_completion(out, portal, rows);
			connection->completion_size = portal->written ? out->length - before : 0;
			return true;
		}
		if (!send_batch(connection, portal, &batch, err))
			return false;
		rows += batch.count;
	}
	message_put_empty(out, 's');
	return true;
}
