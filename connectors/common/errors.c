/* connectors/common/errors.c: the errors that all SQL connectors word alike. */
#include "connectors/common/driver.h"

/* Libraries add lines of advice that mean nothing to a user of the gateway. */
static int first_line(const char *text)
{
	return (int)strcspn(text, "\n");
}

bool sql_connect_error(enum connect_fault fault, const char *cause, struct error *err)
{
	static const char *const hints[] = {
		[FAULT_UNREACHABLE] = "Check that the source is running and accepts connections, "
				      "and the host and port in connection-url.",
		[FAULT_LOGIN] = "Check connection-user and connection-password in the catalog "
				"file, and that this user may connect from here.",
		[FAULT_DATABASE] = "Check the database that connection-url names.",
		[FAULT_TLS] = "Check the TLS options in connection-url against the server's "
			      "certificate.",
	};
	error_set(err, SQLSTATE_UNABLE_TO_CONNECT, "could not connect: %.*s", first_line(cause),
		  cause);
	return error_hint(err, "%s", hints[fault]);
}

bool sql_connection_lost(struct connection *connection, const char *cause, struct error *err)
{
	connection->broken = true;
	error_set(err, SQLSTATE_CONNECTION_FAILURE, "lost the connection to the source: %.*s",
		  first_line(cause), cause);
	return error_hint(err, "Check that the source is running, then try again.");
}

bool sql_timed_out(struct error *err)
{
	error_set(err, SQLSTATE_SOURCE_ERROR, "the source did not answer in time");
	return error_hint(err, "It may be overloaded, or the table may be locked. The limit is "
			       "metadata.timeout in the catalog file.");
}

bool sql_canceled(struct error *err)
{
	return error_set(err, SQLSTATE_QUERY_CANCELED, "the request was canceled");
}

bool sql_native_refused(struct error *err)
{
	return error_set(err, SQLSTATE_READ_ONLY_TRANSACTION,
			 "a native query must be one statement that only reads, and gives rows");
}

bool sql_table_changed(const char *cause, struct error *err)
{
	error_set(err, SQLSTATE_SOURCE_TABLE_CHANGED, "a table has changed at the source: %s",
		  cause);
	return error_hint(err, "Run the statement again.");
}

bool sql_blame_column(const struct sql_query *query, int position, struct error *err)
{
	const struct column *column = query->columns.items[position];
	struct arena arena = { 0 };
	struct table_nodes nodes = { 0 };
	if (query->plan)
		sql_find_tables(&arena, query->plan, &nodes);

	const char *name = column->name;
	const struct table *table = nodes.count == 1 ? nodes.items[0]->table.table : NULL;
	LIST_EACH(node, &nodes) {
		int found = column_list_find(&(*node)->columns, column);
		if (found >= 0) {
			table = (*node)->table.table;
			name = table->columns.items[(*node)->table.positions.items[found]].name;
		}
	}
	arena_release(&arena);
	if (table)
		return error_prefix(err, "column \"%s\" of table \"%s\"", name, table->name);
	return error_prefix(err, "column \"%s\"", name ? name : "?column?");
}
