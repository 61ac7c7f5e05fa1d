/* gateway/session/settings.c: makes, shares and reads sets of settings. */
#include "gateway/session/settings.h"

#include <ctype.h>
#include <strings.h>

#include "core/buffer.h"
#include "core/suggest.h"
#include "expr/time/zone.h"

#define MAX_CUSTOM_SETTINGS 1000
#define MAX_VALUE_BYTES 65536

bool parse_boolean(const char *text, bool *out)
{
	static const char *const spellings[] = {
		"false", "true", "no", "yes", "off", "on", "0", "1"
	};
	size_t length = strlen(text);
	int matches = 0;
	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++) {
		if (strncasecmp(text, spellings[i], length) == 0) {
			*out = i % 2;
			matches++;
		}
	}
	return matches == 1;
}

/* Appends the name at `at`, and returns its end; NULL if there is none. */
static const char *read_name(const char *at, struct buffer *name)
{
	if (*at != '"') {
		for (; *at && *at != ',' && !isspace((unsigned char)*at); at++)
			buffer_putc(name, (char)tolower((unsigned char)*at));
		return name->length ? at : NULL;
	}
	for (at++; *at; at++) {
		if (*at == '"' && *++at != '"')
			return at;
		buffer_putc(name, *at);
	}
	return NULL;
}

static const char *skip_spaces(const char *at)
{
	return at + strspn(at, " \t\r\n");
}

bool parse_name_list(struct arena *arena, const char *text, struct string_list *out)
{
	*out = (struct string_list){ 0 };
	if (!*skip_spaces(text))
		return true;
	for (const char *at = text;; at++) {
		struct buffer name = { 0 };
		at = read_name(skip_spaces(at), &name);
		LIST_PUSH(arena, out, buffer_finish(&name, arena));
		if (!at)
			return false;
		at = skip_spaces(at);
		if (*at != ',')
			return !*at;
	}
}

const struct setting *setting_find(const char *name)
{
	for (int i = 0; i < setting_count; i++)
		if (strcasecmp(setting_table[i].name, name) == 0)
			return &setting_table[i];
	return NULL;
}

static bool unknown_setting(const char *name, struct error *err)
{
	struct suggestion suggestion = { .typed = name };
	for (int i = 0; i < setting_count; i++)
		suggestion_offer(&suggestion, setting_table[i].name);
	error_set(err, SQLSTATE_UNDEFINED_OBJECT, "unrecognized configuration parameter \"%s\"",
		  name);
	if (suggestion.best)
		return error_hint(err, "Perhaps you meant \"%s\".", suggestion.best);
	return error_hint(err, "SHOW ALL lists the settings, and SHOW CATALOGS the sources.");
}

static struct custom_setting *find_custom(const struct settings *settings, const char *name)
{
	LIST_EACH(custom, &settings->custom)
		if (strcasecmp(custom->name, name) == 0)
			return custom;
	return NULL;
}

/* The struct lies in its own arena. */
static struct settings *allocate(void)
{
	struct arena arena = { 0 };
	struct settings *settings = ARENA_NEW(&arena, struct settings);
	settings->values = ARENA_ARRAY(&arena, struct setting_value, setting_count);
	settings->arena = arena;
	atomic_init(&settings->references, 1);
	return settings;
}

struct settings *settings_hold(struct settings *settings)
{
	atomic_fetch_add(&settings->references, 1);
	return settings;
}

void settings_drop(struct settings *settings)
{
	if (!settings || atomic_fetch_sub(&settings->references, 1) > 1)
		return;
	struct arena arena = settings->arena;
	arena_release(&arena);
}

static bool assign(struct settings *settings, const struct setting *setting, const char *text,
		   struct error *err)
{
	struct setting_value *place = &settings->values[setting - setting_table];
	struct setting_value value = { .text = arena_strdup(&settings->arena, text) };
	if (setting->read && !setting->read(setting, settings, place, &value, err))
		return false;
	if (setting->flags & SETTING_FIXED && strcmp(value.text, setting->fallback) != 0)
		return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
				 "parameter \"%s\" can only be \"%s\"", setting->name,
				 setting->fallback);
	*place = value;
	return true;
}

static bool assign_custom(struct settings *settings, const char *name, const char *text,
			  struct error *err)
{
	struct arena *arena = &settings->arena;
	if (!strchr(name, '.'))
		return unknown_setting(name, err);
	struct custom_setting *custom = find_custom(settings, name);
	if (custom) {
		custom->text = arena_strdup(arena, text);
		return true;
	}
	if (settings->custom.count == MAX_CUSTOM_SETTINGS)
		return error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
				 "a session can have at most %d settings of its own",
				 MAX_CUSTOM_SETTINGS);
	LIST_PUSH(arena, &settings->custom,
		  (struct custom_setting){ arena_strdup(arena, name), arena_strdup(arena, text) });
	return true;
}

/* Works out the members that follow from the values; drops the settings if they were invalid. */
static struct settings *finish(struct settings *settings, bool valid, struct error *err)
{
	const struct setting_value *values = settings->values;
	struct expr_env *env = &settings->env;
	if (valid && strcmp(values[SETTING_TIME_ZONE].text, "UTC") != 0) {
		env->zone =
			zone_from_setting(&settings->arena, values[SETTING_TIME_ZONE].text, err);
		valid = env->zone;
	}
	if (!valid) {
		settings_drop(settings);
		return NULL;
	}
	env->date_style = (enum date_style)(values[SETTING_DATE_STYLE].number >> 8);
	env->date_order = (enum date_order)(values[SETTING_DATE_STYLE].number & 0xff);
	env->interval_style = (enum interval_style)values[SETTING_INTERVAL_STYLE].number;
	env->float_digits_dropped = 1 - (int)values[SETTING_EXTRA_FLOAT_DIGITS].number;
	env->bytea_escape = values[SETTING_BYTEA_OUTPUT].number;
	parse_name_list(&settings->arena, values[SETTING_SEARCH_PATH].text, &settings->search_path);
	return settings;
}

struct settings *settings_new(const struct config *config, struct error *err)
{
	struct settings *settings = allocate();
	const int64_t configured[] = { [SETTING_IDLE_SESSION_TIMEOUT] = config->idle_timeout,
				       [SETTING_MAX_STALENESS] = config->max_staleness,
				       [SETTING_STATEMENT_TIMEOUT] = config->statement_timeout };
	bool valid = true;
	for (int i = 0; valid && i < setting_count; i++) {
		const char *text = setting_table[i].fallback;
		if (i < (int)ARRAY_SIZE(configured) && configured[i])
			text = arena_printf(&settings->arena, "%lld", (long long)configured[i]);
		valid = !text || assign(settings, &setting_table[i], text, err);
	}
	return finish(settings, valid, err);
}

static struct settings *duplicate(const struct settings *settings)
{
	struct settings *copy = allocate();
	struct arena *arena = &copy->arena;
	for (int i = 0; i < setting_count; i++) {
		copy->values[i] = settings->values[i];
		if (copy->values[i].text)
			copy->values[i].text = arena_strdup(arena, copy->values[i].text);
	}
	LIST_EACH(custom, &settings->custom)
		LIST_PUSH(arena, &copy->custom,
			  (struct custom_setting){ arena_strdup(arena, custom->name),
						   arena_strdup(arena, custom->text) });
	return copy;
}

struct settings *settings_change(const struct settings *settings, const char *name,
				 const char *text, struct error *err)
{
	if (strlen(name) + strlen(text) > MAX_VALUE_BYTES) {
		error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
			  "a setting cannot be longer than %d bytes", MAX_VALUE_BYTES);
		return NULL;
	}
	struct settings *copy = duplicate(settings);
	const struct setting *setting = setting_find(name);
	bool valid =
		setting ? assign(copy, setting, text, err) : assign_custom(copy, name, text, err);
	return finish(copy, valid, err);
}

bool settings_check_settable(const char *name, struct error *err)
{
	const struct setting *setting = setting_find(name);
	if (!setting)
		return strchr(name, '.') || unknown_setting(name, err);
	if (setting->flags & SETTING_INTERNAL)
		return error_set(err, SQLSTATE_CANT_CHANGE_RUNTIME_PARAMETER,
				 "parameter \"%s\" cannot be changed", setting->name);
	return true;
}

const struct setting_value *settings_value(const struct settings *settings, int position)
{
	if (!settings->values[position].text)
		position = position == SETTING_ISOLATION ? SETTING_DEFAULT_ISOLATION
							 : SETTING_DEFAULT_READ_ONLY;
	return &settings->values[position];
}

const char *settings_show(const struct settings *settings, const char *name, struct error *err)
{
	const struct setting *setting = setting_find(name);
	if (setting)
		return settings_value(settings, (int)(setting - setting_table))->text;
	const struct custom_setting *custom = find_custom(settings, name);
	if (custom)
		return custom->text;
	unknown_setting(name, err);
	return NULL;
}
