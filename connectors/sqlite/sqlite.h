/* connectors/sqlite/sqlite.h: the connector for SQLite files. */
#ifndef CONNECTORS_SQLITE_SQLITE_H
#define CONNECTORS_SQLITE_SQLITE_H

#include "catalog/connector.h"

extern const struct connector sqlite_connector;

#endif
