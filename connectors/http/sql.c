/* connectors/http/sql.c: the settings and connections of SQL sources that speak HTTP. */
#include "connectors/http/sql.h"

#include <stdlib.h>

#define HTTPS_PORT 443
#define DEFAULT_SILENCE_SECONDS "600"
#define MAX_SILENCE_SECONDS 86400

/* The names are those of Trino's JDBC driver. */
static bool take_tls(struct arena *arena, const struct properties *properties,
		     struct server_address *address, struct http_settings *out, struct error *err)
{
	const char *check = settings_take_option(address, "SSLVerification");
	out->tls = settings_take_option(address, "SSL") ? settings_take_switch(address, "SSL")
							: out->hosts->port == HTTPS_PORT;
	out->ca_file = properties_path(arena, properties,
				       settings_take_option(address, "SSLTrustStorePath"));
	out->certificate_file = properties_path(arena, properties,
						settings_take_option(address, "SSLKeyStorePath"));
	out->key_password = settings_take_option(address, "SSLKeyStorePassword");
	out->skip_chain_check = check && !strcasecmp(check, "NONE");
	out->skip_name_check = check && (out->skip_chain_check || !strcasecmp(check, "CA"));
	if (check && !out->skip_name_check && strcasecmp(check, "FULL") != 0)
		return properties_error(properties, URL_KEY, err,
					"SSLVerification must be FULL, CA or NONE");
	if (!out->tls && (check || out->ca_file || out->certificate_file))
		return properties_error(properties, URL_KEY, err,
					"the URL has TLS options, but not SSL=true");
	return true;
}

bool http_settings_from_url(struct arena *arena, const struct properties *properties,
			    struct server_address *address, struct http_settings *out,
			    struct error *err)
{
	const char *silence = settings_take_option(address, "socketTimeout");
	char *rest;
	long seconds = strtol(silence ? silence : DEFAULT_SILENCE_SECONDS, &rest, 10);
	if (*rest || seconds < 1 || seconds > MAX_SILENCE_SECONDS)
		return properties_error(properties, URL_KEY, err,
					"socketTimeout must be from 1 to %d seconds",
					MAX_SILENCE_SECONDS);
	*out = (struct http_settings){
		.hosts = address->hosts.items,
		.host_count = address->hosts.count,
		.user = address->user,
		.password = address->password,
		.compress = settings_take_switch(address, "compression"),
		.connect_millis = (int64_t)address->connect_seconds * 1000,
		.silence_millis = seconds * 1000,
		.address_keys = "the host and port of " URL_KEY,
		.login_keys = "connection-user and connection-password",
		.tls_keys = "the options SSL and SSLTrustStorePath of " URL_KEY,
		.silence_key = "the option socketTimeout of " URL_KEY,
	};
	return take_tls(arena, properties, address, out, err);
}

void *http_connection_new(size_t size, struct error *err)
{
	struct http_connection *connection = sql_connection_new(size, err);
	if (connection)
		interrupt_init(&connection->interrupt);
	return connection;
}

void http_connection_free(struct http_connection *connection)
{
	interrupt_release(&connection->interrupt);
	arena_release(&connection->scratch);
	free(connection);
}

void http_connection_wake(struct connection *connection)
{
	struct error reason;
	sql_canceled(&reason);
	interrupt_raise(&CONTAINER_OF(connection, struct http_connection, base)->interrupt,
			&reason);
}
