/* connectors/system/server.c: pg_catalog's tables of databases, roles, methods and time zones. */
#include "connectors/system/definition.h"
#include "connectors/system/registry.h"
#include "expr/time/calendar.h"
#include "expr/time/zone.h"

static void add_database(struct listing *listing, const char *name)
{
	LISTING_ADD(listing, as_int(system_database_oid(name)), as_text(name));
}

static void list_databases(struct listing *listing)
{
	add_database(listing, DEFAULT_DATABASE);
	LIST_EACH(catalog, &listing->scope->catalogs->catalogs)
		if (rights_show(listing->rights, (struct object_name){ (*catalog)->name }))
			add_database(listing, (*catalog)->name);
}

/* Those with a login.  Only an administrator learns of others. */
static struct string_list user_names(struct listing *listing)
{
	const struct name_scope *scope = listing->scope;
	struct string_list names = { 0 };
	LIST_PUSH(listing->arena, &names, scope->user);
	if (!listing->rights && scope->policy)
		LIST_EACH(rights, &scope->policy->users)
			if (strcmp(rights->user, scope->user) != 0)
				LIST_PUSH(listing->arena, &names, rights->user);
	return names;
}

static struct value is_administrator(const struct listing *listing, const char *name)
{
	return as_bool(!rights_of(listing->scope->policy, name));
}

static void list_roles(struct listing *listing)
{
	struct string_list names = user_names(listing);
	bool owner_is_listed = false;
	LIST_EACH(name, &names) {
		LISTING_ADD(listing, as_text(*name), is_administrator(listing, *name),
			    as_bool(true), as_int(system_role_oid(*name)));
		owner_is_listed |= !strcmp(*name, OWNER_NAME);
	}
	if (!owner_is_listed)
		LISTING_ADD(listing, as_text(OWNER_NAME), as_bool(false), as_bool(false),
			    as_int(OWNER_OID));
}

static void list_users(struct listing *listing)
{
	struct string_list names = user_names(listing);
	LIST_EACH(name, &names)
		LISTING_ADD(listing, as_text(*name), as_int(system_role_oid(*name)),
			    is_administrator(listing, *name));
}

static void list_methods(struct listing *listing)
{
	for (const struct access_method *method = access_methods; method->name; method++)
		LISTING_ADD(listing, as_int(method->oid), as_text(method->name),
			    as_letter(method == access_methods ? 't' : 'i'));
}

static void list_operator_classes(struct listing *listing)
{
	LISTING_ADD(listing, as_int(OPERATOR_CLASS_OID), as_int(access_method_oid("btree")));
}

static struct value as_offset(const struct zone_period *period)
{
	return (struct value){ .interval.microseconds =
				       (int64_t)period->offset * MICROS_PER_SECOND };
}

static void list_zones(struct listing *listing)
{
	struct string_list names = zone_names(listing->arena);
	LIST_EACH(name, &names) {
		const struct time_zone *zone = zone_by_name(listing->arena, *name);
		const struct zone_period *now =
			zone_period_at(zone, listing->env->transaction_time);
		if (zone)
			LISTING_ADD(listing, as_text(*name), as_text(now->abbreviation),
				    as_offset(now), as_bool(now->daylight));
	}
}

static void list_abbreviations(struct listing *listing)
{
	const char *name;
	for (size_t i = 0; (name = zone_abbreviation_at(i)); i++) {
		const struct zone_period *now = zone_period_at(
			zone_by_abbreviation(listing->arena, name), listing->env->transaction_time);
		LISTING_ADD(listing, as_text(name), as_offset(now), as_bool(now->daylight));
	}
}

static const struct system_table rows[] = {
	{ "pg_database",
	  "oid=?, datname name=?, datdba=10, encoding int4=6, datlocprovider char=c, "
	  "datistemplate bool=f, datallowconn bool=t, datconnlimit int4=-1, datfrozenxid xid=0, "
	  "datminmxid xid=0, dattablespace=1663, datcollate text=C, datctype text=C.UTF-8, "
	  "daticulocale text, datcollversion text, datacl _text",
	  1262, list_databases },
	{ "pg_roles",
	  "rolname name=?, rolsuper bool=?, rolinherit bool=t, rolcreaterole bool=f, "
	  "rolcreatedb bool=f, rolcanlogin bool=?, rolreplication bool=f, rolconnlimit int4=-1, "
	  "rolpassword text=********, rolvaliduntil timestamptz, rolbypassrls bool=f, "
	  "rolconfig _text, oid=?",
	  .list = list_roles },
	{ "pg_user",
	  "usename name=?, usesysid=?, usecreatedb bool=f, usesuper bool=?, userepl bool=f, "
	  "usebypassrls bool=f, passwd text=********, valuntil timestamptz, useconfig _text",
	  .list = list_users },
	{ "pg_tablespace",
	  "oid=1663, spcname name=pg_default, spcowner=10, spcacl _text, spcoptions _text", 1213,
	  listing_add_constants },
	{ "pg_am", "oid=?, amname name=?, amhandler regproc=0, amtype char=?", 2601, list_methods },
	{ "pg_opclass",
	  "oid=?, opcmethod=?, opcname name=default_ops, opcnamespace=11, opcowner=10, "
	  "opcfamily=0, opcintype=2283, opcdefault bool=t, opckeytype=0",
	  2616, list_operator_classes },
	{ "pg_timezone_names", "name text=?, abbrev text=?, utc_offset interval=?, is_dst bool=?",
	  .list = list_zones },
	{ "pg_timezone_abbrevs", "abbrev text=?, utc_offset interval=?, is_dst bool=?",
	  .list = list_abbreviations },
};

SYSTEM_TABLES(server_tables, "pg_catalog", rows);
