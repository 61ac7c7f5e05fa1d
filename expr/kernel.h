/* expr/kernel.h: the loops that simple kernels share. */
#ifndef EXPR_KERNEL_H
#define EXPR_KERNEL_H

#include "expr/function.h"

/*
 * These define a kernel from a step for one row.  The step reads the arguments `a` and `b`,
 * writes `*out`, and is false after an error.
 */
#define UNARY_KERNEL(name, out_type, a_type, step)                               \
	static bool name(struct call *call, struct error *err)                   \
	{                                                                        \
		const a_type *first = call->args[0].values;                      \
		__typeof__(out_type) *out = call->result.values;                 \
		for (size_t i = 0, count = call->count; i < count; i++, out++) { \
			a_type a = first[i];                                     \
			if (UNLIKELY(!(step)))                                   \
				return false;                                    \
		}                                                                \
		return true;                                                     \
	}

#define BINARY_KERNEL(name, out_type, a_type, b_type, step)                      \
	static bool name(struct call *call, struct error *err)                   \
	{                                                                        \
		const a_type *first = call->args[0].values;                      \
		const b_type *second = call->args[1].values;                     \
		__typeof__(out_type) *out = call->result.values;                 \
		for (size_t i = 0, count = call->count; i < count; i++, out++) { \
			a_type a = first[i];                                     \
			b_type b = second[i];                                    \
			if (UNLIKELY(!(step)))                                   \
				return false;                                    \
		}                                                                \
		return true;                                                     \
	}

/* Orders without a branch.  NaN is above every other float. */
#define PLAIN_LESS(a, b) ((a) < (b))
#define FLOAT_LESS(a, b) (!((a) >= (b)) & ((a) == (a)))

/* A step that cannot fail. */
#define GIVE(value) (*out = (value), true)

static inline int64_t integer_arg(const struct call *call, int position, size_t row)
{
	return ((const int64_t *)call->args[position].values)[row];
}

static inline const struct text *text_at(const struct call *call, int position, size_t row)
{
	return (const struct text *)call->args[position].values + row;
}

/* Gives the first argument as it is. */
static inline bool kernel_identity(struct call *call, struct error *err)
{
	call->result = call->args[0];
	return true;
}

/* An integer constant's value, seen through casts.  False if the expression is anything else. */
static inline bool constant_integer(const struct expr *expr, int64_t *value)
{
	while (expr->kind == EXPR_CAST && expr->type.modifier < 0)
		expr = expr->args[0];
	if (expr->kind != EXPR_CONST || !type_is_integer(expr->type) || expr->value.null)
		return false;
	*value = expr->value.integer;
	return true;
}

#endif
