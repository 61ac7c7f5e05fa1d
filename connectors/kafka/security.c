/*
 * connectors/kafka/security.c: TLS and SASL, from the catalog's keys and from the files of Java
 * client settings that it names.  No value is repeated in an error.
 */
#include <ctype.h>

#include "connectors/kafka/kafka.h"

#define RESOURCES_KEY "kafka.config.resources"

enum setting {
	PROTOCOL,
	MECHANISM,
	USER,
	PASSWORD,
	JAAS,
	TRUST_PATH,
	TRUST_TYPE,
	KEY_PATH,
	KEY_TYPE,
	STORE_PASSWORD,
	KEY_PASSWORD,
	IDENTIFICATION,
	SETTING_COUNT,
};

static const struct {
	const char *catalog_key, *java_key;
	const char *choices; /* each with a space on either side; NULL if it is free */
} known[SETTING_COUNT] = {
	[PROTOCOL] = { "kafka.security-protocol", "security.protocol",
		       " PLAINTEXT SSL SASL_PLAINTEXT SASL_SSL " },
	[MECHANISM] = { "kafka.sasl.mechanism", "sasl.mechanism",
			" PLAIN SCRAM-SHA-256 SCRAM-SHA-512 " },
	[USER] = { "kafka.sasl.username", "sasl.username" },
	[PASSWORD] = { "kafka.sasl.password", "sasl.password" },
	[JAAS] = { NULL, "sasl.jaas.config" },
	[TRUST_PATH] = { "kafka.ssl.truststore.location", "ssl.truststore.location" },
	[TRUST_TYPE] = { "kafka.ssl.truststore.type", "ssl.truststore.type", " PEM " },
	[KEY_PATH] = { "kafka.ssl.keystore.location", "ssl.keystore.location" },
	[KEY_TYPE] = { "kafka.ssl.keystore.type", "ssl.keystore.type", " PEM PKCS12 " },
	[STORE_PASSWORD] = { "kafka.ssl.keystore.password", "ssl.keystore.password" },
	[KEY_PASSWORD] = { "kafka.ssl.key.password", "ssl.key.password" },
	[IDENTIFICATION] = { "kafka.ssl.endpoint-identification-algorithm",
			     "ssl.endpoint.identification.algorithm", " HTTPS DISABLED  " },
};

struct security {
	struct kafka_source *source;
	const struct properties *catalog;
	const char *values[SETTING_COUNT];
};

/* Choices are kept in capitals. */
static bool take(struct security *security, enum setting setting, const struct properties *file,
		 const char *key, const char *value, struct error *err)
{
	struct arena *arena = &security->source->base.arena;
	const char *choices = known[setting].choices;
	char *copy = arena_strdup(arena, value);
	security->values[setting] = copy;
	for (char *c = copy; choices && *c; c++)
		*c = (char)toupper((unsigned char)*c);
	if (!choices || (!strchr(copy, ' ') && strstr(choices, arena_printf(arena, " %s ", copy))))
		return true;
	properties_error(file, key, err, "the value of \"%s\" is not supported", key);
	return error_hint(err, "It is one of these:%s", choices);
}

static bool read_entry(struct security *security, const struct properties *file,
		       const struct property *entry, struct error *err)
{
	for (enum setting setting = 0; setting < SETTING_COUNT; setting++)
		if (!strcmp(entry->key, known[setting].java_key))
			return take(security, setting, file, entry->key, entry->value, err);
	if (strncmp(entry->key, "ssl.", 4) != 0 && strncmp(entry->key, "sasl.", 5) != 0)
		return true;
	properties_error(file, entry->key, err, "key \"%s\" is not supported", entry->key);
	return error_hint(err, "Remove it. The manual's page on Kafka lists the security keys.");
}

/* The catalog's own keys win. */
static bool read_values(struct security *security, struct error *err)
{
	const struct properties *catalog = security->catalog;
	struct arena *arena = &security->source->base.arena;
	struct string_list paths = properties_list(arena, catalog, RESOURCES_KEY);
	LIST_EACH(path, &paths) {
		const struct properties *file =
			properties_read(arena, properties_path(arena, catalog, *path), err);
		if (!file)
			return false;
		LIST_EACH(entry, &file->entries)
			if (!read_entry(security, file, entry, err))
				return false;
	}
	for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
		const char *key = known[setting].catalog_key;
		const char *value = key ? properties_text(catalog, key) : NULL;
		if (value && !take(security, setting, catalog, key, value, err))
			return false;
	}
	return true;
}

/* From: Module required name="value" name='value' name=value; */
static const char *jaas_option(struct arena *arena, const char *next, const char *wanted)
{
	while (*next) {
		next += strspn(next, " \t;=");
		const char *name = next;
		size_t length = strcspn(next, " \t;=");
		next += length + strspn(next + length, " \t");
		if (*next != '=')
			continue;
		next += 1 + strspn(next + 1, " \t");
		const char *ends = *next == '"' ? "\"" : *next == '\'' ? "'" : " \t;";
		char *value = arena_zalloc(arena, strlen(next) + 1), *end = value;
		for (next += !ends[1]; !strchr(ends, *next); *end++ = *next++)
			next += *next == '\\' && next[1];
		next += !!*next;
		if (length == strlen(wanted) && !memcmp(name, wanted, length))
			return value;
	}
	return NULL;
}

static void set(struct security *security, const char *name, const char *value)
{
	struct kafka_source *source = security->source;
	if (value)
		LIST_PUSH(&source->base.arena, &source->client_settings,
			  (struct table_option){ name, value });
}

static bool refuse_protocol(const struct security *security, const char *problem, const char *hint,
			    struct error *err)
{
	properties_error(security->catalog, known[PROTOCOL].catalog_key, err, "%s", problem);
	return error_hint(err, "%s", hint);
}

static bool set_login(struct security *security, bool is_wanted, struct error *err)
{
	struct arena *arena = &security->source->base.arena;
	const char **values = security->values, *jaas = values[JAAS] ? values[JAAS] : "";
	const char *user = values[USER] ? values[USER] : jaas_option(arena, jaas, "username");
	const char *password =
		values[PASSWORD] ? values[PASSWORD] : jaas_option(arena, jaas, "password");
	if (!is_wanted)
		return !(user || password) ||
		       refuse_protocol(security, "a login is given, but the protocol has none",
				       "Set kafka.security-protocol to SASL_SSL or SASL_PLAINTEXT.",
				       err);
	set(security, "sasl.mechanism", values[MECHANISM] ? values[MECHANISM] : "PLAIN");
	set(security, "sasl.username", user);
	set(security, "sasl.password", password);
	return (user && password) ||
	       refuse_protocol(security, "SASL needs a user and a password",
			       "Set kafka.sasl.username and kafka.sasl.password.", err);
}

static bool set_tls(struct security *security, bool is_wanted, struct error *err)
{
	struct arena *arena = &security->source->base.arena;
	const char **values = security->values;
	const char *identity = properties_path(arena, security->catalog, values[KEY_PATH]);
	if (!is_wanted)
		return !(identity || values[TRUST_PATH]) ||
		       refuse_protocol(security,
				       "certificates are given, but the protocol has no TLS",
				       "Set kafka.security-protocol to SSL or SASL_SSL.", err);
	bool checks_name = !values[IDENTIFICATION] || !strcmp(values[IDENTIFICATION], "HTTPS");
	set(security, "ssl.endpoint.identification.algorithm", checks_name ? "https" : "none");
	set(security, "ssl.ca.location",
	    properties_path(arena, security->catalog, values[TRUST_PATH]));
	if (values[KEY_TYPE] && !strcmp(values[KEY_TYPE], "PKCS12")) {
		set(security, "ssl.keystore.location", identity);
		set(security, "ssl.keystore.password", values[STORE_PASSWORD]);
	} else {
		set(security, "ssl.certificate.location", identity);
		set(security, "ssl.key.location", identity);
		set(security, "ssl.key.password", values[KEY_PASSWORD]);
	}
	return true;
}

bool kafka_read_security(struct kafka_source *source, const struct properties *properties,
			 struct error *err)
{
	struct security security = { source, properties, { [PROTOCOL] = "PLAINTEXT" } };
	if (!read_values(&security, err))
		return false;
	const char *protocol = security.values[PROTOCOL];
	set(&security, "security.protocol", protocol);
	return set_login(&security, strstr(protocol, "SASL"), err) &&
	       set_tls(&security, strstr(protocol, "SSL"), err);
}
