/* connectors/system/server_functions.c: what clients ask of a server as they connect. */
#include <ctype.h>
#include <math.h>
#include <pg_query/pg_query.pb-c.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "connectors/system/functions.h"
#include "connectors/system/registry.h"
#include "expr/string/identifier.h"

#define UTF8_ENCODING 6
#define KIBI 1024
/* A size is given in the largest unit that leaves it at least this. */
#define LEAST_UNITS 10

int64_t system_start_time;

SCALAR(server_encoding)
{
	return give_string(call, "UTF8", result);
}

SCALAR(encoding_name)
{
	return give_string(call, args[0].integer == UTF8_ENCODING ? "UTF8" : "", result);
}

SCALAR(encoding_number)
{
	const char *name = text_to_string(call->arena, &args[0].text);
	result->integer = strcasecmp(name, "UTF8") != 0 ? -1 : UTF8_ENCODING;
	return true;
}

SCALAR(start_time)
{
	result->integer = system_start_time;
	return true;
}

/* Rises with time, for clients that only compare it with the last one that they saw. */
SCALAR(transaction_id)
{
	result->integer = call->env->transaction_time / 1000000;
	return true;
}

static const char *const units[] = { "kB", "MB", "GB", "TB", "PB" };

SCALAR(size_in_bytes)
{
	const char *text = text_to_string(call->arena, &args[0].text);
	char *end, unit[8] = "bytes", more;
	long double size = strtold(text, &end);
	bool valid = end > text && isfinite(size) && sscanf(end, "%7s %c", unit, &more) < 2;
	bool known = !strcasecmp(unit, "bytes");
	for (size_t i = 0; !known && i < ARRAY_SIZE(units); i++) {
		size *= KIBI;
		known = !strcasecmp(unit, units[i]);
	}
	if (!valid || !known)
		return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "invalid size: \"%s\"",
				 text);
	if (fabsl(roundl(size)) > INT64_MAX)
		return error_set(err, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE, "bigint out of range");
	result->integer = llroundl(size);
	return true;
}

SCALAR(pretty_size)
{
	double exact = call->args[0].type.id == TYPE_NUMERIC ? numeric_to_double(&args[0].numeric)
							     : (double)args[0].integer;
	if (!(fabs(exact) >= LEAST_UNITS * KIBI))
		return give_string(call, arena_printf(call->arena, "%.15g bytes", exact), result);
	size_t unit = 0;
	double size = exact / KIBI;
	for (; unit + 1 < ARRAY_SIZE(units) && fabs(round(size)) >= LEAST_UNITS * KIBI; unit++)
		size /= KIBI;
	return give_string(call, arena_printf(call->arena, "%.0f %s", round(size), units[unit]),
			   result);
}

/* The parser has a token for each keyword, named after it, some with _P at the end. */
static void *open_keywords(struct call *call, const struct value *args, struct error *err)
{
	static const char *const categories[] = { NULL, "Uunreserved",
						  "Cunreserved (cannot be function or type name)",
						  "Treserved (can be function or type name)",
						  "Rreserved" };
	const ProtobufCEnumDescriptor *tokens = &pg_query__token__descriptor;
	struct row_set *set = row_set_new(call);
	for (unsigned i = 0; i < tokens->n_values; i++) {
		char *word = arena_strdup(call->arena, tokens->values[i].name);
		size_t length = strlen(word);
		for (char *c = word; *c; c++)
			*c = (char)tolower((uint8_t)*c);
		if (length > 2 && !strcmp(word + length - 2, "_p"))
			word[length -= 2] = 0;
		const char *category = categories[keyword_category(word, length)];
		if (category)
			ROW_SET_ADD(set, as_text(word), as_letter(*category),
				    as_text(category + 1));
	}
	return set;
}

static const struct set_function keywords = { open_keywords,
					      row_set_next,
					      { "word", "catcode", "catdesc" },
					      { TYPE_TEXT, TYPE_CHAR, TYPE_TEXT } };

SCALAR(temporary_schema)
{
	if (system_host->scope(call->env->session, call->arena).catalogs->temporary)
		result->integer = object_of_schema(TEMPORARY_CATALOG, DEFAULT_SCHEMA)->oid;
	else
		result->integer = 0;
	return true;
}

static const struct function rows[] = {
	{ "getdatabaseencoding", TYPE_NAME, { 0 }, FUNCTION_STABLE, .scalar = server_encoding },
	{ "pg_encoding_to_char",
	  TYPE_NAME,
	  { TYPE_INT4 },
	  FUNCTION_STABLE,
	  .scalar = encoding_name },
	{ "pg_char_to_encoding",
	  TYPE_INT4,
	  { TYPE_NAME },
	  FUNCTION_STABLE,
	  .scalar = encoding_number },
	{ "pg_postmaster_start_time",
	  TYPE_TIMESTAMPTZ,
	  { 0 },
	  FUNCTION_STABLE,
	  .scalar = start_time },
	{ "pg_size_bytes", TYPE_INT8, { TYPE_TEXT }, FUNCTION_RAISES, .scalar = size_in_bytes },
	{ "pg_size_pretty", TYPE_TEXT, { TYPE_INT8 }, 0, .scalar = pretty_size },
	{ "pg_size_pretty", TYPE_TEXT, { TYPE_NUMERIC }, 0, .scalar = pretty_size },
	{ "pg_get_keywords", TYPE_RECORD, { 0 }, FUNCTION_STABLE, .set = &keywords },
	{ "txid_current", TYPE_INT8, { 0 }, FUNCTION_STABLE, .scalar = transaction_id },
	/* Any row of a catalog may have changed since a client last looked. */
	{ "age", TYPE_INT4, { TYPE_XID }, FUNCTION_STABLE, .scalar = give_zero },
	/* The gateway keeps no log or locks, and shows no other session's temporary schema. */
	{ "pg_database_size", TYPE_INT8, { TYPE_NAME }, LOOKS_UP, .scalar = give_null },
	{ "pg_database_size", TYPE_INT8, { TYPE_OID }, LOOKS_UP, .scalar = give_null },
	{ "pg_tablespace_size", TYPE_INT8, { TYPE_OID }, LOOKS_UP, .scalar = give_null },
	{ "pg_tablespace_location", TYPE_TEXT, { TYPE_OID }, FUNCTION_STABLE, .scalar = give_zero },
	{ "pg_is_in_recovery", TYPE_BOOL, { 0 }, FUNCTION_STABLE, .scalar = give_zero },
	{ "pg_advisory_unlock_all", TYPE_VOID, { 0 }, FUNCTION_VOLATILE, .scalar = give_zero },
	{ "pg_my_temp_schema", TYPE_OID, { 0 }, LOOKS_UP, .scalar = temporary_schema },
	{ "pg_is_other_temp_schema",
	  TYPE_BOOL,
	  { TYPE_OID },
	  FUNCTION_STABLE,
	  .scalar = give_zero },
};

FUNCTION_TABLE(server_functions, "The server", rows);
