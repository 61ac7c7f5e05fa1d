/*
 * expr/function.h: the table of functions and operators.  One row says all there is to know of
 * one signature; the binder, constant folding, the dialects and the catalogs read that row.
 */
#ifndef EXPR_FUNCTION_H
#define EXPR_FUNCTION_H

#include "core/expr.h"
#include "expr/env.h"

#define FUNCTION_MAX_ARGS 16

enum function_flag {
	FUNCTION_RAISES = 1 << 0,     /* some arguments make it fail */
	FUNCTION_STABLE = 1 << 1,     /* reads the environment, so is fixed only for a statement */
	FUNCTION_VOLATILE = 1 << 2,   /* may differ from call to call */
	FUNCTION_SEES_NULLS = 1 << 3, /* otherwise a NULL argument gives NULL, or skips the row */
	FUNCTION_VARIADIC = 1 << 4,   /* the last argument may repeat */
	FUNCTION_INTERNAL = 1 << 5,   /* stands for syntax; not callable by name, not listed */
	FUNCTION_EXTENSION = 1 << 6,  /* PostgreSQL has no such function */
	FUNCTION_MAY_GIVE_NULL = 1 << 7, /* even when no argument is NULL */
	FUNCTION_SEES_UNKNOWN = 1 << 8,	 /* an untyped literal for TYPE_ANY does not become text */
	/* Runs a user's code, so only the engine calls it, and only for rows that reach it. */
	FUNCTION_EXTERNAL = 1 << 9,
	FUNCTION_READS_CLOCK = 1 << 10, /* stable, but another in each statement or transaction */
};

/* One call on `count` rows. */
struct call {
	const struct expr *expr; /* the call's node: its function, and the types that were bound */
	const struct vector *args; /* flat; without NULLs unless the function sees them */
	int arg_count;
	size_t count;	      /* at least 1 */
	struct vector result; /* comes from vector_new; a kernel fills or replaces it */
	struct arena *arena;  /* for the result, which may also borrow from the arguments */
	const struct expr_env *env;
	void **state;		   /* NULL at first, then kept from batch to batch on this thread */
	struct arena *state_arena; /* lives as long as `state` */
};

typedef bool function_kernel(struct call *call, struct error *err);
/* For functions whose work dwarfs the boxing: called for each row, with `result` zeroed. */
typedef bool function_scalar(struct call *call, const struct value *args, struct value *result,
			     struct error *err);

/* A set-returning function.  `call` has the argument types, the environment and an arena. */
struct set_function {
	/* Begins the rows of one call.  The cursor lives in call->arena. */
	void *(*open)(struct call *call, const struct value *args, struct error *err);
	/* Writes up to `capacity` rows into `out`, from batch_new in `arena`; none at the end. */
	bool (*next)(void *cursor, struct arena *arena, struct batch *out, size_t capacity,
		     struct error *err);
	/* With a result of TYPE_RECORD: the columns.  With any other: perhaps one name. */
	const char *column_names[4];
	uint8_t column_types[4];
	/*
	 * Optional, for one column that needs no cursor.  Gives a row's results but the first
	 * `skipped` to the rows from `at` on of a vector for BATCH_ROWS, and returns how many fit.
	 */
	size_t (*fill)(struct arena *arena, const struct vector *args, size_t row, size_t skipped,
		       struct vector *out, size_t at);
};

/* Exactly one of the five members from `kernel` to `window` is set. */
struct function {
	const char *name;		 /* PostgreSQL's, or an operator's symbol; LIKE is "~~" */
	uint8_t result;			 /* enum type_id, like the arguments */
	uint8_t args[FUNCTION_MAX_ARGS]; /* up to the first TYPE_NONE; a prefix operator has one */
	unsigned flags;
	function_kernel *kernel;
	function_scalar *scalar;
	const struct set_function *set;
	const struct aggregate_ops *aggregate; /* expr/aggregate/aggregate.h */
	const struct window_ops *window;       /* expr/aggregate/window.h */
	/* Optional: true if constant arguments rule out the failures of FUNCTION_RAISES. */
	bool (*cannot_raise)(const struct expr *call);
};

struct function_list LIST(const struct function *);

/* The rows of one file.  expr/function.c lists the tables. */
struct function_table {
	const char *title; /* its heading in the function reference */
	const struct function *rows;
	size_t count;
};

#define FUNCTION_TABLE(name, title, rows) \
	const struct function_table name = { title, rows, ARRAY_SIZE(rows) }

/* Adds an upper layer's functions.  Only before the first look-up. */
void function_register(const struct function_table *table);
/* The tables in turn; NULL past the last. */
const struct function_table *function_table_at(size_t position);
/* Every row of that name, internal ones too. */
const struct function *const *function_overloads(const char *name, size_t *count);
/* False for the functions of upper layers, and for those that users define. */
bool function_is_built_in(const struct function *function);
int function_arg_count(const struct function *function);

#endif
