/* connectors/store/decode.h: values from the text and JSON that stores hold. */
#ifndef CONNECTORS_STORE_DECODE_H
#define CONNECTORS_STORE_DECODE_H

#include "expr/json/json.h"

/* Time formats for value_from_time: Java's patterns, or a unit since 1970, with || between. */
#define TIME_ISO_8601 "yyyy[-MM[-dd['T'HH[:mm[:ss[.S][,S]]][Z]]]]"
#define TIME_RFC_2822 "[EEE, ]d MMM yyyy HH:mm[:ss] Z"
#define TIME_EPOCH_DAYS "epoch_day"
#define TIME_EPOCH_SECONDS "epoch_second"
#define TIME_EPOCH_MILLIS "epoch_millis"

/*
 * Each of these borrows nothing from its input, and rounds no number to make it fit.  A time that
 * names no zone is in UTC.
 */
bool value_from_text(struct arena *arena, struct type type, const char *data, size_t length,
		     struct value *out, struct error *err);
/* From valid JSON text.  With a `time_format`, as value_from_time. */
bool value_from_json(struct arena *arena, struct type type, const char *time_format,
		     struct json json, struct value *out, struct error *err);
/* For a date, time or timestamp. */
bool value_from_time(struct type type, const char *format, const char *data, size_t length,
		     struct value *out, struct error *err);
/* For a date or timestamp, from microseconds since 1970. */
bool value_from_epoch(struct type type, int128 micros, struct value *out, struct error *err);
/* Big-endian two's complement or IEEE 754, as Java writes them. */
bool value_from_binary(struct type type, const char *data, size_t length, struct value *out,
		       struct error *err);
/* Checks an integer or a numeric against its type's limits, and gives a numeric its scale. */
bool value_fit_number(struct arena *arena, struct type type, struct value *value,
		      struct error *err);

/* False if the format has a letter that value_from_time does not know. */
bool time_format_is_valid(const char *format);
/* The type that Trino or PostgreSQL calls so; TYPE_NONE if there is none. */
struct type type_from_declaration(const char *declared);

#endif
