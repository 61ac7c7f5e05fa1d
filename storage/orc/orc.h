/* storage/orc/orc.h: what the parts of the ORC reader share. */
#ifndef STORAGE_ORC_ORC_H
#define STORAGE_ORC_ORC_H

#include "storage/format.h"
#include "storage/orc/stream.h"
#include "storage/shared.h"
#include "storage/values.h"

/* A column's id is its place among the footer's types. */
struct orc_file {
	struct postscript postscript;
	struct orc_footer footer;
	struct orc_compression compression;
	struct int64_list columns; /* the ids of those at the top */
};

struct stripe_reader {
	const struct unit_request *request;
	const struct orc_file *orc;
	struct stripe_footer footer;
	struct stream_places {
		struct stream_place {
			uint64_t offset, size;
		} of[STREAM_KIND_COUNT];
	} * places;		     /* by id */
	struct orc_column **columns; /* those wanted, once they are read */
};

struct orc_column {
	struct stripe_reader *stripe;
	int64_t id;
	const struct orc_type *type;
	struct vector form;
	int64_t row; /* the next */
	/* The third has lengths, a decimal's scales or a timestamp's nanoseconds. */
	struct stream present, data, extra;
	struct runs data_runs, extra_runs;
	struct row_index index; /* read when rows are first jumped over */
	const struct time_zone *zone;
	struct shared_arena *dictionary_memory;
	struct vector dictionary;
	uint32_t dictionary_size;
	struct orc_column **children;
	struct orc_column
		*towards;	 /* in their place, if one member is read: the child that has it */
	struct orc_block *block; /* of a nested column, or of a part of one */
};

static inline bool orc_is_nested(const struct orc_type *type)
{
	return type->kind >= ORC_LIST && type->kind <= ORC_UNION;
}

/* The child that is, or holds, one of a type's descendants.  Ids are in pre-order. */
static inline int64_t orc_child_towards(const struct orc_type *type, int64_t descendant)
{
	int place = type->children.count - 1;
	while (type->children.items[place] > descendant)
		place--;
	return type->children.items[place];
}

/* True if its days before GREGORIAN_START are Julian, as Java's writer has them by default. */
static inline bool orc_is_julian(const struct orc_file *orc)
{
	return orc->footer.calendar ? orc->footer.calendar == CALENDAR_JULIAN
				    : orc->footer.writer == WRITER_JAVA;
}

/* orc.c */
struct type orc_sql_type(const struct orc_file *orc, int64_t id);
/* A stream that the stripe does not have is empty, and so is a message in one. */
bool orc_open_stream(const struct stripe_reader *stripe, int64_t id, enum stream_kind kind,
		     struct stream *out, struct error *err);
bool orc_read_message(const struct stripe_reader *stripe, int64_t id, enum stream_kind kind,
		      const struct message_type *type, void *out, struct error *err);

/* column.c.  `member` is the id of the one plain field that is wanted of it, or 0. */
struct orc_column *orc_column_open(struct stripe_reader *stripe, int64_t id, int64_t member,
				   struct error *err);
/* Which of the next entries are NULL, if it has any, and how many are not. */
bool orc_read_nulls(struct orc_column *column, size_t count, struct arena *arena, uint8_t **out,
		    size_t *present, struct error *err);
/*
 * The next values of a column that is not nested; at most BATCH_ROWS.  With `wanted`, a window of
 * that size, the rows that it does not want may be left unset.
 */
bool orc_column_read(struct orc_column *column, size_t count, const struct window *wanted,
		     struct arena *arena, struct vector *out, struct error *err);
/* Moves such a column towards a row, as far as the row index allows. */
bool orc_column_seek(struct orc_column *column, int64_t row, struct error *err);

/* decode.c: fills the start of a flat vector with the next values that are not NULL. */
bool orc_decode(struct orc_column *column, size_t count, const struct window *wanted,
		struct arena *arena, struct vector *out, struct error *err);
bool orc_decode_strings(const struct orc_column *column, struct stream *data,
			const int64_t *lengths, size_t count, struct arena *arena, struct text *out,
			struct error *err);

/* nested.c: as orc_column_read.  The first is for a column that was opened for a member. */
bool orc_member_read(struct orc_column *column, const int *elements, size_t count,
		     struct arena *arena, struct vector *out, struct error *err);
bool orc_nested_read(struct orc_column *column, size_t count, struct arena *arena,
		     struct vector *out, struct error *err);

/* skipping.c */
struct zone orc_zone(struct arena *arena, const struct orc_file *orc, int64_t id,
		     const struct orc_statistics *statistics);
bool orc_prune(void *state, int column, const struct zone_filter *filter, struct row_ranges *ranges,
	       struct error *err);

#endif
