/* gateway/ingest/follower.h: what the parts of ingest share. */
#ifndef GATEWAY_INGEST_FOLLOWER_H
#define GATEWAY_INGEST_FOLLOWER_H

#include "catalog/catalog.h"
#include "catalog/stream.h"
#include "gateway/ingest/ingest.h"
#include "storage/text/rows.h"

#define TOPIC_OPTION "kafka_topic"
#define FIELDS_OPTION "kafka_fields"
/* These two hold a topic's name, a space, and a position in it. */
#define POSITION_NOTE "kafka.offsets"
#define START_NOTE "kafka.start"
/* How many fields a CSV message must have, once columns have changed. */
#define REQUIRED_NOTE "kafka.required"
/* How often they have, so that messages that were read for other columns are not committed. */
#define CHANGES_NOTE "kafka.changes"

/* ingest.c */

/* True for a store. */
bool catalog_can_follow(const struct catalog *catalog);
/* A transaction may soon commit a table that is to be followed. */
void ingest_expect(void);

/* options.c */

/* What a table's options say. */
struct subscription {
	struct catalog *catalog;
	const struct stream_calls *calls;
	struct stream_request request; /* without an interrupt */
	struct syntax syntax;	       /* of its messages */
	const char *rejects;	       /* a table in the same schema */
};

bool subscription_read(const struct catalog_set *catalogs, struct arena *arena,
		       const struct table *table, struct subscription *out, struct error *err);
/* Its position, as the value of a note. */
const char *subscription_note(const struct subscription *subscription, struct stream *stream,
			      struct arena *arena);
/* Every option that bears on ingest, with its value or NULL, and the position last. */
struct table_options subscription_terms(struct arena *arena, const struct table *table);
/* Past the metadata cache, whose answer may be a second old.  `*out` is NULL if there is none. */
bool describe_anew(struct source *source, struct arena *arena, const char *schema, const char *name,
		   const struct table **out, struct error *err);

/* fields.c */

enum field_kind { FIELD_OWN, FIELD_PARTITION, FIELD_OFFSET, FIELD_TIME, FIELD_KEY, FIELD_KINDS };

struct field {
	const char *key;
	int column; /* -1 if its values are passed over */
	enum field_kind kind;
};

/* A message's fields in the order of CSV, among the facts that are known of any message. */
struct fields {
	struct LIST(struct field) list;
	int required;
};

bool fields_read(struct arena *arena, const struct table *table, struct fields *out,
		 struct error *err);
/* Adds the options by which each field still reaches its column after a change of columns. */
bool fields_follow(struct arena *arena, const struct table_change *change,
		   struct table_options *out, struct error *err);

/* parser.c */

struct parser *parser_new(struct arena *arena, const struct table *table, struct syntax syntax,
			  struct error *err);
/* A value for each column, until the next call, with long ones in `arena`; or NULL and why. */
const struct value *parser_read(struct parser *parser, struct arena *arena,
				const struct stream_message *message, struct error *err);

/* commit.c */

/* The messages of one commit, and all that is needed to store them. */
struct delivery {
	struct catalog *store;
	const struct table *table;
	const struct subscription *subscription;
	struct table_options expected;
	struct interrupt *interrupt;
	struct arena *arena;
	const char *refusal; /* if not NULL, why each message is a reject */
	/* The calls set the rest. */
	struct intake *intake;
	uint64_t rows, rejects, bytes;
	struct string_list gaps;
};

/* Fails unless the table of rejects has their columns or is yet to be made. */
bool rejects_check(struct source *store, struct arena *arena, const char *schema, const char *name,
		   struct error *err);
/* Whether this fails or not, delivery_end follows. */
bool delivery_begin(struct delivery *delivery, struct error *err);
/* The message is not kept. */
bool delivery_add(struct delivery *delivery, const struct stream_message *message,
		  struct error *err);
/*
 * Commits with the note of the position after the messages, or with NULL takes all back and returns
 * false.  Fails with 40001, and changes nothing, if the table's options are not as expected.
 */
bool delivery_end(struct delivery *delivery, const char *position, struct error *err);

/* follower.c */

struct follower {
	struct gateway *gateway;
	struct object_name table;
	pthread_t thread;
	struct interrupt interrupt; /* ends it */
	pthread_mutex_t lock;	    /* guards the progress */
	struct ingest_progress progress;
	uint64_t ration; /* the most messages that its next commit takes */
	struct follower *next;
	struct arena arena; /* holds this struct too */
};

/* A follower's thread.  It ends by itself once the table is gone or follows nothing. */
void *follower_run(void *argument);

#endif
