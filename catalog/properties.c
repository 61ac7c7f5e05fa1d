/* catalog/properties.c: checks the entries of a properties file, and reads their values. */
#include "catalog/properties.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/split.h"
#include "core/suggest.h"

struct unit {
	const char *name;
	double factor;
};

static const struct unit no_units[] = { { "", 1 }, { 0 } };
static const struct unit time_units[] = { { "ns", 1e-6 }, { "us", 1e-3 }, { "ms", 1 },
					  { "s", 1e3 },	  { "m", 6e4 },	  { "min", 6e4 },
					  { "h", 36e5 },  { "d", 864e5 }, { 0 } };
static const struct unit size_units[] = {
	{ "", 1 },	  { "B", 1 }, { "kB", 0x1p10 }, { "MB", 0x1p20 }, { "GB", 0x1p30 },
	{ "TB", 0x1p40 }, { 0 }
};

static const struct {
	const struct unit *units;
	const char *expected;
} kinds[PROPERTY_REFUSED + 1] = {
	[PROPERTY_BOOL] = { NULL, "true or false" },
	[PROPERTY_INTEGER] = { no_units, "a whole number" },
	[PROPERTY_DURATION] = { time_units, "a duration with a unit, such as 20s or 1.5m" },
	[PROPERTY_SIZE] = { size_units, "a size such as 64kB or 1MB" },
};

bool property_parse(enum property_kind kind, const char *text, int64_t *out)
{
	const char *digits = text + (kind == PROPERTY_INTEGER && *text == '-');
	const char *end =
		digits + strspn(digits, kind == PROPERTY_INTEGER ? "0123456789" : "0123456789.");
	char *parsed;
	double number = strtod(text, &parsed);
	if (!isdigit((unsigned char)*digits) || parsed != end)
		return false;
	end += strspn(end, " ");
	for (const struct unit *unit = kinds[kind].units; unit && unit->name; unit++) {
		double value = number * unit->factor;
		if (!strcasecmp(end, unit->name) && value < 0x1p53 && value > -0x1p53) {
			*out = (int64_t)value;
			return true;
		}
	}
	return false;
}

/* The last entry wins, as in Java. */
static const struct property *find_entry(const struct properties *properties, const char *key)
{
	for (int i = properties->entries.count - 1; i >= 0; i--)
		if (!strcmp(properties->entries.items[i].key, key))
			return &properties->entries.items[i];
	return NULL;
}

/* A key that is spelt out wins over any pattern, and an earlier pattern over a later one. */
static const struct property_key *find_key(const struct properties *properties, const char *name)
{
	const struct property_key *pattern = NULL;
	LIST_EACH(table, &properties->tables) {
		for (const struct property_key *key = *table; key->name; key++) {
			if (!strcmp(key->name, name))
				return key;
			if (!pattern && !fnmatch(key->name, name, 0))
				pattern = key;
		}
	}
	return pattern;
}

static const char *nearest_key(const struct properties *properties, const char *name)
{
	struct suggestion suggestion = { .typed = name };
	LIST_EACH(table, &properties->tables)
		for (const struct property_key *key = *table; key->name; key++)
			if (key->kind < PROPERTY_IGNORED)
				suggestion_offer(&suggestion, key->name);
	return suggestion.best;
}

static void warn(struct arena *arena, struct properties *properties, const struct property *entry,
		 const char *what)
{
	LIST_PUSH(arena, &properties->warnings,
		  arena_printf(arena, "%s:%d: key \"%s\" %s", properties->path, entry->line,
			       entry->key, what));
}

static bool value_fits(const char *value, enum property_kind kind)
{
	int64_t number;
	if (kind == PROPERTY_BOOL)
		return !strcasecmp(value, "true") || !strcasecmp(value, "false");
	return !kinds[kind].units || property_parse(kind, value, &number);
}

static bool check_entry(struct arena *arena, struct properties *properties,
			const struct property *entry, struct error *err)
{
	const char *name = entry->key;
	const struct property_key *key = find_key(properties, name);
	if (find_entry(properties, name) != entry) {
		warn(arena, properties, entry, "is set again further down");
	} else if (!key) {
		const char *nearest = nearest_key(properties, name);
		if (nearest)
			return properties_error(properties, name, err,
						"unknown key \"%s\"; did you mean \"%s\"?", name,
						nearest);
		warn(arena, properties, entry, "is unknown and was ignored");
	} else if (key->kind == PROPERTY_REFUSED && strcasecmp(entry->value, "false") != 0) {
		properties_error(properties, name, err, "key \"%s\" is not supported", name);
		return error_hint(err, "%s", key->fallback);
	} else if (!value_fits(entry->value, key->kind)) {
		return properties_error(properties, name, err, "\"%s\" must be %s", name,
					kinds[key->kind].expected);
	}
	return true;
}

bool properties_check(struct arena *arena, struct properties *properties,
		      const struct property_key *const *tables, struct error *err)
{
	for (; *tables; tables++)
		LIST_PUSH(arena, &properties->tables, *tables);
	LIST_EACH(entry, &properties->entries)
		if (!check_entry(arena, properties, entry, err))
			return false;
	return true;
}

bool properties_has(const struct properties *properties, const char *key)
{
	return find_entry(properties, key);
}

const char *properties_text(const struct properties *properties, const char *key)
{
	const struct property *entry = find_entry(properties, key);
	if (entry)
		return entry->value;
	const struct property_key *known = find_key(properties, key);
	return known && known->kind != PROPERTY_REFUSED ? known->fallback : NULL;
}

bool properties_bool(const struct properties *properties, const char *key)
{
	const char *text = properties_text(properties, key);
	return text && !strcasecmp(text, "true");
}

int64_t properties_number(const struct properties *properties, const char *key)
{
	const char *text = properties_text(properties, key);
	const struct property_key *known = find_key(properties, key);
	int64_t number;
	return text && known && property_parse(known->kind, text, &number) ? number : 0;
}

struct string_list properties_list(struct arena *arena, const struct properties *properties,
				   const char *key)
{
	return split_at_commas(arena, properties_text(properties, key));
}

const char *properties_path(struct arena *arena, const struct properties *properties,
			    const char *path)
{
	if (!path || *path == '/')
		return path;
	const char *file = properties->path;
	const char *folder_end = strrchr(file, '/');
	const char *etc_end = folder_end ? memrchr(file, '/', folder_end - file) : NULL;
	int etc_length = etc_end ? (int)(etc_end + 1 - file) : 0;
	const char *within = arena_printf(arena, "%.*s%s", etc_length, file, path);
	if (strncmp(path, "etc/", 4) != 0 || access(within, F_OK) == 0)
		return within;
	/* Trino's paths start one folder higher. */
	return arena_printf(arena, "%.*s%s", etc_length, file, path + 4);
}

bool properties_error(const struct properties *properties, const char *key, struct error *err,
		      const char *fmt, ...)
{
	char message[sizeof(err->message)];
	va_list args;
	va_start(args, fmt);
	vsnprintf(message, sizeof(message), fmt, args);
	va_end(args);

	const struct property *entry = find_entry(properties, key);
	if (!entry)
		return error_set(err, SQLSTATE_CONFIG_FILE_ERROR, "%s: %s", properties->path,
				 message);
	const char *slip = "";
	if (*entry->value == '"' || *entry->value == '\'')
		slip = " (write the value without quotes)";
	else if (strstr(entry->value, " #"))
		slip = " (a comment needs a line of its own)";
	return error_set(err, SQLSTATE_CONFIG_FILE_ERROR, "%s:%d: %s%s", properties->path,
			 entry->line, message, slip);
}
