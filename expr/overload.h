/* expr/overload.h: chooses among the signatures of one name, for expr/resolve.c. */
#ifndef EXPR_OVERLOAD_H
#define EXPR_OVERLOAD_H

#include "expr/resolve.h"

/* What a call's arguments make of a signature's polymorphic types; TYPE_UNKNOWN if nothing. */
struct binding {
	struct type element;
	struct type compatible;
};

/* Moves the best of the candidates to the front and returns how many are equally good. */
size_t overload_choose(const struct function **candidates, size_t candidate_count,
		       struct expr *const *args, int count);
/* False if the arguments do not suit the signature. */
bool overload_bind(const struct function *function, struct expr *const *args, int count,
		   struct binding *binding);
/* The type that a declared one stands for. */
struct type binding_apply(const struct binding *binding, int declared);
/* The declared type of an argument; the last one repeats. */
int declared_type(const struct function *function, int position);
/* Takes one more type into a common type that began as TYPE_UNKNOWN.  False if they clash. */
bool common_type_add(struct type *common, struct type type);

#endif
