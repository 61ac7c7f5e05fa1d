/* storage/parquet/parquet.h: what the parts of the Parquet reader share. */
#ifndef STORAGE_PARQUET_PARQUET_H
#define STORAGE_PARQUET_PARQUET_H

#include "storage/format.h"
#include "storage/parquet/encoding.h"
#include "storage/parquet/metadata.h"
#include "storage/shared.h"
#include "storage/values.h"

#define PARQUET_MAGIC "PAR1"

/* A column of plain values, as the file stores it. */
struct leaf {
	enum physical_type physical;
	size_t width; /* of a value in a page; 0 if it varies */
	bool is_unsigned;
	int64_t per_second;	      /* of a time or timestamp */
	bool is_julian;		      /* its days before GREGORIAN_START are */
	const struct time_zone *zone; /* whose clocks showed an INT96 that is stored in UTC */
	bool is_spelled;	      /* its values are the text of the form's type */
	bool has_checked_text;	      /* so it is known to be UTF-8 */
	int scale;
	struct vector form;
	int max_definition, max_repetition;
};

/* A field of the schema, at any depth. */
struct node {
	const char *name;
	enum repetition repetition;
	enum logical_kind logical;
	int definition_level, repetition_level; /* with this field counted */
	struct LIST(const struct node *) children;
	int first_leaf, end_leaf;
};

struct parquet_file {
	struct parquet_footer footer;
	struct LIST(struct leaf) leaves;
	const struct node *root; /* its children are the columns */
};

/* schema.c */
bool parquet_read_schema(struct arena *arena, struct parquet_file *parquet,
			 struct file_columns *columns, struct error *err);
/* For the repeated field under a LIST: the field that is the list's element. */
const struct node *parquet_list_element(const struct node *list);

/* calendar.c: sets the leaves' calendars and zones. */
bool parquet_note_writer(struct arena *arena, struct parquet_file *parquet,
			 const struct format_options *options, struct error *err);

/* declared.c: the footer's note in which our own files list their columns' SQL types. */
#define PARQUET_CREATOR "FerryQL"
#define TYPES_NOTE "ferryql.types"
void parquet_note_type(struct buffer *note, struct type type);
/* Gives the columns of such a file those types. */
bool parquet_read_types(struct parquet_file *parquet, struct file_columns *columns,
			struct error *err);
/* NULL if the footer has no such note. */
const char *parquet_find_note(const struct parquet_footer *footer, const char *key);

/* True if the value in memory is the very string that a file holds. */
static inline bool type_is_string(struct type type)
{
	return type_is_text(type) || type.id == TYPE_BPCHAR || type.id == TYPE_JSON ||
	       type.id == TYPE_UNKNOWN;
}

static inline bool node_is_flat(const struct node *node)
{
	return !node->children.count && node->repetition != REPETITION_REPEATED;
}

/* Plain values that can be reached by position.  A boolean is a byte here. */
struct plain_values {
	const uint8_t *data;
	size_t count;
	const uint32_t *starts; /* if their width varies: of each one's length, and then the end */
	bool is_utf8;		/* false if that is not known */
};

/* convert.c */
bool plain_values_open(struct arena *arena, const struct leaf *leaf, struct bytes data,
		       size_t count, struct plain_values *out, struct error *err);
/* Writes the window's values to `out` in the leaf's form.  They borrow from `values`. */
bool plain_values_read(struct arena *arena, const struct leaf *leaf,
		       const struct plain_values *values, const struct window *window, void *out,
		       struct error *err);

/* Reads one leaf in one row group.  An entry is a value or a NULL; in a flat column, a row. */
struct chunk_reader {
	const struct leaf *leaf;
	const struct column_chunk *chunk;
	struct file *file;
	struct budget *budget;
	struct offset_index locations; /* optional: lets a flat column jump to a page */
	uint64_t next_page, end;       /* in the file */
	struct bytes ahead;	       /* what has been read from next_page on */
	struct shared_arena *input;    /* holds that */
	bool is_skipping; /* the next page of a local file is likely not wanted, but for its header
			   */

	struct shared_arena *dictionary_memory;
	struct vector dictionary;
	uint32_t dictionary_size;
	bool met_null;

	struct shared_arena *page_memory;
	int64_t page_first, page_end;	      /* entries of the chunk */
	const uint8_t *definitions;	      /* NULL if all are the greatest */
	const uint8_t *repetitions;	      /* of a repeated leaf */
	size_t entries_passed, values_passed; /* in the page */
	bool uses_dictionary;
	struct rle_decoder codes;
	struct plain_values plain;
};

/* page.c */
struct byte_range chunk_range(const struct chunk_metadata *metadata);
/* The reader ends with the request's arena. */
struct chunk_reader *chunk_open(const struct unit_request *request, int leaf, struct error *err);
/* Loads the page that holds an entry, which is not before the current page. */
bool chunk_reach(struct chunk_reader *reader, int64_t entry, struct error *err);

/* column.c.  How many of the levels are this one. */
size_t levels_count(const uint8_t *levels, size_t count, uint8_t level);
bool chunk_read(struct chunk_reader *reader, const struct window *window, struct arena *arena,
		struct vector *out, struct error *err);

/* nested.c */
struct nested_reader *parquet_nested_open(const struct unit_request *request,
					  const struct node *node, struct type type,
					  struct error *err);
bool parquet_nested_read(struct nested_reader *reader, const struct window *window,
			 struct arena *arena, struct vector *out, struct error *err);

/* element.c: for a member that lies in lists. */
struct element_reader *parquet_element_open(const struct unit_request *request,
					    const struct wanted_column *wanted, struct error *err);
bool parquet_element_read(struct element_reader *reader, const struct window *window,
			  struct arena *arena, struct vector *out, struct error *err);

/* skipping.c */
struct zone parquet_chunk_zone(struct arena *arena, const struct parquet_file *parquet, int leaf,
			       const struct row_group *group);
bool parquet_prune(const struct unit_request *request, int column, const struct zone_filter *filter,
		   struct row_ranges *ranges, struct error *err);
bool parquet_read_locations(const struct unit_request *request, struct chunk_reader *reader,
			    struct error *err);

#endif
