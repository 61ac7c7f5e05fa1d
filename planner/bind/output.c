/* planner/bind/output.c: binds ORDER BY, DISTINCT and LIMIT. */
#include "planner/bind/binder.h"
#include "planner/parse/tree.h"

static bool find_by_name(struct block *block, const struct output *output,
			 const PgQuery__ColumnRef *ref, const char *clause, int *position)
{
	struct identifier name =
		bind_identifier(block->statement, ref->fields[0]->string->sval, ref->location, 0);
	if (block->clause == CLAUSE_GROUP_BY && scope_has_column(block, name))
		return true;
	struct name_match best = { .wanted = name };
	for (int i = 0; i < output->shown; i++)
		field_match_offer(&best, &output->fields.items[i], i);
	for (int i = 0; i < output->shown; i++) {
		const struct field *field = &output->fields.items[i];
		struct name_match match = { .wanted = name };
		field_match_offer(&match, field, i);
		if (!match.count || match.exact != best.exact)
			continue;
		if (*position < 0)
			*position = i;
		else if (!expr_equal(output->fields.items[*position].expr, field->expr))
			return error_at(block->err, SQLSTATE_AMBIGUOUS_COLUMN, ref->location,
					"%s \"%s\" is ambiguous", clause, name.text);
	}
	return true;
}

static bool find_by_number(struct block *block, const struct output *output,
			   const PgQuery__Node *node, const char *clause, int *position)
{
	int number;
	if (!node_is_integer(node, &number))
		return error_at(block->err, SQLSTATE_SYNTAX_ERROR, node->a_const->location,
				"non-integer constant in %s", clause);
	*position = number - 1;
	return (number >= 1 && number <= output->shown) ||
	       error_at(block->err, SQLSTATE_INVALID_COLUMN_REFERENCE, node->a_const->location,
			"%s position %d is not in select list", clause, number);
}

/* Two subqueries are never equal once bound, so those are compared as they were written. */
static int find_by_syntax(struct block *block, const struct output *output,
			  const PgQuery__Node *node)
{
	for (int i = 0; i < output->fields.count; i++) {
		const struct field *field = &output->fields.items[i];
		if (field->node && expr_contains(field->expr, EXPR_SUBQUERY) &&
		    tree_equal(&field->node->base, &node->base)) {
			bind_pin(block, field->node);
			return i;
		}
	}
	return -1;
}

bool output_find(struct block *block, struct output *output, const PgQuery__Node *node,
		 const char *clause, int *position)
{
	const PgQuery__ColumnRef *ref = NODE_IS(node, COLUMN_REF) ? node->column_ref : NULL;
	*position = -1;
	if (!bind_count_part(block))
		return false;
	if (ref && ref->n_fields == 1 && NODE_IS(ref->fields[0], STRING)) {
		if (!find_by_name(block, output, ref, clause, position))
			return false;
	} else if (NODE_IS(node, A_CONST)) {
		if (!find_by_number(block, output, node, clause, position))
			return false;
	} else {
		*position = find_by_syntax(block, output, node);
	}
	if (*position >= 0) {
		struct field *field = &output->fields.items[*position];
		field->expr = bind_settle(block, field->expr);
	}
	return true;
}

/* Finds the field that the key means, or adds one that is not shown. */
static bool bind_key(struct block *block, struct output *output, const PgQuery__Node *node,
		     const char *clause, struct output_key *key)
{
	if (!output_find(block, output, node, clause, &key->field))
		return false;
	struct expr *expr = key->field >= 0 ? output->fields.items[key->field].expr
					    : bind_settle(block, bind_expr(block, node));
	if (!expr)
		return false;
	key->collation = collation_of(block, expr);
	for (int i = 0; key->field < 0 && i < output->fields.count; i++)
		if (expr_equal(output->fields.items[i].expr, expr))
			key->field = i;
	if (key->field < 0) {
		key->field = output->fields.count;
		LIST_PUSH(block->arena, &output->fields,
			  (struct field){ node_column_name(node), expr, .node = node });
	}
	return require_order(block, expr);
}

static bool bind_order(struct block *block, struct nodes items, struct output *output)
{
	for (int i = 0; i < items.count; i++) {
		const PgQuery__SortBy *by = items.items[i]->sort_by;
		struct output_key key = { 0 };
		if (!bind_key(block, output, by->node, "ORDER BY", &key) ||
		    !bind_sort_direction(block, by, &key.key))
			return false;
		LIST_PUSH(block->arena, &output->order, key);
	}
	return true;
}

static bool bind_distinct(struct block *block, struct output *output)
{
	if (output->fields.count > output->shown)
		return error_at(
			block->err, SQLSTATE_INVALID_COLUMN_REFERENCE,
			node_location(output->fields.items[output->shown].node),
			"for SELECT DISTINCT, ORDER BY expressions must appear in select list");
	if (!output->shown)
		return error_set(block->err, SQLSTATE_SYNTAX_ERROR,
				 "SELECT DISTINCT must have at least one column");
	LIST_EACH(field, &output->fields) {
		field->expr = bind_settle(block, field->expr);
		if (!require_equality(block, field->expr))
			return false;
	}
	output->distinct = true;
	return true;
}

static bool keys_have(const struct output_key *keys, int count, int field)
{
	for (int i = 0; i < count; i++)
		if (keys[i].field == field)
			return true;
	return false;
}

/* Keys that ORDER BY lacks are added to it, as they are in PostgreSQL's plan. */
static bool bind_distinct_on(struct block *block, struct nodes items, struct output *output)
{
	struct output_key_list *on = &output->distinct_on, *order = &output->order;
	for (int i = 0; i < items.count; i++) {
		struct output_key key = { 0 };
		if (!bind_key(block, output, items.items[i], "DISTINCT ON", &key))
			return false;
		LIST_PUSH(block->arena, on, key);
	}
	int leading = 0;
	while (leading < order->count &&
	       keys_have(on->items, on->count, order->items[leading].field))
		leading++;
	for (int i = 0; i < on->count; i++) {
		if (keys_have(order->items, leading, on->items[i].field))
			continue;
		if (leading < order->count)
			return error_at(
				block->err, SQLSTATE_INVALID_COLUMN_REFERENCE,
				node_location(items.items[i]),
				"SELECT DISTINCT ON expressions must match initial ORDER BY "
				"expressions");
		LIST_PUSH(block->arena, order, on->items[i]);
		leading++;
	}
	return true;
}

static bool bind_count(struct block *block, enum clause clause, const PgQuery__Node *node,
		       struct expr **out)
{
	if (!node)
		return true;
	*out = bind_require(block, bind_in_clause(block, clause, node), TYPE_INT8,
			    clause_name(clause));
	if (!*out)
		return false;
	struct column_set read = { 0 };
	columns_read(block, *out, &read);
	return !column_set_overlaps(&read, &block->own_columns) ||
	       error_at(block->err, SQLSTATE_INVALID_COLUMN_REFERENCE, node_location(node),
			"argument of %s must not contain variables", clause_name(clause));
}

static bool bind_limit(struct block *block, const PgQuery__SelectStmt *select,
		       struct output *output)
{
	if (!select->limit_count && !select->limit_offset)
		return true;
	struct plan *plan = output->limit = plan_new(block->builder, PLAN_LIMIT, NULL, NULL);
	output->with_ties = select->limit_option == PG_QUERY__LIMIT_OPTION__LIMIT_OPTION_WITH_TIES;
	if (!bind_count(block, CLAUSE_OFFSET, select->limit_offset, &plan->limit.offset) ||
	    !bind_count(block, CLAUSE_LIMIT, select->limit_count, &plan->limit.count))
		return false;
	const struct expr *count = plan->limit.count;
	if (output->with_ties && count && count->kind == EXPR_CONST && count->value.null)
		return error_set(block->err, SQLSTATE_INVALID_ROW_COUNT_IN_LIMIT,
				 "row count cannot be null in FETCH FIRST ... WITH TIES clause");
	return true;
}

bool bind_output(struct block *block, const PgQuery__SelectStmt *select, struct output *output)
{
	struct nodes distinct = NODES(select, distinct_clause);
	output->shown = output->fields.count;
	block->clause = CLAUSE_ORDER_BY;
	if (!bind_order(block, NODES(select, sort_clause), output))
		return false;
	if (distinct.count &&
	    !(node_given(distinct.items[0]) ? bind_distinct_on(block, distinct, output)
					    : bind_distinct(block, output)))
		return false;
	return bind_limit(block, select, output);
}
