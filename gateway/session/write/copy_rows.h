/* gateway/session/write/copy_rows.h: cuts the data of COPY FROM into rows and fields. */
#ifndef GATEWAY_SESSION_WRITE_COPY_ROWS_H
#define GATEWAY_SESSION_WRITE_COPY_ROWS_H

#include "expr/copy_format.h"

struct copy_field {
	const char *data;
	uint32_t length;
	bool quoted;
	bool is_null; /* as it is spelt, before FORCE_NULL and FORCE_NOT_NULL */
};

struct copy_splitter {
	const struct copy_format *format;
	struct arena *arena; /* for the fields that had quotes or escapes */
	size_t null_length;
	bool special[256];     /* the bytes that end a plain field, or make it another kind */
	const char *next;      /* the start of the next row */
	const char *end;       /* there a line break must lie, which is not part of the data */
	bool is_last;	       /* no more data follows */
	bool has_begun;	       /* a line has ended, or the binary header has been read */
	bool breaks_at_return; /* the first line ended in a lone carriage return */
	bool has_ended;	       /* at the end marker */
	uint64_t line;	       /* of the next row */
};

struct copy_splitter copy_splitter_of(const struct copy_format *format, struct arena *arena);
/*
 * Notes the first `room` fields of the next row, and sets `*count` to their whole number; or to -1,
 * staying where it is, if no whole row is left.
 */
bool copy_split_row(struct copy_splitter *splitter, struct copy_field *fields, int room, int *count,
		    struct error *err);

#endif
