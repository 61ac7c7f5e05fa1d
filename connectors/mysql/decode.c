/*
 * connectors/mysql/decode.c: makes vectors of rows in the binary protocol.  A computed value may
 * come as any type that holds it, so the decoder goes by both the field and the wanted type.
 */
#include <math.h>

#include "connectors/mysql/connection.h"
#include "core/numeric_math.h"
#include "expr/time/calendar.h"

/* A row starts with a zero byte, and its bitmap of NULLs with two unused bits. */
#define NULL_BITS_BEFORE 10
#define LONG_LENGTH 0xfb

enum wire {
	WIRE_OTHER,
	WIRE_NULL,
	WIRE_SIGNED,
	WIRE_UNSIGNED,
	WIRE_BITS,
	WIRE_FLOAT,
	WIRE_DECIMAL,
	WIRE_MOMENT,
	WIRE_TIME
};

static const struct wire_type {
	enum wire wire;
	uint8_t size;
	uint8_t type; /* enum type_id */
} wire_types[256] = {
	[MYSQL_TYPE_NULL] = { WIRE_NULL, 0, TYPE_TEXT },
	[MYSQL_TYPE_TINY] = { WIRE_SIGNED, 1, TYPE_INT4 },
	[MYSQL_TYPE_SHORT] = { WIRE_SIGNED, 2, TYPE_INT4 },
	[MYSQL_TYPE_YEAR] = { WIRE_SIGNED, 2, TYPE_INT2 },
	[MYSQL_TYPE_INT24] = { WIRE_SIGNED, 4, TYPE_INT4 },
	[MYSQL_TYPE_LONG] = { WIRE_SIGNED, 4, TYPE_INT4 },
	[MYSQL_TYPE_LONGLONG] = { WIRE_SIGNED, 8, TYPE_INT8 },
	[MYSQL_TYPE_BIT] = { WIRE_BITS, 0, TYPE_NUMERIC },
	[MYSQL_TYPE_FLOAT] = { WIRE_FLOAT, 4, TYPE_FLOAT4 },
	[MYSQL_TYPE_DOUBLE] = { WIRE_FLOAT, 8, TYPE_FLOAT8 },
	[MYSQL_TYPE_DECIMAL] = { WIRE_DECIMAL, 0, TYPE_NUMERIC },
	[MYSQL_TYPE_NEWDECIMAL] = { WIRE_DECIMAL, 0, TYPE_NUMERIC },
	[MYSQL_TYPE_DATE] = { WIRE_MOMENT, 0, TYPE_DATE },
	[MYSQL_TYPE_DATETIME] = { WIRE_MOMENT, 0, TYPE_TIMESTAMP },
	[MYSQL_TYPE_TIMESTAMP] = { WIRE_MOMENT, 0, TYPE_TIMESTAMPTZ },
	[MYSQL_TYPE_TIME] = { WIRE_TIME, 0, TYPE_INTERVAL },
	[MYSQL_TYPE_JSON] = { WIRE_OTHER, 0, TYPE_JSONB },
};

/* Little-endian, of 1 to 8 bytes; 8 are readable. */
static inline uint64_t load_unsigned(const char *data, size_t size)
{
	uint64_t word;
	memcpy(&word, data, sizeof(word));
	return le64toh(word) & (UINT64_MAX >> (64 - 8 * size));
}

static inline int64_t load_signed(const char *data, size_t size)
{
	unsigned unused = 64 - 8 * size;
	return (int64_t)(load_unsigned(data, size) << unused) >> unused;
}

static bool find_cells(struct row_block *rows, int column, size_t size, struct error *err)
{
	const char *bytes = rows->bytes.data;
	size_t null_byte = (column + NULL_BITS_BEFORE) / 8;
	int null_bit = 1 << (column + NULL_BITS_BEFORE) % 8;
	for (size_t row = 0, count = rows->count; row < count; row++) {
		if (bytes[rows->bounds[row] + null_byte] & null_bit) {
			rows->cells[row] = (struct cell){ 0 };
			continue;
		}
		size_t start = rows->next[row], length = size;
		if (!size && UNLIKELY((length = (uint8_t)bytes[start++]) >= LONG_LENGTH)) {
			size_t digits = length == 0xfc ? 2 : 3 + 5 * (length != 0xfd);
			length = MIN(load_unsigned(bytes + start, digits), UINT32_MAX);
			start += digits;
		}
		if (UNLIKELY(start + length > rows->bounds[row + 1]))
			return rows_malformed(err);
		rows->cells[row] = (struct cell){ bytes + start, length };
		rows->next[row] = (uint32_t)(start + length);
	}
	return true;
}

static bool out_of_range(const struct vector *out, struct error *err)
{
	return error_set(err, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE, "%s out of range",
			 type_info(out->type)->sql_name);
}

static bool integer_fits(int id, int64_t value)
{
	return id == TYPE_INT8 ||
	       (id == TYPE_INT4 ? value == (int32_t)value : value == (int16_t)value);
}

/* The slow way, which takes any number into any type of number. */
static bool put_number(const struct column_input *input, struct vector *out, size_t row,
		       const struct numeric *number, struct error *err)
{
	struct value value = { 0 };
	if (out->type.id == TYPE_NUMERIC)
		value.numeric = *number;
	else if (out->type.id == TYPE_BOOL)
		value.boolean = numeric_sign(number);
	else if (type_is_float(out->type))
		value.real = out->type.id == TYPE_FLOAT4 ? (float)numeric_to_double(number)
							 : numeric_to_double(number);
	else if (numeric_trim(input->arena, number).scale)
		return sql_table_changed("an integer has a fraction", err);
	else if (!numeric_to_int(input->arena, number, &value.integer) ||
		 !integer_fits(out->type.id, value.integer))
		return out_of_range(out, err);
	vector_set(input->arena, out, input->count, row, &value);
	return true;
}

static inline bool put_integer(const struct column_input *input, struct vector *out, size_t row,
			       int128 value, struct error *err)
{
	if (LIKELY(type_is_integer(out->type) && value <= INT64_MAX &&
		   integer_fits(out->type.id, (int64_t)value))) {
		((int64_t *)out->values)[row] = (int64_t)value;
		return true;
	}
	struct numeric number = numeric_make(value, 0);
	return put_number(input, out, row, &number, err);
}

/* BIT comes as its bytes, high first. */
static uint64_t load_bits(const char *data, size_t size)
{
	uint64_t value = 0;
	for (size_t i = 0; i < size; i++)
		value = value << 8 | (uint8_t)data[i];
	return value;
}

#define DEFINE_INTEGER(name, load)                                                                \
	static bool name(const struct column_input *input, struct vector *out, struct error *err) \
	{                                                                                         \
		for (size_t row = 0, count = input->count; row < count; row++) {                  \
			const struct cell *cell = &input->cells[row];                             \
			if (!decode_null(input, out, row) &&                                      \
			    !put_integer(input, out, row, load(cell->data, cell->length), err))   \
				return false;                                                     \
		}                                                                                 \
		return true;                                                                      \
	}
DEFINE_INTEGER(decode_signed, load_signed)
DEFINE_INTEGER(decode_unsigned, load_unsigned)
DEFINE_INTEGER(decode_bits, load_bits)

static double load_real(const struct cell *cell)
{
	uint64_t bits = load_unsigned(cell->data, cell->length);
	union {
		uint32_t bits;
		float real;
	} narrow = { (uint32_t)bits };
	union {
		uint64_t bits;
		double real;
	} wide = { bits };
	return cell->length == sizeof(float) ? narrow.real : wide.real;
}

static bool decode_float(const struct column_input *input, struct vector *out, struct error *err)
{
	for (size_t row = 0; row < input->count; row++) {
		if (decode_null(input, out, row))
			continue;
		double real = load_real(&input->cells[row]);
		if (type_is_float(out->type)) {
			((double *)out->values)[row] =
				out->type.id == TYPE_FLOAT4 ? (float)real : real;
			continue;
		}
		if (real != trunc(real) || fabs(real) > 0x1p53)
			return sql_table_changed("an exact number came as a float", err);
		if (!put_integer(input, out, row, (int64_t)real, err))
			return false;
	}
	return true;
}

static bool decode_decimal(const struct column_input *input, struct vector *out, struct error *err)
{
	bool is_numeric = out->type.id == TYPE_NUMERIC;
	for (size_t row = 0, count = input->count; row < count; row++) {
		const struct cell *cell = &input->cells[row];
		int64_t coefficient;
		int scale;
		struct numeric number;
		bool ok = true;
		if (LIKELY(cell_scan_narrow(cell, &coefficient, &scale) &&
			   (is_numeric || !scale))) {
			if (is_numeric)
				put_narrow_numeric(input->arena, out, count, row, coefficient,
						   scale);
			else
				ok = put_integer(input, out, row, coefficient, err);
		} else if (!decode_null(input, out, row)) {
			ok = numeric_parse(input->arena, cell->data, cell->length, &number, err) &&
			     put_number(input, out, row, &number, err);
		}
		if (!ok)
			return false;
	}
	return true;
}

/* Hour, minute and second at `offset`, then microseconds; either may be left off. */
static int64_t load_clock(const struct cell *cell, size_t offset)
{
	const uint8_t *clock = (const uint8_t *)cell->data + offset;
	if (cell->length < offset + 3)
		return 0;
	int64_t micros = cell->length < offset + 7 ? 0 : load_signed(cell->data + offset + 3, 4);
	return time_from_clock(clock[0], clock[1], clock[2], micros);
}

static bool decode_moment(const struct column_input *input, struct vector *out, struct error *err)
{
	int64_t *values = out->values;
	bool is_date = out->type.id == TYPE_DATE;
	for (size_t row = 0, count = input->count; row < count; row++) {
		const struct cell *cell = &input->cells[row];
		uint64_t packed = cell->length >= 4 ? load_unsigned(cell->data, 4) : 0;
		int year = (uint16_t)packed, month = (uint8_t)(packed >> 16),
		    day = (int)(packed >> 24);
		if (UNLIKELY(!year || !month || !day)) {
			vector_set_null(input->arena, out, count, row);
			continue;
		}
		if (UNLIKELY(!civil_is_valid(year, month, day)))
			return error_set(err, SQLSTATE_DATETIME_FIELD_OVERFLOW,
					 "date/time field value out of range: \"%04d-%02d-%02d\"",
					 year, month, day);
		int64_t days = days_from_civil(year, month, day);
		values[row] = is_date ? days : days * MICROS_PER_DAY + load_clock(cell, 4);
	}
	return true;
}

/* A sign and a number of days come before the clock. */
static bool decode_time(const struct column_input *input, struct vector *out, struct error *err)
{
	for (size_t row = 0; row < input->count; row++) {
		const struct cell *cell = &input->cells[row];
		if (decode_null(input, out, row))
			continue;
		int64_t days = cell->length ? (int64_t)load_unsigned(cell->data + 1, 2) : 0;
		int64_t micros = days * MICROS_PER_DAY + load_clock(cell, 5);
		if (cell->length && *cell->data)
			micros = -micros;
		if (out->type.id == TYPE_INTERVAL)
			((struct interval *)out->values)[row] = (struct interval){ micros };
		else if (micros >= 0 && micros <= MICROS_PER_DAY)
			((int64_t *)out->values)[row] = micros;
		else
			return error_set(err, SQLSTATE_DATETIME_FIELD_OVERFLOW,
					 "time out of range");
	}
	return true;
}

/* The session's zone is UTC, whatever the client's is. */
static bool decode_string(const struct column_input *input, struct vector *out, struct error *err)
{
	static const struct expr_env utc;
	struct column_input in_utc = *input;
	in_utc.env = &utc;
	return decode_parsed(&in_utc, out, err);
}

static column_decoder *decoder_for(enum wire wire, struct type type)
{
	static column_decoder *const for_numbers[] = {
		[WIRE_SIGNED] = decode_signed,	 [WIRE_UNSIGNED] = decode_unsigned,
		[WIRE_BITS] = decode_bits,	 [WIRE_FLOAT] = decode_float,
		[WIRE_DECIMAL] = decode_decimal,
	};
	if (wire == WIRE_OTHER && type_is_text(type))
		return decode_text;
	if (wire == WIRE_OTHER || wire == WIRE_NULL)
		return type.id == TYPE_BYTEA ? decode_bytes : decode_string;
	if (wire == WIRE_TIME)
		return type.id == TYPE_INTERVAL || type.id == TYPE_TIME ? decode_time : NULL;
	if (wire == WIRE_MOMENT)
		return type.id == TYPE_DATE || type.id == TYPE_TIMESTAMP ||
				       type.id == TYPE_TIMESTAMPTZ
			       ? decode_moment
			       : NULL;
	return type.id >= TYPE_BOOL && type.id <= TYPE_NUMERIC ? for_numbers[wire] : NULL;
}

struct my_field my_plan_field(const MYSQL_FIELD *field, struct type type)
{
	const struct wire_type *sent = &wire_types[(uint8_t)field->type];
	bool is_unsigned = sent->wire == WIRE_SIGNED && field->flags & UNSIGNED_FLAG;
	return (struct my_field){ sent->size,
				  decoder_for(is_unsigned ? WIRE_UNSIGNED : sent->wire, type) };
}

struct type my_field_type(const MYSQL_FIELD *field)
{
	int id = wire_types[(uint8_t)field->type].type;
	if (field->flags & UNSIGNED_FLAG && field->type == MYSQL_TYPE_LONG)
		id = TYPE_INT8;
	else if (field->flags & UNSIGNED_FLAG && field->type == MYSQL_TYPE_LONGLONG)
		id = TYPE_NUMERIC;
	else if (id == TYPE_NONE)
		id = field->charsetnr == BINARY_CHARSET ? TYPE_BYTEA : TYPE_TEXT;
	return type_of(id);
}

bool my_decode_rows(struct my_connection *my, const struct sql_query *query, struct arena *arena,
		    struct batch *out, struct error *err)
{
	struct row_block *rows = &my->rows;
	const struct my_field *fields = (const void *)my->fields.data;
	const struct column_input input = { rows->cells, rows->count, arena, query->env };
	if (!row_block_seal(rows, (query->columns.count + NULL_BITS_BEFORE + 7) / 8, err))
		return false;
	*out = rows_new_batch(arena, query, rows->count);
	out->count = rows->count;
	for (int i = 0; i < out->width; i++)
		if (!find_cells(rows, i, fields[i].size, err) ||
		    !fields[i].decode(&input, &out->columns[i], err))
			return sql_blame_column(query, i, err);
	return true;
}
