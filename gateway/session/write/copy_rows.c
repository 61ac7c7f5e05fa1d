/* gateway/session/write/copy_rows.c: the syntax of COPY's text, CSV and binary forms. */
#include "gateway/session/write/copy_rows.h"

#include <ctype.h>

#include "core/bytes.h"

#define BINARY_SIGNATURE "PGCOPY\n\377\r\n"
#define BINARY_HEADER_BYTES (sizeof(BINARY_SIGNATURE) + 8)

struct copy_splitter copy_splitter_of(const struct copy_format *format, struct arena *arena)
{
	struct copy_splitter splitter = { format, arena, format->null ? strlen(format->null) : 0,
					  .line = 1 };
	splitter.special['\n'] = splitter.special['\r'] = true;
	splitter.special[(unsigned char)format->delimiter] = true;
	splitter.special[format->kind == COPY_CSV ? (unsigned char)format->quote : '\\'] = true;
	return splitter;
}

static bool bad_format(const char *message, struct error *err)
{
	return error_set(err, SQLSTATE_BAD_COPY_FILE_FORMAT, "%s", message);
}

static const char *skip_plain(const struct copy_splitter *splitter, const char *at)
{
	while (!splitter->special[(unsigned char)*at])
		at++;
	return at;
}

static bool ends_field(const struct copy_splitter *splitter, char c)
{
	return c == splitter->format->delimiter || c == '\n' || c == '\r';
}

/* `at` is an opening quote.  Gives the closing one, or the end.  Copies to `*to` unless NULL. */
static const char *pass_quoted(const struct copy_splitter *splitter, const char *at, char **to)
{
	char quote = splitter->format->quote, escape = splitter->format->escape;
	for (at++; at < splitter->end; at++) {
		if (*at == escape && at + 1 < splitter->end && (at[1] == quote || at[1] == escape))
			at++;
		else if (*at == quote)
			break;
		if (to)
			*(*to)++ = *at;
	}
	return at;
}

static int digit_value(char c, int base)
{
	int value = isdigit((unsigned char)c)	 ? c - '0'
		    : isxdigit((unsigned char)c) ? (c | 0x20) - 'a' + 10
						 : base;
	return value < base ? value : -1;
}

/* `at` is a backslash.  Gives the last byte of its sequence. */
static const char *put_escaped(const char *at, const char *end, char **to)
{
	static const char letters[] = "btnvfr";
	char c = *++at;
	bool is_hex = c == 'x' && at + 1 < end && digit_value(at[1], 16) >= 0;
	if (is_hex || digit_value(c, 8) >= 0) {
		int base = is_hex ? 16 : 8, value = 0;
		const char *digit = at + is_hex, *last = MIN(at + 3, end);
		for (; digit < last && digit_value(*digit, base) >= 0; digit++)
			value = value * base + digit_value(*digit, base);
		*(*to)++ = (char)value;
		return digit - 1;
	}
	const char *letter = c ? strchr(letters, c) : NULL;
	*(*to)++ = (char)(letter ? '\b' + (letter - letters) : c);
	return at;
}

/* The end of a field that has its first quote or backslash at `at`; NULL if the data cuts it. */
static const char *find_end(const struct copy_splitter *splitter, const char *at)
{
	while (!ends_field(splitter, *at)) {
		at = splitter->format->kind == COPY_CSV ? pass_quoted(splitter, at, NULL) : at + 1;
		if (at == splitter->end)
			return NULL;
		at = skip_plain(splitter, at + 1);
	}
	return at;
}

/* Takes away quotes or escapes, and gives the number of line breaks that were inside. */
static int decode(const struct copy_splitter *splitter, struct copy_field *field)
{
	const char *end = field->data + field->length;
	char *start = arena_alloc(splitter->arena, field->length), *to = start;
	int breaks = 0;
	for (const char *at = field->data; (at = memchr(at, '\n', (size_t)(end - at))); at++)
		breaks++;
	field->quoted = splitter->format->kind == COPY_CSV;
	for (const char *at = field->data; at < end; at++) {
		if (!splitter->special[(unsigned char)*at])
			*to++ = *at;
		else
			at = field->quoted ? pass_quoted(splitter, at, &to)
					   : put_escaped(at, end, &to);
	}
	field->data = start;
	field->length = (uint32_t)(to - start);
	return breaks;
}

/* `at` is a line break or the end.  Leaves `next` alone if the data cuts the line. */
static bool end_line(struct copy_splitter *splitter, const char *at, struct error *err)
{
	bool is_return = *at == '\r';
	if (!splitter->is_last && at + is_return == splitter->end)
		return true;
	bool is_lone = is_return && (at + 1 == splitter->end || at[1] != '\n');
	if (!splitter->has_begun)
		splitter->breaks_at_return = is_lone;
	if (is_lone && !splitter->breaks_at_return && at + 1 < splitter->end) {
		bool csv = splitter->format->kind == COPY_CSV;
		bad_format(csv ? "unquoted carriage return found in data"
			       : "literal carriage return found in data",
			   err);
		return error_hint(err, csv ? "Use quoted CSV field to represent carriage return."
					   : "Use \"\\r\" to represent carriage return.");
	}
	splitter->has_begun = true;
	splitter->next = MIN(at + 1 + (is_return && !is_lone), splitter->end);
	return true;
}

static bool is_end_marker(const struct copy_splitter *splitter)
{
	const char *at = splitter->next;
	return at[0] == '\\' && at[1] == '.' && (at[2] == '\n' || at[2] == '\r') &&
	       (at + 2 < splitter->end || splitter->is_last);
}

static bool split_line(struct copy_splitter *splitter, struct copy_field *fields, int room,
		       int *count, struct error *err)
{
	const struct copy_format *format = splitter->format;
	const char *row = splitter->next, *at = row;
	int found = 0, breaks = 1;
	if ((splitter->has_ended = is_end_marker(splitter)))
		return true;
	for (;; at++) {
		const char *start = at;
		bool is_plain = ends_field(splitter, *(at = skip_plain(splitter, at)));
		if (!is_plain && !(at = find_end(splitter, at)))
			return !splitter->is_last ||
			       bad_format(format->kind == COPY_CSV ? "unterminated CSV quoted field"
								   : "the data ends in a backslash",
					  err);
		struct copy_field field = { start, (uint32_t)(at - start) };
		field.is_null = field.length == splitter->null_length &&
				!memcmp(start, format->null, field.length);
		if (!is_plain)
			breaks += decode(splitter, &field);
		if (found < room)
			fields[found] = field;
		found++;
		if (*at != format->delimiter)
			break;
	}
	if (!end_line(splitter, at, err))
		return false;
	if (splitter->next != row) {
		splitter->line += (uint64_t)breaks;
		*count = found;
	}
	return true;
}

static bool needs_more(const struct copy_splitter *splitter, struct error *err)
{
	return !splitter->is_last || bad_format("unexpected EOF in COPY data", err);
}

static bool read_binary_header(struct copy_splitter *splitter, struct error *err)
{
	const char *at = splitter->next;
	size_t left = (size_t)(splitter->end - at);
	if (left < BINARY_HEADER_BYTES && !splitter->is_last)
		return true;
	if (left < BINARY_HEADER_BYTES ||
	    memcmp(at, BINARY_SIGNATURE, sizeof(BINARY_SIGNATURE)) != 0)
		return bad_format("COPY file signature not recognized", err);
	if (load_be16(at + sizeof(BINARY_SIGNATURE)))
		return bad_format("unrecognized critical flags in COPY file header", err);
	size_t size = BINARY_HEADER_BYTES + load_be32(at + sizeof(BINARY_SIGNATURE) + 4);
	if (left < size)
		return needs_more(splitter, err);
	splitter->next += size;
	splitter->has_begun = true;
	return true;
}

static bool split_binary(struct copy_splitter *splitter, struct copy_field *fields, int room,
			 int *count, struct error *err)
{
	const char *at = splitter->next, *end = splitter->end;
	if (end - at < 2)
		return needs_more(splitter, err);
	int found = (int16_t)load_be16(at);
	at += 2;
	if (found == -1) {
		splitter->has_ended = true;
		return at == end || bad_format("received copy data after EOF marker", err);
	}
	if (found != room)
		return error_set(err, SQLSTATE_BAD_COPY_FILE_FORMAT,
				 "row field count is %d, expected %d", found, room);
	for (int i = 0; i < found; i++) {
		if (end - at < 4)
			return needs_more(splitter, err);
		int32_t length = (int32_t)load_be32(at);
		at += 4;
		if (length < -1)
			return bad_format("invalid field size", err);
		if (end - at < length)
			return needs_more(splitter, err);
		fields[i] =
			(struct copy_field){ at, (uint32_t)MAX(length, 0), .is_null = length < 0 };
		at += fields[i].length;
	}
	splitter->next = at;
	splitter->line++;
	*count = found;
	return true;
}

bool copy_split_row(struct copy_splitter *splitter, struct copy_field *fields, int room, int *count,
		    struct error *err)
{
	bool is_binary = splitter->format->kind == COPY_BINARY;
	*count = -1;
	if (is_binary && !splitter->has_begun && !read_binary_header(splitter, err))
		return false;
	if (splitter->has_ended || splitter->next == splitter->end ||
	    (is_binary && !splitter->has_begun))
		return true;
	return (is_binary ? split_binary : split_line)(splitter, fields, room, count, err);
}
