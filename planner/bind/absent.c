/* planner/bind/absent.c: says what to do instead, for the parts of PostgreSQL that are left out. */
#include "planner/bind/binder.h"

static const struct absence {
	const char *names; /* of types and functions, each between blanks */
	const char *hint;
} absences[] = {
	{ " int4range int8range numrange daterange tsrange tstzrange int4multirange int8multirange "
	  "nummultirange datemultirange tsmultirange tstzmultirange range_agg range_intersect_agg "
	  "range_merge isempty lower_inc upper_inc lower_inf upper_inf ",
	  "There are no range types. Compare the bounds, or use OVERLAPS." },
	{ " bit varbit ",
	  "A bit string can only be cast on to an integer, as in 'x1f'::bit(8)::int." },
	{ " money ", "Use numeric, and to_char to print it." },
	{ " inet cidr macaddr macaddr8 host network masklen netmask broadcast ",
	  "A source's addresses read as text. Use native_query to compute with them." },
	{ " tsvector tsquery to_tsvector to_tsquery plainto_tsquery phraseto_tsquery "
	  "websearch_to_tsquery ts_rank ts_rank_cd ts_headline ",
	  "Use a regular expression, or the source's own text search through native_query." },
	{ " point line lseg box path polygon circle xml xpath xpath_exists xmlagg ",
	  "A source's values of this kind read as text. Use native_query to compute with them." },
	{ " json_populate_record json_populate_recordset jsonb_populate_record "
	  "jsonb_populate_recordset ",
	  "Use jsonb_to_record or jsonb_to_recordset, with a list of columns." },
	{ " setseed ",
	  "For a sample that stays the same, use TABLESAMPLE with REPEATABLE, or order by md5." },
};

bool refuse_absent(const char *kind, const char *name, int location, struct error *err)
{
	size_t length = strlen(name);
	for (size_t i = 0; length && i < ARRAY_SIZE(absences); i++) {
		for (const char *at = absences[i].names + 1; *at; at += strcspn(at, " ") + 1) {
			if (strcspn(at, " ") != length || strncmp(at, name, length) != 0)
				continue;
			error_at(err, SQLSTATE_FEATURE_NOT_SUPPORTED, location,
				 "%s %s is not supported", kind, name);
			return error_hint(err, "%s", absences[i].hint);
		}
	}
	return false;
}
