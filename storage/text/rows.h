/* storage/text/rows.h: cuts text into rows and fields.  All text is followed by BLOCK_PADDING. */
#ifndef STORAGE_TEXT_ROWS_H
#define STORAGE_TEXT_ROWS_H

#include "storage/text/text.h"

/* Offsets in the text.  A CSV field still has its quotes; a JSON one is a value. */
struct span {
	uint32_t start, end;
};

/* Both offsets of a field that its row does not have: every byte is 0xff. */
#define SPAN_ABSENT UINT32_MAX

struct syntax {
	char delimiter; /* 0 for JSON Lines */
	bool has_quotes;
};

struct splitter {
	struct syntax syntax;
	const char *text;
	size_t size;
	bool is_last; /* no more text follows */
	size_t next;  /* the start of the next row */
};

/*
 * Notes the first `room` fields of the next row, and gives their number, without any empty ones
 * past that room.  Gives 0, and stays where it is, if no whole row is left.
 */
size_t split_row(struct splitter *splitter, struct span *fields, size_t room);
/* The end of the last whole row in text that starts with a row; 0 if there is none. */
size_t last_row_end(struct syntax syntax, const char *text, size_t size);
/* True for a line, or a spreadsheet's row, with nothing in it. */
bool row_is_empty(const char *text, const struct span *fields, size_t count);
/* A field's contents.  They borrow from the text unless it has doubled quotes. */
const char *field_unquote(struct arena *arena, const char *data, size_t *length);

#endif
