/* connectors/kafka/kafka.c: reads a catalog's settings. */
#include "connectors/kafka/kafka.h"

#define DEFAULT_PORT 9092
#define SUPPLIER_KEY "kafka.table-description-supplier"
#define TIMES_RISE_KEY "kafka.timestamp-upper-bound-force-push-down-enabled"

static const struct property_key keys[] = {
	NOSQL_KEYS("20"),
	{ "kafka.nodes", PROPERTY_TEXT },
	{ "kafka.table-names", PROPERTY_TEXT },
	{ "kafka.default-schema", PROPERTY_TEXT, "default" },
	{ "kafka.table-description-dir", PROPERTY_TEXT, "etc/kafka" },
	{ SUPPLIER_KEY, PROPERTY_TEXT, "FILE" },
	{ "kafka.hide-internal-columns", PROPERTY_BOOL, "true" },
	{ "kafka.internal-column-prefix", PROPERTY_TEXT, "_" },
	{ TIMES_RISE_KEY, PROPERTY_BOOL, "false" },
	{ "kafka.connect-timeout", PROPERTY_DURATION, "10s" },
	{ "kafka.request-timeout", PROPERTY_DURATION, "1m" },
	{ "kafka.config.resources", PROPERTY_TEXT },
	{ "kafka.security-protocol", PROPERTY_TEXT },
	{ "kafka.sasl.mechanism", PROPERTY_TEXT },
	{ "kafka.sasl.username", PROPERTY_TEXT },
	{ "kafka.sasl.password", PROPERTY_SECRET },
	{ "kafka.ssl.truststore.location", PROPERTY_TEXT },
	{ "kafka.ssl.truststore.type", PROPERTY_TEXT },
	{ "kafka.ssl.truststore.password", PROPERTY_REFUSED,
	  "Give the authorities as a PEM file, which has no password." },
	{ "kafka.ssl.keystore.location", PROPERTY_TEXT },
	{ "kafka.ssl.keystore.type", PROPERTY_TEXT },
	{ "kafka.ssl.keystore.password", PROPERTY_SECRET },
	{ "kafka.ssl.key.password", PROPERTY_SECRET },
	{ "kafka.ssl.endpoint-identification-algorithm", PROPERTY_TEXT },
	{ "kafka.buffer-size", PROPERTY_IGNORED },
	{ "kafka.messages-per-split", PROPERTY_IGNORED },
	{ 0 },
};

static bool read_nodes(struct kafka_source *source, const struct properties *properties,
		       struct error *err)
{
	struct arena *arena = &source->base.arena;
	struct nosql_hosts nodes = { 0 };
	struct buffer list = { 0 };
	if (!nosql_read_hosts(arena, properties, "kafka.nodes", DEFAULT_PORT, &nodes, err))
		return false;
	LIST_EACH(node, &nodes)
		buffer_printf(&list, strchr(node->name, ':') ? "%s[%s]:%d" : "%s%s:%d",
			      list.length ? "," : "", node->name, node->port);
	LIST_PUSH(arena, &source->client_settings,
		  (struct table_option){ "bootstrap.servers", buffer_finish(&list, arena) });
	return true;
}

static bool configure(struct nosql_source *base, const struct properties *properties,
		      struct error *err)
{
	struct kafka_source *source = kafka_of(base);
	base->base.default_schema = nosql_read_text(base, properties, "kafka.default-schema");
	base->connect_time = nosql_read_time(properties, "kafka.connect-timeout");
	base->request_time = nosql_read_time(properties, "kafka.request-timeout");
	source->folder = nosql_read_path(base, properties, "kafka.table-description-dir");
	source->table_names = properties_list(&base->arena, properties, "kafka.table-names");
	source->internal_prefix = nosql_read_text(base, properties, "kafka.internal-column-prefix");
	source->hide_internal = properties_bool(properties, "kafka.hide-internal-columns");
	source->times_rise = properties_bool(properties, TIMES_RISE_KEY);
	if (strcasecmp(properties_text(properties, SUPPLIER_KEY), "FILE") != 0) {
		properties_error(properties, SUPPLIER_KEY, err,
				 "a schema registry is not supported");
		return error_hint(err, "Describe the topics in files, and remove this key.");
	}
	return read_nodes(source, properties, err) && kafka_read_security(source, properties, err);
}

static void explain_range(const char *what, struct kafka_range range, struct buffer *out)
{
	if (range.low > range.high)
		buffer_printf(out, ", no %s", what);
	else if (range.low > 0 || range.high < INT64_MAX)
		buffer_printf(out, ", %s from %lld", what, (long long)MAX(range.low, 0));
	if (range.low <= range.high && range.high < INT64_MAX)
		buffer_printf(out, " to %lld", (long long)range.high);
}

static void explain(struct nosql_source *source, struct arena *arena,
		    const struct nosql_request *request, struct buffer *out)
{
	const struct kafka_table *table = request->table->native;
	const struct nosql_test *filter = kafka_prepare_filter(arena, request->filter);
	buffer_printf(out, "read topic %s", table->topic);
	explain_range("partitions", kafka_filter_range(filter, ROLE_PARTITION, -1), out);
	explain_range("offsets", kafka_filter_range(filter, ROLE_OFFSET, -1), out);
	explain_range("times", kafka_filter_range(filter, ROLE_TIME, -1), out);
}

static const struct nosql_driver driver = {
	.abilities = { kafka_judge },
	.source_size = sizeof(struct kafka_source),
	.link_size = sizeof(struct kafka_link),
	.cursor_size = sizeof(struct kafka_cursor),
	.costs = { .request = 2000000,
		   .scan_row = 600,
		   .test = 10,
		   .send_row = 400,
		   .send_value = 150,
		   .send_byte = 1,
		   .key = 20,
		   .list_step = 5,
		   .parallelism = 1 },
	.records = &kafka_tables,
	.configure = configure,
	.disconnect = kafka_disconnect,
	.explain = explain,
	.prepare = kafka_prepare,
	.start = kafka_start,
	.fetch = kafka_fetch,
	.stop = kafka_stop,
};

static struct source *open_source(const struct properties *properties, struct error *err)
{
	return nosql_open(&kafka_connector, &driver, properties, err);
}

const struct connector kafka_connector = {
	.names = { "kafka" },
	.keys = keys,
	.open = open_source,
	.list_schemas = kafka_list_schemas,
	.list_tables = record_list_tables,
	.describe_tables = record_describe_tables,
	.streams = &kafka_streams,
	NOSQL_CONNECTOR_CALLS,
};
