/* connectors/sqlite/sqlite.c: reads a catalog's settings. */
#include "connectors/common/load.h"
#include "connectors/sqlite/connection.h"
#include "connectors/sqlite/dialect.h"

static const struct source_costs costs = {
	.request = 15000,
	.scan_row = 40,
	.test = 25,
	.send_row = 30,
	.send_value = 35,
	.send_byte = 0.3,
	.key = 400,
	.list_step = 14,
	.lookup = 700,
	.fetch_row = 900,
	.hash_row = 0,
	.group_row = 350,
	.group_new = 100,
	.aggregate = 35,
	.sort_row = 30,
	.parallelism = 1,
};

/* jdbc:sqlite:[file:]PATH[?options].  The options tune the JDBC driver, and mean nothing here. */
static bool configure(struct sql_source *base, const struct properties *properties,
		      struct error *err)
{
	static const char scheme[] = "sqlite:", file_scheme[] = "file:";
	struct lite_source *source = CONTAINER_OF(base, struct lite_source, base);
	base->base.default_schema = "main";
	const char *url = settings_url(properties, err);
	const char *path =
		url && !strncasecmp(url, scheme, strlen(scheme)) ? url + strlen(scheme) : "";
	if (!strncmp(path, file_scheme, strlen(file_scheme)))
		path += strlen(file_scheme);
	size_t length = strcspn(path, "?");
	if (!length || *path == ':') {
		if (url)
			properties_error(properties, URL_KEY, err, "invalid " URL_KEY);
		return error_hint(err, "Write jdbc:sqlite:PATH, with the path of a database file.");
	}
	struct arena *arena = &source->base.arena;
	source->path = properties_path(arena, properties, arena_strndup(arena, path, length));
	return true;
}

static const struct sql_driver driver = {
	.dialect = &sqlite_dialect,
	.costs = &costs,
	.source_size = sizeof(struct lite_source),
	.configure = configure,
	.connect = lite_connect,
	.disconnect = lite_disconnect,
	.ask = lite_ask,
	.start = lite_start,
	.fetch = lite_fetch,
	.stop = lite_stop,
	.finish = lite_finish,
	.loads = &lite_load_calls,
	/* It reads the file, so that one which is no database fails here. */
	.list_schemas = "SELECT 'main', (SELECT 1 FROM sqlite_schema)",
	.describe = lite_describe,
	.declare = lite_declare,
	.refer = lite_refer,
	.map_column = lite_map_column,
	.describe_native = lite_describe_native,
};

static struct source *open_source(const struct properties *properties, struct error *err)
{
	return sql_source_open(&sqlite_connector, &driver, properties, err);
}

const struct connector sqlite_connector = {
	.names = { "sqlite" },
	.open = open_source,
	.read_statistics = lite_read_statistics,
	.browse_schema = sql_browse_schema,
	.writes = &sql_write_calls,
	SQL_CONNECTOR_CALLS,
};
