/* connectors/odbc/product.h: what is known of the products behind ODBC drivers. */
#ifndef CONNECTORS_ODBC_PRODUCT_H
#define CONNECTORS_ODBC_PRODUCT_H

#include <sql.h>
#include <sqlext.h>

#include "connectors/common/describe.h"
#include "pushdown/dialect.h"

#define ODBC_NAME_SIZE 256
/* A timestamptz that the source must first bring to UTC. */
#define ODBC_ZONED COLUMN_PRIVATE

/* A type that is known by its name, whatever the driver's number for it says. */
struct odbc_named_type {
	const char *pattern; /* for fnmatch, in any case */
	enum type_id type;
	unsigned traits;
};

struct odbc_product {
	const char *pattern; /* of the driver's SQL_DBMS_NAME */
	const struct dialect *dialect;
	const struct odbc_named_type *types; /* ends with a row of zeros; or NULL */
	const char *setup;		     /* a statement for each new connection, or NULL */
	unsigned snapshot_level;	     /* the isolation that gives one, or 0 */
	int false_precision;		     /* what it gives a decimal that has none, or 0 */
	bool calls_all_varchar; /* even an enum or json: only those in `types` are text */
	bool speaks_utf8;	/* its wide characters are not UTF-16 */
	bool prints_doubles;	/* it would turn other values in their column into 0 */
	bool ignores_lengths;	/* a value may be longer than its column's type */
	bool may_lack_comments;
};

enum odbc_text_form { TEXT_BY_PRODUCT, TEXT_UTF8, TEXT_UTF16 };

/* dialects.c.  A product that is not known gets the cautious one. */
const struct odbc_product *odbc_find_product(const char *name);

/* types.c */
struct odbc_type {
	const char *name;
	int number; /* SQL_INTEGER, ... */
	int size;
	int decimals; /* -1 if it has none */
};

/* Sets the column's type and traits. */
void odbc_map_type(const struct odbc_product *product, const struct odbc_type *type,
		   struct table_column *out);
/* The form in which values of the type are asked for: SQL_C_CHAR, ... */
SQLSMALLINT odbc_form_of(const struct odbc_product *product, struct type type);

/* In a column's row of describe.h, the type that odbc_map_type gave. */
enum { ODBC_ROW_TYPE_ID = COLUMN_ROW_OWN, ODBC_ROW_MODIFIER, ODBC_ROW_TRAITS };

#endif
