/* expr/array/cast.c: casts an array by running its elements through the cast of their type. */
#include "expr/cast.h"

#include "expr/array/internal.h"
#include "expr/eval.h"

static struct evaluator *element_caster(struct call *call, struct error *err)
{
	if (*call->state)
		return *call->state;
	struct arena *arena = call->state_arena;
	struct column *column = ARENA_NEW(arena, struct column);
	*column = (struct column){ .type = array_element_type(call->args[0].type),
				   .name = "element" };
	struct column_list *input = ARENA_NEW(arena, struct column_list);
	LIST_PUSH(arena, input, column);
	struct expr *cast =
		expr_cast(arena, expr_column(arena, column), array_element_type(call->expr->type));
	return *call->state = evaluator_new(arena, call->env, input, &cast, 1, err);
}

static bool cast_elements(struct call *call, struct evaluator *caster, const struct array *array,
			  struct array_builder *builder, struct error *err)
{
	for (int first = 0; first < array->count; first += BATCH_ROWS) {
		size_t count = (size_t)MIN(array->count - first, BATCH_ROWS);
		struct vector from = vector_new(call->arena, array->element, count), to;
		cells_to_vector(call->arena, &array->cells, first, count, &from, 0, count);
		if (!evaluator_run(caster, call->arena, &(struct batch){ &from, 1, count }, &to,
				   err))
			return false;
		cells_add_vector(&builder->cells, &to, count);
	}
	return true;
}

/* All integers are packed alike, so an array of them stays as it is if they are in range. */
static bool integers_fit(const struct array *array, struct type to)
{
	if (!type_is_integer(array->element) || !type_is_integer(to))
		return false;
	uint64_t half = to.id == TYPE_INT2 ? 1U << 15 : 1U << 31, bits = 0, word;
	for (size_t at = 0, end = cell_start(&array->cells, array->count); at < end;
	     at += sizeof(word)) {
		memcpy(&word, array->cells.data + at, sizeof(word));
		bits |= word + half;
	}
	return bits < 2 * half;
}

bool array_cast(struct call *call, struct error *err)
{
	struct evaluator *caster = element_caster(call, err);
	if (!caster)
		return false;
	const struct text *sources = call->args[0].values;
	struct text *results = call->result.values;
	for (size_t row = 0; row < call->count; row++) {
		if (row && call->args[0].constant) {
			results[row] = results[0];
			continue;
		}
		struct array array = array_open(call->args[0].type, &sources[row]);
		struct array_builder builder = array_result(call);
		if (integers_fit(&array, builder.element)) {
			results[row] = sources[row];
			continue;
		}
		if (!cast_elements(call, caster, &array, &builder, err) ||
		    !array_finish(&builder, &array.bounds, &results[row], err))
			return false;
	}
	return true;
}
