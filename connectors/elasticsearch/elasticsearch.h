/* connectors/elasticsearch/elasticsearch.h: what the parts of the search connector share. */
#ifndef CONNECTORS_ELASTICSEARCH_ELASTICSEARCH_H
#define CONNECTORS_ELASTICSEARCH_ELASTICSEARCH_H

#include "catalog/tag.h"
#include "connectors/elasticsearch/walk.h"
#include "connectors/http/sql.h"
#include "connectors/nosql/decode.h"
#include "connectors/nosql/literal.h"
#include "connectors/nosql/nosql.h"

#define LABEL_HEADER "X-Opaque-Id: "
#define SEARCH_PATH "_search?allow_partial_search_results=false"

struct search_source {
	struct nosql_source base;
	struct http_client *client;
	int page_size;
	const char *keep_alive; /* of a scroll, as the server spells durations */
};

/* A column's `native`, and from SEARCH_INDEXED on its traits. */
struct search_field {
	enum { FROM_SOURCE, FROM_DOC_VALUES, FROM_ID, FROM_SCORE, FROM_WHOLE_SOURCE } origin;
	const char *indexed_name; /* of the field that holds its exact values */
	const char *indexed_type;
	int64_t highest;     /* integers */
	size_t ignore_above; /* keywords */
};

enum search_column_trait {
	SEARCH_INDEXED = NOSQL_OWN_TRAIT << 0,	  /* the index has what _source has, but: */
	SEARCH_NORMALIZED = NOSQL_OWN_TRAIT << 1, /* ... several values may have become one */
	SEARCH_SHORT_ONLY = NOSQL_OWN_TRAIT << 2, /* ... long values are left out, */
	SEARCH_CHECKABLE = NOSQL_OWN_TRAIT << 3,  /* and a text field tells whether there are any */
	SEARCH_MATCHABLE = NOSQL_OWN_TRAIT << 4,
};

/* A table's `native`. */
struct search_table {
	int shards;
};

extern const struct connector elasticsearch_connector;

static inline struct search_source *search_of(struct nosql_source *source)
{
	return CONTAINER_OF(source, struct search_source, base);
}

static inline const struct search_field *search_field(const struct table_column *column)
{
	return column->native;
}

/* call.c */

/* One request and its reply.  Zeroed, with `source` set, it can serve many in turn. */
struct search_call {
	struct nosql_source *source;
	struct nosql_scan *scan; /* NULL for metadata */
	struct buffer path;
	struct buffer body;
	const char *headers[3];
	char label[sizeof(LABEL_HEADER) + TAG_SIZE];
	struct http_request request;
	struct http_response response;
	struct http_call *pending;
	struct json reply;
};

/* Starts a request to /INDEX/rest, or with a NULL index to /rest. */
void search_call_begin(struct search_call *call, const char *index, const char *rest);
/* Sends it without waiting.  Unless it is `repeatable`, it is never sent again. */
bool search_call_send(struct search_call *call, bool repeatable, struct error *err);
/* Sends it if need be, and sets `reply`.  An error or a partial result is a failure. */
bool search_call_wait(struct search_call *call, struct error *err);
void search_call_release(struct search_call *call);

/* These take any value, or one that is not there.  A path has dots between its names. */
struct json reply_find(struct json json, const char *path);
bool reply_next_member(struct json_cursor *cursor, struct json *name, struct json *value);
const char *reply_string(struct arena *arena, struct json json); /* empty if there is none */
int64_t reply_integer(struct json json, int64_t otherwise);
bool reply_is(struct json json, const char *text);

/* metadata.c */

bool search_list_schemas(struct source *source, struct arena *arena, struct string_list *out,
			 struct error *err);
bool search_list_tables(struct source *source, struct arena *arena, const char *schema,
			struct table_list *out, struct error *err);
bool search_describe_tables(struct source *source, struct arena *arena, const char *schema,
			    const char *name, struct table_list *out, struct error *err);

/* mapping.c */

/*
 * Sets the columns from the replies to _mapping and _settings, which may cover several indexes.
 * Without `settings`, no index is taken to hold exact values.
 */
bool search_read_mappings(struct arena *arena, struct json reply, struct json settings,
			  struct table *table, struct error *err);

/* query.c */

test_judge search_judge;
bool search_is_too_large(const struct nosql_test *test);
bool search_takes_value(struct source *source, struct type type, const struct value *value);
const char *search_refuse(const struct nosql_request *request);
/* Writes the member "query". */
void search_put_query(struct arena *arena, const struct nosql_test *filter, bool scored,
		      struct buffer *out);
/* True if the test is only right while the index has left out no long value. */
bool search_needs_all_values(const struct nosql_test *test);

/* check.c */

/* Asks whether the index holds a value that would make the request's answer wrong. */
bool search_check_index(struct nosql_scan *scan, struct error *err);
/* Fails for a column that holds an array or an object. */
bool search_not_scalar(const struct table *table, const struct table_column *column,
		       struct error *err);

/* hits.c and groups.c */

struct search_cursor {
	struct nosql_cursor base;
	struct search_call calls[2]; /* the page that is being read, and the next */
	int pages;
	bool scrolls;
	bool more; /* pages */
	struct walk hits;
	struct json_cursor groups;
	int64_t total, received;
	struct buffer scroll_id;
	struct name_index slot_names;
	struct json *cells; /* for each slot, in the hit at hand */
};

/* Writes the members of a search, but for its size and its slice. */
void search_put_hits_request(struct arena *arena, const struct nosql_request *request,
			     struct buffer *out);
bool search_fetch_hits(struct search_cursor *cursor, struct nosql_rows *rows, struct error *err);
void search_clear_scroll(struct search_cursor *cursor);
/* Writes the members of the first search. */
void search_put_groups_request(struct arena *arena, const struct nosql_request *request,
			       struct buffer *out);
bool search_fetch_groups(struct search_cursor *cursor, struct nosql_rows *rows, struct error *err);

/* decode.c */

/* Takes the next of the cursor's hits. */
bool search_add_hit(struct search_cursor *cursor, struct nosql_rows *rows, struct error *err);

#endif
