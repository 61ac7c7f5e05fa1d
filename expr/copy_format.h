/* expr/copy_format.h: rows in the forms of COPY: text, CSV and binary. */
#ifndef EXPR_COPY_FORMAT_H
#define EXPR_COPY_FORMAT_H

#include "core/buffer.h"
#include "core/vector.h"

enum copy_kind { COPY_TEXT, COPY_CSV, COPY_BINARY };

struct copy_format {
	enum copy_kind kind;
	bool header;
	char delimiter;
	char quote;
	char escape;
	const char *null;
	const bool *force_quote; /* by column; may be NULL */
};

/* CSV with a header, as psql prints it. */
extern const struct copy_format plain_csv;

/* A format, in the form that its inner loop wants. */
struct copy_writer {
	const struct copy_format *format;
	struct text null;
	bool special[256]; /* the bytes that cannot stand in a field as they are */
};

struct copy_writer copy_writer_of(const struct copy_format *format);
/* For text and CSV.  The last name ends the header's line. */
void copy_put_name(struct buffer *out, const struct copy_writer *writer, const char *name,
		   bool is_last);
/* Likewise.  A row is a line, and comes from the result of codec_encode_vector. */
void copy_put_row(struct buffer *out, const struct copy_writer *writer, const struct batch *encoded,
		  size_t row);

#endif
