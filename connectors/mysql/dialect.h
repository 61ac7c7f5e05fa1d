/*
 * connectors/mysql/dialect.h: the SQL of MySQL and of MariaDB.  It counts on a connection in
 * utf8mb4 and UTC, with an empty sql_mode and a max_sort_length of at least 1,024.  MariaDB also
 * needs subquery_cache off, since that cache takes 'a' and 'A' for the same argument, and
 * outer_join_with_cache off, since a nested outer join that runs out of buffers loses conditions.
 */
#ifndef CONNECTORS_MYSQL_DIALECT_H
#define CONNECTORS_MYSQL_DIALECT_H

#include "pushdown/sql.h"

extern const struct dialect mysql_dialect;

#endif
