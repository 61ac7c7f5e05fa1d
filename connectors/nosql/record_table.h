/*
 * connectors/nosql/record_table.h: tables whose records are only a key and a value, each some
 * bytes in the format that a description gives.
 */
#ifndef CONNECTORS_NOSQL_RECORD_TABLE_H
#define CONNECTORS_NOSQL_RECORD_TABLE_H

#include "connectors/nosql/description.h"

/* A connector's own formats and roles count on from the last of each of these. */
enum record_format { FORMAT_RAW, FORMAT_CSV, FORMAT_JSON, FORMAT_OWN };
enum record_role { ROLE_FIELD, ROLE_WHOLE, ROLE_LENGTH, ROLE_CORRUPT, ROLE_OWN };

/* A column's `native`. */
struct record_field {
	int role;
	bool of_value;
	const char *mapping;
	const char *time_format;
	size_t start, end; /* raw: the bytes; CSV: `start` is the position */
	bool binary;
	/* If not NULL, the column is text, and a row's key is this followed by its value. */
	const char *key_before;
};

/* A column that no description names.  A list of them ends with one that has no name. */
struct internal_column {
	const char *name;
	uint8_t type;
	struct record_field field;
	bool not_null;
};

/* A driver's `records`, on which record_list_tables and record_describe_tables run. */
struct record_tables {
	bool (*find)(struct nosql_source *source, struct arena *arena, struct descriptions *out,
		     struct error *err);
	/* The `native` of a table, even of one that is only listed; add_columns completes it. */
	void *(*new_native)(struct arena *arena, const struct description *description);
	bool (*add_columns)(struct nosql_source *source, struct arena *arena,
			    const struct description *description, struct table *table,
			    struct error *err);
	bool (*estimate_rows)(struct nosql_source *source, struct arena *arena, struct table *table,
			      struct error *err);
};

/* The format of that name, which is raw if it is empty; FORMAT_OWN if it is none of the three. */
enum record_format record_format_named(const char *name);
/* Adds the described fields of the key and of the value, which have these formats. */
bool record_add_fields(struct arena *arena, const struct description *description,
		       const int formats[2], struct table *table, struct error *err);
/* Adds those whose name no field has.  `like` gives the start of each name, and the rest. */
void record_add_internal(struct arena *arena, const struct internal_column *columns,
			 struct table_column like, struct table *table);

bool record_list_tables(struct source *source, struct arena *arena, const char *schema,
			struct table_list *out, struct error *err);
bool record_describe_tables(struct source *source, struct arena *arena, const char *schema,
			    const char *name, struct table_list *out, struct error *err);

#endif
