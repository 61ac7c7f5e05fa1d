/* gateway/ingest/commit.c: stores messages as rows or rejects, with the position, on one branch. */
#include "catalog/metadata.h"
#include "connectors/nosql/decode.h"
#include "expr/time/calendar.h"
#include "gateway/ingest/follower.h"

/* A short message can stand for long values, as 1e100000 does. */
#define BATCH_BYTES (4 << 20)

static const struct {
	const char *name;
	uint8_t type;
} reject_columns[] = {
	{ "topic", TYPE_TEXT },
	{ "partition_id", TYPE_INT4 },
	{ "partition_offset", TYPE_INT8 },
	{ "key", TYPE_TEXT },
	{ "message", TYPE_TEXT },
	{ "reason", TYPE_TEXT },
	{ "rejected_at", TYPE_TIMESTAMPTZ },
};

static const struct expr_env defaults;

/* Takes rows one at a time.  Zeroed but for its request, it has not begun. */
struct outlet {
	struct write_request request;
	const struct write_calls *calls;
	struct writer *writer;
	struct batch batch;
	struct arena arena; /* of the batch */
	size_t room;	    /* the arena's size at which the batch is full */
};

struct intake {
	struct source *branch;
	struct parser *parser;
	struct outlet rows, rejects;
};

static bool refuse_rejects(const char *name, struct error *err)
{
	error_set(err, SQLSTATE_DUPLICATE_TABLE,
		  "table \"%s\" exists, and does not have the columns of rejects", name);
	return error_hint(err, "Drop it, or name another table in the option kafka_rejects.");
}

/* The request that appends to the table of rejects, or else makes it. */
static bool aim_at_rejects(struct source *store, struct arena *arena, const char *schema,
			   const char *name, struct write_request *out, struct error *err)
{
	struct table *wanted = ARENA_NEW(arena, struct table);
	const struct table *found;
	if (!describe_anew(store, arena, schema, name, &found, err))
		return false;
	if (found && found->kind != TABLE_PLAIN)
		return refuse_rejects(name, err);
	*wanted = (struct table){ .schema = schema, .name = name };
	*out = (struct write_request){ found ? WRITE_APPEND : WRITE_CREATE,
				       found ? found : wanted };
	for (size_t i = 0; i < ARRAY_SIZE(reject_columns); i++) {
		struct table_column column = { reject_columns[i].name,
					       type_of(reject_columns[i].type) };
		LIST_PUSH(arena, &wanted->columns, column);
		int position = table_find_column(out->table, column.name);
		if (position < 0 ||
		    !type_equal(out->table->columns.items[position].type, column.type))
			return refuse_rejects(name, err);
		LIST_PUSH(arena, &out->columns, position);
	}
	return true;
}

bool rejects_check(struct source *store, struct arena *arena, const char *schema, const char *name,
		   struct error *err)
{
	return aim_at_rejects(store, arena, schema, name, &(struct write_request){ 0 }, err);
}

static void start_batch(struct outlet *outlet)
{
	const struct write_request *request = &outlet->request;
	(outlet->arena.size > outlet->room ? arena_release : arena_reset)(&outlet->arena);
	struct type *types = ARENA_ARRAY(&outlet->arena, struct type, request->columns.count);
	for (int i = 0; i < request->columns.count; i++)
		types[i] = request->table->columns.items[request->columns.items[i]].type;
	outlet->batch = batch_new(&outlet->arena, types, request->columns.count, BATCH_ROWS);
}

static bool outlet_begin(struct outlet *outlet, struct source *branch, struct interrupt *interrupt,
			 struct error *err)
{
	outlet->request.env = &defaults;
	outlet->request.work = (struct read_options){ .interrupt = interrupt, .tag = "ingest" };
	outlet->calls = branch->connector->writes;
	outlet->writer = outlet->calls->begin(branch, &outlet->request, err);
	start_batch(outlet);
	outlet->room = outlet->arena.size + BATCH_BYTES;
	return outlet->writer;
}

static bool outlet_flush(struct outlet *outlet, struct error *err)
{
	bool ok = !outlet->batch.count || outlet->calls->add(outlet->writer, &outlet->batch, err);
	start_batch(outlet);
	return ok;
}

/* The row has the batch's columns, and lasts as long as the batch. */
static bool outlet_add(struct outlet *outlet, const struct value *row, struct error *err)
{
	struct batch *batch = &outlet->batch;
	for (int i = 0; i < batch->width; i++)
		vector_set(&outlet->arena, &batch->columns[i], BATCH_ROWS, batch->count, &row[i]);
	return (++batch->count < BATCH_ROWS && outlet->arena.size <= outlet->room) ||
	       outlet_flush(outlet, err);
}

/* Returns whether all has gone well, before it too. */
static bool outlet_end(struct outlet *outlet, bool ok, struct error *err)
{
	struct error ignored;
	ok = ok && outlet_flush(outlet, err);
	if (outlet->writer)
		ok = outlet->calls->end(outlet->writer, ok, ok ? err : &ignored) && ok;
	arena_release(&outlet->arena);
	return ok;
}

static struct value shown(struct arena *arena, const struct value *bytes)
{
	if (bytes->null)
		return *bytes;
	return (struct value){ .text = text_from_bytes(arena, text_data(&bytes->text),
						       bytes->text.length) };
}

static bool add_reject(struct delivery *delivery, const struct stream_message *message,
		       const char *reason, struct error *err)
{
	struct outlet *rejects = &delivery->intake->rejects;
	struct arena *arena = &rejects->arena;
	const struct value row[ARRAY_SIZE(reject_columns)] = {
		{ .text = text_of(delivery->subscription->request.topic) },
		{ .integer = message->partition },
		{ .integer = message->offset },
		shown(arena, &message->key),
		shown(arena, &message->value),
		{ .text = text_from_bytes(arena, reason, strlen(reason)) },
		{ .integer = timestamp_now() },
	};
	delivery->rejects++;
	if (message->gap)
		LIST_PUSH(delivery->arena, &delivery->gaps, arena_strdup(delivery->arena, reason));
	return outlet_add(rejects, row, err);
}

bool delivery_add(struct delivery *delivery, const struct stream_message *message,
		  struct error *err)
{
	if (delivery->refusal)
		return add_reject(delivery, message, delivery->refusal, err);
	struct outlet *rows = &delivery->intake->rows;
	struct arena_mark mark = arena_mark(&rows->arena);
	const struct value *row = parser_read(delivery->intake->parser, &rows->arena, message, err);
	delivery->bytes += (uint64_t)message->key.text.length + message->value.text.length;
	if (!row) {
		arena_rewind(&rows->arena, mark);
		return add_reject(delivery, message, err->message, err);
	}
	delivery->rows++;
	return outlet_add(rows, row, err);
}

/* Hidden columns come last, so a row of the table begins with the values of the batch. */
static struct write_request aim_at_table(const struct delivery *delivery)
{
	struct write_request request = { WRITE_APPEND, delivery->table,
					 .expected = delivery->expected };
	for (int i = 0; i < delivery->table->columns.count; i++)
		if (!delivery->table->columns.items[i].hidden)
			LIST_PUSH(delivery->arena, &request.columns, i);
	return request;
}

bool delivery_begin(struct delivery *delivery, struct error *err)
{
	struct source *store = delivery->store->source;
	struct arena *arena = delivery->arena;
	struct intake *intake = delivery->intake = ARENA_NEW(arena, struct intake);
	intake->rows.request = aim_at_table(delivery);
	intake->parser = parser_new(arena, delivery->table, delivery->subscription->syntax, err);
	return intake->parser && (intake->branch = store->connector->writes->branch(store, err)) &&
	       aim_at_rejects(intake->branch, arena, delivery->table->schema,
			      delivery->subscription->rejects, &intake->rejects.request, err) &&
	       outlet_begin(&intake->rows, intake->branch, delivery->interrupt, err) &&
	       outlet_begin(&intake->rejects, intake->branch, delivery->interrupt, err);
}

bool delivery_end(struct delivery *delivery, const char *position, struct error *err)
{
	const struct connector *connector = delivery->store->source->connector;
	struct intake *intake = delivery->intake;
	if (!intake->branch)
		return false;
	LIST_PUSH(delivery->arena, &intake->rows.request.options,
		  (struct table_option){ POSITION_NOTE, position });
	bool ok = outlet_end(&intake->rejects, outlet_end(&intake->rows, position, err), err) &&
		  connector->writes->merge(intake->branch, delivery->interrupt, err);
	connector->close(intake->branch);
	if (ok && intake->rejects.request.kind == WRITE_CREATE)
		metadata_forget(delivery->store);
	return ok;
}
