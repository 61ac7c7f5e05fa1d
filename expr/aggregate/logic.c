/* expr/aggregate/logic.c: AND, OR and XOR over booleans and over the bits of integers. */
#include "expr/aggregate/aggregate.h"

struct bits {
	int64_t value;
	int64_t set;
};

static bool bits_finish(const struct aggregate_call *call, void *state, struct value *out,
			struct error *err)
{
	const struct bits *bits = state;
	out->null = !bits->set;
	if (call->result.id == TYPE_BOOL)
		out->boolean = bits->value;
	else
		out->integer = bits->value;
	return true;
}

#define DEFINE_FOLD(name, type, op)                                                               \
	static inline void name##_add(struct bits *bits, int64_t next)                            \
	{                                                                                         \
		bits->value = bits->set ? bits->value op next : next;                             \
		bits->set = 1;                                                                    \
	}                                                                                         \
	static bool name##_update(const struct aggregate_call *call, const struct vector *args,   \
				  size_t count, char *const *groups, struct error *err)           \
	{                                                                                         \
		const type *values = args->values;                                                \
		for (size_t i = 0; i < count; i++)                                                \
			name##_add(aggregate_state(call, groups[i]), values[i]);                  \
		return true;                                                                      \
	}                                                                                         \
	static bool name##_merge(const struct aggregate_call *call, void *into, const void *from, \
				 struct error *err)                                               \
	{                                                                                         \
		const struct bits *other = from;                                                  \
		if (other->set)                                                                   \
			name##_add(into, other->value);                                           \
		return true;                                                                      \
	}                                                                                         \
	static const struct aggregate_ops name##_ops = {                                          \
		.state_size = sizeof(struct bits),                                                \
		.update = name##_update,                                                          \
		.merge = name##_merge,                                                            \
		.finish_one = bits_finish,                                                        \
	}

DEFINE_FOLD(bool_and, uint8_t, &);
DEFINE_FOLD(bool_or, uint8_t, |);
DEFINE_FOLD(bit_and, int64_t, &);
DEFINE_FOLD(bit_or, int64_t, |);
DEFINE_FOLD(bit_xor, int64_t, ^);

static const struct function rows[] = {
	{ "bool_and", TYPE_BOOL, { TYPE_BOOL }, .aggregate = &bool_and_ops },
	{ "every", TYPE_BOOL, { TYPE_BOOL }, .aggregate = &bool_and_ops },
	{ "bool_or", TYPE_BOOL, { TYPE_BOOL }, .aggregate = &bool_or_ops },
	{ "bit_and", TYPE_INT2, { TYPE_INT2 }, .aggregate = &bit_and_ops },
	{ "bit_and", TYPE_INT4, { TYPE_INT4 }, .aggregate = &bit_and_ops },
	{ "bit_and", TYPE_INT8, { TYPE_INT8 }, .aggregate = &bit_and_ops },
	{ "bit_or", TYPE_INT2, { TYPE_INT2 }, .aggregate = &bit_or_ops },
	{ "bit_or", TYPE_INT4, { TYPE_INT4 }, .aggregate = &bit_or_ops },
	{ "bit_or", TYPE_INT8, { TYPE_INT8 }, .aggregate = &bit_or_ops },
	{ "bit_xor", TYPE_INT2, { TYPE_INT2 }, .aggregate = &bit_xor_ops },
	{ "bit_xor", TYPE_INT4, { TYPE_INT4 }, .aggregate = &bit_xor_ops },
	{ "bit_xor", TYPE_INT8, { TYPE_INT8 }, .aggregate = &bit_xor_ops },
};

FUNCTION_TABLE(logic_aggregates, "Boolean and bit aggregates", rows);
