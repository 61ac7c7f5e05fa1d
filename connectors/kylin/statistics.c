/*
 * connectors/kylin/statistics.c: the counts of distinct values that Kylin took when it loaded a
 * table, and the rows that it sampled (version 5) or built its cubes from.
 */
#include "connectors/kylin/kylin.h"

struct survey {
	struct kylin_connection *kylin;
	struct arena *arena;
	struct table *table;
	int64_t deadline;
	double rows; /* 0 if they are not known */
};

static void take_description(struct survey *survey, struct json description)
{
	struct arena *scratch = &survey->kylin->base.scratch;
	struct table *table = survey->table;
	struct json counts = reply_member(description, "cardinality");
	table->statistics.columns =
		ARENA_ARRAY(survey->arena, struct column_statistics, table->columns.count);
	survey->rows = MAX(kylin_number(scratch, description, "total_records"), 0);
	for (int i = 0; i < table->columns.count; i++) {
		double distinct =
			MAX(kylin_number(scratch, counts, table->columns.items[i].name), 0);
		table->statistics.columns[i].distinct = distinct;
		/* A lookup table has a key. */
		if (!(table->traits & TABLE_IS_FACT))
			survey->rows = MAX(survey->rows, distinct);
	}
}

static bool read_description(struct survey *survey, struct error *err)
{
	struct kylin_connection *kylin = survey->kylin;
	struct arena *scratch = &kylin->base.scratch;
	const struct table *table = survey->table;
	const char *call = arena_printf(scratch, "/tables?ext=true&database=%s&table=%s&project",
					kylin_escape(scratch, table->schema),
					kylin_escape(scratch, table->name));
	struct json reply, each;
	if (!kylin_ask_project(kylin, call, survey->deadline, &reply, err))
		return false;
	struct json_cursor tables = { kylin->source->version == 5 ? reply_member(reply, "value")
								  : reply };
	while (reply_next(&tables, &each))
		if (kylin_says(scratch, each, "database", table->schema) &&
		    kylin_says(scratch, each, "name", table->name))
			take_description(survey, each);
	return true;
}

static bool read_cubes(struct survey *survey, struct error *err)
{
	struct kylin_connection *kylin = survey->kylin;
	struct arena *scratch = &kylin->base.scratch;
	const char *fact =
		arena_printf(scratch, "%s.%s", survey->table->schema, survey->table->name);
	struct string_list names = { 0 };
	struct json_cursor models = { 0 }, cubes = { 0 };
	struct json each;
	if (!kylin_ask_project(kylin, "/models?projectName", survey->deadline, &models.container,
			       err))
		return false;
	while (reply_next(&models, &each))
		if (kylin_says(scratch, each, "fact_table", fact))
			LIST_PUSH(scratch, &names, reply_member_text(scratch, each, "name"));
	if (!kylin_ask_project(kylin, "/cubes?projectName", survey->deadline, &cubes.container,
			       err))
		return false;
	while (reply_next(&cubes, &each))
		LIST_EACH(name, &names)
			if (kylin_says(scratch, each, "model", *name))
				survey->rows =
					MAX(survey->rows,
					    kylin_number(scratch, each, "input_records_count"));
	return true;
}

static bool take_survey(struct connection *connection, void *context, struct error *err)
{
	struct survey *survey = context;
	survey->kylin = kylin_connection_of(connection);
	survey->deadline = clock_now() + survey->kylin->source->base.metadata_time;
	return read_description(survey, err) &&
	       (!(survey->table->traits & TABLE_IS_CUBED) || read_cubes(survey, err));
}

bool kylin_read_statistics(struct source *source, struct arena *arena, struct table *table,
			   struct error *err)
{
	struct survey survey = { .arena = arena, .table = table };
	if (!sql_source_use(sql_source_of(source), take_survey, &survey, err))
		return false;
	if (survey.rows > 0)
		table->statistics.rows = survey.rows;
	return true;
}
