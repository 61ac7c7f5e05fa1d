/* connectors/hbase/regions.c: finds servers in ZooKeeper, and regions in hbase:meta. */
#include <poll.h>
#include <stdlib.h>

#include "connectors/hbase/hbase.h"

#define META_REGION "hbase:meta,,1"
/* What comes before each message that HBase stores. */
#define MAGIC "PBUF"
#define MAX_NODE_SIZE 2048
#define PAUSE_STEP_MILLIS 25
#define MAX_PAUSE_STEPS 40

/* A table's cells in hbase:meta, when they last covered it. */
struct known_regions {
	struct known_regions *next;
	const char *table;
	struct buffer cells;
};

static void *unpack_stored(struct arena *arena, const ProtobufCMessageDescriptor *type,
			   bytes_t stored)
{
	const uint8_t *start = memmem(stored.data, stored.len, MAGIC, strlen(MAGIC));
	if (!start)
		return NULL;
	start += strlen(MAGIC);
	return message_unpack(arena, type,
			      bytes_at(start, (size_t)(stored.data + stored.len - start)));
}

static bool ask_zookeeper(const struct hbase_source *source, enum hbase_role role,
			  struct hbase_server *out, struct error *err)
{
	struct arena arena = { 0 };
	char data[MAX_NODE_SIZE];
	int size = sizeof(data);
	const char *path = arena_printf(&arena, "%s/%s", source->parent,
					role == HBASE_MASTER ? "master" : "meta-region-server");
	bool ok = quorum_read(&source->quorum, path, data, &size, err);
	const Hb__Whereabouts *found = ok ? unpack_stored(&arena, &hb__whereabouts__descriptor,
							  bytes_at(data, (size_t)MAX(size, 0)))
					  : NULL;
	if (found) {
		snprintf(out->host, sizeof(out->host), "%s", found->server->host);
		out->port = (int)found->server->port;
	} else if (ok) {
		error_set(err, SQLSTATE_UNABLE_TO_CONNECT, "%s in ZooKeeper names no server", path);
	}
	arena_release(&arena);
	return found;
}

bool hbase_find_server(struct hbase_source *source, enum hbase_role role, struct hbase_server *out,
		       struct error *err)
{
	pthread_mutex_lock(&source->base.lock);
	*out = source->known[role];
	pthread_mutex_unlock(&source->base.lock);
	if (out->port)
		return true;
	if (!ask_zookeeper(source, role, out, err))
		return false;
	pthread_mutex_lock(&source->base.lock);
	source->known[role] = *out;
	pthread_mutex_unlock(&source->base.lock);
	return true;
}

void hbase_forget_server(struct hbase_source *source, enum hbase_role role)
{
	pthread_mutex_lock(&source->base.lock);
	source->known[role].port = 0;
	pthread_mutex_unlock(&source->base.lock);
}

bool hbase_retry(struct nosql_scan *scan, struct retry *retry, struct error *err)
{
	if (!retry->count)
		retry->since = clock_now();
	if (!hbase_may_pass(err) || (scan->request.is_sample && retry->count) ||
	    clock_now() - retry->since > hbase_of(scan->source)->retry_time)
		return false;
	int steps = MIN(retry->count * retry->count, MAX_PAUSE_STEPS);
	retry->count++;
	for (; steps && interrupt_check(scan->patience.interrupt, err); steps--)
		poll(NULL, 0, PAUSE_STEP_MILLIS);
	return interrupt_check(scan->patience.interrupt, err);
}

static void read_address(struct arena *arena, bytes_t value, struct hbase_server *out)
{
	const char *text = arena_strndup(arena, (const char *)value.data, value.len);
	const char *colon = strrchr(text, ':');
	if (colon) {
		snprintf(out->host, sizeof(out->host), "%.*s", (int)(colon - text), text);
		out->port = (int)strtol(colon + 1, NULL, 10);
	}
}

/* A row's regioninfo comes before its server.  The parent of a split stays for a while. */
static void add_regions(struct arena *arena, bytes_t cells, struct regions *out)
{
	for (struct hbase_cell cell; cell_take(&cells, &cell);) {
		struct region *last = out->count ? &out->items[out->count - 1] : NULL;
		if (!bytes_compare(cell.qualifier, bytes_of("server"))) {
			if (last && !bytes_compare(last->name, cell.row))
				read_address(arena, cell.value, &last->server);
			continue;
		}
		const Hb__RegionInfo *info =
			unpack_stored(arena, &hb__region_info__descriptor, cell.value);
		if (info && !info->offline && !info->split)
			LIST_PUSH(arena, out,
				  (struct region){ cell.row,
						   { bytes_at(info->start.data, info->start.len),
						     bytes_at(info->end.data, info->end.len) } });
	}
}

static bool check_cover(const char *table, const struct regions *regions, struct error *err)
{
	bytes_t reached = { 0 };
	bool whole = true;
	if (!regions->count)
		return sql_table_changed("it has no regions", err);
	LIST_EACH(region, regions) {
		whole &= region->server.port && !bytes_compare(region->keys.start, reached) &&
			 (reached.len || region == regions->items);
		reached = region->keys.stop;
	}
	return (whole && !reached.len) ||
	       error_set(err, SQLSTATE_CONNECTION_FAILURE,
			 "the regions that are online do not cover table \"%s\"", table);
}

static void release_cells(void *cells)
{
	buffer_release(cells);
}

/* Under the store's lock. */
static struct buffer *known_cells(struct hbase_source *source, const char *table)
{
	struct arena *arena = &source->base.arena;
	for (struct known_regions *known = source->known_regions; known; known = known->next)
		if (!strcmp(known->table, table))
			return &known->cells;
	struct known_regions *added = ARENA_NEW(arena, struct known_regions);
	*added = (struct known_regions){ source->known_regions, arena_strdup(arena, table) };
	source->known_regions = added;
	arena_defer(arena, release_cells, &added->cells);
	return &added->cells;
}

/* Takes the buffer over. */
static void remember_regions(struct nosql_scan *scan, struct buffer cells)
{
	pthread_mutex_lock(&scan->source->lock);
	struct buffer *known = known_cells(hbase_of(scan->source), scan->request.table->native);
	buffer_release(known);
	*known = cells;
	pthread_mutex_unlock(&scan->source->lock);
}

void hbase_forget_regions(struct nosql_scan *scan)
{
	remember_regions(scan, (struct buffer){ 0 });
}

bool hbase_recall_regions(struct nosql_scan *scan, struct regions *out)
{
	pthread_mutex_lock(&scan->source->lock);
	const struct buffer *known =
		known_cells(hbase_of(scan->source), scan->request.table->native);
	bytes_t cells = bytes_copy(&scan->arena, bytes_at(known->data, known->length));
	pthread_mutex_unlock(&scan->source->lock);
	add_regions(&scan->arena, cells, out);
	return out->count;
}

/* The rows of hbase:meta are "TABLE,START,ID", and order by those parts. */
static bool read_regions(struct nosql_scan *scan, struct arena *arena, struct regions *out,
			 struct error *err)
{
	const char *table = scan->request.table->native;
	bytes_t qualifiers[] = { bytes_of("regioninfo"), bytes_of("server") };
	Hb__Column info = HB__COLUMN__INIT;
	info.family = bytes_of("info");
	info.qualifiers = qualifiers;
	info.n_qualifiers = ARRAY_SIZE(qualifiers);
	const struct selection selection = { { (Hb__Column *[]){ &info }, 1 } };
	struct scanner scanner = { scan->source,
				   scan,
				   { bytes_of(META_REGION) },
				   { bytes_of(arena_printf(arena, "%s,,", table)),
				     bytes_of(arena_printf(arena, "%s ,,", table)) },
				   &selection };
	bool ok =
		hbase_find_server(hbase_of(scan->source), HBASE_META, &scanner.region.server, err);
	struct buffer all = { 0 };
	for (bytes_t cells; ok && !scanner.done;)
		if ((ok = scanner_next(&scanner, arena, NO_LIMIT, &cells, err)))
			buffer_append(&all, cells.data, cells.len);
	scanner_close(&scanner);
	*out = (struct regions){ 0 };
	add_regions(arena, bytes_copy(arena, bytes_at(all.data, all.length)), out);
	ok = ok && buffer_check(&all, err) && check_cover(table, out, err);
	if (!ok)
		buffer_release(&all);
	remember_regions(scan, all);
	return ok;
}

bool hbase_find_regions(struct nosql_scan *scan, struct arena *arena, struct retry *retry,
			struct regions *out, struct error *err)
{
	while (!read_regions(scan, arena, out, err)) {
		hbase_forget_server(hbase_of(scan->source), HBASE_META);
		if (!hbase_retry(scan, retry, err))
			return false;
	}
	return true;
}
