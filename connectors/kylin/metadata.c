/* connectors/kylin/metadata.c: reads a project's tables, and finds which are fact tables. */
#include "connectors/common/describe.h"
#include "connectors/kylin/kylin.h"

/* Until statistics tell better, these make it the big side of any join. */
#define FACT_ROWS "100000000"
#define MAX_PRECISION 1000

enum { COLUMN_ROW_SIZE = COLUMN_ROW_OWN, COLUMN_ROW_SCALE, COLUMN_ROW_OF_FACT };

struct listing {
	struct kylin_connection *kylin;
	struct arena *arena;
	const struct inspection *wanted;
	struct string_list facts, lookups; /* SCHEMA.TABLE */
	struct text_rows *out;
};

static bool get(struct listing *listing, const char *call, struct json *out, struct error *err)
{
	return kylin_ask_project(listing->kylin, call, listing->wanted->deadline, out, err);
}

static bool lacks_call(int status)
{
	return status == 404 || status == 405 || status == 406;
}

/* Version 5 has moved this call, which tells the versions apart. */
static bool get_tables(struct listing *listing, struct json *out, struct error *err)
{
	struct kylin_source *source = listing->kylin->source;
	int known = source->version;
	if (known != 5) {
		if (get(listing, "/tables_and_columns?project", out, err)) {
			source->version = MAX(known, 3);
			return true;
		}
		if (known || !lacks_call(listing->kylin->response.status))
			return false;
	}
	source->version = 5;
	if (get(listing, "/query/tables_and_columns?project", out, err))
		return true;
	source->version = known;
	return false;
}

static const char *text_of_member(struct listing *listing, struct json object, const char *name)
{
	const char *text = reply_member_text(listing->arena, object, name);
	return text ? text : "";
}

static bool read_models(struct listing *listing, struct error *err)
{
	struct json_cursor models = { 0 };
	if (!get(listing, "/models?projectName", &models.container, err))
		return false;
	for (struct json model; reply_next(&models, &model);) {
		LIST_PUSH(listing->arena, &listing->facts,
			  text_of_member(listing, model, "fact_table"));
		struct json_cursor joins = { reply_member(model, "lookups") };
		for (struct json join; reply_next(&joins, &join);) {
			bool is_fact = !strcmp(text_of_member(listing, join, "kind"), "FACT");
			LIST_PUSH(listing->arena, is_fact ? &listing->facts : &listing->lookups,
				  text_of_member(listing, join, "table"));
		}
	}
	return true;
}

static bool is_among(const struct string_list *names, const char *name)
{
	LIST_EACH(each, names)
		if (!strcasecmp(*each, name))
			return true;
	return false;
}

/* Version 5 gives a plain query real rows or an error.  In the others, only a snapshot is safe. */
static unsigned find_traits(struct listing *listing, struct json table, const char *full_name)
{
	if (listing->kylin->source->version == 5)
		return strstr(text_of_member(listing, table, "type"), "FACT") ? TABLE_IS_FACT : 0;
	if (is_among(&listing->lookups, full_name) && !is_among(&listing->facts, full_name))
		return 0;
	return TABLE_IS_FACT | TABLE_IS_CUBED;
}

static void add_table(struct listing *listing, struct json table, const char *schema,
		      const char *name)
{
	struct arena *arena = listing->arena;
	unsigned traits = find_traits(listing, table, arena_printf(arena, "%s.%s", schema, name));
	const char **row = row_add(arena, listing->out, schema, name, PART_TABLE, "", 0);
	row[TABLE_ROW_TRAITS] = arena_printf(arena, "%u", traits);
	row[TABLE_ROW_ROWS] = traits ? FACT_ROWS : NULL;
	struct json_cursor columns = { reply_member(table, "columns") };
	struct json column;
	while (listing->wanted->depth == INSPECT_COLUMNS && reply_next(&columns, &column)) {
		const char *label = text_of_member(listing, column, "column_name");
		if (!strncasecmp(label, "_KY_", strlen("_KY_")))
			continue;
		row = row_add(
			arena, listing->out, schema, name, PART_COLUMN, label,
			(int)row_number(text_of_member(listing, column, "ordinal_position"), 0));
		row[COLUMN_ROW_TYPE] = text_of_member(listing, column, "type_name");
		row[COLUMN_ROW_SIZE] = text_of_member(listing, column, "column_size");
		row[COLUMN_ROW_SCALE] = text_of_member(listing, column, "decimal_digits");
		row[COLUMN_ROW_OF_FACT] = traits ? "1" : "0";
	}
}

static void add_schema(struct listing *listing, const char *schema)
{
	LIST_EACH(row, listing->out)
		if (!strcmp((*row)[ROW_SCHEMA], schema))
			return;
	row_add(listing->arena, listing->out, schema, "", PART_TABLE, "", 0);
}

bool kylin_inspect(struct connection *connection, struct arena *arena,
		   const struct inspection *wanted, struct text_rows *out, struct error *err)
{
	struct listing listing = { kylin_connection_of(connection), arena, wanted, .out = out };
	struct json_cursor tables = { 0 };
	if (!get_tables(&listing, &tables.container, err))
		return false;
	/* The next call takes over the reply's buffer. */
	tables.container.data = arena_copy(arena, tables.container.data, tables.container.length);
	if (listing.kylin->source->version != 5 && wanted->depth != INSPECT_SCHEMAS &&
	    !read_models(&listing, err))
		return false;
	for (struct json table; tables.container.length && reply_next(&tables, &table);) {
		const char *schema = text_of_member(&listing, table, "table_schem");
		const char *name = text_of_member(&listing, table, "table_name");
		if (wanted->depth == INSPECT_SCHEMAS)
			add_schema(&listing, schema);
		else if (!wanted->name || !strcmp(wanted->name, name))
			add_table(&listing, table, schema, name);
	}
	return true;
}

/* A type's name is followed by parameters and clauses: VARCHAR(256) CHARACTER SET "UTF-16LE". */
void kylin_map_column(struct table_column *column, const char *const *row)
{
	static const struct {
		const char *name;
		enum type_id type;
	} types[] = {
		{ "BOOLEAN", TYPE_BOOL },    { "TINYINT", TYPE_INT2 },
		{ "SMALLINT", TYPE_INT2 },   { "INTEGER", TYPE_INT4 },
		{ "BIGINT", TYPE_INT8 },     { "REAL", TYPE_FLOAT4 },
		{ "FLOAT", TYPE_FLOAT8 },    { "DOUBLE", TYPE_FLOAT8 },
		{ "DECIMAL", TYPE_NUMERIC }, { "VARCHAR", TYPE_TEXT },
		{ "CHAR", TYPE_TEXT },	     { "DATE", TYPE_DATE },
		{ "TIME", TYPE_TIME },	     { "TIMESTAMP", TYPE_TIMESTAMP },
	};
	const char *name = column->native_type;
	size_t length = strcspn(name, "( ");
	int size = (int)row_number(row[COLUMN_ROW_SIZE], 0);
	int scale = (int)row_number(row[COLUMN_ROW_SCALE], 0);
	column->type = type_of(TYPE_TEXT);
	column->traits = COLUMN_READ_ONLY;
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		if (!strncasecmp(types[i].name, name, length) && !types[i].name[length]) {
			column->type = type_of(types[i].type);
			column->traits = row_flag(row[COLUMN_ROW_OF_FACT]) ? COLUMN_OF_FACT : 0;
		}
	}
	if (column->type.id == TYPE_NUMERIC && size > 0 && size <= MAX_PRECISION && scale >= 0 &&
	    scale <= size)
		column->type = type_numeric(size, scale);
}
