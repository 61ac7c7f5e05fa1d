/* connectors/trino/trino.c: a Trino cluster as a source; reads the catalog's settings. */
#include "connectors/trino/trino.h"

#include <ctype.h>

#include "connectors/common/split_fields.h"

static const struct property_key keys[] = { SPLIT_FIELD_KEYS, { 0 } };

/* A query is slow to start and its rows come as JSON, but a cluster shares the work. */
static const struct source_costs costs = {
	.request = 60000000,
	.scan_row = 20,
	.test = 5,
	.send_row = 400,
	.send_value = 200,
	.send_byte = 4,
	.key = 20000,
	.lookup = 100000,
	.fetch_row = 1000,
	.hash_row = 50,
	.group_row = 30,
	.group_new = 150,
	.aggregate = 10,
	.sort_row = 15,
	.parallelism = 8,
};

static void add_header(struct trino_source *source, const char *name, const char *value)
{
	struct arena *arena = &source->base.arena;
	if (value)
		LIST_PUSH(arena, &source->headers, arena_printf(arena, "%s: %s", name, value));
}

/* The URL's path is CATALOG or CATALOG/SCHEMA.  Trino folds all names to lower case. */
static void take_path(struct trino_source *source, const char *path)
{
	char *rest = arena_strdup(&source->base.arena, path);
	for (char *c = rest; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	source->catalog = strsep(&rest, "/");
	source->base.base.default_schema = rest && *rest ? rest : NULL;
}

/* As the JDBC driver's option has them: name:value;name:value. */
static void add_session_properties(struct trino_source *source, const char *list)
{
	struct arena *arena = &source->base.arena;
	char *rest = list ? arena_strdup(arena, list) : NULL;
	for (char *value; (value = strsep(&rest, ";"));) {
		struct buffer setting = { 0 };
		buffer_printf(&setting, "%s=", strsep(&value, ":"));
		http_put_escaped(&setting, value ? value : "");
		add_header(source, "X-Trino-Session", buffer_finish(&setting, arena));
	}
}

static void set_headers(struct trino_source *source, struct server_address *address, bool has_token)
{
	const char *user = address->user || has_token ? address->user : "ferryql";
	const char *name = settings_take_option(address, "source");
	add_header(source, "Content-Type", "text/plain; charset=utf-8");
	add_header(source, "X-Trino-User", user);
	add_header(source, "X-Trino-Source", name ? name : "ferryql");
	add_header(source, "X-Trino-Client-Tags", settings_take_option(address, "clientTags"));
	add_header(source, "X-Trino-Catalog", source->catalog);
	add_header(source, "X-Trino-Schema", source->base.base.default_schema);
	add_header(source, "X-Trino-Time-Zone", "UTC");
	/* Without it, times are cut to milliseconds. */
	add_header(source, "X-Trino-Client-Capabilities", "PARAMETRIC_DATETIME");
	add_session_properties(source, settings_take_option(address, "sessionProperties"));
	LIST_PUSH(&source->base.arena, &source->headers, NULL);
}

/* Either would change who the source thinks is asking, so neither may be ignored. */
static bool refuse_identity_options(const struct properties *properties,
				    struct server_address *address, struct error *err)
{
	if (!settings_take_option(address, "sessionUser") &&
	    !settings_take_option(address, "roles"))
		return true;
	return properties_error(properties, URL_KEY, err,
				"the URL's options sessionUser and roles are not supported");
}

static bool configure(struct sql_source *base, const struct properties *properties,
		      struct error *err)
{
	static const struct url_form form = { { "trino" }, 8080 };
	struct trino_source *source = CONTAINER_OF(base, struct trino_source, base);
	struct arena *arena = &source->base.arena;
	struct server_address address = { 0 };
	struct http_settings settings;
	if (!settings_read_address(arena, properties, &form, &address, err) ||
	    !http_settings_from_url(arena, properties, &address, &settings, err))
		return false;
	const char *token = settings_take_option(&address, "accessToken");
	if (token)
		settings.authorization = arena_printf(arena, "Bearer %s", token);
	if ((token || settings.password) && !settings.tls) {
		properties_error(properties, URL_KEY, err,
				 "Trino takes a password or a token only over TLS");
		return error_hint(err, "Add the option SSL=true to " URL_KEY ".");
	}
	if (address.database)
		take_path(source, address.database);
	set_headers(source, &address, token);
	source->client = http_client_new(arena, &settings);
	return refuse_identity_options(properties, &address, err) &&
	       settings_check_options(properties, &address, err) &&
	       split_fields_read(base, properties, err);
}

static const struct sql_driver driver = {
	.dialect = &trino_dialect,
	.costs = &costs,
	.max_cursors = 4,
	.source_size = sizeof(struct trino_source),
	.configure = configure,
	.connect = trino_connect,
	.disconnect = trino_disconnect,
	.wake = http_connection_wake,
	.start = trino_start,
	.fetch = trino_fetch,
	.stop = trino_stop,
	.finish = trino_finish,
	.lacks_snapshots = true,
	.inspect = trino_inspect,
	.map_column = trino_map_column,
	.describe_native = trino_describe_native,
};

static struct source *open_source(const struct properties *properties, struct error *err)
{
	return sql_source_open(&trino_connector, &driver, properties, err);
}

const struct connector trino_connector = {
	.names = { "trino" },
	.more_keys = keys,
	.open = open_source,
	.read_statistics = trino_read_statistics,
	SQL_CONNECTOR_CALLS,
};
