/* gateway/http/query.h: runs the SQL of a request in a session of its own. */
#ifndef GATEWAY_HTTP_QUERY_H
#define GATEWAY_HTTP_QUERY_H

#include "gateway/http/result.h"

/* The members of a request's body.  They borrow from the exchange. */
struct query_request {
	const char *sql;
	const char *database;
	const char *ref;
	const char *format; /* of a download */
	json_t *params;
	json_t *settings;
	double max_rows; /* infinite for all */
	int text, spreadsheet, history, keep_temporary;
};

bool query_read(struct exchange *exchange, struct query_request *out, struct error *err);
bool query_run(struct exchange *exchange, const struct query_request *request,
	       enum result_format format, struct error *err);

#endif
