/* connectors/common/rows.c: the decoders that do not depend on a wire format. */
#include "connectors/common/rows.h"

#include "expr/codec.h"

#define KEPT_CAPACITY (64 << 10)
#define LOW_BITS UINT64_C(0x0101010101010101)
#define HIGH_BITS UINT64_C(0x8080808080808080)

bool row_block_seal(struct row_block *block, size_t header, struct error *err)
{
	static const char zeros[CELL_SLACK];
	buffer_append(&block->bytes, zeros, CELL_SLACK);
	if (!buffer_check(&block->bytes, err)) {
		buffer_release(&block->bytes);
		return false;
	}
	for (size_t row = 0; row < block->count; row++) {
		block->next[row] = block->bounds[row] + (uint32_t)header;
		if (block->next[row] > block->bounds[row + 1])
			return rows_malformed(err);
	}
	return true;
}

void row_block_trim(struct row_block *block)
{
	if (block->bytes.capacity > KEPT_CAPACITY)
		buffer_release(&block->bytes);
}

struct batch rows_new_batch(struct arena *arena, const struct sql_query *query, size_t capacity)
{
	struct batch batch = { .width = query->columns.count };
	batch.columns = ARENA_ARRAY(arena, struct vector, batch.width);
	for (int i = 0; i < batch.width; i++)
		batch.columns[i] = vector_new(arena, query->columns.items[i]->type, capacity);
	return batch;
}

bool rows_invalid_text(struct error *err)
{
	error_set(err, SQLSTATE_CHARACTER_NOT_IN_REPERTOIRE,
		  "the source holds text that is not valid UTF-8, or has a zero byte");
	return error_hint(err, "Mend the value at the source, or give the column a binary type.");
}

bool rows_malformed(struct error *err)
{
	return error_set(err, SQLSTATE_PROTOCOL_VIOLATION, "the source sent a malformed row");
}

static uint64_t load_word(const char *from)
{
	uint64_t word;
	memcpy(&word, from, sizeof(word));
	return word;
}

/* Builds an inline view without a branch.  Returns nonzero unless all is ASCII and not zero. */
static inline uint64_t put_short_text(const struct cell *cell, struct text *out)
{
	static const char ones_then_zeros[TEXT_INLINE + 16] = { -1, -1, -1, -1, -1, -1,
								-1, -1, -1, -1, -1, -1 };
	const char *mask = ones_then_zeros + TEXT_INLINE - cell->length;
	uint64_t front_mask = load_word(mask), back_mask = load_word(mask + 4);
	uint64_t front = load_word(cell->data) & front_mask;
	uint64_t back = load_word(cell->data + 4) & back_mask;
	out->length = (uint32_t)cell->length;
	memcpy(out->bytes, &front, 4);
	out->tail = back;
	return (front | (front - (LOW_BITS & front_mask)) | back |
		(back - (LOW_BITS & back_mask))) &
	       HIGH_BITS;
}

/* Long values go side by side, each followed by a space, so that one pass can check them all. */
static bool copy_texts(const struct column_input *input, struct vector *out, bool check)
{
	size_t size = 0;
	for (size_t row = 0; row < input->count; row++)
		size += input->cells[row].length > TEXT_INLINE ? input->cells[row].length + 1 : 0;
	char *heap = arena_alloc(input->arena, size), *next = heap;
	struct text *texts = out->values;
	for (size_t row = 0; row < input->count; row++) {
		const struct cell *cell = &input->cells[row];
		if (decode_null(input, out, row))
			continue;
		if (cell->length > TEXT_INLINE) {
			texts[row].length = (uint32_t)cell->length;
			memcpy(texts[row].bytes, cell->data, 4);
			texts[row].pointer = memcpy(next, cell->data, cell->length);
			next += cell->length;
			*next++ = ' ';
		} else if (UNLIKELY(put_short_text(cell, &texts[row])) && check &&
			   !utf8_is_valid(cell->data, cell->length)) {
			return false;
		}
	}
	return !check || utf8_is_valid(heap, size);
}

bool decode_text(const struct column_input *input, struct vector *out, struct error *err)
{
	return copy_texts(input, out, true) || rows_invalid_text(err);
}

bool decode_bytes(const struct column_input *input, struct vector *out, struct error *err)
{
	return copy_texts(input, out, false);
}

static bool decode_by_codec(const struct column_input *input, bool as_text, struct vector *out,
			    struct error *err)
{
	const struct codec *codec = codec_of(out->type);
	const struct codec_context context = { out->type, input->env, input->arena };
	bool borrows = type_layout(out->type) == LAYOUT_TEXT;
	for (size_t row = 0; row < input->count; row++) {
		const struct cell *cell = &input->cells[row];
		if (decode_null(input, out, row))
			continue;
		if (as_text && !utf8_is_valid(cell->data, cell->length))
			return rows_invalid_text(err);
		struct value value = { 0 };
		const char *data =
			borrows ? arena_copy(input->arena, cell->data, cell->length) : cell->data;
		if (!(as_text ? codec->parse : codec->receive)(&context, data, cell->length, &value,
							       err))
			return false;
		vector_set(input->arena, out, input->count, row, &value);
	}
	return true;
}

bool decode_received(const struct column_input *input, struct vector *out, struct error *err)
{
	return decode_by_codec(input, false, out, err);
}

bool decode_parsed(const struct column_input *input, struct vector *out, struct error *err)
{
	return decode_by_codec(input, true, out, err);
}
