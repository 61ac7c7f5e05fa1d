/*
 * gateway/session/write/write.h: the steps of a statement that changes a table.  All that they do
 * belongs to the transaction, which takes it back after a failure, so no caller cleans up.
 */
#ifndef GATEWAY_SESSION_WRITE_WRITE_H
#define GATEWAY_SESSION_WRITE_WRITE_H

#include "catalog/write.h"
#include "gateway/session/command.h"

/* Sets of rights.  CREATE alone makes only views and indexes. */
enum {
	TO_INSERT = 1 << RIGHT_INSERT,
	TO_DELETE = 1 << RIGHT_DELETE,
	TO_CREATE = 1 << RIGHT_CREATE | TO_INSERT,
	TO_ALTER = TO_CREATE | TO_DELETE,
};

/* target.c.  These check `allow-writes`, the rights and the transaction's mode. */

/* The catalog through which the transaction changes the object, which lies in `catalog`. */
struct catalog *write_enter(struct portal *portal, struct catalog *catalog, unsigned rights,
			    struct object_name object, struct error *err);
/* A plain table, in such a catalog.  Fails with 42P01 if there is none. */
const struct table *write_find_table(struct portal *portal, const struct table_name *name,
				     unsigned rights, struct error *err);
/* The same for a name in the statement that `request` has. */
const struct table *write_find_target(struct portal *portal, const struct request *request,
				      const PgQuery__RangeVar *name, unsigned rights,
				      struct error *err);
/* Where a new table of this name would lie. */
bool write_find_schema(struct portal *portal, const PgQuery__RangeVar *name,
		       struct schema_name *out, struct error *err);
/*
 * A table with no columns yet, in such a catalog.  If its name is taken and it `may_exist`, there
 * is a notice and `*out` is NULL.
 */
bool write_new_table(struct portal *portal, const PgQuery__RangeVar *name, bool may_exist,
		     struct table **out, struct error *err);

/* rows.c.  These fill in the `env` and `work` of what they are given. */

bool write_begin(struct portal *portal, const struct write_request *request, struct error *err);
/* Counts the rows in `portal->written`.  Text is refused if it is too long for its column. */
bool write_add(struct portal *portal, const struct batch *batch, struct error *err);
/* Begins, and adds all rows of the portal's plan, which was made after the table was found. */
bool write_query(struct portal *portal, const struct write_request *request, struct error *err);
bool write_change(struct portal *portal, struct catalog *catalog, struct table_change change,
		  struct error *err);
/*
 * Runs a statement, and once more if a source's table no longer fitted its plan.  That is safe only
 * while it has written no row.
 */
bool write_retrying(struct portal *portal, command_step *run, struct error *err);
/* Puts the count of rows behind the tag. */
void write_set_tag(struct portal *portal, const char *tag);

/* alter.c.  Also drops the views that read it, if it may `cascade`. */
bool write_drop_table(struct portal *portal, const struct table *table, bool cascade,
		      struct error *err);

/* definition.c */

/* Adds the settings in WITH (...) or SET (...); for RESET, with no values. */
bool write_read_options(struct portal *portal, PgQuery__Node *const *nodes, size_t count,
			bool reset, struct table_options *out, struct error *err);
bool write_read_column(struct portal *portal, const PgQuery__ColumnDef *node,
		       struct table_column *out, struct error *err);
bool write_add_column(struct arena *arena, struct table *table, struct table_column column,
		      struct error *err);
/* Gives the table a query's columns, the first of them with these names. */
bool write_add_results(struct portal *portal, const struct result_column_list *results,
		       PgQuery__Node *const *names, size_t count, struct table *table,
		       struct error *err);
/* The positions of those that are not hidden. */
struct int_list write_all_columns(struct arena *arena, const struct table *table);
/* Refuses with 0A000 if the statement has what `what` names. */
bool write_refuse_if(bool has, const char *what, struct error *err);
bool write_refuse_constraint(const PgQuery__Constraint *node, struct error *err);

#endif
