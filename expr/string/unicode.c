/* expr/string/unicode.c: collations and normal forms, which come from ICU, and Unicode escapes. */
#include <strings.h>
#include <unicode/ucasemap.h>
#include <unicode/uchar.h>
#include <unicode/ucol.h>
#include <unicode/unorm2.h>
#include <unicode/ustring.h>

#include "core/scan.h"
#include "expr/memo.h"
#include "expr/string/collation.h"
#include "expr/string/strings.h"

#define ICU_SUFFIX "-x-icu"

struct utf16 {
	UChar *units;
	int32_t length;
};

static struct utf16 to_utf16(struct arena *arena, struct span text)
{
	UErrorCode status = U_ZERO_ERROR;
	struct utf16 wide = { arena_alloc(arena, (text.length + 1) * sizeof(UChar)) };
	u_strFromUTF8(wide.units, (int32_t)text.length + 1, &wide.length, text.data,
		      (int32_t)text.length, &status);
	return wide;
}

static bool icu_check(UErrorCode status, struct error *err)
{
	return U_SUCCESS(status) ||
	       error_set(err, SQLSTATE_INTERNAL_ERROR, "ICU failed: %s", u_errorName(status));
}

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

static const UNormalizer2 *normalizer_of(struct call *call, const struct value *args,
					 struct error *err)
{
	static const struct {
		const char *name;
		const UNormalizer2 *(*get)(UErrorCode *status);
	} forms[] = {
		{ "NFC", unorm2_getNFCInstance },
		{ "NFD", unorm2_getNFDInstance },
		{ "NFKC", unorm2_getNFKCInstance },
		{ "NFKD", unorm2_getNFKDInstance },
	};
	const char *name = call->arg_count > 1 ? text_to_string(call->arena, &args[1].text) : "NFC";
	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		if (strcasecmp(name, forms[i].name) != 0)
			continue;
		UErrorCode status = U_ZERO_ERROR;
		const UNormalizer2 *normalizer = forms[i].get(&status);
		return icu_check(status, err) ? normalizer : NULL;
	}
	error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "invalid normalization form: %s", name);
	return NULL;
}

static bool normalize(struct call *call, const struct value *args, struct value *result,
		      struct error *err)
{
	const UNormalizer2 *form = normalizer_of(call, args, err);
	result->text = args[0].text;
	if (!form || span_is_ascii(span_of(&args[0].text)))
		return form;
	struct utf16 wide = to_utf16(call->arena, span_of(&args[0].text));
	UErrorCode status = U_ZERO_ERROR;
	int32_t length = unorm2_normalize(form, wide.units, wide.length, NULL, 0, &status);
	UChar *units = (UChar *)text_room(call, (size_t)length * sizeof(UChar), err);
	char *room = units ? text_room(call, (size_t)length * 3, err) : NULL;
	if (!room)
		return false;
	status = U_ZERO_ERROR;
	unorm2_normalize(form, wide.units, wide.length, units, length, &status);
	u_strToUTF8(room, length * 3, &length, units, length, &status);
	result->text = text_view(room, (size_t)length);
	return icu_check(status, err);
}

static bool is_normalized(struct call *call, const struct value *args, struct value *result,
			  struct error *err)
{
	struct value normal;
	if (!normalize(call, args, &normal, err))
		return false;
	result->boolean = text_equal(&normal.text, &args[0].text);
	return true;
}

/* Steps over \XXXX, \uXXXX, \+XXXXXX or \UXXXXXXXX.  -1 if it is none of these. */
static int64_t take_escape(const char **next)
{
	const char *c = *next + 1;
	int digits = *c == 'U' ? 8 : *c == '+' ? 6 : 4;
	int64_t code = 0;
	for (c += digits > 4 || *c == 'u'; digits--; c++) {
		if (scan_hex_digit(*c) < 0)
			return -1;
		code = code * 16 + scan_hex_digit(*c);
	}
	*next = c;
	return code;
}

static bool take_escaped_character(const char **next, int64_t *code, struct error *err)
{
	*code = take_escape(next);
	if (*code < 0)
		return error_set(err, SQLSTATE_SYNTAX_ERROR, "invalid Unicode escape");
	if (!*code || *code > UCHAR_MAX_VALUE)
		return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
				 "invalid Unicode code point: %04X", (unsigned)*code);
	if (!U16_IS_SURROGATE(*code))
		return true;
	int64_t trail = U16_IS_LEAD(*code) && **next == '\\' ? take_escape(next) : -1;
	if (!U16_IS_TRAIL(trail))
		return error_set(err, SQLSTATE_SYNTAX_ERROR, "invalid Unicode surrogate pair");
	*code = U16_GET_SUPPLEMENTARY(*code, trail);
	return true;
}

static bool unistr(struct call *call, const struct value *args, struct value *result,
		   struct error *err)
{
	char *room = text_to_string(call->arena, &args[0].text), *out = room;
	for (const char *next = room; *next;) {
		int64_t code = 0;
		if (*next != '\\' || next[1] == '\\') {
			next += *next == '\\';
			*out++ = *next++;
		} else if (take_escaped_character(&next, &code, err)) {
			out = utf8_write(out, (uint32_t)code);
		} else {
			return false;
		}
	}
	result->text = span_text(span_between(room, out));
	return true;
}

#define TEXT TYPE_TEXT

static const struct function rows[] = {
	{ "collation_key", TYPE_BYTEA, { TEXT, TEXT }, FUNCTION_INTERNAL, collation_key },
	{ "collation_text", TEXT, { TYPE_BYTEA }, FUNCTION_INTERNAL, collation_text },
	{ "collation_lower", TEXT, { TEXT, TEXT }, FUNCTION_INTERNAL, collation_lower },
	{ "collation_upper", TEXT, { TEXT, TEXT }, FUNCTION_INTERNAL, collation_upper },
	{ "collation_initcap", TEXT, { TEXT, TEXT }, FUNCTION_INTERNAL, collation_initcap },
	{ "normalize", TEXT, { TEXT }, 0, .scalar = normalize },
	{ "normalize", TEXT, { TEXT, TEXT }, FUNCTION_RAISES, .scalar = normalize },
	{ "is_normalized", TYPE_BOOL, { TEXT }, 0, .scalar = is_normalized },
	{ "is_normalized", TYPE_BOOL, { TEXT, TEXT }, FUNCTION_RAISES, .scalar = is_normalized },
	{ "unistr", TEXT, { TEXT }, FUNCTION_RAISES, .scalar = unistr },
};

FUNCTION_TABLE(unicode_functions, "Unicode", rows);
