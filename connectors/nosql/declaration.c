/* connectors/nosql/declaration.c: reads the names of types, and checks time formats. */
#include "connectors/nosql/declaration.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define MAX_TYPE_NAME 40
#define PATTERN_LETTERS "yuYMdHhmsSaEZXxz"

/* Lower case, without what is in brackets. */
static void plain_name(const char *declared, char name[MAX_TYPE_NAME])
{
	size_t length = 0;
	for (int depth = 0; *declared && length < MAX_TYPE_NAME - 1; declared++) {
		depth += *declared == '(' || *declared == '<';
		if (!depth && (*declared != ' ' || (length && name[length - 1] != ' ')))
			name[length++] = (char)tolower((unsigned char)*declared);
		depth -= *declared == ')' || *declared == '>';
	}
	name[length - (length && name[length - 1] == ' ')] = '\0';
}

struct type type_from_declaration(const char *declared)
{
	static const struct {
		uint8_t id;
		const char *names[6];
	} known[] = {
		{ TYPE_BOOL, { "boolean", "bool" } },
		{ TYPE_INT2, { "tinyint", "smallint", "int2" } },
		{ TYPE_INT4, { "integer", "int", "int4" } },
		{ TYPE_INT8, { "bigint", "int8" } },
		{ TYPE_FLOAT4, { "real", "float4" } },
		{ TYPE_FLOAT8, { "double", "double precision", "float8" } },
		{ TYPE_NUMERIC, { "decimal", "numeric" } },
		{ TYPE_TEXT, { "varchar", "char", "text", "string", "objectid" } },
		{ TYPE_BYTEA, { "varbinary", "bytea" } },
		{ TYPE_DATE, { "date" } },
		{ TYPE_TIME, { "time" } },
		{ TYPE_TIMESTAMP, { "timestamp", "timestamp without time zone" } },
		{ TYPE_TIMESTAMPTZ, { "timestamp with time zone", "timestamptz" } },
		{ TYPE_UUID, { "uuid" } },
		{ TYPE_JSONB, { "json", "jsonb", "array", "map", "row" } },
	};
	char name[MAX_TYPE_NAME];
	plain_name(declared, name);
	struct type type = type_of(TYPE_NONE);
	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		for (const char *const *each = known[i].names; *each; each++)
			if (!strcmp(name, *each))
				type = type_of(known[i].id);
	const char *bracket = strchr(declared, '(');
	if (type.id != TYPE_NUMERIC || !bracket)
		return type;
	char *rest;
	long precision = strtol(bracket + 1, &rest, 10);
	long scale = *rest == ',' ? strtol(rest + 1, NULL, 10) : 0;
	bool valid = precision > 0 && precision <= 1000 && scale >= 0 && scale <= precision;
	return valid ? type_numeric((int)precision, (int)scale) : type_of(TYPE_NONE);
}

bool time_format_is_valid(const char *format)
{
	bool quoted = false;
	for (const char *c = format; *c; c++) {
		quoted ^= *c == '\'';
		if (!quoted && isalpha((unsigned char)*c) && !strchr(PATTERN_LETTERS, *c))
			return false;
	}
	return *format && !quoted;
}
