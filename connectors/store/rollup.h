/*
 * connectors/store/rollup.h: keeps the rollups of catalog/rollup.h.  Each has a companion beside
 * each segment, with the aggregate of that segment's rows, so any set of segments has exact ones.
 */
#ifndef CONNECTORS_STORE_ROLLUP_H
#define CONNECTORS_STORE_ROLLUP_H

#include "catalog/rollup.h"
#include "connectors/store/store.h"

/* Gives a segment the companions that it lacks. */
bool segment_roll_up(struct store *store, const struct stored_table *table,
		     const struct segment *segment, const struct read_options *work,
		     struct error *err);
/* Checks the definitions of a table whose options have just had these changes. */
bool rollups_check(const struct stored_table *table, const struct table_options *changes,
		   struct error *err);
/* Makes the companions that a table will need after a CHANGE_OPTIONS.  It holds up no writer. */
bool rollups_prepare(struct store_source *source, const struct table_change *change,
		     struct error *err);
/* True for the tag of a rollup that the table no longer has. */
bool rollup_is_stale(struct arena *arena, const struct stored_table *table, const char *tag);

/* What a scan of the rollup's child reads.  It makes the companions that are missing. */
bool rollup_files(struct arena *arena, struct store *store, const struct stored_table *table,
		  const struct rollup *rollup, const struct read_options *work,
		  struct file_table *out, struct error *err);
/* Sets the statistics of a table's rollups, from its own.  They last as long as `arena`. */
void rollups_measure(struct arena *arena, struct store *store, const struct stored_table *stored,
		     struct table *table);

/* rollup_write.c.  The rollup belongs to a description of the table. */
bool rollup_write(struct store *store, const struct stored_table *table,
		  const struct segment *segment, const struct rollup *rollup, const char *tag,
		  const struct read_options *work, struct error *err);

#endif
