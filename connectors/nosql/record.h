/*
 * connectors/nosql/record.h: the columns of a record that is only a key and a value, each some
 * bytes in the format that a description gives.
 */
#ifndef CONNECTORS_NOSQL_RECORD_H
#define CONNECTORS_NOSQL_RECORD_H

#include "connectors/common/rows.h"
#include "connectors/nosql/description.h"
#include "expr/json/json.h"

/* A connector's own formats and roles count on from the last of each of these. */
enum record_format { FORMAT_RAW, FORMAT_CSV, FORMAT_JSON, FORMAT_OWN };
enum record_role { ROLE_FIELD, ROLE_WHOLE, ROLE_LENGTH, ROLE_CORRUPT, ROLE_OWN };

/* A column's `native`. */
struct record_field {
	int role;
	bool of_value;
	const char *mapping;
	const char *time_format;
	struct LIST(struct text) steps; /* JSON */
	size_t start, end;		/* raw: the bytes; CSV: `start` is the position */
	bool binary;
	/* If not NULL, the column is text, and a row's key is this followed by its value. */
	const char *key_before;
};

/* A key or a value.  The members after `length` start zeroed. */
struct record_part {
	int format;
	const char *data; /* NULL if there are no bytes */
	size_t length;
	bool opened;
	struct json json;
	struct LIST(struct cell) cells; /* CSV */
	bool tolerant; /* the statement asks whether it is corrupt, so that is no error */
	bool corrupt;
};

struct record {
	struct record_part parts[2]; /* the key, and the value */
	/* Reads a column of a role or format that is the connector's own.  `out` starts as NULL. */
	bool (*read_own)(struct record *record, struct arena *arena,
			 const struct table_column *column, struct value *out, struct error *err);
};

/* The format of that name, which is raw if it is empty; FORMAT_OWN if it is none of the three. */
enum record_format record_format_named(const char *name);
/* Reads a field's mapping.  NULL if it does not suit the format. */
struct record_field *record_map_field(struct arena *arena, const struct description *description,
				      const struct described_field *described, int format,
				      struct error *err);
/* Whether a key or a value is corrupt depends on all its fields, so this asks for those too. */
void record_add_checked_fields(struct arena *arena, struct nosql_request *request);

/* A field's value from its own bytes.  It leaves `out` alone if they stand for NULL. */
bool record_read_cell(struct arena *arena, const struct table_column *column, struct cell cell,
		      struct value *out, struct error *err);
/* Adds its row.  Returns the column that could not be read, or NULL. */
const struct table_column *record_add_row(const struct nosql_request *request,
					  struct record *record, struct nosql_rows *rows,
					  struct error *err);

#endif
