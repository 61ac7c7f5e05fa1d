/*
 * connectors/mysql/load.c: writes rows in chunks, whose text suits both LOAD DATA and INSERT.
 * LOAD DATA is faster, but turns errors into warnings.  So a chunk that draws any is taken back
 * and inserted in strict mode, which gives the true verdict.
 *
 * No transaction covers CREATE TABLE, so a new table is filled under another name and renamed.
 * Its writer holds a lock of that name, and a table whose lock is free was left by a crash.
 */
#include "connectors/mysql/load.h"

#include <inttypes.h>
#include <stdlib.h>

#define CHUNK_BYTES ((size_t)1 << 20)
/* Fewer bytes are not worth the round trips of LOAD DATA. */
#define MIN_FILE_BYTES ((size_t)32 << 10)

#define WRITE_MODE                                                                            \
	"SET sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION'%s, " \
	"autocommit = 1, %s = 0"
#define READ_MODE "SET sql_mode = '', %s = 1"
#define FILE_FORMAT                                                         \
	"CHARACTER SET utf8mb4 FIELDS TERMINATED BY ',' ENCLOSED BY '\\'' " \
	"ESCAPED BY '\\\\' LINES STARTING BY '(' TERMINATED BY '),'"

struct chunks {
	const char *draft;  /* the name under which a new table is filled */
	const char *target; /* where the rows go, quoted */
	bool only_inserts;
	bool committed;
	size_t max_packet;
	struct buffer sql; /* an INSERT, with a comma after each row */
	size_t rows_start;
	size_t row_count;
};

PRINTF_LIKE(4, 5)
static bool run(struct my_connection *my, struct load *load, struct error *err, const char *fmt,
		...)
{
	struct buffer sql = { 0 };
	struct arena_mark mark = arena_mark(load->arena);
	va_list args;
	va_start(args, fmt);
	buffer_printf(&sql, "%s%s", load->comment, arena_vprintf(load->arena, fmt, args));
	va_end(args);
	arena_rewind(load->arena, mark);
	bool ok = buffer_check(&sql, err) && my_command(my, sql.data, sql.length, err);
	buffer_release(&sql);
	return ok;
}

/* In the statement, $1 is the table's schema and $2 its name. */
static bool ask(struct my_connection *my, struct load *load, const char *sql, struct text_rows *out,
		struct error *err)
{
	const char *names[] = { load->table->schema, load->table->name };
	*out = (struct text_rows){ 0 };
	return my_ask(&my->base, load->arena, sql, &(struct string_list){ names, 2 },
		      clock_now() + my->source->base.metadata_time, out, err);
}

static const char *in_schema(struct load *load, const char *name)
{
	return arena_printf(load->arena, "%s.%s",
			    sql_quote_name(load->arena, '`', load->table->schema),
			    sql_quote_name(load->arena, '`', name));
}

static const char *read_only_setting(const struct my_connection *my)
{
	return my->source->is_mariadb ? "tx_read_only" : "transaction_read_only";
}

/* Without the last setting, a new table's first TIMESTAMP would follow the clock. */
static bool allow_writes(struct my_connection *my, struct load *load, struct error *err)
{
	if (!my_get_ready(my, err))
		return false;
	my->holds_snapshots = my->in_transaction = false;
	return run(my, load, err, WRITE_MODE,
		   load->kind == LOAD_CREATE ? ", explicit_defaults_for_timestamp = 1" : "",
		   read_only_setting(my));
}

static bool drop_leftovers(struct my_connection *my, struct load *load, struct error *err)
{
	struct text_rows drafts;
	if (!ask(my, load,
		 "SELECT table_name FROM information_schema.tables WHERE table_schema = $1 "
		 "AND " MY_IS_DRAFT " AND IS_FREE_LOCK(RIGHT(table_name, 64))",
		 &drafts, err))
		return false;
	LIST_EACH(row, &drafts)
		if (!run(my, load, err, "DROP TABLE IF EXISTS %s", in_schema(load, (*row)[0])) &&
		    my->base.broken)
			return false;
	return true;
}

/* The collation tells texts apart by their bytes, trailing spaces included. */
static bool create_draft(struct my_connection *my, struct load *load, struct error *err)
{
	struct chunks *chunks = load->state;
	uint64_t number;
	arc4random_buf(&number, sizeof(number));
	chunks->draft = arena_printf(load->arena, MY_DRAFT_PREFIX "%016" PRIx64, number);
	chunks->target = in_schema(load, chunks->draft);
	return drop_leftovers(my, load, err) &&
	       run(my, load, err, "DO GET_LOCK('%s', 0)", chunks->draft) &&
	       run(my, load, err, "CREATE TABLE %s (%s) ENGINE = InnoDB COLLATE %s", chunks->target,
		   load->definitions,
		   my->source->is_mariadb ? "utf8mb4_nopad_bin" : "utf8mb4_0900_bin");
}

/* An INSERT of no rows takes the lock that the rows will need. */
static bool lock_in_time(struct my_connection *my, struct load *load, struct error *err)
{
	return run(my, load, err, "SET lock_wait_timeout = 1") &&
	       run(my, load, err, "INSERT INTO %s (%s) SELECT NULL FROM DUAL WHERE 0", load->target,
		   sql_quote_name(load->arena, '`', load->columns.items[0]->name)) &&
	       run(my, load, err, "SET lock_wait_timeout = DEFAULT");
}

static bool read_limits(struct my_connection *my, struct load *load, struct error *err)
{
	struct chunks *chunks = load->state;
	struct text_rows rows;
	if (!ask(my, load,
		 "SELECT @@max_allowed_packet, @@local_infile, (SELECT min(coalesce(engine, 'a view')) "
		 "FROM information_schema.tables WHERE table_schema = $1 AND table_name = $2 AND "
		 "coalesce(engine, '') NOT IN (SELECT engine FROM information_schema.engines "
		 "WHERE transactions = 'YES' AND savepoints = 'YES'))",
		 &rows, err))
		return false;
	const char *const *row = rows.items[0];
	chunks->max_packet = strtoul(row[0], NULL, 10);
	chunks->only_inserts = strcmp(row[1], "1") != 0 || !load->columns.count;
	if (!row[2] || load->kind == LOAD_CREATE)
		return true;
	error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
		  "cannot write to \"%s\": %s could not take back a statement that fails",
		  load->table->name, row[2]);
	return error_hint(err, "Write to a table with ENGINE = InnoDB.");
}

/* LOAD DATA would take these for text. */
static bool is_raw(const struct table_column *column)
{
	return column->type.id == TYPE_BYTEA || column->traits & COLUMN_CODED_NUMBER;
}

static bool open_load(struct connection *connection, struct load *load, struct error *err)
{
	struct my_connection *my = my_connection_of(connection);
	struct chunks *chunks = load->state;
	if (!allow_writes(my, load, err))
		return false;
	if (load->kind == LOAD_DROP)
		return run(my, load, err, "DROP TABLE %s", load->target);
	chunks->target = load->target;
	bool locks_first = load->is_impatient && load->kind == LOAD_APPEND && load->columns.count;
	if (!read_limits(my, load, err) ||
	    (load->kind == LOAD_CREATE && !create_draft(my, load, err)) ||
	    !run(my, load, err, "START TRANSACTION") ||
	    (locks_first && !lock_in_time(my, load, err)))
		return false;
	LIST_EACH(column, &load->columns)
		chunks->only_inserts |= is_raw(*column);
	buffer_printf(&chunks->sql, "%sINSERT INTO %s (%s) VALUES ", load->comment, chunks->target,
		      load->column_list);
	chunks->rows_start = chunks->sql.length;
	return true;
}

/* Leaves `*loaded` false, and the table as it was, unless each row arrived with no warning. */
static bool load_as_file(struct my_connection *my, struct load *load, size_t end, bool *loaded,
			 struct error *err)
{
	struct chunks *chunks = load->state;
	if (!run(my, load, err, "SAVEPOINT chunk"))
		return false;
	my->file = chunks->sql.data + chunks->rows_start;
	my->file_left = end - chunks->rows_start;
	bool ok = run(my, load, err,
		      "LOAD DATA LOCAL INFILE 'rows' INTO TABLE %s " FILE_FORMAT " (%s)",
		      chunks->target, load->column_list);
	my->file = NULL;
	*loaded = ok && !mysql_warning_count(my->mysql) &&
		  mysql_affected_rows(my->mysql) == chunks->row_count;
	if (*loaded || my->base.broken || error_is(err, SQLSTATE_QUERY_CANCELED))
		return *loaded;
	chunks->only_inserts = true;
	/* A deadlock ends the whole transaction, and then its error stands. */
	struct error cause;
	return run(my, load, ok ? err : &cause, "ROLLBACK TO chunk");
}

/* Sends the rows that end at `end`, and keeps what follows them. */
static bool send_chunk(struct my_connection *my, struct load *load, size_t end, struct error *err)
{
	struct chunks *chunks = load->state;
	struct buffer *sql = &chunks->sql;
	bool loaded = false;
	if (!buffer_check(sql, err) || (!chunks->only_inserts && end >= MIN_FILE_BYTES &&
					!load_as_file(my, load, end, &loaded, err)))
		return false;
	if (!loaded && end >= chunks->max_packet) {
		error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
			  "a row of %zu bytes is too big for the source", end - chunks->rows_start);
		return error_hint(err, "Raise its max_allowed_packet, which is %zu.",
				  chunks->max_packet);
	}
	if (!loaded && !my_command(my, sql->data, end - 1, err))
		return false;
	memmove(sql->data + chunks->rows_start, sql->data + end, sql->length - end);
	sql->length -= end - chunks->rows_start;
	chunks->row_count = 0;
	/* Nobody sees a draft, and it is dropped sooner with nothing to roll back. */
	return !chunks->draft || run(my, load, err, "COMMIT AND CHAIN");
}

static void put_string(struct buffer *out, const struct text *text)
{
	const char *data = text_data(text);
	char *to = buffer_reserve(out, 2 * (size_t)text->length + 2);
	if (!to)
		return;
	*to++ = '\'';
	for (const char *end = data + text->length; data < end; data++) {
		if (UNLIKELY(*data == '\'' || *data == '\\'))
			*to++ = '\\';
		*to++ = *data;
	}
	*to++ = '\'';
	out->length = (size_t)(to - out->data);
}

static void put_row(struct buffer *out, const struct load *load, const struct vector *printed,
		    size_t row)
{
	buffer_putc(out, '(');
	for (int i = 0; i < load->columns.count; i++) {
		const struct table_column *column = load->columns.items[i];
		const struct text *field = (const struct text *)printed[i].values + row;
		if (i)
			buffer_putc(out, ',');
		if (vector_is_null(&printed[i], row)) {
			buffer_puts(out, "NULL");
		} else if (column->traits & COLUMN_CODED_NUMBER) {
			buffer_append(out, text_data(field), field->length);
		} else {
			if (column->type.id == TYPE_BYTEA)
				buffer_puts(out, "_binary");
			put_string(out, field);
		}
	}
	buffer_puts(out, "),");
}

static bool send_rows(struct connection *connection, struct load *load, const struct batch *batch,
		      struct error *err)
{
	struct chunks *chunks = load->state;
	struct vector *printed = ARENA_ARRAY(&load->scratch, struct vector, batch->width);
	for (int i = 0; i < batch->width; i++)
		if (!my_check_column(load, batch, i, err) ||
		    !load_print_column(load, batch, i, &printed[i], err))
			return false;
	size_t limit = MIN(CHUNK_BYTES, chunks->max_packet);
	for (size_t row = 0; row < batch->count; row++, chunks->row_count++) {
		size_t before = chunks->sql.length;
		put_row(&chunks->sql, load, printed, row);
		if (chunks->sql.length >= limit && chunks->row_count &&
		    !send_chunk(my_connection_of(connection), load, before, err))
			return false;
	}
	return buffer_check(&chunks->sql, err);
}

static bool flush_load(struct connection *connection, struct load *load, struct error *err)
{
	struct chunks *chunks = load->state;
	return !chunks->row_count ||
	       send_chunk(my_connection_of(connection), load, chunks->sql.length, err);
}

static bool commit_load(struct connection *connection, struct load *load, struct error *err)
{
	struct my_connection *my = my_connection_of(connection);
	struct chunks *chunks = load->state;
	chunks->committed = run(my, load, err, "COMMIT") &&
			    (!chunks->draft || run(my, load, err, "RENAME TABLE %s TO %s",
						   chunks->target, load->target));
	return chunks->committed;
}

/* Closing the connection is the surest way to roll back, and to free the lock. */
static void close_load(struct connection *connection, struct load *load)
{
	struct my_connection *my = my_connection_of(connection);
	struct chunks *chunks = load->state;
	struct error ignored;
	buffer_release(&chunks->sql);
	if (!chunks->committed || !run(my, load, &ignored, READ_MODE, read_only_setting(my)) ||
	    (chunks->draft && !run(my, load, &ignored, "DO RELEASE_LOCK('%s')", chunks->draft)))
		connection->broken = true;
}

/* What this cannot drop in time, the schema's next new table does. */
static void drop_draft(struct connection *connection, struct load *load)
{
	struct my_connection *my = my_connection_of(connection);
	struct chunks *chunks = load->state;
	struct error ignored;
	if (!chunks->draft)
		return;
	if (allow_writes(my, load, &ignored)) {
		alarm_set(&my->alarm, clock_now() + my->source->base.metadata_time);
		run(my, load, &ignored, "DROP TABLE IF EXISTS %s", chunks->target);
	}
	alarm_clear(&my->alarm);
	connection->broken = true;
}

const struct load_calls my_load_calls = {
	.state_size = sizeof(struct chunks),
	.spell_type = my_spell_type,
	.spell_rest = my_spell_rest,
	.open = open_load,
	.send = send_rows,
	.flush = flush_load,
	.commit = commit_load,
	.close = close_load,
	.clean_up = drop_draft,
};
