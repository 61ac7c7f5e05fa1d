/* storage/parquet/convert.c: turns plain values into ours. */
#include <math.h>
#include <stdlib.h>

#include "expr/codec.h"
#include "expr/json/scan.h"
#include "expr/time/calendar.h"
#include "storage/parquet/parquet.h"

#define LENGTH_SIZE sizeof(uint32_t)

/* Sets each result from the value at `at`.  The loop for all rows can be vectorized. */
#define EACH_FIXED(results, width, value)                                               \
	do {                                                                            \
		const uint8_t *first_ = values->data + (size_t)window->first * (width); \
		const uint32_t *rows_ = window->rows;                                   \
		size_t count_ = window->count;                                          \
		for (size_t i = 0; !rows_ && i < count_; i++) {                         \
			const uint8_t *at = first_ + i * (width);                       \
			(results)[i] = (value);                                         \
		}                                                                       \
		for (size_t i = 0; rows_ && i < count_; i++) {                          \
			const uint8_t *at = first_ + (size_t)rows_[i] * (width);        \
			(results)[i] = (value);                                         \
		}                                                                       \
	} while (0)

/* If only the lengths hold bytes that are zero or high, no string needs a check of its own. */
bool plain_values_open(struct arena *arena, const struct leaf *leaf, struct bytes data,
		       size_t count, struct plain_values *out, struct error *err)
{
	*out = (struct plain_values){ data.data, count };
	if (count > data.size / (leaf->width ? leaf->width : LENGTH_SIZE))
		return file_damaged(err, "values");
	if (leaf->width)
		return true;
	uint32_t *starts = padded_alloc(arena, (count + 1) * sizeof(*starts), err);
	if (!starts)
		return false;
	size_t at = 0, special = 0;
	for (size_t i = 0; i < count; i++) {
		uint32_t length = load_le32(data.data + at);
		special += length - 1 < 127 ? 3 : values_count_special(data.data + at, LENGTH_SIZE);
		starts[i] = (uint32_t)at;
		at += LENGTH_SIZE + length;
		if (at > data.size)
			return file_damaged(err, "strings");
	}
	starts[count] = (uint32_t)at;
	out->starts = starts;
	out->is_utf8 = leaf->has_checked_text || values_count_special(data.data, at) == special;
	return true;
}

static inline struct bytes bytes_at(const struct leaf *leaf, const struct plain_values *values,
				    size_t position)
{
	if (!values->starts)
		return (struct bytes){ values->data + position * leaf->width, leaf->width };
	size_t start = values->starts[position] + LENGTH_SIZE;
	return (struct bytes){ values->data + start, values->starts[position + 1] - start };
}

static VECTORIZED void read_integers(const struct leaf *leaf, const struct plain_values *values,
				     const struct window *window, int64_t *restrict out)
{
	if (leaf->physical == PHYSICAL_INT64)
		EACH_FIXED(out, 8, (int64_t)load_le64(at));
	else if (leaf->is_unsigned)
		EACH_FIXED(out, 4, load_le32(at));
	else
		EACH_FIXED(out, 4, (int32_t)load_le32(at));
}

static bool finish_times(const struct leaf *leaf, int64_t *values, size_t count, struct error *err)
{
	if (!values_check_range(values, count, 0, SECONDS_PER_DAY * leaf->per_second,
				leaf->form.type, err))
		return false;
	for (size_t i = 0; leaf->per_second != MICROS_PER_SECOND && i < count; i++)
		values[i] =
			leaf->per_second < MICROS_PER_SECOND ? values[i] * 1000 : values[i] / 1000;
	return true;
}

static bool finish_integers(const struct leaf *leaf, int64_t *values, size_t count,
			    struct error *err)
{
	struct type type = leaf->form.type;
	switch (type.id) {
	case TYPE_DATE:
		return values_to_dates(values, count, err);
	case TYPE_TIME:
		return finish_times(leaf, values, count, err);
	case TYPE_TIMESTAMP:
	case TYPE_TIMESTAMPTZ:
		return values_to_timestamps(values, count, leaf->per_second, err);
	default:
		return values_check_integers(values, count, type, err);
	}
}

/* Nanoseconds of the day, then a Julian day.  Spark lets the sum wrap around for far years. */
static int64_t int96_timestamp(const uint8_t *at)
{
	uint64_t days = (uint64_t)((int64_t)(int32_t)load_le32(at + 8) - JULIAN_EPOCH_DAYS);
	return (int64_t)(days * MICROS_PER_DAY + (uint64_t)floor_div((int64_t)load_le64(at), 1000));
}

static bool read_int96(const struct leaf *leaf, const struct plain_values *values,
		       const struct window *window, int64_t *out, struct error *err)
{
	int64_t margin = leaf->zone ? MICROS_PER_DAY : 0;
	EACH_FIXED(out, 12, int96_timestamp(at));
	if (!values_check_range(out, window->count, TIMESTAMP_FIRST + margin,
				TIMESTAMP_END - 1 - margin, leaf->form.type, err))
		return false;
	for (size_t i = 0; leaf->zone && i < window->count; i++)
		out[i] += zone_offset(leaf->zone, out[i]) * MICROS_PER_SECOND;
	if (leaf->is_julian)
		values_from_julian(out, window->count, leaf->form.type);
	return true;
}

static double half_float(const uint8_t *at)
{
	int exponent = at[1] >> 2 & 31, fraction = (at[1] & 3) << 8 | at[0];
	double size = exponent == 31 ? (fraction ? NAN : INFINITY)
		      : exponent     ? ldexp(1024 + fraction, exponent - 25)
				     : ldexp(fraction, -24);
	return at[1] & 0x80 ? -size : size;
}

static struct interval interval_at(const uint8_t *at)
{
	return (struct interval){ .months = (int32_t)load_le32(at),
				  .days = (int32_t)load_le32(at + 4),
				  .microseconds = load_le32(at + 8) * INT64_C(1000) };
}

/* Big-endian two's complement. */
static bool read_long_decimal(struct arena *arena, struct bytes bytes, int scale,
			      struct numeric *out, struct error *err)
{
	if (bytes.size > NUMERIC_MAX_SCALE)
		return values_out_of_range(type_of(TYPE_NUMERIC), err);
	mpz_t number, range;
	mpz_inits(number, range, NULL);
	mpz_import(number, bytes.size, 1, 1, 0, 0, bytes.data);
	if (bytes.size && *bytes.data & 0x80)
		mpz_setbit(range, bytes.size * 8);
	mpz_sub(number, number, range);
	char *digits = mpz_get_str(arena_alloc(arena, mpz_sizeinbase(number, 10) + 2), 10, number);
	mpz_clears(number, range, NULL);
	const char *text = arena_printf(arena, "%se-%d", digits, scale);
	return numeric_parse(arena, text, strlen(text), out, err);
}

/* False if it has more than 128 bits. */
static bool read_coefficient(const struct leaf *leaf, struct bytes bytes, int128 *out)
{
	if (leaf->physical == PHYSICAL_INT32) {
		*out = (int32_t)load_le32(bytes.data);
	} else if (leaf->physical == PHYSICAL_INT64) {
		uint64_t word = load_le64(bytes.data);
		*out = leaf->is_unsigned ? (int128)word : (int128)(int64_t)word;
	} else if (bytes.size - 1 < sizeof(int64_t)) {
		*out = (int64_t)load_be64(bytes.data) >> (64 - 8 * bytes.size);
	} else {
		*out = bytes.size && *bytes.data & 0x80 ? -1 : 0;
		for (size_t i = 0; i < bytes.size; i++) {
			if (*out >> 119 != *out >> 127)
				return false;
			*out = *out * 256 + bytes.data[i];
		}
	}
	return true;
}

static bool read_decimals(struct arena *arena, const struct leaf *leaf,
			  const struct plain_values *values, const struct window *window, void *out,
			  struct error *err)
{
	enum layout layout = leaf->form.layout;
	for (size_t i = 0; i < window->count; i++) {
		struct bytes bytes = bytes_at(leaf, values, window->first + window_row(window, i));
		int128 small;
		bool fits = read_coefficient(leaf, bytes, &small) && numeric_fits_wide(small);
		if (fits && layout == LAYOUT_INT && numeric_fits_narrow(small))
			((int64_t *)out)[i] = (int64_t)small;
		else if (fits && layout == LAYOUT_WIDE)
			((int128 *)out)[i] = small;
		else if (layout != LAYOUT_NUMERIC)
			return values_out_of_range(leaf->form.type, err);
		else if (fits)
			((struct numeric *)out)[i] = numeric_make(small, leaf->scale);
		else if (!read_long_decimal(arena, bytes, leaf->scale, (struct numeric *)out + i,
					    err))
			return false;
	}
	return true;
}

static bool read_strings(struct arena *arena, const struct leaf *leaf,
			 const struct plain_values *values, const struct window *window,
			 struct text *restrict out, struct error *err)
{
	for (size_t i = 0; i < window->count; i++) {
		struct bytes bytes = bytes_at(leaf, values, window->first + window_row(window, i));
		values_view(bytes.data, bytes.size, &out[i]);
	}
	int type = leaf->form.type.id;
	if (type != TYPE_BYTEA && type != TYPE_UUID && !values->is_utf8 &&
	    !values_check_text(out, window->count, err))
		return false;
	for (size_t i = 0; type == TYPE_JSONB && i < window->count; i++) {
		struct text json = out[i];
		if (!jsonb_parse(arena, text_data(&json), json.length, &out[i], err))
			return false;
	}
	return true;
}

static bool read_spelled(struct arena *arena, const struct leaf *leaf,
			 const struct plain_values *values, const struct window *window, void *out,
			 struct error *err)
{
	static const struct expr_env defaults;
	struct codec_context context = { leaf->form.type, &defaults, arena };
	context.type.modifier = -1;
	codec_reader *parse = codec_of(context.type)->parse;
	size_t size = layout_size(leaf->form.layout);
	for (size_t i = 0; i < window->count; i++) {
		struct bytes bytes = bytes_at(leaf, values, window->first + window_row(window, i));
		struct text text = text_view((const char *)bytes.data, bytes.size);
		struct value value = { 0 };
		if ((!values->is_utf8 && !values_check_text(&text, 1, err)) ||
		    !parse(&context, (const char *)bytes.data, bytes.size, &value, err))
			return false;
		memcpy((char *)out + i * size, &value, size);
	}
	return true;
}

bool plain_values_read(struct arena *arena, const struct leaf *leaf,
		       const struct plain_values *values, const struct window *window, void *out,
		       struct error *err)
{
	enum layout layout = leaf->form.layout;
	if (leaf->is_spelled)
		return read_spelled(arena, leaf, values, window, out, err);
	if (leaf->physical == PHYSICAL_INT96)
		return read_int96(leaf, values, window, out, err);
	if (layout == LAYOUT_INT && leaf->physical <= PHYSICAL_INT64) {
		read_integers(leaf, values, window, out);
		if (!finish_integers(leaf, out, window->count, err))
			return false;
		if (leaf->is_julian)
			values_from_julian(out, window->count, leaf->form.type);
		return true;
	}
	if (leaf->form.type.id == TYPE_NUMERIC)
		return read_decimals(arena, leaf, values, window, out, err);
	if (layout == LAYOUT_TEXT)
		return read_strings(arena, leaf, values, window, out, err);
	if (layout == LAYOUT_BOOL)
		EACH_FIXED((uint8_t *)out, 1, *at != 0);
	else if (layout == LAYOUT_INTERVAL)
		EACH_FIXED((struct interval *)out, 12, interval_at(at));
	else if (leaf->physical == PHYSICAL_DOUBLE)
		EACH_FIXED((double *)out, 8, load_double(at));
	else if (leaf->physical == PHYSICAL_FLOAT)
		EACH_FIXED((double *)out, 4, load_float(at));
	else
		EACH_FIXED((double *)out, 2, half_float(at));
	return true;
}
