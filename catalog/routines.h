/*
 * catalog/routines.h: the functions that administrators have defined.  They lie in a file of the
 * data folder, which is read whenever a statement names one, so a change shows at once.
 */
#ifndef CATALOG_ROUTINES_H
#define CATALOG_ROUTINES_H

#include "expr/function.h"

enum volatility { VOLATILITY_IMMUTABLE = 'i', VOLATILITY_STABLE = 's', VOLATILITY_VOLATILE = 'v' };

struct stored_routine {
	/* Its name has the schema in front, so that no rule takes it for a built-in function. */
	struct function function;
	int64_t id; /* 0 until it is stored; a replacement keeps it */
	const char *name;
	const char *arg_names[FUNCTION_MAX_ARGS]; /* empty where there is none */
	enum volatility volatility;
	bool strict;
	const char *body;
	const char *view_owner; /* once bound: on whose behalf a view calls it; or NULL */
};

struct stored_routine_list LIST(struct stored_routine *);

struct routines {
	const char *path;
	function_kernel *kernel; /* runs them all */
};

static inline const struct stored_routine *stored_routine_of(const struct function *function)
{
	return CONTAINER_OF(function, const struct stored_routine, function);
}

/* As in "f(integer, text)". */
const char *stored_routine_signature(struct arena *arena, const struct stored_routine *routine);

struct routines *routines_new(struct arena *arena, const char *data_folder,
			      function_kernel *kernel);
/* Adds those of that name, or with NULL all, to the list, oldest first. */
bool routines_read(const struct routines *routines, struct arena *arena, const char *name,
		   struct stored_routine_list *out, struct error *err);
/* Drops the one list and then stores the other, wholly or not at all.  New ones get their ids. */
bool routines_change(const struct routines *routines, const struct stored_routine_list *dropped,
		     const struct stored_routine_list *added, struct error *err);

#endif
