/* connectors/files/settings.c: reads a catalog's keys. */
#include <strings.h>

#include "connectors/common/settings.h"
#include "connectors/files/files.h"
#include "connectors/nosql/declaration.h"
#include "core/scan.h"
#include "storage/connector.h"

#define EXACT_SAMPLE (256 << 10) /* holds the longest header */
const struct property_key files_keys[] = {
	{ LOCATION_KEY, PROPERTY_TEXT },
	{ TEXT_TYPES_KEY, PROPERTY_TEXT },
	{ TEXT_DATE_ORDER_KEY, PROPERTY_TEXT },
	{ TEXT_DECIMAL_KEY, PROPERTY_TEXT },
	{ TEXT_DELIMITER_KEY, PROPERTY_TEXT },
	{ TEXT_ENCODING_KEY, PROPERTY_TEXT },
	{ TEXT_HEADER_KEY, PROPERTY_BOOL },
	{ TEXT_SHORT_ROWS_KEY, PROPERTY_BOOL, "false" },
	{ TEXT_NULL_KEY, PROPERTY_TEXT },
	{ TEXT_SAMPLE_KEY, PROPERTY_SIZE, "2MB" },
	{ 0 },
};

/* Names and types may both hold spaces, so the type starts at the first one that leaves a type. */
static bool add_declaration(struct files_source *source, const char *start, const char *end)
{
	scan_trim(&start, &end);
	const char *item = arena_strndup(&source->arena, start, (size_t)(end - start));
	for (const char *space = strchr(item, '.'); space && (space = strchr(space + 1, ' '));) {
		struct type type = type_from_declaration(space + 1);
		if (!type.id)
			continue;
		const char *column = arena_strndup(&source->arena, item, (size_t)(space - item));
		LIST_PUSH(&source->arena, &source->declared,
			  (struct declared_type){ column, type });
		return true;
	}
	return start == end;
}

static bool read_declarations(struct files_source *source, const struct properties *properties,
			      struct error *err)
{
	const char *next = properties_text(properties, TEXT_TYPES_KEY);
	while (next && *next) {
		const char *start = next;
		for (int depth = 0; *next && (depth || *next != ','); next++)
			depth += (*next == '(') - (*next == ')');
		if (!add_declaration(source, start, next)) {
			properties_error(properties, TEXT_TYPES_KEY, err,
					 "\"%.*s\" is not a column and its type",
					 (int)(next - start), start);
			return error_hint(err, "Write " TEXT_TYPES_KEY
					       "=orders.zip text, orders.total numeric(12,2).");
		}
		next += !!*next;
	}
	return true;
}

struct type files_declared_type(const struct files_source *source, struct arena *arena,
				const struct table *table, const char *column)
{
	LIST_EACH(declared, &source->declared) {
		const char *full =
			arena_printf(arena, "%s.%s.%s", table->schema, table->name, column);
		if (!strcasecmp(declared->column, full) ||
		    !strcasecmp(declared->column, full + strlen(table->schema) + 1))
			return declared->type;
	}
	return type_of(TYPE_NONE);
}

static bool read_location(struct files_source *source, const struct properties *properties,
			  struct error *err)
{
	const char *location = properties_text(properties, LOCATION_KEY);
	if (!location || !*location) {
		properties_error(properties, LOCATION_KEY, err,
				 "key \"" LOCATION_KEY "\" is missing");
		return error_hint(err, "Write " LOCATION_KEY
				       "=PATH, with the path or URL of a folder or file.");
	}
	struct error cause;
	if (!(location = file_location(&source->arena, arena_strdup(&source->arena, location),
				       &cause))) {
		properties_error(properties, LOCATION_KEY, err, "%s", cause.message);
		return error_hint(err, "%s", cause.hint);
	}
	bool is_remote = file_is_remote(location);
	source->location =
		is_remote ? location : properties_path(&source->arena, properties, location);
	if (is_remote)
		file_source_widen(&source->base);
	return true;
}

/* Indexes outlast the settings, so the key holds them all. */
static void set_key(struct arena *arena, struct text_options *options)
{
	options->base.key = arena_printf(arena, "%d %d %d %d %d %d %d %zu %s;%s", options->is_json,
					 options->expects_tabs, options->delimiter, options->header,
					 options->spelling.point, options->spelling.order,
					 options->pads_short_rows, options->sample_size,
					 options->encoding ? options->encoding : "",
					 options->null_text ? options->null_text : "");
}

bool files_configure(struct files_source *source, const struct properties *properties,
		     struct error *err)
{
	if (!read_location(source, properties, err) ||
	    !read_declarations(source, properties, err) ||
	    !text_options_read(&source->arena, properties, &source->delimited, err))
		return false;
	source->tabbed = source->json = source->delimited;
	source->tabbed.delimiter = source->delimited.delimiter ? '\t' : 0;
	source->tabbed.expects_tabs = true;
	source->json.is_json = true;
	set_key(&source->arena, &source->delimited);
	set_key(&source->arena, &source->tabbed);
	set_key(&source->arena, &source->json);
	source->exact =
		(struct text_options){ { "exact" }, .is_exact = true, .sample_size = EXACT_SAMPLE };
	return true;
}
