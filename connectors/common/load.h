/*
 * connectors/common/load.h: catalog/write.h for SQL sources.  A load is one transaction on one
 * pooled connection, which writes only for as long as the load lasts.
 *
 * Rows stream to the source while the statement still reads, if a connection is free at once.
 * Otherwise they are held back until the statement has given up its own, so that no statement
 * waits for itself.
 */
#ifndef CONNECTORS_COMMON_LOAD_H
#define CONNECTORS_COMMON_LOAD_H

#include "catalog/write.h"
#include "connectors/common/driver.h"

enum load_kind { LOAD_APPEND, LOAD_CREATE, LOAD_DROP };

struct load {
	enum load_kind kind;
	const struct table *table; /* a new one's columns have their native types too */
	struct LIST(const struct table_column *) columns; /* of the batches */

	/* Parts of statements, with names quoted. */
	const char *comment;
	const char *target;
	const char *column_list;
	const char *definitions; /* of a new table's columns */

	/* The statement still reads, so `open` must fail with 55P03 rather than wait for a lock. */
	bool is_impatient;
	void *state; /* the connector's own, zeroed before `open` */
	struct arena *arena;
	struct arena scratch; /* emptied after each batch */
};

struct load_calls {
	size_t state_size;
	bool takes_no_columns; /* a table may have none */
	/* Optional.  True if a load must not begin while its statement still reads anything. */
	bool (*must_wait)(const struct connection *connection);
	/* The type for a new table's column; NULL if none holds the values. */
	const char *(*spell_type)(struct arena *arena, const struct table *table, struct type type);
	/*
	 * Optional.  What ends the definition of a new column, which has its native type.  For a
	 * `numeric` of any scale, `least_scale` is that of its rows, or -1 if none has a number.
	 */
	const char *(*spell_rest)(struct arena *arena, const struct table_column *column,
				  int least_scale);

	/* Begins the transaction, and creates or drops the table. */
	bool (*open)(struct connection *connection, struct load *load, struct error *err);
	/* The vectors are flat. */
	bool (*send)(struct connection *connection, struct load *load, const struct batch *batch,
		     struct error *err);
	/* Optional.  Does all that may take long or fail, since a commit cannot be canceled. */
	bool (*flush)(struct connection *connection, struct load *load, struct error *err);
	bool (*commit)(struct connection *connection, struct load *load, struct error *err);
	/* After any `open`.  Takes back what was not committed, and makes it read-only again. */
	void (*close)(struct connection *connection, struct load *load);
	/* Optional.  On a sound connection, removes what a LOAD_CREATE that failed has left. */
	void (*clean_up)(struct connection *connection, struct load *load);
};

/* For the connectors whose driver has `loads`. */
extern const struct write_calls sql_write_calls;

/* load_values.c, for sources whose types are not PostgreSQL's. */

/* Each value's text in `scratch`.  Booleans are 0 or 1, and times are in UTC with no offset. */
bool load_print_column(struct load *load, const struct batch *batch, int column, struct vector *out,
		       struct error *err);
/* Fails for a value that the column would change.  `remedy` is what to cast it to, or NULL. */
bool load_refuse_value(struct load *load, int column, const struct value *value,
		       const char *sqlstate, const char *remedy, struct error *err);
/* Fails with 23502 if the column has a NULL, which the source might replace with a default. */
bool load_refuse_nulls(struct load *load, const struct batch *batch, int column, struct error *err);

#endif
