/*
 * connectors/mysql/connection.c: opens, sets up and cancels a connection.  Autocommit stays as
 * the last statement needed it, so like statements in a row take one round trip each.
 */
#include "connectors/mysql/connection.h"

#include <errmsg.h>
#include <inttypes.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>

#define KILL_SECONDS 1
#define MAX_PACKET (1UL << 30)

/* The write time-out would drop a result whose reader is held up by a slow client. */
#define SESSION_SETTINGS                                                                 \
	"SET time_zone = '+00:00', sql_mode = '', autocommit = 1, completion_type = 0, " \
	"net_write_timeout = 86400, sql_auto_is_null = 0, sql_big_selects = 1, "         \
	"sql_select_limit = 18446744073709551615, "                                      \
	"max_sort_length = greatest(@@max_sort_length, 1024), "

/* Both keep a long list of keys as ranges of an index; by default MariaDB stops at 32,000. */
static const char mariadb_settings[] =
	SESSION_SETTINGS "in_predicate_conversion_threshold = 0, "
			 "optimizer_switch = 'subquery_cache=off,outer_join_with_cache=off', "
			 "tx_isolation = 'REPEATABLE-READ', tx_read_only = 1"
			 "/*M!100509 , optimizer_max_sel_arg_weight = 1100000 */";
static const char mysql_settings[] =
	SESSION_SETTINGS "range_optimizer_max_mem_size = 0, "
			 "transaction_isolation = 'REPEATABLE-READ', transaction_read_only = 1";

static void set_tls_options(const struct my_source *source, MYSQL *mysql)
{
	if (source->tls == TLS_DISABLED)
		return;
	my_bool yes = true;
	my_bool checks_name = source->tls == TLS_VERIFY_IDENTITY ||
			      (source->tls == TLS_VERIFY_CA && !source->tls_ca);
	mysql_options(mysql, MYSQL_OPT_SSL_ENFORCE, &yes);
	mysql_options(mysql, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &checks_name);
	mysql_options(mysql, MYSQL_OPT_SSL_CA,
		      source->tls >= TLS_VERIFY_CA ? source->tls_ca : NULL);
	mysql_options(mysql, MYSQL_OPT_SSL_CERT, source->tls_certificate);
	mysql_options(mysql, MYSQL_OPT_SSL_KEY, source->tls_key);
	mysql_options(mysql, MYSQL_OPT_TLS_VERSION, source->tls_versions);
}

static void start_library(void)
{
	mysql_library_init(0, NULL, NULL);
}

static int open_file(void **handle, const char *name, void *connection)
{
	*handle = connection;
	return !((struct my_connection *)connection)->file;
}

static int read_file(void *connection, char *out, unsigned size)
{
	struct my_connection *my = connection;
	size = (unsigned)MIN(size, my->file_left);
	memcpy(out, my->file, size);
	my->file += size;
	my->file_left -= size;
	return (int)size;
}

static void close_file(void *connection)
{
}

static int explain_refusal(void *connection, char *message, unsigned size)
{
	snprintf(message, size, "the server asked for a file");
	return CR_UNKNOWN_ERROR;
}

/* With `brief`, every step has a short time-out. */
static MYSQL *log_in(struct my_connection *my, bool brief, struct error *err)
{
	const struct my_source *source = my->source;
	const struct url_host *host = my->host;
	static pthread_once_t started = PTHREAD_ONCE_INIT;
	pthread_once(&started, start_library);
	MYSQL *mysql = mysql_init(NULL);
	if (!mysql) {
		error_set(err, SQLSTATE_OUT_OF_MEMORY, "out of memory");
		return NULL;
	}
	const struct server_address *address = &source->address;
	unsigned seconds = brief ? KILL_SECONDS : address->connect_seconds;
	unsigned protocol = source->socket ? MYSQL_PROTOCOL_SOCKET : MYSQL_PROTOCOL_TCP;
	mysql_options(mysql, MYSQL_OPT_CONNECT_TIMEOUT, &seconds);
	mysql_options(mysql, MYSQL_OPT_READ_TIMEOUT, brief ? &seconds : &(unsigned){ 0 });
	mysql_options(mysql, MYSQL_OPT_PROTOCOL, &protocol);
	mysql_options(mysql, MYSQL_OPT_LOCAL_INFILE,
		      &(unsigned){ source->base.allows_writes && !brief });
	mysql_set_local_infile_handler(mysql, open_file, read_file, close_file, explain_refusal,
				       my);
	mysql_options(mysql, MYSQL_OPT_MAX_ALLOWED_PACKET, &(size_t){ MAX_PACKET });
	mysql_options(mysql, MYSQL_SET_CHARSET_NAME, "utf8mb4");
	mysql_options4(mysql, MYSQL_OPT_CONNECT_ATTR_ADD, "program_name", "ferryql");
	set_tls_options(source, mysql);

	if (!mysql_real_connect(mysql, source->socket ? "localhost" : host->name, address->user,
				address->password ? address->password : "", address->database,
				host->port, source->socket, 0))
		my_connect_error(mysql, host->name, host->port, err);
	else if (source->tls >= TLS_REQUIRED && !mysql_get_ssl_cipher(mysql))
		sql_connect_error(FAULT_TLS, "the server does not support TLS", err);
	else
		return mysql;
	mysql_close(mysql);
	return NULL;
}

static void cut_overdue(struct alarm *alarm)
{
	my_wake(&CONTAINER_OF(alarm, struct my_connection, alarm)->base);
}

/*
 * Ends a wait for which the alarm was set.  The library's own time-outs are fixed at connect, and
 * would also limit long queries.
 */
static bool in_time(struct my_connection *my, bool ok, struct error *err)
{
	if (!alarm_clear(&my->alarm))
		return ok;
	my->base.broken = true;
	return sql_timed_out(err);
}

static bool await_reply(struct my_connection *my, int64_t deadline, struct error *err)
{
	alarm_set(&my->alarm, deadline);
	return in_time(my, !mysql_read_query_result(my->mysql) || my_error(my, NULL, err), err);
}

static bool run(struct my_connection *my, const char *sql, int64_t deadline, struct error *err)
{
	if (mysql_send_query(my->mysql, sql, strlen(sql)))
		return my_error(my, NULL, err);
	return await_reply(my, deadline, err);
}

bool my_command(struct my_connection *my, const char *sql, size_t length, struct error *err)
{
	my->running = true;
	if (mysql_real_query(my->mysql, sql, length))
		return my_error(my, NULL, err);
	my->running = false;
	return true;
}

bool my_get_ready(struct my_connection *my, struct error *err)
{
	bool due = my->reply_due;
	my->reply_due = false;
	my->in_transaction = my->holds_snapshots;
	return !due || await_reply(my, clock_now() + my->source->base.metadata_time, err);
}

bool my_hold_snapshots(struct my_connection *my, bool hold, struct error *err)
{
	if (my->holds_snapshots == hold)
		return true;
	if (!run(my, hold ? "SET autocommit = 0" : "SET autocommit = 1",
		 clock_now() + my->source->base.metadata_time, err))
		return false;
	my->holds_snapshots = my->in_transaction = hold;
	return true;
}

/* A server that vanishes is noticed within a minute. */
static void keep_alive(int socket)
{
	setsockopt(socket, SOL_SOCKET, SO_KEEPALIVE, &(int){ 1 }, sizeof(int));
	setsockopt(socket, IPPROTO_TCP, TCP_KEEPIDLE, &(int){ 30 }, sizeof(int));
	setsockopt(socket, IPPROTO_TCP, TCP_KEEPINTVL, &(int){ 10 }, sizeof(int));
	setsockopt(socket, IPPROTO_TCP, TCP_KEEPCNT, &(int){ 3 }, sizeof(int));
}

static bool set_up_session(struct my_connection *my, struct error *err)
{
	struct sql_source *source = &my->source->base;
	my->watched.socket = (int)mysql_get_socket(my->mysql);
	my->watched.session = mysql_thread_id(my->mysql);
	my->base.watched = &my->watched;
	my->alarm.ring = cut_overdue;
	my->source->is_mariadb = mariadb_connection(my->mysql);
	keep_alive(my->watched.socket);
	return run(my, my->source->is_mariadb ? mariadb_settings : mysql_settings,
		   clock_now() + source->metadata_time, err);
}

struct connection *my_connect(struct sql_source *source, struct error *err)
{
	struct my_connection *my = sql_connection_new(sizeof(*my), err);
	if (!my)
		return NULL;
	my->source = CONTAINER_OF(source, struct my_source, base);
	for (int i = 0; !my->mysql && i < my->source->address.hosts.count; i++) {
		my->host = &my->source->address.hosts.items[i];
		my->mysql = log_in(my, false, err);
	}
	if (my->mysql && set_up_session(my, err))
		return &my->base;
	my_disconnect(&my->base);
	return NULL;
}

static void close_statement(void *statement)
{
	mysql_stmt_close(statement);
}

/* The connection goes first, or closing a statement would read the rest of its rows. */
void my_disconnect(struct connection *connection)
{
	struct my_connection *my = my_connection_of(connection);
	mysql_close(my->mysql);
	if (my->single)
		mysql_stmt_close(my->single);
	statement_cache_release(&my->prepared, close_statement);
	buffer_release(&my->fields);
	buffer_release(&my->rows.bytes);
	free(my);
}

/* Nothing else breaks a read inside the library.  my_stop then ends the session at the server. */
void my_wake(struct connection *connection)
{
	struct my_connection *my = my_connection_of(connection);
	my->cut_off = true;
	shutdown(my->watched.socket, SHUT_RDWR);
}

static bool log_in_and_kill(struct my_connection *my, const char *what)
{
	struct error ignored;
	MYSQL *other = log_in(my, true, &ignored);
	if (!other)
		return false;
	char sql[64];
	snprintf(sql, sizeof(sql), "KILL %s %" PRIu64, what, my->watched.session);
	bool sent = !mysql_query(other, sql);
	mysql_close(other);
	return sent;
}

/* With no room for another connection, this one makes way, and its whole session is ended. */
static bool send_kill(struct my_connection *my)
{
	struct pool *pool = &my->source->base.pool;
	bool has_room = pool_begin_cancel(pool);
	if (!has_room)
		my_wake(&my->base);
	bool sent = log_in_and_kill(my, my->cut_off ? "CONNECTION" : "QUERY");
	if (has_room)
		pool_end_cancel(pool);
	return sent;
}

/* Reads what a killed query has left on its way. */
static void skip_rest(struct my_connection *my)
{
	struct error ignored;
	const char *row = "";
	size_t length;
	int64_t deadline = clock_now() + KILL_SECONDS * SECOND;
	alarm_set(&my->alarm, deadline);
	while (row && my->open && my_read_row(my, &row, &length, &ignored))
		continue;
	/* If the query had ended before the kill came, this statement takes the blow. */
	if (in_time(my, !my->base.broken, &ignored))
		run(my, "DO SLEEP(0)", deadline, &ignored);
}

void my_stop(struct connection *connection)
{
	struct my_connection *my = my_connection_of(connection);
	if (my->running && (my->cut_off || !connection->broken) && !send_kill(my))
		connection->broken = true;
	connection->broken |= my->cut_off;
	if (!connection->broken && my->running)
		skip_rest(my);
	my->running = false;
}

void my_finish(struct connection *connection)
{
	struct my_connection *my = my_connection_of(connection);
	row_block_trim(&my->rows);
	if (connection->broken || !my->in_transaction)
		return;
	my->in_transaction = false;
	my->reply_due = true;
	connection->broken = mysql_send_query(my->mysql, "ROLLBACK", strlen("ROLLBACK")) != 0;
}

/* Puts the parameters in as strings, in hexadecimal. */
static const char *fill_in(struct arena *arena, const char *sql, const struct string_list *params)
{
	struct buffer out = { 0 };
	for (const char *mark; params->count && (mark = strchr(sql, '$')); sql = mark + 2) {
		const char *value = params->items[mark[1] - '1'];
		char *hex = arena_alloc(arena, 2 * strlen(value) + 1);
		mysql_hex_string(hex, value, strlen(value));
		buffer_printf(&out, "%.*s_utf8mb4 x'%s'", (int)(mark - sql), sql, hex);
	}
	buffer_puts(&out, sql);
	return buffer_finish(&out, arena);
}

bool my_ask(struct connection *connection, struct arena *arena, const char *sql,
	    const struct string_list *params, int64_t deadline, struct text_rows *out,
	    struct error *err)
{
	struct my_connection *my = my_connection_of(connection);
	if (!my_get_ready(my, err))
		return false;
	const char *text = fill_in(arena, sql, params);
	my->running = true;
	alarm_set(&my->alarm, deadline);
	MYSQL_RES *result = mysql_query(my->mysql, text) ? NULL : mysql_store_result(my->mysql);
	if (!in_time(my, result || my_error(my, NULL, err), err)) {
		mysql_free_result(result);
		return false;
	}
	my->running = false;
	unsigned width = mysql_num_fields(result);
	for (MYSQL_ROW row; (row = mysql_fetch_row(result));) {
		const char **values = ARENA_ARRAY(arena, const char *, width);
		for (unsigned i = 0; i < width; i++)
			values[i] = row[i] ? arena_strdup(arena, row[i]) : NULL;
		LIST_PUSH(arena, out, values);
	}
	mysql_free_result(result);
	return true;
}
