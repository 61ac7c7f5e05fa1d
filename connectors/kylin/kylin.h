/* connectors/kylin/kylin.h: what the files of this connector share. */
#ifndef CONNECTORS_KYLIN_KYLIN_H
#define CONNECTORS_KYLIN_KYLIN_H

#include "connectors/http/sql.h"
#include "core/spill.h"
#include "pushdown/dialect.h"

/* Of a fact table, and of its columns. */
#define TABLE_IS_FACT (1U << 8)
#define COLUMN_OF_FACT COLUMN_PRIVATE
/* Of a table whose rows Kylin 3 and 4 do not keep: a plain query would get the cube's. */
#define TABLE_IS_CUBED (1U << 9)

struct kylin_source {
	struct sql_source base;
	struct http_client *client;
	const char *project, *user;
	_Atomic int version; /* 0 until it is known; 3 and 4 speak alike */
	int64_t max_rows;
	bool allows_estimates;
};

struct spool_page {
	size_t offset, size;
};

/* The first rows of an answer, in pages that are JSON arrays.  Zeroed, it is empty. */
struct spool {
	struct arena arena;
	struct LIST(struct spool_page) pages;
	struct spill spill; /* set up with the first of those */
	int pages_read;
	int64_t rows;
	size_t kept; /* of the document, after the last page was taken */
	struct http_response page;
};

struct kylin_connection {
	struct http_connection base;
	struct kylin_source *source;
	struct http_response response;
	struct http_call *call; /* NULL unless a query may be running */
	struct buffer request;
	int64_t begun;
	char stop_id[40];
	int width;
	struct spool spool;
	struct json last_rows; /* those after the spool's; none once they are being read */
};

static inline struct kylin_connection *kylin_connection_of(struct connection *connection)
{
	return CONTAINER_OF(connection, struct kylin_connection, base.base);
}

extern const struct connector kylin_connector;
extern const struct dialect kylin_dialect;

/* rest.c */
struct connection *kylin_connect(struct sql_source *source, struct error *err);
void kylin_disconnect(struct connection *connection);
void kylin_finish(struct connection *connection);
/* Text as one part of a path. */
const char *kylin_escape(struct arena *arena, const char *text);
/*
 * Sends a request for a path under /kylin/api.  `out`, which lies in `response`, is the reply
 * without its envelope.
 */
bool kylin_call(struct kylin_connection *kylin, struct http_request request,
		struct http_response *response, struct json *out, struct error *err);
/* The same in steps, between which the caller reads the response. */
struct http_call *kylin_begin_call(struct kylin_connection *kylin, struct http_request request,
				   struct http_response *response, struct error *err);
bool kylin_open_reply(struct kylin_connection *kylin, struct http_response *response,
		      struct json *out, struct error *err);
/* Gets a path whose last parameter is the project.  `out` lasts until the next call. */
bool kylin_ask_project(struct kylin_connection *kylin, const char *call, int64_t deadline,
		       struct json *out, struct error *err);
/* Whether an object's member is this text, in any case. */
bool kylin_says(struct arena *arena, struct json object, const char *member, const char *text);
/* A member's number, or -1. */
double kylin_number(struct arena *arena, struct json object, const char *member);

/* stop.c */
void kylin_stop(struct connection *connection);

/* spool.c */
/* Moves whole rows out of the part of an answer that has come, if that is long. */
bool kylin_spool_take(struct spool *spool, struct buffer *body, struct error *err);
/* Only while some of its pages are unread. */
bool kylin_spool_next(struct spool *spool, struct json *out, struct error *err);
void kylin_spool_release(struct spool *spool);

/* query.c */
bool kylin_start(struct connection *connection, const struct sql_query *query, struct error *err);
bool kylin_fetch(struct connection *connection, const struct sql_query *query, struct arena *arena,
		 struct batch *out, bool *done, struct error *err);

/* cubes.c: what a cube cannot answer truly.  These fail with 0A000. */
bool kylin_check_plan(const struct plan *plan, struct error *err);
bool kylin_check_measures(struct kylin_connection *kylin, const struct plan *plan,
			  struct json answer, struct error *err);

/* metadata.c */
bool kylin_inspect(struct connection *connection, struct arena *arena,
		   const struct inspection *wanted, struct text_rows *out, struct error *err);
void kylin_map_column(struct table_column *column, const char *const *row);

/* statistics.c */
bool kylin_read_statistics(struct source *source, struct arena *arena, struct table *table,
			   struct error *err);

#endif
