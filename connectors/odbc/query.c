/* connectors/odbc/query.c: asks the driver's host for rows, and turns their cells into vectors. */
#include "connectors/common/printed.h"
#include "connectors/odbc/odbc.h"
#include "expr/time/calendar.h"

#define NANOS_PER_MICRO 1000
/* How long closing a result or a transaction may take. */
#define TIDY_TIME (2000 * MILLISECOND)

bool odbc_start(struct connection *connection, const struct sql_query *query, struct error *err)
{
	struct odbc_connection *odbc = odbc_connection_of(connection);
	struct packet *request = odbc_request(odbc, REQUEST_START);
	odbc->in_transaction |= query->in_transaction && odbc->product->snapshot_level;
	/* The tag comes last, since drivers tell a query by its first word. */
	struct arena scratch = { 0 };
	packet_put_text(request,
			arena_printf(&scratch, "%s %s", query->statement.text,
				     odbc->product->may_lack_comments ? "" : query->comment));
	arena_release(&scratch);
	packet_put_number(request, odbc->in_transaction);
	packet_put_number(request, (uint32_t)query->columns.count);
	LIST_EACH(column, &query->columns)
		packet_put_number(request, (*column)->type.id);
	return odbc_call(odbc, NO_DEADLINE, err);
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

static bool decode_column(struct odbc_connection *odbc, const struct column_input *input,
			  const struct sql_query *query, int position, struct vector *out,
			  struct error *err)
{
	SQLSMALLINT form = odbc_form_of(odbc->product, out->type);
	if (form == SQL_C_DOUBLE)
		return decode_doubles(input, out, err);
	if (form == SQL_C_TYPE_TIMESTAMP)
		return decode_moments(input, out, err);
	if (form == SQL_C_BINARY)
		return decode_bytes(input, out, err);
	if (query->statement.raw_traits[position] & COLUMN_PADDED)
		cells_strip_padding(odbc->cells, input->count);
	return decode_printed(input, query, position, out, err);
}

bool odbc_fetch(struct connection *connection, const struct sql_query *query, struct arena *arena,
		struct batch *out, bool *done, struct error *err)
{
	struct odbc_connection *odbc = odbc_connection_of(connection);
	struct packet *packet = odbc_request(odbc, REQUEST_FETCH);
	if (!odbc_call(odbc, NO_DEADLINE, err))
		return false;
	*done = !packet_take_number(packet);
	const struct column_input input = { odbc->cells, packet_take_number(packet), arena };
	if (input.count > BATCH_ROWS)
		return rows_malformed(err);
	connection->received += packet->bytes.length;
	*out = rows_new_batch(arena, query, input.count);
	out->count = input.count;
	for (int i = 0; i < out->width; i++) {
		for (size_t row = 0; row < input.count; row++)
			odbc->cells[row] = packet_take_cell(packet);
		if (packet->malformed)
			return rows_malformed(err);
		if (!decode_column(odbc, &input, query, i, &out->columns[i], err))
			return sql_blame_column(query, i, err);
	}
	return true;
}

static void tidy(struct odbc_connection *odbc, enum request_kind kind)
{
	struct error ignored;
	odbc_request(odbc, kind);
	if (!odbc->base.broken && !odbc_call(odbc, clock_now() + TIDY_TIME, &ignored))
		odbc->base.broken = true;
}

void odbc_stop(struct connection *connection)
{
	tidy(odbc_connection_of(connection), REQUEST_STOP);
}

void odbc_finish(struct connection *connection)
{
	struct odbc_connection *odbc = odbc_connection_of(connection);
	if (odbc->in_transaction)
		tidy(odbc, REQUEST_FINISH);
	odbc->in_transaction = false;
	buffer_release(&odbc->packet.bytes);
}

bool odbc_inspect(struct connection *connection, struct arena *arena,
		  const struct inspection *wanted, struct text_rows *out, struct error *err)
{
	struct odbc_connection *odbc = odbc_connection_of(connection);
	struct packet *packet = odbc_request(odbc, REQUEST_INSPECT);
	packet_put_number(packet, wanted->depth);
	packet_put_text(packet, wanted->schema);
	packet_put_text(packet, wanted->name);
	if (!odbc_call(odbc, wanted->deadline, err))
		return false;
	for (uint32_t left = packet_take_number(packet); left && !packet->malformed; left--) {
		const char **row = ARENA_ARRAY(arena, const char *, ROW_WIDTH);
		for (int i = 0; i < ROW_WIDTH; i++) {
			const char *text = packet_take_text(packet);
			row[i] = text ? arena_strdup(arena, text) : NULL;
		}
		LIST_PUSH(arena, out, row);
	}
	return !packet->malformed || rows_malformed(err);
}

void odbc_map_column(struct table_column *column, const char *const *row)
{
	column->type = type_of((int)row_number(row[ODBC_ROW_TYPE_ID], 0));
	column->type.modifier = (int32_t)row_number(row[ODBC_ROW_MODIFIER], -1);
	column->traits = (unsigned)row_number(row[ODBC_ROW_TRAITS], 0);
}
