/* expr/string/regex_syntax.c: the structure of a pattern: options, groups and quantifiers. */
#include "expr/string/regex_syntax.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/scan.h"

#define MAX_DEPTH 100
#define MAX_BOUND 255
#define UNBOUNDED (MAX_BOUND + 1)

#define WORD_START "(?<![" REGEX_WORD "])(?=[" REGEX_WORD "])"
#define WORD_END "(?<=[" REGEX_WORD "])(?![" REGEX_WORD "])"

enum atom_kind { ATOM_CHARACTER, ATOM_GROUP, ATOM_CONSTRAINT };

struct atom {
	enum atom_kind kind;
	enum regex_preference preference;
	size_t start; /* in the output */
};

static bool take_alternatives(struct regex_translator *t, enum regex_preference *preference);

bool regex_invalid(struct regex_translator *t, const char *fault)
{
	return error_set(t->err, SQLSTATE_INVALID_REGULAR_EXPRESSION,
			 "invalid regular expression: %s", fault);
}

bool regex_options_set(struct regex_options *options, char letter)
{
	if (!letter)
		return false;
	if (strchr("beq", letter)) {
		options->syntax = letter == 'b'	  ? REGEX_BASIC
				  : letter == 'e' ? REGEX_EXTENDED
						  : REGEX_LITERAL;
	} else if (strchr("ci", letter)) {
		options->ignore_case = letter == 'i';
	} else if (strchr("tx", letter)) {
		options->expanded = letter == 'x';
	} else if (strchr("mnpsw", letter)) {
		options->newline_stops = strchr("mnp", letter);
		options->newline_anchors = strchr("mnw", letter);
	} else {
		return false;
	}
	return true;
}

static bool take(struct regex_translator *t, const char *text)
{
	bool there = !strncmp(t->next, text, strlen(text));
	t->next += there ? strlen(text) : 0;
	return there;
}

static bool is_basic(const struct regex_translator *t)
{
	return t->options.syntax == REGEX_BASIC;
}

static bool take_advanced(struct regex_translator *t, const char *text)
{
	return t->options.syntax == REGEX_ADVANCED && take(t, text);
}

/* The basic syntax writes parentheses and braces after a backslash. */
static bool take_symbol(struct regex_translator *t, const char *escaped)
{
	return take(t, escaped + !is_basic(t));
}

static void skip_comments(struct regex_translator *t)
{
	for (;;) {
		if (t->options.expanded && scan_is_space(*t->next)) {
			t->next++;
		} else if (t->options.expanded && *t->next == '#') {
			t->next = strchrnul(t->next, '\n');
		} else if (take_advanced(t, "(?#")) {
			t->next = strchrnul(t->next, ')');
			take(t, ")");
		} else {
			return;
		}
	}
}

static bool at_branch_end(struct regex_translator *t)
{
	skip_comments(t);
	if (is_basic(t))
		return !*t->next || !strncmp(t->next, "\\)", 2);
	return !*t->next || *t->next == '|' || *t->next == ')';
}

static bool take_group(struct regex_translator *t, struct atom *atom)
{
	static const char *const openings[] = { "?:", "?=", "?!", "?<=", "?<!" };
	const char *opening = NULL;
	for (size_t i = 0; !opening && i < ARRAY_SIZE(openings); i++)
		opening = take_advanced(t, openings[i]) ? openings[i] : NULL;
	bool looks = opening && opening != openings[0], captures = !opening && !t->lookarounds;
	if (++t->depth > MAX_DEPTH)
		return regex_invalid(t, "regular expression is too complex");
	uint64_t open_before = t->open_groups;
	if (captures && ++t->group_count < 64)
		t->open_groups |= UINT64_C(1) << t->group_count;
	t->lookarounds += looks;
	buffer_printf(&t->out, "(%s", captures ? "" : looks ? opening : "?:");
	if (!take_alternatives(t, &atom->preference))
		return false;
	buffer_putc(&t->out, ')');
	t->lookarounds -= looks;
	t->open_groups = open_before;
	t->depth--;
	atom->kind = looks ? ATOM_CONSTRAINT : ATOM_GROUP;
	atom->preference = looks ? PREFER_NEITHER : atom->preference;
	return take_symbol(t, "\\)") || regex_invalid(t, "parentheses () not balanced");
}

/* In the basic syntax, ^ and $ are anchors only at the ends of a branch. */
static const char *take_constraint(struct regex_translator *t, bool first)
{
	static const struct {
		enum regex_syntax syntax;
		const char *text;
		const char *meaning;
	} escapes[] = {
		{ REGEX_ADVANCED, "\\A", "\\A" },
		{ REGEX_ADVANCED, "\\Z", "\\z" },
		{ REGEX_ADVANCED, "\\m", WORD_START },
		{ REGEX_ADVANCED, "\\M", WORD_END },
		{ REGEX_ADVANCED, "\\y", "(?:" WORD_START "|" WORD_END ")" },
		{ REGEX_ADVANCED, "\\Y", "(?!" WORD_START "|" WORD_END ")" },
		{ REGEX_BASIC, "\\<", WORD_START },
		{ REGEX_BASIC, "\\>", WORD_END },
	};
	for (size_t i = 0; i < ARRAY_SIZE(escapes); i++)
		if (escapes[i].syntax == t->options.syntax && take(t, escapes[i].text))
			return escapes[i].meaning;
	if ((first || !is_basic(t)) && take(t, "^"))
		return t->options.newline_anchors ? "(?<![^\\n])" : "^";
	if ((!is_basic(t) || !strcmp(t->next, "$") || !strncmp(t->next, "$\\)", 3)) && take(t, "$"))
		return t->options.newline_anchors ? "(?![^\\n])" : "\\z";
	return take(t, "[[:<:]]") ? WORD_START : take(t, "[[:>:]]") ? WORD_END : NULL;
}

/* A number of several digits that names no group is an octal character instead. */
static bool take_escape(struct regex_translator *t, struct atom *atom)
{
	char *end = (char *)t->next + 1;
	long group = 0;
	if (*t->next > '0' && *t->next <= '9' && t->options.syntax != REGEX_EXTENDED)
		group = is_basic(t) ? *t->next - '0' : strtol(t->next, &end, 10);
	if (group && group <= MAX(t->group_count, 9)) {
		t->next = end;
		t->has_back_reference = true;
		atom->kind = ATOM_GROUP;
		buffer_printf(&t->out, "(?%s:\\g{%ld})", t->options.ignore_case ? "i" : "", group);
		return (group <= t->group_count && !t->lookarounds &&
			!(group < 64 && t->open_groups >> group & 1)) ||
		       regex_invalid(t, "invalid backreference number");
	}
	if (regex_take_shorthand(t, false))
		return true;
	uint32_t character = 0;
	if (!regex_take_escaped(t, &character))
		return false;
	regex_put_character(t, character);
	return true;
}

static bool at_quantifier(const struct regex_translator *t)
{
	const char *c = t->next;
	if (is_basic(t))
		return *c == '*' || !strncmp(c, "\\{", 2);
	return *c == '*' || *c == '+' || *c == '?' || (*c == '{' && scan_is_digit(c[1]));
}

static bool take_atom(struct regex_translator *t, bool first, struct atom *atom)
{
	*atom = (struct atom){ ATOM_CHARACTER, .start = t->out.length };
	const char *constraint = take_constraint(t, first);
	if (constraint) {
		atom->kind = ATOM_CONSTRAINT;
		buffer_puts(&t->out, constraint);
		return true;
	}
	if (at_quantifier(t) && !(is_basic(t) && first && *t->next == '*'))
		return regex_invalid(t, "quantifier operand invalid");
	if (take_symbol(t, "\\("))
		return take_group(t, atom);
	if (take(t, "["))
		return regex_take_brackets(t);
	if (take(t, "\\"))
		return take_escape(t, atom);
	if (take(t, "."))
		buffer_puts(&t->out, t->options.newline_stops ? "[^\\n]" : ".");
	else
		regex_put_character(t, utf8_next(&t->next));
	return true;
}

static long take_bound(struct regex_translator *t, long otherwise)
{
	char *end;
	if (!scan_is_digit(*t->next))
		return otherwise;
	long bound = strtol(t->next, &end, 10);
	t->next = end;
	return bound > MAX_BOUND ? -1 : bound;
}

/* Writes {m}, {m,} or {m,n}.  The first has no preference of its own. */
static bool take_bounds(struct regex_translator *t, bool *has_preference)
{
	long least = take_bound(t, 0), most = least;
	*has_preference = take(t, ",");
	if (*has_preference)
		most = take_bound(t, UNBOUNDED);
	if (least < 0 || least > most || !take_symbol(t, "\\}"))
		return regex_invalid(t, *t->next ? "invalid repetition count(s)"
						 : "braces {} not balanced");
	if (most == UNBOUNDED)
		buffer_printf(&t->out, "{%ld,}", least);
	else
		buffer_printf(&t->out, "{%ld,%ld}", least, most);
	return true;
}

static void insert_note(struct regex_translator *t, size_t at, int number)
{
	char note[sizeof(REGEX_NOTE "99)")];
	size_t length = (size_t)snprintf(note, sizeof(note), REGEX_NOTE "%d)", number);
	if (!buffer_reserve(&t->out, length))
		return;
	memmove(t->out.data + at + length, t->out.data + at, t->out.length - at);
	memcpy(t->out.data + at, note, length);
	t->out.length += length;
}

/* For the repeat at the end of the output. */
static int number_piece(struct regex_translator *t, size_t start, bool is_run)
{
	bool is_gap = !strcmp(buffer_string(&t->out) + start,
			      t->options.newline_stops ? "[^\\n]*" : ".*");
	int *count = is_gap ? &t->gap_count : &t->run_count;
	if (!(is_gap || is_run) || t->lookarounds || *count == REGEX_MAX_NUMBERED)
		return REGEX_SLOW_PIECE;
	return (is_gap ? REGEX_FIRST_GAP : REGEX_FIRST_RUN) + (*count)++;
}

/* For a repeated group, which has neither gaps nor runs. */
static void drop_numbers(struct regex_translator *t, size_t start)
{
	for (char *note = (char *)buffer_string(&t->out) + start;
	     (note = strstr(note, REGEX_NOTE));) {
		note += strlen(REGEX_NOTE);
		note[0] = '0' + REGEX_SLOW_PIECE / 10;
		note[1] = '0' + REGEX_SLOW_PIECE % 10;
	}
}

static bool take_quantifier(struct regex_translator *t, struct atom *atom)
{
	bool has_preference = true, repeats = *t->next != '?';
	size_t start = atom->start, length = t->out.length - start;
	if (take_symbol(t, "\\{")) {
		if (!take_bounds(t, &has_preference))
			return false;
	} else if (atom->kind == ATOM_CHARACTER && take(t, "+")) {
		/* PCRE2's automaton has one state for xx*, but one for each count of x+. */
		if (buffer_reserve(&t->out, length))
			buffer_append(&t->out, t->out.data + start, length);
		buffer_putc(&t->out, '*');
		start += length;
	} else {
		buffer_putc(&t->out, *t->next++);
	}
	if (!buffer_check(&t->out, t->err))
		return false;
	if (repeats)
		drop_numbers(t, start);
	insert_note(t, start, number_piece(t, start, start > atom->start));
	bool lazy = take_advanced(t, "?");
	if (has_preference) {
		buffer_puts(&t->out, lazy ? "?" : "");
		atom->preference = lazy ? PREFER_SHORTEST : PREFER_LONGEST;
		t->preferences |= 1U << atom->preference;
	}
	t->has_choices |= atom->kind == ATOM_GROUP;
	return true;
}

static void add_seam(struct regex_translator *t, size_t offset, enum regex_preference preference)
{
	size_t last = t->seam_count ? t->seams[t->seam_count - 1].offset : 0;
	if (offset > last && t->seam_count < REGEX_MAX_SEAMS)
		t->seams[t->seam_count++] = (struct regex_seam){ offset, preference };
}

/* What lies before a part of the pattern stays put while the part's end moves. */
static void add_seams(struct regex_translator *t, size_t start, size_t end,
		      enum regex_preference preference)
{
	if (!preference)
		return;
	add_seam(t, start, PREFER_NEITHER);
	add_seam(t, end, preference);
}

/* For a piece at the top level.  One that captures or leans the other way ends the stretch. */
static void note_seams(struct regex_translator *t, const struct atom *atom, bool captures,
		       bool unruly)
{
	struct regex_stretch *stretch = &t->stretch;
	bool conflicts =
		atom->preference && stretch->preference && atom->preference != stretch->preference;
	if (!captures && !conflicts && __builtin_popcount(t->preferences) < 2) {
		stretch->preference = stretch->preference ? stretch->preference : atom->preference;
		stretch->has_choices |= t->has_choices;
		return;
	}
	if (stretch->has_choices)
		add_seams(t, stretch->start, atom->start, stretch->preference);
	if (unruly)
		add_seams(t, atom->start, t->out.length, atom->preference);
	*stretch = (struct regex_stretch){ t->out.length };
}

/* An atom and its quantifier. */
static bool take_piece(struct regex_translator *t, bool first, struct atom *atom)
{
	bool choices_before = t->has_choices;
	unsigned preferences_before = t->preferences;
	int groups_before = t->group_count;
	t->has_lookahead |= !strncmp(t->next, "(?=", 3);
	t->has_choices = false;
	t->preferences = 0;
	if (!take_atom(t, first, atom))
		return false;
	bool unruly = t->has_choices || __builtin_popcount(t->preferences) > 1;
	t->looks_ahead |= atom->kind == ATOM_CONSTRAINT &&
			  strcmp(buffer_string(&t->out) + atom->start, "^") != 0;
	skip_comments(t);
	if (atom->kind != ATOM_CONSTRAINT && at_quantifier(t)) {
		unruly |= t->preferences != 0;
		if (!take_quantifier(t, atom))
			return false;
	} else if (atom->kind == ATOM_GROUP && atom->start) {
		insert_note(t, atom->start, REGEX_SLOW_PIECE);
	}
	if (!t->depth)
		note_seams(t, atom, t->group_count > groups_before, unruly);
	t->has_choices |= choices_before;
	t->preferences |= preferences_before;
	return true;
}

/* A branch has the first preference in it. */
static bool take_branch(struct regex_translator *t, enum regex_preference *preference)
{
	*preference = PREFER_NEITHER;
	for (bool first = true; !at_branch_end(t);) {
		struct atom atom;
		if (!take_piece(t, first, &atom))
			return false;
		first &= atom.kind == ATOM_CONSTRAINT;
		if (*preference == PREFER_NEITHER)
			*preference = atom.preference;
	}
	/* The end of the last piece is that of the match. */
	if (!t->depth && t->seam_count && t->seams[t->seam_count - 1].offset == t->out.length)
		t->seam_count--;
	if (!t->depth && t->seam_count && !t->seams[t->seam_count - 1].preference)
		t->seam_count--;
	return true;
}

static bool take_alternatives(struct regex_translator *t, enum regex_preference *preference)
{
	if (!take_branch(t, preference))
		return false;
	while (take(t, "|")) {
		buffer_putc(&t->out, '|');
		if (!take_branch(t, preference))
			return false;
		*preference = PREFER_LONGEST;
		t->has_choices = true;
		t->seam_count = t->depth ? t->seam_count : 0;
	}
	return true;
}

/* A pattern may begin with ***= or ***:, and then with options such as (?ix). */
static bool take_options(struct regex_translator *t)
{
	if (t->options.syntax != REGEX_LITERAL && take(t, "***="))
		t->options.syntax = REGEX_LITERAL;
	if (t->options.syntax != REGEX_LITERAL && take(t, "***:"))
		t->options.syntax = REGEX_ADVANCED;
	if (t->options.syntax != REGEX_ADVANCED || strncmp(t->next, "(?", 2) != 0 ||
	    !isalpha((uint8_t)t->next[2]))
		return true;
	for (t->next += 2; !take(t, ")"); t->next++)
		if (!regex_options_set(&t->options, *t->next))
			return regex_invalid(t, "invalid embedded option");
	return true;
}

bool regex_translate(struct regex_translator *t, enum regex_preference *preference)
{
	*preference = PREFER_NEITHER;
	if (!take_options(t))
		return false;
	while (t->options.syntax == REGEX_LITERAL && *t->next)
		regex_put_character(t, utf8_next(&t->next));
	return take_alternatives(t, preference) &&
	       (!*t->next || regex_invalid(t, "parentheses () not balanced")) &&
	       buffer_check(&t->out, t->err);
}
