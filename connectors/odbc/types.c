/* connectors/odbc/types.c: what a column reads as, by what its driver says of it. */
#include <fnmatch.h>

#include "connectors/odbc/product.h"

#define MAX_VARCHAR 65535
#define MAX_PRECISION 1000
#define MICROSECOND_DIGITS 6

static const struct {
	int number;
	enum type_id type;
	enum type_id if_unsigned; /* where that differs */
	unsigned traits;
} numbered_types[] = {
	{ SQL_BIT, TYPE_BOOL },
	{ SQL_TINYINT, TYPE_INT2 },
	{ SQL_SMALLINT, TYPE_INT2, TYPE_INT4 },
	{ SQL_INTEGER, TYPE_INT4, TYPE_INT8 },
	{ SQL_BIGINT, TYPE_INT8, TYPE_NUMERIC },
	{ SQL_DECIMAL, TYPE_NUMERIC },
	{ SQL_NUMERIC, TYPE_NUMERIC },
	{ SQL_REAL, TYPE_FLOAT4 },
	{ SQL_FLOAT, TYPE_FLOAT8 },
	{ SQL_DOUBLE, TYPE_FLOAT8 },
	{ SQL_CHAR, TYPE_TEXT, .traits = COLUMN_ANY_COLLATION | COLUMN_PADDED },
	{ SQL_WCHAR, TYPE_TEXT, .traits = COLUMN_ANY_COLLATION | COLUMN_PADDED },
	{ SQL_VARCHAR, TYPE_TEXT, .traits = COLUMN_ANY_COLLATION },
	{ SQL_WVARCHAR, TYPE_TEXT, .traits = COLUMN_ANY_COLLATION },
	{ SQL_BINARY, TYPE_BYTEA },
	{ SQL_VARBINARY, TYPE_BYTEA },
	{ SQL_LONGVARBINARY, TYPE_BYTEA },
	{ SQL_DATE, TYPE_DATE },
	{ SQL_TYPE_DATE, TYPE_DATE },
	{ SQL_TIME, TYPE_TIME },
	{ SQL_TYPE_TIME, TYPE_TIME },
	{ SQL_TIMESTAMP, TYPE_TIMESTAMP },
	{ SQL_TYPE_TIMESTAMP, TYPE_TIMESTAMP },
	{ SQL_GUID, TYPE_UUID },
};

static bool map_by_name(const struct odbc_product *product, const char *name,
			struct table_column *out)
{
	for (const struct odbc_named_type *row = product->types; row && row->pattern; row++) {
		if (!fnmatch(row->pattern, name, FNM_CASEFOLD)) {
			*out = (struct table_column){ .type = type_of(row->type),
						      .traits = row->traits };
			return true;
		}
	}
	return false;
}

/* Long text, and all that has no counterpart, reads as text that the source does no work on. */
static void map_by_number(const struct odbc_type *type, struct table_column *out)
{
	*out = (struct table_column){ .type = type_of(TYPE_TEXT), .traits = COLUMN_READ_ONLY };
	for (size_t i = 0; i < ARRAY_SIZE(numbered_types); i++) {
		if (numbered_types[i].number != type->number)
			continue;
		bool widens = numbered_types[i].if_unsigned && strcasestr(type->name, "unsigned");
		out->type =
			type_of(widens ? numbered_types[i].if_unsigned : numbered_types[i].type);
		out->traits = numbered_types[i].traits;
	}
}

void odbc_map_type(const struct odbc_product *product, const struct odbc_type *type,
		   struct table_column *out)
{
	if (!map_by_name(product, type->name, out)) {
		map_by_number(type, out);
		if (product->calls_all_varchar && out->traits == COLUMN_ANY_COLLATION)
			out->traits |= COLUMN_OPAQUE;
	}
	bool is_decimal = type->number == SQL_DECIMAL || type->number == SQL_NUMERIC;
	if (is_decimal && product->false_precision && type->size == product->false_precision)
		out->traits |= COLUMN_READ_ONLY;
	if (out->type.id == TYPE_NUMERIC && is_decimal && !(out->traits & COLUMN_READ_ONLY) &&
	    type->size > 0 && type->size <= MAX_PRECISION && type->decimals >= 0 &&
	    type->decimals <= type->size)
		out->type = type_numeric(type->size, type->decimals);
	if (out->traits == COLUMN_ANY_COLLATION && strcasestr(type->name, "varchar") &&
	    type->size > 0 && type->size <= MAX_VARCHAR && !product->ignores_lengths)
		out->type = type_varchar(type->size);
	if (types_have(TYPES_DATE, out->type) && type->decimals > MICROSECOND_DIGITS)
		out->traits |= COLUMN_READ_ONLY;
}

SQLSMALLINT odbc_form_of(const struct odbc_product *product, struct type type)
{
	if (type_is_float(type) && !product->prints_doubles)
		return SQL_C_DOUBLE;
	if (types_have(TYPES_DATE, type))
		return SQL_C_TYPE_TIMESTAMP;
	return type.id == TYPE_BYTEA ? SQL_C_BINARY : SQL_C_CHAR;
}
