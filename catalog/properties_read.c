/* catalog/properties_read.c: the syntax of a properties file.  No error repeats a value. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unicode/utf16.h>
#include <unicode/utf8.h>

#include "catalog/properties.h"
#include "core/buffer.h"
#include "core/text.h"

#define MAX_FILE_SIZE (1 << 20)
#define BLANKS " \t\f"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct parser {
	struct arena *arena;
	struct properties *properties;
	const char *next;
	int line;
	struct buffer word;
};

static char *read_file(struct arena *arena, const char *path, struct error *err)
{
	FILE *file = fopen(path, "re");
	if (!file) {
		error_set(err, SQLSTATE_CONFIG_FILE_ERROR, "%s: could not open the file: %m", path);
		return NULL;
	}
	struct buffer contents = { 0 };
	char chunk[4096];
	size_t size;
	while (contents.length <= MAX_FILE_SIZE && (size = fread(chunk, 1, sizeof(chunk), file)))
		buffer_append(&contents, chunk, size);
	const char *fault = ferror(file) ? strerror(errno) : NULL;
	fclose(file);

	size = contents.length;
	char *text = buffer_finish(&contents, arena);
	if (size > MAX_FILE_SIZE)
		fault = "the file is larger than 1 MB";
	else if (!utf8_is_valid(text, size))
		fault = "the file is not UTF-8 text";
	if (fault)
		error_set(err, SQLSTATE_CONFIG_FILE_ERROR, "%s: %s", path, fault);
	return fault ? NULL : text;
}

static bool at_line_end(const struct parser *parser)
{
	return !*parser->next || *parser->next == '\n' || *parser->next == '\r';
}

static void skip_blanks(struct parser *parser)
{
	parser->next += strspn(parser->next, BLANKS);
}

static void next_line(struct parser *parser)
{
	parser->next += strcspn(parser->next, "\r\n");
	parser->next += *parser->next == '\r';
	parser->next += *parser->next == '\n';
	parser->line++;
	skip_blanks(parser);
}

/* Takes one \uXXXX, or gives 0. */
static uint32_t read_code_unit(struct parser *parser)
{
	char digits[5] = "";
	if (strncmp(parser->next, "\\u", 2) != 0 ||
	    strspn(parser->next + 2, "0123456789abcdefABCDEF") < 4)
		return 0;
	memcpy(digits, parser->next + 2, 4);
	parser->next += 6;
	return (uint32_t)strtoul(digits, NULL, 16);
}

static bool read_unicode_escape(struct parser *parser, struct error *err)
{
	uint32_t code = read_code_unit(parser);
	if (U16_IS_LEAD(code)) {
		uint32_t trail = read_code_unit(parser);
		code = U16_IS_TRAIL(trail) ? (uint32_t)U16_GET_SUPPLEMENTARY(code, trail) : 0;
	}
	if (!code || U_IS_SURROGATE(code)) {
		error_set(err, SQLSTATE_CONFIG_FILE_ERROR, "invalid \\u escape");
		return error_hint(err, "Write a backslash as \\\\.");
	}
	char bytes[U8_MAX_LENGTH];
	size_t length = 0;
	U8_APPEND_UNSAFE(bytes, length, code);
	buffer_append(&parser->word, bytes, length);
	return true;
}

static bool read_escape(struct parser *parser, struct error *err)
{
	static const char letters[] = "tnrf", meanings[] = "\t\n\r\f";
	if (parser->next[1] == 'u')
		return read_unicode_escape(parser, err);
	parser->next++;
	if (at_line_end(parser)) {
		next_line(parser);
		return true;
	}
	const char *letter = strchr(letters, *parser->next);
	buffer_append(&parser->word, letter ? &meanings[letter - letters] : parser->next, 1);
	parser->next++;
	return true;
}

/* Replaces ${ENV:NAME}.  What does not look like ${provider:key} is plain text. */
static bool read_reference(struct parser *parser, struct error *err)
{
	const char *inside = parser->next + 2;
	size_t length = strcspn(inside, "}\r\n");
	if (inside[length] != '}' || !memchr(inside, ':', length)) {
		buffer_putc(&parser->word, *parser->next++);
		return true;
	}
	if (strncasecmp(inside, "ENV:", 4) != 0) {
		error_set(err, SQLSTATE_CONFIG_FILE_ERROR, "this kind of ${...} is not supported");
		return error_hint(err, "Put the value in the environment and write ${ENV:NAME}.");
	}
	const char *name = arena_strndup(parser->arena, inside + 4, length - 4);
	const char *value = getenv(name);
	if (!value) {
		error_set(err, SQLSTATE_CONFIG_FILE_ERROR, "environment variable %s is not set",
			  name);
		return error_hint(err, "Export it before ferryql starts; a running server does not "
				       "see later changes. Or write the value in the file.");
	}
	buffer_puts(&parser->word, value);
	parser->next = inside + length + 1;
	return true;
}

/* Reads up to one of `stops` or the end of the line, and drops blanks at the end. */
static const char *read_word(struct parser *parser, const char *stops, struct error *err)
{
	size_t kept = parser->word.length = 0;
	while (!at_line_end(parser) && !strchr(stops, *parser->next)) {
		bool ok = true, blank = strchr(BLANKS, *parser->next);
		if (*parser->next == '\\')
			ok = read_escape(parser, err);
		else if (!strncmp(parser->next, "${", 2))
			ok = read_reference(parser, err);
		else
			buffer_putc(&parser->word, *parser->next++);
		if (!ok)
			return NULL;
		if (!blank)
			kept = parser->word.length;
	}
	return arena_strndup(parser->arena, buffer_string(&parser->word), kept);
}

static bool read_entry(struct parser *parser, struct error *err)
{
	const char *text = parser->properties->text;
	struct property entry = { .line = parser->line, .start = (int)(parser->next - text) };
	entry.key = read_word(parser, "=:" BLANKS, err);
	if (!entry.key)
		return false;
	skip_blanks(parser);
	if (at_line_end(parser) || !*entry.key)
		return error_set(err, SQLSTATE_CONFIG_FILE_ERROR, "the line is not key=value");
	parser->next += *parser->next == '=' || *parser->next == ':';
	skip_blanks(parser);
	entry.value_start = (int)(parser->next - text);
	entry.value = read_word(parser, "", err);
	entry.end = (int)(parser->next - text);
	if (entry.value)
		LIST_PUSH(parser->arena, &parser->properties->entries, entry);
	return entry.value;
}

struct properties *properties_read(struct arena *arena, const char *path, struct error *err)
{
	const char *text = read_file(arena, path, err);
	return text ? properties_parse(arena, path, text, err) : NULL;
}

struct properties *properties_parse(struct arena *arena, const char *path, const char *text,
				    struct error *err)
{
	struct parser parser = { .arena = arena, .next = text, .line = 1 };
	parser.properties = ARENA_NEW(arena, struct properties);
	parser.properties->text = text;
	parser.properties->path = arena_strdup(arena, path);
	if (!strncmp(parser.next, BYTE_ORDER_MARK, 3))
		parser.next += 3;

	for (skip_blanks(&parser); *parser.next; next_line(&parser)) {
		if (at_line_end(&parser) || strchr("#!", *parser.next) || read_entry(&parser, err))
			continue;
		error_prefix(err, "%s:%d", path, parser.line);
		parser.properties = NULL;
		break;
	}
	buffer_release(&parser.word);
	return parser.properties;
}
