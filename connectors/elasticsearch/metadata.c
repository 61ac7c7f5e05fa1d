/* connectors/elasticsearch/metadata.c: indexes, aliases, data streams and patterns as tables. */
#include "connectors/elasticsearch/elasticsearch.h"

bool search_list_schemas(struct source *source, struct arena *arena, struct string_list *out,
			 struct error *err)
{
	struct search_call call = { nosql_of(source) };
	search_call_begin(&call, NULL, "");
	bool ok = search_call_wait(&call, err) || error_is(err, SQLSTATE_INSUFFICIENT_PRIVILEGE);
	search_call_release(&call);
	LIST_PUSH(arena, out, arena_strdup(arena, source->default_schema));
	return ok;
}

static bool is_closed(struct json entry)
{
	struct json attribute;
	for (struct json_cursor list = { reply_find(entry, "attributes") };
	     reply_next(&list, &attribute);)
		if (reply_is(attribute, "closed"))
			return true;
	return false;
}

bool search_list_tables(struct source *source, struct arena *arena, const char *schema,
			struct table_list *out, struct error *err)
{
	if (schema && strcmp(schema, source->default_schema) != 0)
		return true;
	struct search_call call = { nosql_of(source) };
	search_call_begin(&call, NULL, "_resolve/index/*");
	bool ok = search_call_wait(&call, err);
	struct json kind, list, entry;
	for (struct json_cursor kinds = { call.reply };
	     ok && reply_next_member(&kinds, &kind, &list);) {
		for (struct json_cursor entries = { list }; reply_next(&entries, &entry);) {
			const char *name = reply_string(arena, reply_find(entry, "name"));
			if (*name && *name != '.' && !is_closed(entry))
				nosql_add_table(arena, out, source->default_schema, name);
		}
	}
	search_call_release(&call);
	return ok;
}

/* Those that are defaults for the fields of a mapping.  None if the user may not read them. */
static bool read_settings(struct search_call *call, const char *index, struct error *err)
{
	search_call_begin(call, index, "_settings/index.mode,index.mapping.ignore*");
	if (search_call_wait(call, err))
		return true;
	call->reply = (struct json){ 0 };
	return error_is(err, SQLSTATE_INSUFFICIENT_PRIVILEGE) ||
	       error_is(err, SQLSTATE_SOURCE_TABLE_CHANGED);
}

/* Sets `*found` unless the name matches no index. */
static bool read_columns(struct search_call *call, struct arena *arena, struct table *table,
			 bool *found, struct error *err)
{
	search_call_begin(call, table->name, "_mapping");
	if (!search_call_wait(call, err))
		return error_is(err, SQLSTATE_SOURCE_TABLE_CHANGED) || call->response.status == 400;
	*found = json_count(call->reply);
	struct search_call settings = { call->source };
	bool ok = read_settings(&settings, table->name, err) &&
		  search_read_mappings(arena, call->reply, settings.reply, table, err);
	search_call_release(&settings);
	if (ok)
		nosql_mark_distrusted(call->source, table);
	return ok;
}

/* An index that has lost a shard still has a definition. */
static void read_size(struct search_call *call, struct arena *arena, struct table *table)
{
	struct search_table *own = ARENA_NEW(arena, struct search_table);
	struct error ignored;
	search_call_begin(call, table->name, "_count");
	search_call_wait(call, &ignored);
	table->statistics.rows = (double)reply_integer(reply_find(call->reply, "count"), -1);
	own->shards = (int)reply_integer(reply_find(call->reply, "_shards.total"), 1);
	table->native = own;
}

bool search_describe_tables(struct source *source, struct arena *arena, const char *schema,
			    const char *name, struct table_list *out, struct error *err)
{
	struct table_list named = { 0 };
	if (name && strcmp(schema, source->default_schema) == 0 && *name != '_' &&
	    name[strspn(name, ".")])
		nosql_add_table(arena, &named, schema, name);
	bool ok = name || search_list_tables(source, arena, schema, &named, err);
	struct search_call call = { nosql_of(source) };
	for (int i = 0; ok && i < named.count; i++) {
		bool found = false;
		ok = read_columns(&call, arena, named.items[i], &found, err) ||
		     (!name && error_is(err, SQLSTATE_FEATURE_NOT_SUPPORTED));
		if (ok && found && name)
			read_size(&call, arena, named.items[i]);
		if (found)
			LIST_PUSH(arena, out, named.items[i]);
	}
	search_call_release(&call);
	return ok;
}
