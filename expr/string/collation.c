/* expr/string/collation.c: order and letter case by a language's rules, which come from ICU. */
#include "expr/string/collation.h"

#include <unicode/ucasemap.h>
#include <unicode/uchar.h>
#include <unicode/ucol.h>

#include "expr/memo.h"
#include "expr/string/icu.h"

#define ICU_SUFFIX "-x-icu"

/* As in PostgreSQL, each of ICU's locales has a collation such as "de-AT-x-icu". */
static const char *locale_of(const char *name, struct error *err)
{
	if (!strcmp(name, "und" ICU_SUFFIX))
		return "";
	for (int i = 0; i < uloc_countAvailable(); i++) {
		char tag[ULOC_FULLNAME_CAPACITY];
		UErrorCode status = U_ZERO_ERROR;
		size_t length = (size_t)uloc_toLanguageTag(uloc_getAvailable(i), tag, sizeof(tag),
							   true, &status);
		if (U_SUCCESS(status) && !strncmp(name, tag, length) &&
		    !strcmp(name + length, ICU_SUFFIX))
			return uloc_getAvailable(i);
	}
	error_set(err, SQLSTATE_UNDEFINED_OBJECT,
		  "collation \"%s\" for encoding \"UTF8\" does not exist", name);
	error_hint(err, "Use \"C\", or a language's collation such as \"en-US-x-icu\".");
	return NULL;
}

bool collation_check(const char *name, bool *bytewise, struct error *err)
{
	static const char *const by_bytes[] = { "default", "C", "POSIX", "ucs_basic", "C.utf8" };
	*bytewise = false;
	for (size_t i = 0; i < ARRAY_SIZE(by_bytes); i++)
		*bytewise |= !strcmp(name, by_bytes[i]);
	return *bytewise || locale_of(name, err);
}

static void close_collator(void *collator)
{
	ucol_close(collator);
}

static const UCollator *collator_of(struct call *call, struct error *err)
{
	struct text_memo *memo = text_memo_of(call, call->args[1].values);
	const char *locale = memo->meaning ? NULL : locale_of(memo->string, err);
	if (locale) {
		UErrorCode status = U_ZERO_ERROR;
		UCollator *collator = ucol_open(locale, &status);
		if (!icu_check(status, err))
			return NULL;
		arena_defer(&memo->arena, close_collator, collator);
		memo->meaning = collator;
	}
	return memo->meaning;
}

/* ICU's key, whose only zero is its last byte, and then the text to break ties. */
static bool key_of(struct call *call, struct span text, struct text *out, struct error *err)
{
	const UCollator *collator = collator_of(call, err);
	if (!collator)
		return false;
	struct utf16 wide = to_utf16(call->arena, text);
	for (size_t size = 2 * text.length + 16, needed;; size = needed) {
		char *room = text_room(call, size + text.length, err);
		if (!room)
			return false;
		needed = (size_t)ucol_getSortKey(collator, wide.units, wide.length, (uint8_t *)room,
						 (int32_t)size);
		if (needed <= size)
			return GIVE(span_text(span_between(room, span_copy(room + needed, text))));
	}
}

TEXT_KERNEL(collation_key, struct text, key_of(call, text, out, err))
TEXT_KERNEL(collation_text, struct text, GIVE(span_text(span_from(text, strlen(text.data) + 1))))

static void close_case_map(void *map)
{
	ucasemap_close(map);
}

static UCaseMap *case_map_of(struct call *call, struct error *err)
{
	const char *locale =
		*call->state ? NULL
			     : locale_of(text_to_string(call->arena, call->args[1].values), err);
	if (locale) {
		UErrorCode status = U_ZERO_ERROR;
		UCaseMap *map = ucasemap_open(locale, 0, &status);
		if (!icu_check(status, err))
			return NULL;
		arena_defer(call->state_arena, close_case_map, map);
		*call->state = map;
	}
	return *call->state;
}

/* By a language's rules, under which a character's bytes may grow threefold. */
static bool map_case(struct call *call, struct span text, UProperty wanted, struct text *out,
		     struct error *err)
{
	UCaseMap *map = case_map_of(call, err);
	char *room = map ? text_room(call, 3 * text.length, err) : NULL;
	if (!room)
		return false;
	UErrorCode status = U_ZERO_ERROR;
	int32_t size = (int32_t)(3 * text.length), length = (int32_t)text.length;
	if (wanted == UCHAR_TITLECASE_MAPPING)
		length = ucasemap_utf8ToTitle(map, room, size, text.data, length, &status);
	else if (wanted == UCHAR_UPPERCASE_MAPPING)
		length = ucasemap_utf8ToUpper(map, room, size, text.data, length, &status);
	else
		length = ucasemap_utf8ToLower(map, room, size, text.data, length, &status);
	return icu_check(status, err) && GIVE(text_view(room, (size_t)length));
}

TEXT_KERNEL(collation_lower, struct text, map_case(call, text, UCHAR_LOWERCASE_MAPPING, out, err))
TEXT_KERNEL(collation_upper, struct text, map_case(call, text, UCHAR_UPPERCASE_MAPPING, out, err))
TEXT_KERNEL(collation_initcap, struct text, map_case(call, text, UCHAR_TITLECASE_MAPPING, out, err))

#define TEXT TYPE_TEXT

static const struct function rows[] = {
	{ "collation_key", TYPE_BYTEA, { TEXT, TEXT }, FUNCTION_INTERNAL, collation_key },
	{ "collation_text", TEXT, { TYPE_BYTEA }, FUNCTION_INTERNAL, collation_text },
	{ "collation_lower", TEXT, { TEXT, TEXT }, FUNCTION_INTERNAL, collation_lower },
	{ "collation_upper", TEXT, { TEXT, TEXT }, FUNCTION_INTERNAL, collation_upper },
	{ "collation_initcap", TEXT, { TEXT, TEXT }, FUNCTION_INTERNAL, collation_initcap },
};

FUNCTION_TABLE(collation_functions, "Collations", rows);
