/* connectors/common/cursor.c: shares a statement's connections among its cursors (reader.h). */
#include "connectors/common/reader.h"

#include "core/spill_batch.h"

/* Rather than drain so many rows, a cursor takes a connection that others could use. */
#define MANY_ROWS 100000

/* A batch that was read ahead of its cursor.  It lies in its own arena, or on disk. */
struct drained {
	struct drained *next;
	struct batch batch;
	struct arena arena;
	struct spilled_batch spilled; /* of size 0 while it is in memory */
};

struct sql_cursor {
	struct cursor base;
	struct sql_reader *reader;
	struct sql_scan *scan;
	struct sql_query *query;
	struct link *link;    /* NULL once the result has left the connection */
	struct link own_link; /* a native query's, which no other may use afterwards */
	struct drained *queue;
	struct drained **queue_end;
	struct spill spill;
	bool closing;
	bool failed; /* while it was drained */
	struct error fault;
	struct arena arena; /* holds this struct too */
};

static bool guard_link(struct guard *guard, struct sql_reader *reader, struct link *link,
		       struct error *err)
{
	return guard_enter(guard, reader->source, link->connection, reader->options.interrupt, err);
}

static bool fetch(struct sql_cursor *cursor, struct link *link, struct arena *arena,
		  struct batch *out, bool *done, struct error *err)
{
	const struct sql_driver *driver = cursor->reader->source->driver;
	size_t before = link->connection->received;
	struct guard guard;
	bool ok = guard_link(&guard, cursor->reader, link, err) &&
		  driver->fetch(link->connection, cursor->query, arena, out, done, err);
	cursor->scan->base.bytes += link->connection->received - before;
	return guard_leave(&guard, ok, err);
}

/* Under the lock.  Ends a thread's use of the link, and with `ended` also its owner's. */
static void leave_link(struct sql_reader *reader, struct link *link, bool ended)
{
	if (ended && link->owner) {
		link->owner->link = NULL;
		link->owner = NULL;
	}
	link->busy = false;
	pthread_cond_broadcast(&reader->changed);
}

static void drained_free(void *argument)
{
	struct drained *drained = argument;
	arena_release(&drained->arena);
	budget_free(drained->arena.budget, drained, sizeof(*drained));
}

/* A result may be of any length, so it goes to disk as soon as memory is short. */
static bool keep(struct sql_cursor *owner, struct drained *drained)
{
	struct arena *arena = &drained->arena;
	if (drained->batch.count && budget_wants_spill(arena->budget, SIZE_MAX, 0)) {
		if (!spill_write_batch(&owner->spill, arena, &drained->batch, &drained->spilled,
				       &owner->fault))
			return false;
		arena_release(arena);
	}
	return budget_check(arena->budget, &owner->fault);
}

/* Reads one batch ahead.  NULL, with the owner's fault set, if the result failed. */
static struct drained *read_ahead(struct sql_reader *reader, struct link *link, bool *done)
{
	struct sql_cursor *owner = link->owner;
	struct drained ahead = { .arena.budget = reader->options.budget };
	if (fetch(owner, link, &ahead.arena, &ahead.batch, done, &owner->fault)) {
		struct drained *drained =
			keep(owner, &ahead)
				? budget_alloc(ahead.arena.budget, sizeof(ahead), &owner->fault)
				: NULL;
		if (drained)
			return memcpy(drained, &ahead, sizeof(ahead));
		reader->source->driver->stop(link->connection);
	}
	arena_release(&ahead.arena);
	return NULL;
}

/* Under the lock, which it gives up while it reads.  The owner can take rows meanwhile. */
static void drain(struct sql_reader *reader, struct link *link)
{
	struct sql_cursor *owner = link->owner;
	bool done = false;
	link->busy = true;
	while (!done && !owner->failed && !owner->closing) {
		pthread_mutex_unlock(&reader->lock);
		struct drained *drained = read_ahead(reader, link, &done);
		pthread_mutex_lock(&reader->lock);
		owner->failed = !drained;
		if (drained) {
			*owner->queue_end = drained;
			owner->queue_end = &drained->next;
			pthread_cond_broadcast(&reader->changed);
		}
	}
	leave_link(reader, link, done || owner->failed);
}

/* Under the lock, which it gives up while it connects. */
static void add_link(struct sql_reader *reader, enum pool_use use)
{
	struct link *link = &reader->links[reader->link_count++];
	struct error ignored;
	link->busy = true;
	pthread_mutex_unlock(&reader->lock);
	struct connection *connection =
		pool_take(&reader->source->pool, use, reader->options.interrupt, &ignored);
	pthread_mutex_lock(&reader->lock);
	link->connection = connection;
	if (!connection && use == POOL_SPARE)
		reader->max_links = reader->link_count;
	reader->pool_is_busy |= !connection;
	leave_link(reader, link, false);
}

/* The first link counts even if it is lost, so that its loss is reported. */
static struct link *find_link(struct sql_reader *reader, bool owned)
{
	for (int i = 0; i < reader->link_count; i++) {
		struct link *link = &reader->links[i];
		if (link->busy || (link->owner != NULL) != owned || (owned && link->owner->closing))
			continue;
		if (i == 0 || (link->connection && !link->connection->broken))
			return link;
	}
	return NULL;
}

static bool carries_sibling(const struct sql_cursor *cursor)
{
	const struct sql_reader *reader = cursor->reader;
	for (int i = 0; i < reader->link_count; i++)
		if (reader->links[i].owner && reader->links[i].owner->scan == cursor->scan)
			return true;
	return false;
}

/* Under the lock, with no link free.  Every wait ends when another thread's call does. */
static void make_room(struct sql_cursor *cursor)
{
	struct sql_reader *reader = cursor->reader;
	struct link *taken = carries_sibling(cursor) ? NULL : find_link(reader, true);
	const struct plan *drained = taken ? taken->owner->query->plan : NULL;
	bool may_add = (*reader->snapshot || sql_lacks_snapshots(reader->source)) &&
		       reader->link_count < reader->max_links;
	if (may_add && drained && drained->rows >= MANY_ROWS)
		add_link(reader, POOL_SPARE);
	else if (may_add && !reader->pool_is_busy)
		add_link(reader, POOL_EXTRA);
	else if (taken)
		drain(reader, taken);
	else
		pthread_cond_wait(&reader->changed, &reader->lock);
}

/* Gives the cursor a link, marked busy. */
static struct link *claim_link(struct sql_cursor *cursor)
{
	struct sql_reader *reader = cursor->reader;
	struct link *link;
	pthread_mutex_lock(&reader->lock);
	while (!(link = find_link(reader, false)))
		make_room(cursor);
	link->busy = true;
	link->owner = cursor;
	cursor->link = link;
	pthread_mutex_unlock(&reader->lock);
	return link;
}

/* Short queries do without, since sharing costs a round trip. */
static bool share_snapshot(struct sql_reader *reader, struct link *link,
			   const struct sql_query *query, struct error *err)
{
	if (link != reader->links || !reader->source->driver->share || *reader->snapshot ||
	    query->is_short || !query->in_transaction || reader->source->base.max_cursors == 1)
		return true;
	char snapshot[SNAPSHOT_SIZE] = "";
	if (!reader->source->driver->share(link->connection, snapshot, err))
		return false;
	link->begun = true;
	pthread_mutex_lock(&reader->lock);
	memcpy(reader->snapshot, snapshot, sizeof(snapshot));
	pthread_cond_broadcast(&reader->changed);
	pthread_mutex_unlock(&reader->lock);
	return true;
}

static bool is_extra(const struct sql_cursor *cursor, const struct link *link)
{
	return link != cursor->reader->links && link != &cursor->own_link;
}

static bool send_query(struct sql_cursor *cursor, struct link *link, struct error *err)
{
	struct sql_reader *reader = cursor->reader;
	struct guard guard;
	cursor->query->snapshot = is_extra(cursor, link) ? reader->snapshot : NULL;
	bool ok = guard_link(&guard, reader, link, err) &&
		  share_snapshot(reader, link, cursor->query, err) &&
		  reader->source->driver->start(link->connection, cursor->query, err);
	return guard_leave(&guard, ok, err);
}

static bool start(struct sql_cursor *cursor, struct link *link, struct error *err)
{
	struct sql_reader *reader = cursor->reader;
	if (!link->connection || link->connection->broken)
		return interrupt_check(reader->options.interrupt, err) &&
		       error_set(err, SQLSTATE_CONNECTION_FAILURE,
				 "lost the connection that held the snapshot of the source");
	bool ok = send_query(cursor, link, err);
	if (!ok && !link->begun && sql_may_retry(link->connection, err)) {
		link->connection = pool_renew(&reader->source->pool, link->connection,
					      reader->options.interrupt, err);
		ok = link->connection && send_query(cursor, link, err);
	}
	link->begun |= ok;
	return ok;
}

/* An extra link that cannot join the snapshot is given up, and the query goes to another. */
static bool start_on_any_link(struct sql_cursor *cursor, struct error *err)
{
	struct sql_reader *reader = cursor->reader;
	for (;;) {
		struct link *link = claim_link(cursor);
		bool ok = start(cursor, link, err);
		bool again = !ok && is_extra(cursor, link) &&
			     (!link->connection || link->connection->broken);
		pthread_mutex_lock(&reader->lock);
		if (again)
			reader->max_links = reader->link_count;
		leave_link(reader, link, !ok);
		pthread_mutex_unlock(&reader->lock);
		if (!again)
			return ok;
	}
}

static bool start_on_own_link(struct sql_cursor *cursor, struct error *err)
{
	struct sql_reader *reader = cursor->reader;
	struct link *link = &cursor->own_link;
	link->connection =
		pool_take(&reader->source->pool, POOL_METADATA, reader->options.interrupt, err);
	if (!link->connection || !start(cursor, link, err))
		return false;
	link->owner = cursor;
	cursor->link = link;
	return true;
}

struct cursor *sql_cursor_open(struct scan *base, int split, struct error *err)
{
	struct sql_scan *scan = CONTAINER_OF(base, struct sql_scan, base);
	struct arena arena = { 0 };
	struct sql_cursor *cursor = ARENA_NEW(&arena, struct sql_cursor);
	cursor->arena = arena;
	cursor->base.scan = base;
	cursor->reader = sql_reader_of(base->reader);
	cursor->scan = scan;
	cursor->query = &scan->queries[split];
	cursor->queue_end = &cursor->queue;
	spill_init(&cursor->spill, NULL);
	if (scan->picked ? start_on_own_link(cursor, err) : start_on_any_link(cursor, err))
		return &cursor->base;
	sql_cursor_close(&cursor->base);
	return NULL;
}

static struct drained *pop(struct sql_cursor *cursor)
{
	struct drained *drained = cursor->queue;
	cursor->queue = drained->next;
	if (!cursor->queue)
		cursor->queue_end = &cursor->queue;
	return drained;
}

bool sql_cursor_next(struct cursor *base, struct arena *arena, struct batch *out, struct error *err)
{
	struct sql_cursor *cursor = CONTAINER_OF(base, struct sql_cursor, base);
	struct sql_reader *reader = cursor->reader;
	struct spilled_batch spilled = { 0 };
	bool ok = true, done = false;
	*out = (struct batch){ 0 };

	pthread_mutex_lock(&reader->lock);
	while (!cursor->queue && cursor->link && cursor->link->busy)
		pthread_cond_wait(&reader->changed, &reader->lock);
	struct link *link = cursor->link;
	if (cursor->failed) {
		*err = cursor->fault;
		ok = false;
	} else if (cursor->queue) {
		struct drained *drained = pop(cursor);
		*out = drained->batch;
		arena_defer(arena, drained_free, drained);
		spilled = drained->spilled;
	} else if (link) {
		link->busy = true;
		pthread_mutex_unlock(&reader->lock);
		ok = fetch(cursor, link, arena, out, &done, err);
		pthread_mutex_lock(&reader->lock);
		leave_link(reader, link, done || !ok);
	}
	pthread_mutex_unlock(&reader->lock);
	if (spilled.size)
		ok = spill_take_batch(&cursor->spill, spilled, arena, out, err);
	const struct int_list *picked = cursor->scan->picked;
	if (ok && picked && out->count)
		*out = batch_pick(arena, out, picked->items, picked->count);
	return ok;
}

void sql_cursor_close(struct cursor *base)
{
	struct sql_cursor *cursor = CONTAINER_OF(base, struct sql_cursor, base);
	struct sql_reader *reader = cursor->reader;

	pthread_mutex_lock(&reader->lock);
	cursor->closing = true;
	while (cursor->link && cursor->link->busy)
		pthread_cond_wait(&reader->changed, &reader->lock);
	struct link *link = cursor->link;
	if (link) {
		link->busy = true;
		pthread_mutex_unlock(&reader->lock);
		reader->source->driver->stop(link->connection);
		pthread_mutex_lock(&reader->lock);
		leave_link(reader, link, true);
	}
	pthread_mutex_unlock(&reader->lock);

	while (cursor->queue)
		drained_free(pop(cursor));
	spill_release(&cursor->spill);
	if (cursor->own_link.connection) {
		cursor->own_link.connection->broken = true;
		pool_put(&reader->source->pool, cursor->own_link.connection);
	}
	struct arena arena = cursor->arena;
	arena_release(&arena);
}
