/* connectors/hive/hive.c: reads a catalog's settings, which are Trino's. */
#include "connectors/hive/hive.h"

#include <strings.h>

#include "connectors/hive/thrift.h"
#include "storage/values.h"

#define URI_KEY "hive.metastore.uri"
#define URI_SCHEME "thrift://"
#define SERVICE_KEY "hive.metastore.service.principal"
#define PRINCIPAL_KEY "hive.metastore.client.principal"
#define KEYTAB_KEY "hive.metastore.client.keytab"
#define TIMEOUT_KEY "hive.metastore-timeout"
#define CLIENT "hive.metastore.thrift.client."
#define BATCH_KEY "hive.metastore.partition-batch-size.max"
#define ZONE_KEY "hive.parquet.time-zone"
#define DEFAULT_PORT 9083
#define MAX_BATCH_SIZE 10000
#define REPLY_CACHE_SIZE (64 << 20)
#define ONE_USER \
	"All statements use the catalog's own login; limit users with the gateway's rights."

static const struct property_key keys[] = {
	NOSQL_KEYS("10"),
	{ "hive.metastore", PROPERTY_TEXT, "thrift" },
	{ URI_KEY, PROPERTY_TEXT },
	{ "hive.metastore.username", PROPERTY_TEXT },
	{ "hive.metastore.thrift.catalog-name", PROPERTY_TEXT },
	{ AUTHENTICATION_KEY, PROPERTY_TEXT, "NONE" },
	{ SERVICE_KEY, PROPERTY_TEXT },
	{ PRINCIPAL_KEY, PROPERTY_TEXT },
	{ KEYTAB_KEY, PROPERTY_TEXT },
	{ TIMEOUT_KEY, PROPERTY_DURATION, "10s" },
	{ CLIENT "connect-timeout", PROPERTY_DURATION },
	{ CLIENT "read-timeout", PROPERTY_DURATION },
	{ CLIENT "ssl.enabled", PROPERTY_BOOL, "false" },
	{ CLIENT "ssl.trust-certificate", PROPERTY_TEXT },
	{ CLIENT "ssl.key", PROPERTY_TEXT },
	{ "hive.metastore-cache-ttl", PROPERTY_DURATION, "0s" },
	{ BATCH_KEY, PROPERTY_INTEGER, "100" },
	{ RECURSIVE_KEY, PROPERTY_BOOL },
	{ ABSENT_KEY, PROPERTY_BOOL, "false" },
	{ "hive.orc.use-column-names", PROPERTY_BOOL, "false" },
	{ "hive.parquet.use-column-names", PROPERTY_BOOL, "true" },
	{ ZONE_KEY, PROPERTY_TEXT },
	{ "hive.security", PROPERTY_TEXT, "read-only" },
	{ "hive.metastore.thrift.impersonation.enabled", PROPERTY_BOOL, "false" },
	{ CLIENT "ssl.*-password", PROPERTY_REFUSED, "Use PEM files without a password." },
	{ CLIENT "socks-proxy", PROPERTY_REFUSED,
	  "The gateway must reach the metastore directly." },
	{ "hive.metastore.client.credential-cache.location", PROPERTY_REFUSED,
	  "Name the cache in KRB5CCNAME, or set " KEYTAB_KEY "." },
	{ "security.config-file", PROPERTY_REFUSED, ONE_USER },
	{ "hive.metastore.impersonation-enabled", PROPERTY_REFUSED, ONE_USER },
	{ CLIENT "*-retr*", PROPERTY_IGNORED },
	{ CLIENT "*backoff*", PROPERTY_IGNORED },
	{ "hive.metastore.user", PROPERTY_IGNORED },
	{ "hive.metastore-refresh-*", PROPERTY_IGNORED },
	{ "hive.metastore.partition-batch-size.min", PROPERTY_IGNORED },
	{ "hive.*-enabled", PROPERTY_IGNORED },
	{ "hive.allow-*", PROPERTY_IGNORED },
	{ "hive.file-status-cache*", PROPERTY_IGNORED },
	{ "hive.max-*", PROPERTY_IGNORED },
	{ "hive.dynamic-filter*", PROPERTY_IGNORED },
	{ "hive.storage-format", PROPERTY_IGNORED },
	{ "hive.compression-codec", PROPERTY_IGNORED },
	{ "hive.timestamp-precision", PROPERTY_IGNORED },
	{ "hive.orc.time-zone", PROPERTY_IGNORED },
	{ "hive.orc.*-size", PROPERTY_IGNORED },
	{ "hive.metastore-cache.*", PROPERTY_IGNORED },
	{ "hive.metastore-stats-cache-ttl", PROPERTY_IGNORED },
	{ "hive.*metastore-cache-maximum-size", PROPERTY_IGNORED },
	{ "hive.metastore.thrift.*-threads", PROPERTY_IGNORED },
	{ "hive.metastore.thrift.batch-fetch.enabled", PROPERTY_IGNORED },
	{ "hive.metastore.thrift.delete-files-on-drop", PROPERTY_IGNORED },
	{ "hive.cache.*", PROPERTY_IGNORED },
	{ "hive.dfs*", PROPERTY_IGNORED },
	{ "hive.fs.*", PROPERTY_IGNORED },
	{ "hive.*split*", PROPERTY_IGNORED },
	{ "hive.*writ*", PROPERTY_IGNORED },
	{ "hive.*bucket*", PROPERTY_IGNORED },
	{ "hive.*statistics*", PROPERTY_IGNORED },
	{ "hive.insert-*", PROPERTY_IGNORED },
	{ "hive.immutable-partitions", PROPERTY_IGNORED },
	{ "hive.auto-purge", PROPERTY_IGNORED },
	{ "hive.target-max-file-size", PROPERTY_IGNORED },
	{ "hive.temporary-staging-*", PROPERTY_IGNORED },
	{ "hive.force-local-scheduling", PROPERTY_IGNORED },
	{ "hive.domain-compaction-threshold", PROPERTY_IGNORED },
	{ "hive.orc.bloom-filters.enabled", PROPERTY_IGNORED },
	{ "hive.s3select-pushdown.*", PROPERTY_IGNORED },
	{ "parquet.*", PROPERTY_IGNORED },
	{ 0 },
};

static bool has_value(const struct properties *properties, const char *key, const char *value)
{
	return !strcasecmp(properties_text(properties, key), value);
}

static bool refuse(const struct properties *properties, const char *key, const char *hint,
		   struct error *err)
{
	properties_error(properties, key, err, "%s=%s is not supported", key,
			 properties_text(properties, key));
	return error_hint(err, "%s", hint);
}

/* Those that would change who may read what, or where tables are looked for. */
static bool check_modes(const struct properties *properties, struct error *err)
{
	static const char impersonation[] = "hive.metastore.thrift.impersonation.enabled";
	if (!has_value(properties, "hive.metastore", "thrift"))
		return refuse(
			properties, "hive.metastore",
			"Name a Thrift metastore in " URI_KEY
			", or read the catalog through your Trino cluster with connector.name=trino.",
			err);
	if (properties_bool(properties, impersonation))
		return refuse(properties, impersonation, ONE_USER, err);
	return has_value(properties, "hive.security", "read-only") ||
	       has_value(properties, "hive.security", "allow-all") ||
	       has_value(properties, "hive.security", "legacy") ||
	       refuse(properties, "hive.security", ONE_USER, err);
}

static bool read_hosts(struct hive_source *source, const struct properties *properties,
		       struct error *err)
{
	struct arena *arena = &source->base.arena;
	struct string_list uris = properties_list(arena, properties, URI_KEY);
	LIST_EACH(uri, &uris) {
		struct url_host host = { .port = DEFAULT_PORT };
		size_t length = strlen(*uri), scheme = strlen(URI_SCHEME);
		length -= (*uri)[length - 1] == '/';
		if (length <= scheme || strncasecmp(*uri, URI_SCHEME, scheme) != 0 ||
		    !nosql_read_host(arena, arena_strndup(arena, *uri + scheme, length - scheme),
				     &host))
			break;
		LIST_PUSH(arena, &source->hosts, host);
	}
	if (uris.count && source->hosts.count == uris.count)
		return true;
	properties_error(properties, URI_KEY, err, "key \"" URI_KEY "\" is %s",
			 uris.count ? "invalid" : "missing");
	return error_hint(err, "Write " URI_KEY "=" URI_SCHEME
			       "HOST:9083, with commas between several.");
}

static bool read_login(struct hive_source *source, const struct properties *properties,
		       struct error *err)
{
	struct nosql_source *base = &source->base;
	source->user = nosql_read_text(base, properties, "hive.metastore.username");
	if (has_value(properties, AUTHENTICATION_KEY, "NONE"))
		return true;
	if (!has_value(properties, AUTHENTICATION_KEY, "KERBEROS"))
		return refuse(properties, AUTHENTICATION_KEY, "Write NONE or KERBEROS.", err);
	source->login = (struct kerberos_login){ nosql_read_text(base, properties, PRINCIPAL_KEY),
						 nosql_read_path(base, properties, KEYTAB_KEY),
						 SERVICE_KEY ", " PRINCIPAL_KEY " and .keytab" };
	if ((source->service = nosql_read_text(base, properties, SERVICE_KEY)))
		return true;
	properties_error(properties, SERVICE_KEY, err, "key \"" SERVICE_KEY "\" is missing");
	return error_hint(err, "Write " SERVICE_KEY "=hive/_HOST@REALM.");
}

static int64_t read_timeout(const struct properties *properties, const char *key)
{
	return nosql_read_time(properties, properties_has(properties, key) ? key : TIMEOUT_KEY);
}

static bool read_file_settings(struct hive_source *source, const struct properties *properties,
			       struct error *err)
{
	const struct time_zone *zone;
	if (properties_has(properties, RECURSIVE_KEY))
		source->subfolders = properties_bool(properties, RECURSIVE_KEY)
					     ? SUBFOLDERS_READ
					     : SUBFOLDERS_SKIPPED;
	source->ignores_absent = properties_bool(properties, ABSENT_KEY);
	source->orc_by_name = properties_bool(properties, "hive.orc.use-column-names");
	source->parquet_by_name = properties_bool(properties, "hive.parquet.use-column-names");
	source->parquet_zone = nosql_read_text(&source->base, properties, ZONE_KEY);
	return values_find_zone(&source->base.arena, source->parquet_zone, &zone, err) ||
	       properties_error(properties, ZONE_KEY, err, "time zone \"%s\" is not known",
				source->parquet_zone);
}

static bool configure(struct nosql_source *base, const struct properties *properties,
		      struct error *err)
{
	struct hive_source *source = hive_of(&base->base);
	base->base.default_schema = "default";
	base->connect_time = read_timeout(properties, CLIENT "connect-timeout");
	base->request_time = read_timeout(properties, CLIENT "read-timeout");
	source->tls = (struct tls_settings){
		properties_bool(properties, CLIENT "ssl.enabled"),
		true,
		nosql_read_path(base, properties, CLIENT "ssl.trust-certificate"),
		nosql_read_path(base, properties, CLIENT "ssl.key"),
	};
	source->catalog_name =
		nosql_read_text(base, properties, "hive.metastore.thrift.catalog-name");
	hive_note_own_folders(source, properties);
	source->opened = clock_now();
	if (properties_number(properties, "hive.metastore-cache-ttl"))
		source->reply_lifetime = nosql_read_time(properties, "hive.metastore-cache-ttl");
	return check_modes(properties, err) && read_hosts(source, properties, err) &&
	       read_login(source, properties, err) && read_file_settings(source, properties, err) &&
	       nosql_read_count(properties, BATCH_KEY, 1, MAX_BATCH_SIZE, &source->batch_size, err);
}

static void close_source(struct source *base)
{
	file_source_release(&hive_of(base)->files);
	memory_cache_release(&hive_of(base)->replies);
	nosql_close(base);
}

/* Its links to the metastore are those of a NoSQL source; its scans are those of files. */
static struct source *open_source(const struct properties *properties, struct error *err)
{
	static const struct nosql_driver driver = {
		.source_size = sizeof(struct hive_source),
		.link_size = sizeof(struct hive_link),
		.configure = configure,
		.disconnect = thrift_disconnect,
	};
	struct source *base = nosql_open(&hive_connector, &driver, properties, err);
	if (!base)
		return NULL;
	memory_cache_init(&hive_of(base)->replies, REPLY_CACHE_SIZE);
	if (file_source_init(base, &hive_of(base)->files, hive_find_files, properties, err))
		return base;
	close_source(base);
	return NULL;
}

static struct scan *scan_open(struct reader *reader, const struct scan_request *request,
			      struct error *err)
{
	return file_scan_find(reader, request, hive_find_files, err);
}

static void report_caches(struct source *source, struct arena *arena, struct cache_reports *out)
{
	file_context_report(&hive_of(source)->files, arena, out);
}

const struct connector hive_connector = {
	.names = { "hive", "hive-hadoop2" },
	.keys = keys,
	.open = open_source,
	.close = close_source,
	.list_schemas = hive_list_schemas,
	.list_tables = hive_list_tables,
	.describe_tables = hive_describe_tables,
	.browse_tables = hive_browse_tables,
	.read_statistics = hive_read_statistics,
	.scan_open = scan_open,
	.report_caches = report_caches,
	FILE_CONNECTOR_CALLS,
};
