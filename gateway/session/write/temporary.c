/* gateway/session/write/temporary.c: makes, bounds and empties a session's private store. */
#include "gateway/session/write/temporary.h"

#include "catalog/metadata.h"
#include "gateway/session/write/write.h"
#include "gateway/session/write/writer.h"

/* What a column takes in a file besides its values, at most. */
#define COLUMN_OVERHEAD 512
#define ON_COMMIT_OPTION "temporary.on_commit"
#define ON_COMMIT(name) PG_QUERY__ON_COMMIT_ACTION__ONCOMMIT_##name

/* NULL if this build has no store. */
static const struct write_calls *private_calls(const struct gateway *gateway)
{
	for (const struct connector *const *each = gateway->loader.connectors; *each; each++)
		if ((*each)->writes && (*each)->writes->open_private)
			return (*each)->writes;
	return NULL;
}

void temporary_sweep(const struct gateway *gateway)
{
	const struct write_calls *calls = private_calls(gateway);
	if (calls)
		calls->sweep_private(spill_folder());
}

struct catalog *temporary_open(struct gateway *gateway, struct error *err)
{
	const struct write_calls *calls = private_calls(gateway);
	if (!calls) {
		write_refuse_if(true, "a temporary table, in a build without the store,", err);
		return NULL;
	}
	struct source *source = calls->open_private(spill_folder(), err);
	if (!source)
		return NULL;
	struct catalog *catalog = catalog_new(TEMPORARY_CATALOG, source);
	catalog->allows_writes = true;
	return catalog;
}

void temporary_share(struct session *session, struct catalog *catalog)
{
	session->temporary = catalog_hold(catalog);
	if (session->catalogs)
		session_use_catalog(session, catalog);
}

struct catalog *temporary_catalog(struct session *session, struct error *err)
{
	if (!session->temporary) {
		struct catalog *catalog = temporary_open(session->gateway, err);
		if (!catalog)
			return NULL;
		temporary_share(session, catalog);
		catalog_drop(catalog);
	}
	return session_catalogs(session)->temporary;
}

bool temporary_list(struct catalog *catalog, struct arena *arena, struct table_list *out,
		    struct error *err)
{
	struct browsing question = { clock_now(), BROWSE_WHOLE, DEFAULT_SCHEMA };
	*out = (struct table_list){ 0 };
	return !catalog || metadata_read_tables(catalog, arena, &question, out, err);
}

static int64_t count_room(const struct gateway *gateway, struct catalog *catalog)
{
	struct arena arena = { 0 };
	struct table_list tables;
	struct error ignored;
	int64_t room = (int64_t)gateway->config.temporary_space;
	temporary_list(catalog, &arena, &tables, &ignored);
	LIST_EACH(table, &tables)
		room -= (int64_t)MAX((*table)->statistics.bytes, 0);
	arena_release(&arena);
	return room;
}

static int64_t size_of(const struct batch *batch)
{
	size_t size = 0;
	for (int i = 0; i < batch->width; i++) {
		const struct vector *column = &batch->columns[i];
		const struct text *texts = column->values;
		size += batch->count * sizeof(int64_t);
		for (size_t row = 0; column->layout == LAYOUT_TEXT && row < batch->count; row++)
			size += vector_is_null(column, row)
					? 0
					: texts[vector_slot(column, row)].length;
	}
	return (int64_t)size;
}

bool temporary_take_room(struct room *room, const struct batch *batch, struct error *err)
{
	int64_t size = size_of(batch) + (room->taken ? 0 : (int64_t)batch->width * COLUMN_OVERHEAD);
	if (size > *room->known)
		*room->known = count_room(room->gateway, room->catalog) - room->taken;
	if (size <= *room->known) {
		*room->known -= size;
		room->taken += size;
		return true;
	}
	error_set(err, SQLSTATE_CONFIGURATION_LIMIT_EXCEEDED,
		  "temporary tables would exceed temporary-tables.max-size");
	return error_hint(err, "Drop some, use a store, or raise that key in ferryql.properties.");
}

bool temporary_set_on_commit(struct portal *portal, struct write_request *request,
			     PgQuery__OnCommitAction action, struct error *err)
{
	if (action <= ON_COMMIT(NOOP))
		return true;
	if (!catalog_is_temporary(request->table->catalog))
		return error_set(err, SQLSTATE_INVALID_TABLE_DEFINITION,
				 "ON COMMIT can only be used on temporary tables");
	if (action != ON_COMMIT(PRESERVE_ROWS))
		LIST_PUSH(&portal->arena, &request->options,
			  (struct table_option){ ON_COMMIT_OPTION,
						 action == ON_COMMIT(DROP) ? "drop" : "delete" });
	return true;
}

static bool act_on_commit(struct portal *portal, const struct table *table, struct error *err)
{
	const char *action = table_options_find(&table->options, ON_COMMIT_OPTION);
	if (!action)
		return true;
	if (!strcmp(action, "drop"))
		return write_change(portal, table->catalog,
				    (struct table_change){ CHANGE_DROP_TABLE, table }, err);
	struct write_request request = { WRITE_REPLACE, table,
					 write_all_columns(&portal->arena, table) };
	return write_begin(portal, &request, err) && changes_flush(portal->session, err);
}

bool temporary_before_commit(struct session *session, struct catalog *branch, struct error *err)
{
	struct portal *portal = portal_new(session, err);
	if (!portal)
		return false;
	struct table_list tables;
	bool ok = temporary_list(branch, &portal->arena, &tables, err);
	for (int i = 0; ok && i < tables.count; i++)
		ok = act_on_commit(portal, tables.items[i], err);
	portal_close(portal);
	return ok;
}

bool temporary_discard(struct portal *portal, struct error *err)
{
	struct catalog *catalog = session_catalogs(portal->session)->temporary;
	struct table_list tables;
	if (!catalog)
		return true;
	if (!(catalog = changes_enter(portal, catalog, err)) ||
	    !temporary_list(catalog, &portal->arena, &tables, err))
		return false;
	LIST_EACH(table, &tables)
		if (!write_change(portal, catalog,
				  (struct table_change){ CHANGE_DROP_TABLE, *table }, err))
			return false;
	return true;
}
