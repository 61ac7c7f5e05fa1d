/* storage/parquet/writing.h: what the parts of the Parquet writer share. */
#ifndef STORAGE_PARQUET_WRITING_H
#define STORAGE_PARQUET_WRITING_H

#include <zstd.h>

#include "storage/compact.h"
#include "storage/parquet/parquet.h"
#include "storage/parquet/write.h"

/* How a column is stored.  Of a list, the rest describes its elements. */
struct stored_form {
	bool is_list;
	bool is_spelled; /* as the type's text */
	bool scale_open; /* any scale will do until there is a value */
	enum physical_type physical;
	enum logical_kind logical;
	int width; /* of a value in a page; 0 if it varies */
	int precision, scale;
};

/* A column's rows as a chunk holds them.  An entry is a value, a NULL or an empty list. */
struct chunk_values {
	size_t entries;
	uint32_t *definitions; /* NULL if all entries are values */
	uint32_t *repetitions; /* of a list */
	size_t count;
	/* One of these.  A word is an integer, a boolean, or a floating-point number's bits. */
	int64_t *words;
	struct text *texts;
};

static inline uint32_t form_max_definition(const struct stored_form *form)
{
	return form->is_list ? 3 : 1;
}

/* write_form.c: the form that a column starts in. */
struct stored_form form_of(struct type type);
/* For flat vectors.  False if the form had to change to hold the rows exactly. */
bool form_admit(struct arena *arena, struct stored_form *form, const struct vector *vector,
		size_t count);
/* The form has admitted the rows.  The result borrows from them. */
bool form_lower(struct arena *arena, const struct stored_form *form, const struct vector *vector,
		size_t count, struct chunk_values *out, struct error *err);

/* write_encoding.c */
static inline unsigned bit_width(uint64_t value)
{
	return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

void rle_write(const uint32_t *values, size_t count, unsigned width, struct buffer *out);
void rle_write_run(uint32_t value, size_t count, unsigned width, struct buffer *out);
/* DELTA_BINARY_PACKED, of integers of `width` bytes. */
void deltas_write(const int64_t *values, size_t count, int width, struct buffer *out);
/* About the bytes that deltas_write takes. */
size_t deltas_size(const int64_t *values, size_t count, int width);
/* Takes the values from `first` on. */
void plain_write(const struct stored_form *form, const struct chunk_values *values, size_t first,
		 size_t count, struct buffer *out);

/* write_dictionary.c */
struct dictionary {
	struct chunk_values distinct;
	uint32_t *codes;
};

/* False if there are more than `most` distinct values. */
bool dictionary_build(struct arena *arena, const struct chunk_values *values, size_t most,
		      struct dictionary *out);

/* What the footer says of a chunk. */
struct written_chunk {
	uint64_t offset, dictionary_size, size, expanded_size;
	size_t entries, nulls;
	enum parquet_encoding encoding;
	bool is_compressed;
	struct bytes min, max; /* both or neither */
	bool bounds_exact;
};

/* write_bounds.c: sets the chunk's bounds, in the arena. */
void chunk_set_bounds(struct arena *arena, const struct stored_form *form,
		      const struct chunk_values *values, struct written_chunk *chunk);

/* write_chunk.c */
struct chunk_encoder {
	struct arena *home;    /* for what the footer needs */
	struct arena *scratch; /* for one chunk */
	ZSTD_CCtx *zstd;       /* made when it is needed */
	struct buffer pages, compressed;
};

/* Appends the chunk's pages to `out`, and sets all but its offset. */
bool chunk_encode(struct chunk_encoder *encoder, const struct stored_form *form,
		  const struct chunk_values *values, struct buffer *out,
		  struct written_chunk *chunk, struct error *err);
void chunk_encoder_release(struct chunk_encoder *encoder);

/* write_footer.c */
struct written_file {
	struct parquet_column *columns;
	struct stored_form *forms;
	int width;
	struct LIST(struct written_group {
		size_t rows;
		struct written_chunk *chunks;
	}) groups;
	struct LIST(struct footer_note) notes;
};

/* With its size and the magic number. */
void footer_write(const struct written_file *file, struct buffer *out);

static inline void buffer_put_le32(struct buffer *out, uint32_t value)
{
	value = htole32(value);
	buffer_append(out, &value, sizeof(value));
}

#endif
