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
static bool are_plain_words(const struct vector *values)
{
	return (values->layout == LAYOUT_INT || values->layout == LAYOUT_FLOAT) &&
	       values->type.id != TYPE_NUMERIC && !values->index;
}

/* The header and the result are stored field by field: a copy would wait for the stores before it.
 */
static void pack_words(struct arena *arena, const struct array_slice *slice, struct text *out)
{
	static const struct array_bounds bounds = { 1, { { 0, 1 } } };
	const int64_t *words = (const int64_t *)slice->values->values + slice->first;
	const uint8_t *nulls = slice->values->nulls ? slice->values->nulls + slice->first : NULL;
	size_t count = slice->count;
	struct cell_filler filler = cells_reserve(arena, &bounds, array_bounds_size(1), (int)count,
						  count * sizeof(*words));
	memcpy(filler.start + offsetof(struct array_bounds, axes[0].length),
	       &(int32_t){ (int32_t)count }, sizeof(int32_t));
	for (size_t i = 0; i < count; i++) {
		bool is_null = nulls && nulls[i];
		memcpy(filler.next, &words[i], sizeof(*words));
		filler.next += is_null ? 0 : sizeof(*words);
		cells_end_one(&filler, is_null);
	}
	out->length = (uint32_t)(filler.next - filler.start);
	memcpy(out->bytes, &bounds.dimensions, sizeof(bounds.dimensions));
	out->pointer = filler.start;
}

bool nested_pack_slice(struct arena *arena, struct type element, const struct array_slice *slice,
		       struct text *out, struct error *err)
{
	if (slice->count && are_plain_words(slice->values)) {
		pack_words(arena, slice, out);
		return true;
	}
	if (slice->count > SHORT_ARRAY) {
		struct array_builder array = array_begin(arena, element);
		return nested_add_slice(&array, *slice, err) &&
		       array_finish(&array, NULL, out, err);
	}
	struct value elements[SHORT_ARRAY];
	for (size_t i = 0; i < slice->count; i++)
		elements[i] = vector_get(slice->values, slice->first + i);
	return array_pack(arena, element, elements, (int)slice->count, 1, out, err);
}

bool nested_finish_array(struct array_builder *array, struct array_slice slice, struct text *out,
			 struct error *err)
{
	if (!cells_written(&array->cells) && !array->cells.failed)
		return nested_pack_slice(array->cells.arena, array->element, &slice, out, err);
	return nested_add_slice(array, slice, err) && array_finish(array, NULL, out, err);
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
