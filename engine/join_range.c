/*
 * engine/join_range.c: spares a join without keys most pairs, if it compares the sides for order.
 *
 * Each right row is taken as a range, with a start that must not be above some value of the left
 * row, and an end that must not be below some other.  With the rows sorted by their starts, those
 * that start early enough come first.  Those among them that end too early are skipped for as long
 * as the greatest end so far does.  The probe tests what is left, so this is only an optimization.
 */
#include "engine/join.h"
#include "engine/sorter.h"
#include "expr/function.h"

/* Fewer right rows than this are quicker to test than to search. */
#define LEAST_SORTED_ROWS 16

static bool is_operand_from(const struct expr *operand, const struct column_set *side)
{
	return expr_contains(operand, EXPR_COLUMN) && expr_within(operand, side) &&
	       type_compares_plainly(operand->type) &&
	       !(expr_effects(operand) & (FUNCTION_VOLATILE | FUNCTION_EXTERNAL));
}

/* Takes the first of the conditions that says so of an operand from the right. */
static bool add_limit(struct arena *arena, struct join_range *range, const struct plan *plan,
		      enum compare_op strict, enum compare_op loose)
{
	struct column_set left = column_set_of(arena, &plan->inputs.items[0]->columns);
	struct column_set right = column_set_of(arena, &plan->inputs.items[1]->columns);
	LIST_EACH(condition, &plan->join.conditions) {
		if ((*condition)->kind != EXPR_COMPARE)
			continue;
		struct expr **args = (*condition)->args;
		bool mirrored = !is_operand_from(args[0], &right);
		enum compare_op op = mirrored ? compare_mirror((*condition)->op) : (*condition)->op;
		if ((op == strict || op == loose) && is_operand_from(args[mirrored], &right) &&
		    is_operand_from(args[!mirrored], &left)) {
			LIST_PUSH(arena, &range->right, args[mirrored]);
			LIST_PUSH(arena, &range->left, args[!mirrored]);
			return true;
		}
	}
	return false;
}

void join_range_choose(struct arena *arena, struct join_build *build)
{
	struct join_range *range = &build->range;
	range->has_starts = add_limit(arena, range, build->stage.plan, COMPARE_LT, COMPARE_LE);
	add_limit(arena, range, build->stage.plan, COMPARE_GT, COMPARE_GE);
}

/*
 * False if an operand raises an error.  An earlier condition may keep it from that row, so all
 * pairs are then tested, and the error comes from there or not at all.
 */
static bool try_operands(struct evaluator *evaluator, struct arena *scratch,
			 const struct batch *rows, struct vector *operands)
{
	struct error ignored;
	return evaluator_run(evaluator, scratch, rows, operands, &ignored);
}

/* Leaves the store with fewer rows than the join's if try_operands fails. */
static bool store_operands(struct join_build *build, struct arena *scratch,
			   struct batch_store *store, struct error *err)
{
	const struct expr_list *exprs = &build->range.right;
	struct evaluator *evaluator = evaluator_new(scratch, build->stage.env, &build->kept,
						    exprs->items, exprs->count, err);
	struct arena *arena = arena_within(scratch);
	while (evaluator && store->count < build->count) {
		struct vector operands[2];
		arena_reset(arena);
		struct batch rows = batch_store_view(arena, build->rows, store->count,
						     MIN(build->count - store->count, BATCH_ROWS));
		rows = batch_pick(arena, &rows, build->kept_at, build->kept.count);
		if (!try_operands(evaluator, arena, &rows, operands))
			break;
		if (!stage_check(&build->stage, err) ||
		    !batch_store_append(store,
					&(struct batch){ operands, exprs->count, rows.count }, err))
			return false;
	}
	return evaluator;
}

static struct vector in_order(struct arena *arena, const struct vector *vector,
			      const uint32_t *rows, size_t count)
{
	struct vector picked = vector_select(arena, vector, rows, count);
	return vector_flatten(arena, &picked, count);
}

/* With only one operand, that serves as both start and end. */
static bool sort_ranges(struct join_range *range, struct arena *arena,
			const struct batch_store *operands, struct error *err)
{
	const struct vector *starts = &operands->columns[0].vector;
	const struct vector *ends = &operands->columns[operands->width - 1].vector;
	uint32_t *rows =
		sort_rows(arena, &(struct sort_column){ *starts }, 1, operands->count, err);
	uint32_t *furthest =
		rows ? arena_try_alloc(arena, sizeof(*furthest) * operands->count, err) : NULL;
	if (!furthest)
		return false;
	size_t count = 0;
	for (size_t i = 0; i < operands->count; i++) {
		uint32_t row = rows[i], before = count ? furthest[count - 1] : row;
		if (vector_is_null(starts, row) || vector_is_null(ends, row))
			continue;
		furthest[count] = vector_compare_rows(ends, row, ends, before) > 0 ? row : before;
		rows[count++] = row;
	}
	range->starts = in_order(arena, starts, rows, count);
	range->reaches = in_order(arena, ends, furthest, count);
	range->rows = rows;
	range->count = count;
	return true;
}

bool join_range_sort(struct join_build *build, struct arena *scratch, struct error *err)
{
	const struct expr_list *exprs = &build->range.right;
	if (!exprs->count || build->count < LEAST_SORTED_ROWS)
		return true;
	struct type types[] = { exprs->items[0]->type, exprs->items[exprs->count - 1]->type };
	struct batch_store *operands = batch_store_new(&build->stage.arena, types, exprs->count);
	return store_operands(build, scratch, operands, err) &&
	       (operands->count < build->count ||
		sort_ranges(&build->range, &build->stage.arena, operands, err));
}

/*
 * Counts for each value the sorted ones that are below it, or not above it.  All rows take each
 * step of the search together, so that their waits for memory overlap.
 */
static void count_below(const struct vector *sorted, size_t length, const struct vector *values,
			size_t count, bool or_equal, uint32_t *found)
{
	bool are_integers = sorted->layout == LAYOUT_INT && values->layout == LAYOUT_INT &&
			    sorted->scale == values->scale;
	const int64_t *integers = sorted->values, *wanted = values->values;
	memset(found, 0, sizeof(*found) * count);
	for (uint32_t half; length; length -= half) {
		half = (uint32_t)((length + 1) / 2);
		for (size_t i = 0; i < count; i++) {
			size_t at = found[i] + half - 1;
			int order = are_integers ? THREE_WAY(integers[at], wanted[i])
				    : vector_is_null(values, i)
					    ? 0
					    : vector_compare_rows(sorted, at, values, i);
			found[i] += half & -(uint32_t)(order < or_equal);
		}
	}
}

void join_range_find(const struct join_range *range, struct evaluator *evaluator,
		     struct arena *scratch, const struct batch *left, uint32_t *chains,
		     uint32_t *ends)
{
	struct vector operands[2];
	size_t count = left->count;
	for (size_t i = 0; i < count; i++) {
		chains[i] = 0;
		ends[i] = (uint32_t)range->count;
	}
	int usable = try_operands(evaluator, scratch, left, operands) ? range->left.count : 0;
	for (int k = 0; k < usable; k++) {
		struct vector values = vector_flatten(scratch, &operands[k], count);
		if (range->has_starts && !k)
			count_below(&range->starts, range->count, &values, count, true, ends);
		else
			count_below(&range->reaches, range->count, &values, count, false, chains);
		for (size_t i = 0; values.nulls && i < count; i++)
			ends[i] = values.nulls[i] ? 0 : ends[i];
	}
	for (size_t i = 0; i < count; i++)
		chains[i] = chains[i] < ends[i] ? chains[i] + 1 : 0;
}
