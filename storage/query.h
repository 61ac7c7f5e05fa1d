/* storage/query.h: what a scan of files is asked for. */
#ifndef STORAGE_QUERY_H
#define STORAGE_QUERY_H

#include "storage/table.h"

/* A slot that holds the text of one member of a jsonb slot. */
struct member_slot {
	int slot, whole;
	struct expr *expr; /* makes it from the whole */
	struct member_path path;
};

/* A slot is a column of the table, or a member of one, that the filter or the result needs. */
struct file_query {
	const struct table *table;
	struct column_list slots;  /* each one's id is its place here */
	struct int_list positions; /* of each slot in the table; -1 for a member */
	struct int_list outputs;   /* slots */
	struct zone_filter filter;
	int64_t sample_rows; /* if not 0: only so many from the start of each file */
	bool is_single_pass; /* so nothing that it decodes is worth caching */
	struct budget *budget;
	struct interrupt *interrupt;
	struct LIST(struct member_slot) members;
};

/* A connector's `offer` and `explain`: files take any filter, and members of jsonb. */
enum pushdown file_query_offer(struct source *source, struct arena *arena, const struct plan *plan,
			       const char **reason);
const char *file_query_explain(struct source *source, struct arena *arena,
			       const struct scan_request *request);

/* The query has the arena's budget. */
struct file_query file_query_read(struct arena *arena, const struct scan_request *request,
				  struct interrupt *interrupt);
/* The slot of one of the table's columns, which is added if it has none. */
int file_query_slot(struct arena *arena, struct file_query *query, int position);
/* The slots that the filter reads. */
struct column_list file_query_tested(struct arena *arena, const struct file_query *query);
/* False if no row of a partition with these values can pass.  It needs no list of its files. */
bool file_query_may_match(const struct file_query *query, int stored_count,
			  const struct value *values);

#endif
