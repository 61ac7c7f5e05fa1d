/* gateway/session/shape.h: what a statement answers with. */
#ifndef GATEWAY_SESSION_SHAPE_H
#define GATEWAY_SESSION_SHAPE_H

#include "planner/bind.h"

/* A query may give rows that have no columns. */
struct result_shape {
	bool has_rows;
	struct result_column_list columns;
	const uint32_t *table_oids; /* if not NULL, they stand for tables that may be gone */
};

/* The OID of the table whose column this is, or 0. */
uint32_t shape_table_oid(const struct result_shape *shape, int column);
/* Adds a column of text. */
void shape_add_text(struct arena *arena, struct result_shape *shape, const char *name);
/* Fails unless a client that was told of the old columns can read the present ones. */
bool check_same_columns(const struct result_column_list *old, const struct result_column_list *now,
			struct error *err);

#endif
