/*
 * connectors/store/state.h: all that a store holds at one moment, and the edits that lead from one
 * such state to the next.  States never change, and share the tables that they have in common.
 */
#ifndef CONNECTORS_STORE_STATE_H
#define CONNECTORS_STORE_STATE_H

#include "catalog/indexes.h"
#include "catalog/write.h"
#include "storage/shared.h"

#define STORE_SCHEMA "public"
#define SORT_KEY_OPTION "sort_key"
#define INDEXES_OPTION "indexes"

/* A row's id is its segment's, followed by this many bits for its place there. */
#define SEGMENT_ROW_BITS 20
#define SEGMENT_ROWS (1 << SEGMENT_ROW_BITS)

/* One Parquet file. */
struct segment {
	int64_t id;
	int64_t position; /* in the table's order; ties go by id */
	int64_t rows, bytes;
	int64_t born; /* no reader of an earlier generation knows it */
	int shape;    /* the table's when it was written, which tells the file's columns */
	bool is_full; /* it was cut for its size, so merging would gain nothing */
};

struct segment_list LIST(struct segment);

/* A dropped column stays in the list, so its position there names it for good. */
struct stored_column {
	const char *name;
	struct type type;
	bool not_null;
	int added, dropped; /* the first shape with it, and the first without it or else 0 */
};

struct stored_index {
	const char *name;
	const char *owner; /* or NULL */
	int column;
	enum index_kind kind;
};

struct stored_indexes LIST(struct stored_index);

struct stored_table {
	struct shared_arena *home;
	int64_t id;
	const char *schema, *name;
	const char *folder; /* from the store's location; it stays when the table is renamed */
	int shape;	    /* counts the changes to its columns */
	struct LIST(struct stored_column) columns;
	struct table_options options;
	struct stored_indexes indexes; /* those of CREATE INDEX */
	struct segment_list segments;  /* in order */
};

struct store_state {
	struct shared_arena *home;
	int64_t generation; /* counts the commits */
	struct string_list schemas;
	struct LIST(struct stored_table *) tables;
	struct store_state *base; /* the committed one that this is, or that a branch made it of */
	int readers;		  /* under the store's lock */
};

enum edit_kind { EDIT_ROWS, EDIT_CREATE, EDIT_CHANGE, EDIT_ADD_INDEX, EDIT_DROP_INDEX };

/* It can be applied to a later state than the one that it was made for. */
struct edit {
	enum edit_kind kind;
	const struct stored_table *table;   /* as its maker saw it; NULL for a schema's changes */
	struct segment_list added, removed; /* in order */
	/* If set, an added segment's position says which removed one it replaces. */
	bool is_rewrite;
	struct table_options options, expected;
	enum change_kind change;
	const char *name;	     /* as in struct table_change */
	struct stored_column column; /* likewise */
	struct stored_index index;
};

struct edit_list LIST(struct edit);

/* A segment, and the table that it came to or left. */
struct placed_segment {
	const struct stored_table *table;
	struct segment segment;
};

/* A state in the making, and how it differs from the one before. */
struct draft {
	struct arena *arena; /* of the lists; it also keeps the tables that they name */
	struct store_state *state;
	struct LIST(struct stored_table *) changed, created;
	struct LIST(const struct stored_table *) dropped;
	struct LIST(struct placed_segment) added, removed;
};

static inline const char *text_copy_or_null(struct arena *arena, const char *text)
{
	return text ? arena_strdup(arena, text) : NULL;
}

/* state.c.  Whoever makes a state or a table holds its home. */
struct store_state *state_new(void);
struct stored_table *stored_table_new(void);
/* With no segments. */
struct stored_table *stored_table_copy(const struct stored_table *table);
struct stored_index stored_index_copy(struct arena *arena, struct stored_index index);
/* These three give NULL if there is none. */
struct stored_table *state_table(const struct store_state *state, int64_t id);
struct stored_table *state_table_named(const struct store_state *state, const char *schema,
				       const char *name);
struct stored_table *state_table_in(const struct store_state *state, const char *folder);
/* Fails with 42P01.  It passes on the failure to get a state, which is NULL. */
struct stored_table *state_table_get(const struct store_state *state, const char *schema,
				     const char *name, struct error *err);
/* Fails with 42P01. */
bool stored_table_missing(const char *name, struct error *err);
bool state_has_schema(const struct store_state *state, const char *schema);
/* Fails unless a table could be given this name. */
bool state_check_free(const struct store_state *state, const char *schema, const char *name,
		      struct error *err);
/* The place in `columns` of the one that has this name now; or -1. */
int stored_column_find(const struct stored_table *table, const char *name);
/* The same, but fails with 42703. */
int stored_column_get(const struct stored_table *table, const char *name, struct error *err);
/* Its position in the files of a shape; -1 if they lack it. */
int stored_column_place(const struct stored_table *table, int column, int shape);
/* How many columns it has now. */
int stored_table_width(const struct stored_table *table);
/* The rows and bytes of them all. */
struct segment segments_total(const struct segment_list *segments);

/*
 * edit.c.  Fails with 40001 if an edit no longer fits.  If it `is_final`, no further edits will be
 * made for the new state, which the caller holds.
 */
bool draft_make(struct draft *draft, struct arena *arena, const struct store_state *before,
		const struct edit *edits, int count, bool is_final, struct error *err);
/* For a table that nobody else has yet, in its present shape. */
bool stored_column_add(struct stored_table *table, struct stored_column column, struct error *err);
/* A copy that borrows nothing.  Its table lists no segments, which applying it does not need. */
struct edit edit_copy(struct arena *arena, const struct edit *edit);

/* options.c */
/* Sets or removes each of `changes` in a table that nobody else has yet, and checks them. */
bool options_apply(struct stored_table *table, const struct table_options *changes,
		   struct error *err);
/* The places in `columns` of those that an option of the store's own lists. */
struct int_list option_columns(struct arena *arena, const struct stored_table *table,
			       const char *option);
/* Before a column gets a new name, or with NULL is dropped. */
void options_follow_column(struct stored_table *table, int column, const char *name);
/* The same for one option. */
void option_follow_column(struct stored_table *table, const char *option, int column,
			  const char *name);
/* Those of CREATE INDEX, and then those of the option. */
struct stored_indexes table_indexes(struct arena *arena, const struct stored_table *table);
/* The table that has the index of this name; or NULL. */
struct stored_table *state_find_index(const struct store_state *state, struct arena *arena,
				      const char *schema, const char *name,
				      struct stored_index *out);
bool index_check_column(const struct stored_column *column, struct error *err);

#endif
