/*
 * gateway/session/routine.c: CREATE FUNCTION and DROP FUNCTION.  As with views, a change is stored
 * at once, and a rollback stores its opposite.
 */
#include <unistd.h>

#include "catalog/views.h"
#include "core/data_folder.h"
#include "gateway/python/python.h"
#include "gateway/session/view.h"
#include "planner/parse/tree.h"

#define MODE(name) PG_QUERY__FUNCTION_PARAMETER_MODE__FUNC_PARAM_##name

/* All of it lies in the arena of the transaction's log. */
struct routine_change {
	struct stored_routine_list dropped;
	struct stored_routine_list added;
};

static struct arena *log_arena(struct portal *portal)
{
	return &portal->session->transaction.undo.arena;
}

static bool undo_change(struct session *session, const void *change, struct error *err)
{
	const struct routine_change *made = change;
	return routines_change(session->gateway->routines, &made->added, &made->dropped, err);
}

static bool store_change(struct portal *portal, const struct routine_change *change,
			 struct error *err)
{
	struct session *session = portal->session;
	if (!routines_change(session->gateway->routines, &change->dropped, &change->added, err))
		return false;
	undo_log_add(&session->transaction.undo,
		     (struct undo_step){ "functions", undo_change, change }, sizeof(*change));
	return true;
}

static bool check_allowed(struct portal *portal, struct error *err)
{
	if (session_rights(portal->session)) {
		rights_deny("language", "python", err);
		return error_hint(err, "Only an administrator can create or drop functions.");
	}
	return python_check_enabled(portal->session, err) && command_check_writable(portal, err);
}

static bool refuse(const char *what, struct error *err)
{
	return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED, "%s is not supported in a function",
			 what);
}

static bool read_name(struct portal *portal, PgQuery__Node **parts, size_t count,
		      struct stored_routine *routine, struct error *err)
{
	const char *texts[3];
	if (!node_name_parts(&(PgQuery__List){ .n_items = count, .items = parts }, texts, err))
		return false;
	routine->name = arena_strdup(log_arena(portal), texts[2]);
	if (is_own_schema(texts[0], texts[1]))
		return true;
	error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED, "functions cannot be in schema \"%s\"",
		  texts[1]);
	return error_hint(err,
			  "Leave the schema out: FerryQL keeps its functions in " DEFAULT_DATABASE
			  "." DEFAULT_SCHEMA ".");
}

/* As in PostgreSQL, a length or a precision is dropped. */
static bool read_type(struct portal *portal, const PgQuery__TypeName *name, uint8_t *out,
		      struct error *err)
{
	struct type type;
	if (name->setof)
		return refuse("returning a set", err);
	if (!bind_type_name(&portal->arena, name, &type, err))
		return false;
	*out = type.id;
	return python_takes_type(type) ||
	       refuse(arena_printf(&portal->arena, "type %s", type_format(&portal->arena, type)),
		      err);
}

static bool check_argument_count(size_t count, struct error *err)
{
	return count <= FUNCTION_MAX_ARGS ||
	       error_set(err, SQLSTATE_TOO_MANY_ARGUMENTS,
			 "functions cannot have more than %d arguments", FUNCTION_MAX_ARGS);
}

static bool read_parameter(struct portal *portal, const PgQuery__FunctionParameter *parameter,
			   size_t position, struct stored_routine *routine, struct error *err)
{
	if (parameter->mode != MODE(IN) && parameter->mode != MODE(DEFAULT))
		return refuse("OUT, VARIADIC or RETURNS TABLE", err);
	if (parameter->defexpr)
		return refuse("a default for an argument", err);
	for (size_t i = 0; *parameter->name && i < position; i++)
		if (!strcmp(routine->arg_names[i], parameter->name))
			return error_set(err, SQLSTATE_INVALID_FUNCTION_DEFINITION,
					 "parameter name \"%s\" used more than once",
					 parameter->name);
	routine->arg_names[position] = arena_strdup(log_arena(portal), parameter->name);
	return read_type(portal, parameter->arg_type, &routine->function.args[position], err);
}

static const PgQuery__Node *find_option(const PgQuery__CreateFunctionStmt *node, const char *name)
{
	for (size_t i = 0; i < node->n_options; i++)
		if (!strcmp(node->options[i]->def_elem->defname, name))
			return node->options[i]->def_elem->arg;
	return NULL;
}

/* PARALLEL, COST, LEAKPROOF and SECURITY change nothing for a function that reads no table. */
static bool check_options(const PgQuery__CreateFunctionStmt *node, struct error *err)
{
	static const char *const refused[][2] = { { "set", "SET" },
						  { "window", "WINDOW" },
						  { "transform", "TRANSFORM" },
						  { "support", "SUPPORT" } };
	for (size_t i = 0; i < ARRAY_SIZE(refused); i++)
		if (find_option(node, refused[i][0]))
			return refuse(refused[i][1], err);
	for (size_t i = 0; i < node->n_options; i++) {
		const PgQuery__DefElem *option = node->options[i]->def_elem;
		if (find_option(node, option->defname) != option->arg)
			return error_at(err, SQLSTATE_SYNTAX_ERROR, option->location,
					"conflicting or redundant options");
	}
	return true;
}

static bool check_language(const PgQuery__CreateFunctionStmt *node, struct error *err)
{
	const PgQuery__Node *option = find_option(node, "language");
	const char *language = option ? option->string->sval : "sql";
	if (!option && !node->sql_body)
		return error_set(err, SQLSTATE_INVALID_FUNCTION_DEFINITION,
				 "no language specified");
	if (!strcmp(language, "python") || !strcmp(language, "plpython3u"))
		return true;
	error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED, "language \"%s\" is not supported",
		  language);
	return error_hint(err, "Write the function with LANGUAGE python.");
}

static bool read_definition(struct portal *portal, const PgQuery__CreateFunctionStmt *node,
			    struct stored_routine *routine, struct error *err)
{
	const PgQuery__Node *body = find_option(node, "as"), *strict = find_option(node, "strict"),
			    *volatility = find_option(node, "volatility");
	if (!read_name(portal, node->funcname, node->n_funcname, routine, err) ||
	    !check_options(node, err) || !check_argument_count(node->n_parameters, err))
		return false;
	for (size_t i = 0; i < node->n_parameters; i++)
		if (!read_parameter(portal, node->parameters[i]->function_parameter, i, routine,
				    err))
			return false;
	if (!node->return_type)
		return error_set(err, SQLSTATE_INVALID_FUNCTION_DEFINITION,
				 "function result type must be specified");
	if (!body || body->list->n_items != 1 || node->sql_body)
		return error_set(err, SQLSTATE_INVALID_FUNCTION_DEFINITION,
				 "a Python function needs one body, as in AS $$ return 1 $$");
	routine->body = arena_strdup(log_arena(portal), body->list->items[0]->string->sval);
	routine->strict = strict && strict->boolean->boolval;
	routine->volatility = volatility ? *volatility->string->sval : VOLATILITY_VOLATILE;
	return read_type(portal, node->return_type, &routine->function.result, err);
}

/* Lists those with the name of `wanted`, and if `exact` with the types of its arguments. */
static bool find_routines(struct portal *portal, const struct stored_routine *wanted, bool exact,
			  struct stored_routine_list *out, struct error *err)
{
	struct stored_routine_list named = { 0 };
	if (!routines_read(portal->session->gateway->routines, log_arena(portal), wanted->name,
			   &named, err))
		return false;
	LIST_EACH(routine, &named)
		if (!exact ||
		    !memcmp((*routine)->function.args, wanted->function.args, FUNCTION_MAX_ARGS))
			LIST_PUSH(log_arena(portal), out, *routine);
	return true;
}

/* Views and prepared statements rely on the result's type and the parameters' names. */
static bool check_replacement(struct portal *portal, const struct stored_routine *old,
			      const struct stored_routine *new, struct error *err)
{
	if (!portal->request.node->create_function_stmt->replace)
		return error_set(err, SQLSTATE_DUPLICATE_FUNCTION,
				 "function \"%s\" already exists with same argument types",
				 new->name);
	int count = function_arg_count(&old->function), same = 0;
	while (same < count &&
	       (!*old->arg_names[same] || !strcmp(old->arg_names[same], new->arg_names[same])))
		same++;
	if (old->function.result != new->function.result)
		error_set(err, SQLSTATE_INVALID_FUNCTION_DEFINITION,
			  "cannot change return type of existing function");
	else if (same < count)
		error_set(err, SQLSTATE_INVALID_FUNCTION_DEFINITION,
			  "cannot change name of input parameter \"%s\"", old->arg_names[same]);
	else
		return true;
	return error_hint(err, "Use DROP FUNCTION %s first.",
			  stored_routine_signature(&portal->arena, old));
}

static bool add_routine(struct portal *portal, struct stored_routine *routine, struct error *err)
{
	struct routine_change change = { 0 };
	LIST_PUSH(log_arena(portal), &change.added, routine);
	if (!find_routines(portal, routine, true, &change.dropped, err))
		return false;
	LIST_EACH(old, &change.dropped) {
		if (!check_replacement(portal, *old, routine, err))
			return false;
		routine->id = (*old)->id;
	}
	return store_change(portal, &change, err);
}

bool run_create_function(struct portal *portal, struct error *err)
{
	const PgQuery__CreateFunctionStmt *node = portal->request.node->create_function_stmt;
	struct stored_routine *routine = ARENA_NEW(log_arena(portal), struct stored_routine);
	if (node->is_procedure)
		return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
				 "CREATE PROCEDURE is not supported");
	if (!check_language(node, err) || !check_allowed(portal, err) ||
	    !read_definition(portal, node, routine, err) ||
	    !python_check_body(&portal->arena, &portal->env, routine, err))
		return false;
	int folder = data_folder_lock(portal->session->gateway->config.data, err);
	if (folder < 0)
		return false;
	bool added = add_routine(portal, routine, err);
	close(folder);
	return added;
}

static bool has_id(const struct stored_routine_list *routines, int64_t id)
{
	LIST_EACH(routine, routines)
		if ((*routine)->id == id)
			return true;
	return false;
}

static bool list_dropped(struct portal *portal, const PgQuery__ObjectWithArgs *object,
			 struct stored_routine_list *dropped, struct error *err)
{
	struct stored_routine wanted = { 0 };
	struct stored_routine_list found = { 0 };
	if (!read_name(portal, object->objname, object->n_objname, &wanted, err) ||
	    !check_argument_count(object->n_objargs, err))
		return false;
	for (size_t i = 0; i < object->n_objargs; i++)
		if (!read_type(portal, object->objargs[i]->type_name, &wanted.function.args[i],
			       err))
			return false;
	if (!find_routines(portal, &wanted, !object->args_unspecified, &found, err))
		return false;
	if (!found.count) {
		error_set(err, SQLSTATE_UNDEFINED_FUNCTION, "function %s does not exist",
			  stored_routine_signature(&portal->arena, &wanted));
		return command_skip_if(portal, portal->request.node->drop_stmt->missing_ok, err);
	}
	if (found.count > 1) {
		error_set(err, SQLSTATE_AMBIGUOUS_FUNCTION, "function name \"%s\" is not unique",
			  wanted.name);
		return error_hint(err, "Give the types of its arguments.");
	}
	if (!has_id(dropped, found.items[0]->id))
		LIST_PUSH(log_arena(portal), dropped, found.items[0]);
	return true;
}

struct name_search {
	const char *name;
	bool found;
};

static void look_for_call(const ProtobufCMessage *message, void *context)
{
	struct name_search *search = context;
	const PgQuery__FuncCall *call = (const void *)message;
	if (message->descriptor == &pg_query__func_call__descriptor)
		search->found |= !strcmp(nodes_last_name(NODES(call, funcname)), search->name);
}

static bool names_function(struct arena *arena, const char *query, const char *name)
{
	struct name_search search = { name };
	struct statement_list parsed;
	struct error ignored;
	if (parse_sql(arena, query, strlen(query), &parsed, &ignored) && parsed.count)
		tree_each_message(&parsed.items->node->base, look_for_call, &search);
	return search.found;
}

/* A view that cannot be bound now, as when its source is down, calls all that it names. */
static bool view_calls(struct portal *portal, const struct table *view,
		       const struct stored_routine *routine)
{
	struct bound_query bound;
	if (!names_function(&portal->arena, view->view->query, routine->name))
		return false;
	if (!view_try_binding(portal, view, &bound))
		return true;
	LIST_EACH(called, &bound.routines)
		if (stored_routine_of(*called)->id == routine->id)
			return true;
	return false;
}

static bool drop_callers(struct portal *portal, const struct stored_routine *routine,
			 struct error *err)
{
	struct table_list views, callers = { 0 };
	if (!views_of_both_kinds(portal, log_arena(portal), &views, err))
		return false;
	LIST_EACH(view, &views)
		if (view_calls(portal, *view, routine))
			LIST_PUSH(&portal->arena, &callers, *view);
	if (!callers.count || CASCADES(portal->request.node->drop_stmt))
		return views_drop_cascading(portal, &callers, err);
	error_set(err, SQLSTATE_DEPENDENT_OBJECTS_STILL_EXIST,
		  "cannot drop function %s because other objects depend on it",
		  stored_routine_signature(&portal->arena, routine));
	return error_hint(err, "Drop %s %s first, or use DROP ... CASCADE.",
			  view_kind_name(callers.items[0]), callers.items[0]->name);
}

bool run_drop_function(struct portal *portal, struct error *err)
{
	const PgQuery__DropStmt *node = portal->request.node->drop_stmt;
	struct routine_change change = { 0 };
	if (!check_allowed(portal, err))
		return false;
	for (size_t i = 0; i < node->n_objects; i++)
		if (!list_dropped(portal, node->objects[i]->object_with_args, &change.dropped, err))
			return false;
	LIST_EACH(routine, &change.dropped)
		if (!drop_callers(portal, *routine, err))
			return false;
	return store_change(portal, &change, err);
}
