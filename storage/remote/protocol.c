/* storage/remote/protocol.c: locations, settings, single requests, and retries. */
#include "storage/remote/protocol.h"

#include <stdlib.h>

#define USUAL_LIMIT ((size_t)64 << 20)
/* A request for a few bytes may still get a page of HTML. */
#define ERROR_LIMIT ((size_t)1 << 20)
#define FIRST_PAUSE_MILLIS 50
#define LONGEST_PAUSE_MILLIS 5000
#define HOST_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_:[]"

bool location_split(struct arena *arena, const char *text, struct location *out)
{
	const char *mark = strstr(text, "://");
	if (!mark)
		return false;
	const char *authority = mark + strlen("://");
	const char *end = authority + strspn(authority, HOST_CHARACTERS);
	*out = (struct location){ text, arena_strndup(arena, text, (size_t)(mark - text)),
				  arena_strndup(arena, authority, (size_t)(end - authority)),
				  end + (*end == '/') };
	return !*end || *end == '/';
}

/* The text is not repeated, since it may hold a password. */
bool location_check(struct arena *arena, const char *text, struct location *out, struct error *err)
{
	static const char *const schemes[] = { "s3", "s3a", "s3n", "hdfs", "webhdfs", "swebhdfs" };
	bool is_plain = location_split(arena, text, out), is_known = false;
	for (size_t i = 0; is_plain && i < ARRAY_SIZE(schemes); i++)
		is_known |= !strcmp(out->scheme, schemes[i]);
	if (is_known && (*out->authority || strstr(out->scheme, "hdfs")))
		return true;
	error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED, "this kind of %.*s URL is not supported",
		  (int)strcspn(text, ":") + 1, text);
	return error_hint(err, "A location is a path, s3://BUCKET/PATH, or hdfs://HOST/PATH (also "
			       "webhdfs: and swebhdfs:), with no user or password in it.");
}

const char *escape_value(struct arena *arena, const char *value)
{
	struct buffer out = { 0 };
	http_put_escaped(&out, value);
	return buffer_finish(&out, arena);
}

const char *escape_path(struct arena *arena, const char *path)
{
	struct buffer out = { 0 };
	for (char *rest = arena_strdup(arena, path); rest;) {
		http_put_escaped(&out, strsep(&rest, "/"));
		if (rest)
			buffer_putc(&out, '/');
	}
	return buffer_finish(&out, arena);
}

const char *remote_setting(struct arena *arena, const struct properties *properties,
			   const char *key, const char *variable)
{
	const char *text = properties_text(properties, key);
	if (!text && variable)
		text = getenv(variable);
	return text && *text ? arena_strdup(arena, text) : NULL;
}

struct http_settings remote_http_settings(struct arena *arena, const struct properties *properties)
{
	const char *ca_file = remote_setting(arena, properties, CA_FILE_KEY, NULL);
	return (struct http_settings){
		.ca_file = properties_path(arena, properties, ca_file),
		.connect_millis = properties_number(properties, CONNECT_TIME_KEY),
		.silence_millis = properties_number(properties, SILENCE_KEY),
		.tls_keys = CA_FILE_KEY,
		.silence_key = SILENCE_KEY,
	};
}

const char *remote_base_url(struct arena *arena, const struct properties *properties,
			    const char *key, const char *text, struct error *err)
{
	struct location url;
	if (!location_split(arena, text, &url) || !*url.authority || strpbrk(url.path, "?# ") ||
	    (strcmp(url.scheme, "http") != 0 && strcmp(url.scheme, "https") != 0)) {
		properties_error(properties, key, err,
				 "\"%s\" must be written as http://HOST:PORT or https://HOST:PORT",
				 key);
		return NULL;
	}
	size_t length = strlen(text);
	while (text[length - 1] == '/')
		length--;
	return arena_strndup(arena, text, length);
}

static bool is_passing_status(int status)
{
	return status == 408 || status == 429 || (status >= 500 && status != 501);
}

static bool read_reply(struct remote_call *call, struct http_call *transfer, size_t limit,
		       struct error *err)
{
	const struct http_response *response = &call->response;
	while (!response->complete && response->body.length <= limit) {
		if (!http_read(transfer, err)) {
			call->may_pass = response->status != 401 && !response->body.failed;
			return false;
		}
	}
	call->may_pass = is_passing_status(response->status);
	return response->body.length <= limit ||
	       error_set(err, SQLSTATE_SOURCE_ERROR, "the source sent more than it was asked for");
}

bool remote_send(struct remote_call *call, struct http_client *client, struct exchange *exchange,
		 struct error *err)
{
	size_t limit = exchange->most_bytes ? MAX(exchange->most_bytes, ERROR_LIMIT) : USUAL_LIMIT;
	exchange->request.interrupt = call->interrupt;
	exchange->request.deadline = call->deadline;
	call->may_pass = false;
	++*call->requests;
	call->response.body.length = 0;
	buffer_reserve(&call->response.body, exchange->most_bytes);
	struct http_call *transfer = http_begin(client, &exchange->request, &call->response, err);
	bool ok = transfer && read_reply(call, transfer, limit, err);
	for (size_t i = 0; ok && i < ARRAY_SIZE(exchange->wanted) && exchange->wanted[i]; i++) {
		const char *value = http_header(transfer, exchange->wanted[i]);
		exchange->headers[i] = value ? arena_strdup(&call->scratch, value) : NULL;
	}
	http_end(transfer);
	return ok;
}

bool remote_retry(struct remote_call *call,
		  bool (*attempt)(struct remote_call *call, void *context, struct error *err),
		  void *context, struct error *err)
{
	int64_t pause = FIRST_PAUSE_MILLIS;
	call->deadline = call->patience ? clock_now() + call->patience : 0;
	for (int retries = 0; !attempt(call, context, err); retries++) {
		int64_t now = clock_now();
		if (!call->may_pass || retries >= call->protocol->max_retries ||
		    (call->deadline && now >= call->deadline))
			return false;
		/* Uneven, so that requests turned away together do not return together. */
		int64_t millis =
			MAX(pause + now % pause, call->response.retry_seconds * INT64_C(1000));
		if (!http_pause(MIN(millis, LONGEST_PAUSE_MILLIS), call->interrupt, err))
			return false;
		pause = MIN(2 * pause, LONGEST_PAUSE_MILLIS);
	}
	return true;
}

bool remote_missing(const struct remote_call *call, struct error *err)
{
	return error_set(err, SQLSTATE_UNDEFINED_FILE, "could not find \"%s\"",
			 call->location.text);
}

bool remote_garbled(const char *protocol, struct error *err)
{
	error_set(err, SQLSTATE_SOURCE_ERROR, "the source's reply is not that of %s", protocol);
	return error_hint(err, "Check its address in the catalog file.");
}
