/* gateway/session/command.c: the table of statements, and what their code shares. */
#include "gateway/session/command.h"

#include <ctype.h>

#include "connectors/system/system.h"
#include "gateway/session/prepared.h"
#include "gateway/session/write/temporary.h"
#include "planner/token.h"

#define OBJECT(name) PG_QUERY__OBJECT_TYPE__OBJECT_##name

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
	bool analyzes = node->node_case == NODE(VACUUM_STMT) && !node->vacuum_stmt->is_vacuumcmd;
	return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED, "%s is not supported",
			 analyzes ? "ANALYZE" : name);
}

static bool run_refused(struct portal *portal, struct error *err)
{
	return refuse_statement(portal->request.node, err);
}

static const struct command commands[] = {
	{ NODE(SELECT_STMT), "SELECT", portal_stream, NULL, bind_select, true },
	{ NODE(TRANSACTION_STMT), "BEGIN", run_transaction, .keeps_writer = true },
	{ NODE(VARIABLE_SET_STMT), "SET", run_set },
	{ NODE(VARIABLE_SHOW_STMT), "SHOW", run_show, describe_show },
	{ NODE(EXPLAIN_STMT), "EXPLAIN", run_explain, describe_explain },
	{ NODE(PREPARE_STMT), "PREPARE", run_prepare },
	{ NODE(EXECUTE_STMT), "SELECT", portal_stream, describe_execute, bind_execute, true },
	{ NODE(DEALLOCATE_STMT), "DEALLOCATE", run_deallocate },
	{ NODE(DECLARE_CURSOR_STMT), "DECLARE CURSOR", run_declare },
	{ NODE(FETCH_STMT), "FETCH", run_fetch, describe_fetch, bind_fetch, true },
	{ NODE(CLOSE_PORTAL_STMT), "CLOSE CURSOR", run_close },
	{ NODE(COPY_STMT), "COPY", portal_stream, NULL, bind_copy, true },
	{ NODE(VIEW_STMT), "CREATE VIEW", run_create_view },
	{ NODE(DROP_STMT), "DROP VIEW", run_drop_view, .variant = OBJECT(VIEW) },
	{ NODE(CREATE_TABLE_AS_STMT), "CREATE MATERIALIZED VIEW", run_create_materialized,
	  .variant = OBJECT(MATVIEW) },
	{ NODE(REFRESH_MAT_VIEW_STMT), "REFRESH MATERIALIZED VIEW", run_refresh },
	{ NODE(ALTER_TABLE_STMT), "ALTER MATERIALIZED VIEW", run_alter_materialized,
	  .variant = OBJECT(MATVIEW) },
	{ NODE(DROP_STMT), "DROP MATERIALIZED VIEW", run_drop_view, .variant = OBJECT(MATVIEW) },
	{ NODE(DROP_STMT), "DROP INDEX", run_drop_index, .variant = OBJECT(INDEX) },
	{ NODE(INSERT_STMT), "INSERT", run_rows, .keeps_writer = true },
	{ NODE(COPY_STMT), "COPY FROM", run_copy_from, .variant = true },
	{ NODE(DELETE_STMT), "DELETE", run_rows },
	{ NODE(UPDATE_STMT), "UPDATE", run_rows },
	{ NODE(MERGE_STMT), "MERGE", run_merge },
	{ NODE(TRUNCATE_STMT), "TRUNCATE TABLE", run_truncate },
	{ NODE(CREATE_STMT), "CREATE TABLE", run_create_table },
	{ NODE(CREATE_TABLE_AS_STMT), "CREATE TABLE AS", run_table_as, .variant = OBJECT(TABLE) },
	{ NODE(SELECT_STMT), "SELECT INTO", run_table_as, .variant = true },
	{ NODE(ALTER_TABLE_STMT), "ALTER TABLE", run_alter_table, .variant = OBJECT(TABLE) },
	{ NODE(RENAME_STMT), "ALTER TABLE", run_rename, .variant = OBJECT(TABLE) },
	{ NODE(DROP_STMT), "DROP TABLE", run_drop_table, .variant = OBJECT(TABLE) },
	{ NODE(VACUUM_STMT), "VACUUM", run_vacuum },
	{ NODE(CREATE_SCHEMA_STMT), "CREATE SCHEMA", run_create_schema },
	{ NODE(DROP_STMT), "DROP SCHEMA", run_drop_schema, .variant = OBJECT(SCHEMA) },
	{ NODE(CREATE_FUNCTION_STMT), "CREATE FUNCTION", run_create_function },
	{ NODE(DROP_STMT), "DROP FUNCTION", run_drop_function, .variant = OBJECT(FUNCTION) },
	{ NODE(INDEX_STMT), "CREATE INDEX", run_create_index },
	{ NODE(REINDEX_STMT), "REINDEX", run_reindex },
	{ NODE(DISCARD_STMT), "DISCARD", run_discard },
	{ NODE(UNLISTEN_STMT), "UNLISTEN", run_nothing },
};

/* Tells apart the statements that share a kind of node. */
static int variant_of(const PgQuery__Node *node)
{
	switch (node->node_case) {
	case NODE(SELECT_STMT):
		return select_into(node->select_stmt) != NULL;
	case NODE(COPY_STMT):
		return node->copy_stmt->is_from;
	case NODE(DROP_STMT):
		return (int)node->drop_stmt->remove_type;
	case NODE(CREATE_TABLE_AS_STMT):
		return (int)node->create_table_as_stmt->objtype;
	case NODE(ALTER_TABLE_STMT):
		return (int)node->alter_table_stmt->objtype;
	case NODE(RENAME_STMT):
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
	if (node->node_case == NODE(EXPLAIN_STMT))
		node = node->explain_stmt->query;
	if (node->node_case == NODE(DECLARE_CURSOR_STMT))
		node = node->declare_cursor_stmt->query;
	if (node->node_case == NODE(CREATE_TABLE_AS_STMT))
		node = node->create_table_as_stmt->query;
	bool is_bound =
		node->node_case == NODE(SELECT_STMT) || node->node_case == NODE(INSERT_STMT) ||
		node->node_case == NODE(DELETE_STMT) || node->node_case == NODE(UPDATE_STMT);
	return is_bound ? node : NULL;
}

bool check_same_columns(const struct result_column_list *old, const struct result_column_list *new,
			struct error *err)
{
	bool same = old->count == new->count;
	for (int i = 0; same && i < old->count; i++)
		same = old->items[i].type.id ==
		       new->items[i].type.id &&strcmp(old->items[i].name, new->items[i].name) == 0;
	if (same)
		return true;
	error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED, "cached plan must not change result type");
	return error_hint(err, "A table has changed. Prepare the statement again.");
}

uint32_t shape_table_oid(const struct result_shape *shape, int column)
{
	if (shape->table_oids)
		return shape->table_oids[column];
	const struct table *table = shape->columns.items[column].table;
	return table ? system_table_oid(table) : 0;
}

void shape_add_text(struct arena *arena, struct result_shape *shape, const char *name)
{
	shape->has_rows = true;
	LIST_PUSH(arena, &shape->columns, (struct result_column){ name, type_of(TYPE_TEXT) });
}

static const char *constant_text(struct arena *arena, const PgQuery__AConst *constant)
{
	switch (constant->val_case) {
	case PG_QUERY__A__CONST__VAL_IVAL:
		return arena_printf(arena, "%d", constant->ival->ival);
	case PG_QUERY__A__CONST__VAL_FVAL:
		return constant->fval->fval;
	case PG_QUERY__A__CONST__VAL_SVAL:
		return constant->sval->sval;
	default:
		return NULL;
	}
}

const char *node_text(struct arena *arena, const PgQuery__Node *node)
{
	switch (node ? node->node_case : PG_QUERY__NODE__NODE__NOT_SET) {
	case NODE(A_CONST):
		return constant_text(arena, node->a_const);
	case NODE(STRING):
		return node->string->sval;
	case NODE(INTEGER):
		return arena_printf(arena, "%d", node->integer->ival);
	case NODE(FLOAT):
		return node->float_->fval;
	case NODE(BOOLEAN):
		return node->boolean->boolval ? "true" : "false";
	default:
		return NULL;
	}
}

bool node_name_parts(const PgQuery__List *parts, const char *out[3], struct error *err)
{
	for (size_t i = 0; i < 3; i++)
		out[2 - i] = i < parts->n_items ? parts->items[parts->n_items - 1 - i]->string->sval
						: "";
	return parts->n_items <= 3 || error_set(err, SQLSTATE_SYNTAX_ERROR,
						"improper relation name (too many dotted names)");
}

/* The tree keeps no quotes for such a name, so they are looked for in the text. */
static struct identifier spelling_of(const struct statement *statement, const char *name)
{
	struct identifier part = { *name ? name : NULL };
	int end = statement->start + statement->length;
	for (struct token token = token_next(statement->text, end, statement->start);
	     token.kind != TOKEN_END;
	     token = token_next(statement->text, end, token.start + token.length))
		part.quoted |= token.kind == TOKEN_QUOTED_NAME &&
			       (size_t)token.length == strlen(name) + 2 &&
			       !strncmp(statement->text + token.start + 1, name, strlen(name));
	return part;
}

bool node_table_name(const struct portal *portal, const PgQuery__List *parts,
		     struct table_name *out, struct error *err)
{
	const struct statement *statement = portal->request.statement;
	const char *texts[3];
	if (!node_name_parts(parts, texts, err))
		return false;
	*out = (struct table_name){ spelling_of(statement, texts[0]),
				    spelling_of(statement, texts[1]),
				    spelling_of(statement, texts[2]) };
	return true;
}

bool option_boolean(struct arena *arena, const PgQuery__DefElem *option, bool *out,
		    struct error *err)
{
	const char *text = option->arg ? node_text(arena, option->arg) : "true";
	return (text && parse_boolean(text, out)) ||
	       error_at(err, SQLSTATE_SYNTAX_ERROR, option->location, "%s requires a Boolean value",
			option->defname);
}
