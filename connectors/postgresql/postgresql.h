/* connectors/postgresql/postgresql.h: the connector for PostgreSQL 12 and later. */
#ifndef CONNECTORS_POSTGRESQL_POSTGRESQL_H
#define CONNECTORS_POSTGRESQL_POSTGRESQL_H

#include "catalog/connector.h"

extern const struct connector postgresql_connector;

#endif
