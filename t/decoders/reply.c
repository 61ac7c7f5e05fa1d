/*
 * t/decoders/reply.c: a libFuzzer target for the decoders of what sources send.  The input's bytes
 * choose a decoder, a column's type and a variant; the rest is the row or value.  What is decoded
 * is then printed, as it would be for a client.
 */
#include "connectors/hbase/hbase.h"
#include "connectors/http/sql.h"
#include "connectors/mongodb/mongodb.h"
#include "connectors/mysql/connection.h"
#include "connectors/nosql/decode.h"
#include "connectors/postgresql/connection.h"
#include "expr/codec.h"
#include "expr/json/scan.h"
#include "t/decoders/harness.h"

#define HEADER_BYTES 3

struct trial {
	struct arena *arena;
	struct type type;
	uint8_t variant;
	const char *data;
	size_t size;
	struct sql_query query; /* of one column */
	struct batch batch;
	struct error err;
};

static const struct expr_env env;

static void fill_rows(struct row_block *rows, const struct trial *trial)
{
	row_block_clear(rows);
	buffer_append(&rows->bytes, trial->data, trial->size);
	row_block_end_row(rows);
}

static bool keep_value(struct trial *trial, const struct value *value)
{
	trial->batch = rows_new_batch(trial->arena, &trial->query, 1);
	trial->batch.count = 1;
	vector_set(trial->arena, trial->batch.columns, 1, 0, value);
	return true;
}

static bool from_postgresql(struct trial *trial)
{
	static struct row_block rows;
	fill_rows(&rows, trial);
	return pg_decode_rows(&rows, &trial->query, trial->arena, &trial->batch, &trial->err);
}

static bool from_mysql(struct trial *trial)
{
	static struct my_connection my;
	MYSQL_FIELD sent = { .type = trial->variant, .flags = trial->size % 2 * UNSIGNED_FLAG };
	struct my_field field = my_plan_field(&sent, trial->type);
	my.fields.length = 0;
	buffer_append(&my.fields, &field, sizeof(field));
	fill_rows(&my.rows, trial);
	return field.decode &&
	       my_decode_rows(&my, &trial->query, trial->arena, &trial->batch, &trial->err);
}

/* Trino's and Kylin's.  Their cells go the way of an ODBC driver's. */
static bool from_json_rows(struct trial *trial)
{
	struct http_connection connection = { 0 };
	struct http_response response = { 0 };
	struct json rows;
	buffer_append(&response.body, trial->data, trial->size);
	bool ok = reply_open(&response, &rows, &trial->err);
	if (ok)
		connection.rows = json_rows_open(rows);
	ok = ok && json_rows_fetch(&connection, &trial->query, 1 + trial->variant % 2, trial->arena,
				   &trial->batch, &trial->err);
	buffer_release(&response.body);
	arena_release(&connection.scratch);
	return ok;
}

/* Redis's and Elasticsearch's. */
static bool from_text(struct trial *trial)
{
	struct value value = { 0 };
	return value_from_text(trial->arena, trial->type, trial->data, trial->size, &value,
			       &trial->err) &&
	       keep_value(trial, &value);
}

static bool from_json(struct trial *trial)
{
	static const char *const formats[] = { NULL, "epoch_millis", "yyyy-MM-dd[ HH:mm:ss.SSS]XXX",
					       "strict_date_optional_time||epoch_second" };
	bool is_time = !type_is_array(trial->type) && type_info(trial->type)->category == 'D';
	const char *format = is_time ? formats[trial->variant % ARRAY_SIZE(formats)] : NULL;
	struct json json = { trial->data, (uint32_t)trial->size };
	struct value value = { 0 };
	return json_validate(json.data, json.length, &trial->err) && !json_is_space(*json.data) &&
	       !json_is_space(json.data[json.length - 1]) &&
	       value_from_json(trial->arena, trial->type, format, json, &value, &trial->err) &&
	       keep_value(trial, &value);
}

static bool from_mongodb(struct trial *trial)
{
	struct table_column column = { "a", trial->type };
	struct value value = { 0 };
	bson_t document;
	bson_iter_t field;
	return bson_init_static(&document, (const uint8_t *)trial->data, trial->size) &&
	       bson_iter_init(&field, &document) && bson_iter_next(&field) &&
	       mongo_decode(trial->arena, &column, trial->type, &field, &value, &trial->err) &&
	       keep_value(trial, &value);
}

static bool from_hbase(struct trial *trial)
{
	bool is_family = trial->type.id == TYPE_JSONB;
	struct hbase_field field = { is_family ? FIELD_FAMILY : trial->variant % 2,
				     bytes_at("f", 1), bytes_at("q", 1),
				     .binary =
					     trial->variant & 2 && trial->type.id == TYPE_NUMERIC };
	struct table_column column = { "a", trial->type, .native = &field };
	struct nosql_slot slot = { .column = &column, .type = trial->type };
	struct nosql_scan scan = { .request = { &(struct table){ .name = "t" },
						.slots = { &slot, 1, 1 } } };
	struct nosql_cursor cursor = { .scan = &scan };
	struct hbase_reader reader = { 0 };
	hbase_reader_init(&reader, &cursor);
	bytes_t block = bytes_at(trial->data, trial->size);
	trial->batch = rows_new_batch(trial->arena, &trial->query, 1);
	trial->batch.count = 1;
	struct nosql_rows rows = { trial->arena, trial->batch.columns, .capacity = 1 };
	bool ok = hbase_add_row(&reader, &block, &rows, &trial->err);
	arena_release(&cursor.arena);
	return ok;
}

static struct type choose_type(uint8_t choice)
{
	static const uint8_t ids[] = {
		TYPE_BOOL,	  TYPE_INT2,	 TYPE_INT4,  TYPE_INT8, TYPE_FLOAT4, TYPE_FLOAT8,
		TYPE_NUMERIC,	  TYPE_TEXT,	 TYPE_BYTEA, TYPE_DATE, TYPE_TIME,   TYPE_TIMESTAMP,
		TYPE_TIMESTAMPTZ, TYPE_INTERVAL, TYPE_UUID,  TYPE_JSONB
	};
	struct type type = type_of(ids[choice % ARRAY_SIZE(ids)]);
	return choice & 0x80 ? type_array(type) : type;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static bool (*const decoders[])(
		struct trial *) = { from_postgresql, from_mysql,   from_json_rows, from_text,
				    from_json,	     from_mongodb, from_hbase };
	if (size < HEADER_BYTES)
		return -1;
	struct arena arena = { 0 };
	struct column column = { .type = choose_type(data[1]), .name = "a" };
	struct trial trial = { &arena,
			       column.type,
			       data[2],
			       (const char *)data + HEADER_BYTES,
			       size - HEADER_BYTES,
			       .query.env = &env };
	trial.query.statement.raw_traits = &(unsigned){ 0 };
	trial.query.statement.scales = &(int){ -1 };
	LIST_PUSH(&arena, &trial.query.columns, &column);
	struct vector printed;
	if (decoders[*data % ARRAY_SIZE(decoders)](&trial) && trial.batch.count)
		codec_encode_vector(&arena, &env, trial.batch.columns, trial.batch.count, false,
				    &printed, &trial.err);
	arena_release(&arena);
	return 0;
}
