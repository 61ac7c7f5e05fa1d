/* connectors/http/sql.h: what SQL sources share that answer over HTTP with rows in JSON. */
#ifndef CONNECTORS_HTTP_SQL_H
#define CONNECTORS_HTTP_SQL_H

#include "connectors/common/printed.h"
#include "connectors/common/settings.h"
#include "core/net/http.h"
#include "expr/json/scan.h"

#define HTTP_OK 200

/* Takes the URL's options for TLS, compression and the time-out. */
bool http_settings_from_url(struct arena *arena, const struct properties *properties,
			    struct server_address *address, struct http_settings *out,
			    struct error *err);

/* The rows of a reply that have not been read: an array of arrays. */
struct json_rows {
	const char *next; /* NULL after the last */
	const char *end;
};

/* The head of such a source's connection, which holds no socket: only a query's state. */
struct http_connection {
	struct connection base;
	struct interrupt interrupt; /* raised by `wake`, and cleared by `stop` */
	struct json_rows rows;
	struct arena scratch; /* until the next batch */
};

/* Zeroed memory of `size` bytes, with the head set up. */
void *http_connection_new(size_t size, struct error *err);
void http_connection_free(struct http_connection *connection);
void http_connection_wake(struct connection *connection);

/* Checks that the body is JSON.  `out` lasts until the body changes. */
bool reply_open(struct http_response *response, struct json *out, struct error *err);
/* The same, but also shows `visit` each of its members, which spares a second pass. */
bool reply_open_members(struct http_response *response, json_member_visit *visit, void *context,
			struct json *out, struct error *err);
/* A member, whose name may be in any case; no value if it is missing or null. */
struct json reply_member(struct json object, const char *name);
/* The text of a string, number or boolean; NULL for no value. */
const char *reply_text(struct arena *arena, struct json json);
/* The same of an object's member. */
const char *reply_member_text(struct arena *arena, struct json object, const char *name);
bool reply_member_is_true(struct json object, const char *name);
/* Steps through an array; anything else counts as empty.  Start with { .container = array }. */
bool reply_next(struct json_cursor *cursor, struct json *element);

bool reply_base64(struct arena *arena, const char *data, size_t size, struct text *out,
		  struct error *err);

struct json_rows json_rows_open(struct json array);
/*
 * The next batch, of no rows if there are none left.  Each row has `width` values, of which the
 * query's columns are the first.  Binary values come in base64.
 */
bool json_rows_fetch(struct http_connection *connection, const struct sql_query *query, int width,
		     struct arena *arena, struct batch *out, struct error *err);
/* All that are left, as strings. */
bool json_rows_as_text(struct http_connection *connection, int width, struct arena *arena,
		       struct text_rows *out, struct error *err);

#endif
