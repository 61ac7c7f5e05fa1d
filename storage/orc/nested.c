/*
 * storage/orc/nested.c: puts lists, maps, structs and unions together.  Each part is decoded a
 * block at a time, as far as the blocks of the part above it have announced entries.
 */
#include "storage/nested.h"
#include "storage/orc/orc.h"

#define NULL_HEAD (-1)

struct orc_block {
	struct arena *arena;
	uint64_t announced; /* entries that are still to be decoded */
	size_t next, count;
	struct vector values; /* of a plain part */
	int64_t *heads;	      /* of others: a length, a union's tag, 0 for a struct, or NULL_HEAD */
	const char **names;   /* of a struct's fields */
};

struct assembler {
	struct arena *arena;
	struct arena scratch;
	struct jsonb_writer json;
	struct error *err;
};

static void open_blocks(struct orc_column *column, struct arena *arena)
{
	const struct bytes_list *names = &column->type->names;
	column->block = ARENA_NEW(arena, struct orc_block);
	column->block->arena = arena_within(arena);
	column->block->names = ARENA_ARRAY(arena, const char *, names->count);
	for (int i = 0; i < names->count; i++)
		column->block->names[i] = values_name(arena, names->items[i]);
	for (int i = 0; i < column->type->children.count; i++)
		open_blocks(column->children[i], arena);
}

/* Takes the heads that are not NULL.  False if one makes no sense. */
static bool announce(const struct orc_column *column, const int64_t *heads, size_t count)
{
	int64_t kind = column->type->kind;
	uint64_t parts = (uint64_t)column->type->children.count, sum = 0;
	for (size_t i = 0; i < count; i++) {
		if ((uint64_t)heads[i] >= (kind == ORC_UNION ? parts : ARRAY_MAX_ELEMENTS + 1))
			return false;
		if (kind == ORC_UNION)
			column->children[heads[i]]->block->announced++;
		sum += kind == ORC_STRUCT ? 1 : (uint64_t)heads[i];
	}
	for (size_t i = 0; kind != ORC_UNION && i < parts; i++)
		column->children[i]->block->announced += sum;
	return true;
}

static bool read_heads(struct orc_column *column, size_t count, struct error *err)
{
	int64_t *heads = column->block->heads = ARENA_ARRAY(column->block->arena, int64_t, count);
	int64_t kind = column->type->kind;
	uint8_t *nulls;
	size_t present;
	if (!orc_read_nulls(column, count, column->block->arena, &nulls, &present, err))
		return false;
	bool ok = kind == ORC_STRUCT ||
		  (kind == ORC_UNION
			   ? stream_read_integers(&column->data, column->data_runs, present, heads)
			   : stream_read_integers(&column->extra, column->extra_runs, present,
						  heads));
	if (!ok || !announce(column, heads, present))
		return file_damaged(err, "nested values");
	while (present < count--)
		heads[count] = nulls[count] ? NULL_HEAD : heads[--present];
	return true;
}

static bool read_block(struct orc_column *column, struct error *err)
{
	struct orc_block *block = column->block;
	arena_reset(block->arena);
	block->next = 0;
	block->count = MIN(block->announced, BATCH_ROWS);
	block->announced -= block->count;
	return orc_is_nested(column->type) ? read_heads(column, block->count, err)
					   : orc_column_read(column, block->count, NULL,
							     block->arena, &block->values, err);
}

/* Makes the next entry ready to be taken. */
static inline bool fill(struct orc_column *column, struct error *err)
{
	return LIKELY(column->block->next < column->block->count) || read_block(column, err);
}

static bool put_value(struct assembler *assembler, struct orc_column *column);

static bool put_items(struct assembler *assembler, struct orc_column *column, int64_t count)
{
	struct jsonb_writer *json = &assembler->json;
	struct jsonb_frame frame = jsonb_begin(json);
	bool is_map = column->type->kind == ORC_MAP;
	for (int64_t i = 0; i < count; i++) {
		struct jsonb_frame mark = jsonb_begin(json);
		if (!put_value(assembler, column->children[0]) ||
		    !buffer_check(&json->bytes, assembler->err))
			return false;
		if (is_map)
			nested_end_key(mark, json);
		if (is_map && !put_value(assembler, column->children[1]))
			return false;
	}
	jsonb_end(json, frame, is_map ? JSON_OBJECT : JSON_ARRAY);
	return true;
}

static bool put_fields(struct assembler *assembler, struct orc_column *column)
{
	struct jsonb_frame frame = jsonb_begin(&assembler->json);
	for (int i = 0; i < column->type->children.count; i++) {
		nested_put_name(column->block->names[i], &assembler->json);
		if (!put_value(assembler, column->children[i]))
			return false;
	}
	jsonb_end(&assembler->json, frame, JSON_OBJECT);
	return true;
}

static bool put_union(struct assembler *assembler, struct orc_column *column, int64_t tag)
{
	struct jsonb_frame frame = nested_begin_union(tag, &assembler->json);
	if (!put_value(assembler, column->children[tag]))
		return false;
	jsonb_end(&assembler->json, frame, JSON_OBJECT);
	return true;
}

static bool put_value(struct assembler *assembler, struct orc_column *column)
{
	struct orc_block *block = column->block;
	if (!fill(column, assembler->err))
		return false;
	if (!orc_is_nested(column->type)) {
		struct value value = vector_get(&block->values, block->next++);
		nested_put_value(&assembler->scratch, block->values.type, &value, &assembler->json);
		return true;
	}
	int64_t head = block->heads[block->next++];
	if (head == NULL_HEAD) {
		jsonb_end_scalar(&assembler->json, JSON_NULL);
		return true;
	}
	if (column->type->kind == ORC_STRUCT)
		return put_fields(assembler, column);
	return (column->type->kind == ORC_UNION ? put_union : put_items)(assembler, column, head);
}

static bool read_array(struct assembler *assembler, struct orc_column *column, struct value *out)
{
	struct orc_block *block = column->children[0]->block;
	struct array_builder array = array_begin(assembler->arena, type_element(column->form.type));
	struct array_slice slice = { 0 };
	if (!fill(column, assembler->err))
		return false;
	int64_t left = column->block->heads[column->block->next++];
	*out = (struct value){ .null = left == NULL_HEAD };
	for (; left > 0; left -= (int64_t)slice.count) {
		if ((slice.count && !nested_add_slice(&array, slice, assembler->err)) ||
		    !fill(column->children[0], assembler->err))
			return false;
		slice = (struct array_slice){ &block->values, block->next,
					      MIN((size_t)left, block->count - block->next) };
		block->next += slice.count;
	}
	return out->null || nested_finish_array(&array, slice, &out->text, assembler->err);
}

bool orc_nested_read(struct orc_column *column, size_t count, struct arena *arena,
		     struct vector *out, struct error *err)
{
	struct assembler assembler = { arena, { .budget = arena->budget }, .err = err };
	bool ok = true;
	if (!column->block)
		open_blocks(column, column->stripe->request->arena);
	column->block->announced = count;
	*out = values_new(arena, &column->form, count);
	for (size_t i = 0; ok && i < count; i++) {
		struct value value;
		ok = type_is_array(out->type)
			     ? read_array(&assembler, column, &value)
			     : put_value(&assembler, column) &&
				       nested_finish(arena, &assembler.json, &value, err);
		if (ok)
			vector_set(arena, out, count, i, &value);
	}
	arena_release(&assembler.scratch);
	jsonb_writer_release(&assembler.json);
	return ok;
}

/* The entries that the child of a struct or a list has for some of its rows. */
struct member_entries {
	struct orc_column *child;
	const int *elements;
	struct arena arena;
	struct vector values;
	uint64_t first, end; /* of those */
	uint64_t total;
};

static bool read_until(struct member_entries *entries, uint64_t end, struct error *err)
{
	while (entries->end < end) {
		size_t size = MIN(entries->total - entries->end, BATCH_ROWS);
		arena_reset(&entries->arena);
		entries->first = entries->end;
		entries->end += size;
		if (!orc_member_read(entries->child, entries->elements, size, &entries->arena,
				     &entries->values, err))
			return false;
	}
	return true;
}

/* How many entries the child has for each row that is not NULL.  A struct has one. */
static bool read_lengths(struct orc_column *column, size_t count, int64_t *lengths, uint64_t *total)
{
	bool is_list = column->type->kind == ORC_LIST;
	if (is_list && !stream_read_integers(&column->extra, column->extra_runs, count, lengths))
		return false;
	for (size_t i = 0; i < count; i++) {
		lengths[i] = is_list ? lengths[i] : 1;
		if ((uint64_t)lengths[i] > ARRAY_MAX_ELEMENTS)
			return false;
		*total += (uint64_t)lengths[i];
	}
	return true;
}

static struct type member_type(const struct orc_column *column)
{
	return column->towards ? member_type(column->towards) : column->form.type;
}

bool orc_member_read(struct orc_column *column, const int *elements, size_t count,
		     struct arena *arena, struct vector *out, struct error *err)
{
	uint8_t *nulls;
	size_t present;
	if (!column->towards)
		return orc_column_read(column, count, NULL, arena, out, err);
	if (!orc_read_nulls(column, count, arena, &nulls, &present, err))
		return false;
	if (column->type->kind == ORC_STRUCT && present == count)
		return orc_member_read(column->towards, elements, count, arena, out, err);
	int64_t place = column->type->kind == ORC_LIST ? *elements++ : 0;
	int64_t *length = arena_alloc(arena, count * sizeof(*length));
	struct member_entries entries = { column->towards, elements, { .budget = arena->budget } };
	bool ok = read_lengths(column, present, length, &entries.total) ||
		  file_damaged(err, "nested values");
	*out = vector_new(arena, member_type(column), count);
	for (uint64_t i = 0, start = 0; ok && i < count; i++) {
		struct value value = VALUE_NULL;
		int64_t own = nulls && nulls[i] ? 0 : *length++;
		if (place < own && (ok = read_until(&entries, start + place + 1, err))) {
			value = vector_get(&entries.values, start + place - entries.first);
			value = value_copy(arena, out->type, &value);
		}
		vector_set(arena, out, count, i, &value);
		start += (uint64_t)own;
	}
	ok = ok && read_until(&entries, entries.total, err);
	arena_release(&entries.arena);
	return ok;
}
