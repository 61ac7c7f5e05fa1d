/*
 * connectors/ferryql/ferryql.c: another gateway as a source.  It speaks PostgreSQL's protocol and
 * dialect, so only metadata and the search for loops are this connector's own.
 *
 * Each new connection sends a route, which every gateway behind it extends and passes on.  A
 * source that finds its own mark in the route is part of a loop.
 */
#include "connectors/ferryql/ferryql.h"

#include <stdlib.h>

#include "catalog/catalog.h"
#include "connectors/common/split_fields.h"
#include "connectors/postgresql/dialect.h"

#define MAX_ROUTE_LENGTH 1000

static const struct property_key keys[] = { SPLIT_FIELD_KEYS, { 0 } };

struct peer_source {
	struct pg_source base;
	const char *mark;
};

static struct peer_source *peer_of(struct sql_source *source)
{
	return CONTAINER_OF(source, struct peer_source, base.base);
}

static bool send_route(struct peer_source *peer, struct connection *connection, const char *route,
		       struct error *err)
{
	struct arena arena = { 0 };
	struct string_list params = { 0 };
	struct text_rows rows = { 0 };
	LIST_PUSH(&arena, &params, arena_printf(&arena, "%s%s", route, peer->mark));
	bool ok = pg_ask(connection, &arena, "SELECT ferryql_trace_route($1)", &params,
			 clock_now() + peer->base.base.metadata_time, &rows, err);
	arena_release(&arena);
	if (ok || !error_is(err, SQLSTATE_UNDEFINED_FUNCTION))
		return ok;
	error_set(err, SQLSTATE_UNABLE_TO_CONNECT, "the server is not a FerryQL gateway");
	return error_hint(err, "For PostgreSQL, use connector.name=postgresql.");
}

static struct connection *connect_along(struct sql_source *source, const char *route,
					struct error *err)
{
	struct connection *connection = pg_connect(source, err);
	if (!connection || send_route(peer_of(source), connection, route, err))
		return connection;
	pg_disconnect(connection);
	return NULL;
}

static struct connection *connect_peer(struct sql_source *source, struct error *err)
{
	return connect_along(source, "", err);
}

/* Not through the pool, whose new connections would start routes of their own. */
static bool trace(struct source *base, const char *route, struct error *err)
{
	struct sql_source *source = sql_source_of(base);
	if (strstr(route, peer_of(source)->mark) || strlen(route) > MAX_ROUTE_LENGTH) {
		error_set(err, SQLSTATE_INVALID_RECURSION, "these gateways form a loop");
		return error_hint(err,
				  "To let two gateways read each other, name one catalog in each "
				  "URL: jdbc:ferryql://HOST:5433/CATALOG.");
	}
	struct connection *connection = connect_along(source, route, err);
	if (connection)
		pg_disconnect(connection);
	return connection;
}

/* A transaction there would not hold a snapshot. */
static bool start(struct connection *connection, const struct sql_query *query, struct error *err)
{
	struct sql_query alone = *query;
	alone.in_transaction = false;
	alone.snapshot = NULL;
	return pg_start(connection, &alone, err);
}

static bool configure(struct sql_source *source, const struct properties *properties,
		      struct error *err)
{
	static const struct url_form form = { { "ferryql", "postgresql" }, 5433, DEFAULT_DATABASE };
	struct peer_source *peer = peer_of(source);
	peer->mark = arena_printf(&source->arena, "/%08x%08x", arc4random(), arc4random());
	/* It joins and groups as fast as this one, so work goes where the rows are. */
	source->base.costs.parallelism *= 2;
	return pg_configure(&peer->base, &form, properties, err) &&
	       split_fields_read(source, properties, err);
}

static const struct sql_driver driver = {
	.dialect = &postgresql_dialect,
	.costs = &pg_costs,
	.max_cursors = 4,
	.source_size = sizeof(struct peer_source),
	.configure = configure,
	.connect = connect_peer,
	.disconnect = pg_disconnect,
	.wake = pg_wake,
	.ask = pg_ask,
	.start = start,
	.fetch = pg_fetch,
	.stop = pg_stop,
	.finish = pg_finish,
	.lacks_snapshots = true,
	.is_remote = true,
	.inspect = peer_inspect,
	.map_column = peer_map_column,
	.describe_native = pg_describe_native,
};

static struct source *open_source(const struct properties *properties, struct error *err)
{
	return sql_source_open(&ferryql_connector, &driver, properties, err);
}

const struct connector ferryql_connector = {
	.names = { "ferryql" },
	.more_keys = keys,
	.open = open_source,
	.trace = trace,
	.read_statistics = peer_read_statistics,
	SQL_CONNECTOR_CALLS,
};
