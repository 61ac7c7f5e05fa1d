/* connectors/common/text.c: the pieces of SQL that drivers put together themselves. */
#include "catalog/tag.h"
#include "connectors/common/driver.h"

const char *sql_quote_name(struct arena *arena, char quote, const char *name)
{
	struct buffer quoted = { 0 };
	buffer_put_quoted(&quoted, quote, name, strlen(name));
	return buffer_finish(&quoted, arena);
}

const char *sql_table_name(struct arena *arena, char quote, const struct table *table)
{
	if (table->native)
		return table->native;
	return arena_printf(arena, "%s.%s", sql_quote_name(arena, quote, table->schema),
			    sql_quote_name(arena, quote, table->name));
}

/* The part of the tag that changes from run to run would keep a statement from staying prepared. */
const char *sql_tag_comment(struct arena *arena, const char *tag, bool is_reused)
{
	if (!tag)
		return "";
	size_t length = is_reused ? tag_lasting_length(tag) : strlen(tag);
	char *comment = arena_alloc(arena, length + sizeof("/*  */ "));
	stpcpy(mempcpy(stpcpy(comment, "/* "), tag, length), " */ ");
	return comment;
}

const char *sql_tagged_text(struct arena *arena, const struct sql_query *query)
{
	char *text = arena_alloc(arena, strlen(query->comment) + query->statement.length + 1);
	stpcpy(stpcpy(text, query->comment), query->statement.text);
	return text;
}
