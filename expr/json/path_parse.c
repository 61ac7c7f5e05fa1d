/* expr/json/path_parse.c: parses a path expression.  Each step gives NULL after an error. */
#include <stdlib.h>
#include <strings.h>

#include "core/numeric_math.h"
#include "expr/json/path.h"
#include "expr/json/path_token.h"

/* These bound the recursion of all that walks a path. */
#define MAX_PATH_NESTING 200
#define MAX_PATH_NODES 4000
#define MAX_PATH_LENGTH (1 << 20)

enum { BINDS_OR = 1, BINDS_AND, BINDS_COMPARE, BINDS_ADD, BINDS_MULTIPLY, BINDS_SIGN };

const struct path_syntax path_syntax[PATH_KIND_COUNT] = {
	[PATH_OR] = { "||", BINDS_OR },
	[PATH_AND] = { "&&", BINDS_AND },
	[PATH_EQ] = { "==", BINDS_COMPARE },
	[PATH_NE] = { "!=", BINDS_COMPARE },
	[PATH_LE] = { "<=", BINDS_COMPARE },
	[PATH_GE] = { ">=", BINDS_COMPARE },
	[PATH_LT] = { "<", BINDS_COMPARE },
	[PATH_GT] = { ">", BINDS_COMPARE },
	[PATH_STARTS_WITH] = { "starts with", BINDS_COMPARE },
	[PATH_ADD] = { "+", BINDS_ADD },
	[PATH_SUBTRACT] = { "-", BINDS_ADD },
	[PATH_MULTIPLY] = { "*", BINDS_MULTIPLY },
	[PATH_DIVIDE] = { "/", BINDS_MULTIPLY },
	[PATH_MODULO] = { "%", BINDS_MULTIPLY },
	[PATH_PLUS] = { "+", BINDS_SIGN },
	[PATH_MINUS] = { "-", BINDS_SIGN },
	[PATH_ROOT] = { "$" },
	[PATH_CURRENT] = { "@" },
	[PATH_LAST] = { "last" },
	[PATH_TYPE] = { "type" },
	[PATH_SIZE] = { "size" },
	[PATH_DOUBLE] = { "double" },
	[PATH_ABS] = { "abs" },
	[PATH_FLOOR] = { "floor" },
	[PATH_CEILING] = { "ceiling" },
	[PATH_KEYVALUE] = { "keyvalue" },
	[PATH_DATETIME] = { "datetime" },
};

struct parser {
	struct arena *arena;
	const struct path_token *token;
	int nesting;
	int nodes;
	int filters;	/* that are open */
	int subscripts; /* likewise */
	struct error *err;
};

static struct path_node *parse_operators(struct parser *parser, int precedence);

static struct path_node *syntax_error(const struct parser *parser)
{
	if (parser->token->kind == PATH_TOKEN_END)
		error_set(parser->err, SQLSTATE_SYNTAX_ERROR,
			  "syntax error at end of jsonpath input");
	else
		error_set(parser->err, SQLSTATE_SYNTAX_ERROR,
			  "syntax error at or near \"%s\" of jsonpath input", parser->token->text);
	return NULL;
}

static bool too_complex(struct error *err)
{
	return error_set(err, SQLSTATE_STATEMENT_TOO_COMPLEX, "jsonpath expression is too complex");
}

/* For a symbol or a keyword. */
static bool is_next(const struct parser *parser, const char *text)
{
	return (parser->token->kind == PATH_TOKEN_SYMBOL ||
		parser->token->kind == PATH_TOKEN_WORD) &&
	       !strcasecmp(parser->token->text, text);
}

static bool take(struct parser *parser, const char *text)
{
	bool found = is_next(parser, text);
	parser->token += found;
	return found;
}

static struct path_node *expect(struct parser *parser, const char *text, struct path_node *node)
{
	return !node || take(parser, text) ? node : syntax_error(parser);
}

static struct path_node *new_node(struct parser *parser, enum path_kind kind,
				  struct path_node *left)
{
	struct path_node *node = ARENA_NEW(parser->arena, struct path_node);
	node->kind = kind;
	node->left = left;
	parser->nodes++;
	return node;
}

/* A node with the next token's text as its value. */
static struct path_node *take_string(struct parser *parser, enum path_kind kind)
{
	struct path_node *node = new_node(parser, kind, NULL);
	const char *text = parser->token++->text;
	node->value = jsonb_make_scalar(parser->arena, JSON_STRING, text, strlen(text));
	return node;
}

static struct path_node *require(struct parser *parser, struct path_node *node, bool predicate)
{
	return !node || path_is_predicate(node) == predicate ? node : syntax_error(parser);
}

static struct path_node *parse_operand(struct parser *parser, bool predicate)
{
	return require(parser, parse_operators(parser, BINDS_OR), predicate);
}

/* A node whose only operand follows in parentheses. */
static struct path_node *parse_enclosed(struct parser *parser, enum path_kind kind, bool predicate)
{
	struct path_node *inner =
		take(parser, "(") ? parse_operand(parser, predicate) : syntax_error(parser);
	return expect(parser, ")", inner) ? new_node(parser, kind, inner) : NULL;
}

static struct path_node *parse_subscripts(struct parser *parser)
{
	if (take(parser, "*"))
		return expect(parser, "]", new_node(parser, PATH_ANY_ELEMENT, NULL));
	struct path_node *node = new_node(parser, PATH_SUBSCRIPTS, NULL);
	parser->subscripts++;
	do {
		struct path_range range = { parse_operand(parser, false) };
		if (!range.from ||
		    (take(parser, "to") && !(range.to = parse_operand(parser, false))))
			return NULL;
		LIST_PUSH(parser->arena, &node->ranges, range);
	} while (take(parser, ","));
	parser->subscripts--;
	return expect(parser, "]", node);
}

static bool take_level(struct parser *parser, uint32_t *level)
{
	*level = PATH_LAST_LEVEL;
	if (parser->token->kind != PATH_TOKEN_INTEGER)
		return take(parser, "last");
	unsigned long number = strtoul(parser->token++->text, NULL, 10);
	*level = (uint32_t)number;
	return number <= INT32_MAX;
}

static struct path_node *parse_descend(struct parser *parser)
{
	struct path_node *node = new_node(parser, PATH_DESCEND, NULL);
	node->last_level = PATH_LAST_LEVEL;
	if (!take(parser, "{"))
		return node;
	bool valid = take_level(parser, &node->first_level);
	node->last_level = node->first_level;
	if (valid && take(parser, "to"))
		valid = take_level(parser, &node->last_level);
	return valid ? expect(parser, "}", node) : syntax_error(parser);
}

/* What follows a point. */
static struct path_node *parse_member(struct parser *parser)
{
	if (take(parser, "*"))
		return new_node(parser, PATH_ANY_KEY, NULL);
	if (take(parser, "**"))
		return parse_descend(parser);
	if (parser->token->kind != PATH_TOKEN_WORD && parser->token->kind != PATH_TOKEN_STRING)
		return syntax_error(parser);
	enum path_kind method = PATH_TYPE;
	while (method < PATH_KIND_COUNT && !is_next(parser, path_syntax[method].spelling))
		method++;
	struct path_node *node = take_string(parser, PATH_KEY);
	if (method == PATH_KIND_COUNT || !take(parser, "("))
		return node;
	node->kind = method;
	if (method == PATH_DATETIME && parser->token->kind == PATH_TOKEN_STRING)
		node->left = take_string(parser, PATH_LITERAL);
	return expect(parser, ")", node);
}

static struct path_node *parse_filter(struct parser *parser)
{
	parser->filters++;
	struct path_node *node = parse_enclosed(parser, PATH_FILTER, true);
	parser->filters--;
	return node;
}

static struct path_node *parse_steps(struct parser *parser, struct path_node *first)
{
	for (struct path_node *last = first; last; last = last->next) {
		while (last->next)
			last = last->next;
		if (take(parser, "."))
			last->next = parse_member(parser);
		else if (take(parser, "["))
			last->next = parse_subscripts(parser);
		else if (take(parser, "?"))
			last->next = parse_filter(parser);
		else
			return first;
	}
	return NULL;
}

static struct path_node *parse_literal(struct parser *parser)
{
	static const char *const words[] = {
		[JSON_NULL] = "null", [JSON_FALSE] = "false", [JSON_TRUE] = "true"
	};
	const struct path_token *token = parser->token;
	if (token->kind == PATH_TOKEN_STRING)
		return take_string(parser, PATH_LITERAL);
	struct path_node *node = new_node(parser, PATH_LITERAL, NULL);
	struct numeric number;
	if (token->kind == PATH_TOKEN_INTEGER || token->kind == PATH_TOKEN_DECIMAL) {
		if (!numeric_parse(parser->arena, token->text, strlen(token->text), &number,
				   parser->err))
			return NULL;
		node->value = jsonb_make_number(parser->arena, &number);
	}
	for (size_t kind = 0; token->kind == PATH_TOKEN_WORD && kind < ARRAY_SIZE(words); kind++)
		if (words[kind] && !strcmp(token->text, words[kind]))
			node->value = jsonb_make_scalar(parser->arena, (enum json_kind)kind, "", 0);
	if (!node->value.data)
		return syntax_error(parser);
	parser->token++;
	return node;
}

static struct path_node *only_within(struct parser *parser, int open, enum path_kind kind,
				     const char *message)
{
	if (open)
		return new_node(parser, kind, NULL);
	error_set(parser->err, SQLSTATE_SYNTAX_ERROR, "%s", message);
	return NULL;
}

static struct path_node *parse_primary(struct parser *parser)
{
	if (take(parser, "$"))
		return new_node(parser, PATH_ROOT, NULL);
	if (take(parser, "@"))
		return only_within(parser, parser->filters, PATH_CURRENT,
				   "@ is not allowed in root expressions");
	if (take(parser, "last"))
		return only_within(parser, parser->subscripts, PATH_LAST,
				   "LAST is allowed only in array subscripts");
	if (parser->token->kind == PATH_TOKEN_VARIABLE)
		return take_string(parser, PATH_VARIABLE);
	if (!take(parser, "("))
		return parse_literal(parser);
	struct path_node *inner = expect(parser, ")", parse_operators(parser, BINDS_OR));
	if (!inner || !path_is_predicate(inner) || !take(parser, "is"))
		return inner;
	return expect(parser, "unknown", new_node(parser, PATH_IS_UNKNOWN, inner));
}

/* A sign joins the number that it stands before. */
static struct path_node *parse_signed(struct parser *parser, enum path_kind sign)
{
	struct path_node *operand = require(parser, parse_operators(parser, BINDS_SIGN), false);
	if (!operand)
		return NULL;
	if (operand->kind != PATH_LITERAL || operand->next ||
	    jsonb_kind(operand->value) != JSON_NUMBER)
		return new_node(parser, sign, operand);
	if (sign == PATH_MINUS) {
		struct numeric number = jsonb_number(parser->arena, operand->value);
		number = numeric_negate(&number);
		operand->value = jsonb_make_number(parser->arena, &number);
	}
	return operand;
}

static struct path_node *parse_prefixed(struct parser *parser)
{
	if (take(parser, "+"))
		return parse_signed(parser, PATH_PLUS);
	if (take(parser, "-"))
		return parse_signed(parser, PATH_MINUS);
	bool negated = take(parser, "!");
	if (!take(parser, "exists"))
		return negated ? parse_enclosed(parser, PATH_NOT, true)
			       : parse_steps(parser, parse_primary(parser));
	struct path_node *exists = parse_enclosed(parser, PATH_EXISTS, false);
	return exists && negated ? new_node(parser, PATH_NOT, exists) : exists;
}

static struct path_node *parse_regex(struct parser *parser, struct path_node *left)
{
	if (parser->token->kind != PATH_TOKEN_STRING)
		return syntax_error(parser);
	struct path_node *node = take_string(parser, PATH_LIKE_REGEX);
	node->left = left;
	node->flags = "";
	if (take(parser, "flag")) {
		if (parser->token->kind != PATH_TOKEN_STRING)
			return syntax_error(parser);
		node->flags = parser->token++->text;
	}
	return path_compile_regex(parser->arena, node, parser->err) ? node : NULL;
}

/* Takes an operator that binds at least this tightly; PATH_KIND_COUNT if none follows. */
static enum path_kind take_operator(struct parser *parser, int precedence)
{
	if (precedence <= BINDS_COMPARE && take(parser, "like_regex"))
		return PATH_LIKE_REGEX;
	if (precedence <= BINDS_COMPARE && take(parser, "starts"))
		return PATH_STARTS_WITH;
	for (enum path_kind kind = PATH_OR; kind <= PATH_MODULO; kind++)
		if (path_syntax[kind].precedence >= precedence &&
		    take(parser, path_syntax[kind].spelling))
			return kind;
	return PATH_KIND_COUNT;
}

static struct path_node *parse_infix(struct parser *parser, enum path_kind kind,
				     struct path_node *left)
{
	if (!require(parser, left, kind <= PATH_AND))
		return NULL;
	if (kind == PATH_LIKE_REGEX)
		return parse_regex(parser, left);
	struct path_node *node = new_node(parser, kind, left);
	if (kind != PATH_STARTS_WITH)
		node->right =
			require(parser, parse_operators(parser, path_syntax[kind].precedence + 1),
				kind <= PATH_AND);
	else if (take(parser, "with") && (parser->token->kind == PATH_TOKEN_STRING ||
					  parser->token->kind == PATH_TOKEN_VARIABLE))
		node->right = parse_primary(parser);
	else
		return syntax_error(parser);
	return node->right ? node : NULL;
}

static struct path_node *parse_operators(struct parser *parser, int precedence)
{
	if (++parser->nesting > MAX_PATH_NESTING) {
		too_complex(parser->err);
		return NULL;
	}
	struct path_node *node = parse_prefixed(parser);
	for (enum path_kind kind;
	     node && (kind = take_operator(parser, precedence)) != PATH_KIND_COUNT;)
		node = parse_infix(parser, kind, node);
	parser->nesting--;
	return node;
}

const struct json_path *json_path_parse(struct arena *arena, const char *text, struct error *err)
{
	struct path_tokens tokens = { 0 };
	if (strlen(text) > MAX_PATH_LENGTH ? !too_complex(err)
					   : !path_tokenize(arena, text, &tokens, err))
		return NULL;
	if (tokens.count <= 1) {
		error_set(err, SQLSTATE_INVALID_TEXT_REPRESENTATION,
			  "invalid input syntax for type jsonpath: \"%s\"", text);
		return NULL;
	}
	struct parser parser = { arena, tokens.items, .err = err };
	struct json_path *path = ARENA_NEW(arena, struct json_path);
	path->strict = !take(&parser, "lax") && take(&parser, "strict");
	path->root = parse_operators(&parser, BINDS_OR);
	if (path->root && parser.token->kind != PATH_TOKEN_END)
		path->root = syntax_error(&parser);
	return path->root && (parser.nodes <= MAX_PATH_NODES || too_complex(err)) ? path : NULL;
}
