/* connectors/nosql/record_table.c: makes tables of descriptions, and reads their mappings. */
#include "connectors/nosql/record_table.h"

#include <stdlib.h>

enum record_format record_format_named(const char *name)
{
	static const char *const names[FORMAT_OWN] = { "raw", "csv", "json" };
	enum record_format format = FORMAT_RAW;
	while (*name && format < FORMAT_OWN && strcasecmp(name, names[format]) != 0)
		format++;
	return format;
}

/* start[:end] */
static bool read_range(struct record_field *field, bool with_end)
{
	char *rest;
	field->start = strtoul(field->mapping, &rest, 10);
	field->end = with_end && *rest == ':' ? strtoul(rest + 1, &rest, 10) : SIZE_MAX;
	return !*rest && field->start <= MIN(field->end, INT32_MAX);
}

static const char *map_raw(const struct described_field *described, struct record_field *field)
{
	static const struct {
		const char *name;
		size_t size;
		bool is_float;
	} binary[] = { { "byte", 1 }, { "short", 2 },	    { "int", 4 },
		       { "long", 8 }, { "float", 4, true }, { "double", 8, true } };
	struct type type = described->column.type;
	if (!read_range(field, true))
		return "mapping must be a range of bytes, such as 4 or 4:12";
	if (type_layout(type) == LAYOUT_TEXT)
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(binary); i++) {
		if (strcasecmp(described->format, binary[i].name) != 0)
			continue;
		if (binary[i].is_float ? !type_is_float(type)
				       : !type_is_integer(type) && type.id != TYPE_BOOL)
			return "dataFormat FLOAT and DOUBLE are for real and double, and BYTE to "
			       "LONG for integers and boolean";
		field->binary = true;
		field->end = field->start + binary[i].size;
	}
	return NULL;
}

/* Returns what is wrong with the field, or NULL. */
static const char *map_field(int format, const struct described_field *described,
			     struct record_field *field)
{
	field->mapping = described->mapping;
	field->time_format = described->time_format;
	if (format == FORMAT_RAW)
		return map_raw(described, field);
	if (format == FORMAT_CSV)
		return *field->mapping && read_range(field, false)
			       ? NULL
			       : "mapping must be a position, counted from 0";
	if (!*field->mapping)
		field->mapping = described->column.name;
	return NULL;
}

bool record_add_fields(struct arena *arena, const struct description *description,
		       const int formats[2], struct table *table, struct error *err)
{
	for (int of_value = 0; of_value < 2; of_value++) {
		LIST_EACH(described,
			  of_value ? &description->value.fields : &description->key.fields) {
			struct table_column column = described->column;
			struct record_field *field = ARENA_NEW(arena, struct record_field);
			const char *problem = map_field(formats[of_value], described, field);
			if (problem)
				return description_error(description, described, problem, err);
			field->of_value = of_value;
			column.native = field;
			LIST_PUSH(arena, &table->columns, column);
		}
	}
	return true;
}

void record_add_internal(struct arena *arena, const struct internal_column *columns,
			 struct table_column like, struct table *table)
{
	for (const struct internal_column *each = columns; each->name; each++) {
		struct table_column column = like;
		column.name = arena_printf(arena, "%s%s", like.name, each->name);
		column.type = type_of(each->type);
		column.not_null = each->not_null;
		column.native = &each->field;
		if (table_find_column(table, column.name) < 0)
			LIST_PUSH(arena, &table->columns, column);
	}
}

static bool find_tables(struct source *base, struct arena *arena, const char *schema,
			const char *name, bool with_columns, struct table_list *out,
			struct error *err)
{
	struct nosql_source *source = nosql_of(base);
	const struct record_tables *calls = source->driver->records;
	struct descriptions tables = { 0 };
	if (!calls->find(source, arena, &tables, err))
		return false;
	LIST_EACH(each, &tables) {
		if (!nosql_is_asked(schema, name, each->schema, each->name))
			continue;
		struct table *table = nosql_add_table(arena, out, each->schema, each->name);
		table->native = calls->new_native(arena, each);
		if ((with_columns && !calls->add_columns(source, arena, each, table, err)) ||
		    (name && !calls->estimate_rows(source, arena, table, err)))
			return false;
	}
	return true;
}

bool record_list_tables(struct source *source, struct arena *arena, const char *schema,
			struct table_list *out, struct error *err)
{
	return find_tables(source, arena, schema, NULL, false, out, err);
}

bool record_describe_tables(struct source *source, struct arena *arena, const char *schema,
			    const char *name, struct table_list *out, struct error *err)
{
	return find_tables(source, arena, schema, name, true, out, err);
}
