/* gateway/session/explain.c: the EXPLAIN statement.  The planner does the printing. */
#include "planner/explain/explain.h"

#include <ctype.h>

#include "catalog/rollup.h"
#include "gateway/session/command.h"
#include "gateway/session/prepared.h"

struct explain_request {
	bool analyze;
	struct explain_options options;
};

static bool read_format(struct arena *arena, const PgQuery__DefElem *option, bool *json,
			struct error *err)
{
	const char *format = node_text(arena, option->arg);
	if (!format)
		format = "";
	*json = strcmp(format, "json") == 0;
	if (*json || strcmp(format, "text") == 0)
		return true;
	bool known = strcmp(format, "xml") == 0 || strcmp(format, "yaml") == 0;
	error_at(err, known ? SQLSTATE_FEATURE_NOT_SUPPORTED : SQLSTATE_INVALID_PARAMETER_VALUE,
		 option->location, "unrecognized value for EXPLAIN option \"format\": \"%s\"",
		 format);
	return error_hint(err, "The formats are TEXT and JSON.");
}

static bool read_option(struct arena *arena, const PgQuery__DefElem *option,
			struct explain_request *out, struct error *err)
{
	bool unused;
	const struct {
		const char *name;
		bool *value;
	} switches[] = {
		{ "analyze", &out->analyze },
		{ "verbose", &out->options.verbose },
		{ "costs", &out->options.costs },
		{ "buffers", &unused },
		{ "settings", &unused },
		{ "summary", &unused },
		{ "timing", &unused },
		{ "wal", &unused },
	};
	if (strcmp(option->defname, "format") == 0)
		return read_format(arena, option, &out->options.json, err);
	for (size_t i = 0; i < ARRAY_SIZE(switches); i++)
		if (strcmp(option->defname, switches[i].name) == 0)
			return option_boolean(arena, option, switches[i].value, err);
	return error_at(err, SQLSTATE_SYNTAX_ERROR, option->location,
			"unrecognized EXPLAIN option \"%s\"", option->defname);
}

static bool read_options(struct arena *arena, const PgQuery__ExplainStmt *node,
			 struct explain_request *out, struct error *err)
{
	*out = (struct explain_request){ .options.costs = true };
	for (size_t i = 0; i < node->n_options; i++)
		if (!read_option(arena, node->options[i]->def_elem, out, err))
			return false;
	return true;
}

bool describe_explain(struct session *session, struct arena *arena, const PgQuery__Node *node,
		      struct result_shape *out, struct error *err)
{
	struct explain_request request;
	if (!read_options(arena, node->explain_stmt, &request, err))
		return false;
	shape_add_text(arena, out, "QUERY PLAN");
	if (request.options.json)
		out->columns.items[0].type = type_of(TYPE_JSON);
	return true;
}

static bool may_read(const struct rights *rights, const struct plan *read)
{
	const struct table *table = read->table.table;
	bool allowed = rights_read_some(rights, table);
	for (int i = 0; allowed && i < read->columns.count; i++) {
		const char *column = table_column_origin(table, read->table.positions.items[i]);
		allowed = !column || rights_cover_table(rights, table, column);
	}
	return allowed;
}

/* A view may read what its user may not, and a plan shows names, conditions and counts. */
static bool check_plan_rights(struct portal *portal, struct error *err)
{
	struct plan_list reads = portal_table_reads(portal);
	LIST_EACH(read, &reads)
		if (!may_read(session_rights(portal->session), *read))
			return error_set(err, SQLSTATE_INSUFFICIENT_PRIVILEGE,
					 "permission denied to explain the tables behind a view");
	return true;
}

static bool run_to_end(struct portal *portal, struct error *err)
{
	if (!portal_execute(portal, true, err))
		return false;
	struct batch batch;
	do {
		if (!execution_next(portal->execution, &batch, err))
			return false;
	} while (batch.count);
	return true;
}

/* The statement to explain.  For a prepared write, the portal takes its arguments. */
static bool find_subject(struct portal *portal, struct request *out, struct error *err)
{
	*out = portal->request;
	out->node = out->node->explain_stmt->query;
	if (!NODE_IS(out->node, EXECUTE_STMT))
		return true;
	const struct prepared *prepared = execute_prepared(portal, out->node->execute_stmt, err);
	if (prepared && command_of(&prepared->request)->run == run_rows)
		*out = prepared->request;
	return prepared;
}

static bool plan_explained(struct portal *portal, const struct request *subject, bool analyze,
			   struct error *err)
{
	if (command_of(subject)->run != run_rows)
		return plan_subject(portal, subject->node, err);
	return (analyze ? write_plan_rows : portal_plan)(portal, subject, err);
}

/* Leaves the execution in the portal, unless a write turns out to need none. */
static bool analyze(struct portal *portal, const struct request *subject, struct error *err)
{
	const struct command *command = command_of(subject);
	if (command->run != run_rows && command->run != run_table_as)
		return run_to_end(portal, err);
	portal->profiles = true;
	portal->tag = command->tag;
	bool ok = (command->run == run_rows ? write_rows : write_table_as)(portal, subject, err);
	portal->tag = portal->command->tag;
	return ok;
}

static struct string_list explain_lines(struct portal *portal,
					const struct explain_options *options)
{
	struct arena *arena = &portal->arena;
	struct string_list lines = { 0 };
	struct string_list plan = explain_query(arena, portal->query, &portal->env, options);
	const struct write_target *target = &portal->query->target;
	if (!target->table || options->json)
		return plan;
	const struct table *table = target->table;
	char *title = arena_printf(arena, "%s on %s.%s.%s", command_of(&portal->planned)->tag,
				   table->catalog->name, table->schema, table->name);
	for (char *c = title + 1; *c != ' '; c++)
		*c = (char)tolower(*c);
	LIST_PUSH(arena, &lines, title);
	LIST_EACH(line, &plan)
		LIST_PUSH(arena, &lines, arena_printf(arena, "  %s", *line));
	return lines;
}

bool run_explain(struct portal *portal, struct error *err)
{
	struct explain_request request;
	struct request subject;
	int64_t start = clock_now();
	if (!read_options(&portal->arena, portal->request.node->explain_stmt, &request, err) ||
	    !find_subject(portal, &subject, err))
		return false;
	if (request.analyze && command_of(&subject)->run == run_create_materialized)
		return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
				 "EXPLAIN ANALYZE cannot create a materialized view");
	if (!plan_explained(portal, &subject, request.analyze, err) ||
	    !check_plan_rights(portal, err))
		return false;
	if (request.analyze) {
		int64_t planned = clock_now();
		if (!analyze(portal, &subject, err))
			return false;
		request.options.planning_time = planned - start;
		request.options.execution_time = clock_now() - planned;
		if (portal->execution)
			request.options.profile = execution_profile(portal->execution);
	}
	struct string_list lines = explain_lines(portal, &request.options);
	portal_stop(portal);
	portal_store_texts(portal, &lines);
	return true;
}
