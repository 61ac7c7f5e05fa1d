/*
 * connectors/nosql/description.h: Trino's table description files, which give columns to a store
 * that holds only bytes.  What a format or a mapping means is up to the connector.
 */
#ifndef CONNECTORS_NOSQL_DESCRIPTION_H
#define CONNECTORS_NOSQL_DESCRIPTION_H

#include "connectors/nosql/nosql.h"

/* Strings that the file leaves out are empty. */
struct described_field {
	struct table_column column; /* its native_type holds all that was said of it */
	const char *mapping;
	const char *format;
	const char *time_format; /* for value_from_time, if `format` is one of times; or NULL */
};

struct described_part {
	const char *format;
	const char *name;
	struct LIST(struct described_field) fields;
};

struct description {
	const char *path;
	const char *schema;
	const char *name;
	const char *stored_name; /* the table's name in the store: storedName, or topicName */
	struct described_part key, value;
};

struct descriptions LIST(struct description);

/* Reads every *.json of a folder, which need not exist. */
bool descriptions_read(struct arena *arena, const char *folder, const char *default_schema,
		       struct descriptions *out, struct error *err);
/* A table without fields, stored under its own name. */
struct description description_plain(const char *schema, const char *name);
/* The tables of a list of [schema.]name, each with its file's description if there is one. */
struct descriptions descriptions_choose(struct arena *arena, const struct descriptions *files,
					const struct string_list *names,
					const char *default_schema);
/* Blames the file, and the field unless that is NULL.  Returns false. */
bool description_error(const struct description *description, const struct described_field *field,
		       const char *problem, struct error *err);

#endif
