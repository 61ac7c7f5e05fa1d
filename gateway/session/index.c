/* gateway/session/index.c: CREATE INDEX, DROP INDEX and REINDEX, for sources that have a keeper. */
#include "planner/bind/index.h"
#include "catalog/indexes.h"
#include "catalog/metadata.h"
#include "gateway/session/command.h"

/* An index and the catalog that has it. */
struct located {
	struct catalog *catalog;
	struct index_definition index;
};

/* A name's parts, from the catalog's to the index's; empty where they were left out. */
struct index_name {
	const char *catalog, *schema, *name;
};

static bool undo_create(struct session *session, const void *change, struct error *err)
{
	const struct located *made = change;
	struct index_keeper *keeper = index_keeper_of(made->catalog);
	bool ok = keeper->drop(keeper, &made->index, NULL, err);
	metadata_forget(made->catalog);
	return ok;
}

static bool undo_drop(struct session *session, const void *change, struct error *err)
{
	const struct located *dropped = change;
	struct index_keeper *keeper = index_keeper_of(dropped->catalog);
	bool ok = keeper->restore(keeper, &dropped->index, err);
	metadata_forget(dropped->catalog);
	return ok;
}

static void settle(void *catalog)
{
	index_keeper_of(catalog)->sweep(index_keeper_of(catalog));
	catalog_drop(catalog);
}

static void log_change(struct portal *portal, const struct located *located, bool is_drop)
{
	struct undo_log *log = &portal->session->transaction.undo;
	struct located change = { located->catalog, index_copy(&log->arena, &located->index) };
	metadata_forget(located->catalog);
	arena_defer(&log->arena, settle, catalog_hold(located->catalog));
	undo_log_add(log,
		     (struct undo_step){ "indexes", is_drop ? undo_drop : undo_create, &change },
		     sizeof(change));
}

static bool build(struct portal *portal, const struct bound_index *bound, enum index_work work,
		  struct error *err)
{
	struct catalog *catalog = bound->table->catalog;
	struct index_keeper *keeper = index_keeper_of(catalog);
	struct index_request request = { work, bound->index, bound->rows, &portal->env,
					 &portal->budget };
	return keeper->build(keeper, &request, err);
}

static bool name_is_shown(struct portal *portal, const struct bound_index *bound)
{
	struct index_list shown = indexes_shown(bound->table->catalog,
						session_rights(portal->session), &portal->arena);
	LIST_EACH(index, &shown)
		if (!strcmp(index->schema, bound->index.schema) &&
		    !strcmp(index->name, bound->index.name))
			return true;
	return false;
}

bool run_create_index(struct portal *portal, struct error *err)
{
	const PgQuery__IndexStmt *node = portal->request.node->index_stmt;
	struct name_scope names = portal_names(portal);
	struct bound_index bound;
	if (!command_check_writable(portal, err) ||
	    !bind_index(&portal->arena, &names, &portal->env, portal->request.statement, &bound,
			err))
		return false;
	struct catalog *catalog = bound.table->catalog;
	if (!rights_cover(session_rights(portal->session), RIGHT_CREATE,
			  (struct object_name){ catalog->name }))
		return rights_deny("catalog", catalog->name, err);
	bound.index.owner = names.policy ? names.user : NULL;
	if (build(portal, &bound, INDEX_CREATE, err)) {
		log_change(portal, &(struct located){ catalog, bound.index }, false);
		return true;
	}
	return error_is(err, SQLSTATE_DUPLICATE_TABLE) &&
	       command_name_is_taken(portal, (struct object_name){ catalog->name },
				     bound.index.name, name_is_shown(portal, &bound),
				     node->if_not_exists, err);
}

/* One qualifier may be the catalog, the schema, or both as the default database spells them. */
static bool is_named(struct portal *portal, const struct index_name *wanted, const char *catalog,
		     const struct index_definition *index)
{
	const char *database = portal->session->login.database;
	if (strcmp(wanted->name, index->name) != 0)
		return false;
	if (*wanted->catalog && strcmp(wanted->catalog, DEFAULT_DATABASE) != 0)
		return !strcmp(wanted->catalog, catalog) &&
		       !strcasecmp(wanted->schema, index->schema);
	if (!strcmp(wanted->schema, catalog) ||
	    (!*wanted->schema && !strcmp(catalog, TEMPORARY_CATALOG)) ||
	    !strcasecmp(wanted->schema, names_flatten(&portal->arena, catalog, index->schema)))
		return true;
	return (!strcmp(database, DEFAULT_DATABASE) || !strcmp(database, catalog)) &&
	       (!*wanted->schema || !strcasecmp(wanted->schema, index->schema));
}

/* An index that the user may not know of is like a missing one. */
static bool find_index(struct portal *portal, const struct index_name *wanted, struct located *out,
		       struct error *err)
{
	const struct rights *rights = session_rights(portal->session);
	int count = 0;
	const struct catalog_set *set = session_catalogs(portal->session);
	struct LIST(struct catalog *) catalogs = { 0 };
	LIST_APPEND(&portal->arena, &catalogs, &set->catalogs);
	if (set->temporary)
		LIST_PUSH(&portal->arena, &catalogs, set->temporary);
	LIST_EACH(catalog, &catalogs) {
		struct index_list indexes = indexes_shown(*catalog, rights, &portal->arena);
		LIST_EACH(index, &indexes) {
			if (is_named(portal, wanted, (*catalog)->name, index)) {
				*out = (struct located){ *catalog, *index };
				count++;
			}
		}
	}
	if (count != 1) {
		error_set(err, count ? SQLSTATE_AMBIGUOUS_ALIAS : SQLSTATE_UNDEFINED_OBJECT,
			  "index \"%s\" %s", wanted->name,
			  count ? "is ambiguous" : "does not exist");
		return error_hint(err, count ? "Write catalog.schema.index."
					     : "SHOW INDEX lists those that FerryQL keeps.");
	}
	const char *owner = out->index.owner;
	return !rights || (owner && !strcmp(owner, rights->user)) ||
	       error_set(err, SQLSTATE_INSUFFICIENT_PRIVILEGE, "must be owner of index %s",
			 wanted->name);
}

static bool drop_named(struct portal *portal, const PgQuery__List *parts, struct error *err)
{
	const char *texts[3];
	struct located found;
	if (!node_name_parts(parts, texts, err))
		return false;
	if (!find_index(portal, &(struct index_name){ texts[0], texts[1], texts[2] }, &found, err))
		return command_skip_if(portal,
				       portal->request.node->drop_stmt->missing_ok &&
					       error_is(err, SQLSTATE_UNDEFINED_OBJECT),
				       err);
	struct index_keeper *keeper = index_keeper_of(found.catalog);
	if (!keeper->drop(keeper, &found.index, portal->env.interrupt, err))
		return false;
	log_change(portal, &found, true);
	return true;
}

bool run_drop_index(struct portal *portal, struct error *err)
{
	const PgQuery__DropStmt *node = portal->request.node->drop_stmt;
	bool ok = command_check_writable(portal, err);
	for (size_t i = 0; ok && i < node->n_objects; i++)
		ok = drop_named(portal, node->objects[i]->list, err);
	return ok;
}

/* Its errors point into a text that the user did not send. */
static bool bind_again(struct portal *portal, const struct located *found, struct bound_index *out,
		       struct error *err)
{
	struct name_scope names = portal_names(portal);
	const char *text = index_statement(&portal->arena, found->catalog->name, &found->index);
	struct statement_list statements;
	if (parse_sql(&portal->arena, text, strlen(text), &statements, err) &&
	    bind_index(&portal->arena, &names, &portal->env, statements.items, out, err)) {
		out->index = found->index;
		return true;
	}
	err->location = -1;
	return false;
}

bool run_reindex(struct portal *portal, struct error *err)
{
	const PgQuery__ReindexStmt *node = portal->request.node->reindex_stmt;
	if (node->kind != PG_QUERY__REINDEX_OBJECT_TYPE__REINDEX_OBJECT_INDEX)
		return refuse_statement(portal->request.node, err);
	enum index_work work = INDEX_REBUILD;
	for (size_t i = 0; i < node->n_params; i++)
		if (!strcmp(node->params[i]->def_elem->defname, "update"))
			work = INDEX_UPDATE;
	const PgQuery__RangeVar *name = node->relation;
	struct located found;
	struct bound_index bound;
	return command_check_writable(portal, err) &&
	       find_index(
		       portal,
		       &(struct index_name){ name->catalogname, name->schemaname, name->relname },
		       &found, err) &&
	       bind_again(portal, &found, &bound, err) && build(portal, &bound, work, err);
}
