/* planner/bind/record.c: binds ROW(...), and the choice of a record's fields. */
#include "expr/array/array.h"
#include "planner/bind/binder.h"
#include "planner/facts.h"

struct expr *record_of(struct block *block, const struct field_list *fields)
{
	struct record_shape *shape = ARENA_NEW(block->arena, struct record_shape);
	shape->count = fields->count;
	shape->names = ARENA_ARRAY(block->arena, const char *, fields->count);
	shape->types = ARENA_ARRAY(block->arena, struct type, fields->count);
	struct expr *record =
		resolve_internal(block->arena, "record_make",
				 (struct type){ TYPE_RECORD, -1, shape }, NULL, fields->count);
	for (int i = 0; i < fields->count; i++) {
		const char *name = fields->items[i].name;
		record->args[i] = bind_settle(block, fields->items[i].expr);
		shape->types[i] = record->args[i]->type;
		shape->names[i] = name ? arena_strdup(block->arena, name)
				       : arena_printf(block->arena, "f%d", i + 1);
	}
	return record;
}

bool is_row_constructor(const struct expr *expr)
{
	return expr_calls(expr, "record_make");
}

struct field_list record_fields(struct block *block, struct expr *record)
{
	const struct record_shape *shape = record->type.shape;
	struct field_list fields = { 0 };
	for (int i = 0; i < shape->count; i++) {
		struct expr *args[] = { record, bind_int4(block, i) };
		struct expr *value = is_row_constructor(record)
					     ? record->args[i]
					     : resolve_internal(block->arena, "record_field",
								shape->types[i], args, 2);
		LIST_PUSH(block->arena, &fields, (struct field){ shape->names[i], value });
	}
	return fields;
}

struct expr *open_row(struct block *block, const struct field_list *fields)
{
	struct expr *row = resolve_internal(block->arena, "record_make", type_of(TYPE_RECORD), NULL,
					    fields->count);
	for (int i = 0; i < fields->count; i++)
		row->args[i] = fields->items[i].expr;
	return row;
}

bool is_open_row(const struct expr *expr)
{
	return is_row_constructor(expr) && !expr->type.shape;
}

struct expr *close_row(struct block *block, struct expr *expr)
{
	if (!expr || !is_open_row(expr))
		return expr;
	struct field_list fields = { 0 };
	for (int i = 0; i < expr->arg_count; i++)
		LIST_PUSH(block->arena, &fields, (struct field){ .expr = expr->args[i] });
	return bind_located(block, record_of(block, &fields), expr->location);
}

bool bind_items(struct block *block, struct nodes items, struct field_list *out)
{
	for (int i = 0; i < items.count; i++) {
		bool is_star;
		if (!bind_star(block, items.items[i], out, &is_star))
			return false;
		if (is_star)
			continue;
		struct field field = { .expr = bind_expr(block, items.items[i]) };
		if (!field.expr)
			return false;
		LIST_PUSH(block->arena, out, field);
	}
	return true;
}

struct expr *bind_operand(struct block *block, const PgQuery__Node *node)
{
	if (!NODE_IS(node, ROW_EXPR))
		return bind_expr(block, node);
	const PgQuery__RowExpr *syntax = node->row_expr;
	struct field_list fields = { 0 };
	if (!bind_items(block, NODES(syntax, args), &fields))
		return NULL;
	if (fields.count > RECORD_MAX_FIELDS)
		return bind_fail(block, SQLSTATE_TOO_MANY_COLUMNS, syntax->location,
				 "ROW expressions can have at most %d entries", RECORD_MAX_FIELDS);
	return bind_located(block, open_row(block, &fields), syntax->location);
}

struct expr *bind_row(struct block *block, const PgQuery__Node *node)
{
	return close_row(block, bind_operand(block, node));
}

static struct expr *choose_field(struct block *block, struct expr *record, const char *name)
{
	if (record->type.id != TYPE_RECORD)
		return bind_fail(
			block, SQLSTATE_WRONG_OBJECT_TYPE, record->location,
			"column notation .%s applied to type %s, which is not a composite type",
			name, bind_type_label(block, record->type));
	struct name_match match = { .wanted = { name } };
	for (int i = 0; record->type.shape && i < record->type.shape->count; i++)
		name_match_offer(&match, record->type.shape->names[i], i);
	if (!match.count)
		return bind_fail(block, SQLSTATE_UNDEFINED_COLUMN, record->location,
				 "could not identify column \"%s\" in record data type", name);
	return record_fields(block, record).items[match.found].expr;
}

/* Applies the first `count` steps. */
static struct expr *follow(struct block *block, const PgQuery__AIndirection *syntax, int count)
{
	PgQuery__Node *const *steps = syntax->indirection;
	struct expr *expr = bind_settle(block, bind_expr(block, syntax->arg));
	for (int i = 0; expr && i < count;) {
		int subscripts = 0;
		while (i + subscripts < count && NODE_IS(steps[i + subscripts], A_INDICES))
			subscripts++;
		if (subscripts)
			expr = bind_subscripts(block, expr,
					       (struct nodes){ steps + i, subscripts });
		else if (NODE_IS(steps[i], STRING))
			expr = choose_field(block, expr, steps[i]->string->sval);
		else
			return bind_fail(block, SQLSTATE_FEATURE_NOT_SUPPORTED, expr->location,
					 "row expansion via \"*\" is not supported here");
		i += MAX(subscripts, 1);
	}
	return expr;
}

struct expr *bind_indirection(struct block *block, const PgQuery__Node *node)
{
	return follow(block, node->a_indirection, (int)node->a_indirection->n_indirection);
}

static bool expand_record(struct block *block, const PgQuery__AIndirection *syntax,
			  struct field_list *out)
{
	struct expr *record = follow(block, syntax, (int)syntax->n_indirection - 1);
	if (!record)
		return false;
	if (record->type.id != TYPE_RECORD || !record->type.shape)
		return error_at(block->err, SQLSTATE_WRONG_OBJECT_TYPE, record->location,
				"type %s is not composite", bind_type_label(block, record->type));
	struct field_list fields = record_fields(block, record);
	LIST_APPEND(block->arena, out, &fields);
	return bind_repeat(block, record, fields.count);
}

static bool ends_in_star(struct nodes parts)
{
	return NODE_IS(parts.items[parts.count - 1], A_STAR);
}

bool bind_star(struct block *block, const PgQuery__Node *node, struct field_list *out,
	       bool *is_star)
{
	*is_star = true;
	if (NODE_IS(node, COLUMN_REF) && ends_in_star(NODES(node->column_ref, fields)))
		return scope_expand_star(block, node->column_ref, out);
	if (NODE_IS(node, A_INDIRECTION) && ends_in_star(NODES(node->a_indirection, indirection)))
		return expand_record(block, node->a_indirection, out);
	*is_star = false;
	return true;
}
