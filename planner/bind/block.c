/* planner/bind/block.c: the levels of a query, and what each clause of one may hold. */
#include "planner/bind/binder.h"
#include "planner/parse/tree.h"
#include "planner/token.h"

struct block block_inside(struct block *outer)
{
	return (struct block){ outer->binder,	outer->builder, outer->arena,
			       outer->resolver, outer->err,	outer->statement,
			       outer->names,	outer->view,	.outer = outer };
}

void *bind_fail(struct block *block, const char *sqlstate, int location, const char *fmt, ...)
{
	va_list args;
	va_start(args, fmt);
	error_at(block->err, sqlstate, location, "%s", arena_vprintf(block->arena, fmt, args));
	va_end(args);
	return NULL;
}

const struct column *bind_new_column(struct block *block, struct type type, const char *name)
{
	return column_new(block->builder, type, arena_strdup(block->arena, name));
}

const char *bind_type_label(struct block *block, struct type type)
{
	return type_format(block->arena, type_of(type.id));
}

struct identifier bind_identifier(const struct statement *statement, const char *text, int location,
				  int part)
{
	struct token token = { .start = location };
	for (int i = 0; location >= 0 && i <= 2 * part; i++)
		token = token_next(statement->text, statement->start + statement->length,
				   token.start + token.length);
	return (struct identifier){ text, token.kind == TOKEN_QUOTED_NAME };
}

static void pin_location(int32_t *location, void *context)
{
	const struct block *block = context;
	LIST_PUSH(block->arena, &block->binder->out->pinned, *location);
}

void bind_pin(struct block *block, const PgQuery__Node *node)
{
	tree_each_location(&node->base, pin_location, block);
}

#define ANY_CONSTRUCT (CONSTRUCT_AGGREGATE | CONSTRUCT_WINDOW | CONSTRUCT_SET)

static const struct {
	const char *name;
	unsigned admits;
} clauses[] = {
	[CLAUSE_SELECT] = { "SELECT", ANY_CONSTRUCT },
	[CLAUSE_FROM] = { "FROM clause of their own query level" },
	[CLAUSE_FROM_FUNCTION] = { "functions in FROM" },
	[CLAUSE_ON] = { "JOIN conditions" },
	[CLAUSE_UPDATE] = { "UPDATE" },
	[CLAUSE_WHERE] = { "WHERE" },
	[CLAUSE_GROUP_BY] = { "GROUP BY", CONSTRUCT_SET },
	[CLAUSE_HAVING] = { "HAVING", CONSTRUCT_AGGREGATE },
	[CLAUSE_FILTER] = { "FILTER" },
	[CLAUSE_WINDOW] = { "window definitions", CONSTRUCT_AGGREGATE },
	[CLAUSE_ORDER_BY] = { "ORDER BY", ANY_CONSTRUCT },
	[CLAUSE_LIMIT] = { "LIMIT" },
	[CLAUSE_OFFSET] = { "OFFSET" },
	[CLAUSE_VALUES] = { "VALUES" },
	[CLAUSE_CONSTANT] = { "EXECUTE parameters" },
};

const char *clause_name(enum clause clause)
{
	return clauses[clause].name;
}

static bool admits(struct block *block, enum clause clause, enum construct construct,
		   const char *what, int location)
{
	static const char *const sqlstates[] = {
		[CONSTRUCT_AGGREGATE] = SQLSTATE_GROUPING_ERROR,
		[CONSTRUCT_WINDOW] = SQLSTATE_WINDOWING_ERROR,
		[CONSTRUCT_SET] = SQLSTATE_FEATURE_NOT_SUPPORTED,
	};
	return clauses[clause].admits & construct ||
	       error_at(block->err, sqlstates[construct], location, "%s are not allowed in %s",
			what, clauses[clause].name);
}

bool clause_admits(struct block *block, enum construct construct, const char *what, int location)
{
	return admits(block, block->clause, construct, what, location);
}

static bool gives_any(struct plan *node, const struct column_set *columns)
{
	LIST_EACH(call, plan_calls(node))
		LIST_EACH(result, &call->results)
			if (column_set_has(columns, *result))
				return true;
	return false;
}

bool block_finds(struct block *block, struct expr *expr, enum construct construct)
{
	struct plan_list nodes = { &block->aggregate, block->aggregate != NULL };
	if (construct != CONSTRUCT_AGGREGATE)
		nodes = construct == CONSTRUCT_WINDOW ? block->windows : block->expansions;
	if (!nodes.count)
		return false;
	struct column_set read = { 0 };
	columns_read(block, expr, &read);
	if (column_set_within(&read, &block->own_columns))
		return false;
	LIST_EACH(node, &nodes)
		if (gives_any(*node, &read))
			return true;
	LIST_EACH(call, &block->groupings)
		if (construct == CONSTRUCT_AGGREGATE && column_set_has(&read, call->result))
			return true;
	return false;
}

bool clause_check(struct block *block, enum clause clause, struct expr *expr, int location)
{
	return (!block_finds(block, expr, CONSTRUCT_AGGREGATE) ||
		admits(block, clause, CONSTRUCT_AGGREGATE, "aggregate functions", location)) &&
	       (!block_finds(block, expr, CONSTRUCT_WINDOW) ||
		admits(block, clause, CONSTRUCT_WINDOW, "window functions", location));
}

struct plan *project_fields(struct block *block, struct plan *input, struct field_list *fields)
{
	struct plan *project = plan_new(block->builder, PLAN_PROJECT, NULL, NULL);
	LIST_EACH(field, fields) {
		const struct column *column =
			bind_new_column(block, field->expr->type, field->name);
		collation_inherit(block, column, field->expr);
		LIST_PUSH(block->arena, &project->columns, column);
		LIST_PUSH(block->arena, &project->project, field->expr);
	}
	*fields = fields_over(block, fields, &project->columns);
	return attach_node(block, input, project);
}

struct field_list fields_over(struct block *block, const struct field_list *like,
			      const struct column_list *columns)
{
	struct field_list fields = *like;
	LIST_DETACH(block->arena, &fields);
	for (int i = 0; i < fields.count; i++) {
		fields.items[i].expr = expr_column(block->arena, columns->items[i]);
		fields.items[i].expr->location = like->items[i].expr->location;
		fields.items[i].node = NULL;
	}
	return fields;
}
