/* connectors/mysql/mysql.h: the connector for MySQL 8 and MariaDB. */
#ifndef CONNECTORS_MYSQL_MYSQL_H
#define CONNECTORS_MYSQL_MYSQL_H

#include "catalog/connector.h"

extern const struct connector mysql_connector;

#endif
