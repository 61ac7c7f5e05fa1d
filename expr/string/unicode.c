/* expr/string/unicode.c: Unicode's normal forms and escapes. */
#include <strings.h>
#include <unicode/uchar.h>
#include <unicode/unorm2.h>

#include "core/scan.h"
#include "expr/string/icu.h"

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
	{ "normalize", TEXT, { TEXT }, 0, .scalar = normalize },
	{ "normalize", TEXT, { TEXT, TEXT }, FUNCTION_RAISES, .scalar = normalize },
	{ "is_normalized", TYPE_BOOL, { TEXT }, 0, .scalar = is_normalized },
	{ "is_normalized", TYPE_BOOL, { TEXT, TEXT }, FUNCTION_RAISES, .scalar = is_normalized },
	{ "unistr", TEXT, { TEXT }, FUNCTION_RAISES, .scalar = unistr },
};

FUNCTION_TABLE(unicode_functions, "Unicode", rows);
