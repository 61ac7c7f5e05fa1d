/* expr/string/identifier.c: quotes names and strings, and takes a qualified name apart. */
#include "expr/string/identifier.h"

#include <pg_query.h>
#include <pg_query/pg_query.pb-c.h>

#include "core/scan.h"
#include "expr/array/array.h"
#include "expr/codec.h"
#include "expr/string/strings.h"

int keyword_category(const char *data, size_t length)
{
	char word[24] = { 0 };
	if (length >= sizeof(word))
		return 0;
	memcpy(word, data, length);
	PgQueryScanResult scanned = pg_query_scan(word);
	PgQuery__ScanResult *result =
		pg_query__scan_result__unpack(NULL, scanned.pbuf.len, (uint8_t *)scanned.pbuf.data);
	int category = result && result->n_tokens ? (int)result->tokens[0]->keyword_kind : 0;
	pg_query__scan_result__free_unpacked(result, NULL);
	pg_query_free_scan_result(scanned);
	return category;
}

void put_identifier(struct buffer *out, const char *data, size_t length)
{
	bool plain = length && !scan_is_digit(*data);
	for (size_t i = 0; plain && i < length; i++)
		plain = (data[i] >= 'a' && data[i] <= 'z') || data[i] == '_' ||
			scan_is_digit(data[i]);
	if (plain && keyword_category(data, length) <= PG_QUERY__KEYWORD_KIND__UNRESERVED_KEYWORD)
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

const char *take_identifier(struct arena *arena, const char **next, bool *quoted)
{
	static const char blanks[] = " \t\n\r\f";
	const char *c = *next + strspn(*next, blanks);
	struct buffer name = { 0 };
	*quoted = *c == '"';
	if (*quoted) {
		for (c++; *c && (*c != '"' || c[1] == '"'); c += *c == '"' ? 2 : 1)
			buffer_putc(&name, *c);
		name.length = *c ? name.length : 0;
		c += *c != 0;
	} else if (starts_name(*c)) {
		for (; starts_name(*c) || scan_is_digit(*c) || *c == '$'; c++)
			buffer_putc(&name, (char)(*c >= 'A' && *c <= 'Z' ? *c | ' ' : *c));
	}
	*next = c + strspn(c, blanks);
	const char *text = buffer_finish(&name, arena);
	return *text ? text : NULL;
}

static bool parse_ident(struct call *call, const struct value *args, struct value *result,
			struct error *err)
{
	const char *whole = text_to_string(call->arena, &args[0].text), *next = whole;
	struct array_builder parts = array_begin(call->arena, type_of(TYPE_TEXT));
	bool quoted;
	for (const char *name; (name = take_identifier(call->arena, &next, &quoted)); next++) {
		array_add(&parts, &(struct value){ .text = text_of(name) });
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
