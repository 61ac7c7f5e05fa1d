/* connectors/mysql/load.h: what the files that write to MySQL share. */
#ifndef CONNECTORS_MYSQL_LOAD_H
#define CONNECTORS_MYSQL_LOAD_H

#include "connectors/common/load.h"
#include "connectors/mysql/connection.h"

/* types.c */
const char *my_spell_type(struct arena *arena, const struct table *table, struct type type);
/* Fails for the first value that the column would not hold as it is. */
bool my_check_column(struct load *load, const struct batch *batch, int column, struct error *err);

#endif
