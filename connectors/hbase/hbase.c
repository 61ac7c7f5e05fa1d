/* connectors/hbase/hbase.c: reads a catalog's settings. */
#include "connectors/hbase/hbase.h"

#include "connectors/nosql/decode.h"

#define QUORUM_KEY "hbase.zookeeper.quorum"
#define PORT_KEY "hbase.zookeeper.property.clientPort"
#define LOGIN_KEY "hbase.authentication.type"
#define PRIVACY_KEY "hbase.rpc.protection.enable"
#define OTHER_LOGIN "A login is set by " LOGIN_KEY " and " KERBEROS_KEYS "."
#define MAX_SHOWN_RANGES 4

static const struct property_key keys[] = {
	NOSQL_KEYS("20"),
	TLS_KEYS("hbase"),
	{ QUORUM_KEY, PROPERTY_TEXT },
	{ PORT_KEY, PROPERTY_INTEGER, "2181" },
	{ "hbase.zookeeper.znode.parent", PROPERTY_TEXT, "/hbase" },
	{ "hbase.user", PROPERTY_TEXT, "ferryql" },
	{ "hbase.table-description-dir", PROPERTY_TEXT, "etc/hbase" },
	{ "hbase.connect-timeout", PROPERTY_DURATION, "10s" },
	{ "hbase.request-timeout", PROPERTY_DURATION, "1m" },
	{ "hbase.retry-timeout", PROPERTY_DURATION, "30s" },
	{ LOGIN_KEY, PROPERTY_TEXT, "SIMPLE" },
	{ "hbase.kerberos.principal", PROPERTY_TEXT },
	{ "hbase.kerberos.keytab", PROPERTY_TEXT },
	{ "hbase.kerberos.service-principal", PROPERTY_TEXT, "hbase/_HOST" },
	{ PRIVACY_KEY, PROPERTY_BOOL, "false" },
	{ "hbase.authentication*", PROPERTY_REFUSED, OTHER_LOGIN },
	{ "hbase.kerberos*", PROPERTY_REFUSED, OTHER_LOGIN },
	{ "hbase.jaas*", PROPERTY_REFUSED, "The nodes that are read in ZooKeeper need no login." },
	{ "hbase.krb5*", PROPERTY_REFUSED, "Name the file in the environment, as KRB5_CONFIG." },
	{ "hbase.rpc.protection*", PROPERTY_REFUSED, "Ask for privacy with " PRIVACY_KEY "=true." },
	{ "hbase.client.*", PROPERTY_IGNORED },
	{ "hbase.metastore.*", PROPERTY_IGNORED },
	{ 0 },
};

static bool read_login(struct hbase_source *source, const struct properties *properties,
		       struct error *err)
{
	struct nosql_source *base = &source->base;
	const char *kind = properties_text(properties, LOGIN_KEY);
	source->user = nosql_read_text(base, properties, "hbase.user");
	source->wants_privacy = properties_bool(properties, PRIVACY_KEY);
	source->login = (struct kerberos_login){
		nosql_read_text(base, properties, "hbase.kerberos.principal"),
		nosql_read_path(base, properties, "hbase.kerberos.keytab"), KERBEROS_KEYS
	};
	if (!strcasecmp(kind, "KERBEROS")) {
		source->service =
			nosql_read_text(base, properties, "hbase.kerberos.service-principal");
		return true;
	}
	if (*kind && strcasecmp(kind, "SIMPLE") != 0 && strcasecmp(kind, "NONE") != 0)
		return properties_error(properties, LOGIN_KEY, err,
					LOGIN_KEY " must be SIMPLE or KERBEROS");
	return !(source->wants_privacy || source->login.principal || source->login.keytab) ||
	       properties_error(properties, LOGIN_KEY, err,
				"a principal, a keytab or protection needs " LOGIN_KEY "=KERBEROS");
}

static bool configure(struct nosql_source *base, const struct properties *properties,
		      struct error *err)
{
	struct hbase_source *source = hbase_of(base);
	struct nosql_hosts hosts = { 0 };
	int port;
	if (!nosql_read_count(properties, PORT_KEY, 1, UINT16_MAX, &port, err) ||
	    !nosql_read_hosts(&base->arena, properties, QUORUM_KEY, port, &hosts, err))
		return false;
	struct buffer quorum = { 0 };
	LIST_EACH(host, &hosts)
		buffer_printf(&quorum, "%s%s:%d", quorum.length ? "," : "", host->name, host->port);
	source->parent = nosql_read_text(base, properties, "hbase.zookeeper.znode.parent");
	source->folder = nosql_read_path(base, properties, "hbase.table-description-dir");
	source->tls = socket_read_settings(base, properties, "hbase");
	source->retry_time = nosql_read_time(properties, "hbase.retry-timeout");
	base->connect_time = nosql_read_time(properties, "hbase.connect-timeout");
	base->request_time = nosql_read_time(properties, "hbase.request-timeout");
	source->quorum = (struct quorum){ buffer_finish(&quorum, &base->arena), hosts.count,
					  (int)(base->connect_time / MILLISECOND) };
	base->base.default_schema = "default";
	return read_login(source, properties, err);
}

static void put_key(struct arena *arena, bytes_t key, struct buffer *out)
{
	struct text text = text_from_bytes(arena, (const char *)key.data, key.len);
	buffer_put_quoted(out, '\'', text_data(&text), text.length);
}

static void explain(struct nosql_source *source, struct arena *arena,
		    const struct nosql_request *request, struct buffer *out)
{
	struct key_ranges ranges = ranges_of_keys(arena, request->filter);
	buffer_puts(out, request->table->native);
	for (int i = 0; i < MIN(ranges.count, MAX_SHOWN_RANGES); i++) {
		const struct key_range *range = &ranges.items[i];
		buffer_puts(out, range_is_point(range) ? ", get " : ", scan from ");
		put_key(arena, range->start, out);
		if (!range_is_point(range) && range->stop.len) {
			buffer_puts(out, " to ");
			put_key(arena, range->stop, out);
		}
	}
	if (ranges.count > MAX_SHOWN_RANGES)
		buffer_printf(out, " and %d more", ranges.count - MAX_SHOWN_RANGES);
	const Hb__Object *filter = hbase_select(arena, request).filter;
	if (filter)
		buffer_printf(out, ", with a %s", strrchr(filter->name, '.') + 1);
}

static const struct nosql_driver driver = {
	.abilities = { hbase_judge },
	.source_size = sizeof(struct hbase_source),
	.link_size = sizeof(struct hbase_link),
	.cursor_size = sizeof(struct hbase_cursor),
	.costs = { .request = 2000000,
		   .scan_row = 2000,
		   .test = 300,
		   .send_row = 1000,
		   .send_value = 400,
		   .send_byte = 1,
		   .key = 500,
		   .lookup = 15000,
		   .fetch_row = 2000,
		   .parallelism = 2 },
	.configure = configure,
	.disconnect = hbase_disconnect,
	.explain = explain,
	.prepare = hbase_prepare,
	.start = hbase_start,
	.fetch = hbase_fetch,
	.stop = hbase_stop,
};

static struct source *open_source(const struct properties *properties, struct error *err)
{
	return nosql_open(&hbase_connector, &driver, properties, err);
}

const struct connector hbase_connector = {
	.names = { "hbase", "hbase-connector" },
	.keys = keys,
	.open = open_source,
	.list_schemas = hbase_list_schemas,
	.list_tables = hbase_list_tables,
	.describe_tables = hbase_describe_tables,
	NOSQL_CONNECTOR_CALLS,
};
