/* gateway/session/explain.c: the EXPLAIN statement.  The planner does the printing. */
#include "planner/explain.h"
#include "catalog/rollup.h"
#include "gateway/session/command.h"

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

static bool plan_subject(struct portal *portal, const PgQuery__Node *subject, struct error *err)
{
	if (subject->node_case == NODE(EXECUTE_STMT))
		return plan_execute(portal, subject->execute_stmt, err);
	struct request query = portal->request;
	query.node = command_query(subject);
	return query.node ? portal_plan(portal, &query, err) : refuse_statement(subject, err);
}

static bool may_read(const struct rights *rights, const struct plan *read)
{
	const struct table *table = read->table.table;
	bool allowed = rights_show_table(rights, table);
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

bool run_explain(struct portal *portal, struct error *err)
{
	const PgQuery__ExplainStmt *node = portal->request.node->explain_stmt;
	struct explain_request request;
	int64_t start = clock_now();
	if (!read_options(&portal->arena, node, &request, err) ||
	    !plan_subject(portal, node->query, err) || !check_plan_rights(portal, err))
		return false;
	if (request.analyze) {
		int64_t planned = clock_now();
		if (!run_to_end(portal, err))
			return false;
		request.options.planning_time = planned - start;
		request.options.execution_time = clock_now() - planned;
		request.options.profile = execution_profile(portal->execution);
	}
	struct string_list lines =
		explain_query(&portal->arena, portal->query, &portal->env, &request.options);
	portal_store_texts(portal, &lines);
	return true;
}
