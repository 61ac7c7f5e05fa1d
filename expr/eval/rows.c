/* expr/eval/rows.c: masks, lists of rows, and results that come in pieces. */
#include "core/bytes.h"
#include "core/numeric_vector.h"
#include "expr/eval/node.h"

/* Lists the positions, four at a time, without a branch on the data. */
static size_t list_positions(const uint8_t *mask, size_t count, uint8_t wanted, uint32_t *out)
{
	typedef uint32_t quad __attribute__((vector_size(16), aligned(4), may_alias));
	static const quad set_bits[16] = {
		{ 0 },	  { 0 },       { 1 },	    { 0, 1 },	    { 2 },    { 0, 2 },
		{ 1, 2 }, { 0, 1, 2 }, { 3 },	    { 0, 3 },	    { 1, 3 }, { 0, 1, 3 },
		{ 2, 3 }, { 0, 2, 3 }, { 1, 2, 3 }, { 0, 1, 2, 3 },
	};
	uint32_t flip = wanted ? 0 : 0x01010101, i = 0;
	size_t kept = 0;
	for (; i + 4 <= count; i += 4) {
		uint32_t bytes;
		memcpy(&bytes, mask + i, sizeof(bytes));
		bytes = le32toh(bytes) ^ flip;
		*(quad *)(out + kept) = set_bits[(bytes * 0x01020408) >> 24] + i;
		kept += (bytes * 0x01010101) >> 24;
	}
	for (; i < count; i++) {
		out[kept] = i;
		kept += mask[i] == wanted;
	}
	return kept;
}

struct rows rows_where(struct arena *arena, struct rows rows, const uint8_t *mask, uint8_t wanted)
{
	if (!memchr(mask, !wanted, rows.count))
		return rows;
	if (!memchr(mask, wanted, rows.count))
		return (struct rows){ rows.list, 0 };
	uint32_t *list = arena_alloc(arena, rows.count * sizeof(*list));
	size_t count = list_positions(mask, rows.count, wanted, list);
	for (size_t i = 0; rows.list && i < count; i++)
		list[i] = rows.list[list[i]];
	return (struct rows){ list, count };
}

VECTORIZED const uint8_t *mask_of(struct arena *arena, const struct vector *booleans, size_t count,
				  bool wanted)
{
	struct vector flat = vector_flatten(arena, booleans, count);
	const uint8_t *values = flat.values, *nulls = flat.nulls;
	if (wanted && !nulls)
		return values;
	uint8_t *mask = arena_alloc(arena, count);
	for (size_t i = 0; i < count; i++)
		mask[i] = values[i] == wanted;
	for (size_t i = 0; nulls && i < count; i++)
		mask[i] &= nulls[i] ^ 1;
	return mask;
}

uint8_t *nulls_of(struct arena *arena, const struct vector *vector, size_t count)
{
	if (!vector->nulls || !vector->index)
		return vector->nulls;
	uint8_t *nulls = arena_alloc(arena, count);
	slots_copy(nulls, vector->nulls, 1, vector->index, count);
	return nulls;
}

VECTORIZED uint8_t *nulls_union(struct arena *arena, uint8_t *a, uint8_t *b, size_t count)
{
	if (!a || !b)
		return a ? a : b;
	uint8_t *either = arena_alloc(arena, count);
	for (size_t i = 0; i < count; i++)
		either[i] = a[i] | b[i];
	return either;
}

static inline void scatter_items(char *to, const char *from, size_t size, struct rows rows)
{
	for (size_t i = 0; i < rows.count; i++)
		memcpy(to + size * rows.list[i], from + size * i, size);
}

static void scatter(void *to, const void *from, size_t size, struct rows rows)
{
	if (!rows.list)
		memcpy(to, from, size * rows.count);
	else if (size == 1)
		scatter_items(to, from, 1, rows);
	else if (size == 8)
		scatter_items(to, from, 8, rows);
	else if (size == 16)
		scatter_items(to, from, 16, rows);
	else
		scatter_items(to, from, size, rows);
}

static void align_numerics(struct arena *arena, struct piece *pieces, int count)
{
	struct vector *vectors = ARENA_ARRAY(arena, struct vector, count);
	size_t *counts = ARENA_ARRAY(arena, size_t, count);
	for (int i = 0; i < count; i++) {
		vectors[i] = pieces[i].vector;
		counts[i] = pieces[i].rows.count;
	}
	numeric_vector_align_all(arena, vectors, counts, (size_t)count);
	for (int i = 0; i < count; i++)
		pieces[i].vector = vectors[i];
}

static uint8_t *filled(struct arena *arena, int byte, size_t size)
{
	return memset(arena_alloc(arena, size), byte, size);
}

struct vector pieces_merge(struct arena *arena, struct type type, struct piece *pieces, int count,
			   size_t size, bool gaps)
{
	for (int i = 0; i < count; i++)
		pieces[i].vector = vector_flatten(arena, &pieces[i].vector, pieces[i].rows.count);
	if (type.id == TYPE_NUMERIC)
		align_numerics(arena, pieces, count);
	struct vector merged = { type, .layout = pieces->vector.layout,
				 .scale = pieces->vector.scale };
	size_t width = layout_size(merged.layout);
	merged.values = gaps ? arena_zalloc(arena, width * size) : arena_alloc(arena, width * size);
	merged.nulls = gaps ? filled(arena, 1, size) : NULL;
	for (const struct piece *piece = pieces; piece < pieces + count; piece++) {
		const struct vector *part = &piece->vector;
		scatter(merged.values, part->values, width, piece->rows);
		if (part->nulls && !merged.nulls)
			merged.nulls = filled(arena, 0, size);
		if (part->nulls || gaps)
			scatter(merged.nulls,
				part->nulls ? part->nulls : filled(arena, 0, piece->rows.count), 1,
				piece->rows);
		if (part->display && !merged.display)
			merged.display = filled(arena, merged.scale, size);
		if (part->display)
			scatter(merged.display, part->display, 1, piece->rows);
	}
	return merged;
}
