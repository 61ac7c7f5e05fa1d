/* connectors/nosql/test.c: reads conditions into tests. */
#include "connectors/nosql/test.h"

#include "expr/array/array.h"
#include "expr/function.h"
#include "expr/time/calendar.h"
#include "storage/zone.h"

/* Key lists stay within what MongoDB takes in one command. */
#define MAX_KEY_BYTES (12 << 20)
#define KEY_OVERHEAD 24

const struct nosql_test test_true = { TEST_ALL }, test_false = { TEST_ANY };

const struct nosql_test *test_join(struct arena *arena, enum test_kind kind,
				   const struct nosql_test *a, const struct nosql_test *b)
{
	const struct nosql_test *neutral = kind == TEST_ALL ? &test_true : &test_false;
	const struct nosql_test *deciding = kind == TEST_ALL ? &test_false : &test_true;
	if (a == deciding || b == neutral)
		return a;
	if (b == deciding || a == neutral)
		return b;
	struct nosql_test *both = ARENA_NEW(arena, struct nosql_test);
	both->kind = kind;
	if (a->kind == kind)
		both->parts = a->parts;
	else
		LIST_PUSH(arena, &both->parts, a);
	if (b->kind == kind)
		LIST_APPEND(arena, &both->parts, &b->parts);
	else
		LIST_PUSH(arena, &both->parts, b);
	return both;
}

static const struct expr *without_casts(const struct expr *expr)
{
	while (expr->kind == EXPR_CAST && cast_keeps_value(expr->args[0]->type, expr->type))
		expr = expr->args[0];
	return expr;
}

const struct table_column *test_read_column(const struct test_reader *reader,
					    const struct expr *expr)
{
	expr = without_casts(expr);
	LIST_EACH(alias, &reader->aliases)
		if (expr->kind == EXPR_COLUMN && alias->column == expr->column)
			return &reader->table->columns.items[alias->position];
	return NULL;
}

static bool is_value(const struct expr *expr)
{
	expr = without_casts(expr);
	return expr->kind == EXPR_CONST || expr->kind == EXPR_PARAM;
}

const struct value *test_read_value(const struct test_reader *reader, const struct expr *expr)
{
	expr = without_casts(expr);
	if (expr->kind == EXPR_CONST)
		return &expr->value;
	bool known = expr->kind == EXPR_PARAM && reader->env && reader->env->params;
	return known ? &reader->env->params[expr->param] : NULL;
}

static bool calls(const struct expr *expr, const char *name)
{
	return expr->kind == EXPR_CALL && expr->arg_count == 2 &&
	       !strcmp(expr->function->name, name);
}

/* Steps that are yet to come stand as "?". */
static bool read_steps(const struct test_reader *reader, const struct expr *steps,
		       struct string_list *path)
{
	struct arena *arena = reader->arena;
	const struct value *value = test_read_value(reader, steps);
	if (!is_value(steps) || (value && value->null))
		return false;
	if (!value)
		LIST_PUSH(arena, path, "?");
	else if (type_is_integer(steps->type))
		LIST_PUSH(arena, path, arena_printf(arena, "%d", (int)value->integer));
	else if (!type_is_array(steps->type))
		LIST_PUSH(arena, path, text_to_string(arena, &value->text));
	if (!value || !type_is_array(steps->type))
		return true;
	struct array array = array_open(steps->type, &value->text);
	for (int i = 0; i < array.count; i++) {
		struct value step = array_get(arena, &array, i);
		if (step.null)
			return false;
		LIST_PUSH(arena, path, text_to_string(arena, &step.text));
	}
	return array.count;
}

static bool read_path(const struct test_reader *reader, const struct expr *expr,
		      struct nosql_test *test)
{
	if ((test->column = test_read_column(reader, expr)))
		return true;
	return (calls(expr, "->") || calls(expr, "->>") || calls(expr, "#>") ||
		calls(expr, "#>>")) &&
	       expr->args[0]->type.id == TYPE_JSONB && read_path(reader, expr->args[0], test) &&
	       read_steps(reader, expr->args[1], &test->path);
}

/* A cast that rounds is left alone: that of jsonb to an integer, and any with a modifier. */
static bool reads_number(const struct expr *expr)
{
	struct type to = expr->type;
	return expr->kind == EXPR_CAST && to.modifier < 0 &&
	       (to.id == TYPE_NUMERIC || to.id == TYPE_FLOAT8 ||
		(type_is_integer(to) && type_is_text(expr->args[0]->type)));
}

static bool read_operand(const struct test_reader *reader, const struct expr *expr,
			 struct nosql_test *test)
{
	expr = without_casts(expr);
	test->type = expr->type;
	if (!reads_number(expr))
		return read_path(reader, expr, test);
	return read_path(reader, expr->args[0], test) && test->path.count;
}

const struct nosql_test *test_leave_out(struct test_reader *reader, const char *reason)
{
	reader->fit = PUSHDOWN_SUPERSET;
	reader->reason = reason;
	return &test_true;
}

static const struct nosql_test *submit(struct test_reader *reader, const struct nosql_test *test)
{
	const char *reason = NULL;
	enum pushdown answer = reader->judge(test, &reason);
	if (answer != PUSHDOWN_EXACT)
		test_leave_out(reader, reason);
	if (answer == PUSHDOWN_DECLINED)
		return &test_true;
	if (test->kind == TEST_IN && !test->values.count && !test->values_unknown && !test->negated)
		return &test_false;
	return arena_copy(reader->arena, test, sizeof(*test));
}

static const struct nosql_test *too_complex(struct test_reader *reader)
{
	return test_leave_out(reader, "the source only compares columns with constants");
}

/* Completes a test of args[0] against the other arguments. */
static const struct nosql_test *read_leaf(struct test_reader *reader, struct nosql_test test,
					  struct expr *const *args, int count)
{
	if (!read_operand(reader, args[0], &test))
		return too_complex(reader);
	for (int i = 1; i < count; i++) {
		const struct value *value = test_read_value(reader, args[i]);
		if (!is_value(args[i]))
			return too_complex(reader);
		if (!value)
			test.values_unknown++;
		else if (!value->null)
			LIST_PUSH(reader->arena, &test.values, *value);
		else if (test.kind != TEST_IN || test.negated)
			return &test_false;
	}
	return submit(reader, &test);
}

static const struct nosql_test *read_comparison(struct test_reader *reader, const struct expr *expr,
						bool negated)
{
	bool swap = is_value(expr->args[0]);
	struct expr *args[] = { expr->args[swap], expr->args[!swap] };
	enum compare_op op = swap ? compare_mirror(expr->op) : expr->op;
	op = negated ? compare_negate(op) : op;
	if (op >= COMPARE_LT && op <= COMPARE_GE)
		return read_leaf(reader, (struct nosql_test){ TEST_BOUND, .op = op }, args, 2);

	bool differs = op == COMPARE_NE || op == COMPARE_DISTINCT;
	const struct value *value = test_read_value(reader, args[1]);
	if (op >= COMPARE_SAME && value && value->null)
		return read_leaf(reader, (struct nosql_test){ TEST_NULL, .negated = differs }, args,
				 1);
	const struct nosql_test *test =
		read_leaf(reader, (struct nosql_test){ TEST_IN, .negated = differs }, args, 2);
	if (op != COMPARE_DISTINCT)
		return test;
	return test_join(reader->arena, TEST_ANY, test,
			 read_leaf(reader, (struct nosql_test){ TEST_NULL }, args, 1));
}

/* A condition that is a value or a boolean column. */
static const struct nosql_test *read_boolean(struct test_reader *reader, const struct expr *expr,
					     bool negated)
{
	struct nosql_test test = { TEST_IN };
	if (expr->kind == EXPR_CONST)
		return !expr->value.null && expr->value.boolean != negated ? &test_true
									   : &test_false;
	if (!read_operand(reader, expr, &test))
		return too_complex(reader);
	LIST_PUSH(reader->arena, &test.values, (struct value){ .boolean = !negated });
	return submit(reader, &test);
}

/* = ANY (array), as drivers send lists.  Nothing is promised of an array that is yet to come. */
static const struct nosql_test *read_array(struct test_reader *reader, const struct expr *expr)
{
	const struct value *op = test_read_value(reader, expr->args[2]);
	const struct value *packed = test_read_value(reader, expr->args[1]);
	struct nosql_test test = { TEST_IN, .values_unknown = !packed };
	if (!op || op->integer != COMPARE_EQ || !is_value(expr->args[1]) ||
	    !read_operand(reader, expr->args[0], &test))
		return too_complex(reader);
	struct array array = { 0 };
	if (packed && !packed->null)
		array = array_open(expr->args[1]->type, &packed->text);
	if (array.count && packed->text.length + (size_t)array.count * KEY_OVERHEAD > MAX_KEY_BYTES)
		return test_leave_out(reader, "the list is too long");
	for (int i = 0; i < array.count; i++) {
		struct value element = array_get(reader->arena, &array, i);
		if (!element.null)
			LIST_PUSH(reader->arena, &test.values, element);
	}
	if (!packed)
		test_leave_out(reader, "the list is a parameter");
	return submit(reader, &test);
}

static const struct nosql_test *read_call(struct test_reader *reader, const struct expr *expr,
					  bool negated)
{
	static const struct {
		const char *name;
		enum test_kind kind;
		bool negated;
	} known[] = { { "~~", TEST_LIKE },
		      { "!~~", TEST_LIKE, true },
		      { "@>", TEST_CONTAINS },
		      { "match", TEST_MATCH } };
	for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
		struct nosql_test test = { known[i].kind, .negated = negated != known[i].negated };
		if (calls(expr, known[i].name))
			return read_leaf(reader, test, expr->args, 2);
	}
	bool is_any = !negated && !strcmp(expr->function->name, "array_any");
	return is_any ? read_array(reader, expr) : too_complex(reader);
}

static bool list_keys(struct arena *arena, const struct key_set *set, struct nosql_test *test)
{
	size_t bytes = 0;
	test->values.items = arena_alloc(arena, set->count * sizeof(struct value));
	for (size_t row = 0; row < set->count; row++) {
		struct value key = test->values.items[row] = vector_get(&set->keys, row);
		bytes += KEY_OVERHEAD + (set->keys.layout == LAYOUT_TEXT ? key.text.length : 0);
	}
	test->values.count = test->values.capacity = (int)set->count;
	return bytes <= MAX_KEY_BYTES;
}

static const struct nosql_test *read_key_bound(struct test_reader *reader, struct nosql_test test,
					       enum compare_op op, const struct value *value)
{
	test.kind = TEST_BOUND;
	test.op = op;
	LIST_PUSH(reader->arena, &test.values, *value);
	return submit(reader, &test);
}

static const struct nosql_test *read_keys(struct test_reader *reader, const struct expr *expr)
{
	const struct expr_env *env = reader->env;
	const struct key_set *set = env && env->key_sets ? env->key_sets[expr->key_test.set] : NULL;
	struct nosql_test test = { TEST_IN, .is_keys = true, .values_unknown = !set };
	if (!read_operand(reader, expr->args[0], &test))
		return too_complex(reader);
	if (!set)
		return env ? &test_true : submit(reader, &test);

	struct nosql_test list = test;
	const struct nosql_test *keys = &test_true;
	reader->key_use = KEY_USE_LIST;
	if (set->listed && set->count <= expr->key_test.max_keys &&
	    list_keys(reader->arena, set, &list))
		keys = submit(reader, &list);
	if (keys == &test_true && !set->min.null) {
		reader->key_use = KEY_USE_RANGE;
		keys = test_join(reader->arena, TEST_ALL,
				 read_key_bound(reader, test, COMPARE_GE, &set->min),
				 read_key_bound(reader, test, COMPARE_LE, &set->max));
	}
	test.kind = TEST_NULL;
	if (set->has_null)
		keys = test_join(reader->arena, TEST_ANY, keys, submit(reader, &test));
	if (keys == &test_true)
		reader->key_use = KEY_USE_NONE;
	return keys;
}

static const struct nosql_test *read_test(struct test_reader *reader, const struct expr *expr,
					  bool negated)
{
	switch (expr->kind) {
	case EXPR_AND:
	case EXPR_OR: {
		enum test_kind kind = (expr->kind == EXPR_AND) != negated ? TEST_ALL : TEST_ANY;
		const struct nosql_test *test = read_test(reader, expr->args[0], negated);
		for (int i = 1; i < expr->arg_count; i++)
			test = test_join(reader->arena, kind, test,
					 read_test(reader, expr->args[i], negated));
		return test;
	}
	case EXPR_NOT:
		return read_test(reader, expr->args[0], !negated);
	case EXPR_IS_NULL:
	case EXPR_IN: {
		struct nosql_test test = { expr->kind == EXPR_IN ? TEST_IN : TEST_NULL,
					   .negated = negated };
		return read_leaf(reader, test, expr->args, expr->arg_count);
	}
	case EXPR_COMPARE:
		return read_comparison(reader, expr, negated);
	case EXPR_CALL:
		return read_call(reader, expr, negated);
	default:
		return read_boolean(reader, expr, negated);
	}
}

const struct nosql_test *test_read(struct test_reader *reader, const struct expr *condition)
{
	reader->key_use = KEY_USE_NONE;
	if (condition->kind == EXPR_KEY_TEST)
		return read_keys(reader, condition);
	return read_test(reader, condition, false);
}

void like_translate(const struct text *pattern, const struct pattern_syntax *syntax,
		    struct buffer *out)
{
	const char *next = text_data(pattern), *end = next + pattern->length;
	for (; next < end; next++) {
		if (*next == '%' || *next == '_') {
			buffer_puts(out, *next == '%' ? syntax->any : syntax->one);
			continue;
		}
		next += *next == '\\' && next + 1 < end;
		if (strchr(syntax->special, *next))
			buffer_putc(out, '\\');
		buffer_putc(out, *next);
	}
}

void like_prefix(const struct text *pattern, struct buffer *out)
{
	const char *next = text_data(pattern), *end = next + pattern->length;
	for (; next < end && *next != '%' && *next != '_'; next++) {
		next += *next == '\\' && next + 1 < end;
		buffer_putc(out, *next);
	}
}

const struct nosql_test *test_in_milliseconds(struct arena *arena, const struct nosql_test *test)
{
	int id = test->type.id;
	if (id != TYPE_DATE && id != TYPE_TIMESTAMP && id != TYPE_TIMESTAMPTZ)
		return test;
	struct nosql_test *copy = arena_copy(arena, test, sizeof(*test));
	copy->values.items = NULL;
	copy->values.count = copy->values.capacity = 0;
	LIST_EACH(value, &test->values) {
		int64_t millis = id == TYPE_DATE ? value->integer * (MICROS_PER_DAY / 1000)
						 : floor_div(value->integer, 1000);
		bool between = id != TYPE_DATE && floor_mod(value->integer, 1000);
		if (between && test->kind != TEST_BOUND)
			continue;
		if (between)
			copy->op = test_is_lower_bound(test) ? COMPARE_GT : COMPARE_LE;
		LIST_PUSH(arena, &copy->values,
			  (struct value){ .integer = millis + UNIX_EPOCH_MICROS / 1000 });
	}
	return copy;
}
