/* gateway/session/functions.c: SQL functions of the session.  They may run on any thread. */
#include "gateway/session/functions.h"

#include "expr/array/array.h"
#include "gateway/session/session.h"
#include "gateway/sleep.h"

#define SCALAR(name)                                                                        \
	static bool name(struct call *call, const struct value *args, struct value *result, \
			 struct error *err)
#define LONGEST_SLEEP_SECONDS 1e9

static bool give_text(struct call *call, struct value *result, const char *text)
{
	*result = text ? (struct value){ .text = text_copy(call->arena, text, strlen(text)) }
		       : VALUE_NULL;
	return true;
}

SCALAR(version)
{
	return give_text(call, result,
			 "PostgreSQL " POSTGRESQL_VERSION " (FerryQL " PACKAGE_VERSION "), 64-bit");
}

SCALAR(current_user)
{
	return give_text(call, result, session_current_user(call->env->session));
}

SCALAR(session_user)
{
	return give_text(call, result, call->env->session->login.user);
}

SCALAR(current_database)
{
	return give_text(call, result, call->env->session->login.database);
}

SCALAR(backend_pid)
{
	result->integer = call->env->session->id;
	return true;
}

static bool show(struct call *call, const char *name, struct value *result, struct error *err)
{
	struct settings *settings = session_settings(call->env->session);
	const char *text = settings_show(settings, name, err);
	give_text(call, result, text);
	settings_drop(settings);
	return text;
}

SCALAR(current_setting)
{
	bool missing_ok = call->arg_count > 1 && args[1].boolean;
	return show(call, text_to_string(call->arena, &args[0].text), result, err) || missing_ok;
}

SCALAR(set_config)
{
	if (args[0].null)
		return error_set(err, SQLSTATE_NULL_VALUE_NOT_ALLOWED,
				 "SET requires parameter name");
	const char *name = text_to_string(call->arena, &args[0].text);
	const char *text = args[1].null ? NULL : text_to_string(call->arena, &args[1].text);
	if (setting_find(name) == &setting_table[SETTING_ISOLATION])
		return error_set(err, SQLSTATE_ACTIVE_TRANSACTION,
				 "SET TRANSACTION ISOLATION LEVEL must be called before any query");
	return session_set(call->env->session, name, text, !args[2].null && args[2].boolean, err) &&
	       show(call, name, result, err);
}

/* The entries of search_path that are schemas. */
static struct string_list path_schemas(struct call *call)
{
	struct session *session = call->env->session;
	struct settings *settings = session_settings(session);
	struct name_scope scope = session_names(session, settings);
	scope.catalogs = session_hold_catalogs(session, call->arena);
	struct string_list schemas = { 0 };
	struct schema_name_list path = names_search_path(&scope, call->arena);
	LIST_EACH(entry, &path)
		LIST_PUSH(call->arena, &schemas,
			  names_spell_schema(&scope, call->arena, entry->catalog->name,
					     entry->schema));
	settings_drop(settings);
	return schemas;
}

SCALAR(current_schema)
{
	struct string_list schemas = path_schemas(call);
	return give_text(call, result, schemas.count ? schemas.items[0] : NULL);
}

SCALAR(current_schemas)
{
	struct string_list schemas = path_schemas(call);
	const struct session *session = call->env->session;
	bool implicit = args[0].boolean, temporary = implicit && session->temporary;
	LIST_EACH(name, &schemas) {
		implicit &= strcmp(*name, "pg_catalog") != 0;
		temporary &= strcmp(*name, TEMPORARY_CATALOG) != 0;
	}
	struct array_builder array = array_begin(call->arena, type_of(TYPE_NAME));
	if (temporary)
		array_add(&array, &(struct value){ .text = text_of(TEMPORARY_CATALOG) });
	if (implicit)
		array_add(&array, &(struct value){ .text = text_of("pg_catalog") });
	LIST_EACH(name, &schemas)
		array_add(&array, &(struct value){ .text = text_of(*name) });
	return array_finish(&array, NULL, &result->text, err);
}

SCALAR(client_encoding)
{
	return show(call, "client_encoding", result, err);
}

static bool sleep_for(const struct call *call, double seconds, struct error *err)
{
	seconds = seconds > 0 ? MIN(seconds, LONGEST_SLEEP_SECONDS) : 0;
	return sleep_until(call->env->interrupt, clock_now() + (int64_t)(seconds * 1e9), err);
}

SCALAR(sleep_seconds)
{
	return sleep_for(call, args[0].real, err);
}

SCALAR(sleep_interval)
{
	const struct interval *span = &args[0].interval;
	return sleep_for(
		call, (span->months * 30.0 + span->days) * 86400 + (double)span->microseconds / 1e6,
		err);
}

/* A user who is no administrator cannot tell another user's session from none. */
static bool stop_session(struct session *caller, int32_t id, bool terminate)
{
	struct roster *roster = &caller->gateway->roster;
	struct error reason;
	session_shutdown_reason(&reason);
	pthread_mutex_lock(&roster->lock);
	struct session *session = roster_find(roster, id);
	bool allowed = session && (!session_rights(caller) ||
				   strcmp(session->login.user, session_current_user(caller)) == 0);
	if (allowed && terminate)
		session_terminate(session, &reason);
	else if (allowed)
		session_cancel(session);
	pthread_mutex_unlock(&roster->lock);
	return allowed;
}

SCALAR(cancel_backend)
{
	result->boolean = stop_session(call->env->session, (int32_t)args[0].integer, false);
	return true;
}

SCALAR(terminate_backend)
{
	result->boolean = stop_session(call->env->session, (int32_t)args[0].integer, true);
	return true;
}

#define READS (FUNCTION_STABLE)
#define MAY_FAIL (FUNCTION_STABLE | FUNCTION_RAISES | FUNCTION_MAY_GIVE_NULL)
#define ACTS (FUNCTION_VOLATILE | FUNCTION_RAISES)

static const struct function rows[] = {
	{ "version", TYPE_TEXT, { 0 }, READS, .scalar = version },
	{ "current_user", TYPE_NAME, { 0 }, READS, .scalar = current_user },
	{ "session_user", TYPE_NAME, { 0 }, READS, .scalar = session_user },
	{ "current_database", TYPE_NAME, { 0 }, READS, .scalar = current_database },
	{ "current_schema", TYPE_NAME, { 0 }, MAY_FAIL, .scalar = current_schema },
	{ "current_schemas",
	  TYPE_NAME | TYPE_ARRAY,
	  { TYPE_BOOL },
	  MAY_FAIL,
	  .scalar = current_schemas },
	{ "pg_backend_pid", TYPE_INT4, { 0 }, READS, .scalar = backend_pid },
	{ "current_setting", TYPE_TEXT, { TYPE_TEXT }, MAY_FAIL, .scalar = current_setting },
	{ "current_setting",
	  TYPE_TEXT,
	  { TYPE_TEXT, TYPE_BOOL },
	  MAY_FAIL,
	  .scalar = current_setting },
	{ "set_config",
	  TYPE_TEXT,
	  { TYPE_TEXT, TYPE_TEXT, TYPE_BOOL },
	  ACTS | FUNCTION_SEES_NULLS,
	  .scalar = set_config },
	{ "pg_cancel_backend", TYPE_BOOL, { TYPE_INT4 }, ACTS, .scalar = cancel_backend },
	{ "pg_terminate_backend", TYPE_BOOL, { TYPE_INT4 }, ACTS, .scalar = terminate_backend },
	{ "pg_client_encoding", TYPE_NAME, { 0 }, READS, .scalar = client_encoding },
	{ "pg_sleep_for", TYPE_VOID, { TYPE_INTERVAL }, ACTS, .scalar = sleep_interval },
	{ "pg_sleep", TYPE_VOID, { TYPE_FLOAT8 }, ACTS, .scalar = sleep_seconds },
};

FUNCTION_TABLE(session_functions, "The session", rows);
