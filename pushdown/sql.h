/*
 * pushdown/sql.h: what an SQL source may be handed, and the statement that asks for it.  Offers
 * and statements come from the same code, so whatever is accepted can be written.  Nothing here
 * blocks or keeps state.
 */
#ifndef PUSHDOWN_SQL_H
#define PUSHDOWN_SQL_H

#include "catalog/connector.h"
#include "pushdown/traits.h"

struct dialect; /* pushdown/dialect.h */

/* The connector calls of the same names. */
enum pushdown sql_offer(const struct dialect *dialect, struct arena *arena, const struct plan *plan,
			const char **reason);
bool sql_takes_value(const struct dialect *dialect, struct type type, const struct value *value);
const char *sql_explain(const struct dialect *dialect, struct arena *arena,
			const struct scan_request *request);

/* The ways in which a request can be cut into parts whose rows add up to its answer. */
struct sql_splitting {
	/* By slices of an indexed list of keys, if `slices` is more than 1. */
	const struct expr *key_test;
	int slices; /* at most the request's max_splits */
	/* By ranges of this PLAN_TABLE's rows.  NULL if there is none, or keys are looked up. */
	const struct plan *table;
	bool joins; /* each range would read the request's other tables again */
};

struct sql_splitting sql_find_splitting(const struct dialect *dialect, struct arena *arena,
					const struct scan_request *request);

/* One part of a request. */
struct sql_part {
	const struct sql_splitting *splitting;
	int slice; /* from 0, if there is no range */
	/* A condition on the splitting's table, with $1 for its alias: "$1.ctid < '(9,0)'". */
	const char *range;
};

struct sql_param {
	struct type type;
	struct value value; /* unset for an array, which has only its text */
	const char *text;   /* as PostgreSQL prints it in UTC, less the zone; NULL for NULL */
};

/*
 * The result has the request's columns, or one column to ignore if the request has none.  In a
 * dialect that is not strictly typed, a computed value may come in any form that holds it: a
 * boolean as 0 or 1, an integer as a decimal, a numeric as an integer, a real as a double.
 */
struct sql_statement {
	const char *text;
	size_t length;
	struct LIST(struct sql_param) params; /* in the order that the placeholders ask for */
	bool has_limit;			      /* of its own, outside any subquery */
	bool reusable;		/* the same text is likely to come again, so is worth preparing */
	enum key_use *key_uses; /* for each of the scan's key_sets */
	/* For each result column, the trait that is left to the driver to deal with, or 0. */
	unsigned *raw_traits;
	int *scales; /* for each that is a numeric, the decimals of all its values; or -1 */
};

/* Writes a part of the request, or with NULL the whole of it, in `arena`. */
bool sql_write(const struct dialect *dialect, struct arena *arena,
	       const struct scan_request *request, const struct sql_part *part,
	       struct sql_statement *out, struct error *err);

#endif
