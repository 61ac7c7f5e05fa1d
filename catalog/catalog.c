/* catalog/catalog.c: turns the files of ETC/catalog into catalogs. */
#include "catalog/catalog.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>

#include "catalog/metadata.h"
#include "core/suggest.h"

#define SUFFIX ".properties"
#define CONNECTOR_KEY "connector.name"
/* Leaves room for a schema within the 63 bytes of a flattened name. */
#define MAX_NAME_LENGTH 48

static const struct property_key common_keys[] = {
	{ CONNECTOR_KEY, PROPERTY_TEXT },
	{ "blacklist", PROPERTY_TEXT },
	{ "connector-planoptimizer-rule-blacklist", PROPERTY_TEXT },
	{ "aggregation-pushdown.enabled", PROPERTY_BOOL, "true" },
	{ "topn-pushdown.enabled", PROPERTY_BOOL, "true" },
	{ "join-pushdown.enabled", PROPERTY_BOOL, "true" },
	{ "dynamic-filtering.enabled", PROPERTY_BOOL, "true" },
	{ "jdbc.pushdown-enabled", PROPERTY_BOOL, "true" },
	{ "jdbc.pushdown-module", PROPERTY_TEXT },
	{ 0 },
};

static bool missing_connector_key(const struct properties *properties, struct error *err)
{
	LIST_EACH(entry, &properties->entries) {
		struct suggestion suggestion = { .typed = entry->key };
		suggestion_offer(&suggestion, CONNECTOR_KEY);
		if (suggestion.best)
			return properties_error(properties, entry->key, err,
						"unknown key \"%s\"; did you mean \"%s\"?",
						entry->key, CONNECTOR_KEY);
	}
	properties_error(properties, CONNECTOR_KEY, err, "key \"%s\" is missing", CONNECTOR_KEY);
	return error_hint(err, "Add a line such as connector.name=postgresql.");
}

static const struct connector *find_connector(const struct catalog_loader *loader,
					      struct arena *arena,
					      const struct properties *properties,
					      struct error *err)
{
	const char *wanted = properties_text(properties, CONNECTOR_KEY);
	if (!wanted) {
		missing_connector_key(properties, err);
		return NULL;
	}
	struct suggestion suggestion = { .typed = wanted };
	const char *all = NULL;
	for (const struct connector *const *each = loader->connectors; *each; each++) {
		for (size_t i = 0; i < ARRAY_SIZE((*each)->names) && (*each)->names[i]; i++) {
			const char *name = (*each)->names[i];
			if (!strcasecmp(name, wanted))
				return *each;
			suggestion_offer(&suggestion, name);
			all = all ? arena_printf(arena, "%s, %s", all, name) : name;
		}
	}
	properties_error(properties, CONNECTOR_KEY, err, "unknown connector \"%s\"", wanted);
	if (suggestion.best)
		error_hint(err, "Did you mean \"%s\"?", suggestion.best);
	else
		error_hint(err, "This build has: %s.", all ? all : "none");
	return NULL;
}

/* The first `__` of a flattened name must be the one after the catalog. */
static bool check_name(const char *name, const char *path, struct error *err)
{
	size_t length = strlen(name);
	if (length <= MAX_NAME_LENGTH && !strstr(name, "__") && name[length - 1] != '_' &&
	    strcmp(name, DEFAULT_DATABASE) != 0 && strcmp(name, SYSTEM_CATALOG) != 0)
		return true;
	error_set(err, SQLSTATE_CONFIG_FILE_ERROR, "%s: \"%s\" cannot name a catalog", path, name);
	return error_hint(err,
			  "Rename the file. A name has at most %d bytes, holds no \"__\", does "
			  "not end in \"_\" and is not \"" DEFAULT_DATABASE
			  "\" or \"" SYSTEM_CATALOG "\".",
			  MAX_NAME_LENGTH);
}

static void warn_of_hidden_name(struct arena *arena, struct catalog *catalog)
{
	if (strncmp(catalog->name, "pg", 2) != 0 && fnmatch("*pg_*", catalog->name, 0) &&
	    fnmatch("*pg", catalog->name, 0))
		return;
	LIST_PUSH(arena, &catalog->properties->warnings,
		  arena_printf(arena,
			       "%s: some tools hide schemas named like \"%s__public\"; to browse "
			       "it, name the file without \"pg\" or connect to database \"%s\"",
			       catalog->properties->path, catalog->name, catalog->name));
}

static void close_source(struct catalog *catalog)
{
	if (catalog->source)
		catalog->source->connector->close(catalog->source);
	catalog->source = NULL;
}

static void open_catalog(struct catalog *catalog, struct arena *arena, const char *path,
			 const struct catalog_loader *loader)
{
	struct error *fault = &catalog->fault;
	if (!check_name(catalog->name, path, fault))
		return;
	catalog->properties = properties_read(arena, path, fault);
	if (!catalog->properties)
		return;
	const struct connector *connector =
		find_connector(loader, arena, catalog->properties, fault);
	if (!connector)
		return;
	const struct property_key *tables[] = { common_keys, connector->keys, connector->more_keys,
						NULL };
	if (!properties_check(arena, catalog->properties, tables, fault))
		return;
	warn_of_hidden_name(arena, catalog);
	catalog->source = connector->open(catalog->properties, fault);
	if (catalog->source && loader->read_blacklist &&
	    !loader->read_blacklist(catalog, arena, fault))
		close_source(catalog);
}

static void load_file(struct catalog_set *set, const char *folder, const char *file,
		      const struct catalog_loader *loader)
{
	const char *path = arena_printf(&set->arena, "%s/%s", folder, file);
	char *name = arena_strndup(&set->arena, file, strlen(file) - strlen(SUFFIX));
	for (char *c = name; *c; c++)
		*c = (char)tolower((unsigned char)*c);

	struct catalog *twin = catalog_set_find(set, name);
	if (!twin) {
		open_catalog(catalog_set_add(set, name, NULL), &set->arena, path, loader);
		return;
	}
	close_source(twin);
	error_set(&twin->fault, SQLSTATE_CONFIG_FILE_ERROR,
		  "%s: another file has the same name in other letter case", path);
}

static int is_catalog_file(const struct dirent *entry)
{
	return !fnmatch("?*" SUFFIX, entry->d_name, FNM_PERIOD | FNM_CASEFOLD);
}

struct catalog_set *catalog_set_load(const char *etc, const struct catalog_loader *loader,
				     struct error *err)
{
	struct arena arena = { 0 };
	struct catalog_set *set = ARENA_NEW(&arena, struct catalog_set);
	set->arena = arena;

	const char *folder = arena_printf(&set->arena, "%s/catalog", etc);
	struct dirent **files = NULL;
	int count = scandir(folder, &files, is_catalog_file, alphasort);
	if (count < 0 && errno != ENOENT) {
		error_set(err, SQLSTATE_CONFIG_FILE_ERROR, "could not read %s: %m", folder);
		catalog_set_free(set);
		return NULL;
	}
	for (int i = 0; i < count; i++) {
		load_file(set, folder, files[i]->d_name, loader);
		free(files[i]);
	}
	free((void *)files);
	return set;
}

struct catalog *catalog_new(struct catalog_set *set, const char *name, struct source *source)
{
	struct catalog *catalog = ARENA_NEW(&set->arena, struct catalog);
	catalog->name = arena_strdup(&set->arena, name);
	catalog->source = source;
	catalog->metadata = metadata_cache_new();
	return catalog;
}

static void catalog_release(struct catalog *catalog)
{
	metadata_cache_free(catalog->metadata);
	close_source(catalog);
}

void catalog_set_add_system(struct catalog_set *set, struct source *source)
{
	set->system = catalog_new(set, SYSTEM_CATALOG, source);
	set->system->position = INT_MAX;
}

struct catalog *catalog_set_add(struct catalog_set *set, const char *name, struct source *source)
{
	struct catalog *catalog = catalog_new(set, name, source);
	LIST_PUSH(&set->arena, &set->catalogs, catalog);
	struct catalog **all = set->catalogs.items;
	int place = set->catalogs.count - 1;
	for (; place > 0 && strcmp(all[place - 1]->name, name) > 0; place--) {
		all[place] = all[place - 1];
		all[place]->position = place;
	}
	all[place] = catalog;
	catalog->position = place;
	return catalog;
}

void catalog_set_free(struct catalog_set *set)
{
	if (!set)
		return;
	LIST_EACH(catalog, &set->catalogs)
		catalog_release(*catalog);
	if (set->system)
		catalog_release(set->system);
	if (set->views)
		catalog_release(set->views);
	struct arena arena = set->arena;
	arena_release(&arena);
}

struct catalog *catalog_set_find(const struct catalog_set *set, const char *name)
{
	LIST_EACH(catalog, &set->catalogs)
		if (!strcmp((*catalog)->name, name))
			return *catalog;
	if (strcmp(name, DEFAULT_DATABASE) == 0)
		return set->views;
	return strcmp(name, SYSTEM_CATALOG) == 0 ? set->system : NULL;
}

bool schema_is_standard(const char *name)
{
	return !strcmp(name, "pg_catalog") || !strcmp(name, "information_schema");
}

bool catalog_usable(const struct catalog *catalog, struct error *err)
{
	if (catalog->source)
		return true;
	*err = catalog->fault;
	return catalog_error(catalog, err);
}

bool catalog_error(const struct catalog *catalog, struct error *err)
{
	return error_prefix(err, "catalog \"%s\"", catalog->name);
}
