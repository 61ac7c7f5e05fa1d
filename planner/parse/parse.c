/* planner/parse/parse.c: checks the text, edits Presto's syntax out of it and runs libpg_query. */
#include "planner/parse.h"

#include <pg_query.h>

#include "core/buffer.h"
#include "core/text.h"
#include "planner/parse/depth.h"
#include "planner/parse/presto.h"
#include "planner/parse/tree.h"

/* Each subquery that lacks an alias costs one more parse; this bounds the bytes read in all. */
#define REPARSE_MAX_BYTES (4 * STATEMENT_MAX_BYTES)

struct parser {
	struct arena *arena;
	const char *text;
	int length;
	struct edit_list edits;
	struct int_list edited_starts; /* where each edit begins in the edited text */
};

static const char *edited_text(struct parser *parser)
{
	struct buffer sql = { 0 };
	int from = 0;
	parser->edited_starts.count = 0;
	LIST_EACH(edit, &parser->edits) {
		buffer_append(&sql, parser->text + from, (size_t)(edit->start - from));
		LIST_PUSH(parser->arena, &parser->edited_starts, (int)sql.length);
		buffer_puts(&sql, edit->text);
		from = edit->start + edit->length;
	}
	buffer_append(&sql, parser->text + from, (size_t)(parser->length - from));
	return buffer_finish(&sql, parser->arena);
}

/* Moves a location from the edited text to the user's.  One within an edit goes to its start. */
static void restore_location(int32_t *location, void *context)
{
	const struct parser *parser = context;
	int low = 0;
	for (int high = parser->edits.count; low < high;) {
		int middle = (low + high) / 2;
		if (parser->edited_starts.items[middle] <= *location)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return;
	const struct edit *edit = &parser->edits.items[low - 1];
	int past = *location - parser->edited_starts.items[low - 1] - (int)strlen(edit->text);
	*location = past < 0 ? edit->start : edit->start + edit->length + past;
}

/* libpg_query drops the SQLSTATE, and nearly all of the grammar's errors are syntax errors. */
static void report(struct parser *parser, const char *sql, const PgQueryError *error,
		   struct error *err)
{
	int32_t location = -1;
	if (error->cursorpos > 0)
		location = (int32_t)utf8_skip(sql, strlen(sql), (size_t)error->cursorpos - 1);
	restore_location(&location, parser);
	const char *sqlstate = SQLSTATE_SYNTAX_ERROR;
	if (!strncmp(error->message, "frame ", strlen("frame ")))
		sqlstate = SQLSTATE_WINDOWING_ERROR;
	else if (strstr(error->message, "precision for type float must"))
		sqlstate = SQLSTATE_INVALID_PARAMETER_VALUE;
	error_at(err, sqlstate, location, "%s", error->message);
}

static void *allocate(void *arena, size_t size)
{
	return arena_alloc(arena, size);
}

static void keep(void *arena, void *block)
{
}

static PgQuery__ParseResult *parse_edited(struct parser *parser, struct error *err)
{
	const char *sql = edited_text(parser);
	PgQueryProtobufParseResult result = pg_query_parse_protobuf(sql);
	PgQuery__ParseResult *tree = NULL;
	if (result.error) {
		report(parser, sql, result.error, err);
	} else {
		ProtobufCAllocator allocator = { allocate, keep, parser->arena };
		tree = pg_query__parse_result__unpack(&allocator, result.parse_tree.len,
						      (const uint8_t *)result.parse_tree.data);
		if (!tree)
			error_set(err, SQLSTATE_INTERNAL_ERROR, "could not read the syntax tree");
	}
	pg_query_free_protobuf_parse_result(result);
	return tree;
}

static PgQuery__ParseResult *parse_adding_aliases(struct parser *parser, struct error *err)
{
	for (size_t read = 0;; read += (size_t)parser->length) {
		PgQuery__ParseResult *tree = parse_edited(parser, err);
		if (tree || read > REPARSE_MAX_BYTES || err->location < 0 ||
		    !strstr(err->message, " in FROM must have an alias") ||
		    !presto_add_alias(parser->arena, parser->text, parser->length, err->location,
				      &parser->edits))
			return tree;
	}
}

static struct statement statement_of(struct parser *parser, const PgQuery__RawStmt *raw)
{
	int32_t start = raw->stmt_location;
	int32_t end = start + raw->stmt_len;
	restore_location(&start, parser);
	restore_location(&end, parser);
	if (!raw->stmt_len)
		end = parser->length;
	if (parser->edits.count)
		tree_each_location(&raw->stmt->base, restore_location, parser);
	return (struct statement){ parser->text, start, end - start, raw->stmt };
}

bool parse_sql(struct arena *arena, const char *text, size_t length, struct statement_list *out,
	       struct error *err)
{
	if (length > STATEMENT_MAX_BYTES) {
		error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
			  "statement of %zu bytes is longer than the limit of %zu MiB", length,
			  STATEMENT_MAX_BYTES >> 20);
		return error_hint(err, "Pass a long list of values as an array parameter.");
	}
	if (!utf8_is_valid(text, length))
		return error_set(err, SQLSTATE_CHARACTER_NOT_IN_REPERTOIRE,
				 "invalid byte sequence for encoding \"UTF8\"");
	struct parser parser = { arena, text, (int)length };
	if (!depth_check(arena, text, parser.length, err))
		return false;
	parser.edits = presto_edits(arena, text, parser.length);
	const PgQuery__ParseResult *tree = parse_adding_aliases(&parser, err);
	if (!tree) {
		presto_hint(text, parser.length, err);
		return false;
	}
	*out = (struct statement_list){ 0 };
	for (size_t i = 0; i < tree->n_stmts; i++)
		LIST_PUSH(arena, out, statement_of(&parser, tree->stmts[i]));
	return true;
}
