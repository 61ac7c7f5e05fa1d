/* catalog/catalog_files.c: turns the files of ETC/catalog into catalogs. */
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>

#include "catalog/catalog.h"
#include "catalog/write.h"
#include "core/suggest.h"

const struct property_key catalog_keys[] = {
	{ CONNECTOR_KEY, PROPERTY_TEXT },
	{ "allow-writes", PROPERTY_BOOL },
	{ "blacklist", PROPERTY_TEXT },
	{ "offload.mounted-as", PROPERTY_TEXT },
	{ "connector-planoptimizer-rule-blacklist", PROPERTY_TEXT },
	{ "aggregation-pushdown.enabled", PROPERTY_BOOL, "true" },
	{ "topn-pushdown.enabled", PROPERTY_BOOL, "true" },
	{ "join-pushdown.enabled", PROPERTY_BOOL, "true" },
	{ "dynamic-filtering.enabled", PROPERTY_BOOL, "true" },
	{ "jdbc.pushdown-enabled", PROPERTY_BOOL, "true" },
	{ "jdbc.pushdown-module", PROPERTY_TEXT },
	{ "statement.max-rows", PROPERTY_INTEGER },
	{ "statement.max-time", PROPERTY_DURATION },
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

/* What takes the place of a connector of Trino's or openLooKeng's, or of a format; or NULL. */
static const char *find_way_round(const char *name)
{
	static const struct {
		const char *pattern;
		const char *hint;
	} ways[] = {
		{ "@(oracle|sqlserver|db2|hana|exasol|snowflake|vertica|clickhouse|teradata|"
		  "redshift|singlestore|memsql|duckdb)",
		  "Use connector.name=odbc, with the product's ODBC driver and "
		  "connection-url=odbc:Driver=NAME;Server=HOST;Database=NAME." },
		{ "@(iceberg|delta?lake|hudi|lakehouse|carbondata|bigquery|cassandra|druid|pinot|kudu|"
		  "kinesis|accumulo|ignite|phoenix*|prometheus|loki|gsheets|thrift)",
		  "Read it through your Trino cluster, with connector.name=trino and "
		  "connection-url=jdbc:trino://HOST:PORT/CATALOG, or remove the file." },
		{ "@(tpch|tpcds|blackhole|faker)",
		  "It holds only Trino's test data; remove the file." },
		{ "jmx", "Remove the file. The gateway's own figures are in system.runtime." },
		{ "memory", "Use connector.name=store, which keeps its tables on disk." },
		{ "@(csv|json|parquet|orc|s3|hdfs|local?(?)file)",
		  "Use connector.name=files, with files.location=PATH or URL." },
		{ "dc", "For another data centre's gateway, use connector.name=ferryql." },
	};
	for (size_t i = 0; i < ARRAY_SIZE(ways); i++)
		if (!fnmatch(ways[i].pattern, name, FNM_EXTMATCH | FNM_CASEFOLD))
			return ways[i].hint;
	return NULL;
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
	if (find_way_round(wanted))
		error_hint(err, "%s", find_way_round(wanted));
	else if (suggestion.best)
		error_hint(err, "Did you mean \"%s\"?", suggestion.best);
	else
		error_hint(err, "This build has: %s.", all ? all : "none");
	return NULL;
}

/* The first `__` of a flattened name must be the one after the catalog. */
static bool check_name(const char *name, const char *path, struct error *err)
{
	size_t length = strlen(name);
	if (length <= CATALOG_NAME_MAX_BYTES && !strstr(name, "__") && name[length - 1] != '_' &&
	    strcmp(name, DEFAULT_DATABASE) != 0 && strcmp(name, SYSTEM_CATALOG) != 0 &&
	    strcmp(name, TEMPORARY_CATALOG) != 0)
		return true;
	error_set(err, SQLSTATE_CONFIG_FILE_ERROR, "%s: \"%s\" cannot name a catalog", path, name);
	return error_hint(err,
			  "Rename the file. A name has at most %d bytes, holds no \"__\", does "
			  "not end in \"_\" and is not \"" DEFAULT_DATABASE
			  "\", \"" TEMPORARY_CATALOG "\" or \"" SYSTEM_CATALOG "\".",
			  CATALOG_NAME_MAX_BYTES);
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

/* Once its properties are read. */
static void open_catalog(struct catalog *catalog, const struct catalog_loader *loader)
{
	struct arena *arena = &catalog->arena;
	struct properties *properties = catalog->properties;
	struct error *fault = &catalog->fault;
	const struct connector *connector = find_connector(loader, arena, properties, fault);
	if (!connector)
		return;
	const struct property_key *tables[] = { catalog_keys, connector->keys, connector->more_keys,
						NULL };
	if (!properties_check(arena, properties, tables, fault))
		return;
	warn_of_hidden_name(arena, catalog);
	properties->data_folder =
		arena_printf(arena, "%s/catalogs/%s", loader->data, catalog->name);
	catalog->max_rows = properties_number(properties, "statement.max-rows");
	catalog->max_time = properties_number(properties, "statement.max-time");
	catalog->allows_writes =
		connector->writes && (properties_has(properties, "allow-writes")
					      ? properties_bool(properties, "allow-writes")
					      : connector->writes->is_own);
	catalog->source = connector->open(properties, fault);
	if (catalog->source && loader->read_blacklist &&
	    !loader->read_blacklist(catalog, arena, fault)) {
		connector->close(catalog->source);
		catalog->source = NULL;
	}
}

struct catalog *catalog_from_text(const struct catalog_loader *loader, const char *name,
				  const char *path, const char *text)
{
	struct catalog *catalog = catalog_new(name, NULL);
	struct arena *arena = &catalog->arena;
	if (check_name(name, path, &catalog->fault))
		catalog->properties =
			properties_parse(arena, path, arena_strdup(arena, text), &catalog->fault);
	if (catalog->properties)
		open_catalog(catalog, loader);
	return catalog;
}

/* Such a file may have changed, though the catalog's own has not. */
static bool names_other_file(const char *key)
{
	return !fnmatch("*@(-file|description-dir|store-path|keytab|resources)", key, FNM_EXTMATCH);
}

static bool same_entries(const struct properties *a, const struct properties *b)
{
	bool same = a->entries.count == b->entries.count;
	for (int i = 0; same && i < a->entries.count; i++)
		same = !strcmp(a->entries.items[i].key, b->entries.items[i].key) &&
		       !strcmp(a->entries.items[i].value, b->entries.items[i].value) &&
		       !names_other_file(a->entries.items[i].key);
	return same;
}

/* `old` is the sound catalog that the file gave before, or NULL. */
static struct catalog *read_catalog(struct catalog_set *set, const struct catalog_loader *loader,
				    const char *name, const char *path, struct catalog *old)
{
	struct catalog *catalog = catalog_new(name, NULL);
	if (check_name(name, path, &catalog->fault))
		catalog->properties = properties_read(&catalog->arena, path, &catalog->fault);
	bool same =
		old && catalog->properties && same_entries(old->properties, catalog->properties);
	if (catalog->properties && !same)
		open_catalog(catalog, loader);
	if (catalog->source || !old)
		return catalog;
	if (!same)
		LIST_PUSH(&set->arena, &set->refusals, catalog->fault);
	catalog_drop(catalog);
	return catalog_hold(old);
}

static void load_file(struct catalog_set *set, const struct catalog_loader *loader,
		      const struct catalog_set *previous, const char *file)
{
	const char *path = arena_printf(&set->arena, "%s/catalog/%s", loader->etc, file);
	char *name = arena_strndup(&set->arena, file, strlen(file) - strlen(CATALOG_SUFFIX));
	for (char *c = name; *c; c++)
		*c = (char)tolower((unsigned char)*c);

	LIST_EACH(twin, &set->catalogs) {
		if (strcmp((*twin)->name, name) != 0)
			continue;
		catalog_drop(*twin);
		*twin = catalog_new(name, NULL);
		error_set(&(*twin)->fault, SQLSTATE_CONFIG_FILE_ERROR,
			  "%s: another file has the same name in other letter case", path);
		return;
	}
	struct catalog *old = previous ? catalog_set_find(previous, name) : NULL;
	bool sound = old && old->source && old->properties;
	struct catalog *catalog = read_catalog(set, loader, name, path, sound ? old : NULL);
	LIST_PUSH(&set->arena, &set->catalogs, catalog);
}

static int is_catalog_file(const struct dirent *entry)
{
	return !fnmatch("?*" CATALOG_SUFFIX, entry->d_name, FNM_PERIOD | FNM_CASEFOLD);
}

static int compare_names(const void *a, const void *b)
{
	return strcmp((*(struct catalog *const *)a)->name, (*(struct catalog *const *)b)->name);
}

struct catalog_set *catalog_set_load(const struct catalog_loader *loader,
				     const struct catalog_set *previous, struct error *err)
{
	struct catalog_set *set = catalog_set_new();
	if (previous) {
		set->version = previous->version + 1;
		set->system = catalog_hold(previous->system);
		set->views = catalog_hold(previous->views);
	}

	const char *folder = arena_printf(&set->arena, "%s/catalog", loader->etc);
	struct dirent **files = NULL;
	int count = scandir(folder, &files, is_catalog_file, alphasort);
	if (count < 0 && errno != ENOENT) {
		error_set(err, SQLSTATE_CONFIG_FILE_ERROR, "could not read %s: %m", folder);
		catalog_set_drop(set);
		return NULL;
	}
	for (int i = 0; i < count; i++) {
		load_file(set, loader, previous, files[i]->d_name);
		free(files[i]);
	}
	free((void *)files);
	if (set->catalogs.count)
		qsort((void *)set->catalogs.items, (size_t)set->catalogs.count,
		      sizeof(struct catalog *), compare_names);
	return set;
}
