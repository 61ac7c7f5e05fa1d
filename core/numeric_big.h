/* core/numeric_big.h: a finite numeric's coefficient in GMP, for what int128 cannot do. */
#ifndef CORE_NUMERIC_BIG_H
#define CORE_NUMERIC_BIG_H

#include "core/numeric_math.h"

struct numeric_view {
	mpz_t integer;
	mp_limb_t limbs[2];
};

/* Read-only, and valid as long as the view and the number. */
mpz_srcptr numeric_view(const struct numeric *number, struct numeric_view *view);
/* Initializes `out` to number * 10^scale, cut to an integer. */
void numeric_scaled(mpz_ptr out, const struct numeric *number, int scale);
/* Makes coefficient / 10^scale, for any scale, and clears the coefficient. */
struct numeric numeric_take(struct arena *arena, mpz_ptr coefficient, int scale);

/* Multiplies by 10^places, or divides and rounds if `places` is negative. */
void big_shift(mpz_ptr integer, int places, enum rounding rounding);
/* In place. */
void big_divide(mpz_ptr dividend, mpz_srcptr divisor, enum rounding rounding);

/* PostgreSQL's scale rules go by the power of 10,000 at which a number's digits begin. */
int numeric_weight(const struct numeric *number);
/* Fails if the number has more than NUMERIC_MAX_DIGITS before the point. */
bool numeric_check_size(const struct numeric *number, struct error *err);
bool numeric_overflows(struct error *err);

#endif
