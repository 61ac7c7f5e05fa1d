/* expr/string/similar.c: rewrites a pattern of SIMILAR TO as a regular expression. */
#include "expr/string/regex.h"

struct rewriter {
	struct buffer out;
	int separators; /* escaped double quotes, which mark the part that substring() gives */
	int brackets;	/* how deep this place is in a set of characters */
	int members;	/* in that set so far; a first ] is one of them */
};

static void put_plain(struct rewriter *r, char c)
{
	if (r->brackets) {
		bool negation = c == '^' && r->out.length && r->out.data[r->out.length - 1] == '[';
		r->brackets += (c == '[') - (c == ']' && r->members);
		r->members += !negation;
	} else if (c == '[') {
		r->brackets = 1;
		r->members = 0;
	} else if (strchr("%_(", c)) {
		buffer_puts(&r->out, c == '%' ? ".*" : c == '_' ? "." : "(?:");
		return;
	}
	if (c == '\\' || (!r->brackets && strchr(".^$", c)))
		buffer_putc(&r->out, '\\');
	buffer_putc(&r->out, c);
}

static void put_escaped(struct rewriter *r, char c)
{
	if (c == '"' && !r->brackets) {
		buffer_puts(&r->out, r->separators++ ? "){1,1}(?:" : "){1,1}?(");
		return;
	}
	r->members++;
	buffer_putc(&r->out, '\\');
	buffer_putc(&r->out, c);
}

bool similar_to_regex(struct call *call, const struct value *args, struct value *result,
		      struct error *err)
{
	struct span pattern = span_of(&args[0].text);
	struct span escape =
		call->arg_count > 1 ? span_of(&args[1].text) : (struct span){ "\\", 1 };
	if (!escape_check(escape, false, err))
		return false;
	struct rewriter r = { 0 };
	buffer_puts(&r.out, "^(?:");
	while (pattern.length) {
		bool escaped = escape.length && span_starts_with(pattern, escape);
		pattern = span_from(pattern, escaped ? escape.length : 0);
		if (!pattern.length)
			break;
		(escaped ? put_escaped : put_plain)(&r, *pattern.data);
		pattern = span_from(pattern, 1);
	}
	buffer_puts(&r.out, ")$");
	return text_from_buffer(call, &r.out, &result->text, err) &&
	       (r.separators <= 2 ||
		error_set(err, SQLSTATE_INVALID_USE_OF_ESCAPE_CHARACTER,
			  "SQL regular expression may not contain more than two "
			  "escape-double-quote separators"));
}
