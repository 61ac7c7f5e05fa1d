/* connectors/common/source.c: an SQL source's life, and its use outside of statements. */
#include "catalog/metadata.h"
#include "connectors/common/driver.h"

#define MAX_POOL_SIZE 1000
#define MAX_WAIT_MILLIS INT64_C(86400000)
#define PINGS 2

/* Measures the round trip as the quickest of a few, since a busy processor only ever adds time. */
static void greet(struct sql_source *source, struct connection *connection)
{
	const char *identify = connection->watched ? source->driver->identify : NULL;
	int64_t before = source->base.round_trip;
	int64_t best = before ? 2 * before : INT64_MAX;
	struct arena arena = { 0 };
	struct text_rows rows = { 0 };
	for (int i = 0; i < (before ? 1 : PINGS); i++) {
		struct error ignored;
		int64_t start = clock_now();
		if (!source->driver->ask(connection, &arena, identify ? identify : "SELECT 1",
					 &(struct string_list){ 0 }, start + source->metadata_time,
					 &rows, &ignored)) {
			source->driver->stop(connection);
			break;
		}
		int64_t taken = clock_now() - start;
		source->base.round_trip = best = MIN(best, taken);
	}
	if (identify && rows.count && rows.items[0][0])
		vigil_add(source, connection->watched, rows.items[0][0]);
	arena_release(&arena);
}

static void close_connection(struct pool *pool, struct connection *connection)
{
	if (connection->watched)
		vigil_remove(connection->watched);
	CONTAINER_OF(pool, struct sql_source, pool)->driver->disconnect(connection);
}

static struct connection *open_connection(struct pool *pool, struct error *err)
{
	struct sql_source *source = CONTAINER_OF(pool, struct sql_source, pool);
	struct connection *connection = source->driver->connect(source, err);
	if (connection && source->driver->ask)
		greet(source, connection);
	if (!connection || !connection->broken)
		return connection;
	sql_connection_lost(connection, "it ended or fell silent just after the login", err);
	close_connection(pool, connection);
	return NULL;
}

static int64_t read_time(const struct properties *properties, const char *key)
{
	return MIN(properties_number(properties, key), MAX_WAIT_MILLIS) * MILLISECOND;
}

struct source *sql_source_open(const struct connector *connector, const struct sql_driver *driver,
			       const struct properties *properties, struct error *err)
{
	static const char size_key[] = "connection-pool.max-size";
	int64_t limit = properties_number(properties, size_key);
	if (limit < 2 || limit > MAX_POOL_SIZE) {
		properties_error(properties, size_key, err, "\"%s\" must be from 2 to %d", size_key,
				 MAX_POOL_SIZE);
		return NULL;
	}
	struct arena arena = { 0 };
	struct sql_source *source = arena_zalloc(&arena, driver->source_size);
	source->arena = arena;
	source->base.connector = connector;
	source->base.costs = *driver->costs;
	source->base.max_cursors = MAX(driver->max_cursors, 1);
	source->dialect = driver->dialect;
	source->driver = driver;
	source->metadata_time = read_time(properties, "metadata.timeout");
	source->allows_writes = properties_bool(properties, "allow-writes");
	source->pool.connect = open_connection;
	source->pool.disconnect = close_connection;
	source->pool.connects_aside = source->pool.cancels_aside = driver->is_remote;
	source->pool.limit = (int)limit;
	source->pool.wait_time = read_time(properties, "connection-pool.wait-timeout");
	pool_init(&source->pool);
	source->base.pool = &source->pool;
	vigil_init(&source->vigil, read_time(properties, "connection.hang-timeout"));
	if (driver->configure(source, properties, err))
		return &source->base;
	sql_source_close(&source->base);
	return NULL;
}

void sql_source_close(struct source *base)
{
	struct sql_source *source = sql_source_of(base);
	vigil_stop(&source->vigil);
	pool_release(&source->pool);
	vigil_release(&source->vigil);
	struct arena arena = source->arena;
	arena_release(&arena);
}

static bool do_guarded(struct sql_source *source, struct connection *connection,
		       connection_work *work, void *context, struct error *err)
{
	struct guard guard;
	bool ok = guard_enter(&guard, source, connection, metadata_interrupt, err) &&
		  work(connection, context, err);
	return guard_leave(&guard, ok, err);
}

bool sql_source_use(struct sql_source *source, connection_work *work, void *context,
		    struct error *err)
{
	struct connection *connection =
		pool_take(&source->pool, POOL_METADATA, metadata_interrupt, err);
	if (!connection)
		return false;
	bool ok = do_guarded(source, connection, work, context, err);
	if (!ok && sql_may_retry(connection, err)) {
		connection = pool_renew(&source->pool, connection, metadata_interrupt, err);
		if (!connection)
			return false;
		ok = do_guarded(source, connection, work, context, err);
	}
	source->driver->finish(connection);
	pool_put(&source->pool, connection);
	return ok;
}

struct question {
	struct sql_source *source;
	struct arena *arena;
	const char *sql;
	struct string_list params;
	struct text_rows *answer;
};

static bool put_question(struct connection *connection, void *context, struct error *err)
{
	struct question *question = context;
	struct sql_source *source = question->source;
	*question->answer = (struct text_rows){ 0 };
	return source->driver->ask(connection, question->arena, question->sql, &question->params,
				   clock_now() + source->metadata_time, question->answer, err);
}

bool sql_source_ask(struct sql_source *source, struct arena *arena, const char *sql,
		    const char *first, const char *second, struct text_rows *out, struct error *err)
{
	struct question question = { .source = source, .arena = arena, .sql = sql, .answer = out };
	if (first)
		LIST_PUSH(arena, &question.params, first);
	if (second)
		LIST_PUSH(arena, &question.params, second);
	return sql_source_use(source, put_question, &question, err);
}

static bool is_native(const struct plan *plan)
{
	return plan->kind == PLAN_TABLE && plan->table.table->traits & TABLE_IS_NATIVE;
}

enum pushdown sql_source_offer(struct source *source, struct arena *arena, const struct plan *plan,
			       const char **reason)
{
	LIST_EACH(input, &plan->inputs) {
		if (is_native(*input)) {
			*reason = "a native query is sent as it is";
			return PUSHDOWN_DECLINED;
		}
	}
	return sql_offer(sql_source_of(source)->dialect, arena, plan, reason);
}

bool sql_source_takes_value(struct source *source, struct type type, const struct value *value)
{
	return sql_takes_value(sql_source_of(source)->dialect, type, value);
}

const char *sql_source_explain(struct source *source, struct arena *arena,
			       const struct scan_request *request)
{
	const struct plan *plan = request->plan->scan.request;
	if (is_native(plan))
		return plan->table.table->native;
	return sql_explain(sql_source_of(source)->dialect, arena, request);
}

void sql_find_tables(struct arena *arena, const struct plan *plan, struct table_nodes *out)
{
	if (plan->kind == PLAN_TABLE)
		LIST_PUSH(arena, out, plan);
	LIST_EACH(input, &plan->inputs)
		sql_find_tables(arena, *input, out);
}
