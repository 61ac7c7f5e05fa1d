/*
 * connectors/nosql/test.h: a request's conditions in a form that a store without SQL can follow:
 * ANDs and ORs of tests on one column each, with NOT moved into the tests.  A row passes or it
 * does not; NULL passes nothing but TEST_NULL, whether the test is negated or not.
 */
#ifndef CONNECTORS_NOSQL_TEST_H
#define CONNECTORS_NOSQL_TEST_H

#include "catalog/connector.h"

enum test_kind {
	TEST_ALL, /* of no parts: true */
	TEST_ANY, /* of no parts: false */
	TEST_NULL,
	TEST_IN,
	TEST_BOUND, /* <, <=, > or >=; never negated */
	TEST_LIKE,
	TEST_CONTAINS, /* jsonb's @> */
	TEST_MATCH,    /* the full-text predicate */
};

struct nosql_test {
	enum test_kind kind;
	struct LIST(const struct nosql_test *) parts;
	bool negated;
	enum compare_op op;
	const struct table_column *column;
	/* With a path, the operand is that part of a jsonb column, read as `type`. */
	struct string_list path;
	struct type type;
	struct LIST(struct value) values; /* none is NULL; only TEST_IN has other than one */
	int values_unknown; /* how many parameters, or sets of keys, are yet to come */
	bool is_keys;	    /* a dynamic filter, so extra rows may pass */
};

/* How well a store can do one test.  An answer must not get worse once the values are known. */
typedef enum pushdown test_judge(const struct nosql_test *test, const char **reason);

struct test_reader {
	struct arena *arena;
	test_judge *judge;
	const struct table *table;
	const struct expr_env *env; /* NULL while planning */
	struct LIST(struct column_alias {
		const struct column *column;
		int position;
	}) aliases;	   /* the plan's columns, and where each is in the table */
	enum pushdown fit; /* SUPERSET once any test was left out or is loose */
	const char *reason;
	enum key_use key_use; /* of the last EXPR_KEY_TEST */
};

/* What the store cannot test becomes true. */
const struct nosql_test *test_read(struct test_reader *reader, const struct expr *condition);
/* Notes that a test is not the store's to do, and returns true in its place. */
const struct nosql_test *test_leave_out(struct test_reader *reader, const char *reason);
/* The table column that an expression is, under casts that change no value; or NULL. */
const struct table_column *test_read_column(const struct test_reader *reader,
					    const struct expr *expr);
/* A constant, or a parameter whose value is there; or NULL. */
const struct value *test_read_value(const struct test_reader *reader, const struct expr *expr);
/* TEST_ALL or TEST_ANY of the two, made as flat and as short as it can be. */
const struct nosql_test *test_join(struct arena *arena, enum test_kind kind,
				   const struct nosql_test *a, const struct nosql_test *b);

extern const struct nosql_test test_true, test_false;

static inline bool test_is_junction(const struct nosql_test *test)
{
	return test->kind == TEST_ALL || test->kind == TEST_ANY;
}

static inline bool test_is_lower_bound(const struct nosql_test *test)
{
	return test->op == COMPARE_GT || test->op == COMPARE_GE;
}

static inline bool test_is_inclusive(const struct nosql_test *test)
{
	return test->op == COMPARE_LE || test->op == COMPARE_GE;
}

/* How another language writes patterns. */
struct pattern_syntax {
	const char *any;     /* for % */
	const char *one;     /* for _ */
	const char *special; /* characters that need a backslash */
};

void like_translate(const struct text *pattern, const struct pattern_syntax *syntax,
		    struct buffer *out);
/* Appends the characters that every match begins with. */
void like_prefix(const struct text *pattern, struct buffer *out);

/*
 * Turns a test on a date or timestamp into one on milliseconds since 1970, as `integer` values.
 * The infinities become far-off numbers.  Any other test is returned as it is.
 */
const struct nosql_test *test_in_milliseconds(struct arena *arena, const struct nosql_test *test);

#endif
