/* pushdown/literal.c: constants and parameters, from their marks to the finished statement. */
#include "pushdown/writer.h"

#include <ctype.h>
#include <stdlib.h>

#include "expr/codec.h"
#include "expr/string/strings.h"

/* Opens and closes a piece's number.  It is no part of UTF-8, so of no name. */
#define MARK '\xff'
/* A statement with more is not worth preparing. */
#define MAX_REUSED_PARAMS 1000
#define BYTES_OF_SMALL_VALUE 24

const char *sql_piece(struct sql_writer *w, struct piece piece)
{
	if (!w->request)
		return "";
	LIST_PUSH(w->arena, &w->pieces, piece);
	return sql_printf(w, "%c%d%c", MARK, w->pieces.count - 1, MARK);
}

static const struct value *constant_value(const struct sql_writer *w, const struct expr *constant)
{
	if (constant->kind == EXPR_CONST)
		return &constant->value;
	if (!w->request || !w->request->env || !w->request->env->params)
		return NULL;
	return &w->request->env->params[constant->param];
}

static bool wants_param(const struct sql_writer *w, const struct expr *constant, bool bare)
{
	return constant->kind == EXPR_PARAM && !w->explaining && w->request->is_short &&
	       w->dialect->placeholder && w->params < MAX_REUSED_PARAMS &&
	       (bare || w->dialect->strictly_typed);
}

const char *sql_constant(struct sql_writer *w, const struct expr *constant, struct type type,
			 bool bare)
{
	const struct value *value = constant_value(w, constant);
	bool has_literal = w->dialect->types[type.id].literal;
	w->size += BYTES_OF_SMALL_VALUE;
	if (value && !value->null && type_layout(type) == LAYOUT_TEXT)
		w->size += 2 * (size_t)value->text.length;
	if (!w->request) {
		w->params += !has_literal;
		return "";
	}
	if (!value)
		return sql_printf(w, "$%d", constant->param + 1);
	struct piece piece = { bare ? PIECE_BARE_LITERAL : PIECE_LITERAL, .type = type,
			       .value = *value };
	if (wants_param(w, constant, bare) || (!has_literal && !w->explaining)) {
		piece.kind = PIECE_PARAM;
		w->params++;
	} else if (constant->kind == EXPR_PARAM && (bare || w->dialect->strictly_typed)) {
		w->reusable = false;
	}
	return sql_piece(w, piece);
}

/* A real is printed as the double of the same value, which any source reads exactly. */
static void print_value(struct sql_writer *w, struct buffer *out, struct type type,
			const struct value *value)
{
	static const struct expr_env defaults;
	if (type_is_integer(type)) {
		buffer_put_int(out, value->integer);
		return;
	}
	if (type.id == TYPE_FLOAT4)
		type = type_of(TYPE_FLOAT8);
	else if (type.id == TYPE_TIMESTAMPTZ)
		type = type_of(TYPE_TIMESTAMP);
	struct codec_context context = { type, &defaults, w->arena };
	codec_of(type)->print(&context, value, out);
}

static void put_string(struct sql_writer *w, struct buffer *out, struct type type,
		       const struct value *value)
{
	if (type_is_text(type)) {
		w->dialect->text.put_string(out, text_data(&value->text), value->text.length);
		return;
	}
	struct buffer printed = { 0 };
	print_value(w, &printed, type, value);
	w->dialect->text.put_string(out, buffer_string(&printed), printed.length);
	buffer_release(&printed);
}

/* Outside PostgreSQL, only its spelling tells a float or a whole decimal from an integer. */
static const char *number_suffix(const struct sql_writer *w, struct type type, const char *number)
{
	if (w->dialect->strictly_typed)
		return "";
	if (type_is_float(type))
		return strchr(number, 'e') ? "" : "e0";
	return type.id == TYPE_NUMERIC && !strchr(number, '.') ? "." : "";
}

static void put_number(struct sql_writer *w, struct buffer *out, struct type type,
		       const struct value *value, bool bare)
{
	if (type.id == TYPE_BOOL) {
		buffer_puts(out, value->boolean ? "TRUE" : "FALSE");
		return;
	}
	if (type_is_integer(type) && (bare || value->integer >= 0)) {
		buffer_put_int(out, value->integer);
		return;
	}
	struct buffer printed = { 0 };
	print_value(w, &printed, type, value);
	const char *number = buffer_string(&printed);
	bool negative = *number == '-';
	if (!isdigit((unsigned char)number[negative]))
		buffer_printf(out, "'%s'", number);
	else if (negative && !bare)
		buffer_printf(out, "(%s%s)", number, number_suffix(w, type, number));
	else
		buffer_printf(out, "%s%s", number, number_suffix(w, type, number));
	buffer_release(&printed);
}

bool sql_is_ascii(const struct value *text)
{
	return span_is_ascii((struct span){ text_data(&text->text), text->text.length });
}

void sql_put_standard_string(struct buffer *out, const char *data, size_t length)
{
	buffer_put_quoted(out, '\'', data, length);
}

void sql_put_hex(struct buffer *out, const char *data, size_t length)
{
	for (size_t i = 0; i < length; i++) {
		buffer_putc(out, "0123456789abcdef"[(uint8_t)data[i] >> 4]);
		buffer_putc(out, "0123456789abcdef"[data[i] & 15]);
	}
}

void sql_put_literal(struct sql_writer *w, struct buffer *out, struct type type,
		     const struct value *value, bool bare)
{
	const struct dialect_type *row = &w->dialect->types[type.id];
	const char *template = bare && row->bare ? row->bare : row->literal;
	if (value->null)
		template = w->dialect->strictly_typed ? "NULL::$T" : "NULL";
	for (const char *at = template ? template : "$v"; *at; at++) {
		if (*at != '$')
			buffer_putc(out, *at);
		else if (*++at == 'v')
			put_number(w, out, type, value, bare);
		else if (*at == 'q')
			put_string(w, out, type, value);
		else if (*at == 'x')
			sql_put_hex(out, text_data(&value->text), value->text.length);
		else
			buffer_puts(out, type_info(type)->name);
	}
}

static void put_element(struct sql_writer *w, struct buffer *out, struct buffer *scratch,
			struct type type, const struct value *value)
{
	if (value->null) {
		buffer_puts(out, "NULL");
		return;
	}
	if (type_layout(type) != LAYOUT_TEXT && type.id != TYPE_INTERVAL) {
		print_value(w, out, type, value);
		return;
	}
	scratch->length = 0;
	print_value(w, scratch, type, value);
	buffer_putc(out, '"');
	for (size_t i = 0; i < scratch->length; i++) {
		if (scratch->data[i] == '"' || scratch->data[i] == '\\')
			buffer_putc(out, '\\');
		buffer_putc(out, scratch->data[i]);
	}
	buffer_putc(out, '"');
}

const char *sql_array(struct sql_writer *w, struct type type, const struct vector *values,
		      size_t count, bool as_param)
{
	struct buffer text = { 0 }, scratch = { 0 };
	type = type_of(type.id);
	buffer_putc(&text, '{');
	for (size_t row = 0; row < count; row++) {
		struct value value = vector_get(values, row);
		if (row)
			buffer_putc(&text, ',');
		put_element(w, &text, &scratch, type, &value);
	}
	buffer_putc(&text, '}');
	buffer_release(&scratch);
	w->size += text.failed ? BUFFER_LIMIT : text.length;
	struct piece piece = { as_param && !w->explaining ? PIECE_PARAM : PIECE_TEXT,
			       .type = type_array(type) };
	if (piece.kind == PIECE_TEXT) {
		w->dialect->text.put_string(&scratch, text.data, text.length);
		buffer_printf(&scratch, "::%s[]", type_info(type)->name);
		buffer_release(&text);
		text = scratch;
		w->reusable = false;
	}
	piece.text = buffer_finish(&text, w->arena);
	return sql_piece(w, piece);
}

static void add_param(struct sql_writer *w, struct piece *piece, struct sql_statement *out)
{
	struct sql_param param = { piece->type, piece->value, piece->text };
	if (!param.text && !param.value.null) {
		struct buffer printed = { 0 };
		print_value(w, &printed, param.type, &param.value);
		param.text = buffer_finish(&printed, w->arena);
	}
	LIST_PUSH(w->arena, &out->params, param);
	piece->number = out->params.count;
}

static void put_param(struct sql_writer *w, struct buffer *text, struct piece *piece,
		      struct sql_statement *out)
{
	const char *placeholder = w->dialect->placeholder;
	bool numbered = w->dialect->numbered_params;
	if (!piece->number || !numbered)
		add_param(w, piece, out);
	buffer_puts(text, placeholder);
	if (numbered)
		buffer_put_int(text, piece->number);
	if (w->dialect->strictly_typed)
		buffer_printf(text, "::%s%s", type_info(piece->type)->name,
			      type_is_array(piece->type) ? "[]" : "");
}

bool sql_finish(struct sql_writer *w, const char *text, struct sql_statement *out,
		struct error *err)
{
	struct buffer whole = { 0 };
	out->reusable = w->reusable;
	out->key_uses = w->key_uses;
	for (const char *mark; (mark = strchr(text, MARK));) {
		char *end;
		struct piece *piece = &w->pieces.items[strtol(mark + 1, &end, 10)];
		buffer_append(&whole, text, (size_t)(mark - text));
		text = end + 1;
		if (piece->kind == PIECE_TEXT)
			buffer_puts(&whole, piece->text);
		else if (piece->kind == PIECE_PARAM)
			put_param(w, &whole, piece, out);
		else
			sql_put_literal(w, &whole, piece->type, &piece->value,
					piece->kind == PIECE_BARE_LITERAL);
	}
	buffer_puts(&whole, text);
	bool ok = buffer_check(&whole, err);
	out->length = whole.length;
	out->text = buffer_finish(&whole, w->arena);
	return ok;
}
