/* expr/array/cells.c: the run of values inside a packed array or record. */
#include "expr/array/cells.h"

#include <stdlib.h>

#include "core/buffer.h"

/* A numeric's cell is this, followed by its coefficient in 8 or 16 bytes, or by its limbs. */
struct numeric_head {
	int16_t scale;
	int8_t kind;
	int8_t limb_sign; /* 0 without limbs */
};

static struct numeric read_numeric(struct arena *arena, const char *data, size_t length)
{
	struct numeric_head head;
	memcpy(&head, data, sizeof(head));
	data += sizeof(head);
	length -= sizeof(head);
	struct numeric number = { .scale = head.scale, .kind = head.kind };
	int64_t narrow;
	if (head.limb_sign) {
		number.limbs = arena_copy(arena, data, length);
		number.size = head.limb_sign * (int32_t)(length / sizeof(mp_limb_t));
	} else if (length == sizeof(narrow)) {
		memcpy(&narrow, data, sizeof(narrow));
		number.small = narrow;
	} else {
		memcpy(&number.small, data, sizeof(number.small));
	}
	return number;
}

struct value cell_get(struct arena *arena, const struct cells *cells, int position,
		      struct type type)
{
	if (cell_is_null(cells, position))
		return VALUE_NULL;
	uint32_t start = cell_start(cells, position), length = cell_end(cells, position) - start;
	const char *data = cells->data + start;
	if (type.id == TYPE_NUMERIC)
		return (struct value){ .numeric = read_numeric(arena, data, length) };
	if (type_layout(type) == LAYOUT_TEXT)
		return (struct value){ .text = text_view(data, length) };
	if (length == sizeof(int64_t)) {
		int64_t word;
		memcpy(&word, data, sizeof(word));
		return (struct value){ .integer = word };
	}
	struct value value = { 0 };
	memcpy(&value, data, length);
	return value;
}

/* True if a value's cell is the same bytes as its slot. */
static bool has_fixed_size(const struct vector *vector)
{
	return vector->type.id != TYPE_NUMERIC && vector->layout != LAYOUT_TEXT;
}

void cells_to_vector(struct arena *arena, const struct cells *cells, int first, size_t count,
		     struct vector *out, size_t at, size_t capacity)
{
	if (!count)
		return;
	uint32_t start = cell_start(cells, first);
	size_t size = cell_start(cells, first + (int)count) - start;
	/* A NULL has no bytes, so the size shows if there is one. */
	if (has_fixed_size(out) && size == count * layout_size(out->layout)) {
		memcpy((char *)out->values + at * layout_size(out->layout), cells->data + start,
		       size);
		return;
	}
	for (size_t i = 0; i < count; i++) {
		struct value value = cell_get(arena, cells, first + (int)i, out->type);
		vector_set(arena, out, capacity, at + i, &value);
	}
}

int cells_find(const struct cells *cells, int first, int count, const void *data, size_t size)
{
	uint32_t start = first < count ? cell_start(cells, first) : 0;
	for (int i = first; i < count; i++) {
		uint32_t end = cell_end(cells, i);
		if (end - start == size &&
		    (size == sizeof(int64_t) ? !memcmp(cells->data + start, data, sizeof(int64_t))
					     : !memcmp(cells->data + start, data, size)))
			return i;
		start = end & ~CELL_NULL;
	}
	return count;
}

static inline void append_to(struct cell_writer *writer, struct pile *pile, const void *data,
			     size_t size)
{
	struct error ignored;
	writer->failed = writer->failed ||
			 writer->ends.length + writer->data.length + size > BUFFER_LIMIT ||
			 !pile_append(writer->arena, pile, data, size, &ignored);
}

static inline void append(struct cell_writer *writer, const void *data, size_t size)
{
	append_to(writer, &writer->data, data, size);
}

static void append_numeric(struct cell_writer *writer, const struct numeric *number)
{
	struct numeric_head head = { number->scale, number->kind,
				     (int8_t)((number->size > 0) - (number->size < 0)) };
	int64_t narrow = (int64_t)number->small;
	append(writer, &head, sizeof(head));
	if (number->size)
		append(writer, number->limbs, (size_t)abs(number->size) * sizeof(mp_limb_t));
	else if (narrow == number->small)
		append(writer, &narrow, sizeof(narrow));
	else
		append(writer, &number->small, sizeof(number->small));
}

static void end_cell(struct cell_writer *writer, uint32_t end)
{
	append_to(writer, &writer->ends, &end, sizeof(end));
}

void cells_add(struct cell_writer *writer, struct type type, const struct value *value)
{
	if (value->null) {
		end_cell(writer, (uint32_t)writer->data.length | CELL_NULL);
		return;
	}
	enum layout layout = type_layout(type);
	if (type.id == TYPE_NUMERIC)
		append_numeric(writer, &value->numeric);
	else if (layout == LAYOUT_TEXT)
		append(writer, text_data(&value->text), value->text.length);
	else if (layout == LAYOUT_INT || layout == LAYOUT_FLOAT)
		append(writer, value, sizeof(int64_t));
	else
		append(writer, value, layout_size(layout));
	end_cell(writer, (uint32_t)writer->data.length);
}

void cells_add_vector(struct cell_writer *writer, const struct vector *vector, size_t count)
{
	if (vector->nulls || vector->index || !has_fixed_size(vector)) {
		for (size_t i = 0; i < count; i++) {
			struct value value = vector_get(vector, i);
			cells_add(writer, vector->type, &value);
		}
		return;
	}
	uint32_t ends[BATCH_ROWS], size = (uint32_t)layout_size(vector->layout);
	for (uint32_t i = 0; i < count; i++)
		ends[i] = (uint32_t)writer->data.length + (i + 1) * size;
	append(writer, vector->values, count * size);
	append_to(writer, &writer->ends, ends, count * sizeof(*ends));
}

void cells_add_range(struct cell_writer *writer, const struct cells *cells, int first, int count)
{
	if (!count)
		return;
	uint32_t start = cell_start(cells, first), shift = (uint32_t)writer->data.length - start;
	append(writer, cells->data + start, cell_start(cells, first + count) - start);
	size_t before = writer->ends.length;
	append_to(writer, &writer->ends, cells->ends + sizeof(shift) * (size_t)first,
		  sizeof(shift) * (size_t)count);
	if (writer->failed)
		return;
	uint32_t *ends = (uint32_t *)(writer->ends.data + before);
	for (int i = 0; i < count; i++)
		ends[i] += shift;
}

bool cells_finish(const struct cell_writer *writer, struct arena *arena, const void *header,
		  size_t header_size, struct text *out, struct error *err)
{
	if (writer->failed)
		return error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
				 "array or record exceeds 1 GiB or the statement's memory limit");
	size_t size = header_size + writer->ends.length + writer->data.length;
	char *bytes = arena_try_alloc(arena, size, err);
	if (!bytes)
		return false;
	char *next = mempcpy(bytes, header, header_size);
	if (writer->ends.length)
		next = mempcpy(next, writer->ends.data, writer->ends.length);
	if (writer->data.length)
		memcpy(next, writer->data.data, writer->data.length);
	*out = text_view(bytes, size);
	return true;
}

bool cells_pack_small(struct arena *arena, const void *header, size_t header_size, struct type type,
		      const struct value *values, int count, struct text *out)
{
	bool texts = type_layout(type) == LAYOUT_TEXT;
	size_t width = layout_size(type_layout(type)), size = 0;
	for (int i = 0; i < count; i++)
		size += values[i].null ? 0 : texts ? values[i].text.length : width;
	if (type.id == TYPE_NUMERIC || size + (size_t)count > CELLS_SMALL)
		return false;
	struct cell_filler filler = cells_reserve(arena, header, header_size, count, size);
	for (const struct value *value = values; value < values + count; value++) {
		if (!value->null)
			filler.next = texts ? mempcpy(filler.next, text_data(&value->text),
						      value->text.length)
					    : mempcpy(filler.next, value, width);
		cells_end_one(&filler, value->null);
	}
	*out = cells_filled(&filler);
	return true;
}
