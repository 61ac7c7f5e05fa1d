/* storage/orc/decode.c: decodes the values of each type. */
#include "expr/time/calendar.h"
#include "expr/time/zone.h"
#include "storage/orc/orc.h"

#define MAX_VARINT 19
#define LOW_BITS 0x0101010101010101
#define NANOS_PER_SECOND 1000000000

static bool read_integers(struct stream *stream, struct runs runs, size_t count, int64_t *out,
			  struct error *err)
{
	return stream_read_integers(stream, runs, count, out) || file_damaged(err, "integers");
}

bool orc_decode_strings(const struct orc_column *column, struct stream *data,
			const int64_t *lengths, size_t count, struct arena *arena, struct text *out,
			struct error *err)
{
	uint64_t size = 0;
	if (!values_check_range(lengths, count, 0, INT32_MAX, column->form.type, err))
		return file_damaged(err, "strings");
	for (size_t i = 0; i < count; i++)
		size += (uint64_t)lengths[i];
	uint8_t *bytes = padded_alloc(arena, size, err);
	if (!bytes || !(stream_read(data, size, bytes) || file_damaged(err, "strings")))
		return false;
	const uint8_t *next = bytes;
	bool is_padded = column->type->kind == ORC_CHAR;
	for (size_t i = 0; i < count; next += lengths[i++]) {
		size_t length = (size_t)lengths[i];
		while (is_padded && length && next[length - 1] == ' ')
			length--;
		values_view(next, length, &out[i]);
	}
	return column->form.type.id == TYPE_BYTEA || !values_count_special(bytes, size) ||
	       values_check_text(out, count, err);
}

static bool read_floats(struct orc_column *column, size_t count, double *out, struct error *err)
{
	uint8_t bytes[BATCH_ROWS * sizeof(double)];
	bool is_double = column->type->kind == ORC_DOUBLE;
	if (!stream_read(&column->data, count * (is_double ? sizeof(double) : sizeof(float)),
			 bytes))
		return file_damaged(err, "floats");
	for (size_t i = 0; i < count; i++)
		out[i] = is_double ? load_double(bytes + i * sizeof(double))
				   : load_float(bytes + i * sizeof(float));
	return true;
}

/* The lowest three bits count the zeros that were left out, less one. */
static int64_t nanoseconds(int64_t stored)
{
	int zeros = (int)(stored & 7);
	return (int64_t)((uint64_t)(stored >> 3) * (uint64_t)numeric_powers[zeros ? zeros + 1 : 0]);
}

/* Seconds count from 2015 on the writer's clocks.  Java cuts them towards 1970. */
static bool read_timestamps(struct orc_column *column, size_t count, int64_t *out,
			    struct error *err)
{
	int64_t nanos[BATCH_ROWS];
	int64_t epoch = days_from_civil(2015, 1, 1) * MICROS_PER_DAY;
	if (column->zone)
		epoch -= zone_offset_of_local(column->zone, epoch) * MICROS_PER_SECOND;
	int64_t margin = MICROS_PER_DAY + epoch;
	if (!read_integers(&column->data, column->data_runs, count, out, err) ||
	    !read_integers(&column->extra, column->extra_runs, count, nanos, err) ||
	    !values_check_range(
		    out, count, (TIMESTAMP_FIRST + MICROS_PER_DAY - epoch) / MICROS_PER_SECOND,
		    (TIMESTAMP_END - margin) / MICROS_PER_SECOND, column->form.type, err))
		return false;
	for (size_t i = 0; i < count; i++) {
		int64_t fraction = nanoseconds(nanos[i]),
			instant = epoch + out[i] * MICROS_PER_SECOND;
		if (fraction <= -NANOS_PER_SECOND || fraction >= NANOS_PER_SECOND)
			return file_damaged(err, "timestamps");
		if (instant < -UNIX_EPOCH_MICROS && fraction >= NANOS_PER_SECOND / 1000)
			instant -= MICROS_PER_SECOND;
		if (column->zone)
			instant += zone_offset(column->zone, instant) * MICROS_PER_SECOND;
		out[i] = instant + floor_div(fraction, 1000);
	}
	return true;
}

/*
 * Reads coefficients for as long as they have at most eight bytes and the column's own scale, and
 * says how many.  Those always fit the narrow form.
 */
static size_t read_short_coefficients(struct bytes *input, const int64_t *scales, int scale,
				      size_t count, int64_t *restrict out)
{
	const uint8_t *data = input->data;
	size_t done = 0, used = 0, size = input->size;
	for (; done < count && scales[done] == scale && size - used >= sizeof(uint64_t); done++) {
		uint64_t word = load_le64(data + used), ends = ~word & 0x8080808080808080;
		if (!ends)
			break;
		used += (size_t)__builtin_ctzll(ends) / 8 + 1;
		/* Closes the gaps between the groups of seven bits, two at a time. */
		word &= (ends ^ (ends - 1)) & 0x7f7f7f7f7f7f7f7f;
		word = (word & 0x007f007f007f007f) | (word & 0x7f007f007f007f00) >> 1;
		word = (word & 0x00003fff00003fff) | (word & 0x3fff00003fff0000) >> 2;
		out[done] = zigzag_decode((word & 0x0fffffff) | (word & 0x0fffffff00000000) >> 4);
	}
	if (used)
		bytes_take(input, used);
	return done;
}

static bool read_coefficient(struct stream *stream, int128 *out)
{
	if (!stream_need(stream, MAX_VARINT) || !stream->held.size)
		return false;
	const uint8_t *data = stream->held.data;
	uint128 value = 0;
	for (size_t i = 0; i < MAX_VARINT; i++) {
		value |= (uint128)(data[i] & 0x7f) << 7 * i;
		*out = (int128)(value >> 1 ^ -(value & 1));
		if (data[i] < 0x80)
			return bytes_take(&stream->held, i + 1);
	}
	return false;
}

/* Each value has a scale of its own, since writers may drop zeros at its end. */
static bool rescale(int128 *value, int64_t from, int to)
{
	if (from < to - NUMERIC_WIDE_DIGITS || from > to + NUMERIC_WIDE_DIGITS)
		return false;
	if (from > to)
		*value /= numeric_powers[from - to];
	return from >= to || !__builtin_mul_overflow(*value, numeric_powers[to - from], value);
}

static bool skip_coefficients(struct stream *stream, size_t count)
{
	while (count) {
		if (!stream_need(stream, 1) || !stream->held.size)
			return false;
		const uint8_t *data = stream->held.data;
		size_t used = 0, size = stream->held.size;
		/* The product adds up the bytes that end a coefficient. */
		for (; count > sizeof(uint64_t) && size - used >= sizeof(uint64_t);
		     used += sizeof(uint64_t))
			count -= (~load_le64(data + used) >> 7 & LOW_BITS) * LOW_BITS >> 56;
		for (; count && used < size; used++)
			count -= data[used] < 0x80;
		bytes_take(&stream->held, used);
	}
	return true;
}

static bool read_decimal_range(struct orc_column *column, const int64_t *scales, size_t first,
			       size_t end, struct vector *out, struct error *err)
{
	enum layout layout = out->layout;
	for (size_t i = first; i < end; i++) {
		int128 value;
		if (layout == LAYOUT_INT &&
		    (i += read_short_coefficients(&column->data.held, scales + i, out->scale,
						  end - i, (int64_t *)out->values + i)) == end)
			break;
		if (!read_coefficient(&column->data, &value))
			return file_damaged(err, "decimals");
		int scale = layout == LAYOUT_NUMERIC
				    ? (int)MIN(MAX(scales[i], 0), NUMERIC_MAX_SCALE)
				    : out->scale;
		if ((scales[i] != scale && !rescale(&value, scales[i], scale)) ||
		    !(layout == LAYOUT_INT ? numeric_fits_narrow(value) : numeric_fits_wide(value)))
			return values_out_of_range(out->type, err);
		if (layout == LAYOUT_INT)
			((int64_t *)out->values)[i] = (int64_t)value;
		else if (layout == LAYOUT_WIDE)
			((int128 *)out->values)[i] = value;
		else
			((struct numeric *)out->values)[i] = numeric_make(value, scale);
	}
	return true;
}

static bool read_decimals(struct orc_column *column, size_t count, const struct window *wanted,
			  struct vector *out, struct error *err)
{
	int64_t scales[BATCH_ROWS];
	if (!read_integers(&column->extra, column->extra_runs, count, scales, err))
		return false;
	if (!wanted)
		return read_decimal_range(column, scales, 0, count, out, err);
	for (size_t i = 0, next = 0; i <= wanted->count; i++) {
		size_t row = i < wanted->count ? wanted->rows[i] : count;
		if (!skip_coefficients(&column->data, row - next))
			return file_damaged(err, "decimals");
		next = row + 1;
		if (row < count && !read_decimal_range(column, scales, row, next, out, err))
			return false;
	}
	return true;
}

/* Copies and checks only the wanted strings, a stretch of neighbours at a time. */
static bool read_strings(struct orc_column *column, size_t count, const struct window *wanted,
			 struct arena *arena, struct text *out, struct error *err)
{
	int64_t lengths[BATCH_ROWS];
	if (!read_integers(&column->extra, column->extra_runs, count, lengths, err))
		return false;
	if (!wanted)
		return orc_decode_strings(column, &column->data, lengths, count, arena, out, err);
	if (!values_check_range(lengths, count, 0, INT32_MAX, column->form.type, err))
		return file_damaged(err, "strings");
	memset(out, 0, count * sizeof(*out));
	for (size_t i = 0, next = 0; next < count;) {
		size_t first = i < wanted->count ? wanted->rows[i] : count, gap = 0;
		for (; next < first; next++)
			gap += (size_t)lengths[next];
		for (; i < wanted->count && wanted->rows[i] == next; i++)
			next++;
		if (!stream_read(&column->data, gap, NULL))
			return file_damaged(err, "strings");
		if (!orc_decode_strings(column, &column->data, lengths + first, next - first, arena,
					out + first, err))
			return false;
	}
	return true;
}

bool orc_decode(struct orc_column *column, size_t count, const struct window *wanted,
		struct arena *arena, struct vector *out, struct error *err)
{
	struct type type = out->type;
	if (out->layout == LAYOUT_TEXT)
		return read_strings(column, count, wanted, arena, out->values, err);
	if (out->layout == LAYOUT_BOOL)
		return stream_read_bits(&column->data, count, out->values) ||
		       file_damaged(err, "booleans");
	if (out->layout == LAYOUT_FLOAT)
		return read_floats(column, count, out->values, err);
	if (type.id == TYPE_NUMERIC && column->extra_runs.kind)
		return read_decimals(column, count, wanted, out, err);
	if (type_is_integer(type) || type.id == TYPE_NUMERIC)
		return read_integers(&column->data, column->data_runs, count, out->values, err) &&
		       values_check_integers(out->values, count, type, err);
	bool ok = type.id == TYPE_DATE ? read_integers(&column->data, column->data_runs, count,
						       out->values, err) &&
						 values_to_dates(out->values, count, err)
				       : read_timestamps(column, count, out->values, err);
	if (ok && orc_is_julian(column->stripe->orc))
		values_from_julian(out->values, count, type);
	return ok;
}
