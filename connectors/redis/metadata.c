/* connectors/redis/metadata.c: the tables that files describe, or else the table of all keys. */
#include "connectors/redis/redis.h"

#define ALL_KEYS "keys"
#define ESTIMATE_KEYS 1000

static const struct internal_column all_keys_columns[] = {
	{ "key", TYPE_TEXT, { ROLE_SHOWN, .key_before = "" } },
	{ "type", TYPE_TEXT, { ROLE_TYPE } },
	{ "ttl", TYPE_INT8, { ROLE_TTL } },
	{ "value", TYPE_TEXT, { ROLE_SHOWN, true } },
	{ 0 },
};

static const struct internal_column internal_columns[] = {
	{ "_key", TYPE_TEXT, { ROLE_WHOLE, .key_before = "" } },
	{ "_value", TYPE_TEXT, { ROLE_WHOLE, true } },
	{ "_key_length", TYPE_INT8, { ROLE_LENGTH } },
	{ "_value_length", TYPE_INT8, { ROLE_LENGTH, true } },
	{ "_key_corrupt", TYPE_BOOL, { ROLE_CORRUPT } },
	{ "_value_corrupt", TYPE_BOOL, { ROLE_CORRUPT, true } },
	{ 0 },
};

static bool find_tables(struct nosql_source *base, struct arena *arena, struct descriptions *out,
			struct error *err)
{
	const struct redis_source *source = redis_of(base);
	const char *default_schema = base->base.default_schema;
	if (!descriptions_read(arena, source->folder, default_schema, out, err))
		return false;
	if (source->table_names.count)
		*out = descriptions_choose(arena, out, &source->table_names, default_schema);
	if (!out->count)
		LIST_PUSH(arena, out,
			  (struct description){ .schema = default_schema, .name = ALL_KEYS });
	return true;
}

static bool read_format(const struct description *description, bool of_value,
			struct redis_table *table, struct error *err)
{
	const struct described_part *part = of_value ? &description->value : &description->key;
	int format = record_format_named(part->format);
	if (format == FORMAT_OWN && strcasecmp(part->format, of_value ? "hash" : "zset") != 0) {
		description_error(description, NULL, "unknown dataFormat", err);
		return error_hint(err, "A key is raw, csv, json or zset, and a value is raw, csv, "
				       "json or hash.");
	}
	bool is_set = !of_value && format == FORMAT_HASH;
	table->formats[of_value] = is_set ? FORMAT_RAW : format;
	if (is_set)
		table->sorted_set = part->name;
	return !is_set || *part->name ||
	       description_error(description, NULL, "a zset key needs the \"name\" of the set",
				 err);
}

/* A text field that runs from within the prefix to the end of a raw key tells the whole key. */
static void mark_key_fields(struct arena *arena, const struct redis_table *own, struct table *table)
{
	LIST_EACH(column, &table->columns) {
		struct record_field field = *(const struct record_field *)column->native;
		if (field.of_value || own->formats[0] != FORMAT_RAW ||
		    column->type.id != TYPE_TEXT || field.end != SIZE_MAX ||
		    field.start > strlen(own->prefix))
			continue;
		field.key_before = arena_strndup(arena, own->prefix, field.start);
		column->native = arena_copy(arena, &field, sizeof(field));
	}
}

static bool add_described(const struct redis_source *source, struct arena *arena,
			  const struct description *description, struct redis_table *own,
			  struct table *table, struct error *err)
{
	const char *delimiter = source->delimiter;
	if (!read_format(description, false, own, err) ||
	    !read_format(description, true, own, err) ||
	    !record_add_fields(arena, description, own->formats, table, err))
		return false;
	table->traits = own->formats[0] << 8 | own->formats[1]; /* so that a change is noticed */
	if (delimiter && !own->sorted_set)
		own->prefix = strcmp(table->schema, "default")
				      ? arena_printf(arena, "%s%s%s%s", table->schema, delimiter,
						     table->name, delimiter)
				      : arena_printf(arena, "%s%s", table->name, delimiter);
	mark_key_fields(arena, own, table);
	return true;
}

static void *new_native(struct arena *arena, const struct description *description)
{
	struct redis_table *own = ARENA_NEW(arena, struct redis_table);
	*own = (struct redis_table){ "", .formats = { FORMAT_RAW, FORMAT_ANY } };
	return own;
}

static bool add_columns(struct nosql_source *base, struct arena *arena,
			const struct description *description, struct table *table,
			struct error *err)
{
	const struct redis_source *source = redis_of(base);
	struct redis_table *own = (struct redis_table *)table->native;
	bool is_described = description->value.format;
	if (is_described && !add_described(source, arena, description, own, table, err))
		return false;
	struct table_column like = { "", .hidden = source->hide_internal && table->columns.count,
				     .native_type = own->sorted_set };
	record_add_internal(arena, is_described ? internal_columns : all_keys_columns, like, table);
	for (int i = 0; i < table->columns.count; i++)
		if (((const struct record_field *)table->columns.items[i].native)->key_before)
			nosql_add_index(arena, table, i, false);
	return true;
}

/* From the share of the table's keys in one step of a scan. */
static bool add_node_rows(struct nosql_source *source, int node, struct arena *scratch,
			  struct table *table, struct error *err)
{
	const struct redis_table *own = table->native;
	struct redis_search search = redis_plan_search(scratch, table, &test_true);
	struct redis_pipeline pipeline = { node, scratch };
	redis_begin(&pipeline, own->sorted_set ? 2 : 1, own->sorted_set ? "ZCARD" : "DBSIZE");
	if (own->sorted_set)
		redis_add_string(&pipeline, own->sorted_set);
	else
		redis_add_scan(&pipeline, table, &search, "0", ESTIMATE_KEYS);
	if (!redis_run(source, NULL, &pipeline, err))
		return false;
	double keys = (double)pipeline.replies.items[0]->integer;
	if (!own->sorted_set) {
		if (!redis_check_scan(pipeline.replies.items[1], err))
			return false;
		double found = (double)pipeline.replies.items[1]->element[1]->elements;
		keys = MIN(keys, MAX(found, 1) * MAX(1, keys / ESTIMATE_KEYS));
	}
	table->statistics.rows = MAX(table->statistics.rows, 0) + keys;
	return true;
}

static bool estimate_rows(struct nosql_source *source, struct arena *arena, struct table *table,
			  struct error *err)
{
	struct arena scratch = { 0 };
	bool ok = true;
	for (int node = 0; ok && node < redis_of(source)->nodes.count; node++)
		ok = add_node_rows(source, node, &scratch, table, err);
	arena_release(&scratch);
	return ok || error_is(err, SQLSTATE_INSUFFICIENT_PRIVILEGE);
}

const struct record_tables redis_tables = { find_tables, new_native, add_columns, estimate_rows };

/* It tries each node and each description, so that a check of the catalog does. */
bool redis_list_schemas(struct source *source, struct arena *arena, struct string_list *out,
			struct error *err)
{
	struct table_list tables = { 0 };
	for (int node = 0; node < redis_of(nosql_of(source))->nodes.count; node++) {
		struct redis_pipeline pipeline = { node, arena };
		redis_begin(&pipeline, 1, "PING");
		if (!redis_run(nosql_of(source), NULL, &pipeline, err) &&
		    !error_is(err, SQLSTATE_INSUFFICIENT_PRIVILEGE))
			return false;
	}
	if (!record_describe_tables(source, arena, NULL, NULL, &tables, err))
		return false;
	nosql_add_schemas(arena, out, &tables);
	return true;
}
