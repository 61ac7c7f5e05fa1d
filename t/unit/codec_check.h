/* t/unit/codec_check.h: seeded random numbers, and the properties that every codec has. */
#ifndef T_UNIT_CODEC_CHECK_H
#define T_UNIT_CODEC_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "expr/codec.h"

static inline uint64_t draw(uint64_t limit)
{
	static uint64_t seed = 20000229;
	seed = seed * 6364136223846793005 + 1442695040888963407;
	return (uint64_t)((uint128)seed * limit >> 64);
}

/* From `low` up to, but not including, `end`. */
static inline int64_t draw_between(int64_t low, int64_t end)
{
	return (int64_t)((uint64_t)low + draw((uint64_t)end - (uint64_t)low));
}

static inline const char *printed(const struct codec_context *context, const struct value *value)
{
	struct buffer text = { 0 };
	codec_of(context->type)->print(context, value, &text);
	return buffer_finish(&text, context->arena);
}

/* Both the text and the binary form read back as a value that prints the same. */
static inline void check_round_trips(const struct codec_context *context, const struct value *value)
{
	const struct codec *codec = codec_of(context->type);
	const char *text = printed(context, value);
	struct value again = { 0 };
	struct error err;
	if (!codec->parse(context, text, strlen(text), &again, &err))
		fail_msg("%s: %s", text, err.message);
	assert_string_equal(printed(context, &again), text);

	struct buffer bytes = { 0 };
	codec->send(context, value, &bytes);
	assert_true(codec->receive(context, bytes.data, bytes.length, &again, &err));
	assert_string_equal(printed(context, &again), text);
	buffer_release(&bytes);
}

/* With some characters changed or cut off, a text is either refused or is a proper value. */
static inline void check_damaged(const struct codec_context *context, const char *text,
				 const char *alphabet)
{
	size_t length = draw(4) ? strlen(text) : draw(strlen(text));
	char *damaged = test_malloc(length);
	for (size_t i = 0; i < length; i++)
		damaged[i] = text[i];
	for (uint64_t i = draw(3); length && i < 3; i++)
		damaged[draw(length)] = alphabet[draw(strlen(alphabet))];
	struct value value = { 0 };
	struct error err;
	if (codec_of(context->type)->parse(context, damaged, length, &value, &err))
		check_round_trips(context, &value);
	else
		assert_int_equal(strlen(err.sqlstate), 5);
	test_free(damaged);
}

#endif
