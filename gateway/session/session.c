/* gateway/session/session.c: the life of a session, and of each statement in it. */
#include "gateway/session/session.h"

#include <stdlib.h>

#include "expr/time/calendar.h"
#include "gateway/session/audit.h"
#include "gateway/session/portal.h"
#include "gateway/session/prepared.h"

#define LEAST_MEMORY_LIMIT ((size_t)1 << 20)

struct catalog_set *session_catalogs(struct session *session)
{
	if (session->catalogs)
		return session->catalogs;
	session->catalogs = gateway_hold_catalogs(session->gateway);
	if (session->temporary)
		session_use_catalog(session, session->temporary);
	return session->catalogs;
}

void session_use_catalog(struct session *session, struct catalog *catalog)
{
	struct catalog_set *old = session->catalogs, *new = catalog_set_with(old, catalog);
	pthread_mutex_lock(&session->lock);
	session->catalogs = new;
	pthread_mutex_unlock(&session->lock);
	catalog_set_drop(old);
}

struct catalog_set *session_hold_catalogs(struct session *session, struct arena *holder)
{
	pthread_mutex_lock(&session->lock);
	struct catalog_set *set = catalog_set_keep(session->catalogs, holder);
	pthread_mutex_unlock(&session->lock);
	return set;
}

/* The settings can only lower what the server allows, and never so far that SET could not run. */
void session_budget_init(struct session *session, const struct settings *settings,
			 struct budget *budget)
{
	struct gateway *gateway = session->gateway;
	size_t asked = (size_t)settings->values[SETTING_MEMORY_LIMIT].number << 10;
	size_t threshold = (size_t)settings->values[SETTING_SPILL_THRESHOLD].number << 10;
	size_t limit = gateway->config.statement_memory;
	budget_init(budget, &gateway->budget,
		    asked ? MIN(MAX(asked, LEAST_MEMORY_LIMIT), limit) : limit);
	if (threshold)
		budget->soft_limit = MIN(budget->soft_limit, threshold);
}

/* Lets a reload take effect, unless a portal or the transaction still uses the old catalogs. */
static void release_catalogs(struct session *session)
{
	if (session->portals || session->transaction.readers ||
	    changes_any(&session->transaction.changes))
		return;
	catalog_set_drop(session->catalogs);
	session->catalogs = NULL;
}

static bool check_database(struct session *session, struct error *err)
{
	const char *name = session->login.database;
	if (strcmp(name, DEFAULT_DATABASE) == 0 ||
	    (catalog_set_find(session_catalogs(session), name) &&
	     rights_show(session_rights(session), (struct object_name){ name })))
		return true;
	error_set(err, SQLSTATE_INVALID_CATALOG_NAME, "database \"%s\" does not exist", name);
	return error_hint(err, "Connect to the database \"" DEFAULT_DATABASE
			       "\", which shows every catalog, or to one catalog by its name.");
}

static void refresh_policy(struct session *session)
{
	struct access *access = &session->gateway->access;
	if (session->login.trusted)
		return;
	if (session->portals) {
		session->policy = access_policy(access, session->policy, &session->policies);
		return;
	}
	struct arena holder = { 0 };
	const struct policy *policy = access_policy(access, session->policy, &holder);
	if (policy == session->policy)
		return;
	arena_release(&session->policies);
	session->policies = holder;
	session->policy = policy;
}

static void time_out(struct alarm *alarm)
{
	struct session *session = CONTAINER_OF(alarm, struct session, timeout);
	struct error reason;
	error_set(&reason, SQLSTATE_QUERY_CANCELED, "canceling statement due to statement timeout");
	pthread_mutex_lock(&session->lock);
	interrupt_raise(&session->interrupt, &reason);
	pthread_mutex_unlock(&session->lock);
}

struct session *session_open(struct gateway *gateway, struct client *client,
			     const struct login *login, struct error *err)
{
	struct arena arena = { 0 };
	struct session *session = ARENA_NEW(&arena, struct session);
	session->login = (struct login){
		.user = arena_strdup(&arena, login->user),
		.admin = login->admin,
		.trusted = login->trusted,
		.encrypted = login->encrypted,
		.database = arena_strdup(&arena, login->database),
		.address = arena_strdup(&arena, login->address),
	};
	session->arena = arena;
	session->gateway = gateway;
	session->client = client;
	session->secret = arc4random();
	session->timeout.ring = time_out;
	session->opened = session->state_change = timestamp_now();
	session->initial = settings_hold(gateway->defaults);
	budget_init(&session->budget, &gateway->budget, gateway->config.statement_memory);
	interrupt_init(&session->interrupt);
	pthread_mutex_init(&session->lock, NULL);
	pthread_mutex_init(&session->progress.traffic.lock, NULL);
	bool has_room = ticket_open(&session->ticket, &gateway->admission, login->user, err);
	roster_add(&gateway->roster, session);
	refresh_policy(session);
	bool found = has_room && check_database(session, err);
	release_catalogs(session);
	if (found && session_set_identity(session, err))
		return session;
	session_close(session);
	return NULL;
}

void session_close(struct session *session)
{
	journal_end(session, NULL);
	roster_remove(&session->gateway->roster, session);
	alarm_clear(&session->timeout);
	portal_close_all(session);
	transaction_rollback(session);
	prepared_forget_all(session);
	ticket_close(&session->ticket);
	release_catalogs(session);
	catalog_drop(session->temporary);
	arena_release(&session->policies);
	setting_state_assign(&session->settings, (struct setting_state){ 0 });
	settings_drop(session->initial);
	buffer_release(&session->notices);
	pthread_mutex_destroy(&session->lock);
	pthread_mutex_destroy(&session->progress.traffic.lock);
	interrupt_release(&session->interrupt);
	struct arena arena = session->arena;
	arena_release(&arena);
}

bool session_start(struct session *session, struct error *err)
{
	if (!session->started) {
		session->started = true;
		session->statement_time = timestamp_now();
		refresh_policy(session);
		session_catalogs(session);
		pthread_mutex_lock(&session->lock);
		int64_t timeout =
			settings_number(session->settings.current, SETTING_STATEMENT_TIMEOUT);
		session->busy = true;
		session->query_start = session->state_change = session->statement_time;
		if (session->transaction.state == TRANSACTION_NONE)
			session->transaction_start = session->statement_time;
		pthread_mutex_unlock(&session->lock);
		if (timeout)
			alarm_set(&session->timeout, clock_now() + timeout * MILLISECOND);
	}
	transaction_start(session);
	return interrupt_check(&session->interrupt, err);
}

void session_show_statement(struct session *session, const char *text)
{
	size_t length = strnlen(text, STATEMENT_SHOWN);
	while ((text[length] & 0xc0) == 0x80)
		length--;
	pthread_mutex_lock(&session->lock);
	memcpy(session->statement, text, length);
	session->statement[length] = '\0';
	session->query_id = 0;
	journal_begin(session);
	pthread_mutex_unlock(&session->lock);
}

void session_stop(struct session *session)
{
	journal_end(session, NULL);
	session->started = false;
	alarm_clear(&session->timeout);
	ticket_leave(&session->ticket);
}

/* Forgets a cancel that has done its work, or that came too late. */
static void rest(struct session *session)
{
	session_stop(session);
	release_catalogs(session);
	session_pass_notices(session);
	pthread_mutex_lock(&session->lock);
	session->state_change = timestamp_now();
	session->resting_state = session->transaction.state;
	if (session->resting_state == TRANSACTION_NONE)
		session->transaction_start = 0;
	session->busy = false;
	if (atomic_load(&session->interrupt.raised) && !session->terminated)
		interrupt_clear(&session->interrupt);
	pthread_mutex_unlock(&session->lock);
}

void session_fail(struct session *session, const char *text, const struct error *err)
{
	audit_failure(session, text, err);
	if (text && !session->progress.id && utf8_is_valid(text, strlen(text)))
		session_show_statement(session, text);
	journal_end(session, err);
	transaction_fail(session);
	prepared_forget_recent(session);
	rest(session);
}

/* An open writer may have most of its work still to do, so the clock runs for it. */
static bool commit(struct session *session, struct error *err)
{
	if (!session->transaction.changes.writer || session_start(session, err))
		return transaction_commit(session, err);
	transaction_rollback(session);
	return false;
}

bool session_finish(struct session *session, struct error *err)
{
	bool ok = session->transaction.state != TRANSACTION_IMPLICIT || commit(session, err);
	if (!ok)
		audit_failure(session, NULL, err);
	rest(session);
	return ok;
}

/* A request without a statement is a whole text that may be known to the plan cache. */
static bool run_request(struct session *session, const struct request *request, bool *recalled,
			struct error *err)
{
	if (!session_start(session, err))
		return false;
	session_show_statement(session, request->script->text);
	struct portal *portal = portal_new(session, err);
	if (!portal)
		return false;
	const struct statement_list *all = &request->script->statements;
	bool ok = true;
	portal->is_last = request->statement && request->statement == &all->items[all->count - 1];
	if (request->statement)
		ok = portal_bind(portal, request, err);
	else
		*recalled = portal_recall(portal, request);
	if (ok && portal->command)
		ok = session->client->deliver(session->client, portal, err);
	if (ok && portal->command)
		session_stop(session);
	portal_close(portal);
	return ok;
}

static bool run_script(struct session *session, struct script *script, struct error *err)
{
	bool recalled = false;
	if (!run_request(session, &(struct request){ script }, &recalled, err))
		return false;
	if (recalled)
		return true;
	if (!script_parse(script, err))
		return false;
	LIST_EACH(statement, &script->statements) {
		struct request request = { script, statement, statement->node };
		if (!run_request(session, &request, &recalled, err))
			return false;
	}
	return true;
}

bool session_run(struct session *session, const char *text, size_t length, struct error *err)
{
	struct script *script = script_new(session->gateway, text, length, err);
	bool ok = script && run_script(session, script, err);
	if (!ok)
		session_fail(session, script ? script->text : NULL, err);
	script_drop(script);
	return session_finish(session, err) && ok;
}

void session_cancel(struct session *session)
{
	struct error reason;
	session_cancel_reason(&reason);
	pthread_mutex_lock(&session->lock);
	if (session->busy)
		interrupt_raise(&session->interrupt, &reason);
	pthread_mutex_unlock(&session->lock);
}

void session_terminate(struct session *session, const struct error *reason)
{
	pthread_mutex_lock(&session->lock);
	session->terminated = true;
	interrupt_raise(&session->interrupt, reason);
	pthread_mutex_unlock(&session->lock);
}

void session_cancel_reason(struct error *reason)
{
	error_set(reason, SQLSTATE_QUERY_CANCELED, "canceling statement due to user request");
}

void session_shutdown_reason(struct error *reason)
{
	error_set(reason, SQLSTATE_ADMIN_SHUTDOWN,
		  "terminating connection due to administrator command");
}

bool session_check_alive(const struct session *session, struct error *reason)
{
	if (session->terminated)
		session_shutdown_reason(reason);
	return !session->terminated;
}

static bool is_past(int64_t nanoseconds, int64_t limit)
{
	return limit && nanoseconds > limit * MILLISECOND;
}

bool session_check_idle(struct session *session, int64_t time, struct error *reason)
{
	enum transaction_state state = session->transaction.state;
	pthread_mutex_lock(&session->lock);
	int64_t limit = settings_number(session->settings.current,
					state == TRANSACTION_NONE ? SETTING_IDLE_SESSION_TIMEOUT
								  : SETTING_IDLE_TIMEOUT);
	pthread_mutex_unlock(&session->lock);
	if (is_past(time, limit) && state == TRANSACTION_NONE)
		return error_set(reason, SQLSTATE_IDLE_SESSION_TIMEOUT,
				 "terminating connection due to idle-session timeout");
	if (is_past(time, limit))
		return error_set(reason, SQLSTATE_IDLE_IN_TRANSACTION_TIMEOUT,
				 "terminating connection due to idle-in-transaction timeout");
	if (!session->sources_held || !is_past(time, session->gateway->config.stall_timeout))
		return true;
	error_set(reason, SQLSTATE_IDLE_IN_TRANSACTION_TIMEOUT,
		  "terminating connection that has idled for too long while it holds a source");
	return error_hint(reason, "Close cursors and end transactions sooner, or raise "
				  "client-stall-timeout in ferryql.properties.");
}

const char *session_current_user(const struct session *session)
{
	return session->definer ? session->definer : session->login.user;
}

const struct rights *session_rights(const struct session *session)
{
	return rights_of(session->policy, session_current_user(session));
}

struct expr_env session_env(struct session *session, const struct settings *settings)
{
	struct expr_env env = settings->env;
	env.transaction_time = session->transaction.start;
	env.statement_time = session->statement_time;
	env.interrupt = &session->interrupt;
	env.session = session;
	return env;
}

struct name_scope session_names(struct session *session, const struct settings *settings)
{
	return (struct name_scope){
		.catalogs = session_catalogs(session),
		.database = session->login.database,
		.user = session_current_user(session),
		.policy = session->policy,
		.search_path = settings->search_path,
		.routines = session->gateway->routines,
	};
}

struct planner_settings session_planner_settings(struct session *session,
						 const struct settings *settings,
						 const struct expr_env *env)
{
	return (struct planner_settings){
		.names = session_names(session, settings),
		.env = env,
		.pushdown = settings_number(settings, SETTING_PUSHDOWN),
		.disabled_rules = (uint64_t)settings_number(settings, SETTING_DISABLED_RULES),
		.cache = session->gateway->plans,
		.offload = { (enum execution_place)settings_number(settings, SETTING_EXECUTION),
			     session->gateway->config.offload_catalog,
			     session->gateway->config.offload_threshold },
	};
}
