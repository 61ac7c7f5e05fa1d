/* planner/cache/shape.c: finds a statement's shape, and ties its literals to parameters. */
#include "planner/cache/shape.h"

#include "catalog/rights.h"
#include "expr/codec.h"
#include "expr/time/zone.h"
#include "planner/facts.h"
#include "planner/shared.h"

static void put_name(struct buffer *key, const char *name)
{
	buffer_puts(key, name ? name : "");
	buffer_putc(key, '\0');
}

void shape_put_settings(struct buffer *key, const struct planner_settings *settings,
			const struct arguments *arguments)
{
	const struct expr_env *env = settings->env;
	const int64_t numbers[] = {
		settings->pushdown,
		settings->offload.place,
		settings->max_staleness > 0,
		(int64_t)settings->disabled_rules,
		env->date_style,
		env->date_order,
		env->interval_style,
		env->float_digits_dropped,
		env->bytea_escape,
		settings->names.search_path.count,
		arguments->types.count,
		settings->names.catalogs->version,
		settings->names.policy ? (int64_t)settings->names.policy->version : -1,
	};
	buffer_append(key, numbers, sizeof(numbers));
	put_name(key, settings->names.database);
	put_name(key, settings->names.user);
	put_name(key, zone_name(env->zone));
	LIST_EACH(schema, &settings->names.search_path)
		put_name(key, *schema);
	LIST_EACH(type, &arguments->types) {
		buffer_putc(key, (char)type->id);
		buffer_put32(key, (uint32_t)type->modifier);
	}
}

static bool digits_at_most(const char *digits, int length, const char *limit)
{
	int limit_length = (int)strlen(limit);
	return length < limit_length ||
	       (length == limit_length && memcmp(digits, limit, (size_t)length) <= 0);
}

/* A byte, never found in a statement, for all literals of one type; 0 for any other token. */
static char literal_class(const char *text, struct token token)
{
	if (token.kind == TOKEN_STRING || token.kind == TOKEN_DECIMAL)
		return token.kind == TOKEN_STRING ? '\xf8' : '\xf9';
	if (token.kind != TOKEN_INTEGER)
		return 0;
	if (digits_at_most(text + token.start, token.length, "2147483647"))
		return '\xfa';
	return digits_at_most(text + token.start, token.length, "9223372036854775807") ? '\xfb'
										       : '\xfc';
}

bool shape_of(struct arena *arena, const struct planner_settings *settings, const char *text,
	      int start, int end, const struct arguments *arguments, struct shape *out)
{
	if (end - start > SHAPE_MAX_BYTES || !utf8_is_valid(text + start, (size_t)(end - start)))
		return false;
	*out = (struct shape){ .text = text };
	struct buffer key = { 0 };
	shape_put_settings(&key, settings, arguments);
	for (struct token token = token_next(text, end, start); token.kind != TOKEN_END;
	     token = token_next(text, end, token.start + token.length)) {
		char class = literal_class(text, token);
		if (class) {
			LIST_PUSH(arena, &out->literals, token);
			buffer_putc(&key, class);
		} else {
			buffer_append(&key, text + token.start, (size_t)token.length);
		}
		buffer_putc(&key, '\0');
		if (!token_is(text, token, ";"))
			out->key_length = key.length;
	}
	bool whole = !key.failed;
	out->key = buffer_finish(&key, arena);
	return whole;
}

static struct value spelling(const struct shape *shape, int literal)
{
	struct token token = shape->literals.items[literal];
	return (struct value){ .text = text_view(shape->text + token.start, (size_t)token.length) };
}

static bool read_literal(struct arena *arena, const struct shape *shape, int literal,
			 struct type type, const struct expr_env *env, struct value *out)
{
	struct token token = shape->literals.items[literal];
	const char *from = shape->text + token.start;
	char *text = arena_alloc(arena, (size_t)token.length);
	size_t length = 0;
	int quoted = token.kind == TOKEN_STRING;
	for (int i = quoted; i < token.length - quoted; i += 1 + (from[i] == '\''))
		text[length++] = from[i];
	struct error ignored;
	return codec_parse(&(struct codec_context){ type, env, arena }, text, length, out,
			   &ignored);
}

/* How a plan uses one literal or argument. */
struct use {
	const struct expr *example;
	int count;
	int compared; /* how many of those are just compared */
	bool pinned;
	struct expr *replacement;
};

struct survey {
	struct arena *arena;
	const struct shape *shape;
	int literal_count;
	struct use *uses;
};

static struct use *use_at(const struct survey *survey, int location)
{
	int low = 0;
	for (int high = survey->literal_count; low < high;) {
		int middle = (low + high) / 2;
		if (survey->shape->literals.items[middle].start < location)
			low = middle + 1;
		else
			high = middle;
	}
	bool found =
		low < survey->literal_count && survey->shape->literals.items[low].start == location;
	return found ? &survey->uses[low] : NULL;
}

static struct use *use_of(const struct survey *survey, const struct expr *expr)
{
	if (expr->kind == EXPR_PARAM)
		return &survey->uses[survey->literal_count + expr->param];
	return expr->kind == EXPR_CONST ? use_at(survey, expr->location) : NULL;
}

static void count_uses(const struct survey *survey, const struct expr *expr, bool in_condition,
		       bool compared)
{
	struct use *use = use_of(survey, expr);
	if (use) {
		use->pinned |= use->example && !expr_equal(use->example, expr);
		use->example = expr;
		use->count++;
		use->compared += compared;
	}
	bool compares = in_condition && (expr->kind == EXPR_COMPARE || expr->kind == EXPR_IN) &&
			expr_reads_columns(expr);
	for (int i = 0; i < expr->arg_count; i++)
		count_uses(survey, expr->args[i], in_condition,
			   compared || (compares && !expr_reads_columns(expr->args[i])));
}

static void count_in_condition(struct expr **place, void *survey)
{
	count_uses(survey, *place, true, false);
}

static void count_in_value(struct expr **place, void *survey)
{
	count_uses(survey, *place, false, false);
}

static void count_in_node(struct plan *plan, void *survey)
{
	bool conditions = plan->kind == PLAN_FILTER || plan->kind == PLAN_JOIN;
	plan_each_expr(plan, conditions ? count_in_condition : count_in_value, survey);
}

static struct expr *replace_use(struct expr *expr, void *survey)
{
	const struct use *use = use_of(survey, expr);
	return use && use->replacement ? use->replacement : expr;
}

static void replace_in_expr(struct expr **place, void *context)
{
	const struct survey *survey = context;
	*place = expr_rewrite(survey->arena, *place, replace_use, context);
}

static void replace_in_node(struct plan *plan, void *survey)
{
	plan_each_expr(plan, replace_in_expr, survey);
}

static bool is_free(const struct use *use)
{
	return use->count && use->count == use->compared && !use->pinned;
}

static struct plan_input tie(struct use *use, struct expr *replacement, struct value pin)
{
	use->replacement = replacement;
	return (struct plan_input){
		replacement && replacement->kind == EXPR_PARAM ? replacement->param : -1, pin
	};
}

/* A literal is only free if reading it alone gives just the constant that the binder made. */
static struct plan_input tie_literal(const struct survey *survey, int literal,
				     struct parameters *parameters)
{
	struct arena *arena = survey->arena;
	struct use *use = &survey->uses[literal];
	struct value pin = spelling(survey->shape, literal);
	struct value read;
	struct expr *parameter = NULL;
	if (is_free(use) &&
	    read_literal(arena, survey->shape, literal, use->example->type, &parameters->env,
			 &read) &&
	    value_identical(use->example->type, &read, &use->example->value))
		parameter = parameters_add(parameters, arena, use->example->type, NULL, &read);
	return tie(use, parameter, value_copy(arena, type_of(TYPE_TEXT), &pin));
}

static struct plan_input tie_argument(const struct survey *survey, struct use *use,
				      struct type type, const struct value *given,
				      struct parameters *parameters)
{
	struct arena *arena = survey->arena;
	struct value value = value_copy(arena, type, given);
	bool varies = survey->shape && is_free(use) && !value.null;
	return tie(use,
		   varies ? parameters_add(parameters, arena, type, NULL, &value)
			  : expr_const(arena, type, value),
		   value);
}

struct plan_input_list shape_parameterize(struct arena *arena, const struct shape *shape,
					  const struct arguments *arguments,
					  struct bound_query *bound, struct parameters *parameters)
{
	struct plan_input_list inputs = { 0 };
	struct survey survey = { arena, shape, shape ? shape->literals.count : 0 };
	int count = survey.literal_count + arguments->types.count;
	if (!count)
		return inputs;
	survey.uses = ARENA_ARRAY(arena, struct use, (size_t)count);
	visit_trees(arena, bound->plan, count_in_node, &survey);
	LIST_EACH(location, &bound->pinned)
		if (use_at(&survey, *location))
			use_at(&survey, *location)->pinned = true;

	for (int i = 0; i < survey.literal_count; i++)
		LIST_PUSH(arena, &inputs, tie_literal(&survey, i, parameters));
	for (int i = 0; i < arguments->types.count; i++)
		LIST_PUSH(arena, &inputs,
			  tie_argument(&survey, &survey.uses[survey.literal_count + i],
				       arguments->types.items[i], &arguments->values[i],
				       parameters));
	visit_trees(arena, bound->plan, replace_in_node, &survey);
	return inputs;
}

bool shape_read_inputs(struct arena *arena, const struct shape *shape,
		       const struct arguments *arguments, const struct plan_input_list *inputs,
		       const struct parameters *parameters, const struct expr_env *env,
		       struct value *values)
{
	for (int i = 0; i < inputs->count; i++) {
		const struct plan_input *input = &inputs->items[i];
		int argument = i - shape->literals.count;
		struct value given =
			argument < 0 ? spelling(shape, i) : arguments->values[argument];
		struct type type =
			argument < 0 ? type_of(TYPE_TEXT) : arguments->types.items[argument];
		if (input->slot < 0) {
			if (!value_identical(type, &given, &input->value))
				return false;
		} else if (argument >= 0) {
			values[input->slot] = given;
		} else if (!read_literal(arena, shape, i, parameters->slots.items[input->slot].type,
					 env, &values[input->slot])) {
			return false;
		}
	}
	return true;
}
