/* expr/string/regex_syntax.h: rewrites a pattern from PostgreSQL's syntax to PCRE2's. */
#ifndef EXPR_STRING_REGEX_SYNTAX_H
#define EXPR_STRING_REGEX_SYNTAX_H

#include "expr/string/regex.h"

/* Which of the matches that begin at one place PostgreSQL takes. */
enum regex_preference { PREFER_NEITHER, PREFER_LONGEST, PREFER_SHORTEST };

#define REGEX_MAX_SEAMS 16

/*
 * The translation has comments such as (?#99), for regex.c to turn into callouts.  One stands
 * before each piece that may take long.  Two kinds have numbers of their own, if nothing repeats
 * them, since one failure tells of others.  A *gap* is a .*: once the rest has failed after it from
 * one place, it fails from all later ones that the gap reaches.  A *run* is the x* of an x+: it
 * fails from the next x.
 */
#define REGEX_NOTE "(?#"
#define REGEX_MAX_NUMBERED 8 /* of each kind */
#define REGEX_FIRST_GAP 20
#define REGEX_FIRST_RUN (REGEX_FIRST_GAP + REGEX_MAX_NUMBERED)
#define REGEX_SLOW_PIECE 99

/* The end of a group at the top of the pattern, which backtracking may not put where it prefers. */
struct regex_seam {
	size_t offset;			  /* in the translation */
	enum regex_preference preference; /* with neither, it stays where it was put */
};

/* Neighbouring pieces at the top of the pattern, which PostgreSQL settles as one. */
struct regex_stretch {
	size_t start; /* in the translation */
	enum regex_preference preference;
	bool has_choices;
};

struct regex_translator {
	const char *next; /* in the pattern, which has a terminator */
	struct regex_options options;
	struct buffer out; /* for PCRE2_UTF, PCRE2_UCP and PCRE2_DOTALL */
	int group_count;
	int depth;
	int lookarounds;      /* how many enclose this place */
	uint64_t open_groups; /* a bit for each of the first groups that encloses it */
	unsigned preferences; /* a bit for each that a quantifier has */
	bool has_choices;     /* alternatives, or a repeated group */
	bool has_back_reference;
	bool has_lookahead; /* a positive one, written as such */
	bool looks_ahead;   /* a match may depend on the text after it */
	struct regex_seam seams[REGEX_MAX_SEAMS];
	int seam_count;
	struct regex_stretch stretch;
	int gap_count;
	int run_count;
	struct error *err;
};

/* Needs `next`, `options` and `err`.  The caller releases `out`. */
bool regex_translate(struct regex_translator *t, enum regex_preference *preference);

/* The rest is shared by the two files of the translator. */
#define REGEX_WORD "0-9A-Za-z_\\p{Alphabetic}\\p{Nd}"

bool regex_invalid(struct regex_translator *t, const char *fault);
void regex_put_character(struct regex_translator *t, uint32_t character);
/* These three begin just after the backslash or the bracket. */
bool regex_take_escaped(struct regex_translator *t, uint32_t *character);
/* \d, \s, \w or a capital of these, as members of a set.  False if it is none of them. */
bool regex_take_shorthand(struct regex_translator *t, bool in_brackets);
bool regex_take_brackets(struct regex_translator *t);

#endif
