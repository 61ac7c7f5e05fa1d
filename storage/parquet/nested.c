/* storage/parquet/nested.c: puts lists, maps and structs together from their leaves' levels. */
#include "storage/nested.h"
#include "storage/parquet/parquet.h"

/* Holds a block of one leaf's entries, all from one page. */
struct leaf_cursor {
	struct chunk_reader *chunk;
	struct arena *block;
	struct vector values;
	int64_t first, next, end;
};

struct nested_reader {
	const struct node *column;
	struct type type;
	struct leaf_cursor *leaves;
	int64_t row; /* the next */
	struct arena *scratch;
	struct jsonb_writer json;
	struct error *err;
};

static int leaf_count(const struct node *node)
{
	return node->end_leaf - node->first_leaf;
}

static struct leaf_cursor *cursor_of(const struct nested_reader *reader, const struct node *node)
{
	return &reader->leaves[node->first_leaf - reader->column->first_leaf];
}

static bool has_ended(const struct leaf_cursor *cursor)
{
	return cursor->next >= cursor->chunk->chunk->metadata.value_count;
}

static bool read_block(struct leaf_cursor *cursor, struct error *err)
{
	arena_reset(cursor->block);
	if (!chunk_reach(cursor->chunk, cursor->next, err))
		return false;
	size_t size = (size_t)MIN(cursor->chunk->page_end - cursor->next, BATCH_ROWS);
	cursor->first = cursor->next;
	cursor->end = cursor->next + (int64_t)size;
	return chunk_read(cursor->chunk, &(struct window){ cursor->first, size, NULL, size },
			  cursor->block, &cursor->values, err);
}

/* Makes the next entry ready to be looked at. */
static inline bool fill(struct leaf_cursor *cursor, struct error *err)
{
	return LIKELY(cursor->next < cursor->end) || read_block(cursor, err);
}

/* Says whether the field has a value here, and if not steps past it. */
static inline bool enter(struct nested_reader *reader, const struct node *node, bool *is_there)
{
	struct leaf_cursor *cursor = cursor_of(reader, node);
	if (!fill(cursor, reader->err))
		return false;
	const struct chunk_reader *chunk = cursor->chunk;
	*is_there = !chunk->definitions ||
		    chunk->definitions[cursor->next - chunk->page_first] >= node->definition_level;
	for (int i = 0; !*is_there && i < leaf_count(node); i++) {
		if (!fill(&cursor[i], reader->err))
			return false;
		cursor[i].next++;
	}
	return true;
}

/* After one value of a repeated field: says whether another follows. */
static inline bool go_on(struct nested_reader *reader, const struct node *node, bool *more)
{
	struct leaf_cursor *cursor = cursor_of(reader, node);
	*more = false;
	if (has_ended(cursor))
		return true;
	if (!fill(cursor, reader->err))
		return false;
	*more = cursor->chunk->repetitions[cursor->next - cursor->chunk->page_first] >=
		node->repetition_level;
	return !reader->json.bytes.failed || buffer_check(&reader->json.bytes, reader->err);
}

/* The value is valid until the leaf is used again. */
static inline bool take_value(struct nested_reader *reader, const struct node *node,
			      struct value *out)
{
	struct leaf_cursor *cursor = cursor_of(reader, node);
	if (!fill(cursor, reader->err))
		return false;
	*out = vector_get(&cursor->values, (size_t)(cursor->next++ - cursor->first));
	return true;
}

typedef bool json_writer(struct nested_reader *reader, const struct node *node);

static json_writer put_field, put_value;

static bool put_each(struct nested_reader *reader, const struct node *repeated, enum json_kind kind,
		     json_writer *put, const struct node *item)
{
	struct jsonb_frame frame = jsonb_begin(&reader->json);
	bool more;
	if (!enter(reader, repeated, &more))
		return false;
	while (more)
		if (!put(reader, item) || !go_on(reader, repeated, &more))
			return false;
	jsonb_end(&reader->json, frame, kind);
	return true;
}

static bool put_map_entry(struct nested_reader *reader, const struct node *entry)
{
	struct jsonb_frame mark = jsonb_begin(&reader->json);
	if (!put_field(reader, entry->children.items[0]))
		return false;
	nested_end_key(mark, &reader->json);
	if (entry->children.count == 2)
		return put_field(reader, entry->children.items[1]);
	jsonb_end_scalar(&reader->json, JSON_NULL);
	return true;
}

static bool put_struct(struct nested_reader *reader, const struct node *node)
{
	struct jsonb_frame frame = jsonb_begin(&reader->json);
	LIST_EACH(child, &node->children) {
		nested_put_name((*child)->name, &reader->json);
		if (!put_field(reader, *child))
			return false;
	}
	jsonb_end(&reader->json, frame, JSON_OBJECT);
	return true;
}

/* One value of a field that is known to have one. */
static bool put_value(struct nested_reader *reader, const struct node *node)
{
	if (!node->children.count) {
		struct value value;
		if (!take_value(reader, node, &value))
			return false;
		nested_put_value(reader->scratch, cursor_of(reader, node)->values.type, &value,
				 &reader->json);
		return true;
	}
	const struct node *inner = node->children.items[0];
	if (node->logical == LOGICAL_LIST) {
		const struct node *element = parquet_list_element(node);
		return put_each(reader, inner, JSON_ARRAY, element == inner ? put_value : put_field,
				element);
	}
	if (node->logical == LOGICAL_MAP && inner->children.count && inner->children.count <= 2)
		return put_each(reader, inner, JSON_OBJECT, put_map_entry, inner);
	return put_struct(reader, node);
}

static bool put_field(struct nested_reader *reader, const struct node *node)
{
	bool is_there = true;
	if (node->repetition == REPETITION_REPEATED)
		return put_each(reader, node, JSON_ARRAY, put_value, node);
	if (node->repetition && !enter(reader, node, &is_there))
		return false;
	if (is_there)
		return put_value(reader, node);
	jsonb_end_scalar(&reader->json, JSON_NULL);
	return true;
}

/* The next entry, and those of its list that follow it in the block. */
static struct array_slice take_elements(struct leaf_cursor *cursor, int level)
{
	const struct chunk_reader *chunk = cursor->chunk;
	int64_t first = cursor->next, next = first + 1;
	while (next < cursor->end && chunk->repetitions[next - chunk->page_first] >= level)
		next++;
	cursor->next = next;
	return (struct array_slice){ &cursor->values, (size_t)(first - cursor->first),
				     (size_t)(next - first) };
}

static bool read_array(struct nested_reader *reader, struct arena *arena, struct value *out)
{
	const struct node *repeated = reader->column;
	bool more = true;
	if (repeated->children.count) {
		if (!enter(reader, repeated, &more))
			return false;
		repeated = repeated->children.items[0];
	}
	*out = (struct value){ .null = !more };
	if (out->null)
		return true;
	struct array_builder array = array_begin(arena, type_element(reader->type));
	struct leaf_cursor *cursor = cursor_of(reader, repeated);
	if (!enter(reader, repeated, &more))
		return false;
	while (more) {
		struct array_slice slice = take_elements(cursor, repeated->repetition_level);
		if (cursor->next < cursor->end)
			return nested_finish_array(&array, slice, &out->text, reader->err);
		if (!nested_add_slice(&array, slice, reader->err) ||
		    !go_on(reader, repeated, &more))
			return false;
	}
	return nested_finish_array(&array, (struct array_slice){ 0 }, &out->text, reader->err);
}

static bool skip_row(struct nested_reader *reader)
{
	for (int i = 0; i < leaf_count(reader->column); i++) {
		struct leaf_cursor *cursor = &reader->leaves[i];
		const struct chunk_reader *chunk = cursor->chunk;
		for (bool first = true; first || !has_ended(cursor);
		     first = false, cursor->next++) {
			if (!fill(cursor, reader->err))
				return false;
			if (!first && !(chunk->repetitions &&
					chunk->repetitions[cursor->next - chunk->page_first]))
				break;
		}
	}
	return true;
}

static bool read_row(struct nested_reader *reader, struct arena *arena, struct value *out)
{
	arena_reset(reader->scratch);
	if (type_is_array(reader->type))
		return read_array(reader, arena, out);
	return put_field(reader, reader->column) &&
	       nested_finish(arena, &reader->json, out, reader->err);
}

/*
 * Reads the wanted arrays from the `done`th on, for as long as they follow each other, are not
 * NULL, and end within the block.  Most do, and need none of the steps of read_array.
 */
static bool read_usual_arrays(struct nested_reader *reader, const struct window *window,
			      size_t *done, struct arena *arena, struct vector *out)
{
	struct leaf_cursor *cursor = reader->leaves;
	const struct chunk_reader *chunk = cursor->chunk;
	const struct node *list = reader->column;
	int least = (list->children.count ? list->children.items[0] : list)->definition_level;
	struct type element = type_element(reader->type);
	for (; *done < window->count && cursor->next < cursor->end &&
	       reader->row == window->first + (int64_t)window_row(window, *done);
	     ++*done, reader->row++) {
		int64_t first = cursor->next;
		int level =
			chunk->definitions ? chunk->definitions[first - chunk->page_first] : least;
		struct array_slice slice = take_elements(cursor, 1);
		if (cursor->next == cursor->end || level < least - 1) {
			cursor->next = first;
			break;
		}
		slice.count = level < least ? 0 : slice.count;
		if (!nested_pack_slice(arena, element, &slice, (struct text *)out->values + *done,
				       reader->err))
			return false;
	}
	return true;
}

bool parquet_nested_read(struct nested_reader *reader, const struct window *window,
			 struct arena *arena, struct vector *out, struct error *err)
{
	reader->err = err;
	*out = vector_new(arena, reader->type, window->count);
	for (size_t i = 0; i < window->count;) {
		struct value value;
		for (; reader->row < window->first + (int64_t)window_row(window, i); reader->row++)
			if (!skip_row(reader))
				return false;
		if (!read_row(reader, arena, &value))
			return false;
		vector_set(arena, out, window->count, i++, &value);
		reader->row++;
		if (type_is_array(reader->type) &&
		    !read_usual_arrays(reader, window, &i, arena, out))
			return false;
	}
	return true;
}

static void release_json(void *json)
{
	jsonb_writer_release(json);
}

struct nested_reader *parquet_nested_open(const struct unit_request *request,
					  const struct node *node, struct type type,
					  struct error *err)
{
	struct nested_reader *reader = ARENA_NEW(request->arena, struct nested_reader);
	reader->column = node;
	reader->type = type;
	reader->leaves = ARENA_ARRAY(request->arena, struct leaf_cursor, leaf_count(node));
	reader->scratch = arena_within(request->arena);
	arena_defer(request->arena, release_json, &reader->json);
	for (int i = 0; i < leaf_count(node); i++) {
		reader->leaves[i].block = arena_within(request->arena);
		if (!(reader->leaves[i].chunk = chunk_open(request, node->first_leaf + i, err)))
			return NULL;
	}
	return reader;
}
