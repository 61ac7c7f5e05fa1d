/* storage/parquet/skipping.c: statistics, page indexes and Bloom filters. */
#define XXH_INLINE_ALL
#include <math.h>
#include <xxhash.h>

#include "expr/time/calendar.h"
#include "storage/bloom.h"
#include "storage/parquet/parquet.h"

#define BLOOM_HEADER 64

/* False for a bound that is missing or makes no sense, such as a string cut in mid-character. */
static bool read_bound(struct arena *arena, const struct leaf *leaf, struct bytes bytes,
		       struct value *out)
{
	if (!bytes.data || (leaf->width && bytes.size != leaf->width))
		return false;
	if (leaf->form.layout == LAYOUT_TEXT) {
		*out = (struct value){ .text = text_view((const char *)bytes.data, bytes.size) };
		return leaf->form.type.id != TYPE_TEXT ||
		       utf8_is_valid((const char *)bytes.data, bytes.size);
	}
	/* The bytes stand where a value's would, after its length. */
	uint32_t starts[] = { 0, (uint32_t)(sizeof(uint32_t) + bytes.size) };
	uint8_t *data = arena_zalloc(arena, starts[1] + sizeof(uint64_t));
	memcpy(data + (leaf->width ? 0 : sizeof(uint32_t)), bytes.data, bytes.size);
	struct plain_values plain = { data, 1, leaf->width ? NULL : starts };
	struct vector vector = values_new(arena, &leaf->form, 1);
	struct error ignored;
	if (!plain_values_read(arena, leaf, &plain, &(struct window){ 0, 1, NULL, 1 },
			       vector.values, &ignored))
		return false;
	*out = vector_get(&vector, 0);
	return leaf->form.layout != LAYOUT_FLOAT || !isnan(out->real);
}

/* Writers leave NaN out of the bounds; where one did not, neither bound can be trusted. */
static void set_bounds(struct arena *arena, const struct leaf *leaf, struct bytes min,
		       struct bytes max, struct zone *zone)
{
	if (leaf->physical == PHYSICAL_INT96 || leaf->form.type.id == TYPE_INTERVAL ||
	    leaf->is_spelled || !type_compares_plainly(leaf->form.type))
		return;
	zone->has_min = read_bound(arena, leaf, min, &zone->min);
	zone->has_max = read_bound(arena, leaf, max, &zone->max);
	/* Times of a Julian leap day and of the day after it fall together, out of order. */
	if (leaf->is_julian && leaf->per_second &&
	    zone->min.integer < GREGORIAN_START * MICROS_PER_DAY)
		zone->has_min = zone->has_max = false;
	if (leaf->form.layout == LAYOUT_FLOAT) {
		zone->has_min = zone->has_max = zone->has_min && zone->has_max;
		zone->may_have_nan = true;
	}
}

static bool has_usual_order(const struct parquet_file *parquet, int leaf)
{
	return leaf < parquet->footer.column_orders.count &&
	       MESSAGE_HAS(&parquet->footer.column_orders.items[leaf], FIRST_MEMBER);
}

struct zone parquet_chunk_zone(struct arena *arena, const struct parquet_file *parquet, int leaf,
			       const struct row_group *group)
{
	const struct chunk_statistics *statistics = &group->columns.items[leaf].metadata.statistics;
	const struct leaf *stored = &parquet->leaves.items[leaf];
	bool counted = MESSAGE_HAS(statistics, STATISTICS_NULL_COUNT);
	struct zone zone = {
		.no_nulls = !stored->max_definition || (counted && !statistics->null_count),
		.all_nulls = counted && statistics->null_count == group->rows,
	};
	bool is_signed = stored->physical < PHYSICAL_BYTE_ARRAY && !stored->is_unsigned;
	if (statistics->min.data && (is_signed || has_usual_order(parquet, leaf)))
		set_bounds(arena, stored, statistics->min, statistics->max, &zone);
	else if (is_signed)
		set_bounds(arena, stored, statistics->signed_min, statistics->signed_max, &zone);
	return zone;
}

/* A Bloom filter, which is read when it is first asked. */
struct bloom {
	const struct unit_request *request;
	const struct leaf *leaf;
	uint64_t offset;
	bool was_read;
	struct bytes bits; /* none if it cannot be used */
};

static void read_bloom(struct bloom *bloom)
{
	struct file *file = bloom->request->file;
	struct arena *arena = bloom->request->arena;
	struct error ignored;
	struct bloom_header header = { 0 };
	size_t size = MIN(BLOOM_HEADER, file->entry->size - bloom->offset);
	struct bytes input = { file_load(file, arena, bloom->offset, size, &ignored), size };
	bloom->was_read = true;
	if (!input.data || !thrift_read(arena, &input, &bloom_header_type, &header) ||
	    !MESSAGE_HAS(&header.algorithm, FIRST_MEMBER) ||
	    !MESSAGE_HAS(&header.hash, FIRST_MEMBER) ||
	    !MESSAGE_HAS(&header.compression, FIRST_MEMBER) || header.size < BLOOM_BLOCK)
		return;
	bloom->bits.size = (size_t)header.size;
	bloom->bits.data = file_load(file, arena, bloom->offset + size - input.size,
				     bloom->bits.size, &ignored);
}

/* False for nanoseconds, of which a thousand read as one value. */
static bool stored_time(const struct leaf *leaf, int64_t value, int128 *out)
{
	*out = (int128)value + (leaf->form.type.id == TYPE_TIME ? 0 : UNIX_EPOCH_MICROS);
	if (leaf->per_second > MICROS_PER_SECOND || value == TIMESTAMP_INFINITY ||
	    value == TIMESTAMP_MINUS_INFINITY ||
	    (leaf->is_julian && value < GREGORIAN_START * MICROS_PER_DAY))
		return false;
	*out /= MICROS_PER_SECOND / leaf->per_second;
	return true;
}

static bool stored_integer(const struct leaf *leaf, const struct value *value, int128 *out)
{
	struct type type = leaf->form.type;
	if (leaf->per_second)
		return stored_time(leaf, value->integer, out);
	if (type.id == TYPE_NUMERIC)
		return !value->numeric.kind && value->numeric.scale <= leaf->scale &&
		       numeric_small_at(&value->numeric, leaf->scale, out);
	*out = (int128)value->integer + (type.id == TYPE_DATE ? UNIX_EPOCH_DAYS : 0);
	return type.id != TYPE_DATE || (date_is_finite(value->integer) &&
					(!leaf->is_julian || value->integer >= GREGORIAN_START));
}

/* The hash of the value as a page would hold it.  False if that is not just one form. */
static bool hash_stored(const struct leaf *leaf, const struct value *value, uint64_t *hash)
{
	uint64_t word;
	int128 number = 0;
	if (leaf->form.layout == LAYOUT_TEXT) {
		*hash = XXH64(text_data(&value->text), value->text.length, 0);
		return true;
	}
	if (leaf->physical == PHYSICAL_FLOAT || leaf->physical == PHYSICAL_DOUBLE) {
		if (!bloom_float_bits(value->real, leaf->physical == PHYSICAL_FLOAT, &word))
			return false;
	} else if ((leaf->physical == PHYSICAL_INT32 || leaf->physical == PHYSICAL_INT64) &&
		   stored_integer(leaf, value, &number)) {
		word = (uint64_t)number;
	} else {
		return false;
	}
	word = htole64(word);
	*hash = XXH64(&word, leaf->width, 0);
	return true;
}

static bool bloom_may_hold(const struct zone *zone, const struct value *value)
{
	struct bloom *bloom = zone->context;
	uint64_t hash;
	if (!hash_stored(bloom->leaf, value, &hash))
		return true;
	if (!bloom->was_read)
		read_bloom(bloom);
	return !bloom->bits.data || bloom_may_have(bloom->bits, hash);
}

static bool read_index(const struct unit_request *request, int64_t offset, int64_t size,
		       const struct message_type *type, void *out, struct error *err)
{
	if (offset <= 0 || size <= 0)
		return true;
	struct bytes input = { file_load(request->file, request->arena, (uint64_t)offset,
					 (uint64_t)size, err),
			       (size_t)size };
	return input.data &&
	       (thrift_read(request->arena, &input, type, out) || file_damaged(err, "page index"));
}

static bool read_offsets(const struct unit_request *request, const struct column_chunk *chunk,
			 struct offset_index *out, struct error *err)
{
	if (!read_index(request, chunk->offset_index_offset, chunk->offset_index_size,
			&offset_index_type, out, err))
		return false;
	const struct page_location *pages = out->pages.items;
	for (int i = 0; i < out->pages.count; i++)
		if (i ? pages[i].first_row < pages[i - 1].first_row : pages[i].first_row != 0)
			return file_damaged(err, "page index");
	return true;
}

bool parquet_read_locations(const struct unit_request *request, struct chunk_reader *reader,
			    struct error *err)
{
	return read_offsets(request, reader->chunk, &reader->locations, err);
}

/* A Java writer that keeps no statistics marks every page as all NULL, with a count of -1. */
static struct zone page_zone(struct arena *arena, const struct leaf *leaf,
			     const struct column_index *index, int page)
{
	bool is_counted = page < index->null_counts.count;
	struct zone zone = {
		.all_nulls = index->all_nulls.items[page] && leaf->max_definition &&
			     (!is_counted || index->null_counts.items[page] > 0),
		.no_nulls = is_counted && !index->null_counts.items[page],
	};
	if (!index->all_nulls.items[page])
		set_bounds(arena, leaf, index->mins.items[page], index->maxes.items[page], &zone);
	return zone;
}

static bool prune_pages(const struct unit_request *request, int column, int leaf,
			const struct zone_filter *filter, struct row_ranges *ranges,
			struct error *err)
{
	const struct parquet_file *parquet = request->layout->native;
	const struct row_group *group = &parquet->footer.row_groups.items[request->unit];
	const struct column_chunk *chunk = &group->columns.items[leaf];
	struct offset_index offsets = { 0 };
	struct column_index index = { 0 };
	if (!read_offsets(request, chunk, &offsets, err) ||
	    (offsets.pages.count > 1 &&
	     !read_index(request, chunk->column_index_offset, chunk->column_index_size,
			 &column_index_type, &index, err)))
		return false;
	int count = offsets.pages.count;
	if (!count || index.all_nulls.count != count || index.mins.count != count ||
	    index.maxes.count != count)
		return true;
	struct row_ranges passing = { 0 };
	for (int i = 0; i < count; i++) {
		struct zone zone =
			page_zone(request->arena, &parquet->leaves.items[leaf], &index, i);
		if (zone_may_pass(filter, column, &zone))
			row_ranges_add(request->arena, &passing, offsets.pages.items[i].first_row,
				       i + 1 < count ? offsets.pages.items[i + 1].first_row
						     : group->rows);
	}
	*ranges = row_ranges_intersect(request->arena, ranges, &passing);
	return true;
}

bool parquet_prune(const struct unit_request *request, int column, const struct zone_filter *filter,
		   struct row_ranges *ranges, struct error *err)
{
	const struct parquet_file *parquet = request->layout->native;
	int position = request->columns[column].position;
	const struct node *node = parquet->root->children.items[position];
	if (!node_is_flat(node))
		return true;
	const struct row_group *group = &parquet->footer.row_groups.items[request->unit];
	int64_t bloom_offset = group->columns.items[node->first_leaf].metadata.bloom_offset;
	struct bloom bloom = { request, &parquet->leaves.items[node->first_leaf],
			       (uint64_t)bloom_offset };
	struct zone zone = request->layout->units.items[request->unit].zones[position];
	zone.may_hold = bloom_may_hold;
	zone.context = &bloom;
	if (bloom_offset > 0 && !zone_may_pass(filter, column, &zone))
		ranges->count = 0;
	return !ranges->count || !has_usual_order(parquet, node->first_leaf) ||
	       prune_pages(request, column, node->first_leaf, filter, ranges, err);
}
