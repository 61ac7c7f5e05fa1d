/*
 * connectors/common/describe.h: the rows in which an SQL source describes its tables, so that one
 * statement can tell all.  Rows come in any order.  A flag is "1" if it is set.
 */
#ifndef CONNECTORS_COMMON_DESCRIBE_H
#define CONNECTORS_COMMON_DESCRIBE_H

#include "connectors/common/driver.h"

#define ROW_WIDTH 16

enum part { PART_TABLE, PART_COLUMN, PART_KEY };

/* Every row starts with these.  ROW_PART is the number of its part. */
enum { ROW_SCHEMA, ROW_TABLE, ROW_PART, ROW_NAME, ROW_POSITION, ROW_DETAILS };

enum {
	TABLE_ROW_IS_VIEW = ROW_DETAILS,
	TABLE_ROW_COMMENT,
	TABLE_ROW_ROWS,
	TABLE_ROW_BYTES,
	TABLE_ROW_TRAITS,
	TABLE_ROW_SQL_NAME /* only from `inspect`: how to write it, unless as schema.table */
};

/* From COLUMN_ROW_OWN on, the values are for the connector's map_column. */
enum {
	COLUMN_ROW_NOT_NULL = ROW_DETAILS,
	COLUMN_ROW_COMMENT,
	COLUMN_ROW_TYPE,
	COLUMN_ROW_COLLATION,
	COLUMN_ROW_OWN
};

/* One key of the index ROW_NAME.  KEY_ROW_COLUMN is NULL unless the key is a whole column. */
enum { KEY_ROW_UNIQUE = ROW_DETAILS, KEY_ROW_COLUMN, KEY_ROW_PRIMARY, KEY_ROW_CLUSTERED };

static inline bool row_flag(const char *value)
{
	return value && *value == '1';
}

/* Adds the tables, sorted by schema and name. */
bool sql_read_tables(struct sql_source *source, struct arena *arena, struct inspection wanted,
		     struct table_list *out, struct error *err);
double row_number(const char *value, double if_null);
/* For `inspect`: adds a row of ROW_WIDTH values, whose details are still NULL. */
const char **row_add(struct arena *arena, struct text_rows *rows, const char *schema,
		     const char *table, enum part part, const char *name, int position);

#endif
