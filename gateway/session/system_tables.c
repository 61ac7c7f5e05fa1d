/* gateway/session/system_tables.c: the system tables of settings and of sessions. */
#include "gateway/session/system_tables.h"

#include "gateway/session/audit.h"
#include "gateway/session/prepared.h"

static void drop_settings(void *settings)
{
	settings_drop(settings);
}

static struct settings *held_settings(struct session *session, struct arena *arena)
{
	struct settings *settings = session_settings(session);
	arena_defer(arena, drop_settings, settings);
	return settings;
}

static struct name_scope scope_of(struct session *session, struct arena *arena)
{
	struct name_scope scope = session_names(session, held_settings(session, arena));
	scope.catalogs = session_hold_catalogs(session, arena);
	return scope;
}

static void warn(struct session *session, const char *message)
{
	session_notice(session, NOTICE_LEVEL_WARNING, SQLSTATE_WARNING, "%s", message);
}

static struct value choices_of(struct arena *arena, const struct setting *setting)
{
	if (!setting->choices)
		return VALUE_NULL;
	struct array_builder choices = array_begin(arena, type_of(TYPE_TEXT));
	for (const char *const *choice = setting->choices; *choice; choice++)
		array_add(&choices, &(struct value){ .text = text_of(*choice) });
	return as_array(&choices, 1);
}

static const char *setting_type(const struct setting *setting, const char *text)
{
	if (setting->choices)
		return "enum";
	if (!strcmp(text, "on") || !strcmp(text, "off"))
		return "bool";
	return *text && !text[strspn(text, "-0123456789")] ? "integer" : "string";
}

static void list_settings(struct listing *listing)
{
	struct session *session = listing->env->session;
	const struct settings *settings = held_settings(session, listing->arena);
	const struct settings *defaults = session->gateway->defaults;
	for (int i = 0; i < setting_count; i++) {
		const struct setting *setting = &setting_table[i];
		const char *text = settings_value(settings, i)->text;
		const char *fallback = settings_value(defaults, i)->text;
		LISTING_ADD(listing, as_text(setting->name), as_text(text),
			    as_text(setting->summary),
			    as_text(setting->flags & SETTING_INTERNAL ? "internal" : "user"),
			    as_text(setting_type(setting, fallback)),
			    as_text(strcmp(text, fallback) != 0 ? "session" : "default"),
			    choices_of(listing->arena, setting), as_text(fallback),
			    as_text(settings_value(session->initial, i)->text));
	}
}

/* A copy, so that no row is made while the roster is locked. */
struct activity {
	int32_t id;
	struct login login;
	const char *application;
	const char *statement;
	const char *state;
	const char *wait_type, *wait;
	uint32_t query_id;
	int64_t opened, transaction_start, query_start, state_change;
};

static struct activity activity_of(struct session *session, struct arena *arena)
{
	static const char *const resting[] = {
		[TRANSACTION_NONE] = "idle",
		[TRANSACTION_BLOCK] = "idle in transaction",
		[TRANSACTION_FAILED] = "idle in transaction (aborted)",
	};
	struct activity activity = { session->id,
				     { .user = arena_strdup(arena, session->login.user),
				       .database = arena_strdup(arena, session->login.database),
				       .address = arena_strdup(arena, session->login.address) } };
	pthread_mutex_lock(&session->lock);
	const struct settings *settings = session->settings.current;
	activity.application = arena_strdup(
		arena, settings ? settings_value(settings, SETTING_APPLICATION_NAME)->text : "");
	activity.statement = arena_strdup(arena, session->statement);
	activity.state = session->busy ? "active" : resting[session->resting_state];
	if (!session->busy || session->ticket.state == TICKET_QUEUED) {
		activity.wait_type = session->busy ? "Lock" : "Client";
		activity.wait = session->busy ? "AdmissionQueue" : "ClientRead";
	}
	activity.query_id = session->query_id;
	activity.opened = session->opened;
	activity.transaction_start = session->transaction_start;
	activity.query_start = session->query_start;
	activity.state_change = session->state_change;
	pthread_mutex_unlock(&session->lock);
	return activity;
}

static struct value unless_zero(int64_t number)
{
	return number ? as_int(number) : VALUE_NULL;
}

/* Only an administrator sees other users' sessions. */
static void list_activity(struct listing *listing)
{
	struct roster *roster = &listing->env->session->gateway->roster;
	struct LIST(struct activity) all = { 0 };
	pthread_mutex_lock(&roster->lock);
	ROSTER_EACH(session, roster)
		if (!listing->rights || !strcmp(session->login.user, listing->scope->user))
			LIST_PUSH(listing->arena, &all, activity_of(session, listing->arena));
	pthread_mutex_unlock(&roster->lock);
	LIST_EACH(each, &all)
		LISTING_ADD(listing, as_int(system_database_oid(each->login.database)),
			    as_text(each->login.database), as_int(each->id),
			    as_int(system_role_oid(each->login.user)), as_text(each->login.user),
			    as_text(each->application), as_text(each->login.address),
			    as_int(each->opened), unless_zero(each->transaction_start),
			    unless_zero(each->query_start), as_int(each->state_change),
			    as_text(each->wait_type), as_text(each->wait), as_text(each->state),
			    unless_zero(each->query_id),
			    as_text(audit_without_passwords(listing->arena, each->statement)));
}

static void list_encryption(struct listing *listing)
{
	const struct session *session = listing->env->session;
	LISTING_ADD(listing, as_int(session->id), as_bool(session->login.encrypted));
}

struct statement_facts {
	struct value name, text, parameter_types;
};

static struct statement_facts facts_of(const struct prepared *prepared, struct arena *arena)
{
	struct array_builder types = array_begin(arena, type_of(TYPE_REGTYPE));
	LIST_EACH(type, &prepared->params)
		array_add_int(&types, type_oid(*type));
	return (struct statement_facts){
		as_text(arena_strdup(arena, prepared->name)),
		as_text(arena_strdup(arena, prepared->request.script->text)), as_array(&types, 1)
	};
}

static void list_prepared(struct listing *listing)
{
	struct session *session = listing->env->session;
	struct LIST(struct statement_facts) all = { 0 };
	pthread_mutex_lock(&session->lock);
	struct prepared_list named = prepared_named(session, listing->arena);
	LIST_EACH(each, &named)
		LIST_PUSH(listing->arena, &all, facts_of(*each, listing->arena));
	pthread_mutex_unlock(&session->lock);
	LIST_EACH(each, &all)
		LISTING_ADD(listing, each->name, each->text, each->parameter_types);
}

struct cursor_facts {
	const char *name;
	bool hold, binary, scroll;
};

static void list_cursors(struct listing *listing)
{
	struct session *session = listing->env->session;
	struct LIST(struct cursor_facts) all = { 0 };
	pthread_mutex_lock(&session->lock);
	for (const struct portal *each = session->portals; each; each = each->next)
		if (*each->name)
			LIST_PUSH(listing->arena, &all,
				  (struct cursor_facts){ arena_strdup(listing->arena, each->name),
							 each->hold, each->binary, each->scroll });
	pthread_mutex_unlock(&session->lock);
	LIST_EACH(each, &all)
		LISTING_ADD(listing, as_text(each->name), as_bool(each->hold),
			    as_bool(each->binary), as_bool(each->scroll));
}

static const struct system_table rows[] = {
	{ "pg_settings",
	  "name text=?, setting text=?, unit text, category text=FerryQL, short_desc text=?, "
	  "extra_desc text, context text=?, vartype text=?, source text=?, min_val text, "
	  "max_val text, enumvals _text=?, boot_val text=?, reset_val text=?, sourcefile text, "
	  "sourceline int4, pending_restart bool=f",
	  .list = list_settings },
	{ "pg_stat_activity",
	  "datid=?, datname name=?, pid int4=?, leader_pid int4, usesysid=?, usename name=?, "
	  "application_name text=?, client_addr text=?, client_hostname text, client_port int4, "
	  "backend_start timestamptz=?, xact_start timestamptz=?, query_start timestamptz=?, "
	  "state_change timestamptz=?, wait_event_type text=?, wait_event text=?, state text=?, "
	  "backend_xid xid, backend_xmin xid, query_id int8=?, query text=?, "
	  "backend_type text=client backend",
	  .list = list_activity },
	{ "pg_prepared_statements",
	  "name text=?, statement text=?, prepare_time timestamptz, parameter_types _regtype=?, "
	  "from_sql bool, generic_plans int8, custom_plans int8",
	  .list = list_prepared },
	{ "pg_cursors",
	  "name text=?, statement text, is_holdable bool=?, is_binary bool=?, "
	  "is_scrollable bool=?, creation_time timestamptz",
	  .list = list_cursors },
	{ "pg_stat_ssl",
	  "pid int4=?, ssl bool=?, version text, cipher text, bits int4, client_dn text, "
	  "client_serial numeric, issuer_dn text",
	  .list = list_encryption },
};

static SYSTEM_TABLES(session_tables, "pg_catalog", rows);
static const struct system_tables *const tables[] = { &session_tables, &runtime_tables, NULL };

const struct system_host session_host = { scope_of, warn, tables };
