/* pushdown/term.h: an expression in a source's SQL, with what is known of how it behaves there. */
#ifndef PUSHDOWN_TERM_H
#define PUSHDOWN_TERM_H

#include "core/expr.h"
#include "pushdown/traits.h"

enum term_reads {
	READS_COLUMN = 1 << 0, /* outside any aggregate */
	READS_AGGREGATE = 1 << 1,
};

/* More digits than any source holds. */
#define DIGITS_UNKNOWN 1000

/* Bounds on an integer or a numeric, for sources whose arithmetic is narrower than ours. */
struct digits {
	int whole;
	int scale;
	bool scale_varies; /* here each value has its own; the source would pad all to `scale` */
};

struct term {
	const char *sql;    /* gives the value that the gateway would see */
	const char *stored; /* a plain column as the source holds and indexes it; otherwise NULL */
	const char *bytes;  /* a text key of this SELECT as it is grouped; otherwise NULL */
	struct type type;
	unsigned traits;	     /* enum column_trait */
	const char *collation;	     /* or NULL; the scale of COLUMN_ZERO_FILLED */
	const struct expr *constant; /* the EXPR_CONST or EXPR_PARAM that it is, or NULL */
	unsigned reads;		     /* enum term_reads */
	struct digits digits;
	bool not_null;
	bool indexed;
	bool neutral; /* text that can meet any other neutral text in a function */
};

/* The value of a constant that is not NULL; otherwise NULL. */
static inline const struct value *term_value(const struct term *term)
{
	const struct expr *constant = term->constant;
	if (!constant || constant->kind != EXPR_CONST || constant->value.null)
		return NULL;
	return &constant->value;
}

#endif
