/* connectors/mongodb/mongodb.h: what the parts of the MongoDB connector share. */
#ifndef CONNECTORS_MONGODB_MONGODB_H
#define CONNECTORS_MONGODB_MONGODB_H

#include <mongoc/mongoc.h>

#include "connectors/nosql/socket.h"

#define MONGO_ID "_id"
#define OBJECT_ID_LENGTH 24
#define NAN_LITERAL "{\"$numberDouble\":\"NaN\"}"

enum mongo_column_trait {
	MONGO_OBJECT_ID = NOSQL_OWN_TRAIT << 0,	 /* its text is the hex of an ObjectId */
	MONGO_UNNAMEABLE = NOSQL_OWN_TRAIT << 1, /* a dot or a dollar would be read as syntax */
	MONGO_UNCOMPARED = NOSQL_OWN_TRAIT << 2, /* the server's order of its values is not ours */
	/* Which a search for misfits would not use. */
	MONGO_IN_SPECIAL_INDEX = NOSQL_OWN_TRAIT << 3,
};

enum mongo_table_trait {
	MONGO_COLLATED = 1 << 0, /* has a default collation, which a request must turn off */
	MONGO_INFERRED = 1 << 1, /* its columns are all the fields that were seen */
};

struct mongo_source {
	struct nosql_source base;
	const char *url;
	const char *schema_collection;
	const char *replica_set;
	struct tls_settings tls;
	int read_mode; /* a mongoc_read_mode_t; 0 leaves it to the URL */
	int sample_size;
	struct mongo_shape *shapes; /* under the store's lock */
};

struct mongo_link {
	struct nosql_link base;
	mongoc_client_t *client;
	mongoc_ssl_opt_t tls;
	struct error failure; /* what the last socket to fail had to say */
};

extern const struct connector mongodb_connector;

static inline struct mongo_source *mongo_of(struct nosql_source *source)
{
	return CONTAINER_OF(source, struct mongo_source, base);
}

static inline bool mongo_may_be_nan(struct type type)
{
	return type.id == TYPE_FLOAT8 || type.id == TYPE_NUMERIC;
}

/* connection.c */

bool mongo_check_url(const char *url);
void mongo_disconnect(struct nosql_link *link);
/* The link's client, which reaches the server when it is first used. */
mongoc_client_t *mongo_client(struct nosql_link *link, struct error *err);
/* Words the library's error, and marks the link if it is of no more use.  Returns false. */
bool mongo_error(struct nosql_link *link, const bson_error_t *cause, struct error *err);
/* Destroys a cursor that has given its last document, and tells whether that was the end. */
bool mongo_finish(struct nosql_link *link, mongoc_cursor_t *cursor, struct error *err);

/* metadata.c */

bool mongo_list_schemas(struct source *source, struct arena *arena, struct string_list *out,
			struct error *err);
bool mongo_list_tables(struct source *source, struct arena *arena, const char *schema,
		       struct table_list *out, struct error *err);
bool mongo_describe_tables(struct source *source, struct arena *arena, const char *schema,
			   const char *name, struct table_list *out, struct error *err);

/* infer.c */

/* Adds the columns that the documents suggest.  `identity` changes if the collection is remade. */
bool mongo_infer_columns(struct nosql_link *link, mongoc_collection_t *collection,
			 uint64_t identity, struct arena *arena, struct table *table,
			 struct error *err);
void mongo_forget_shapes(void *source);

/* filter.c */

test_judge mongo_judge;
bool mongo_is_nan(struct type type, const struct value *value);
bool mongo_takes_value(struct source *source, struct type type, const struct value *value);
/* Writes a query document, in extended JSON. */
void mongo_put_filter(struct arena *arena, const struct nosql_test *test, struct buffer *out);
/* One that finds the values of types that the column cannot hold. */
void mongo_put_misfit(const struct table_column *column, struct buffer *out);

/* pipeline.c */

/*
 * A group's _id is its one key, or a document of its keys.  For the n-th column that it reads,
 * it has these with that number; and "rows".
 */
#define GROUP_LOW "min"
#define GROUP_HIGH "max"
#define GROUP_SUM "sum"
#define GROUP_COUNT "count"
#define GROUP_LOW_NUMBER "least" /* the least that is not NaN */
#define GROUP_ROWS "rows"

const char *mongo_refuse(const struct nosql_request *request);
/* The columns that groups have accumulators for. */
struct table_columns mongo_accumulated(struct arena *arena, const struct nosql_request *request);
/* Writes the array of stages.  `range` is one more query document, or NULL. */
void mongo_put_pipeline(struct arena *arena, const struct nosql_request *request, const char *range,
			struct buffer *out);
bool mongo_is_indexed(const struct table *table, const struct table_column *column);

/* decode.c */

/* Reads a field as a value of the column, or of `type` if it is an aggregate's. */
bool mongo_decode(struct arena *arena, const struct table_column *column, struct type type,
		  const bson_iter_t *field, struct value *out, struct error *err);
bool mongo_read_decimal(struct arena *arena, bson_decimal128_t decimal, struct numeric *out,
			struct error *err);
/* Writes an array of the names of the server's types that the column cannot hold. */
void mongo_put_other_types(const struct table_column *column, struct buffer *out);
/* Adds the table, the column and how to declare it to a failure of mongo_decode. */
bool mongo_misfit(const struct nosql_scan *scan, const struct table_column *column,
		  struct error *err);

/* group.c */

/* Adds the row of one group's document; with NULL, that of no rows at all. */
bool mongo_add_group(struct nosql_scan *scan, const struct table_columns *accumulated,
		     const bson_t *document, struct nosql_rows *rows, struct error *err);

/* scan.c */

struct mongo_cursor {
	struct nosql_cursor base;
	struct nosql_link *link;
	mongoc_client_session_t *session;
	mongoc_cursor_t *results;
	const bson_t *document; /* the next to be used, or NULL */
	bool may_spill;
	bool *seen; /* for each slot, in the document at hand */
};

bool mongo_prepare(struct nosql_scan *scan, struct error *err);
void mongo_start(struct nosql_cursor *cursor);
bool mongo_fetch(struct nosql_cursor *cursor, struct nosql_rows *rows, struct error *err);
void mongo_stop(struct nosql_cursor *cursor);

#endif
