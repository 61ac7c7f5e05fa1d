/* expr/string/identifier.h: names and strings, quoted as PostgreSQL quotes them. */
#ifndef EXPR_STRING_IDENTIFIER_H
#define EXPR_STRING_IDENTIFIER_H

#include "core/buffer.h"

/* In double quotes only if it needs them. */
void put_identifier(struct buffer *out, const char *data, size_t length);
/* As E'...' if it holds a backslash. */
void put_literal(struct buffer *out, const char *data, size_t length);

#endif
