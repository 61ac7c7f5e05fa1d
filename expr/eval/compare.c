/* expr/eval/compare.c: the comparison operators, for every layout. */
#include "core/numeric_math.h"
#include "core/numeric_vector.h"
#include "expr/eval/node.h"
#include "expr/kernel.h"
#include "expr/key.h"

/* What an operator answers when the left operand is less than, equal to or above the right. */
struct answers {
	uint8_t less, equal, greater;
};

static const struct answers answers_of[] = {
	[COMPARE_EQ] = { 0, 1, 0 },   [COMPARE_NE] = { 1, 0, 1 },	[COMPARE_LT] = { 1, 0, 0 },
	[COMPARE_LE] = { 1, 1, 0 },   [COMPARE_GT] = { 0, 0, 1 },	[COMPARE_GE] = { 0, 1, 1 },
	[COMPARE_SAME] = { 0, 1, 0 }, [COMPARE_DISTINCT] = { 1, 0, 1 },
};

static inline uint8_t answer(struct answers answers, bool less, bool greater)
{
	return answers.equal ^ (less & (answers.less ^ answers.equal)) ^
	       (greater & (answers.greater ^ answers.equal));
}

static inline uint8_t answer_to(struct answers answers, int order)
{
	return answer(answers, (order < 0), (order > 0));
}

typedef void comparer(const void *left, const void *right, size_t count, struct answers answers,
		      uint8_t *out);

#define DEFINE_COMPARER(name, type, is_less)                                                \
	VECTORIZED static void name(const void *left, const void *right, size_t count,      \
				    struct answers answers, uint8_t *restrict out)          \
	{                                                                                   \
		const type *a = left, *b = right;                                           \
		for (size_t i = 0; i < count; i++)                                          \
			out[i] = answer(answers, is_less(a[i], b[i]), is_less(b[i], a[i])); \
	}
#define INTERVAL_LESS(a, b) (interval_span(&(a)) < interval_span(&(b)))
DEFINE_COMPARER(compare_bools, uint8_t, PLAIN_LESS)
DEFINE_COMPARER(compare_ints, int64_t, PLAIN_LESS)
DEFINE_COMPARER(compare_wides, int128, PLAIN_LESS)
DEFINE_COMPARER(compare_floats, double, FLOAT_LESS)
DEFINE_COMPARER(compare_intervals, struct interval, INTERVAL_LESS)

static void compare_numerics(const void *left, const void *right, size_t count,
			     struct answers answers, uint8_t *out)
{
	const struct numeric *a = left, *b = right;
	for (size_t i = 0; i < count; i++)
		out[i] = answer_to(answers, numeric_compare(&a[i], &b[i]));
}

static void compare_texts(const void *left, const void *right, size_t count, struct answers answers,
			  uint8_t *out)
{
	const struct text *a = left, *b = right;
	bool ordering = answers.less != answers.greater;
	for (size_t i = 0; !ordering && i < count; i++)
		out[i] = text_equal(&a[i], &b[i]) ^ answers.less;
	for (size_t i = 0; ordering && i < count; i++)
		out[i] = answer_to(answers, text_compare(&a[i], &b[i]));
}

/* True for an array type whose equal values are packed into the same bytes. */
static bool equal_arrays_are_same(struct type type)
{
	struct type element = type_element(type);
	return type_is_array(type) && element.id != TYPE_NUMERIC && type_equal_means_same(element);
}

static bool compare_vectors(struct run *run, struct answers answers, struct vector a,
			    struct vector b, size_t count, uint8_t *out)
{
	static comparer *const comparers[] = {
		[LAYOUT_BOOL] = compare_bools,	       [LAYOUT_INT] = compare_ints,
		[LAYOUT_FLOAT] = compare_floats,       [LAYOUT_TEXT] = compare_texts,
		[LAYOUT_INTERVAL] = compare_intervals, [LAYOUT_WIDE] = compare_wides,
		[LAYOUT_NUMERIC] = compare_numerics,
	};
	bool by_bytes = answers.less == answers.greater && equal_arrays_are_same(a.type);
	if (!by_bytes && (!key_vector(run->scratch, &a, count, &a, run->err) ||
			  !key_vector(run->scratch, &b, count, &b, run->err)))
		return false;
	a = vector_flatten(run->scratch, &a, count);
	b = vector_flatten(run->scratch, &b, count);
	if (a.type.id == TYPE_NUMERIC)
		numeric_vector_align(run->scratch, &a, count, &b, count);
	comparers[a.layout](a.values, b.values, count, answers, out);
	return true;
}

/* Sets out[i] to whether row i lies between low and low + span, or to the opposite. */
VECTORIZED static void test_range(const struct vector *vector, size_t count, uint64_t low,
				  uint64_t span, uint8_t opposite, uint8_t *restrict out)
{
	const uint64_t *values = vector->values;
	const uint32_t *index = vector->index;
	if (index)
		for (size_t i = 0; i < count; i++)
			out[i] = (values[index[i]] - low <= span) ^ opposite;
	else
		for (size_t i = 0; i < count; i++)
			out[i] = (values[i] - low <= span) ^ opposite;
}

/* The bound lies between `floor` and `ceiling`, which are the same or neighbours. */
static void compare_with_bound(const struct vector *vector, size_t count, struct answers answers,
			       int64_t floor, int64_t ceiling, uint8_t *out)
{
	int64_t low = ceiling, high = floor; /* the range in which the answer is that for equal */
	if (answers.less == answers.equal)
		low = INT64_MIN;
	else if (answers.greater == answers.equal)
		high = INT64_MAX;
	if (low > high)
		memset(out, !answers.equal, count);
	else
		test_range(vector, count, (uint64_t)low, (uint64_t)high - (uint64_t)low,
			   !answers.equal, out);
}

static bool compare_with_numeric(struct arena *arena, const struct vector *vector, size_t count,
				 struct answers answers, const struct numeric *bound, uint8_t *out)
{
	struct numeric floor = numeric_round(arena, bound, vector->scale, ROUND_DOWN);
	struct numeric ceiling = numeric_round(arena, bound, vector->scale, ROUND_UP);
	if (bound->kind || floor.size || ceiling.size || !numeric_fits_narrow(floor.small))
		return false;
	compare_with_bound(vector, count, answers, (int64_t)floor.small, (int64_t)ceiling.small,
			   out);
	return true;
}

static void test_text(const struct vector *vector, size_t count, struct text wanted,
		      uint8_t opposite, uint8_t *restrict out)
{
	const struct text *texts = vector->values;
	const uint32_t *index = vector->index;
	for (size_t i = 0; i < count; i++) {
		const struct text *text = &texts[index ? index[i] : i];
		bool equal = wanted.length > TEXT_INLINE
				     ? text_equal(text, &wanted)
				     : !((text->head ^ wanted.head) | (text->tail ^ wanted.tail));
		out[i] = equal ^ opposite;
	}
}

/* Reads the vector where it lies.  False if there is no such short cut. */
static bool compare_with_value(struct arena *arena, const struct vector *vector, size_t count,
			       struct answers answers, const struct value *value, uint8_t *out)
{
	if (vector->layout == LAYOUT_INT && vector->type.id == TYPE_NUMERIC)
		return compare_with_numeric(arena, vector, count, answers, &value->numeric, out);
	if (vector->layout == LAYOUT_INT)
		compare_with_bound(vector, count, answers, value->integer, value->integer, out);
	else if (vector->layout == LAYOUT_TEXT && answers.less == answers.greater &&
		 type_compares_plainly(vector->type))
		test_text(vector, count, value->text, answers.less, out);
	else
		return false;
	return true;
}

bool compare_with(struct run *run, enum compare_op op, const struct vector *left,
		  struct node *right, struct rows rows, struct vector *out)
{
	struct arena *scratch = run->scratch;
	struct answers answers = answers_of[op];
	size_t count = rows.count;
	uint8_t *left_nulls = nulls_of(scratch, left, count), *right_nulls = NULL;
	uint8_t *result = arena_alloc(scratch, count);
	bool fixed = right->reads == READS_NOTHING;
	if (fixed && !eval_value(run, right))
		return false;
	if (!fixed || right->value.null ||
	    !compare_with_value(scratch, left, count, answers, &right->value, result)) {
		struct vector other;
		if (!eval_node(run, right, rows, &other) ||
		    !compare_vectors(run, answers, *left, other, count, result))
			return false;
		right_nulls = nulls_of(scratch, &other, count);
	}
	uint8_t *nulls = nulls_union(scratch, left_nulls, right_nulls, count);
	bool null_safe = op == COMPARE_SAME || op == COMPARE_DISTINCT;
	for (size_t i = 0; null_safe && nulls && i < count; i++)
		if (nulls[i])
			result[i] = (left_nulls && right_nulls && left_nulls[i] &&
				     right_nulls[i]) == answers.equal;
	*out = (struct vector){ type_of(TYPE_BOOL), result, null_safe ? NULL : nulls,
				.layout = LAYOUT_BOOL };
	return true;
}

bool eval_compare(struct run *run, struct node *node, struct rows rows, struct vector *out)
{
	bool swapped = node->args[0]->reads == READS_NOTHING;
	enum compare_op op = swapped ? compare_mirror(node->expr->op) : node->expr->op;
	struct vector left;
	return eval_node(run, node->args[swapped], rows, &left) &&
	       compare_with(run, op, &left, node->args[!swapped], rows, out);
}
