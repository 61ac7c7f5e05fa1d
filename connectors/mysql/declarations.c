/* connectors/mysql/declarations.c: the statements that read what people browse. */
#include "connectors/common/declare.h"
#include "connectors/mysql/connection.h"

/* clang-format off */
/* Texts of different collations cannot meet in a union. */
#define TEXT(value) "CONVERT(" value " USING utf8mb4)"

/* An index is named within its table here, but within the schema in PostgreSQL. */
#define INDEX_NAME \
	"CASE WHEN index_name = 'PRIMARY' THEN CONCAT(table_name, '_pkey') " \
	"WHEN INSTR(index_name, table_name) AND index_name <> table_name THEN index_name " \
	"ELSE CONCAT(table_name, '_', index_name) END"

/* MariaDB gives a default as SQL; MySQL gives the bare value, unless it is an expression. */
#define DEFAULT_TEXT \
	"CASE WHEN generation_expression <> '' THEN generation_expression " \
	"WHEN INSTR(VERSION(), 'MariaDB') THEN NULLIF(column_default, 'NULL') " \
	"WHEN INSTR(extra, 'DEFAULT_GENERATED') OR numeric_precision THEN column_default " \
	"ELSE CONCAT('''', REPLACE(column_default, '''', ''''''), '''') END"

#define TABLE TEXT("table_name")

static const char columns[] =
	"SELECT " TABLE ", " DECLARES_DEFAULT ", NULL, 0, " TEXT("column_name") ", "
	TEXT("IF(INSTR(extra, 'auto_increment'), 'd', IF(generation_expression <> '', 's', ''))") ", "
	TEXT(DEFAULT_TEXT) ", NULL, NULL, NULL, NULL FROM information_schema.columns "
	"WHERE table_schema = $1%1$s AND (extra <> '' OR BINARY column_default <> 'NULL') "

	"UNION ALL SELECT " TABLE ", " DECLARES_VIEW ", NULL, 0, NULL, " TEXT("''") ", "
	TEXT("view_definition") ", NULL, NULL, NULL, NULL FROM information_schema.views "
	"WHERE table_schema = $1%1$s ";

static const char indexes[] =
	"UNION ALL SELECT " TABLE ", " DECLARES_INDEX ", " TEXT(INDEX_NAME) ", seq_in_index, "
	TEXT("column_name") ", "
	TEXT("CONCAT(IF(non_unique, '', 'uc'), IF(index_name = 'PRIMARY', 'p', ''), "
	     "IF(collation = 'D', 'd', ''))") ", "
	TEXT("LOWER(index_type)") ", NULL, NULL, NULL, NULL FROM information_schema.statistics "
	"WHERE table_schema = $1%1$s ";

static const char constraints[] =
	"UNION ALL SELECT " TABLE ", " DECLARES_FOREIGN_KEY ", " TEXT("constraint_name") ", "
	"ordinal_position, " TEXT("column_name") ", " TEXT("''") ", "
	TEXT("referenced_table_schema") ", " TEXT("referenced_table_name") ", "
	TEXT("referenced_column_name") ", " TEXT("update_rule") ", " TEXT("delete_rule") " "
	"FROM information_schema.key_column_usage LEFT JOIN (SELECT DISTINCT constraint_name, "
	"update_rule, delete_rule FROM information_schema.referential_constraints "
	"WHERE constraint_schema = $1%1$s) r USING (constraint_name) "
	"WHERE table_schema = $1%1$s AND referenced_table_name IS NOT NULL ";
/* clang-format on */

/* For indexes, and again for constraints, the server opens every table. */
const char *my_declare(struct arena *arena, bool has_name, enum browsed depth)
{
	const char *name = has_name ? " AND table_name = $2" : "";
	return arena_printf(arena, "%s%s%s ORDER BY 4", arena_printf(arena, columns, name),
			    depth >= BROWSE_INDEXES ? arena_printf(arena, indexes, name) : "",
			    depth >= BROWSE_WHOLE ? arena_printf(arena, constraints, name) : "");
}

/*
 * MariaDB opens every table on the server to search the standard view.  InnoDB's own list is quick,
 * but needs the right PROCESS, and spells unusual names with an @.
 */
const char *my_refer(struct arena *arena, bool has_name, int way)
{
	static const char quick[] =
		"SELECT DISTINCT IF(INSTR(CONCAT(ref_name, for_name), '@'), NULL, "
		"SUBSTRING_INDEX(ref_name, '/', -1)), SUBSTRING_INDEX(for_name, '/', 1), "
		"SUBSTRING_INDEX(for_name, '/', -1) FROM information_schema.innodb_sys_foreign "
		"WHERE INSTR(ref_name, '@') OR BINARY SUBSTRING_INDEX(ref_name, '/', 1) = $1%s";
	static const char standard[] =
		"SELECT DISTINCT BINARY referenced_table_name, BINARY table_schema, BINARY table_name "
		"FROM information_schema.key_column_usage WHERE referenced_table_schema = $1%s";
	if (!way)
		return arena_printf(arena, quick,
				    has_name ? " AND SUBSTRING_INDEX(ref_name, '/', -1) = $2" : "");
	return way > 1 ? NULL
		       : arena_printf(arena, standard,
				      has_name ? " AND referenced_table_name = $2" : "");
}
