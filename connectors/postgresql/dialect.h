/*
 * connectors/postgresql/dialect.h: the SQL of PostgreSQL.  It counts on a connection in UTF-8 and
 * UTC, with the ISO date style, PostgreSQL's interval style, and only pg_catalog on its path.
 * Every result column has the binary form of the type that the request gives it.
 */
#ifndef CONNECTORS_POSTGRESQL_DIALECT_H
#define CONNECTORS_POSTGRESQL_DIALECT_H

#include "pushdown/sql.h"

extern const struct dialect postgresql_dialect;

#endif
