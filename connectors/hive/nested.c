/*
 * connectors/hive/nested.c: reads a field as its type says.  Delimited text has a separator for
 * each level, the field's own items being at level 1; JSON shows its structure itself.
 */
#include <stdio.h>

#include "connectors/hive/text.h"
#include "expr/json/scan.h"
#include "storage/nested.h"

/* What is left of an array or a map. */
struct items {
	struct piece rest;
	struct json_cursor cursor;
};

static bool is_json(const struct value_reader *reader)
{
	return reader->serde->kind == SERDE_JSON;
}

static struct json json_of(struct piece piece)
{
	return (struct json){ piece.data, (uint32_t)piece.length };
}

static inline bool is_null(const struct value_reader *reader, struct piece piece)
{
	const struct text *mark = &reader->serde->null_text;
	if (!piece.data || is_json(reader))
		return !piece.data || *piece.data == 'n';
	return piece.length == mark->length && !memcmp(piece.data, text_data(mark), piece.length);
}

bool hive_key_matches(struct piece key, const char *name, int position)
{
	struct bytes inside = { (const uint8_t *)key.data + 1, key.length - 2 };
	struct buffer plain = { 0 };
	struct error ignored;
	if (memchr(key.data, '\\', key.length) &&
	    json_unescape(key.data + 1, inside.size, &plain, &ignored))
		inside = (struct bytes){ (const uint8_t *)plain.data, plain.length };
	char place[sizeof("_col-2147483648")] = "";
	if (inside.size && *inside.data == '_')
		snprintf(place, sizeof(place), "_col%d", position);
	bool matches = bytes_spell(inside, name) || (*place && bytes_spell(inside, place));
	buffer_release(&plain);
	return matches;
}

static bool refuse_value(const struct value_reader *reader, const struct hive_type *type)
{
	return error_set(reader->err, SQLSTATE_INVALID_TEXT_REPRESENTATION,
			 "a JSON value is not %s%s", hive_is_nested(type) ? "" : "of type ",
			 !hive_is_nested(type)	    ? type_format(reader->arena, type->sql)
			 : type->kind == HIVE_ARRAY ? "an array"
						    : "an object");
}

/* Hive's JSON readers fail where its other ones give NULL. */
static bool read_json_plain(const struct value_reader *reader, const struct hive_type *type,
			    struct piece piece, struct value *out)
{
	struct value text;
	struct value_reader unescaped = *reader;
	unescaped.is_ascii = true; /* the line was checked */
	return json_to_text(reader->arena, json_of(piece), &text, reader->err) &&
	       hive_read_plain(&unescaped, type,
			       (struct piece){ text_data(&text.text), text.text.length }, out) &&
	       (!out->null || refuse_value(reader, type));
}

static inline bool read_plain(const struct value_reader *reader, const struct hive_type *type,
			      struct piece piece, struct value *out)
{
	if (is_null(reader, piece)) {
		*out = VALUE_NULL;
		return true;
	}
	if (is_json(reader))
		return read_json_plain(reader, type, piece, out);
	if (reader->serde->escape != NO_CHARACTER)
		piece = piece_unescape(reader->serde, reader->arena, piece);
	return hive_read_plain(reader, type, piece, out);
}

static bool check_container(const struct value_reader *reader, const struct hive_type *type,
			    struct piece piece, int level)
{
	if (is_json(reader))
		return (type->kind != HIVE_UNION &&
			*piece.data == (type->kind == HIVE_ARRAY ? '[' : '{')) ||
		       refuse_value(reader, type);
	return level + (type->kind == HIVE_MAP) < SEPARATOR_LEVELS ||
	       error_set(reader->err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
			 "values lie more than %d deep", SEPARATOR_LEVELS);
}

static struct items open_items(struct piece piece)
{
	return (struct items){ piece.length ? piece : (struct piece){ 0 }, { json_of(piece) } };
}

/* `key` is NULL for an array. */
static bool next_item(const struct value_reader *reader, struct items *items, int level,
		      struct piece *key, struct piece *value)
{
	struct json own_key = { 0 }, own_value;
	if (!is_json(reader)) {
		if (!(*value = piece_cut(reader->serde, &items->rest, level)).data)
			return false;
		if (key)
			*key = piece_cut(reader->serde, value, level + 1);
		return true;
	}
	if (!json_next(&items->cursor, key ? &own_key : NULL, &own_value))
		return false;
	if (key)
		*key = (struct piece){ own_key.data, own_key.length };
	*value = (struct piece){ own_value.data, own_value.length };
	return true;
}

static bool put_value(const struct value_reader *reader, const struct hive_type *type,
		      struct piece piece, int level, struct jsonb_writer *out);

/* An entry whose key is NULL is left out. */
static bool put_items(const struct value_reader *reader, const struct hive_type *type,
		      struct piece piece, int level, struct jsonb_writer *out)
{
	bool is_map = type->kind == HIVE_MAP;
	struct items items = open_items(piece);
	struct piece key, value;
	struct jsonb_frame frame = jsonb_begin(out);
	while (next_item(reader, &items, level, is_map ? &key : NULL, &value)) {
		struct jsonb_frame mark = jsonb_begin(out);
		if (is_map && (!put_value(reader, type->parts.items[0], key, level + 2, out) ||
			       !buffer_check(&out->bytes, reader->err)))
			return false;
		if (is_map && out->bytes.data[out->bytes.length - 1] == JSON_NULL) {
			nested_rewind(mark, out);
			continue;
		}
		if (is_map)
			nested_end_key(mark, out);
		if (!put_value(reader, type->parts.items[is_map], value, level + 1 + is_map, out))
			return false;
	}
	jsonb_end(out, frame, is_map ? JSON_OBJECT : JSON_ARRAY);
	return true;
}

static struct piece find_member(const struct value_reader *reader, struct piece object,
				const char *name, int position)
{
	struct items items = open_items(object);
	struct piece key, value, found = { 0 };
	while (next_item(reader, &items, 0, &key, &value))
		if (hive_key_matches(key, name, position))
			found = value;
	return found;
}

static bool put_fields(const struct value_reader *reader, const struct hive_type *type,
		       struct piece piece, int level, struct jsonb_writer *out)
{
	struct jsonb_frame frame = jsonb_begin(out);
	for (int i = 0; i < type->parts.count; i++) {
		const struct hive_type *field = type->parts.items[i];
		struct piece value = is_json(reader) ? find_member(reader, piece, field->name, i)
						     : piece_cut(reader->serde, &piece, level);
		nested_put_name(field->name, out);
		if (!put_value(reader, field, value, level + 1, out))
			return false;
	}
	jsonb_end(out, frame, JSON_OBJECT);
	return true;
}

static bool put_union(const struct value_reader *reader, const struct hive_type *type,
		      struct piece piece, int level, struct jsonb_writer *out)
{
	struct hive_type tag_type = { HIVE_TINYINT, type_of(TYPE_INT2) };
	struct value tag;
	if (!read_plain(reader, &tag_type, piece_cut(reader->serde, &piece, level), &tag))
		return false;
	if (tag.null || tag.integer < 0 || tag.integer >= type->parts.count) {
		jsonb_end_scalar(out, JSON_NULL);
		return true;
	}
	struct jsonb_frame frame = nested_begin_union(tag.integer, out);
	if (!put_value(reader, type->parts.items[tag.integer], piece, level + 1, out))
		return false;
	jsonb_end(out, frame, JSON_OBJECT);
	return true;
}

/* The type bounds the depth. */
static bool put_value(const struct value_reader *reader, const struct hive_type *type,
		      struct piece piece, int level, struct jsonb_writer *out)
{
	struct value value = VALUE_NULL;
	if (hive_is_nested(type) && !is_null(reader, piece))
		return check_container(reader, type, piece, level) &&
		       (type->kind == HIVE_STRUCT  ? put_fields
			: type->kind == HIVE_UNION ? put_union
						   : put_items)(reader, type, piece, level, out);
	if (!read_plain(reader, type, piece, &value))
		return false;
	nested_put_value(reader->arena, type->sql, &value, out);
	return true;
}

static bool read_array(const struct value_reader *reader, const struct hive_type *type,
		       struct piece piece, struct value *out)
{
	const struct hive_type *element = type->parts.items[0];
	struct array_builder array = array_begin(reader->arena, element->sql);
	struct items items = open_items(piece);
	if (!check_container(reader, type, piece, 1))
		return false;
	for (struct piece item; next_item(reader, &items, 1, NULL, &item);) {
		struct value value;
		if (!read_plain(reader, element, item, &value))
			return false;
		array_add(&array, &value);
	}
	*out = (struct value){ 0 };
	return array_finish(&array, NULL, &out->text, reader->err);
}

bool hive_read_field(const struct value_reader *reader, const struct hive_type *type,
		     struct piece piece, struct value *out)
{
	if (!hive_is_nested(type) || is_null(reader, piece))
		return read_plain(reader, type, piece, out);
	if (type_is_array(type->sql))
		return read_array(reader, type, piece, out);
	struct jsonb_writer json = { 0 };
	bool ok = put_value(reader, type, piece, 1, &json) &&
		  nested_finish(reader->arena, &json, out, reader->err);
	jsonb_writer_release(&json);
	return ok;
}
