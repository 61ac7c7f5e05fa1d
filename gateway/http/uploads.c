/* gateway/http/uploads.c: makes a login's temporary tables of CSV files, lists and removes them. */
#include "catalog/metadata.h"
#include "expr/codec.h"
#include "gateway/http/lockers.h"
#include "gateway/http/routes.h"
#include "gateway/http/spreadsheet.h"
#include "gateway/session/write/temporary.h"

#define MAX_NAME_BYTES 63
#define MAX_TABLES 100
#define EXAMPLE_CHARACTERS 80

struct upload {
	struct exchange *exchange;
	struct table table;
	struct spreadsheet *sheet;
	const char **examples; /* each column's first value, or NULL */
	int64_t rows;
	struct room room;
	struct writer *writer; /* NULL for a preview */
};

static bool upload_open(struct upload *upload, struct exchange *exchange, struct error *err)
{
	*upload = (struct upload){ exchange,
				   { .schema = DEFAULT_SCHEMA, .name = exchange->subject } };
	if (strlen(exchange->subject) > MAX_NAME_BYTES)
		return error_set(err, SQLSTATE_INVALID_NAME, "a table's name has at most %d bytes",
				 MAX_NAME_BYTES);
	if (!(upload->sheet = spreadsheet_open(exchange, &upload->table, err)))
		return false;
	upload->examples = ARENA_ARRAY(&exchange->arena, const char *, upload->table.columns.count);
	return true;
}

static const char *first_value(struct arena *arena, const struct vector *column, size_t count)
{
	static const struct expr_env defaults;
	size_t row = 0;
	while (row < count && vector_is_null(column, row))
		row++;
	if (row == count)
		return NULL;
	const struct value value = vector_get(column, row);
	struct buffer text = { 0 };
	codec_of(column->type)
		->print(&(struct codec_context){ column->type, &defaults, arena }, &value, &text);
	text.length = utf8_skip(text.data, text.length, EXAMPLE_CHARACTERS);
	return buffer_finish(&text, arena);
}

static bool take_batch(void *context, const struct batch *batch, struct error *err)
{
	struct upload *upload = context;
	struct writer *writer = upload->writer;
	for (int i = 0; i < batch->width; i++)
		if (!upload->examples[i])
			upload->examples[i] = first_value(&upload->exchange->arena,
							  &batch->columns[i], batch->count);
	upload->rows += (int64_t)batch->count;
	return !writer || (temporary_take_room(&upload->room, batch, err) &&
			   writer->source->connector->writes->add(writer, batch, err));
}

/* `examples` may be NULL. */
static json_t *describe(struct arena *arena, const struct table *table, int64_t rows,
			const char **examples)
{
	json_t *columns = json_array();
	for (int i = 0; i < table->columns.count; i++) {
		const struct table_column *column = &table->columns.items[i];
		if (!column->hidden)
			json_array_append_new(columns,
					      json_pack("{ssssss*}", "name", column->name, "type",
							type_format(arena, column->type), "example",
							examples ? examples[i] : NULL));
	}
	return json_pack("{sssIso}", "name", table->name, "rows", (json_int_t)rows, "columns",
			 columns);
}

static bool reply(struct upload *upload, struct error *err)
{
	struct exchange *exchange = upload->exchange;
	return exchange_reply(
		exchange,
		describe(&exchange->arena, &upload->table, upload->rows, upload->examples), err);
}

bool handle_preview_upload(struct exchange *exchange, struct error *err)
{
	struct upload upload;
	return upload_open(&upload, exchange, err) &&
	       spreadsheet_read(upload.sheet, take_batch, &upload, err) && reply(&upload, err);
}

/* Drops the table that the path names, if there is one.  `*others` counts the rest. */
static bool drop_named(struct exchange *exchange, struct catalog *tables, int *others,
		       struct error *err)
{
	struct table_list all;
	if (!temporary_list(tables, &exchange->arena, &all, err))
		return false;
	struct table_list named = table_list_range(&all, DEFAULT_SCHEMA, exchange->subject);
	*others = all.count - named.count;
	if (!named.count)
		return true;
	const struct table_change drop = { CHANGE_DROP_TABLE, named.items[0],
					   .env = &(struct expr_env){ 0 } };
	bool ok = catalog_writes(tables)->change(tables->source, &drop, err);
	metadata_forget(tables);
	return ok;
}

static bool write_table(struct upload *upload, struct catalog *tables, struct error *err)
{
	struct exchange *exchange = upload->exchange;
	const struct write_calls *calls = catalog_writes(tables);
	struct write_request request = {
		WRITE_CREATE, &upload->table, .env = &(struct expr_env){ 0 },
		.work = { .budget = &exchange->gateway->budget, .interrupt = &exchange->lost }
	};
	for (int i = 0; i < upload->table.columns.count; i++)
		LIST_PUSH(&exchange->arena, &request.columns, i);
	upload->table.catalog = tables;
	int64_t known = 0;
	upload->room = (struct room){ exchange->gateway, tables, &known };
	if (!(upload->writer = calls->begin(tables->source, &request, err)))
		return false;
	if (spreadsheet_read(upload->sheet, take_batch, upload, err))
		return calls->end(upload->writer, true, err);
	calls->end(upload->writer, false, &(struct error){ 0 });
	return false;
}

/* A branch keeps an earlier table of that name whole until the new one is. */
bool handle_upload(struct exchange *exchange, struct error *err)
{
	struct upload upload;
	struct catalog *tables =
		upload_open(&upload, exchange, err) ? locker_claim(exchange, NULL, err) : NULL;
	struct catalog *branch = tables ? catalog_branch(tables, err) : NULL;
	if (!branch)
		return false;
	int others;
	bool ok = drop_named(exchange, branch, &others, err) &&
		  (others < MAX_TABLES ||
		   error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
			     "this login has %d temporary tables; remove one first", others)) &&
		  write_table(&upload, branch, err) &&
		  catalog_writes(branch)->merge(branch->source, NULL, err);
	metadata_forget(tables);
	catalog_drop(branch);
	return ok && reply(&upload, err);
}

bool handle_uploads(struct exchange *exchange, struct error *err)
{
	struct table_list all;
	if (!temporary_list(locker_find(exchange), &exchange->arena, &all, err))
		return false;
	json_t *list = json_array();
	LIST_EACH(table, &all)
		json_array_append_new(list, describe(&exchange->arena, *table,
						     (int64_t)(*table)->statistics.rows, NULL));
	return exchange_reply(exchange, list, err);
}

bool handle_remove_upload(struct exchange *exchange, struct error *err)
{
	int others;
	exchange->status = MHD_HTTP_NO_CONTENT;
	return drop_named(exchange, locker_find(exchange), &others, err);
}
