/*
 * core/net/http.c: requests on libcurl.  Each call has a multi handle of its own, which
 * holds its connection and whose wait another thread can break.  Bytes are taken from the socket
 * only while a caller waits for them, so a slow reader holds the source back.
 */
#include "core/net/http.h"

#include <curl/curl.h>
#include <poll.h>
#include <stdlib.h>

#include "core/alarm.h"

#define MAX_IDLE_CALLS 48
#define RECEIVE_BYTES (256L << 10)
#define POLL_MILLIS 1000
#define PAUSE_STEP_MILLIS 20
#define MAX_RETRY_SECONDS 3600
#define SCOPE_SIZE 80
#define STATUS_UNAUTHORIZED 401
#define STATUS_FORBIDDEN 403

struct http_client {
	struct http_settings settings;
	atomic_int good_host; /* the position of the one that answered last */
	pthread_mutex_t lock;
	struct http_call *idle;
	int idle_count;
};

struct http_call {
	struct http_client *client;
	struct http_call *next; /* among the idle */
	CURLM *multi;
	CURL *easy;
	struct interrupt_hook hook;

	struct http_request request;
	struct http_response *response;
	struct curl_slist *headers;
	int host;
	int hosts_left; /* that may still be tried */
	int times_sent;
	char cause[CURL_ERROR_SIZE];
};

static void free_call(struct http_call *call)
{
	curl_easy_cleanup(call->easy);
	curl_multi_cleanup(call->multi);
	free(call);
}

static void close_client(void *resource)
{
	struct http_client *client = resource;
	for (struct http_call *call = client->idle, *next; call; call = next) {
		next = call->next;
		free_call(call);
	}
	pthread_mutex_destroy(&client->lock);
}

struct http_client *http_client_new(struct arena *arena, const struct http_settings *settings)
{
	struct http_client *client = ARENA_NEW(arena, struct http_client);
	client->settings = *settings;
	pthread_mutex_init(&client->lock, NULL);
	arena_defer(arena, close_client, client);
	return client;
}

static size_t take_bytes(char *data, size_t size, size_t count, void *context)
{
	struct buffer *body = &((struct http_call *)context)->response->body;
	buffer_append(body, data, size * count);
	return body->failed ? 0 : size * count;
}

/* libcurl sends a request again by itself if a kept connection breaks before the reply. */
static int allow_sending(void *context, char *peer, char *local, int peer_port, int local_port)
{
	struct http_call *call = context;
	return call->times_sent++ && call->request.only_once ? CURL_PREREQFUNC_ABORT
							     : CURL_PREREQFUNC_OK;
}

static void set_security(CURL *easy, const struct http_settings *settings)
{
	curl_easy_setopt(easy, CURLOPT_PROXY, "");
	curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
	if (settings->password) {
		curl_easy_setopt(easy, CURLOPT_USERNAME, settings->user);
		curl_easy_setopt(easy, CURLOPT_PASSWORD, settings->password);
	}
	if (settings->password && settings->s3_region) {
		char scope[SCOPE_SIZE];
		snprintf(scope, sizeof(scope), "aws:amz:%s:s3", settings->s3_region);
		curl_easy_setopt(easy, CURLOPT_AWS_SIGV4, scope);
	}
	curl_easy_setopt(easy, CURLOPT_SSL_VERIFYPEER, (long)!settings->skip_chain_check);
	curl_easy_setopt(easy, CURLOPT_SSL_VERIFYHOST, settings->skip_name_check ? 0L : 2L);
	if (settings->ca_file) {
		curl_easy_setopt(easy, CURLOPT_CAINFO, settings->ca_file);
		curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
	}
	curl_easy_setopt(easy, CURLOPT_SSLCERT, settings->certificate_file);
	curl_easy_setopt(easy, CURLOPT_SSLKEY, settings->key_file);
	/* With none, OpenSSL would ask for it on the terminal. */
	curl_easy_setopt(easy, CURLOPT_KEYPASSWD,
			 settings->key_password ? settings->key_password : "");
}

static void start_library(void)
{
	curl_global_init(CURL_GLOBAL_DEFAULT);
}

static void wake_call(struct interrupt_hook *hook)
{
	curl_multi_wakeup(CONTAINER_OF(hook, struct http_call, hook)->multi);
}

static struct http_call *new_call(struct http_client *client)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, start_library);
	struct http_call *call = calloc(1, sizeof(*call));
	if (!call)
		return NULL;
	call->client = client;
	call->hook.wake = wake_call;
	call->multi = curl_multi_init();
	CURL *easy = call->easy = curl_easy_init();
	if (!call->multi || !easy) {
		free_call(call);
		return NULL;
	}
	curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
	curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
	curl_easy_setopt(easy, CURLOPT_PATH_AS_IS, 1L);
	curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
	curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, RECEIVE_BYTES);
	curl_easy_setopt(easy, CURLOPT_USERAGENT, "FerryQL/" PACKAGE_VERSION);
	curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS, (long)client->settings.connect_millis);
	curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, client->settings.compress ? "" : NULL);
	curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, call->cause);
	curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, take_bytes);
	curl_easy_setopt(easy, CURLOPT_WRITEDATA, call);
	curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, allow_sending);
	curl_easy_setopt(easy, CURLOPT_PREREQDATA, call);
	set_security(easy, &client->settings);
	return call;
}

static struct http_call *take_call(struct http_client *client)
{
	pthread_mutex_lock(&client->lock);
	struct http_call *call = client->idle;
	if (call) {
		client->idle = call->next;
		client->idle_count--;
	}
	pthread_mutex_unlock(&client->lock);
	return call ? call : new_call(client);
}

void http_end(struct http_call *call)
{
	if (!call)
		return;
	struct http_client *client = call->client;
	interrupt_remove_hook(call->request.interrupt, &call->hook);
	curl_multi_remove_handle(call->multi, call->easy);
	curl_slist_free_all(call->headers);
	call->headers = NULL;

	pthread_mutex_lock(&client->lock);
	bool kept = client->idle_count < MAX_IDLE_CALLS;
	if (kept) {
		call->next = client->idle;
		client->idle = call;
		client->idle_count++;
	}
	pthread_mutex_unlock(&client->lock);
	if (!kept)
		free_call(call);
}

static bool cannot_start(struct error *err)
{
	return error_set(err, SQLSTATE_SYSTEM_ERROR,
			 "could not start a request: out of memory or of file descriptors");
}

static bool add_header(struct http_call *call, const char *line, struct error *err)
{
	if (strpbrk(line, "\r\n"))
		return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
				 "the value for the header %.*s holds a line break",
				 (int)strcspn(line, ":"), line);
	struct curl_slist *longer = curl_slist_append(call->headers, line);
	if (longer)
		call->headers = longer;
	return longer || cannot_start(err);
}

static bool set_headers(struct http_call *call, struct error *err)
{
	/* Or a large body would first wait for the server's leave. */
	bool ok = !call->request.body || add_header(call, "Expect:", err);
	for (const char *const *line = call->request.headers; ok && line && *line; line++)
		ok = add_header(call, *line, err);
	if (ok && call->client->settings.authorization) {
		struct buffer line = { 0 };
		buffer_printf(&line, "Authorization: %s", call->client->settings.authorization);
		ok = add_header(call, buffer_string(&line), err);
		buffer_release(&line);
	}
	curl_easy_setopt(call->easy, CURLOPT_HTTPHEADER, call->headers);
	return ok;
}

static void set_body(CURL *easy, const struct http_request *request)
{
	if (request->body) {
		curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE,
				 (curl_off_t)request->body_length);
		curl_easy_setopt(easy, CURLOPT_POSTFIELDS, request->body);
	} else {
		curl_easy_setopt(easy, CURLOPT_HTTPGET, 1L);
	}
	curl_easy_setopt(easy, CURLOPT_NOBODY,
			 (long)(request->method && !strcmp(request->method, "HEAD")));
	curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, request->method);
}

static CURLcode set_url(struct http_call *call)
{
	if (call->request.url)
		return curl_easy_setopt(call->easy, CURLOPT_URL, call->request.url);
	const struct http_settings *settings = &call->client->settings;
	const struct url_host *host = &settings->hosts[call->host];
	bool is_ipv6 = strchr(host->name, ':');
	struct buffer url = { 0 };
	buffer_printf(&url, "%s://%s%s%s:%d/%s", settings->tls ? "https" : "http",
		      is_ipv6 ? "[" : "", host->name, is_ipv6 ? "]" : "", host->port,
		      call->request.path + (*call->request.path == '/'));
	CURLcode code = curl_easy_setopt(call->easy, CURLOPT_URL, buffer_string(&url));
	buffer_release(&url);
	return code;
}

static bool send_to_host(struct http_call *call, struct error *err)
{
	call->times_sent = 0;
	call->response->host = call->host + 1;
	int running;
	if (set_url(call) || curl_multi_add_handle(call->multi, call->easy) ||
	    curl_multi_perform(call->multi, &running))
		return cannot_start(err);
	return true;
}

struct http_call *http_begin(struct http_client *client, const struct http_request *request,
			     struct http_response *response, struct error *err)
{
	if (!interrupt_check(request->interrupt, err))
		return NULL;
	struct http_call *call = take_call(client);
	if (!call) {
		cannot_start(err);
		return NULL;
	}
	*response = (struct http_response){ .body = response->body };
	response->body.length = 0;
	call->request = *request;
	call->response = response;
	call->host = request->host ? request->host - 1 : client->good_host;
	call->hosts_left = request->host || request->url ? 0 : client->settings.host_count - 1;
	interrupt_add_hook(request->interrupt, &call->hook);
	set_body(call->easy, request);
	if (set_headers(call, err) && send_to_host(call, err))
		return call;
	http_end(call);
	return NULL;
}

static bool advise(struct error *err, const char *advice, const char *keys)
{
	return error_hint(err, "%s %s in the catalog file.", advice, keys ? keys : "the settings");
}

static bool is_tls_fault(CURLcode code)
{
	return code == CURLE_SSL_CONNECT_ERROR || code == CURLE_PEER_FAILED_VERIFICATION ||
	       code == CURLE_SSL_CERTPROBLEM || code == CURLE_SSL_CACERT_BADFILE;
}

static bool transfer_error(const struct http_call *call, CURLcode code, struct error *err)
{
	const struct http_settings *settings = &call->client->settings;
	const char *cause = *call->cause ? call->cause : curl_easy_strerror(code);
	if (!buffer_check(&call->response->body, err))
		return false;
	if (call->times_sent) {
		error_set(err, SQLSTATE_CONNECTION_FAILURE, "lost the connection to the source: %s",
			  code == CURLE_ABORTED_BY_CALLBACK ? "it closed without a reply" : cause);
		return error_hint(err, "Check that the source is running, then try again.");
	}
	error_set(err, SQLSTATE_UNABLE_TO_CONNECT, "could not connect: %s", cause);
	if (is_tls_fault(code))
		return advise(err, "Check the server's certificate against", settings->tls_keys);
	return advise(err, "Check that the source is running, and", settings->address_keys);
}

static bool note_status(struct http_call *call, struct error *err)
{
	long status = 0;
	curl_off_t seconds = 0;
	curl_easy_getinfo(call->easy, CURLINFO_RESPONSE_CODE, &status);
	curl_easy_getinfo(call->easy, CURLINFO_RETRY_AFTER, &seconds);
	call->response->status = (int)status;
	call->response->retry_seconds = (int)MAX(0, MIN(seconds, MAX_RETRY_SECONDS));
	call->client->good_host = call->host;
	if (status != STATUS_UNAUTHORIZED)
		return true;
	error_set(err, SQLSTATE_UNABLE_TO_CONNECT,
		  "could not connect: the source refused the login (HTTP 401)");
	return advise(err, "Check", call->client->settings.login_keys);
}

/* Moves what can be moved without waiting. */
static bool advance(struct http_call *call, struct error *err)
{
	int count;
	if (curl_multi_perform(call->multi, &count))
		return cannot_start(err);
	const CURLMsg *message = curl_multi_info_read(call->multi, &count);
	if (!message)
		return true;
	CURLcode code = message->data.result;
	call->response->complete = code == CURLE_OK;
	if (code == CURLE_OK)
		return true;
	if (call->times_sent || !call->hosts_left)
		return transfer_error(call, code, err);
	call->hosts_left--;
	call->host = (call->host + 1) % call->client->settings.host_count;
	curl_multi_remove_handle(call->multi, call->easy);
	return send_to_host(call, err) && advance(call, err);
}

static int64_t wait_end(const struct http_call *call)
{
	int64_t silence = MIN(call->client->settings.silence_millis, INT32_MAX);
	int64_t end = silence ? clock_now() + silence * MILLISECOND : INT64_MAX;
	return call->request.deadline ? MIN(end, call->request.deadline) : end;
}

static bool timed_out(const struct http_call *call, int64_t end, struct error *err)
{
	error_set(err, SQLSTATE_SOURCE_ERROR, "the source did not answer in time");
	return advise(err, "It may be overloaded. The limit is",
		      end == call->request.deadline ? "metadata.timeout"
						    : call->client->settings.silence_key);
}

const char *http_header(struct http_call *call, const char *name)
{
	struct curl_header *header;
	return curl_easy_header(call->easy, name, 0, CURLH_HEADER, -1, &header) ? NULL
										: header->value;
}

void http_linger(struct http_call *call, int64_t deadline)
{
	interrupt_remove_hook(call->request.interrupt, &call->hook);
	call->request.interrupt = NULL;
	call->request.deadline = deadline;
}

bool http_read(struct http_call *call, struct error *err)
{
	struct http_response *response = call->response;
	size_t before = response->body.length;
	int64_t end = wait_end(call);
	while (interrupt_check(call->request.interrupt, err) && advance(call, err)) {
		if (response->complete || response->body.length > before)
			return response->status || note_status(call, err);
		int64_t left = end - clock_now();
		if (left <= 0)
			return timed_out(call, end, err);
		curl_multi_poll(call->multi, NULL, 0, (int)MIN(left / MILLISECOND + 1, POLL_MILLIS),
				NULL);
	}
	return false;
}

bool http_read_all(struct http_call *call, struct error *err)
{
	while (!call->response->complete)
		if (!http_read(call, err))
			return false;
	return true;
}

bool http_send(struct http_client *client, const struct http_request *request,
	       struct http_response *response, struct error *err)
{
	struct http_call *call = http_begin(client, request, response, err);
	bool ok = call && http_read_all(call, err);
	http_end(call);
	return ok;
}

bool http_status_error(const struct http_response *response, const char *detail, struct error *err)
{
	return error_set(err,
			 response->status == STATUS_FORBIDDEN ? SQLSTATE_INSUFFICIENT_PRIVILEGE
							      : SQLSTATE_SOURCE_ERROR,
			 "the source answered with HTTP %d%s%s", response->status,
			 detail ? ": " : "", detail ? detail : "");
}

bool http_pause(int64_t millis, struct interrupt *interrupt, struct error *err)
{
	for (; millis > 0 && interrupt_check(interrupt, err); millis -= PAUSE_STEP_MILLIS)
		poll(NULL, 0, (int)MIN(millis, PAUSE_STEP_MILLIS));
	return interrupt_check(interrupt, err);
}

void http_put_escaped(struct buffer *out, const char *text)
{
	char *escaped = curl_easy_escape(NULL, text, 0);
	if (escaped)
		buffer_puts(out, escaped);
	else
		out->failed = true;
	curl_free(escaped);
}
