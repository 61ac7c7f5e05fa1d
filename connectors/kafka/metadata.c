/* connectors/kafka/metadata.c: the tables that files describe, and one for each other topic. */
#include "connectors/kafka/kafka.h"

static const struct {
	const char *name;
	uint8_t type;
	bool not_null;
	struct record_field field;
} internal_columns[] = {
	{ "partition_id", TYPE_INT8, true, { ROLE_PARTITION } },
	{ "partition_offset", TYPE_INT8, true, { ROLE_OFFSET } },
	{ "message_corrupt", TYPE_BOOL, true, { ROLE_CORRUPT, true } },
	{ "message", TYPE_TEXT, false, { ROLE_SHOWN, true } },
	{ "headers", TYPE_JSONB, true, { ROLE_HEADERS } },
	{ "message_length", TYPE_INT8, false, { ROLE_LENGTH, true } },
	{ "key_corrupt", TYPE_BOOL, true, { ROLE_CORRUPT } },
	{ "key", TYPE_TEXT, false, { ROLE_SHOWN } },
	{ "key_length", TYPE_INT8, false, { ROLE_LENGTH } },
	{ "timestamp", TYPE_TIMESTAMPTZ, false, { ROLE_TIME } },
};

struct topic_search {
	struct arena *arena;
	struct string_list topics;
};

static bool search_topics(struct nosql_link *link, void *context, struct error *err)
{
	struct topic_search *search = context;
	return kafka_list_topics(kafka_link_of(link), search->arena, &search->topics, err);
}

static bool is_taken(const struct descriptions *tables, const char *schema, const char *name)
{
	LIST_EACH(table, tables)
		if (nosql_is_asked(schema, name, table->schema, table->name))
			return true;
	return false;
}

/* kafka.table-names, if it is set, says which tables there are. */
static bool find_tables(struct kafka_source *source, struct arena *arena, struct descriptions *out,
			struct error *err)
{
	const char *schema = source->base.base.default_schema;
	struct topic_search search = { arena };
	if (!descriptions_read(arena, source->folder, schema, out, err))
		return false;
	if (source->table_names.count) {
		*out = descriptions_choose(arena, out, &source->table_names, schema);
		return true;
	}
	if (!nosql_use(&source->base, NULL, search_topics, &search, err))
		return false;
	const struct descriptions files = *out;
	/* Two underscores begin the names of the brokers' own topics. */
	LIST_EACH(topic, &search.topics)
		if (strncmp(*topic, "__", 2) != 0 && !is_taken(&files, schema, *topic))
			LIST_PUSH(arena, out, description_plain(schema, *topic));
	return true;
}

static struct table *add_table(struct arena *arena, const struct description *description,
			       struct table_list *out)
{
	struct table *table = nosql_add_table(arena, out, description->schema, description->name);
	struct kafka_table *own = ARENA_NEW(arena, struct kafka_table);
	own->topic = *description->stored_name ? description->stored_name : table->name;
	table->native = own;
	return table;
}

static bool add_fields(struct arena *arena, const struct description *description, bool of_value,
		       struct table *table, struct kafka_table *own, struct error *err)
{
	const struct described_part *part = of_value ? &description->value : &description->key;
	int format = own->formats[of_value] = record_format_named(part->format);
	if (format == FORMAT_OWN && part->fields.count) {
		description_error(description, NULL, "unknown dataFormat", err);
		return error_hint(err, "A key or a message is raw, csv or json.");
	}
	LIST_EACH(described, &part->fields) {
		struct table_column column = described->column;
		struct record_field *field =
			record_map_field(arena, description, described, format, err);
		if (!field)
			return false;
		field->of_value = of_value;
		column.native = field;
		LIST_PUSH(arena, &table->columns, column);
	}
	return true;
}

static bool add_columns(const struct kafka_source *source, struct arena *arena,
			const struct description *description, struct table *table,
			struct error *err)
{
	struct kafka_table *own = (struct kafka_table *)table->native;
	if (!add_fields(arena, description, false, table, own, err) ||
	    !add_fields(arena, description, true, table, own, err))
		return false;
	bool hidden = source->hide_internal && table->columns.count;
	for (size_t i = 0; i < ARRAY_SIZE(internal_columns); i++) {
		const char *name = arena_printf(arena, "%s%s", source->internal_prefix,
						internal_columns[i].name);
		if (table_find_column(table, name) < 0)
			LIST_PUSH(arena, &table->columns,
				  (struct table_column){ name, type_of(internal_columns[i].type),
							 internal_columns[i].not_null, hidden,
							 .native_type = own->topic,
							 .native = &internal_columns[i].field });
	}
	return true;
}

/* Offsets, of which compaction and transactions leave some without a message. */
static bool estimate_rows(struct kafka_source *source, struct arena *arena, struct table *table,
			  struct error *err)
{
	const struct kafka_table *own = table->native;
	struct kafka_extent extent = { own->topic };
	if (!kafka_find_extent(&source->base, NULL, arena, &extent, err))
		return false;
	table->statistics.rows = 0;
	for (int i = 0; i < extent.count; i++)
		table->statistics.rows += (double)MAX(extent.ends[i] - extent.starts[i], 0);
	return true;
}

bool kafka_describe_tables(struct source *base, struct arena *arena, const char *schema,
			   const char *name, struct table_list *out, struct error *err)
{
	struct kafka_source *source = kafka_of(nosql_of(base));
	struct descriptions tables = { 0 };
	if (!find_tables(source, arena, &tables, err))
		return false;
	LIST_EACH(each, &tables) {
		if (!nosql_is_asked(schema, name, each->schema, each->name))
			continue;
		struct table *table = add_table(arena, each, out);
		if (!add_columns(source, arena, each, table, err) ||
		    (name && !estimate_rows(source, arena, table, err)))
			return false;
	}
	return true;
}

bool kafka_list_tables(struct source *source, struct arena *arena, const char *schema,
		       struct table_list *out, struct error *err)
{
	struct descriptions tables = { 0 };
	if (!find_tables(kafka_of(nosql_of(source)), arena, &tables, err))
		return false;
	LIST_EACH(each, &tables)
		if (nosql_is_asked(schema, NULL, each->schema, each->name))
			add_table(arena, each, out);
	return true;
}

bool kafka_list_schemas(struct source *base, struct arena *arena, struct string_list *out,
			struct error *err)
{
	struct kafka_source *source = kafka_of(nosql_of(base));
	struct descriptions tables = { 0 };
	if ((source->table_names.count && !nosql_use(&source->base, NULL, search_topics,
						     &(struct topic_search){ arena }, err)) ||
	    !find_tables(source, arena, &tables, err))
		return false;
	nosql_add_name(arena, out, base->default_schema);
	LIST_EACH(table, &tables)
		nosql_add_name(arena, out, table->schema);
	return true;
}
