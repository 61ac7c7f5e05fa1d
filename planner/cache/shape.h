/*
 * planner/cache/shape.h: statements that differ only in their literals have one shape, and can
 * share a plan.  A literal or argument that is just compared with something becomes a parameter of
 * the plan.  Any other is *pinned*: the plan holds only for that very value.
 */
#ifndef PLANNER_CACHE_SHAPE_H
#define PLANNER_CACHE_SHAPE_H

#include "core/buffer.h"
#include "planner/parameters.h"
#include "planner/planner.h"
#include "planner/token.h"

/* Longer statements are mostly long lists, which seldom come again at the same length. */
#define SHAPE_MAX_BYTES 16384

struct shape {
	const char *key; /* the settings that a plan depends on, and the tokens without literals */
	size_t key_length;
	const char *text;
	struct LIST(struct token) literals;
};

/* What one literal or argument is to a plan. */
struct plan_input {
	int slot;	    /* its parameter, or -1 if it is pinned ... */
	struct value value; /* ... to this value; for a literal, to this spelling */
};

/* Literals first, then arguments. */
struct plan_input_list LIST(struct plan_input);

/* Adds all that a plan depends on besides its text and the values of its arguments. */
void shape_put_settings(struct buffer *key, const struct planner_settings *settings,
			const struct arguments *arguments);
/* Of the statement between two offsets of `text`.  False if it is too long to have one. */
bool shape_of(struct arena *arena, const struct planner_settings *settings, const char *text,
	      int start, int end, const struct arguments *arguments, struct shape *out);
/*
 * Replaces, throughout a bound query, literals and arguments by parameters or constants.  With
 * no shape, all are pinned.
 */
struct plan_input_list shape_parameterize(struct arena *arena, const struct shape *shape,
					  const struct arguments *arguments,
					  struct bound_query *bound, struct parameters *parameters);
/* Reads another statement of the shape into `values`.  False if the plan does not hold for it. */
bool shape_read_inputs(struct arena *arena, const struct shape *shape,
		       const struct arguments *arguments, const struct plan_input_list *inputs,
		       const struct parameters *parameters, const struct expr_env *env,
		       struct value *values);

#endif
