/* gateway/session/copy.c: the options of COPY, and COPY ... TO STDOUT. */
#include "gateway/session/copy.h"

#include <strings.h>

#include "gateway/session/command.h"
#include "planner/token.h"

enum option {
	FORMAT,
	HEADER,
	FREEZE,
	ENCODING,
	DELIMITER,
	NULL_TEXT,
	QUOTE,
	ESCAPE,
	FORCE_QUOTE,
	FORCE_NULL,
	FORCE_NOT_NULL,
	OPTIONS
};

static const char *const option_names[OPTIONS] = {
	"format", "header", "freeze",	   "encoding",	 "delimiter",	   "null",
	"quote",  "escape", "force_quote", "force_null", "force_not_null",
};

struct given {
	const PgQuery__DefElem *nodes[OPTIONS];
	const char *texts[OPTIONS];
};

void copy_put_header(struct buffer *out, const struct copy_writer *writer,
		     const struct result_column_list *columns)
{
	for (int i = 0; i < columns->count; i++)
		copy_put_name(out, writer, columns->items[i].name, i + 1 == columns->count);
	if (!columns->count)
		buffer_putc(out, '\n');
}

static bool gather_options(struct arena *arena, const PgQuery__CopyStmt *node, struct given *out,
			   struct error *err)
{
	for (size_t i = 0; i < node->n_options; i++) {
		const PgQuery__DefElem *option = node->options[i]->def_elem;
		int which = 0;
		while (which < OPTIONS && strcmp(option_names[which], option->defname) != 0)
			which++;
		if (which == OPTIONS)
			return error_at(err, SQLSTATE_SYNTAX_ERROR, option->location,
					"option \"%s\" not recognized", option->defname);
		if (out->nodes[which])
			return error_at(err, SQLSTATE_SYNTAX_ERROR, option->location,
					"conflicting or redundant options");
		out->nodes[which] = option;
		out->texts[which] = node_text(arena, option->arg);
		if (which != HEADER && which != FREEZE &&
		    (which >= FORCE_QUOTE ? !option->arg : !out->texts[which]))
			return error_at(err, SQLSTATE_SYNTAX_ERROR, option->location,
					"%s requires a parameter", option->defname);
	}
	return true;
}

static bool read_kind(const struct given *given, struct copy_format *format, struct error *err)
{
	const char *name = given->texts[FORMAT] ? given->texts[FORMAT] : "text";
	if (strcmp(name, "csv") == 0)
		*format = (struct copy_format){ COPY_CSV, false, ',', '"', '"', "" };
	else if (strcmp(name, "text") == 0)
		*format = (struct copy_format){ COPY_TEXT, false, '\t', .null = "\\N" };
	else if (strcmp(name, "binary") == 0)
		*format = (struct copy_format){ COPY_BINARY };
	else
		return error_at(err, SQLSTATE_INVALID_PARAMETER_VALUE,
				given->nodes[FORMAT]->location, "COPY format \"%s\" not recognized",
				name);
	for (int which = DELIMITER; which < OPTIONS; which++) {
		if (given->nodes[which] && which >= QUOTE && format->kind != COPY_CSV)
			return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
					 "COPY %s available only in CSV mode", option_names[which]);
		if (given->nodes[which] && format->kind == COPY_BINARY)
			return error_set(err, SQLSTATE_SYNTAX_ERROR,
					 "cannot specify %s in BINARY mode", option_names[which]);
	}
	return true;
}

static bool read_character(const struct given *given, enum option which, char *out,
			   struct error *err)
{
	const char *text = given->texts[which];
	if (text && strlen(text) != 1)
		return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
				 "COPY %s must be a single one-byte character",
				 option_names[which]);
	if (text)
		*out = *text;
	return true;
}

/* What is written must read back as it was. */
static bool check_separators(const struct copy_format *format, struct error *err)
{
	const char *fault = NULL;
	bool csv = format->kind == COPY_CSV;
	if (strchr("\r\n", format->delimiter) || strpbrk(format->null, "\r\n"))
		fault = "COPY delimiter and null cannot use newline or carriage return";
	else if (!csv && strchr("\\.abcdefghijklmnopqrstuvwxyz0123456789", format->delimiter))
		fault = "COPY delimiter cannot be a backslash, a point, a digit or a small letter";
	else if (csv && format->delimiter == format->quote)
		fault = "COPY delimiter and quote must be different";
	else if (strchr(format->null, format->delimiter) ||
		 (csv && strchr(format->null, format->quote)))
		fault = "COPY delimiter and quote must not appear in the NULL specification";
	return !fault || error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "%s", fault);
}

static bool read_separators(const struct given *given, struct copy_format *format,
			    struct error *err)
{
	if (!read_character(given, DELIMITER, &format->delimiter, err) ||
	    !read_character(given, QUOTE, &format->quote, err))
		return false;
	format->escape = format->quote;
	if (given->texts[NULL_TEXT])
		format->null = given->texts[NULL_TEXT];
	return read_character(given, ESCAPE, &format->escape, err) && check_separators(format, err);
}

static bool read_forced(struct portal *portal, const struct given *given, enum option which,
			const struct string_list *columns, const bool **out, struct error *err)
{
	bool is_from = portal->request.node->copy_stmt->is_from;
	if (!given->nodes[which])
		return true;
	if (is_from == (which == FORCE_QUOTE))
		return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
				 "COPY %s only available using COPY %s", option_names[which],
				 is_from ? "TO" : "FROM");
	const PgQuery__Node *names = given->nodes[which]->arg;
	bool *forced = arena_alloc(&portal->arena, (size_t)columns->count);
	bool all = !NODE_IS(names, LIST);
	memset(forced, all, (size_t)columns->count);
	for (size_t i = 0; !all && i < names->list->n_items; i++) {
		const char *name = names->list->items[i]->string->sval;
		int column = 0;
		while (column < columns->count && strcmp(columns->items[column], name) != 0)
			column++;
		if (column == columns->count)
			return error_set(err, SQLSTATE_UNDEFINED_COLUMN,
					 "column \"%s\" does not exist", name);
		forced[column] = true;
	}
	*out = forced;
	return true;
}

static bool read_encoding(const struct portal *portal, const char *name,
			  const struct encoding **out, struct error *err)
{
	int64_t found = name ? encoding_find(name)
			     : settings_number(portal->settings, SETTING_CLIENT_ENCODING);
	if (found < 0)
		return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
				 "argument to option \"encoding\" must be a valid encoding name");
	*out = &encodings[found];
	return !name || !(*out)->charset || portal->request.node->copy_stmt->is_from ||
	       error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED, "COPY writes only UTF8");
}

static bool read_header(struct portal *portal, const struct given *given, struct copy_options *out,
			struct error *err)
{
	const char *text = given->texts[HEADER];
	out->matches_header = out->format.header =
		text && !strcasecmp(text, "match") && portal->request.node->copy_stmt->is_from;
	if (given->nodes[HEADER] && !out->matches_header &&
	    !option_boolean(&portal->arena, given->nodes[HEADER], &out->format.header, err))
		return false;
	return out->format.kind != COPY_BINARY || !out->format.header ||
	       error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
			 "cannot specify HEADER in BINARY mode");
}

bool copy_read_options(struct portal *portal, const struct string_list *names,
		       struct copy_options *out, struct error *err)
{
	struct copy_format *format = &out->format;
	struct given given = { 0 };
	if (!gather_options(&portal->arena, portal->request.node->copy_stmt, &given, err) ||
	    !read_kind(&given, format, err) ||
	    !read_encoding(portal, given.texts[ENCODING], &out->encoding, err) ||
	    !read_header(portal, &given, out, err))
		return false;
	return format->kind == COPY_BINARY ||
	       (read_separators(&given, format, err) &&
		read_forced(portal, &given, FORCE_QUOTE, names, &format->force_quote, err) &&
		read_forced(portal, &given, FORCE_NULL, names, &out->force_null, err) &&
		read_forced(portal, &given, FORCE_NOT_NULL, names, &out->force_not_null, err));
}

static struct token token_after(const struct statement *statement, struct token token)
{
	return token_next(statement->text, statement->start + statement->length,
			  token.start + token.length);
}

/* COPY table (columns) as a query, in the user's own spelling, since quotes change a match. */
static void write_table_query(struct buffer *out, const struct statement *statement,
			      const PgQuery__CopyStmt *node)
{
	const char *text = statement->text;
	struct token last =
		token_after(statement, (struct token){ .start = node->relation->location });
	struct token next = token_after(statement, last);
	while (text[next.start] == '.') {
		last = token_after(statement, next);
		next = token_after(statement, last);
	}
	buffer_puts(out, node->n_attlist ? "SELECT " : "SELECT *");
	for (size_t i = 0; i < 2 * node->n_attlist; i++) {
		next = token_after(statement, next);
		if (i + 1 < 2 * node->n_attlist)
			buffer_append(out, text + next.start, (size_t)next.length);
	}
	buffer_puts(out, " FROM ");
	buffer_append(out, text + node->relation->location,
		      (size_t)(last.start + last.length - node->relation->location));
}

static bool plan_table(struct portal *portal, const PgQuery__CopyStmt *node, struct error *err)
{
	struct buffer text = { 0 };
	write_table_query(&text, portal->request.statement, node);
	struct request query = { script_new(portal->session->gateway, text.data, text.length,
					    err) };
	buffer_release(&text);
	bool ok = query.script && portal_plan(portal, &query, err);
	script_drop(query.script);
	return ok;
}

static bool plan_source(struct portal *portal, const PgQuery__CopyStmt *node, struct error *err)
{
	if (node->relation)
		return plan_table(portal, node, err);
	if (!NODE_IS(node->query, SELECT_STMT))
		return refuse_statement(node->query, err);
	struct request query = portal->request;
	query.node = node->query;
	return portal_plan(portal, &query, err);
}

bool bind_copy(struct portal *portal, struct error *err)
{
	const PgQuery__CopyStmt *node = portal->request.node->copy_stmt;
	if (*node->filename || node->is_program) {
		error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED, "COPY writes only to STDOUT");
		return error_hint(err, "psql's \\copy writes a file on your own machine.");
	}
	struct copy_options *options = ARENA_NEW(&portal->arena, struct copy_options);
	struct string_list names = { 0 };
	if (!plan_source(portal, node, err))
		return false;
	LIST_EACH(column, &portal->query->columns)
		LIST_PUSH(&portal->arena, &names, column->name);
	if (!copy_read_options(portal, &names, options, err))
		return false;
	portal->shape.columns = portal->query->columns;
	portal->described = true;
	portal->binary = options->format.kind == COPY_BINARY;
	portal->copy = &options->format;
	return true;
}
