/* expr/json/path_print.c: spells a path expression as PostgreSQL does. */
#include "expr/json/path.h"

static void print_chain(const struct path_node *node, bool bracketed, struct buffer *out);

static void print_value(struct json json, struct buffer *out)
{
	struct error impossible;
	json_print(json, JSON_COMPACT, false, out, &impossible);
}

static void print_between(const char *before, const struct path_node *node, const char *after,
			  struct buffer *out)
{
	buffer_puts(out, before);
	if (node)
		print_chain(node, false, out);
	buffer_puts(out, after);
}

static void print_operand(const struct path_node *operand, const struct path_node *parent,
			  struct buffer *out)
{
	int inner = path_syntax[operand->kind].precedence,
	    outer = path_syntax[parent->kind].precedence;
	print_chain(operand, !outer || (inner && inner <= outer), out);
}

static void print_operator(const struct path_node *node, struct buffer *out)
{
	const char *spelling = path_syntax[node->kind].spelling;
	if (node->kind == PATH_PLUS || node->kind == PATH_MINUS)
		buffer_puts(out, spelling);
	print_operand(node->left, node, out);
	if (node->right) {
		buffer_printf(out, " %s ", spelling);
		print_operand(node->right, node, out);
	}
	if (node->kind != PATH_LIKE_REGEX)
		return;
	buffer_puts(out, " like_regex ");
	print_value(node->value, out);
	if (!*node->flags)
		return;
	buffer_puts(out, " flag \"");
	for (const char *flag = PATH_REGEX_FLAGS; *flag; flag++)
		if (strchr(node->flags, *flag))
			buffer_putc(out, *flag);
	buffer_putc(out, '"');
}

static void print_level(const char *before, uint32_t level, struct buffer *out)
{
	buffer_puts(out, before);
	if (level == PATH_LAST_LEVEL)
		buffer_puts(out, "last");
	else
		buffer_put_int(out, level);
}

static void print_descend(const struct path_node *node, struct buffer *out)
{
	buffer_puts(out, ".**");
	if (!node->first_level && node->last_level == PATH_LAST_LEVEL)
		return;
	print_level("{", node->first_level, out);
	if (node->last_level != node->first_level)
		print_level(" to ", node->last_level, out);
	buffer_putc(out, '}');
}

static void print_subscripts(const struct path_node *node, struct buffer *out)
{
	LIST_EACH(range, &node->ranges) {
		print_between(range == node->ranges.items ? "[" : ",", range->from, "", out);
		if (range->to)
			print_between(" to ", range->to, "", out);
	}
	buffer_putc(out, ']');
}

static void print_node(const struct path_node *node, struct buffer *out)
{
	/* What stands before and after the operand, if there is one. */
	static const char *const frames[PATH_KIND_COUNT][2] = {
		[PATH_NOT] = { "!(", ")" },	     [PATH_IS_UNKNOWN] = { "(", ") is unknown" },
		[PATH_EXISTS] = { "exists (", ")" }, [PATH_FILTER] = { "?(", ")" },
		[PATH_ANY_KEY] = { ".*", "" },	     [PATH_ANY_ELEMENT] = { "[*]", "" },
	};
	enum path_kind kind = node->kind;
	if (frames[kind][0]) {
		print_between(frames[kind][0], node->left, frames[kind][1], out);
	} else if (kind < PATH_LITERAL) {
		print_operator(node, out);
	} else if (kind >= PATH_TYPE) {
		buffer_printf(out, ".%s", path_syntax[kind].spelling);
		print_between("(", node->left, ")", out);
	} else if (kind == PATH_SUBSCRIPTS) {
		print_subscripts(node, out);
	} else if (kind == PATH_DESCEND) {
		print_descend(node, out);
	} else if (node->value.data) {
		buffer_puts(out, kind == PATH_KEY ? "." : kind == PATH_VARIABLE ? "$" : "");
		print_value(node->value, out);
	} else {
		buffer_puts(out, path_syntax[kind].spelling);
	}
}

static void print_chain(const struct path_node *node, bool bracketed, struct buffer *out)
{
	bool is_number = node->kind == PATH_LITERAL && jsonb_kind(node->value) == JSON_NUMBER;
	bracketed &= path_syntax[node->kind].precedence || node->kind == PATH_LIKE_REGEX;
	bracketed |= node->next && (node->kind < PATH_LITERAL || is_number);
	buffer_puts(out, bracketed ? "(" : "");
	print_node(node, out);
	buffer_puts(out, bracketed ? ")" : "");
	while ((node = node->next))
		print_node(node, out);
}

void json_path_print(const struct json_path *path, struct buffer *out)
{
	if (path->strict)
		buffer_puts(out, "strict ");
	print_chain(path->root, true, out);
}
