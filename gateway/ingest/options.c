/* gateway/ingest/options.c: reads a table's kafka_ options, and checks them when they are set. */
#include "catalog/metadata.h"
#include "gateway/ingest/follower.h"

#define REJECTS_SUFFIX "_rejects"
#define NAME_BYTES 63

enum option { CATALOG, TOPIC, FORMAT, DELIMITER, FIELDS, START, ON_GAP, REJECTS, OPTION_COUNT };

static const struct {
	const char *name;
	const char *usual, *other; /* its two values, unless it is free */
} known[OPTION_COUNT] = {
	[CATALOG] = { "kafka_catalog" },
	[TOPIC] = { TOPIC_OPTION },
	[FORMAT] = { "kafka_format", "json", "csv" },
	[DELIMITER] = { "kafka_delimiter" },
	[FIELDS] = { FIELDS_OPTION },
	[START] = { "kafka_start", "earliest", "latest" },
	[ON_GAP] = { "kafka_on_gap", "stop", "continue" },
	[REJECTS] = { "kafka_rejects" },
};

static const char *value_of(const struct table *table, enum option option)
{
	return table_options_find(&table->options, known[option].name);
}

static bool has_other(const struct table *table, enum option option)
{
	const char *value = value_of(table, option);
	return value && !strcasecmp(value, known[option].other);
}

static bool refuse_value(enum option option, const char *value, struct error *err)
{
	return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
			 "invalid value for option \"%s\": \"%s\"", known[option].name, value);
}

static bool check_value(const struct table_option *given, struct error *err)
{
	enum option option = 0;
	while (option < OPTION_COUNT && strcmp(given->name, known[option].name) != 0)
		option++;
	const char *value = given->value;
	if (option == OPTION_COUNT) {
		error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "unrecognized parameter \"%s\"",
			  given->name);
		return error_hint(err, "Those for a topic are kafka_catalog, _topic, _format, "
				       "_delimiter, _fields, _start, _on_gap and _rejects.");
	}
	if (!value)
		return true;
	if (known[option].usual && strcasecmp(value, known[option].usual) != 0 &&
	    strcasecmp(value, known[option].other) != 0) {
		refuse_value(option, value, err);
		return error_hint(err, "It is '%s' or '%s'.", known[option].usual,
				  known[option].other);
	}
	if (option == DELIMITER && (strlen(value) != 1 || strchr("\"\r\n", *value))) {
		refuse_value(option, value, err);
		return error_hint(err, "It is one ASCII character, such as ';' or E'\\t'.");
	}
	return (*value && (option != REJECTS || strlen(value) <= NAME_BYTES)) ||
	       refuse_value(option, value, err);
}

static struct catalog *find_source(const struct catalog_set *catalogs, const char *name,
				   struct error *err)
{
	struct catalog *catalog = name ? catalog_set_find(catalogs, name) : NULL;
	if (catalog && !catalog_usable(catalog, err))
		return NULL;
	if (catalog && catalog->source->connector->streams)
		return catalog;
	if (!name)
		error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
			  "option \"kafka_catalog\" is missing");
	else if (!catalog)
		error_set(err, SQLSTATE_INVALID_CATALOG_NAME, "catalog \"%s\" does not exist",
			  name);
	else
		error_set(err, SQLSTATE_WRONG_OBJECT_TYPE, "catalog \"%s\" has no topics", name);
	error_hint(err, "Set kafka_catalog to a catalog whose file has connector.name=kafka.");
	return NULL;
}

/* NULL unless the note is about the table's topic. */
static const char *read_note(const struct table *table, const char *name)
{
	const char *note = table_options_find(&table->options, name),
		   *topic = value_of(table, TOPIC);
	size_t length = strlen(topic);
	return note && !strncmp(note, topic, length) && note[length] == ' ' ? note + length + 1
									    : NULL;
}

const char *subscription_note(const struct subscription *subscription, struct stream *stream,
			      struct arena *arena)
{
	return arena_printf(arena, "%s %s", subscription->request.topic,
			    subscription->calls->position(stream, arena));
}

static const char *name_rejects(struct arena *arena, const char *table)
{
	size_t length = MIN(strlen(table), NAME_BYTES - strlen(REJECTS_SUFFIX));
	while (!utf8_is_valid(table, length))
		length--;
	return arena_printf(arena, "%.*s" REJECTS_SUFFIX, (int)length, table);
}

bool subscription_read(const struct catalog_set *catalogs, struct arena *arena,
		       const struct table *table, struct subscription *out, struct error *err)
{
	struct catalog *catalog = find_source(catalogs, value_of(table, CATALOG), err);
	if (!catalog)
		return false;
	const char *position = read_note(table, POSITION_NOTE), *rejects = value_of(table, REJECTS);
	const char *delimiter = value_of(table, DELIMITER);
	*out = (struct subscription){
		catalog,
		catalog->source->connector->streams,
		{ value_of(table, TOPIC), position ? position : read_note(table, START_NOTE),
		  has_other(table, START), has_other(table, ON_GAP) },
		.rejects = rejects ? rejects : name_rejects(arena, table->name),
	};
	if (has_other(table, FORMAT))
		out->syntax = (struct syntax){ *(delimiter ? delimiter : ","), true };
	return true;
}

struct table_options subscription_terms(struct arena *arena, const struct table *table)
{
	static const char *const notes[] = { CHANGES_NOTE, START_NOTE, POSITION_NOTE };
	struct table_options terms = { 0 };
	for (size_t i = 0; i < OPTION_COUNT + ARRAY_SIZE(notes); i++) {
		const char *name = i < OPTION_COUNT ? known[i].name : notes[i - OPTION_COUNT];
		LIST_PUSH(arena, &terms,
			  (struct table_option){ name, table_options_find(&table->options, name) });
	}
	return terms;
}

bool describe_anew(struct source *source, struct arena *arena, const char *schema, const char *name,
		   const struct table **out, struct error *err)
{
	struct table_list found = { 0 };
	bool ok = source->connector->describe_tables(source, arena, schema, name, &found, err);
	*out = found.count ? found.items[0] : NULL;
	return ok;
}

/* Any table that shows the topic shows its whole messages, so the right to read one will do. */
static bool check_topic(const struct ingest_asker *asker, const struct subscription *subscription,
			struct error *err)
{
	struct catalog *catalog = subscription->catalog;
	const char *topic = subscription->request.topic;
	struct table_list tables = { 0 };
	if (!rights_show(asker->rights, (struct object_name){ catalog->name }))
		return rights_deny("topic", topic, err);
	if (!catalog->source->connector->list_tables(catalog->source, asker->arena, NULL, &tables,
						     err))
		return catalog_error(catalog, err);
	LIST_EACH(table, &tables)
		if (!strcmp(subscription->calls->topic_of(*table), topic) &&
		    rights_cover(asker->rights, RIGHT_SELECT,
				 (struct object_name){ catalog->name, (*table)->schema,
						       (*table)->name }))
			return true;
	if (!rights_cover(asker->rights, RIGHT_SELECT, (struct object_name){ catalog->name }))
		return rights_deny("topic", topic, err);
	error_set(err, SQLSTATE_UNDEFINED_TABLE, "topic \"%s\" does not exist", topic);
	error_hint(err, "Create it first. If the catalog's file lists its tables, add it there.");
	return catalog_error(catalog, err);
}

static bool check_rejects(const struct ingest_asker *asker, const struct table *table,
			  const char *name, struct error *err)
{
	struct object_name object = { table->catalog->name, table->schema, name };
	if (!rights_cover(asker->rights, RIGHT_CREATE, object) ||
	    !rights_cover(asker->rights, RIGHT_INSERT, object))
		return rights_deny("table", name, err);
	if (!strcmp(name, table->name))
		return refuse_value(REJECTS, name, err);
	return rejects_check(table->catalog->source, asker->arena, table->schema, name, err);
}

/* "Latest" is the moment of the statement, and not that at which a thread gets to it. */
static bool fix_start(const struct ingest_asker *asker, const struct subscription *subscription,
		      struct table_options *out, struct error *err)
{
	struct stream_request request = { subscription->request.topic, .starts_at_end = true,
					  .interrupt = asker->interrupt };
	struct table_option note = { START_NOTE };
	if (subscription->request.starts_at_end) {
		struct stream *stream =
			subscription->calls->open(subscription->catalog->source, &request, err);
		if (!stream)
			return catalog_error(subscription->catalog, err);
		note.value = subscription_note(subscription, stream, asker->arena);
		subscription->calls->close(stream);
	}
	LIST_PUSH(asker->arena, out, note);
	return true;
}

static bool is_changed(const struct table_change *change, const char *name)
{
	LIST_EACH(option, &change->options)
		if (!strcmp(option->name, name))
			return true;
	return false;
}

static struct table with_changes(struct arena *arena, const struct table_change *change)
{
	struct table table = *change->table;
	table.options = (struct table_options){ 0 };
	LIST_EACH(option, &change->options)
		if (option->value)
			LIST_PUSH(arena, &table.options, *option);
	LIST_EACH(option, &change->table->options)
		if (!is_changed(change, option->name))
			LIST_PUSH(arena, &table.options, *option);
	return table;
}

static bool check_options(const struct ingest_asker *asker, const struct table_change *change,
			  struct table_options *out, struct error *err)
{
	struct table table = with_changes(asker->arena, change);
	struct subscription subscription;
	struct fields fields;
	if (table.kind != TABLE_PLAIN || catalog_is_temporary(table.catalog))
		return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
				 "only a lasting table of a store can follow a topic");
	if (!fields_read(asker->arena, &table, &fields, err))
		return false;
	if (is_changed(change, FIELDS_OPTION))
		LIST_PUSH(asker->arena, out, (struct table_option){ REQUIRED_NOTE });
	if (!value_of(&table, TOPIC))
		return true;
	ingest_expect();
	return subscription_read(asker->catalogs, asker->arena, &table, &subscription, err) &&
	       check_topic(asker, &subscription, err) &&
	       check_rejects(asker, &table, subscription.rejects, err) &&
	       (!(is_changed(change, TOPIC_OPTION) || is_changed(change, known[START].name)) ||
		fix_start(asker, &subscription, out, err));
}

/* The rejects of a table that follows a topic stay where they are, and where it had the right. */
static void keep_rejects(struct arena *arena, const struct table *table, struct table_options *out)
{
	ingest_expect();
	if (!value_of(table, REJECTS))
		LIST_PUSH(arena, out,
			  (struct table_option){ known[REJECTS].name,
						 name_rejects(arena, table->name) });
}

/* A new column shows more of each message.  A right in the whole catalog needs no broker. */
static bool check_new_column(const struct ingest_asker *asker, const struct table *table,
			     struct error *err)
{
	struct subscription subscription;
	return !value_of(table, TOPIC) ||
	       rights_cover(asker->rights, RIGHT_SELECT,
			    (struct object_name){ value_of(table, CATALOG) }) ||
	       (subscription_read(asker->catalogs, asker->arena, table, &subscription, err) &&
		check_topic(asker, &subscription, err));
}

bool ingest_amend(const struct ingest_asker *asker, const struct table_change *change,
		  struct table_options *out, struct error *err)
{
	const struct table *table = change->table;
	bool has_any = false;
	if (change->kind == CHANGE_RENAME_TABLE && value_of(table, TOPIC))
		keep_rejects(asker->arena, table, out);
	if (change->kind == CHANGE_ADD_COLUMN && !check_new_column(asker, table, err))
		return false;
	if (change->kind == CHANGE_ADD_COLUMN || change->kind == CHANGE_DROP_COLUMN ||
	    change->kind == CHANGE_RENAME_COLUMN)
		return !(value_of(table, TOPIC) || value_of(table, FIELDS)) ||
		       fields_follow(asker->arena, change, out, err);
	LIST_EACH(option, &change->options) {
		if (strncmp(option->name, STREAM_OPTION_PREFIX, strlen(STREAM_OPTION_PREFIX)) != 0)
			continue;
		if (!check_value(option, err))
			return false;
		has_any = true;
	}
	return !has_any || check_options(asker, change, out, err);
}
