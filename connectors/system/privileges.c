/*
 * connectors/system/privileges.c: has_table_privilege and its kin.  Each takes a user, which may be
 * left out, an object by name or OID, and a list of privileges, of which the user must have one.
 */
#include "connectors/system/functions.h"
#include "core/scan.h"

#define GRANT_OPTION " WITH GRANT OPTION"

/* A call's arguments, read from the left. */
struct inquiry {
	struct call *call;
	struct browser *browser;
	const struct value *args;
	int next;
	const char *user;
	const struct rights *rights;
	const struct object *object; /* NULL for an OID that names nothing */
};

static bool next_is_name(const struct inquiry *inquiry)
{
	return type_is_text(inquiry->call->args[inquiry->next].type);
}

static const char *take_text(struct inquiry *inquiry)
{
	return text_to_string(inquiry->call->arena, &inquiry->args[inquiry->next++].text);
}

static const struct object *find_database(struct browser *browser, const char *name,
					  struct error *err)
{
	if (!strcmp(name, DEFAULT_DATABASE) || names_find_catalog(&browser->scope, name, err))
		return object_named(NULL, OBJECT_CATALOG, name);
	error_set(err, SQLSTATE_INVALID_CATALOG_NAME, "database \"%s\" does not exist", name);
	return NULL;
}

static bool take_object(struct inquiry *inquiry, enum object_kind kind, struct error *err)
{
	struct browser *browser = inquiry->browser;
	if (!next_is_name(inquiry)) {
		int64_t oid = inquiry->args[inquiry->next++].integer;
		inquiry->object = kind == OBJECT_TABLE ? browser_relation(browser, oid)
						       : browser_object(browser, oid, kind);
		return true;
	}
	const char *name = take_text(inquiry);
	if (kind == OBJECT_TABLE)
		inquiry->object = find_relation(browser, inquiry->call->arena, name, err);
	else if (kind == OBJECT_SCHEMA)
		inquiry->object = find_schema(browser, name, err);
	else
		inquiry->object =
			(kind == OBJECT_ROLE ? find_role : find_database)(browser, name, err);
	return inquiry->object;
}

/* `count` is the number of arguments without a user.  Reads up to the object. */
static bool inquire(struct inquiry *inquiry, struct call *call, const struct value *args, int count,
		    enum object_kind kind, struct error *err)
{
	struct browser *browser = call_browser(call);
	*inquiry = (struct inquiry){ call, browser, args, .user = browser->scope.user };
	if (call->arg_count > count) {
		if (!take_object(inquiry, OBJECT_ROLE, err))
			return false;
		inquiry->user = inquiry->object ? inquiry->object->name : "";
	}
	inquiry->rights = rights_of(browser->scope.policy, inquiry->user);
	return take_object(inquiry, kind, err);
}

/* Lists of privileges have a comma on both sides of each. */
static bool is_among(const char *list, struct arena *arena, const char *name, size_t length)
{
	return strcasestr(list, arena_printf(arena, ",%.*s,", (int)length, name));
}

static bool answer(struct inquiry *inquiry, const char *known, const char *held,
		   struct value *result, struct error *err)
{
	struct arena *arena = inquiry->call->arena;
	for (char *rest = arena_strdup(arena, take_text(inquiry)); rest;) {
		const char *name = strsep(&rest, ","), *end = name + strlen(name);
		scan_trim(&name, &end);
		const char *option = strcasestr(name, GRANT_OPTION);
		bool has_option = option && option + strlen(GRANT_OPTION) == end;
		if (!is_among(known, arena, name, (has_option ? option : end) - name))
			return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
					 "unrecognized privilege type: \"%.*s\"", (int)(end - name),
					 name);
		result->boolean |= is_among(held, arena, name, end - name);
	}
	result->null = !inquiry->object;
	return true;
}

#define COLUMN_PRIVILEGES ",SELECT,INSERT,UPDATE,REFERENCES,"

/* What the user has been granted, or else a view of the user's own. */
static bool covers(const struct inquiry *inquiry, enum right right)
{
	if (!inquiry->object)
		return false;
	if (rights_cover(inquiry->rights, right, object_name_of(inquiry->object)))
		return true;
	const struct table *table =
		browser_table_of(inquiry->browser, inquiry->object, BROWSE_LISTED);
	return table && rights_own(inquiry->rights, table);
}

static bool shows(const struct inquiry *inquiry)
{
	return inquiry->object && (rights_show(inquiry->rights, object_name_of(inquiry->object)) ||
				   covers(inquiry, RIGHT_SELECT));
}

static bool may_write(const struct inquiry *inquiry, enum right right)
{
	if (!inquiry->object)
		return false;
	struct object_name name = object_name_of(inquiry->object);
	const struct catalog *catalog =
		catalog_set_find(inquiry->browser->scope.catalogs, name.catalog);
	return catalog && catalog->allows_writes && rights_cover(inquiry->rights, right, name);
}

static const char *table_privileges(const struct inquiry *inquiry, bool selects)
{
	bool inserts = may_write(inquiry, RIGHT_INSERT), deletes = may_write(inquiry, RIGHT_DELETE);
	return arena_printf(inquiry->browser->arena, ",%s%s%s%s", selects ? "SELECT," : "",
			    inserts ? "INSERT," : "", deletes ? "DELETE,TRUNCATE," : "",
			    inserts && deletes ? "UPDATE," : "");
}

SCALAR(on_table)
{
	struct inquiry inquiry;
	return inquire(&inquiry, call, args, 2, OBJECT_TABLE, err) &&
	       answer(&inquiry, COLUMN_PRIVILEGES "DELETE,TRUNCATE,TRIGGER,RULE,",
		      table_privileges(&inquiry, covers(&inquiry, RIGHT_SELECT)), result, err);
}

SCALAR(on_any_column)
{
	struct inquiry inquiry;
	return inquire(&inquiry, call, args, 2, OBJECT_TABLE, err) &&
	       answer(&inquiry, COLUMN_PRIVILEGES, table_privileges(&inquiry, shows(&inquiry)),
		      result, err);
}

/* A column that the caller may not know of is as one that is not there. */
SCALAR(on_column)
{
	struct inquiry inquiry;
	if (!inquire(&inquiry, call, args, 3, OBJECT_TABLE, err))
		return false;
	const struct table *table =
		browser_table_of(inquiry.browser, inquiry.object, BROWSE_COLUMNS);
	const char *name = next_is_name(&inquiry) ? take_text(&inquiry) : NULL;
	int position = !name   ? (int)args[inquiry.next++].integer - 1
		       : table ? table_find_column(table, name)
			       : -1;
	bool exists = table && position >= 0 && position < table->columns.count &&
		      browser_shows_column(inquiry.browser, table, position);
	if (table && name && !exists)
		return error_set(err, SQLSTATE_UNDEFINED_COLUMN,
				 "column \"%s\" of relation \"%s\" does not exist", name,
				 table->name);
	if (!exists)
		inquiry.object = NULL;
	bool held = exists &&
		    rights_cover_table(inquiry.rights, table, table->columns.items[position].name);
	return answer(&inquiry, COLUMN_PRIVILEGES, table_privileges(&inquiry, held), result, err);
}

SCALAR(on_schema)
{
	struct inquiry inquiry;
	if (!inquire(&inquiry, call, args, 2, OBJECT_SCHEMA, err))
		return false;
	bool creates = covers(&inquiry, RIGHT_CREATE) &&
		       (!strcmp(inquiry.object->parent->name, DEFAULT_DATABASE) ||
			may_write(&inquiry, RIGHT_INSERT));
	return answer(&inquiry, ",USAGE,CREATE,",
		      creates		? ",USAGE,CREATE,"
		      : shows(&inquiry) ? ",USAGE,"
					: "",
		      result, err);
}

SCALAR(on_database)
{
	struct inquiry inquiry;
	return inquire(&inquiry, call, args, 2, OBJECT_CATALOG, err) &&
	       answer(&inquiry, ",CONNECT,CREATE,TEMP,TEMPORARY,",
		      shows(&inquiry) ? ",CONNECT,TEMP,TEMPORARY," : "", result, err);
}

SCALAR(on_role)
{
	struct inquiry inquiry;
	if (!inquire(&inquiry, call, args, 2, OBJECT_ROLE, err))
		return false;
	bool is_member =
		inquiry.object && (!inquiry.rights || !strcmp(inquiry.object->name, inquiry.user));
	return answer(&inquiry, ",USAGE,MEMBER,", is_member ? ",USAGE,MEMBER," : "", result, err);
}

/* Functions, types and the like are all built in, and open to everyone. */
SCALAR(on_builtin)
{
	result->boolean = true;
	return true;
}

#define ROW(name, function, ...)                                                          \
	{                                                                                 \
		name, TYPE_BOOL, { __VA_ARGS__, TYPE_TEXT }, RESOLVES, .scalar = function \
	}
#define FOR_ANY_USER(name, function, ...)                                              \
	ROW(name, function, __VA_ARGS__), ROW(name, function, TYPE_NAME, __VA_ARGS__), \
		ROW(name, function, TYPE_OID, __VA_ARGS__)
#define ROWS(name, function, spelling, ...)                    \
	FOR_ANY_USER(name, function, spelling, ##__VA_ARGS__), \
		FOR_ANY_USER(name, function, TYPE_OID, ##__VA_ARGS__)

static const struct function rows[] = {
	ROWS("has_table_privilege", on_table, TYPE_TEXT),
	ROWS("has_any_column_privilege", on_any_column, TYPE_TEXT),
	ROWS("has_column_privilege", on_column, TYPE_TEXT, TYPE_TEXT),
	ROWS("has_column_privilege", on_column, TYPE_TEXT, TYPE_INT2),
	ROWS("has_schema_privilege", on_schema, TYPE_TEXT),
	ROWS("has_database_privilege", on_database, TYPE_TEXT),
	ROWS("pg_has_role", on_role, TYPE_NAME),
	ROWS("has_function_privilege", on_builtin, TYPE_TEXT),
	ROWS("has_language_privilege", on_builtin, TYPE_TEXT),
	ROWS("has_type_privilege", on_builtin, TYPE_TEXT),
	ROWS("has_sequence_privilege", give_null, TYPE_TEXT),
	ROWS("has_tablespace_privilege", give_zero, TYPE_TEXT),
};

FUNCTION_TABLE(privilege_functions, "Privileges", rows);
