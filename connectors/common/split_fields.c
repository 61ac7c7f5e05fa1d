/* connectors/common/split_fields.c: reads the declarations, and finds where to cut. */
#include "connectors/common/split_fields.h"

#include <inttypes.h>
#include <stdlib.h>

#include "connectors/common/reader.h"
#include "connectors/http/sql.h"
#include "expr/json/scan.h"
#include "pushdown/dialect.h"

#define DEFAULT_COUNT 4

struct bounds {
	bool known;
	int64_t low, high;
};

struct split_field {
	const char *schema; /* NULL for any */
	const char *table, *column;
	int count;
	struct bounds bounds; /* they only decide how even the ranges are */
	const struct split_field *next;
};

/* It may be written as a string.  False if there is none. */
static bool read_number(struct arena *arena, struct json entry, const char *name, int64_t *out)
{
	const char *text = reply_member_text(arena, entry, name);
	char *rest;
	if (!text || !*text)
		return false;
	*out = strtoll(text, &rest, 10);
	return !*rest;
}

static bool add_field(struct sql_source *source, struct json entry)
{
	struct arena *arena = &source->arena;
	struct split_field *field = ARENA_NEW(arena, struct split_field);
	int64_t count = DEFAULT_COUNT;
	read_number(arena, entry, "splitCount", &count);
	field->schema = reply_member_text(arena, entry, "schemaName");
	field->table = reply_member_text(arena, entry, "tableName");
	field->column = reply_member_text(arena, entry, "splitField");
	field->count = (int)MAX(1, MIN(count, MAX_LINKS));
	field->bounds.known = read_number(arena, entry, "fieldMinValue", &field->bounds.low) &&
			      read_number(arena, entry, "fieldMaxValue", &field->bounds.high);
	field->next = source->split_fields;
	source->split_fields = field;
	source->base.max_cursors = MAX(source->base.max_cursors, field->count);
	/* A dollar sign would be taken for a part of the condition's template. */
	return field->table && field->column && !strchr(field->column, '$') && count > 0;
}

bool split_fields_read(struct sql_source *source, const struct properties *properties,
		       struct error *err)
{
	const char *text = properties_text(properties, SPLIT_FIELDS_KEY);
	if (!text || !properties_bool(properties, SPLIT_ENABLED_KEY))
		return true;
	size_t length = strlen(text);
	bool ok = *text == '[' && json_validate(text, length, err);
	struct json_cursor entries = { { text,
					 (uint32_t)(ok ? strrchr(text, ']') + 1 - text : 0) } };
	for (struct json entry; ok && reply_next(&entries, &entry);)
		ok = add_field(source, entry);
	if (ok)
		return true;
	properties_error(properties, SPLIT_FIELDS_KEY, err, SPLIT_FIELDS_KEY " is invalid");
	return error_hint(err, "Write [{\"schemaName\": \"sales\", \"tableName\": \"orders\", "
			       "\"splitField\": \"id\", \"splitCount\": 4}].");
}

static const struct split_field *find_field(const struct split_field *field,
					    const struct table *table)
{
	while (field && (strcasecmp(field->table, table->name) != 0 ||
			 (field->schema && strcasecmp(field->schema, table->schema) != 0)))
		field = field->next;
	return field;
}

static const struct table_column *find_column(const struct split_field *field,
					      const struct table *table, struct error *err)
{
	LIST_EACH(column, &table->columns)
		if (!strcasecmp(column->name, field->column) && type_is_integer(column->type))
			return column;
	error_set(err, SQLSTATE_UNDEFINED_COLUMN, "table \"%s\" has no integer column \"%s\"",
		  table->name, field->column);
	error_hint(err, "Check " SPLIT_FIELDS_KEY " in the catalog file.");
	return NULL;
}

/* Through a cursor, so that the statement's cancel and time-out reach it. */
static bool ask_bounds(struct reader *reader, struct arena *arena, const struct table *table,
		       const struct table_column *column, struct bounds *out, struct error *err)
{
	static const struct expr_env defaults;
	char quote = sql_source_of(reader->source)->dialect->quote;
	const char *name = sql_quote_name(arena, quote, column->name);
	const char *from = sql_table_name(arena, quote, table);
	const char *sql = arena_printf(arena, "SELECT min(%s), max(%s) FROM %s", name, name, from);
	struct column bound = { .type = column->type, .name = column->name };
	struct sql_query query = { .statement = { .text = sql, .length = strlen(sql) },
				   .env = &defaults,
				   .comment = "" };
	query.statement.raw_traits = ARENA_ARRAY(arena, unsigned, 2);
	LIST_PUSH(arena, &query.columns, &bound);
	LIST_PUSH(arena, &query.columns, &bound);
	struct sql_scan scan = { .base = { .reader = reader, .split_count = 1 },
				 .queries = &query };
	struct cursor *cursor = sql_cursor_open(&scan.base, 0, err);
	if (!cursor)
		return false;
	struct batch batch;
	bool ok;
	while ((ok = sql_cursor_next(cursor, arena, &batch, err)) && batch.count) {
		struct value low = vector_get(&batch.columns[0], 0);
		*out = (struct bounds){ !low.null, low.integer,
					vector_get(&batch.columns[1], 0).integer };
	}
	sql_cursor_close(cursor);
	return ok;
}

/* The first range and the last have no end, and the first has the NULLs. */
static void add_ranges(struct arena *arena, const char *name, struct bounds bounds, int count,
		       struct string_list *out)
{
	int128 width = (int128)bounds.high - bounds.low;
	const char *from = NULL;
	for (int i = 1; i < count; i++) {
		int64_t cut = (int64_t)(bounds.low + width * i / count);
		const char *to = arena_printf(arena, "$1.%s <= %" PRId64, name, cut);
		LIST_PUSH(arena, out,
			  from ? arena_printf(arena, "%s AND %s", from, to)
			       : arena_printf(arena, "(%s OR $1.%s IS NULL)", to, name));
		from = arena_printf(arena, "$1.%s > %" PRId64, name, cut);
	}
	LIST_PUSH(arena, out, from);
}

bool split_fields_cut(struct reader *reader, struct arena *arena, const struct table *table,
		      int most, struct string_list *out, struct error *err)
{
	const struct sql_source *source = sql_source_of(reader->source);
	const struct split_field *field = find_field(source->split_fields, table);
	if (!field || MIN(most, field->count) < 2)
		return true;
	const struct table_column *column = find_column(field, table, err);
	struct bounds bounds = field->bounds;
	if (!column || (!bounds.known && !ask_bounds(reader, arena, table, column, &bounds, err)))
		return false;
	if (bounds.known && bounds.low < bounds.high)
		add_ranges(arena, sql_quote_name(arena, source->dialect->quote, column->name),
			   bounds, MIN(most, field->count), out);
	return true;
}
