/* gateway/session/transcoder.c: converts between UTF-8 and a client's encoding, with iconv. */
#include "gateway/session/transcoder.h"

/* No character grows by more than this factor, either way. */
#define GROWTH 4

static bool is_open(iconv_t converter)
{
	return (intptr_t)converter != -1;
}

void transcoder_release(struct transcoder *transcoder)
{
	if (transcoder->encoding && is_open(transcoder->inward))
		iconv_close(transcoder->inward);
	if (transcoder->encoding && is_open(transcoder->outward))
		iconv_close(transcoder->outward);
	buffer_release(&transcoder->read);
	*transcoder = (struct transcoder){ 0 };
}

bool transcoder_choose(struct transcoder *transcoder, const struct encoding *encoding,
		       struct error *err)
{
	if (transcoder->encoding == encoding)
		return true;
	transcoder_release(transcoder);
	if (!encoding->charset)
		return true;
	*transcoder = (struct transcoder){ encoding, iconv_open("UTF-8", encoding->charset),
					   iconv_open(encoding->charset, "UTF-8") };
	return (is_open(transcoder->inward) && is_open(transcoder->outward)) ||
	       error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
			 "this system cannot convert between UTF8 and %s", encoding->name);
}

/* Appends as much as can be converted, and gives how many bytes of the text that took. */
static size_t convert(iconv_t converter, const char *text, size_t length, struct buffer *out)
{
	size_t left = length, room = GROWTH * length;
	char *to = buffer_reserve(out, room);
	if (!to)
		return length;
	iconv(converter, (char **)&text, &left, &to, &room);
	out->length = (size_t)(to - out->data);
	return length - left;
}

const char *transcode_in(struct transcoder *transcoder, const char *text, size_t *length,
			 struct error *err)
{
	if (!transcoder->encoding)
		return text;
	buffer_release(&transcoder->read);
	if (convert(transcoder->inward, text, *length, &transcoder->read) < *length) {
		error_set(err, SQLSTATE_CHARACTER_NOT_IN_REPERTOIRE,
			  "invalid byte sequence for encoding \"%s\"", transcoder->encoding->name);
		return NULL;
	}
	*length = transcoder->read.length;
	return buffer_check(&transcoder->read, err) ? buffer_string(&transcoder->read) : NULL;
}

bool transcode_out(struct transcoder *transcoder, struct buffer *out, size_t start,
		   struct error *err)
{
	if (!transcoder->encoding || out->failed)
		return true;
	struct buffer text = { 0 };
	buffer_append(&text, out->data + start, out->length - start);
	out->failed = text.failed;
	out->length = start;
	size_t done = convert(transcoder->outward, text.data, text.length, out);
	while (!err && done < text.length) {
		buffer_putc(out, '?');
		done += utf8_skip(text.data + done, text.length - done, 1);
		done += convert(transcoder->outward, text.data + done, text.length - done, out);
	}
	bool whole = done == text.length;
	buffer_release(&text);
	if (whole)
		return true;
	error_set(err, SQLSTATE_UNTRANSLATABLE_CHARACTER,
		  "a character in the result has no equivalent in encoding \"%s\"",
		  transcoder->encoding->name);
	return error_hint(err, "Set the client's encoding to UTF8.");
}

/* True if the type's binary form is its text, after at most a byte that gives a version. */
static bool is_sent_as_text(struct type type)
{
	static const enum type_id texts[] = { TYPE_TEXT, TYPE_VARCHAR, TYPE_BPCHAR,  TYPE_NAME,
					      TYPE_JSON, TYPE_JSONB,   TYPE_JSONPATH };
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		if (type.id == texts[i])
			return true;
	return false;
}

bool transcoder_applies(const struct transcoder *transcoder, struct type type, bool binary,
			bool *applies, struct error *err)
{
	*applies = transcoder->encoding && (!binary || is_sent_as_text(type));
	if (!transcoder->encoding || *applies)
		return true;
	struct type part = type_is_array(type) ? type_element(type) : type;
	return !(is_sent_as_text(part) || part.id == TYPE_RECORD) ||
	       error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
			 "records and arrays of text are sent in binary only in UTF8");
}
