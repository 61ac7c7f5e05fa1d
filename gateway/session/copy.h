/* gateway/session/copy.h: the options of COPY, and the header that it shares with other results. */
#ifndef GATEWAY_SESSION_COPY_H
#define GATEWAY_SESSION_COPY_H

#include "expr/copy_format.h"
#include "gateway/session/encodings.h"
#include "planner/bind.h"

struct portal;

struct copy_options {
	struct copy_format format;
	/* The rest is for COPY FROM.  The lists go by column, and may be NULL. */
	bool matches_header;
	const bool *force_null, *force_not_null;
	const struct encoding *encoding;
};

/* Those of the portal's statement, which copies the columns with these names. */
bool copy_read_options(struct portal *portal, const struct string_list *names,
		       struct copy_options *out, struct error *err);

/* For text and CSV. */
void copy_put_header(struct buffer *out, const struct copy_writer *writer,
		     const struct result_column_list *columns);

#endif
