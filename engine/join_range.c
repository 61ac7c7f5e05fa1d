/*
 * engine/join_range.c: spares a join most pairs of long chains, if it compares the sides for order.
 *
 * Each right row is taken as a range, with a start that must not be above some value of the left
 * row, and an end that must not be below some other.  With a chain's rows sorted by their starts,
 * those that start early enough come first.  They are skipped for as long as the greatest end so
 * far is too early.  The probe tests what is left, so this is only an optimization.
 */
#include "engine/join.h"
#include "engine/sorter.h"
#include "expr/function.h"

/* Shorter chains than this are quicker to test than to search. */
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

static struct vector in_order(struct arena *arena, const struct vector *vector,
			      const uint32_t *rows, size_t count)
{
	struct vector picked = vector_select(arena, vector, rows, count);
	return vector_flatten(arena, &picked, count);
}

/* The columns that right rows are sorted by, and then their ends, unless the starts serve. */
enum { SORTED_CHAIN, SORTED_START, SORTED_MOST = 3 };

static struct vector chains_of(const struct join_build *build, struct arena *scratch,
			       const struct batch *rows)
{
	uint32_t chains[BATCH_ROWS];
	struct vector vector = vector_new(scratch, type_of(TYPE_INT8), rows->count);
	join_index_find(build, build->indexes, scratch, rows, chains);
	for (size_t i = 0; i < rows->count; i++)
		((int64_t *)vector.values)[i] = chains[i];
	return vector;
}

/* Leaves the store with fewer rows than the join's if try_operands fails. */
static bool store_operands(struct join_build *build, struct batch_store *store, struct arena *arena,
			   struct error *err)
{
	const struct expr_list *exprs = &build->range.right;
	struct evaluator *evaluator = evaluator_new(arena, build->stage.env, &build->kept,
						    exprs->items, exprs->count, err);
	struct arena *scratch = arena_within(arena);
	while (evaluator && store->count < build->count) {
		arena_reset(scratch);
		struct batch rows = batch_store_view(scratch, build->rows, store->count,
						     MIN(build->count - store->count, BATCH_ROWS));
		struct vector columns[SORTED_MOST] = { chains_of(build, scratch, &rows) };
		rows = batch_pick(scratch, &rows, build->kept_at, build->kept.count);
		if (!try_operands(evaluator, scratch, &rows, columns + SORTED_START))
			break;
		if (!stage_check(&build->stage, err) ||
		    !batch_store_append(store, &(struct batch){ columns, store->width, rows.count },
					err))
			return false;
	}
	return evaluator;
}

/* Takes the rows in sorted order, and drops those that can match nothing. */
static void keep_ranges(struct join_range *range, struct arena *arena,
			const struct batch_store *store, uint32_t *rows, uint32_t *furthest)
{
	const int64_t *chains = store->columns[SORTED_CHAIN].vector.values;
	const struct vector *starts = &store->columns[SORTED_START].vector;
	const struct vector *ends = &store->columns[store->width - 1].vector;
	uint32_t count = 0;
	for (size_t i = 0; i < store->count; i++) {
		uint32_t row = rows[i];
		if (!chains[row] || vector_is_null(starts, row) || vector_is_null(ends, row))
			continue;
		struct join_stretch *stretch = &range->stretches[chains[row]];
		if (!stretch->end)
			stretch->first = count;
		bool is_further = !stretch->end ||
				  vector_compare_rows(ends, row, ends, furthest[count - 1]) > 0;
		furthest[count] = is_further ? row : furthest[count - 1];
		rows[count] = row;
		stretch->end = ++count;
	}
	range->starts = in_order(arena, starts, rows, count);
	range->reaches = in_order(arena, ends, furthest, count);
	range->rows = rows;
}

static bool sort_ranges(struct join_range *range, struct arena *arena,
			const struct batch_store *store, struct error *err)
{
	struct sort_column keys[] = { { store->columns[SORTED_CHAIN].vector },
				      { store->columns[SORTED_START].vector } };
	size_t size = sizeof(*range->stretches) * (store->count + 1);
	uint32_t *rows = sort_rows(arena, keys, ARRAY_SIZE(keys), store->count, err);
	uint32_t *furthest =
		rows ? arena_try_alloc(arena, sizeof(*furthest) * store->count, err) : NULL;
	if (!furthest || !(range->stretches = arena_try_alloc(arena, size, err)))
		return false;
	memset(range->stretches, 0, size);
	keep_ranges(range, arena, store, rows, furthest);
	return true;
}

/* Rows with a NULL key are in no chain. */
static bool has_long_chains(const struct join_build *build)
{
	const struct join_index *index = build->indexes;
	size_t rows = index->is_whole ? build->count : index->linked_count;
	return rows >= MAX(index->chain_count, 1) * LEAST_SORTED_ROWS;
}

bool join_range_sort(struct join_build *build, struct error *err)
{
	const struct expr_list *exprs = &build->range.right;
	if (!exprs->count || !has_long_chains(build))
		return true;
	struct arena *arena = &build->stage.arena;
	struct type types[SORTED_MOST] = { type_of(TYPE_INT8), exprs->items[0]->type,
					   exprs->items[exprs->count - 1]->type };
	struct batch_store *store = batch_store_new(arena, types, SORTED_START + exprs->count);
	return store_operands(build, store, arena, err) &&
	       (store->count < build->count || sort_ranges(&build->range, arena, store, err));
}

/*
 * Moves each of `places` past the sorted values that are below the row's, or not above it, but not
 * past its end.  All rows take each step together, so that their waits for memory overlap.
 */
static void skip_below(const struct vector *sorted, const struct vector *values, size_t count,
		       bool or_equal, uint32_t *places, const uint32_t *ends)
{
	bool are_integers = sorted->layout == LAYOUT_INT && values->layout == LAYOUT_INT &&
			    sorted->scale == values->scale;
	const int64_t *integers = sorted->values, *wanted = values->values;
	uint32_t longest = 0;
	for (size_t i = 0; i < count; i++)
		longest = MAX(longest, ends[i] - places[i]);
	for (size_t step = longest ? 1U << (31 - __builtin_clz(longest)) : 0; step; step /= 2) {
		for (size_t i = 0; i < count; i++) {
			if (places[i] == ends[i])
				continue;
			uint32_t next = (uint32_t)MIN(places[i] + step, ends[i]);
			int order = are_integers ? THREE_WAY(integers[next - 1], wanted[i])
						 : vector_compare_rows(sorted, next - 1, values, i);
			places[i] += (next - places[i]) & -(uint32_t)(order < or_equal);
		}
	}
}

void join_range_narrow(const struct join_range *range, struct evaluator *evaluator,
		       struct arena *scratch, const struct batch *left, uint32_t *chains,
		       uint32_t *ends)
{
	struct vector operands[2];
	uint32_t firsts[BATCH_ROWS];
	size_t count = left->count;
	for (size_t i = 0; i < count; i++) {
		firsts[i] = range->stretches[chains[i]].first;
		ends[i] = range->stretches[chains[i]].end;
	}
	int usable = try_operands(evaluator, scratch, left, operands) ? range->left.count : 0;
	for (int k = 0; k < usable; k++) {
		struct vector values = vector_flatten(scratch, &operands[k], count);
		for (size_t i = 0; values.nulls && i < count; i++)
			ends[i] = values.nulls[i] ? firsts[i] : ends[i];
		if (k || !range->has_starts) {
			skip_below(&range->reaches, &values, count, false, firsts, ends);
			continue;
		}
		memcpy(chains, firsts, sizeof(*chains) * count);
		skip_below(&range->starts, &values, count, true, chains, ends);
		memcpy(ends, chains, sizeof(*ends) * count);
	}
	for (size_t i = 0; i < count; i++)
		chains[i] = firsts[i] < ends[i] ? firsts[i] + 1 : 0;
}
