/* expr/resolve.h: PostgreSQL's rules for choosing a function, an operator or a common type. */
#ifndef EXPR_RESOLVE_H
#define EXPR_RESOLVE_H

#include "expr/function.h"

/* The types of $1, $2, ...  Coercing a parameter of TYPE_UNKNOWN settles its type here. */
struct param_types LIST(struct type);

struct resolver {
	struct arena *arena;
	const struct expr_env *env; /* for reading literals */
	struct param_types *params; /* may be NULL */
	bool env_dependent;	    /* set on reading a literal such as 'now' or 'today' */
};

enum coercion { COERCE_IMPLICIT, COERCE_ASSIGNMENT, COERCE_EXPLICIT };

bool can_coerce(struct type from, struct type to, enum coercion how);
/*
 * The expression as a value of `type`.  An untyped literal is read at once and stays a constant
 * with its location.  Fails with 42846 if there is no such cast.
 */
struct expr *resolve_coerce(struct resolver *resolver, struct expr *expr, struct type type,
			    enum coercion how, struct error *err);
/* Coerces all to their common type, in place.  `construct` is for errors: "CASE", "UNION". */
bool resolve_common_type(struct resolver *resolver, const char *construct, struct expr **exprs,
			 int count, struct type *common, struct error *err);

/* These give an EXPR_CALL with coerced arguments, for a function of any of the five kinds. */
struct expr *resolve_function(struct resolver *resolver, const char *name, struct expr **args,
			      int count, int location, struct error *err);
/* Among the given signatures, rather than those of the table. */
struct expr *resolve_among(struct resolver *resolver, const char *name,
			   const struct function_list *rows, const struct expr_list *args,
			   int location, struct error *err);
/* `left` is NULL for a prefix operator.  The six comparisons come back as EXPR_COMPARE. */
struct expr *resolve_operator(struct resolver *resolver, const char *symbol, struct expr *left,
			      struct expr *right, int location, struct error *err);
struct expr *resolve_compare(struct resolver *resolver, enum compare_op op, struct expr *left,
			     struct expr *right, int location, struct error *err);
/*
 * A call of the only function of that name, internal or not, with the arguments as they are and
 * the result type given: for syntax such as ARRAY[...], whose types the binder works out.
 */
struct expr *resolve_internal(struct arena *arena, const char *name, struct type result,
			      struct expr *const *args, int count);

#endif
