/* connectors/mysql/load.h: what the files that write to MySQL share. */
#ifndef CONNECTORS_MYSQL_LOAD_H
#define CONNECTORS_MYSQL_LOAD_H

#include "connectors/common/load.h"
#include "connectors/mysql/connection.h"

/* types.c */
const char *my_spell_type(struct arena *arena, const struct table *table, struct type type);
/* A comment with the type, where the native one alone would read as another. */
const char *my_spell_rest(struct arena *arena, const struct table_column *column, int least_scale);
/* Gives the column the type that such a comment names, if its native type still suits that. */
void my_follow_note(struct table_column *column);
/* Fails for the first value that the column would not hold as it is. */
bool my_check_column(struct load *load, const struct batch *batch, int column, struct error *err);

#endif
