/*
 * connectors/redis/connection.c: pipelines of commands.  hiredis reads the replies, but the sockets
 * are the gateway's own, which have TLS and can be interrupted.
 */
#include <stdlib.h>

#include "connectors/redis/redis.h"
#include "core/hash.h"

/* hiredis moves what it has not yet read after each reply, so it is given little at a time. */
#define READ_SIZE 16384

static void put_header(struct buffer *out, char kind, size_t count)
{
	buffer_putc(out, kind);
	buffer_put_int(out, (int64_t)count);
	buffer_puts(out, "\r\n");
}

void redis_add(struct redis_pipeline *pipeline, const char *data, size_t length)
{
	put_header(&pipeline->commands, '$', length);
	buffer_append(&pipeline->commands, data, length);
	buffer_puts(&pipeline->commands, "\r\n");
}

void redis_add_string(struct redis_pipeline *pipeline, const char *string)
{
	redis_add(pipeline, string, strlen(string));
}

void redis_begin(struct redis_pipeline *pipeline, int words, const char *name)
{
	put_header(&pipeline->commands, '*', (size_t)words);
	redis_add_string(pipeline, name);
	pipeline->count++;
}

static void close_session(struct redis_session *session)
{
	socket_close(&session->socket);
	if (session->reader)
		redisReaderFree(session->reader);
	session->reader = NULL;
	session->name = 0;
	session->unwanted = 0;
}

void redis_disconnect(struct nosql_link *base)
{
	struct redis_link *link = CONTAINER_OF(base, struct redis_link, base);
	for (int i = 0; link->sessions && i < redis_of(base->source)->nodes.count; i++)
		close_session(&link->sessions[i]);
	free(link->sessions);
}

static bool send_commands(struct redis_session *session, const struct redis_pipeline *pipeline,
			  struct error *err)
{
	const struct buffer *commands = &pipeline->commands;
	return buffer_check(commands, err) &&
	       socket_write(&session->socket, commands->data, commands->length, err);
}

/* For CLIENT LIST and SLOWLOG.  A name has no spaces, and the server is free to refuse it. */
static bool take_name(struct redis_session *session, const struct redis_pipeline *pipeline,
		      struct error *err)
{
	uint64_t hash = pipeline->tag ? hash_bytes(pipeline->tag, strlen(pipeline->tag)) : 0;
	if (!hash || hash == session->name)
		return true;
	char *name = arena_strdup(pipeline->arena, pipeline->tag);
	for (char *space = name; (space = strchr(space, ' '));)
		*space = ',';
	struct redis_pipeline naming = { 0 };
	redis_begin(&naming, 3, "CLIENT");
	redis_add_string(&naming, "SETNAME");
	redis_add_string(&naming, name);
	session->name = hash;
	session->unwanted++;
	bool ok = send_commands(session, &naming, err);
	buffer_release(&naming.commands);
	return ok;
}

static bool exchange(struct redis_session *session, struct redis_pipeline *pipeline,
		     struct error *err)
{
	struct nosql_socket *socket = &session->socket;
	pipeline->replies.count = 0;
	pipeline->run = session->run;
	session->reader->privdata = pipeline->arena;
	if (!take_name(session, pipeline, err) || !send_commands(session, pipeline, err))
		return false;
	while (pipeline->replies.count < pipeline->count) {
		void *reply = NULL;
		if (redisReaderGetReply(session->reader, &reply) != REDIS_OK) {
			socket->link->base.broken = true;
			error_set(err, SQLSTATE_PROTOCOL_VIOLATION,
				  "the source does not speak as Redis does: %s",
				  session->reader->errstr);
			return error_hint(err,
					  "Check the port in redis.nodes, and redis.tls.enabled.");
		}
		if (reply) {
			if (session->unwanted)
				session->unwanted--;
			else
				LIST_PUSH(pipeline->arena, &pipeline->replies, reply);
			continue;
		}
		char data[READ_SIZE];
		size_t size = socket_read(socket, data, sizeof(data), err);
		if (!size)
			return false;
		redisReaderFeed(session->reader, data, size);
		pipeline->received += size;
	}
	return true;
}

static bool says(const redisReply *reply, const char *start)
{
	return reply->type == REDIS_REPLY_ERROR && !strncmp(reply->str, start, strlen(start));
}

static bool login_failed(struct error *err)
{
	socket_refused("the login was refused", err);
	return error_hint(err, "Check redis.user and redis.password in the catalog file.");
}

static bool check_reply(const redisReply *reply, struct error *err)
{
	if (reply->type != REDIS_REPLY_ERROR || says(reply, "WRONGTYPE"))
		return true;
	if (says(reply, "NOAUTH"))
		return login_failed(err);
	return error_set(err,
			 says(reply, "NOPERM") ? SQLSTATE_INSUFFICIENT_PRIVILEGE
					       : SQLSTATE_SOURCE_ERROR,
			 "%s", reply->str);
}

/* The answer to AUTH is never repeated, since a server that does not know it quotes its words. */
static bool check_greeting(const struct redis_source *source, const struct redis_pipeline *greeting,
			   struct error *err)
{
	const redisReply *const *next = greeting->replies.items;
	if (source->password && (*next++)->type == REDIS_REPLY_ERROR)
		return login_failed(err);
	if (source->database && !check_reply(*next++, err))
		return false;
	if ((*next)->type != REDIS_REPLY_STRING || !strstr((*next)->str, "cluster_enabled:1"))
		return !says(*next, "NOAUTH") || login_failed(err);
	error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED, "Redis Cluster is not supported");
	return error_hint(err, "Name servers that are not in cluster mode in redis.nodes.");
}

static bool greet(const struct redis_source *source, struct redis_session *session,
		  struct arena *arena, struct error *err)
{
	struct redis_pipeline greeting = { .arena = arena };
	if (source->password) {
		redis_begin(&greeting, source->user ? 3 : 2, "AUTH");
		if (source->user)
			redis_add_string(&greeting, source->user);
		redis_add_string(&greeting, source->password);
	}
	if (source->database) {
		redis_begin(&greeting, 2, "SELECT");
		redis_add_string(&greeting, arena_printf(arena, "%d", source->database));
	}
	redis_begin(&greeting, 1, "INFO");
	bool ok = exchange(session, &greeting, err) && check_greeting(source, &greeting, err);
	const char *info = ok ? greeting.replies.items[greeting.count - 1]->str : NULL;
	const char *run = info ? strstr(info, "run_id:") : NULL;
	session->run = run ? hash_bytes(run, strcspn(run, "\r")) : 0;
	buffer_release(&greeting.commands);
	return ok;
}

static bool run(struct nosql_link *base, void *context, struct error *err)
{
	struct redis_link *link = CONTAINER_OF(base, struct redis_link, base);
	const struct redis_source *source = redis_of(base->source);
	struct redis_pipeline *pipeline = context;
	if (!link->sessions)
		link->sessions = calloc((size_t)source->nodes.count, sizeof(*link->sessions));
	struct redis_session *session = link->sessions ? &link->sessions[pipeline->node] : NULL;
	if (session && session->reader)
		return exchange(session, pipeline, err);
	if (!session || !(session->reader = redis_reader_new()))
		return error_set(err, SQLSTATE_OUT_OF_MEMORY, "out of memory");
	if (socket_open(&session->socket, base, &source->nodes.items[pipeline->node], &source->tls,
			err) &&
	    greet(source, session, pipeline->arena, err))
		return exchange(session, pipeline, err);
	close_session(session);
	return false;
}

bool redis_run(struct nosql_source *source, const struct nosql_scan *scan,
	       struct redis_pipeline *pipeline, struct error *err)
{
	pipeline->replies.count = 0;
	pipeline->tag = scan ? scan->tag : NULL;
	bool ok = !pipeline->count || nosql_use(source, scan, run, pipeline, err);
	for (int i = 0; ok && i < pipeline->replies.count; i++)
		ok = check_reply(pipeline->replies.items[i], err);
	buffer_release(&pipeline->commands);
	pipeline->count = 0;
	return ok;
}
