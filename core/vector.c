/* core/vector.c: makes, reads, selects and copies vectors. */
#include "core/vector.h"

#include "core/numeric_vector.h"

struct vector vector_new(struct arena *arena, struct type type, size_t capacity)
{
	struct vector vector = { .type = type, .layout = (uint8_t)type_layout(type) };
	if (type.id == TYPE_NUMERIC && type.modifier >= 0) {
		int scale = type_scale(type);
		vector.scale = scale > 0 && scale <= NUMERIC_NARROW_DIGITS ? (uint8_t)scale : 0;
	}
	vector.values = arena_alloc(arena, capacity * layout_size(vector.layout));
	return vector;
}

/* Fills an array with copies of its first item. */
static void replicate(void *items, size_t size, size_t count)
{
	for (size_t done = 1; items && done < count; done *= 2)
		memcpy((char *)items + done * size, items, MIN(done, count - done) * size);
}

struct vector vector_repeat(struct arena *arena, struct type type, const struct value *value,
			    size_t count)
{
	size_t capacity = MAX(count, 1);
	struct vector vector = vector_new(arena, type, capacity);
	vector_set(arena, &vector, capacity, 0, value);
	replicate(vector.values, layout_size(vector.layout), count);
	replicate(vector.nulls, 1, count);
	replicate(vector.display, 1, count);
	vector.constant = true;
	return vector;
}

struct batch batch_new(struct arena *arena, const struct type *types, int width, size_t capacity)
{
	struct batch batch = { arena_alloc(arena, sizeof(struct vector) * width), width, 0 };
	for (int i = 0; i < width; i++)
		batch.columns[i] = vector_new(arena, types[i], capacity);
	return batch;
}

struct value vector_get(const struct vector *vector, size_t row)
{
	size_t slot = vector_slot(vector, row);
	if (vector->nulls && vector->nulls[slot])
		return VALUE_NULL;
	if (vector->type.id == TYPE_NUMERIC)
		return (struct value){ .numeric = numeric_vector_get(vector, slot) };
	if (vector->layout == LAYOUT_BOOL)
		return (struct value){ .boolean = ((const uint8_t *)vector->values)[slot] };
	if (vector->layout == LAYOUT_INT)
		return (struct value){ .integer = ((const int64_t *)vector->values)[slot] };
	if (vector->layout == LAYOUT_FLOAT)
		return (struct value){ .real = ((const double *)vector->values)[slot] };
	if (vector->layout == LAYOUT_INTERVAL)
		return (struct value){ .interval =
					       ((const struct interval *)vector->values)[slot] };
	return (struct value){ .text = ((const struct text *)vector->values)[slot] };
}

void vector_set(struct arena *arena, struct vector *vector, size_t capacity, size_t row,
		const struct value *value)
{
	if (value->null) {
		vector_set_null(arena, vector, capacity, row);
		return;
	}
	if (vector->nulls)
		vector->nulls[row] = 0;
	if (vector->type.id == TYPE_NUMERIC)
		numeric_vector_set(arena, vector, capacity, row, &value->numeric);
	else if (vector->layout == LAYOUT_BOOL)
		((uint8_t *)vector->values)[row] = value->boolean;
	else if (vector->layout == LAYOUT_INT || vector->layout == LAYOUT_FLOAT)
		memcpy((int64_t *)vector->values + row, value, sizeof(int64_t));
	else
		memcpy((struct text *)vector->values + row, value, sizeof(struct text));
}

void vector_set_null(struct arena *arena, struct vector *vector, size_t capacity, size_t row)
{
	size_t size = layout_size(vector->layout);
	if (!vector->nulls)
		vector->nulls = arena_zalloc(arena, capacity);
	vector->nulls[row] = 1;
	memset((char *)vector->values + row * size, 0, size);
	if (vector->display)
		vector->display[row] = vector->scale;
}

#define DEFINE_GATHER(name, type)                                                            \
	static void name(void *to, const void *from, const uint32_t *slots, size_t count)    \
	{                                                                                    \
		_Pragma("GCC unroll 4") for (size_t i = 0; i < count; i++)                   \
			memcpy((type *)to + i, (const type *)from + slots[i], sizeof(type)); \
	}
DEFINE_GATHER(gather_bytes, uint8_t)
DEFINE_GATHER(gather_slots, uint32_t)
DEFINE_GATHER(gather_words, uint64_t)
DEFINE_GATHER(gather_pairs, struct text)
DEFINE_GATHER(gather_numerics, struct numeric)

void slots_copy(void *to, const void *from, size_t size, const uint32_t *slots, size_t count)
{
	if (!count)
		return;
	if (!slots)
		memcpy(to, from, size * count);
	else if (size == sizeof(uint64_t))
		gather_words(to, from, slots, count);
	else if (size == sizeof(struct text))
		gather_pairs(to, from, slots, count);
	else if (size == sizeof(uint8_t))
		gather_bytes(to, from, slots, count);
	else if (size == sizeof(uint32_t))
		gather_slots(to, from, slots, count);
	else
		gather_numerics(to, from, slots, count);
}

void texts_prefetch(const struct text *texts, const uint32_t *slots, size_t count)
{
	if (!count || texts[slots ? slots[0] : 0].length <= TEXT_INLINE)
		return;
	for (size_t i = 0; i < count; i++)
		__builtin_prefetch(text_data(&texts[slots ? slots[i] : i]), 0, 2);
}

/* A new array of the given slots; NULL if there is no array to take them from. */
static void *gathered(struct arena *arena, const void *from, size_t size, const uint32_t *slots,
		      size_t count)
{
	if (!from)
		return NULL;
	void *to = arena_alloc(arena, size * count);
	slots_copy(to, from, size, slots, count);
	return to;
}

struct vector vector_select(struct arena *arena, const struct vector *vector, const uint32_t *rows,
			    size_t count)
{
	struct vector selected = *vector;
	if (vector->index) {
		selected.index = gathered(arena, vector->index, sizeof(*rows), rows, count);
	} else {
		selected.index = rows;
		selected.dictionary_size = 0;
	}
	return selected;
}

struct batch batch_select(struct arena *arena, const struct batch *batch, const uint32_t *rows,
			  size_t count)
{
	enum { REMEMBERED = 8 };
	struct batch out = { arena_alloc(arena, sizeof(struct vector) * batch->width), batch->width,
			     count };
	int composed[REMEMBERED]; /* the first column of each index */
	int known = 0;
	for (int i = 0; i < batch->width; i++) {
		const struct vector *column = &batch->columns[i];
		int same = 0;
		while (same < known && batch->columns[composed[same]].index != column->index)
			same++;
		if (same < known) {
			out.columns[i] = *column;
			out.columns[i].index = out.columns[composed[same]].index;
			continue;
		}
		out.columns[i] = vector_select(arena, column, rows, count);
		if (column->index && known < REMEMBERED)
			composed[known++] = i;
	}
	return out;
}

struct vector vector_skip(const struct vector *vector, size_t first)
{
	struct vector rest = *vector;
	if (!first)
		return rest;
	if (vector->index) {
		rest.index += first;
		return rest;
	}
	rest.values = (char *)vector->values + first * layout_size(vector->layout);
	if (rest.nulls)
		rest.nulls += first;
	if (rest.display)
		rest.display += first;
	return rest;
}

struct batch batch_slice(struct arena *arena, const struct batch *batch, size_t first, size_t count)
{
	struct batch out = { arena_alloc(arena, sizeof(struct vector) * batch->width), batch->width,
			     count };
	for (int i = 0; i < batch->width; i++)
		out.columns[i] = vector_skip(&batch->columns[i], first);
	return out;
}

struct batch batch_pick(struct arena *arena, const struct batch *batch, const int *positions,
			int width)
{
	struct batch out = { arena_alloc(arena, sizeof(struct vector) * width), width,
			     batch->count };
	for (int i = 0; i < width; i++)
		out.columns[i] = batch->columns[positions[i]];
	return out;
}

struct batch batch_beside(struct arena *arena, const struct batch *a, const struct batch *b)
{
	int width = a->width + b->width;
	struct batch out = { arena_alloc(arena, sizeof(struct vector) * width), width, a->count };
	for (int i = 0; i < width; i++)
		out.columns[i] = i < a->width ? a->columns[i] : b->columns[i - a->width];
	return out;
}

static struct vector flat_copy(struct arena *arena, const struct vector *vector, size_t count)
{
	struct vector flat = *vector;
	size_t size = layout_size(vector->layout);
	flat.index = NULL;
	flat.dictionary_size = 0;
	flat.values = gathered(arena, vector->values, size, vector->index, count);
	flat.nulls = gathered(arena, vector->nulls, 1, vector->index, count);
	flat.display = gathered(arena, vector->display, 1, vector->index, count);
	if (flat.nulls && !memchr(flat.nulls, 1, count))
		flat.nulls = NULL;
	return flat;
}

struct vector vector_flatten(struct arena *arena, const struct vector *vector, size_t count)
{
	return vector->index ? flat_copy(arena, vector, count) : *vector;
}

/* Returns the room that the long ones need, and empties NULLs, which may point anywhere. */
static size_t measure_texts(struct text *texts, const uint8_t *nulls, size_t count)
{
	size_t size = 0;
	for (size_t i = 0; nulls && i < count; i++)
		if (nulls[i])
			texts[i] = (struct text){ .head = 0, .tail = 0 };
	for (size_t i = 0; i < count; i++)
		size += texts[i].length > TEXT_INLINE ? texts[i].length : 0;
	return size;
}

static void move_texts(struct text *texts, size_t count, char *room)
{
	for (size_t i = 0; i < count; i++) {
		if (texts[i].length <= TEXT_INLINE)
			continue;
		texts[i].pointer = memcpy(room, texts[i].pointer, texts[i].length);
		room += texts[i].length;
	}
}

bool vector_own_values(struct arena *arena, struct vector *vector, size_t count, struct error *err)
{
	if (vector->layout == LAYOUT_NUMERIC) {
		struct numeric *numbers = vector->values;
		for (size_t i = 0; i < count; i++)
			numbers[i] = vector_is_null(vector, i) ? numeric_make(0, 0)
							       : numeric_copy(arena, &numbers[i]);
	}
	if (vector->layout != LAYOUT_TEXT)
		return true;
	size_t size = measure_texts(vector->values, vector->nulls, count);
	if (!size)
		return true;
	char *room = err ? arena_try_alloc(arena, size, err) : arena_alloc(arena, size);
	if (room)
		move_texts(vector->values, count, room);
	return room;
}

struct vector vector_clone(struct arena *arena, const struct vector *vector, size_t count)
{
	struct vector clone = flat_copy(arena, vector, count);
	vector_own_values(arena, &clone, count, NULL);
	return clone;
}

struct batch batch_clone(struct arena *arena, const struct batch *batch)
{
	struct batch clone = *batch;
	clone.columns = arena_alloc(arena, sizeof(struct vector) * batch->width);
	for (int i = 0; i < batch->width; i++)
		clone.columns[i] = vector_clone(arena, &batch->columns[i], batch->count);
	return clone;
}
