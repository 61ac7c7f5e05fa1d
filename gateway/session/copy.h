/* gateway/session/copy.h: rows in the forms of COPY: text, CSV and binary. */
#ifndef GATEWAY_SESSION_COPY_H
#define GATEWAY_SESSION_COPY_H

#include "core/buffer.h"
#include "core/vector.h"
#include "planner/bind.h"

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
/* For text and CSV.  A row is a line, and comes from the result of codec_encode_vector. */
void copy_put_header(struct buffer *out, const struct copy_writer *writer,
		     const struct result_column_list *columns);
void copy_put_row(struct buffer *out, const struct copy_writer *writer, const struct batch *encoded,
		  size_t row);

#endif
