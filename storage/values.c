/* storage/values.c: converts and checks decoded values. */
#include "storage/values.h"

#include "expr/time/calendar.h"
#include "storage/file.h"

struct vector values_form(struct type type)
{
	struct vector form = { .type = type, .layout = (uint8_t)type_layout(type) };
	if (type.id != TYPE_NUMERIC)
		return form;
	if (type.modifier < 0 || type_precision(type) > NUMERIC_WIDE_DIGITS) {
		form.layout = LAYOUT_NUMERIC;
	} else {
		form.layout =
			type_precision(type) > NUMERIC_NARROW_DIGITS ? LAYOUT_WIDE : LAYOUT_INT;
		form.scale = (uint8_t)type_scale(type);
	}
	return form;
}

struct vector values_new(struct arena *arena, const struct vector *form, size_t count)
{
	struct vector vector = *form;
	vector.values = arena_alloc(arena, count * layout_size(form->layout));
	return vector;
}

const char *values_name(struct arena *arena, struct bytes name)
{
	char *copy = arena_strndup(arena, name.data ? (const char *)name.data : "", name.size);
	bool valid = utf8_is_valid(copy, name.size);
	for (size_t i = 0; !valid && i < name.size; i++)
		if ((signed char)copy[i] <= 0)
			copy[i] = '?';
	return copy;
}

bool values_out_of_range(struct type type, struct error *err)
{
	return error_set(err, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE,
			 "a value is out of range for type %s", type_info(type)->sql_name);
}

static VECTORIZED bool all_within(const int64_t *values, size_t count, int64_t low, int64_t high)
{
	int64_t outside = 0;
	for (size_t i = 0; i < count; i++)
		outside |= (values[i] < low) | (values[i] > high);
	return !outside;
}

bool values_check_range(const int64_t *values, size_t count, int64_t low, int64_t high,
			struct type type, struct error *err)
{
	return all_within(values, count, low, high) || values_out_of_range(type, err);
}

bool values_check_integers(const int64_t *values, size_t count, struct type type, struct error *err)
{
	if (type.id == TYPE_NUMERIC) {
		int64_t most = (int64_t)numeric_powers[NUMERIC_NARROW_DIGITS] - 1;
		return values_check_range(values, count, -most, most, type, err);
	}
	int64_t most = type.id == TYPE_INT2 ? INT16_MAX : INT32_MAX;
	return (type.id != TYPE_INT2 && type.id != TYPE_INT4) ||
	       values_check_range(values, count, -most - 1, most, type, err);
}

/* Does nothing, and is false, unless all of them lie from `low` to `high`. */
static VECTORIZED bool move_usual(int64_t *values, size_t count, int64_t low, int64_t high,
				  int64_t epoch)
{
	if (!all_within(values, count, low, high))
		return false;
	for (size_t i = 0; i < count; i++)
		values[i] -= epoch;
	return true;
}

/* The ends of the stored range stand for the infinities, as other programs write them. */
bool values_to_dates(int64_t *values, size_t count, struct error *err)
{
	int64_t first = DATE_FIRST + UNIX_EPOCH_DAYS,
		last = (int64_t)DATE_END + UNIX_EPOCH_DAYS - 1;
	if (move_usual(values, count, first, last, UNIX_EPOCH_DAYS))
		return true;
	for (size_t i = 0; i < count; i++) {
		if (values[i] >= first && values[i] <= last)
			values[i] -= UNIX_EPOCH_DAYS;
		else if (values[i] == -INT32_MAX || values[i] == INT32_MIN)
			values[i] = DATE_MINUS_INFINITY;
		else if (values[i] != DATE_INFINITY)
			return values_out_of_range(type_of(TYPE_DATE), err);
	}
	return true;
}

bool values_to_timestamps(int64_t *values, size_t count, int64_t per_second, struct error *err)
{
	int64_t factor = MAX(MICROS_PER_SECOND / per_second, 1);
	if (per_second == MICROS_PER_SECOND &&
	    move_usual(values, count, TIMESTAMP_FIRST + UNIX_EPOCH_MICROS, INT64_MAX - 1,
		       UNIX_EPOCH_MICROS))
		return true;
	for (size_t i = 0; i < count; i++) {
		int64_t value = values[i];
		if (UNLIKELY(value == INT64_MAX || value <= -INT64_MAX)) {
			values[i] = value > 0 ? TIMESTAMP_INFINITY : TIMESTAMP_MINUS_INFINITY;
			continue;
		}
		if (per_second > MICROS_PER_SECOND)
			value = floor_div(value, 1000);
		if (__builtin_mul_overflow(value, factor, &value) ||
		    value < TIMESTAMP_FIRST + UNIX_EPOCH_MICROS)
			return values_out_of_range(type_of(TYPE_TIMESTAMP), err);
		values[i] = value - UNIX_EPOCH_MICROS;
	}
	return true;
}

/* A leap day that only the Julian calendar has becomes March 1, as in Spark. */
static int64_t day_from_julian(int64_t day)
{
	/* In quarters of days from March 1 of the year 0, so that a leap day comes last. */
	int64_t quarters = 4 * (day - days_from_civil(0, 2, 28)) + 3;
	int64_t year = floor_div(quarters, 1461);
	return days_from_civil(year, 3, 1) + floor_mod(quarters, 1461) / 4;
}

void values_from_julian(int64_t *values, size_t count, struct type type)
{
	int64_t unit = type.id == TYPE_DATE ? 1 : MICROS_PER_DAY;
	for (size_t i = 0; i < count; i++) {
		if (LIKELY(values[i] >= GREGORIAN_START * unit) || values[i] < DATE_FIRST * unit)
			continue;
		int64_t day = floor_div(values[i], unit);
		values[i] += (day_from_julian(day) - day) * unit;
	}
}

bool values_zone_is_utc(const char *name)
{
	return !strcmp(name, "GMT") || !strcmp(name, "UTC") || !strcmp(name, "Etc/UTC");
}

bool values_find_zone(struct arena *arena, const char *name, const struct time_zone **out,
		      struct error *err)
{
	*out = NULL;
	if (!name || !*name || values_zone_is_utc(name))
		return true;
	/* Java counts the hours of GMT+8 eastwards, and POSIX westwards. */
	if (!strncmp(name, "GMT+", 4) || !strncmp(name, "GMT-", 4))
		name = arena_printf(arena, "GMT%c%s", name[3] == '+' ? '-' : '+', name + 4);
	return (*out = zone_find(arena, name, err));
}

bool values_check_text(const struct text *values, size_t count, struct error *err)
{
	for (size_t i = 0; i < count; i++)
		if (!utf8_is_valid(text_data(&values[i]), values[i].length))
			return error_set(err, SQLSTATE_CHARACTER_NOT_IN_REPERTOIRE,
					 "invalid byte sequence for encoding \"UTF8\"");
	return true;
}

bool values_as_text(struct vector *vector, size_t count, struct error *err)
{
	vector->type = type_of(TYPE_TEXT);
	for (size_t i = 0; i < count; i++)
		if (!vector_is_null(vector, i) &&
		    !values_check_text((const struct text *)vector->values + i, 1, err))
			return false;
	return true;
}

VECTORIZED size_t values_count_special(const uint8_t *data, size_t size)
{
	enum { STRETCH = 224 }; /* so that one byte can count them */
	size_t count = 0;
	for (size_t at = 0; at < size; at += STRETCH) {
		uint8_t here = 0;
		for (size_t i = at, end = MIN(at + STRETCH, size); i < end; i++)
			here += (int8_t)data[i] <= 0;
		count += here;
	}
	return count;
}

/* For values of `words` words.  It has no branches, since NULLs may lie anywhere. */
#define SPREAD(type, words)                                                                   \
	do {                                                                                  \
		for (__typeof__(type) *all = values; count-- > present;) {                    \
			type kept = (type)nulls[count] - 1;                                   \
			present -= !nulls[count];                                             \
			for (size_t i = 0; i < (words); i++)                                  \
				all[count * (words) + i] = all[present * (words) + i] & kept; \
		}                                                                             \
	} while (0)

void values_spread(void *values, size_t size, size_t present, const uint8_t *nulls, size_t count)
{
	typedef uint64_t __attribute__((may_alias)) word;
	if (size == sizeof(uint32_t))
		SPREAD(uint32_t, 1);
	else if (size == sizeof(word))
		SPREAD(word, 1);
	else if (size == 2 * sizeof(word))
		SPREAD(word, 2);
	else
		SPREAD(uint8_t, size);
}

void values_add_null_entry(struct arena *arena, struct vector *dictionary, size_t size)
{
	size_t width = layout_size(dictionary->layout);
	memset((char *)dictionary->values + size * width, 0, width);
	dictionary->nulls = arena_zalloc(arena, size + 1);
	dictionary->nulls[size] = 1;
}

bool values_bad_schema(int depth, struct error *err)
{
	if (depth <= MAX_NESTING)
		return file_damaged(err, "schema");
	return error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
			 "a column is nested more than %d deep", MAX_NESTING);
}
