/* storage/parquet/write_chunk.c: encodes and compresses a chunk's pages. */
#include <libdeflate.h>

#include "storage/parquet/writing.h"

/* A page stays in the processor's cache while it is decoded. */
#define PAGE_ENTRIES 16384
#define PAGE_BYTES (256 << 10)
#define DICTIONARY_BYTES (1 << 20)
#define DICTIONARY_SLACK 5 /* a fifth */
#define ZSTD_LEVEL 1
/* Expanding costs every reader time, so a chunk is compressed only if that leaves this share. */
#define COMPRESSED_PERCENT 70
#define LEAST_COMPRESSED 256

struct page {
	size_t start, size; /* in the encoder's `pages` */
	size_t compressed_start, compressed_size;
	size_t entries;
	bool is_dictionary;
};

struct chunk_writer {
	struct chunk_encoder *encoder;
	const struct stored_form *form;
	const struct chunk_values *values;
	enum parquet_encoding encoding;
	struct dictionary dictionary;
	struct LIST(struct page) pages;
};

/* The entries of one page, and the values among them. */
struct stretch {
	size_t first_entry, entries, first, count;
};

static size_t plain_size(const struct stored_form *form, const struct chunk_values *values)
{
	size_t size = values->count * (form->width ? (size_t)form->width : sizeof(uint32_t));
	for (size_t i = 0; !form->width && i < values->count; i++)
		size += values->texts[i].length;
	return size;
}

static unsigned code_width(const struct dictionary *dictionary)
{
	return MAX(bit_width(dictionary->distinct.count - 1), 1);
}

/* The smallest, unless a dictionary comes close: its rows can be decoded one by one. */
static enum parquet_encoding choose_encoding(struct chunk_writer *writer)
{
	const struct stored_form *form = writer->form;
	const struct chunk_values *values = writer->values;
	if (!values->count || form->physical == PHYSICAL_BOOLEAN)
		return ENCODING_PLAIN;
	size_t plain = plain_size(form, values);
	size_t deltas = form->physical <= PHYSICAL_INT64
				? deltas_size(values->words, values->count, form->width)
				: plain;
	size_t best = MIN(plain, deltas + deltas / DICTIONARY_SLACK);
	size_t most = MIN(MIN(values->count / 2, PARQUET_GROUP_ROWS), best / sizeof(uint32_t));
	if (most && dictionary_build(writer->encoder->scratch, values, most, &writer->dictionary)) {
		size_t size = plain_size(form, &writer->dictionary.distinct);
		if (size <= DICTIONARY_BYTES &&
		    size + values->count * code_width(&writer->dictionary) / 8 < best)
			return ENCODING_RLE_DICTIONARY;
	}
	return deltas < plain ? ENCODING_DELTA_BINARY_PACKED : ENCODING_PLAIN;
}

/* Moves on to the next page's entries.  A page starts with a row. */
static void next_stretch(const struct chunk_writer *writer, struct stretch *stretch)
{
	const struct chunk_values *values = writer->values;
	const struct text *texts = writer->encoding == ENCODING_PLAIN ? values->texts : NULL;
	size_t first_entry = stretch->first_entry + stretch->entries, entry = first_entry;
	size_t first = stretch->first + stretch->count, next = first, bytes = 0;
	uint32_t present = form_max_definition(writer->form);
	if (!values->definitions && !texts)
		entry = next = MIN(first + PAGE_ENTRIES, values->count);
	for (; entry < values->entries; entry++) {
		if ((entry - first_entry >= PAGE_ENTRIES || bytes >= PAGE_BYTES) &&
		    !(values->repetitions && values->repetitions[entry]))
			break;
		if (values->definitions && values->definitions[entry] != present)
			continue;
		bytes += texts ? texts[next].length : 0;
		next++;
	}
	*stretch = (struct stretch){ first_entry, entry - first_entry, first, next - first };
}

/* With no array, all are `max`. */
static void put_levels(const uint32_t *levels, uint32_t max, const struct stretch *stretch,
		       struct buffer *out)
{
	buffer_put_le32(out, 0);
	size_t start = out->length;
	if (levels)
		rle_write(levels + stretch->first_entry, stretch->entries, bit_width(max), out);
	else
		rle_write_run(max, stretch->entries, bit_width(max), out);
	uint32_t size = htole32((uint32_t)(out->length - start));
	if (!out->failed)
		memcpy(out->data + start - sizeof(size), &size, sizeof(size));
}

static void put_data(const struct chunk_writer *writer, const struct stretch *stretch,
		     struct buffer *out)
{
	const struct chunk_values *values = writer->values;
	if (values->repetitions)
		put_levels(values->repetitions, 1, stretch, out);
	put_levels(values->definitions, form_max_definition(writer->form), stretch, out);
	if (writer->encoding == ENCODING_RLE_DICTIONARY) {
		unsigned width = code_width(&writer->dictionary);
		buffer_putc(out, (char)width);
		rle_write(writer->dictionary.codes + stretch->first, stretch->count, width, out);
	} else if (writer->encoding == ENCODING_DELTA_BINARY_PACKED) {
		deltas_write(values->words + stretch->first, stretch->count, writer->form->width,
			     out);
	} else {
		plain_write(writer->form, values, stretch->first, stretch->count, out);
	}
}

/* It is what the encoder's `pages` have gained. */
static void end_page(struct chunk_writer *writer, size_t entries, bool is_dictionary)
{
	const struct page *last =
		writer->pages.count ? &writer->pages.items[writer->pages.count - 1] : NULL;
	size_t start = last ? last->start + last->size : 0;
	LIST_PUSH(writer->encoder->scratch, &writer->pages,
		  (struct page){ start, writer->encoder->pages.length - start, .entries = entries,
				 .is_dictionary = is_dictionary });
}

static void make_pages(struct chunk_writer *writer)
{
	struct buffer *out = &writer->encoder->pages;
	const struct chunk_values *distinct = &writer->dictionary.distinct;
	out->length = 0;
	if (writer->encoding == ENCODING_RLE_DICTIONARY) {
		plain_write(writer->form, distinct, 0, distinct->count, out);
		end_page(writer, distinct->count, true);
	}
	for (struct stretch at = { 0 }; at.first_entry + at.entries < writer->values->entries;) {
		next_stretch(writer, &at);
		put_data(writer, &at, out);
		end_page(writer, at.entries, false);
	}
}

/* False if it is not worth it, or there is no memory for it. */
static bool compress_pages(struct chunk_writer *writer)
{
	struct chunk_encoder *encoder = writer->encoder;
	struct buffer *out = &encoder->compressed;
	out->length = 0;
	if (encoder->pages.length < LEAST_COMPRESSED ||
	    (!encoder->zstd && !(encoder->zstd = ZSTD_createCCtx())))
		return false;
	size_t allowed = encoder->pages.length * COMPRESSED_PERCENT / 100;
	char *room = buffer_reserve(out, allowed);
	LIST_EACH(page, &writer->pages) {
		if (!room)
			return false;
		page->compressed_start = out->length;
		page->compressed_size = ZSTD_compressCCtx(
			encoder->zstd, room + out->length, allowed - out->length,
			encoder->pages.data + page->start, page->size, ZSTD_LEVEL);
		if (ZSTD_isError(page->compressed_size))
			return false;
		out->length += page->compressed_size;
	}
	return true;
}

static void put_header(const struct chunk_writer *writer, const struct page *page, const char *body,
		       size_t size, struct buffer *out)
{
	struct compact_writer thrift = { out };
	compact_put_int(&thrift, 1, THRIFT_I32, page->is_dictionary ? PAGE_DICTIONARY : PAGE_DATA);
	compact_put_int(&thrift, 2, THRIFT_I32, (int64_t)page->size);
	compact_put_int(&thrift, 3, THRIFT_I32, (int64_t)size);
	compact_put_int(&thrift, PAGE_CHECKSUM, THRIFT_I32,
			(int32_t)libdeflate_crc32(0, body, size));
	compact_begin(&thrift, page->is_dictionary ? 7 : 5);
	compact_put_int(&thrift, 1, THRIFT_I32, (int64_t)page->entries);
	compact_put_int(&thrift, 2, THRIFT_I32,
			page->is_dictionary ? ENCODING_PLAIN : writer->encoding);
	if (!page->is_dictionary) {
		compact_put_int(&thrift, 3, THRIFT_I32, ENCODING_RLE);
		compact_put_int(&thrift, 4, THRIFT_I32, ENCODING_RLE);
	}
	compact_end(&thrift);
	compact_end(&thrift);
}

static void put_pages(const struct chunk_writer *writer, struct buffer *out,
		      struct written_chunk *chunk)
{
	const struct chunk_encoder *encoder = writer->encoder;
	size_t start = out->length;
	LIST_EACH(page, &writer->pages) {
		const char *body = chunk->is_compressed
					   ? encoder->compressed.data + page->compressed_start
					   : encoder->pages.data + page->start;
		size_t size = chunk->is_compressed ? page->compressed_size : page->size;
		size_t before = out->length;
		put_header(writer, page, body, size, out);
		chunk->expanded_size += out->length - before + page->size;
		buffer_append(out, body, size);
		if (page->is_dictionary)
			chunk->dictionary_size = out->length - start;
	}
	chunk->size = out->length - start;
}

bool chunk_encode(struct chunk_encoder *encoder, const struct stored_form *form,
		  const struct chunk_values *values, struct buffer *out,
		  struct written_chunk *chunk, struct error *err)
{
	struct chunk_writer writer = { encoder, form, values };
	writer.encoding = choose_encoding(&writer);
	make_pages(&writer);
	if (!buffer_check(&encoder->pages, err))
		return false;
	*chunk = (struct written_chunk){ .entries = values->entries,
					 .nulls = values->entries - values->count,
					 .encoding = writer.encoding,
					 .is_compressed = compress_pages(&writer) };
	chunk_set_bounds(encoder->home, form,
			 writer.dictionary.codes ? &writer.dictionary.distinct : values, chunk);
	put_pages(&writer, out, chunk);
	return true;
}

void chunk_encoder_release(struct chunk_encoder *encoder)
{
	ZSTD_freeCCtx(encoder->zstd);
	buffer_release(&encoder->pages);
	buffer_release(&encoder->compressed);
}
