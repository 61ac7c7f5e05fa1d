/* connectors/sqlite/dialect.h: the SQL of SQLite.  Any statement may have parameters. */
#ifndef CONNECTORS_SQLITE_DIALECT_H
#define CONNECTORS_SQLITE_DIALECT_H

#include "pushdown/sql.h"

extern const struct dialect sqlite_dialect;

#endif
