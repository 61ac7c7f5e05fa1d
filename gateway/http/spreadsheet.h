/* gateway/http/spreadsheet.h: reads a request's body as a files catalog reads a CSV file. */
#ifndef GATEWAY_HTTP_SPREADSHEET_H
#define GATEWAY_HTTP_SPREADSHEET_H

#include "gateway/http/exchange.h"

typedef bool batch_taker(void *context, const struct batch *batch, struct error *err);

/*
 * Infers the table's columns from all rows.  The request's arguments are that catalog's keys
 * without "files.".  The result lasts as long as the exchange.
 */
struct spreadsheet *spreadsheet_open(struct exchange *exchange, struct table *table,
				     struct error *err);
bool spreadsheet_read(struct spreadsheet *sheet, batch_taker *take, void *context,
		      struct error *err);

#endif
