/* connectors/elasticsearch/elasticsearch.c: settings and scans, for OpenSearch too. */
#include "connectors/elasticsearch/elasticsearch.h"

#include "connectors/nosql/socket.h"
#include "expr/function.h"

#define MAX_PAGE_SIZE 10000
#define MIN_SLICE_ROWS 25000

#define SEARCH_KEYS(prefix)                                                                        \
	TLS_KEYS(prefix), { prefix ".host", PROPERTY_TEXT },                                       \
		{ prefix ".port", PROPERTY_INTEGER, "9200" },                                      \
		{ prefix ".default-schema-name", PROPERTY_TEXT, "default" },                       \
		{ prefix ".scroll-size", PROPERTY_INTEGER, "5000" },                               \
		{ prefix ".scroll-timeout", PROPERTY_DURATION, "5m" },                             \
		{ prefix ".request-timeout", PROPERTY_DURATION, "5m" },                            \
		{ prefix ".connect-timeout", PROPERTY_DURATION, "5s" },                            \
		{ prefix ".security", PROPERTY_TEXT }, { prefix ".auth.user", PROPERTY_TEXT },     \
		{ prefix ".auth.password", PROPERTY_SECRET },                                      \
		{ prefix ".auth.api-key", PROPERTY_SECRET },                                       \
		{ prefix ".aws.*", PROPERTY_REFUSED, "Use a user and a password." },               \
		{ prefix ".backoff-*", PROPERTY_IGNORED }, { prefix ".http-*", PROPERTY_IGNORED }, \
		{ prefix ".ignore-publish-address", PROPERTY_IGNORED },                            \
		{ prefix ".max-*", PROPERTY_IGNORED },                                             \
		{ prefix ".node-refresh-interval", PROPERTY_IGNORED },                             \
	{                                                                                          \
		prefix ".projection-pushdown-enabled", PROPERTY_IGNORED                            \
	}

static const struct property_key keys[] = {
	NOSQL_KEYS("20"),
	SEARCH_KEYS("elasticsearch"),
	SEARCH_KEYS("opensearch"),
	{ 0 },
};

/* The keys begin with the connector's name, whichever of the two it is. */
struct settings {
	struct nosql_source *source;
	const struct properties *properties;
	const char *prefix;
};

static const char *key_of(const struct settings *settings, const char *name)
{
	return arena_printf(&settings->source->arena, "%s.%s", settings->prefix, name);
}

static const char *text_of_key(const struct settings *settings, const char *name)
{
	return nosql_read_text(settings->source, settings->properties, key_of(settings, name));
}

static int64_t millis_of_key(const struct settings *settings, const char *name)
{
	return nosql_read_time(settings->properties, key_of(settings, name)) / MILLISECOND;
}

static bool check_keys(const struct settings *settings, const char *other_prefix, struct error *err)
{
	const char *security = text_of_key(settings, "security");
	LIST_EACH(entry, &settings->properties->entries)
		if (!strncmp(entry->key, other_prefix, strlen(other_prefix)))
			return properties_error(settings->properties, entry->key, err,
						"this connector's keys begin with \"%s.\"",
						settings->prefix);
	return !security || !strcasecmp(security, "PASSWORD") ||
	       properties_error(settings->properties, key_of(settings, "security"), err,
				"the only kind of security is PASSWORD");
}

static struct http_client *new_client(const struct settings *settings, struct nosql_hosts hosts)
{
	struct arena *arena = &settings->source->arena;
	struct tls_settings tls =
		socket_read_settings(settings->source, settings->properties, settings->prefix);
	const char *api_key = text_of_key(settings, "auth.api-key");
	const struct http_settings http = {
		.hosts = hosts.items,
		.host_count = hosts.count,
		.user = text_of_key(settings, "auth.user"),
		.password = text_of_key(settings, "auth.password"),
		.authorization = api_key ? arena_printf(arena, "ApiKey %s", api_key) : NULL,
		.tls = tls.enabled,
		.skip_name_check = !tls.verify_host,
		.ca_file = tls.authorities,
		.certificate_file = tls.identity,
		.connect_millis = millis_of_key(settings, "connect-timeout"),
		.silence_millis = millis_of_key(settings, "request-timeout"),
		.address_keys = key_of(settings, "host and .port"),
		.login_keys = key_of(settings, "auth.user and .auth.password"),
		.tls_keys = key_of(settings, "tls.*"),
		.silence_key = key_of(settings, "request-timeout"),
	};
	return http_client_new(arena, &http);
}

static bool configure(struct nosql_source *base, const struct properties *properties,
		      struct error *err)
{
	const char *const *names = elasticsearch_connector.names;
	bool second = !strcasecmp(properties_text(properties, "connector.name"), names[1]);
	const struct settings settings = { base, properties, names[second] };
	struct search_source *source = search_of(base);
	struct nosql_hosts hosts = { 0 };
	int port;
	if (!check_keys(&settings, names[!second], err) ||
	    !nosql_read_count(properties, key_of(&settings, "port"), 1, UINT16_MAX, &port, err) ||
	    !nosql_read_count(properties, key_of(&settings, "scroll-size"), 1, MAX_PAGE_SIZE,
			      &source->page_size, err) ||
	    !nosql_read_hosts(&base->arena, properties, key_of(&settings, "host"), port, &hosts,
			      err))
		return false;
	base->base.default_schema = text_of_key(&settings, "default-schema-name");
	source->keep_alive = arena_printf(&base->arena, "%lldms",
					  (long long)millis_of_key(&settings, "scroll-timeout"));
	source->client = new_client(&settings, hosts);
	return true;
}

static void explain(struct nosql_source *source, struct arena *arena,
		    const struct nosql_request *request, struct buffer *out)
{
	buffer_printf(out, "%s/_search {", request->table->name);
	if (request->grouped)
		search_put_groups_request(arena, request, out);
	else
		search_put_hits_request(arena, request, out);
	if (request->limit != NO_LIMIT)
		buffer_printf(out, ",\"size\":%lld", (long long)request->limit);
	buffer_putc(out, '}');
}

/* More slices than shards would each have to pass over a whole shard. */
static bool prepare(struct nosql_scan *scan, struct error *err)
{
	const struct search_table *table = scan->request.table->native;
	int most = MIN(MIN(scan->max_splits, scan->source->base.max_cursors), table->shards);
	scan->base.split_count = (int)MAX(1, MIN(most, scan->expected_rows / MIN_SLICE_ROWS));
	return search_check_index(scan, err);
}

static void start(struct nosql_cursor *base)
{
	struct search_cursor *cursor = CONTAINER_OF(base, struct search_cursor, base);
	const struct nosql_request *request = &base->scan->request;
	cursor->calls[0] = cursor->calls[1] =
		(struct search_call){ base->scan->source, base->scan };
	if (request->grouped)
		return;
	cursor->slot_names = request_slot_names(&base->arena, request);
	cursor->cells = ARENA_ARRAY(&base->arena, struct json, request->slots.count);
}

static bool fetch(struct nosql_cursor *base, struct nosql_rows *rows, struct error *err)
{
	struct search_cursor *cursor = CONTAINER_OF(base, struct search_cursor, base);
	return (base->scan->request.grouped ? search_fetch_groups : search_fetch_hits)(cursor, rows,
										       err);
}

static void stop(struct nosql_cursor *base)
{
	struct search_cursor *cursor = CONTAINER_OF(base, struct search_cursor, base);
	search_clear_scroll(cursor);
	search_call_release(&cursor->calls[0]);
	search_call_release(&cursor->calls[1]);
}

static const struct nosql_driver driver = {
	.abilities = { search_judge, search_refuse, search_is_too_large, .reads_deciding = true },
	.source_size = sizeof(struct search_source),
	.cursor_size = sizeof(struct search_cursor),
	.costs = { .request = 1500000,
		   .scan_row = 10,
		   .test = 10,
		   .send_row = 5000,
		   .send_value = 300,
		   .send_byte = 5,
		   .key = 1000,
		   .lookup = 1000,
		   .fetch_row = 10,
		   .group_row = 100,
		   .group_new = 8000,
		   .aggregate = 30,
		   .sort_row = 200,
		   .parallelism = 1 },
	.configure = configure,
	.explain = explain,
	.prepare = prepare,
	.start = start,
	.fetch = fetch,
	.stop = stop,
};

static struct source *open_source(const struct properties *properties, struct error *err)
{
	return nosql_open(&elasticsearch_connector, &driver, properties, err);
}

static bool refuse_match(struct call *call, struct error *err)
{
	error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
		  "match() can only be answered by Elasticsearch or OpenSearch");
	return error_hint(err,
			  "Use it in WHERE, on a text column of an index and a constant, with "
			  "pushdown on, and under OR only with conditions that are pushed too.");
}

static const struct function functions[] = {
	{ "match", TYPE_BOOL, { TYPE_TEXT, TYPE_TEXT }, FUNCTION_EXTENSION, refuse_match },
};

static FUNCTION_TABLE(search_functions, "Full-text search", functions);

const struct connector elasticsearch_connector = {
	.names = { "elasticsearch", "opensearch" },
	.keys = keys,
	.functions = &search_functions,
	.open = open_source,
	.list_schemas = search_list_schemas,
	.list_tables = search_list_tables,
	.describe_tables = search_describe_tables,
	.takes_value = search_takes_value,
	NOSQL_CONNECTOR_CALLS,
};
