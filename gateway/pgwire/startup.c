/* gateway/pgwire/startup.c: from a client's first packet to its session. */
#include <ctype.h>

#include "expr/string/strings.h"
#include "gateway/pgwire/connection.h"
#include "gateway/session/audit.h"

#define PROTOCOL(major, minor) ((uint32_t)(major) << 16 | (minor))
#define CANCEL_REQUEST PROTOCOL(1234, 5678)
#define SSL_REQUEST PROTOCOL(1234, 5679)
#define GSS_REQUEST PROTOCOL(1234, 5680)

enum authentication { AUTH_OK = 0, AUTH_SASL = 10, AUTH_SASL_CONTINUE = 11, AUTH_SASL_FINAL = 12 };

struct startup {
	struct arena arena;
	struct login login;
	struct LIST(struct custom_setting) settings;
	struct string_list unknown_extensions;
	struct scram scram;
};

void startup_free(struct startup *startup)
{
	if (!startup)
		return;
	struct arena arena = startup->arena;
	arena_release(&arena);
}

static void put_authentication(struct buffer *out, enum authentication step, const char *data,
			       size_t length)
{
	size_t start = message_begin(out, 'R');
	buffer_put32(out, step);
	buffer_append(out, data, length);
	message_end(out, start);
}

static bool configure(struct session *session, const struct startup *startup, struct error *err)
{
	LIST_EACH(setting, &startup->settings)
		if (!session_configure(session, setting->name, setting->text, err))
			return false;
	return true;
}

static struct session *open_session(struct connection *connection, struct error *err)
{
	struct wire *wire = connection->wire;
	int limit = wire->gateway->config.max_connections;
	struct session *session = NULL;
	if (atomic_fetch_add(&wire->sessions, 1) < limit) {
		session = session_open(wire->gateway, &connection->client,
				       &connection->startup->login, err);
	} else {
		error_set(err, SQLSTATE_TOO_MANY_CONNECTIONS, "sorry, too many clients already");
		error_hint(err, "The limit is max-connections=%d in ferryql.properties.", limit);
	}
	if (session && configure(session, connection->startup, err))
		return session;
	if (session)
		session_close(session);
	atomic_fetch_sub(&wire->sessions, 1);
	return NULL;
}

static bool admit(struct connection *connection, struct error *err)
{
	struct buffer *out = &connection->channel.out;
	put_authentication(out, AUTH_OK, NULL, 0);
	struct session *session = open_session(connection, err);
	audit_login(connection->wire->gateway, &connection->startup->login, session ? NULL : err);
	if (!session)
		return false;
	connection->session = session;
	startup_free(connection->startup);
	connection->startup = NULL;
	size_t start = message_begin(out, 'K');
	buffer_put32(out, (uint32_t)session->id);
	buffer_put32(out, session->secret);
	message_end(out, start);
	connection_put_ready(connection);
	return true;
}

/* The next word of `options`, in which a backslash keeps a space; NULL at the end. */
static char *next_word(struct arena *arena, const char **at)
{
	struct buffer word = { 0 };
	const char *c = *at;
	while (isspace((unsigned char)*c))
		c++;
	for (; *c && !isspace((unsigned char)*c); c++) {
		c += *c == '\\' && c[1];
		buffer_putc(&word, *c);
	}
	*at = c;
	return word.length ? buffer_finish(&word, arena) : NULL;
}

/* As in PGOPTIONS: -c name=value, or --name=value. */
static bool read_options(struct startup *startup, const char *options, struct error *err)
{
	for (char *word; (word = next_word(&startup->arena, &options));) {
		bool known = strncmp(word, "-c", 2) == 0 || strncmp(word, "--", 2) == 0;
		char *name = known && word[2] ? word + 2 : next_word(&startup->arena, &options);
		char *equals = known && name ? strchr(name, '=') : NULL;
		if (!equals)
			return error_set(err, SQLSTATE_SYNTAX_ERROR,
					 "options must have the form -c name=value");
		*equals = '\0';
		for (char *dash = name; (dash = strchr(dash, '-'));)
			*dash = '_';
		LIST_PUSH(&startup->arena, &startup->settings,
			  (struct custom_setting){ name, equals + 1 });
	}
	return true;
}

static bool read_parameter(struct startup *startup, const char *name, const char *value,
			   struct error *err)
{
	struct arena *arena = &startup->arena;
	bool replication;
	if (!utf8_check((struct span){ value, strlen(value) }, err) ||
	    !utf8_check((struct span){ name, strlen(name) }, err))
		return false;
	value = arena_strdup(arena, value);
	if (strcmp(name, "options") == 0)
		return read_options(startup, value, err);
	if (strcmp(name, "replication") == 0)
		return (parse_boolean(value, &replication) && !replication) ||
		       error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
				 "replication is not supported");
	if (strcmp(name, "user") == 0)
		startup->login.user = value;
	else if (strcmp(name, "database") == 0)
		startup->login.database = value;
	else if (strncmp(name, "_pq_.", 5) == 0)
		LIST_PUSH(arena, &startup->unknown_extensions, arena_strdup(arena, name));
	else
		LIST_PUSH(arena, &startup->settings,
			  (struct custom_setting){ arena_strdup(arena, name), value });
	return true;
}

static bool read_parameters(struct connection *connection, struct message *message,
			    struct error *err)
{
	struct arena arena = { 0 };
	struct startup *startup = connection->startup = ARENA_NEW(&arena, struct startup);
	struct login *login = &startup->login;
	startup->arena = arena;
	*login = (struct login){ .user = "",
				 .database = "",
				 .address = connection->peer.address,
				 .encrypted = connection->channel.tls };
	for (const char *name; *(name = message_string(message));)
		if (!read_parameter(startup, name, message_string(message), err))
			return false;
	if (!message_finish(message, err))
		return false;
	if (!*login->user)
		return error_set(err, SQLSTATE_INVALID_AUTHORIZATION,
				 "no user name specified in startup packet");
	/* Clients that are given no database ask for the user's name, or for "postgres". */
	bool unchosen = !*login->database || strcmp(login->database, login->user) == 0 ||
			strcmp(login->database, "postgres") == 0;
	if (unchosen &&
	    !catalog_set_find(gateway_catalogs(connection->wire->gateway, &startup->arena),
			      login->database))
		login->database = DEFAULT_DATABASE;
	return true;
}

static void negotiate_version(struct buffer *out, uint32_t version, const struct startup *startup)
{
	if (version == PROTOCOL(3, 0) && !startup->unknown_extensions.count)
		return;
	size_t start = message_begin(out, 'v');
	buffer_put32(out, PROTOCOL(3, 0));
	buffer_put32(out, (uint32_t)startup->unknown_extensions.count);
	LIST_EACH(name, &startup->unknown_extensions)
		message_put_string(out, *name);
	message_end(out, start);
}

static bool ask_for_password(struct connection *connection, struct error *err)
{
	static const char mechanisms[] = SCRAM_MECHANISM_PLUS "\0" SCRAM_MECHANISM "\0";
	struct startup *startup = connection->startup;
	struct scram *scram = &startup->scram;
	const struct tls *tls = connection->wire->gateway->tls;
	scram->arena = &startup->arena;
	if (connection->channel.tls && tls->hash_length) {
		scram->binding = tls->hash;
		scram->binding_length = tls->hash_length;
	}
	if (!login_begin(connection->wire->gateway, &startup->login, scram, err))
		return false;
	size_t skipped = scram->binding ? 0 : sizeof(SCRAM_MECHANISM_PLUS);
	put_authentication(&connection->channel.out, AUTH_SASL, mechanisms + skipped,
			   sizeof(mechanisms) - skipped);
	connection->state = CONNECTION_AWAITING_SASL;
	return true;
}

static bool answer_encryption(struct connection *connection, uint32_t request, struct error *err)
{
	struct channel *channel = &connection->channel;
	const struct tls *tls = connection->wire->gateway->tls;
	/* Bytes that came before the handshake must never pass for encrypted ones. */
	if (channel->tls || channel->consumed < channel->in.length)
		return error_set(err, SQLSTATE_PROTOCOL_VIOLATION,
				 "received unexpected data with an encryption request");
	bool accepted = request == SSL_REQUEST && tls && connection->peer.is_tcp;
	buffer_putc(&channel->out, accepted ? 'S' : 'N');
	if (!channel_flush(channel, &connection->lost, err))
		return false;
	if (accepted)
		channel_start_tls(channel, tls->context);
	return true;
}

static bool cancel(struct connection *connection, struct message *message)
{
	int32_t id = (int32_t)message_uint32(message);
	uint32_t secret = message_uint32(message);
	if (!message->malformed)
		roster_cancel(&connection->wire->gateway->roster, id, secret);
	connection->state = CONNECTION_ENDED;
	return true;
}

static bool needs_tls(const struct connection *connection)
{
	const struct peer *peer = &connection->peer;
	return peer->is_tcp &&
	       (!peer->is_local || connection->wire->gateway->config.tls_on_loopback);
}

bool handle_startup(struct connection *connection, struct message *message, struct error *err)
{
	uint32_t version = message_uint32(message);
	if (version == SSL_REQUEST || version == GSS_REQUEST)
		return answer_encryption(connection, version, err);
	if (version == CANCEL_REQUEST)
		return cancel(connection, message);
	if (version >> 16 != 3)
		return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
				 "unsupported frontend protocol %u.%u: server supports 3.0",
				 version >> 16, version & 0xffff);
	if (needs_tls(connection) && !connection->channel.tls) {
		error_set(err, SQLSTATE_INVALID_AUTHORIZATION, "this connection must use TLS");
		return error_hint(err, "Connect with sslmode=require.");
	}
	if (!read_parameters(connection, message, err))
		return false;
	negotiate_version(&connection->channel.out, version, connection->startup);
	if (!connection->wire->gateway->config.trust)
		return ask_for_password(connection, err);
	connection->startup->login.admin = connection->startup->login.trusted = true;
	return admit(connection, err);
}

static const char *rest_as_string(struct arena *arena, const struct message *message)
{
	return arena_strndup(arena, message->at, (size_t)(message->end - message->at));
}

static bool challenge(struct connection *connection, struct message *message, struct error *err)
{
	struct scram *scram = &connection->startup->scram;
	const char *mechanism = message_string(message);
	message_uint32(message);
	const char *reply =
		scram_challenge(scram, mechanism, rest_as_string(scram->arena, message), err);
	if (!reply)
		return false;
	put_authentication(&connection->channel.out, AUTH_SASL_CONTINUE, reply, strlen(reply));
	connection->state = CONNECTION_AWAITING_PROOF;
	return true;
}

bool handle_password(struct connection *connection, struct message *message, struct error *err)
{
	struct wire *wire = connection->wire;
	struct startup *startup = connection->startup;
	if (connection->state == CONNECTION_AWAITING_SASL)
		return challenge(connection, message, err);
	const char *reply =
		scram_verify(&startup->scram, rest_as_string(&startup->arena, message), err);
	if (!reply && !error_is(err, SQLSTATE_INVALID_PASSWORD))
		return false;
	if (!login_decide(wire->gateway, &startup->login, reply, &connection->lost, err))
		return false;
	put_authentication(&connection->channel.out, AUTH_SASL_FINAL, reply, strlen(reply));
	return admit(connection, err);
}
