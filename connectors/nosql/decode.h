/* connectors/nosql/decode.h: values from the text and JSON that stores hold. */
#ifndef CONNECTORS_NOSQL_DECODE_H
#define CONNECTORS_NOSQL_DECODE_H

#include "connectors/nosql/declaration.h"
#include "expr/json/json.h"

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

/* Bytes as text: as they are if they are UTF-8, and otherwise in hex after \x. */
struct text text_from_bytes(struct arena *arena, const char *data, size_t length);
/* Puts `noun` and the start of a row's key in front of the message. */
void blame_key(struct arena *arena, const char *noun, const void *key, size_t length,
	       struct error *err);

#endif
