/* connectors/nosql/literal.h: values as the JSON of a request. */
#ifndef CONNECTORS_NOSQL_LITERAL_H
#define CONNECTORS_NOSQL_LITERAL_H

#include "core/value.h"

/* Anything but a boolean or an integer is written as a string of its text form. */
void literal_put_value(struct buffer *out, struct type type, const struct value *value);
void literal_put_string(struct buffer *out, const char *string);
/* Writes a comma unless a list, an object or a member has just begun. */
void literal_put_comma(struct buffer *out);
/* A comma if need be, the name and a colon. */
void literal_put_key(struct buffer *out, const char *name);

#endif
