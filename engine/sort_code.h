/*
 * engine/sort_code.h: reads the sort keys of a row as one string of bits that orders as the row
 * does.  Each key takes only the bits that its range of values needs.
 *
 * The string is read a word at a time.  An *entry* is such a word, with the row's number in its
 * low bits, so sorting entries as integers sorts rows by that part of the string, stably.
 */
#ifndef ENGINE_SORT_CODE_H
#define ENGINE_SORT_CODE_H

#include "core/list.h"
#include "core/vector.h"

struct sort_column {
	struct vector vector; /* flat, of any type that has an order */
	bool descending;
	bool nulls_first;
};

struct sort_code {
	struct LIST(struct sort_field) fields;
	int row_bits;
};

/* A place in the string; zeroed, its start.  The offset counts a text's bytes, otherwise bits. */
struct code_place {
	int field;
	uint32_t offset;
};

#define CODE_WORD_PIECES 8

/* The next word for some rows, leaving out text that they all share.  No pieces: they tie. */
struct code_word {
	struct code_piece {
		struct code_place place;
		int bits;
	} pieces[CODE_WORD_PIECES];
	int count;
	struct code_place next;
};

bool sort_code_init(struct sort_code *code, struct arena *arena, const struct sort_column *columns,
		    int width, size_t count, struct error *err);
/* For rows that agree before `place`.  With no entries, these are the first `count` rows. */
void sort_code_plan(const struct sort_code *code, struct code_place place, const uint64_t *entries,
		    size_t count, struct code_word *word);
/* Replaces the word of each entry. */
void sort_code_fill(const struct sort_code *code, const struct code_word *word, uint64_t *entries,
		    size_t count);

#define CODE_PREFETCH_ROWS 256

/* Only an optimization: fetches what tied entries read next.  Takes at most that many. */
void sort_code_prefetch(const struct sort_code *code, struct code_place place,
			const uint64_t *entries, size_t count);

static inline bool sort_code_ties(const struct sort_code *code, uint64_t a, uint64_t b)
{
	return !((a ^ b) >> code->row_bits);
}

static inline uint32_t sort_code_row(const struct sort_code *code, uint64_t entry)
{
	return (uint32_t)(entry & (((uint64_t)1 << code->row_bits) - 1));
}

#endif
