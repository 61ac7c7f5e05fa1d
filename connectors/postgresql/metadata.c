/* connectors/postgresql/metadata.c: reads definitions and statistics from the system catalogs. */
#include <strings.h>

#include "connectors/common/describe.h"
#include "connectors/common/sample.h"
#include "connectors/postgresql/connection.h"
#include "expr/array/array.h"
#include "expr/codec.h"

#define VISIBLE_SCHEMA "n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'"

const char pg_list_schemas[] = "SELECT nspname FROM pg_namespace n WHERE " VISIBLE_SCHEMA
			       " AND has_schema_privilege(oid, 'USAGE') ORDER BY 1";

/* Keys and NOT NULL hold for neither a foreign table nor the children of an inherited one. */
#define RELATIONS                                                                          \
	"WITH r AS (SELECT n.nspname::text AS s, c.relname::text AS t, c.oid, c.relkind, " \
	"c.reltuples, c.relpages, c.relam, "                                               \
	"c.relkind = 'p' OR c.relkind IN ('r', 'm') AND NOT c.relhassubclass AS whole "    \
	"FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace "                   \
	"WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND " VISIBLE_SCHEMA " AND %s) "

/* Access method 2 is the heap, which takes ranges of ctid from version 14 on. */
#define TABLE_ROWS                                                                              \
	"SELECT s, t, 0, '', 0, (relkind = 'v')::int, d.description, "                          \
	"CASE WHEN relkind <> 'v' AND reltuples >= 0 THEN reltuples::text END, "                \
	"(greatest(relpages, 0) * 8192::int8)::text, "                                          \
	"(whole AND relam = 2 AND current_setting('server_version_num')::int >= 140000)::int, " \
	"0::int8, 0, '' FROM r LEFT JOIN pg_description d "                                     \
	"ON (d.objoid, d.classoid, d.objsubid) = (r.oid, 'pg_class'::regclass, 0)"

/* A domain is looked through, and so is a domain over one. */
#define COLUMN_ROWS                                                                            \
	" UNION ALL SELECT s, t, 1, a.attname::text, a.attnum::int, "                          \
	"(a.attnotnull AND whole)::int, d.description, format_type(a.atttypid, a.atttypmod), " \
	"l.collname::text, CASE WHEN l.oid IS NULL THEN 0 "                                    \
	"WHEN NOT l.collisdeterministic THEN 2 WHEN l.collprovider = 'd' THEN "                \
	"(SELECT (datcollate NOT IN ('C', 'POSIX') OR "                                        \
	"coalesce(to_jsonb(b) ->> 'datlocprovider', 'c') <> 'c')::int "                        \
	"FROM pg_database b WHERE datname = current_database()) "                              \
	"ELSE (l.collname NOT IN ('C', 'POSIX', 'ucs_basic'))::int END "                       \
	"+ 4 * (getdatabaseencoding() <> 'UTF8')::int, y.oid::int8, "                          \
	"greatest(a.atttypmod, t1.typtypmod, t2.typtypmod), "                                  \
	"CASE WHEN y.typtype = 'e' OR y.typname = 'citext' THEN 'label' "                      \
	"WHEN y.typcategory = 'A' AND EXISTS (SELECT FROM pg_type e WHERE e.oid = y.typelem "  \
	"AND (e.typtype = 'e' OR e.typname IN ('citext', 'bpchar'))) THEN 'labels' "           \
	"ELSE '' END "                                                                         \
	"FROM r JOIN pg_attribute a ON a.attrelid = r.oid AND a.attnum > 0 "                   \
	"AND NOT a.attisdropped JOIN pg_type t1 ON t1.oid = a.atttypid "                       \
	"LEFT JOIN pg_type t2 ON t2.oid = t1.typbasetype "                                     \
	"JOIN pg_type y ON y.oid = coalesce(nullif(t2.typbasetype, 0), t2.oid, t1.oid) "       \
	"LEFT JOIN pg_collation l ON l.oid = a.attcollation LEFT JOIN pg_description d "       \
	"ON (d.objoid, d.classoid, d.objsubid) = (r.oid, 'pg_class'::regclass, a.attnum)"

#define KEY_ROWS                                                                               \
	" UNION ALL SELECT s, t, 2, x.relname::text, k, (i.indisunique AND whole)::int, "      \
	"(SELECT attname::text FROM pg_attribute WHERE attrelid = r.oid "                      \
	"AND attnum = i.indkey[k]), i.indisprimary::int::text, '0', 0, 0, 0, '' "              \
	"FROM r JOIN pg_index i ON i.indrelid = r.oid AND i.indisvalid AND i.indpred IS NULL " \
	"JOIN pg_class x ON x.oid = i.indexrelid AND x.relam = 403, "                          \
	"generate_series(0, i.indnkeyatts - 1) k"

enum { COLUMN_ROW_ORDER = COLUMN_ROW_OWN, COLUMN_ROW_OID, COLUMN_ROW_MODIFIER, COLUMN_ROW_KIND };
enum { ORDER_LINGUISTIC = 1, ORDER_NONDETERMINISTIC = 2, ORDER_OTHER_ENCODING = 4 };

const char *pg_describe(struct arena *arena, const struct inspection *wanted)
{
	bool whole = wanted->depth == INSPECT_COLUMNS;
	const char *filter =
		wanted->schema ? "n.nspname = $1" : "has_schema_privilege(n.oid, 'USAGE')";
	return arena_printf(arena, RELATIONS TABLE_ROWS "%s%s",
			    wanted->name ? "n.nspname = $1 AND c.relname = $2" : filter,
			    whole ? COLUMN_ROWS : "", whole && !wanted->skips_keys ? KEY_ROWS : "");
}

bool pg_shares_type(struct type type)
{
	int id = type_element(type).id;
	return id != TYPE_BPCHAR && id != TYPE_CHAR &&
	       ((id >= TYPE_BOOL && id <= TYPE_JSONB) || id == TYPE_OID);
}

/* TYPE_NONE unless the gateway has the very same type. */
static struct type same_type(uint32_t oid, int32_t modifier)
{
	struct type type = type_from_oid(oid);
	if (!pg_shares_type(type))
		return type_of(TYPE_NONE);
	type.modifier = modifier;
	return type;
}

static unsigned text_traits(int order)
{
	return (order ? COLUMN_OTHER_ORDER : 0) |
	       (order & ORDER_NONDETERMINISTIC ? COLUMN_IGNORES_CASE : 0) |
	       (order & ORDER_OTHER_ENCODING ? COLUMN_OTHER_CHARSET : 0);
}

void pg_map_column(struct table_column *column, const char *const *row)
{
	uint32_t oid = (uint32_t)row_number(row[COLUMN_ROW_OID], 0);
	const char *kind = row[COLUMN_ROW_KIND];
	unsigned as_text = text_traits((int)row_number(row[COLUMN_ROW_ORDER], 0));
	column->type = same_type(oid, (int32_t)row_number(row[COLUMN_ROW_MODIFIER], -1));
	if (column->type.id != TYPE_NONE) {
		column->traits = row[COLUMN_ROW_COLLATION] ? as_text : 0;
		return;
	}
	column->type = type_of(strcmp(kind, "labels") != 0 ? TYPE_TEXT : TYPE_TEXT | TYPE_ARRAY);
	if (type_from_oid(oid).id == TYPE_BPCHAR)
		column->traits = as_text | COLUMN_PADDED;
	else
		column->traits =
			as_text | COLUMN_OTHER_ORDER | (*kind ? COLUMN_CAST : COLUMN_OPAQUE);
}

/* These give rows of text or JSON, and cannot be a subquery. */
static bool only_reports(const char *statement)
{
	statement += strspn(statement, " \t\r\n");
	return !strncasecmp(statement, "show", 4) || !strncasecmp(statement, "explain", 7);
}

/* Wraps the statement in one that gives each column a type which the gateway has. */
static void wrap_native(struct arena *arena, const PGresult *description, struct table *table)
{
	struct buffer list = { 0 }, names = { 0 };
	for (int i = 0; i < PQnfields(description); i++) {
		struct table_column column = {
			.name = arena_strdup(arena, PQfname(description, i)),
			.type = same_type(PQftype(description, i), PQfmod(description, i)),
		};
		bool as_text = column.type.id == TYPE_NONE;
		if (as_text)
			column.type = type_of(TYPE_TEXT);
		LIST_PUSH(arena, &table->columns, column);
		buffer_printf(&list, "%sc%d%s", i ? ", " : "", i, as_text ? "::text" : "");
		buffer_printf(&names, "%sc%d", i ? ", " : "", i);
	}
	const char *wrapped = arena_printf(arena, "SELECT %s FROM (%s\n) native (%s)",
					   buffer_finish(&list, arena), (const char *)table->native,
					   buffer_finish(&names, arena));
	if (!only_reports(table->native))
		table->native = wrapped;
}

bool pg_describe_native(struct connection *connection, struct arena *arena, struct table *table,
			struct error *err)
{
	struct pg_connection *pg = pg_connection_of(connection);
	int64_t deadline = clock_now() + pg->source->base.metadata_time;
	PGresult *description;
	if (!pg_describe_statement(pg, arena, table->native, deadline, &description, err))
		return false;
	wrap_native(arena, description, table);
	PQclear(description);
	/* A valid statement that cannot be a subquery writes. */
	if (pg_describe_statement(pg, arena, table->native, deadline, &description, err)) {
		PQclear(description);
		return true;
	}
	if (error_is(err, SQLSTATE_SYNTAX_ERROR) || error_is(err, SQLSTATE_FEATURE_NOT_SUPPORTED))
		sql_native_refused(err);
	return false;
}

/*
 * The size now, and the planner's own figures for each column.  A parent has both kinds.
 * Autovacuum never counts a partitioned table, so until someone does, its partitions give the size.
 */
static const char statistics_query[] =
	"WITH RECURSIVE parts AS (SELECT c.oid, c.relkind = 'p' AND c.reltuples <= 0 AS opened "
	"FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace "
	"WHERE n.nspname = $1 AND c.relname = $2 "
	"UNION ALL SELECT inhrelid, true FROM parts JOIN pg_inherits ON inhparent = oid AND opened) "
	"SELECT size.bytes, s.attname, s.n_distinct, s.null_frac, s.avg_width, "
	"s.correlation, s.histogram_bounds::text, s.most_common_vals::text, "
	"s.most_common_freqs::float8[] "
	"FROM (SELECT sum(pg_relation_size(oid)) FROM parts) size (bytes) "
	"LEFT JOIN pg_stats s ON s.schemaname = $1 AND s.tablename = $2 ORDER BY s.inherited";

enum {
	STAT_BYTES,
	STAT_COLUMN,
	STAT_DISTINCT,
	STAT_NULLS,
	STAT_WIDTH,
	STAT_CORRELATION,
	STAT_HISTOGRAM,
	STAT_COMMON,
	STAT_FRACTIONS
};

/* The elements of an array's text; none if it is missing or cannot be read. */
static struct value *parse_values(struct arena *arena, const char *text, struct type element,
				  int *count)
{
	static const struct expr_env defaults;
	const struct codec_context context = { type_array(type_of(element.id)), &defaults, arena };
	struct value array = { 0 };
	struct error ignored;
	*count = 0;
	if (!text || !codec_parse(&context, text, strlen(text), &array, &ignored))
		return NULL;
	const struct array opened =
		array_open(context.type, arena_copy(arena, &array.text, sizeof(array.text)));
	struct value *values = ARENA_ARRAY(arena, struct value, opened.count);
	for (int i = 0; i < opened.count; i++)
		values[i] = array_get(arena, &opened, i);
	*count = opened.count;
	return values;
}

static void take_values(struct arena *arena, const struct table_column *column,
			const char *const *row, struct column_statistics *out)
{
	int count;
	if (!type_compares_plainly(column->type))
		return;
	if (!(column->traits & COLUMN_OTHER_ORDER))
		out->histogram.items = parse_values(arena, row[STAT_HISTOGRAM], column->type,
						    &out->histogram.count);
	out->common.items = parse_values(arena, row[STAT_COMMON], column->type, &out->common.count);
	const struct value *values =
		parse_values(arena, row[STAT_FRACTIONS], type_of(TYPE_FLOAT8), &count);
	out->common.count = MIN(out->common.count, count);
	double *fractions = ARENA_ARRAY(arena, double, count);
	for (int i = 0; i < out->common.count; i++) {
		struct text *text = &out->common.items[i].text;
		if (column->traits & COLUMN_PADDED)
			*text = text_view(text_data(text), unpadded(text_data(text), text->length));
		fractions[i] = values[i].real;
	}
	out->common_fractions = fractions;
}

/* As the server's planner does: the known density of rows, on the pages that there are now. */
static void take_size(struct table *table, double bytes)
{
	struct table_statistics *statistics = &table->statistics;
	if (!bytes) {
		if (table->traits & TABLE_HAS_RANGES)
			statistics->rows = 0;
		return;
	}
	if (statistics->rows > 0 && statistics->bytes > 0)
		statistics->rows *= bytes / statistics->bytes;
	else
		statistics->rows = bytes / (32 + 12 * table->columns.count);
	statistics->bytes = bytes;
}

/* For a table that was never analyzed.  Its size holds even if its rows may not be read. */
static void sample_if_large(struct sql_source *source, struct arena *arena, struct table *table)
{
	struct error ignored;
	if (table->traits & TABLE_HAS_RANGES && table->statistics.rows > SAMPLE_WHOLE_ROWS)
		sample_pages(source, arena, table, table->statistics.bytes / PG_PAGE_BYTES,
			     &ignored);
}

bool pg_read_statistics(struct source *source, struct arena *arena, struct table *table,
			struct error *err)
{
	struct text_rows rows;
	if (table->kind == TABLE_VIEW)
		return true;
	if (!sql_source_ask(sql_source_of(source), arena, statistics_query, table->schema,
			    table->name, &rows, err))
		return false;
	struct table_statistics *statistics = &table->statistics;
	statistics->columns = ARENA_ARRAY(arena, struct column_statistics, table->columns.count);
	if (rows.count)
		take_size(table, row_number(rows.items[0][STAT_BYTES], 0));
	LIST_EACH(each, &rows) {
		const char *const *row = *each;
		int position = row[STAT_COLUMN] ? table_find_column(table, row[STAT_COLUMN]) : -1;
		if (position < 0)
			continue;
		double distinct = row_number(row[STAT_DISTINCT], 0);
		statistics->columns[position] = (struct column_statistics){
			.distinct = distinct < 0 ? -distinct * MAX(statistics->rows, 0) : distinct,
			.null_fraction = row_number(row[STAT_NULLS], 0),
			.width = row_number(row[STAT_WIDTH], 0),
			.correlation = row_number(row[STAT_CORRELATION], 0),
		};
		take_values(arena, &table->columns.items[position], row,
			    &statistics->columns[position]);
	}
	if (rows.count && !rows.items[0][STAT_COLUMN])
		sample_if_large(sql_source_of(source), arena, table);
	return true;
}
