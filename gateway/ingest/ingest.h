/*
 * gateway/ingest/ingest.h: tables of a store that follow a topic, as their options say.  Each has a
 * thread, which commits rows, rejects and its position in the topic together.
 */
#ifndef GATEWAY_INGEST_INGEST_H
#define GATEWAY_INGEST_INGEST_H

#include "catalog/rights.h"
#include "catalog/write.h"

struct gateway;

/* Only a server follows topics.  Stopping waits for commits under way, and may be repeated. */
void ingest_start(struct gateway *gateway);
void ingest_stop(void);
/* Starts following the tables that have come to ask for it.  Any thread may call it. */
void ingest_tend(void);
/* After a commit: the same, if ingest_amend has seen such a table since. */
void ingest_notice(void);

enum ingest_state { INGEST_STARTING, INGEST_RUNNING, INGEST_FAILING, INGEST_ENDED };

/* The counts are since this process began to follow the table. */
struct ingest_progress {
	enum ingest_state state;
	int64_t lag; /* -1 until it is known */
	uint64_t rows, rejects, errors;
	int64_t committed;  /* as a timestamptz, or 0 */
	int64_t failed;	    /* likewise, ... */
	struct error error; /* ... and why */
	char topic[256];
};

struct ingest_report {
	struct object_name table;
	struct ingest_progress progress;
};

struct ingest_reports LIST(struct ingest_report);

/* Those of the tables that the user may read. */
struct ingest_reports ingest_report(const struct rights *rights, struct arena *arena);

/* Who asks for a change. */
struct ingest_asker {
	const struct catalog_set *catalogs;
	const struct rights *rights;
	struct interrupt *interrupt;
	struct arena *arena;
};

/*
 * Checks what a change means for ingest, and adds to `out` the options that must be set along with
 * it.  A table that is being made counts as one without options, whose options change.
 */
bool ingest_amend(const struct ingest_asker *asker, const struct table_change *change,
		  struct table_options *out, struct error *err);

#endif
