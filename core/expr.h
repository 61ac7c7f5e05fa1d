/*
 * core/expr.h: typed scalar expressions.  A node never changes once made, so trees may share
 * nodes, and a rewrite builds new ones.  Every conversion is a node, with one exception: the
 * operands of a comparison or IN may mix integer types, or text, varchar and name.
 */
#ifndef CORE_EXPR_H
#define CORE_EXPR_H

#include "core/column.h"
#include "core/value.h"

enum expr_kind {
	EXPR_CONST,
	EXPR_COLUMN,
	EXPR_PARAM,   /* a value that is known when the statement starts */
	EXPR_CALL,    /* a function or operator (expr/function.h) */
	EXPR_CAST,    /* to the node's type, modifier included */
	EXPR_COMPARE, /* two operands */
	EXPR_AND,     /* two or more; an operand only sees rows that those before leave open */
	EXPR_OR,
	EXPR_NOT,
	EXPR_IS_NULL,
	EXPR_IN,       /* args[0] IN (args[1], ...) */
	EXPR_CASE,     /* when, then, when, then, ..., else; a branch only sees its own rows */
	EXPR_COALESCE, /* likewise */
	EXPR_TRY,      /* NULL for the rows on which args[0] raises a data exception */
	/*
	 * A dynamic filter: true for every row whose args[0] is in a key set (core/key_set.h).
	 * It may be true for others too, and always is while the set is not there.
	 */
	EXPR_KEY_TEST,
	EXPR_SUBQUERY, /* private to the binder, which turns it into a join */
};

enum compare_op {
	COMPARE_EQ,
	COMPARE_NE,
	COMPARE_LT,
	COMPARE_LE,
	COMPARE_GT,
	COMPARE_GE,
	COMPARE_SAME,	  /* IS NOT DISTINCT FROM */
	COMPARE_DISTINCT, /* IS DISTINCT FROM */
};

struct key_test {
	int set;	 /* which of the statement's key sets */
	size_t max_keys; /* a longer list would cost a source more than it saves */
	bool indexed;	 /* the source can look the keys up, rather than test every row */
};

struct expr {
	enum expr_kind kind;
	int location; /* byte offset in the statement's text; -1 if none */
	struct type type;
	int arg_count;
	struct expr **args;
	union {
		struct value value;		 /* CONST */
		const struct column *column;	 /* COLUMN */
		int param;			 /* PARAM: 0 for $1 */
		const struct function *function; /* CALL */
		enum compare_op op;		 /* COMPARE */
		struct key_test key_test;	 /* KEY_TEST */
		struct subquery *subquery;	 /* SUBQUERY */
	};
};

struct expr_list LIST(struct expr *);

/* Copies `args`; with NULL, leaves `count` of them for the caller to fill in. */
struct expr *expr_new(struct arena *arena, enum expr_kind kind, struct type type,
		      struct expr *const *args, int count);
/* Borrows a long value. */
struct expr *expr_const(struct arena *arena, struct type type, struct value value);
struct expr *expr_null(struct arena *arena, struct type type);
struct expr *expr_bool(struct arena *arena, bool value);
struct expr *expr_int8(struct arena *arena, int64_t value);
struct expr *expr_column(struct arena *arena, const struct column *column);
struct expr *expr_param(struct arena *arena, struct type type, int param);
struct expr *expr_cast(struct arena *arena, struct expr *arg, struct type type);
struct expr *expr_compare(struct arena *arena, enum compare_op op, struct expr *a, struct expr *b);
struct expr *expr_not(struct arena *arena, struct expr *arg);
struct expr *expr_is_null(struct arena *arena, struct expr *arg);
/* A copy of the node with other operands, as many as it had. */
struct expr *expr_with_args(struct arena *arena, const struct expr *expr, struct expr *const *args);
struct expr_list expr_list_of_columns(struct arena *arena, const struct column_list *columns);
/* AND or OR of any number of operands, even none. */
struct expr *expr_junction(struct arena *arena, enum expr_kind kind, const struct expr_list *args);
/* Adds the operands of nested ANDs, or ORs, to the list; any other expression is added whole. */
void expr_split(struct arena *arena, enum expr_kind kind, struct expr *expr, struct expr_list *out);

bool expr_equal(const struct expr *a, const struct expr *b);
bool expr_lists_equal(const struct expr_list *a, const struct expr_list *b);
/* The position of an equal expression, or -1. */
int expr_list_find(const struct expr_list *list, const struct expr *expr);
bool expr_is_true(const struct expr *expr);
bool expr_contains(const struct expr *expr, enum expr_kind kind);
/* Adds the columns that it reads. */
void expr_columns(struct arena *arena, const struct expr *expr, struct column_set *set);
/* True if it reads no column outside the set. */
bool expr_within(const struct expr *expr, const struct column_set *set);

/* Returns its argument or a replacement. */
typedef struct expr *expr_rewriter(struct expr *expr, void *context);
/* Rewrites operands first, then the node; copies only the nodes whose operands changed. */
struct expr *expr_rewrite(struct arena *arena, struct expr *expr, expr_rewriter *rewrite,
			  void *context);
/* Replaces each of `columns` by the expression at the same position. */
struct expr *expr_substitute(struct arena *arena, struct expr *expr,
			     const struct column_list *columns, const struct expr_list *exprs);

/* The operator that gives the same answer with the operands swapped, and the opposite answer. */
enum compare_op compare_mirror(enum compare_op op);
enum compare_op compare_negate(enum compare_op op);
/* As SQL spells it. */
const char *compare_symbol(enum compare_op op);

#endif
