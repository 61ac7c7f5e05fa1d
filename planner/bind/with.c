/* planner/bind/with.c: binds WITH and WITH RECURSIVE. */
#include "planner/bind/binder.h"
#include "planner/parse/tree.h"

enum with_state {
	WITH_UNBOUND,
	WITH_IN_BODY,	     /* of a query that has no form in which it could read itself */
	WITH_IN_FIRST_TERM,  /* left of its UNION */
	WITH_IN_SECOND_TERM, /* right of it, where it may read itself */
	WITH_BOUND,
};

struct with_query {
	const PgQuery__CommonTableExpr *syntax;
	enum with_state state;
	struct field_list fields;
	struct shared_plan *shared;
	struct plan *worktable; /* if it reads itself */
	bool varies; /* it reads the worktable of a query around it, so cannot be shared */
};

struct with_list {
	struct LIST(struct with_query) queries;
	bool recursive;
};

static bool name_fields(struct block *block, struct with_query *query, struct field_list fields)
{
	query->fields = fields;
	if (fields_rename(block, &query->fields, NODES(query->syntax, aliascolnames), "WITH query",
			  query->syntax->ctename))
		return true;
	block->err->location = query->syntax->location;
	return false;
}

static struct plan *plan_reader(struct block *block, const struct with_query *query,
				enum plan_kind kind)
{
	struct plan *plan = plan_new(block->builder, kind, NULL, NULL);
	LIST_EACH(field, &query->fields) {
		const struct column *column =
			bind_new_column(block, field->expr->type, field->name);
		collation_inherit(block, column, field->expr);
		LIST_PUSH(block->arena, &plan->columns, column);
	}
	return plan;
}

static bool check_recursive_types(struct block *block, const struct with_query *query,
				  const struct field_list *overall)
{
	for (int i = 0; i < overall->count; i++) {
		const struct expr *first = query->fields.items[i].expr;
		struct type type = overall->items[i].expr->type;
		if (type_equal(first->type, type))
			continue;
		error_at(block->err, SQLSTATE_DATATYPE_MISMATCH, first->location,
			 "recursive query \"%s\" column %d has type %s in non-recursive term but "
			 "type %s overall",
			 query->syntax->ctename, i + 1, type_format(block->arena, first->type),
			 type_format(block->arena, type));
		return error_hint(block->err,
				  "Cast the output of the non-recursive term to the correct type.");
	}
	return true;
}

static bool plan_recursion(struct block *block, struct with_query *query, struct relation *first,
			   struct relation *second, struct relation *out)
{
	const PgQuery__SelectStmt *select = query->syntax->ctequery->select_stmt;
	if (select->n_sort_clause || select->limit_count || select->limit_offset)
		return error_at(block->err, SQLSTATE_FEATURE_NOT_SUPPORTED, query->syntax->location,
				"%s in a recursive query is not implemented",
				select->n_sort_clause ? "ORDER BY" : "LIMIT");
	if (!set_operands_align(block, "UNION", first, second, &out->fields) ||
	    !check_recursive_types(block, query, &out->fields))
		return false;
	out->plan = plan_new(block->builder, PLAN_RECURSIVE, first->plan, second->plan);
	out->plan->recursive.id = query->worktable->recursive.id;
	out->plan->recursive.distinct = !select->all;
	LIST_EACH(field, &out->fields) {
		if (!select->all && !require_equality(block, field->expr))
			return false;
		LIST_PUSH(block->arena, &out->plan->columns, field->expr->column);
	}
	return true;
}

static void find_name(const ProtobufCMessage *message, void *context)
{
	const char **name = context;
	const PgQuery__RangeVar *table = (const PgQuery__RangeVar *)message;
	if (*name && message->descriptor == &pg_query__range_var__descriptor &&
	    !*table->schemaname && !strcmp(table->relname, *name))
		*name = NULL;
}

static bool may_recur(const struct with_query *query)
{
	const PgQuery__SelectStmt *select = query->syntax->ctequery->select_stmt;
	const char *unseen = query->syntax->ctename;
	if (select->op == PG_QUERY__SET_OPERATION__SETOP_UNION)
		tree_each_message(&select->base, find_name, &unseen);
	return !unseen;
}

/* Leaves `out->plan` NULL if the name in the query turns out to mean another. */
static bool bind_recursion(struct block *body, struct with_query *query, struct relation *out)
{
	const PgQuery__SelectStmt *select = query->syntax->ctequery->select_stmt;
	struct block block = block_inside(body);
	struct relation first, second;
	query->state = WITH_IN_FIRST_TERM;
	if ((select->with_clause && !bind_with(&block, select->with_clause)) ||
	    !bind_subselect(&block, select->larg, &first) ||
	    !name_fields(&block, query, first.fields))
		return false;
	first.fields = query->fields;
	if (!traversal_extend(&block, query->syntax, NULL, &first))
		return false;
	query->fields = first.fields;
	query->state = WITH_IN_SECOND_TERM;
	struct string_list added = traversal_columns(&block, query->syntax);
	block.extra_targets = &added;
	if (!bind_set_operand(&block, select->rarg, &second) ||
	    !traversal_extend(&block, query->syntax, &first.fields, &second))
		return false;
	return !query->worktable || plan_recursion(&block, query, &first, &second, out);
}

/* `owner` is the level that has the WITH clause. */
static bool bind_with_query(struct block *owner, struct with_query *query)
{
	const PgQuery__CommonTableExpr *syntax = query->syntax;
	if (!NODE_IS(syntax->ctequery, SELECT_STMT))
		return error_at(owner->err, SQLSTATE_READ_ONLY_TRANSACTION, syntax->location,
				"cannot change data in a WITH query");

	struct block body = block_inside(owner);
	struct relation result = { 0 };
	body.defining = query;
	if (owner->with->recursive && may_recur(query) && !bind_recursion(&body, query, &result))
		return false;
	if (!result.plan && (syntax->search_clause || syntax->cycle_clause))
		return error_at(owner->err, SQLSTATE_SYNTAX_ERROR, syntax->location,
				"WITH query is not recursive");
	query->state = WITH_IN_BODY;
	if ((!result.plan && !bind_subselect(&body, syntax->ctequery->select_stmt, &result)) ||
	    !name_fields(owner, query, result.fields))
		return false;
	query->shared = ARENA_NEW(owner->arena, struct shared_plan);
	*query->shared =
		(struct shared_plan){ owner->builder->shared_count++,
				      arena_strdup(owner->arena, syntax->ctename), result.plan,
				      syntax->ctematerialized ==
					      PG_QUERY__CTEMATERIALIZE__CTEMaterializeAlways };
	query->state = WITH_BOUND;
	return true;
}

static struct with_query *find_query(const struct with_list *with, const char *name)
{
	LIST_EACH(query, &with->queries)
		if (!strcmp(query->syntax->ctename, name))
			return query;
	return NULL;
}

bool bind_with(struct block *block, const PgQuery__WithClause *clause)
{
	struct with_list *with = block->with = ARENA_NEW(block->arena, struct with_list);
	with->recursive = clause->recursive;
	for (size_t i = 0; i < clause->n_ctes; i++) {
		const PgQuery__CommonTableExpr *syntax = clause->ctes[i]->common_table_expr;
		if (!bind_count_part(block))
			return false;
		if (find_query(with, syntax->ctename))
			return error_at(block->err, SQLSTATE_DUPLICATE_ALIAS, syntax->location,
					"WITH query name \"%s\" specified more than once",
					syntax->ctename);
		LIST_PUSH(block->arena, &with->queries, (struct with_query){ syntax });
	}
	LIST_EACH(query, &with->queries)
		if (query->state == WITH_UNBOUND && !bind_with_query(block, query))
			return false;
	return true;
}

/* Why the query may not read itself from `block`; NULL if it may. */
static const char *forbidden_place(struct block *block, const struct with_query *query)
{
	if (query->state == WITH_IN_FIRST_TERM)
		return "within its non-recursive term";
	if (query->worktable)
		return "more than once";
	for (struct block *level = block; level->defining != query; level = level->outer) {
		if (level->clause != CLAUSE_FROM && level->clause != CLAUSE_NONE)
			return "within a subquery";
		if (level->no_recursion)
			return level->no_recursion;
		if (level->defining)
			level->defining->varies = true;
	}
	return NULL;
}

static bool is_inside(const struct block *block, const struct block *owner,
		      const struct with_query *query)
{
	while (block->outer != owner)
		block = block->outer;
	return block->defining == query;
}

static struct plan *read_worktable(struct block *block, const struct block *owner,
				   struct with_query *query, int location)
{
	const char *name = query->syntax->ctename;
	if (!is_inside(block, owner, query))
		return bind_fail(block, SQLSTATE_FEATURE_NOT_SUPPORTED, query->syntax->location,
				 "mutual recursion between WITH items is not implemented");
	if (query->state == WITH_IN_BODY)
		return bind_fail(block, SQLSTATE_INVALID_RECURSION, query->syntax->location,
				 "recursive query \"%s\" does not have the form non-recursive-term "
				 "UNION [ALL] recursive-term",
				 name);
	const char *place = forbidden_place(block, query);
	if (place)
		return bind_fail(block, SQLSTATE_INVALID_RECURSION, location,
				 "recursive reference to query \"%s\" must not appear %s", name,
				 place);
	block->reads_worktable = true;
	query->worktable = plan_reader(block, query, PLAN_WORKTABLE);
	query->worktable->recursive.id = block->builder->shared_count++;
	return traversal_filter(block, query->syntax, query->worktable);
}

static struct plan *read_query(struct block *block, struct block *owner, struct with_query *query,
			       int location)
{
	if (query->state == WITH_UNBOUND && !bind_with_query(owner, query))
		return NULL;
	if (query->state != WITH_BOUND)
		return read_worktable(block, owner, query, location);
	if (query->varies) {
		for (struct block *level = block; level != owner; level = level->outer)
			if (level->defining)
				level->defining->varies = true;
		return plan_copy(block->builder, query->shared->plan);
	}
	struct plan *plan = plan_reader(block, query, PLAN_SHARED);
	plan->shared = query->shared;
	return plan;
}

bool with_read(struct block *block, const PgQuery__RangeVar *name, struct relation *out)
{
	for (struct block *owner = block; owner; owner = owner->outer) {
		struct with_query *query =
			owner->with ? find_query(owner->with, name->relname) : NULL;
		if (!query || (query->state != WITH_BOUND && !owner->with->recursive))
			continue;
		out->plan = read_query(block, owner, query, name->location);
		if (!out->plan)
			return false;
		out->fields = fields_over(block, &query->fields, &out->plan->columns);
		int added = query->state == WITH_BOUND
				    ? 0
				    : traversal_columns(block, query->syntax).count;
		for (int i = out->fields.count - added; i < out->fields.count; i++)
			out->fields.items[i].hidden = true;
		return true;
	}
	return true;
}
