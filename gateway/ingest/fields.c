/*
 * gateway/ingest/fields.c: which field of a message fills which column.  The option kafka_fields
 * lists some as {"key": "column", "other": null}; every other column follows, under its own name.
 */
#include <jansson.h>
#include <stdlib.h>

#include "gateway/ingest/follower.h"

static const char *const fact_keys[FIELD_KINDS] = {
	[FIELD_PARTITION] = "_partition_id",
	[FIELD_OFFSET] = "_partition_offset",
	[FIELD_TIME] = "_timestamp",
	[FIELD_KEY] = "_key",
};

static void add_field(struct arena *arena, struct fields *fields, const char *key, int column)
{
	enum field_kind kind = FIELD_KINDS - 1;
	while (kind != FIELD_OWN && strcmp(key, fact_keys[kind]) != 0)
		kind--;
	LIST_PUSH(arena, &fields->list, (struct field){ arena_strdup(arena, key), column, kind });
}

static bool is_filled(const struct fields *fields, int column)
{
	LIST_EACH(field, &fields->list)
		if (field->column == column)
			return true;
	return false;
}

static bool add_listed(struct arena *arena, const struct table *table, json_t *listed,
		       struct fields *out, struct error *err)
{
	const char *key;
	json_t *value;
	json_object_foreach(listed, key, value) {
		const char *name = json_is_string(value) ? json_string_value(value) : "";
		int column = table_find_column(table, name);
		if (!json_is_null(value) &&
		    (column < 0 || table->columns.items[column].hidden || is_filled(out, column)))
			return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
					 "field \"%s\" names no column of its own", key);
		add_field(arena, out, key, column);
	}
	return true;
}

static bool read_option(struct arena *arena, const struct table *table, const char *text,
			struct fields *out, struct error *err)
{
	json_t *listed = json_loads(text, JSON_REJECT_DUPLICATES, NULL);
	bool ok = json_is_object(listed) ? add_listed(arena, table, listed, out, err)
					 : error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
						     "it is not a JSON object with each key once");
	json_decref(listed);
	if (ok)
		return true;
	error_hint(err, "Write it as '{\"userId\": \"user_id\", \"unwanted\": null}'.");
	return error_prefix(err, "option \"" FIELDS_OPTION "\"");
}

/* A column that was dropped and added again has its old field back. */
static void add_unlisted(struct arena *arena, struct fields *fields, const char *name, int column)
{
	LIST_EACH(field, &fields->list) {
		if (!strcmp(field->key, name)) {
			field->column = field->column < 0 ? column : field->column;
			return;
		}
	}
	add_field(arena, fields, name, column);
}

static int read_count(const struct table *table, const char *note, int otherwise)
{
	const char *text = table_options_find(&table->options, note);
	return text ? (int)strtol(text, NULL, 10) : otherwise;
}

static void add_count(struct arena *arena, const char *note, int count, struct table_options *out)
{
	LIST_PUSH(arena, out, (struct table_option){ note, arena_printf(arena, "%d", count) });
}

bool fields_read(struct arena *arena, const struct table *table, struct fields *out,
		 struct error *err)
{
	const char *option = table_options_find(&table->options, FIELDS_OPTION);
	*out = (struct fields){ 0 };
	if (option && !read_option(arena, table, option, out, err))
		return false;
	int listed = out->list.count;
	for (int i = 0; i < table->columns.count; i++)
		if (!table->columns.items[i].hidden && !is_filled(out, i))
			add_unlisted(arena, out, table->columns.items[i].name, i);
	for (int i = 0; i < (option ? listed : out->list.count); i++)
		out->required += out->list.items[i].kind == FIELD_OWN;
	out->required = read_count(table, REQUIRED_NOTE, out->required);
	return true;
}

bool fields_follow(struct arena *arena, const struct table_change *change,
		   struct table_options *out, struct error *err)
{
	const struct table *table = change->table;
	struct fields fields;
	struct buffer text = { 0 };
	if (!fields_read(arena, table, &fields, err))
		return false;
	buffer_putc(&text, '{');
	LIST_EACH(field, &fields.list) {
		const char *name =
			field->column < 0 ? NULL : table->columns.items[field->column].name;
		if (name && !strcmp(name, change->column.name))
			name = change->kind == CHANGE_RENAME_COLUMN ? change->name : NULL;
		buffer_puts(&text, field == fields.list.items ? "" : ", ");
		buffer_put_json(&text, field->key, strlen(field->key));
		buffer_puts(&text, name ? ": " : ": null");
		if (name)
			buffer_put_json(&text, name, strlen(name));
	}
	buffer_putc(&text, '}');
	LIST_PUSH(arena, out, (struct table_option){ FIELDS_OPTION, buffer_finish(&text, arena) });
	add_count(arena, REQUIRED_NOTE, fields.required, out);
	add_count(arena, CHANGES_NOTE, read_count(table, CHANGES_NOTE, 0) + 1, out);
	return true;
}
