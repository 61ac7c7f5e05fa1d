/*
 * connectors/store/store.h: tables that the gateway keeps itself, as segments in Parquet.
 * docs/connectors/store.md has the stored format, and the locks by which processes share it.
 */
#ifndef CONNECTORS_STORE_STORE_H
#define CONNECTORS_STORE_STORE_H

#include <sqlite3.h>

#include "connectors/store/state.h"
#include "storage/connector.h"
#include "storage/index/set.h"
#include "storage/output.h"
#include "storage/parquet/write.h"

#define STORE_LOCATION_KEY "store.location"
#define MANIFEST_NAME "store.db"

/* The store itself, or a branch of it. */
struct store_source {
	struct source base;
	struct index_keeper keeper;
	struct store *store;
	struct branch *branch; /* NULL for the trunk */
};

/* A segment's files, to be removed once nobody reads a generation from `born` to before `died`. */
struct garbage {
	const char *folder;
	int64_t id; /* 0 for only the folder, if it is empty and no table has it */
	int64_t born, died;
};

struct garbage_pile {
	struct arena arena;
	struct garbage_list LIST(struct garbage) list;
};

struct store {
	struct store_source trunk;
	struct arena arena;
	const char *location;
	bool is_private; /* it has no manifest, syncs nothing, and is removed when it closes */
	struct file_context files;
	struct upkeep *upkeep;

	pthread_mutex_t writing; /* taken before `lock`; guards `folder` */
	int folder; /* locked while this process writes, or a private store is open; or -1 */

	pthread_mutex_t lock; /* guards the rest */
	struct store_state *current;
	sqlite3 *manifest;
	bool is_writing; /* so no other process commits, and the writer has `manifest` to itself */
	int pins, probe; /* the file of locks, open twice so that one sees the other's; or -1 */
	int64_t next_id, end_id;
	struct garbage_pile garbage;
};

extern const struct connector store_connector;
extern const struct write_calls store_writes;

static inline struct store_source *store_source_of(struct source *source)
{
	return CONTAINER_OF(source, struct store_source, base);
}

/* store.c */

/* For a store with no catalog file.  `settings` is the text that one would have. */
struct source *store_open_at(const char *location, const char *settings, struct error *err);

/* describe.c */

/* As the planner sees it, with ROW_ID_COLUMN last.  It borrows nothing. */
struct table *store_describe(struct arena *arena, const struct stored_table *table);
/* Where the stored table's `columns` have a column of such a description; -1 for the row id. */
int described_column(const struct table_column *column);
/* The table that was so described, if `state` has it; or NULL. */
const struct stored_table *described_table(const struct store_state *state,
					   const struct table *table);
/* Has the statement planned again.  Returns false. */
bool store_table_changed(const struct table *table, struct error *err);
bool store_list_schemas(struct source *source, struct arena *arena, struct string_list *out,
			struct error *err);
bool store_describe_tables(struct source *source, struct arena *arena, const char *schema,
			   const char *name, struct table_list *out, struct error *err);
struct table_files store_list_files(struct source *source, struct arena *arena);
bool store_read_statistics(struct source *source, struct arena *arena, struct table *table,
			   struct error *err);

/* commit.c */

/* The latest committed state.  It and its files stay for as long as what `arena` now holds. */
const struct store_state *store_latest(struct store *store, struct arena *arena, struct error *err);
/* Keeps a state that somebody else is still keeping, in the same way. */
void store_keep(struct store *store, const struct store_state *state, struct arena *arena);
/* Keeps all other writers out, in any process, and brings `current` up to date. */
bool store_lock(struct store *store, struct interrupt *interrupt, struct error *err);
void store_unlock(struct store *store);
/* For a table or a segment.  It is never used again; 0 on failure. */
int64_t store_new_id(struct store *store, struct interrupt *interrupt, struct error *err);
/* Applies all of the edits or none.  The segments that they add are discarded if it fails. */
bool store_commit(struct store *store, const struct edit *edits, int count,
		  struct interrupt *interrupt, struct error *err);

/* Waits a moment, before a lock is tried again. */
bool store_pause(struct interrupt *interrupt, struct error *err);

/* locks.c */

bool locks_open(struct store *store, struct error *err);
/* Holds some disk space in that file, or gives it up, so that a full disk can be emptied. */
bool locks_reserve_space(struct store *store, bool reserves);
/* The latest commit that the file knows of.  It is not synced, so there may be a later one. */
void locks_note_generation(struct store *store, int64_t generation);
int64_t locks_noted_generation(struct store *store);
/* These take or free a generation, and all of them, for this process.  Under the store's lock. */
void locks_pin(struct store *store, int64_t generation, bool pins);
void locks_guard(struct store *store, bool guards);
bool locks_are_pinned(struct store *store, int64_t first, int64_t end);
/* Says that files with these ids may be committed yet, for as long as the store is open. */
void locks_own(struct store *store, int64_t first, int64_t end);
bool locks_is_owned(struct store *store, int64_t id);
/*
 * Waits until nobody else removes the table's segments, and keeps it so for as long as what `arena`
 * now holds.  Fails with 40P01 after `patience` nanoseconds, unless that is negative.
 */
bool locks_claim_table(struct store *store, int64_t table, int64_t patience, struct arena *arena,
		       struct interrupt *interrupt, struct error *err);

/* manifest.c */

/* Leaves `*out` NULL if `current` is the latest; else the caller holds it. */
bool manifest_load(struct store *store, struct store_state **out, struct error *err);
bool manifest_save(struct store *store, const struct draft *draft, struct error *err);
/* Sets so many ids aside, and gives the first; 0 on failure. */
int64_t manifest_take_ids(struct store *store, int count, struct error *err);

/* folder.c.  Names start at the store's location. */

/* Opens files by such names, and finds a segment whether it is published or hidden. */
extern const struct file_system segment_file_system;

const char *store_path(struct arena *arena, const struct store *store, const char *name);
/*
 * The name of a segment, or with a tag that of one of its companions: a hidden file that is made
 * from the segment, may be missing, and is removed with it.  A tag has only letters, digits and -.
 */
const char *segment_name(struct arena *arena, const char *folder, int64_t id, const char *tag);
/* What the name of a file in a table's folder says. */
struct segment_file {
	int64_t id;
	bool is_hidden;
	const char *tag; /* or NULL */
};

/* False if the store gives no such names. */
bool segment_file_read(const char *name, struct segment_file *out);
/* What a scan needs to read that file.  For a companion, false if it is not there. */
bool segment_entry(struct arena *arena, const struct store *store, const struct stored_table *table,
		   const struct segment *segment, const char *tag, struct file_entry *out);
/* A new file that nobody sees yet.  It is closed with the arena, and removed unless it is kept. */
struct new_file *new_file_open(struct arena *arena, struct store *store, const char *folder,
			       int64_t id, const char *tag, struct error *err);
int new_file_descriptor(const struct new_file *file);
/* Syncs it and gives it its name.  That of a segment stays hidden until it is committed. */
bool new_file_keep(struct new_file *file, struct error *err);
/* Opens the store's location, and makes it first if need be; or -1. */
int location_open(const struct store *store, struct error *err);
/* For a new table: two names of plain letters, like those of its schema and itself. */
const char *folder_choose(struct arena *arena, const struct store_state *state,
			  const struct stored_table *table);
/* True if that could have chosen it. */
bool folder_is_plain(const char *folder);
/* If it is empty, and no table has it.  Under store_lock. */
void folder_remove(struct store *store, const char *folder);
/* Makes the names in a table's folder survive a crash; if it `is_new`, also the folder itself. */
bool folder_sync(struct store *store, const char *folder, bool is_new, struct error *err);
/* Shows a segment to other programs, or hides it.  Under store_lock. */
void segment_publish(struct store *store, const char *folder, int64_t id, bool shows);

/* garbage.c */

void garbage_add(struct store *store, const char *folder, int64_t id, int64_t born, int64_t died);
/* Removes the segments that edits would have added. */
void garbage_discard(struct store *store, const struct edit *edits, int count);
/* These two work under store_lock.  The first removes what nobody reads any more. */
void garbage_collect(struct store *store);
/* Finds what crashed processes have left, and finishes their publishing. */
void garbage_sweep(struct store *store);
/* Takes the lock for garbage_collect, or if that is busy leaves the work for later. */
void garbage_collect_now(struct store *store);
/* True if any folder has a segment that was committed. */
bool garbage_has_published(struct store *store);
bool garbage_is_waiting(struct store *store);

/* read.c */

/* What a scan of some segments reads.  `described` may be of another version of the table. */
struct file_table store_files(struct arena *arena, struct store *store,
			      const struct stored_table *table, const struct table *described,
			      const struct segment_list *segments, struct interrupt *interrupt);

/* The same for one. */
static inline struct file_table segment_files(struct arena *arena, struct store *store,
					      const struct stored_table *table,
					      const struct table *described,
					      const struct segment *segment,
					      struct interrupt *interrupt)
{
	return store_files(arena, store, table, described,
			   &(struct segment_list){ (struct segment *)segment, 1 }, interrupt);
}

/* For the store's own reading, with no slots yet. */
struct file_query store_query(const struct table *described, const struct read_options *work);
/* Passes on all rows of a segment in their order, with the columns that the table has now. */
bool segment_read(struct store *store, const struct stored_table *table,
		  const struct segment *segment, const struct read_options *work, batch_taker *take,
		  void *context, struct error *err);

struct store_reader {
	struct reader base;
	struct arena arena;
	struct read_options options;
	const struct store_state *state;
};

struct reader *store_begin(struct source *source, const struct read_options *options,
			   struct error *err);
void store_end(struct reader *reader);
struct scan *store_scan_open(struct reader *reader, const struct scan_request *request,
			     struct error *err);

/* segment.c: cuts rows into sorted segments, each with its companions. */

/* It lives in `arena`.  `out` gets each segment as soon as it is whole, to commit or discard. */
struct segment_writer *segment_writer_new(struct arena *arena, struct store *store,
					  const struct stored_table *table, int64_t generation,
					  const struct read_options *work,
					  struct segment_list *out);
/* Batches have the columns that the table has now.  It is a batch_taker. */
bool segment_writer_add(void *context, const struct batch *batch, struct error *err);
/* Ends the segment, and syncs its file.  More rows may follow. */
bool segment_writer_finish(struct segment_writer *writer, struct error *err);
/* Makes the companions that a segment lacks. */
bool segment_complete(struct store *store, const struct stored_table *table,
		      const struct segment *segment, const struct read_options *work,
		      struct error *err);

/* True if the table has no more use for companions with this tag. */
bool companion_is_stale(struct arena *arena, const struct stored_table *table, const char *tag);
/* Writes the neighbouring segments that `edit` removes anew, as few as can be, and adds those. */
bool segments_rewrite(struct store *store, struct arena *arena, struct edit *edit,
		      int64_t generation, const struct read_options *work, struct error *err);

/* delete.c */

/* It lives in `arena`. */
struct deletion *deletion_new(struct arena *arena);
/* Takes row ids. */
bool deletion_add(struct deletion *deletion, const struct batch *batch, struct error *err);
/* Fills in `edit`, whose table is no older than the scan.  The writer adds to its segments. */
bool deletion_rewrite(struct deletion *deletion, struct store *store, struct segment_writer *writer,
		      const struct read_options *work, struct edit *edit, struct error *err);

/* branch.c: these work on the trunk too. */

/* What the source shows now.  It and its files stay for as long as what `arena` now holds. */
const struct store_state *source_snapshot(struct store_source *source, struct arena *arena,
					  struct error *err);
/* As locks_claim_table.  A branch keeps the claim until it is merged or closed. */
bool source_claim_table(struct store_source *source, int64_t table, struct arena *arena,
			struct interrupt *interrupt, struct error *err);
/* Commits it, or adds it to the branch.  Its segments are discarded if that fails. */
bool source_edit(struct store_source *source, const struct edit *edit, struct interrupt *interrupt,
		 struct error *err);

struct source *branch_open(struct source *trunk, struct error *err);
void branch_freeze(struct source *source, struct reader *snapshot);
bool branch_merge(struct source *source, struct interrupt *interrupt, struct error *err);
int branch_mark(struct source *source);
void branch_rewind(struct source *source, int mark);
void branch_close(struct branch *branch);

/* upkeep.c: the thread that merges and tidies up, which runs only while there is work. */

struct upkeep *upkeep_new(struct store *store);
/* Has it look at the tables soon, and if it `sweeps` also at all their files. */
void upkeep_wake(struct upkeep *upkeep, bool sweeps);
/* Stops the work that is under way. */
void upkeep_close(struct upkeep *upkeep);

/* indexes.c */

extern const struct index_keeper store_keeper;
/* The indexes that a scan of `described` can use. */
const struct index_columns *store_index_columns(struct arena *arena, struct store *store,
						const struct stored_table *table,
						const struct table *described);
/* Gives a segment the summaries that it lacks. */
bool segment_index(struct store *store, const struct stored_table *table,
		   const struct segment *segment, const struct read_options *work,
		   struct error *err);

bool summary_is_stale(struct arena *arena, const struct stored_table *table, const char *tag);

/* private.c */

struct source *private_open(const char *folder, struct error *err);
void private_sweep(const char *folder);
void private_remove(const char *location);

#endif
