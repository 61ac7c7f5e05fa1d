/* expr/string/charset.c: converts between character sets, which go by PostgreSQL's names. */
#include <ctype.h>
#include <iconv.h>

#include "expr/string/strings.h"

#define UTF8 "UTF-8"

/* Names in capitals, without punctuation; iconv's name is second. */
static const char *const charsets[][2] = {
	{ "UTF8", UTF8 },
	{ "UNICODE", UTF8 },
	{ "SQLASCII", UTF8 },
	{ "LATIN1", "ISO-8859-1" },
	{ "ISO88591", "ISO-8859-1" },
	{ "LATIN2", "ISO-8859-2" },
	{ "ISO88592", "ISO-8859-2" },
	{ "LATIN3", "ISO-8859-3" },
	{ "LATIN4", "ISO-8859-4" },
	{ "ISO88595", "ISO-8859-5" },
	{ "ISO88596", "ISO-8859-6" },
	{ "ISO88597", "ISO-8859-7" },
	{ "ISO88598", "ISO-8859-8" },
	{ "LATIN5", "ISO-8859-9" },
	{ "LATIN6", "ISO-8859-10" },
	{ "LATIN7", "ISO-8859-13" },
	{ "LATIN8", "ISO-8859-14" },
	{ "LATIN9", "ISO-8859-15" },
	{ "ISO885915", "ISO-8859-15" },
	{ "LATIN10", "ISO-8859-16" },
	{ "WIN866", "CP866" },
	{ "WIN874", "CP874" },
	{ "WIN1250", "CP1250" },
	{ "WIN1251", "CP1251" },
	{ "WIN1252", "CP1252" },
	{ "WINDOWS1252", "CP1252" },
	{ "WIN1253", "CP1253" },
	{ "WIN1254", "CP1254" },
	{ "WIN1255", "CP1255" },
	{ "WIN1256", "CP1256" },
	{ "WIN1257", "CP1257" },
	{ "WIN1258", "CP1258" },
	{ "KOI8", "KOI8-R" },
	{ "KOI8R", "KOI8-R" },
	{ "KOI8U", "KOI8-U" },
	{ "SJIS", "CP932" },
	{ "SHIFTJIS", "CP932" },
	{ "EUCJP", "EUC-JP" },
	{ "EUCCN", "EUC-CN" },
	{ "EUCKR", "EUC-KR" },
	{ "EUCTW", "EUC-TW" },
	{ "BIG5", "BIG5" },
	{ "GBK", "GBK" },
	{ "GB18030", "GB18030" },
	{ "UHC", "UHC" },
};

static const char *find_charset(const struct text *name, struct error *err)
{
	char plain[16] = { 0 };
	struct span given = span_of(name);
	for (size_t i = 0, length = 0; i < given.length && length < sizeof(plain) - 1; i++)
		if (isalnum((uint8_t)given.data[i]))
			plain[length++] = (char)toupper(given.data[i]);
	for (size_t i = 0; i < ARRAY_SIZE(charsets); i++)
		if (!strcmp(plain, charsets[i][0]))
			return charsets[i][1];
	error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "invalid encoding name \"%.*s\"",
		  (int)given.length, given.data);
	return NULL;
}

struct converter {
	const char *from, *to; /* NULL until it is open */
	iconv_t descriptor;
};

static void close_converter(void *resource)
{
	const struct converter *converter = resource;
	if (converter->from)
		iconv_close(converter->descriptor);
}

/* The call keeps the last one from UTF-8, and the last one to it. */
static const struct converter *converter_of(struct call *call, const char *from, const char *to)
{
	struct converter *kept = *call->state;
	if (!kept) {
		kept = *call->state = ARENA_ARRAY(call->state_arena, struct converter, 2);
		arena_defer(call->state_arena, close_converter, &kept[0]);
		arena_defer(call->state_arena, close_converter, &kept[1]);
	}
	kept += !strcmp(to, UTF8);
	if (kept->from == from && kept->to == to)
		return kept;
	iconv_t descriptor = iconv_open(to, from);
	if ((intptr_t)descriptor == -1)
		return NULL;
	close_converter(kept);
	*kept = (struct converter){ from, to, descriptor };
	return kept;
}

/*
 * Returns where the input is at fault, or its end.  From Hebrew and Vietnamese, iconv would hold a
 * letter back and merge it with the accent after it, so it gets those a byte at a time.
 */
static const char *run_converter(const struct converter *converter, struct span bytes, char **out,
				 size_t room)
{
	bool merges = !strcmp(converter->from, "CP1255") || !strcmp(converter->from, "CP1258");
	char *in = (char *)bytes.data;
	for (size_t left = 0; !left && in < bytes.data + bytes.length;) {
		left = merges ? 1 : bytes.length;
		iconv(converter->descriptor, &in, &left, out, &room);
		iconv(converter->descriptor, NULL, NULL, out, &room);
	}
	return in;
}

/* One of the two character sets is UTF-8, so a failure is the other's. */
static bool transcode(struct call *call, const char *from, const char *to, struct text *text,
		      struct error *err)
{
	bool decoding = !strcmp(to, UTF8);
	if (!strcmp(from, to))
		return true;
	struct span bytes = span_of(text);
	size_t size = 4 * bytes.length;
	char *room = text_room(call, size, err), *out = room;
	if (!room)
		return false;
	const struct converter *converter = converter_of(call, from, to);
	if (!converter)
		return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
				 "this system cannot convert from %s to %s", from, to);
	const char *in = run_converter(converter, bytes, &out, size);
	if (in < bytes.data + bytes.length)
		return error_set(err,
				 decoding ? SQLSTATE_CHARACTER_NOT_IN_REPERTOIRE
					  : SQLSTATE_UNTRANSLATABLE_CHARACTER,
				 "byte sequence 0x%02x in encoding \"%s\" has no equivalent in "
				 "encoding \"%s\"",
				 (uint8_t)*in, from, to);
	*text = span_text(span_between(room, out));
	return true;
}

/* For convert, convert_from and convert_to: the side that is text is UTF-8. */
static bool convert(struct call *call, struct error *err)
{
	int last = call->arg_count - 1;
	const char *from = UTF8, *to = UTF8;
	struct text *out = call->result.values;
	for (size_t i = 0; i < call->count; i++) {
		if (takes_bytes(call) && (!i || !call->args[1].constant))
			from = find_charset(text_at(call, 1, i), err);
		if (call->expr->type.id == TYPE_BYTEA && (!i || !call->args[last].constant))
			to = find_charset(text_at(call, last, i), err);
		out[i] = *text_at(call, 0, i);
		if (!from || !to || !transcode(call, from, UTF8, &out[i], err) ||
		    (takes_bytes(call) && !utf8_check(span_of(&out[i]), err)) ||
		    !transcode(call, UTF8, to, &out[i], err))
			return false;
	}
	return true;
}

#define BYTEA TYPE_BYTEA
#define NAME TYPE_NAME

static const struct function rows[] = {
	{ "convert", BYTEA, { BYTEA, NAME, NAME }, FUNCTION_RAISES, convert },
	{ "convert_from", TYPE_TEXT, { BYTEA, NAME }, FUNCTION_RAISES, convert },
	{ "convert_to", BYTEA, { TYPE_TEXT, NAME }, FUNCTION_RAISES, convert },
};

FUNCTION_TABLE(charset_functions, "Character sets", rows);
