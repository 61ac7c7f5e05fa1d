/* planner/bind/type_name.c: finds the type that a name and its modifiers mean. */
#include "core/suggest.h"
#include "planner/bind/binder.h"

#define MAX_TEXT_LENGTH 10485760
#define MAX_NUMERIC_DIGITS 1000
#define INTERVAL_ANY_PRECISION 0xffff

struct modifiers {
	int values[2];
	int count;
	int location;
};

static bool modify_numeric(const struct modifiers *given, struct type *type, struct error *err)
{
	int precision = given->values[0], scale = given->values[1];
	if (precision < 1 || precision > MAX_NUMERIC_DIGITS)
		return error_at(err, SQLSTATE_INVALID_PARAMETER_VALUE, given->location,
				"NUMERIC precision %d must be between 1 and %d", precision,
				MAX_NUMERIC_DIGITS);
	if (scale < -MAX_NUMERIC_DIGITS || scale > MAX_NUMERIC_DIGITS)
		return error_at(err, SQLSTATE_INVALID_PARAMETER_VALUE, given->location,
				"NUMERIC scale %d must be between %d and %d", scale,
				-MAX_NUMERIC_DIGITS, MAX_NUMERIC_DIGITS);
	*type = type_numeric(precision, scale);
	return true;
}

static bool modify_text(const struct modifiers *given, struct type *type, struct error *err)
{
	const char *name = type->id == TYPE_VARCHAR ? "varchar" : "char";
	if (given->values[0] < 1)
		return error_at(err, SQLSTATE_INVALID_PARAMETER_VALUE, given->location,
				"length for type %s must be at least 1", name);
	if (given->values[0] > MAX_TEXT_LENGTH)
		return error_at(err, SQLSTATE_INVALID_PARAMETER_VALUE, given->location,
				"length for type %s cannot exceed %d", name, MAX_TEXT_LENGTH);
	type->modifier = type_varchar(given->values[0]).modifier;
	return true;
}

static bool modify_time(const struct modifiers *given, struct type *type, struct error *err)
{
	int precision = given->values[given->count - 1];
	type->modifier = MIN(precision, MAX_SECOND_DIGITS);
	return precision >= 0 || error_at(err, SQLSTATE_INVALID_PARAMETER_VALUE, given->location,
					  "precision %d must not be negative", precision);
}

/* The parser gives a mask of fields, and then perhaps a precision. */
static bool modify_interval(const struct modifiers *given, struct type *type, struct error *err)
{
	type->modifier = INTERVAL_ANY_PRECISION;
	if (given->count == 2 && !modify_time(given, type, err))
		return false;
	type->modifier |= (given->values[0] & 0x7fff) << 16;
	return true;
}

static const struct {
	bool (*apply)(const struct modifiers *given, struct type *type, struct error *err);
	size_t max_count;
} modifiers_of[TYPE_COUNT] = {
	[TYPE_NUMERIC] = { modify_numeric, 2 },	 [TYPE_VARCHAR] = { modify_text, 1 },
	[TYPE_BPCHAR] = { modify_text, 1 },	 [TYPE_TIME] = { modify_time, 1 },
	[TYPE_TIMETZ] = { modify_time, 1 },	 [TYPE_TIMESTAMP] = { modify_time, 1 },
	[TYPE_TIMESTAMPTZ] = { modify_time, 1 }, [TYPE_INTERVAL] = { modify_interval, 2 },
};

static bool modify(const PgQuery__TypeName *name, struct type *element, struct error *err)
{
	struct modifiers given = { .count = (int)name->n_typmods, .location = name->location };
	if (!modifiers_of[element->id].apply)
		return error_at(err, SQLSTATE_SYNTAX_ERROR, name->location,
				"type modifier is not allowed for type \"%s\"",
				type_info(*element)->name);
	bool valid = name->n_typmods <= modifiers_of[element->id].max_count;
	for (int i = 0; valid && i < given.count; i++)
		valid = node_is_integer(name->typmods[i], &given.values[i]);
	if (!valid)
		return error_at(err, SQLSTATE_INVALID_PARAMETER_VALUE, name->location,
				"invalid type modifier");
	return modifiers_of[element->id].apply(&given, element, err);
}

/* Presto's names, and the domains of information_schema. */
static struct type type_from_alias(const char *name)
{
	static const struct {
		const char *name;
		enum type_id id;
	} aliases[] = {
		{ "double", TYPE_FLOAT8 },	    { "tinyint", TYPE_INT2 },
		{ "varbinary", TYPE_BYTEA },	    { "sql_identifier", TYPE_NAME },
		{ "character_data", TYPE_VARCHAR }, { "yes_or_no", TYPE_VARCHAR },
		{ "cardinal_number", TYPE_INT4 },
	};
	for (size_t i = 0; i < ARRAY_SIZE(aliases); i++)
		if (!strcmp(name, aliases[i].name))
			return type_of(aliases[i].id);
	return type_from_name(name);
}

static bool fail_no_type(struct arena *arena, const PgQuery__TypeName *name, struct error *err)
{
	struct suggestion suggestion = { .typed = nodes_last_name(NODES(name, names)) };
	for (int id = TYPE_BOOL; id < TYPE_RECORD; id++)
		suggestion_offer(&suggestion, type_info(type_of(id))->sql_name);
	error_at(err, SQLSTATE_UNDEFINED_OBJECT, name->location, "type \"%s\" does not exist",
		 nodes_dotted(arena, NODES(name, names)));
	if (suggestion.best)
		error_hint(err, "Perhaps you meant %s.", suggestion.best);
	return refuse_absent("type", suggestion.typed, name->location, err);
}

bool bind_type_name(struct arena *arena, const PgQuery__TypeName *name, struct type *out,
		    struct error *err)
{
	struct type named = type_from_alias(nodes_last_name(NODES(name, names)));
	struct type element = type_element(named);
	bool is_array = name->n_array_bounds || type_is_array(named);
	if (element.id == TYPE_NONE || element.id >= TYPE_ANY || !is_built_in(NODES(name, names)) ||
	    (is_array && !type_info(element)->array_oid))
		return fail_no_type(arena, name, err);
	if (name->n_typmods && !modify(name, &element, err))
		return false;
	*out = is_array ? type_array(element) : element;
	return true;
}
