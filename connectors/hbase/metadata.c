/* connectors/hbase/metadata.c: the tables that files describe, and the master's own. */
#include "connectors/hbase/hbase.h"

#define DEFAULT_SPACE "default"
#define KEY_COLUMN "rowkey"

static const char *stored_name(struct arena *arena, const char *space, const char *name)
{
	return strcmp(space, DEFAULT_SPACE) ? arena_printf(arena, "%s:%s", space, name)
					    : arena_strdup(arena, name);
}

/* The second try is for a master that has moved. */
static const Hb__TablesReply *ask_master(struct hbase_source *source, struct arena *arena,
					 struct error *err)
{
	struct hbase_server master;
	Hb__TablesRequest request = HB__TABLES_REQUEST__INIT;
	struct hbase_call call = {
		&master, true, "GetTableDescriptors", &request, &hb__tables_reply__descriptor, arena
	};
	for (int attempt = 0; attempt < 2; attempt++) {
		if (!hbase_find_server(source, HBASE_MASTER, &master, err))
			return NULL;
		if (hbase_call(&source->base, NULL, &call, err))
			return call.reply;
		hbase_forget_server(source, HBASE_MASTER);
		if (!hbase_may_pass(err))
			return NULL;
	}
	return NULL;
}

static void add_column(struct arena *arena, struct table *table, struct table_column column,
		       struct hbase_field field)
{
	column.native = arena_copy(arena, &field, sizeof(field));
	column.not_null = field.kind == FIELD_KEY;
	LIST_PUSH(arena, &table->columns, column);
	if (field.kind == FIELD_KEY)
		nosql_add_index(arena, table, table->columns.count - 1,
				type_is_integer(column.type) ||
					type_layout(column.type) == LAYOUT_TEXT);
}

static void add_key(struct arena *arena, struct table *table, bool hidden)
{
	const char *name = KEY_COLUMN;
	while (table_find_column(table, name) >= 0)
		name = arena_printf(arena, "_%s", name);
	add_column(arena, table,
		   (struct table_column){ name, type_of(TYPE_TEXT), .hidden = hidden,
					  .native_type = "row key" },
		   (struct hbase_field){ FIELD_KEY });
}

static void add_families(struct arena *arena, struct table *table, const Hb__Table *stored)
{
	add_key(arena, table, false);
	for (size_t i = 0; i < stored->n_families; i++) {
		bytes_t family = bytes_copy(arena, stored->families[i]->name);
		const char *name = arena_strndup(arena, (const char *)family.data, family.len);
		if (!strcmp(name, KEY_COLUMN))
			name = KEY_COLUMN ":";
		if (utf8_is_valid(name, strlen(name)))
			add_column(arena, table,
				   (struct table_column){ name, type_of(TYPE_JSONB),
							  .native_type = "column family" },
				   (struct hbase_field){ FIELD_FAMILY, family });
	}
}

static bool has_family(const Hb__Table *stored, bytes_t family)
{
	for (size_t i = 0; i < stored->n_families; i++)
		if (!bytes_compare(stored->families[i]->name, family))
			return true;
	return false;
}

/* These two return what is wrong with the field, or NULL. */
static const char *read_encoding(const struct described_part *part,
				 const struct described_field *described, struct hbase_field *field)
{
	static const uint8_t widths[TYPE_COUNT] = {
		[TYPE_BOOL] = 1,      [TYPE_INT2] = 2,	     [TYPE_INT4] = 4, [TYPE_INT8] = 8,
		[TYPE_FLOAT4] = 4,    [TYPE_FLOAT8] = 8,     [TYPE_DATE] = 4, [TYPE_TIME] = 8,
		[TYPE_TIMESTAMP] = 8, [TYPE_TIMESTAMPTZ] = 8
	};
	const struct table_column *column = &described->column;
	const char *format = *described->format ? described->format : part->format;
	bool is_tiny = !strncasecmp(column->native_type, "tinyint", strlen("tinyint"));
	field->time_format = described->time_format;
	field->width = is_tiny ? 1 : widths[column->type.id];
	field->binary =
		!strcasecmp(format, "binary") && (field->width || column->type.id == TYPE_NUMERIC);
	bool known = !*format || field->time_format || !strcasecmp(format, "binary") ||
		     !strcasecmp(format, "text") || !strcasecmp(format, "string");
	return known ? NULL : "dataFormat must be text, binary or a format of times";
}

static const char *read_mapping(const Hb__Table *stored, const struct described_field *described,
				struct hbase_field *field)
{
	const char *colon = strchr(described->mapping, ':');
	if (!colon)
		return "mapping must be FAMILY:QUALIFIER, or FAMILY: for a whole family";
	field->kind =
		colon[1] || described->column.type.id != TYPE_JSONB ? FIELD_CELL : FIELD_FAMILY;
	field->family = bytes_at(described->mapping, (size_t)(colon - described->mapping));
	field->qualifier = bytes_of(colon + 1);
	return has_family(stored, field->family) ? NULL : "the table has no such family";
}

static bool add_described(struct arena *arena, struct table *table, const Hb__Table *stored,
			  const struct description *description, struct error *err)
{
	if (description->key.fields.count > 1)
		return description_error(description, NULL, "the key must be one field", err);
	for (int of_value = 0; of_value < 2; of_value++) {
		const struct described_part *part =
			of_value ? &description->value : &description->key;
		LIST_EACH(described, &part->fields) {
			struct hbase_field field = { FIELD_KEY };
			const char *problem = read_encoding(part, described, &field);
			if (!problem && of_value)
				problem = read_mapping(stored, described, &field);
			if (problem)
				return description_error(description, described, problem, err);
			add_column(arena, table, described->column, field);
		}
	}
	if (!description->key.fields.count)
		add_key(arena, table, table->columns.count);
	return true;
}

static const Hb__Table *find_stored(struct arena *arena, const Hb__TablesReply *all,
				    const char *name)
{
	for (size_t i = 0; i < all->n_tables; i++)
		if (!strcmp(name, stored_name(arena, all->tables[i]->name->space,
					      all->tables[i]->name->name)))
			return all->tables[i];
	return NULL;
}

struct survey {
	struct arena *arena, scratch;
	const char *schema, *name; /* either may be NULL */
	bool with_columns;
	const Hb__TablesReply *stored;
	struct descriptions files;
};

/* A file whose table HBase lacks is an error only for those who name it. */
static bool add_file(struct survey *survey, const struct description *file, struct table_list *out,
		     struct error *err)
{
	static const char prefix[] = DEFAULT_SPACE ":";
	const char *name = *file->stored_name
				   ? file->stored_name
				   : stored_name(survey->arena, file->schema, file->name);
	name += strncmp(name, prefix, strlen(prefix)) ? 0 : strlen(prefix);
	const Hb__Table *stored = find_stored(&survey->scratch, survey->stored, name);
	if (!stored)
		return !survey->name ||
		       description_error(
			       file, NULL,
			       arena_printf(survey->arena, "HBase has no table \"%s\"", name), err);
	struct table *table = nosql_add_table(survey->arena, out, file->schema, file->name);
	table->native = name;
	return !survey->with_columns || add_described(survey->arena, table, stored, file, err);
}

static void add_stored(struct survey *survey, const Hb__Table *stored, struct table_list *out)
{
	const char *space = stored->name->space, *name = stored->name->name;
	LIST_EACH(file, &survey->files)
		if (nosql_is_asked(space, name, file->schema, file->name))
			return;
	struct table *table = nosql_add_table(survey->arena, out, space, name);
	table->native = stored_name(survey->arena, space, name);
	add_families(survey->arena, table, stored);
}

static bool find_tables(struct source *base, struct survey survey, struct table_list *out,
			struct error *err)
{
	struct hbase_source *source = hbase_of(nosql_of(base));
	bool ok = descriptions_read(survey.arena, source->folder, DEFAULT_SPACE, &survey.files,
				    err) &&
		  (survey.stored = ask_master(source, &survey.scratch, err));
	LIST_EACH(file, &survey.files)
		if (ok && nosql_is_asked(survey.schema, survey.name, file->schema, file->name))
			ok = add_file(&survey, file, out, err);
	for (size_t i = 0; ok && i < survey.stored->n_tables; i++) {
		const Hb__Table *stored = survey.stored->tables[i];
		if (nosql_is_asked(survey.schema, survey.name, stored->name->space,
				   stored->name->name))
			add_stored(&survey, stored, out);
	}
	arena_release(&survey.scratch);
	return ok;
}

bool hbase_describe_tables(struct source *source, struct arena *arena, const char *schema,
			   const char *name, struct table_list *out, struct error *err)
{
	return find_tables(source, (struct survey){ arena, .schema = schema, name, true }, out,
			   err);
}

bool hbase_list_tables(struct source *source, struct arena *arena, const char *schema,
		       struct table_list *out, struct error *err)
{
	return find_tables(source, (struct survey){ arena, .schema = schema }, out, err);
}

bool hbase_list_schemas(struct source *source, struct arena *arena, struct string_list *out,
			struct error *err)
{
	struct table_list tables = { 0 };
	if (!hbase_list_tables(source, arena, NULL, &tables, err))
		return false;
	nosql_add_name(arena, out, DEFAULT_SPACE);
	nosql_add_schemas(arena, out, &tables);
	return true;
}
