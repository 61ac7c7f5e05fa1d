/*
 * connectors/odbc/host/fetch.c: reads a result into cells.  If all its values are short, a batch
 * comes in bound arrays; otherwise each value is asked for, in as many pieces as it takes.
 */
#include <unicode/ustring.h>

#include "connectors/odbc/host/host.h"

/* Text and bytes that are declared longer than this many characters count as long. */
#define MAX_SHORT_LENGTH 4000
#define PRINTED_SIZE 256
#define MAX_BOUND_BYTES (4 << 20)
#define PIECE_SIZE 8192
#define BYTES_PER_CHARACTER 4

SQLSMALLINT odbc_form_for(const struct odbc_session *odbc, struct type type)
{
	if (type_is_text(type) && odbc->wide)
		return SQL_C_WCHAR;
	return odbc_form_of(odbc->product, type);
}

/* 0 for a form whose values vary in length. */
static size_t fixed_size(SQLSMALLINT form)
{
	if (form == SQL_C_TYPE_TIMESTAMP)
		return sizeof(SQL_TIMESTAMP_STRUCT);
	return form == SQL_C_DOUBLE ? sizeof(double) : 0;
}

static size_t terminator_size(SQLSMALLINT form)
{
	return form == SQL_C_WCHAR ? sizeof(SQLWCHAR) : form == SQL_C_CHAR;
}

/* A buffer that any of the column's values fits in; 0 if there is no such size. */
static size_t buffer_size(const struct odbc_session *odbc, int position, SQLSMALLINT form)
{
	SQLSMALLINT type = 0, decimals, nullable, name_length;
	SQLULEN length = 0;
	SQLCHAR name[ODBC_NAME_SIZE];
	if (fixed_size(form))
		return fixed_size(form);
	SQLDescribeCol(odbc->statement, (SQLUSMALLINT)(position + 1), name, sizeof(name),
		       &name_length, &type, &length, &decimals, &nullable);
	if (odbc->product->ignores_lengths)
		return 0;
	switch (type) {
	case SQL_CHAR:
	case SQL_VARCHAR:
	case SQL_WCHAR:
	case SQL_WVARCHAR:
	case SQL_BINARY:
	case SQL_VARBINARY:
		return length && length <= MAX_SHORT_LENGTH ? (length + 1) * BYTES_PER_CHARACTER
							    : 0;
	case SQL_BIT:
	case SQL_TINYINT:
	case SQL_SMALLINT:
	case SQL_INTEGER:
	case SQL_BIGINT:
	case SQL_TYPE_TIME:
	case SQL_GUID:
		return PRINTED_SIZE / 4;
	case SQL_DECIMAL:
	case SQL_NUMERIC:
		return length < PRINTED_SIZE / 2 ? PRINTED_SIZE : 0;
	default:
		return 0;
	}
}

static SQLRETURN set_array_size(struct odbc_session *odbc, size_t rows)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	return SQLSetStmtAttr(odbc->statement, SQL_ATTR_ROW_ARRAY_SIZE, (SQLPOINTER)rows, 0);
}

bool odbc_bind(struct odbc_session *odbc, struct error *err)
{
	struct odbc_result *result = &odbc->result;
	struct arena *arena = &odbc->request;
	size_t row_size = 1;
	for (int i = 0; i < result->width; i++) {
		result->columns[i].size = buffer_size(odbc, i, result->columns[i].form);
		if (!result->columns[i].size)
			return true;
		row_size += result->columns[i].size;
	}
	size_t capacity = MAX(1, MIN(BATCH_ROWS, MAX_BOUND_BYTES / row_size));
	if (!SQL_SUCCEEDED(set_array_size(odbc, capacity)))
		return true;
	result->capacity = capacity;
	result->statuses = ARENA_ARRAY(arena, SQLUSMALLINT, capacity);
	bool ok = odbc_check(odbc,
			     SQLSetStmtAttr(odbc->statement, SQL_ATTR_ROWS_FETCHED_PTR,
					    &result->count, 0),
			     err) &&
		  odbc_check(odbc,
			     SQLSetStmtAttr(odbc->statement, SQL_ATTR_ROW_STATUS_PTR,
					    result->statuses, 0),
			     err);
	for (int i = 0; ok && i < result->width; i++) {
		struct odbc_column *column = &result->columns[i];
		column->values = arena_alloc(arena, capacity * column->size + CELL_SLACK);
		column->lengths = ARENA_ARRAY(arena, SQLLEN, capacity);
		ok = odbc_check(odbc,
				SQLBindCol(odbc->statement, (SQLUSMALLINT)(i + 1), column->form,
					   column->values, (SQLLEN)column->size, column->lengths),
				err);
	}
	return ok;
}

bool odbc_close_result(struct odbc_session *odbc, struct error *err)
{
	SQLRETURN status = SQLFreeStmt(odbc->statement, SQL_CLOSE);
	if (odbc->result.capacity) {
		SQLFreeStmt(odbc->statement, SQL_UNBIND);
		set_array_size(odbc, 1);
		SQLSetStmtAttr(odbc->statement, SQL_ATTR_ROWS_FETCHED_PTR, NULL, 0);
		SQLSetStmtAttr(odbc->statement, SQL_ATTR_ROW_STATUS_PTR, NULL, 0);
	}
	odbc->result.capacity = 0;
	odbc->result.open = false;
	return odbc_check(odbc, status, err);
}

/* Turns a cell of UTF-16 into UTF-8. */
static bool narrow(struct arena *arena, struct cell *cell, struct error *err)
{
	int32_t units = (int32_t)(cell->length / sizeof(UChar)), length;
	size_t room = (size_t)units * 3 + CELL_SLACK;
	char *text = arena_try_alloc(arena, room, err);
	UErrorCode status = U_ZERO_ERROR;
	if (!text)
		return false;
	u_strToUTF8(text, (int32_t)MIN(room, INT32_MAX), &length, (const void *)cell->data, units,
		    &status);
	*cell = (struct cell){ text, (size_t)length };
	return U_SUCCESS(status) || rows_invalid_text(err);
}

static bool take_bound_cells(struct odbc_session *odbc, struct odbc_column *column,
			     struct error *err)
{
	size_t fixed = fixed_size(column->form);
	size_t room = column->size - terminator_size(column->form);
	for (size_t row = 0; row < odbc->result.count; row++) {
		struct cell *cell = &column->cells[row];
		SQLLEN length = column->lengths[row];
		*cell = (struct cell){ 0 };
		if (length == SQL_NULL_DATA)
			continue;
		*cell = (struct cell){ column->values + row * column->size,
				       fixed ? fixed : (size_t)length };
		if (cell->length > room)
			return error_set(err, SQLSTATE_STRING_DATA_RIGHT_TRUNCATION,
					 "a value is longer than the ODBC driver said it could be");
		odbc->result.bytes += cell->length;
		if (column->form == SQL_C_WCHAR && !narrow(&odbc->batch, cell, err))
			return false;
	}
	return true;
}

static bool read_arrays(struct odbc_session *odbc, bool *ended, struct error *err)
{
	struct odbc_result *result = &odbc->result;
	SQLRETURN status = SQLFetch(odbc->statement);
	*ended = status == SQL_NO_DATA;
	if (*ended || !odbc_check(odbc, status, err)) {
		result->count = 0;
		return *ended;
	}
	if (!result->count || result->count > result->capacity)
		return rows_malformed(err);
	for (size_t row = 0; row < result->count; row++)
		if (result->statuses[row] == SQL_ROW_ERROR)
			return odbc_check(odbc, SQL_ERROR, err);
	for (int i = 0; i < result->width; i++)
		if (!take_bound_cells(odbc, &result->columns[i], err))
			return false;
	return true;
}

/* Appends the value to `out`, which must be empty, unless it is NULL. */
static bool get_pieces(struct odbc_session *odbc, int position, SQLSMALLINT form,
		       struct buffer *out, bool *null, struct error *err)
{
	size_t wanted = PIECE_SIZE;
	for (bool more = true; more;) {
		SQLLEN left = 0;
		char *room = buffer_reserve(out, wanted + CELL_SLACK);
		if (!room)
			return buffer_check(out, err);
		SQLRETURN status =
			SQLGetData(odbc->statement, (SQLUSMALLINT)(position + 1), form, room,
				   (SQLLEN)(wanted + terminator_size(form)), &left);
		if (status == SQL_NO_DATA)
			return true;
		if (!odbc_check(odbc, status, err))
			return false;
		*null = left == SQL_NULL_DATA;
		if (*null)
			return true;
		if (fixed_size(form))
			left = (SQLLEN)fixed_size(form);
		more = left < 0 || (size_t)left > wanted;
		out->length += more ? wanted : (size_t)left;
		wanted = left < 0 ? wanted * 2 : MAX((size_t)left - wanted, PIECE_SIZE);
	}
	return true;
}

/* The cell lies in `arena`, with a terminator. */
static bool get_cell(struct odbc_session *odbc, int position, SQLSMALLINT form,
		     struct buffer *scratch, struct arena *arena, struct cell *out,
		     struct error *err)
{
	bool null = false;
	scratch->length = 0;
	*out = (struct cell){ 0 };
	if (!get_pieces(odbc, position, form, scratch, &null, err) || null)
		return null;
	*out = (struct cell){ scratch->data, scratch->length };
	odbc->result.bytes += scratch->length;
	if (form == SQL_C_WCHAR)
		return narrow(arena, out, err);
	scratch->data[scratch->length] = '\0';
	out->data = arena_copy(arena, scratch->data, scratch->length + CELL_SLACK);
	return true;
}

static bool read_one_by_one(struct odbc_session *odbc, bool *ended, struct error *err)
{
	struct odbc_result *result = &odbc->result;
	struct buffer scratch = { 0 };
	int64_t deadline = clock_now() + ROWS_MAX_WAIT;
	bool ok = true;
	do {
		SQLRETURN status = SQLFetch(odbc->statement);
		*ended = status == SQL_NO_DATA;
		if (*ended)
			break;
		ok = odbc_check(odbc, status, err);
		for (int i = 0; ok && i < result->width; i++)
			ok = get_cell(odbc, i, result->columns[i].form, &scratch, &odbc->batch,
				      &result->columns[i].cells[result->count], err);
	} while (ok && ++result->count < BATCH_ROWS && result->bytes < ROWS_MAX_BYTES &&
		 clock_now() < deadline);
	buffer_release(&scratch);
	return ok;
}

bool odbc_read_batch(struct odbc_session *odbc, struct error *err)
{
	bool ended;
	arena_reset(&odbc->batch);
	odbc->result.count = odbc->result.bytes = 0;
	return (odbc->result.capacity ? read_arrays : read_one_by_one)(odbc, &ended, err) &&
	       (!ended || odbc_close_result(odbc, err));
}

bool odbc_read_text(struct odbc_session *odbc, SQLRETURN status, int width, struct text_rows *out,
		    struct error *err)
{
	SQLSMALLINT form = odbc_form_for(odbc, type_of(TYPE_TEXT)), sent = 0;
	struct buffer scratch = { 0 };
	*out = (struct text_rows){ 0 };
	bool ok = odbc_check(odbc, status, err) &&
		  odbc_check(odbc, SQLNumResultCols(odbc->statement, &sent), err);
	while (ok && (status = SQLFetch(odbc->statement)) != SQL_NO_DATA) {
		const char **row = ARENA_ARRAY(&odbc->request, const char *, width);
		ok = odbc_check(odbc, status, err);
		for (int i = 0; ok && i < MIN(width, sent); i++) {
			struct cell cell;
			ok = get_cell(odbc, i, form, &scratch, &odbc->request, &cell, err) &&
			     (!cell.data || utf8_is_valid(cell.data, cell.length) ||
			      rows_invalid_text(err));
			row[i] = cell.data;
		}
		LIST_PUSH(&odbc->request, out, row);
	}
	buffer_release(&scratch);
	return ok && odbc_close_result(odbc, err);
}
