/* expr/string/build.c: functions that put a new string together. */
#include "expr/cast.h"
#include "expr/codec.h"
#include "expr/string/strings.h"

bool text_cast_vector(struct call *call, struct vector *operand, struct error *err)
{
	struct cast cast;
	if (operand->type.id == call->expr->type.id ||
	    !cast_find(operand->type, call->expr->type, &cast) || !cast.kernel)
		return true;
	struct call casting = *call;
	casting.args = operand;
	casting.arg_count = 1;
	casting.result = vector_new(call->arena, call->expr->type, call->count);
	if (!cast.kernel(&casting, err))
		return false;
	*operand = casting.result;
	return true;
}

static bool concatenate(struct call *call, struct error *err)
{
	struct vector left = call->args[0], right = call->args[1];
	if (!text_cast_vector(call, &left, err) || !text_cast_vector(call, &right, err))
		return false;
	const struct text *a = left.values, *b = right.values;
	struct text *out = call->result.values;
	for (size_t i = 0; i < call->count; i++)
		if (!text_join(call, (struct span[]){ span_of(&a[i]), span_of(&b[i]) }, 2, &out[i],
			       err))
			return false;
	return true;
}

const struct vector *text_forms(struct call *call, struct error *err)
{
	struct vector *forms = ARENA_ARRAY(call->arena, struct vector, call->arg_count);
	for (int i = 0; i < call->arg_count; i++)
		if (!codec_encode_vector(call->arena, call->env, &call->args[i], call->count, false,
					 &forms[i], err))
			return NULL;
	return forms;
}

/* Joins the text forms that are not NULL; with `separated`, by the first argument. */
static bool concat_arguments(struct call *call, bool separated, struct error *err)
{
	const struct vector *forms = text_forms(call, err);
	if (!forms)
		return false;
	struct span *parts = ARENA_ARRAY(call->arena, struct span, 2 * (size_t)call->arg_count);
	for (size_t row = 0; row < call->count; row++) {
		if (separated && vector_is_null(&forms[0], row)) {
			vector_set_null(call->arena, &call->result, call->count, row);
			continue;
		}
		size_t count = 0;
		for (int i = separated; i < call->arg_count; i++) {
			if (vector_is_null(&forms[i], row))
				continue;
			if (separated && count)
				parts[count++] = text_arg(call, 0, row);
			parts[count++] = span_of((const struct text *)forms[i].values + row);
		}
		if (!text_join(call, parts, count, (struct text *)call->result.values + row, err))
			return false;
	}
	return true;
}

static bool concat(struct call *call, struct error *err)
{
	return concat_arguments(call, false, err);
}

static bool concat_ws(struct call *call, struct error *err)
{
	return concat_arguments(call, true, err);
}

/* Fills `length` bytes with copies of the pattern, the last perhaps in part. */
static char *fill_with(char *out, size_t length, struct span pattern)
{
	size_t done = MIN(pattern.length, length);
	memcpy(out, pattern.data, done);
	for (; done < length; done *= 2)
		memcpy(out + done, out, MIN(done, length - done));
	return out + length;
}

static bool repeat_one(struct call *call, struct span text, int64_t times, struct text *out,
		       struct error *err)
{
	size_t length = text.length * (size_t)MAX(times, 0);
	char *room = text_room(call, length, err);
	return room && GIVE(span_text(span_between(room, fill_with(room, length, text))));
}

TEXT_KERNEL(repeat, struct text, repeat_one(call, text, integer_arg(call, 1, i), out, err))

static bool pad(struct call *call, size_t row, struct span text, bool at_start, struct text *out,
		struct error *err)
{
	enum { MAX_WIDTH = 4 };
	size_t wanted = (size_t)MAX(integer_arg(call, 1, row), 0);
	struct span fill = call->arg_count > 2 ? text_arg(call, 2, row) : (struct span){ " ", 1 };
	size_t present = utf8_length(text.data, text.length);
	if (present >= wanted || !fill.length)
		return GIVE(text_view(text.data, utf8_skip(text.data, text.length, wanted)));
	size_t missing = wanted - present, length = missing;
	if (fill.length > 1) {
		size_t period = utf8_length(fill.data, fill.length);
		length = missing / period * fill.length +
			 utf8_skip(fill.data, fill.length, missing % period);
	}
	char *room = text_room(
		call, wanted > TEXT_MAX_LENGTH / MAX_WIDTH ? SIZE_MAX : length + text.length, err);
	if (!room)
		return false;
	fill_with(at_start ? room : room + text.length, length, fill);
	memcpy(at_start ? room + length : room, text.data, text.length);
	return GIVE(text_view(room, length + text.length));
}

TEXT_KERNEL(lpad, struct text, pad(call, i, text, true, out, err))
TEXT_KERNEL(rpad, struct text, pad(call, i, text, false, out, err))

static inline bool replace_in(struct call *call, struct span text, struct span from, struct span to,
			      struct text *out, struct error *err)
{
	enum { SHORT_TEXT = 256 };
	/* A short text gets room for the worst case, which saves counting. */
	size_t most = from.length && to.length <= 2 * from.length && text.length < SHORT_TEXT
			      ? text.length / from.length
			      : span_count(text, from);
	struct span part;
	if (!span_split(&text, from, &part))
		return GIVE(span_text(part));
	size_t growth = to.length > from.length ? to.length - from.length : 0;
	char *room = text_room(call, part.length + from.length + text.length + most * growth, err);
	if (!room)
		return false;
	char *next = room;
	do
		next = span_copy(span_copy(next, part), to);
	while (span_split(&text, from, &part));
	return GIVE(span_text(span_between(room, span_copy(next, part))));
}

TEXT_KERNEL(replace, struct text,
	    replace_in(call, text, text_arg(call, 1, i), text_arg(call, 2, i), out, err))

static bool translate(struct call *call, const struct value *args, struct value *result,
		      struct error *err)
{
	struct span text = span_of(&args[0].text), from = span_of(&args[1].text);
	struct span to = span_of(&args[2].text);
	bool plain = span_is_ascii(from) && span_is_ascii(to);
	char *room = text_room(call, text.length * (plain ? 1 : 4), err), *next = room;
	while (room && text.length) {
		struct span character = { text.data, utf8_width(*text.data) };
		text = span_from(text, character.length);
		const char *found = span_find(from, character);
		if (found) {
			size_t at = (size_t)(found - from.data);
			if (!plain)
				at = utf8_skip(to.data, to.length, utf8_length(from.data, at));
			if (at >= to.length)
				continue;
			character = (struct span){ to.data + at, utf8_width(to.data[at]) };
		}
		next = span_copy(next, character);
	}
	if (room)
		result->text = span_text(span_between(room, next));
	return room;
}

static inline struct text reversed(struct arena *arena, struct span text)
{
	char *room = arena_alloc(arena, text.length), *next = room + text.length;
	if (span_is_ascii(text)) {
		for (size_t i = 0; i < text.length; i++)
			*--next = text.data[i];
	}
	for (const char *c = text.data; next > room; c += utf8_width(*c))
		memcpy(next -= utf8_width(*c), c, utf8_width(*c));
	return text_view(room, text.length);
}

TEXT_KERNEL(reverse, struct text, GIVE(reversed(call->arena, text)))

static bool chr(struct call *call, const struct value *args, struct value *result,
		struct error *err)
{
	int64_t code = args[0].integer;
	if (code < 0)
		return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
				 "character number must be positive");
	if (!code)
		return error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
				 "null character not permitted");
	if (!is_unicode_scalar(code))
		return error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
				 "requested character not valid for encoding: %d", (int)code);
	result->text.length =
		(uint32_t)(utf8_write(result->text.bytes, (uint32_t)code) - result->text.bytes);
	return true;
}

#define TEXT TYPE_TEXT
#define INT TYPE_INT4
#define OF_MANY (FUNCTION_STABLE | FUNCTION_SEES_NULLS | FUNCTION_VARIADIC)

/* Only a result of more than a gigabyte fails in ||, concat and replace: that does not count. */
static const struct function rows[] = {
	{ "||", TEXT, { TEXT, TEXT }, 0, concatenate },
	{ "||", TEXT, { TEXT, TYPE_ANYNONARRAY }, FUNCTION_STABLE, concatenate },
	{ "||", TEXT, { TYPE_ANYNONARRAY, TEXT }, FUNCTION_STABLE, concatenate },
	{ "||", TYPE_BYTEA, { TYPE_BYTEA, TYPE_BYTEA }, 0, concatenate },
	{ "concat", TEXT, { TYPE_ANY }, OF_MANY, concat },
	{ "concat_ws", TEXT, { TEXT, TYPE_ANY }, OF_MANY, concat_ws },
	{ "repeat", TEXT, { TEXT, INT }, FUNCTION_RAISES, repeat },
	{ "lpad", TEXT, { TEXT, INT }, FUNCTION_RAISES, lpad },
	{ "lpad", TEXT, { TEXT, INT, TEXT }, FUNCTION_RAISES, lpad },
	{ "rpad", TEXT, { TEXT, INT }, FUNCTION_RAISES, rpad },
	{ "rpad", TEXT, { TEXT, INT, TEXT }, FUNCTION_RAISES, rpad },
	{ "replace", TEXT, { TEXT, TEXT, TEXT }, 0, replace },
	{ "translate", TEXT, { TEXT, TEXT, TEXT }, 0, .scalar = translate },
	{ "reverse", TEXT, { TEXT }, 0, reverse },
	{ "chr", TEXT, { INT }, FUNCTION_RAISES, .scalar = chr },
};

FUNCTION_TABLE(build_functions, "Building strings", rows);
