/* catalog/materialized.c: reads and writes the notes of a materialized view, which are JSON. */
#include "catalog/materialized.h"

#include <jansson.h>
#include <stdlib.h>

#include "catalog/declarations.h"
#include "catalog/metadata.h"
#include "expr/codec.h"
#include "expr/time/calendar.h"
#include "expr/time/zone.h"

#define NOTE_DEFINITION "view.definition"
#define NOTE_REFRESH "view.refresh"

#define SHORTEST_PERIOD MICROS_PER_SECOND
#define LONGEST_PERIOD (3660 * MICROS_PER_DAY)

static json_t *read_note(const struct table_options *options, const char *name)
{
	const char *text = table_options_find(options, name);
	return text ? json_loads(text, 0, NULL) : NULL;
}

/* Takes over the object. */
static struct table_option write_note(struct arena *arena, const char *name, json_t *object)
{
	char *text = json_dumps(object, JSON_COMPACT);
	struct table_option note = { name, arena_strdup(arena, text ? text : "") };
	free(text);
	json_decref(object);
	return note;
}

static const char *copy_text(struct arena *arena, const json_t *string, const char *fallback)
{
	return json_is_string(string) ? arena_strdup(arena, json_string_value(string)) : fallback;
}

static int64_t number_in(const json_t *object, const char *key)
{
	return json_integer_value(json_object_get(object, key));
}

static struct expr_env read_env(struct arena *arena, const json_t *settings)
{
	struct error ignored;
	const char *zone = copy_text(arena, json_object_get(settings, "zone"), NULL);
	return (struct expr_env){
		.zone = zone ? zone_from_setting(arena, zone, &ignored) : NULL,
		.date_style = (enum date_style)number_in(settings, "date_style"),
		.date_order = (enum date_order)number_in(settings, "date_order"),
		.interval_style = (enum interval_style)number_in(settings, "interval_style"),
		.float_digits_dropped = (int)number_in(settings, "float_digits_dropped"),
		.bytea_escape = number_in(settings, "bytea_escape"),
	};
}

static json_t *write_env(const struct expr_env *env)
{
	return json_pack("{s:s?, s:i, s:i, s:i, s:i, s:i}", "zone",
			 env->zone ? zone_name(env->zone) : NULL, "date_style", env->date_style,
			 "date_order", env->date_order, "interval_style", env->interval_style,
			 "float_digits_dropped", env->float_digits_dropped, "bytea_escape",
			 env->bytea_escape);
}

static struct view *read_view(struct arena *arena, const json_t *definition)
{
	struct view *view = ARENA_NEW(arena, struct view);
	size_t i;
	const json_t *item;
	view->id = number_in(definition, "id");
	view->owner = copy_text(arena, json_object_get(definition, "owner"), NULL);
	view->query = copy_text(arena, json_object_get(definition, "query"), "");
	json_array_foreach(json_object_get(definition, "origins"), i, item)
		LIST_PUSH(arena, &view->origins, copy_text(arena, item, ""));
	json_array_foreach(json_object_get(definition, "tables"), i, item)
	{
		struct view_reference used = { (int)json_integer_value(json_array_get(item, 0)),
					       { copy_text(arena, json_array_get(item, 1), ""),
						 copy_text(arena, json_array_get(item, 2), ""),
						 copy_text(arena, json_array_get(item, 3), "") } };
		LIST_PUSH(arena, &view->references, used);
	}
	return view;
}

void materialized_note_definition(struct arena *arena, const struct view *view,
				  const struct expr_env *env, struct table_options *notes)
{
	json_t *origins = json_array(), *tables = json_array();
	LIST_EACH(origin, &view->origins)
		json_array_append_new(origins, json_string(*origin));
	LIST_EACH(used, &view->references)
		json_array_append_new(tables,
				      json_pack("[i, s, s, s]", used->location, used->table.catalog,
						used->table.schema, used->table.table));
	json_t *definition =
		json_pack("{s:I, s:s?, s:s, s:o, s:o, s:o}", "id", (json_int_t)view->id, "owner",
			  view->owner, "query", view->query, "origins", origins, "tables", tables,
			  "settings", write_env(env));
	LIST_PUSH(arena, notes, write_note(arena, NOTE_DEFINITION, definition));
}

static struct refresh read_refresh(struct arena *arena, const struct table *table)
{
	json_t *note = read_note(&table->options, NOTE_REFRESH);
	struct refresh refresh = {
		number_in(note, "began"),
		number_in(note, "duration"),
		number_in(note, "rows"),
		number_in(note, "basis"),
		number_in(note, "attempted"),
		copy_text(arena, json_object_get(note, "error"), NULL),
	};
	json_decref(note);
	return refresh;
}

struct table_option materialized_note_refresh(struct arena *arena, const struct refresh *refresh)
{
	json_t *note = json_pack("{s:I, s:I, s:I, s:I, s:I}", "began", (json_int_t)refresh->began,
				 "duration", (json_int_t)refresh->duration, "rows",
				 (json_int_t)refresh->rows, "basis", (json_int_t)refresh->basis,
				 "attempted", (json_int_t)refresh->attempted);
	if (refresh->error) {
		bool is_text = utf8_is_valid(refresh->error, strlen(refresh->error));
		json_object_set_new(note, "error",
				    json_string(is_text ? refresh->error : "see the server's log"));
	}
	return write_note(arena, NOTE_REFRESH, note);
}

bool materialized_check_options(const struct table_options *options, struct error *err)
{
	if (!table_options_find(options, OPTION_REFRESH_EVERY) ||
	    table_options_find(options, NOTE_DEFINITION))
		return true;
	error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
		  "only a materialized view takes the parameter \"" OPTION_REFRESH_EVERY "\"");
	return error_hint(err, "Use CREATE MATERIALIZED VIEW.");
}

bool materialized_is_unpopulated(const struct table_options *options)
{
	json_t *note = read_note(options, NOTE_REFRESH);
	bool is_unpopulated = note && !number_in(note, "began");
	json_decref(note);
	return is_unpopulated;
}

void materialized_recognize(struct arena *arena, struct table *table)
{
	json_t *definition = read_note(&table->options, NOTE_DEFINITION);
	if (!definition)
		return;
	struct materialized *state = ARENA_NEW(arena, struct materialized);
	const char *period = table_options_find(&table->options, OPTION_REFRESH_EVERY);
	struct error ignored;
	if (period)
		materialized_parse_period(arena, period, &state->period, &ignored);
	state->env = read_env(arena, json_object_get(definition, "settings"));
	state->refresh = read_refresh(arena, table);
	table->kind = TABLE_MATERIALIZED_VIEW;
	table->view = read_view(arena, definition);
	table->view->materialized = state;
	if (table->declarations)
		table->declarations->query.plain = table->view->query;
	json_decref(definition);
}

struct table_options materialized_expectation(struct arena *arena, const struct table *table)
{
	static const char *const names[] = { NOTE_DEFINITION, NOTE_REFRESH };
	struct table_options expected = { 0 };
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		LIST_PUSH(arena, &expected,
			  (struct table_option){ names[i],
						 table_options_find(&table->options, names[i]) });
	return expected;
}

bool materialized_parse_period(struct arena *arena, const char *text, int64_t *out,
			       struct error *err)
{
	struct codec_context context = { type_of(TYPE_INTERVAL), &(struct expr_env){ 0 }, arena };
	struct value value;
	int128 span = codec_parse(&context, text, strlen(text), &value, err)
			      ? interval_span(&value.interval)
			      : 0;
	if (span >= SHORTEST_PERIOD && span <= LONGEST_PERIOD) {
		*out = (int64_t)span;
		return true;
	}
	error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
		  "invalid value for option \"" OPTION_REFRESH_EVERY "\": \"%s\"", text);
	return error_hint(err, "Give an interval from one second to ten years, such as '5 min'.");
}

int64_t materialized_due(const struct table *table)
{
	const struct materialized *state = table->view->materialized;
	return state->period ? state->refresh.attempted + state->period : 0;
}

struct expr_env materialized_env(const struct table *table, const struct expr_env *env)
{
	struct expr_env own = table->view->materialized->env;
	own.transaction_time = env->transaction_time;
	own.statement_time = env->statement_time;
	own.interrupt = env->interrupt;
	own.session = env->session;
	return own;
}

bool materialized_env_is(const struct table *table, const struct expr_env *env)
{
	const struct expr_env *own = &table->view->materialized->env;
	return !strcmp(zone_name(own->zone), zone_name(env->zone)) &&
	       own->date_style == env->date_style && own->date_order == env->date_order &&
	       own->interval_style == env->interval_style &&
	       MAX(own->float_digits_dropped, 0) == MAX(env->float_digits_dropped, 0) &&
	       own->bytea_escape == env->bytea_escape;
}

struct table_list materialized_list(const struct catalog_set *set, struct arena *arena)
{
	struct catalog_list stores = catalog_set_stores(set, arena);
	struct table_list views = { 0 };
	LIST_EACH(store, &stores) {
		struct error ignored;
		const struct table_list *tables = metadata_tables(*store, arena, NULL, &ignored);
		for (int i = 0; tables && i < tables->count; i++)
			if (table_is_materialized(tables->items[i]))
				LIST_PUSH(arena, &views, tables->items[i]);
	}
	return views;
}
