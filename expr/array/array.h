/*
 * expr/array/array.h: builds and reads packed arrays and records.  What is opened points into
 * the struct text that it came from, so that must stay where it is.
 */
#ifndef EXPR_ARRAY_ARRAY_H
#define EXPR_ARRAY_ARRAY_H

#include "expr/array/cells.h"

#define ARRAY_MAX_DIMENSIONS 6
#define ARRAY_MAX_ELEMENTS 134217727
#define RECORD_MAX_FIELDS 1664
#define RECORD_MAX_DEPTH 100

struct array_bounds {
	int32_t dimensions; /* 0 for the empty array */
	struct array_axis {
		int32_t length;
		int32_t lower;
	} axes[ARRAY_MAX_DIMENSIONS];
};

static inline size_t array_bounds_size(int dimensions)
{
	return offsetof(struct array_bounds, axes) + (size_t)dimensions * sizeof(struct array_axis);
}

struct array {
	struct type element;
	int count; /* elements in all; the last subscript varies fastest */
	struct array_bounds bounds;
	struct cells cells;
};

struct array_builder {
	struct type element;
	struct cell_writer cells;
};

/* The element type of an array type, an oidvector or an int2vector; any other type as it is. */
static inline struct type array_element_type(struct type type)
{
	if (type.id == TYPE_OIDVECTOR || type.id == TYPE_INT2VECTOR)
		return type_of(type.id == TYPE_OIDVECTOR ? TYPE_OID : TYPE_INT2);
	return type_element(type);
}

static inline bool type_has_elements(struct type type)
{
	return array_element_type(type).id != type.id;
}

/* `type` is that of the whole array. */
struct array array_open(struct type type, const struct text *packed);

/* The part of array_open that reads the bytes, into an array that has no dimensions yet. */
static inline void array_unpack(struct array *array, const struct text *packed)
{
	if (!packed->length)
		return;
	const char *data = text_data(packed);
	struct array_bounds *bounds = &array->bounds;
	memcpy(&bounds->dimensions, data, sizeof(bounds->dimensions));
	array->count = 1;
	for (int i = 0; i < bounds->dimensions; i++) {
		memcpy(&bounds->axes[i], data + array_bounds_size(i), sizeof(struct array_axis));
		array->count *= bounds->axes[i].length;
	}
	array->cells = cells_open(data + array_bounds_size(bounds->dimensions), array->count);
}

/* `position` counts from 0, whatever the bounds.  Borrows long values. */
static inline struct value array_get(struct arena *arena, const struct array *array, int position)
{
	return cell_get(arena, &array->cells, position, array->element);
}

static inline struct array_builder array_begin(struct arena *arena, struct type element)
{
	return (struct array_builder){ .element = element, .cells.arena = arena };
}

/* Copies the value, which may be NULL. */
static inline void array_add(struct array_builder *builder, const struct value *value)
{
	cells_add(&builder->cells, builder->element, value);
}

static inline void array_add_all(struct array_builder *builder, const struct array *array)
{
	cells_add_range(&builder->cells, &array->cells, 0, array->count);
}

/* Packs into the builder's arena.  With no bounds, there is one dimension that counts from 1. */
bool array_finish(const struct array_builder *builder, const struct array_bounds *bounds,
		  struct text *out, struct error *err);
/* For one dimension that counts from `lower`. */
bool array_finish_from(const struct array_builder *builder, int lower, struct text *out,
		       struct error *err);
/* All three steps at once, for one dimension.  `lower` is 1, or 0 for an oidvector. */
bool array_pack(struct arena *arena, struct type element, const struct value *values, int count,
		int lower, struct text *out, struct error *err);

bool array_check_dimensions(int dimensions, struct error *err);
/* The number of elements within the bounds; false if they are past the limits. */
bool array_bounds_check(const struct array_bounds *bounds, int *count, struct error *err);
bool array_bounds_equal(const struct array_bounds *a, const struct array_bounds *b);
/* The bounds of an array of `length` arrays with the bounds `inner`. */
bool array_bounds_nest(const struct array_bounds *inner, int length, struct array_bounds *out,
		       struct error *err);

/* A record holds the types of its fields, but only a type's shape has their names. */
struct record {
	int count;
	const uint8_t *type_ids;
	const struct record_shape *shape; /* may be NULL */
	struct cells cells;
};

struct record record_open(struct type type, const struct text *packed);
struct type record_field_type(const struct record *record, int position);
/* f1, f2, ... if the shape does not say. */
const char *record_field_name(struct arena *arena, const struct record *record, int position);

static inline struct value record_get(struct arena *arena, const struct record *record,
				      int position)
{
	return cell_get(arena, &record->cells, position, record_field_type(record, position));
}

bool record_pack(struct arena *arena, const struct type *types, const struct value *fields,
		 int count, struct text *out, struct error *err);

#endif
