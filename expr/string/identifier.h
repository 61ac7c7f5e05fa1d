/* expr/string/identifier.h: names and strings, quoted as PostgreSQL quotes them. */
#ifndef EXPR_STRING_IDENTIFIER_H
#define EXPR_STRING_IDENTIFIER_H

#include "core/buffer.h"

/* The parser's PgQuery__KeywordKind of a word in lower case; 0 if it is no keyword. */
int keyword_category(const char *data, size_t length);
/*
 * Steps over a name and the blanks around it.  Gives it without its quotes, or else in lower case;
 * NULL if there is none.
 */
const char *take_identifier(struct arena *arena, const char **next, bool *quoted);

/* In double quotes only if it needs them. */
void put_identifier(struct buffer *out, const char *data, size_t length);
/* As E'...' if it holds a backslash. */
void put_literal(struct buffer *out, const char *data, size_t length);

#endif
