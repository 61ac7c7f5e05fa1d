/* connectors/nosql/source.c: a store's life, its settings and its links. */
#include <stdlib.h>
#include <unistd.h>

#include "catalog/metadata.h"
#include "connectors/nosql/nosql.h"
#include "core/scan.h"

#define MAX_POOL_SIZE 1000
#define SPLITS_KEY "max-parallel-splits"
#define DEFAULT_CURSORS 8
#define MAX_WAIT_MILLIS INT64_C(86400000)
#define TIDY_TIME (2000 * MILLISECOND)

int64_t nosql_read_time(const struct properties *properties, const char *key)
{
	int64_t millis = properties_number(properties, key);
	return (millis > 0 ? MIN(millis, MAX_WAIT_MILLIS) : MAX_WAIT_MILLIS) * MILLISECOND;
}

const char *nosql_read_text(struct nosql_source *source, const struct properties *properties,
			    const char *key)
{
	const char *text = properties_text(properties, key);
	return text ? arena_strdup(&source->arena, text) : NULL;
}

const char *nosql_read_path(struct nosql_source *source, const struct properties *properties,
			    const char *key)
{
	return properties_path(&source->arena, properties,
			       nosql_read_text(source, properties, key));
}

bool nosql_read_count(const struct properties *properties, const char *key, int least, int most,
		      int *out, struct error *err)
{
	int64_t count = properties_number(properties, key);
	*out = (int)count;
	return (count >= least && count <= most) ||
	       properties_error(properties, key, err, "\"%s\" must be from %d to %d", key, least,
				most);
}

bool nosql_read_host(struct arena *arena, const char *text, struct url_host *host)
{
	bool bracketed = *text == '[';
	const char *end = strchrnul(text += bracketed, bracketed ? ']' : ':');
	host->name = arena_strndup(arena, text, (size_t)(end - text));
	end += bracketed && *end;
	char *rest = NULL;
	long port = *end == ':' ? strtol(end + 1, &rest, 10) : host->port;
	host->port = (int)port;
	return *host->name && !strpbrk(host->name, "/@?# ") && !*(rest ? rest : end) && port > 0 &&
	       port <= UINT16_MAX;
}

bool nosql_read_hosts(struct arena *arena, const struct properties *properties, const char *key,
		      int default_port, struct nosql_hosts *out, struct error *err)
{
	struct string_list items = properties_list(arena, properties, key);
	LIST_EACH(item, &items) {
		struct url_host host = { .port = default_port };
		if (!nosql_read_host(arena, *item, &host))
			break;
		LIST_PUSH(arena, out, host);
	}
	if (items.count && out->count == items.count)
		return true;
	properties_error(properties, key, err, "key \"%s\" is %s", key,
			 items.count ? "invalid" : "missing");
	return error_hint(err, "Write %s=HOST or HOST:PORT, with commas between several.", key);
}

static struct connection *new_link(struct pool *pool, struct error *err)
{
	struct nosql_source *source = CONTAINER_OF(pool, struct nosql_source, pool);
	struct nosql_link *link = budget_alloc(NULL, source->driver->link_size, err);
	if (!link)
		return NULL;
	memset(link, 0, source->driver->link_size);
	link->source = source;
	return &link->base;
}

static void free_link(struct pool *pool, struct connection *connection)
{
	struct nosql_link *link = CONTAINER_OF(connection, struct nosql_link, base);
	link->source->driver->disconnect(link);
	budget_free(NULL, link, link->source->driver->link_size);
}

struct source *nosql_open(const struct connector *connector, const struct nosql_driver *driver,
			  const struct properties *properties, struct error *err)
{
	int limit, cursors = (int)MIN(MAX(sysconf(_SC_NPROCESSORS_ONLN), 2), DEFAULT_CURSORS);
	if (properties_has(properties, SPLITS_KEY) &&
	    !nosql_read_count(properties, SPLITS_KEY, 1, MAX_POOL_SIZE, &cursors, err))
		return NULL;
	if (!nosql_read_count(properties, "connection-pool.max-size", 2, MAX_POOL_SIZE, &limit,
			      err))
		return NULL;
	struct arena arena = { 0 };
	struct nosql_source *source = arena_zalloc(&arena, driver->source_size);
	source->arena = arena;
	source->base.connector = connector;
	source->base.costs = driver->costs;
	source->base.max_cursors = MIN(cursors, limit / 2);
	source->driver = driver;
	source->metadata_time = nosql_read_time(properties, "metadata.timeout");
	source->pool.connect = new_link;
	source->pool.disconnect = free_link;
	source->pool.limit = limit;
	source->pool.wait_time = nosql_read_time(properties, "connection-pool.wait-timeout");
	pool_init(&source->pool);
	source->base.pool = &source->pool;
	pthread_mutex_init(&source->lock, NULL);
	if (driver->configure(source, properties, err))
		return &source->base;
	nosql_close(&source->base);
	return NULL;
}

void nosql_close(struct source *base)
{
	struct nosql_source *source = nosql_of(base);
	pool_release(&source->pool);
	pthread_mutex_destroy(&source->lock);
	struct arena arena = source->arena;
	arena_release(&arena);
}

struct nosql_link *nosql_borrow(struct nosql_source *source, const struct nosql_scan *scan,
				struct error *err)
{
	struct nosql_patience patience =
		scan ? scan->patience
		     : (struct nosql_patience){ metadata_interrupt, source->metadata_time };
	bool for_statement = scan && !scan->request.is_sample;
	struct connection *connection =
		pool_take(&source->pool, for_statement ? POOL_STATEMENT : POOL_METADATA,
			  patience.interrupt, err);
	if (!connection)
		return NULL;
	struct nosql_link *link = CONTAINER_OF(connection, struct nosql_link, base);
	link->patience = patience;
	return link;
}

void nosql_return(struct nosql_link *link)
{
	link->patience.interrupt = NULL;
	nosql_hurry(link);
	pool_put(&link->source->pool, &link->base);
}

void nosql_reset(struct nosql_link *link)
{
	const struct nosql_driver *driver = link->source->driver;
	driver->disconnect(link);
	memset(link + 1, 0, driver->link_size - sizeof(*link));
	link->base.broken = false;
	link->base.idle_since = 0;
}

void nosql_hurry(struct nosql_link *link)
{
	link->patience = (struct nosql_patience){ NULL, TIDY_TIME };
}

bool nosql_try(struct nosql_link *link, nosql_work *work, void *context, struct error *err)
{
	if (work(link, context, err))
		return true;
	if (!pool_is_stale(&link->base) || !error_is(err, SQLSTATE_CONNECTION_FAILURE))
		return false;
	nosql_reset(link);
	return work(link, context, err);
}

bool nosql_use(struct nosql_source *source, const struct nosql_scan *scan, nosql_work *work,
	       void *context, struct error *err)
{
	struct nosql_link *link = nosql_borrow(source, scan, err);
	if (!link)
		return false;
	bool ok = nosql_try(link, work, context, err);
	nosql_return(link);
	return ok;
}

static const char *full_name(struct arena *arena, const struct table *table,
			     const struct table_column *column)
{
	return arena_printf(arena, "%s\n%s\n%s", table->schema, table->name, column->name);
}

bool nosql_distrust(struct nosql_source *source, const struct table *table,
		    const struct table_column *column, const char *why, struct error *err)
{
	pthread_mutex_lock(&source->lock);
	LIST_PUSH(&source->arena, &source->distrusted, full_name(&source->arena, table, column));
	pthread_mutex_unlock(&source->lock);
	error_set(err, SQLSTATE_SOURCE_TABLE_CHANGED, "%s", why);
	error_hint(err, "Run the statement again: the gateway will now do that work itself.");
	return nosql_blame(table, column, err);
}

void nosql_mark_distrusted(struct nosql_source *source, struct table *table)
{
	struct arena scratch = { 0 };
	pthread_mutex_lock(&source->lock);
	for (int i = 0; source->distrusted.count && i < table->columns.count; i++) {
		struct table_column *column = &table->columns.items[i];
		const char *name = full_name(&scratch, table, column);
		LIST_EACH(other, &source->distrusted)
			if (!strcmp(name, *other))
				column->traits |= NOSQL_DISTRUSTED;
	}
	pthread_mutex_unlock(&source->lock);
	arena_release(&scratch);
}

struct table *nosql_add_table(struct arena *arena, struct table_list *list, const char *schema,
			      const char *name)
{
	struct table *table = ARENA_NEW(arena, struct table);
	table->schema = arena_strdup(arena, schema);
	table->name = arena_strdup(arena, name);
	table->statistics.rows = -1;
	LIST_PUSH(arena, list, table);
	return table;
}

void nosql_add_name(struct arena *arena, struct string_list *names, const char *name)
{
	LIST_EACH(other, names)
		if (!strcmp(*other, name))
			return;
	LIST_PUSH(arena, names, arena_strdup(arena, name));
}

void nosql_add_schemas(struct arena *arena, struct string_list *names,
		       const struct table_list *tables)
{
	LIST_EACH(table, tables)
		nosql_add_name(arena, names, (*table)->schema);
}

void nosql_add_index(struct arena *arena, struct table *table, int position, bool unique)
{
	LIST_EACH(index, &table->indexes)
		if (index->columns.items[0] == position)
			return;
	struct table_index index = {
		.name = arena_printf(arena, "%s_%s_key", table->name,
				     table->columns.items[position].name),
		.unique = unique,
		.primary =
			unique && !table->indexes.count && !table->columns.items[position].hidden,
	};
	LIST_PUSH(arena, &index.columns, position);
	LIST_PUSH(arena, &table->indexes, index);
}

bool nosql_blame(const struct table *table, const struct table_column *column, struct error *err)
{
	return error_prefix(err, "column \"%s\" of table \"%s\"", column->name, table->name);
}
