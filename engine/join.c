/* engine/join.c: lays out a join's stages, and gives the right rows that come after the probe. */
#include "engine/join.h"

#define LEAST_FAN_OUT 4

bool join_pads_right(enum join_kind kind)
{
	return kind == JOIN_LEFT || kind == JOIN_FULL || kind == JOIN_SINGLE;
}

bool join_keeps_unmatched_left(enum join_kind kind)
{
	return join_pads_right(kind) || kind == JOIN_ANTI || kind == JOIN_MARK;
}

bool join_keeps_unmatched_right(enum join_kind kind)
{
	return kind == JOIN_RIGHT || kind == JOIN_FULL || kind == JOIN_RIGHT_ANTI;
}

bool join_marks_right(enum join_kind kind)
{
	return join_keeps_unmatched_right(kind) || kind == JOIN_RIGHT_SEMI;
}

bool join_is_gate(const struct plan_join *join)
{
	return (join->kind == JOIN_SEMI || join->kind == JOIN_ANTI) && !join->keys.count &&
	       !join->conditions.count;
}

/*
 * The rows rise.  Where they repeat much, each column becomes a dictionary of the stretch that they
 * span, so that what depends on the left row alone is computed once for it.
 */
static struct batch select_left(struct arena *scratch, const struct batch *left,
				const uint32_t *rows, size_t count)
{
	size_t span = count ? rows[count - 1] - rows[0] + 1 : 1;
	if (span > count / LEAST_FAN_OUT)
		return batch_select(scratch, left, rows, count);
	uint32_t *index = arena_alloc(scratch, sizeof(*index) * count), first = rows[0];
	for (size_t i = 0; i < count; i++)
		index[i] = rows[i] - first;
	struct batch out = batch_slice(scratch, left, first, span);
	for (struct vector *column = out.columns; column < out.columns + out.width; column++) {
		*column = vector_flatten(scratch, column, span);
		column->index = index;
		column->dictionary_size = (uint32_t)span;
	}
	out.count = count;
	return out;
}

/* True if the pairs are of one left row, with right rows that follow each other. */
static bool is_one_stretch(const struct join_build *build, const uint32_t *left_rows,
			   const uint32_t *right_rows, size_t count)
{
	return left_rows && right_rows && count && !build->range.rows &&
	       left_rows[0] == left_rows[count - 1] &&
	       right_rows[count - 1] - right_rows[0] == count - 1;
}

struct batch join_pairs(const struct join_probe *probe, const struct pair_layout *layout,
			struct arena *scratch, const struct batch *left, const uint32_t *left_rows,
			const uint32_t *right_rows, size_t count)
{
	const struct batch_store *right = probe->build->rows;
	struct batch picked = { 0 };
	if (left)
		picked = batch_pick(scratch, left, layout->left.items, layout->left.count);
	if (left_rows)
		picked = select_left(scratch, &picked, left_rows, count);
	bool is_stretch = is_one_stretch(probe->build, left_rows, right_rows, count);
	int width = layout->columns.count;
	struct batch out = { arena_alloc(scratch, sizeof(struct vector) * width), width, count };
	for (int i = 0; i < width; i++) {
		int from = layout->from[i];
		struct vector *column = &out.columns[i];
		if (from < 0 && is_stretch) {
			*column = vector_skip(&right->columns[~from].vector, right_rows[0]);
		} else if (from < 0) {
			*column = right->columns[~from].vector;
			column->index = right_rows;
			column->dictionary_size = (uint32_t)right->count;
			column->constant = right->count == 1;
		} else if (!left) {
			*column = vector_repeat(scratch, layout->columns.items[i]->type,
						&VALUE_NULL, count);
		} else if (from != PAIR_MARK) {
			*column = picked.columns[from];
		}
	}
	return out;
}

static struct pair_layout lay_out(struct arena *arena, const struct join_build *build,
				  struct column_list columns)
{
	const struct plan *plan = build->stage.plan;
	struct pair_layout layout = { .columns = columns };
	layout.from = column_positions(arena, &columns, &plan->inputs.items[0]->columns);
	for (int i = 0; i < columns.count; i++) {
		if (columns.items[i] == plan->join.mark) {
			layout.from[i] = PAIR_MARK;
		} else if (layout.from[i] < 0) {
			layout.from[i] =
				~build->kept_at[column_list_find(&build->kept, columns.items[i])];
		} else {
			LIST_PUSH(arena, &layout.left, layout.from[i]);
			layout.from[i] = layout.left.count - 1;
		}
	}
	return layout;
}

struct column_list join_tested_columns(struct arena *arena, const struct plan *plan)
{
	struct column_set read = { 0 };
	struct column_list columns = { 0 };
	LIST_EACH(condition, &plan->join.conditions)
		expr_columns(arena, *condition, &read);
	if (plan->join.test)
		expr_columns(arena, plan->join.test, &read);
	LIST_EACH(input, &plan->inputs)
		LIST_EACH(column, &(*input)->columns)
			if (column_set_has(&read, *column))
				LIST_PUSH(arena, &columns, *column);
	return columns;
}

static enum read_result rest_read(struct stage *stage, void *reader, struct arena *scratch,
				  struct batch *out, struct error *err)
{
	struct join_rest *rest = (struct join_rest *)stage;
	const struct join_probe *probe = rest->probe;
	size_t first = atomic_fetch_add(&rest->next, BATCH_ROWS);
	size_t end = MIN(first + BATCH_ROWS, probe->build->count);
	if (first >= end)
		return READ_END;
	bool wanted = stage->plan->join.kind == JOIN_RIGHT_SEMI;
	uint32_t *rows = arena_alloc(scratch, sizeof(*rows) * (end - first));
	size_t count = 0;
	for (size_t row = first; row < end; row++) {
		rows[count] = (uint32_t)row;
		count += (probe->matched && probe->matched[row]) == wanted;
	}
	*out = join_pairs(probe, &probe->output, scratch, NULL, NULL, rows, count);
	return READ_ROWS;
}

/* `x IN (subquery)` has no keys of its own, but its operands serve if nothing else is tested. */
static int count_cut_keys(const struct join_build *build)
{
	const struct plan_join *join = &build->stage.plan->join;
	return join->keys.count ? join->keys.count
				: build->left_keys.count == 1 && !join->conditions.count;
}

void join_compile_rest(struct join_probe *probe, bool may_cut)
{
	static const struct stage_ops ops = { .read = rest_read };
	struct join_build *build = probe->build;
	int cut_keys = may_cut ? count_cut_keys(build) : 0;
	bool is_hoisted = build->stage.run != probe->stage.run;
	if (!cut_keys && !is_hoisted)
		stage_allow_paging(&build->stage);
	if (!cut_keys && !join_marks_right(probe->stage.plan->join.kind))
		return;
	struct join_rest *rest =
		STAGE_NEW(probe->stage.run, struct join_rest, &ops, probe->stage.plan);
	if (cut_keys) {
		build->cut_keys = cut_keys;
		build->rest = rest;
	}
	rest->probe = probe;
	rest->stage.order = ORDER_NATURAL;
	stage_need(&rest->stage, &probe->stage);
	stage_need(&rest->stage, &build->stage);
	pipeline_add(&rest->stage, probe->stage.next);
}

struct join_probe *join_probe_new(struct run *run, struct join_build *build, struct stage *next)
{
	const struct plan *plan = build->stage.plan;
	struct join_probe *probe = STAGE_NEW(run, struct join_probe, &join_probe_ops, plan);
	probe->build = build;
	probe->tested = lay_out(run->arena, build, join_tested_columns(run->arena, plan));
	probe->output = lay_out(run->arena, build, plan->columns);
	probe->stage.next = next;
	stage_need(&probe->stage, &build->stage);
	return probe;
}

/* True if the left rows come sorted, and a later stage shows their order, which cutting loses. */
static bool must_keep_order(const struct plan *plan, const struct stage *next)
{
	while (!next->likes_order && !next->is_sink)
		next = next->next;
	while (plan->kind == PLAN_JOIN || plan->kind == PLAN_FILTER || plan->kind == PLAN_PROJECT ||
	       plan->kind == PLAN_EXPAND || plan->kind == PLAN_LIMIT)
		plan = plan->inputs.items[0];
	return next->likes_order &&
	       (plan->kind == PLAN_SORT || (plan->kind == PLAN_SCAN && plan->scan.ordered));
}

/* Scans that are compiled while the gate is set wait for the join's key sets. */
static void set_key_gates(struct run *run, const struct plan *plan, struct gate *gate)
{
	LIST_EACH(key, &plan->join.keys)
		if (key->key_set >= 0 && !run->recursion)
			run->execution->key_gates[key->key_set] = gate;
	LIST_EACH(bound, &plan->join.bounds)
		if (!run->recursion)
			run->execution->key_gates[bound->key_set] = gate;
}

bool compile_join(struct run *run, const struct plan *plan, struct stage *next, struct error *err)
{
	struct scope *left = scope_new(run, run->scope);
	struct join_build *build = run->recursion ? run->execution->hoisted[plan->id].build : NULL;
	if (!build) {
		if (!(build = compile_join_build(run, plan, err)))
			return false;
		build->probe_scope = left;
		if (join_is_gate(&plan->join))
			left->hold = &build->keys_published;
	}
	struct join_probe *probe = join_probe_new(run, build, next);
	set_key_gates(run, plan, &build->keys_published);
	if (!compile_within(run, left, plan->inputs.items[0], &probe->stage, err))
		return false;
	set_key_gates(run, plan, NULL);
	join_compile_rest(probe, !run->recursion && !must_keep_order(plan, next));
	return true;
}
