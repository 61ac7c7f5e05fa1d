/* t/unit/datetime.c: the calendar and zones agree with the C library, and values round-trip. */
#include <stdlib.h>

#include "expr/time/datetime.h"
#include "t/unit/codec_check.h"

#define ROUNDS 20000
#define UNIX_EPOCH_SECONDS ((int64_t)UNIX_EPOCH_DAYS * SECONDS_PER_DAY)
#define ALPHABET "0123456789-+:./ TPjapmz"

static void calendar_agrees_with_libc(void **state)
{
	for (int i = 0; i < ROUNDS; i++) {
		int64_t days = i % 2 ? draw_between(DATE_FIRST, DATE_END) : i - ROUNDS / 2;
		time_t seconds = days * SECONDS_PER_DAY + UNIX_EPOCH_SECONDS;
		struct tm expected;
		char week[8];
		gmtime_r(&seconds, &expected);
		strftime(week, sizeof(week), "%V", &expected);
		struct civil_date date = civil_from_days(days);
		assert_int_equal(date.year, expected.tm_year + 1900);
		assert_int_equal(date.month, expected.tm_mon + 1);
		assert_int_equal(date.day, expected.tm_mday);
		assert_int_equal(day_of_week(days), expected.tm_wday);
		assert_int_equal(iso_week(days), strtol(week, NULL, 10));
		assert_int_equal(days_from_civil(date.year, date.month, date.day), days);
		assert_true(civil_is_valid(date.year, date.month, date.day));
	}
}

static void zones_agree_with_libc(void **state)
{
	static const char *const names[] = { "America/New_York",    "Europe/Dublin",
					     "Australia/Lord_Howe", "Pacific/Apia",
					     "Africa/Casablanca",   "America/Nuuk",
					     "Asia/Tehran" };
	struct arena arena = { 0 };
	for (size_t n = 0; n < ARRAY_SIZE(names); n++) {
		const struct time_zone *zone = zone_by_name(&arena, names[n]);
		assert_string_equal(zone_name(zone), names[n]);
		setenv("TZ", names[n], 1);
		tzset();
		for (int i = 0; i < ROUNDS / 4; i++) {
			time_t seconds = draw_between(-4000000000, 8000000000);
			int64_t instant = (seconds - UNIX_EPOCH_SECONDS) * MICROS_PER_SECOND, back;
			struct tm expected;
			struct error err;
			localtime_r(&seconds, &expected);
			assert_int_equal(zone_offset(zone, instant), expected.tm_gmtoff);
			assert_string_equal(zone_period_at(zone, instant)->abbreviation,
					    expected.tm_zone);
			assert_true(
				instant_from_local(zone, local_time(zone, instant), &back, &err));
			assert_int_equal(local_time(zone, back), local_time(zone, instant));
		}
	}
	arena_release(&arena);
}

static void zone_names_stay_in_their_folder(void **state)
{
	static const char *const names[] = { "../zoneinfo/UTC",
					     "/usr/share/zoneinfo/Japan",
					     "Europe",
					     "Europe/../Japan",
					     "Europe//Paris",
					     "zone.tab",
					     "" };
	struct arena arena = { 0 };
	for (size_t n = 0; n < ARRAY_SIZE(names); n++)
		assert_null(zone_by_name(&arena, names[n]));
	arena_release(&arena);
}

static struct value draw_value(int type)
{
	int shift = (int)draw(30);
	if (type == TYPE_DATE)
		return (struct value){ .integer = draw_between(DATE_FIRST, DATE_END) >> shift };
	if (type == TYPE_TIME)
		return (struct value){ .integer = draw_between(0, MICROS_PER_DAY + 1) };
	if (type == TYPE_TIMETZ)
		return (struct value){ .text = timetz_pack(draw_between(0, MICROS_PER_DAY),
							   (int32_t)draw_between(-57599, 57600)) };
	if (type != TYPE_INTERVAL)
		return (struct value){ .integer = draw_between(TIMESTAMP_FIRST, TIMESTAMP_END) >>
						  shift };
	return (struct value){
		.interval = { draw(3) ? draw_between(-INT64_MAX, INT64_MAX) >> 2 * shift : 0,
			      draw(3) ? (int32_t)draw_between(-40, 40) : 0,
			      draw(3) ? (int32_t)draw_between(-40, 40) : 0 }
	};
}

static void values_round_trip_in_every_style(void **state)
{
	static const int types[] = { TYPE_DATE,	     TYPE_TIME,	       TYPE_TIMETZ,
				     TYPE_TIMESTAMP, TYPE_TIMESTAMPTZ, TYPE_INTERVAL };
	struct arena arena = { 0 };
	for (int i = 0; i < ROUNDS; i++) {
		struct expr_env env = { .date_style = (enum date_style)draw(4),
					.date_order = DATE_ORDER_DMY,
					.interval_style = (enum interval_style)draw(4) };
		if (env.date_style == DATE_STYLE_ISO)
			env.zone = zone_by_name(&arena, "America/St_Johns");
		struct codec_context context = { type_of(types[draw(ARRAY_SIZE(types))]), &env,
						 &arena };
		struct value value = draw_value(context.type.id);
		check_round_trips(&context, &value);
		/* As in PostgreSQL, the zone "a45" gives a timetz that cannot be read back. */
		if (context.type.id != TYPE_TIMETZ)
			check_damaged(&context, printed(&context, &value), ALPHABET);
		arena_reset(&arena);
	}
	arena_release(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(calendar_agrees_with_libc),
		cmocka_unit_test(zones_agree_with_libc),
		cmocka_unit_test(zone_names_stay_in_their_folder),
		cmocka_unit_test(values_round_trip_in_every_style),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
