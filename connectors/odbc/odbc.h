/*
 * connectors/odbc/odbc.h: the gateway's side of this connector.
 *
 * Drivers crash when their server goes away, and block where nothing can wake them.  So each
 * connection is a process of its own that hosts the driver (host/), and can be ended at any time.
 */
#ifndef CONNECTORS_ODBC_ODBC_H
#define CONNECTORS_ODBC_ODBC_H

#include <sys/types.h>

#include "connectors/odbc/packet.h"
#include "connectors/odbc/product.h"

struct odbc_source {
	struct sql_source base;
	const char *connection_string;
	struct string_list secrets; /* which a driver might repeat in an error */
	const char *product_name;   /* in place of what the driver says; or NULL */
	int connect_seconds;
	enum odbc_text_form text_form;

	pthread_mutex_t lock;
	bool knows_product; /* the first connection sets the dialect, before any table is known */
	struct dialect dialect;
};

struct odbc_connection {
	struct connection base;
	struct odbc_source *source;
	const struct odbc_product *product;
	pid_t host;
	int socket;
	int wake_fd;
	bool in_transaction;
	struct packet packet; /* a request, and then its reply */
	struct cell cells[BATCH_ROWS];
};

static inline struct odbc_connection *odbc_connection_of(struct connection *connection)
{
	return CONTAINER_OF(connection, struct odbc_connection, base);
}

extern const struct connector odbc_connector;

/* connection.c */
struct connection *odbc_connect(struct sql_source *source, struct error *err);
void odbc_disconnect(struct connection *connection);
void odbc_wake(struct connection *connection);
/* Begins a request, to which the caller adds its fields. */
struct packet *odbc_request(struct odbc_connection *odbc, enum request_kind kind);
/* Sends it, and leaves the reply's fields in the packet.  A broken wait breaks the connection. */
bool odbc_call(struct odbc_connection *odbc, int64_t deadline, struct error *err);

/* query.c */
bool odbc_start(struct connection *connection, const struct sql_query *query, struct error *err);
bool odbc_fetch(struct connection *connection, const struct sql_query *query, struct arena *arena,
		struct batch *out, bool *done, struct error *err);
void odbc_stop(struct connection *connection);
void odbc_finish(struct connection *connection);
bool odbc_inspect(struct connection *connection, struct arena *arena,
		  const struct inspection *wanted, struct text_rows *out, struct error *err);
void odbc_map_column(struct table_column *column, const char *const *row);

/* host/serve.c */
void odbc_serve(void);

#endif
