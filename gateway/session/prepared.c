/* gateway/session/prepared.c: checks statements ahead of their use, and keeps them by name. */
#include "gateway/session/prepared.h"

#include <search.h>

#include "catalog/metadata.h"
#include "gateway/session/command.h"

/* How many unnamed statements are kept for reuse, of what size, and for how many nanoseconds. */
#define RECENT_COUNT 8
#define RECENT_BYTES 8192
#define RECENT_AGE 100000000

static void destroy(void *statement)
{
	struct prepared *prepared = statement;
	script_drop(prepared->request.script);
	settings_drop(prepared->settings);
	struct arena arena = prepared->arena;
	arena_release(&arena);
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(((const struct prepared *)a)->name, ((const struct prepared *)b)->name);
}

static struct prepared *look_up(const struct prepared_set *set, const char *name)
{
	if (!*name)
		return set->unnamed;
	struct prepared **found =
		tfind(&(struct prepared){ .name = name }, &set->named, compare_names);
	return found ? *found : NULL;
}

static struct prepared *take(struct prepared **link)
{
	struct prepared *prepared = *link;
	*link = prepared->next;
	return prepared;
}

struct prepared *prepared_find(struct session *session, const char *name, struct error *err)
{
	struct prepared *prepared = look_up(&session->prepared, name);
	if (!prepared && *name)
		error_set(err, SQLSTATE_INVALID_STATEMENT_NAME,
			  "prepared statement \"%s\" does not exist", name);
	else if (!prepared)
		error_set(err, SQLSTATE_INVALID_STATEMENT_NAME,
			  "unnamed prepared statement does not exist");
	return prepared;
}

void prepared_forget(struct session *session, const char *name)
{
	struct prepared_set *set = &session->prepared;
	struct prepared *prepared = look_up(set, name);
	if (!prepared)
		return;
	if (*name) {
		pthread_mutex_lock(&session->lock);
		tdelete(prepared, &set->named, compare_names);
		pthread_mutex_unlock(&session->lock);
	} else {
		set->unnamed = NULL;
	}
	if (*name || prepared->request.script->length > RECENT_BYTES) {
		destroy(prepared);
		return;
	}
	prepared->next = set->recent;
	set->recent = prepared;
}

void prepared_forget_all(struct session *session)
{
	pthread_mutex_lock(&session->lock);
	void *named = session->prepared.named;
	session->prepared.named = NULL;
	pthread_mutex_unlock(&session->lock);
	tdestroy(named, destroy);
	prepared_forget(session, "");
	prepared_forget_recent(session);
}

void prepared_forget_recent(struct session *session)
{
	struct prepared_set *set = &session->prepared;
	if (set->unnamed)
		set->unnamed->time = 0;
	while (set->recent)
		destroy(take(&set->recent));
}

struct named_search {
	struct arena *arena;
	struct prepared_list found;
};

static void collect(const void *node, VISIT order, void *context)
{
	struct named_search *search = context;
	if (order == postorder || order == leaf)
		LIST_PUSH(search->arena, &search->found, *(struct prepared *const *)node);
}

struct prepared_list prepared_named(const struct session *session, struct arena *arena)
{
	struct named_search search = { arena };
	twalk_r(session->prepared.named, collect, &search);
	return search.found;
}

static struct param_types copy_types(struct arena *arena, const struct param_types *types)
{
	struct param_types copy = { 0 };
	LIST_APPEND(arena, &copy, types);
	return copy;
}

static bool same_statement(const struct prepared *prepared, const char *text, size_t length,
			   const struct param_types *declared)
{
	const struct script *script = prepared->request.script;
	bool same = script->length == length && memcmp(script->text, text, length) == 0 &&
		    prepared->declared.count == declared->count;
	for (int i = 0; same && i < declared->count; i++)
		same = prepared->declared.items[i].id == declared->items[i].id;
	return same;
}

/* Takes a recent statement that is the same as this one off the list, and drops stale ones. */
static struct prepared *take_recent(struct session *session, const struct settings *settings,
				    const char *text, size_t length,
				    const struct param_types *declared)
{
	int64_t oldest = clock_now() - RECENT_AGE;
	int count = 0;
	for (struct prepared **link = &session->prepared.recent; *link;) {
		struct prepared *prepared = *link;
		if (++count > RECENT_COUNT || prepared->time < oldest ||
		    prepared->settings != settings)
			destroy(take(link));
		else if (same_statement(prepared, text, length, declared))
			return take(link);
		else
			link = &prepared->next;
	}
	return NULL;
}

/* The statement may outlive the catalogs of its tables. */
static void set_shape(struct prepared *prepared, const struct result_column_list *columns)
{
	uint32_t *oids = ARENA_ARRAY(&prepared->arena, uint32_t, columns->count);
	prepared->shape = (struct result_shape){ true, *columns };
	for (int i = 0; i < columns->count; i++)
		oids[i] = shape_table_oid(&prepared->shape, i);
	prepared->shape.table_oids = oids;
}

/* Binds the query only to learn its types. */
static bool infer_types(struct session *session, struct prepared *prepared,
			const PgQuery__Node *query, struct error *err)
{
	struct plan_builder builder = { .arena = &prepared->arena };
	struct name_scope names = session_names(session, prepared->settings);
	struct expr_env env = session_env(session, prepared->settings);
	struct bound_query bound;
	if (!bind_query(&builder, &names, &env, prepared->request.statement, query,
			&prepared->params, &bound, err))
		return false;
	if (bound.params.count >= prepared->params.count)
		prepared->params = bound.params;
	if (command_is_query(&prepared->request))
		set_shape(prepared, &bound.columns);
	return true;
}

/* True if the plan cache knows the text as a query with no parameters, which saves parsing it. */
static bool recall_shape(struct session *session, struct prepared *prepared)
{
	if (prepared->params.count)
		return false;
	struct expr_env env = session_env(session, prepared->settings);
	struct planner_settings settings =
		session_planner_settings(session, prepared->settings, &env);
	const struct script *script = prepared->request.script;
	const struct query *query =
		planner_recall(&settings, &prepared->arena, script->text, script->length, NULL);
	if (query)
		set_shape(prepared, &query->columns);
	return query;
}

static bool check_params(const struct param_types *params, struct error *err)
{
	for (int i = 0; i < params->count; i++)
		if (params->items[i].id == TYPE_UNKNOWN)
			return error_set(err, SQLSTATE_INDETERMINATE_DATATYPE,
					 "could not determine data type of parameter $%d", i + 1);
	return true;
}

static bool analyze(struct session *session, struct prepared *prepared, struct error *err)
{
	struct request *request = &prepared->request;
	if (recall_shape(session, prepared))
		return transaction_check(session, err);
	if (!request_parse(request, err) || !command_check(session, request, err))
		return false;
	if (!request->node)
		return true;
	if (!command_of(request)->tag)
		return refuse_statement(request->node, err);
	const PgQuery__Node *query = command_query(request->node);
	if (query && !infer_types(session, prepared, query, err))
		return false;
	/* A query goes by its text from here on, so that the plan cache is asked first. */
	if (command_is_query(request))
		*request = (struct request){ request->script };
	return check_params(&prepared->params, err) && budget_check(prepared->arena.budget, err);
}

static bool analyze_stoppably(struct session *session, struct prepared *prepared, struct error *err)
{
	metadata_interrupt = &session->interrupt;
	bool ok = analyze(session, prepared, err);
	metadata_interrupt = NULL;
	return ok;
}

static struct prepared *build(struct session *session, struct settings *settings, const char *text,
			      size_t length, const struct param_types *declared, struct error *err)
{
	struct script *script = script_new(session->gateway, text, length, err);
	if (!script)
		return NULL;
	struct arena arena;
	arena_init(&arena, &session->budget);
	struct prepared *prepared = ARENA_NEW(&arena, struct prepared);
	prepared->declared = copy_types(&arena, declared);
	prepared->params = copy_types(&arena, declared);
	prepared->arena = arena;
	prepared->request.script = script;
	prepared->settings = settings_hold(settings);
	prepared->time = clock_now();
	if (analyze_stoppably(session, prepared, err))
		return prepared;
	destroy(prepared);
	atomic_store(&session->budget.exhausted, false);
	return NULL;
}

/* Destroys the statement if it fails. */
static bool add(struct session *session, struct prepared *prepared, const char *name,
		struct error *err)
{
	prepared->name = *name ? arena_strdup(&prepared->arena, name) : "";
	prepared->described = *name;
	if (!*name) {
		session->prepared.unnamed = prepared;
		return true;
	}
	pthread_mutex_lock(&session->lock);
	bool added = tsearch(prepared, &session->prepared.named, compare_names);
	pthread_mutex_unlock(&session->lock);
	if (!added)
		destroy(prepared);
	return added || error_set(err, SQLSTATE_OUT_OF_MEMORY, "out of memory");
}

struct prepared *prepared_new(struct session *session, const char *name, const char *text,
			      size_t length, const struct param_types *declared, struct error *err)
{
	if (!*name) {
		prepared_forget(session, name);
	} else if (look_up(&session->prepared, name)) {
		error_set(err, SQLSTATE_DUPLICATE_PREPARED_STATEMENT,
			  "prepared statement \"%s\" already exists", name);
		return NULL;
	}
	struct settings *settings = session_settings(session);
	struct prepared *prepared = NULL;
	if (!*name && session->transaction.state != TRANSACTION_FAILED)
		prepared = take_recent(session, settings, text, length, declared);
	if (!prepared)
		prepared = build(session, settings, text, length, declared, err);
	settings_drop(settings);
	return prepared && add(session, prepared, name, err) ? prepared : NULL;
}

bool prepared_describe(struct session *session, struct prepared *prepared, struct arena *arena,
		       struct result_shape *out, struct error *err)
{
	const struct command *command = command_of(&prepared->request);
	prepared->described = true;
	*out = prepared->shape;
	return !command->describe ||
	       command->describe(session, arena, prepared->request.node, out, err);
}

bool prepared_bind(const struct prepared *prepared, struct portal *portal, struct error *err)
{
	portal->arguments.types = copy_types(&portal->arena, &prepared->params);
	if (!portal_bind(portal, &prepared->request, err))
		return false;
	portal->described = prepared->described;
	return !prepared->described || !prepared->shape.has_rows ||
	       check_same_columns(&prepared->shape.columns, &portal->shape.columns, err);
}
