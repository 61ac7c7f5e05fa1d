/* expr/key.h: lets hashing, grouping and sorting treat every type alike. */
#ifndef EXPR_KEY_H
#define EXPR_KEY_H

#include "core/vector.h"

/*
 * Appends bytes that order and equal, under memcmp, as the value does; it is not NULL.  No key
 * is a prefix of another, so keys can be joined end to end, and inverted to sort downwards.
 */
void key_append(struct arena *scratch, struct type type, const struct value *value,
		struct buffer *out);
/* The vector itself if its type compares plainly; otherwise bytea that orders as its rows do. */
bool key_vector(struct arena *arena, const struct vector *vector, size_t count, struct vector *out,
		struct error *err);
/* False for json and the like, which have no equality and no order. */
bool type_has_key(struct type type);
/* False where equal values can still be told apart, as 1.0 and 1.00 can, or have no equality. */
bool type_equal_means_same(struct type type);

#endif
