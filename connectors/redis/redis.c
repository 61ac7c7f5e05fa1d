/* connectors/redis/redis.c: reads a catalog's settings. */
#include "connectors/redis/redis.h"

#define DEFAULT_PORT 6379

static const struct property_key keys[] = {
	NOSQL_KEYS("20"),
	TLS_KEYS("redis"),
	{ "redis.nodes", PROPERTY_TEXT },
	{ "redis.user", PROPERTY_TEXT },
	{ "redis.password", PROPERTY_SECRET },
	{ "redis.database-index", PROPERTY_INTEGER, "0" },
	{ "redis.table-names", PROPERTY_TEXT },
	{ "redis.default-schema", PROPERTY_TEXT, "default" },
	{ "redis.table-description-dir", PROPERTY_TEXT, "etc/redis" },
	{ "redis.key-prefix-schema-table", PROPERTY_BOOL, "false" },
	{ "redis.key-delimiter", PROPERTY_TEXT, ":" },
	{ "redis.scan-count", PROPERTY_INTEGER, "1000" },
	{ "redis.hide-internal-columns", PROPERTY_BOOL, "true" },
	{ "redis.connect-timeout", PROPERTY_DURATION, "5s" },
	{ "redis.request-timeout", PROPERTY_DURATION, "1m" },
	{ "redis.max-keys-per-fetch", PROPERTY_IGNORED },
	{ "redis.table-description-cache-ttl", PROPERTY_IGNORED },
	{ 0 },
};

static bool configure(struct nosql_source *base, const struct properties *properties,
		      struct error *err)
{
	struct redis_source *source = redis_of(base);
	base->base.default_schema = nosql_read_text(base, properties, "redis.default-schema");
	base->connect_time = nosql_read_time(properties, "redis.connect-timeout");
	base->request_time = nosql_read_time(properties, "redis.request-timeout");
	source->tls = socket_read_settings(base, properties, "redis");
	source->user = nosql_read_text(base, properties, "redis.user");
	source->password = nosql_read_text(base, properties, "redis.password");
	/* Without AUTH, the connection would have the default user's rights. */
	if (source->user && *source->user && !source->password)
		source->password = "";
	source->folder = nosql_read_path(base, properties, "redis.table-description-dir");
	source->table_names = properties_list(&base->arena, properties, "redis.table-names");
	source->hide_internal = properties_bool(properties, "redis.hide-internal-columns");
	if (properties_bool(properties, "redis.key-prefix-schema-table"))
		source->delimiter = nosql_read_text(base, properties, "redis.key-delimiter");
	return nosql_read_count(properties, "redis.database-index", 0, INT32_MAX, &source->database,
				err) &&
	       nosql_read_count(properties, "redis.scan-count", 1, 100000, &source->scan_count,
				err) &&
	       nosql_read_hosts(&base->arena, properties, "redis.nodes", DEFAULT_PORT,
				&source->nodes, err);
}

static void explain(struct nosql_source *source, struct arena *arena,
		    const struct nosql_request *request, struct buffer *out)
{
	const struct redis_table *table = request->table->native;
	struct redis_search search = redis_plan_search(arena, request->table, request->filter);
	if (search.is_lookup) {
		buffer_printf(out, "look up %d keys", search.keys.count);
		return;
	}
	buffer_printf(out, "%sSCAN%s%s", table->sorted_set ? "Z" : "", table->sorted_set ? " " : "",
		      table->sorted_set ? table->sorted_set : "");
	if (search.pattern)
		buffer_printf(out, " MATCH %s", search.pattern);
	if (search.type)
		buffer_printf(out, " TYPE %s", search.type);
}

static const struct nosql_driver driver = {
	.abilities = { redis_judge },
	.source_size = sizeof(struct redis_source),
	.link_size = sizeof(struct redis_link),
	.cursor_size = sizeof(struct redis_cursor),
	.costs = { .request = 30000,
		   .scan_row = 700,
		   .test = 20,
		   .send_row = 1200,
		   .send_value = 150,
		   .send_byte = 1,
		   .key = 100,
		   .lookup = 400,
		   .fetch_row = 100,
		   .parallelism = 1 },
	.records = &redis_tables,
	.configure = configure,
	.disconnect = redis_disconnect,
	.explain = explain,
	.prepare = redis_prepare,
	.start = redis_start,
	.fetch = redis_fetch,
	.stop = redis_stop,
};

static struct source *open_source(const struct properties *properties, struct error *err)
{
	return nosql_open(&redis_connector, &driver, properties, err);
}

const struct connector redis_connector = {
	.names = { "redis" },
	.keys = keys,
	.open = open_source,
	.list_schemas = redis_list_schemas,
	.list_tables = record_list_tables,
	.describe_tables = record_describe_tables,
	NOSQL_CONNECTOR_CALLS,
};
