/* gateway/session/command.c: the table of statements, and what their code shares. */
#include "gateway/session/command.h"

#include <ctype.h>

#include "gateway/session/prepared.h"
#include "gateway/session/write/temporary.h"

static bool bind_select(struct portal *portal, struct error *err)
{
	if (!portal_plan(portal, &portal->request, err))
		return false;
	portal->shape = (struct result_shape){ true, portal->query->columns };
	return true;
}

static bool run_nothing(struct portal *portal, struct error *err)
{
	return true;
}

static bool run_discard(struct portal *portal, struct error *err)
{
	static const char *const tags[] = {
		[PG_QUERY__DISCARD_MODE__DISCARD_ALL] = "DISCARD ALL",
		[PG_QUERY__DISCARD_MODE__DISCARD_PLANS] = "DISCARD PLANS",
		[PG_QUERY__DISCARD_MODE__DISCARD_SEQUENCES] = "DISCARD SEQUENCES",
		[PG_QUERY__DISCARD_MODE__DISCARD_TEMP] = "DISCARD TEMP",
	};
	PgQuery__DiscardMode target = portal->request.node->discard_stmt->target;
	portal->tag = tags[target];
	if (target == PG_QUERY__DISCARD_MODE__DISCARD_TEMP)
		return temporary_discard(portal, err);
	if (target != PG_QUERY__DISCARD_MODE__DISCARD_ALL)
		return true;
	if (transaction_is_block(portal))
		return error_set(err, SQLSTATE_ACTIVE_TRANSACTION,
				 "DISCARD ALL cannot run inside a transaction block");
	portal_close_all(portal->session);
	prepared_forget_all(portal->session);
	session_reset_all(portal->session);
	return temporary_discard(portal, err);
}

/* The node's name in the grammar: create_role_stmt gives CREATE ROLE. */
static void name_statement(const PgQuery__Node *node, char *out, size_t size)
{
	const char *name =
		protobuf_c_message_descriptor_get_field(node->base.descriptor, node->node_case)
			->name;
	size_t length = MIN(strlen(name) - strlen("_stmt"), size - 1);
	for (size_t i = 0; i < length; i++)
		out[i] = (char)(name[i] == '_' ? ' ' : toupper(name[i]));
	out[length] = '\0';
}

bool refuse_statement(const PgQuery__Node *node, struct error *err)
{
	char name[64];
	name_statement(node, name, sizeof(name));
	bool analyzes = NODE_IS(node, VACUUM_STMT) && !node->vacuum_stmt->is_vacuumcmd;
	return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED, "%s is not supported",
			 analyzes ? "ANALYZE" : name);
}

static bool run_refused(struct portal *portal, struct error *err)
{
	return refuse_statement(portal->request.node, err);
}

static const struct command commands[] = {
	{ NODE_KIND(SELECT_STMT), "SELECT", portal_stream, NULL, bind_select, true },
	{ NODE_KIND(TRANSACTION_STMT), "BEGIN", run_transaction, .keeps_writer = true },
	{ NODE_KIND(VARIABLE_SET_STMT), "SET", run_set },
	{ NODE_KIND(VARIABLE_SHOW_STMT), "SHOW", run_show, describe_show },
	{ NODE_KIND(EXPLAIN_STMT), "EXPLAIN", run_explain, describe_explain },
	{ NODE_KIND(PREPARE_STMT), "PREPARE", run_prepare },
	{ NODE_KIND(EXECUTE_STMT), "SELECT", portal_stream, describe_execute, bind_execute, true },
	{ NODE_KIND(DEALLOCATE_STMT), "DEALLOCATE", run_deallocate },
	{ NODE_KIND(DECLARE_CURSOR_STMT), "DECLARE CURSOR", run_declare },
	{ NODE_KIND(FETCH_STMT), "FETCH", run_fetch, describe_fetch, bind_fetch, true },
	{ NODE_KIND(CLOSE_PORTAL_STMT), "CLOSE CURSOR", run_close },
	{ NODE_KIND(COPY_STMT), "COPY", portal_stream, NULL, bind_copy, true },
	{ NODE_KIND(VIEW_STMT), "CREATE VIEW", run_create_view },
	{ NODE_KIND(DROP_STMT), "DROP VIEW", run_drop_view, .variant = OBJECT(VIEW) },
	{ NODE_KIND(CREATE_TABLE_AS_STMT), "CREATE MATERIALIZED VIEW", run_create_materialized,
	  .variant = OBJECT(MATVIEW) },
	{ NODE_KIND(REFRESH_MAT_VIEW_STMT), "REFRESH MATERIALIZED VIEW", run_refresh },
	{ NODE_KIND(ALTER_TABLE_STMT), "ALTER MATERIALIZED VIEW", run_alter_materialized,
	  .variant = OBJECT(MATVIEW) },
	{ NODE_KIND(DROP_STMT), "DROP MATERIALIZED VIEW", run_drop_view,
	  .variant = OBJECT(MATVIEW) },
	{ NODE_KIND(DROP_STMT), "DROP INDEX", run_drop_index, .variant = OBJECT(INDEX) },
	{ NODE_KIND(INSERT_STMT), "INSERT", run_rows, .keeps_writer = true },
	{ NODE_KIND(COPY_STMT), "COPY FROM", run_copy_from, .variant = true },
	{ NODE_KIND(DELETE_STMT), "DELETE", run_rows },
	{ NODE_KIND(UPDATE_STMT), "UPDATE", run_rows },
	{ NODE_KIND(MERGE_STMT), "MERGE", run_merge },
	{ NODE_KIND(TRUNCATE_STMT), "TRUNCATE TABLE", run_truncate },
	{ NODE_KIND(CREATE_STMT), "CREATE TABLE", run_create_table },
	{ NODE_KIND(CREATE_TABLE_AS_STMT), "CREATE TABLE AS", run_table_as,
	  .variant = OBJECT(TABLE) },
	{ NODE_KIND(SELECT_STMT), "SELECT INTO", run_table_as, .variant = true },
	{ NODE_KIND(ALTER_TABLE_STMT), "ALTER TABLE", run_alter_table, .variant = OBJECT(TABLE) },
	{ NODE_KIND(RENAME_STMT), "ALTER TABLE", run_rename, .variant = OBJECT(TABLE) },
	{ NODE_KIND(DROP_STMT), "DROP TABLE", run_drop_table, .variant = OBJECT(TABLE) },
	{ NODE_KIND(VACUUM_STMT), "VACUUM", run_vacuum },
	{ NODE_KIND(CREATE_SCHEMA_STMT), "CREATE SCHEMA", run_create_schema },
	{ NODE_KIND(DROP_STMT), "DROP SCHEMA", run_drop_schema, .variant = OBJECT(SCHEMA) },
	{ NODE_KIND(CREATE_FUNCTION_STMT), "CREATE FUNCTION", run_create_function },
	{ NODE_KIND(DROP_STMT), "DROP FUNCTION", run_drop_function, .variant = OBJECT(FUNCTION) },
	{ NODE_KIND(INDEX_STMT), "CREATE INDEX", run_create_index },
	{ NODE_KIND(REINDEX_STMT), "REINDEX", run_reindex },
	{ NODE_KIND(DISCARD_STMT), "DISCARD", run_discard },
	{ NODE_KIND(UNLISTEN_STMT), "UNLISTEN", run_nothing },
};

/* Tells apart the statements that share a kind of node. */
static int variant_of(const PgQuery__Node *node)
{
	switch (node->node_case) {
	case NODE_KIND(SELECT_STMT):
		return select_into(node->select_stmt) != NULL;
	case NODE_KIND(COPY_STMT):
		return node->copy_stmt->is_from;
	case NODE_KIND(DROP_STMT):
		return (int)node->drop_stmt->remove_type;
	case NODE_KIND(CREATE_TABLE_AS_STMT):
		return (int)node->create_table_as_stmt->objtype;
	case NODE_KIND(ALTER_TABLE_STMT):
		return (int)node->alter_table_stmt->objtype;
	case NODE_KIND(RENAME_STMT):
		return (int)(node->rename_stmt->rename_type == OBJECT(COLUMN)
				     ? node->rename_stmt->relation_type
				     : node->rename_stmt->rename_type);
	default:
		return 0;
	}
}

const struct command *command_of(const struct request *request)
{
	static const struct command empty = { .tag = "", .run = run_nothing };
	static const struct command refused = { .run = run_refused, .bind = run_refused };
	const struct script *script = request->script;
	if (!request->node)
		return script->parsed && !script->statements.count ? &empty : &commands[0];
	int variant = variant_of(request->node);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (commands[i].node == request->node->node_case && commands[i].variant == variant)
			return &commands[i];
	return &refused;
}

bool command_check(const struct session *session, const struct request *request, struct error *err)
{
	if (request->node ? ends_failed_block(request->node) : !*command_of(request)->tag)
		return true;
	return transaction_check(session, err);
}

bool command_check_writable(const struct portal *portal, struct error *err)
{
	return !settings_number(portal->settings, SETTING_READ_ONLY) ||
	       error_set(err, SQLSTATE_READ_ONLY_TRANSACTION,
			 "cannot execute %s in a read-only transaction", portal->tag);
}

bool command_skip_if(const struct portal *portal, bool skips, struct error *err)
{
	bool exists = strstr(err->message, "already exists");
	if (skips)
		session_notice(portal->session, NOTICE_LEVEL_NOTICE,
			       exists ? err->sqlstate : SQLSTATE_SUCCESS, "%s, skipping",
			       err->message);
	return skips;
}

bool command_name_is_taken(const struct portal *portal, struct object_name holder, const char *name,
			   bool shown, bool may_exist, struct error *err)
{
	if (!shown)
		return holder.schema ? rights_deny("schema", holder.schema, err)
				     : rights_deny("catalog", holder.catalog, err);
	error_set(err, SQLSTATE_DUPLICATE_TABLE, "relation \"%s\" already exists", name);
	return command_skip_if(portal, may_exist, err);
}

bool command_is_query(const struct request *request)
{
	return command_of(request) == &commands[0];
}

const PgQuery__Node *command_query(const PgQuery__Node *node)
{
	if (NODE_IS(node, EXPLAIN_STMT))
		node = node->explain_stmt->query;
	if (NODE_IS(node, DECLARE_CURSOR_STMT))
		node = node->declare_cursor_stmt->query;
	if (NODE_IS(node, CREATE_TABLE_AS_STMT))
		node = node->create_table_as_stmt->query;
	bool is_bound = NODE_IS(node, SELECT_STMT) || NODE_IS(node, INSERT_STMT) ||
			NODE_IS(node, DELETE_STMT) || NODE_IS(node, UPDATE_STMT);
	return is_bound ? node : NULL;
}
