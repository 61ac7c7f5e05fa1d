/* planner/bind/from.c: binds the FROM clause, and the tables and subqueries in it. */
#include "catalog/views.h"
#include "planner/bind/binder.h"
#include "planner/nodes.h"

bool fields_rename(struct block *block, struct field_list *fields, struct nodes names,
		   const char *kind, const char *owner)
{
	if (names.count > fields->count)
		return error_set(block->err, SQLSTATE_INVALID_COLUMN_REFERENCE,
				 "%s \"%s\" has %d columns available but %d columns specified",
				 kind, owner, fields->count, names.count);
	if (names.count)
		LIST_DETACH(block->arena, fields);
	int used = 0;
	LIST_EACH(field, fields) {
		if (field->hidden || used == names.count)
			continue;
		field->name = names.items[used++]->string->sval;
		field->source_name = false;
	}
	return true;
}

bool from_item_add(struct block *block, struct from_item *item, struct range range,
		   const PgQuery__Alias *alias)
{
	if (alias) {
		range.hidden = range.name;
		range.name = alias->aliasname;
		if ((alias->n_colnames && !range_readable(block, &range)) ||
		    !fields_rename(block, &range.fields, NODES(alias, colnames), "table",
				   range.name))
			return false;
	}
	LIST_EACH(field, &range.fields)
		expr_columns(block->arena, field->expr, &block->own_columns);
	struct range *added = arena_copy(block->arena, &range, sizeof(range));
	LIST_PUSH(block->arena, &block->ranges, added);
	LIST_PUSH(block->arena, &item->ranges, added);
	return true;
}

/* Tables of one name from two schemas may stand side by side. */
static bool names_clash(const struct range *a, const struct range *b)
{
	if (!a->name || !b->name || strcmp(a->name, b->name) != 0)
		return false;
	return !a->table || !b->table || a->hidden || b->hidden ||
	       (a->table->catalog == b->table->catalog &&
		!strcmp(a->table->schema, b->table->schema));
}

bool ranges_check_names(struct block *block, const struct range_list *a, const struct range_list *b)
{
	LIST_EACH(first, a)
		LIST_EACH(second, b)
			if (names_clash(*first, *second))
				return error_set(block->err, SQLSTATE_DUPLICATE_ALIAS,
						 "table name \"%s\" specified more than once",
						 (*first)->name);
	return true;
}

bool bind_table(struct block *block, const struct table *table, const struct rights *rights,
		const PgQuery__Alias *alias, struct from_item *out)
{
	struct range range = { table->name, .table = table };
	out->plan = table_is_plain_view(table)
			    ? bind_view(block, table)
			    : plan_read_table(block->builder, table,
					      alias ? alias->aliasname : table->name);
	if (!out->plan)
		return false;
	for (int i = 0; i < table->columns.count; i++) {
		const struct table_column *column = &table->columns.items[i];
		struct field field = { column->name,
				       expr_column(block->arena, out->plan->columns.items[i]),
				       table,
				       i,
				       .source_name = true,
				       .hidden = column->hidden };
		if (rights_cover_table(rights, table, column->name))
			LIST_PUSH(block->arena, &range.fields, field);
		else
			range.restricted = true;
	}
	return from_item_add(block, out, range, alias);
}

struct table_name bind_table_name(struct arena *arena, const struct statement *statement,
				  const PgQuery__RangeVar *name)
{
	const char *texts[] = { name->catalogname, name->schemaname, name->relname };
	struct identifier parts[3] = { 0 };
	for (int i = 0, written = 0; i < 3; i++)
		if (*texts[i])
			parts[i] = bind_identifier(statement, arena_strdup(arena, texts[i]),
						   name->location, written++);
	return (struct table_name){ parts[0], parts[1], parts[2] };
}

const struct table *bind_find_table(struct block *block, const PgQuery__RangeVar *syntax)
{
	struct table_name name;
	if (!block->view || !view_table_name(block, syntax->location, &name))
		name = bind_table_name(block->arena, block->statement, syntax);
	const struct table *table = names_find_table(block->names, block->arena, &name, block->err);
	if (table)
		LIST_PUSH(block->arena, &block->binder->out->tables,
			  (struct bound_table){ name, table, block->view ? -1 : syntax->location });
	else
		block->err->location = syntax->location;
	return table;
}

static bool bind_named(struct block *block, const PgQuery__Node *node, struct from_item *out)
{
	const PgQuery__RangeVar *syntax = node->range_var;
	struct relation query = { 0 };
	if (!*syntax->schemaname && !with_read(block, syntax, &query))
		return false;
	if (query.plan) {
		out->plan = query.plan;
		return from_item_add(block, out,
				     (struct range){ syntax->relname, .fields = query.fields },
				     syntax->alias);
	}
	const struct table *table = bind_find_table(block, syntax);
	const struct rights *rights = rights_of(block->names->policy, block->names->user);
	if (table &&
	    (rights_read_some(rights, table) || rights_deny("table", table->name, block->err)) &&
	    bind_table(block, table, rights, syntax->alias, out))
		return true;
	block->err->location = syntax->location;
	return false;
}

static bool bind_derived(struct block *block, const PgQuery__Node *node, struct from_item *out)
{
	const PgQuery__RangeSubselect *syntax = node->range_subselect;
	struct range_list visible = block->visible;
	struct relation query;
	if (!syntax->lateral)
		block->visible = (struct range_list){ 0 };
	if (!bind_subselect(block, syntax->subquery->select_stmt, &query))
		return false;
	block->visible = visible;
	out->plan = query.plan;
	return from_item_add(block, out, (struct range){ .fields = query.fields }, syntax->alias);
}

bool bind_from_item(struct block *block, const PgQuery__Node *node, struct from_item *out)
{
	*out = (struct from_item){ 0 };
	if (!bind_count_part(block) || (!NODE_IS(node, JOIN_EXPR) && !bind_count_join(block)))
		return false;
	switch (node->node_case) {
	case NODE_KIND(RANGE_VAR):
		return bind_named(block, node, out);
	case NODE_KIND(RANGE_SUBSELECT):
		return bind_derived(block, node, out);
	case NODE_KIND(JOIN_EXPR):
		return bind_join(block, node, out);
	case NODE_KIND(RANGE_FUNCTION):
		return bind_table_function(block, node, out);
	case NODE_KIND(RANGE_TABLE_SAMPLE):
		return bind_table_sample(block, node, out);
	default:
		return error_at(block->err, SQLSTATE_FEATURE_NOT_SUPPORTED, node_location(node),
				"XMLTABLE is not supported");
	}
}

struct plan *bind_from(struct block *block, struct plan *plan, struct nodes items)
{
	block->clause = CLAUSE_FROM;
	for (int i = 0; i < items.count; i++) {
		struct from_item item;
		if (!bind_from_item(block, items.items[i], &item) ||
		    !ranges_check_names(block, &block->visible, &item.ranges))
			return NULL;
		LIST_APPEND(block->arena, &block->visible, &item.ranges);
		plan = plan ? plan_join(block->builder, JOIN_INNER, plan, item.plan,
					(struct expr_list){ 0 })
			    : item.plan;
	}
	return plan ? plan : plan_one_row(block->builder);
}
