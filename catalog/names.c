/*
 * catalog/names.c: resolves names.  The exact spelling is tried first, which needs no listing;
 * only a name in other letter case, or a wrong one, makes the source list what it has.
 */
#include "catalog/names.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "catalog/metadata.h"
#include "catalog/rights.h"
#include "catalog/standard.h"
#include "core/suggest.h"

#define MAX_CHARACTER 4
#define SEPARATOR "__"

/* A schema as the user spelt it, in the catalog that would have it. */
struct place {
	struct catalog *catalog;
	struct identifier schema;
};

/* One search for a table, through any number of places. */
struct search {
	struct arena *arena;
	const struct rights *rights;
	struct identifier name;
	const struct table *found;
	struct suggestion nearest_table;
	struct suggestion nearest_schema;
	bool saw_schema;
	bool maybe_hidden; /* it looked where the user may not see every table */
};

static bool matches_loosely(struct identifier wanted, const char *name)
{
	size_t length = strlen(wanted.text);
	bool was_cut = length > MAX_IDENTIFIER - MAX_CHARACTER && strlen(name) > MAX_IDENTIFIER;
	size_t compared = was_cut ? length : length + 1;
	return !(wanted.quoted ? strncmp : strncasecmp)(wanted.text, name, compared);
}

void name_match_offer(struct name_match *match, const char *name, int position)
{
	bool exact = !strcmp(match->wanted.text, name);
	if (!exact && (match->exact || !matches_loosely(match->wanted, name)))
		return;
	match->count = exact == match->exact ? match->count + 1 : 1;
	match->exact = exact;
	match->found = position;
}

const char *names_flatten(struct arena *arena, const char *catalog, const char *schema)
{
	const char *name = arena_printf(arena, "%s" SEPARATOR "%s", catalog, schema);
	size_t length = strlen(name);
	if (length <= MAX_IDENTIFIER)
		return name;
	int kept = MAX_IDENTIFIER - (int)strlen("_12345678");
	while ((name[kept] & 0xc0) == 0x80)
		kept--;
	return arena_printf(arena, "%.*s_%08x", kept, name, XXH32(name, length, 0));
}

static bool hint_nearest(const struct suggestion *suggestion, struct error *err)
{
	return suggestion->best && error_hint(err, "Did you mean \"%s\"?", suggestion->best);
}

const char *names_spell_schema(const struct name_scope *scope, struct arena *arena,
			       const char *catalog, const char *schema)
{
	if (!strcmp(catalog, TEMPORARY_CATALOG))
		return TEMPORARY_CATALOG;
	if (!strcmp(catalog, scope->database) ||
	    (!strcmp(catalog, SYSTEM_CATALOG) && schema_is_standard(schema)))
		return schema;
	return names_flatten(arena, catalog, schema);
}

static const struct rights *scope_rights(const struct name_scope *scope)
{
	return rights_of(scope->policy, scope->user);
}

/* NULL unless there is such a catalog and the user may know of it. */
static struct catalog *shown_catalog(const struct name_scope *scope, const char *name)
{
	bool shown = !strcmp(name, SYSTEM_CATALOG) ||
		     rights_show(scope_rights(scope), (struct object_name){ name });
	return shown ? catalog_set_find(scope->catalogs, name) : NULL;
}

struct catalog *names_find_catalog(const struct name_scope *scope, const char *name,
				   struct error *err)
{
	struct catalog *catalog = shown_catalog(scope, name);
	if (catalog)
		return catalog;
	struct suggestion suggestion = { .typed = name };
	LIST_EACH(each, &scope->catalogs->catalogs)
		if (shown_catalog(scope, (*each)->name))
			suggestion_offer(&suggestion, (*each)->name);
	error_set(err, SQLSTATE_INVALID_CATALOG_NAME, "catalog \"%s\" does not exist", name);
	error_hint(err, "SHOW CATALOGS lists them; each is a file in the folder etc/catalog.");
	hint_nearest(&suggestion, err);
	return NULL;
}

/* What a schema's name means within a database.  The catalog is NULL if it means nothing. */
static struct place locate(const struct name_scope *scope, struct arena *arena,
			   const char *database, struct identifier schema)
{
	if (schema_is_standard(schema.text))
		return (struct place){ scope->catalogs->system, schema };
	if (!strcmp(schema.text, TEMPORARY_CATALOG))
		return (struct place){ scope->catalogs->temporary, { DEFAULT_SCHEMA } };
	const char *separator = strstr(schema.text, SEPARATOR);
	if (separator) {
		const char *name = arena_strndup(arena, schema.text, separator - schema.text);
		struct catalog *catalog = shown_catalog(scope, name);
		if (catalog)
			return (struct place){ catalog,
					       { separator + strlen(SEPARATOR), schema.quoted } };
	}
	if (!strcmp(database, DEFAULT_DATABASE) && strcmp(schema.text, DEFAULT_SCHEMA) != 0)
		return (struct place){ NULL, schema };
	return (struct place){ shown_catalog(scope, database), schema };
}

struct catalog *names_catalog_of(const struct name_scope *scope, struct arena *arena,
				 const char *schema)
{
	return locate(scope, arena, scope->database, (struct identifier){ schema }).catalog;
}

bool names_place_schema(const struct name_scope *scope, struct arena *arena, const char *schema,
			struct schema_name *out, struct error *err)
{
	struct place place = locate(scope, arena, scope->database, (struct identifier){ schema });
	*out = (struct schema_name){ place.catalog, place.schema.text };
	if (place.catalog && *out->schema && !schema_is_standard(out->schema) &&
	    strcmp(schema, TEMPORARY_CATALOG) != 0 && strncmp(out->schema, "pg_", 3) != 0)
		return true;
	error_set(err, SQLSTATE_INVALID_SCHEMA_NAME, "unacceptable schema name \"%s\"", schema);
	return error_hint(err, "Name it as catalog__schema. The prefix \"pg_\" is reserved.");
}

static struct place locate_path_entry(const struct name_scope *scope, struct arena *arena,
				      const char *entry)
{
	bool is_user = !strcmp(entry, "$user");
	if (is_user && !scope->user)
		return (struct place){ NULL, { entry } };
	struct place place = locate(scope, arena, scope->database,
				    (struct identifier){ is_user ? scope->user : entry, is_user });
	const struct source *source = place.catalog ? place.catalog->source : NULL;
	if (source && source->default_schema && !strcmp(entry, DEFAULT_SCHEMA))
		place.schema.text = source->default_schema;
	return place;
}

static bool locate_qualified(const struct name_scope *scope, struct arena *arena,
			     struct identifier catalog, struct identifier schema, struct place *out,
			     struct error *err)
{
	const char *database = catalog.text ? catalog.text : scope->database;
	if (!catalog.text || !strcmp(database, DEFAULT_DATABASE)) {
		*out = locate(scope, arena, database, schema);
		return true;
	}
	*out = (struct place){ names_find_catalog(scope, database, err), schema };
	if (!out->catalog)
		return false;
	if (schema_is_standard(schema.text) || !strcmp(database, scope->database))
		*out = locate(scope, arena, database, schema);
	return true;
}

static bool ambiguous(const char *what, const char *name, struct error *err)
{
	error_set(err, SQLSTATE_AMBIGUOUS_ALIAS, "%s name \"%s\" is ambiguous", what, name);
	return error_hint(err, "Several differ only in case; put the exact name in double quotes.");
}

/* `*out` is the source's spelling, or NULL if it has no such schema. */
static bool match_schema(struct arena *arena, const struct rights *rights,
			 const struct place *place, struct suggestion *nearest, const char **out,
			 struct error *err)
{
	const struct string_list *schemas = metadata_schemas(place->catalog, arena, err);
	if (!schemas)
		return false;
	const char *catalog = place->catalog->name;
	size_t prefix = strlen(catalog) + strlen(SEPARATOR);
	struct name_match match = { .wanted = place->schema };
	for (int i = 0; i < schemas->count; i++) {
		const char *name = schemas->items[i];
		if (!rights_show(rights, (struct object_name){ catalog, name }))
			continue;
		name_match_offer(&match, name, i);
		if (prefix + strlen(name) > MAX_IDENTIFIER)
			name_match_offer(&match, names_flatten(arena, catalog, name) + prefix, i);
	}
	for (int i = 0; !match.count && i < schemas->count; i++)
		if (rights_show(rights, (struct object_name){ catalog, schemas->items[i] }))
			suggestion_offer(nearest, schemas->items[i]);
	*out = match.count ? schemas->items[match.found] : NULL;
	return match.count <= 1 || ambiguous("schema", place->schema.text, err);
}

bool names_find_schema(const struct name_scope *scope, struct arena *arena,
		       struct identifier catalog, struct identifier schema, struct schema_name *out,
		       struct error *err)
{
	struct place place;
	if (!locate_qualified(scope, arena, catalog, schema, &place, err))
		return false;
	struct suggestion nearest = { .typed = place.schema.text };
	*out = (struct schema_name){ .catalog = place.catalog };
	if (place.catalog &&
	    !match_schema(arena, scope_rights(scope), &place, &nearest, &out->schema, err))
		return false;
	if (out->schema)
		return true;
	error_set(err, SQLSTATE_INVALID_SCHEMA_NAME, "schema \"%s\" does not exist", schema.text);
	if (!place.catalog)
		return error_hint(err, "Name a schema as catalog.schema or catalog__schema.");
	error_hint(err, "SHOW SCHEMAS FROM %s lists its schemas.", place.catalog->name);
	return hint_nearest(&nearest, err);
}

struct schema_name_list names_search_path(const struct name_scope *scope, struct arena *arena)
{
	struct schema_name_list path = { 0 };
	LIST_EACH(entry, &scope->search_path) {
		struct place place = locate_path_entry(scope, arena, *entry);
		struct suggestion nearest = { .typed = place.schema.text };
		struct schema_name found = { place.catalog };
		struct error ignored;
		if (place.catalog)
			match_schema(arena, scope_rights(scope), &place, &nearest, &found.schema,
				     &ignored);

		if (found.schema)
			LIST_PUSH(arena, &path, found);
	}
	return path;
}

static bool search_listing(struct search *search, struct catalog *catalog, const char *schema,
			   struct error *err)
{
	const struct table_list *tables = metadata_tables(catalog, search->arena, schema, err);
	if (!tables)
		return false;
	struct name_match match = { .wanted = search->name };
	for (int i = 0; i < tables->count; i++)
		if (rights_show_table(search->rights, tables->items[i]))
			name_match_offer(&match, tables->items[i]->name, i);
	if (match.count > 1)
		return ambiguous("table", search->name.text, err);
	if (match.count)
		return metadata_table(catalog, search->arena, schema,
				      tables->items[match.found]->name, &search->found, err);
	LIST_EACH(table, tables)
		if (rights_show_table(search->rights, *table))
			suggestion_offer(&search->nearest_table, (*table)->name);
	return true;
}

static bool search_place(struct search *search, const struct place *place, struct error *err)
{
	const char *schema;
	if (!place->catalog)
		return true;
	struct object_name name = { place->catalog->name, place->schema.text };
	search->maybe_hidden |= !rights_cover(search->rights, RIGHT_SELECT, name);
	name.table = search->name.text;
	if (rights_show(search->rights, name) &&
	    !metadata_table(place->catalog, search->arena, name.schema, name.table, &search->found,
			    err))
		return false;
	if (search->found)
		return true;
	search->nearest_schema = (struct suggestion){ .typed = place->schema.text };
	if (!match_schema(search->arena, search->rights, place, &search->nearest_schema, &schema,
			  err))
		return false;
	search->saw_schema |= schema && strcmp(name.catalog, DEFAULT_DATABASE) != 0 &&
			      strcmp(name.catalog, TEMPORARY_CATALOG) != 0;
	return !schema || search_listing(search, place->catalog, schema, err);
}

static bool path_has(const struct name_scope *scope, const char *schema)
{
	LIST_EACH(entry, &scope->search_path)
		if (!strcmp(*entry, schema))
			return true;
	return false;
}

static bool search_along_path(struct search *search, const struct name_scope *scope,
			      struct error *err)
{
	struct place place = { scope->catalogs->temporary, { DEFAULT_SCHEMA } };
	if (place.catalog && !path_has(scope, TEMPORARY_CATALOG) &&
	    !search_place(search, &place, err))
		return false;
	place = (struct place){ scope->catalogs->system, { "pg_catalog" } };
	if (!search->found && !strncmp(search->name.text, "pg_", 3) &&
	    !search_place(search, &place, err))
		return false;
	for (int i = 0; !search->found && i < scope->search_path.count; i++) {
		place = locate_path_entry(scope, search->arena, scope->search_path.items[i]);
		if (!search_place(search, &place, err))
			return false;
	}
	/* A view's bare name finds it from any database, with any path. */
	bool maybe_hidden = search->maybe_hidden;
	place = (struct place){ scope->catalogs->views, { DEFAULT_SCHEMA } };
	if (!search->found && !search_place(search, &place, err))
		return false;
	search->maybe_hidden = maybe_hidden;
	return true;
}

static void report_missing(const struct search *search, const struct table_name *name,
			   const struct place *place, struct error *err)
{
	const char *catalog = name->catalog.text, *schema = name->schema.text;
	if (search->maybe_hidden) {
		rights_deny("table", name->table.text, err);
		hint_nearest(&search->nearest_table, err);
		return;
	}
	error_set(err, SQLSTATE_UNDEFINED_TABLE, "relation \"%s%s%s%s%s\" does not exist",
		  catalog ? catalog : "", catalog ? "." : "", schema ? schema : "",
		  schema ? "." : "", name->table.text);
	if (search->nearest_table.best)
		hint_nearest(&search->nearest_table, err);
	else if (schema && !strcmp(schema, TEMPORARY_CATALOG))
		error_hint(err, "A temporary table lasts only as long as its connection.");
	else if (place->catalog && !strcmp(place->catalog->name, DEFAULT_DATABASE))
		error_hint(err,
			   "That schema holds only views. Name a table as catalog.schema.table.");
	else if (place->catalog && !search->saw_schema && search->nearest_schema.best)
		error_hint(err, "Did you mean schema \"%s\"?", search->nearest_schema.best);
	else if (place->catalog && !search->saw_schema)
		error_hint(err, "Catalog \"%s\" has no schema \"%s\"; see SHOW SCHEMAS FROM %s.",
			   place->catalog->name, place->schema.text, place->catalog->name);
	else if (!search->saw_schema)
		error_hint(err, "Name a table as catalog.schema.table.");
	else if (place->catalog)
		error_hint(err, "SHOW TABLES FROM %s.%s lists that schema's tables.",
			   place->catalog->name, place->schema.text);
	else
		error_hint(err, "SHOW TABLES lists those that need no schema's name.");
}

static bool names_a_database(const struct table_name *name)
{
	return name->catalog.text && strcmp(name->catalog.text, SYSTEM_CATALOG) != 0 &&
	       schema_is_standard(name->schema.text);
}

const struct table *names_find_table(const struct name_scope *scope, struct arena *arena,
				     const struct table_name *name, struct error *err)
{
	struct search search = { arena, scope_rights(scope), name->table };
	struct place place = { 0 };
	search.nearest_table.typed = name->table.text;
	if (!name->schema.text) {
		if (!search_along_path(&search, scope, err))
			return NULL;
	} else if (!locate_qualified(scope, arena, name->catalog, name->schema, &place, err)) {
		if (search.rights)
			rights_deny("table", name->table.text, err);
		return NULL;
	} else if (!search_place(&search, &place, err)) {
		return NULL;
	}
	search.maybe_hidden |= search.rights && name->schema.text && !place.catalog;
	if (!search.found)
		report_missing(&search, name, &place, err);
	else if (names_a_database(name))
		standard_table_for(name->catalog.text, arena, &search.found, err);
	return search.found;
}
