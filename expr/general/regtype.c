/* expr/general/regtype.c: the forms of regtype, an oid that reads and prints as a type's name. */
#include <ctype.h>

#include "core/scan.h"
#include "expr/codec.h"

/* The name in lower case, without its modifiers, brackets and schema, or blanks around it. */
static const char *bare_type_name(struct arena *arena, const char *name)
{
	static const char schema[] = "pg_catalog.";
	char *bare = arena_zalloc(arena, strlen(name) + 1), *end = bare;
	for (bool inside = false; *name && *name != '['; name++) {
		inside |= *name == '(';
		if (!inside && (*name != ' ' || (end > bare && end[-1] != ' ')))
			*end++ = (char)tolower((uint8_t)*name);
		inside &= *name != ')';
	}
	if (end > bare && end[-1] == ' ')
		end[-1] = '\0';
	return strncmp(bare, schema, strlen(schema)) != 0 ? bare : bare + strlen(schema);
}

static struct type type_from_spelling(struct arena *arena, const char *name)
{
	static const char *const keywords[][2] = {
		{ "int", "int4" },     { "decimal", "numeric" }, { "dec", "numeric" },
		{ "float", "float8" }, { "char", "bpchar" },	 { "character", "bpchar" },
	};
	const char *bare = bare_type_name(arena, name);
	for (size_t i = 0; i < ARRAY_SIZE(keywords); i++)
		if (!strcmp(bare, keywords[i][0]))
			bare = keywords[i][1];
	struct type type = type_from_name(bare);
	for (int id = TYPE_UNKNOWN; id < TYPE_COUNT && type.id == TYPE_NONE; id++)
		if (!strcmp(bare, type_format(arena, type_of(id))))
			type = type_of(id);
	return type.id != TYPE_NONE && strchr(name, '[') ? type_array(type) : type;
}

static bool parse_regtype(const struct codec_context *context, const char *data, size_t length,
			  struct value *out, struct error *err)
{
	if (length && scan_is_digit(*data))
		return oid_codec.parse(context, data, length, out, err);
	const char *name = arena_strndup(context->arena, data, length);
	struct type type = type_from_spelling(context->arena, name);
	*out = (struct value){ .integer = type_oid(type) };
	return out->integer ||
	       error_set(err, SQLSTATE_UNDEFINED_OBJECT, "type \"%s\" does not exist", name);
}

static void print_regtype(const struct codec_context *context, const struct value *value,
			  struct buffer *out)
{
	struct type type = type_from_oid((uint32_t)value->integer);
	if (type.id == TYPE_NONE && value->integer)
		buffer_put_int(out, value->integer);
	else
		buffer_puts(out, type_format(context->arena, type));
}

static bool receive_regtype(const struct codec_context *context, const char *data, size_t length,
			    struct value *out, struct error *err)
{
	return oid_codec.receive(context, data, length, out, err);
}

static void send_regtype(const struct codec_context *context, const struct value *value,
			 struct buffer *out)
{
	oid_codec.send(context, value, out);
}

const struct codec regtype_codec = { parse_regtype, print_regtype, receive_regtype, send_regtype };
