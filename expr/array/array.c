/*
 * expr/array/array.c: packed arrays and records.  An array is the used part of its struct
 * array_bounds followed by its cells, and the empty array has no bytes at all.  A record is a
 * struct record_head, a type id for each field, and its cells.
 */
#include "expr/array/array.h"

struct record_head {
	uint16_t count;
	uint16_t depth; /* of the records within it, itself included */
};

struct array array_open(struct type type, const struct text *packed)
{
	struct array array = { .element = array_element_type(type) };
	array_unpack(&array, packed);
	return array;
}

bool array_check_dimensions(int dimensions, struct error *err)
{
	return dimensions <= ARRAY_MAX_DIMENSIONS ||
	       error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
			 "number of array dimensions (%d) exceeds the maximum allowed (%d)",
			 dimensions, ARRAY_MAX_DIMENSIONS);
}

bool array_bounds_check(const struct array_bounds *bounds, int *count, struct error *err)
{
	int64_t total = bounds->dimensions > 0;
	for (int i = 0; i < bounds->dimensions; i++) {
		const struct array_axis *axis = &bounds->axes[i];
		total *= axis->length;
		if (axis->length < 0 || total > ARRAY_MAX_ELEMENTS)
			return error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
					 "array size exceeds the maximum allowed (%d)",
					 ARRAY_MAX_ELEMENTS);
		if ((int64_t)axis->lower + axis->length > INT32_MAX)
			return error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
					 "array lower bound is too large: %d", axis->lower);
	}
	*count = (int)total;
	return true;
}

bool array_finish(const struct array_builder *builder, const struct array_bounds *bounds,
		  struct text *out, struct error *err)
{
	const struct cell_writer *cells = &builder->cells;
	if (!cells_written(cells) && !cells->failed) {
		*out = (struct text){ 0 };
		return true;
	}
	struct array_bounds list = { 1, { { cells_written(cells), 1 } } };
	int count;
	if (!bounds)
		bounds = &list;
	return array_bounds_check(bounds, &count, err) &&
	       cells_finish(cells, cells->arena, bounds, array_bounds_size(bounds->dimensions), out,
			    err);
}

bool array_finish_from(const struct array_builder *builder, int lower, struct text *out,
		       struct error *err)
{
	struct array_bounds bounds = { 1, { { cells_written(&builder->cells), lower } } };
	return array_finish(builder, &bounds, out, err);
}

bool array_pack(struct arena *arena, struct type element, const struct value *values, int count,
		int lower, struct text *out, struct error *err)
{
	struct array_bounds bounds = { 1, { { count, lower } } };
	if (count && lower <= 1 &&
	    cells_pack_small(arena, &bounds, array_bounds_size(1), element, values, count, out))
		return true;
	struct array_builder builder = array_begin(arena, element);
	for (int i = 0; i < count; i++)
		array_add(&builder, &values[i]);
	return array_finish_from(&builder, lower, out, err);
}

bool array_bounds_equal(const struct array_bounds *a, const struct array_bounds *b)
{
	return !memcmp(a, b, array_bounds_size(a->dimensions));
}

bool array_bounds_nest(const struct array_bounds *inner, int length, struct array_bounds *out,
		       struct error *err)
{
	if (!array_check_dimensions(inner->dimensions + 1, err))
		return false;
	*out = (struct array_bounds){ inner->dimensions + 1, { { length, 1 } } };
	memcpy(&out->axes[1], inner->axes, (size_t)inner->dimensions * sizeof(struct array_axis));
	return true;
}

static struct record_head record_head(const struct text *packed)
{
	struct record_head head;
	memcpy(&head, text_data(packed), sizeof(head));
	return head;
}

struct record record_open(struct type type, const struct text *packed)
{
	int count = record_head(packed).count;
	const char *type_ids = text_data(packed) + sizeof(struct record_head);
	return (struct record){ count, (const uint8_t *)type_ids,
				type.shape && type.shape->count == count ? type.shape : NULL,
				cells_open(type_ids + count, count) };
}

struct type record_field_type(const struct record *record, int position)
{
	int id = record->type_ids[position];
	bool known = record->shape && record->shape->types[position].id == id;
	return known ? record->shape->types[position] : type_of(id);
}

const char *record_field_name(struct arena *arena, const struct record *record, int position)
{
	if (record->shape && record->shape->names && record->shape->names[position])
		return record->shape->names[position];
	return arena_printf(arena, "f%d", position + 1);
}

static int depth_of(struct type type, const struct value *value)
{
	if (value->null || type_element(type).id != TYPE_RECORD)
		return 0;
	if (!type_is_array(type))
		return record_head(&value->text).depth;
	struct array array = array_open(type, &value->text);
	int depth = 0;
	for (int i = 0; i < array.count; i++) {
		struct value element = array_get(NULL, &array, i);
		if (!element.null)
			depth = MAX(depth, record_head(&element.text).depth);
	}
	return depth;
}

bool record_pack(struct arena *arena, const struct type *types, const struct value *fields,
		 int count, struct text *out, struct error *err)
{
	if (count > RECORD_MAX_FIELDS)
		return error_set(err, SQLSTATE_TOO_MANY_COLUMNS,
				 "ROW expressions can have at most %d entries", RECORD_MAX_FIELDS);
	struct cell_writer cells = { .arena = arena };
	struct record_head head = { (uint16_t)count, 1 };
	uint8_t header[sizeof(head) + RECORD_MAX_FIELDS];
	for (int i = 0; i < count; i++) {
		int depth = depth_of(types[i], &fields[i]) + 1;
		head.depth = (uint16_t)MAX(head.depth, depth);
		header[sizeof(head) + (size_t)i] = types[i].id;
		cells_add(&cells, types[i], &fields[i]);
	}
	if (head.depth > RECORD_MAX_DEPTH)
		return error_set(err, SQLSTATE_STATEMENT_TOO_COMPLEX,
				 "records are nested more than %d deep", RECORD_MAX_DEPTH);
	memcpy(header, &head, sizeof(head));
	return cells_finish(&cells, arena, header, sizeof(head) + (size_t)count, out, err);
}
