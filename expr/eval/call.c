/* expr/eval/call.c: calls kernels, on the rows that have no NULL argument. */
#include "expr/eval/call.h"

#include "expr/codec.h"
#include "expr/eval/node.h"

/* vector_get for a flat vector, without a call for the common forms. */
static inline void box(const struct vector *vector, size_t row, struct value *out)
{
	out->null = vector->nulls && vector->nulls[row];
	if (!out->null && vector->layout == LAYOUT_TEXT)
		out->text = ((const struct text *)vector->values)[row];
	else if (!out->null && vector->layout == LAYOUT_INT && vector->type.id != TYPE_NUMERIC)
		out->integer = ((const int64_t *)vector->values)[row];
	else
		*out = vector_get(vector, row);
}

bool call_for_each_row(function_scalar *scalar, struct call *call, struct error *err)
{
	enum { CHECK_EVERY = 64 };
	struct value *args = ARENA_ARRAY(call->arena, struct value, call->arg_count);
	for (size_t row = 0; row < call->count; row++) {
		for (int i = 0; i < call->arg_count; i++)
			if (!row || !call->args[i].constant)
				box(&call->args[i], row, &args[i]);
		struct value result = { .numeric = { 0 } };
		if (!scalar(call, args, &result, err))
			return false;
		vector_set(call->arena, &call->result, call->count, row, &result);
		if (row % CHECK_EVERY == CHECK_EVERY - 1 &&
		    !(interrupt_check(call->env->interrupt, err) &&
		      budget_check(call->arena->budget, err)))
			return false;
	}
	return true;
}

static bool invoke(struct run *run, struct node *node, const struct vector *args, size_t count,
		   struct vector *out)
{
	struct call call = {
		.expr = node->expr,
		.args = args,
		.arg_count = node->arg_count,
		.count = count,
		.result = vector_new(run->scratch, node->expr->type, count),
		.arena = run->scratch,
		.env = run->evaluator->env,
		.state = &node->state,
		.state_arena = run->evaluator->arena,
	};
	if (!(node->kernel ? node->kernel(&call, run->err)
			   : call_for_each_row(node->scalar, &call, run->err)))
		return false;
	*out = call.result;
	return true;
}

static bool is_machine_number(struct type type)
{
	return type_is_integer(type) || type_is_float(type);
}

/*
 * Plain arithmetic costs less on all rows than on a selection.  A failure here means nothing,
 * since it may come from the slot of a NULL, which a user's function must never see.
 */
static bool invoke_over_nulls(struct run *run, struct node *node, struct vector *args, size_t count,
			      uint8_t *nulls, struct vector *out)
{
	bool plain = node->kernel && is_machine_number(node->expr->type) &&
		     (node->expr->kind == EXPR_CAST ||
		      !(node->expr->function->flags & FUNCTION_EXTERNAL));
	for (int i = 0; i < node->arg_count; i++)
		plain &= is_machine_number(args[i].type);
	for (int i = 0; plain && i < node->arg_count; i++) {
		args[i].nulls = NULL;
		args[i] = vector_flatten(run->scratch, &args[i], count);
	}
	if (!plain || !invoke(run, node, args, count, out))
		return false;
	out->nulls = nulls;
	return true;
}

static bool invoke_strictly(struct run *run, struct node *node, struct vector *args, size_t count,
			    struct vector *out)
{
	struct arena *scratch = run->scratch;
	uint8_t *nulls = NULL;
	for (int i = 0; i < node->arg_count; i++)
		nulls = nulls_union(scratch, nulls, nulls_of(scratch, &args[i], count), count);
	if (nulls && count > 1 && invoke_over_nulls(run, node, args, count, nulls, out))
		return true;
	struct piece piece = { .rows = { NULL, count } };
	if (nulls)
		piece.rows = rows_where(scratch, piece.rows, nulls, 0);
	if (!piece.rows.count) {
		*out = vector_repeat(scratch, node->expr->type, &VALUE_NULL, count);
		return true;
	}
	for (int i = 0; i < node->arg_count; i++) {
		args[i].nulls = NULL;
		if (piece.rows.list && !args[i].constant)
			args[i] =
				vector_select(scratch, &args[i], piece.rows.list, piece.rows.count);
		args[i] = vector_flatten(scratch, &args[i], piece.rows.count);
	}
	if (!invoke(run, node, args, piece.rows.count, &piece.vector))
		return false;
	*out = piece.rows.list ? pieces_merge(scratch, node->expr->type, &piece, 1, count, true)
			       : piece.vector;
	return true;
}

bool eval_call(struct run *run, struct node *node, struct rows rows, struct vector *out)
{
	struct vector *args = arena_alloc(run->scratch, sizeof(*args) * node->arg_count);
	for (int i = 0; i < node->arg_count; i++) {
		if (!eval_node(run, node->args[i], rows, &args[i]))
			return false;
		args[i].type = node->expr->args[i]->type;
	}
	if (node->expr->kind == EXPR_CAST || !(node->expr->function->flags & FUNCTION_SEES_NULLS))
		return invoke_strictly(run, node, args, rows.count, out);
	for (int i = 0; i < node->arg_count; i++)
		args[i] = vector_flatten(run->scratch, &args[i], rows.count);
	return invoke(run, node, args, rows.count, out);
}

bool eval_cast(struct run *run, struct node *node, struct rows rows, struct vector *out)
{
	struct type from = node->expr->args[0]->type, to = node->expr->type;
	if (!(node->kernel || node->scalar ? eval_call(run, node, rows, out)
					   : eval_node(run, node->args[0], rows, out)))
		return false;
	out->type = to;
	return node->kernel == array_cast || !cast_needs_fit(from, to) ||
	       cast_fit(run->scratch, run->evaluator->env, to, out, rows.count, run->err);
}

/* PostgreSQL files the cast of NaN to an integer under unsupported features. */
static bool is_data_exception(const struct expr *tried, const struct error *err)
{
	if (tried->kind == EXPR_CAST && tried->args[0]->type.id == TYPE_NUMERIC &&
	    error_is(err, SQLSTATE_FEATURE_NOT_SUPPORTED))
		return true;
	return !strncmp(err->sqlstate, SQLSTATE_DATA_EXCEPTION, 2);
}

/* For the commonest kind of TRY, a cast from text, whose operand has not failed. */
static bool try_parsing(struct run *run, const struct expr *cast, const struct vector *texts,
			size_t count, struct vector *out)
{
	struct codec_context fitted = { cast->type, run->evaluator->env, run->scratch },
			     bare = fitted;
	const struct codec *codec = codec_of(cast->type);
	bool needs_fit = cast_needs_fit(cast->args[0]->type, cast->type);
	bare.type.modifier = -1;
	*out = vector_new(run->scratch, cast->type, count);
	for (size_t i = 0; i < count; i++) {
		struct value text = vector_get(texts, i), value = { .null = text.null };
		if (!text.null && !(codec->parse(&bare, text_data(&text.text), text.text.length,
						 &value, run->err) &&
				    (!needs_fit || codec->fit(&fitted, &value, run->err)))) {
			if (!is_data_exception(cast, run->err))
				return false;
			value = VALUE_NULL;
		}
		vector_set(run->scratch, out, count, i, &value);
	}
	return true;
}

/* All rows at once; only if that fails, each as a batch of its own. */
bool eval_try(struct run *run, struct node *node, struct rows rows, struct vector *out)
{
	struct node *tried = node->args[0];
	struct vector texts;
	if (eval_node(run, tried, rows, out))
		return true;
	if (!is_data_exception(tried->expr, run->err))
		return false;
	if (tried->kernel == cast_by_parsing && eval_node(run, tried->args[0], rows, &texts))
		return try_parsing(run, tried->expr, &texts, rows.count, out);
	int first = MAX(node->reads, 0);
	int end = node->reads == READS_SEVERAL ? run->batch->width : node->reads + 1;
	struct batch one_row = { ARENA_ARRAY(run->scratch, struct vector, end), end, 1 };
	*out = vector_new(run->scratch, node->expr->type, rows.count);
	for (size_t i = 0; i < rows.count; i++) {
		for (int column = first; column < end; column++)
			one_row.columns[column] =
				vector_skip(&run->batch->columns[column], row_at(rows, i));
		struct run aside = run_aside(run, &one_row);
		struct vector result;
		struct value value = VALUE_NULL;
		if (eval_node(&aside, tried, (struct rows){ NULL, 1 }, &result))
			value = vector_get(&result, 0);
		else if (!is_data_exception(tried->expr, run->err))
			return false;
		vector_set(run->scratch, out, rows.count, i, &value);
	}
	return true;
}
