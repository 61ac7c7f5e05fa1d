/* storage/parquet/page.c: finds, expands and opens the pages of a column chunk. */
#include <libdeflate.h>

#include "storage/compression.h"
#include "storage/parquet/parquet.h"

#define READ_AHEAD (256 << 10)
#define SKIPPING_READ_AHEAD (4 << 10)
#define USUAL_HEADER 256
#define MAX_HEADER (16 << 20)
#define MAX_ENTRIES (1 << 28)
/* Early writers left the header of the dictionary's page out of the chunk's size. */
#define SIZE_SLACK 100

static expander *const expanders[] = {
	NULL,	       expand_snappy,	  expand_gzip, expand_hadoop_lzo,
	expand_brotli, expand_hadoop_lz4, expand_zstd, expand_lz4,
};

static void close_chunk(void *argument)
{
	struct chunk_reader *reader = argument;
	shared_drop(reader->input);
	shared_drop(reader->page_memory);
	shared_drop(reader->dictionary_memory);
}

struct byte_range chunk_range(const struct chunk_metadata *metadata)
{
	bool has_dictionary = metadata->dictionary_offset > 0 &&
			      metadata->dictionary_offset < metadata->data_offset;
	return (struct byte_range){ (uint64_t)(has_dictionary ? metadata->dictionary_offset
							      : metadata->data_offset),
				    (uint64_t)metadata->size + SIZE_SLACK };
}

struct chunk_reader *chunk_open(const struct unit_request *request, int leaf, struct error *err)
{
	const struct parquet_file *parquet = request->layout->native;
	struct chunk_reader *reader = ARENA_NEW(request->arena, struct chunk_reader);
	reader->leaf = &parquet->leaves.items[leaf];
	reader->chunk = &parquet->footer.row_groups.items[request->unit].columns.items[leaf];
	reader->file = request->file;
	reader->budget = request->arena->budget;
	arena_defer(request->arena, close_chunk, reader);

	const struct chunk_metadata *metadata = &reader->chunk->metadata;
	struct byte_range range = chunk_range(metadata);
	reader->next_page = range.offset;
	reader->end = MIN(range.offset + range.size, request->file->entry->size);
	if ((uint64_t)metadata->codec < ARRAY_SIZE(expanders))
		return reader;
	error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED, "Parquet compression %d is not supported",
		  (int)metadata->codec);
	return NULL;
}

static uint64_t bytes_left(const struct chunk_reader *reader)
{
	return reader->end - MIN(reader->next_page, reader->end);
}

/* Has `size` bytes ahead, or all that are left. */
static bool read_ahead(struct chunk_reader *reader, uint64_t size, struct error *err)
{
	if (reader->ahead.size >= MIN(size, bytes_left(reader)))
		return true;
	uint64_t least = reader->is_skipping ? SKIPPING_READ_AHEAD : READ_AHEAD;
	size = MIN(MAX(size + USUAL_HEADER, least), bytes_left(reader));
	struct arena *arena = shared_renew(&reader->input, reader->budget);
	const uint8_t *data = file_load(reader->file, arena, reader->next_page, size, err);
	reader->ahead = (struct bytes){ data, data ? size : 0 };
	return data;
}

static void move_on(struct chunk_reader *reader, uint64_t size)
{
	reader->next_page += size;
	bytes_take(&reader->ahead, MIN(size, reader->ahead.size));
}

static bool read_header(struct chunk_reader *reader, struct page_header *header, struct error *err)
{
	for (uint64_t size = USUAL_HEADER; size <= MAX_HEADER; size *= 16) {
		if (!read_ahead(reader, size, err))
			return false;
		struct bytes input = reader->ahead;
		*header = (struct page_header){ 0 };
		if (!thrift_read(NULL, &input, &page_header_type, header))
			continue;
		move_on(reader, reader->ahead.size - input.size);
		if ((uint64_t)header->size <= MIN(bytes_left(reader), INT32_MAX) &&
		    (uint64_t)header->details.count <= MAX_ENTRIES)
			return true;
		break;
	}
	return file_damaged(err, "page header");
}

/* The page as it was before compression, in the arena. */
static bool read_body(struct chunk_reader *reader, const struct page_header *header,
		      struct arena *arena, struct bytes *out, struct error *err)
{
	if (!read_ahead(reader, (uint64_t)header->size, err))
		return false;
	struct bytes stored = { reader->ahead.data, (size_t)header->size };
	move_on(reader, stored.size);
	if (MESSAGE_HAS(header, PAGE_CHECKSUM) &&
	    libdeflate_crc32(0, stored.data, stored.size) != (uint32_t)header->checksum)
		return file_damaged(err, "page: its checksum does not match");

	const struct page_details *details = &header->details;
	expander *expand = expanders[reader->chunk->metadata.codec];
	if (MESSAGE_HAS(details, PAGE_IS_COMPRESSED) && !details->is_compressed)
		expand = NULL;
	uint64_t size = expand ? (uint64_t)header->expanded_size : stored.size;
	uint64_t kept =
		expand ? (uint64_t)details->definition_size + details->repetition_size : size;
	if (kept > MIN(size, stored.size))
		return file_damaged(err, "page header");
	uint8_t *data = padded_alloc(arena, size, err);
	if (!data)
		return false;
	memcpy(data, bytes_take(&stored, kept), kept);
	*out = (struct bytes){ data, size };
	size_t made = size - kept;
	return !expand || !made || (expand(stored, data + kept, &made) && made == size - kept) ||
	       file_damaged(err, "compressed page");
}

static bool read_dictionary(struct chunk_reader *reader, const struct page_header *header,
			    struct error *err)
{
	if (reader->dictionary_memory)
		return file_damaged(err, "column: it has a second dictionary");
	struct arena *arena = shared_renew(&reader->dictionary_memory, reader->budget);
	const struct leaf *leaf = reader->leaf;
	size_t count = (size_t)header->details.count;
	struct bytes data;
	struct plain_values plain;
	reader->dictionary = leaf->form;
	if (!read_body(reader, header, arena, &data, err) ||
	    !parquet_make_plain(arena, leaf, ENCODING_PLAIN, count, &data, err) ||
	    !plain_values_open(arena, leaf, data, count, &plain, err) ||
	    !(reader->dictionary.values =
		      padded_alloc(arena, (count + 1) * layout_size(leaf->form.layout), err)))
		return false;
	reader->dictionary_size = (uint32_t)count;
	values_add_null_entry(arena, &reader->dictionary, count);
	return plain_values_read(arena, leaf, &plain, &(struct window){ 0, count, NULL, count },
				 reader->dictionary.values, err);
}

/* How one kind of level is stored in a page. */
struct levels {
	int max;
	int64_t encoding, size; /* of the first and second version of a page */
	bool may_omit;		/* give no array if all are the greatest */
};

/* The oldest form has no runs, and starts at each byte's highest bit. */
static bool read_old_levels(struct bytes *data, unsigned width, size_t count, uint8_t *out)
{
	const uint8_t *packed = bytes_take(data, (count * width + 7) / 8);
	for (size_t i = 0; packed && i < count; i++)
		out[i] = (uint8_t)(load_be32(packed + i * width / 8) << i * width % 8 >>
				   (32 - width));
	return packed;
}

static bool read_levels(struct arena *arena, const struct page_header *header, struct levels levels,
			struct bytes *data, const uint8_t **out, struct error *err)
{
	size_t count = (size_t)header->details.count;
	bool is_first_version = header->type == PAGE_DATA;
	bool is_old = is_first_version && levels.encoding == ENCODING_BIT_PACKED;
	struct rle_decoder decoder = { 0 };
	*out = NULL;
	if (is_first_version && levels.max && !is_old) {
		const uint8_t *size = bytes_take(data, sizeof(uint32_t));
		levels.size = size ? (int64_t)load_le32(size) : -1;
	}
	if (!bytes_split(data, (uint64_t)levels.size, &decoder.input))
		return file_damaged(err, "levels");
	if (!levels.max)
		return true;
	decoder.width = 32 - (unsigned)__builtin_clz((unsigned)levels.max);
	if (levels.may_omit && rle_is_constant(decoder, count, (uint32_t)levels.max))
		return true;
	uint8_t *array = padded_alloc(arena, count, err);
	*out = array;
	return array && ((is_old ? read_old_levels(data, decoder.width, count, array)
				 : rle_read_bytes(&decoder, count, array)) ||
			 file_damaged(err, "levels"));
}

static bool open_values(struct chunk_reader *reader, struct arena *arena,
			const struct page_details *details, struct bytes data, struct error *err)
{
	size_t count = (size_t)details->count;
	if (reader->definitions)
		count = levels_count(reader->definitions, count,
				     (uint8_t)reader->leaf->max_definition);
	reader->entries_passed = reader->values_passed = 0;
	reader->uses_dictionary = details->encoding == ENCODING_PLAIN_DICTIONARY ||
				  details->encoding == ENCODING_RLE_DICTIONARY;
	if (!reader->uses_dictionary)
		return parquet_make_plain(arena, reader->leaf, details->encoding, count, &data,
					  err) &&
		       plain_values_open(arena, reader->leaf, data, count, &reader->plain, err);
	const uint8_t *width = bytes_take(&data, 1);
	reader->codes = (struct rle_decoder){ data, width ? *width : 0 };
	return (reader->dictionary_memory && reader->codes.width <= 32) ||
	       file_damaged(err, "dictionary codes");
}

static bool read_page(struct chunk_reader *reader, const struct page_header *header,
		      struct error *err)
{
	const struct page_details *details = &header->details;
	struct levels repetition = { reader->leaf->max_repetition, details->repetition_encoding,
				     details->repetition_size };
	struct levels definition = { reader->leaf->max_definition, details->definition_encoding,
				     details->definition_size, true };
	struct arena *arena = shared_renew(&reader->page_memory, reader->budget);
	struct bytes data;
	return read_body(reader, header, arena, &data, err) &&
	       read_levels(arena, header, repetition, &data, &reader->repetitions, err) &&
	       read_levels(arena, header, definition, &data, &reader->definitions, err) &&
	       open_values(reader, arena, details, data, err);
}

/* Only once past the dictionary, which comes first. */
static void jump_towards(struct chunk_reader *reader, int64_t row)
{
	struct offset_index *index = &reader->locations;
	if (!index->pages.count || reader->next_page < (uint64_t)index->pages.items->offset)
		return;
	while (index->pages.count > 1 && index->pages.items[1].first_row <= row) {
		index->pages.items++;
		index->pages.count--;
	}
	const struct page_location *page = index->pages.items;
	if (page->first_row > reader->page_end && page->first_row <= row &&
	    (uint64_t)page->offset > reader->next_page) {
		move_on(reader, (uint64_t)page->offset - reader->next_page);
		reader->page_end = page->first_row;
	}
}

bool chunk_reach(struct chunk_reader *reader, int64_t entry, struct error *err)
{
	while (entry >= reader->page_end) {
		struct page_header header;
		jump_towards(reader, entry);
		reader->is_skipping =
			!reader->file->system->expect && reader->page_end &&
			entry - reader->page_end > reader->page_end - reader->page_first;
		if (!read_header(reader, &header, err))
			return false;
		if (header.type == PAGE_DATA || header.type == PAGE_DATA_V2) {
			reader->page_first = reader->page_end;
			reader->page_end += header.details.count;
		}
		if (entry < reader->page_end)
			return read_page(reader, &header, err);
		if (header.type != PAGE_DICTIONARY)
			move_on(reader, (uint64_t)header.size);
		else if (!read_dictionary(reader, &header, err))
			return false;
	}
	return true;
}
