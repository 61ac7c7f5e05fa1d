/* connectors/system/object_names.c: regclass and its kin, which print an OID as a name. */
#include "connectors/system/definition.h"
#include "connectors/system/functions.h"
#include "connectors/system/routines.h"
#include "expr/string/identifier.h"

#define MAX_NAME_PARTS 3

/* Fills the parts from the last one back. */
bool parse_table_name(struct arena *arena, const char *text, struct table_name *out,
		      struct error *err)
{
	*out = (struct table_name){ 0 };
	for (int count = 0; count < MAX_NAME_PARTS; count++, text++) {
		struct identifier part;
		part.text = take_identifier(arena, &text, &part.quoted);
		*out = (struct table_name){ out->schema, out->table, part };
		if (part.text && !*text)
			return true;
		if (!part.text || *text != '.')
			break;
	}
	return error_set(err, SQLSTATE_INVALID_NAME, "invalid name syntax");
}

static struct object_list schemas_named(struct browser *browser, const char *name)
{
	return browser_schemas(browser, &(struct string_list){ &name, 1 });
}

static const struct object *find_index(struct browser *browser, const struct object *schema,
				       const char *name)
{
	struct table_list tables = browser_tables(browser, schema);
	LIST_EACH(listed, &tables) {
		const struct table *table =
			browser_table(browser, schema, (*listed)->name, BROWSE_INDEXES);
		if (table && browser_index(browser, table, name))
			return object_named(object_named(schema, OBJECT_TABLE, table->name),
					    OBJECT_INDEX, name);
	}
	return NULL;
}

/* An exact name is looked up in what a listing has just read, which needs no statistics. */
const struct object *find_relation(struct browser *browser, struct arena *arena, const char *text,
				   struct error *err)
{
	struct table_name name;
	if (!parse_table_name(arena, text, &name, err))
		return NULL;
	struct object_list places = { 0 };
	if (!name.catalog.text)
		places = name.schema.text ? schemas_named(browser, name.schema.text)
					  : *browser_path(browser);
	LIST_EACH(schema, &places)
		if (browser_table(browser, *schema, name.table.text, BROWSE_LISTED))
			return object_named(*schema, OBJECT_TABLE, name.table.text);
	const struct table *table = names_find_table(&browser->scope, arena, &name, err);
	if (table)
		return object_of_table(table->catalog->name, table->schema, table->name);
	const struct object *index = NULL;
	for (int i = 0; !index && i < places.count; i++)
		index = find_index(browser, places.items[i], name.table.text);
	return index;
}

const struct object *find_schema(struct browser *browser, const char *name, struct error *err)
{
	struct object_list found = schemas_named(browser, name);
	if (!found.count)
		error_set(err, SQLSTATE_INVALID_SCHEMA_NAME, "schema \"%s\" does not exist", name);
	return found.count ? found.items[0] : NULL;
}

const struct object *find_role(struct browser *browser, const char *name, struct error *err)
{
	const struct policy *policy = browser->scope.policy;
	bool known = !strcmp(name, browser->scope.user) || !strcmp(name, OWNER_NAME);
	if (policy && !browser->rights)
		LIST_EACH(rights, &policy->users)
			known |= !strcmp(name, rights->user);
	if (!known)
		error_set(err, SQLSTATE_UNDEFINED_OBJECT, "role \"%s\" does not exist", name);
	return known ? object_named(NULL, OBJECT_ROLE, name) : NULL;
}

static uint32_t find_routine(struct browser *browser, const char *name, struct error *err)
{
	uint32_t oid = 0;
	LIST_EACH(routine, routines_all(browser)) {
		if (strcmp(routine->name, name) != 0)
			continue;
		if (oid)
			return error_set(err, SQLSTATE_AMBIGUOUS_FUNCTION,
					 "more than one function named \"%s\"", name);
		oid = routine->oid;
	}
	if (!oid)
		error_set(err, SQLSTATE_UNDEFINED_FUNCTION, "function \"%s\" does not exist", name);
	return oid;
}

/* 0 after an error. */
static uint32_t find_oid(struct browser *browser, int type, const char *text, struct error *err)
{
	struct table_name name;
	const struct object *object;
	if (type == TYPE_REGCLASS)
		object = find_relation(browser, browser->arena, text, err);
	else if (!parse_table_name(browser->arena, text, &name, err))
		return 0;
	else if (type == TYPE_REGPROC)
		return find_routine(browser, name.table.text, err);
	else if (name.schema.text)
		return error_set(err, SQLSTATE_INVALID_NAME, "invalid name syntax");
	else
		object = (type == TYPE_REGROLE ? find_role : find_schema)(browser, name.table.text,
									  err);
	return object ? object->oid : 0;
}

static bool parse_name(const struct codec_context *context, const char *data, size_t length,
		       struct value *out, struct error *err)
{
	struct arena scratch = { .budget = context->arena->budget };
	const char *text = arena_strndup(&scratch, data, length);
	bool ok = true;
	*out = as_int(0);
	if (length && strspn(text, "0123456789") == length)
		ok = oid_codec.parse(context, data, length, out, err);
	else if (strcmp(text, "-") != 0)
		ok = (out->integer = find_oid(browser_open(&scratch, context->env),
					      context->type.id, text, err));
	arena_release(&scratch);
	return ok;
}

/* False if the OID names nothing that the user may know of. */
static bool put_object(struct browser *browser, int type, int64_t oid, struct buffer *out)
{
	if (type == TYPE_REGPROC) {
		const struct routine *routine = routine_by_oid(browser, oid);
		if (routine)
			put_name(out, routine->name);
		return routine;
	}
	const struct object *object =
		type == TYPE_REGCLASS
			? browser_relation(browser, oid)
			: browser_object(browser, oid,
					 type == TYPE_REGROLE ? OBJECT_ROLE : OBJECT_SCHEMA);
	if (object && type == TYPE_REGCLASS)
		put_relation(out, browser, object);
	else if (object)
		put_name(out, type == TYPE_REGROLE
				      ? object->name
				      : browser_schema_name(browser, browser->arena, object));
	return object;
}

/* NULL outside a statement, where there are only numbers. */
static struct browser *open_if_possible(struct arena *arena, const struct expr_env *env)
{
	return env->session ? browser_open(arena, env) : NULL;
}

static void put_oid(struct browser *browser, int type, int64_t oid, struct buffer *out)
{
	if (!oid)
		buffer_putc(out, '-');
	else if (!browser || !put_object(browser, type, oid, out))
		buffer_put_int(out, oid);
}

static void print_name(const struct codec_context *context, const struct value *value,
		       struct buffer *out)
{
	struct arena scratch = { 0 };
	put_oid(open_if_possible(&scratch, context->env), context->type.id, value->integer, out);
	arena_release(&scratch);
}

static bool print_names(const struct codec_context *context, const struct vector *vector,
			size_t count, struct buffer *bytes, uint32_t *ends)
{
	struct browser *browser = open_if_possible(context->arena, context->env);
	for (size_t i = 0; i < count; i++) {
		if (!vector_is_null(vector, i))
			put_oid(browser, context->type.id, ((const int64_t *)vector->values)[i],
				bytes);
		ends[i] = (uint32_t)bytes->length;
	}
	return true;
}

static bool receive_oid(const struct codec_context *context, const char *data, size_t length,
			struct value *out, struct error *err)
{
	return oid_codec.receive(context, data, length, out, err);
}

static void send_oid(const struct codec_context *context, const struct value *value,
		     struct buffer *out)
{
	oid_codec.send(context, value, out);
}

const struct codec object_name_codec = { parse_name, print_name, receive_oid, send_oid,
					 .print_all = print_names };
