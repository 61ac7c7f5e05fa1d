/* catalog/properties.h: configuration files in Java's properties syntax, with ${ENV:NAME}. */
#ifndef CATALOG_PROPERTIES_H
#define CATALOG_PROPERTIES_H

#include "core/list.h"

enum property_kind {
	PROPERTY_TEXT,
	PROPERTY_SECRET, /* text that no message may repeat */
	PROPERTY_BOOL,
	PROPERTY_INTEGER,
	PROPERTY_DURATION, /* 20s, 1.5m; read as milliseconds */
	PROPERTY_SIZE,	   /* 64kB, 1MB; read as bytes */
	PROPERTY_IGNORED,  /* another product's tuning key, which means nothing here */
	PROPERTY_REFUSED,  /* a security key that cannot be honoured; `fallback` is the hint */
};

/* A table of these ends with a row of zeros.  An ignored or refused name may hold `*`. */
struct property_key {
	const char *name;
	enum property_kind kind;
	const char *fallback; /* the default, as it would be written; or NULL */
};

struct property {
	const char *key;
	const char *value;
	int line;
	int start, value_start, end; /* where it is spelt in the file's text */
};

struct properties {
	const char *path;
	struct LIST(struct property) entries;
	struct LIST(const struct property_key *) tables; /* those that were checked against */
	struct string_list warnings;
	const char *text;
	const char *data_folder; /* a catalog's own part of it, which may not exist */
};

/* Errors and warnings from here on begin with "path:line: ". */
struct properties *properties_read(struct arena *arena, const char *path, struct error *err);
/* The same for a text that stands for that file, and lasts as long as `arena`. */
struct properties *properties_parse(struct arena *arena, const char *path, const char *text,
				    struct error *err);
/*
 * Checks every entry against the tables, a list that ends in NULL.  An unknown key that is near
 * a valid one is an error that names it; any other unknown key is a warning.
 */
bool properties_check(struct arena *arena, struct properties *properties,
		      const struct property_key *const *tables, struct error *err);

/* After the check: the value, or the key's default; NULL, false or 0 if there is neither. */
const char *properties_text(const struct properties *properties, const char *key);
bool properties_bool(const struct properties *properties, const char *key);
int64_t properties_number(const struct properties *properties, const char *key);
/* The parts of a value between its commas, without the spaces around them or the empty ones. */
struct string_list properties_list(struct arena *arena, const struct properties *properties,
				   const char *key);
/* A relative path in a catalog's file starts at the etc folder.  NULL stays NULL. */
const char *properties_path(struct arena *arena, const struct properties *properties,
			    const char *path);
/* Reads a number, duration or size that is one part of a value. */
bool property_parse(enum property_kind kind, const char *text, int64_t *out);
/* True if the file itself has the key. */
bool properties_has(const struct properties *properties, const char *key);
/* Blames the key's line, or the file if the key is missing.  Returns false. */
bool properties_error(const struct properties *properties, const char *key, struct error *err,
		      const char *fmt, ...) PRINTF_LIKE(4, 5);

#endif
