/* gateway/http/result.h: a statement's rows as a response, in JSON, JSON lines or CSV. */
#ifndef GATEWAY_HTTP_RESULT_H
#define GATEWAY_HTTP_RESULT_H

#include "gateway/http/exchange.h"
#include "gateway/session/copy.h"
#include "gateway/session/portal.h"

enum result_format { RESULT_JSON, RESULT_LINES, RESULT_CSV };

/* Fill in the members up to `notices`, and zero the rest. */
struct result {
	struct exchange *exchange;
	enum result_format format;
	bool as_text;
	bool for_spreadsheet;
	uint64_t max_rows;
	int64_t started;

	json_t *notices;
	uint64_t rows;
	bool more;
	const char *command;
	int64_t flushed; /* when rows last went out */
	struct copy_writer csv;
	struct arena scratch;
};

/* Runs the statement.  The last rows stay in the exchange's buffer. */
bool result_put_rows(struct result *result, struct portal *portal, struct error *err);
/* Ends the response and frees the rest.  Returns what the handler should. */
bool result_finish(struct result *result, bool succeeded, const struct error *failure);

#endif
