/* gateway/session/copy.h: what the COPY statement shares with those who print results. */
#ifndef GATEWAY_SESSION_COPY_H
#define GATEWAY_SESSION_COPY_H

#include "expr/copy_format.h"
#include "planner/bind.h"

/* For text and CSV. */
void copy_put_header(struct buffer *out, const struct copy_writer *writer,
		     const struct result_column_list *columns);

#endif
