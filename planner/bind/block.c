/* planner/bind/block.c: the levels of a query, and what each clause of one may hold. */
#include "planner/bind/binder.h"
#include "planner/parse/tree.h"
#include "planner/token.h"

#define MAX_REPEATED_NODES 2000000
#define MAX_PARTS 20000
/* As in PostgreSQL.  Keys are compared with each other, which takes quadratic time. */
#define MAX_KEYS 1664
#define MAX_JOINED 1000
#define MAX_PLAN_BYTES ((size_t)512 << 20)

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

static bool check_parts(size_t count, struct error *err)
{
	return count <= MAX_PARTS ||
	       error_set(err, SQLSTATE_STATEMENT_TOO_COMPLEX,
			 "a statement can have at most %d tables, subqueries, aggregates and keys",
			 MAX_PARTS);
}

static bool is_aggregate_or_window(const PgQuery__FuncCall *call)
{
	size_t count;
	const struct function *const *overloads =
		function_overloads(nodes_last_name(NODES(call, funcname)), &count);
	return call->over || (count && overloads[0]->aggregate);
}

struct written {
	size_t parts;
	size_t keys; /* the most in one list */
};

static void add_written_parts(const ProtobufCMessage *message, void *context)
{
	struct written *written = context;
	size_t keys = 0;
	if (message->descriptor == &pg_query__select_stmt__descriptor) {
		const PgQuery__SelectStmt *select = (const void *)message;
		written->parts += 1 + select->n_group_clause + select->n_sort_clause;
		keys = MAX(select->n_group_clause, select->n_sort_clause);
		keys = MAX(keys, select->n_distinct_clause);
	} else if (message->descriptor == &pg_query__window_def__descriptor) {
		const PgQuery__WindowDef *window = (const void *)message;
		keys = MAX(window->n_partition_clause, window->n_order_clause);
	} else if (message->descriptor == &pg_query__func_call__descriptor) {
		written->parts += is_aggregate_or_window((const void *)message);
		keys = ((const PgQuery__FuncCall *)message)->n_agg_order;
	} else {
		written->parts += message->descriptor == &pg_query__common_table_expr__descriptor;
	}
	written->keys = MAX(written->keys, keys);
}

bool bind_foresee_parts(struct block *top, const PgQuery__Node *query)
{
	struct written written = { 0 };
	if (top->statement->length > MAX_KEYS)
		tree_each_message(&query->base, add_written_parts, &written);
	return check_parts(written.parts, top->err) &&
	       (written.keys <= MAX_KEYS ||
		error_set(top->err, SQLSTATE_TOO_MANY_COLUMNS,
			  "rows can be sorted or grouped by at most %d keys", MAX_KEYS));
}

bool bind_count_part(struct block *block)
{
	if (block->arena->size > MAX_PLAN_BYTES)
		return error_set(block->err, SQLSTATE_STATEMENT_TOO_COMPLEX,
				 "the statement's plan is larger than %zu MiB",
				 MAX_PLAN_BYTES >> 20);
	return check_parts((size_t)++block->binder->part_count, block->err);
}

bool bind_count_join(struct block *block)
{
	return ++block->join_count <= MAX_JOINED ||
	       error_set(block->err, SQLSTATE_STATEMENT_TOO_COMPLEX,
			 "one SELECT can join at most %d tables and subqueries", MAX_JOINED);
}

static long count_nodes(const struct expr *expr)
{
	long count = 1;
	for (int i = 0; i < expr->arg_count; i++)
		count += count_nodes(expr->args[i]);
	return count;
}

bool bind_repeat(struct block *block, const struct expr *expr, int times)
{
	block->binder->repeated_nodes += (count_nodes(expr) - 1) * times;
	if (block->binder->repeated_nodes <= MAX_REPEATED_NODES)
		return true;
	error_at(block->err, SQLSTATE_STATEMENT_TOO_COMPLEX, expr->location,
		 "expression is too complex");
	return error_hint(block->err, "Compute its inner parts in a subquery.");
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
