/* connectors/hive/types.c: parses the names of types. */
#include "connectors/hive/types.h"

#include <stdlib.h>
#include <strings.h>

#include "connectors/nosql/declaration.h"
#include "storage/values.h"

#define DEFAULT_PRECISION 10

/* Those that PostgreSQL and Trino do not spell alike, or that have rules of their own. */
static const struct type_name {
	const char *name;
	enum hive_kind kind;
	enum type_id id;
} own_names[] = {
	{ "tinyint", HIVE_TINYINT, TYPE_INT2 },
	{ "float", HIVE_PLAIN, TYPE_FLOAT4 },
	{ "char", HIVE_CHAR, TYPE_TEXT },
	{ "binary", HIVE_PLAIN, TYPE_BYTEA },
	{ "void", HIVE_PLAIN, TYPE_TEXT },
	{ "timestamp with local time zone", HIVE_PLAIN, TYPE_TIMESTAMPTZ },
	{ "array", HIVE_ARRAY, TYPE_JSONB },
	{ "map", HIVE_MAP, TYPE_JSONB },
	{ "struct", HIVE_STRUCT, TYPE_JSONB },
	{ "uniontype", HIVE_UNION, TYPE_JSONB },
};

struct parser {
	struct arena *arena;
	const char *next;
};

static bool accept(struct parser *parser, char c)
{
	parser->next += strspn(parser->next, " ");
	return *parser->next == c && (!c || ++parser->next);
}

/* Up to any of these characters, without spaces around it. */
static const char *take_until(struct parser *parser, const char *stops)
{
	const char *start = parser->next + strspn(parser->next, " ");
	size_t length = strcspn(start, stops);
	parser->next = start + length;
	while (length && start[length - 1] == ' ')
		length--;
	return arena_strndup(parser->arena, start, length);
}

static const char *parse_field_name(struct parser *parser)
{
	bool is_quoted = accept(parser, '`');
	const char *name = take_until(parser, is_quoted ? "`" : ":");
	return (!is_quoted || accept(parser, '`')) && accept(parser, ':') ? name : NULL;
}

static struct hive_type *parse_type(struct parser *parser, int depth);

static bool parse_parts(struct parser *parser, struct hive_type *type, int depth)
{
	if (depth == MAX_NESTING || !accept(parser, '<'))
		return false;
	do {
		const char *name = type->kind == HIVE_STRUCT ? parse_field_name(parser) : "";
		struct hive_type *part = name ? parse_type(parser, depth + 1) : NULL;
		if (!part)
			return false;
		part->name = name;
		LIST_PUSH(parser->arena, &type->parts, part);
	} while (accept(parser, ','));
	if (type->kind == HIVE_ARRAY && !hive_is_nested(type->parts.items[0]))
		type->sql = type_array(type->parts.items[0]->sql);
	int count = type->kind == HIVE_ARRAY ? 1 : type->kind == HIVE_MAP ? 2 : type->parts.count;
	return type->parts.count == count && accept(parser, '>');
}

static bool parse_modifiers(struct parser *parser, const char *name, struct hive_type *type)
{
	if (!accept(parser, '(')) {
		if (type->sql.id == TYPE_NUMERIC)
			type->sql = type_numeric(DEFAULT_PRECISION, 0);
		return true;
	}
	const char *modifiers = take_until(parser, ")");
	if (type->sql.id == TYPE_NUMERIC)
		type->sql = type_from_declaration(
			arena_printf(parser->arena, "%s(%s)", name, modifiers));
	else if (type->sql.id == TYPE_TEXT)
		type->length = strtoul(modifiers, NULL, 10);
	return accept(parser, ')');
}

/* The names that Trino and PostgreSQL share include some that Hive lacks. */
static bool is_hive_type(const struct hive_type *type)
{
	return hive_is_nested(type) || (type->sql.id != TYPE_TIME && type->sql.id < TYPE_UUID);
}

static struct hive_type *parse_type(struct parser *parser, int depth)
{
	const char *name = take_until(parser, "<>(,");
	struct hive_type *type = ARENA_NEW(parser->arena, struct hive_type);
	type->sql = type_from_declaration(name);
	for (const struct type_name *own = own_names; own < own_names + ARRAY_SIZE(own_names);
	     own++)
		if (!strcasecmp(name, own->name))
			*type = (struct hive_type){ own->kind, type_of(own->id) };
	bool ok = hive_is_nested(type) ? parse_parts(parser, type, depth)
				       : parse_modifiers(parser, name, type);
	return ok && type->sql.id && is_hive_type(type) ? type : NULL;
}

const struct hive_type *hive_type_parse(struct arena *arena, const char *column, const char *text,
					struct error *err)
{
	struct parser parser = { arena, text };
	const struct hive_type *type = parse_type(&parser, 0);
	if (type && accept(&parser, '\0'))
		return type;
	error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
		  "column \"%s\" has type %s, which is not supported", column, text);
	return NULL;
}
