/* storage/parquet/metadata.c: the ids of the fields, from parquet.thrift. */
#include "storage/parquet/metadata.h"

static const struct message_type choice_type = {
	sizeof(struct choice),
};

static const struct message_type decimal_type = {
	sizeof(struct decimal_type),
	{
		[1] = { FIELD_INT, offsetof(struct decimal_type, scale) },
		[2] = { FIELD_INT, offsetof(struct decimal_type, precision) },
	},
};

static const struct message_type time_type = {
	sizeof(struct time_type),
	{
		[1] = { FIELD_INT, offsetof(struct time_type, is_utc) },
		[2] = { FIELD_STRUCT, offsetof(struct time_type, unit), &choice_type },
	},
};

static const struct message_type integer_type = {
	sizeof(struct integer_type),
	{
		[1] = { FIELD_INT, offsetof(struct integer_type, bits) },
		[2] = { FIELD_INT, offsetof(struct integer_type, is_signed) },
	},
};

static const struct message_type logical_type = {
	sizeof(struct logical_type),
	{
		[5] = { FIELD_STRUCT, offsetof(struct logical_type, decimal), &decimal_type },
		[7] = { FIELD_STRUCT, offsetof(struct logical_type, time), &time_type },
		[8] = { FIELD_STRUCT, offsetof(struct logical_type, time), &time_type },
		[10] = { FIELD_STRUCT, offsetof(struct logical_type, integer), &integer_type },
	},
};

static const struct message_type element_type = {
	sizeof(struct schema_element),
	{
		[1] = { FIELD_INT, offsetof(struct schema_element, type) },
		[2] = { FIELD_INT, offsetof(struct schema_element, type_length) },
		[3] = { FIELD_INT, offsetof(struct schema_element, repetition) },
		[4] = { FIELD_BYTES, offsetof(struct schema_element, name) },
		[5] = { FIELD_INT, offsetof(struct schema_element, child_count) },
		[6] = { FIELD_INT, offsetof(struct schema_element, converted_type) },
		[7] = { FIELD_INT, offsetof(struct schema_element, scale) },
		[8] = { FIELD_INT, offsetof(struct schema_element, precision) },
		[10] = { FIELD_STRUCT, offsetof(struct schema_element, logical), &logical_type },
	},
};

static const struct message_type statistics_type = {
	sizeof(struct chunk_statistics),
	{
		[1] = { FIELD_BYTES, offsetof(struct chunk_statistics, signed_max) },
		[2] = { FIELD_BYTES, offsetof(struct chunk_statistics, signed_min) },
		[3] = { FIELD_INT, offsetof(struct chunk_statistics, null_count) },
		[5] = { FIELD_BYTES, offsetof(struct chunk_statistics, max) },
		[6] = { FIELD_BYTES, offsetof(struct chunk_statistics, min) },
	},
};

static const struct message_type page_count_type = {
	sizeof(struct page_count),
	{
		[1] = { FIELD_INT, offsetof(struct page_count, type) },
		[3] = { FIELD_INT, offsetof(struct page_count, count) },
	},
};

static const struct message_type metadata_type = {
	sizeof(struct chunk_metadata),
	{
		[4] = { FIELD_INT, offsetof(struct chunk_metadata, codec) },
		[5] = { FIELD_INT, offsetof(struct chunk_metadata, value_count) },
		[7] = { FIELD_INT, offsetof(struct chunk_metadata, size) },
		[9] = { FIELD_INT, offsetof(struct chunk_metadata, data_offset) },
		[11] = { FIELD_INT, offsetof(struct chunk_metadata, dictionary_offset) },
		[12] = { FIELD_STRUCT, offsetof(struct chunk_metadata, statistics),
			 &statistics_type },
		[13] = { FIELD_LIST | FIELD_STRUCT, offsetof(struct chunk_metadata, page_counts),
			 &page_count_type },
		[14] = { FIELD_INT, offsetof(struct chunk_metadata, bloom_offset) },
	},
};

static const struct message_type chunk_type = {
	sizeof(struct column_chunk),
	{
		[3] = { FIELD_STRUCT, offsetof(struct column_chunk, metadata), &metadata_type },
		[4] = { FIELD_INT, offsetof(struct column_chunk, offset_index_offset) },
		[5] = { FIELD_INT, offsetof(struct column_chunk, offset_index_size) },
		[6] = { FIELD_INT, offsetof(struct column_chunk, column_index_offset) },
		[7] = { FIELD_INT, offsetof(struct column_chunk, column_index_size) },
	},
};

static const struct message_type row_group_type = {
	sizeof(struct row_group),
	{
		[1] = { FIELD_LIST | FIELD_STRUCT, offsetof(struct row_group, columns),
			&chunk_type },
		[3] = { FIELD_INT, offsetof(struct row_group, rows) },
	},
};

static const struct message_type note_type = {
	sizeof(struct footer_note),
	{
		[1] = { FIELD_STRING, offsetof(struct footer_note, key) },
		[2] = { FIELD_STRING, offsetof(struct footer_note, value) },
	},
};

const struct message_type parquet_footer_type = {
	sizeof(struct parquet_footer),
	{
		[2] = { FIELD_LIST | FIELD_STRUCT, offsetof(struct parquet_footer, schema),
			&element_type },
		[4] = { FIELD_LIST | FIELD_STRUCT, offsetof(struct parquet_footer, row_groups),
			&row_group_type },
		[5] = { FIELD_LIST | FIELD_STRUCT, offsetof(struct parquet_footer, notes),
			&note_type },
		[6] = { FIELD_STRING, offsetof(struct parquet_footer, created_by) },
		[7] = { FIELD_LIST | FIELD_STRUCT, offsetof(struct parquet_footer, column_orders),
			&choice_type },
	},
};

static const struct message_type data_page_type = {
	sizeof(struct page_details),
	{
		[1] = { FIELD_INT, offsetof(struct page_details, count) },
		[2] = { FIELD_INT, offsetof(struct page_details, encoding) },
		[3] = { FIELD_INT, offsetof(struct page_details, definition_encoding) },
		[4] = { FIELD_INT, offsetof(struct page_details, repetition_encoding) },
	},
};

static const struct message_type data_page_v2_type = {
	sizeof(struct page_details),
	{
		[1] = { FIELD_INT, offsetof(struct page_details, count) },
		[4] = { FIELD_INT, offsetof(struct page_details, encoding) },
		[5] = { FIELD_INT, offsetof(struct page_details, definition_size) },
		[6] = { FIELD_INT, offsetof(struct page_details, repetition_size) },
		[7] = { FIELD_INT, offsetof(struct page_details, is_compressed) },
	},
};

const struct message_type page_header_type = {
	sizeof(struct page_header),
	{
		[1] = { FIELD_INT, offsetof(struct page_header, type) },
		[2] = { FIELD_INT, offsetof(struct page_header, expanded_size) },
		[3] = { FIELD_INT, offsetof(struct page_header, size) },
		[4] = { FIELD_INT, offsetof(struct page_header, checksum) },
		[5] = { FIELD_STRUCT, offsetof(struct page_header, details), &data_page_type },
		[7] = { FIELD_STRUCT, offsetof(struct page_header, details), &data_page_type },
		[8] = { FIELD_STRUCT, offsetof(struct page_header, details), &data_page_v2_type },
	},
};

static const struct message_type location_type = {
	sizeof(struct page_location),
	{
		[1] = { FIELD_INT, offsetof(struct page_location, offset) },
		[3] = { FIELD_INT, offsetof(struct page_location, first_row) },
	},
};

const struct message_type offset_index_type = {
	sizeof(struct offset_index),
	{
		[1] = { FIELD_LIST | FIELD_STRUCT, offsetof(struct offset_index, pages),
			&location_type },
	},
};

const struct message_type column_index_type = {
	sizeof(struct column_index),
	{
		[1] = { FIELD_LIST | FIELD_INT, offsetof(struct column_index, all_nulls) },
		[2] = { FIELD_LIST | FIELD_BYTES, offsetof(struct column_index, mins) },
		[3] = { FIELD_LIST | FIELD_BYTES, offsetof(struct column_index, maxes) },
		[5] = { FIELD_LIST | FIELD_INT, offsetof(struct column_index, null_counts) },
	},
};

const struct message_type bloom_header_type = {
	sizeof(struct bloom_header),
	{
		[1] = { FIELD_INT, offsetof(struct bloom_header, size) },
		[2] = { FIELD_STRUCT, offsetof(struct bloom_header, algorithm), &choice_type },
		[3] = { FIELD_STRUCT, offsetof(struct bloom_header, hash), &choice_type },
		[4] = { FIELD_STRUCT, offsetof(struct bloom_header, compression), &choice_type },
	},
};
