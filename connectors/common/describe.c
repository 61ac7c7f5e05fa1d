/* connectors/common/describe.c: turns what an SQL source says of itself into table definitions. */
#include "connectors/common/describe.h"

#include <ctype.h>
#include <stdlib.h>

/* Takes the sorted rows one by one. */
struct builder {
	const struct sql_driver *driver;
	struct arena *arena;
	struct table_list *tables;
	struct table *table;
	struct table_index index;
	bool index_ended; /* by a key that is no plain column */
};

double row_number(const char *value, double if_null)
{
	return value ? strtod(value, NULL) : if_null;
}

const char **row_add(struct arena *arena, struct text_rows *rows, const char *schema,
		     const char *table, enum part part, const char *name, int position)
{
	const char **row = ARENA_ARRAY(arena, const char *, ROW_WIDTH);
	row[ROW_SCHEMA] = schema;
	row[ROW_TABLE] = table;
	row[ROW_PART] = arena_printf(arena, "%d", part);
	row[ROW_NAME] = name;
	row[ROW_POSITION] = arena_printf(arena, "%d", position);
	LIST_PUSH(arena, rows, row);
	return row;
}

static enum part part_of(const char *const *row)
{
	return (enum part)(*row[ROW_PART] - '0');
}

static int compare_rows(const void *left, const void *right)
{
	const char *const *a = *(const char *const *const *)left;
	const char *const *b = *(const char *const *const *)right;
	for (int i = ROW_SCHEMA; i <= (part_of(a) == PART_KEY ? ROW_NAME : ROW_PART); i++) {
		int order = strcmp(a[i], b[i]);
		if (order)
			return order;
	}
	return (int)(strtol(a[ROW_POSITION], NULL, 10) - strtol(b[ROW_POSITION], NULL, 10));
}

static const char *keep(struct builder *builder, const char *text)
{
	return text && *text ? arena_strdup(builder->arena, text) : NULL;
}

static void end_index(struct builder *builder)
{
	if (builder->index.columns.count)
		LIST_PUSH(builder->arena, &builder->table->indexes, builder->index);
	builder->index = (struct table_index){ 0 };
	builder->index_ended = false;
}

static void add_table(struct builder *builder, const char *const *row)
{
	end_index(builder);
	struct table *table = builder->table = ARENA_NEW(builder->arena, struct table);
	table->schema = arena_strdup(builder->arena, row[ROW_SCHEMA]);
	table->name = arena_strdup(builder->arena, row[ROW_TABLE]);
	table->kind = row_flag(row[TABLE_ROW_IS_VIEW]) ? TABLE_VIEW : TABLE_PLAIN;
	table->comment = keep(builder, row[TABLE_ROW_COMMENT]);
	table->statistics.rows = row_number(row[TABLE_ROW_ROWS], -1);
	table->statistics.bytes = row_number(row[TABLE_ROW_BYTES], 0);
	table->traits = (unsigned)row_number(row[TABLE_ROW_TRAITS], 0);
	if (builder->driver->inspect)
		table->native = keep(builder, row[TABLE_ROW_SQL_NAME]);
	LIST_PUSH(builder->arena, builder->tables, table);
}

static void add_column(struct builder *builder, const char *const *row)
{
	struct table_column column = {
		.name = arena_strdup(builder->arena, row[ROW_NAME]),
		.not_null =
			row_flag(row[COLUMN_ROW_NOT_NULL]) && builder->table->kind != TABLE_VIEW,
		.comment = keep(builder, row[COLUMN_ROW_COMMENT]),
		.native_type = arena_strdup(builder->arena, row[COLUMN_ROW_TYPE]),
		.native = keep(builder, row[COLUMN_ROW_COLLATION]),
	};
	builder->driver->map_column(&column, row);
	LIST_PUSH(builder->arena, &builder->table->columns, column);
}

/*
 * Whether values that differ to the source may be equal once they are read: two spellings of a
 * date, two codes for one character, an enum's empty label and its mark of an error, or SQLite's
 * text and blob of the same bytes.
 */
static bool may_read_alike(const struct table_column *column)
{
	unsigned loose = column->type.id == TYPE_BYTEA ? COLUMN_LOOSE : 0;
	return column->traits &
	       (COLUMN_READ_ONLY | COLUMN_OPAQUE | COLUMN_OTHER_CHARSET | COLUMN_CAST | loose);
}

static void add_key(struct builder *builder, const char *const *row)
{
	struct table_index *index = &builder->index;
	if (!index->name || strcmp(index->name, row[ROW_NAME]) != 0) {
		end_index(builder);
		index->name = arena_strdup(builder->arena, row[ROW_NAME]);
		index->unique = row_flag(row[KEY_ROW_UNIQUE]);
		index->primary = row_flag(row[KEY_ROW_PRIMARY]);
		index->clustered = row_flag(row[KEY_ROW_CLUSTERED]);
	}
	const char *name = row[KEY_ROW_COLUMN];
	int position = name ? table_find_column(builder->table, name) : -1;
	builder->index_ended |= position < 0;
	if (builder->index_ended) {
		index->unique = index->primary = false;
		return;
	}
	LIST_PUSH(builder->arena, &index->columns, position);
	if (may_read_alike(&builder->table->columns.items[position]))
		index->unique = false;
}

/* A NULL schema or name matches any. */
static bool row_is_of(const char *const *row, const char *schema, const char *name)
{
	return (!schema || !strcmp(row[ROW_SCHEMA], schema)) &&
	       (!name || !strcmp(row[ROW_TABLE], name));
}

static void add_row(struct builder *builder, const char *const *row)
{
	if (part_of(row) == PART_TABLE)
		add_table(builder, row);
	else if (builder->table && row_is_of(row, builder->table->schema, builder->table->name))
		(part_of(row) == PART_COLUMN ? add_column : add_key)(builder, row);
}

struct inquiry {
	struct sql_source *source;
	struct arena *arena;
	struct inspection wanted;
	struct text_rows *answer;
};

static bool inspect(struct connection *connection, void *context, struct error *err)
{
	struct inquiry *inquiry = context;
	*inquiry->answer = (struct text_rows){ 0 };
	inquiry->wanted.deadline = clock_now() + inquiry->source->metadata_time;
	return inquiry->source->driver->inspect(connection, inquiry->arena, &inquiry->wanted,
						inquiry->answer, err);
}

static bool read_rows(struct sql_source *source, struct arena *arena, struct inspection wanted,
		      struct text_rows *out, struct error *err)
{
	const struct sql_driver *driver = source->driver;
	if (driver->inspect)
		return sql_source_use(source, inspect,
				      &(struct inquiry){ source, arena, wanted, out }, err);
	const char *sql = wanted.depth == INSPECT_SCHEMAS ? driver->list_schemas
							  : driver->describe(arena, &wanted);
	return sql_source_ask(source, arena, sql, wanted.schema, wanted.name, out, err);
}

bool sql_read_tables(struct sql_source *source, struct arena *arena, struct inspection wanted,
		     struct table_list *out, struct error *err)
{
	struct builder builder = { .driver = source->driver, .arena = arena, .tables = out };
	struct arena scratch = { 0 };
	struct text_rows rows;
	bool ok = read_rows(source, &scratch, wanted, &rows, err);
	if (ok && rows.count) {
		qsort((void *)rows.items, rows.count, sizeof(*rows.items), compare_rows);
		/* The source may have compared the names without regard to case. */
		LIST_EACH(row, &rows)
			if (row_is_of(*row, wanted.schema, wanted.name))
				add_row(&builder, *row);
		end_index(&builder);
	}
	arena_release(&scratch);
	return ok;
}

bool sql_list_tables(struct source *source, struct arena *arena, const char *schema,
		     struct table_list *out, struct error *err)
{
	struct inspection wanted = { INSPECT_TABLES, schema };
	return sql_read_tables(sql_source_of(source), arena, wanted, out, err);
}

bool sql_describe_tables(struct source *source, struct arena *arena, const char *schema,
			 const char *name, struct table_list *out, struct error *err)
{
	struct inspection wanted = { INSPECT_COLUMNS, schema, name };
	return sql_read_tables(sql_source_of(source), arena, wanted, out, err);
}

bool sql_list_schemas(struct source *base, struct arena *arena, struct string_list *out,
		      struct error *err)
{
	struct sql_source *source = sql_source_of(base);
	struct text_rows rows;
	if (!read_rows(source, arena, (struct inspection){ INSPECT_SCHEMAS }, &rows, err))
		return false;
	LIST_EACH(row, &rows)
		LIST_PUSH(arena, out, (*row)[0]);
	return true;
}

struct native_query {
	const struct sql_driver *driver;
	struct arena *arena;
	struct table *table;
};

static bool describe_native(struct connection *connection, void *context, struct error *err)
{
	struct native_query *query = context;
	if (!query->driver->describe_native)
		return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
				 "this kind of source takes no native queries");
	return query->driver->describe_native(connection, query->arena, query->table, err);
}

struct table *sql_describe_native(struct source *base, struct arena *arena, const char *statement,
				  struct error *err)
{
	size_t length = strlen(statement);
	while (length && (statement[length - 1] == ';' || isspace((uint8_t)statement[length - 1])))
		length--;
	struct table *table = ARENA_NEW(arena, struct table);
	*table = (struct table){ .schema = "",
				 .name = "native_query",
				 .kind = TABLE_VIEW,
				 .statistics.rows = -1,
				 .traits = TABLE_IS_NATIVE,
				 .native = arena_strndup(arena, statement, length) };
	struct sql_source *source = sql_source_of(base);
	struct native_query query = { source->driver, arena, table };
	if (!sql_source_use(source, describe_native, &query, err))
		return NULL;
	if (table->columns.count)
		return table;
	sql_native_refused(err);
	return NULL;
}
