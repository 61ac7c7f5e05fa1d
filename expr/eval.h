/* expr/eval.h: evaluates expressions on batches. */
#ifndef EXPR_EVAL_H
#define EXPR_EVAL_H

#include "core/expr.h"
#include "expr/env.h"

/*
 * Compiles expressions for batches with the columns `input`.  An evaluator belongs to one thread
 * at a time, lives in `arena`, and computes a subexpression that occurs twice only once.
 */
struct evaluator *evaluator_new(struct arena *arena, const struct expr_env *env,
				const struct column_list *input, struct expr *const *exprs,
				int count, struct error *err);
/* Gives a vector of any form for each expression; they borrow from `scratch` and the batch. */
bool evaluator_run(struct evaluator *evaluator, struct arena *scratch, const struct batch *batch,
		   struct vector *results, struct error *err);
/*
 * Lists, in rising order, the rows on which all the expressions are true; each only sees the
 * rows that passed those before it.  `rows` has room for the whole batch.
 */
bool evaluator_select(struct evaluator *evaluator, struct arena *scratch, const struct batch *batch,
		      uint32_t *rows, size_t *count, struct error *err);

/* The value, in `arena`, of an expression that reads no column. */
bool eval_constant(struct arena *arena, const struct expr_env *env, struct expr *expr,
		   struct value *out, struct error *err);

/* What a whole tree may do, casts included: FUNCTION_RAISES, _STABLE, _VOLATILE, _EXTERNAL. */
unsigned expr_effects(const struct expr *expr);

#endif
