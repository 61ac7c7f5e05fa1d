/* connectors/odbc/host/host.h: the process that makes all the ODBC calls of one connection. */
#ifndef CONNECTORS_ODBC_HOST_HOST_H
#define CONNECTORS_ODBC_HOST_HOST_H

#include "connectors/odbc/packet.h"
#include "connectors/odbc/product.h"

/* How the source's names become schemas. */
enum odbc_naming { NAMING_SCHEMAS, NAMING_CATALOGS, NAMING_FLAT };

/* A result column, and its cells in the batch at hand. */
struct odbc_column {
	SQLSMALLINT form; /* SQL_C_CHAR, ... */
	size_t size;	  /* of a value's buffer; 0 if it may be long */
	char *values;	  /* with `lengths`, the arrays that are bound */
	SQLLEN *lengths;
	struct cell *cells;
};

struct odbc_result {
	struct odbc_column *columns;
	int width;
	size_t capacity; /* rows of a bound array; 0 if values are asked for one by one */
	SQLUSMALLINT *statuses;
	SQLULEN count; /* rows in the batch at hand */
	size_t bytes;
	bool open;
};

struct odbc_session {
	SQLHENV environment;
	SQLHDBC link;
	_Atomic(SQLHSTMT) statement; /* the one that all calls use */
	bool failed;		     /* not every driver tells whether the connection survived */
	bool in_transaction;

	const char *product_name; /* while logging in: the catalog's choice, or else the driver's */
	const struct odbc_product *product;
	bool wide; /* text travels as UTF-16 */
	char quote;
	enum odbc_naming naming;
	char database[ODBC_NAME_SIZE];

	struct odbc_result result;
	struct inspection wanted;
	struct text_rows answer;
	struct arena request; /* until the next statement or question */
	struct arena batch;   /* until the next batch */
};

/* session.c */
bool odbc_log_in(struct odbc_session *odbc, const char *connection_string, int seconds,
		 enum odbc_text_form text_form, struct error *err);
void odbc_log_out(struct odbc_session *odbc);
/* False, with the statement's diagnosis, unless the call succeeded. */
bool odbc_check(struct odbc_session *odbc, SQLRETURN status, struct error *err);
/* Text with a terminator, in the characters that the driver takes.  NULL stays NULL. */
void *odbc_encode(struct odbc_session *odbc, const char *text);
bool odbc_execute(struct odbc_session *odbc, const char *sql, struct error *err);

/* fetch.c */
/* As odbc_form_of, with text in the characters that the driver takes. */
SQLSMALLINT odbc_form_for(const struct odbc_session *odbc, struct type type);
/* Binds arrays to the open result's columns, whose forms are set, if all values are short. */
bool odbc_bind(struct odbc_session *odbc, struct error *err);
/* Closes the result after its last row. */
bool odbc_read_batch(struct odbc_session *odbc, struct error *err);
bool odbc_close_result(struct odbc_session *odbc, struct error *err);
/* The whole result of the call that gave `status`, as strings.  Missing columns are NULL. */
bool odbc_read_text(struct odbc_session *odbc, SQLRETURN status, int width, struct text_rows *out,
		    struct error *err);

/* metadata.c: fills `answer` with what is `wanted`. */
bool odbc_describe(struct odbc_session *odbc, struct error *err);

#endif
