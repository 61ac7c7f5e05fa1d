/* gateway/session/script.c: keeps and parses a user's text. */
#include "gateway/session/script.h"

#include <errno.h>

#include "expr/string/strings.h"

/* Parsing a text of this size leaves enough freed memory to be worth handing back. */
#define LONG_TEXT_BYTES 16384

bool script_check_length(size_t length, struct error *err)
{
	if (length <= STATEMENT_MAX_BYTES)
		return true;
	error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
		  "statement is too long: the limit is %zu MiB", STATEMENT_MAX_BYTES >> 20);
	return error_hint(err, "Put long lists of values in a table, and join it.");
}

bool script_read_file(FILE *file, struct buffer *text, struct error *err)
{
	char block[65536];
	size_t length;
	while ((length = fread(block, 1, sizeof(block), file))) {
		bool marked = !text->length && length >= 3 && !memcmp(block, BYTE_ORDER_MARK, 3);
		size_t skip = marked ? 3 : 0;
		buffer_append(text, block + skip, length - skip);
		if (!script_check_length(text->length, err))
			return false;
	}
	if (ferror(file))
		return error_set(err, SQLSTATE_IO_ERROR, "could not read the SQL: %m");
	return buffer_check(text, err);
}

char *script_read_path(struct arena *arena, const char *path, struct error *err)
{
	struct buffer contents = { 0 };
	FILE *file = fopen(path, "re");
	bool ok = file ? script_read_file(file, &contents, err)
		       : errno == ENOENT || error_set(err, SQLSTATE_IO_ERROR, "%m");
	if (file)
		fclose(file);
	ok = ok && utf8_check((struct span){ buffer_string(&contents), contents.length }, err);
	char *text = buffer_finish(&contents, arena);
	return ok || error_prefix(err, "%s", path) ? text : NULL;
}

size_t script_error_position(const char *text, const struct error *err)
{
	return utf8_length(text, strnlen(text, (size_t)err->location)) + 1;
}

struct script *script_new(struct gateway *gateway, const char *text, size_t length,
			  struct error *err)
{
	if (!script_check_length(length, err) || !utf8_check((struct span){ text, length }, err))
		return NULL;
	struct script *script = budget_alloc(&gateway->budget, sizeof(*script) + length + 1, err);
	if (!script)
		return NULL;
	*script = (struct script){ .gateway = gateway, .references = 1, .length = length };
	budget_init(&script->budget, &gateway->budget, 0);
	arena_init(&script->arena, &script->budget);
	memcpy(script->text, text, length);
	script->text[length] = '\0';
	return script;
}

bool script_parse(struct script *script, struct error *err)
{
	if (!script->parsed)
		script->parsed = parse_sql(&script->arena, script->text, script->length,
					   &script->statements, err);
	return script->parsed;
}

struct script *script_hold(struct script *script)
{
	script->references++;
	return script;
}

void script_drop(struct script *script)
{
	if (!script || --script->references)
		return;
	if (script->length > LONG_TEXT_BYTES)
		atomic_store(&script->gateway->needs_trim, true);
	arena_release(&script->arena);
	budget_free(&script->gateway->budget, script, sizeof(*script) + script->length + 1);
}

bool request_parse(struct request *request, struct error *err)
{
	if (request->statement)
		return true;
	if (!script_parse(request->script, err))
		return false;
	const struct statement_list *statements = &request->script->statements;
	if (statements->count > 1)
		return error_set(err, SQLSTATE_SYNTAX_ERROR,
				 "cannot insert multiple commands into a prepared statement");
	if (statements->count) {
		request->statement = statements->items;
		request->node = request->statement->node;
	}
	return true;
}
