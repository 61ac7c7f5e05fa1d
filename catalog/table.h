/* catalog/table.h: what is known of a source's table.  Immutable once the cache holds it. */
#ifndef CATALOG_TABLE_H
#define CATALOG_TABLE_H

#include "core/list.h"
#include "core/value.h"

enum table_kind { TABLE_PLAIN, TABLE_VIEW, TABLE_MATERIALIZED_VIEW };

struct table_column {
	const char *name; /* in the source's spelling */
	struct type type;
	bool not_null;	     /* never *reads* as NULL; a zero date does, whatever was declared */
	bool hidden;	     /* can be named, but * and the catalogs' listings leave it out */
	const char *comment; /* or NULL */
	const char *native_type; /* as the source spells it */
	unsigned traits;	 /* the connector's own notes; SQL sources: enum column_trait */
	const void *native;	 /* likewise */
};

struct table_index {
	const char *name;
	struct int_list columns; /* positions; only leading plain columns, and no partial index */
	bool unique;		 /* over exactly these columns, as the gateway compares them */
	bool primary;
	bool clustered; /* the rows lie in this order, so a look-up needs no second step */
};

/* Estimates.  Zeroed, nothing is known. */
struct column_statistics {
	double distinct;
	double null_fraction;
	double width;	    /* mean bytes */
	double correlation; /* of the values' order with the rows' order, from -1 to 1 */
	/* Ascending bounds of buckets that hold equally many of the values that are not common. */
	struct LIST(struct value) histogram;
	struct LIST(struct value) common;
	const double *common_fractions; /* of all rows */
};

struct table_statistics {
	double rows; /* negative if unknown */
	double bytes;
	struct column_statistics *columns; /* one for each column, or NULL */
};

/* As in WITH (name = value).  The gateway's own notes on a table have a dot in their names. */
struct table_option {
	const char *name;
	const char *value;
};

struct table_options LIST(struct table_option);

struct table {
	struct catalog *catalog;
	const char *schema;
	const char *name;
	enum table_kind kind;
	bool has_row_order;  /* as the lines of a file do: a plain scan keeps it */
	const char *comment; /* or NULL */
	struct LIST(struct table_column) columns;
	struct LIST(struct table_index) indexes;
	struct table_options options;	      /* only where the gateway keeps the data itself */
	struct LIST(struct rollup *) rollups; /* catalog/rollup.h */
	struct table_statistics statistics;
	struct declarations *declarations; /* catalog/declarations.h; only when browsing */
	struct view *view;		   /* catalog/views.h; only for the gateway's own views */
	unsigned traits;		   /* the connector's own notes */
	const void *native;
	struct metadata_item *cached; /* private to the metadata cache */
};

struct table_list LIST(struct table *);

/* The position of the column that is spelt exactly so, or -1. */
int table_find_column(const struct table *table, const char *name);
/* NULL if it is not set. */
const char *table_options_find(const struct table_options *options, const char *name);
/* True if only statistics tell the two apart. */
bool table_same_definition(const struct table *a, const struct table *b);

/* By schema, then name. */
void table_list_sort(struct table_list *tables);
/* The part of a sorted list that has this schema and name.  NULL stands for any. */
struct table_list table_list_range(const struct table_list *tables, const char *schema,
				   const char *name);

#endif
