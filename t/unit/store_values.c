/* t/unit/store_values.c: what stores hold as text reads back as the value that was written. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <time.h>

#include <cmocka.h>

#include "connectors/nosql/decode.h"
#include "expr/time/calendar.h"

#define ROUNDS 2000

static bool read_time(const char *format, const char *text, struct value *out)
{
	struct error err;
	return value_from_time(type_of(TYPE_TIMESTAMPTZ), format, text, strlen(text), out, &err);
}

static void times_read_back(void **state)
{
	static const char *const spellings[][2] = {
		{ TIME_ISO_8601, "%FT%TZ" },
		{ TIME_ISO_8601, "%FT%T+0000" },
		{ TIME_RFC_2822, "%a, %d %b %Y %T GMT" },
		{ "yyyyMMddHHmmss", "%Y%m%d%H%M%S" },
		{ TIME_EPOCH_SECONDS "||MMMM d, yyyy 'at' hh:mm:ss a",
		  "%B %-d, %Y at %I:%M:%S %p" },
	};
	unsigned short seed[3] = { 1, 2, 3 };
	for (int round = 0; round < ROUNDS; round++) {
		const char *const *spelling = spellings[round % ARRAY_SIZE(spellings)];
		time_t seconds = 3 * jrand48(seed);
		char text[64];
		struct value value;
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
		strftime(text, sizeof(text), spelling[1], gmtime(&seconds));
		assert_true(read_time(spelling[0], text, &value));
		assert_int_equal(value.integer, seconds * MICROS_PER_SECOND - UNIX_EPOCH_MICROS);
	}
}

static void impossible_times_are_refused(void **state)
{
	static const char *const texts[] = { "2023-02-29",	    "2023-01-01T24:00",
					     "2023-01-01T",	    "",
					     "2023-01-01T10:00+1",  "1e30",
					     "99999999999999999999" };
	struct value value;
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		assert_false(read_time(TIME_ISO_8601 "||" TIME_EPOCH_MILLIS, texts[i], &value));
}

static void integers_are_never_rounded(void **state)
{
	unsigned short seed[3] = { 4, 5, 6 };
	struct arena arena = { 0 };
	for (int round = 0; round < ROUNDS; round++) {
		long whole = jrand48(seed) * (round % 3),
		     tenths = round % 2 ? nrand48(seed) % 10 : 0;
		const char *text = arena_printf(&arena, "%ld.%ld", whole, tenths);
		struct value value;
		struct error err;
		bool fits = value_from_text(&arena, type_of(TYPE_INT4), text, strlen(text), &value,
					    &err);
		assert_int_equal(fits, !tenths && whole == (int32_t)whole);
		assert_true(!fits || value.integer == whole);
	}
	arena_release(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(times_read_back),
					    cmocka_unit_test(impossible_times_are_refused),
					    cmocka_unit_test(integers_are_never_rounded) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
