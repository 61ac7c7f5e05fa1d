/*
 * catalog/views.h: the gateway's own views.  They are the tables of the catalog DEFAULT_DATABASE,
 * so they are found, cached and listed like any others, but the binder reads their queries instead
 * of scanning them.
 */
#ifndef CATALOG_VIEWS_H
#define CATALOG_VIEWS_H

#include "catalog/catalog.h"
#include "catalog/rights.h"

/* What a name in the query meant when the view was made, and so goes on meaning. */
struct view_reference {
	int location; /* of the name in the query */
	struct object_name table;
};

struct view {
	int64_t id;	   /* new for each definition */
	const char *owner; /* NULL if it was made where no rights are checked */
	const char *query;
	struct string_list origins; /* what the query called each of the view's columns */
	struct LIST(struct view_reference) references;
	struct materialized *materialized; /* catalog/materialized.h; NULL for a plain view */
};

static inline bool table_is_materialized(const struct table *table)
{
	return table->view && table->view->materialized;
}

static inline bool table_is_plain_view(const struct table *table)
{
	return table->view && !table->view->materialized;
}

/* A view with no columns yet. */
struct table *view_new(struct arena *arena, const char *name);
/* For the catalog's source: adds the plain view of this name, or with NULL all. */
bool views_describe(struct source *source, struct arena *arena, const char *name,
		    struct table_list *out, struct error *err);
/* All plain ones, as they are now, in `arena`. */
bool views_read(struct catalog *views, struct arena *arena, struct table_list *out,
		struct error *err);
/* Drops the one list and then stores the other, wholly or not at all.  The folder must exist. */
bool views_change(struct catalog *views, const struct table_list *dropped,
		  const struct table_list *added, struct error *err);
/* True if the name, whose column does not count, is the table's. */
bool table_is_named(const struct table *table, const struct object_name *name);
/* True if the view names the other in its own query. */
bool view_reads(const struct table *view, const struct table *other);

#endif
