/* pushdown/text.c: puts pieces of SQL together. */
#include "pushdown/writer.h"

#include <stdio.h>

bool sql_decline(struct sql_writer *w, const char *fmt, ...)
{
	char reason[128];
	va_list args;
	va_start(args, fmt);
	vsnprintf(reason, sizeof(reason), fmt, args);
	va_end(args);
	return error_set(&w->fault, SQLSTATE_FEATURE_NOT_SUPPORTED, "%s", reason);
}

const char *sql_printf(struct sql_writer *w, const char *fmt, ...)
{
	if (!w->request)
		return "";
	va_list args;
	va_start(args, fmt);
	const char *text = arena_vprintf(w->arena, fmt, args);
	va_end(args);
	return text;
}

const char *sql_name(struct sql_writer *w, const char *name)
{
	if (!w->request)
		return "";
	struct buffer quoted = { 0 };
	buffer_put_quoted(&quoted, w->dialect->quote, name, strlen(name));
	return buffer_finish(&quoted, w->arena);
}

const char *sql_truth(const struct sql_writer *w, bool truth)
{
	if (w->dialect->types[TYPE_BOOL].support == SUPPORT_NONE)
		return truth ? "1 = 1" : "1 = 0";
	return truth ? "TRUE" : "FALSE";
}

const char *sql_alias(struct sql_writer *w)
{
	return sql_printf(w, "t%d", ++w->aliases);
}

static const char *type_name(struct arena *arena, struct type type)
{
	if (type.modifier >= 0 || type_is_array(type))
		return type_format(arena, type);
	return type_info(type)->name;
}

const char *sql_join(struct sql_writer *w, const struct string_list *items, const char *between)
{
	if (!w->request)
		return "";
	size_t size = 1;
	LIST_EACH(item, items)
		size += strlen(*item) + strlen(between);
	char *text = arena_alloc(w->arena, size), *end = text;
	*end = '\0';
	for (int i = 0; i < items->count; i++)
		end = stpcpy(stpcpy(end, i ? between : ""), items->items[i]);
	return text;
}

const char *sql_clause(struct sql_writer *w, const char *keyword, const struct string_list *items,
		       const char *between)
{
	return items->count ? sql_printf(w, " %s %s", keyword, sql_join(w, items, between)) : "";
}

/* Values are still marks here, so only names can hold a stray space or parenthesis. */
static bool is_compound(const char *sql, char quote)
{
	int depth = 0;
	bool quoted = false;
	if (*sql == '-')
		return true;
	for (; *sql; sql++) {
		if (*sql == quote)
			quoted = !quoted;
		if (quoted)
			continue;
		depth += (*sql == '(') - (*sql == ')');
		if (*sql == ' ' && !depth)
			return true;
	}
	return false;
}

const char *sql_enclose(struct sql_writer *w, const char *sql)
{
	return is_compound(sql, w->dialect->quote) ? sql_printf(w, "(%s)", sql) : sql;
}

/* Whether the operand at `dollar` is a whole argument of a call. */
static bool is_delimited(const char *template, const char *dollar)
{
	bool opened = dollar > template && dollar[-1] == '(';
	bool follows = dollar > template + 1 && dollar[-2] == ',';
	return (opened || follows) && (dollar[2] == ')' || dollar[2] == ',');
}

const char *sql_expand(struct sql_writer *w, const char *template, struct type result,
		       const char *const *operands, int count)
{
	if (!w->request)
		return "";
	struct buffer out = { 0 };
	for (const char *at = template; *at; at++) {
		if (*at != '$') {
			buffer_putc(&out, *at);
			continue;
		}
		bool delimited = is_delimited(template, at++);
		if (*at == 'T') {
			buffer_puts(&out, type_name(w->arena, result));
		} else if (*at == '*') {
			for (int i = 0; i < count; i++)
				buffer_printf(&out, "%s%s", i ? ", " : "", operands[i]);
		} else {
			const char *operand = operands[*at - '1'];
			buffer_puts(&out, delimited ? operand : sql_enclose(w, operand));
		}
	}
	return buffer_finish(&out, w->arena);
}

const char *sql_apply(struct sql_writer *w, const char *template, const char *operand)
{
	return template ? sql_expand(w, template, type_of(TYPE_NONE), &operand, 1) : operand;
}

const char *sql_infix(struct sql_writer *w, const char *a, const char *symbol, const char *b)
{
	return sql_printf(w, "%s %s %s", sql_enclose(w, a), symbol, sql_enclose(w, b));
}

void sql_add_condition(struct sql_writer *w, struct string_list *list, const char *condition)
{
	for (int i = 0; w->request && i < list->count; i++) {
		if (!strcmp(list->items[i], condition)) {
			list->count--;
			memmove(&list->items[i], &list->items[i + 1],
				(size_t)(list->count - i) * sizeof(*list->items));
			break;
		}
	}
	LIST_PUSH(w->arena, list, condition);
}
