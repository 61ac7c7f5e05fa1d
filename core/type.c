/* core/type.c: the table of types. */
#include "core/type.h"

#include <string.h>

/* PostgreSQL adds the size of a length word to the modifiers of numeric, varchar and bpchar. */
#define MODIFIER_OFFSET 4

static const struct type_info types[TYPE_COUNT] = {
	[TYPE_NONE] = { "", "-", 0, 0, 0, 'X', false, LAYOUT_BOOL },
	[TYPE_UNKNOWN] = { "unknown", "unknown", 705, 0, -2, 'X', false, LAYOUT_TEXT },
	[TYPE_BOOL] = { "bool", "boolean", 16, 1000, 1, 'B', true, LAYOUT_BOOL },
	[TYPE_INT2] = { "int2", "smallint", 21, 1005, 2, 'N', false, LAYOUT_INT },
	[TYPE_INT4] = { "int4", "integer", 23, 1007, 4, 'N', false, LAYOUT_INT },
	[TYPE_INT8] = { "int8", "bigint", 20, 1016, 8, 'N', false, LAYOUT_INT },
	[TYPE_FLOAT4] = { "float4", "real", 700, 1021, 4, 'N', false, LAYOUT_FLOAT },
	[TYPE_FLOAT8] = { "float8", "double precision", 701, 1022, 8, 'N', true, LAYOUT_FLOAT },
	[TYPE_NUMERIC] = { "numeric", "numeric", 1700, 1231, -1, 'N', false, LAYOUT_INT },
	[TYPE_TEXT] = { "text", "text", 25, 1009, -1, 'S', true, LAYOUT_TEXT },
	[TYPE_VARCHAR] = { "varchar", "character varying", 1043, 1015, -1, 'S', false,
			   LAYOUT_TEXT },
	[TYPE_BPCHAR] = { "bpchar", "character", 1042, 1014, -1, 'S', false, LAYOUT_TEXT },
	[TYPE_NAME] = { "name", "name", 19, 1003, 64, 'S', false, LAYOUT_TEXT },
	[TYPE_CHAR] = { "char", "\"char\"", 18, 1002, 1, 'Z', false, LAYOUT_TEXT },
	[TYPE_BYTEA] = { "bytea", "bytea", 17, 1001, -1, 'U', false, LAYOUT_TEXT },
	[TYPE_DATE] = { "date", "date", 1082, 1182, 4, 'D', false, LAYOUT_INT },
	[TYPE_TIME] = { "time", "time without time zone", 1083, 1183, 8, 'D', false, LAYOUT_INT },
	[TYPE_TIMETZ] = { "timetz", "time with time zone", 1266, 1270, 12, 'D', false,
			  LAYOUT_TEXT },
	[TYPE_TIMESTAMP] = { "timestamp", "timestamp without time zone", 1114, 1115, 8, 'D', false,
			     LAYOUT_INT },
	[TYPE_TIMESTAMPTZ] = { "timestamptz", "timestamp with time zone", 1184, 1185, 8, 'D', true,
			       LAYOUT_INT },
	[TYPE_INTERVAL] = { "interval", "interval", 1186, 1187, 16, 'T', true, LAYOUT_INTERVAL },
	[TYPE_UUID] = { "uuid", "uuid", 2950, 2951, 16, 'U', false, LAYOUT_TEXT },
	[TYPE_JSON] = { "json", "json", 114, 199, -1, 'U', false, LAYOUT_TEXT },
	[TYPE_JSONB] = { "jsonb", "jsonb", 3802, 3807, -1, 'U', false, LAYOUT_TEXT },
	[TYPE_JSONPATH] = { "jsonpath", "jsonpath", 4072, 4073, -1, 'U', false, LAYOUT_TEXT },
	[TYPE_RECORD] = { "record", "record", 2249, 2287, -1, 'P', false, LAYOUT_TEXT },
	[TYPE_VOID] = { "void", "void", 2278, 0, 4, 'P', false, LAYOUT_TEXT },
	[TYPE_OID] = { "oid", "oid", 26, 1028, 4, 'N', true, LAYOUT_INT },
	[TYPE_XID] = { "xid", "xid", 28, 1011, 4, 'U', false, LAYOUT_INT },
	[TYPE_REGCLASS] = { "regclass", "regclass", 2205, 2210, 4, 'N', false, LAYOUT_INT },
	[TYPE_REGTYPE] = { "regtype", "regtype", 2206, 2211, 4, 'N', false, LAYOUT_INT },
	[TYPE_REGPROC] = { "regproc", "regproc", 24, 1008, 4, 'N', false, LAYOUT_INT },
	[TYPE_REGNAMESPACE] = { "regnamespace", "regnamespace", 4089, 4090, 4, 'N', false,
				LAYOUT_INT },
	[TYPE_REGROLE] = { "regrole", "regrole", 4096, 4097, 4, 'N', false, LAYOUT_INT },
	[TYPE_INT2VECTOR] = { "int2vector", "int2vector", 22, 1006, -1, 'A', false, LAYOUT_TEXT },
	[TYPE_OIDVECTOR] = { "oidvector", "oidvector", 30, 1013, -1, 'A', false, LAYOUT_TEXT },
	[TYPE_NODE_TREE] = { "pg_node_tree", "pg_node_tree", 194, 0, -1, 'Z', false, LAYOUT_TEXT },
	[TYPE_ANY] = { "any", "\"any\"", 2276, 0, 4, 'P', false, LAYOUT_TEXT },
	[TYPE_ANYELEMENT] = { "anyelement", "anyelement", 2283, 0, 4, 'P', false, LAYOUT_TEXT },
	[TYPE_ANYNONARRAY] = { "anynonarray", "anynonarray", 2776, 0, 4, 'P', false, LAYOUT_TEXT },
	[TYPE_ANYARRAY] = { "anyarray", "anyarray", 2277, 0, -1, 'P', false, LAYOUT_TEXT },
	[TYPE_ANYCOMPATIBLE] = { "anycompatible", "anycompatible", 5077, 0, 4, 'P', false,
				 LAYOUT_TEXT },
	[TYPE_ANYCOMPATIBLEARRAY] = { "anycompatiblearray", "anycompatiblearray", 5078, 0, -1, 'P',
				      false, LAYOUT_TEXT },
};

const struct type_info *type_info(struct type type)
{
	return &types[type_element(type).id];
}

enum layout type_layout(struct type type)
{
	return type_is_array(type) ? LAYOUT_TEXT : types[type.id].layout;
}

uint32_t type_oid(struct type type)
{
	return type_is_array(type) ? type_info(type)->array_oid : type_info(type)->oid;
}

struct type type_from_oid(uint32_t oid)
{
	for (int id = TYPE_UNKNOWN; oid && id < TYPE_COUNT; id++) {
		if (types[id].oid == oid)
			return type_of(id);
		if (types[id].array_oid == oid)
			return type_array(type_of(id));
	}
	return type_of(TYPE_NONE);
}

struct type type_from_name(const char *name)
{
	for (int id = TYPE_UNKNOWN; id < TYPE_COUNT; id++) {
		if (!strcmp(name, types[id].name))
			return type_of(id);
		if (name[0] == '_' && types[id].array_oid && !strcmp(name + 1, types[id].name))
			return type_array(type_of(id));
	}
	return type_of(TYPE_NONE);
}

/* An interval's modifier has a mask of fields in its upper half, and a precision in its lower. */
static const char *format_interval(struct arena *arena, int32_t modifier)
{
	static const struct {
		int bit;
		const char *name;
	} fields[] = { { 2, "year" },  { 1, "month" },	 { 3, "day" },
		       { 10, "hour" }, { 11, "minute" }, { 12, "second" } };
	int mask = modifier >> 16;
	int precision = modifier & 0xffff;
	const char *first = NULL;
	const char *last = NULL;
	for (size_t i = 0; mask != 0x7fff && i < ARRAY_SIZE(fields); i++)
		if (mask & 1 << fields[i].bit)
			*(first ? &last : &first) = fields[i].name;

	const char *name = "interval";
	if (first)
		name = arena_printf(arena, "%s %s", name, first);
	if (last)
		name = arena_printf(arena, "%s to %s", name, last);
	return precision == 0xffff ? name : arena_printf(arena, "%s(%d)", name, precision);
}

const char *type_format(struct arena *arena, struct type type)
{
	if (type_is_array(type))
		return arena_printf(arena, "%s[]", type_format(arena, type_element(type)));
	const char *name = types[type.id].sql_name;
	if (type.modifier < 0)
		return name;
	if (type.id == TYPE_NUMERIC)
		return arena_printf(arena, "%s(%d,%d)", name, type_precision(type),
				    type_scale(type));
	if (type.id == TYPE_VARCHAR || type.id == TYPE_BPCHAR)
		return arena_printf(arena, "%s(%d)", name, type_length(type));
	if (type.id == TYPE_INTERVAL)
		return format_interval(arena, type.modifier);
	int word = (int)strcspn(name, " ");
	return arena_printf(arena, "%.*s(%d)%s", word, name, type.modifier, name + word);
}

/* The scale takes eleven bits, and may be negative. */
struct type type_numeric(int precision, int scale)
{
	return (struct type){ TYPE_NUMERIC, (precision << 16 | (scale & 0x7ff)) + MODIFIER_OFFSET };
}

struct type type_varchar(int length)
{
	return (struct type){ TYPE_VARCHAR, length + MODIFIER_OFFSET };
}

int type_precision(struct type numeric)
{
	return (numeric.modifier - MODIFIER_OFFSET) >> 16;
}

int type_scale(struct type numeric)
{
	return (((numeric.modifier - MODIFIER_OFFSET) & 0x7ff) ^ 0x400) - 0x400;
}

int type_length(struct type varchar)
{
	return varchar.modifier - MODIFIER_OFFSET;
}

bool type_compares_plainly(struct type type)
{
	return !type_is_array(type) && type.id != TYPE_BPCHAR && type.id != TYPE_TIMETZ &&
	       type.id != TYPE_JSONB && type.id != TYPE_RECORD && type.id != TYPE_INT2VECTOR &&
	       type.id != TYPE_OIDVECTOR;
}
