/*
 * gateway/http/exchange.h: one request and its response.
 *
 * The server's thread reads and writes all sockets.  A handler runs on a worker, may block, and
 * sees only this struct.  It fills `out`, and either returns or sends it part by part.
 */
#ifndef GATEWAY_HTTP_EXCHANGE_H
#define GATEWAY_HTTP_EXCHANGE_H

#include <jansson.h>
#include <microhttpd.h>

#include "gateway/session/session.h"

#define MEDIA_JSON "application/json"
#define MEDIA_LINES "application/x-ndjson"
#define MEDIA_CSV "text/csv"
#define MEDIA_TEXT "text/plain; charset=utf-8"

struct http_field {
	const char *name;
	const char *value;
};

struct http_fields LIST(struct http_field);

struct exchange {
	struct gateway *gateway;
	struct arena arena;

	const char *method;
	const char *path;
	const char *subject; /* what the route's `*` stands for */
	struct http_fields headers, cookies, arguments;
	struct buffer body;
	const char *local_address; /* at which the client reached us */
	bool is_local;		   /* the client is on this machine */
	struct login login;	   /* its user is NULL until the request is admitted */
	const char *login_key;	   /* tells it from the user's other logins */
	const struct route *route;
	struct interrupt lost; /* raised once the client, or the server, has gone */

	unsigned status; /* 0 for 200, or after a failure for what its SQLSTATE suggests */
	struct http_fields response_headers;
	struct buffer out;
	bool streaming;		/* the status and headers are gone */
	const char *error_text; /* what an error's location points into */

	int socket;
	int wake;	      /* an eventfd that has the server's thread run the library */
	bool has_chunks;      /* HTTP/1.0 has none */
	pthread_mutex_t lock; /* guards what follows */
	pthread_cond_t taken;
	struct MHD_Connection *connection; /* NULL once it has closed */
	bool suspended;
	bool finished;
	bool broken;	       /* the response must not seem complete */
	struct buffer sending; /* handed over to the server's thread */
	size_t sent;
	atomic_int holders;
};

typedef bool http_handler(struct exchange *exchange, struct error *err);

/* For handlers. */

/* NULL if there is none.  Letter case does not matter. */
const char *http_field(const struct http_fields *fields, const char *name);
/* The value must last as long as the exchange. */
void exchange_set_header(struct exchange *exchange, const char *name, const char *value);
/* Sets the status too.  Returns false. */
bool exchange_refuse(struct exchange *exchange, unsigned status, const char *sqlstate,
		     struct error *err, const char *fmt, ...) PRINTF_LIKE(5, 6);
/* Reads the body, a JSON object, as json_unpack does.  Results last as long as the exchange. */
bool exchange_unpack(struct exchange *exchange, struct error *err, const char *format, ...);
/* Takes over the value, and fails if it is NULL. */
bool exchange_reply(struct exchange *exchange, json_t *value, struct error *err);
/* Sends `out` and empties it, once the client has taken the part before. */
bool exchange_flush(struct exchange *exchange, struct interrupt *interrupt, struct error *err);
/* NULL for an administrator. */
const struct rights *exchange_rights(struct exchange *exchange);

/* Takes over the value. */
void http_put_json(struct buffer *out, json_t *value);
/* `text` is what the location points into, or NULL. */
json_t *http_fault(const struct error *err, const char *text);
json_t *http_time(int64_t timestamp);
json_t *http_strings(const struct string_list *strings);

/* For the server. */

/* Held once.  The caller sets `socket`, `wake` and `has_chunks`. */
struct exchange *exchange_new(struct gateway *gateway, struct MHD_Connection *connection,
			      const char *method, const char *path);
void exchange_drop(struct exchange *exchange);
/* Keeps the connection still, until a worker has something for it or resumes it. */
void exchange_suspend(struct exchange *exchange);
void exchange_resume(struct exchange *exchange);
/* The handler has returned.  `failure` is NULL if it succeeded. */
void exchange_finish(struct exchange *exchange, const struct error *failure);
/* Gives the library the response, once the exchange is finished or streaming. */
enum MHD_Result exchange_respond(struct exchange *exchange, bool keep_alive);
/* The client has hung up. */
void exchange_lose(struct exchange *exchange);
/* The library is done with the request. */
void exchange_detach(struct exchange *exchange);

#endif
