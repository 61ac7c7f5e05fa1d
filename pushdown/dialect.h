/*
 * pushdown/dialect.h: all that tells one SQL source from another.  The tables are allow-lists:
 * a row promises that the source gives PostgreSQL's answer, and what has no row stays local.
 *
 * In a template, $1 to $9 are the operands, $* is all of them with commas between, and $T is the
 * result's type as PostgreSQL names it.  Operands get the parentheses that they need.
 */
#ifndef PUSHDOWN_DIALECT_H
#define PUSHDOWN_DIALECT_H

#include "pushdown/term.h"

/* Sets of types. */
#define TYPES(name) (UINT64_C(1) << TYPE_##name)
#define TYPES_INTEGER (TYPES(INT2) | TYPES(INT4) | TYPES(INT8))
#define TYPES_FLOAT (TYPES(FLOAT4) | TYPES(FLOAT8))
#define TYPES_NUMBER (TYPES_INTEGER | TYPES_FLOAT | TYPES(NUMERIC))
#define TYPES_TEXT (TYPES(TEXT) | TYPES(VARCHAR) | TYPES(NAME))
#define TYPES_LOCAL_DATE (TYPES(DATE) | TYPES(TIMESTAMP))
#define TYPES_DATE (TYPES_LOCAL_DATE | TYPES(TIMESTAMPTZ))
#define TYPES_ALL UINT64_MAX

#define DIALECT_MAX_ARGS 3

enum type_support {
	SUPPORT_NONE, /* a column can only be sent, and tested for NULL */
	SUPPORT_VALUES,
	SUPPORT_EQUALITY,
	SUPPORT_ORDER,
};

/* In literals, $v is the value as a number, $q as a quoted string, and $x in hexadecimal. */
struct dialect_type {
	enum type_support support;
	const char *literal; /* NULL if only a parameter carries the value exactly */
	const char *bare;    /* optional: a simpler one that will do opposite a column */
	/* Optional: false for a value that the source has no way to express. */
	bool (*holds)(const struct value *value);
	bool stores_more;   /* its columns may have such values all the same */
	const char *result; /* optional: what a result column is sent as */
};

enum argument_form {
	ARGUMENTS_PLAIN,
	ARGUMENTS_BYTES,  /* text comes as its UTF-8 bytes */
	ARGUMENTS_SORTED, /* as for sorting; the result is one of them: min, max */
	ARGUMENTS_GLOB,	  /* the second is a LIKE pattern, which comes rewritten for GLOB */
	ARGUMENTS_ASCII,  /* right for ASCII alone: a filter lets other text through, to be checked
			   */
	ARGUMENTS_UNREAD, /* only whether they are NULL matters: count */
};

/* Says whether a row applies to these operands, and bounds the result (pushdown/guard.h). */
typedef bool dialect_guard(const struct term *args, struct term *result);

/* A function, operator, aggregate or window function.  The first row that applies is used. */
struct dialect_function {
	const char *name;		 /* PostgreSQL's */
	uint64_t args[DIALECT_MAX_ARGS]; /* the types that each may have, up to the first 0 */
	const char *sql;		 /* NULL if as in PostgreSQL; for an aggregate, a name */
	dialect_guard *guard;		 /* or NULL */
	enum argument_form form;
	const char *field; /* if set, the first argument must be this constant: extract */
	const char *widen; /* optional: an aggregate's argument, in a type that holds the result */
	/* Optional: $1 is the aggregate, and $2 the same of its argument times zero. */
	const char *checked;
};

struct dialect_cast {
	uint64_t from;
	uint64_t to;
	const char *sql;     /* NULL if the operand serves as it is */
	bool takes_modifier; /* the target may have a length or a precision */
};

/* How a column with a trait is made to give the value that it reads as.  $2 is its `native`. */
struct dialect_reading {
	enum column_trait trait;
	const char *sql;
	bool by_driver; /* the driver does the same, so a result can have the column as it is */
};

struct dialect_text {
	/* Without `bytes`, inexact text is only tested for equality, as a superset. */
	const char *bytes;	/* makes text compare by its UTF-8 bytes, ... */
	const char *from_bytes; /* ... and that into text again; NULL if it still is text */
	const char *to_utf8;	/* for COLUMN_OTHER_CHARSET; with NULL, those are only read */
	const char *neutral;	/* lets text meet any other in a function, ... */
	unsigned not_neutral;	/* ... which text with these traits cannot */
	const char *not_ascii;	/* true for text with other characters; for ARGUMENTS_ASCII */
	unsigned computed;	/* the traits of text that is not a column */
	unsigned unsearchable;	/* a stored column with these traits cannot be compared with text */
	/* Optional: $1 in the character set $2 and the collation $3, whose name starts with it. */
	const char *recollate;
	/* Optional, without `bytes`: the same text, in a form that groups exactly. */
	const char *exact_key;
	/* Optional: what groups a varchar of over `wide_from` characters faster than `bytes`. */
	const char *wide_key;
	int wide_from;
	bool sorts_by_prefix; /* so COLUMN_LONG cannot be sorted or grouped */
	/* Optional: how much of a pattern's ASCII start an index is sure to find all rows for. */
	int (*indexed_start)(const char *collation, const char *start, int length);
	void (*put_string)(struct buffer *out, const char *data, size_t length);
};

/* Offers past these are declined. */
struct dialect_limits {
	int tables;
	int columns;
	int params;
	int operands; /* of one AND, OR or UNION */
	int list;     /* items of one IN; 0 if only the statement's size counts */
	int expression_depth;
	int query_depth;
	int digits; /* of a decimal; 0 if it has any length, and each value its own scale */
	int scale;
	size_t statement; /* bytes */
};

enum limit_form {
	LIMIT_THEN_OFFSET,
	LIMIT_AFTER_OFFSET,
	LIMIT_AS_FETCH, /* OFFSET n ROWS FETCH NEXT m ROWS ONLY */
	LIMIT_AS_TOP,	/* has no offset */
	LIMIT_NONE,
};

/* With no support for booleans, conditions are not values, and there is no TRUE or FALSE. */
struct dialect {
	char quote;		 /* around names */
	const char *placeholder; /* of a parameter, or NULL if there are none, ... */
	bool numbered_params;	 /* ... which its number follows */
	bool strictly_typed;	 /* NULLs and parameters carry their type, and may stand anywhere */
	bool nulls_order;	 /* has NULLS FIRST and NULLS LAST */
	bool nulls_sort_low;
	bool nulls_unsure; /* where they go varies, so it is always spelt out */
	bool aggregate_filter;
	bool full_join;
	bool windows;
	bool plain_frames; /* takes only the default frame, and only if it is left unsaid */
	bool needs_from;
	bool rounds_lookups; /* a decimal is rounded to the scale of the index that it is sought in
			      */
	bool lacks_exists;
	bool lacks_groups; /* aggregates only whole tables */
	bool two_valued;   /* NOT makes a comparison with NULL true */
	bool keeps_bounds; /* x >= 5 AND x < 5 finds 5 */
	bool reruns_badly; /* a prepared statement with a subquery is good for one run only */
	enum limit_form limit_form;
	bool arrays;		    /* lists of keys and shipped rows travel as arrays */
	const char *values_row;	    /* otherwise, what opens a row of VALUES; NULL ships no rows */
	const char *unindexed_list; /* optional: makes the source test a list on each row */
	const char *no_limit;	    /* the count to give when there is only an offset */
	const char *same;	    /* IS NOT DISTINCT FROM, or NULL */
	const char *negation;	    /* optional: in place of NOT */
	const char *is_nan;    /* if set, comparisons follow IEEE 754, where NaN is not greatest */
	const char *real_date; /* true unless a COLUMN_ZERO_DATES value reads as NULL */
	const char *misfit;    /* true for what a COLUMN_LOOSE number should not hold, ... */
	const char *text_misfit; /* ... and likewise for text */
	const char *to_signed;	 /* for arithmetic on a COLUMN_UNSIGNED integer, ... */
	const char *to_decimal;	 /* ... and on one that reads as numeric */
	struct dialect_text text;
	struct dialect_limits limits;
	const struct dialect_type *types; /* by enum type_id */
	/* Each of these ends with a row of zeros. */
	const struct dialect_reading *readings;
	const struct dialect_cast *casts;
	const struct dialect_function *functions;
	const struct dialect_function *aggregates; /* and window functions */
};

/* For a dialect's put_string; the first is the standard's. */
void sql_put_standard_string(struct buffer *out, const char *data, size_t length);
void sql_put_hex(struct buffer *out, const char *data, size_t length);

/* For a type's `holds`: no NaN or infinity, up to 38 digits, and the years 1 to 9999. */
bool sql_holds_finite(const struct value *value);
bool sql_holds_decimal(const struct value *value);
bool sql_holds_date(const struct value *value);
bool sql_holds_timestamp(const struct value *value);

static inline bool types_have(uint64_t types, struct type type)
{
	return types == TYPES_ALL || (!type_is_array(type) && (types >> type.id & 1));
}

static inline enum type_support dialect_support(const struct dialect *dialect, struct type type)
{
	return type_is_array(type) ? SUPPORT_NONE : dialect->types[type.id].support;
}

#endif
