/* connectors/postgresql/declarations.c: the statements that read what people browse. */
#include "connectors/common/declare.h"
#include "connectors/postgresql/connection.h"

/* clang-format off */
#define FLAG(test, letter) "CASE WHEN " test " THEN '" letter "' ELSE '' END"
#define COLUMN(table, number) \
	"(SELECT attname::text FROM pg_attribute WHERE (attrelid, attnum) = (" table ", " number "))"
#define FROM_METHOD(needed, pretty) \
	"CASE WHEN k = 0 AND " needed " THEN " \
	"substring(pg_get_indexdef(x.oid, 0, " pretty ") FROM ' USING (\\w+ \\(.*)') END"
/* A plain primary key's definition follows from its columns, and only expressions can be pretty. */
#define DEFINITIONS \
	FROM_METHOD("NOT (indisprimary AND indnatts = indnkeyatts AND x.reloptions IS NULL)", "false") \
	", " FROM_METHOD("(indexprs IS NOT NULL OR indpred IS NOT NULL)", "true")

static const char columns[] =
	"WITH r AS (SELECT c.relname::text AS t, c.oid, c.relkind "
	"FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace "
	"WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname = $1%s) "

	"SELECT t, " DECLARES_DEFAULT ", NULL, 0, attname::text, "
	"attidentity::text || attgenerated::text, pg_get_expr(adbin, adrelid), NULL, NULL, NULL, NULL "
	"FROM r JOIN pg_attribute ON attrelid = r.oid AND (atthasdef OR attidentity <> '') "
	"LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum) "

	"UNION ALL SELECT t, " DECLARES_VIEW ", NULL, 0, NULL, '', pg_get_viewdef(oid), "
	"pg_get_viewdef(oid, true), NULL, NULL, NULL FROM r WHERE relkind = 'v' ";

static const char indexes[] =
	"UNION ALL SELECT t, " DECLARES_INDEX ", x.relname::text, k, " COLUMN("r.oid", "indkey[k]") ", "
	FLAG("indisunique", "u") " || " FLAG("indisprimary", "p") " || "
	FLAG("EXISTS (SELECT FROM pg_constraint "
	     "WHERE conrelid = r.oid AND conindid = x.oid AND contype = 'u')", "c") " || "
	FLAG("indoption[k] & 1 > 0", "d") " || " FLAG("indoption[k] & 2 > 0", "n") " || "
	FLAG("k >= indnkeyatts", "i") ", amname::text, "
	"CASE indkey[k] WHEN 0 THEN pg_get_indexdef(x.oid, k + 1, true) END, "
	"pg_get_expr(indpred, indrelid), " DEFINITIONS " "
	"FROM r JOIN pg_index ON indrelid = r.oid AND indisvalid JOIN pg_class x ON x.oid = indexrelid "
	"JOIN pg_am m ON m.oid = x.relam, generate_series(0, indnatts - 1) k ";

static const char constraints[] =
	"UNION ALL SELECT t, " DECLARES_FOREIGN_KEY ", conname::text, k, "
	COLUMN("r.oid", "conkey[k]") ", confmatchtype::text || "
	FLAG("condeferrable", "D") " || " FLAG("condeferred", "I") ", "
	"n.nspname::text, f.relname::text, " COLUMN("f.oid", "confkey[k]") ", "
	"confupdtype::text, confdeltype::text "
	"FROM r JOIN pg_constraint ON conrelid = r.oid AND contype = 'f' AND conparentid = 0 "
	"JOIN pg_class f ON f.oid = confrelid JOIN pg_namespace n ON n.oid = f.relnamespace, "
	"generate_subscripts(conkey, 1) k "

	"UNION ALL SELECT t, " DECLARES_CHECK ", conname::text, coalesce(k, 0), "
	COLUMN("r.oid", "conkey[k]") ", '', pg_get_constraintdef(c.oid), "
	"pg_get_constraintdef(c.oid, true), NULL, NULL, NULL "
	"FROM r JOIN pg_constraint c ON conrelid = r.oid AND contype = 'c' "
	"LEFT JOIN generate_subscripts(conkey, 1) k ON true ";
/* clang-format on */

const char *pg_declare(struct arena *arena, bool has_name, enum browsed depth)
{
	return arena_printf(arena, "%s%s%s ORDER BY 4",
			    arena_printf(arena, columns, has_name ? " AND c.relname = $2" : ""),
			    depth >= BROWSE_INDEXES ? indexes : "",
			    depth >= BROWSE_WHOLE ? constraints : "");
}

/* Unlike pg_constraint, the triggers that keep foreign keys are indexed by their target. */
const char *pg_refer(struct arena *arena, bool has_name, int way)
{
	static const char referred[] =
		"SELECT DISTINCT t.relname, m.nspname, f.relname FROM pg_class t "
		"JOIN pg_namespace n ON n.oid = t.relnamespace JOIN pg_trigger ON tgrelid = t.oid "
		"JOIN pg_constraint c ON c.oid = tgconstraint AND confrelid = t.oid "
		"JOIN pg_class f ON f.oid = conrelid JOIN pg_namespace m ON m.oid = f.relnamespace "
		"WHERE n.nspname = $1%s";
	return way ? NULL : arena_printf(arena, referred, has_name ? " AND t.relname = $2" : "");
}
