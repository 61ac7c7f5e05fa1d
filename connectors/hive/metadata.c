/* connectors/hive/metadata.c: schemas, tables and columns. */
#include "connectors/hive/serde.h"

static struct hive_session session_of(struct source *source, struct arena *arena)
{
	return (struct hive_session){ hive_of(source), arena };
}

bool hive_list_schemas(struct source *source, struct arena *arena, struct string_list *out,
		       struct error *err)
{
	struct hive_session session = session_of(source, arena);
	return metastore_schemas(&session, out, err);
}

bool hive_list_tables(struct source *source, struct arena *arena, const char *schema,
		      struct table_list *out, struct error *err)
{
	struct hive_session session = session_of(source, arena);
	struct hive_entries entries = { 0 };
	if (!metastore_entries(&session, schema, &entries, err))
		return false;
	LIST_EACH(entry, &entries) {
		struct table *table = nosql_add_table(arena, out, entry->schema, entry->name);
		table->kind = hive_is_view(entry->kind) ? TABLE_VIEW : TABLE_PLAIN;
		table->comment = entry->comment;
	}
	return true;
}

static bool add_columns(struct arena *arena, const struct hive_columns *columns,
			struct table *table, struct error *err)
{
	LIST_EACH(column, columns) {
		const struct hive_type *type =
			hive_type_parse(arena, column->name, column->type, err);
		if (!type)
			return error_prefix(err, "table \"%s\"", table->name);
		/* The metastore itself notes where a column of OpenCSV or JSON came from. */
		bool has_comment = column->comment && *column->comment &&
				   strcmp(column->comment, "from deserializer") != 0;
		LIST_PUSH(arena, &table->columns,
			  (struct table_column){ column->name, type->sql,
						 .comment = has_comment ? column->comment : NULL,
						 .native_type = column->type,
						 .traits = COLUMN_DECLARED });
	}
	return true;
}

/* As Hive, Trino or else Spark last measured it; negative if none has. */
static double measure(const struct hive_table *table, const char *key, const char *spark_key)
{
	int64_t count = parameter_count(&table->parameters, key);
	return (double)(count > 0 ? count : parameter_count(&table->parameters, spark_key));
}

static bool describe(struct arena *arena, struct hive_table *own, struct table *out,
		     struct error *err)
{
	*out = (struct table){
		.schema = own->schema,
		.name = own->name,
		.kind = hive_is_view(own->kind) ? TABLE_VIEW : TABLE_PLAIN,
		.comment = parameter_text(arena, &own->parameters, "comment"),
		.statistics = { measure(own, "numRows", "spark.sql.statistics.numRows"),
				MAX(measure(own, "totalSize", "spark.sql.statistics.totalSize"),
				    0) },
	};
	return spark_adopt_table(arena, own, err) &&
	       add_columns(arena, &own->storage.columns, out, err) &&
	       add_columns(arena, &own->keys, out, err);
}

static bool read_whole_schema(const struct hive_session *session, const char *schema,
			      struct hive_tables *out, struct error *err)
{
	struct hive_entries entries = { 0 };
	struct string_list names = { 0 };
	if (!metastore_entries(session, schema, &entries, err))
		return false;
	LIST_EACH(entry, &entries)
		LIST_PUSH(session->arena, &names, entry->name);
	return metastore_tables(session, schema, &names, out, err);
}

/* A table that cannot be read is still shown, if its columns are known. */
bool hive_browse_tables(struct source *source, struct arena *arena, const char *schema,
			const char *name, struct table_list *out, struct error *err)
{
	struct hive_session session = session_of(source, arena);
	struct hive_tables tables = { 0 };
	if (name ? !metastore_tables(&session, schema, &(struct string_list){ &name, 1 }, &tables,
				     err)
		 : !read_whole_schema(&session, schema, &tables, err))
		return false;
	LIST_EACH(own, &tables) {
		struct table *table = ARENA_NEW(arena, struct table);
		struct error ignored;
		if (nosql_is_asked(schema, name, own->schema, own->name) &&
		    describe(arena, own, table, &ignored))
			LIST_PUSH(arena, out, table);
	}
	return true;
}

/* Leaves `own` NULL if there is no such table. */
static bool read_table(const struct hive_session *session, const char *schema, const char *name,
		       struct hive_table **own, struct table *out, struct error *err)
{
	return metastore_table(session, schema, name, own, err) &&
	       (!*own || (serde_check_table(session->arena, *own, err) &&
			  describe(session->arena, *own, out, err)));
}

bool hive_describe_tables(struct source *source, struct arena *arena, const char *schema,
			  const char *name, struct table_list *out, struct error *err)
{
	if (!name)
		return hive_browse_tables(source, arena, schema, NULL, out, err);
	struct hive_session session = session_of(source, arena);
	struct table *table = ARENA_NEW(arena, struct table);
	struct hive_table *own;
	if (!read_table(&session, schema, name, &own, table, err))
		return false;
	if (own)
		LIST_PUSH(arena, out, table);
	return true;
}

const struct hive_table *hive_current_table(const struct hive_session *session,
					    const struct table *table, struct error *err)
{
	struct hive_table *own;
	struct table now;
	bool ok = read_table(session, table->schema, table->name, &own, &now, err) &&
		  file_table_is_unchanged(table, own ? &now : NULL, err);
	return ok ? own : NULL;
}
