/* storage/parquet/metadata.h: the parts of Parquet's Thrift structures that a reader needs. */
#ifndef STORAGE_PARQUET_METADATA_H
#define STORAGE_PARQUET_METADATA_H

#include "storage/message.h"

enum physical_type {
	PHYSICAL_BOOLEAN,
	PHYSICAL_INT32,
	PHYSICAL_INT64,
	PHYSICAL_INT96,
	PHYSICAL_FLOAT,
	PHYSICAL_DOUBLE,
	PHYSICAL_BYTE_ARRAY,
	PHYSICAL_FIXED,
};

enum repetition { REPETITION_REQUIRED, REPETITION_OPTIONAL, REPETITION_REPEATED };

enum parquet_encoding {
	ENCODING_PLAIN,
	ENCODING_PLAIN_DICTIONARY = 2,
	ENCODING_RLE,
	ENCODING_BIT_PACKED,
	ENCODING_DELTA_BINARY_PACKED,
	ENCODING_DELTA_LENGTH_BYTE_ARRAY,
	ENCODING_DELTA_BYTE_ARRAY,
	ENCODING_RLE_DICTIONARY,
	ENCODING_BYTE_STREAM_SPLIT,
};

enum page_type { PAGE_DATA, PAGE_INDEX, PAGE_DICTIONARY, PAGE_DATA_V2 };

/* The members of the LogicalType union, by id. */
enum logical_kind {
	LOGICAL_NONE,
	LOGICAL_STRING,
	LOGICAL_MAP,
	LOGICAL_LIST,
	LOGICAL_ENUM,
	LOGICAL_DECIMAL,
	LOGICAL_DATE,
	LOGICAL_TIME,
	LOGICAL_TIMESTAMP,
	LOGICAL_INTERVAL,
	LOGICAL_INTEGER,
	LOGICAL_NULL,
	LOGICAL_JSON,
	LOGICAL_BSON,
	LOGICAL_UUID,
	LOGICAL_FLOAT16,
};

enum time_unit { UNIT_MILLIS = 1, UNIT_MICROS, UNIT_NANOS };

/* Ids of the fields whose absence means something. */
enum {
	SCHEMA_TYPE = 1,
	SCHEMA_CONVERTED_TYPE = 6,
	STATISTICS_NULL_COUNT = 3,
	CHUNK_FILE_PATH = 1,
	CHUNK_METADATA = 3,
	FOOTER_ENCRYPTION = 8,
	PAGE_CHECKSUM = 4,
	PAGE_IS_COMPRESSED = 7,
	FIRST_MEMBER = 1, /* of a union: for a Bloom filter and an order, the only one there is */
};

/* A union whose members are empty. */
struct choice {
	uint64_t present;
};

struct logical_type {
	uint64_t present;
	struct decimal_type {
		uint64_t present;
		int64_t scale, precision;
	} decimal;
	struct time_type {
		uint64_t present;
		int64_t is_utc;
		struct choice unit;
	} time;
	struct integer_type {
		uint64_t present;
		int64_t bits, is_signed;
	} integer;
};

struct schema_element {
	uint64_t present;
	int64_t type, type_length, repetition, child_count, converted_type, scale, precision;
	struct bytes name;
	struct logical_type logical;
};

struct chunk_statistics {
	uint64_t present;
	struct bytes signed_max, signed_min; /* of old writers, which compared all as signed */
	struct bytes max, min;
	int64_t null_count;
};

struct chunk_metadata {
	uint64_t present;
	int64_t codec, value_count, size, data_offset, dictionary_offset, bloom_offset;
	struct chunk_statistics statistics;
	struct LIST(struct page_count {
		uint64_t present;
		int64_t type;
		int64_t count;
	}) page_counts; /* optional */
};

struct column_chunk {
	uint64_t present;
	struct chunk_metadata metadata;
	int64_t offset_index_offset, offset_index_size, column_index_offset, column_index_size;
};

struct row_group {
	uint64_t present;
	struct LIST(struct column_chunk) columns;
	int64_t rows;
};

struct parquet_footer {
	uint64_t present;
	struct LIST(struct schema_element) schema;
	struct LIST(struct row_group) row_groups;
	struct LIST(struct footer_note {
		uint64_t present;
		const char *key;
		const char *value;
	}) notes;
	const char *created_by;
	struct LIST(struct choice) column_orders;
};

struct page_header {
	uint64_t present;
	int64_t type, expanded_size, size, checksum;
	/* Whichever of the three kinds of page it is. */
	struct page_details {
		uint64_t present;
		int64_t count, encoding, definition_encoding, repetition_encoding;
		int64_t definition_size, repetition_size, is_compressed;
	} details;
};

struct page_location {
	uint64_t present;
	int64_t offset, first_row;
};

struct offset_index {
	uint64_t present;
	struct LIST(struct page_location) pages;
};

struct column_index {
	uint64_t present;
	struct int64_list all_nulls, null_counts;
	struct bytes_list mins, maxes;
};

struct bloom_header {
	uint64_t present;
	int64_t size;
	struct choice algorithm, hash, compression;
};

extern const struct message_type parquet_footer_type, page_header_type, offset_index_type,
	column_index_type, bloom_header_type;

#endif
