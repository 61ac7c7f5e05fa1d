/*
 * gateway/session/cursor.c: DECLARE, FETCH, MOVE and CLOSE.  A cursor is a portal with a name.
 * It streams unless it is declared SCROLL, in which case its rows are kept in memory.
 */
#include "gateway/session/command.h"

/* The bits of DeclareCursorStmt.options. */
enum { OPTION_BINARY = 0x1, OPTION_SCROLL = 0x2, OPTION_NO_SCROLL = 0x4, OPTION_HOLD = 0x20 };

#define DIRECTION(name) PG_QUERY__FETCH_DIRECTION__FETCH_##name

struct fetch {
	const char *cursor;
	uint64_t remaining;
	bool backward;
};

static void copy_arguments(struct portal *to, const struct arguments *from)
{
	struct value *values = ARENA_ARRAY(&to->arena, struct value, from->types.count);
	for (int i = 0; i < from->types.count; i++) {
		LIST_PUSH(&to->arena, &to->arguments.types, from->types.items[i]);
		values[i] = value_copy(&to->arena, from->types.items[i], &from->values[i]);
	}
	to->arguments.values = values;
}

bool run_declare(struct portal *portal, struct error *err)
{
	const PgQuery__DeclareCursorStmt *node = portal->request.node->declare_cursor_stmt;
	if (node->options & OPTION_SCROLL && node->options & OPTION_NO_SCROLL)
		return error_set(err, SQLSTATE_INVALID_CURSOR_DEFINITION,
				 "cannot specify both SCROLL and NO SCROLL");
	if (!(node->options & OPTION_HOLD) && !transaction_is_block(portal))
		return error_set(err, SQLSTATE_NO_ACTIVE_TRANSACTION,
				 "DECLARE CURSOR can only be used in transaction blocks");
	if (select_into(node->query->select_stmt))
		return error_set(err, SQLSTATE_SYNTAX_ERROR, "SELECT ... INTO is not allowed here");
	struct portal *cursor = portal_new(portal->session, err);
	if (!cursor)
		return false;
	cursor->hold = node->options & OPTION_HOLD;
	cursor->scroll = node->options & OPTION_SCROLL;
	cursor->binary = node->options & OPTION_BINARY;
	cursor->described = true;
	copy_arguments(cursor, &portal->arguments);
	struct request query = portal->request;
	query.node = node->query;
	if (portal_bind(cursor, &query, err) && portal_publish(cursor, node->portalname, err))
		return true;
	portal_close(cursor);
	return false;
}

static struct portal *find_cursor(struct session *session, const char *name, struct error *err)
{
	struct portal *cursor = portal_find(session, name);
	if (!cursor) {
		error_set(err, SQLSTATE_INVALID_CURSOR_NAME, "cursor \"%s\" does not exist", name);
		return NULL;
	}
	if (cursor == session->running) {
		error_set(err, SQLSTATE_INVALID_CURSOR_STATE, "cursor \"%s\" is running", name);
		return NULL;
	}
	return cursor;
}

/* A protocol's portal may be fetched from, but only if it is a query: fetches must not nest. */
static struct portal *find_readable(struct session *session, const char *name, struct error *err)
{
	struct portal *cursor = find_cursor(session, name, err);
	if (!cursor || cursor->command->run == portal_stream)
		return cursor;
	error_set(err, SQLSTATE_INVALID_CURSOR_STATE, "cursor \"%s\" is not a query", name);
	return NULL;
}

bool describe_fetch(struct session *session, struct arena *arena, const PgQuery__Node *node,
		    struct result_shape *out, struct error *err)
{
	const struct portal *cursor = portal_find(session, node->fetch_stmt->portalname);
	*out = (struct result_shape){ .has_rows = cursor && !node->fetch_stmt->ismove };
	if (!out->has_rows)
		return true;
	uint32_t *oids = ARENA_ARRAY(arena, uint32_t, cursor->shape.columns.count);
	for (int i = 0; i < cursor->shape.columns.count; i++) {
		struct result_column column = cursor->shape.columns.items[i];
		column.name = arena_strdup(arena, column.name);
		column.table = NULL;
		LIST_PUSH(arena, &out->columns, column);
		oids[i] = shape_table_oid(&cursor->shape, i);
	}
	out->table_oids = oids;
	return true;
}

bool bind_fetch(struct portal *portal, struct error *err)
{
	const PgQuery__Node *node = portal->request.node;
	struct portal *cursor = find_readable(portal->session, node->fetch_stmt->portalname, err);
	if (!cursor)
		return false;
	portal->binary = cursor->binary;
	portal->tag = node->fetch_stmt->ismove ? "MOVE" : "FETCH";
	return describe_fetch(portal->session, &portal->arena, node, &portal->shape, err);
}

static bool check_scroll(const struct portal *cursor, struct error *err)
{
	if (cursor->scroll)
		return true;
	error_set(err, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE, "cursor can only scan forward");
	return error_hint(err, "Declare it with SCROLL option to enable backward scan.");
}

/* The row that the cursor is on, from 1; 0 before the first, and one more than the last after. */
static int64_t place_of(const struct portal *cursor)
{
	return (int64_t)cursor->position + cursor->past_end;
}

/* Moves to a place, or as far towards it as there are rows. */
static bool seek(struct portal *cursor, int64_t place, struct error *err)
{
	uint64_t target = (uint64_t)MAX(place, 0);
	if ((int64_t)target < place_of(cursor)) {
		if (!check_scroll(cursor, err))
			return false;
		cursor->position = target;
		cursor->past_end = false;
	}
	struct batch skipped;
	while (cursor->position < target && !cursor->past_end)
		if (!portal_next(cursor, target - cursor->position, &skipped, err))
			return false;
	return true;
}

static bool step_back(struct portal *cursor, struct batch *out, struct error *err)
{
	int64_t place = place_of(cursor) - 1;
	return check_scroll(cursor, err) && seek(cursor, place - 1, err) &&
	       (place < 1 || portal_next(cursor, 1, out, err));
}

/* Never takes more than was asked for, since the cursor may be gone by the next call. */
static bool refill_from_cursor(struct portal *portal, size_t limit, struct error *err)
{
	struct fetch *fetch = portal->source;
	struct batch *out = &portal->batch.batch;
	if (!fetch->remaining)
		return true;
	struct portal *cursor = find_readable(portal->session, fetch->cursor, err);
	if (!cursor)
		return false;
	if (portal->shape.has_rows &&
	    !check_same_columns(&portal->shape.columns, &cursor->shape.columns, err))
		return false;
	if (fetch->backward ? !step_back(cursor, out, err)
			    : !portal_next(cursor, MIN(limit, fetch->remaining), out, err)) {
		err->location = -1;
		return false;
	}
	fetch->remaining = out->count ? fetch->remaining - out->count : 0;
	return true;
}

/* The place of the one row that ABSOLUTE, RELATIVE or a count of 0 means. */
static int64_t target_of(const struct portal *cursor, const PgQuery__FetchStmt *node)
{
	int64_t count = MIN(node->how_many, INT64_MAX / 2);
	if (node->direction != DIRECTION(ABSOLUTE))
		return place_of(cursor) + count;
	return count >= 0 ? count : (int64_t)portal_stored_end(cursor) + 1 + count;
}

static bool position_cursor(struct portal *cursor, const PgQuery__FetchStmt *node,
			    struct fetch *fetch, struct error *err)
{
	int64_t count = node->how_many;
	if (cursor->scroll && !portal_store_rest(cursor, err))
		return false;
	if (count && node->direction <= DIRECTION(BACKWARD)) {
		fetch->backward = (count < 0) != (node->direction == DIRECTION(BACKWARD));
		fetch->remaining = count < 0 ? -(uint64_t)count : (uint64_t)count;
		return true;
	}
	if (count < 0 && !check_scroll(cursor, err))
		return false;
	int64_t target = target_of(cursor, node);
	fetch->remaining = target > 0 && !(cursor->past_end && target >= place_of(cursor));
	return (target > 0 && !fetch->remaining) || seek(cursor, target - 1, err);
}

bool run_fetch(struct portal *portal, struct error *err)
{
	const PgQuery__FetchStmt *node = portal->request.node->fetch_stmt;
	struct portal *cursor = find_readable(portal->session, node->portalname, err);
	if (!cursor)
		return false;
	struct fetch *fetch = ARENA_NEW(&portal->arena, struct fetch);
	fetch->cursor = node->portalname;
	portal->source = fetch;
	portal->refill = refill_from_cursor;
	if (position_cursor(cursor, node, fetch, err))
		return true;
	err->location = -1;
	return false;
}

bool run_close(struct portal *portal, struct error *err)
{
	const char *name = portal->request.node->close_portal_stmt->portalname;
	if (!*name) {
		portal->tag = "CLOSE CURSOR ALL";
		portal_close_all(portal->session);
		return true;
	}
	struct portal *cursor = find_cursor(portal->session, name, err);
	if (cursor)
		portal_close(cursor);
	return cursor;
}
