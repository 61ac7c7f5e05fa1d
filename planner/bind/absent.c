/* planner/bind/absent.c: says what to do instead, for the types and functions that are left out. */
#include "planner/bind/binder.h"

struct absence {
	const char *names; /* of types and functions, each between blanks */
	const char *hint;
};

/* PostgreSQL has these, so they are refused rather than unknown. */
static const struct absence left_out[] = {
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
	{ 0 },
};

/* Trino's and MySQL's, which PostgreSQL spells otherwise. */
static const struct absence foreign[] = {
	{ " year quarter month week day hour minute second day_of_month day_of_week day_of_year "
	  "week_of_year dow doy ",
	  "Write extract(FIELD FROM x), with a field such as year, month, day, isodow or doy." },
	{ " from_unixtime ", "Write to_timestamp(seconds)." },
	{ " to_unixtime unix_timestamp ", "Write extract(epoch FROM x)." },
	{ " date_parse parse_datetime str_to_date ",
	  "Write to_timestamp(text, 'YYYY-MM-DD HH24:MI')." },
	{ " format_datetime to_iso8601 ", "Write to_char(x, 'YYYY-MM-DD HH24:MI')." },
	{ " from_iso8601_timestamp from_iso8601_date ", "Write text::timestamptz or text::date." },
	{ " at_timezone with_timezone ", "Write x AT TIME ZONE 'Europe/Oslo'." },
	{ " array_join ", "Write array_to_string(array, separator)." },
	{ " split ", "Write string_to_array(text, separator)." },
	{ " element_at ", "Write array[position], or object -> 'key' for jsonb." },
	{ " contains ", "Write x = ANY (array)." },
	{ " slice ", "Write array[first:last]." },
	{ " sequence ", "Write generate_series(first, last), which gives rows." },
	{ " array_distinct array_sort array_max array_min ",
	  "Use a subquery, as in ARRAY(SELECT DISTINCT x FROM unnest(array) x ORDER BY x)." },
	{ " map map_agg map_keys map_values map_entries ",
	  "Use jsonb for a map: jsonb_build_object, jsonb_object_agg and jsonb_each." },
	{ " json_extract json_query json_value ",
	  "Write jsonb_path_query_first(x::jsonb, '$.a')." },
	{ " json_parse json_format ", "Write text::jsonb, or x::text." },
	{ " regexp_extract ", "Write regexp_substr(text, pattern)." },
	{ " regexp_extract_all ", "Write regexp_matches(text, pattern, 'g'), which gives rows." },
	{ " regexp_split ", "Write regexp_split_to_array(text, pattern)." },
	{ " listagg group_concat ", "Write string_agg(x, ',' ORDER BY x)." },
	{ " ifnull nvl ", "Write coalesce(a, b)." },
	{ " rand ", "Write random()." },
	{ " uuid ", "Write gen_random_uuid()." },
	{ " truncate ", "Write trunc(x)." },
	{ " round ", "To keep decimals, write round(x::numeric, digits)." },
	{ " string ", "Write text." },
	{ 0 },
};

static const struct absence with_lambdas[] = {
	{ " transform filter reduce any_match all_match none_match zip_with map_filter ",
	  "There are no lambdas. Use a subquery, as in "
	  "ARRAY(SELECT x + 1 FROM unnest(array) x WHERE x > 0)." },
	{ 0 },
};

static const char *find_hint(const struct absence *table, const char *name)
{
	size_t length = strlen(name);
	for (; table->names; table++)
		for (const char *at = table->names + 1; *at; at += strcspn(at, " ") + 1)
			if (strcspn(at, " ") == length && !strncmp(at, name, length))
				return table->hint;
	return NULL;
}

bool refuse_absent(const char *kind, const char *name, int location, struct error *err)
{
	const char *hint = find_hint(left_out, name);
	if (hint)
		error_at(err, SQLSTATE_FEATURE_NOT_SUPPORTED, location, "%s %s is not supported",
			 kind, name);
	else if (error_is(err, SQLSTATE_UNDEFINED_FUNCTION) ||
		 error_is(err, SQLSTATE_UNDEFINED_OBJECT))
		hint = find_hint(foreign, name);
	return hint && error_hint(err, "%s", hint);
}

bool hint_at_lambda(const char *function, struct error *err)
{
	const char *hint = find_hint(with_lambdas, function);
	return hint && error_hint(err, "%s", hint);
}
