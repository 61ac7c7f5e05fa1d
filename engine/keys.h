/* engine/keys.h: the keys of joins and groups, as columns that compare plainly. */
#ifndef ENGINE_KEYS_H
#define ENGINE_KEYS_H

#include "expr/eval.h"

/* The type of the vectors that stand for keys of this type. */
struct type key_type(struct type type);
/* Replaces each column by its key (expr/key.h), in a new array. */
bool keys_convert(struct arena *scratch, const struct batch *values, struct batch *keys,
		  struct error *err);
/* The keys of an evaluator's `count` expressions. */
bool keys_evaluate(struct evaluator *evaluator, int count, struct arena *scratch,
		   const struct batch *batch, struct batch *keys, struct error *err);
void keys_hash(const struct batch *keys, uint64_t *hashes);

#endif
