/* expr/array/parse.c: reads the text form of an array, such as [0:1]={a,"b c"}. */
#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "expr/array/internal.h"

struct parser {
	struct codec_context element;
	const char *text; /* all of it, with a terminator */
	const char *next;
	char *room; /* for one element without its quotes and escapes */
	struct array_builder builder;
	/* A length is -1 until a list at that depth ends; `dimensions` is 0 until an element. */
	struct array_bounds bounds;
};

static bool malformed(const struct parser *parser, struct error *err)
{
	return error_set(err, SQLSTATE_INVALID_TEXT_REPRESENTATION,
			 "malformed array literal: \"%.*s\"",
			 (int)utf8_skip(parser->text, strlen(parser->text), 100), parser->text);
}

/* Skips spaces, and then the character if it is there. */
static bool take(struct parser *parser, char wanted)
{
	while (isspace((unsigned char)*parser->next))
		parser->next++;
	bool found = *parser->next == wanted;
	parser->next += found;
	return found;
}

/* Copies an element into `room`; false if it is malformed. */
static bool scan_element(struct parser *parser, size_t *length, bool *is_null)
{
	bool quoted = take(parser, '"'), escaped = false;
	const char *c = parser->next;
	size_t used = 0;
	for (*length = 0; quoted ? *c != '"' : *c != ',' && *c != '}'; c++) {
		bool literal = *c == '\\';
		c += literal;
		if (!*c || (!quoted && !literal && (*c == '{' || *c == '"')))
			return false;
		parser->room[used++] = *c;
		escaped |= literal;
		if (quoted || literal || !isspace((unsigned char)*c))
			*length = used;
	}
	parser->next = c + quoted;
	*is_null = !quoted && !escaped && *length == 4 && !strncasecmp(parser->room, "null", 4);
	return quoted || *length;
}

static bool parse_element(struct parser *parser, int depth, struct error *err)
{
	struct value value = { 0 };
	size_t length;
	if (!parser->bounds.dimensions)
		parser->bounds.dimensions = depth;
	if (parser->bounds.dimensions != depth || !scan_element(parser, &length, &value.null))
		return malformed(parser, err);
	const struct codec *codec = codec_of(parser->element.type);
	if (!value.null && !codec->parse(&parser->element, parser->room, length, &value, err))
		return false;
	array_add(&parser->builder, &value);
	return true;
}

/* Reads what follows an opening brace; the outermost is at depth 1. */
static bool parse_list(struct parser *parser, int depth, struct error *err)
{
	if (!array_check_dimensions(depth, err))
		return false;
	int length = 0, lists = 0;
	if (depth > 1 || !take(parser, '}')) {
		do {
			bool nested = take(parser, '{');
			if (nested ? !parse_list(parser, depth + 1, err)
				   : !parse_element(parser, depth, err))
				return false;
			lists += nested;
			length++;
		} while (take(parser, ','));
		if (!take(parser, '}') || (lists && lists != length))
			return malformed(parser, err);
	}
	struct array_axis *axis = &parser->bounds.axes[depth - 1];
	if (axis->length >= 0 && axis->length != length)
		return malformed(parser, err);
	axis->length = length;
	return true;
}

static bool scan_bound(struct parser *parser, int64_t *bound)
{
	char *end;
	*bound = strtoll(parser->next, &end, 10);
	bool found = end != parser->next && *bound == (int32_t)*bound;
	parser->next = end;
	return found;
}

/* [lower:upper] or [upper] for each dimension, then an equals sign; or nothing. */
static bool parse_bounds(struct parser *parser, struct array_bounds *bounds, struct error *err)
{
	while (take(parser, '[')) {
		int64_t lower = 1, upper;
		if (!array_check_dimensions(bounds->dimensions + 1, err))
			return false;
		bool valid = scan_bound(parser, &upper);
		if (valid && take(parser, ':')) {
			lower = upper;
			valid = scan_bound(parser, &upper);
		}
		if (!valid || !take(parser, ']'))
			return malformed(parser, err);
		if (upper < lower)
			return error_set(err, SQLSTATE_ARRAY_SUBSCRIPT_ERROR,
					 "upper bound cannot be less than lower bound");
		bounds->axes[bounds->dimensions++] =
			(struct array_axis){ (int32_t)MIN(upper - lower + 1, INT32_MAX),
					     (int32_t)lower };
	}
	return !bounds->dimensions || take(parser, '=') || malformed(parser, err);
}

bool parse_array(const struct codec_context *context, const char *data, size_t length,
		 struct value *out, struct error *err)
{
	struct parser parser = { *context, arena_strndup(context->arena, data, length) };
	parser.element.type = array_element_type(context->type);
	parser.next = parser.text;
	parser.room = arena_alloc(context->arena, length);
	parser.builder = array_begin(context->arena, parser.element.type);
	struct array_bounds stated = { 0 };
	if (!parse_bounds(&parser, &stated, err))
		return false;
	for (int i = 0; i < ARRAY_MAX_DIMENSIONS; i++)
		parser.bounds.axes[i] =
			(struct array_axis){ -1, i < stated.dimensions ? stated.axes[i].lower : 1 };

	if (!take(&parser, '{'))
		return malformed(&parser, err);
	if (!parse_list(&parser, 1, err))
		return false;
	if (!take(&parser, '\0') ||
	    (stated.dimensions && !array_bounds_equal(&stated, &parser.bounds)))
		return malformed(&parser, err);
	*out = (struct value){ 0 };
	return array_finish(&parser.builder, &parser.bounds, &out->text, err);
}
