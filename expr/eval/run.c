/* expr/eval/run.c: evaluates a node, by the cheapest way that is open. */
#include "expr/eval/node.h"

static bool eval_not(struct run *run, struct node *node, struct rows rows, struct vector *out)
{
	struct vector arg;
	if (!eval_node(run, node->args[0], rows, &arg))
		return false;
	*out = (struct vector){ .layout = LAYOUT_BOOL };
	out->values = (void *)mask_of(run->scratch, &arg, rows.count, false);
	out->nulls = nulls_of(run->scratch, &arg, rows.count);
	return true;
}

static bool eval_is_null(struct run *run, struct node *node, struct rows rows, struct vector *out)
{
	struct vector arg;
	if (!eval_node(run, node->args[0], rows, &arg))
		return false;
	*out = (struct vector){ .layout = LAYOUT_BOOL };
	out->values = arg.nulls ? nulls_of(run->scratch, &arg, rows.count)
				: arena_zalloc(run->scratch, rows.count);
	return true;
}

static const struct key_set *key_set_of(const struct run *run, const struct node *test)
{
	const struct expr_env *env = run->evaluator->env;
	return env->key_sets ? atomic_load(&env->key_sets[test->expr->key_test.set]) : NULL;
}

static bool eval_key_test(struct run *run, struct node *node, struct rows rows, struct vector *out)
{
	const struct key_set *set = key_set_of(run, node);
	struct vector keys;
	if (set && !eval_node(run, node->args[0], rows, &keys))
		return false;
	*out = vector_new(run->scratch, node->expr->type, rows.count);
	if (set)
		key_set_test(set, run->scratch, &keys, rows.count, out->values);
	else
		memset(out->values, 1, rows.count);
	return true;
}

static bool compute(struct run *run, struct node *node, struct rows rows, struct vector *out)
{
	static node_evaluator *const evaluators[] = {
		[EXPR_CALL] = eval_call,       [EXPR_CAST] = eval_cast,
		[EXPR_COMPARE] = eval_compare, [EXPR_AND] = eval_junction,
		[EXPR_OR] = eval_junction,     [EXPR_NOT] = eval_not,
		[EXPR_IS_NULL] = eval_is_null, [EXPR_IN] = eval_in,
		[EXPR_CASE] = eval_case,       [EXPR_COALESCE] = eval_coalesce,
		[EXPR_TRY] = eval_try,	       [EXPR_KEY_TEST] = eval_key_test,
	};
	if (!evaluators[node->expr->kind](run, node, rows, out))
		return false;
	out->type = node->expr->type;
	return true;
}

struct run run_aside(const struct run *run, const struct batch *batch)
{
	return (struct run){ run->evaluator, run->scratch, batch, ++run->evaluator->runs,
			     run->err };
}

bool eval_value(struct run *run, struct node *node)
{
	const struct expr *expr = node->expr;
	if (node->known)
		return true;
	if (expr->kind == EXPR_CONST) {
		node->value = expr->value;
	} else if (expr->kind == EXPR_PARAM) {
		if (!run->evaluator->env->params)
			return error_at(run->err, SQLSTATE_UNDEFINED_PARAMETER, expr->location,
					"there is no parameter $%d", expr->param + 1);
		node->value = run->evaluator->env->params[expr->param];
	} else {
		struct batch one_row = { .count = 1 };
		struct run aside = run_aside(run, &one_row);
		struct vector result;
		if (!compute(&aside, node, (struct rows){ NULL, 1 }, &result))
			return false;
		struct value value = vector_get(&result, 0);
		node->value = value_copy(run->evaluator->arena, expr->type, &value);
	}
	node->known = true;
	return true;
}

/* The repeats outlive the batch, and grow only as far as a batch has needed. */
static bool eval_repeated(struct run *run, struct node *node, size_t count, struct vector *out)
{
	if (node->result_rows.count < count) {
		if (!eval_value(run, node))
			return false;
		node->result_rows.count = MAX(count, MIN(2 * node->result_rows.count, BATCH_ROWS));
		node->result = vector_repeat(run->evaluator->arena, node->expr->type, &node->value,
					     node->result_rows.count);
	}
	*out = node->result;
	return true;
}

static struct vector column_rows(const struct run *run, int position, struct rows rows)
{
	const struct vector *column = &run->batch->columns[position];
	return rows.list ? vector_select(run->scratch, column, rows.list, rows.count) : *column;
}

/* Takes the rows from the node's last result, if that has them all. */
static bool recall(const struct run *run, const struct node *node, struct rows rows,
		   struct vector *out)
{
	struct rows had = node->result_rows;
	if (node->result_run != run->number || had.count < rows.count)
		return false;
	if (had.list == rows.list) {
		*out = node->result;
		return true;
	}
	const uint32_t *positions = rows.list;
	if (had.list) {
		uint32_t *found = arena_alloc(run->scratch, rows.count * sizeof(*found));
		size_t matched = 0;
		for (size_t i = 0; i < had.count && matched < rows.count; i++) {
			found[matched] = (uint32_t)i;
			matched += had.list[i] == row_at(rows, matched);
		}
		if (matched < rows.count)
			return false;
		positions = found;
	}
	*out = vector_select(run->scratch, &node->result, positions, rows.count);
	return true;
}

static bool has_small_dictionary(const struct run *run, const struct node *node, size_t count)
{
	if (node->reads < 0)
		return false;
	const struct vector *column = &run->batch->columns[node->reads];
	return column->index && column->dictionary_size && column->dictionary_size <= count / 2;
}

/* A failure here means nothing, since it may come from an entry that no row uses. */
static bool compute_on_dictionary(struct run *run, struct node *node, struct rows rows,
				  struct vector *out)
{
	struct vector column = column_rows(run, node->reads, rows);
	struct batch entries = { arena_alloc(run->scratch, sizeof(column) * (node->reads + 1)),
				 node->reads + 1, column.dictionary_size };
	entries.columns[node->reads] = column;
	entries.columns[node->reads].index = NULL;
	entries.columns[node->reads].dictionary_size = 0;
	entries.columns[node->reads].constant = false;
	struct run aside = run_aside(run, &entries);
	if (!compute(&aside, node, (struct rows){ NULL, entries.count }, out))
		return false;
	*out = vector_flatten(run->scratch, out, entries.count);
	out->index = column.index;
	out->dictionary_size = column.dictionary_size;
	return true;
}

bool eval_node(struct run *run, struct node *node, struct rows rows, struct vector *out)
{
	if (node->reads == READS_NOTHING)
		return eval_repeated(run, node, rows.count, out);
	if (node->expr->kind == EXPR_COLUMN) {
		*out = column_rows(run, node->reads, rows);
		return true;
	}
	if (node->shared && recall(run, node, rows, out))
		return true;
	if (!(has_small_dictionary(run, node, rows.count) &&
	      compute_on_dictionary(run, node, rows, out)) &&
	    !compute(run, node, rows, out))
		return false;
	if (node->shared) {
		node->result = *out;
		node->result_rows = rows;
		node->result_run = run->number;
	}
	return true;
}

static bool filter_all(struct run *run, struct node **nodes, int count, struct rows *rows)
{
	for (int i = 0; i < count && rows->count; i++)
		if (!eval_filter(run, nodes[i], rows))
			return false;
	return true;
}

bool eval_filter(struct run *run, struct node *node, struct rows *rows)
{
	if (node->expr->kind == EXPR_AND && !has_small_dictionary(run, node, rows->count))
		return filter_all(run, node->args, node->arg_count, rows);
	if (node->expr->kind == EXPR_KEY_TEST && !key_set_of(run, node))
		return true;
	struct vector truth;
	if (!eval_node(run, node, *rows, &truth))
		return false;
	*rows = rows_where(run->scratch, *rows, mask_of(run->scratch, &truth, rows->count, true),
			   1);
	return true;
}

bool evaluator_run(struct evaluator *evaluator, struct arena *scratch, const struct batch *batch,
		   struct vector *results, struct error *err)
{
	struct run run = { evaluator, scratch, batch, ++evaluator->runs, err };
	for (int i = 0; i < evaluator->root_count; i++) {
		struct node *root = evaluator->roots[i];
		if (!batch->count)
			results[i] = vector_new(scratch, root->expr->type, 0);
		else if (!eval_node(&run, root, (struct rows){ NULL, batch->count }, &results[i]))
			return false;
	}
	return true;
}

bool evaluator_select(struct evaluator *evaluator, struct arena *scratch, const struct batch *batch,
		      uint32_t *rows, size_t *count, struct error *err)
{
	struct run run = { evaluator, scratch, batch, ++evaluator->runs, err };
	struct rows passed = { NULL, batch->count };
	if (!filter_all(&run, evaluator->roots, evaluator->root_count, &passed))
		return false;
	for (size_t i = 0; i < passed.count; i++)
		rows[i] = row_at(passed, i);
	*count = passed.count;
	return true;
}

bool eval_constant(struct arena *arena, const struct expr_env *env, struct expr *expr,
		   struct value *out, struct error *err)
{
	if (expr->kind == EXPR_CONST) {
		*out = value_copy(arena, expr->type, &expr->value);
		return true;
	}
	struct arena scratch;
	arena_init(&scratch, arena->budget);
	struct evaluator *evaluator = evaluator_new(&scratch, env, NULL, &expr, 1, err);
	struct vector result;
	bool ok = evaluator &&
		  evaluator_run(evaluator, &scratch, &(struct batch){ .count = 1 }, &result, err);
	if (ok) {
		struct value value = vector_get(&result, 0);
		*out = value_copy(arena, expr->type, &value);
	}
	arena_release(&scratch);
	return ok;
}
