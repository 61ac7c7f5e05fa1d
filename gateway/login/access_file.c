/*
 * gateway/login/access_file.c: reads the access file, which is a list of GRANT statements.  An
 * object's name has one part for a catalog, two for a schema and three for a table.
 */
#include "gateway/login/access.h"
#include "planner/bind/node.h"
#include "planner/parse.h"
#include "planner/token.h"

#define EVERYONE "public"

struct given_grant {
	const char *grantee;
	struct grant grant;
};

struct membership {
	const char *group;
	const char *member;
};

struct access_file {
	struct arena *arena;
	struct LIST(struct given_grant) grants;
	struct LIST(struct membership) memberships;
};

static const struct privilege {
	const char *name;
	enum right right;
} privileges[] = { { "select", RIGHT_SELECT },
		   { "execute", RIGHT_NATIVE },
		   { "create", RIGHT_CREATE },
		   { "insert", RIGHT_INSERT },
		   { "delete", RIGHT_DELETE } };

static bool mistake(const char *what, struct error *err)
{
	return error_set(err, SQLSTATE_CONFIG_FILE_ERROR, "%s", what);
}

static const char *grantee_of(const PgQuery__Node *node)
{
	bool everyone = node->role_spec->roletype == PG_QUERY__ROLE_SPEC_TYPE__ROLESPEC_PUBLIC;
	return everyone ? EVERYONE : node->role_spec->rolename;
}

static struct object_name object_of(const PgQuery__RangeVar *name)
{
	if (*name->catalogname)
		return (struct object_name){ name->catalogname, name->schemaname, name->relname };
	if (*name->schemaname)
		return (struct object_name){ name->schemaname, name->relname };
	return (struct object_name){ name->relname };
}

static void give(struct access_file *file, const PgQuery__GrantStmt *node, struct grant grant)
{
	for (size_t i = 0; i < node->n_grantees; i++)
		LIST_PUSH(file->arena, &file->grants,
			  (struct given_grant){ grantee_of(node->grantees[i]), grant });
}

static bool read_privilege(struct access_file *file, const PgQuery__GrantStmt *node,
			   const PgQuery__AccessPriv *given, struct object_name object,
			   struct error *err)
{
	const struct privilege *privilege = privileges, *end = privileges + ARRAY_SIZE(privileges);
	while (privilege < end && strcmp(privilege->name, given->priv_name) != 0)
		privilege++;
	if (privilege == end)
		return mistake("the rights are SELECT, INSERT, DELETE, EXECUTE and CREATE", err);
	if (privilege->right == RIGHT_NATIVE && object.schema)
		return mistake("EXECUTE is granted on a whole catalog", err);
	if (privilege->right != RIGHT_SELECT && given->n_cols)
		return mistake("only SELECT is granted on columns", err);
	if (given->n_cols && !object.table)
		return mistake("columns need a table, named as catalog.schema.table", err);
	if (!given->n_cols)
		give(file, node, (struct grant){ privilege->right, object });
	for (size_t i = 0; i < given->n_cols; i++) {
		object.column = given->cols[i]->string->sval;
		give(file, node, (struct grant){ privilege->right, object });
	}
	return true;
}

static bool read_grant(struct access_file *file, const PgQuery__GrantStmt *node, struct error *err)
{
	if (node->objtype != PG_QUERY__OBJECT_TYPE__OBJECT_TABLE ||
	    node->targtype != PG_QUERY__GRANT_TARGET_TYPE__ACL_TARGET_OBJECT)
		return mistake("write ON catalog, ON catalog.schema or ON catalog.schema.table",
			       err);
	if (!node->n_privileges || node->grant_option)
		return mistake("name each right, without ALL or WITH GRANT OPTION", err);
	for (size_t i = 0; i < node->n_objects; i++)
		for (size_t j = 0; j < node->n_privileges; j++)
			if (!read_privilege(file, node, node->privileges[j]->access_priv,
					    object_of(node->objects[i]->range_var), err))
				return false;
	return true;
}

static bool read_membership(struct access_file *file, const PgQuery__GrantRoleStmt *node)
{
	for (size_t i = 0; i < node->n_granted_roles; i++)
		for (size_t j = 0; j < node->n_grantee_roles; j++)
			LIST_PUSH(
				file->arena, &file->memberships,
				(struct membership){ node->granted_roles[i]->access_priv->priv_name,
						     grantee_of(node->grantee_roles[j]) });
	return true;
}

static bool read_statement(struct access_file *file, const PgQuery__Node *node, struct error *err)
{
	if (NODE_IS(node, GRANT_STMT) && node->grant_stmt->is_grant)
		return read_grant(file, node->grant_stmt, err);
	if (NODE_IS(node, GRANT_ROLE_STMT) && node->grant_role_stmt->is_grant)
		return read_membership(file, node->grant_role_stmt);
	return mistake("the file holds only GRANT statements; delete one to revoke it", err);
}

static bool read_statements(struct access_file *file, const char *text, size_t length,
			    struct error *err)
{
	struct statement_list statements;
	if (!parse_sql(file->arena, text, length, &statements, err))
		return false;
	LIST_EACH(statement, &statements) {
		if (!read_statement(file, statement->node, err)) {
			err->location = token_next(text, (int)length, statement->start).start;
			return false;
		}
	}
	return true;
}

static bool has_name(const struct string_list *names, const char *name)
{
	LIST_EACH(each, names)
		if (strcmp(*each, name) == 0)
			return true;
	return false;
}

static void apply(const struct access_file *file, struct rights *rights)
{
	struct string_list names = { 0 };
	LIST_PUSH(file->arena, &names, rights->user);
	LIST_PUSH(file->arena, &names, EVERYONE);
	for (int i = 0; i < names.count; i++)
		LIST_EACH(membership, &file->memberships)
			if (strcmp(membership->member, names.items[i]) == 0 &&
			    !has_name(&names, membership->group))
				LIST_PUSH(file->arena, &names, membership->group);
	LIST_EACH(given, &file->grants)
		if (has_name(&names, given->grantee))
			LIST_PUSH(file->arena, &rights->grants, given->grant);
}

bool access_file_apply(struct arena *arena, const char *path, const char *text,
		       struct policy *policy, struct error *err)
{
	struct access_file file = { arena };
	if (!read_statements(&file, text, strlen(text), err)) {
		int line = 1;
		for (int i = 0; i < err->location; i++)
			line += text[i] == '\n';
		return error_prefix(err, "%s:%d", path, line);
	}
	LIST_EACH(rights, &policy->users)
		apply(&file, rights);
	return true;
}
