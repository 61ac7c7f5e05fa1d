/* expr/string/regex_characters.c: the parts of a pattern that match one character. */
#include <ctype.h>
#include <unicode/uchar.h>

#include "core/scan.h"
#include "expr/string/regex_syntax.h"

#define MAX_CHARACTER 0x10ffff

/* The classes hold what they do in the C.UTF-8 locale. */
#define LETTERS "A-Za-z\\p{Alphabetic}"
#define WIDE_BLANKS "\\x{1680}\\x{2000}-\\x{2006}\\x{2008}-\\x{200a}\\x{205f}\\x{3000}"
#define SPACES "\\t-\\r \\x{2028}\\x{2029}" WIDE_BLANKS
#define NOT_SPACES                                                                         \
	"\\x00-\\x08\\x0e-\\x1f!-\\x{167f}\\x{1681}-\\x{1fff}\\x{2007}\\x{200b}-\\x{2027}" \
	"\\x{202a}-\\x{205e}\\x{2060}-\\x{2fff}\\x{3001}-\\x{10ffff}"
#define NON_BREAKING "\\xa0\\x{2007}\\x{202f}"
#define VISIBLE "\\p{L}\\p{M}\\p{N}\\p{P}\\p{S}\\p{Cf}\\p{Co}" NON_BREAKING

static const struct {
	const char *name;
	const char *members;
	bool cased;
} classes[] = {
	{ "alnum", "0-9\\p{Nd}" LETTERS },
	{ "alpha", LETTERS },
	{ "ascii", "\\x00-\\x7f" },
	{ "blank", " \\t" },
	{ "cntrl", "\\x00-\\x1f\\x7f-\\x9f" },
	{ "digit", "0-9" },
	{ "graph", VISIBLE },
	{ "lower", "a-z\\p{Lowercase}", true },
	{ "print", VISIBLE "\\p{Zs}" },
	{ "punct", "\\p{P}\\p{S}\\p{No}\\p{Cf}" NON_BREAKING },
	{ "space", SPACES },
	{ "upper", "A-Z\\p{Uppercase}", true },
	{ "word", REGEX_WORD },
	{ "xdigit", "0-9A-Fa-f" },
};

static void put_exact(struct regex_translator *t, uint32_t character)
{
	if (character < 128 && isalnum((int)character))
		buffer_putc(&t->out, (char)character);
	else
		buffer_printf(&t->out, "\\x{%x}", character);
}

/* PCRE2's own folding goes further than PostgreSQL's, as from k to the Kelvin sign. */
static void put_other_cases(struct regex_translator *t, uint32_t first, uint32_t last)
{
	enum { LAST_WITH_CASE = 0x1e943 };
	for (uint32_t c = first; t->options.ignore_case && c <= MIN(last, LAST_WITH_CASE); c++) {
		uint32_t cases[] = { (uint32_t)u_tolower((UChar32)c),
				     (uint32_t)u_toupper((UChar32)c) };
		for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
			if (cases[i] < first || cases[i] > last)
				put_exact(t, cases[i]);
	}
}

void regex_put_character(struct regex_translator *t, uint32_t character)
{
	buffer_putc(&t->out, '[');
	put_exact(t, character);
	put_other_cases(t, character, character);
	buffer_putc(&t->out, ']');
}

static bool take_digits(struct regex_translator *t, int base, int least, int most,
			uint32_t *character)
{
	int count = 0;
	*character = 0;
	for (int digit; count < most && (digit = scan_hex_digit(*t->next)) >= 0 && digit < base;
	     count++, t->next++) {
		if (*character > MAX_CHARACTER || (base == 8 && *character >= 040))
			break;
		*character = *character * (uint32_t)base + (uint32_t)digit;
	}
	return (count >= least && is_unicode_scalar(*character)) ||
	       regex_invalid(t, "invalid escape \\ sequence");
}

bool regex_take_escaped(struct regex_translator *t, uint32_t *character)
{
	static const char letters[] = "abBefnrtv", meanings[] = "\a\b\\\033\f\n\r\t\v";
	if (!*t->next)
		return regex_invalid(t, "invalid escape \\ sequence");
	if (t->options.syntax == REGEX_ADVANCED && scan_is_digit(*t->next))
		return take_digits(t, 8, 1, 3, character);
	uint32_t c = *character = utf8_next(&t->next);
	if (t->options.syntax != REGEX_ADVANCED || c >= 128 || !isalpha((int)c))
		return true;
	if (c == 'x')
		return take_digits(t, 16, 1, 255, character);
	if (c == 'u' || c == 'U')
		return take_digits(t, 16, c == 'u' ? 4 : 8, c == 'u' ? 4 : 8, character);
	const char *letter = strchr(letters, (int)c);
	if (letter)
		*character = (uint32_t)meanings[letter - letters];
	else if (c == 'c' && *t->next)
		*character = utf8_next(&t->next) & 037;
	else
		return regex_invalid(t, "invalid escape \\ sequence");
	return true;
}

bool regex_take_shorthand(struct regex_translator *t, bool in_brackets)
{
	static const char letters[] = "dDsSwW";
	static const char *const members[] = {
		"0-9", "\\x00-/:-\\x{10ffff}", SPACES, NOT_SPACES, REGEX_WORD, ("^" REGEX_WORD),
	};
	const char *letter = *t->next ? strchr(letters, *t->next) : NULL;
	if (!letter || t->options.syntax != REGEX_ADVANCED)
		return false;
	t->next++;
	if (in_brackets)
		buffer_puts(&t->out, *letter == 'W' ? "\\W" : members[letter - letters]);
	else
		buffer_printf(&t->out, "[%s]", members[letter - letters]);
	return true;
}

/* The inside of [:name:], [.name.] or [=name=]. */
static bool take_name(struct regex_translator *t, struct span *name)
{
	const char *end = strstr(t->next + 2, (char[]){ t->next[1], ']', 0 });
	if (!end)
		return regex_invalid(t, "brackets [] not balanced");
	*name = span_between(t->next + 2, end);
	t->next = end + 2;
	return true;
}

static bool take_class(struct regex_translator *t)
{
	struct span name = { 0 };
	if (!take_name(t, &name))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(classes); i++) {
		if (name.length == strlen(classes[i].name) &&
		    !memcmp(name.data, classes[i].name, name.length)) {
			bool any_case = classes[i].cased && t->options.ignore_case;
			buffer_puts(&t->out, any_case ? LETTERS : classes[i].members);
			return true;
		}
	}
	return regex_invalid(t, "invalid character class");
}

static bool take_member(struct regex_translator *t, uint32_t *character)
{
	if (!*t->next)
		return regex_invalid(t, "brackets [] not balanced");
	if (*t->next == '\\' && t->options.syntax == REGEX_ADVANCED) {
		t->next++;
		return regex_take_escaped(t, character);
	}
	if (*t->next != '[' || (t->next[1] != '.' && t->next[1] != '=')) {
		*character = utf8_next(&t->next);
		return true;
	}
	struct span name = { "", 0 };
	if (!take_name(t, &name))
		return false;
	if (!name.length || name.length != utf8_width(*name.data))
		return regex_invalid(t, "invalid collating element");
	*character = utf8_next(&name.data);
	return true;
}

static bool at_range(const struct regex_translator *t)
{
	return t->next[0] == '-' && t->next[1] && t->next[1] != ']';
}

static bool take_range(struct regex_translator *t)
{
	uint32_t first = 0, last = 0;
	if (!take_member(t, &first))
		return false;
	put_exact(t, last = first);
	if (at_range(t)) {
		bool to_class = !strncmp(++t->next, "[:", 2);
		if (!take_member(t, &last))
			return false;
		if (first > last || to_class)
			return regex_invalid(t, "invalid character range");
		buffer_putc(&t->out, '-');
		put_exact(t, last);
	}
	put_other_cases(t, first, last);
	return true;
}

static bool take_item(struct regex_translator *t)
{
	if (!strncmp(t->next, "[:", 2))
		return take_class(t);
	if (*t->next == '\\') {
		t->next++;
		if (regex_take_shorthand(t, true))
			return true;
		t->next--;
	}
	return take_range(t);
}

bool regex_take_brackets(struct regex_translator *t)
{
	bool negated = *t->next == '^';
	t->next += negated;
	buffer_puts(&t->out, !negated ? "[" : t->options.newline_stops ? "[^\\n" : "[^");
	do {
		if (!take_item(t))
			return false;
		if (at_range(t))
			return regex_invalid(t, "invalid character range");
	} while (*t->next != ']');
	t->next++;
	buffer_putc(&t->out, ']');
	return true;
}
