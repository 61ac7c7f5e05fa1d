/* expr/string/regex.h: PostgreSQL's regular expressions, run by PCRE2 under a match limit. */
#ifndef EXPR_STRING_REGEX_H
#define EXPR_STRING_REGEX_H

#include "expr/string/strings.h"

enum regex_syntax { REGEX_ADVANCED, REGEX_EXTENDED, REGEX_BASIC, REGEX_LITERAL };

/* Zeroed, they are PostgreSQL's defaults. */
struct regex_options {
	uint8_t syntax; /* enum regex_syntax */
	bool ignore_case;
	bool newline_stops;   /* neither . nor [^x] matches a newline */
	bool newline_anchors; /* ^ and $ match at a newline */
	bool expanded;	      /* white space and comments are ignored */
};

/* Applies one of PostgreSQL's option letters.  False if it is not one. */
bool regex_options_set(struct regex_options *options, char letter);

/* It lives in the arena, and serves one thread at a time. */
struct regex *regex_compile(struct arena *arena, struct span pattern, struct regex_options options,
			    struct error *err);
/* The same for a kernel, which keeps it for as long as the pattern and the options repeat. */
struct regex *regex_of(struct call *call, const struct text *pattern, struct regex_options options,
		       struct error *err);
/* Has long searches end when it is raised, as those of regex_of do. */
void regex_watch(struct regex *regex, struct interrupt *interrupt);
int regex_group_count(const struct regex *regex);

/* Whether it matches anywhere. */
bool regex_test(struct regex *regex, struct span subject, bool *found, struct error *err);
/* Finds the first match that begins at or after byte `from`, for regex_group to read. */
bool regex_find(struct regex *regex, struct span subject, size_t from, bool *found,
		struct error *err);
/* Group 0 is the whole match.  `data` is NULL if there is no such group, or it took no part. */
struct span regex_group(const struct regex *regex, int64_t group);

/* The scalar function similar_to_escape. */
function_scalar similar_to_regex;

#endif
