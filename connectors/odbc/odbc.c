/* connectors/odbc/odbc.c: any source with an ODBC driver; reads the catalog's settings. */
#include "connectors/odbc/odbc.h"

#include "connectors/common/split_fields.h"

#define TEXT_KEY "odbc.text-encoding"
#define PRODUCT_KEY "odbc.product"
#define SCHEME "odbc:"

static const struct property_key keys[] = {
	{ TEXT_KEY, PROPERTY_TEXT },
	{ PRODUCT_KEY, PROPERTY_TEXT },
	SPLIT_FIELD_KEYS,
	{ 0 },
};

static const struct source_costs costs = {
	.request = 300000,
	.scan_row = 80,
	.test = 30,
	.send_row = 500,
	.send_value = 150,
	.send_byte = 3,
	.key = 2000,
	.lookup = 1500,
	.fetch_row = 300,
	.hash_row = 150,
	.group_row = 100,
	.group_new = 400,
	.aggregate = 60,
	.sort_row = 30,
	.parallelism = 1,
};

/* Not every driver reads braces, so only a value that needs them gets them. */
static void put_attribute(struct buffer *out, const char *name, const char *value)
{
	if (!value)
		return;
	buffer_printf(out, "%s%s=", out->length && out->data[out->length - 1] != ';' ? ";" : "",
		      name);
	if (!strpbrk(value, ";{}= ")) {
		buffer_puts(out, value);
		return;
	}
	buffer_putc(out, '{');
	for (; *value; value++)
		buffer_printf(out, *value == '}' ? "%c}" : "%c", *value);
	buffer_putc(out, '}');
}

/* The passwords in a connection string, which a driver might repeat in an error. */
static void find_secrets(struct arena *arena, const char *text, struct string_list *out)
{
	static const char *const signs[] = { "PWD=", "Password=", "Token=", "Secret=" };
	for (size_t i = 0; i < ARRAY_SIZE(signs); i++) {
		for (const char *at = text; (at = strcasestr(at, signs[i]));) {
			at += strlen(signs[i]);
			bool braced = *at == '{';
			size_t length = strcspn(at + braced, braced ? "}" : ";");
			if (length)
				LIST_PUSH(arena, out, arena_strndup(arena, at + braced, length));
		}
	}
}

static bool configure(struct sql_source *base, const struct properties *properties,
		      struct error *err)
{
	struct odbc_source *source = CONTAINER_OF(base, struct odbc_source, base);
	source->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	base->dialect = &source->dialect;
	struct arena *arena = &source->base.arena;
	struct server_address login = { 0 };
	const char *url = settings_url(properties, err);
	if (!url)
		return error_hint(err, "Give a DSN's name, or a whole ODBC connection string.");
	if (!settings_read_login(arena, properties, &login, err) ||
	    !split_fields_read(base, properties, err))
		return false;
	if (!strncasecmp(url, SCHEME, strlen(SCHEME)))
		url += strlen(SCHEME);
	if (url[strcspn(url, ":=")] == ':') {
		properties_error(properties, URL_KEY, err,
				 "ODBC does not take a JDBC driver's URL");
		return error_hint(err,
				  "Write odbc:Driver=NAME;Server=HOST;Database=NAME, with a driver "
				  "that `odbcinst -q -d` lists, or the name of a DSN.");
	}

	struct buffer text = { 0 };
	buffer_printf(&text, "%s%s", strchr(url, '=') ? "" : "DSN=", url);
	put_attribute(&text, "UID", login.user);
	put_attribute(&text, "PWD", login.password);
	source->connection_string = buffer_finish(&text, arena);
	source->product_name = properties_text(properties, PRODUCT_KEY);
	source->connect_seconds = login.connect_seconds;
	if (login.password && *login.password)
		LIST_PUSH(arena, &source->secrets, login.password);
	find_secrets(arena, source->connection_string, &source->secrets);

	const char *encoding = properties_text(properties, TEXT_KEY);
	if (!encoding)
		return true;
	source->text_form = strcasecmp(encoding, "UTF-8") != 0 ? TEXT_UTF16 : TEXT_UTF8;
	return source->text_form == TEXT_UTF8 || !strcasecmp(encoding, "UTF-16") ||
	       properties_error(properties, TEXT_KEY, err, TEXT_KEY " must be UTF-8 or UTF-16");
}

static const struct sql_driver driver = {
	.costs = &costs,
	.source_size = sizeof(struct odbc_source),
	.configure = configure,
	.connect = odbc_connect,
	.disconnect = odbc_disconnect,
	.wake = odbc_wake,
	.start = odbc_start,
	.fetch = odbc_fetch,
	.stop = odbc_stop,
	.finish = odbc_finish,
	.inspect = odbc_inspect,
	.map_column = odbc_map_column,
};

static struct source *open_source(const struct properties *properties, struct error *err)
{
	return sql_source_open(&odbc_connector, &driver, properties, err);
}

const struct connector odbc_connector = {
	.names = { "odbc" },
	.more_keys = keys,
	.open = open_source,
	.run_helper = odbc_serve,
	SQL_CONNECTOR_CALLS,
};
