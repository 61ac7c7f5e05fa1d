/* connectors/system/scan.h: reads a system table.  All rows are made when the scan opens. */
#ifndef CONNECTORS_SYSTEM_SCAN_H
#define CONNECTORS_SYSTEM_SCAN_H

#include "connectors/system/facts.h"
#include "connectors/system/registry.h"
#include "core/vector_store.h"

/* Keeps the rows that pass some conditions, which only read `columns`. */
struct sieve {
	struct column_list columns;
	struct LIST(const struct column_source *) sources; /* of each of those */
	struct expr_list conditions;
};

struct system_scan {
	struct scan base;
	struct cursor cursor;
	struct listing listing;
	struct arena arena;
	const struct system_table *table;
	const struct column_list *wanted;
	struct browser *browser;
	struct sieve sieve; /* has every column that is read, and every condition */
	struct evaluator *evaluator;
	struct arena scratch; /* holds `pending` */
	struct batch pending;
	struct batch_store *rows;
	size_t rows_sent;
	bool failed;
	struct error error;
};

/* Adds a row of facts.  The subject's arena is `scratch`. */
void scan_add_subject(struct system_scan *scan, struct subject subject);
/* Drops the subjects that fail a condition which needs no more than `known` (enum fact_need). */
void scan_sift(struct system_scan *scan, unsigned known, struct subject_list *subjects);

enum pushdown system_offer(struct source *source, struct arena *arena, const struct plan *plan,
			   const char **reason);
const char *system_explain(struct source *source, struct arena *arena,
			   const struct scan_request *request);
struct reader *system_begin(struct source *source, const struct read_options *options,
			    struct error *err);
void system_end(struct reader *reader);
struct scan *system_scan_open(struct reader *reader, const struct scan_request *request,
			      struct error *err);
void system_scan_close(struct scan *scan);
struct cursor *system_cursor_open(struct scan *scan, int split, struct error *err);
bool system_cursor_next(struct cursor *cursor, struct arena *arena, struct batch *out,
			struct error *err);
void system_cursor_close(struct cursor *cursor);

#define SYSTEM_SCAN_CALLS                                                                  \
	.offer = system_offer, .explain = system_explain, .begin = system_begin,           \
	.end = system_end, .scan_open = system_scan_open, .scan_close = system_scan_close, \
	.cursor_open = system_cursor_open, .cursor_next = system_cursor_next,              \
	.cursor_close = system_cursor_close

#endif
