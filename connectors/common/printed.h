/* connectors/common/printed.h: decodes cells that hold values as a source prints them. */
#ifndef CONNECTORS_COMMON_PRINTED_H
#define CONNECTORS_COMMON_PRINTED_H

#include "connectors/common/rows.h"

/* One column of the query.  Dates are in ISO form, and times without a zone in UTC. */
bool decode_printed(const struct column_input *input, const struct sql_query *query, int position,
		    struct vector *out, struct error *err);

#endif
