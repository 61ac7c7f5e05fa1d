/* engine/execution.h: runs a program and hands out its rows. */
#ifndef ENGINE_EXECUTION_H
#define ENGINE_EXECUTION_H

#include "catalog/catalog.h"

/* What happened at one node, for EXPLAIN ANALYZE. */
struct node_profile {
	bool ran;
	uint64_t rows;	     /* that it gave out */
	int64_t nanoseconds; /* its own work on all threads; a scan's: from request to last row */
	uint64_t bytes;	     /* a scan: received from the source */
	uint64_t spilled;    /* bytes that it put in spill files */
	int splits;
	struct scan_figures figures;
	enum key_use *key_uses; /* a scan: for each of its key_sets */
};

struct key_set_profile {
	bool built;
	size_t keys;
};

struct profile {
	struct node_profile *nodes;	  /* by plan id */
	struct key_set_profile *key_sets; /* by number */
	size_t peak_memory;
};

struct execution_options {
	const struct expr_env *env; /* copied; the engine adds the parameters and the key sets */
	struct budget *budget;
	const char *tag; /* see struct read_options */
	bool profile;
	atomic_int *sources_held; /* counts the readers that are open; or NULL */
	struct traffic *traffic;  /* catalog/traffic.h; may be NULL */
	/* Readers that outlive the statement, as in REPEATABLE READ; NULL for its own. */
	struct reader_set *readers;
	/* Optional: replaces each batch of the result, on the thread that made it. */
	bool (*finish)(void *context, struct arena *arena, struct batch *batch, struct error *err);
	void *finish_context;
};

/* The most CPU workers there will be; 0 for one a core.  They start when first needed. */
void engine_init(int workers);
/* Joins all threads.  No execution may be open. */
void engine_shutdown(void);

struct reader_set *reader_set_new(void);
void reader_set_free(struct reader_set *readers);
/* The set's reader of the source, which is begun if there is none yet. */
struct reader *reader_set_borrow(struct reader_set *set, struct source *source,
				 const struct execution_options *statement, struct error *err);

/* The program and what the options point to outlive the execution. */
struct execution *execution_open(const struct program *program,
				 const struct execution_options *options, struct error *err);
/*
 * The next batch, with the root's columns in any form, valid until the next call; one with no
 * rows is the end.  Work goes on between calls only until a small queue is full.  Calls may come
 * from different threads, one at a time.  env->interrupt breaks the wait.
 */
bool execution_next(struct execution *execution, struct batch *out, struct error *err);
/* After the last batch; valid until the execution is closed. */
const struct profile *execution_profile(struct execution *execution);
/* Safe at any point: stops the work here and at the sources, and frees everything. */
void execution_close(struct execution *execution);

#endif
