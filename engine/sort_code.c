/* engine/sort_code.c: reads the sort keys of a row as one string of bits. */
#include "engine/sort_code.h"

#include "core/bytes.h"
#include "expr/key.h"

#define SIGN_BIT ((uint64_t)1 << 63)
#define ALWAYS_INLINE static inline __attribute__((always_inline))

enum field_kind {
	FIELD_BYTE, /* a boolean, or a NULL mark */
	FIELD_INT,
	FIELD_FLOAT,
	FIELD_HIGH, /* the halves of an int128 */
	FIELD_LOW,
	FIELD_LENGTH, /* of a byte string, since padding hides the zeros that end one */
	FIELD_TEXT,   /* padded with zeros, without end */
};

/* One part of a key.  Unless it is text, it reads as (value ^ flip) - least, in `bits` bits. */
struct sort_field {
	enum field_kind kind;
	const void *values;
	const uint8_t *nulls; /* these rows read as 0; a field before has set them apart */
	uint64_t flip;
	uint64_t least;
	int bits;
};

static inline uint64_t float_order(double value)
{
	uint64_t bits;
	if (value != value)
		return UINT64_MAX;
	value += 0.0; /* turns -0 into 0 */
	memcpy(&bits, &value, sizeof(bits));
	return bits ^ ((uint64_t)((int64_t)bits >> 63) | SIGN_BIT);
}

/* Eight bytes from `offset` on, as a number. */
static inline uint64_t text_word(const struct text *text, size_t offset)
{
	if (offset >= text->length)
		return 0;
	if (text->length <= TEXT_INLINE)
		return offset <= 4 ? load_be64(text->bytes + offset)
				   : load_be64(text->bytes + 4) << 8 * (offset - 4);
	size_t start = MIN(offset, (size_t)text->length - 8);
	return load_be64(text->pointer + start) << 8 * (offset - start);
}

ALWAYS_INLINE uint64_t field_value(const struct sort_field *field, enum field_kind kind, size_t row,
				   size_t offset)
{
	const struct text *texts = field->values;
	const int128 *wides = field->values;
	switch (kind) {
	case FIELD_BYTE:
		return ((const uint8_t *)field->values)[row];
	case FIELD_INT:
		return ((const uint64_t *)field->values)[row] ^ SIGN_BIT;
	case FIELD_FLOAT:
		return float_order(((const double *)field->values)[row]);
	case FIELD_HIGH:
		return (uint64_t)(wides[row] >> 64) ^ SIGN_BIT;
	case FIELD_LOW:
		return (uint64_t)wides[row];
	case FIELD_LENGTH:
		return texts[row].length;
	default:
		return text_word(&texts[row], offset);
	}
}

/* Calls a loop with the kind as a constant where that pays, so that no row tests it. */
#define FOR_KIND(kind, loop, ...)                       \
	do {                                            \
		if ((kind) == FIELD_INT)                \
			loop(FIELD_INT, __VA_ARGS__);   \
		else if ((kind) == FIELD_FLOAT)         \
			loop(FIELD_FLOAT, __VA_ARGS__); \
		else if ((kind) == FIELD_TEXT)          \
			loop(FIELD_TEXT, __VA_ARGS__);  \
		else                                    \
			loop(kind, __VA_ARGS__);        \
	} while (0)

ALWAYS_INLINE void measure(enum field_kind kind, struct sort_field *field, size_t count)
{
	uint64_t least = UINT64_MAX, most = 0;
	for (size_t row = 0; row < count; row++) {
		if (field->nulls && field->nulls[row])
			continue;
		uint64_t value = field_value(field, kind, row, 0) ^ field->flip;
		least = MIN(least, value);
		most = MAX(most, value);
	}
	field->least = least;
	field->bits = least < most ? 64 - __builtin_clzll(most - least) : 0;
}

static void add_field(struct sort_code *code, struct arena *arena, struct sort_field field,
		      enum field_kind kind, size_t count)
{
	field.kind = kind;
	if (kind == FIELD_TEXT)
		field.bits = 64;
	else
		FOR_KIND(kind, measure, &field, count);
	if (field.bits)
		LIST_PUSH(arena, &code->fields, field);
}

/* For values whose bits do not order as they do. */
static const struct text *key_bytes(struct arena *arena, const struct vector *vector, size_t count,
				    struct error *err)
{
	struct text *keys = arena_try_alloc(arena, count * sizeof(*keys), err);
	struct buffer key = { 0 };
	struct arena scratch = { 0 };
	for (size_t row = 0; keys && row < count; row++) {
		struct value value = vector_get(vector, row);
		key.length = 0;
		if (!value.null)
			key_append(&scratch, vector->type, &value, &key);
		keys[row] = text_copy(arena, key.data, key.length);
		arena_reset(&scratch);
	}
	bool ok = buffer_check(&key, err);
	arena_release(&scratch);
	buffer_release(&key);
	return ok ? keys : NULL;
}

static bool add_column(struct sort_code *code, struct arena *arena,
		       const struct sort_column *column, size_t count, struct error *err)
{
	static const enum field_kind kinds[] = {
		[LAYOUT_BOOL] = FIELD_BYTE,   [LAYOUT_INT] = FIELD_INT,
		[LAYOUT_FLOAT] = FIELD_FLOAT, [LAYOUT_TEXT] = FIELD_TEXT,
		[LAYOUT_WIDE] = FIELD_HIGH,
	};
	const struct vector *vector = &column->vector;
	struct sort_field mark = { .values = vector->nulls, .flip = column->nulls_first };
	struct sort_field field = { .values = vector->values,
				    .nulls = vector->nulls,
				    .flip = column->descending ? UINT64_MAX : 0 };
	if (vector->nulls)
		add_field(code, arena, mark, FIELD_BYTE, count);
	if (vector->layout == LAYOUT_NUMERIC || vector->layout == LAYOUT_INTERVAL ||
	    !type_compares_plainly(vector->type)) {
		field.values = key_bytes(arena, vector, count, err);
		add_field(code, arena, field, FIELD_TEXT, count);
		return field.values;
	}
	add_field(code, arena, field, kinds[vector->layout], count);
	if (vector->layout == LAYOUT_WIDE)
		add_field(code, arena, field, FIELD_LOW, count);
	if (vector->type.id == TYPE_BYTEA)
		add_field(code, arena, field, FIELD_LENGTH, count);
	return true;
}

bool sort_code_init(struct sort_code *code, struct arena *arena, const struct sort_column *columns,
		    int width, size_t count, struct error *err)
{
	*code = (struct sort_code){ .row_bits = 64 - __builtin_clzll(count | 1) };
	for (int i = 0; i < width; i++)
		if (!add_column(code, arena, &columns[i], count, err))
			return false;
	return true;
}

#define ALL_EQUAL SIZE_MAX

/* The first byte from `offset` on in which two texts differ, if it is before `limit`. */
static size_t first_difference(const struct text *a, const struct text *b, size_t offset,
			       size_t limit)
{
	size_t end = MIN(limit, MAX(a->length, b->length));
	for (; offset < end; offset += 8) {
		uint64_t difference = text_word(a, offset) ^ text_word(b, offset);
		if (difference)
			return MIN(limit, offset + (size_t)__builtin_clzll(difference) / 8);
	}
	return limit;
}

/* Where the rows' texts start to differ, given that they agree before `offset`. */
static size_t shared_prefix(const struct sort_code *code, const struct sort_field *field,
			    size_t offset, const uint64_t *entries, size_t count)
{
	const struct text *texts = field->values, *first = NULL;
	size_t shared = ALL_EQUAL;
	for (size_t i = 0; i < count && shared > offset; i++) {
		size_t row = entries ? sort_code_row(code, entries[i]) : i;
		if (field->nulls && field->nulls[row])
			continue;
		if (!first)
			first = &texts[row];
		else if (first->head != texts[row].head || first->tail != texts[row].tail)
			shared = first_difference(first, &texts[row], offset, shared);
	}
	return shared;
}

void sort_code_plan(const struct sort_code *code, struct code_place place, const uint64_t *entries,
		    size_t count, struct code_word *word)
{
	int room = 64 - code->row_bits;
	word->count = 0;
	while (room && place.field < code->fields.count && word->count < CODE_WORD_PIECES) {
		const struct sort_field *field = &code->fields.items[place.field];
		if (field->kind == FIELD_TEXT) {
			size_t shared = shared_prefix(code, field, place.offset, entries, count);
			if (shared != ALL_EQUAL) {
				place.offset = (uint32_t)shared;
				word->pieces[word->count++] = (struct code_piece){ place, room };
				place.offset += (uint32_t)room / 8;
				break;
			}
		} else {
			int bits = MIN(room, field->bits - (int)place.offset);
			word->pieces[word->count++] = (struct code_piece){ place, bits };
			room -= bits;
			place.offset += (uint32_t)bits;
			if ((int)place.offset < field->bits)
				break;
		}
		place = (struct code_place){ .field = place.field + 1 };
	}
	word->next = place;
}

/* Adds a piece to each entry, `shift` bits from its low end. */
ALWAYS_INLINE void fill_piece(enum field_kind kind, const struct sort_code *code,
			      const struct code_piece *piece, int shift, uint64_t *entries,
			      size_t count)
{
	struct sort_field field = code->fields.items[piece->place.field];
	size_t offset = piece->place.offset;
	int skipped = kind == FIELD_TEXT ? 0 : 64 - field.bits + (int)offset;
	int dropped = 64 - piece->bits;
	uint32_t row_mask = sort_code_row(code, UINT64_MAX);
	for (size_t i = 0; i < count; i++) {
		size_t row = entries[i] & row_mask;
		if (field.nulls && field.nulls[row])
			continue;
		uint64_t value =
			(field_value(&field, kind, row, offset) ^ field.flip) - field.least;
		entries[i] |= value << skipped >> dropped << shift;
	}
}

void sort_code_fill(const struct sort_code *code, const struct code_word *word, uint64_t *entries,
		    size_t count)
{
	uint32_t row_mask = sort_code_row(code, UINT64_MAX);
	int shift = 64;
	for (size_t i = 0; i < count; i++)
		entries[i] &= row_mask;
	for (const struct code_piece *piece = word->pieces; piece < word->pieces + word->count;
	     piece++) {
		enum field_kind kind = code->fields.items[piece->place.field].kind;
		shift -= piece->bits;
		FOR_KIND(kind, fill_piece, code, piece, shift, entries, count);
	}
}

void sort_code_prefetch(const struct sort_code *code, struct code_place place,
			const uint64_t *entries, size_t count)
{
	static const uint8_t sizes[] = {
		[FIELD_BYTE] = 1, [FIELD_INT] = 8,     [FIELD_FLOAT] = 8, [FIELD_HIGH] = 16,
		[FIELD_LOW] = 16, [FIELD_LENGTH] = 16, [FIELD_TEXT] = 16
	};
	const struct sort_field *field = &code->fields.items[place.field];
	uint32_t rows[CODE_PREFETCH_ROWS];
	size_t tied = 0;
	for (size_t i = 0; i < count; i++) {
		rows[tied] = sort_code_row(code, entries[i]);
		tied += (i && sort_code_ties(code, entries[i], entries[i - 1])) ||
			(i + 1 < count && sort_code_ties(code, entries[i], entries[i + 1]));
	}
	for (size_t i = 0; i < tied; i++)
		__builtin_prefetch((const char *)field->values +
				   (size_t)rows[i] * sizes[field->kind]);
	if (field->kind == FIELD_TEXT)
		texts_prefetch(field->values, rows, tied);
}
