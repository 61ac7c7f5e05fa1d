/*
 * pushdown/writer.h: what the parts of the SQL writer share.
 *
 * The plan is walked bottom-up.  Each node adds its clause to the SELECT of its input, and only
 * wraps that in a derived table when SQL's order of clauses demands it.  An offer takes the same
 * walk, but makes no text.  Functions return false after `sql_decline`.
 */
#ifndef PUSHDOWN_WRITER_H
#define PUSHDOWN_WRITER_H

#include "pushdown/dialect.h"
#include "pushdown/sql.h"

#define TRAITS_INEXACT_EQUALITY (COLUMN_IGNORES_CASE | COLUMN_IGNORES_SPACES | COLUMN_OTHER_CHARSET)
#define TRAITS_INEXACT_ORDER (TRAITS_INEXACT_EQUALITY | COLUMN_OTHER_ORDER)

/* Stands for the collation of text that the writer has taken out of its own. */
#define NEUTRAL_COLLATION "(neutral)"

#define REASON_LOOSE "the column may hold values of any type"
#define REASON_COLLATION "the source may ignore case or trailing spaces"
#define REASON_LOCALE "letters outside ASCII depend on the source's locale"
#define REASON_ORDER "the order of its input would be lost"

#define BINDING_BUCKETS 128

/* Values and long lists stand in the text as short marks, until the statement is finished. */
struct piece {
	enum { PIECE_TEXT, PIECE_LITERAL, PIECE_BARE_LITERAL, PIECE_PARAM } kind;
	const char *text; /* TEXT, and a PARAM that is an array */
	struct type type;
	struct value value;
	int number; /* PARAM: from 1, once it has been placed */
};

struct sql_writer {
	const struct dialect *dialect;
	struct arena *arena;
	const struct plan *top;
	const struct scan_request *request; /* NULL for an offer */
	const struct sql_part *part;	    /* or NULL */
	bool explaining;
	struct binding *bindings[BINDING_BUCKETS]; /* by column id, the latest first */
	struct LIST(struct piece) pieces;
	enum key_use *key_uses;
	bool reusable;
	bool nested; /* the statement has a subquery */
	/* While a filter is written: the tests that let through what the source cannot judge. */
	struct string_list *misfits;
	bool may_widen;	      /* the test at hand only ever adds rows to a filter by being true */
	const char *superset; /* why extra rows may pass, or NULL */
	int aliases, tables, conditions, params, depth;
	size_t size; /* of the values so far */
	struct error fault;
};

/* Which clauses are taken; none that SQL applies earlier can be added. */
enum select_stage { STAGE_ROWS, STAGE_GROUPED, STAGE_WINDOWED, STAGE_LIMITED };

struct select {
	enum select_stage stage;
	const char *from; /* NULL if there is no table */
	struct string_list where, group, having, order;
	const char *limit;
	const char *top; /* "TOP n ", and then `limit` is empty; or NULL */
	bool joined;	 /* `from` is a join */
	bool computed;	 /* some column would not turn NULL under an outer join */
	bool one_group;	 /* is only grouped by having an aggregate among its columns */
	int depth;	 /* of nested queries */
	/* The query that `from` wraps, and the columns that it gives in order, for a union. */
	const char *inner;
	const struct column_list *inner_columns;
};

/* text.c: pieces of SQL.  For an offer, all come out empty. */

bool sql_decline(struct sql_writer *w, const char *fmt, ...) PRINTF_LIKE(2, 3);
const char *sql_printf(struct sql_writer *w, const char *fmt, ...) PRINTF_LIKE(2, 3);
const char *sql_name(struct sql_writer *w, const char *name);
/* A condition that is always, or never, true. */
const char *sql_truth(const struct sql_writer *w, bool truth);
const char *sql_alias(struct sql_writer *w);
const char *sql_join(struct sql_writer *w, const struct string_list *items, const char *between);
/* " KEYWORD items", or nothing if there are none. */
const char *sql_clause(struct sql_writer *w, const char *keyword, const struct string_list *items,
		       const char *between);
/* In parentheses, unless it is one word or call. */
const char *sql_enclose(struct sql_writer *w, const char *sql);
const char *sql_expand(struct sql_writer *w, const char *template, struct type result,
		       const char *const *operands, int count);
/* A template with one operand; with no template, the operand itself. */
const char *sql_apply(struct sql_writer *w, const char *template, const char *operand);
const char *sql_infix(struct sql_writer *w, const char *a, const char *symbol, const char *b);
/* Adds a condition to those that an AND will join; one that is there already moves to the end. */
void sql_add_condition(struct sql_writer *w, struct string_list *list, const char *condition);

/* literal.c: constants and parameters. */

const char *sql_piece(struct sql_writer *w, struct piece piece);
/* `bare` if it stands opposite a column of its type. */
const char *sql_constant(struct sql_writer *w, const struct expr *constant, struct type type,
			 bool bare);
void sql_put_literal(struct sql_writer *w, struct buffer *out, struct type type,
		     const struct value *value, bool bare);
/* An array of the values, which are of the type, as a parameter or a literal. */
const char *sql_array(struct sql_writer *w, struct type type, const struct vector *values,
		      size_t count, bool as_param);
bool sql_is_ascii(const struct value *text);
/* Replaces the marks. */
bool sql_finish(struct sql_writer *w, const char *text, struct sql_statement *out,
		struct error *err);

/* term.c: columns, and the forms that a term takes for its uses. */

void sql_bind(struct sql_writer *w, const struct column *column, struct term term);
struct term *sql_binding(struct sql_writer *w, const struct column *column);
struct digits sql_digits_of(struct type type);
/* Sets `sql` for a term whose `stored` is set. */
void sql_read_stored(struct sql_writer *w, struct term *term);
/* The trait for which the driver can read the stored column as it is, or 0. */
unsigned sql_raw_trait(const struct dialect *dialect, const struct term *term);
/* Text as its bytes, whatever its traits. */
const char *sql_bytes(struct sql_writer *w, const struct term *term);
/* The form to group by (SUPPORT_EQUALITY) or to sort by. */
bool sql_key(struct sql_writer *w, const struct term *term, enum type_support need,
	     const char **key);
/* The text again, from its bytes. */
struct term sql_from_bytes(struct sql_writer *w, const struct term *term, const char *bytes);
/* Forgets the stored column behind a term. */
struct term sql_as_computed(struct sql_writer *w, const struct term *term);
/* Prepares operands to meet in a function, and gives its result without the `sql`. */
struct term sql_combine(struct sql_writer *w, struct term *args, int count, struct type type);
/* The same where the result is any one of them, as in CASE. */
struct term sql_choose(struct sql_writer *w, struct term *args, int count, struct type type);
/* Declines a numeric that the source may have to round. */
bool sql_check_digits(struct sql_writer *w, const struct term *term);
/* Declines a condition in the place of a value, if the source tells the two apart. */
bool sql_check_value(struct sql_writer *w, const struct term *term);
/* Declines a term that would reach the gateway other than it should. */
bool sql_check_result(struct sql_writer *w, const struct term *term);

/* scalar.c: expressions. */

typedef bool term_writer(struct sql_writer *w, const struct expr *expr, struct term *out);
/* An AND or OR, whose operands `write` writes. */
bool sql_junction(struct sql_writer *w, const struct expr *expr, term_writer *write,
		  struct term *out);
/* Counts one level of nesting, which the caller takes off again. */
bool sql_enter(struct sql_writer *w, const struct expr *expr);
/* For a result, which may be a column of any kind. */
bool sql_value(struct sql_writer *w, const struct expr *expr, struct term *out);
/* For a value that the source works on. */
bool sql_operand(struct sql_writer *w, const struct expr *expr, struct term *out);
bool sql_check_operand(struct sql_writer *w, const struct term *term);

/* call.c: the dialect's tables of functions. */

bool sql_call(struct sql_writer *w, const struct expr *expr, struct term *out);
bool sql_cast(struct sql_writer *w, const struct expr *expr, struct term *out);
/* An aggregate; or with `over`, which is the inside of that clause, a window function. */
bool sql_aggregate(struct sql_writer *w, const struct plan_call *call, const char *over,
		   struct term *out);

/* compare.c: comparisons.  With `hints`, the result only counts if those are true as well. */

bool sql_compare(struct sql_writer *w, const struct expr *expr, struct string_list *hints,
		 struct term *out);
bool sql_in(struct sql_writer *w, const struct expr *expr, struct string_list *hints,
	    struct term *out);
/* Whether a test on `stored` finds at least the rows that are equal to a value. */
bool sql_is_searchable(struct sql_writer *w, const struct term *column);
/* A value, given as SQL, in a form that the stored column can be compared with. */
const char *sql_for_column(struct sql_writer *w, const struct term *column, const char *sql,
			   const struct value *value);
/* The type that a value takes to be compared with the stored column. */
struct type sql_stored_type(const struct term *column, struct type type);

/* condition.c: expressions where NULL is as good as false. */

/* Adds the operands of an AND. */
bool sql_condition(struct sql_writer *w, const struct expr *expr, struct string_list *out,
		   unsigned *reads);
/* The same as one term. */
bool sql_test(struct sql_writer *w, const struct expr *expr, struct term *out);

/* key_test.c: dynamic filters. */

bool sql_key_test(struct sql_writer *w, const struct expr *expr, struct string_list *out,
		  unsigned *reads);
/* The key set, if it is there and short enough to send as a list. */
const struct key_set *sql_listed_keys(const struct scan_request *request, const struct expr *test);

/* select.c: the walk, and the nodes that have no file of their own. */

bool sql_plan(struct sql_writer *w, const struct plan *plan, struct select *out);
/* An offer need not look again at what its inputs' offers checked. */
bool sql_is_accepted(const struct sql_writer *w, const struct plan *plan);
/* The whole SELECT; `named` calls its columns c1, c2, ... */
const char *sql_render(struct sql_writer *w, const struct select *select, const struct term *terms,
		       int count, bool named);
/* Copies of what the columns stand for. */
struct term *sql_columns(struct sql_writer *w, const struct column_list *columns);
/* Starts a new SELECT on a derived table, whose columns c1, c2, ... are `terms`. */
void sql_derive(struct sql_writer *w, struct select *select, const char *query,
		const struct column_list *columns, const struct term *terms);
/* Turns the SELECT of `plan` into a derived table. */
void sql_wrap(struct sql_writer *w, const struct plan *plan, struct select *select);

/* The other nodes. */

bool sql_join_node(struct sql_writer *w, const struct plan *plan, struct select *out);
bool sql_aggregate_node(struct sql_writer *w, const struct plan *plan, struct select *out);
bool sql_window_node(struct sql_writer *w, const struct plan *plan, struct select *out);
bool sql_sort_node(struct sql_writer *w, const struct plan *plan, struct select *out);
bool sql_limit_node(struct sql_writer *w, const struct plan *plan, struct select *out);
bool sql_union_node(struct sql_writer *w, const struct plan *plan, struct select *out);
bool sql_values_node(struct sql_writer *w, const struct plan *plan, struct select *out);
bool sql_shipped_node(struct sql_writer *w, const struct plan *plan, struct select *out);

#endif
