/* expr/string/split.c: splits a string at a separator, into an array or into rows. */
#include "expr/string/split.h"

#include "expr/array/array.h"

bool list_check(struct call *call, const struct value_list *list, struct error *err)
{
	if (list->count > ARRAY_MAX_ELEMENTS)
		return error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED, "string has too many parts");
	return interrupt_check(call->env->interrupt, err) && budget_check(call->arena->budget, err);
}

bool list_to_array(list_maker *make, struct call *call, const struct value *args,
		   struct value *result, struct error *err)
{
	struct value room[16];
	struct value_list list = { room, .capacity = ARRAY_SIZE(room) };
	result->null = args[0].null;
	/* The list is several times the size of the array, so it is freed at once. */
	struct arena scratch;
	arena_init(&scratch, call->arena->budget);
	struct call listing = *call;
	listing.arena = &scratch;
	bool ok = make(&listing, args, &list, err) &&
		  array_pack(call->arena, type_of(TYPE_TEXT), list.items, list.count, 1,
			     &result->text, err);
	arena_release(&scratch);
	return ok;
}

void *list_open(list_maker *make, struct call *call, const struct value *args, struct error *err)
{
	struct value_list *list = ARENA_NEW(call->arena, struct value_list);
	return make(call, args, list, err) ? list : NULL;
}

bool list_next(void *cursor, struct arena *arena, struct batch *out, size_t capacity,
	       struct error *err)
{
	struct value_list *list = cursor;
	for (out->count = 0; out->count < capacity && list->count; out->count++, list->count--)
		vector_set(arena, &out->columns[0], capacity, out->count, list->items++);
	return true;
}

/* With a NULL separator, into characters.  Fields equal to the third argument become NULL. */
static bool split(struct call *call, const struct value *args, struct value_list *list,
		  struct error *err)
{
	if (args[0].null)
		return true;
	struct span rest = span_of(&args[0].text), field;
	for (bool more = rest.length; more;) {
		if (args[1].null) {
			field = (struct span){ rest.data, utf8_width(*rest.data) };
			rest = span_from(rest, field.length);
			more = rest.length;
		} else {
			more = span_split(&rest, span_of(&args[1].text), &field);
		}
		struct value value = span_value(field);
		value.null = call->arg_count > 2 && !args[2].null &&
			     text_equal(&value.text, &args[2].text);
		if (!list_add(call, list, value, err))
			return false;
	}
	return true;
}

#define MOST_AT_ONCE (1 << 20) /* bytes; a longer text looks at the budget as it goes */

/* The common case, in one pass over the bytes and without a list. */
static struct text split_at_byte(struct arena *arena, struct span text, char separator)
{
	int count = 1;
	for (size_t i = 0; i < text.length; i++)
		count += text.data[i] == separator;
	struct array_bounds bounds = { 1, { { count, 1 } } };
	struct cell_filler filler =
		cells_reserve(arena, &bounds, array_bounds_size(1), count, text.length);
	for (size_t i = 0; i < text.length; i++) {
		if (text.data[i] == separator)
			cells_end_one(&filler, false);
		else
			*filler.next++ = text.data[i];
	}
	cells_end_one(&filler, false);
	return cells_filled(&filler);
}

static bool to_array(struct call *call, const struct value *args, struct value *result,
		     struct error *err)
{
	if (call->arg_count == 2 && !args[0].null && !args[1].null && args[1].text.length == 1 &&
	    args[0].text.length && args[0].text.length <= MOST_AT_ONCE) {
		result->text =
			split_at_byte(call->arena, span_of(&args[0].text), *args[1].text.bytes);
		return true;
	}
	return list_to_array(split, call, args, result, err);
}

static void *split_open(struct call *call, const struct value *args, struct error *err)
{
	return list_open(split, call, args, err);
}

static const struct set_function to_table = { split_open, list_next };

#define TEXT TYPE_TEXT
#define FLAGS (FUNCTION_SEES_NULLS | FUNCTION_MAY_GIVE_NULL)

static const struct function rows[] = {
	{ "string_to_array", TEXT | TYPE_ARRAY, { TEXT, TEXT }, FLAGS, .scalar = to_array },
	{ "string_to_array", TEXT | TYPE_ARRAY, { TEXT, TEXT, TEXT }, FLAGS, .scalar = to_array },
	{ "string_to_table", TEXT, { TEXT, TEXT }, FLAGS, .set = &to_table },
	{ "string_to_table", TEXT, { TEXT, TEXT, TEXT }, FLAGS, .set = &to_table },
};

FUNCTION_TABLE(split_functions, "Splitting strings", rows);
