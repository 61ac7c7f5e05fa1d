/* connectors/postgresql/load.c: writes by COPY, in binary unless a column's type is foreign. */
#include "connectors/common/load.h"

#include "connectors/postgresql/connection.h"
#include "expr/codec.h"
#include "expr/copy_format.h"

/* The table's defaults and triggers get the settings that any client of this login has. */
#define BEGIN                                                               \
	"BEGIN ISOLATION LEVEL READ COMMITTED, READ WRITE; "                \
	"SET LOCAL search_path TO DEFAULT; SET LOCAL TimeZone TO DEFAULT; " \
	"SET LOCAL IntervalStyle TO postgres; SET LOCAL array_nulls TO on"
#define SEND_BYTES ((size_t)64 << 10)

struct copy {
	bool is_binary;
	size_t default_rows; /* which have no column, and so no form in COPY */
	struct buffer out;
};

static bool must_wait(const struct connection *connection)
{
	/* The pooler may have only the one session, which the reading holds. */
	return CONTAINER_OF(connection, struct pg_connection, base)->is_pooled;
}

static const char *spell_type(struct arena *arena, const struct table *table, struct type type)
{
	struct type element = type_element(type);
	if (element.id == TYPE_BPCHAR && type.modifier < 0) /* "character" would have length 1 */
		return type_is_array(type) ? "bpchar[]" : "bpchar";
	return pg_shares_type(type) || element.id == TYPE_BPCHAR ? type_format(arena, type) : NULL;
}

/* Reads results up to the end of the request, or up to where the server wants rows. */
static bool await_results(struct pg_connection *pg, struct error *err)
{
	for (PGresult *result; pg_next_result(pg, NO_DEADLINE, &result, err);) {
		bool wants_rows = PQresultStatus(result) == PGRES_COPY_IN;
		if (!result)
			pg->request = PG_IDLE;
		PQclear(result);
		if (wants_rows || pg->request == PG_IDLE)
			return true;
	}
	return false;
}

PRINTF_LIKE(4, 5)
static bool run(struct pg_connection *pg, struct load *load, struct error *err, const char *fmt,
		...)
{
	va_list args;
	va_start(args, fmt);
	const char *sql = arena_vprintf(load->arena, fmt, args);
	va_end(args);
	if (!pg_settle(pg, NO_DEADLINE, err))
		return false;
	pg->request = PG_SIMPLE;
	if (!PQsendQuery(pg->conn, arena_printf(load->arena, "%s%s", load->comment, sql)))
		return pg_lost(pg, err);
	return await_results(pg, err);
}

/* Binary COPY would take the bytes of one type for another's.  This also locks the table. */
static bool check_types(struct pg_connection *pg, struct load *load, struct error *err)
{
	struct buffer sql = { 0 };
	buffer_printf(&sql, "INSERT INTO %s (%s) VALUES ($1", load->target, load->column_list);
	for (int i = 1; i < load->columns.count; i++)
		buffer_printf(&sql, ", $%d", i + 1);
	buffer_putc(&sql, ')');
	PGresult *description;
	if (!pg_describe_statement(pg, load->arena, buffer_finish(&sql, load->arena), NO_DEADLINE,
				   &description, err))
		return false;
	bool same = true;
	for (int i = 0; i < load->columns.count; i++) {
		struct type now = type_from_oid(PQparamtype(description, i));
		same &= !pg_shares_type(now) || now.id == load->columns.items[i]->type.id;
	}
	PQclear(description);
	return same || sql_table_changed("a column has another type", err);
}

/* An enum's label is also its binary form, but an array's has the number of the element's type. */
static bool takes_binary(const struct load *load)
{
	LIST_EACH(each, &load->columns)
		if ((*each)->traits & COLUMN_OPAQUE ||
		    ((*each)->traits & COLUMN_CAST && type_is_array((*each)->type)))
			return false;
	return true;
}

static bool begin_copy(struct pg_connection *pg, struct load *load, struct error *err)
{
	static const char header[19] = "PGCOPY\n\377\r\n";
	struct copy *copy = load->state;
	copy->is_binary = takes_binary(load);
	if (copy->is_binary)
		buffer_append(&copy->out, header, sizeof(header));
	return run(pg, load, err,
		   "SET LOCAL lock_timeout TO DEFAULT; COPY %s (%s) FROM STDIN (FORMAT %s%s)",
		   load->target, load->column_list, copy->is_binary ? "binary" : "csv",
		   load->kind == LOAD_CREATE ? ", FREEZE" : "");
}

static bool open_load(struct connection *connection, struct load *load, struct error *err)
{
	struct pg_connection *pg = pg_connection_of(connection);
	if (PQsetnonblocking(pg->conn, true))
		return pg_lost(pg, err);
	if (load->kind == LOAD_DROP)
		return run(pg, load, err, BEGIN "; DROP TABLE %s", load->target);
	if (load->kind == LOAD_CREATE)
		return run(pg, load, err, BEGIN "; CREATE TABLE %s (%s)", load->target,
			   load->definitions) &&
		       (!load->columns.count || begin_copy(pg, load, err));
	return run(pg, load, err, BEGIN "%s",
		   load->is_impatient ? "; SET LOCAL lock_timeout = '1s'" : "") &&
	       (!load->columns.count || (check_types(pg, load, err) && begin_copy(pg, load, err)));
}

static void put_binary_row(struct buffer *out, const struct batch *encoded, size_t row)
{
	buffer_put16(out, (uint16_t)encoded->width);
	for (int i = 0; i < encoded->width; i++) {
		const struct text *field = (const struct text *)encoded->columns[i].values + row;
		bool is_null = vector_is_null(&encoded->columns[i], row);
		buffer_put32(out, is_null ? UINT32_MAX : field->length);
		if (!is_null)
			buffer_append(out, text_data(field), field->length);
	}
}

static bool send_buffer(struct pg_connection *pg, struct buffer *out, struct error *err)
{
	if (!buffer_check(out, err))
		return false;
	if (out->length && PQputCopyData(pg->conn, out->data, (int)out->length) != 1)
		return pg_lost(pg, err);
	out->length = 0;
	return pg_flush(pg, NO_DEADLINE, err);
}

static bool send_rows(struct connection *connection, struct load *load, const struct batch *batch,
		      struct error *err)
{
	static const struct expr_env defaults;
	struct copy *copy = load->state;
	if (!batch->width) {
		copy->default_rows += batch->count;
		return true;
	}
	struct batch encoded = *batch;
	encoded.columns = ARENA_ARRAY(&load->scratch, struct vector, batch->width);
	for (int i = 0; i < batch->width; i++)
		if (!codec_encode_vector(&load->scratch, &defaults, &batch->columns[i],
					 batch->count, copy->is_binary, &encoded.columns[i], err))
			return false;
	const struct copy_writer csv = copy_writer_of(&plain_csv);
	for (size_t row = 0; row < batch->count; row++) {
		if (copy->is_binary)
			put_binary_row(&copy->out, &encoded, row);
		else
			copy_put_row(&copy->out, &csv, &encoded, row);
		if (copy->out.length >= SEND_BYTES &&
		    !send_buffer(pg_connection_of(connection), &copy->out, err))
			return false;
	}
	return buffer_check(&copy->out, err);
}

static bool end_copy(struct pg_connection *pg, struct copy *copy, struct error *err)
{
	if (copy->is_binary)
		buffer_put16(&copy->out, UINT16_MAX);
	return send_buffer(pg, &copy->out, err) &&
	       (PQputCopyEnd(pg->conn, NULL) == 1 || pg_lost(pg, err)) && await_results(pg, err);
}

static bool flush_load(struct connection *connection, struct load *load, struct error *err)
{
	struct pg_connection *pg = pg_connection_of(connection);
	struct copy *copy = load->state;
	if (load->columns.count && !end_copy(pg, copy, err))
		return false;
	if (copy->default_rows &&
	    !run(pg, load, err, "INSERT INTO %s SELECT FROM pg_catalog.generate_series(1, %zu)",
		 load->target, copy->default_rows))
		return false;
	return load->kind != LOAD_APPEND || run(pg, load, err, "SET CONSTRAINTS ALL IMMEDIATE");
}

static bool commit_load(struct connection *connection, struct load *load, struct error *err)
{
	return run(pg_connection_of(connection), load, err, "COMMIT");
}

static void close_load(struct connection *connection, struct load *load)
{
	buffer_release(&((struct copy *)load->state)->out);
	pg_stop(connection);
	if (!connection->broken && PQsetnonblocking(pg_connection_of(connection)->conn, false))
		connection->broken = true;
	pg_finish(connection);
}

const struct load_calls pg_load_calls = {
	.state_size = sizeof(struct copy),
	.takes_no_columns = true,
	.must_wait = must_wait,
	.spell_type = spell_type,
	.open = open_load,
	.send = send_rows,
	.flush = flush_load,
	.commit = commit_load,
	.close = close_load,
};
