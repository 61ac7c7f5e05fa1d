/* connectors/postgresql/postgresql.c: turns a catalog's settings into libpq's. */
#include "connectors/common/load.h"
#include "connectors/postgresql/connection.h"
#include "connectors/postgresql/dialect.h"

const struct source_costs pg_costs = {
	.request = 60000,
	.scan_row = 75,
	.test = 20,
	.send_row = 130,
	.send_value = 55,
	.send_byte = 0.8,
	.key = 400,
	.lookup = 2000,
	.fetch_row = 400,
	.hash_row = 90,
	.group_row = 60,
	.group_new = 300,
	.aggregate = 60,
	.sort_row = 25,
	.parallelism = 2,
};

/* The last range is open, since the table may have grown. */
static const char *page_range(struct arena *arena, const struct table *table, int position,
			      int count)
{
	double pages = table->statistics.bytes / PG_PAGE_BYTES;
	const char *from = arena_printf(arena, "$1.ctid >= '(%.0f,0)'", pages * position / count);
	if (position + 1 == count)
		return from;
	return arena_printf(arena, "%s AND $1.ctid < '(%.0f,0)'", from,
			    pages * (position + 1) / count);
}

/* Options of the JDBC driver that libpq has too. */
static const struct {
	const char *option;
	const char *keyword;
	const char *fallback;
	bool is_path;
} same_options[] = {
	{ "sslrootcert", "sslrootcert", .is_path = true },
	{ "sslcert", "sslcert", .is_path = true },
	{ "sslkey", "sslkey", .is_path = true },
	{ "sslpassword", "sslpassword" },
	{ "channelBinding", "channel_binding" },
	{ "gssEncMode", "gssencmode", "disable" },
	{ "kerberosServerName", "krbsrvname" },
	{ "ApplicationName", "application_name", "ferryql" },
	{ "options", "options" },
};

static void set(struct pg_source *source, const char *keyword, const char *value)
{
	LIST_PUSH(&source->base.arena, &source->keywords, keyword);
	LIST_PUSH(&source->base.arena, &source->values, value);
}

static void set_hosts(struct pg_source *source, const struct server_address *address)
{
	struct buffer names = { 0 }, ports = { 0 };
	LIST_EACH(host, &address->hosts) {
		const char *separator = host == address->hosts.items ? "" : ",";
		buffer_printf(&names, "%s%s", separator, host->name);
		buffer_printf(&ports, "%s%d", separator, host->port);
	}
	set(source, "host", buffer_finish(&names, &source->base.arena));
	set(source, "port", buffer_finish(&ports, &source->base.arena));
}

/* As the JDBC driver reads them: ssl=true checks the certificate and the host's name. */
static bool set_tls_mode(struct pg_source *source, const struct properties *properties,
			 struct server_address *address, struct error *err)
{
	static const char *const modes[] = { "disable", "allow",     "prefer",
					     "require", "verify-ca", "verify-full" };
	const char *mode = settings_take_option(address, "sslmode");
	const char *factory = settings_take_option(address, "sslfactory");
	bool trusts_any = factory && !strcmp(factory, "org.postgresql.ssl.NonValidatingFactory");
	if (factory && !trusts_any && strcmp(factory, "org.postgresql.ssl.LibPQFactory") != 0) {
		properties_error(properties, URL_KEY, err, "this sslfactory is not supported");
		return error_hint(err, "Use sslmode=verify-full&sslrootcert=FILE.");
	}
	if (settings_take_switch(address, "ssl") && !mode)
		mode = trusts_any ? "require" : "verify-full";
	for (size_t i = 0; i < ARRAY_SIZE(modes); i++) {
		if (!strcasecmp(mode ? mode : "prefer", modes[i])) {
			set(source, "sslmode", modes[i]);
			return true;
		}
	}
	properties_error(properties, URL_KEY, err, "invalid sslmode");
	return error_hint(err, "Use disable, allow, prefer, require, verify-ca or verify-full.");
}

static void set_target(struct pg_source *source, const char *wanted)
{
	static const char *const targets[][2] = {
		{ "primary", "primary" },
		{ "master", "primary" },
		{ "secondary", "standby" },
		{ "slave", "standby" },
		{ "preferSecondary", "prefer-standby" },
		{ "preferSlave", "prefer-standby" },
	};
	for (size_t i = 0; wanted && i < ARRAY_SIZE(targets); i++)
		if (!strcasecmp(wanted, targets[i][0]))
			set(source, "target_session_attrs", targets[i][1]);
}

bool pg_configure(struct pg_source *source, const struct url_form *form,
		  const struct properties *properties, struct error *err)
{
	struct arena *arena = &source->base.arena;
	struct server_address address = { 0 };
	if (!settings_read_address(arena, properties, form, &address, err) ||
	    !set_tls_mode(source, properties, &address, err))
		return false;
	set_hosts(source, &address);
	set_target(source, settings_take_option(&address, "targetServerType"));
	set(source, "dbname", address.database);
	set(source, "user", address.user);
	set(source, "password", address.password);
	set(source, "connect_timeout", arena_printf(arena, "%d", address.connect_seconds));
	set(source, "client_encoding", "UTF8");
	set(source, "keepalives_idle", "30");
	set(source, "keepalives_interval", "10");
	set(source, "keepalives_count", "3");
	for (size_t i = 0; i < ARRAY_SIZE(same_options); i++) {
		const char *value = settings_take_option(&address, same_options[i].option);
		if (same_options[i].is_path)
			value = properties_path(arena, properties, value);
		set(source, same_options[i].keyword, value ? value : same_options[i].fallback);
	}
	set(source, NULL, NULL);

	source->prepares = !settings_take_option(&address, "prepareThreshold") ||
			   settings_take_switch(&address, "prepareThreshold");
	source->base.base.default_schema = settings_take_option(&address, "currentSchema");
	return settings_check_options(properties, &address, err);
}

static bool configure(struct sql_source *source, const struct properties *properties,
		      struct error *err)
{
	static const struct url_form form = { { "postgresql", "postgres" }, 5432 };
	return pg_configure(CONTAINER_OF(source, struct pg_source, base), &form, properties, err);
}

static const struct sql_driver driver = {
	.dialect = &postgresql_dialect,
	.costs = &pg_costs,
	.max_cursors = 4,
	.source_size = sizeof(struct pg_source),
	.configure = configure,
	.connect = pg_connect,
	.disconnect = pg_disconnect,
	.wake = pg_wake,
	.ask = pg_ask,
	.start = pg_start,
	.fetch = pg_fetch,
	.stop = pg_stop,
	.finish = pg_finish,
	.loads = &pg_load_calls,
	.share = pg_share,
	.range = page_range,
	.is_remote = true,
	.identify = "SELECT pg_backend_pid() || ' ' || pg_postmaster_start_time()",
	.list_stuck = "SELECT pid || ' ' || pg_postmaster_start_time() FROM pg_stat_activity "
		      "WHERE wait_event IN ('ClientRead', 'ClientWrite')",
	.list_schemas = pg_list_schemas,
	.describe = pg_describe,
	.declare = pg_declare,
	.refer = pg_refer,
	.map_column = pg_map_column,
	.describe_native = pg_describe_native,
};

static struct source *open_source(const struct properties *properties, struct error *err)
{
	return sql_source_open(&postgresql_connector, &driver, properties, err);
}

const struct connector postgresql_connector = {
	.names = { "postgresql" },
	.open = open_source,
	.read_statistics = pg_read_statistics,
	.browse_schema = sql_browse_schema,
	.writes = &sql_write_calls,
	SQL_CONNECTOR_CALLS,
};
