/* storage/parquet/write_encoding.c: the encodings that the writer uses. */
#include "storage/parquet/writing.h"

/* A run of one value interrupts packed ones only if it is this long, which keeps decoding fast. */
#define LEAST_RUN 32
#define DELTA_PART 128
#define DELTA_PARTS 4
#define DELTA_BLOCK ((size_t)DELTA_PART * DELTA_PARTS)

/* Appends values to room that has 8 bytes to spare, the lowest bit first. */
struct packer {
	char *next;
	uint64_t bits;
	unsigned used;
};

static inline void pack(struct packer *packer, uint64_t value, unsigned width)
{
	packer->bits |= value << packer->used;
	packer->used += width;
	uint64_t word = htole64(packer->bits);
	memcpy(packer->next, &word, sizeof(word));
	if (packer->used >= 64) {
		packer->used -= 64;
		packer->next += sizeof(word);
		packer->bits = packer->used ? value >> (width - packer->used) : 0;
		word = htole64(packer->bits);
		memcpy(packer->next, &word, sizeof(word));
	}
}

/* Adds `size` zeros to the buffer, for the packer to fill.  Its `next` is NULL without memory. */
static struct packer packer_open(struct buffer *out, size_t size)
{
	char *room = buffer_reserve(out, size + sizeof(uint64_t));
	if (room) {
		memset(room, 0, size);
		out->length += size;
	}
	return (struct packer){ room };
}

static void put_packed(const uint32_t *values, size_t count, unsigned width, struct buffer *out)
{
	size_t groups = (count + PACKED_GROUP - 1) / PACKED_GROUP;
	if (!count)
		return;
	varint_put(out, groups << 1 | 1);
	struct packer packer = packer_open(out, groups * width);
	for (size_t i = 0; packer.next && i < count; i++)
		pack(&packer, values[i], width);
}

void rle_write_run(uint32_t value, size_t count, unsigned width, struct buffer *out)
{
	value = htole32(value);
	varint_put(out, count << 1);
	buffer_append(out, &value, (width + 7) / 8);
}

void rle_write(const uint32_t *values, size_t count, unsigned width, struct buffer *out)
{
	size_t written = 0;
	for (size_t at = 0; at < count;) {
		size_t run = 1;
		while (at + run < count && values[at + run] == values[at])
			run++;
		if (run < LEAST_RUN && run < count) {
			at += PACKED_GROUP;
			continue;
		}
		put_packed(values + written, at - written, width, out);
		rle_write_run(values[at], run, width, out);
		written = at += run;
	}
	put_packed(values + written, count - written, width, out);
}

struct delta_block {
	int64_t least;
	uint64_t rest[DELTA_BLOCK]; /* each step, less that */
	uint8_t widths[DELTA_PARTS];
};

/* Of the steps that follow values[0].  They wrap around, at the integers' own width. */
static VECTORIZED void measure_block(const int64_t *values, size_t steps, int width,
				     struct delta_block *block)
{
	int64_t least = INT64_MAX;
	for (size_t i = 0; i < steps; i++) {
		uint64_t step = (uint64_t)values[i + 1] - (uint64_t)values[i];
		block->rest[i] = width == sizeof(int32_t) ? (uint64_t)(int32_t)step : step;
		least = MIN(least, (int64_t)block->rest[i]);
	}
	for (size_t part = 0; part < DELTA_PARTS; part++) {
		uint64_t bits = 0;
		for (size_t i = part * DELTA_PART; i < MIN(steps, (part + 1) * DELTA_PART); i++)
			bits |= block->rest[i] -= (uint64_t)least;
		block->widths[part] = (uint8_t)bit_width(bits);
	}
	block->least = least;
}

size_t deltas_size(const int64_t *values, size_t count, int width)
{
	size_t size = 0;
	struct delta_block block;
	for (size_t first = 0; first + 1 < count; first += DELTA_BLOCK) {
		measure_block(values + first, MIN(count - first - 1, DELTA_BLOCK), width, &block);
		for (size_t part = 0; part < DELTA_PARTS; part++)
			size += 2 + (size_t)block.widths[part] * DELTA_PART / 8;
	}
	return size;
}

void deltas_write(const int64_t *values, size_t count, int width, struct buffer *out)
{
	struct delta_block block;
	varint_put(out, DELTA_BLOCK);
	varint_put(out, DELTA_PARTS);
	varint_put(out, count);
	zigzag_put(out, count ? values[0] : 0);
	for (size_t first = 0; first + 1 < count; first += DELTA_BLOCK) {
		size_t steps = MIN(count - first - 1, DELTA_BLOCK);
		measure_block(values + first, steps, width, &block);
		zigzag_put(out, block.least);
		buffer_append(out, block.widths, DELTA_PARTS);
		for (size_t start = 0; start < steps; start += DELTA_PART) {
			unsigned bits = block.widths[start / DELTA_PART];
			struct packer packer = packer_open(out, bits * DELTA_PART / 8);
			size_t end = bits && packer.next ? MIN(steps, start + DELTA_PART) : 0;
			for (size_t i = start; i < end; i++)
				pack(&packer, block.rest[i], bits);
		}
	}
}

void plain_write(const struct stored_form *form, const struct chunk_values *values, size_t first,
		 size_t count, struct buffer *out)
{
	for (size_t i = first; values->texts && i < first + count; i++) {
		if (!form->width)
			buffer_put_le32(out, values->texts[i].length);
		buffer_append(out, text_data(&values->texts[i]), values->texts[i].length);
	}
	if (!values->words)
		return;
	unsigned bits = form->physical == PHYSICAL_BOOLEAN ? 1 : 8 * (unsigned)form->width;
	struct packer packer = packer_open(out, (count * bits + 7) / 8);
	for (size_t i = first; packer.next && i < first + count; i++)
		pack(&packer, (uint64_t)values->words[i] & UINT64_MAX >> (64 - bits), bits);
}
