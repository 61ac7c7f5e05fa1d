/* storage/decoded.h: one column of one unit, decoded and kept in memory in a compact form. */
#ifndef STORAGE_DECODED_H
#define STORAGE_DECODED_H

#include "core/vector_store.h"
#include "storage/format.h"

struct decoded_column {
	int64_t rows;
	struct vector vector; /* all rows, flat; or a dictionary, if it has a dictionary_size */
	/* If there: the integers or the dictionary's codes, less `base`, in `width` bytes each. */
	const void *packed;
	size_t width;
	int64_t base;
};

/* Borrows from the column. */
struct vector decoded_read(const struct decoded_column *column, const struct window *window,
			   struct arena *arena);

struct decoded_builder {
	struct arena arena;	   /* for the vectors that are added */
	struct vector_store store; /* the values, or the codes while there is a dictionary */
	struct vector dictionary;
};

void decoded_builder_init(struct decoded_builder *builder, struct type type, struct budget *budget);
void decoded_builder_release(struct decoded_builder *builder);
/* The vector is from a format's read_column, and lies in the builder's arena. */
bool decoded_add(struct decoded_builder *builder, const struct vector *vector, size_t count,
		 struct error *err);
struct decoded_column *decoded_finish(const struct decoded_builder *builder, struct arena *home);

#endif
