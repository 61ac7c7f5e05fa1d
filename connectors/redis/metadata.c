/* connectors/redis/metadata.c: the tables that files describe, or else the table of all keys. */
#include "connectors/redis/redis.h"

#define ALL_KEYS "keys"
#define ESTIMATE_KEYS 1000

struct fixed_column {
	const char *name;
	uint8_t type;
	struct record_field field;
};

static const struct fixed_column all_keys_columns[] = {
	{ "key", TYPE_TEXT, { ROLE_SHOWN, .key_before = "" } },
	{ "type", TYPE_TEXT, { ROLE_TYPE } },
	{ "ttl", TYPE_INT8, { ROLE_TTL } },
	{ "value", TYPE_TEXT, { ROLE_SHOWN, true } },
	{ 0 },
};

static const struct fixed_column internal_columns[] = {
	{ "_key", TYPE_TEXT, { ROLE_WHOLE, .key_before = "" } },
	{ "_value", TYPE_TEXT, { ROLE_WHOLE, true } },
	{ "_key_length", TYPE_INT8, { ROLE_LENGTH } },
	{ "_value_length", TYPE_INT8, { ROLE_LENGTH, true } },
	{ "_key_corrupt", TYPE_BOOL, { ROLE_CORRUPT } },
	{ "_value_corrupt", TYPE_BOOL, { ROLE_CORRUPT, true } },
	{ 0 },
};

static bool find_tables(const struct redis_source *source, struct arena *arena,
			struct descriptions *out, struct error *err)
{
	const char *default_schema = source->base.base.default_schema;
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

static void add_column(struct arena *arena, struct table *table, struct table_column column)
{
	LIST_PUSH(arena, &table->columns, column);
	if (((const struct record_field *)column.native)->key_before)
		nosql_add_index(arena, table, table->columns.count - 1, false);
}

static bool add_fields(struct arena *arena, const struct description *description, bool of_value,
		       struct table *table, struct error *err)
{
	const struct redis_table *own = table->native;
	LIST_EACH(described, of_value ? &description->value.fields : &description->key.fields) {
		struct table_column column = described->column;
		struct record_field *field = record_map_field(arena, description, described,
							      own->formats[of_value], err);
		if (!field)
			return false;
		field->of_value = of_value;
		if (!of_value && own->formats[0] == FORMAT_RAW && column.type.id == TYPE_TEXT &&
		    field->end == SIZE_MAX && field->start <= strlen(own->prefix))
			field->key_before = arena_strndup(arena, own->prefix, field->start);
		column.native = field;
		add_column(arena, table, column);
	}
	return true;
}

static void add_fixed(struct arena *arena, struct table *table, const struct fixed_column *columns,
		      bool hidden)
{
	const struct redis_table *own = table->native;
	for (const struct fixed_column *each = columns; each->name; each++)
		if (table_find_column(table, each->name) < 0)
			add_column(arena, table,
				   (struct table_column){ each->name, type_of(each->type),
							  .hidden = hidden,
							  .native_type = own->sorted_set,
							  .native = &each->field });
}

static bool add_columns(const struct redis_source *source, struct arena *arena,
			const struct description *description, struct table *table,
			struct error *err)
{
	struct redis_table *own = ARENA_NEW(arena, struct redis_table);
	const char *delimiter = source->delimiter;
	table->native = own;
	own->prefix = "";
	if (!description->value.format) {
		own->formats[1] = FORMAT_ANY;
		add_fixed(arena, table, all_keys_columns, false);
		return true;
	}
	if (!read_format(description, false, own, err) || !read_format(description, true, own, err))
		return false;
	table->traits = own->formats[0] << 8 | own->formats[1]; /* so that a change is noticed */
	if (delimiter && !own->sorted_set)
		own->prefix = strcmp(table->schema, "default")
				      ? arena_printf(arena, "%s%s%s%s", table->schema, delimiter,
						     table->name, delimiter)
				      : arena_printf(arena, "%s%s", table->name, delimiter);
	if (!add_fields(arena, description, false, table, err) ||
	    !add_fields(arena, description, true, table, err))
		return false;
	add_fixed(arena, table, internal_columns, source->hide_internal && table->columns.count);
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

static bool estimate_rows(struct redis_source *source, struct table *table, struct error *err)
{
	struct arena scratch = { 0 };
	bool ok = true;
	for (int node = 0; ok && node < source->nodes.count; node++)
		ok = add_node_rows(&source->base, node, &scratch, table, err);
	arena_release(&scratch);
	return ok || error_is(err, SQLSTATE_INSUFFICIENT_PRIVILEGE);
}

bool redis_describe_tables(struct source *base, struct arena *arena, const char *schema,
			   const char *name, struct table_list *out, struct error *err)
{
	struct redis_source *source = redis_of(nosql_of(base));
	struct descriptions tables = { 0 };
	if (!find_tables(source, arena, &tables, err))
		return false;
	LIST_EACH(each, &tables) {
		if (!nosql_is_asked(schema, name, each->schema, each->name))
			continue;
		struct table *table = nosql_add_table(arena, out, each->schema, each->name);
		if (!add_columns(source, arena, each, table, err) ||
		    (name && !estimate_rows(source, table, err)))
			return false;
	}
	return true;
}

bool redis_list_tables(struct source *source, struct arena *arena, const char *schema,
		       struct table_list *out, struct error *err)
{
	return redis_describe_tables(source, arena, schema, NULL, out, err);
}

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
	if (!redis_list_tables(source, arena, NULL, &tables, err))
		return false;
	LIST_EACH(table, &tables)
		nosql_add_name(arena, out, (*table)->schema);
	return true;
}
