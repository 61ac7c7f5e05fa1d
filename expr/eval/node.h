/*
 * expr/eval/node.h: the inside of the evaluator.  Expressions compile to a graph in which equal
 * subexpressions are one node.  A node is evaluated on some of a batch's rows, and gives a vector
 * with one row for each of them, so kernels loop densely and never see a row that a guard left out.
 */
#ifndef EXPR_EVAL_NODE_H
#define EXPR_EVAL_NODE_H

#include "expr/cast.h"
#include "expr/eval.h"

/* What a node reads, if not just one column of the batch. */
enum { READS_NOTHING = -1, READS_SEVERAL = -2 };

/* Some of a batch's rows, in rising order.  With no list, all of them. */
struct rows {
	const uint32_t *list;
	size_t count;
};

struct node {
	const struct expr *expr;
	struct node **args; /* of a listed IN, only the first */
	int arg_count;
	int reads;   /* a column's position, or one of the above; a volatile node reads several */
	bool shared; /* it has more than one parent */
	uint64_t hash;
	struct node *next_in_bucket;
	function_kernel *kernel; /* of a call or a cast */
	function_scalar *scalar;
	void *state; /* the kernel's, or an IN's set */

	/* The last result of a shared node; of one that reads nothing, its value repeated. */
	struct vector result;
	struct rows result_rows;
	uint64_t result_run;
	struct value value; /* of a node that reads nothing, once `known` */
	bool known;
};

struct evaluator {
	struct arena *arena;
	const struct expr_env *env;
	struct node **roots;
	int root_count;
	uint64_t runs;
};

/* The work on one batch. */
struct run {
	struct evaluator *evaluator;
	struct arena *scratch;
	const struct batch *batch;
	uint64_t number;
	struct error *err;
};

/* A part of a result, and where its rows belong. */
struct piece {
	struct vector vector;
	struct rows rows;
};

typedef bool node_evaluator(struct run *run, struct node *node, struct rows rows,
			    struct vector *out);

/* All of these need at least one row. */
node_evaluator eval_node;
node_evaluator eval_call, eval_cast, eval_try;		/* call.c */
node_evaluator eval_compare;				/* compare.c */
node_evaluator eval_in;					/* in.c */
node_evaluator eval_junction, eval_case, eval_coalesce; /* branch.c */
/* Narrows the rows to those on which the node is true. */
bool eval_filter(struct run *run, struct node *node, struct rows *rows);
/* Sets node->value, for a node that reads nothing. */
bool eval_value(struct run *run, struct node *node);
/* A run on another batch, which shares no results with this one. */
struct run run_aside(const struct run *run, const struct batch *batch);

/* Compares `left`, a vector for the rows, with a node. */
bool compare_with(struct run *run, enum compare_op op, const struct vector *left,
		  struct node *right, struct rows rows, struct vector *out);
/* True for an IN whose list is worth hashing, and so is not compiled. */
bool in_is_listed(const struct expr *in);

/* rows.c */
static inline uint32_t row_at(struct rows rows, size_t position)
{
	return rows.list ? rows.list[position] : (uint32_t)position;
}

/* The rows whose byte in the mask is `wanted`, 0 or 1. */
struct rows rows_where(struct arena *arena, struct rows rows, const uint8_t *mask, uint8_t wanted);
/* A byte for each row: 1 if the boolean is `wanted`, and 0 if not or if it is NULL. */
const uint8_t *mask_of(struct arena *arena, const struct vector *booleans, size_t count,
		       bool wanted);
/* A byte for each row, 1 for NULL; no array if the vector has none. */
uint8_t *nulls_of(struct arena *arena, const struct vector *vector, size_t count);
/* The union of two such arrays. */
uint8_t *nulls_union(struct arena *arena, uint8_t *a, uint8_t *b, size_t count);
/* A flat vector of `size` slots; those that no piece fills are NULL if `gaps`, else unset. */
struct vector pieces_merge(struct arena *arena, struct type type, struct piece *pieces, int count,
			   size_t size, bool gaps);

#endif
