/* expr/json/path_token.h: the tokens of a path expression. */
#ifndef EXPR_JSON_PATH_TOKEN_H
#define EXPR_JSON_PATH_TOKEN_H

#include "core/error.h"
#include "core/list.h"

struct path_token {
	enum {
		PATH_TOKEN_END,
		PATH_TOKEN_SYMBOL,
		PATH_TOKEN_WORD,
		PATH_TOKEN_STRING,
		PATH_TOKEN_VARIABLE,
		PATH_TOKEN_INTEGER,
		PATH_TOKEN_DECIMAL
	} kind;
	const char *text; /* without quotes and escapes */
};

struct path_tokens LIST(struct path_token);

/* The last token is PATH_TOKEN_END. */
bool path_tokenize(struct arena *arena, const char *text, struct path_tokens *tokens,
		   struct error *err);

#endif
