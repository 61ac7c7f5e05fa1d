/*
 * connectors/system/facts.h: what can be said of a schema, a table or a part of one.  The columns
 * of system tables name these facts, and so tell how much of a source a scan has to read.
 */
#ifndef CONNECTORS_SYSTEM_FACTS_H
#define CONNECTORS_SYSTEM_FACTS_H

#include "connectors/system/browser.h"
#include "connectors/system/values.h"

/* What one row is about.  Members that do not apply are NULL, or -1. */
struct subject {
	struct browser *browser;
	struct arena *arena; /* for a fact's value */
	const struct object *schema;
	const struct table *table;
	const struct declared_index *index;
	const struct constraint *constraint;
	int column; /* a position in the table */
	int key;    /* a position in the index or constraint */
};

struct subject_list LIST(struct subject);

enum fact_need {
	NEEDS_SCHEMA = 1 << 0,
	NEEDS_TABLE = 1 << 1,	   /* as it is listed */
	NEEDS_KIND = 1 << 2,	   /* whether the subject is a table, a view or an index */
	NEEDS_DEFINITION = 1 << 3, /* as deep as the subject lies in it */
	NEEDS_PART = 1 << 4,	/* which part of the table; but not the definition for that alone */
	NEEDS_INDEXES = 1 << 5, /* these two are of all that the table has */
	NEEDS_CONSTRAINTS = 1 << 6,
};

/* How a scan goes straight to the rows in which a fact has a given value. */
enum fact_pin {
	PIN_NONE,
	PIN_SCHEMA_NAME,
	PIN_TABLE_NAME,
	PIN_OID,	/* of the subject, or of what holds it */
	PIN_TARGET_OID, /* of the table that a foreign key refers to */
	PIN_COLUMN_NUMBER,
};

struct fact {
	const char *name;
	unsigned needs;
	enum fact_pin pin;
	struct value (*value)(const struct subject *subject);
};

/* NULL if there is none. */
const struct fact *fact_named(const char *name);

/* A list of facts is expanded with each of these in turn.  `result` reads the subject `s`. */
#define FACT_FUNCTION(name, needs, pin, result)                  \
	static struct value fact_##name(const struct subject *s) \
	{                                                        \
		return result;                                   \
	}
#define FACT_ROW(name, needs, pin, result) { #name, needs, pin, fact_##name },

/* These end with a row of zeros. */
extern const struct fact column_facts[], key_facts[];

const struct object *subject_table(const struct subject *subject);
/* The OID of something that the subject's table holds. */
uint32_t subject_part_oid(const struct subject *subject, enum object_kind kind, const char *name);

#endif
