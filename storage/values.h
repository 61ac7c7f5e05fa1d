/* storage/values.h: the steps from a file's values to ours that Parquet and ORC share. */
#ifndef STORAGE_VALUES_H
#define STORAGE_VALUES_H

#include "core/vector.h"
#include "expr/time/zone.h"
#include "storage/bytes.h"

/* How deep lists, maps and structs may lie in each other. */
#define MAX_NESTING 100

/* For a schema that could not be read past this depth.  Returns false. */
bool values_bad_schema(int depth, struct error *err);
/* October 15, 1582.  Java's old classes, in Hive 2 and Spark 2, count earlier days as Julian. */
#define GREGORIAN_START (-152384)

/* Empty, in the one form that all of a column's vectors have. */
struct vector values_form(struct type type);
/* A flat vector in that form. */
struct vector values_new(struct arena *arena, const struct vector *form, size_t count);
/* A name from a file, with "?" for the bytes of one that is not UTF-8. */
const char *values_name(struct arena *arena, struct bytes name);

/* These check that values are in their type's range, and the first two move them from 1970. */
bool values_to_dates(int64_t *values, size_t count, struct error *err);
bool values_to_timestamps(int64_t *values, size_t count, int64_t per_second, struct error *err);
bool values_check_range(const int64_t *values, size_t count, int64_t low, int64_t high,
			struct type type, struct error *err);
/* For an integer type, or a numeric in its narrow form. */
bool values_check_integers(const int64_t *values, size_t count, struct type type,
			   struct error *err);
/* Moves each date or timestamp before GREGORIAN_START to its date in the Julian calendar. */
void values_from_julian(int64_t *values, size_t count, struct type type);
bool values_zone_is_utc(const char *name);
/* A time zone as Java names it; NULL for UTC or no name. */
bool values_find_zone(struct arena *arena, const char *name, const struct time_zone **out,
		      struct error *err);
bool values_out_of_range(struct type type, struct error *err);
bool values_check_text(const struct text *values, size_t count, struct error *err);
/* Makes a flat vector of bytes one of text, if they are UTF-8. */
bool values_as_text(struct vector *vector, size_t count, struct error *err);
/* As text_view, without branches, for a string in a block that is followed by BLOCK_PADDING. */
static inline void values_view(const uint8_t *data, size_t length, struct text *out)
{
	static const uint8_t ones[2 * TEXT_INLINE] = { [0 ... TEXT_INLINE - 1] = UINT8_MAX };
	const uint8_t *mask = ones + TEXT_INLINE - MIN(length, TEXT_INLINE);
	uint32_t prefix = htole32(load_le32(data) & load_le32(mask));
	uint64_t rest =
		htole64(load_le64(data + sizeof(prefix)) & load_le64(mask + sizeof(prefix)));
	out->length = (uint32_t)length;
	memcpy(out->bytes, &prefix, sizeof(prefix));
	out->tail = length > TEXT_INLINE ? (uintptr_t)data : rest;
}

/* The number of bytes that are zero or are not ASCII. */
size_t values_count_special(const uint8_t *data, size_t size);

/* Moves the first `present` values, of `size` bytes, apart to the rows that are not NULL. */
void values_spread(void *values, size_t size, size_t present, const uint8_t *nulls, size_t count);
/* Gives a dictionary of `size` entries, which has room for one more, a last one that is NULL. */
void values_add_null_entry(struct arena *arena, struct vector *dictionary, size_t size);

#endif
