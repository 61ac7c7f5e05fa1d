/*
 * gateway/session/settings.h: what SET and SHOW work on.  A struct settings never changes: SET
 * makes a new one.  So a running statement keeps its own, and a rollback is one assignment.
 */
#ifndef GATEWAY_SESSION_SETTINGS_H
#define GATEWAY_SESSION_SETTINGS_H

#include "expr/env.h"
#include "gateway/config.h"

/* The settings that code reads.  The table has more. */
enum setting_id {
	SETTING_APPLICATION_NAME,
	SETTING_BYTEA_OUTPUT,
	SETTING_CLIENT_ENCODING,
	SETTING_CLIENT_MIN_MESSAGES,
	SETTING_DATE_STYLE,
	SETTING_DEFAULT_ISOLATION,
	SETTING_DEFAULT_READ_ONLY,
	SETTING_DISABLED_RULES,
	SETTING_EXECUTION,
	SETTING_EXTRA_FLOAT_DIGITS,
	SETTING_IDLE_SESSION_TIMEOUT,
	SETTING_IDLE_TIMEOUT,
	SETTING_INTERVAL_STYLE,
	SETTING_IS_SUPERUSER,
	SETTING_ISOLATION,
	SETTING_MAX_STALENESS,
	SETTING_MEMORY_LIMIT,
	SETTING_PUSHDOWN,
	SETTING_READ_ONLY,
	SETTING_SEARCH_PATH,
	SETTING_SESSION_AUTHORIZATION,
	SETTING_SPILL_THRESHOLD,
	SETTING_STATEMENT_TIMEOUT,
	SETTING_TIME_ZONE,
};

enum isolation { READ_UNCOMMITTED, READ_COMMITTED, REPEATABLE_READ, SERIALIZABLE };
/* Positions among the choices of client_min_messages. */
enum notice_level { NOTICE_LEVEL_NOTICE = 6, NOTICE_LEVEL_WARNING };

enum setting_flag {
	SETTING_REPORTED = 1 << 0,    /* clients are told its value, and each change */
	SETTING_INTERNAL = 1 << 1,    /* users cannot set it */
	SETTING_FIXED = 1 << 2,	      /* users can set it only to its default */
	SETTING_LIST = 1 << 3,	      /* SET takes several values */
	SETTING_NAMES = 1 << 4,	      /* ... and quotes each as a name */
	SETTING_TRANSACTION = 1 << 5, /* lasts one transaction; follows default_NAME until set */
};

struct setting_value {
	const char *text; /* as SHOW prints it */
	int64_t number;	  /* a truth value, a choice's position, ms, kB, a set of rules */
};

struct settings;

struct setting {
	const char *name;
	const char *fallback;
	/* Checks `value->text` and completes the value, which replaces `old`.  NULL takes any. */
	bool (*read)(const struct setting *setting, struct settings *settings,
		     const struct setting_value *old, struct setting_value *value,
		     struct error *err);
	unsigned flags;
	const char *summary;
	const char *const *choices; /* ends in NULL */
	int low, high;
};

/* A setting with a dot in its name, which means something only to the user. */
struct custom_setting {
	const char *name;
	const char *text;
};

struct settings {
	atomic_int references;
	struct arena arena;
	struct setting_value *values; /* by position in the table */
	struct LIST(struct custom_setting) custom;
	struct expr_env env; /* only the members that settings decide */
	struct string_list search_path;
};

extern const struct setting setting_table[];
extern const int setting_count;

/* In any letter case; NULL if the table has none. */
const struct setting *setting_find(const char *name);

/* The defaults.  This and settings_change give one reference. */
struct settings *settings_new(const struct config *config, struct error *err);
/* A copy with one setting changed, even an internal one. */
struct settings *settings_change(const struct settings *settings, const char *name,
				 const char *text, struct error *err);
/* Fails if a user may not set this name. */
bool settings_check_settable(const char *name, struct error *err);
struct settings *settings_hold(struct settings *settings);
/* Takes NULL too. */
void settings_drop(struct settings *settings);

const struct setting_value *settings_value(const struct settings *settings, int position);
const char *settings_show(const struct settings *settings, const char *name, struct error *err);

static inline int64_t settings_number(const struct settings *settings, enum setting_id id)
{
	return settings_value(settings, id)->number;
}

/* Reads the spellings of true and false that PostgreSQL's options take. */
bool parse_boolean(const char *text, bool *out);
/* Splits `a, "B"` into names.  False if the list is malformed. */
bool parse_name_list(struct arena *arena, const char *text, struct string_list *out);

#endif
