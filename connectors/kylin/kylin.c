/* connectors/kylin/kylin.c: Apache Kylin's cubes as a source; reads the catalog's settings. */
#include "connectors/kylin/kylin.h"

#include "connectors/common/split_fields.h"

#define VERSION_KEY "kylin.version"
#define MAX_ROWS_KEY "kylin.max-rows"
#define ESTIMATES_KEY "kylin.allow-approximate"

static const struct property_key keys[] = {
	{ VERSION_KEY, PROPERTY_INTEGER },
	{ MAX_ROWS_KEY, PROPERTY_INTEGER, "1000000" },
	{ ESTIMATES_KEY, PROPERTY_BOOL, "false" },
	SPLIT_FIELD_KEYS,
	{ 0 },
};

/* The cube has done the work already, so only the rows that it sends cost anything. */
static const struct source_costs costs = {
	.request = 100000000,
	.scan_row = 1,
	.send_row = 5000,
	.send_value = 500,
	.send_byte = 5,
	.key = 20000,
	.lookup = 1,
	.hash_row = 1,
	.parallelism = 8,
};

static bool read_own_keys(struct kylin_source *source, const struct properties *properties,
			  struct error *err)
{
	int64_t version = properties_number(properties, VERSION_KEY);
	source->version = (int)version;
	source->max_rows = properties_number(properties, MAX_ROWS_KEY);
	source->allows_estimates = properties_bool(properties, ESTIMATES_KEY);
	if (properties_has(properties, VERSION_KEY) && (version < 3 || version > 5))
		return properties_error(properties, VERSION_KEY, err,
					VERSION_KEY " must be 3, 4 or 5");
	if (source->max_rows < 1 || source->max_rows >= INT32_MAX)
		return properties_error(properties, MAX_ROWS_KEY, err,
					MAX_ROWS_KEY " must be from 1 to %d", INT32_MAX - 1);
	return true;
}

static bool configure(struct sql_source *base, const struct properties *properties,
		      struct error *err)
{
	static const struct url_form form = { { "kylin" }, 7070 };
	struct kylin_source *source = CONTAINER_OF(base, struct kylin_source, base);
	base->base.default_schema = "DEFAULT";
	struct arena *arena = &source->base.arena;
	struct server_address address = { 0 };
	struct http_settings settings;
	if (!read_own_keys(source, properties, err) ||
	    !split_fields_read(&source->base, properties, err) ||
	    !settings_read_address(arena, properties, &form, &address, err) ||
	    !http_settings_from_url(arena, properties, &address, &settings, err))
		return false;
	source->project = address.database;
	source->user = address.user;
	if (!source->project) {
		properties_error(properties, URL_KEY, err, URL_KEY " names no project");
		return error_hint(err, "Write jdbc:kylin://HOST:7070/PROJECT.");
	}
	source->client = http_client_new(arena, &settings);
	return settings_check_options(properties, &address, err);
}

static const struct sql_driver driver = {
	.dialect = &kylin_dialect,
	.costs = &costs,
	.max_cursors = 4,
	.source_size = sizeof(struct kylin_source),
	.configure = configure,
	.connect = kylin_connect,
	.disconnect = kylin_disconnect,
	.wake = http_connection_wake,
	.start = kylin_start,
	.fetch = kylin_fetch,
	.stop = kylin_stop,
	.finish = kylin_finish,
	.lacks_snapshots = true,
	.caches_answers = true,
	.inspect = kylin_inspect,
	.map_column = kylin_map_column,
};

static struct source *open_source(const struct properties *properties, struct error *err)
{
	return sql_source_open(&kylin_connector, &driver, properties, err);
}

const struct connector kylin_connector = {
	.names = { "kylin" },
	.more_keys = keys,
	/* Two groupings would no longer match a count-distinct measure. */
	.default_blacklist = "single_distinct_to_group_by",
	.takes_all = true,
	.open = open_source,
	.read_statistics = kylin_read_statistics,
	SQL_CONNECTOR_CALLS,
};
