/* gateway/cli/print.h: results on standard output, as a table, CSV or JSON. */
#ifndef GATEWAY_CLI_PRINT_H
#define GATEWAY_CLI_PRINT_H

#include "gateway/session/portal.h"

struct printer {
	struct portal *portal;
	struct buffer out;
	struct arena scratch;
	uint64_t rows; /* read so far */
};

typedef bool print_function(struct printer *printer, struct error *err);

/* NULL if there is no format of that name. */
print_function *print_find_format(const char *name);
/* Runs the statement and prints what it answers. */
bool print_result(print_function *print, struct portal *portal, struct error *err);

/* For formats: writes out what has been printed, and gives the next rows, encoded. */
bool printer_next(struct printer *printer, struct batch *encoded, struct error *err);
print_function print_table;

#endif
