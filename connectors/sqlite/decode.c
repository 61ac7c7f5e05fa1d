/*
 * connectors/sqlite/decode.c: reads rows into vectors.  Any column may hold any kind of value, so
 * each is looked at, and one that does not convert to the declared type without loss is an error.
 */
#include <ctype.h>
#include <float.h>
#include <math.h>

#include "connectors/sqlite/connection.h"
#include "core/numeric_math.h"
#include "expr/codec.h"

#define SHORT_BATCH_ROWS 64
#define MAX_SHOWN 40
#define ISO_DATE_LENGTH 10

/* One value on its way into a vector. */
struct slot {
	struct arena *arena;
	struct vector *vector;
	size_t capacity;
	size_t row;
	size_t bytes; /* of the texts so far */
};

/* These return false if the value does not convert.  It is not NULL. */
typedef bool value_reader(struct slot *slot, sqlite3_value *value, int kind);

static void put(const struct slot *slot, const struct value *value)
{
	vector_set(slot->arena, slot->vector, slot->capacity, slot->row, value);
}

static bool read_integer(struct slot *slot, sqlite3_value *value, int kind)
{
	int64_t integer = sqlite3_value_int64(value);
	((int64_t *)slot->vector->values)[slot->row] = integer;
	if (UNLIKELY(kind != SQLITE_INTEGER) && (kind != SQLITE_FLOAT || integer == INT64_MAX ||
						 sqlite3_value_double(value) != (double)integer))
		return false;
	int id = slot->vector->type.id;
	return id == TYPE_INT8 ||
	       (id == TYPE_INT4 ? integer == (int32_t)integer : integer == (int16_t)integer);
}

static bool read_float(struct slot *slot, sqlite3_value *value, int kind)
{
	double real = sqlite3_value_double(value);
	((double *)slot->vector->values)[slot->row] =
		slot->vector->type.id == TYPE_FLOAT4 ? (float)real : real;
	return kind == SQLITE_FLOAT || kind == SQLITE_INTEGER;
}

static bool read_bytes(struct slot *slot, sqlite3_value *value, int kind)
{
	const char *data = sqlite3_value_blob(value);
	size_t length = sqlite3_value_bytes(value);
	((struct text *)slot->vector->values)[slot->row] = text_copy(slot->arena, data, length);
	slot->bytes += length;
	return true;
}

static bool read_text(struct slot *slot, sqlite3_value *value, int kind)
{
	const char *data = (const char *)sqlite3_value_text(value);
	size_t length = sqlite3_value_bytes(value);
	((struct text *)slot->vector->values)[slot->row] = text_copy(slot->arena, data, length);
	slot->bytes += length;
	return kind != SQLITE_BLOB && utf8_is_valid(data, length);
}

/* By the type's own input function, from the value's text.  Times without a zone are in UTC. */
static bool read_parsed(struct slot *slot, sqlite3_value *value, int kind)
{
	static const struct expr_env utc;
	const struct codec_context context = { slot->vector->type, &utc, slot->arena };
	const char *data = (const char *)sqlite3_value_text(value);
	size_t length = sqlite3_value_bytes(value);
	struct value parsed = { 0 };
	struct error ignored;
	if (kind == SQLITE_BLOB || !utf8_is_valid(data, length) ||
	    !codec_parse(&context, arena_copy(slot->arena, data, length), length, &parsed,
			 &ignored))
		return false;
	slot->bytes += length;
	put(slot, &parsed);
	return true;
}

static bool read_bool(struct slot *slot, sqlite3_value *value, int kind)
{
	if (kind != SQLITE_INTEGER)
		return read_parsed(slot, value, kind);
	int64_t integer = sqlite3_value_int64(value);
	((uint8_t *)slot->vector->values)[slot->row] = integer != 0;
	return integer == 0 || integer == 1;
}

/* The quick way: the float is the very one that a decimal of the column's scale is stored as. */
static bool read_plain_decimal(struct slot *slot, double real)
{
	struct type type = slot->vector->type;
	if (type.modifier < 0 || type_scale(type) < 0 || type_scale(type) > DBL_DIG)
		return false;
	double power = (double)(int64_t)numeric_powers[type_scale(type)];
	double coefficient = rint(real * power);
	double limit = (double)(int64_t)numeric_powers[MIN(type_precision(type), DBL_DIG)];
	if (!(fabs(coefficient) < limit) || coefficient / power != real)
		return false;
	put_narrow_numeric(slot->arena, slot->vector, slot->capacity, slot->row,
			   (int64_t)coefficient, type_scale(type));
	return true;
}

struct numeric lite_decimal_of(struct arena *arena, double real)
{
	for (int digits = DBL_DIG;; digits++) {
		struct numeric decimal = numeric_from_double(arena, real, digits);
		if (digits == DBL_DECIMAL_DIG || numeric_to_double(&decimal) == real)
			return decimal;
	}
}

/* A decimal is stored as a float, which is rounded to the declared scale as an INSERT would. */
static bool read_numeric(struct slot *slot, sqlite3_value *value, int kind)
{
	if (kind != SQLITE_INTEGER && kind != SQLITE_FLOAT)
		return read_parsed(slot, value, kind);
	double real = sqlite3_value_double(value);
	if (read_plain_decimal(slot, real))
		return true;
	struct type type = slot->vector->type;
	struct value number = { .numeric = kind == SQLITE_FLOAT
						   ? lite_decimal_of(slot->arena, real)
						   : numeric_make(sqlite3_value_int64(value), 0) };
	struct error ignored;
	if (type.modifier >= 0 && !numeric_fit(slot->arena, &number.numeric, type_precision(type),
					       type_scale(type), &ignored))
		return false;
	put(slot, &number);
	return true;
}

/*
 * Only ISO text is taken: a number might count seconds, milliseconds or Julian days, and a word
 * such as "now" is no fixed time.
 */
static bool read_moment(struct slot *slot, sqlite3_value *value, int kind)
{
	const unsigned char *text = sqlite3_value_text(value);
	if (kind != SQLITE_TEXT || sqlite3_value_bytes(value) < ISO_DATE_LENGTH)
		return false;
	return isdigit(text[0]) && isdigit(text[3]) && text[4] == '-' &&
	       read_parsed(slot, value, kind);
}

static bool read_uuid(struct slot *slot, sqlite3_value *value, int kind)
{
	bool is_packed = kind == SQLITE_BLOB && sqlite3_value_bytes(value) == 16;
	return (is_packed ? read_bytes : read_parsed)(slot, value, kind);
}

static value_reader *reader_for(struct type type)
{
	static value_reader *const readers[TYPE_COUNT] = {
		[TYPE_BOOL] = read_bool,	  [TYPE_INT2] = read_integer,
		[TYPE_INT4] = read_integer,	  [TYPE_INT8] = read_integer,
		[TYPE_FLOAT4] = read_float,	  [TYPE_FLOAT8] = read_float,
		[TYPE_NUMERIC] = read_numeric,	  [TYPE_TEXT] = read_text,
		[TYPE_VARCHAR] = read_text,	  [TYPE_BYTEA] = read_bytes,
		[TYPE_DATE] = read_moment,	  [TYPE_TIMESTAMP] = read_moment,
		[TYPE_TIMESTAMPTZ] = read_moment, [TYPE_UUID] = read_uuid,
	};
	return !type_is_array(type) && readers[type.id] ? readers[type.id] : read_parsed;
}

static bool misfit(const struct slot *slot, sqlite3_value *value, int kind, struct error *err)
{
	const char *type = type_format(slot->arena, slot->vector->type);
	const char *text = (const char *)sqlite3_value_text(value);
	size_t length = sqlite3_value_bytes(value);
	if (kind == SQLITE_BLOB)
		error_set(err, SQLSTATE_INVALID_TEXT_REPRESENTATION, "a blob is not a valid %s",
			  type);
	else if (!utf8_is_valid(text, length))
		return rows_invalid_text(err);
	else
		error_set(err, SQLSTATE_INVALID_TEXT_REPRESENTATION, "\"%.*s\" is not a valid %s",
			  (int)utf8_skip(text, length, MAX_SHOWN), text, type);
	return error_hint(err, "SQLite lets any column hold any value. Mend the value, or convert "
			       "it in a view or a native query.");
}

static bool read_row(sqlite3_stmt *statement, const struct sql_query *query, struct batch *batch,
		     value_reader *const *readers, struct slot *slot, struct error *err)
{
	for (int i = 0; i < batch->width; i++) {
		/* The connection belongs to one thread at a time, so the value needs no lock. */
		sqlite3_value *value = sqlite3_column_value(statement, i);
		int kind = sqlite3_value_type(value);
		slot->vector = &batch->columns[i];
		if (kind == SQLITE_NULL) {
			vector_set_null(slot->arena, slot->vector, slot->capacity, slot->row);
		} else if (UNLIKELY(!readers[i](slot, value, kind))) {
			misfit(slot, value, kind, err);
			return sql_blame_column(query, i, err);
		}
	}
	return true;
}

bool lite_fetch(struct connection *connection, const struct sql_query *query, struct arena *arena,
		struct batch *out, bool *done, struct error *err)
{
	struct lite_connection *lite = lite_connection_of(connection);
	struct slot slot = { arena, .capacity = query->is_short ? SHORT_BATCH_ROWS : BATCH_ROWS };
	*out = rows_new_batch(arena, query, slot.capacity);
	value_reader **readers = ARENA_ARRAY(arena, value_reader *, out->width);
	for (int i = 0; i < out->width; i++)
		readers[i] = reader_for(out->columns[i].type);

	for (; lite->has_row && slot.row < slot.capacity && slot.bytes < ROWS_MAX_BYTES; slot.row++)
		if (!read_row(lite->open, query, out, readers, &slot, err) || !lite_step(lite, err))
			return false;
	out->count = slot.row;
	connection->received += slot.bytes + slot.row * out->width * sizeof(int64_t);
	*done = !lite->has_row;
	if (*done)
		lite_stop(connection);
	return true;
}
