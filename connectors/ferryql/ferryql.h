/* connectors/ferryql/ferryql.h: what the files of this connector share. */
#ifndef CONNECTORS_FERRYQL_FERRYQL_H
#define CONNECTORS_FERRYQL_FERRYQL_H

#include "connectors/postgresql/connection.h"

extern const struct connector ferryql_connector;

/* metadata.c */
bool peer_inspect(struct connection *connection, struct arena *arena,
		  const struct inspection *wanted, struct text_rows *out, struct error *err);
void peer_map_column(struct table_column *column, const char *const *row);
bool peer_read_statistics(struct source *source, struct arena *arena, struct table *table,
			  struct error *err);

#endif
