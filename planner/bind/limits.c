/* planner/bind/limits.c: refuses a statement that would take too long, or too much, to plan. */
#include "planner/bind/binder.h"
#include "planner/parse/tree.h"

#define MAX_REPEATED_NODES 2000000
#define MAX_PARTS 20000
/* As in PostgreSQL.  Keys are compared with each other, which takes quadratic time. */
#define MAX_KEYS 1664
#define MAX_JOINED 1000
#define MAX_PLAN_BYTES ((size_t)512 << 20)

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
