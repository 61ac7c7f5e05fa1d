/*
 * expr/string/like.c: LIKE and ILIKE.  A pattern is cut at its % signs into segments.  The first
 * must match at the start and the last at the end; each of the others is taken where it first
 * occurs, so nothing is ever tried again.
 */
#include "expr/memo.h"
#include "expr/string/strings.h"

struct segment {
	struct span bytes;  /* without escapes; an underscore keeps a place */
	const bool *is_any; /* for each byte, whether it is an underscore; NULL if none is */
	size_t lead;	    /* the bytes before the first underscore */
};

struct like_pattern {
	struct LIST(struct segment) segments;
	bool on_bytes;
	bool dangling; /* it ends in an escape, which is an error only once matching gets there */
	const struct interrupt *interrupt; /* or NULL; once it is raised, a search may give up */
};

static struct like_pattern *compile(struct arena *arena, struct span source, bool on_bytes)
{
	struct like_pattern *pattern = ARENA_NEW(arena, struct like_pattern);
	char *bytes = arena_alloc(arena, source.length);
	bool *is_any = arena_zalloc(arena, source.length);
	struct segment segment = { { bytes, 0 } };
	pattern->on_bytes = on_bytes;
	for (const char *c = source.data, *end = c + source.length; c < end; c++) {
		if (*c == '%') {
			LIST_PUSH(arena, &pattern->segments, segment);
			segment = (struct segment){ { bytes, 0 } };
			continue;
		}
		*is_any = *c == '_';
		if (*c == '\\' && c + 1 == end)
			pattern->dangling = *is_any = true;
		else if (*c == '\\')
			c++;
		if (*is_any)
			segment.is_any = is_any - segment.bytes.length;
		segment.lead += !segment.is_any;
		*bytes++ = *c;
		is_any++;
		segment.bytes.length++;
	}
	LIST_PUSH(arena, &pattern->segments, segment);
	if (pattern->dangling)
		LIST_PUSH(arena, &pattern->segments, (struct segment){ { bytes, 0 } });
	return pattern;
}

/* Takes the segment off the start of the text. */
static inline bool take_prefix(const struct like_pattern *pattern, const struct segment *segment,
			       struct span *text)
{
	size_t at = 0;
	if (text->length < segment->bytes.length)
		return false;
	for (size_t i = 0; i < segment->bytes.length; i++) {
		bool any = segment->is_any && segment->is_any[i];
		if (at == text->length || (!any && text->data[at] != segment->bytes.data[i]))
			return false;
		at += any && !pattern->on_bytes ? utf8_width(text->data[at]) : 1;
	}
	*text = span_from(*text, at);
	return true;
}

static inline bool take_suffix(const struct like_pattern *pattern, const struct segment *segment,
			       struct span *text)
{
	for (size_t i = segment->bytes.length; i--;) {
		bool any = segment->is_any && segment->is_any[i];
		if (!text->length || (text->data[--text->length] != segment->bytes.data[i] && !any))
			return false;
		while (any && !pattern->on_bytes && utf8_continues(text->data[text->length]))
			text->length--;
	}
	return true;
}

/* Takes off all up to the end of the segment's first occurrence. */
static inline bool take_through(const struct like_pattern *pattern, const struct segment *segment,
				struct span *text)
{
	for (const char *found;
	     (found = span_find(*text, (struct span){ segment->bytes.data, segment->lead }));) {
		*text = span_from(*text, (size_t)(found - text->data));
		if (!segment->is_any) {
			*text = span_from(*text, segment->lead);
			return true;
		}
		if (take_prefix(pattern, segment, text))
			return true;
		if (!text->length || (pattern->interrupt && pattern->interrupt->raised))
			break;
		*text = span_from(*text, pattern->on_bytes ? 1 : utf8_width(*text->data));
	}
	return false;
}

static inline bool matches(const struct like_pattern *pattern, struct span text)
{
	const struct segment *segment = pattern->segments.items;
	const struct segment *last = segment + pattern->segments.count - 1;
	if (!take_prefix(pattern, segment, &text))
		return false;
	if (segment == last)
		return !text.length;
	if (!take_suffix(pattern, last, &text))
		return false;
	while (++segment < last)
		if (!take_through(pattern, segment, &text))
			return false;
	return true;
}

static bool matches_folded(struct arena *scratch, const struct like_pattern *pattern,
			   const struct text *text)
{
	struct arena_mark mark = arena_mark(scratch);
	struct text folded = text_lower(scratch, text);
	bool match = matches(pattern, span_of(&folded));
	arena_rewind(scratch, mark);
	return match;
}

static const struct like_pattern *pattern_of(struct call *call, size_t row, bool fold)
{
	struct text_memo *memo = text_memo_of(call, text_at(call, 1, row));
	if (!memo->meaning) {
		struct text source = fold ? text_lower(&memo->arena, &memo->text) : memo->text;
		struct like_pattern *pattern =
			compile(&memo->arena, span_of(&source), takes_bytes(call));
		pattern->interrupt = call->env->interrupt;
		memo->meaning = pattern;
	}
	return memo->meaning;
}

static bool match_rows(struct call *call, bool fold, bool negated, struct error *err)
{
	const struct text *texts = call->args[0].values;
	uint8_t *out = call->result.values;
	bool constant = call->args[1].constant;
	const struct like_pattern *pattern = NULL;
	for (size_t i = 0, count = call->count; i < count; i++) {
		if (!pattern || !constant)
			pattern = pattern_of(call, i, fold);
		bool match = fold ? matches_folded(call->arena, pattern, &texts[i])
				  : matches(pattern, span_of(&texts[i]));
		if (UNLIKELY(pattern->dangling && match))
			return error_set(err, SQLSTATE_INVALID_ESCAPE_SEQUENCE,
					 "LIKE pattern must not end with escape character");
		out[i] = match != negated;
	}
	return interrupt_check(call->env->interrupt, err);
}

static bool like(struct call *call, struct error *err)
{
	return match_rows(call, false, false, err);
}

static bool not_like(struct call *call, struct error *err)
{
	return match_rows(call, false, true, err);
}

static bool ilike(struct call *call, struct error *err)
{
	return match_rows(call, true, false, err);
}

static bool not_ilike(struct call *call, struct error *err)
{
	return match_rows(call, true, true, err);
}

static bool pattern_is_safe(const struct expr *call)
{
	const struct expr *pattern = call->args[1];
	if (pattern->kind != EXPR_CONST || pattern->value.null)
		return pattern->kind == EXPR_CONST;
	struct span text = span_of(&pattern->value.text);
	size_t escapes = 0;
	while (escapes < text.length && text.data[text.length - 1 - escapes] == '\\')
		escapes++;
	return escapes % 2 == 0;
}

bool escape_check(struct span escape, bool on_bytes, struct error *err)
{
	if (!escape.length || escape.length == (on_bytes ? 1 : utf8_width(*escape.data)))
		return true;
	error_set(err, SQLSTATE_INVALID_ESCAPE_SEQUENCE, "invalid escape string");
	return error_hint(err, "Escape string must be empty or one character.");
}

/* Rewrites a pattern with another escape character, or none, to use the backslash. */
static bool like_escape(struct call *call, const struct value *args, struct value *result,
			struct error *err)
{
	struct span pattern = span_of(&args[0].text), escape = span_of(&args[1].text);
	if (!escape_check(escape, takes_bytes(call), err))
		return false;
	struct buffer out = { 0 };
	for (bool escaped = false; pattern.length;) {
		if (!escaped && escape.length && span_starts_with(pattern, escape)) {
			buffer_putc(&out, '\\');
			pattern = span_from(pattern, escape.length);
			escaped = true;
			continue;
		}
		if (!escaped && *pattern.data == '\\')
			buffer_putc(&out, '\\');
		buffer_putc(&out, *pattern.data);
		pattern = span_from(pattern, 1);
		escaped = false;
	}
	return text_from_buffer(call, &out, &result->text, err);
}

#define MATCH_ROW(name, T, PATTERN, kernel)                               \
	{                                                                 \
		name, TYPE_BOOL, { T, PATTERN }, FUNCTION_RAISES, kernel, \
			.cannot_raise = pattern_is_safe                   \
	}

static const struct function rows[] = {
	MATCH_ROW("~~", TYPE_TEXT, TYPE_TEXT, like),
	MATCH_ROW("!~~", TYPE_TEXT, TYPE_TEXT, not_like),
	MATCH_ROW("~~*", TYPE_TEXT, TYPE_TEXT, ilike),
	MATCH_ROW("!~~*", TYPE_TEXT, TYPE_TEXT, not_ilike),
	MATCH_ROW("~~", TYPE_BPCHAR, TYPE_TEXT, like),
	MATCH_ROW("!~~", TYPE_BPCHAR, TYPE_TEXT, not_like),
	MATCH_ROW("~~*", TYPE_BPCHAR, TYPE_TEXT, ilike),
	MATCH_ROW("!~~*", TYPE_BPCHAR, TYPE_TEXT, not_ilike),
	MATCH_ROW("~~", TYPE_BYTEA, TYPE_BYTEA, like),
	MATCH_ROW("!~~", TYPE_BYTEA, TYPE_BYTEA, not_like),
	{ "like_escape",
	  TYPE_TEXT,
	  { TYPE_TEXT, TYPE_TEXT },
	  FUNCTION_RAISES,
	  .scalar = like_escape },
	{ "like_escape",
	  TYPE_BYTEA,
	  { TYPE_BYTEA, TYPE_BYTEA },
	  FUNCTION_RAISES,
	  .scalar = like_escape },
};

FUNCTION_TABLE(like_functions, "LIKE", rows);
