/* gateway/session/setting_table.c: every setting, and how its value is read. */
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "catalog/materialized.h"
#include "core/buffer.h"
#include "expr/time/zone.h"
#include "gateway/gateway.h"
#include "gateway/session/encodings.h"
#include "gateway/session/settings.h"
#include "planner/rule.h"

#define READER(name)                                                                   \
	static bool name(const struct setting *setting, struct settings *settings,     \
			 const struct setting_value *old, struct setting_value *value, \
			 struct error *err)
#define CHOICES(...) ((const char *const[]){ __VA_ARGS__, NULL })

static bool invalid(const struct setting *setting, const char *text, struct error *err)
{
	return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
			 "invalid value for parameter \"%s\": \"%s\"", setting->name, text);
}

static int find_choice(const char *const *choices, const char *text)
{
	for (int i = 0; choices[i]; i++)
		if (strcasecmp(choices[i], text) == 0)
			return i;
	return -1;
}

READER(read_bool)
{
	bool on;
	if (!parse_boolean(value->text, &on))
		return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
				 "parameter \"%s\" requires a Boolean value", setting->name);
	*value = (struct setting_value){ on ? "on" : "off", on };
	return true;
}

READER(read_choice)
{
	int choice = find_choice(setting->choices, value->text);
	if (choice >= 0) {
		*value = (struct setting_value){ setting->choices[choice], choice };
		return true;
	}
	struct buffer all = { 0 };
	for (const char *const *name = setting->choices; *name; name++)
		buffer_printf(&all, "%s%s", all.length ? ", " : "", *name);
	invalid(setting, value->text, err);
	return error_hint(err, "Available values: %s.", buffer_finish(&all, &settings->arena));
}

READER(read_isolation)
{
	if (!read_choice(setting, settings, old, value, err))
		return false;
	if (value->number != SERIALIZABLE)
		return true;
	error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
		  "cannot use serializable mode across separate sources");
	return error_hint(err, "You can use REPEATABLE READ instead.");
}

static bool store_number(const struct setting *setting, double number, struct setting_value *value,
			 struct error *err)
{
	number = rint(number);
	if (!(number >= setting->low && number <= setting->high))
		return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
				 "%s is outside the valid range for parameter \"%s\" (%d .. %d)",
				 value->text, setting->name, setting->low, setting->high);
	value->number = (int64_t)number;
	return true;
}

READER(read_integer)
{
	char *end;
	double number = strtod(value->text, &end);
	if (end == value->text || end[strspn(end, " ")])
		return invalid(setting, value->text, err);
	if (!store_number(setting, number, value, err))
		return false;
	value->text = arena_printf(&settings->arena, "%d", (int)value->number);
	return true;
}

/* Units from the largest down, and then none, with their worth in the unit that is stored. */
struct units {
	const char *const *names;
	const double *worths;
	const char *hint;
};

static bool read_quantity(const struct setting *setting, struct settings *settings,
			  const struct units *units, struct setting_value *value, struct error *err)
{
	char *end;
	double number = strtod(value->text, &end);
	int unit = find_choice(units->names, end + strspn(end, " "));
	if (end == value->text || unit < 0) {
		invalid(setting, value->text, err);
		return error_hint(err, "Valid units are %s.", units->hint);
	}
	if (!store_number(setting, number * units->worths[unit], value, err))
		return false;
	for (unit = 0; value->number % (int64_t)units->worths[unit];)
		unit++;
	value->text = arena_printf(&settings->arena, "%d%s",
				   (int)(value->number / (int64_t)units->worths[unit]),
				   value->number ? units->names[unit] : "");
	return true;
}

READER(read_duration)
{
	const struct units units = { CHOICES("d", "h", "min", "s", "ms", "us", ""),
				     (const double[]){ 86400000, 3600000, 60000, 1000, 1, 0.001,
						       1 },
				     "us, ms, s, min, h and d" };
	return read_quantity(setting, settings, &units, value, err);
}

/* Also "off", and an interval as refresh_every takes it, such as '5 minutes'. */
READER(read_staleness)
{
	int64_t micros;
	struct error ignored;
	if (!strcasecmp(value->text, "off"))
		value->text = "0";
	if (read_duration(setting, settings, old, value, err))
		return true;
	if (!materialized_parse_period(&settings->arena, value->text, &micros, &ignored))
		return false;
	value->text = arena_printf(&settings->arena, "%lldms", (long long)micros / 1000);
	return read_duration(setting, settings, old, value, err);
}

READER(read_size)
{
	const struct units units = { CHOICES("TB", "GB", "MB", "kB", ""),
				     (const double[]){ 1 << 30, 1 << 20, 1 << 10, 1, 1 },
				     "kB, MB, GB and TB" };
	return read_quantity(setting, settings, &units, value, err);
}

/* Only printable ASCII, as in PostgreSQL, since it is passed on to logs. */
READER(read_label)
{
	char *label = arena_strndup(&settings->arena, value->text, strnlen(value->text, 63));
	for (char *c = label; *c; c++)
		if (*c < ' ' || *c > '~')
			*c = '?';
	value->text = label;
	return true;
}

READER(read_encoding)
{
	int found = encoding_find(value->text);
	if (found < 0) {
		invalid(setting, value->text, err);
		return error_hint(err, "Set the client's encoding to UTF8.");
	}
	*value = (struct setting_value){ encodings[found].name, found };
	return true;
}

static const char *const date_styles[] = { "ISO", "SQL", "Postgres", "German", NULL };
/* Three names for each of enum date_order. */
static const char *const date_orders[] = {
	"MDY", "DMY", "YMD", "US", "European", "YMD", "NonEuropean", "Euro", "YMD", "NonEuro", NULL,
};

/* The number is the style times 256, plus the order. */
READER(read_date_style)
{
	struct string_list words;
	if (!parse_name_list(&settings->arena, value->text, &words))
		return invalid(setting, value->text, err);
	int style = -1, order = -1;
	LIST_EACH(word, &words) {
		int as_style = find_choice(date_styles, *word);
		int as_order = find_choice(date_orders, *word);
		if (as_style >= 0 && (style < 0 || style == as_style))
			style = as_style;
		else if (as_order >= 0 && (order < 0 || order == as_order % 3))
			order = as_order % 3;
		else
			return invalid(setting, value->text, err);
	}
	if (order < 0)
		order = style == DATE_STYLE_GERMAN ? DATE_ORDER_DMY : (int)(old->number & 0xff);
	if (style < 0)
		style = (int)(old->number >> 8);
	value->number = style << 8 | order;
	value->text =
		arena_printf(&settings->arena, "%s, %s", date_styles[style], date_orders[order]);
	return true;
}

READER(read_zone)
{
	if (strcmp(value->text, "UTC") == 0)
		return true;
	const struct time_zone *zone = zone_from_setting(&settings->arena, value->text, err);
	if (zone)
		value->text = zone_name(zone);
	return zone;
}

READER(read_names)
{
	struct string_list names;
	return parse_name_list(&settings->arena, value->text, &names) ||
	       invalid(setting, value->text, err);
}

READER(read_rules)
{
	uint64_t rules = 0;
	if (*value->text && !rule_set_parse(value->text, &rules, err))
		return false;
	value->number = (int64_t)rules;
	return true;
}

/* In the order of enum isolation. */
static const char *const isolations[] = { "read uncommitted", "read committed", "repeatable read",
					  "serializable", NULL };
static const char no_effect[] = "Accepted for the sake of clients; has no effect.";

#define CONSTANT(name, text, flags, summary)                          \
	{                                                             \
		name, text, NULL, SETTING_INTERNAL | (flags), summary \
	}

const struct setting setting_table[] = {
	[SETTING_APPLICATION_NAME] = { "application_name", "", read_label, SETTING_REPORTED,
				       "The client's name in logs." },
	[SETTING_BYTEA_OUTPUT] = { "bytea_output", "hex", read_choice, 0, "How bytea is printed.",
				   CHOICES("hex", "escape") },
	[SETTING_CLIENT_ENCODING] = { "client_encoding", "UTF8", read_encoding, SETTING_REPORTED,
				      "The client's encoding." },
	[SETTING_CLIENT_MIN_MESSAGES] = { "client_min_messages", "notice", read_choice, 0,
					  "The lowest level of message that the client is sent.",
					  CHOICES("debug5", "debug4", "debug3", "debug2", "debug1",
						  "log", "notice", "warning", "error") },
	[SETTING_DATE_STYLE] = { "DateStyle", "ISO, MDY", read_date_style,
				 SETTING_REPORTED | SETTING_LIST,
				 "How dates are printed, and the order in which they are read." },
	[SETTING_DEFAULT_ISOLATION] = { "default_transaction_isolation", "read committed",
					read_isolation, 0, "The isolation of new transactions.",
					isolations },
	[SETTING_DEFAULT_READ_ONLY] = { "default_transaction_read_only", "off", read_bool,
					SETTING_REPORTED,
					"Whether new transactions are read-only." },
	[SETTING_DISABLED_RULES] = { "disabled_rules", "", read_rules, SETTING_LIST,
				     "Rules that the planner skips; SHOW RULES lists them." },
	[SETTING_EXECUTION] = { "execution", "auto", read_choice, 0,
				"Whether statements run here or on the cluster.",
				CHOICES("auto", "local", "cluster") },
	[SETTING_EXTRA_FLOAT_DIGITS] = { "extra_float_digits", "1", read_integer, 0,
					 "Above 0, floats print exactly; otherwise rounded.", NULL,
					 -15, 3 },
	[SETTING_IDLE_SESSION_TIMEOUT] = { "idle_session_timeout", "0", read_duration, 0,
					   "How long a session may idle outside a block; 0 for no limit.",
					   NULL, 0, INT_MAX },
	[SETTING_IDLE_TIMEOUT] = { "idle_in_transaction_session_timeout", "0", read_duration, 0,
				   "How long a block may wait for the client; 0 for no limit.",
				   NULL, 0, INT_MAX },
	[SETTING_INTERVAL_STYLE] = { "IntervalStyle", "postgres", read_choice, SETTING_REPORTED,
				     "How intervals are printed.",
				     CHOICES("postgres", "postgres_verbose", "sql_standard",
					     "iso_8601") },
	[SETTING_IS_SUPERUSER] = CONSTANT("is_superuser", "off", SETTING_REPORTED,
					  "Whether the user is an administrator."),
	[SETTING_ISOLATION] = { "transaction_isolation", NULL, read_isolation, SETTING_TRANSACTION,
				"The isolation of this transaction.", isolations },
	[SETTING_MAX_STALENESS] = { "max_staleness", "0", read_staleness, 0,
				    "How old an answer from a materialized view or the result cache may be.",
				    NULL, 0, INT_MAX },
	[SETTING_MEMORY_LIMIT] = { "memory_limit", "0", read_size, 0,
				   "The most memory for a statement; 0 for all that the server allows.",
				   NULL, 0, INT_MAX },
	[SETTING_PUSHDOWN] = { "pushdown", "on", read_bool, 0,
			       "Whether sources are asked for more than plain columns." },
	[SETTING_READ_ONLY] = { "transaction_read_only", NULL, read_bool, SETTING_TRANSACTION,
				"Whether this transaction is read-only." },
	[SETTING_SEARCH_PATH] = { "search_path", "\"$user\", public", read_names,
				  SETTING_LIST | SETTING_NAMES,
				  "The schemas in which a table without one is looked for." },
	[SETTING_SESSION_AUTHORIZATION] =
		CONSTANT("session_authorization", "", SETTING_REPORTED, "The user who logged in."),
	[SETTING_SPILL_THRESHOLD] = { "spill_threshold", "0", read_size, 0,
				      "The memory past which a statement spills; 0 for half its limit.",
				      NULL, 0, INT_MAX },
	[SETTING_STATEMENT_TIMEOUT] = { "statement_timeout", "0", read_duration, 0,
					"How long a statement may run; 0 for no limit.", NULL, 0,
					INT_MAX },
	[SETTING_TIME_ZONE] = { "TimeZone", "UTC", read_zone, SETTING_REPORTED,
				"The zone in which times are printed and read." },
	{ "standard_conforming_strings", "on", read_bool, SETTING_REPORTED | SETTING_FIXED,
	  "A backslash in '...' is an ordinary character." },
	{ "role", "none", NULL, SETTING_FIXED, "A session keeps the user who logged in." },
	{ "array_nulls", "on", read_bool, SETTING_FIXED, "NULL in an array's text is a null." },
	{ "transform_null_equals", "off", read_bool, SETTING_FIXED, "x = NULL is null." },
	{ "lc_monetary", "C", NULL, SETTING_FIXED, "The locale of amounts of money." },
	{ "lc_numeric", "C", NULL, SETTING_FIXED, "The locale of numbers." },
	{ "lc_time", "C", NULL, SETTING_FIXED, "The locale of dates." },
	CONSTANT("in_hot_standby", "off", SETTING_REPORTED, "The gateway is not a standby."),
	CONSTANT("integer_datetimes", "on", SETTING_REPORTED, "Times are held as integers."),
	CONSTANT("lc_collate", "C", 0, "The locale by which text is ordered."),
	CONSTANT("lc_ctype", "C.UTF-8", 0, "The locale that tells letters and their case."),
	CONSTANT("max_identifier_length", "63", 0, "The most bytes in a name."),
	CONSTANT("max_index_keys", "32", 0, "The most columns in an index."),
	CONSTANT("block_size", "8192", 0, "The unit in which the sizes of tables are reported."),
	CONSTANT("server_encoding", "UTF8", SETTING_REPORTED, "The encoding of all text."),
	CONSTANT("server_version", POSTGRESQL_VERSION " (FerryQL " PACKAGE_VERSION ")",
		 SETTING_REPORTED, "The release of PostgreSQL whose answers are given."),
	CONSTANT("server_version_num", POSTGRESQL_VERSION_NUMBER, 0, "The same, as a number."),
	{ "check_function_bodies", "on", read_bool, 0, no_effect },
	{ "default_transaction_deferrable", "off", read_bool, 0, no_effect },
	{ "enable_bitmapscan", "on", read_bool, 0, no_effect },
	{ "enable_hashagg", "on", read_bool, 0, no_effect },
	{ "enable_hashjoin", "on", read_bool, 0, no_effect },
	{ "enable_indexscan", "on", read_bool, 0, no_effect },
	{ "enable_mergejoin", "on", read_bool, 0, no_effect },
	{ "enable_nestloop", "on", read_bool, 0, no_effect },
	{ "enable_seqscan", "on", read_bool, 0, no_effect },
	{ "escape_string_warning", "on", read_bool, 0, no_effect },
	{ "geqo", "on", read_bool, 0, no_effect },
	{ "jit", "off", read_bool, 0, no_effect },
	{ "lc_messages", "C", NULL, 0, no_effect },
	{ "lock_timeout", "0", read_duration, 0, no_effect, NULL, 0, INT_MAX },
	{ "max_parallel_workers_per_gather", "2", NULL, 0, no_effect },
	{ "random_page_cost", "4", NULL, 0, no_effect },
	{ "row_security", "on", read_bool, 0, no_effect },
	{ "synchronize_seqscans", "on", read_bool, 0, no_effect },
	{ "synchronous_commit", "on", NULL, 0, no_effect },
	{ "transaction_deferrable", "off", read_bool, 0, no_effect },
	{ "work_mem", "4MB", NULL, 0, no_effect },
	{ "xmloption", "content", read_choice, 0, no_effect, CHOICES("content", "document") },
};

const int setting_count = ARRAY_SIZE(setting_table);
