/* connectors/nosql/description.c: reads table description files. */
#include "connectors/nosql/description.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <jansson.h>
#include <stdlib.h>

#include "connectors/nosql/declaration.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

bool description_error(const struct description *description, const struct described_field *field,
		       const char *problem, struct error *err)
{
	error_set(err, SQLSTATE_CONFIG_FILE_ERROR, "%s", problem);
	if (field)
		error_prefix(err, "field \"%s\"", field->column.name);
	return error_prefix(err, "%s", description->path);
}

static const char *read_text(struct arena *arena, const json_t *object, const char *key)
{
	const json_t *value = json_object_get(object, key);
	if (json_is_integer(value))
		return arena_printf(arena, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
	return json_is_string(value) ? arena_strdup(arena, json_string_value(value)) : "";
}

static const char *time_format_of(const char *format, const char *hint)
{
	const char *const known[][2] = { { "iso8601", TIME_ISO_8601 "||HH:mm[:ss[.S]]" },
					 { "rfc2822", TIME_RFC_2822 },
					 { "milliseconds-since-epoch", TIME_EPOCH_MILLIS },
					 { "seconds-since-epoch", TIME_EPOCH_SECONDS },
					 { "days-since-epoch", TIME_EPOCH_DAYS },
					 { "custom-date-time", hint } };
	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (!strcasecmp(format, known[i][0]))
			return known[i][1];
	return NULL;
}

static bool has_field(const struct described_part *part, const char *name)
{
	LIST_EACH(field, &part->fields)
		if (!strcmp(field->column.name, name))
			return true;
	return false;
}

static bool read_field(struct arena *arena, struct description *description,
		       struct described_part *part, const json_t *object, struct error *err)
{
	const char *type = read_text(arena, object, "type");
	const char *hint = read_text(arena, object, "formatHint");
	const char *comment = read_text(arena, object, "comment");
	struct described_field field = {
		{ read_text(arena, object, "name"), type_from_declaration(type),
		  .hidden = json_is_true(json_object_get(object, "hidden")),
		  .comment = *comment ? comment : NULL },
		.mapping = read_text(arena, object, "mapping"),
		.format = read_text(arena, object, "dataFormat"),
	};
	field.column.native_type =
		arena_printf(arena, "%s (%s %s %s %s %s %s)", type, description->stored_name,
			     part->format, part->name, field.mapping, field.format, hint);
	if (type_info(field.column.type)->category == 'D')
		field.time_format = time_format_of(field.format, hint);
	if (!*field.column.name || has_field(&description->key, field.column.name) ||
	    has_field(&description->value, field.column.name))
		return description_error(description, &field, "it needs a name of its own", err);
	if (field.column.type.id == TYPE_NONE) {
		description_error(description, &field,
				  arena_printf(arena, "unknown type \"%s\"", type), err);
		return error_hint(err, "Use a type such as varchar, bigint, double, decimal(12,2), "
				       "boolean, date, timestamp, varbinary or json.");
	}
	if (field.time_format == hint && !time_format_is_valid(hint))
		return description_error(description, &field,
					 "formatHint must be a pattern such as yyyy-MM-dd HH:mm:ss",
					 err);
	LIST_PUSH(arena, &part->fields, field);
	return true;
}

static bool read_part(struct arena *arena, struct description *description,
		      struct described_part *part, const json_t *object, struct error *err)
{
	const json_t *fields = json_object_get(object, "fields");
	part->format = read_text(arena, object, "dataFormat");
	part->name = read_text(arena, object, "name");
	if (fields && !json_is_array(fields))
		return description_error(description, NULL, "\"fields\" must be a list", err);
	for (size_t i = 0; i < json_array_size(fields); i++)
		if (!read_field(arena, description, part, json_array_get(fields, i), err))
			return false;
	return true;
}

static json_t *load(struct arena *arena, const struct description *description, struct error *err)
{
	FILE *file = fopen(description->path, "re");
	if (!file) {
		description_error(description, NULL, strerror(errno), err);
		return NULL;
	}
	char start[sizeof(BYTE_ORDER_MARK)] = "";
	if (!fgets(start, sizeof(start), file) || strcmp(start, BYTE_ORDER_MARK) != 0)
		rewind(file);
	json_error_t cause;
	json_t *root = json_loadf(file, JSON_REJECT_DUPLICATES, &cause);
	fclose(file);
	if (!root)
		description_error(description, NULL,
				  arena_printf(arena, "line %d: %s", cause.line, cause.text), err);
	return root;
}

static bool read_file(struct arena *arena, const char *path, const char *default_schema,
		      struct descriptions *out, struct error *err)
{
	struct description description = { path };
	json_t *root = load(arena, &description, err);
	if (!root)
		return false;
	description.name = read_text(arena, root, "tableName");
	description.schema = read_text(arena, root, "schemaName");
	description.stored_name = read_text(arena, root, "storedName");
	if (!*description.stored_name)
		description.stored_name = read_text(arena, root, "topicName");
	const json_t *message = json_object_get(root, "message");
	if (!*description.schema)
		description.schema = default_schema;
	bool ok = (*description.name ||
		   description_error(&description, NULL, "\"tableName\" is missing", err)) &&
		  read_part(arena, &description, &description.key, json_object_get(root, "key"),
			    err) &&
		  read_part(arena, &description, &description.value,
			    message ? message : json_object_get(root, "value"), err);
	json_decref(root);
	LIST_EACH(other, out)
		if (ok && !strcmp(other->name, description.name) &&
		    !strcmp(other->schema, description.schema))
			ok = description_error(
				&description, NULL,
				arena_printf(arena, "%s describes the same table", other->path),
				err);
	LIST_PUSH(arena, out, description);
	return ok;
}

static int is_description(const struct dirent *entry)
{
	return !fnmatch("*.json", entry->d_name, FNM_PERIOD | FNM_CASEFOLD);
}

bool descriptions_read(struct arena *arena, const char *folder, const char *default_schema,
		       struct descriptions *out, struct error *err)
{
	struct dirent **entries;
	int count = scandir(folder, &entries, is_description, alphasort);
	if (count < 0)
		return errno == ENOENT || error_set(err, SQLSTATE_CONFIG_FILE_ERROR,
						    "cannot read %s: %s", folder, strerror(errno));
	bool ok = true;
	for (int i = 0; i < count; i++) {
		ok = ok &&
		     read_file(arena, arena_printf(arena, "%s/%s", folder, entries[i]->d_name),
			       default_schema, out, err);
		free(entries[i]);
	}
	free(entries);
	return ok;
}

struct description description_plain(const char *schema, const char *name)
{
	return (struct description){ "", schema, name, "", { "", "" }, { "", "" } };
}

struct descriptions descriptions_choose(struct arena *arena, const struct descriptions *files,
					const struct string_list *names, const char *default_schema)
{
	struct descriptions chosen = { 0 };
	LIST_EACH(name, names) {
		const char *dot = strchr(*name, '.');
		struct description table = description_plain(
			dot ? arena_strndup(arena, *name, (size_t)(dot - *name)) : default_schema,
			dot ? dot + 1 : *name);
		LIST_EACH(file, files)
			if (!strcasecmp(file->schema, table.schema) &&
			    !strcasecmp(file->name, table.name))
				table = *file;
		LIST_PUSH(arena, &chosen, table);
	}
	return chosen;
}
