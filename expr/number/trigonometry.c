/* expr/number/trigonometry.c: circular functions in radians and degrees, and hyperbolic ones. */
#include "expr/number/number.h"

#define DEGREE (M_PI / 180)

/* `outside` is the test for an argument that the function is not defined on. */
#define DOMAIN_KERNEL(name, outside, value)                                          \
	UNARY_KERNEL(name, double, double,                                           \
		     (outside) ? error_set(err, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE, \
					   "input is out of range")                  \
			       : GIVE(value))

DOMAIN_KERNEL(sine, isinf(a), sin(a))
DOMAIN_KERNEL(cosine, isinf(a), cos(a))
DOMAIN_KERNEL(tangent, isinf(a), tan(a))
DOMAIN_KERNEL(cotangent, isinf(a), 1 / tan(a))
DOMAIN_KERNEL(arcsine, fabs(a) > 1, asin(a))
DOMAIN_KERNEL(arccosine, fabs(a) > 1, acos(a))
UNARY_KERNEL(arctangent, double, double, GIVE(atan(a)))
BINARY_KERNEL(arctangent2, double, double, double, GIVE(atan2(a, b)))

UNARY_KERNEL(hyperbolic_sine, double, double, GIVE(sinh(a)))
UNARY_KERNEL(hyperbolic_cosine, double, double, GIVE(cosh(a)))
UNARY_KERNEL(hyperbolic_tangent, double, double, GIVE(tanh(a)))
UNARY_KERNEL(area_sine, double, double, GIVE(asinh(a)))
DOMAIN_KERNEL(area_cosine, a < 1, acosh(a))
DOMAIN_KERNEL(area_tangent, fabs(a) > 1, atanh(a))

UNARY_KERNEL(degrees, double, double, GIVE(a / DEGREE) && float_check(*out, isinf(a), true, err))
UNARY_KERNEL(radians, double, double, GIVE((a * DEGREE)) && float_check(*out, true, a == 0, err))

/*
 * In degrees, each function is scaled by its own value at 30, 45 or 60 degrees, so that those
 * angles come out exact.  These two are for angles up to 30 and up to 60.
 */
static double small_sine(double angle)
{
	return sin(angle * DEGREE) / sin(30 * DEGREE) / 2;
}

static double small_cosine(double angle)
{
	return 1 - (1 - cos(angle * DEGREE)) / (1 - cos(60 * DEGREE)) / 2;
}

struct direction {
	double sine;
	double cosine;
};

static struct direction direction_of(double angle)
{
	angle = fmod(angle, 360);
	bool below = (angle < 0) != (fabs(angle) > 180);
	angle = fabs(angle) > 180 ? 360 - fabs(angle) : angle < 0 ? -angle : angle;
	bool left = angle > 90;
	angle = left ? 180 - angle : angle;
	double y = angle <= 30 ? small_sine(angle) : small_cosine(90 - angle);
	double x = angle <= 60 ? small_cosine(angle) : small_sine(90 - angle);
	return (struct direction){ below ? -y : y, left ? -x : x };
}

/* Adding zero turns a negative zero into a plain one. */
static double slope(double angle, bool inverse)
{
	struct direction to = direction_of(angle);
	return (inverse ? to.cosine / to.sine : to.sine / to.cosine) + 0.0;
}

/* The arcsine, or its complement, of a value from 0 to 1. */
static double acute_angle(double value, bool complement)
{
	if (value <= 0.5) {
		double angle = asin(value) / asin(0.5) * 30;
		return complement ? 90 - angle : angle;
	}
	double angle = acos(value) / acos(0.5) * 60;
	return complement ? angle : 90 - angle;
}

DOMAIN_KERNEL(sind, isinf(a), direction_of(a).sine)
DOMAIN_KERNEL(cosd, isinf(a), direction_of(a).cosine)
DOMAIN_KERNEL(tand, isinf(a), slope(a, false))
DOMAIN_KERNEL(cotd, isinf(a), slope(a, true))
DOMAIN_KERNEL(asind, fabs(a) > 1, a < 0 ? -acute_angle(-a, false) : acute_angle(a, false))
DOMAIN_KERNEL(acosd, fabs(a) > 1, a < 0 ? 90 + acute_angle(-a, false) : acute_angle(a, true))
UNARY_KERNEL(atand, double, double, GIVE(atan(a) / M_PI_4 * 45))
BINARY_KERNEL(atan2d, double, double, double, GIVE(atan2(a, b) / M_PI_4 * 45))

static bool pi(struct call *call, const struct value *args, struct value *result, struct error *err)
{
	result->real = M_PI;
	return true;
}

#define F TYPE_FLOAT8

static const struct function rows[] = {
	{ "pi", F, { TYPE_NONE }, 0, .scalar = pi },
	{ "degrees", F, { F }, FUNCTION_RAISES, degrees },
	{ "radians", F, { F }, FUNCTION_RAISES, radians },
	{ "sin", F, { F }, FUNCTION_RAISES, sine },
	{ "cos", F, { F }, FUNCTION_RAISES, cosine },
	{ "tan", F, { F }, FUNCTION_RAISES, tangent },
	{ "cot", F, { F }, FUNCTION_RAISES, cotangent },
	{ "asin", F, { F }, FUNCTION_RAISES, arcsine },
	{ "acos", F, { F }, FUNCTION_RAISES, arccosine },
	{ "atan", F, { F }, 0, arctangent },
	{ "atan2", F, { F, F }, 0, arctangent2 },
	{ "sind", F, { F }, FUNCTION_RAISES, sind },
	{ "cosd", F, { F }, FUNCTION_RAISES, cosd },
	{ "tand", F, { F }, FUNCTION_RAISES, tand },
	{ "cotd", F, { F }, FUNCTION_RAISES, cotd },
	{ "asind", F, { F }, FUNCTION_RAISES, asind },
	{ "acosd", F, { F }, FUNCTION_RAISES, acosd },
	{ "atand", F, { F }, 0, atand },
	{ "atan2d", F, { F, F }, 0, atan2d },
	{ "sinh", F, { F }, 0, hyperbolic_sine },
	{ "cosh", F, { F }, 0, hyperbolic_cosine },
	{ "tanh", F, { F }, 0, hyperbolic_tangent },
	{ "asinh", F, { F }, 0, area_sine },
	{ "acosh", F, { F }, FUNCTION_RAISES, area_cosine },
	{ "atanh", F, { F }, FUNCTION_RAISES, area_tangent },
};

FUNCTION_TABLE(trigonometric_functions, "Trigonometry", rows);
