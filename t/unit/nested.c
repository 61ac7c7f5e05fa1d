/* t/unit/nested.c: seeded random arrays, JSON values and paths keep their meaning in every form. */
#include "expr/array/array.h"
#include "expr/json/path.h"
#include "t/unit/codec_check.h"

#define ROUNDS 5000
#define PICK(words) (words)[draw(ARRAY_SIZE(words))]

static const struct expr_env defaults;

static struct value draw_element(void)
{
	static const char *const texts[] = {
		"", "NULL", " a ", "\"", "\\", "{,}", "more than twelve bytes"
	};
	return draw(8) ? (struct value){ .text = text_of(PICK(texts)) } : VALUE_NULL;
}

static void arrays_keep_their_elements(void **state)
{
	struct arena arena = { 0 };
	struct codec_context context = { type_array(type_of(TYPE_TEXT)), &defaults, &arena };
	for (int round = 0; round < ROUNDS; round++) {
		struct array_bounds bounds = { (int)draw(4) };
		for (int i = 0; i < bounds.dimensions; i++)
			bounds.axes[i] =
				(struct array_axis){ 1 + (int)draw(3), (int)draw_between(-1, 3) };
		struct array_builder builder = array_begin(&arena, type_of(TYPE_TEXT));
		struct value elements[27], packed = { 0 };
		struct error err;
		int count;
		assert_true(array_bounds_check(&bounds, &count, &err));
		for (int i = 0; i < count; i++) {
			elements[i] = draw_element();
			array_add(&builder, &elements[i]);
		}
		assert_true(array_finish(&builder, &bounds, &packed.text, &err));

		struct array array = array_open(context.type, &packed.text);
		assert_true(array_bounds_equal(&array.bounds, &bounds));
		for (int i = 0; i < count; i++) {
			struct value element = array_get(&arena, &array, i);
			assert_true(value_identical(array.element, &element, &elements[i]));
		}
		check_round_trips(&context, &packed);
		check_damaged(&context, printed(&context, &packed), "{}[]:=,\"\\ 1");
		arena_reset(&arena);
	}
	arena_release(&arena);
}

static void draw_json(struct buffer *out, int depth)
{
	static const char *const scalars[] = { "null",
					       "true",
					       "-0.50",
					       "1e2",
					       "\"\"",
					       "\"\\\"]\\u00e9\"",
					       "\"a string of some length\\\\\"" };
	if (!depth || !draw(4)) {
		buffer_puts(out, PICK(scalars));
		return;
	}
	bool object = draw(2);
	buffer_puts(out, object ? "{" : "[ ");
	for (uint64_t left = draw(depth == 1 ? 24 : 4); left; left--) {
		if (object)
			buffer_printf(out, "\"%d\" :", (int)draw(20));
		draw_json(out, depth - 1);
		buffer_puts(out, left > 1 ? ",\n" : " ");
	}
	buffer_putc(out, object ? '}' : ']');
}

static struct value parsed(const struct codec_context *context, const char *data, size_t length)
{
	struct value value = { 0 };
	struct error err;
	if (!codec_parse(context, data, length, &value, &err))
		fail_msg("%.*s: %s", (int)length, data, err.message);
	return value;
}

static void json_and_jsonb_have_the_same_parts(void **state)
{
	struct arena arena = { 0 };
	struct codec_context context = { type_of(TYPE_JSONB), &defaults, &arena };
	for (int round = 0; round < ROUNDS; round++) {
		struct buffer buffer = { 0 };
		draw_json(&buffer, 3);
		const char *text = buffer_finish(&buffer, &arena);
		struct value value = parsed(&context, text, strlen(text));
		check_round_trips(&context, &value);
		check_damaged(&context, text, "{}[]:,\"\\u0e-");

		struct json plain = { text, (uint32_t)strlen(text) },
			    packed = json_open(context.type, &value.text);
		while (plain.data) {
			struct value converted = parsed(&context, plain.data, plain.length);
			struct value part = { .text = text_view(packed.data, packed.length) };
			assert_string_equal(printed(&context, &converted),
					    printed(&context, &part));
			struct text step =
				text_of(arena_printf(&arena, "%d", (int)draw_between(-1, 4)));
			plain = json_step(plain, &step);
			packed = json_step(packed, &step);
			assert_int_equal(!plain.data, !packed.data);
		}
		arena_reset(&arena);
	}
	arena_release(&arena);
}

static void paths_print_as_they_parse(void **state)
{
	static const char *const pieces[] = { ".a",
					      ".*",
					      "[*]",
					      "[0 to last]",
					      ".**{1}",
					      ".size()",
					      ".\"b c\"",
					      " + $x",
					      " * -(1 - $)",
					      " ? (@ > 1.5 || !exists(@.a))",
					      " ? ((@ starts with \"\\n\") is unknown)" };
	struct arena arena = { 0 };
	struct codec_context context = { type_of(TYPE_JSONPATH), &defaults, &arena };
	for (int round = 0; round < ROUNDS; round++) {
		const char *text = "$";
		for (uint64_t left = draw(6); left; left--)
			text = arena_printf(&arena, draw(4) ? "%s%s" : "(%s)%s", text,
					    PICK(pieces));
		struct value value = parsed(&context, text, strlen(text));
		check_round_trips(&context, &value);
		check_damaged(&context, text, "$@.[](){}?\"\\u1e-*");
		arena_reset(&arena);
	}
	arena_release(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(arrays_keep_their_elements),
		cmocka_unit_test(json_and_jsonb_have_the_same_parts),
		cmocka_unit_test(paths_print_as_they_parse),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
