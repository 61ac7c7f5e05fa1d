/* expr/number/integer.c: arithmetic on smallint, integer and bigint, all held as int64. */
#include "expr/number/number.h"

bool integer_overflows(struct type type, struct error *err)
{
	return error_set(err, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE, "%s out of range",
			 type_info(type)->sql_name);
}

VECTORIZED bool integers_check(const struct call *call, struct error *err)
{
	struct type type = call->expr->type;
	if (type.id == TYPE_INT8)
		return true;
	const uint64_t *values = call->result.values;
	uint64_t offset = (uint64_t)integer_max(type) + 1, bits = 0;
	for (size_t i = 0; i < call->count; i++)
		bits |= values[i] + offset;
	return bits < 2 * offset || integer_overflows(type, err);
}

VECTORIZED uint64_t magnitudes_bound(const int64_t *values, size_t count)
{
	uint64_t bound = 0;
	for (size_t i = 0; i < count; i++)
		bound |= values[i] < 0 ? -(uint64_t)values[i] : (uint64_t)values[i];
	return bound;
}

/* `step` wraps around, and `wrapped` has its top bit set if it did. */
#define WRAPPING_KERNEL(name, step, wrapped)                                        \
	VECTORIZED static bool name(struct call *call, struct error *err)           \
	{                                                                           \
		const uint64_t *first = call->args[0].values;                       \
		const uint64_t *last = call->args[call->arg_count - 1].values;      \
		uint64_t *restrict out = call->result.values, overflow = 0;         \
		for (size_t i = 0, count = call->count; i < count; i++) {           \
			__attribute__((unused)) uint64_t a = first[i], b = last[i]; \
			uint64_t result = out[i] = (step);                          \
			overflow |= (wrapped);                                      \
		}                                                                   \
		return overflow >> 63 ? integer_overflows(call->expr->type, err)    \
				      : integers_check(call, err);                  \
	}
WRAPPING_KERNEL(add, a + b, (a ^ result) & (b ^ result))
WRAPPING_KERNEL(subtract, a - b, (a ^ b) & (a ^ result))
WRAPPING_KERNEL(negate, -a, (a & result))
WRAPPING_KERNEL(absolute, a >> 63 ? -a : a, result)

BINARY_KERNEL(multiply_unchecked, int64_t, int64_t, int64_t,
	      !__builtin_mul_overflow(a, b, out) || integer_overflows(call->expr->type, err))

static bool multiply(struct call *call, struct error *err)
{
	return multiply_unchecked(call, err) && integers_check(call, err);
}

/*
 * Granlund and Montgomery's division, for magnitudes of `bits` bits, whose products fit `wide`:
 * the reciprocal has one bit more, for which the magnitude is added, by halves.
 */
#define RECIPROCAL_DIVISION(name, bits, wide)                                                      \
	VECTORIZED static void name(const int64_t *dividends, size_t count,                        \
				    uint##bits##_t divisor, bool remainder, int64_t *restrict out) \
	{                                                                                          \
		int shift = 64 - __builtin_clzll(divisor - 1);                                     \
		uint##bits##_t reciprocal =                                                        \
			(((((wide)1 << shift) - divisor) << (bits)) / divisor) + 1;                \
		uint##bits##_t kept = remainder ? UINT##bits##_MAX : 0,                            \
			       factor = remainder ? -divisor : 1;                                  \
		for (size_t i = 0; i < count; i++) {                                               \
			uint64_t sign = dividends[i] < 0 ? UINT64_MAX : 0;                         \
			uint##bits##_t magnitude = ((uint64_t)dividends[i] ^ sign) - sign;         \
			uint##bits##_t high = (wide)magnitude * reciprocal >> (bits);              \
			uint##bits##_t whole = (high + ((magnitude - high) >> 1)) >> (shift - 1);  \
			uint##bits##_t result = (magnitude & kept) + whole * factor;               \
			out[i] = (int64_t)((result ^ sign) - sign);                                \
		}                                                                                  \
	}
RECIPROCAL_DIVISION(divide_short, 32, uint64_t)
RECIPROCAL_DIVISION(divide_long, 64, uint128)

/* False unless the divisor is a constant above 1. */
static bool divide_by_constant(struct call *call, bool remainder)
{
	const int64_t *dividends = call->args[0].values;
	int64_t divisor = *(const int64_t *)call->args[1].values, *out = call->result.values;
	if (!call->args[1].constant || divisor < 2)
		return false;
	if ((magnitudes_bound(dividends, call->count) | (uint64_t)divisor) <= UINT32_MAX)
		divide_short(dividends, call->count, (uint32_t)divisor, remainder, out);
	else
		divide_long(dividends, call->count, (uint64_t)divisor, remainder, out);
	return true;
}

static inline bool divide_one(const struct call *call, int64_t a, int64_t b, int64_t *out,
			      struct error *err)
{
	if (UNLIKELY(b == -1 && a < -integer_max(call->expr->type)))
		return integer_overflows(call->expr->type, err);
	return b ? GIVE(a / b) : division_by_zero(err);
}

BINARY_KERNEL(divide_each, int64_t, int64_t, int64_t, divide_one(call, a, b, out, err))
BINARY_KERNEL(modulo_each, int64_t, int64_t, int64_t,
	      b ? GIVE(b == -1 ? 0 : a % b) : division_by_zero(err))

static bool divide(struct call *call, struct error *err)
{
	return divide_by_constant(call, false) || divide_each(call, err);
}

static bool modulo(struct call *call, struct error *err)
{
	return divide_by_constant(call, true) || modulo_each(call, err);
}

bool divisor_is_safe(const struct expr *call)
{
	const struct expr *divisor = call->args[1];
	int64_t value = 0;
	if (divisor->kind == EXPR_CONST && divisor->type.id == TYPE_NUMERIC)
		return divisor->value.null || numeric_sign(&divisor->value.numeric);
	return constant_integer(divisor, &value) && value != 0 && value != -1;
}

/* The processor's own rule: a smallint is shifted as an integer, and counts wrap around. */
static inline int shift_count(const struct call *call, int64_t count)
{
	return (int)(count & (call->expr->type.id == TYPE_INT8 ? 63 : 31));
}

static inline int64_t wrap(const struct call *call, uint64_t bits)
{
	int id = call->expr->type.id;
	return id == TYPE_INT2 ? (int16_t)bits : id == TYPE_INT4 ? (int32_t)bits : (int64_t)bits;
}

BINARY_KERNEL(bit_and, int64_t, int64_t, int64_t, GIVE((a & b)))
BINARY_KERNEL(bit_or, int64_t, int64_t, int64_t, GIVE(a | b))
BINARY_KERNEL(bit_xor, int64_t, int64_t, int64_t, GIVE(a ^ b))
UNARY_KERNEL(bit_not, int64_t, int64_t, GIVE(~a))
BINARY_KERNEL(shift_left, int64_t, uint64_t, int64_t, GIVE(wrap(call, a << shift_count(call, b))))
BINARY_KERNEL(shift_right, int64_t, int64_t, int64_t, GIVE(a >> shift_count(call, b)))

static uint128 common_divisor(int64_t first, int64_t second)
{
	uint64_t a = (uint64_t)int128_magnitude(first), b = (uint64_t)int128_magnitude(second);
	while (b) {
		uint64_t rest = a % b;
		a = b;
		b = rest;
	}
	return a;
}

static uint128 common_multiple(int64_t a, int64_t b)
{
	return a && b ? int128_magnitude(a) / common_divisor(a, b) * int128_magnitude(b) : 0;
}

static bool give_magnitude(const struct call *call, uint128 magnitude, int64_t *out,
			   struct error *err)
{
	*out = (int64_t)magnitude;
	return magnitude <= (uint128)integer_max(call->expr->type) ||
	       integer_overflows(call->expr->type, err);
}

BINARY_KERNEL(gcd, int64_t, int64_t, int64_t, give_magnitude(call, common_divisor(a, b), out, err))
BINARY_KERNEL(lcm, int64_t, int64_t, int64_t, give_magnitude(call, common_multiple(a, b), out, err))

/* clang-format off */
#define INTEGER_ROWS(T) \
	{ "+", T, { T, T }, FUNCTION_RAISES, add }, \
	{ "-", T, { T, T }, FUNCTION_RAISES, subtract }, \
	{ "*", T, { T, T }, FUNCTION_RAISES, multiply }, \
	{ "/", T, { T, T }, FUNCTION_RAISES, divide, .cannot_raise = divisor_is_safe }, \
	{ "%", T, { T, T }, FUNCTION_RAISES, modulo, .cannot_raise = divisor_is_safe }, \
	{ "mod", T, { T, T }, FUNCTION_RAISES, modulo, .cannot_raise = divisor_is_safe }, \
	{ "+", T, { T }, 0, kernel_identity }, \
	{ "-", T, { T }, FUNCTION_RAISES, negate }, \
	{ "@", T, { T }, FUNCTION_RAISES, absolute }, \
	{ "abs", T, { T }, FUNCTION_RAISES, absolute }, \
	{ "&", T, { T, T }, 0, bit_and }, \
	{ "|", T, { T, T }, 0, bit_or }, \
	{ "#", T, { T, T }, 0, bit_xor }, \
	{ "~", T, { T }, 0, bit_not }, \
	{ "<<", T, { T, TYPE_INT4 }, 0, shift_left }, \
	{ ">>", T, { T, TYPE_INT4 }, 0, shift_right }
/* clang-format on */

static const struct function rows[] = {
	INTEGER_ROWS(TYPE_INT2),
	INTEGER_ROWS(TYPE_INT4),
	INTEGER_ROWS(TYPE_INT8),
	{ "gcd", TYPE_INT4, { TYPE_INT4, TYPE_INT4 }, FUNCTION_RAISES, gcd },
	{ "gcd", TYPE_INT8, { TYPE_INT8, TYPE_INT8 }, FUNCTION_RAISES, gcd },
	{ "lcm", TYPE_INT4, { TYPE_INT4, TYPE_INT4 }, FUNCTION_RAISES, lcm },
	{ "lcm", TYPE_INT8, { TYPE_INT8, TYPE_INT8 }, FUNCTION_RAISES, lcm },
};

FUNCTION_TABLE(integer_functions, "Integer arithmetic", rows);
