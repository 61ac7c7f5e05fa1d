/* connectors/redis/redis.h: what the parts of the Redis connector share. */
#ifndef CONNECTORS_REDIS_REDIS_H
#define CONNECTORS_REDIS_REDIS_H

#include <hiredis/hiredis.h>

#include "connectors/nosql/record.h"
#include "connectors/nosql/socket.h"

struct redis_source {
	struct nosql_source base;
	struct nosql_hosts nodes; /* each has its own share of the keys */
	struct tls_settings tls;
	const char *user, *password; /* or NULL */
	int database;
	int scan_count;
	const char *folder;
	struct string_list table_names;
	const char *delimiter; /* NULL unless keys begin with their table's name */
	bool hide_internal;
};

struct redis_session {
	struct nosql_socket socket;
	redisReader *reader;
	uint64_t run;  /* tells one run of the server from the next; 0 if it will not say */
	uint64_t name; /* a hash of the one that it was last given */
	int unwanted;  /* replies to come that nobody waits for */
};

struct redis_link {
	struct nosql_link base;
	struct redis_session *sessions; /* one for each node */
};

enum redis_format { FORMAT_HASH = FORMAT_OWN, FORMAT_ANY };

/* A table's `native`. */
struct redis_table {
	const char *prefix;	/* of all its keys */
	const char *sorted_set; /* that lists its keys; or NULL */
	int formats[2];		/* of the key, and of the value */
};

enum redis_role {
	ROLE_SHOWN = ROLE_OWN, /* in the table of all keys: anything, as text */
	ROLE_TYPE,
	ROLE_TTL,
};

/* One key, with what is known of it. */
struct redis_entry {
	const char *key;
	size_t key_length;
	const char *type; /* NULL if it has turned out not to be in the table */
	int64_t ttl;
	const redisReply *value;
};

extern const struct connector redis_connector;

static inline struct redis_source *redis_of(struct nosql_source *source)
{
	return CONTAINER_OF(source, struct redis_source, base);
}

/* reply.c: a reader whose replies lie in the arena that is its `privdata`. */
redisReader *redis_reader_new(void);

/* connection.c */

/* Commands that go to one node together.  The replies last as long as the arena. */
struct redis_pipeline {
	int node;
	struct arena *arena;
	struct buffer commands;
	struct LIST(const redisReply *) replies;
	int count;
	size_t received;
	uint64_t run;	 /* of the session that answered */
	const char *tag; /* or NULL */
};

/* Begins a command that has this many words, its name included. */
void redis_begin(struct redis_pipeline *pipeline, int words, const char *name);
void redis_add(struct redis_pipeline *pipeline, const char *data, size_t length);
void redis_add_string(struct redis_pipeline *pipeline, const char *string);
/* Sends them and empties the pipeline.  Any reply but WRONGTYPE that is an error fails it. */
bool redis_run(struct nosql_source *source, const struct nosql_scan *scan,
	       struct redis_pipeline *pipeline, struct error *err);
void redis_disconnect(struct nosql_link *link);

/* metadata.c */

extern const struct record_tables redis_tables;

bool redis_list_schemas(struct source *source, struct arena *arena, struct string_list *out,
			struct error *err);

/* keys.c */

/* The way to a request's keys. */
struct redis_search {
	bool is_lookup;
	struct LIST(struct text) keys; /* to look up */
	const char *pattern;	       /* or NULL */
	const char *type;	       /* or NULL */
};

struct redis_entries LIST(struct redis_entry);

test_judge redis_judge;
struct redis_search redis_plan_search(struct arena *arena, const struct table *table,
				      const struct nosql_test *filter);
void redis_add_scan(struct redis_pipeline *pipeline, const struct table *table,
		    const struct redis_search *search, const char *position, int count);
/* Fails unless the reply has a position and a list. */
bool redis_check_scan(const redisReply *reply, struct error *err);
/* One node's keys, which several cursors may take in turn.  It ends with the scan. */
struct key_feed *key_feed_new(struct nosql_scan *scan, const struct redis_search *search, int node);
/* Some keys that it has not given before, in `arena`; perhaps none. */
bool key_feed_next(struct key_feed *feed, struct arena *arena, struct redis_entries *out,
		   bool *done, struct error *err);

/* decode.c */

struct redis_decoder {
	struct record_reader base;
	const struct redis_entry *entry; /* at hand */
	redisReply *const *next_field;	 /* of a hash */
};

void redis_decoder_init(struct redis_decoder *decoder, struct nosql_cursor *cursor);
/* Adds an entry's row.  A hash's value has the fields of the slots, in their order. */
bool redis_add_row(struct redis_decoder *decoder, const struct redis_entry *entry,
		   struct nosql_rows *rows, struct error *err);

/* scan.c */

struct redis_cursor {
	struct nosql_cursor base;
	struct arena page; /* holds the entries */
	struct redis_entries entries;
	int next;
	int step; /* how many values to ask for at once */
	int node, nodes_done;
	bool last_page; /* of this node */
	bool reads_whole_hashes;
	struct redis_decoder decoder;
};

bool redis_prepare(struct nosql_scan *scan, struct error *err);
void redis_start(struct nosql_cursor *cursor);
bool redis_fetch(struct nosql_cursor *cursor, struct nosql_rows *rows, struct error *err);
void redis_stop(struct nosql_cursor *cursor);

#endif
