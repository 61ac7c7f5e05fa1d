/* expr/json/path.h: SQL/JSON path expressions: their tree, their text, and running them. */
#ifndef EXPR_JSON_PATH_H
#define EXPR_JSON_PATH_H

#include "core/interrupt.h"
#include "core/list.h"
#include "expr/json/jsonb.h"

#define SQLSTATE_INVALID_JSON_SUBSCRIPT "22033"
#define SQLSTATE_NON_NUMERIC_JSON_ITEM "22036"
#define SQLSTATE_SINGLETON_JSON_ITEM_REQUIRED "22038"
#define SQLSTATE_JSON_ARRAY_NOT_FOUND "22039"
#define SQLSTATE_JSON_MEMBER_NOT_FOUND "2203A"
#define SQLSTATE_JSON_NUMBER_NOT_FOUND "2203B"
#define SQLSTATE_JSON_OBJECT_NOT_FOUND "2203C"

#define PATH_LAST_LEVEL UINT32_MAX
#define PATH_REGEX_FLAGS "ismxq"

enum path_kind {
	/* Predicates. */
	PATH_OR,
	PATH_AND,
	PATH_EQ,
	PATH_NE,
	PATH_LE,
	PATH_GE,
	PATH_LT,
	PATH_GT,
	PATH_STARTS_WITH,
	PATH_LIKE_REGEX,
	PATH_NOT,
	PATH_IS_UNKNOWN,
	PATH_EXISTS,
	/* Arithmetic. */
	PATH_ADD,
	PATH_SUBTRACT,
	PATH_MULTIPLY,
	PATH_DIVIDE,
	PATH_MODULO,
	PATH_PLUS,
	PATH_MINUS,
	/* What a chain of steps starts from. */
	PATH_LITERAL,
	PATH_VARIABLE,
	PATH_ROOT,
	PATH_CURRENT,
	PATH_LAST,
	/* Steps. */
	PATH_KEY,
	PATH_ANY_KEY,
	PATH_ANY_ELEMENT,
	PATH_SUBSCRIPTS,
	PATH_DESCEND,
	PATH_FILTER,
	/* Steps that are methods. */
	PATH_TYPE,
	PATH_SIZE,
	PATH_DOUBLE,
	PATH_ABS,
	PATH_FLOOR,
	PATH_CEILING,
	PATH_KEYVALUE,
	PATH_DATETIME,
	PATH_KIND_COUNT,
};

struct path_range {
	struct path_node *from;
	struct path_node *to; /* may be NULL */
};

struct path_node {
	enum path_kind kind;
	struct path_node *left; /* or the only operand */
	struct path_node *right;
	struct path_node *next; /* the step that takes each of this node's results */
	struct json value;	/* a literal; or as a string, a name or a pattern */
	const char *flags;	/* LIKE_REGEX */
	struct regex *regex;
	struct LIST(struct path_range) ranges; /* SUBSCRIPTS */
	uint32_t first_level, last_level;      /* DESCEND */
};

struct json_path {
	struct path_node *root;
	bool strict;
};

/* An operator's symbol or a method's name, and how tightly an operator binds; 0 for all else. */
struct path_syntax {
	const char *spelling;
	int precedence;
};

extern const struct path_syntax path_syntax[PATH_KIND_COUNT];

static inline bool path_is_predicate(const struct path_node *node)
{
	return node->kind <= PATH_EXISTS && !node->next;
}

const struct json_path *json_path_parse(struct arena *arena, const char *text, struct error *err);
void json_path_print(const struct json_path *path, struct buffer *out);

/* For a PATH_LIKE_REGEX node. */
bool path_compile_regex(struct arena *arena, struct path_node *node, struct error *err);

struct json_list LIST(struct json);

struct path_query {
	const struct json_path *path;
	struct json document;
	struct json variables; /* an object */
	bool first_is_enough;
	struct arena *arena;
	struct interrupt *interrupt;
};

enum path_outcome {
	PATH_DONE,
	PATH_MISFIT, /* the document does not fit the path: an error that `silent` hides */
	PATH_FAILED,
};

/* Adds the results, which borrow from the query.  Those found before an error stay. */
enum path_outcome json_path_run(const struct path_query *query, struct json_list *results,
				struct error *err);

#endif
