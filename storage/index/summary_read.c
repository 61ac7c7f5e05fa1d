/* storage/index/summary_read.c: reads a summary, trusting no byte that its checksums leave out. */
#define XXH_INLINE_ALL
#include <unistd.h>
#include <xxhash.h>

#include "core/bytes.h"
#include "expr/codec.h"
#include "expr/key.h"
#include "storage/bloom.h"
#include "storage/index/summary.h"
#include "storage/shared.h"

/* What a head of Bloom filters is parsed into takes less than this part of its size. */
#define PARSED_PART 32

/* Once it has run past the end, it gives only zeros. */
struct parser {
	struct arena *arena;
	struct type type;
	struct bytes input;
	bool failed;
};

uint64_t summary_checksum(const void *data, size_t size, uint64_t seed)
{
	return XXH3_64bits_withSeed(data, size, seed);
}

uint64_t summary_hash(struct type type, const struct value *value)
{
	enum layout layout = type.id == TYPE_NUMERIC ? LAYOUT_NUMERIC : type_layout(type);
	if (layout == LAYOUT_TEXT)
		return summary_checksum(text_data(&value->text), value->text.length, 0);
	if (layout == LAYOUT_INT) {
		uint64_t word = htobe64((uint64_t)value->integer);
		return summary_checksum(&word, sizeof(word), 0);
	}
	struct buffer key = { 0 };
	key_append(NULL, type, value, &key);
	uint64_t hash = summary_checksum(key.data, key.length, 0);
	buffer_release(&key);
	return hash;
}

static uint32_t take32(struct parser *parser)
{
	const uint8_t *data = bytes_take(&parser->input, sizeof(uint32_t));
	parser->failed |= !data;
	return parser->failed ? 0 : load_be32(data);
}

static uint64_t take64(struct parser *parser)
{
	uint64_t high = take32(parser);
	return high << 32 | take32(parser);
}

/* Of things that each take at least a number. */
static int take_count(struct parser *parser)
{
	uint32_t count = take32(parser);
	parser->failed |= count > parser->input.size / sizeof(uint32_t);
	return parser->failed ? 0 : (int)count;
}

/* With no data for NO_VALUE. */
static struct bytes take_field(struct parser *parser)
{
	uint32_t size = take32(parser);
	struct bytes field = { 0 };
	parser->failed |= size != NO_VALUE && !bytes_split(&parser->input, size, &field);
	return parser->failed ? (struct bytes){ 0 } : field;
}

/* False also for one that a file can hold and the type cannot receive, such as a far date. */
static bool take_value(struct parser *parser, struct value *out)
{
	static const struct expr_env defaults;
	struct codec_context context = { parser->type, &defaults, parser->arena };
	struct bytes form = take_field(parser);
	struct error ignored;
	*out = (struct value){ .null = !form.data };
	return out->null ||
	       codec_of(parser->type)
		       ->receive(&context, (const char *)form.data, form.size, out, &ignored);
}

static bool block_may_hold(const struct zone *zone, const struct value *value)
{
	const struct summary_block *block = zone->context;
	return bloom_may_have(block->bloom, summary_hash(block->type, value));
}

static void take_block(struct parser *parser, struct summary_block *block)
{
	struct zone *zone = &block->zone;
	block->type = parser->type;
	block->rows = take32(parser);
	uint32_t flags = take32(parser);
	zone->no_nulls = flags & BLOCK_NO_NULLS;
	zone->all_nulls = flags & BLOCK_ALL_NULLS;
	zone->has_min = take_value(parser, &zone->min) && !zone->min.null;
	zone->has_max = take_value(parser, &zone->max) && !zone->max.null;
	block->bloom = take_field(parser);
	zone->may_hold = block->bloom.size >= BLOOM_BLOCK ? block_may_hold : NULL;
	zone->context = block;
	block->postings_size = take32(parser);
	block->postings_checksum = take64(parser);
}

static void take_units(struct parser *parser, struct summary *summary)
{
	uint64_t offset = 0;
	summary->unit_count = take_count(parser);
	summary->units = ARENA_ARRAY(parser->arena, struct summary_unit, summary->unit_count);
	for (int i = 0; i < summary->unit_count; i++) {
		struct summary_unit *unit = &summary->units[i];
		unit->block_count = take_count(parser);
		unit->blocks = ARENA_ARRAY(parser->arena, struct summary_block, unit->block_count);
		for (int j = 0; j < unit->block_count; j++) {
			struct summary_block *block = &unit->blocks[j];
			take_block(parser, block);
			parser->failed |= unit->rows % BLOCK_ROWS || block->rows > BLOCK_ROWS;
			block->postings_offset = offset;
			offset += block->postings_size;
			unit->rows += block->rows;
		}
	}
}

static bool load(struct parser *parser, int file, off_t offset, size_t size)
{
	struct error ignored;
	uint8_t *data = offset < 0 ? NULL : arena_try_alloc(parser->arena, size, &ignored);
	parser->input = (struct bytes){ data, size };
	return data && pread(file, data, size, offset) == (ssize_t)size;
}

static bool is_intact(const struct parser *parser, uint64_t seed, uint64_t checksum)
{
	return summary_checksum(parser->input.data, parser->input.size, seed) == checksum;
}

const struct summary *summary_read(struct arena *arena, int file, struct type type, const char *key)
{
	struct parser parser = { arena, type };
	off_t end = lseek(file, 0, SEEK_END) - SUMMARY_TRAILER;
	uint8_t trailer[SUMMARY_TRAILER];
	if (end < 0 || pread(file, trailer, sizeof(trailer), end) != sizeof(trailer))
		return NULL;
	parser.input = (struct bytes){ trailer, sizeof(trailer) };
	uint32_t size = take32(&parser);
	uint64_t checksum = take64(&parser);
	if (size > end)
		return NULL;
	arena_expect(arena, (size_t)size + size / PARSED_PART + sizeof(struct summary));
	struct summary *summary = ARENA_NEW(arena, struct summary);
	summary->seed = summary_checksum(key, strlen(key), 0);
	if (take32(&parser) != SUMMARY_VERSION || take32(&parser) != load_be32(SUMMARY_MAGIC) ||
	    !load(&parser, file, end - size, size) || !is_intact(&parser, summary->seed, checksum))
		return NULL;
	take_units(&parser, summary);
	return parser.failed ? NULL : summary;
}

bool summary_read_postings(struct arena *arena, int file, const struct summary *summary,
			   const struct summary_block *block, struct postings *out)
{
	struct parser parser = { arena, block->type };
	if (!load(&parser, file, (off_t)block->postings_offset, block->postings_size) ||
	    !is_intact(&parser, summary->seed, block->postings_checksum))
		return false;
	out->count = (size_t)take_count(&parser);
	out->values = vector_new(arena, block->type, out->count);
	out->bitmaps = ARENA_ARRAY(arena, struct bytes, out->count);
	for (size_t i = 0; i < out->count; i++) {
		struct value value;
		if (!take_value(&parser, &value))
			return false;
		vector_set(arena, &out->values, out->count, i, &value);
		out->bitmaps[i] = take_field(&parser);
	}
	return !parser.failed && out->count <= MAX_POSTED_VALUES;
}

static void free_bitmap(void *bitmap)
{
	roaring_bitmap_free(bitmap);
}

roaring_bitmap_t *postings_rows(struct arena *arena, const struct postings *postings,
				const uint32_t *chosen, size_t count)
{
	roaring_bitmap_t *rows = roaring_bitmap_create();
	arena_defer(arena, free_bitmap, rows);
	for (size_t i = 0; i < count; i++) {
		struct bytes stored = postings->bitmaps[chosen[i]];
		roaring_bitmap_t *bitmap = roaring_bitmap_portable_deserialize_safe(
			(const char *)stored.data, stored.size);
		if (!bitmap)
			return NULL;
		roaring_bitmap_lazy_or_inplace(rows, bitmap, true);
		roaring_bitmap_free(bitmap);
	}
	roaring_bitmap_repair_after_lazy(rows);
	return rows;
}
