/*
 * catalog/declarations.h: what a table's author declared and only people browse.  No plan depends
 * on it.  Expressions are in the source's own dialect.
 */
#ifndef CATALOG_DECLARATIONS_H
#define CATALOG_DECLARATIONS_H

#include "catalog/table.h"

/* SQL text in full, and without needless parentheses.  Either is NULL if the source has none. */
struct spelling {
	const char *plain;
	const char *pretty;
};

/* The letters here are those of PostgreSQL's catalogs; 0 is none. */
struct declared_column {
	const char *expression; /* the default, or how the column is generated; or NULL */
	char identity;
	char generated;
};

struct index_key {
	int column; /* a position, or -1 for an expression */
	const char *expression;
	bool descending;
	bool nulls_first;
};

struct declared_index {
	const char *name;
	const char *method;
	bool unique;
	bool primary;
	bool is_constraint; /* it was declared as a unique constraint, not as an index */
	struct LIST(struct index_key) keys;
	int included; /* this many of the last keys are only stored */
	const char *predicate;
	struct spelling definition; /* from the method on */
	bool is_kept; /* by the gateway, which shows it only to those who may read the whole table
		       */
};

enum constraint_kind {
	CONSTRAINT_PRIMARY = 'p',
	CONSTRAINT_UNIQUE = 'u',
	CONSTRAINT_FOREIGN = 'f',
	CONSTRAINT_CHECK = 'c',
};

/* Another table of the same catalog. */
struct table_reference {
	const char *schema;
	const char *name;
};

/* A primary or unique one has an index of the same name. */
struct constraint {
	const char *name;
	enum constraint_kind kind;
	struct int_list columns;
	bool deferrable;
	bool deferred;
	struct spelling check;
	struct table_reference target; /* of a foreign key, like the rest */
	struct string_list target_columns;
	char on_update;
	char on_delete;
	char match;
};

struct declarations {
	struct declared_column *columns; /* one for each column, or NULL */
	struct LIST(struct declared_index) indexes;
	struct LIST(struct constraint) constraints;
	struct spelling query;		 /* of a view */
	struct table_reference referrer; /* only from list_referred */
};

/* SQL's words for the action of a foreign key. */
const char *action_words(char action);
/* Adds the primary key and the unique constraints that the indexes stand for. */
void declarations_add_keys(struct arena *arena, struct declarations *declarations);
/* For a source that tells no more than the table's own list of indexes. */
struct declarations *declarations_derive(struct arena *arena, const struct table *table);
/* Adds the indexes that the gateway keeps on those sorted tables, which have declarations. */
void declarations_add_kept(struct arena *arena, const struct catalog *catalog,
			   const struct table_list *tables);

#endif
