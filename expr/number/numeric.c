/*
 * expr/number/numeric.c: the operators of numeric.  A batch is tried in the narrow form, then in
 * the wide one, and only then number by number.
 */
#include "core/numeric_vector.h"
#include "expr/number/number.h"
#include "expr/number/numeric_kernels.h"

bool numeric_each_pair(struct call *call, numeric_operator *apply, struct error *err)
{
	call->result = vector_new(call->arena, call->expr->type, call->count);
	for (size_t i = 0; i < call->count; i++) {
		struct numeric a = numeric_vector_get(&call->args[0], i);
		struct numeric b = numeric_vector_get(&call->args[call->arg_count - 1], i);
		if (!apply(call->arena, &a, &b, &a, err) ||
		    (a.size && !interrupt_check(call->env->interrupt, err)))
			return false;
		numeric_vector_set(call->arena, &call->result, call->count, i, &a);
	}
	return true;
}

/* At least the magnitude, and cheap to join by OR into a bound for a whole batch. */
static inline uint64_t magnitude_bits(int64_t value)
{
	return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

static inline int128 coefficient_at(const struct vector *vector, size_t row)
{
	if (vector->layout == LAYOUT_INT)
		return ((const int64_t *)vector->values)[row];
	return ((const int128 *)vector->values)[row];
}

/* Sets `out` to values * factor + addend, and returns a bound on the values. */
VECTORIZED static uint64_t add_constant(const int64_t *values, size_t count, int64_t factor,
					uint64_t addend, uint64_t *restrict out)
{
	uint64_t sign = factor < 0 ? UINT64_MAX : 0, bound = 0;
	bool multiplies = magnitude_bits(factor) > 1;
	for (size_t i = 0; multiplies && i < count; i++) {
		out[i] = (uint64_t)values[i] * (uint64_t)factor + addend;
		bound |= magnitude_bits(values[i]);
	}
	for (size_t i = 0; !multiplies && i < count; i++) {
		out[i] = ((uint64_t)values[i] ^ sign) + (addend - sign);
		bound |= magnitude_bits(values[i]);
	}
	return bound;
}

/* a * a_factor + b * b_factor; the factors carry the alignment and the sign. */
VECTORIZED static bool add_narrow(struct call *call, int64_t a_factor, int64_t b_factor)
{
	const int64_t *a = call->args[0].values, *b = call->args[1].values;
	uint64_t *out = call->result.values;
	uint64_t a_bound = magnitude_bits(*a), b_bound = magnitude_bits(*b);
	size_t count = call->count;
	if (call->args[0].constant) {
		b_bound = add_constant(b, count, b_factor, (uint64_t)*a * (uint64_t)a_factor, out);
	} else if (call->args[1].constant) {
		a_bound = add_constant(a, count, a_factor, (uint64_t)*b * (uint64_t)b_factor, out);
	} else {
		for (size_t i = 0; i < count; i++) {
			out[i] = (uint64_t)a[i] * (uint64_t)a_factor +
				 (uint64_t)b[i] * (uint64_t)b_factor;
			a_bound |= magnitude_bits(a[i]);
			b_bound |= magnitude_bits(b[i]);
		}
	}
	return numeric_fits_narrow((int128)a_bound * a_factor +
				   (int128)b_bound * magnitude_bits(b_factor));
}

VECTORIZED static bool multiply_narrow(struct call *call)
{
	const int64_t *a = call->args[0].values, *b = call->args[1].values;
	uint64_t *restrict out = call->result.values, a_bound = 0, b_bound = 0;
	for (size_t i = 0, count = call->count; i < count; i++) {
		out[i] = (uint64_t)a[i] * (uint64_t)b[i];
		a_bound |= magnitude_bits(a[i]);
		b_bound |= magnitude_bits(b[i]);
	}
	return numeric_fits_narrow((int128)a_bound * b_bound);
}

static int128 *widen_result(struct call *call)
{
	call->result.layout = LAYOUT_WIDE;
	return call->result.values = arena_alloc(call->arena, call->count * sizeof(int128));
}

static bool add_wide(struct call *call, int128 a_factor, int128 b_factor)
{
	int128 *out = widen_result(call), a, b;
	for (size_t i = 0; i < call->count; i++)
		if (__builtin_mul_overflow(coefficient_at(&call->args[0], i), a_factor, &a) ||
		    __builtin_mul_overflow(coefficient_at(&call->args[1], i), b_factor, &b) ||
		    __builtin_add_overflow(a, b, &out[i]) || !numeric_fits_wide(out[i]))
			return false;
	return true;
}

static bool multiply_wide(struct call *call)
{
	int128 *out = widen_result(call);
	for (size_t i = 0; i < call->count; i++)
		if (__builtin_mul_overflow(coefficient_at(&call->args[0], i),
					   coefficient_at(&call->args[1], i), &out[i]) ||
		    !numeric_fits_wide(out[i]))
			return false;
	return true;
}

/* The narrowest form in which to try for a result of that scale. */
static enum layout first_form(const struct call *call, int scale)
{
	enum layout layout = scale <= NUMERIC_NARROW_DIGITS ? LAYOUT_INT
			     : scale <= NUMERIC_WIDE_DIGITS ? LAYOUT_WIDE
							    : LAYOUT_NUMERIC;
	return MAX(layout, MAX(call->args[0].layout, call->args[1].layout));
}

/* A product prints with the decimals of both factors, and a sum with those of the longer term. */
static bool set_scales(struct call *call, int scale, bool product)
{
	const struct vector *a = &call->args[0], *b = &call->args[1];
	call->result.scale = (uint8_t)scale;
	if (!a->display && !b->display)
		return true;
	uint8_t *display = call->result.display = arena_alloc(call->arena, call->count);
	for (size_t i = 0; i < call->count; i++) {
		int x = numeric_vector_display(a, i), y = numeric_vector_display(b, i);
		display[i] = (uint8_t)(product ? x + y : MAX(x, y));
	}
	return true;
}

static bool add_as_integers(struct call *call, int sign)
{
	int scale = MAX(call->args[0].scale, call->args[1].scale);
	enum layout form = first_form(call, scale);
	if (form == LAYOUT_NUMERIC)
		return false;
	int128 a_factor = numeric_powers[scale - call->args[0].scale];
	int128 b_factor = numeric_powers[scale - call->args[1].scale] * sign;
	return ((form == LAYOUT_INT && add_narrow(call, (int64_t)a_factor, (int64_t)b_factor)) ||
		add_wide(call, a_factor, b_factor)) &&
	       set_scales(call, scale, false);
}

static bool add(struct call *call, struct error *err)
{
	return add_as_integers(call, 1) || numeric_each_pair(call, numeric_add, err);
}

static bool subtract(struct call *call, struct error *err)
{
	return add_as_integers(call, -1) || numeric_each_pair(call, numeric_subtract, err);
}

static bool multiply(struct call *call, struct error *err)
{
	int scale = call->args[0].scale + call->args[1].scale;
	enum layout form = first_form(call, scale);
	if ((form == LAYOUT_INT && multiply_narrow(call)) ||
	    (form != LAYOUT_NUMERIC && multiply_wide(call)))
		return set_scales(call, scale, true);
	return numeric_each_pair(call, numeric_multiply, err);
}

/* Drops digits until the coefficient is narrow, but never one of its first four. */
static inline struct numeric_lead lead_of(int128 coefficient, int scale)
{
	uint128 magnitude = int128_magnitude(coefficient);
	if (numeric_fits_narrow(coefficient))
		return numeric_lead_narrow((int64_t)coefficient, scale);
	int dropped = magnitude < (uint128)numeric_powers[24] ? 8 : 20;
	return numeric_lead_narrow((int64_t)(magnitude / (uint128)numeric_powers[dropped]),
				   scale - dropped);
}

/* lead_of for each row.  Doubles divide several rows at once, exactly up to 10^15. */
VECTORIZED static const struct numeric_lead *leads_of(struct arena *arena,
						      const struct vector *vector, size_t count)
{
	const int64_t *values = vector->values;
	struct numeric_lead *leads = arena_alloc(arena, count * sizeof(*leads));
	int padding = -vector->scale & 3, least = -(vector->scale + padding) / 4;
	double factor = (double)numeric_powers[padding];
	if (vector->layout == LAYOUT_WIDE ||
	    (double)magnitudes_bound(values, count) * factor >= 1e15) {
		for (size_t i = 0; i < count; i++)
			leads[i] = lead_of(coefficient_at(vector, i), vector->scale);
		return leads;
	}
	for (size_t i = 0; i < count; i++) {
		uint64_t magnitude = magnitude_bits(values[i]);
		uint64_t bits = magnitude | UINT64_C(0x4330000000000000); /* of 2^52 + magnitude */
		double x;
		memcpy(&x, &bits, sizeof(x));
		x = (x - 0x1p52) * factor;
		double past4 = x >= 1e4 ? 1 : 0, past8 = x >= 1e8 ? 1 : 0,
		       past12 = x >= 1e12 ? 1 : 0;
		double unit = 1 + past4 * (1e4 - 1) + past8 * (1e8 - 1e4) + past12 * (1e12 - 1e8);
		leads[i].digit = (int)(x / unit);
		leads[i].weight = (least + (int)(past4 + past8 + past12)) & -(leads[i].digit != 0);
	}
	return leads;
}

/* Gives each row its scale, and the batch the greatest.  False if that is past the wide form. */
VECTORIZED static bool set_quotient_scales(struct call *call)
{
	const struct vector *x = &call->args[0], *y = &call->args[1];
	size_t count = call->count;
	const struct numeric_lead *a = leads_of(call->arena, x, count);
	const struct numeric_lead *b = leads_of(call->arena, y, count);
	set_scales(call, MAX(x->scale, y->scale), false);
	if (!call->result.display)
		call->result.display =
			memset(arena_alloc(call->arena, count), call->result.scale, count);
	uint8_t *restrict display = call->result.display;
	int most = 0;
	for (size_t i = 0; i < count; i++) {
		int scale = numeric_quotient_scale(a[i], b[i], display[i]);
		display[i] = (uint8_t)scale;
		most = MAX(most, scale);
	}
	call->result.scale = (uint8_t)most;
	return most <= NUMERIC_WIDE_DIGITS;
}

/* Whether a magnitude is still of the wide form with so many zeros after it. */
static inline bool has_room(uint128 magnitude, int zeros)
{
	return zeros <= NUMERIC_WIDE_DIGITS &&
	       magnitude < (uint128)numeric_powers[NUMERIC_WIDE_DIGITS - zeros];
}

/* For narrow operands, if no dividend loses digits and all have room for the most zeros. */
static bool divide_unchecked(struct call *call, int128 *restrict out)
{
	const struct vector *x = &call->args[0], *y = &call->args[1];
	const int64_t *a = x->values, *b = y->values;
	const uint8_t *display = call->result.display;
	int most = call->result.scale, offset = y->scale - x->scale;
	if (x->layout != LAYOUT_INT || x->display ||
	    !has_room(magnitudes_bound(a, call->count), most + offset))
		return false;
	for (size_t i = 0, count = call->count; i < count; i++) {
		uint64_t divisor = magnitude_bits(b[i]);
		if (UNLIKELY(!divisor))
			return false;
		uint128 dividend =
			magnitude_bits(a[i]) * (uint128)numeric_powers[display[i] + offset];
		int128 padded = (int128)((dividend + divisor / 2) / divisor) *
				numeric_powers[most - display[i]];
		out[i] = (a[i] ^ b[i]) < 0 ? -padded : padded;
	}
	return true;
}

/* For a narrow divisor, if each dividend and quotient is of the wide form at its scale. */
static bool divide_by_narrow(struct call *call)
{
	const struct vector *x = &call->args[0], *y = &call->args[1];
	if (x->layout == LAYOUT_NUMERIC || y->layout != LAYOUT_INT || !set_quotient_scales(call))
		return false;
	const int64_t *b = y->values;
	const uint8_t *display = call->result.display;
	int most = call->result.scale, offset = y->scale - x->scale;
	int128 *restrict out = widen_result(call);
	if (divide_unchecked(call, out))
		return true;
	for (size_t i = 0, count = call->count; i < count; i++) {
		int shift = display[i] + offset, padding = most - display[i];
		int128 a = coefficient_at(x, i);
		uint128 dividend = int128_magnitude(a), divisor = magnitude_bits(b[i]);
		if (!divisor || shift < -NUMERIC_NARROW_DIGITS ||
		    !has_room(dividend, MAX(shift, 0)))
			return false;
		if (shift < 0)
			divisor *= (uint128)numeric_powers[-shift];
		else
			dividend *= (uint128)numeric_powers[shift];
		uint128 rounded = (dividend + divisor / 2) / divisor;
		if (!has_room(rounded, padding))
			return false;
		int128 padded = (int128)rounded * numeric_powers[padding];
		out[i] = (a < 0) != (b[i] < 0) ? -padded : padded;
	}
	return true;
}

static bool divide(struct call *call, struct error *err)
{
	return divide_by_narrow(call) || numeric_each_pair(call, numeric_divide, err);
}

/* The remainder, or else the whole quotient, if both operands are narrow at their common scale. */
static bool divide_wholly(struct call *call, bool remainder)
{
	struct vector x = call->args[0], y = call->args[1];
	if (x.layout != LAYOUT_INT || y.layout != LAYOUT_INT)
		return false;
	numeric_vector_align(call->arena, &x, call->count, &y, call->count);
	if (x.layout != LAYOUT_INT)
		return false;
	const int64_t *a = x.values, *b = y.values;
	int64_t *out = call->result.values;
	for (size_t i = 0, count = call->count; i < count; i++) {
		if (!b[i])
			return false;
		out[i] = remainder ? a[i] % b[i] : a[i] / b[i];
	}
	return !remainder || set_scales(call, x.scale, false);
}

static bool quotient(struct call *call, struct error *err)
{
	return divide_wholly(call, false) || numeric_each_pair(call, numeric_quotient, err);
}

static bool modulo(struct call *call, struct error *err)
{
	return divide_wholly(call, true) || numeric_each_pair(call, numeric_modulo, err);
}

/* Negates every row, or only the negative ones. */
static bool change_signs(struct call *call, bool all)
{
	const struct vector *arg = &call->args[0];
	if (arg->layout != LAYOUT_NUMERIC) {
		call->result.scale = arg->scale;
		call->result.display = arg->display;
		const int64_t *narrow = arg->layout == LAYOUT_INT ? arg->values : NULL;
		const int128 *wide = narrow ? NULL : arg->values;
		void *out = narrow ? call->result.values : widen_result(call);
		for (size_t i = 0, count = call->count; narrow && i < count; i++)
			((int64_t *)out)[i] = all || narrow[i] < 0 ? -narrow[i] : narrow[i];
		for (size_t i = 0, count = call->count; wide && i < count; i++)
			((int128 *)out)[i] = all || wide[i] < 0 ? -wide[i] : wide[i];
		return true;
	}
	for (size_t i = 0; i < call->count; i++) {
		struct numeric number = numeric_vector_get(arg, i);
		if (all || numeric_sign(&number) < 0)
			number = numeric_negate(&number);
		numeric_vector_set(call->arena, &call->result, call->count, i, &number);
	}
	return true;
}

static bool negate(struct call *call, struct error *err)
{
	return change_signs(call, true);
}

static bool absolute(struct call *call, struct error *err)
{
	return change_signs(call, false);
}

/* Drops the last digits of a flat vector's coefficients.  False if what is left is not narrow. */
static bool drop_digits(const struct vector *flat, size_t count, int digits, enum rounding rounding,
			int64_t *out)
{
	uint128 divisor = (uint128)numeric_powers[digits];
	/* What to add to a positive and to a negative value's magnitude, before it is cut. */
	uint128 half = rounding == ROUND_NEAREST ? divisor / 2 : 0;
	uint128 up = rounding == ROUND_UP ? divisor - 1 : half;
	uint128 down = rounding == ROUND_DOWN ? divisor - 1 : half;
	if (flat->layout == LAYOUT_INT) {
		const int64_t *in = flat->values;
		for (size_t i = 0; i < count; i++)
			out[i] = (int64_t)((uint64_t)in[i] + (uint64_t)(in[i] < 0 ? -down : up)) /
				 (int64_t)divisor;
		return true;
	}
	const int128 *in = flat->values;
	for (size_t i = 0; i < count; i++) {
		uint128 cut = (int128_magnitude(in[i]) + (in[i] < 0 ? down : up)) / divisor;
		if (!numeric_fits_narrow((int128)cut))
			return false;
		out[i] = in[i] < 0 ? -(int64_t)cut : (int64_t)cut;
	}
	return true;
}

bool numeric_round_narrow(struct arena *arena, struct vector *vector, size_t count, int scale,
			  enum rounding rounding)
{
	if (vector->layout == LAYOUT_NUMERIC || scale < 0 || scale > NUMERIC_NARROW_DIGITS)
		return false;
	struct vector flat = vector_flatten(arena, vector, count);
	if (scale >= flat.scale) {
		if (!numeric_vector_convert(arena, &flat, count, LAYOUT_INT, scale, &flat))
			return false;
	} else {
		int64_t *rounded = arena_alloc(arena, count * sizeof(*rounded));
		if (!drop_digits(&flat, count, flat.scale - scale, rounding, rounded))
			return false;
		flat.values = rounded;
	}
	flat.layout = LAYOUT_INT;
	flat.scale = (uint8_t)scale;
	flat.display = NULL;
	*vector = flat;
	return true;
}

bool numeric_fit_narrow(struct arena *arena, struct type type, struct vector *vector, size_t count)
{
	struct vector rounded = *vector;
	if (!numeric_round_narrow(arena, &rounded, count, type_scale(type), ROUND_NEAREST))
		return false;
	const int64_t *values = rounded.values;
	uint64_t limit = (uint64_t)numeric_powers[MIN(type_precision(type), NUMERIC_NARROW_DIGITS)];
	for (size_t i = 0; i < count; i++)
		if (magnitude_bits(values[i]) >= limit && !vector_is_null(&rounded, i))
			return false;
	*vector = rounded;
	return true;
}

#define N TYPE_NUMERIC

/* Only a result of more than 131,072 digits fails in + - *, so they may be moved freely. */
static const struct function rows[] = {
	{ "+", N, { N, N }, 0, add },
	{ "-", N, { N, N }, 0, subtract },
	{ "*", N, { N, N }, 0, multiply },
	{ "/", N, { N, N }, FUNCTION_RAISES, divide, .cannot_raise = divisor_is_safe },
	{ "%", N, { N, N }, FUNCTION_RAISES, modulo, .cannot_raise = divisor_is_safe },
	{ "mod", N, { N, N }, FUNCTION_RAISES, modulo, .cannot_raise = divisor_is_safe },
	{ "div", N, { N, N }, FUNCTION_RAISES, quotient, .cannot_raise = divisor_is_safe },
	{ "+", N, { N }, 0, kernel_identity },
	{ "-", N, { N }, 0, negate },
	{ "@", N, { N }, 0, absolute },
	{ "abs", N, { N }, 0, absolute },
};

FUNCTION_TABLE(numeric_operators, "Exact arithmetic", rows);
