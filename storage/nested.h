/* storage/nested.h: the steps by which every format makes arrays and jsonb of nested values. */
#ifndef STORAGE_NESTED_H
#define STORAGE_NESTED_H

#include "expr/array/array.h"
#include "expr/json/jsonb.h"

/* Some neighbouring elements of an array, in a block of its leaf's values. */
struct array_slice {
	const struct vector *values;
	size_t first, count;
};

bool nested_add_slice(struct array_builder *array, struct array_slice slice, struct error *err);
/* For an array that lies wholly in one slice. */
bool nested_pack_slice(struct arena *arena, struct type element, const struct array_slice *slice,
		       struct text *out, struct error *err);
/* With its last elements, which for most arrays are all. */
bool nested_finish_array(struct array_builder *array, struct array_slice slice, struct text *out,
			 struct error *err);

/* Writes what to_jsonb gives for a value. */
void nested_put_value(struct arena *scratch, struct type type, const struct value *value,
		      struct jsonb_writer *out);
void nested_put_name(const char *name, struct jsonb_writer *out);
/* Begins the object that stands for a union, whose value comes next. */
struct jsonb_frame nested_begin_union(int64_t tag, struct jsonb_writer *out);
/* Makes the one value since `mark`, which is from jsonb_begin, a key: its text, if no string. */
void nested_end_key(struct jsonb_frame mark, struct jsonb_writer *out);
/* Drops all since such a mark. */
void nested_rewind(struct jsonb_frame mark, struct jsonb_writer *out);
/* Moves the value into the arena, and leaves the writer empty.  JSON's null is NULL. */
bool nested_finish(struct arena *arena, struct jsonb_writer *writer, struct value *out,
		   struct error *err);
/* Replaces the values of a struct's plain field by what `->>` gives for them. */
bool nested_member_texts(struct arena *arena, struct vector *field, size_t count,
			 struct error *err);

#endif
