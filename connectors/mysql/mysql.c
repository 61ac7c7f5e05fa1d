/* connectors/mysql/mysql.c: reads a catalog's settings as either JDBC driver would. */
#include "connectors/common/load.h"
#include "connectors/mysql/connection.h"
#include "connectors/mysql/dialect.h"

/* Grouping is rated at a third of its time, since it spares the network as well. */
static const struct source_costs costs = {
	.request = 60000,
	.scan_row = 120,
	.test = 30,
	.send_row = 60,
	.send_value = 45,
	.send_byte = 0.8,
	.key = 700,
	.list_step = 14,
	.lookup = 1800,
	.fetch_row = 2200,
	.hash_row = 0,
	.group_row = 80,
	.group_new = 1500,
	.aggregate = 25,
	.sort_row = 40,
	.parallelism = 1,
};

static const struct {
	const char *name;
	enum tls_mode mode;
} tls_modes[] = {
	{ "DISABLED", TLS_DISABLED },
	{ "disable", TLS_DISABLED },
	{ "PREFERRED", TLS_PREFERRED },
	{ "REQUIRED", TLS_REQUIRED },
	{ "trust", TLS_REQUIRED },
	{ "VERIFY_CA", TLS_VERIFY_CA },
	{ "verify-ca", TLS_VERIFY_CA },
	{ "VERIFY_IDENTITY", TLS_VERIFY_IDENTITY },
	{ "verify-full", TLS_VERIFY_IDENTITY },
};

/* The switches from before sslMode, whose defaults differ between the two drivers. */
static enum tls_mode mode_from_switches(struct server_address *address)
{
	bool is_mariadb = !strcmp(address->scheme, "mariadb");
	bool given = settings_take_option(address, "useSSL");
	bool uses = settings_take_switch(address, "useSSL");
	bool requires = settings_take_switch(address, "requireSSL");
	bool verifies = settings_take_switch(address, "verifyServerCertificate");
	bool trusts = settings_take_switch(address, "trustServerCertificate");
	bool any_name = settings_take_switch(address, "disableSslHostnameVerification");
	if (!uses && !requires && !verifies)
		return given || is_mariadb ? TLS_DISABLED : TLS_PREFERRED;
	if (is_mariadb && !trusts)
		return any_name ? TLS_VERIFY_CA : TLS_VERIFY_IDENTITY;
	return verifies ? TLS_VERIFY_CA : TLS_REQUIRED;
}

static bool read_tls_mode(struct my_source *source, const struct properties *properties,
			  struct error *err)
{
	const char *mode = settings_take_option(&source->address, "sslMode");
	source->tls = mode_from_switches(&source->address);
	if (!mode)
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(tls_modes); i++) {
		if (!strcasecmp(mode, tls_modes[i].name)) {
			source->tls = tls_modes[i].mode;
			return true;
		}
	}
	properties_error(properties, URL_KEY, err, "invalid sslMode");
	return error_hint(err, "Use DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY.");
}

static const char *take_path(struct my_source *source, const struct properties *properties,
			     const char *option)
{
	return properties_path(&source->base.arena, properties,
			       settings_take_option(&source->address, option));
}

static bool configure(struct sql_source *base, const struct properties *properties,
		      struct error *err)
{
	static const struct url_form form = { { "mysql", "mariadb" }, 3306 };
	struct my_source *source = CONTAINER_OF(base, struct my_source, base);
	struct server_address *address = &source->address;
	if (!settings_read_address(&source->base.arena, properties, &form, address, err) ||
	    !read_tls_mode(source, properties, err))
		return false;
	source->socket = take_path(source, properties, "localSocket");
	source->tls_ca = take_path(source, properties, "serverSslCert");
	source->tls_certificate = take_path(source, properties, "sslCert");
	source->tls_key = take_path(source, properties, "sslKey");
	static const char *const version_options[] = { "enabledSslProtocolSuites",
						       "enabledTLSProtocols", "tlsVersions" };
	for (size_t i = 0; i < ARRAY_SIZE(version_options); i++) {
		const char *versions = settings_take_option(address, version_options[i]);
		if (versions)
			source->tls_versions = versions;
	}
	source->base.base.default_schema = address->database;
	return settings_check_options(properties, address, err);
}

static const struct sql_driver driver = {
	.dialect = &mysql_dialect,
	.costs = &costs,
	.source_size = sizeof(struct my_source),
	.configure = configure,
	.connect = my_connect,
	.disconnect = my_disconnect,
	.wake = my_wake,
	.ask = my_ask,
	.start = my_start,
	.fetch = my_fetch,
	.stop = my_stop,
	.finish = my_finish,
	.loads = &my_load_calls,
	.is_remote = true,
	.identify = "SELECT concat(connection_id(), ' ', @@hostname, ':', @@port)",
	.list_stuck = "SELECT concat(id, ' ', @@hostname, ':', @@port) "
		      "FROM information_schema.processlist WHERE command = 'Sleep' OR state IN "
		      "('Writing to net', 'Sending to client', 'Reading from net', "
		      "'Receiving from client')",
	.list_schemas = my_list_schemas,
	.describe = my_describe,
	.declare = my_declare,
	.refer = my_refer,
	.map_column = my_map_column,
	.describe_native = my_describe_native,
};

static struct source *open_source(const struct properties *properties, struct error *err)
{
	return sql_source_open(&mysql_connector, &driver, properties, err);
}

const struct connector mysql_connector = {
	.names = { "mysql", "mariadb", "maria" },
	.open = open_source,
	.read_statistics = my_read_statistics,
	.browse_schema = sql_browse_schema,
	.writes = &sql_write_calls,
	SQL_CONNECTOR_CALLS,
};
