/* catalog/catalog.c: the lives of catalogs, and of the sets that hold them. */
#include "catalog/catalog.h"

#include <limits.h>

#include "catalog/metadata.h"
#include "catalog/write.h"

struct catalog *catalog_new(const char *name, struct source *source)
{
	static atomic_int made;
	struct arena arena = { 0 };
	struct catalog *catalog = ARENA_NEW(&arena, struct catalog);
	catalog->name = arena_strdup(&arena, name);
	catalog->arena = arena;
	catalog->position = made++;
	catalog->source = source;
	catalog->metadata = metadata_cache_new();
	catalog->holders = 1;
	return catalog;
}

struct catalog *catalog_branch(struct catalog *trunk, struct error *err)
{
	struct source *source = trunk->source->connector->writes->branch(trunk->source, err);
	if (!source) {
		catalog_error(trunk, err);
		return NULL;
	}
	struct catalog *branch = catalog_new(trunk->name, source);
	branch->trunk = catalog_hold(trunk);
	branch->position = trunk->position;
	branch->blacklist = trunk->blacklist;
	branch->max_rows = trunk->max_rows;
	branch->max_time = trunk->max_time;
	branch->allows_writes = trunk->allows_writes;
	return branch;
}

bool catalog_is_private(const struct catalog *catalog)
{
	return catalog->trunk || !strcmp(catalog->name, TEMPORARY_CATALOG);
}

bool catalog_is_temporary(const struct catalog *catalog)
{
	return !strcmp(catalog->name, TEMPORARY_CATALOG);
}

const struct write_calls *catalog_writes(const struct catalog *catalog)
{
	return catalog->source ? catalog->source->connector->writes : NULL;
}

struct catalog *catalog_hold(struct catalog *catalog)
{
	catalog->holders++;
	return catalog;
}

void catalog_drop(struct catalog *catalog)
{
	if (!catalog || atomic_fetch_sub(&catalog->holders, 1) > 1)
		return;
	metadata_cache_free(catalog->metadata);
	if (catalog->source)
		catalog->source->connector->close(catalog->source);
	catalog_drop(catalog->trunk);
	struct arena arena = catalog->arena;
	arena_release(&arena);
}

static void drop_catalog(void *catalog)
{
	catalog_drop(catalog);
}

struct catalog *catalog_keep(struct catalog *catalog, struct arena *holder)
{
	arena_defer(holder, drop_catalog, catalog);
	return catalog_hold(catalog);
}

struct catalog_set *catalog_set_new(void)
{
	struct arena arena = { 0 };
	struct catalog_set *set = ARENA_NEW(&arena, struct catalog_set);
	set->arena = arena;
	set->holders = 1;
	return set;
}

void catalog_set_add_system(struct catalog_set *set, struct source *source)
{
	set->system = catalog_new(SYSTEM_CATALOG, source);
	set->system->position = INT_MAX;
}

struct catalog_set *catalog_set_with(struct catalog_set *set, struct catalog *catalog)
{
	struct catalog_set *own = catalog_set_new();
	own->base = catalog_set_hold(set->base ? set->base : set);
	own->version = set->version;
	own->system = catalog_hold(set->system);
	own->views =
		catalog_hold(strcmp(catalog->name, DEFAULT_DATABASE) != 0 ? set->views : catalog);
	LIST_EACH(each, &set->catalogs)
		LIST_PUSH(
			&own->arena, &own->catalogs,
			catalog_hold(strcmp((*each)->name, catalog->name) != 0 ? *each : catalog));
	if (!strcmp(catalog->name, TEMPORARY_CATALOG))
		own->temporary = catalog_hold(catalog);
	else if (set->temporary)
		own->temporary = catalog_hold(set->temporary);
	return own;
}

struct catalog_set *catalog_set_hold(struct catalog_set *set)
{
	set->holders++;
	return set;
}

static void drop_set(void *set)
{
	catalog_set_drop(set);
}

struct catalog_set *catalog_set_keep(struct catalog_set *set, struct arena *holder)
{
	arena_defer(holder, drop_set, set);
	return catalog_set_hold(set);
}

void catalog_set_drop(struct catalog_set *set)
{
	if (!set || atomic_fetch_sub(&set->holders, 1) > 1)
		return;
	LIST_EACH(catalog, &set->catalogs)
		catalog_drop(*catalog);
	catalog_drop(set->system);
	catalog_drop(set->views);
	catalog_drop(set->temporary);
	catalog_set_drop(set->base);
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
	if (strcmp(name, TEMPORARY_CATALOG) == 0)
		return set->temporary;
	return strcmp(name, SYSTEM_CATALOG) == 0 ? set->system : NULL;
}

static bool is_store(const struct catalog *catalog)
{
	const struct source *source = catalog ? catalog->source : NULL;
	return source && source->connector->writes && source->connector->writes->is_own;
}

struct catalog_list catalog_set_stores(const struct catalog_set *set, struct arena *arena)
{
	struct catalog_list stores = { 0 };
	if (is_store(set->views))
		LIST_PUSH(arena, &stores, set->views);
	LIST_EACH(catalog, &set->catalogs)
		if (is_store(*catalog))
			LIST_PUSH(arena, &stores, *catalog);
	return stores;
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
