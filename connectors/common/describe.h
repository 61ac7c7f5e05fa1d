/*
 * connectors/common/describe.h: the rows in which an SQL source describes its tables, so that one
 * statement can tell all.  Rows come in any order.  A flag is "1" if it is set.
 */
#ifndef CONNECTORS_COMMON_DESCRIBE_H
#define CONNECTORS_COMMON_DESCRIBE_H

#include "connectors/common/driver.h"

/* Every row starts with these.  ROW_PART is 0 for a table, 1 for a column and 2 for a key. */
enum { ROW_SCHEMA, ROW_TABLE, ROW_PART, ROW_NAME, ROW_POSITION, ROW_DETAILS };

enum {
	TABLE_ROW_IS_VIEW = ROW_DETAILS,
	TABLE_ROW_COMMENT,
	TABLE_ROW_ROWS,
	TABLE_ROW_BYTES,
	TABLE_ROW_TRAITS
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

double row_number(const char *value, double if_null);

#endif
