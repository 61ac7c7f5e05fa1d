/* storage/nested.c: packs lists, and writes the parts of other nested values as jsonb. */
#include "storage/nested.h"

#include "expr/json/scan.h"
#include "expr/json/to_json.h"

#define SHORT_ARRAY 64

bool nested_add_slice(struct array_builder *array, struct array_slice slice, struct error *err)
{
	for (size_t i = 0; i < slice.count; i++) {
		struct value element = vector_get(slice.values, slice.first + i);
		array_add(array, &element);
	}
	return budget_check(array->cells.arena->budget, err);
}

/* True if the cells of an array would hold the very bytes that the vector does. */
static bool are_plain_words(struct array_slice slice)
{
	const struct vector *values = slice.values;
	return (values->layout == LAYOUT_INT || values->layout == LAYOUT_FLOAT) &&
	       values->type.id != TYPE_NUMERIC && !values->index &&
	       !(values->nulls && memchr(values->nulls + slice.first, 1, slice.count));
}

static struct text pack_words(struct arena *arena, struct array_slice slice)
{
	const int64_t *words = (const int64_t *)slice.values->values + slice.first;
	struct array_bounds bounds = { 1, { { (int32_t)slice.count, 1 } } };
	struct cell_filler filler = cells_reserve(arena, &bounds, array_bounds_size(1),
						  (int)slice.count, slice.count * sizeof(*words));
	for (size_t i = 0; i < slice.count; i++) {
		filler.next = mempcpy(filler.next, &words[i], sizeof(*words));
		cells_end_one(&filler, false);
	}
	return cells_filled(&filler);
}

bool nested_finish_array(struct array_builder *array, struct array_slice slice, struct text *out,
			 struct error *err)
{
	struct arena *arena = array->cells.arena;
	bool is_whole = !cells_written(&array->cells) && !array->cells.failed;
	if (is_whole && slice.count && are_plain_words(slice)) {
		*out = pack_words(arena, slice);
		return true;
	}
	if (!is_whole || slice.count > SHORT_ARRAY)
		return nested_add_slice(array, slice, err) && array_finish(array, NULL, out, err);
	struct value elements[SHORT_ARRAY];
	for (size_t i = 0; i < slice.count; i++)
		elements[i] = vector_get(slice.values, slice.first + i);
	return array_pack(arena, array->element, elements, (int)slice.count, 1, out, err);
}

/* Takes the JSON text that the writer has from `start` on.  Most needs no parsing. */
static void settle_text(struct arena *scratch, size_t start, struct jsonb_writer *out)
{
	char *text = out->bytes.data + start;
	size_t length = out->bytes.length - start;
	if (*text == '"' && !memchr(text, '\\', length)) {
		memmove(text, text + 1, length - 2);
		out->bytes.length -= 2;
		jsonb_end_scalar(out, JSON_STRING);
	} else if (json_kind((struct json){ text }) == JSON_NUMBER && !memchr(text, 'e', length) &&
		   (length != 2 || memcmp(text, "-0", 2) != 0)) {
		jsonb_end_scalar(out, JSON_NUMBER);
	} else {
		struct text packed;
		struct error ignored;
		out->bytes.failed = !jsonb_parse(scratch, text, length, &packed, &ignored);
		out->bytes.length = start;
		if (!out->bytes.failed)
			jsonb_put(out, json_open(type_of(TYPE_JSONB), &packed));
	}
}

void nested_put_value(struct arena *scratch, struct type type, const struct value *value,
		      struct jsonb_writer *out)
{
	static const struct expr_env defaults;
	size_t start = out->bytes.length;
	if (value->null) {
		jsonb_end_scalar(out, JSON_NULL);
	} else if (type_is_text(type)) {
		jsonb_put_scalar(out, JSON_STRING, text_data(&value->text), value->text.length);
	} else if (type_is_integer(type)) {
		buffer_put_int(&out->bytes, value->integer);
		jsonb_end_scalar(out, JSON_NUMBER);
	} else if (type.id == TYPE_BOOL) {
		jsonb_end_scalar(out, value->boolean ? JSON_TRUE : JSON_FALSE);
	} else {
		json_put_value(&(struct codec_context){ type, &defaults, scratch }, value,
			       &out->bytes);
		if (!out->bytes.failed)
			settle_text(scratch, start, out);
	}
}

void nested_put_name(const char *name, struct jsonb_writer *out)
{
	jsonb_put_scalar(out, JSON_STRING, name, strlen(name));
}

struct jsonb_frame nested_begin_union(int64_t tag, struct jsonb_writer *out)
{
	struct jsonb_frame frame = jsonb_begin(out);
	nested_put_name("tag", out);
	nested_put_value(NULL, type_of(TYPE_INT8), &(struct value){ .integer = tag }, out);
	nested_put_name("value", out);
	return frame;
}

void nested_rewind(struct jsonb_frame mark, struct jsonb_writer *out)
{
	out->bytes.length = mark.start;
	out->ends.length = mark.first_end;
}

void nested_end_key(struct jsonb_frame mark, struct jsonb_writer *out)
{
	if (out->bytes.failed || out->ends.failed)
		return;
	struct json key = { out->bytes.data + mark.start, (uint32_t)out->bytes.length - mark.start,
			    true };
	if (jsonb_kind(key) <= JSON_NUMBER && jsonb_kind(key) != JSON_NULL) {
		out->bytes.data[out->bytes.length - 1] = JSON_STRING;
		return;
	}
	struct buffer text = { 0 };
	struct error impossible;
	json_print(key, JSON_COMPACT, false, &text, &impossible);
	nested_rewind(mark, out);
	jsonb_put_scalar(out, JSON_STRING, text.data, text.length);
	out->bytes.failed |= text.failed;
	buffer_release(&text);
}

bool nested_finish(struct arena *arena, struct jsonb_writer *writer, struct value *out,
		   struct error *err)
{
	if (writer->bytes.failed || writer->ends.failed || writer->too_deep)
		return jsonb_finish(writer, arena, &out->text, err);
	const struct buffer *bytes = &writer->bytes;
	*out = (struct value){ .text = text_copy(arena, bytes->data, bytes->length),
			       .null = bytes->data[bytes->length - 1] == JSON_NULL };
	nested_rewind((struct jsonb_frame){ 0 }, writer);
	return true;
}

bool nested_member_texts(struct arena *arena, struct vector *field, size_t count, struct error *err)
{
	if (field->type.id == TYPE_TEXT)
		return true;
	struct vector texts = vector_new(arena, type_of(TYPE_TEXT), count);
	struct jsonb_writer json = { 0 };
	bool ok = true;
	for (size_t i = 0; ok && i < count; i++) {
		struct value value = vector_get(field, i), packed, text;
		nested_put_value(arena, field->type, &value, &json);
		ok = nested_finish(arena, &json, &packed, err) &&
		     json_to_text(arena, json_open(type_of(TYPE_JSONB), &packed.text), &text, err);
		if (ok)
			vector_set(arena, &texts, count, i, &text);
	}
	jsonb_writer_release(&json);
	*field = texts;
	return ok;
}
