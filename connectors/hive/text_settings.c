/* connectors/hive/text_settings.c: reads the parameters of the text SerDes. */
#include <stdlib.h>
#include <strings.h>

#include "connectors/hive/text.h"
#include "connectors/nosql/declaration.h"
#include "core/split.h"

/* Enough to estimate the number of rows, unless a header has to be passed too. */
#define SAMPLE_SIZE (32 << 10)
#define HEADER_SAMPLE_SIZE (1 << 20)
#define RECORD_DELIMITER "textinputformat.record.delimiter"

bool text_serde_uses(struct bytes parameter)
{
	static const char *const prefixes[] = {
		"serialization.",   "field.",	       "collection.",
		"colelction.",	    "mapkey.",	       "escape",
		"quoteChar",	    "separatorChar",   "skip.",
		"timestamp.",	    "mapping.",	       "json.",
		"ignore.malformed", "hive.lazysimple", "hive.serialization.",
		RECORD_DELIMITER,
	};
	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (bytes_spell((struct bytes){ parameter.data,
						MIN(parameter.size, strlen(prefixes[i])) },
				prefixes[i]))
			return true;
	return false;
}

/* Hive keeps the low byte of the first character. */
static int first_character(struct bytes value, int fallback)
{
	if (!value.size)
		return fallback;
	size_t size = MIN(utf8_skip((const char *)value.data, value.size, 1), value.size);
	return size < 2 ? *value.data
			: (uint8_t)(value.data[size - 2] << 6 | (value.data[size - 1] & 0x3f));
}

/* A number that fits Java's byte is a character's code. */
static int read_character(struct arena *arena, const struct bytes_list *parameters, const char *key,
			  int fallback)
{
	const char *text = parameter_text(arena, parameters, key);
	char *rest = NULL;
	long code = text && *text && strchr("+-0123456789", *text) ? strtol(text, &rest, 10) : 0;
	if (rest && !*rest && code >= INT8_MIN && code <= INT8_MAX)
		return (uint8_t)code;
	return first_character(parameter_bytes(parameters, key), fallback);
}

static bool is_on(const struct bytes_list *parameters, const char *key)
{
	return bytes_spell(parameter_bytes(parameters, key), "true");
}

static void read_delimited(struct arena *arena, const struct bytes_list *parameters,
			   struct text_serde *out)
{
	static const char usual[SEPARATOR_LEVELS] = { 1,  2,  3,  4,  5,  6,  7,  8,
						      11, 14, 15, 16, 17, 18, 19, 20,
						      21, 22, 23, 24, 25, 26, 28, 29 };
	static const struct {
		const char *key;
		int level;
	} keys[] = {
		{ "serialization.format", 0 }, { "field.delim", 0 },  { "colelction.delim", 1 },
		{ "collection.delim", 1 },     { "mapkey.delim", 2 },
	};
	memcpy(out->separators, usual, sizeof(usual));
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		char *separator = &out->separators[keys[i].level];
		*separator = (char)read_character(arena, parameters, keys[i].key, *separator);
	}
	if (parameter_bytes(parameters, "escape.delim").data)
		out->escape = read_character(arena, parameters, "escape.delim", '\\');
	struct bytes null = parameter_bytes(parameters, "serialization.null.format");
	out->null_text =
		null.data ? text_copy(arena, (const char *)null.data, null.size) : text_of("\\N");
	out->last_takes_rest = is_on(parameters, "serialization.last.column.takes.rest");
	out->has_short_booleans = is_on(parameters, "hive.lazysimple.extended_boolean_literal");
	out->has_plain_binary = bytes_spell(
		parameter_bytes(parameters, "hive.serialization.decode.binary.as.base64"), "false");
}

/* Hive takes a double quote for "the usual escape", which is a backslash. */
static void read_csv(const struct bytes_list *parameters, struct text_serde *out)
{
	out->separators[0] =
		(char)first_character(parameter_bytes(parameters, "separatorChar"), ',');
	out->quote = first_character(parameter_bytes(parameters, "quoteChar"), '"');
	out->escape = first_character(parameter_bytes(parameters, "escapeChar"), '"');
	if (out->escape == '"')
		out->escape = '\\';
}

static void read_json(const struct serde *serde, struct text_serde *out)
{
	struct bytes binary = parameter_bytes(&serde->parameters, "json.binary.format");
	out->ignores_malformed = is_on(&serde->parameters, "ignore.malformed.json");
	out->has_plain_binary =
		binary.data ? bytes_spell(binary, "rawstring") : serde->has_plain_binary;
}

static bool refuse_parameter(const char *key, struct error *err)
{
	return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
			 "the table's value of %s is not supported", key);
}

static bool read_time_formats(struct arena *arena, const struct bytes_list *parameters,
			      struct text_serde *out, struct error *err)
{
	struct string_list formats =
		split_at_commas(arena, parameter_text(arena, parameters, "timestamp.formats"));
	LIST_EACH(format, &formats) {
		bool is_number = !strcasecmp(*format, "millis");
		if (!is_number && !time_format_is_valid(*format))
			return refuse_parameter("timestamp.formats", err);
		out->time_formats =
			arena_printf(arena, "%s%s||", out->time_formats ? out->time_formats : "",
				     is_number ? TIME_EPOCH_MILLIS : *format);
	}
	return true;
}

static bool read_line_count(const struct bytes_list *parameters, const char *key, int64_t *out,
			    struct error *err)
{
	*out = parameter_bytes(parameters, key).data ? parameter_count(parameters, key) : 0;
	return *out >= 0 || refuse_parameter(key, err);
}

static bool read_lines(struct arena *arena, const struct bytes_list *parameters,
		       struct text_serde *out, struct error *err)
{
	struct bytes end = parameter_bytes(parameters, RECORD_DELIMITER);
	const char *encoding = parameter_text(arena, parameters, "serialization.encoding");
	if (end.data && !bytes_spell(end, "\n"))
		return refuse_parameter(RECORD_DELIMITER, err);
	if (!read_line_count(parameters, "skip.header.line.count", &out->header_lines, err) ||
	    !read_line_count(parameters, "skip.footer.line.count", &out->footer_lines, err))
		return false;
	if (encoding && strcasecmp(encoding, "UTF-8") != 0 && strcasecmp(encoding, "UTF8") != 0)
		out->base.encoding = encoding;
	out->base.sample_size = out->header_lines ? HEADER_SAMPLE_SIZE : SAMPLE_SIZE;
	return true;
}

static bool read_columns(struct arena *arena, const struct serde *serde, struct text_serde *out,
			 struct error *err)
{
	if (!serde->columns.count || serde->columns.count > TEXT_MAX_COLUMNS)
		return error_set(err, SQLSTATE_TOO_MANY_COLUMNS,
				 "a table of text must have from 1 to %d columns",
				 TEXT_MAX_COLUMNS);
	LIST_EACH(column, &serde->columns) {
		struct text_column own = {
			arena_strdup(arena, column->name),
			parameter_text(arena, &serde->parameters,
				       arena_printf(arena, "mapping.%s", column->name)),
			hive_type_parse(arena, column->name, column->type, err),
		};
		if (!own.type)
			return false;
		own.key = own.key ? own.key : own.name;
		LIST_PUSH(arena, &out->columns, own);
	}
	return true;
}

struct text_serde *text_serde_new(struct arena *arena, const struct serde *serde, struct error *err)
{
	const struct bytes_list *parameters = &serde->parameters;
	struct text_serde *out = ARENA_NEW(arena, struct text_serde);
	*out = (struct text_serde){ .kind = serde->kind,
				    .escape = NO_CHARACTER,
				    .quote = NO_CHARACTER };
	if (serde->kind == SERDE_DELIMITED)
		read_delimited(arena, parameters, out);
	else if (serde->kind == SERDE_CSV)
		read_csv(parameters, out);
	else
		read_json(serde, out);
	bool ok = read_lines(arena, parameters, out, err) &&
		  read_time_formats(arena, parameters, out, err) &&
		  read_columns(arena, serde, out, err);
	return ok ? out : NULL;
}
