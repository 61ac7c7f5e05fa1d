/* connectors/mongodb/mongodb.c: reads a catalog's settings. */
#include "connectors/mongodb/mongodb.h"

#include "core/split.h"

#define MONGO_URL_KEY "mongodb.connection-url"
#define READ_MODE_KEY "mongodb.read-preference"
#define SAMPLE_KEY "mongodb.schema-sample-size"

static const struct property_key keys[] = {
	NOSQL_KEYS("100"),
	{ MONGO_URL_KEY, PROPERTY_SECRET },
	{ "mongodb.seeds", PROPERTY_TEXT },
	{ "mongodb.credentials", PROPERTY_SECRET },
	{ "mongodb.schema-collection", PROPERTY_TEXT, "_schema" },
	{ SAMPLE_KEY, PROPERTY_INTEGER, "10000" },
	{ READ_MODE_KEY, PROPERTY_TEXT },
	{ "mongodb.required-replica-set", PROPERTY_TEXT },
	{ "mongodb.connection-timeout", PROPERTY_INTEGER, "10000" },
	{ "mongodb.socket-timeout", PROPERTY_INTEGER, "600000" },
	TLS_KEYS("mongodb"),
	{ "mongodb.ssl.enabled", PROPERTY_BOOL, "false" },
	{ "mongodb.allow-local-scheduling", PROPERTY_IGNORED },
	{ "mongodb.case-insensitive-name-matching", PROPERTY_IGNORED },
	{ "mongodb.*connections-per-host", PROPERTY_IGNORED },
	{ "mongodb.cursor-batch-size", PROPERTY_IGNORED },
	{ "mongodb.dynamic-filtering.wait-timeout", PROPERTY_IGNORED },
	{ "mongodb.implicit-row-field-prefix", PROPERTY_IGNORED },
	{ "mongodb.max-*-time", PROPERTY_IGNORED },
	{ "mongodb.projection-pushdown-enabled", PROPERTY_IGNORED },
	{ "mongodb.socket-keep-alive", PROPERTY_IGNORED },
	{ "mongodb.write-concern", PROPERTY_IGNORED },
	{ 0 },
};

static void put_escaped(struct buffer *out, const char *start, const char *end)
{
	for (; start < end; start++)
		buffer_printf(out, "%%%02X", (unsigned char)*start);
}

/* The older keys: hosts, and user:password@database. */
static const char *url_of_seeds(struct arena *arena, const char *seeds, const char *credentials)
{
	const char *colon = credentials ? strchr(credentials, ':') : NULL;
	const char *at = colon ? strrchr(colon, '@') : NULL;
	if (!seeds || (credentials && !at))
		return NULL;
	struct buffer url = { 0 };
	buffer_puts(&url, "mongodb://");
	if (at) {
		put_escaped(&url, credentials, colon);
		buffer_putc(&url, ':');
		put_escaped(&url, colon + 1, at);
		buffer_putc(&url, '@');
	}
	struct string_list hosts = split_at_commas(arena, seeds);
	for (int i = 0; i < hosts.count; i++)
		buffer_printf(&url, "%s%s", i ? "," : "", hosts.items[i]);
	buffer_printf(&url, "/%s", at ? at + 1 : "");
	return buffer_finish(&url, arena);
}

static bool read_url(struct mongo_source *source, const struct properties *properties,
		     struct error *err)
{
	struct arena *arena = &source->base.arena;
	const char *url = properties_text(properties, MONGO_URL_KEY);
	source->url = url ? arena_strdup(arena, url)
			  : url_of_seeds(arena, properties_text(properties, "mongodb.seeds"),
					 properties_text(properties, "mongodb.credentials"));
	if (source->url && mongo_check_url(source->url))
		return true;
	properties_error(properties, MONGO_URL_KEY, err, "key \"" MONGO_URL_KEY "\" is %s",
			 url ? "invalid" : "missing");
	return error_hint(err, "Write mongodb://USER:PASSWORD@HOST:PORT/, with any : / ? # @ or %% "
			       "in the password as %%XX.");
}

static bool read_mode(struct mongo_source *source, const struct properties *properties,
		      struct error *err)
{
	static const struct {
		const char *name;
		mongoc_read_mode_t mode;
	} modes[] = { { "PRIMARY", MONGOC_READ_PRIMARY },
		      { "PRIMARY_PREFERRED", MONGOC_READ_PRIMARY_PREFERRED },
		      { "SECONDARY", MONGOC_READ_SECONDARY },
		      { "SECONDARY_PREFERRED", MONGOC_READ_SECONDARY_PREFERRED },
		      { "NEAREST", MONGOC_READ_NEAREST } };
	const char *name = properties_text(properties, READ_MODE_KEY);
	for (size_t i = 0; name && i < ARRAY_SIZE(modes); i++)
		if (!strcasecmp(name, modes[i].name))
			source->read_mode = (int)modes[i].mode;
	if (!name || source->read_mode)
		return true;
	properties_error(properties, READ_MODE_KEY, err, "unknown read preference \"%s\"", name);
	return error_hint(err, "Use PRIMARY, PRIMARY_PREFERRED, SECONDARY, SECONDARY_PREFERRED or "
			       "NEAREST.");
}

static bool configure(struct nosql_source *base, const struct properties *properties,
		      struct error *err)
{
	struct mongo_source *source = mongo_of(base);
	arena_defer(&base->arena, mongo_forget_shapes, source);
	base->connect_time = nosql_read_time(properties, "mongodb.connection-timeout");
	base->request_time = nosql_read_time(properties, "mongodb.socket-timeout");
	source->schema_collection = nosql_read_text(base, properties, "mongodb.schema-collection");
	source->replica_set = nosql_read_text(base, properties, "mongodb.required-replica-set");
	source->tls = socket_read_settings(base, properties, "mongodb");
	source->tls.enabled |= properties_bool(properties, "mongodb.ssl.enabled");
	return nosql_read_count(properties, SAMPLE_KEY, 2, INT32_MAX, &source->sample_size, err) &&
	       read_mode(source, properties, err) && read_url(source, properties, err);
}

static void explain(struct nosql_source *source, struct arena *arena,
		    const struct nosql_request *request, struct buffer *out)
{
	buffer_printf(out, "%s.%s.aggregate(", request->table->schema, request->table->name);
	mongo_put_pipeline(arena, request, NULL, out);
	buffer_putc(out, ')');
}

static const struct nosql_driver driver = {
	.abilities = { mongo_judge, mongo_refuse, .reads_deciding = true },
	.source_size = sizeof(struct mongo_source),
	.link_size = sizeof(struct mongo_link),
	.cursor_size = sizeof(struct mongo_cursor),
	.costs = { .request = 200000,
		   .scan_row = 200,
		   .test = 60,
		   .send_row = 500,
		   .send_value = 100,
		   .send_byte = 0.5,
		   .key = 600,
		   .lookup = 1500,
		   .fetch_row = 1500,
		   .group_row = 150,
		   .group_new = 1500,
		   .aggregate = 70,
		   .sort_row = 150,
		   .parallelism = 1 },
	.configure = configure,
	.disconnect = mongo_disconnect,
	.explain = explain,
	.prepare = mongo_prepare,
	.start = mongo_start,
	.fetch = mongo_fetch,
	.stop = mongo_stop,
};

static struct source *open_source(const struct properties *properties, struct error *err)
{
	return nosql_open(&mongodb_connector, &driver, properties, err);
}

const struct connector mongodb_connector = {
	.names = { "mongodb" },
	.keys = keys,
	.open = open_source,
	.list_schemas = mongo_list_schemas,
	.list_tables = mongo_list_tables,
	.describe_tables = mongo_describe_tables,
	.takes_value = mongo_takes_value,
	NOSQL_CONNECTOR_CALLS,
};
