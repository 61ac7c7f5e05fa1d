/* connectors/hive/serde.c: chooses formats, and fits Parquet's and ORC's columns to a table's. */
#include "connectors/hive/serde.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "connectors/hive/text.h"
#include "storage/folders.h"

#define HIVE "org.apache.hadoop.hive."
#define HCATALOG_JSON "org.apache.hive.hcatalog.data.JsonSerDe"

struct java_class {
	const char *name;
	enum serde_kind kind;
};

static const struct java_class libraries[] = {
	{ HIVE "ql.io.parquet.serde.ParquetHiveSerDe", SERDE_PARQUET },
	{ "parquet.hive.serde.ParquetHiveSerDe", SERDE_PARQUET },
	{ HIVE "ql.io.orc.OrcSerde", SERDE_ORC },
	{ HIVE "serde2.lazy.LazySimpleSerDe", SERDE_DELIMITED },
	{ HIVE "serde2.OpenCSVSerde", SERDE_CSV },
	{ HIVE "serde2.JsonSerDe", SERDE_JSON },
	{ HCATALOG_JSON, SERDE_JSON },
	{ "org.openx.data.jsonserde.JsonSerDe", SERDE_JSON },
	{ 0 },
};

/* SERDE_DELIMITED stands for lines of any kind here. */
static const struct java_class input_formats[] = {
	{ HIVE "ql.io.parquet.MapredParquetInputFormat", SERDE_PARQUET },
	{ "parquet.hive.DeprecatedParquetInputFormat", SERDE_PARQUET },
	{ HIVE "ql.io.orc.OrcInputFormat", SERDE_ORC },
	{ "org.apache.hadoop.mapred.TextInputFormat", SERDE_DELIMITED },
	{ "com.hadoop.mapred.DeprecatedLzoTextInputFormat", SERDE_DELIMITED },
	{ "com.hadoop.mapreduce.LzoTextInputFormat", SERDE_DELIMITED },
	{ 0 },
};

static enum serde_kind kind_of(const struct java_class *known, const char *name)
{
	while (known->name && (!name || strcmp(known->name, name) != 0))
		known++;
	return known->kind;
}

static bool refuse_class(const char *table, const char *role, const char *name, struct error *err)
{
	error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
		  "\"%s\" has the %s %s, which is not supported", table, role,
		  name ? name : "(none)");
	return error_hint(
		err, "Parquet, ORC, and text with the plain, OpenCSV or a JSON SerDe can be read.");
}

static bool find_kind(struct arena *arena, const struct hive_table *table,
		      const struct hive_storage *storage, enum serde_kind *out, struct error *err)
{
	const char *provider = spark_provider(arena, table);
	if (provider) {
		*out = !strcmp(provider, "parquet") ? SERDE_PARQUET
		       : !strcmp(provider, "orc")   ? SERDE_ORC
						    : 0;
		return *out || refuse_class(table->name, "Spark data source", provider, err);
	}
	if (!(*out = kind_of(libraries, storage->serde.library)))
		return refuse_class(table->name, "SerDe", storage->serde.library, err);
	return kind_of(input_formats, storage->input_format) == MIN(*out, SERDE_DELIMITED) ||
	       refuse_class(table->name, "input format", storage->input_format, err);
}

/* NULL for a table that is no more than its files. */
static const char *foreign_kind(const struct hive_table *table)
{
	static const char *const marks[][3] = {
		{ "transactional", "true", "a transactional Hive" },
		{ "table_type", "iceberg", "an Iceberg" },
		{ "table_type", "delta", "a Delta Lake" },
		{ "spark.sql.sources.provider", "delta", "a Delta Lake" },
		{ "spark.sql.sources.provider", "iceberg", "an Iceberg" },
		{ "spark.sql.sources.provider", "hudi", "a Hudi" },
	};
	for (size_t i = 0; i < ARRAY_SIZE(marks); i++)
		if (bytes_spell(parameter_bytes(&table->parameters, marks[i][0]), marks[i][1]))
			return marks[i][2];
	const char *input = table->storage.input_format;
	return input && strstr(input, "Hoodie") ? "a Hudi" : NULL;
}

bool serde_check_table(struct arena *arena, const struct hive_table *table, struct error *err)
{
	if (hive_is_view(table->kind)) {
		error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
			  "\"%s\" is a view in the metastore, which is not supported", table->name);
		return error_hint(
			err,
			"Its text is in another engine's SQL. Write it again with CREATE VIEW here.");
	}
	const char *kind = foreign_kind(table);
	const char *handler = parameter_text(arena, &table->parameters, "storage_handler");
	enum serde_kind ignored;
	if (kind)
		return table_refuse(table->name, kind, err);
	if (handler)
		return refuse_class(table->name, "storage handler", handler, err);
	if (table->keys.count && spark_provider(arena, table) &&
	    !bytes_spell(parameter_bytes(&table->parameters, "spark.sql.partitionProvider"),
			 "catalog")) {
		error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
			  "Spark keeps the partitions of \"%s\" out of the metastore", table->name);
		return error_hint(err, "Run MSCK REPAIR TABLE on it in Spark.");
	}
	return find_kind(arena, table, &table->storage, &ignored, err);
}

/*
 * Old writers mark no strings as such, Spark pads a char, and each has its own idea of whether a
 * timestamp is an instant.  A cast would give other values than these.
 */
static struct type label_for(struct type stored, const struct hive_type *declared)
{
	int from = type_element(stored).id, to = type_element(declared->sql).id;
	const struct hive_type *element =
		type_is_array(declared->sql) ? declared->parts.items[0] : declared;
	bool are_times = (from == TYPE_TIMESTAMP || from == TYPE_TIMESTAMPTZ) &&
			 (to == TYPE_TIMESTAMP || to == TYPE_TIMESTAMPTZ);
	bool are_strings =
		(from == TYPE_BYTEA || from == TYPE_TEXT) && (to == TYPE_BYTEA || to == TYPE_TEXT);
	if (type_is_array(stored) != type_is_array(declared->sql) || !(are_times || are_strings))
		return stored;
	struct type label = type_of(element->kind == HIVE_CHAR ? TYPE_BPCHAR : to);
	return type_is_array(stored) ? type_array(label) : label;
}

static bool read_columnar_layout(struct file *file, const struct format_options *options,
				 struct arena *arena, struct file_layout *out, struct error *err)
{
	const struct serde *serde = CONTAINER_OF(options, struct serde, base);
	if (!serde->stored->read_layout(file, options, arena, out, err))
		return false;
	/* Hive's first ORC writer gave its columns no names. */
	bool by_name = serde->by_name &&
		       !(out->columns.count && !strcmp(out->columns.items->name, "_col0"));
	for (int i = 0; !by_name && i < out->columns.count; i++)
		out->columns.items[i].name =
			i < serde->columns.count ? arena_strdup(arena, serde->columns.items[i].name)
						 : "";
	for (int i = 0; i < serde->columns.count; i++) {
		const struct hive_column *column = &serde->columns.items[i];
		int position = file_columns_find(&out->columns, column->name);
		if (position < 0)
			continue;
		const struct hive_type *declared =
			hive_type_parse(arena, column->name, column->type, err);
		if (!declared)
			return false;
		struct type stored = out->columns.items[position].type,
			    label = label_for(stored, declared);
		if (!type_equal(stored, label))
			serde->stored->relabel(out, position, label);
	}
	return true;
}

/* A partition keeps the columns that its table once had, and Hive pairs them in order. */
static struct hive_columns text_columns(struct arena *arena, const struct hive_table *table,
					const struct hive_storage *storage)
{
	struct hive_columns columns =
		storage->columns.count ? storage->columns : table->storage.columns;
	columns.count = MIN(columns.count, table->storage.columns.count);
	LIST_DETACH(arena, &columns);
	for (int i = 0; i < columns.count; i++)
		columns.items[i].name = table->storage.columns.items[i].name;
	return columns;
}

/* Only those that say how to read, so that a table's new statistics do not empty the caches. */
static void add_parameters(struct arena *arena, const struct bytes_list *from,
			   struct bytes_list *out)
{
	for (int i = 0; i + 1 < from->count; i += 2) {
		if (!text_serde_uses(from->items[i]))
			continue;
		LIST_PUSH(arena, out, from->items[i]);
		LIST_PUSH(arena, out, from->items[i + 1]);
	}
}

static uint64_t hash_string(const char *string, uint64_t seed)
{
	return XXH3_64bits_withSeed(string, strlen(string), seed);
}

static const char *key_of(struct arena *arena, const struct serde *serde)
{
	uint64_t hash = hash_string(serde->base.writer_zone ? serde->base.writer_zone : "", 0);
	LIST_EACH(column, &serde->columns)
		hash = hash_string(column->type, hash_string(column->name, hash));
	LIST_EACH(part, &serde->parameters)
		hash = XXH3_64bits_withSeed(part->data, part->size, hash);
	return arena_printf(arena, "hive %d %d %d %jx", serde->kind, serde->by_name,
			    serde->has_plain_binary, (uintmax_t)hash);
}

bool serde_choose(const struct hive_session *session, const struct hive_table *table,
		  const struct hive_storage *storage, struct partition *out, struct error *err)
{
	const struct hive_source *source = session->source;
	struct arena *arena = session->arena;
	struct serde *serde = ARENA_NEW(arena, struct serde);
	struct format *format = ARENA_NEW(arena, struct format);
	if (!find_kind(arena, table, storage, &serde->kind, err))
		return false;
	if (serde->kind >= SERDE_DELIMITED) {
		text_serde_format(format);
		serde->has_plain_binary = !strcmp(storage->serde.library, HCATALOG_JSON);
		serde->columns = text_columns(arena, table, storage);
		add_parameters(arena, &table->parameters, &serde->parameters);
		add_parameters(arena, &storage->serde.parameters, &serde->parameters);
	} else {
		bool is_orc = serde->kind == SERDE_ORC;
		serde->stored = is_orc ? &orc_format : &parquet_format;
		serde->by_name = spark_provider(arena, table) ||
				 (is_orc ? source->orc_by_name : source->parquet_by_name);
		serde->columns = table->storage.columns;
		serde->base.writer_zone = source->parquet_zone;
		*format = *serde->stored;
		format->read_layout = read_columnar_layout;
	}
	serde->base.key = key_of(arena, serde);
	out->format = format;
	out->options = &serde->base;
	return true;
}
