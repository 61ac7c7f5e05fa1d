/*
 * core/key_set.h: the values that one key of a join's build side turned out to have.  Rows of
 * the other side with any other value cannot match, so they may be dropped as early as possible.
 */
#ifndef CORE_KEY_SET_H
#define CORE_KEY_SET_H

#include "core/vector.h"

#define KEY_SET_MAX_LISTED 1000000

/* Immutable once made.  The type compares plainly. */
struct key_set {
	size_t count;	    /* distinct values other than NULL; an estimate if not `listed` */
	bool listed;	    /* false past KEY_SET_MAX_LISTED */
	bool has_null;	    /* the join is null-safe and NULL is among the keys */
	struct vector keys; /* if listed: flat, distinct, no NULL; ascending for LAYOUT_INT */
	struct value min;   /* NULL if there are no keys */
	struct value max;
	const struct key_filter *filter; /* a bitmap or a Bloom filter */
};

/* `keys` may repeat values.  The set borrows nothing from them. */
struct key_set *key_set_new(struct arena *arena, const struct vector *keys, size_t count,
			    bool null_matches, struct error *err);
/* Sets passes[i] to 1 if row i may be in the set, and to 0 if it is not. */
void key_set_test(const struct key_set *set, struct arena *scratch, const struct vector *vector,
		  size_t count, uint8_t *passes);

#endif
