/*
 * storage/parquet/write_form.c: chooses how a column is stored, and turns our values into
 * Parquet's.  A column has its type's native form while that holds every value, and else is text.
 */
#include "core/numeric_vector.h"
#include "expr/array/array.h"
#include "expr/codec.h"
#include "expr/time/calendar.h"
#include "storage/parquet/writing.h"

#define INT32_DIGITS 9

static const struct stored_form spelled = { .is_spelled = true,
					    .physical = PHYSICAL_BYTE_ARRAY,
					    .logical = LOGICAL_STRING };

/* Parquet's INTERVAL has no sign and no microseconds, and Spark and Arrow cannot read it. */
static const struct native_form {
	enum physical_type physical;
	enum logical_kind logical;
	int width;
} native_forms[TYPE_COUNT] = {
	[TYPE_BOOL] = { PHYSICAL_BOOLEAN, LOGICAL_NONE, 1 },
	[TYPE_INT2] = { PHYSICAL_INT32, LOGICAL_INTEGER, 4 },
	[TYPE_INT4] = { PHYSICAL_INT32, LOGICAL_NONE, 4 },
	[TYPE_INT8] = { PHYSICAL_INT64, LOGICAL_NONE, 8 },
	[TYPE_OID... TYPE_REGROLE] = { PHYSICAL_INT64, LOGICAL_NONE, 8 },
	[TYPE_FLOAT4] = { PHYSICAL_FLOAT, LOGICAL_NONE, 4 },
	[TYPE_FLOAT8] = { PHYSICAL_DOUBLE, LOGICAL_NONE, 8 },
	[TYPE_UNKNOWN] = { PHYSICAL_BYTE_ARRAY, LOGICAL_STRING },
	[TYPE_TEXT... TYPE_NAME] = { PHYSICAL_BYTE_ARRAY, LOGICAL_STRING },
	[TYPE_BYTEA] = { PHYSICAL_BYTE_ARRAY, LOGICAL_NONE },
	[TYPE_DATE] = { PHYSICAL_INT32, LOGICAL_DATE, 4 },
	[TYPE_TIME] = { PHYSICAL_INT64, LOGICAL_TIME, 8 },
	[TYPE_TIMESTAMP... TYPE_TIMESTAMPTZ] = { PHYSICAL_INT64, LOGICAL_TIMESTAMP, 8 },
	[TYPE_UUID] = { PHYSICAL_FIXED, LOGICAL_UUID, 16 },
	[TYPE_JSON... TYPE_JSONB] = { PHYSICAL_BYTE_ARRAY, LOGICAL_JSON },
};

static struct stored_form decimal_form(int precision, int scale)
{
	struct stored_form form = { .logical = LOGICAL_DECIMAL,
				    .precision = precision,
				    .scale = scale };
	form.width = precision <= INT32_DIGITS ? 4 : precision <= NUMERIC_NARROW_DIGITS ? 8 : 16;
	form.physical = form.width == 4	  ? PHYSICAL_INT32
			: form.width == 8 ? PHYSICAL_INT64
					  : PHYSICAL_FIXED;
	return form;
}

static struct stored_form numeric_form(struct type type)
{
	if (type.modifier >= 0 && type_precision(type) <= NUMERIC_WIDE_DIGITS &&
	    type_scale(type) >= 0 && type_scale(type) <= type_precision(type))
		return decimal_form(type_precision(type), type_scale(type));
	struct stored_form form = decimal_form(NUMERIC_NARROW_DIGITS, 0);
	form.scale_open = true;
	return form;
}

struct stored_form form_of(struct type type)
{
	struct type element = type_element(type);
	const struct native_form *native = &native_forms[element.id];
	struct stored_form form = spelled;
	if (element.id == TYPE_NUMERIC)
		form = numeric_form(element);
	else if (native->physical || native->width)
		form = (struct stored_form){ .is_spelled = element.id == TYPE_JSONB,
					     .physical = native->physical,
					     .logical = native->logical,
					     .width = native->width };
	form.is_list = type_is_array(type);
	return form;
}

/* A DECIMAL has one scale, so it holds numbers that all print with as many decimals. */
static struct stored_form widen_decimal(struct stored_form form, const struct vector *vector,
					size_t count)
{
	uint128 greatest = 0;
	for (size_t i = 0; i < count; i++) {
		if (vector_is_null(vector, i))
			continue;
		struct numeric number =
			vector->layout == LAYOUT_INT && !vector->display
				? numeric_make(((const int64_t *)vector->values)[i], vector->scale)
				: numeric_vector_get(vector, i);
		if (form.scale_open)
			form.scale = number.scale;
		form.scale_open = false;
		if (number.kind || number.size || number.scale != form.scale)
			return spelled;
		greatest = MAX(greatest, int128_magnitude(number.small));
	}
	int digits = MAX(decimal_digits(greatest), form.scale);
	if (digits <= form.precision)
		return form;
	return digits > NUMERIC_WIDE_DIGITS ? spelled
					    : decimal_form(NUMERIC_WIDE_DIGITS, form.scale);
}

static bool time_fits(enum logical_kind kind, int64_t value)
{
	return kind == LOGICAL_TIME
		       ? value < MICROS_PER_DAY
		       : value < INT64_MAX - UNIX_EPOCH_MICROS || value == TIMESTAMP_INFINITY;
}

static struct stored_form widen(struct stored_form form, const struct vector *vector, size_t count)
{
	if (form.logical == LOGICAL_DECIMAL)
		return widen_decimal(form, vector, count);
	if (form.logical != LOGICAL_TIME && form.logical != LOGICAL_TIMESTAMP)
		return form;
	for (size_t i = 0; i < count; i++)
		if (!vector_is_null(vector, i) &&
		    !time_fits(form.logical, ((const int64_t *)vector->values)[i]))
			return spelled;
	return form;
}

static struct array array_at(const struct vector *vector, size_t row)
{
	return vector_is_null(vector, row)
		       ? (struct array){ 0 }
		       : array_open(vector->type, (const struct text *)vector->values + row);
}

/* A LIST has one dimension, and no bounds. */
static bool are_lists(const struct vector *vector, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct array array = array_at(vector, i);
		if (array.count && (array.bounds.dimensions > 1 || array.bounds.axes->lower != 1))
			return false;
	}
	return true;
}

/* One row for each entry of the lists, which is NULL unless it is an element's value. */
static struct vector list_entries(struct arena *arena, const struct vector *vector, size_t count,
				  struct chunk_values *levels)
{
	size_t total = 0, next = 0;
	for (size_t i = 0; i < count; i++)
		total += (size_t)MAX(array_at(vector, i).count, 1);
	levels->entries = total;
	levels->definitions = ARENA_ARRAY(arena, uint32_t, total);
	levels->repetitions = ARENA_ARRAY(arena, uint32_t, total);
	struct vector entries = vector_new(arena, type_element(vector->type), total);
	for (size_t i = 0; i < count; i++) {
		struct array array = array_at(vector, i);
		for (int j = 0; j < MAX(array.count, 1); j++, next++) {
			struct value value = array.count ? array_get(arena, &array, j) : VALUE_NULL;
			vector_set(arena, &entries, total, next, &value);
			levels->repetitions[next] = j > 0;
			levels->definitions[next] =
				!vector_is_null(vector, i) + (array.count > 0) + !value.null;
		}
	}
	return entries;
}

bool form_admit(struct arena *arena, struct stored_form *form, const struct vector *vector,
		size_t count)
{
	struct stored_form old = *form;
	if (!old.is_list) {
		*form = widen(old, vector, count);
	} else if (are_lists(vector, count)) {
		struct chunk_values levels;
		struct vector entries = list_entries(arena, vector, count, &levels);
		*form = widen(old, &entries, levels.entries);
		form->is_list = true;
	} else {
		*form = spelled;
	}
	return form->is_list == old.is_list && form->physical == old.physical &&
	       form->scale == old.scale && form->precision == old.precision;
}

/* The infinities are the ends of the range, as DuckDB has them. */
static void lower_times(int64_t *values, size_t count, int64_t infinity, int64_t epoch)
{
	for (size_t i = 0; i < count; i++)
		values[i] = values[i] == infinity   ? infinity
			    : values[i] < -infinity ? -infinity
						    : values[i] + epoch;
}

static void lower_words(const struct stored_form *form, const struct vector *vector, size_t count,
			int64_t *out)
{
	if (vector->layout == LAYOUT_BOOL) {
		for (size_t i = 0; i < count; i++)
			out[i] = ((const uint8_t *)vector->values)[vector_slot(vector, i)];
	} else if (form->physical == PHYSICAL_FLOAT) {
		for (size_t i = 0; i < count; i++) {
			float real =
				(float)((const double *)vector->values)[vector_slot(vector, i)];
			uint32_t bits;
			memcpy(&bits, &real, sizeof(bits));
			out[i] = bits;
		}
	} else if (form->logical == LOGICAL_DECIMAL &&
		   (vector->layout != LAYOUT_INT || vector->scale != form->scale)) {
		for (size_t i = 0; i < count; i++)
			out[i] = (int64_t)numeric_vector_get(vector, vector_slot(vector, i)).small;
	} else {
		slots_copy(out, vector->values, sizeof(*out), vector->index, count);
	}
	if (form->logical == LOGICAL_DATE)
		lower_times(out, count, DATE_INFINITY, UNIX_EPOCH_DAYS);
	else if (form->logical == LOGICAL_TIMESTAMP)
		lower_times(out, count, TIMESTAMP_INFINITY, UNIX_EPOCH_MICROS);
}

static struct text lower_wide(struct arena *arena, int128 coefficient)
{
	uint64_t halves[] = { htobe64((uint64_t)(coefficient >> 64)),
			      htobe64((uint64_t)coefficient) };
	return text_copy(arena, (const char *)halves, sizeof(halves));
}

/* None of the rows is NULL. */
static bool lower_values(struct arena *arena, const struct stored_form *form,
			 const struct vector *vector, struct chunk_values *out, struct error *err)
{
	static const struct expr_env defaults;
	struct vector flat = { 0 };
	if (form->physical < PHYSICAL_BYTE_ARRAY) {
		out->words = arena_alloc(arena, out->count * sizeof(*out->words));
		lower_words(form, vector, out->count, out->words);
	} else if (form->is_spelled) {
		if (!codec_encode_vector(arena, &defaults, vector, out->count, false, &flat, err))
			return false;
		out->texts = flat.values;
	} else if (vector->layout == LAYOUT_TEXT) {
		out->texts = vector_flatten(arena, vector, out->count).values;
	} else {
		out->texts = arena_alloc(arena, out->count * sizeof(*out->texts));
		for (size_t i = 0; i < out->count; i++)
			out->texts[i] = lower_wide(arena, vector_get(vector, i).numeric.small);
	}
	return true;
}

bool form_lower(struct arena *arena, const struct stored_form *form, const struct vector *vector,
		size_t count, struct chunk_values *out, struct error *err)
{
	*out = (struct chunk_values){ .entries = count };
	struct vector entries = form->is_list ? list_entries(arena, vector, count, out) : *vector;
	out->count = out->entries;
	if (entries.nulls) {
		uint32_t *present = arena_alloc(arena, out->entries * sizeof(*present));
		out->count = 0;
		for (size_t i = 0; i < out->entries; i++) {
			present[out->count] = (uint32_t)i;
			out->count += !entries.nulls[i];
		}
		entries.index = present;
	}
	if (!form->is_list && out->count < count) {
		out->definitions = arena_alloc(arena, count * sizeof(*out->definitions));
		for (size_t i = 0; i < count; i++)
			out->definitions[i] = !vector->nulls[i];
	}
	entries.nulls = NULL;
	entries.constant = false;
	return !out->count || lower_values(arena, form, &entries, out, err);
}
