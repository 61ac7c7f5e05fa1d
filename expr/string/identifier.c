/* expr/string/identifier.c: quotes names and strings, and takes a qualified name apart. */
#include "expr/string/identifier.h"

#include <pg_query.h>
#include <pg_query/pg_query.pb-c.h>

#include "core/scan.h"
#include "expr/array/array.h"
#include "expr/codec.h"
#include "expr/string/strings.h"

/* True for a keyword that is reserved anywhere in the grammar. */
static bool is_reserved(const char *data, size_t length)
{
	char word[24] = { 0 };
	if (length >= sizeof(word))
		return false;
	memcpy(word, data, length);
	PgQueryScanResult scanned = pg_query_scan(word);
	PgQuery__ScanResult *result =
		pg_query__scan_result__unpack(NULL, scanned.pbuf.len, (uint8_t *)scanned.pbuf.data);
	bool reserved =
		!result || !result->n_tokens ||
		result->tokens[0]->keyword_kind > PG_QUERY__KEYWORD_KIND__UNRESERVED_KEYWORD;
	pg_query__scan_result__free_unpacked(result, NULL);
	pg_query_free_scan_result(scanned);
	return reserved;
}

void put_identifier(struct buffer *out, const char *data, size_t length)
{
	bool plain = length && !scan_is_digit(*data);
	for (size_t i = 0; plain && i < length; i++)
		plain = (data[i] >= 'a' && data[i] <= 'z') || data[i] == '_' ||
			scan_is_digit(data[i]);
	if (plain && !is_reserved(data, length))
		buffer_append(out, data, length);
	else
		buffer_put_quoted(out, '"', data, length);
}

void put_literal(struct buffer *out, const char *data, size_t length)
{
	buffer_puts(out, memchr(data, '\\', length) ? "E'" : "'");
	for (size_t i = 0; i < length; i++) {
		if (data[i] == '\'' || data[i] == '\\')
			buffer_putc(out, data[i]);
		buffer_putc(out, data[i]);
	}
	buffer_putc(out, '\'');
}

static bool quote_ident(struct call *call, const struct value *args, struct value *result,
			struct error *err)
{
	struct buffer out = { 0 };
	put_identifier(&out, text_data(&args[0].text), args[0].text.length);
	return text_from_buffer(call, &out, &result->text, err);
}

static bool quote_value(struct call *call, struct error *err)
{
	struct vector forms = call->args[0];
	if (!text_cast_vector(call, &forms, err))
		return false;
	struct text *out = call->result.values;
	for (size_t i = 0; i < call->count; i++) {
		const struct text *form = (const struct text *)forms.values + i;
		struct buffer quoted = { 0 };
		if (vector_is_null(&call->args[0], i))
			buffer_puts(&quoted, "NULL");
		else
			put_literal(&quoted, text_data(form), form->length);
		if (!text_from_buffer(call, &quoted, &out[i], err))
			return false;
	}
	return true;
}

static bool starts_name(char c)
{
	return c == '_' || (c & 0x80) || ((c | ' ') >= 'a' && (c | ' ') <= 'z');
}

/* Copies the name at `next` without its quotes, or else in lower case.  False if there is none. */
static bool take_name(const char **next, char *room, struct span *name)
{
	const char *c = *next;
	char *out = room;
	if (*c == '"') {
		for (c++; *c != '"' || *++c == '"'; c++) {
			if (!*c)
				return false;
			*out++ = *c;
		}
	} else if (starts_name(*c)) {
		for (; starts_name(*c) || scan_is_digit(*c) || *c == '$'; c++)
			*out++ = (char)(*c >= 'A' && *c <= 'Z' ? *c | ' ' : *c);
	}
	*next = c;
	*name = span_between(room, out);
	return name->length;
}

static bool parse_ident(struct call *call, const struct value *args, struct value *result,
			struct error *err)
{
	static const char blanks[] = " \t\n\r\f";
	const char *whole = text_to_string(call->arena, &args[0].text), *next = whole;
	char *room = arena_alloc(call->arena, args[0].text.length);
	struct array_builder parts = array_begin(call->arena, type_of(TYPE_TEXT));
	for (struct span name;; next++) {
		next += strspn(next, blanks);
		if (!take_name(&next, room, &name))
			break;
		array_add(&parts, &(struct value){ .text = span_text(name) });
		next += strspn(next, blanks);
		if (*next == '.')
			continue;
		if (*next && (call->arg_count < 2 || args[1].boolean))
			break;
		return array_finish(&parts, NULL, &result->text, err);
	}
	return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
			 "string is not a valid identifier: \"%s\"", whole);
}

#define TEXT TYPE_TEXT

static const struct function rows[] = {
	{ "quote_ident", TEXT, { TEXT }, 0, .scalar = quote_ident },
	{ "quote_literal", TEXT, { TEXT }, 0, quote_value },
	{ "quote_literal", TEXT, { TYPE_ANYELEMENT }, FUNCTION_STABLE, quote_value },
	{ "quote_nullable", TEXT, { TEXT }, FUNCTION_SEES_NULLS, quote_value },
	{ "quote_nullable",
	  TEXT,
	  { TYPE_ANYELEMENT },
	  FUNCTION_SEES_NULLS | FUNCTION_STABLE,
	  quote_value },
	{ "parse_ident", TEXT | TYPE_ARRAY, { TEXT }, FUNCTION_RAISES, .scalar = parse_ident },
	{ "parse_ident",
	  TEXT | TYPE_ARRAY,
	  { TEXT, TYPE_BOOL },
	  FUNCTION_RAISES,
	  .scalar = parse_ident },
};

FUNCTION_TABLE(quote_functions, "Quoting", rows);
