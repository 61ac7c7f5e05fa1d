/* connectors/common/settings.c: reads JDBC URLs and credentials. */
#include "connectors/common/settings.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define PROVIDER_KEY "credential-provider.type"
#define CREDENTIAL_FILE_KEY "connection-credential-file"
#define USE_A_PASSWORD "Use connection-user and connection-password, with ${ENV:NAME} for secrets."

const struct property_key sql_keys[] = {
	{ URL_KEY, PROPERTY_SECRET },
	{ "connection-user", PROPERTY_TEXT },
	{ "connection-password", PROPERTY_SECRET },
	{ PROVIDER_KEY, PROPERTY_TEXT, "INLINE" },
	{ CREDENTIAL_FILE_KEY, PROPERTY_TEXT },
	{ "connection-timeout", PROPERTY_DURATION, "5s" },
	{ "connection-pool.max-size", PROPERTY_INTEGER, "20" },
	{ "connection-pool.wait-timeout", PROPERTY_DURATION, "30s" },
	{ "connection.hang-timeout", PROPERTY_DURATION, "10s" },
	{ "metadata.timeout", PROPERTY_DURATION, "30s" },

	{ "keystore-*", PROPERTY_REFUSED, USE_A_PASSWORD },
	{ "*-credential-name", PROPERTY_REFUSED, USE_A_PASSWORD },
	{ "*kerberos*", PROPERTY_REFUSED, USE_A_PASSWORD },
	{ "*authentication*", PROPERTY_REFUSED, USE_A_PASSWORD },
	{ "*impersonation*", PROPERTY_REFUSED, "A catalog logs in as one user; remove the key." },
	{ "*truststore*", PROPERTY_REFUSED, "Name a PEM file among the TLS options of the URL." },
	{ "*ssl*", PROPERTY_REFUSED, "Put TLS options in connection-url." },
	{ "*tls*", PROPERTY_REFUSED, "Put TLS options in connection-url." },

	/* Trino's and openLooKeng's tuning. */
	{ "allow-*", PROPERTY_IGNORED },
	{ "case-insensitive-name-matching*", PROPERTY_IGNORED },
	{ "complex-expression-pushdown.enabled", PROPERTY_IGNORED },
	{ "decimal-*", PROPERTY_IGNORED },
	{ "domain-compaction-threshold", PROPERTY_IGNORED },
	{ "dynamic-filtering.wait-timeout", PROPERTY_IGNORED },
	{ "experimental.join-pushdown.automatic.*", PROPERTY_IGNORED },
	{ "fetch-size", PROPERTY_IGNORED },
	{ "insert.*", PROPERTY_IGNORED },
	{ "jdbc-types-mapped-to-varchar", PROPERTY_IGNORED },
	{ "jdbc.bulk-list-columns.enabled", PROPERTY_IGNORED },
	{ "jdbc.connection.pool.*", PROPERTY_IGNORED },
	{ "jdbc.table-split-*", PROPERTY_IGNORED },
	{ "join-pushdown.automatic.*", PROPERTY_IGNORED },
	{ "join-pushdown.strategy", PROPERTY_IGNORED },
	{ "join-pushdown.with-expressions", PROPERTY_IGNORED },
	{ "merge.*", PROPERTY_IGNORED },
	{ "metadata-cache-*", PROPERTY_IGNORED },
	{ "metadata.*cache-*", PROPERTY_IGNORED },
	{ "mysql.*", PROPERTY_IGNORED },
	{ "postgresql.*", PROPERTY_IGNORED },
	{ "query.comment-format", PROPERTY_IGNORED },
	{ "query.reuse-connection", PROPERTY_IGNORED },
	{ "remote-query-async-cancellation.enabled", PROPERTY_IGNORED },
	{ "statistics.enabled", PROPERTY_IGNORED },
	{ "unsupported-type*", PROPERTY_IGNORED },
	{ "use-connection-pool", PROPERTY_IGNORED },
	{ "write.*", PROPERTY_IGNORED },
	{ 0 },
};

const char *settings_url(const struct properties *properties, struct error *err)
{
	const char *url = properties_text(properties, URL_KEY);
	if (!url) {
		properties_error(properties, URL_KEY, err, "key \"" URL_KEY "\" is missing");
		return NULL;
	}
	return strncasecmp(url, "jdbc:", 5) != 0 ? url : url + 5;
}

/* Ends the text at the first `separator`, and returns what follows it; NULL if there is none. */
static char *cut(char *text, char separator)
{
	char *found = strchr(text, separator);
	if (found)
		*found++ = '\0';
	return found;
}

/* Replaces each %XX in place. */
static char *decode(char *text)
{
	char *out = text;
	for (const char *in = text; in && *in; out++) {
		if (*in == '%' && isxdigit((unsigned char)in[1]) &&
		    isxdigit((unsigned char)in[2])) {
			*out = (char)strtol((char[]){ in[1], in[2], 0 }, NULL, 16);
			in += 3;
		} else {
			*out = *in++;
		}
	}
	if (out)
		*out = '\0';
	return text;
}

static bool parse_host(char *text, struct url_host *host)
{
	char *port;
	if (*text == '[') {
		port = cut(++text, ']');
		if (!port || (*port && *port++ != ':'))
			return false;
	} else {
		port = cut(text, ':');
	}
	host->name = *text ? decode(text) : "localhost";
	if (!port || !*port)
		return true;
	long number = strtol(port, &port, 10);
	host->port = (int)number;
	return !*port && number > 0 && number <= UINT16_MAX;
}

static void parse_options(struct arena *arena, char *text, struct server_address *out)
{
	for (char *name; (name = strsep(&text, "&"));) {
		const char *value = decode(cut(name, '='));
		if (*name)
			LIST_PUSH(arena, &out->options,
				  (struct url_option){ name, value ? value : "" });
	}
}

/* [user[:password]@]host[:port][,...] */
static bool parse_authority(struct arena *arena, char *text, int default_port,
			    struct server_address *out)
{
	char *at = strrchr(text, '@');
	if (at) {
		*at = '\0';
		out->password = decode(cut(text, ':'));
		out->user = decode(text);
		text = at + 1;
	}
	if (strpbrk(text, ";=& "))
		return false;
	for (char *part; (part = strsep(&text, ","));) {
		struct url_host host = { .port = default_port };
		if (!parse_host(part, &host))
			return false;
		LIST_PUSH(arena, &out->hosts, host);
	}
	return true;
}

/* A misplaced option is refused, since a server would repeat it in its error. */
static bool parse_url(struct arena *arena, char *url, const struct url_form *form,
		      struct server_address *out)
{
	char *rest = cut(url, ':');
	for (size_t i = 0; i < ARRAY_SIZE(form->schemes) && form->schemes[i]; i++)
		if (!strcasecmp(url, form->schemes[i]))
			out->scheme = form->schemes[i];
	/* However MySQL's and MariaDB's drivers would choose among hosts, they are tried in order.
	 */
	if (rest && !fnmatch("@(loadbalance|replication|sequential|failover|aurora)://*", rest,
			     FNM_EXTMATCH))
		rest = cut(rest, ':');
	if (!out->scheme || !rest || strncmp(rest, "//", 2) != 0)
		return false;
	parse_options(arena, cut(rest, '?'), out);
	char *database = cut(rest + 2, '/');
	if (database && strpbrk(database, ";=&@"))
		return false;
	out->database = database && *database ? decode(database) : form->default_database;
	return parse_authority(arena, rest + 2, form->default_port, out);
}

const char *settings_take_option(struct server_address *address, const char *name)
{
	const char *value = NULL;
	LIST_EACH(option, &address->options) {
		if (!strcasecmp(option->name, name)) {
			option->taken = true;
			value = option->value;
		}
	}
	return value;
}

static bool is_off(const char *value)
{
	return !strcasecmp(value, "false") || !strcasecmp(value, "no") || !strcmp(value, "0");
}

bool settings_take_switch(struct server_address *address, const char *name)
{
	const char *value = settings_take_option(address, name);
	return value && !is_off(value);
}

bool settings_check_options(const struct properties *properties,
			    const struct server_address *address, struct error *err)
{
	static const char *const signs[] = { "ssl",	   "tls",     "cert",	  "keystore",
					     "truststore", "auth",    "kerberos", "gss",
					     "jaas",	   "factory", "cipher",	  "credential" };
	LIST_EACH(option, &address->options) {
		for (size_t i = 0; i < ARRAY_SIZE(signs); i++) {
			if (option->taken || is_off(option->value) ||
			    !strcasestr(option->name, signs[i]))
				continue;
			properties_error(properties, URL_KEY, err,
					 "the URL's option \"%s\" is not supported", option->name);
			return error_hint(err, "The connector's page in docs/connectors lists the "
					       "TLS options. Certificates and keys are PEM files.");
		}
	}
	return true;
}

/* The properties that hold connection-user and connection-password. */
static const struct properties *
find_credentials(struct arena *arena, const struct properties *properties, struct error *err)
{
	const char *provider = properties_text(properties, PROVIDER_KEY);
	const char *file = properties_text(properties, CREDENTIAL_FILE_KEY);
	if (!strcasecmp(provider, "INLINE") && !file)
		return properties;
	const struct properties *credentials = NULL;
	if (strcasecmp(provider, "FILE") != 0 && properties_has(properties, PROVIDER_KEY))
		properties_error(properties, PROVIDER_KEY, err,
				 PROVIDER_KEY " must be INLINE, or FILE with " CREDENTIAL_FILE_KEY);
	else if (!file)
		properties_error(properties, PROVIDER_KEY, err,
				 "key \"" CREDENTIAL_FILE_KEY "\" is missing");
	else if (!(credentials =
			   properties_read(arena, properties_path(arena, properties, file), err)) &&
		 !*err->hint)
		error_hint(err, "Check " CREDENTIAL_FILE_KEY
				"; a relative path starts at the etc folder.");
	return credentials;
}

static const char *first_of(const char *a, const char *b, const char *c)
{
	if (a)
		return a;
	return b ? b : c;
}

bool settings_read_login(struct arena *arena, const struct properties *properties,
			 struct server_address *out, struct error *err)
{
	const struct properties *credentials = find_credentials(arena, properties, err);
	if (!credentials)
		return false;
	out->user = first_of(properties_text(credentials, "connection-user"),
			     settings_take_option(out, "user"), out->user);
	out->password = first_of(properties_text(credentials, "connection-password"),
				 settings_take_option(out, "password"), out->password);
	int64_t seconds = (properties_number(properties, "connection-timeout") + 999) / 1000;
	out->connect_seconds = (int)MAX(1, MIN(seconds, 3600));
	return true;
}

bool settings_read_address(struct arena *arena, const struct properties *properties,
			   const struct url_form *form, struct server_address *out,
			   struct error *err)
{
	const char *url = settings_url(properties, err);
	if (!url || !parse_url(arena, arena_strdup(arena, url), form, out)) {
		if (url)
			properties_error(properties, URL_KEY, err, "invalid " URL_KEY);
		return error_hint(err,
				  "Write jdbc:%s://HOST:%d/DATABASE?option=value&option=value.",
				  form->schemes[0], form->default_port);
	}
	return settings_read_login(arena, properties, out, err);
}
