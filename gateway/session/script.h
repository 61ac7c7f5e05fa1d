/* gateway/session/script.h: a text from the user, shared by all that was made from it. */
#ifndef GATEWAY_SESSION_SCRIPT_H
#define GATEWAY_SESSION_SCRIPT_H

#include <stdio.h>

#include "core/buffer.h"
#include "gateway/gateway.h"

/* It is parsed only if the plan cache does not know it. */
struct script {
	struct gateway *gateway;
	int references;
	struct budget budget;
	struct arena arena;
	bool parsed;
	struct statement_list statements;
	size_t length;
	char text[];
};

/* Something to run. */
struct request {
	struct script *script;
	const struct statement *statement; /* NULL: the whole text, which is one query */
	const PgQuery__Node *node;	   /* the statement's, or a query inside it */
};

/* Copies the text, once it has checked its size and encoding. */
struct script *script_new(struct gateway *gateway, const char *text, size_t length,
			  struct error *err);
bool script_parse(struct script *script, struct error *err);
struct script *script_hold(struct script *script);
/* Takes NULL too. */
void script_drop(struct script *script);

/* Fails for a text or message that is longer than a statement may be. */
bool script_check_length(size_t length, struct error *err);
/* Counts characters from 1, as clients do.  The error's location is in the text. */
size_t script_error_position(const char *text, const struct error *err);
/* Reads a file of SQL to its end, without a byte order mark. */
bool script_read_file(FILE *file, struct buffer *text, struct error *err);
/* The same for a file that may be missing, and then is empty.  NULL if it is not UTF-8. */
char *script_read_path(struct arena *arena, const char *path, struct error *err);

/* Fills in a request for a whole text.  That may hold no statement, but not several. */
bool request_parse(struct request *request, struct error *err);

#endif
