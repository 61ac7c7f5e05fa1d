/*
 * connectors/mongodb/connection.c: libmongoc's clients.  They are given the gateway's own sockets,
 * since nothing else can end one of their waits.
 */
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "connectors/mongodb/mongodb.h"

/* libmongoc numbers its own kinds of stream from 1. */
#define OWN_STREAM 100
#define MAX_POLLED 64

enum { SERVER_UNAUTHORIZED = 13, SERVER_LOGIN_FAILED = 18 };

struct stream {
	mongoc_stream_t base;
	struct nosql_socket socket;
	struct mongo_link *link;
	bool would_block;
};

static void ignore_log(mongoc_log_level_t level, const char *domain, const char *text, void *data)
{
}

/* When it is loaded, the library makes a file for its counters, which a kill would leave behind. */
__attribute__((constructor)) static void unlink_counters(void)
{
	char name[32];
	snprintf(name, sizeof(name), "/mongoc-%d", (int)getpid());
	shm_unlink(name);
}

static void start_library(void)
{
	mongoc_init();
	mongoc_log_set_handler(ignore_log, NULL);
}

static mongoc_uri_t *parse_url(const char *url, bson_error_t *cause)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, start_library);
	return mongoc_uri_new_with_error(url, cause);
}

bool mongo_check_url(const char *url)
{
	mongoc_uri_t *uri = parse_url(url, NULL);
	mongoc_uri_destroy(uri);
	return uri;
}

static struct stream *stream_of(mongoc_stream_t *stream)
{
	return CONTAINER_OF(stream, struct stream, base);
}

static int stream_close(mongoc_stream_t *stream)
{
	socket_close(&stream_of(stream)->socket);
	return 0;
}

static void stream_destroy(mongoc_stream_t *stream)
{
	stream_close(stream);
	bson_free(stream);
}

static int stream_flush(mongoc_stream_t *stream)
{
	return 0;
}

static ssize_t stream_write(mongoc_stream_t *base, mongoc_iovec_t *parts, size_t count,
			    int32_t millis)
{
	struct stream *stream = stream_of(base);
	struct buffer whole = { 0 };
	for (size_t i = 0; i < count; i++)
		buffer_append(&whole, parts[i].iov_base, parts[i].iov_len);
	bool ok = stream->socket.link && buffer_check(&whole, &stream->link->failure) &&
		  socket_write(&stream->socket, whole.data, whole.length, &stream->link->failure);
	ssize_t written = ok ? (ssize_t)whole.length : -1;
	buffer_release(&whole);
	stream->would_block = false;
	errno = ok ? 0 : ECONNRESET;
	return written;
}

static bool is_readable(const struct stream *stream)
{
	return poll(&(struct pollfd){ stream->socket.fd, POLLIN }, 1, 0) > 0;
}

/* The library reads into one part at a time.  With no time, it is looking at several servers. */
static ssize_t stream_read(mongoc_stream_t *base, mongoc_iovec_t *parts, size_t count, size_t least,
			   int32_t millis)
{
	struct stream *stream = stream_of(base);
	stream->would_block = stream->socket.link && !millis && !is_readable(stream);
	for (size_t total = 0, got; stream->socket.link && !stream->would_block; total += got) {
		if (total >= MIN(MAX(least, 1), parts->iov_len))
			return (ssize_t)total;
		got = socket_read(&stream->socket, (char *)parts->iov_base + total,
				  parts->iov_len - total, &stream->link->failure);
		if (!got)
			break;
	}
	errno = stream->would_block ? EAGAIN : ECONNRESET;
	return -1;
}

/* Waits in short steps, as several sockets are involved. */
static ssize_t stream_poll(mongoc_stream_poll_t *streams, size_t count, int32_t millis)
{
	struct pollfd polled[MAX_POLLED];
	struct mongo_link *link = stream_of(streams->stream)->link;
	count = MIN(count, MAX_POLLED);
	for (size_t i = 0; i < count; i++)
		polled[i] = (struct pollfd){ stream_of(streams[i].stream)->socket.fd,
					     (short)streams[i].events };
	int ready = poll(polled, count, millis < 0 ? 50 : MIN(millis, 50));
	bool stopped = !interrupt_check(link->base.patience.interrupt, &link->failure);
	for (size_t i = 0; i < count; i++)
		streams[i].revents = stopped ? POLLERR : polled[i].revents;
	return stopped ? (ssize_t)count : ready;
}

static bool stream_is_closed(mongoc_stream_t *stream)
{
	return !stream_of(stream)->socket.link || is_readable(stream_of(stream));
}

static bool stream_would_block(mongoc_stream_t *stream)
{
	return stream_of(stream)->would_block;
}

static mongoc_stream_t *add_tls(mongoc_stream_t *plain, struct mongo_link *link, const char *host,
				bson_error_t *cause)
{
	int32_t millis = (int32_t)(link->base.source->connect_time / MILLISECOND);
	mongoc_stream_t *secure =
		mongoc_stream_tls_new_with_hostname(plain, host, &link->tls, true);
	if (secure && mongoc_stream_tls_handshake_block(secure, host, millis, cause))
		return secure;
	socket_refused(secure ? cause->message : "cannot read the PEM files for TLS",
		       &link->failure);
	mongoc_stream_destroy(secure ? secure : plain);
	return NULL;
}

static mongoc_stream_t *open_stream(const mongoc_uri_t *uri, const mongoc_host_list_t *host,
				    void *context, bson_error_t *cause)
{
	struct mongo_link *link = context;
	struct stream *stream = bson_malloc0(sizeof(*stream));
	stream->link = link;
	stream->base = (mongoc_stream_t){
		.type = OWN_STREAM,
		.destroy = stream_destroy,
		.close = stream_close,
		.flush = stream_flush,
		.writev = stream_write,
		.readv = stream_read,
		.check_closed = stream_is_closed,
		.poll = stream_poll,
		.should_retry = stream_would_block,
	};
	mongoc_stream_t *opened = &stream->base;
	if (!socket_open(&stream->socket, &link->base, &(struct url_host){ host->host, host->port },
			 NULL, &link->failure)) {
		stream_destroy(opened);
		opened = NULL;
	} else if (mongoc_uri_get_tls(uri)) {
		opened = add_tls(opened, link, host->host, cause);
	}
	if (!opened)
		bson_set_error(cause, MONGOC_ERROR_STREAM, MONGOC_ERROR_STREAM_CONNECT, "%s",
			       link->failure.message);
	return opened;
}

static void apply_settings(mongoc_uri_t *uri, const struct mongo_source *source)
{
	mongoc_uri_set_option_as_int32(uri, MONGOC_URI_CONNECTTIMEOUTMS,
				       (int32_t)(source->base.connect_time / MILLISECOND));
	if (!mongoc_uri_get_appname(uri))
		mongoc_uri_set_appname(uri, "FerryQL");
	if (!source->tls.verify_host)
		mongoc_uri_set_option_as_bool(uri, MONGOC_URI_TLSALLOWINVALIDHOSTNAMES, true);
	if (source->tls.enabled)
		mongoc_uri_set_option_as_bool(uri, MONGOC_URI_TLS, true);
	if (source->tls.authorities)
		mongoc_uri_set_option_as_utf8(uri, MONGOC_URI_TLSCAFILE, source->tls.authorities);
	if (source->tls.identity)
		mongoc_uri_set_option_as_utf8(uri, MONGOC_URI_TLSCERTIFICATEKEYFILE,
					      source->tls.identity);
	if (source->replica_set)
		mongoc_uri_set_option_as_utf8(uri, MONGOC_URI_REPLICASET, source->replica_set);
	if (source->read_mode) {
		mongoc_read_prefs_t *wanted = mongoc_read_prefs_new(source->read_mode);
		mongoc_uri_set_read_prefs_t(uri, wanted);
		mongoc_read_prefs_destroy(wanted);
	}
}

static mongoc_ssl_opt_t tls_options(const mongoc_uri_t *uri)
{
	bool insecure = mongoc_uri_get_option_as_bool(uri, MONGOC_URI_TLSINSECURE, false);
	return (mongoc_ssl_opt_t){
		.pem_file =
			mongoc_uri_get_option_as_utf8(uri, MONGOC_URI_TLSCERTIFICATEKEYFILE, NULL),
		.pem_pwd = mongoc_uri_get_option_as_utf8(
			uri, MONGOC_URI_TLSCERTIFICATEKEYFILEPASSWORD, NULL),
		.ca_file = mongoc_uri_get_option_as_utf8(uri, MONGOC_URI_TLSCAFILE, NULL),
		.weak_cert_validation = mongoc_uri_get_option_as_bool(
			uri, MONGOC_URI_TLSALLOWINVALIDCERTIFICATES, insecure),
		.allow_invalid_hostname = mongoc_uri_get_option_as_bool(
			uri, MONGOC_URI_TLSALLOWINVALIDHOSTNAMES, insecure),
	};
}

mongoc_client_t *mongo_client(struct nosql_link *base, struct error *err)
{
	struct mongo_link *link = CONTAINER_OF(base, struct mongo_link, base);
	link->failure.sqlstate[0] = '\0';
	if (link->client)
		return link->client;
	bson_error_t cause = { 0 };
	mongoc_uri_t *uri = parse_url(mongo_of(base->source)->url, &cause);
	apply_settings(uri, mongo_of(base->source));
	link->client = mongoc_client_new_from_uri_with_error(uri, &cause);
	mongoc_uri_destroy(uri);
	if (!link->client) {
		socket_refused(cause.message, err);
		return NULL;
	}
	link->tls = tls_options(mongoc_client_get_uri(link->client));
	mongoc_client_set_error_api(link->client, MONGOC_ERROR_API_VERSION_2);
	mongoc_client_set_stream_initiator(link->client, open_stream, link);
	return link->client;
}

void mongo_disconnect(struct nosql_link *link)
{
	struct nosql_patience patience = link->patience;
	/* The client says goodbye, which is not worth a wait on a server that has failed. */
	if (link->base.broken)
		link->patience.time = 0;
	mongoc_client_destroy(CONTAINER_OF(link, struct mongo_link, base)->client);
	link->patience = patience;
}

bool mongo_error(struct nosql_link *link, const bson_error_t *cause, struct error *err)
{
	const struct error *failure = &CONTAINER_OF(link, struct mongo_link, base)->failure;
	bool from_server = cause->domain == MONGOC_ERROR_SERVER;
	link->base.broken |= !from_server;
	if (!interrupt_check(link->patience.interrupt, err))
		return false;
	if (!from_server && *failure->sqlstate) {
		*err = *failure;
		return false;
	}
	if (cause->code == (from_server ? SERVER_LOGIN_FAILED : MONGOC_ERROR_CLIENT_AUTHENTICATE)) {
		socket_refused(cause->message, err);
		return error_hint(err, "Check the user, the password and authSource in "
				       "mongodb.connection-url.");
	}
	if (cause->domain == MONGOC_ERROR_SERVER_SELECTION)
		return socket_refused(cause->message, err);
	if (cause->domain == MONGOC_ERROR_STREAM)
		return sql_connection_lost(&link->base, cause->message, err);
	if (!from_server || cause->code != SERVER_UNAUTHORIZED)
		return error_set(err, SQLSTATE_SOURCE_ERROR, "%s", cause->message);
	error_set(err, SQLSTATE_INSUFFICIENT_PRIVILEGE, "%.*s", (int)strcspn(cause->message, "{"),
		  cause->message);
	return error_hint(err, "Name a user with the read role in mongodb.connection-url.");
}

bool mongo_finish(struct nosql_link *link, mongoc_cursor_t *cursor, struct error *err)
{
	bson_error_t cause;
	bool ok = !mongoc_cursor_error(cursor, &cause) || mongo_error(link, &cause, err);
	mongoc_cursor_destroy(cursor);
	return ok;
}
