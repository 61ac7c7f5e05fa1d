/* planner/parse/presto.c: finds Presto's syntax among the tokens.  PostgreSQL's is left alone. */
#include "planner/parse/presto.h"

#include "core/buffer.h"
#include "planner/token.h"

struct reading {
	struct arena *arena;
	const char *text;
	int length;
	struct token token; /* the next one */
	int end;	    /* of the one before */
};

static const struct listing {
	const char *word;
	const char *filtered; /* the column that LIKE tests */
	bool takes_name;
} listings[] = {
	{ "catalogs", "Catalog", false }, { "schemas", "Schema", true },
	{ "tables", "Table", true },	  { "functions", "Function", false },
	{ "columns", "Column", true },
};

static void advance(struct reading *reading)
{
	reading->end = reading->token.start + reading->token.length;
	reading->token = token_next(reading->text, reading->length, reading->end);
}

static bool accept(struct reading *reading, const char *spelling)
{
	if (!token_is(reading->text, reading->token, spelling))
		return false;
	advance(reading);
	return true;
}

static bool at_statement_end(const struct reading *reading)
{
	return reading->token.kind == TOKEN_END || token_is(reading->text, reading->token, ";");
}

/* Reads a dotted name, and writes each part as a string literal that holds its spelling. */
static bool copy_name(struct reading *reading, struct buffer *sql)
{
	for (;;) {
		struct token part = reading->token;
		if (part.kind != TOKEN_WORD && part.kind != TOKEN_QUOTED_NAME)
			return false;
		buffer_put_quoted(sql, '\'', reading->text + part.start, (size_t)part.length);
		advance(reading);
		if (!accept(reading, "."))
			return true;
		buffer_putc(sql, ',');
	}
}

static bool copy_string(struct reading *reading, const char *before, struct buffer *sql)
{
	if (reading->token.kind != TOKEN_STRING)
		return false;
	buffer_puts(sql, before);
	buffer_append(sql, reading->text + reading->token.start, (size_t)reading->token.length);
	advance(reading);
	return true;
}

static bool translate_listing(struct reading *reading, const struct listing *listing,
			      struct buffer *sql)
{
	buffer_printf(sql, "SELECT * FROM show_%s(", listing->word);
	if (listing->takes_name && (accept(reading, "from") || accept(reading, "in")) &&
	    !copy_name(reading, sql))
		return false;
	buffer_putc(sql, ')');
	if (!accept(reading, "like"))
		return true;
	buffer_printf(sql, " WHERE \"%s\"", listing->filtered);
	return copy_string(reading, " LIKE ", sql) &&
	       (!accept(reading, "escape") || copy_string(reading, " ESCAPE ", sql));
}

static bool translate_statement(struct reading *reading, struct buffer *sql)
{
	if (accept(reading, "use")) {
		buffer_puts(sql, "SET \"" USE_SETTING "\" = ");
		return copy_name(reading, sql);
	}
	if (accept(reading, "describe") || accept(reading, "desc")) {
		buffer_puts(sql, "SELECT * FROM show_columns(");
		bool named = copy_name(reading, sql);
		buffer_putc(sql, ')');
		return named;
	}
	if (!accept(reading, "show"))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(listings); i++)
		if (accept(reading, listings[i].word))
			return translate_listing(reading, &listings[i], sql);
	return false;
}

/* Reads up to the end of the statement. */
static void edit_statement(struct reading *reading, struct edit_list *edits)
{
	int start = reading->token.start;
	struct buffer sql = { 0 };
	if (translate_statement(reading, &sql) && at_statement_end(reading))
		LIST_PUSH(reading->arena, edits,
			  (struct edit){ start, reading->end - start,
					 buffer_finish(&sql, reading->arena) });
	buffer_release(&sql);
	while (!at_statement_end(reading)) {
		start = reading->token.start;
		if (!accept(reading, "try_cast"))
			advance(reading);
		else if (token_is(reading->text, reading->token, "("))
			LIST_PUSH(reading->arena, edits,
				  (struct edit){ start, (int)strlen("try_"), " " });
	}
}

struct edit_list presto_edits(struct arena *arena, const char *text, int length)
{
	struct reading reading = { arena, text, length };
	struct edit_list edits = { 0 };
	do {
		advance(&reading);
		edit_statement(&reading, &edits);
	} while (reading.token.kind != TOKEN_END);
	return edits;
}

bool presto_add_alias(struct arena *arena, const char *text, int length, int location,
		      struct edit_list *edits)
{
	struct reading reading = { arena, text, length, token_next(text, length, location) };
	if (!accept(&reading, "("))
		return false;
	for (int depth = 1; depth; advance(&reading)) {
		if (reading.token.kind == TOKEN_END)
			return false;
		depth += token_is(text, reading.token, "(") - token_is(text, reading.token, ")");
	}
	struct edit edit = { reading.end, 0,
			     arena_printf(arena, " unnamed_subquery_%d ", edits->count + 1) };
	LIST_PUSH(arena, edits, edit);
	int place = edits->count - 1;
	for (; place > 0 && edits->items[place - 1].start > edit.start; place--)
		edits->items[place] = edits->items[place - 1];
	edits->items[place] = edit;
	return true;
}
