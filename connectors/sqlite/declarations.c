/* connectors/sqlite/declarations.c: the statements that read what people browse. */
#include "connectors/common/declare.h"
#include "connectors/sqlite/connection.h"

/* clang-format off */
/* The keys that SQLite leaves unnamed get the names that PostgreSQL would give them. */
#define INDEX_NAME \
	"CASE i.origin WHEN 'c' THEN i.name WHEN 'pk' THEN t || '_pkey' ELSE t || '_' || " \
	"(SELECT group_concat(name, '_') FROM pragma_index_info(i.name)) || '_key' END"
#define FOREIGN_KEY_NAME \
	"t || '_' || (SELECT group_concat(\"from\", '_') FROM pragma_foreign_key_list(t) " \
	"WHERE id = f.id) || '_fkey'"
/* A foreign key has its target as it was typed, in any case, and may leave the columns out. */
#define TARGET_TABLE \
	"iif(f.\"table\" IN (SELECT t FROM r), f.\"table\", " \
	"(SELECT name FROM pragma_table_list(f.\"table\")))"
#define TARGET_COLUMN \
	"(SELECT name FROM pragma_table_info(f.\"table\") " \
	"WHERE iif(f.\"to\" IS NULL, pk = f.seq + 1, name = f.\"to\" COLLATE NOCASE))"

static const char columns[] =
	"WITH r AS MATERIALIZED (SELECT name AS t, type, sql FROM sqlite_schema "
	"WHERE type IN ('table', 'view') AND $1 = 'main'%s) "

	"SELECT t, " DECLARES_DEFAULT ", NULL, 0, name, '', dflt_value, NULL, NULL, NULL, NULL "
	"FROM r, pragma_table_info(t) WHERE r.type = 'table' AND dflt_value IS NOT NULL "

	"UNION ALL SELECT t, " DECLARES_VIEW ", NULL, 0, NULL, '', substr(sql, "
	"instr(upper(replace(replace(sql, char(10), ' '), char(13), ' ')), ' AS ') + 4), "
	"NULL, NULL, NULL, NULL FROM r WHERE type = 'view' ";

static const char indexes[] =
	"UNION ALL SELECT t, " DECLARES_INDEX ", " INDEX_NAME ", k.seqno, k.name, "
	"iif(i.\"unique\", 'u', '') || iif(i.origin = 'pk', 'p', '') || iif(i.origin = 'u', 'c', '') "
	"|| iif(k.desc, 'd', ''), 'btree', NULL, iif(i.partial, (SELECT "
	"trim(substr(sql, instr(upper(sql), 'WHERE') + 5)) FROM sqlite_schema WHERE name = i.name), "
	"NULL), NULL, NULL FROM r, pragma_index_list(t) i, pragma_index_xinfo(i.name) k WHERE k.key "

	"UNION ALL SELECT t, " DECLARES_INDEX ", t || '_pkey', 0, name, 'up', 'btree', "
	"NULL, NULL, NULL, NULL FROM r, pragma_table_info(t) WHERE r.type = 'table' AND pk "
	"AND NOT EXISTS (SELECT 1 FROM pragma_index_list(t) WHERE origin = 'pk') ";

static const char constraints[] =
	"UNION ALL SELECT t, " DECLARES_FOREIGN_KEY ", " FOREIGN_KEY_NAME ", f.seq, f.\"from\", '', "
	"'main', " TARGET_TABLE ", " TARGET_COLUMN ", f.on_update, f.on_delete "
	"FROM r, pragma_foreign_key_list(t) f "
	"WHERE EXISTS (SELECT 1 FROM pragma_table_info(f.\"table\")) ";
/* clang-format on */

const char *lite_declare(struct arena *arena, bool has_name, enum browsed depth)
{
	return arena_printf(arena, "%s%s%s ORDER BY 4",
			    arena_printf(arena, columns, has_name ? " AND name = $2" : ""),
			    depth >= BROWSE_INDEXES ? indexes : "",
			    depth >= BROWSE_WHOLE ? constraints : "");
}

const char *lite_refer(struct arena *arena, bool has_name, int way)
{
	static const char referred[] =
		"WITH r AS (SELECT name AS t FROM sqlite_schema WHERE $1 = 'main'%s) "
		"SELECT DISTINCT " TARGET_TABLE " AS target, 'main', s.name FROM sqlite_schema s, "
		"pragma_foreign_key_list(s.name) f WHERE s.sql LIKE '%%references%%'%s "
		"AND target IS NOT NULL";
	/* A text that refers to the table holds its name, unless that has quotes to escape. */
	static const char one_target[] =
		" AND (s.sql LIKE '%' || $2 || '%' OR $2 GLOB '*[\"''`]*') "
		"AND f.\"table\" = $2 COLLATE NOCASE";
	return way ? NULL
		   : arena_printf(arena, referred, has_name ? " AND name = $2" : "",
				  has_name ? one_target : "");
}
