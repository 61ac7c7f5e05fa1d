/* planner/bind/expr.c: binds an expression: the simple kinds here, and the others by a table. */
#include <errno.h>
#include <stdlib.h>
#include <strings.h>

#include "planner/bind/binder.h"

#define MAX_PARAMETERS 65535

struct expr *bind_coerce(struct block *block, struct expr *expr, struct type type)
{
	return expr ? resolve_coerce(block->resolver, expr, type, COERCE_ASSIGNMENT, block->err)
		    : NULL;
}

struct expr *bind_settle(struct block *block, struct expr *expr)
{
	if (!expr || expr->type.id != TYPE_UNKNOWN)
		return expr;
	struct type type = type_of(TYPE_TEXT);
	if (expr->kind == EXPR_PARAM &&
	    block->resolver->params->items[expr->param].id != TYPE_UNKNOWN)
		type = block->resolver->params->items[expr->param];
	return bind_coerce(block, expr, type);
}

struct expr *bind_require(struct block *block, struct expr *expr, enum type_id type,
			  const char *construct)
{
	if (expr && !can_coerce(expr->type, type_of(type), COERCE_ASSIGNMENT))
		return bind_fail(block, SQLSTATE_DATATYPE_MISMATCH, expr->location,
				 "argument of %s must be type %s, not type %s", construct,
				 bind_type_label(block, type_of(type)),
				 bind_type_label(block, expr->type));
	return bind_coerce(block, expr, type_of(type));
}

struct expr *bind_negate(struct block *block, struct expr *expr)
{
	if (!expr)
		return NULL;
	return expr->kind == EXPR_NOT ? expr->args[0] : expr_not(block->arena, expr);
}

struct expr *bind_located(struct block *block, const struct expr *expr, int location)
{
	if (!expr)
		return NULL;
	struct expr *copy = arena_copy(block->arena, expr, sizeof(*expr));
	copy->location = location;
	return copy;
}

struct expr *bind_int4(struct block *block, int value)
{
	return expr_const(block->arena, type_of(TYPE_INT4), (struct value){ .integer = value });
}

struct expr *bind_text(struct block *block, enum type_id type, const char *text)
{
	return expr_const(block->arena, type_of(type),
			  (struct value){ .text = text_copy(block->arena, text, strlen(text)) });
}

struct expr *bind_both(struct block *block, enum expr_kind kind, struct expr *a, struct expr *b)
{
	struct expr *args[] = { a, b };
	return a && b ? expr_new(block->arena, kind, type_of(TYPE_BOOL), args, 2) : NULL;
}

/* The parser leaves all numbers but those of 31 bits as text. */
static struct expr *bind_number(struct block *block, const char *digits, int location)
{
	char *end;
	errno = 0;
	struct value value = { .integer = strtoll(digits, &end, 10) };
	if (!*end && !errno)
		return expr_const(
			block->arena,
			type_of(value.integer == (int32_t)value.integer ? TYPE_INT4 : TYPE_INT8),
			value);
	struct expr *literal = bind_text(block, TYPE_UNKNOWN, digits);
	literal->location = location;
	return bind_coerce(block, literal, type_of(TYPE_NUMERIC));
}

static struct expr *literal_value(struct block *block, const PgQuery__AConst *literal)
{
	if (literal->isnull)
		return expr_null(block->arena, type_of(TYPE_UNKNOWN));
	switch (literal->val_case) {
	case PG_QUERY__A__CONST__VAL_IVAL:
		return bind_int4(block, literal->ival->ival);
	case PG_QUERY__A__CONST__VAL_FVAL:
		return bind_number(block, literal->fval->fval, literal->location);
	case PG_QUERY__A__CONST__VAL_BOOLVAL:
		return expr_bool(block->arena, literal->boolval->boolval);
	case PG_QUERY__A__CONST__VAL_SVAL:
		return bind_text(block, TYPE_UNKNOWN, literal->sval->sval);
	default:
		return bind_fail(block, SQLSTATE_FEATURE_NOT_SUPPORTED, literal->location,
				 "bit strings are not supported");
	}
}

static struct expr *bind_literal(struct block *block, const PgQuery__Node *node)
{
	struct expr *expr = literal_value(block, node->a_const);
	if (expr)
		expr->location = node->a_const->location;
	return expr;
}

static struct expr *bind_parameter(struct block *block, const PgQuery__Node *node)
{
	const PgQuery__ParamRef *ref = node->param_ref;
	struct param_types *params = block->resolver->params;
	if (!params || ref->number < 1 || ref->number > MAX_PARAMETERS)
		return bind_fail(block, SQLSTATE_UNDEFINED_PARAMETER, ref->location,
				 "there is no parameter $%d", ref->number);
	while (params->count < ref->number)
		LIST_PUSH(block->arena, params, type_of(TYPE_UNKNOWN));
	struct expr *expr =
		expr_param(block->arena, params->items[ref->number - 1], ref->number - 1);
	expr->location = ref->location;
	return expr;
}

/* The parser sees TRY_CAST without its first word. */
static bool is_try_cast(const struct block *block, int location)
{
	const int length = (int)strlen("try_cast"), prefix = (int)strlen("try_");
	return location >= prefix &&
	       !strncasecmp(block->statement->text + location - prefix, "try_cast", (size_t)length);
}

/* The operand of a cast to bit(`*length`); NULL for any other node. */
static const PgQuery__Node *bits_operand(const PgQuery__Node *node, int *length)
{
	if (!NODE_IS(node, TYPE_CAST))
		return NULL;
	const PgQuery__TypeName *name = node->type_cast->type_name;
	bool fits = !strcmp(nodes_last_name(NODES(name, names)), "bit") && !name->n_array_bounds &&
		    name->n_typmods == 1 && node_is_integer(name->typmods[0], length) &&
		    *length > 0;
	return fits ? node->type_cast->arg : NULL;
}

/* text::bit(n)::int, the usual way to read hexadecimal digits, which needs no type for the bits. */
static struct expr *bind_bits(struct block *block, const PgQuery__Node *operand, int length,
			      struct type type)
{
	struct expr *args[] = { bind_settle(block, bind_expr(block, operand)),
				bind_int4(block, length) };
	if (!args[0])
		return NULL;
	if (!type_is_text(args[0]->type)) {
		refuse_absent("type", "bit", node_location(operand), block->err);
		return NULL;
	}
	return resolve_internal(block->arena, type.id == TYPE_INT4 ? "bits_int4" : "bits_int8",
				type, args, 2);
}

static struct expr *bind_cast(struct block *block, const PgQuery__Node *node)
{
	const PgQuery__TypeCast *cast = node->type_cast;
	struct type type;
	if (!bind_type_name(block->arena, cast->type_name, &type, block->err))
		return NULL;
	bool tried = is_try_cast(block, cast->location);
	int length;
	const PgQuery__Node *bits = bits_operand(cast->arg, &length);
	if (bits && !tried && (type.id == TYPE_INT4 || type.id == TYPE_INT8))
		return bind_bits(block, bits, length, type);
	struct expr *arg = NODE_IS(cast->arg, A_ARRAY_EXPR) && type_is_array(type) && !tried
				   ? bind_array(block, cast->arg->a_array_expr, type)
				   : bind_expr(block, cast->arg);
	if (!arg || type.id == TYPE_UNKNOWN)
		return arg;
	struct expr *result = resolve_coerce(block->resolver, tried ? bind_settle(block, arg) : arg,
					     type, COERCE_EXPLICIT, block->err);
	if (!result && error_is(block->err, SQLSTATE_CANNOT_COERCE))
		block->err->location = cast->location;
	return result && tried ? expr_new(block->arena, EXPR_TRY, result->type, &result, 1)
			       : result;
}

static struct expr *bind_junction(struct block *block, const PgQuery__Node *node)
{
	const PgQuery__BoolExpr *syntax = node->bool_expr;
	if (syntax->boolop == PG_QUERY__BOOL_EXPR_TYPE__NOT_EXPR)
		return bind_negate(block, bind_require(block, bind_expr(block, syntax->args[0]),
						       TYPE_BOOL, "NOT"));
	bool is_and = syntax->boolop == PG_QUERY__BOOL_EXPR_TYPE__AND_EXPR;
	struct expr *junction = expr_new(block->arena, is_and ? EXPR_AND : EXPR_OR,
					 type_of(TYPE_BOOL), NULL, (int)syntax->n_args);
	junction->location = syntax->location;
	for (int i = 0; i < junction->arg_count; i++) {
		junction->args[i] = bind_require(block, bind_expr(block, syntax->args[i]),
						 TYPE_BOOL, is_and ? "AND" : "OR");
		if (!junction->args[i])
			return NULL;
	}
	return junction;
}

/* A parameter stays untyped, for another use of it to settle. */
static struct expr *test_null(struct block *block, struct expr *arg, bool negated)
{
	struct expr *test =
		expr_is_null(block->arena, arg->kind == EXPR_PARAM ? arg : bind_settle(block, arg));
	return negated ? expr_not(block->arena, test) : test;
}

/* A record is NULL if all its fields are, and NOT NULL if none is. */
static struct expr *bind_null_test(struct block *block, const PgQuery__Node *node)
{
	bool negated = node->null_test->nulltesttype == PG_QUERY__NULL_TEST_TYPE__IS_NOT_NULL;
	struct expr *arg = bind_expr(block, node->null_test->arg);
	if (!arg || arg->type.id != TYPE_RECORD || !arg->type.shape)
		return arg ? test_null(block, arg, negated) : NULL;
	if (!is_row_constructor(arg) && !bind_repeat(block, arg, arg->type.shape->count))
		return NULL;
	struct field_list fields = record_fields(block, arg);
	struct expr_list tests = { 0 };
	LIST_EACH(field, &fields)
		LIST_PUSH(block->arena, &tests, test_null(block, field->expr, negated));
	return expr_junction(block->arena, EXPR_AND, &tests);
}

#define BOOL_TEST(name) [PG_QUERY__BOOL_TEST_TYPE__##name]

static struct expr *bind_boolean_test(struct block *block, const PgQuery__Node *node)
{
	static const struct {
		const char *name;
		bool negated;
		struct value value;
	} tests[] = {
		BOOL_TEST(IS_TRUE) = { "IS TRUE", false, { .boolean = true } },
		BOOL_TEST(IS_NOT_TRUE) = { "IS NOT TRUE", true, { .boolean = true } },
		BOOL_TEST(IS_FALSE) = { "IS FALSE", false },
		BOOL_TEST(IS_NOT_FALSE) = { "IS NOT FALSE", true },
		BOOL_TEST(IS_UNKNOWN) = { "IS UNKNOWN", false, { .null = true } },
		BOOL_TEST(IS_NOT_UNKNOWN) = { "IS NOT UNKNOWN", true, { .null = true } },
	};
	const __typeof__(*tests) *test = &tests[node->boolean_test->booltesttype];
	struct expr *arg = bind_require(block, bind_expr(block, node->boolean_test->arg), TYPE_BOOL,
					test->name);
	if (!arg)
		return NULL;
	if (test->value.null)
		return test_null(block, arg, test->negated);
	return expr_compare(block->arena, test->negated ? COMPARE_DISTINCT : COMPARE_SAME, arg,
			    expr_bool(block->arena, test->value.boolean));
}

static struct expr *bind_array_expr(struct block *block, const PgQuery__Node *node)
{
	return bind_array(block, node->a_array_expr, type_of(TYPE_NONE));
}

static struct expr *(*const binders[])(struct block *block, const PgQuery__Node *node) = {
	[NODE_KIND(A_CONST)] = bind_literal,
	[NODE_KIND(PARAM_REF)] = bind_parameter,
	[NODE_KIND(COLUMN_REF)] = bind_column_ref,
	[NODE_KIND(TYPE_CAST)] = bind_cast,
	[NODE_KIND(COLLATE_CLAUSE)] = bind_collate,
	[NODE_KIND(A_EXPR)] = bind_operator_expr,
	[NODE_KIND(BOOL_EXPR)] = bind_junction,
	[NODE_KIND(NULL_TEST)] = bind_null_test,
	[NODE_KIND(BOOLEAN_TEST)] = bind_boolean_test,
	[NODE_KIND(CASE_EXPR)] = bind_case,
	[NODE_KIND(COALESCE_EXPR)] = bind_coalesce,
	[NODE_KIND(MIN_MAX_EXPR)] = bind_extreme,
	[NODE_KIND(FUNC_CALL)] = bind_call,
	[NODE_KIND(SQLVALUE_FUNCTION)] = bind_value_function,
	[NODE_KIND(GROUPING_FUNC)] = bind_grouping,
	[NODE_KIND(SUB_LINK)] = bind_sublink,
	[NODE_KIND(A_ARRAY_EXPR)] = bind_array_expr,
	[NODE_KIND(ROW_EXPR)] = bind_row,
	[NODE_KIND(A_INDIRECTION)] = bind_indirection,
};

struct expr *bind_expr(struct block *block, const PgQuery__Node *node)
{
	if (node->node_case < ARRAY_SIZE(binders) && binders[node->node_case])
		return binders[node->node_case](block, node);
	if (NODE_IS(node, SET_TO_DEFAULT))
		return bind_fail(block, SQLSTATE_SYNTAX_ERROR, node_location(node),
				 "DEFAULT is not allowed in this context");
	return bind_fail(block, SQLSTATE_FEATURE_NOT_SUPPORTED, node_location(node),
			 "XML is not supported");
}

struct expr *bind_in_clause(struct block *block, enum clause clause, const PgQuery__Node *node)
{
	enum clause around = block->clause;
	block->clause = clause;
	struct expr *expr = bind_expr(block, node);
	block->clause = around;
	return expr;
}

bool bind_exprs(struct block *block, struct nodes nodes, struct expr_list *out)
{
	for (int i = 0; i < nodes.count; i++) {
		struct expr *expr = bind_expr(block, nodes.items[i]);
		if (!expr)
			return false;
		LIST_PUSH(block->arena, out, expr);
	}
	return true;
}
