/* storage/text/cell.h: reads values as people write them, and infers a column's type. */
#ifndef STORAGE_TEXT_CELL_H
#define STORAGE_TEXT_CELL_H

#include "storage/text/text.h"

/* The readings that all of a column's values so far allow.  Zeroed, it has seen none. */
struct evidence {
	unsigned ruled_out; /* enum reading */
	unsigned needs;	    /* enum need */
	bool has_values;
	bool has_commas;
};

void evidence_add(struct evidence *evidence, struct arena *scratch, const char *data,
		  size_t length);
/* Leaves only the readings of a date or time in the ISO form, as for a string in JSON. */
void evidence_add_string(struct evidence *evidence, struct arena *scratch, const char *data,
			 size_t length);
/* TYPE_UNKNOWN if it has seen no values. */
struct type evidence_type(const struct evidence *evidence);
/* As far as the values settle it. */
struct spelling evidence_spelling(const struct evidence *evidence);

struct cell_context {
	struct type type; /* not text */
	struct spelling spelling;
	bool is_declared; /* so leading zeros may be dropped */
	struct arena *arena;
};

/* The text is valid UTF-8. */
typedef bool cell_reader(const struct cell_context *context, const char *data, size_t length,
			 struct value *out, struct error *err);

cell_reader cell_read;	     /* its error has a hint that names the key which settles it */
cell_reader cell_read_exact; /* takes only what PostgreSQL takes for the type */

/* spelled.c: these rewrite a value in PostgreSQL's spelling. */
#define SPELLED_SIZE 96

enum need { NEEDS_NUMERIC = 1, NEEDS_FLOAT = 2, NEEDS_TIME = 4, NEEDS_ZONE = 8, NEEDS_ZEROS = 16 };

struct spelled {
	char text[SPELLED_SIZE];
	size_t length;
	unsigned needs;
};

/* Digits may be grouped in threes by the other separator, a space or an apostrophe. */
bool spell_number(const char *data, size_t length, char point, struct spelled *out);
/* A date, perhaps with a time of day after it.  The time is not checked. */
bool spell_date(const char *data, size_t length, enum day_order order, struct spelled *out);

#endif
