/* gateway/session/encodings.h: the values of client_encoding. */
#ifndef GATEWAY_SESSION_ENCODINGS_H
#define GATEWAY_SESSION_ENCODINGS_H

struct encoding {
	const char *name;    /* PostgreSQL's */
	const char *charset; /* iconv's; NULL if text passes unchanged */
	const char *alias;
};

extern const struct encoding encodings[];

/* The position in the table, or -1.  Case and punctuation do not count. */
int encoding_find(const char *name);

#endif
