/* connectors/odbc/query.c: runs a query, and turns its cells into vectors. */
#include "connectors/odbc/odbc.h"
#include "expr/time/calendar.h"

#define NANOS_PER_MICRO 1000

static SQLRETURN set_autocommit(struct odbc_connection *odbc, bool on)
{
	odbc->in_transaction = !on;
	return SQLSetConnectAttr(
		odbc->link, SQL_ATTR_AUTOCOMMIT,
		on ? (SQLPOINTER)SQL_AUTOCOMMIT_ON : (SQLPOINTER)SQL_AUTOCOMMIT_OFF, 0);
}

static bool open_result(struct odbc_connection *odbc, struct error *err)
{
	SQLSMALLINT width = 0;
	if (odbc->wants_transaction && !odbc->in_transaction)
		set_autocommit(odbc, false);
	odbc->result.open = true;
	if (!odbc_execute(odbc, odbc->sql, err) ||
	    !odbc_check(odbc, SQLNumResultCols(odbc->statement, &width), err))
		return false;
	return width < MAX(odbc->result.width, 1) ? rows_malformed(err) : odbc_bind(odbc, err);
}

bool odbc_start(struct connection *connection, const struct sql_query *query, struct error *err)
{
	struct odbc_connection *odbc = odbc_connection_of(connection);
	struct arena *arena = &odbc->request;
	int width = query->columns.count;
	arena_reset(arena);
	odbc->sql = arena_strdup(arena, query->statement.text);
	odbc->wants_transaction = query->in_transaction && odbc->product->snapshot_level;
	odbc->result = (struct odbc_result){ ARENA_ARRAY(arena, struct odbc_column, width), width };
	for (int i = 0; i < width; i++) {
		odbc->result.columns[i].form = odbc_form_of(odbc, query->columns.items[i]->type);
		odbc->result.columns[i].cells =
			arena_alloc(arena, BATCH_ROWS * sizeof(struct cell));
	}
	return odbc_run(odbc, open_result, ODBC_NO_DEADLINE, err);
}

static bool decode_doubles(const struct column_input *input, struct vector *out, struct error *err)
{
	double *values = out->values;
	for (size_t row = 0; row < input->count; row++) {
		if (decode_null(input, out, row))
			continue;
		memcpy(&values[row], input->cells[row].data, sizeof(double));
		if (out->type.id == TYPE_FLOAT4)
			values[row] = (float)values[row];
	}
	return true;
}

static bool decode_moments(const struct column_input *input, struct vector *out, struct error *err)
{
	int64_t *values = out->values;
	for (size_t row = 0; row < input->count; row++) {
		SQL_TIMESTAMP_STRUCT moment;
		if (decode_null(input, out, row))
			continue;
		memcpy(&moment, input->cells[row].data, sizeof(moment));
		/* ODBC has no year 0: the year -1 is 1 BC. */
		int year = moment.year + (moment.year < 0);
		if (!civil_is_valid(year, moment.month, moment.day))
			return error_set(err, SQLSTATE_DATETIME_FIELD_OVERFLOW,
					 "the source holds the invalid date %d-%d-%d", moment.year,
					 moment.month, moment.day);
		values[row] = days_from_civil(year, moment.month, moment.day);
		if (out->type.id != TYPE_DATE)
			values[row] =
				values[row] * MICROS_PER_DAY +
				time_from_clock(moment.hour, moment.minute, moment.second,
						((int64_t)moment.fraction + NANOS_PER_MICRO / 2) /
							NANOS_PER_MICRO);
	}
	return true;
}

static bool decode_column(const struct odbc_column *column, const struct column_input *input,
			  const struct sql_query *query, int position, struct vector *out,
			  struct error *err)
{
	if (column->form == SQL_C_DOUBLE)
		return decode_doubles(input, out, err);
	if (column->form == SQL_C_TYPE_TIMESTAMP)
		return decode_moments(input, out, err);
	if (column->form == SQL_C_BINARY)
		return decode_bytes(input, out, err);
	if (query->statement.raw_traits[position] & COLUMN_PADDED)
		cells_strip_padding(column->cells, input->count);
	return decode_printed(input, query, position, out, err);
}

bool odbc_fetch(struct connection *connection, const struct sql_query *query, struct arena *arena,
		struct batch *out, bool *done, struct error *err)
{
	struct odbc_connection *odbc = odbc_connection_of(connection);
	const struct odbc_result *result = &odbc->result;
	if (!odbc_run(odbc, odbc_read_batch, ODBC_NO_DEADLINE, err))
		return false;
	*done = !result->open;
	connection->received += result->bytes;
	*out = rows_new_batch(arena, query, result->count);
	out->count = result->count;
	for (int i = 0; i < out->width; i++) {
		const struct column_input input = { result->columns[i].cells, result->count,
						    arena };
		if (!decode_column(&result->columns[i], &input, query, i, &out->columns[i], err))
			return sql_blame_column(query, i, err);
	}
	return true;
}

/* Without the cancel, some drivers would read the rest of the result first. */
static bool drop_result(struct odbc_connection *odbc, struct error *err)
{
	if (odbc->result.open)
		SQLCancel(odbc->statement);
	return odbc_close_result(odbc, err);
}

void odbc_stop(struct connection *connection)
{
	odbc_tidy(odbc_connection_of(connection), drop_result);
}

static bool roll_back(struct odbc_connection *odbc, struct error *err)
{
	return SQL_SUCCEEDED(SQLEndTran(SQL_HANDLE_DBC, odbc->link, SQL_ROLLBACK)) &&
	       SQL_SUCCEEDED(set_autocommit(odbc, true));
}

void odbc_finish(struct connection *connection)
{
	struct odbc_connection *odbc = odbc_connection_of(connection);
	if (!connection->broken && odbc->in_transaction)
		odbc_tidy(odbc, roll_back);
	if (connection->broken)
		return;
	arena_release(&odbc->request);
	arena_release(&odbc->batch);
}
