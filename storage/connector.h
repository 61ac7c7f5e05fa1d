/* storage/connector.h: the parts of a connector that are the same for all tables of files. */
#ifndef STORAGE_CONNECTOR_H
#define STORAGE_CONNECTOR_H

#include "storage/scan.h"

/* Lists the files of the query's table as they are now.  It may leave out what cannot match. */
typedef bool file_finder(struct source *source, struct arena *arena, const struct file_query *query,
			 struct file_table *out, struct error *err);

/* Sets the source's costs and its number of cursors, and makes its context and its indexes. */
bool file_source_init(struct source *source, struct file_context *context, file_finder *find,
		      const struct properties *properties, struct error *err);
/* Also after a failure of that.  `find` must work until this returns. */
void file_source_release(struct file_context *context);
/* For a source whose files are remote: its cursors mostly wait, so it gets more. */
void file_source_widen(struct source *source);
/* Has the statement planned again, unless `now`, which may be NULL, has the table's columns. */
bool file_table_is_unchanged(const struct table *table, const struct table *now, struct error *err);

struct reader *file_begin(struct source *source, const struct read_options *options,
			  struct error *err);
void file_end(struct reader *reader);
/* A connector's `scan_open`. */
struct scan *file_scan_find(struct reader *reader, const struct scan_request *request,
			    file_finder *find, struct error *err);

typedef bool batch_taker(void *context, const struct batch *batch, struct error *err);
/* Passes on all that a scan gives, in the order of the files and of their rows. */
bool file_table_read(const struct file_table *files, const struct file_query *query,
		     batch_taker *take, void *context, struct error *err);

#define FILE_CONNECTOR_CALLS .begin = file_begin, .end = file_end, FILE_SCAN_CALLS
#define FILE_SCAN_CALLS                                                                           \
	.more_keys = file_context_keys, .offer = file_query_offer, .explain = file_query_explain, \
	.scan_measure = file_scan_measure, .scan_close = file_scan_close,                         \
	.cursor_open = file_cursor_open, .cursor_next = file_cursor_next,                         \
	.cursor_close = file_cursor_close

#endif
