/* connectors/kafka/metadata.c: the tables that files describe, and one for each other topic. */
#include "connectors/kafka/kafka.h"

static const struct internal_column internal_columns[] = {
	{ "partition_id", TYPE_INT8, { ROLE_PARTITION }, .not_null = true },
	{ "partition_offset", TYPE_INT8, { ROLE_OFFSET }, .not_null = true },
	{ "message_corrupt", TYPE_BOOL, { ROLE_CORRUPT, true }, .not_null = true },
	{ "message", TYPE_TEXT, { ROLE_SHOWN, true } },
	{ "headers", TYPE_JSONB, { ROLE_HEADERS }, .not_null = true },
	{ "message_length", TYPE_INT8, { ROLE_LENGTH, true } },
	{ "key_corrupt", TYPE_BOOL, { ROLE_CORRUPT }, .not_null = true },
	{ "key", TYPE_TEXT, { ROLE_SHOWN } },
	{ "key_length", TYPE_INT8, { ROLE_LENGTH } },
	{ "timestamp", TYPE_TIMESTAMPTZ, { ROLE_TIME } },
	{ 0 },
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
static bool find_tables(struct nosql_source *base, struct arena *arena, struct descriptions *out,
			struct error *err)
{
	const struct kafka_source *source = kafka_of(base);
	const char *schema = base->base.default_schema;
	struct topic_search search = { arena };
	if (!descriptions_read(arena, source->folder, schema, out, err))
		return false;
	if (source->table_names.count) {
		*out = descriptions_choose(arena, out, &source->table_names, schema);
		return true;
	}
	if (!nosql_use(base, NULL, search_topics, &search, err))
		return false;
	const struct descriptions files = *out;
	/* Two underscores begin the names of the brokers' own topics. */
	LIST_EACH(topic, &search.topics)
		if (strncmp(*topic, "__", 2) != 0 && !is_taken(&files, schema, *topic))
			LIST_PUSH(arena, out, description_plain(schema, *topic));
	return true;
}

static bool read_format(const struct description *description, const struct described_part *part,
			int *out, struct error *err)
{
	*out = record_format_named(part->format);
	if (*out != FORMAT_OWN || !part->fields.count)
		return true;
	description_error(description, NULL, "unknown dataFormat", err);
	return error_hint(err, "A key or a message is raw, csv or json.");
}

static void *new_native(struct arena *arena, const struct description *description)
{
	struct kafka_table *own = ARENA_NEW(arena, struct kafka_table);
	own->topic = arena_strdup(arena, *description->stored_name ? description->stored_name
								   : description->name);
	return own;
}

static bool add_columns(struct nosql_source *base, struct arena *arena,
			const struct description *description, struct table *table,
			struct error *err)
{
	const struct kafka_source *source = kafka_of(base);
	struct kafka_table *own = (struct kafka_table *)table->native;
	if (!read_format(description, &description->key, &own->formats[0], err) ||
	    !read_format(description, &description->value, &own->formats[1], err) ||
	    !record_add_fields(arena, description, own->formats, table, err))
		return false;
	struct table_column like = { source->internal_prefix,
				     .hidden = source->hide_internal && table->columns.count,
				     .native_type = own->topic };
	record_add_internal(arena, internal_columns, like, table);
	return true;
}

/* Offsets, of which compaction and transactions leave some without a message. */
static bool estimate_rows(struct nosql_source *source, struct arena *arena, struct table *table,
			  struct error *err)
{
	const struct kafka_table *own = table->native;
	struct kafka_extent extent = { own->topic };
	if (!kafka_find_extent(source, NULL, arena, &extent, err))
		return false;
	table->statistics.rows = 0;
	for (int i = 0; i < extent.count; i++)
		table->statistics.rows += (double)MAX(extent.ends[i] - extent.starts[i], 0);
	return true;
}

const struct record_tables kafka_tables = { find_tables, new_native, add_columns, estimate_rows };

/* The brokers are asked even if the tables are named, so that a check of the catalog tries them. */
bool kafka_list_schemas(struct source *base, struct arena *arena, struct string_list *out,
			struct error *err)
{
	struct nosql_source *source = nosql_of(base);
	struct table_list tables = { 0 };
	if ((kafka_of(source)->table_names.count &&
	     !nosql_use(source, NULL, search_topics, &(struct topic_search){ arena }, err)) ||
	    !record_list_tables(base, arena, NULL, &tables, err))
		return false;
	nosql_add_name(arena, out, base->default_schema);
	nosql_add_schemas(arena, out, &tables);
	return true;
}
