/* connectors/nosql/record.h: makes a row of a record's key and value. */
#ifndef CONNECTORS_NOSQL_RECORD_H
#define CONNECTORS_NOSQL_RECORD_H

#include "connectors/common/rows.h"
#include "connectors/nosql/path_tree.h"
#include "connectors/nosql/record_table.h"

struct record_part {
	int format;
	bool tolerant;		/* the statement asks whether it is corrupt, so that is no error */
	struct path_tree paths; /* JSON */
	/* Of the record at hand. */
	struct cell bytes;
	enum { PART_UNREAD, PART_READ, PART_UNREADABLE } state;
	struct LIST(struct cell) cells; /* CSV */
	bool corrupt;
};

struct record_reader;
/* Reads a column of a role or format that is the connector's own.  `out` starts as NULL. */
typedef bool record_own_read(struct record_reader *reader, struct arena *arena,
			     const struct table_column *column, struct value *out,
			     struct error *err);

/* One cursor's.  It starts zeroed. */
struct record_reader {
	const struct nosql_request *request;
	record_own_read *read_own;
	struct record_part parts[2];	/* the key, and the value */
	const struct path_tree **paths; /* for each slot that is a field of JSON */
};

/* Whether a key or a value is corrupt depends on all its fields, so this asks for those too. */
void record_add_checked_fields(struct arena *arena, struct nosql_request *request);
void record_reader_init(struct record_reader *reader, struct nosql_cursor *cursor,
			const int formats[2], record_own_read *read_own);
/* A field's value from its own bytes.  It leaves `out` alone if they stand for NULL. */
bool record_read_cell(struct arena *arena, const struct table_column *column, struct cell cell,
		      struct value *out, struct error *err);
/* Returns the column that could not be read, or NULL. */
const struct table_column *record_add_row(struct record_reader *reader, struct cell key,
					  struct cell value, struct nosql_rows *rows,
					  struct error *err);

#endif
