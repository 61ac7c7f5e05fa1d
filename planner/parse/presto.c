/* planner/parse/presto.c: finds Presto's syntax among the tokens.  PostgreSQL's is left alone. */
#include "planner/parse/presto.h"

#include "core/buffer.h"
#include "expr/string/identifier.h"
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

static bool is_name(struct token token)
{
	return token.kind == TOKEN_WORD || token.kind == TOKEN_QUOTED_NAME;
}

/* Reads a dotted name, and writes each part as a string literal that holds its spelling. */
static bool copy_name(struct reading *reading, struct buffer *sql)
{
	for (;;) {
		struct token part = reading->token;
		if (!is_name(part))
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

/* SHOW INDEX, then nothing, an index's name, or FROM and a table's. */
static bool translate_show_index(struct reading *reading, struct buffer *sql)
{
	bool names_table =
		accept(reading, "from") || accept(reading, "in") || accept(reading, "on");
	buffer_puts(sql, "SELECT * FROM system.metadata.indexes WHERE true");
	for (bool goes_on = names_table || !at_statement_end(reading); goes_on;) {
		const char *text = reading->text + reading->token.start;
		const char *next =
			arena_strndup(reading->arena, text, (size_t)reading->token.length);
		bool quoted;
		const char *part = is_name(reading->token)
					   ? take_identifier(reading->arena, &next, &quoted)
					   : NULL;
		if (!part)
			return false;
		advance(reading);
		goes_on = accept(reading, ".");
		buffer_puts(sql, " AND ");
		put_literal(sql, part, strlen(part));
		if (goes_on)
			buffer_puts(sql, " IN (catalog_name, schema_name, lower(schema_name), "
					 "catalog_name || '__' || lower(schema_name))");
		else
			buffer_puts(sql, names_table ? " IN (table_name, lower(table_name))"
						     : " = index_name");
	}
	return true;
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
	if (accept(reading, "index") || accept(reading, "indexes"))
		return translate_show_index(reading, sql);
	for (size_t i = 0; i < ARRAY_SIZE(listings); i++)
		if (accept(reading, listings[i].word))
			return translate_listing(reading, &listings[i], sql);
	return false;
}

static bool is_next(const struct reading *reading, const char *spelling)
{
	return token_is(reading->text, reading->token, spelling);
}

/* CREATE INDEX n USING kind ON t (c): PostgreSQL has the kind after the table. */
static void move_index_kind(struct reading reading, struct edit_list *edits)
{
	while (!at_statement_end(&reading) && !is_next(&reading, "on") &&
	       !is_next(&reading, "using"))
		advance(&reading);
	int start = reading.token.start;
	if (!accept(&reading, "using") || !is_name(reading.token))
		return;
	struct token kind = reading.token;
	while (!at_statement_end(&reading) && !is_next(&reading, "("))
		advance(&reading);
	LIST_PUSH(reading.arena, edits,
		  (struct edit){ start, kind.start + kind.length - start, " " });
	LIST_PUSH(reading.arena, edits,
		  (struct edit){ reading.token.start, 0,
				 arena_printf(reading.arena, " USING %.*s ", kind.length,
					      reading.text + kind.start) });
}

static void edit_index_statement(struct reading reading, struct edit_list *edits)
{
	struct reading verb = reading;
	advance(&reading);
	/* A table may be called index. */
	if (!accept(&reading, "index") || is_next(&reading, "set"))
		return;
	struct edit edit = { verb.token.start, verb.token.length, "REINDEX" };
	if (is_next(&verb, "update"))
		edit.text = "REINDEX (update)";
	if (is_next(&verb, "update") || is_next(&verb, "rebuild"))
		LIST_PUSH(reading.arena, edits, edit);
	else if (is_next(&verb, "create"))
		move_index_kind(reading, edits);
}

/* Reads up to the end of the statement. */
static void edit_statement(struct reading *reading, struct edit_list *edits)
{
	int start = reading->token.start;
	struct buffer sql = { 0 };
	edit_index_statement(*reading, edits);
	if (translate_statement(reading, &sql) && at_statement_end(reading))
		LIST_PUSH(reading->arena, edits,
			  (struct edit){ start, reading->end - start,
					 buffer_finish(&sql, reading->arena) });
	buffer_release(&sql);
	int edited = edits->count ? edits->items[edits->count - 1].start : -1;
	while (!at_statement_end(reading)) {
		start = reading->token.start;
		if (start < edited || !accept(reading, "try_cast"))
			advance(reading);
		else if (is_next(reading, "("))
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

/* The token at which PostgreSQL's grammar fails, and the one before it; NULL stands for any. */
static const struct {
	const char *before, *at;
	const char *hint;
} stumbles[] = {
	{ "`", NULL, "Put names in double quotes, not in backticks." },
	{ NULL, "`", "Put names in double quotes, not in backticks." },
	{ "?", NULL, "Write parameters as $1, $2 and so on." },
	{ NULL, "?", "Write parameters as $1, $2 and so on." },
	{ "top", NULL, "Write LIMIT n at the end of the query." },
	{ "as", "array", "Write an array's type as integer[]." },
	{ "as", "row", "A record's fields cannot be named in a cast; use jsonb_build_object." },
	{ "ignore", "nulls", "There is no IGNORE NULLS; filter the NULLs out in a subquery." },
	{ "from", "table",
	  "For a source's own SQL, write FROM native_query('catalog', 'SELECT ...')." },
	{ "show", "create", "DESCRIBE lists a table's columns, and pg_views has a view's text." },
	{ "stats", "for", "EXPLAIN shows the estimates." },
};

void presto_hint(const char *text, int length, struct error *err)
{
	struct reading reading = { NULL, text, length, token_next(text, length, 0) };
	struct reading before = reading;
	while (reading.token.kind != TOKEN_END && reading.token.start < err->location) {
		before = reading;
		advance(&reading);
	}
	for (size_t i = 0; i < ARRAY_SIZE(stumbles); i++)
		if ((!stumbles[i].before || is_next(&before, stumbles[i].before)) &&
		    (!stumbles[i].at || is_next(&reading, stumbles[i].at)))
			error_hint(err, "%s", stumbles[i].hint);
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
