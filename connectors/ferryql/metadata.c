/*
 * connectors/ferryql/metadata.c: definitions come from the other gateway's pg_catalog,
 * and indexes and statistics from its ferryql_table_details (gateway/session/peer.c).
 */
#include <jansson.h>

#include "connectors/common/describe.h"
#include "connectors/ferryql/ferryql.h"

#define OWN_SCHEMAS "('pg_catalog', 'information_schema')"
#define DETAILS "SELECT ferryql_table_details($1, $2)"

/* Not information_schema, which leaves out materialized views. */
#define RELATIONS "pg_class c JOIN pg_namespace n ON n.oid = relnamespace"
/* Both are filled up to the width of describe.h's rows. */
#define TABLE_ROWS                                                                                \
	"SELECT nspname::text, relname::text, 0, '', 0, (relkind = 'v')::int, NULL, NULL, NULL, " \
	"NULL::int, NULL FROM " RELATIONS " WHERE %s"
#define COLUMN_ROWS                                                                   \
	" UNION ALL SELECT nspname::text, relname::text, 1, attname::text, attnum, "  \
	"attnotnull::int, NULL, typname::text, NULL, atttypmod, NULL FROM " RELATIONS \
	" JOIN pg_attribute ON attrelid = c.oid JOIN pg_type t ON t.oid = atttypid"   \
	" WHERE attnum > 0 AND %s"

enum { COLUMN_ROW_MODIFIER = COLUMN_ROW_OWN };

void peer_map_column(struct table_column *column, const char *const *row)
{
	column->type = type_from_name(row[COLUMN_ROW_TYPE]);
	if (column->type.id == TYPE_VARCHAR || column->type.id == TYPE_NUMERIC)
		column->type.modifier = (int32_t)row_number(row[COLUMN_ROW_MODIFIER], -1);
	if (!pg_shares_type(column->type)) {
		column->type = type_of(TYPE_TEXT);
		column->traits = COLUMN_CAST;
	}
}

static void release_json(void *json)
{
	json_decref(json);
}

/* NULL if there is no such table.  It lasts as long as the arena. */
static json_t *parse_details(struct arena *arena, const struct text_rows *rows)
{
	json_t *details =
		rows->count && rows->items[0][0] ? json_loads(rows->items[0][0], 0, NULL) : NULL;
	arena_defer(arena, release_json, details);
	return details;
}

static const char *flag(const json_t *object, const char *key)
{
	return json_is_true(json_object_get(object, key)) ? "1" : "0";
}

static void add_keys(struct arena *arena, const struct inspection *wanted, const json_t *details,
		     struct text_rows *out)
{
	const json_t *indexes = json_object_get(details, "indexes");
	for (size_t i = 0; i < json_array_size(indexes); i++) {
		const json_t *index = json_array_get(indexes, i);
		const json_t *columns = json_object_get(index, "columns");
		const char *name = json_string_value(json_object_get(index, "name"));
		for (size_t position = 0; position < json_array_size(columns); position++) {
			const char **row =
				row_add(arena, out, wanted->schema, wanted->name, PART_KEY,
					name ? name : arena_printf(arena, "%zu", i), (int)position);
			row[KEY_ROW_COLUMN] = json_string_value(json_array_get(columns, position));
			row[KEY_ROW_UNIQUE] = flag(index, "unique");
			row[KEY_ROW_PRIMARY] = flag(index, "primary");
			row[KEY_ROW_CLUSTERED] = flag(index, "clustered");
		}
	}
}

static const char *write_question(struct arena *arena, const struct inspection *wanted)
{
	if (wanted->depth == INSPECT_SCHEMAS)
		return "SELECT schema_name FROM information_schema.schemata "
		       "WHERE schema_name NOT IN " OWN_SCHEMAS;
	const char *filter = arena_printf(
		arena, "relkind IN ('r', 'v', 'm') AND nspname NOT IN " OWN_SCHEMAS "%s%s",
		wanted->schema ? " AND nspname = $1" : "", wanted->name ? " AND relname = $2" : "");
	if (wanted->depth == INSPECT_TABLES)
		return arena_printf(arena, TABLE_ROWS, filter);
	return arena_printf(arena, TABLE_ROWS COLUMN_ROWS, filter, filter);
}

bool peer_inspect(struct connection *connection, struct arena *arena,
		  const struct inspection *wanted, struct text_rows *out, struct error *err)
{
	struct string_list params = { 0 };
	if (wanted->schema)
		LIST_PUSH(arena, &params, wanted->schema);
	if (wanted->name) {
		struct text_rows rows = { 0 };
		LIST_PUSH(arena, &params, wanted->name);
		if (!pg_ask(connection, arena, DETAILS, &params, wanted->deadline, &rows, err))
			return false;
		const json_t *details = parse_details(arena, &rows);
		if (!details)
			return true;
		add_keys(arena, wanted, details, out);
	}
	return pg_ask(connection, arena, write_question(arena, wanted), &params, wanted->deadline,
		      out, err);
}

static double number(const json_t *object, const char *key)
{
	return json_number_value(json_object_get(object, key));
}

bool peer_read_statistics(struct source *source, struct arena *arena, struct table *table,
			  struct error *err)
{
	struct table_statistics *statistics = &table->statistics;
	struct arena scratch = { 0 };
	struct text_rows rows;
	bool ok = sql_source_ask(sql_source_of(source), &scratch, DETAILS, table->schema,
				 table->name, &rows, err);
	const json_t *details = ok ? parse_details(&scratch, &rows) : NULL;
	if (json_object_get(details, "rows"))
		statistics->rows = number(details, "rows");
	statistics->columns = ARENA_ARRAY(arena, struct column_statistics, table->columns.count);
	for (int i = 0; i < table->columns.count; i++) {
		const json_t *column = json_object_get(json_object_get(details, "columns"),
						       table->columns.items[i].name);
		statistics->columns[i] = (struct column_statistics){
			.distinct = number(column, "distinct"),
			.null_fraction = number(column, "nulls"),
			.width = number(column, "width"),
			.correlation = number(column, "correlation"),
		};
	}
	arena_release(&scratch);
	return ok;
}
