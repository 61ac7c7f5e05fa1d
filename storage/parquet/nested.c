/* storage/parquet/nested.c: puts lists, maps and structs together from their leaves' levels. */
#include "expr/array/array.h"
#include "storage/parquet/parquet.h"

/* Holds a block of one leaf's entries, all from one page. */
struct leaf_cursor {
	struct chunk_reader *chunk;
	struct arena block;
	struct vector values;
	int64_t first, next, end;
};

struct nested_reader {
	const struct node *column;
	struct type type;
	struct leaf_cursor *leaves;
	int64_t row; /* the next */
	struct arena scratch;
	struct buffer json;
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

/* Makes the next entry ready to be looked at. */
static bool fill(struct leaf_cursor *cursor, struct error *err)
{
	if (cursor->next < cursor->end)
		return true;
	arena_reset(&cursor->block);
	if (!chunk_reach(cursor->chunk, cursor->next, err))
		return false;
	size_t size = (size_t)MIN(cursor->chunk->page_end - cursor->next, BATCH_ROWS);
	cursor->first = cursor->next;
	cursor->end = cursor->next + (int64_t)size;
	return chunk_read(cursor->chunk, &(struct window){ cursor->first, size, NULL, size },
			  &cursor->block, &cursor->values, err);
}

/* Says whether the field has a value here, and if not steps past it. */
static bool enter(struct nested_reader *reader, const struct node *node, bool *is_there)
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
static bool go_on(struct nested_reader *reader, const struct node *node, bool *more)
{
	struct leaf_cursor *cursor = cursor_of(reader, node);
	*more = false;
	if (has_ended(cursor))
		return true;
	if (!fill(cursor, reader->err))
		return false;
	*more = cursor->chunk->repetitions[cursor->next - cursor->chunk->page_first] >=
		node->repetition_level;
	return buffer_check(&reader->json, reader->err);
}

/* The value is valid until the leaf is used again. */
static bool take_value(struct nested_reader *reader, const struct node *node, struct value *out)
{
	struct leaf_cursor *cursor = cursor_of(reader, node);
	if (!fill(cursor, reader->err))
		return false;
	*out = vector_get(&cursor->values, (size_t)(cursor->next++ - cursor->first));
	return true;
}

typedef bool json_writer(struct nested_reader *reader, const struct node *node);

static json_writer put_field, put_value;

static bool put_each(struct nested_reader *reader, const struct node *repeated,
		     const char *brackets, json_writer *put, const struct node *item)
{
	bool more;
	buffer_putc(&reader->json, brackets[0]);
	if (!enter(reader, repeated, &more))
		return false;
	while (more) {
		if (!put(reader, item) || !go_on(reader, repeated, &more))
			return false;
		buffer_append(&reader->json, ",", more);
	}
	buffer_putc(&reader->json, brackets[1]);
	return true;
}

static bool put_map_entry(struct nested_reader *reader, const struct node *entry)
{
	size_t start = reader->json.length;
	if (!put_field(reader, entry->children.items[0]))
		return false;
	values_end_key(&reader->scratch, &reader->json, start);
	if (entry->children.count == 2)
		return put_field(reader, entry->children.items[1]);
	buffer_puts(&reader->json, "null");
	return true;
}

static bool put_struct(struct nested_reader *reader, const struct node *node)
{
	LIST_EACH(child, &node->children) {
		buffer_putc(&reader->json, child == node->children.items ? '{' : ',');
		buffer_put_json(&reader->json, (*child)->name, strlen((*child)->name));
		buffer_putc(&reader->json, ':');
		if (!put_field(reader, *child))
			return false;
	}
	buffer_putc(&reader->json, '}');
	return true;
}

/* One value of a field that is known to have one. */
static bool put_value(struct nested_reader *reader, const struct node *node)
{
	if (!node->children.count) {
		struct value value;
		if (!take_value(reader, node, &value))
			return false;
		values_put_json(&reader->scratch, cursor_of(reader, node)->values.type, &value,
				&reader->json);
		return true;
	}
	const struct node *inner = node->children.items[0];
	if (node->logical == LOGICAL_LIST) {
		const struct node *element = parquet_list_element(node);
		return put_each(reader, inner, "[]", element == inner ? put_value : put_field,
				element);
	}
	if (node->logical == LOGICAL_MAP && inner->children.count && inner->children.count <= 2)
		return put_each(reader, inner, "{}", put_map_entry, inner);
	return put_struct(reader, node);
}

static bool put_field(struct nested_reader *reader, const struct node *node)
{
	bool is_there = true;
	if (node->repetition == REPETITION_REPEATED)
		return put_each(reader, node, "[]", put_value, node);
	if (node->repetition && !enter(reader, node, &is_there))
		return false;
	if (is_there)
		return put_value(reader, node);
	buffer_puts(&reader->json, "null");
	return true;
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
	if (!enter(reader, repeated, &more))
		return false;
	while (more) {
		struct value element;
		if (!take_value(reader, repeated, &element))
			return false;
		array_add(&array, &element);
		if (!go_on(reader, repeated, &more) || !budget_check(arena->budget, reader->err))
			return false;
	}
	return array_finish(&array, NULL, &out->text, reader->err);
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
	if (type_is_array(reader->type))
		return read_array(reader, arena, out);
	arena_reset(&reader->scratch);
	return put_field(reader, reader->column) &&
	       values_finish_json(arena, &reader->json, out, reader->err);
}

bool nested_read(struct nested_reader *reader, const struct window *window, struct arena *arena,
		 struct vector *out, struct error *err)
{
	reader->err = err;
	*out = vector_new(arena, reader->type, window->count);
	for (size_t i = 0; i < window->count; i++, reader->row++) {
		struct value value;
		for (; reader->row < window->first + (int64_t)window_row(window, i); reader->row++)
			if (!skip_row(reader))
				return false;
		if (!read_row(reader, arena, &value))
			return false;
		vector_set(arena, out, window->count, i, &value);
	}
	return true;
}

static void close_nested(void *argument)
{
	struct nested_reader *reader = argument;
	for (int i = 0; i < leaf_count(reader->column); i++)
		arena_release(&reader->leaves[i].block);
	arena_release(&reader->scratch);
	buffer_release(&reader->json);
}

struct nested_reader *nested_open(const struct unit_request *request, const struct node *node,
				  struct type type, struct error *err)
{
	struct nested_reader *reader = ARENA_NEW(request->arena, struct nested_reader);
	reader->column = node;
	reader->type = type;
	reader->leaves = ARENA_ARRAY(request->arena, struct leaf_cursor, leaf_count(node));
	arena_init(&reader->scratch, request->arena->budget);
	arena_defer(request->arena, close_nested, reader);
	for (int i = 0; i < leaf_count(node); i++) {
		arena_init(&reader->leaves[i].block, request->arena->budget);
		if (!(reader->leaves[i].chunk = chunk_open(request, node->first_leaf + i, err)))
			return NULL;
	}
	return reader;
}
