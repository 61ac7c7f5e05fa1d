/*
 * planner/bind/traversal.c: the SEARCH and CYCLE clauses of a recursive query.  Each adds columns
 * that a row computes from its own values and from those of the row that it came from.
 */
#include "planner/bind/binder.h"

static int find_field(const struct field_list *fields, const char *name)
{
	for (int i = 0; i < fields->count; i++)
		if (!strcmp(fields->items[i].name, name))
			return i;
	return -1;
}

struct traversal {
	struct block *block;
	const PgQuery__CommonTableExpr *syntax;
	struct field_list own;	      /* the query's columns, without those added */
	const struct field *previous; /* the added ones of the row before; NULL in the first term */
	struct field_list *out;
};

/* A record of the listed columns, after `first` if there is one. */
static struct expr *listed_row(const struct traversal *traversal, struct nodes names,
			       struct expr *first, const char *clause)
{
	struct block *block = traversal->block;
	struct field_list fields = { 0 };
	if (first)
		LIST_PUSH(block->arena, &fields, (struct field){ "*DEPTH*", first });
	for (int i = 0; i < names.count; i++) {
		int position = find_field(&traversal->own, names.items[i]->string->sval);
		if (position < 0)
			return bind_fail(block, SQLSTATE_SYNTAX_ERROR, traversal->syntax->location,
					 "%s column \"%s\" not in WITH query column list", clause,
					 names.items[i]->string->sval);
		LIST_PUSH(block->arena, &fields, traversal->own.items[position]);
	}
	return record_of(block, &fields);
}

static struct expr *extend_path(struct block *block, const struct field *path, struct expr *row)
{
	if (!row)
		return NULL;
	return path ? bind_operator(block, "||", path->expr, row, -1)
		    : resolve_internal(block->arena, "array_make", type_array(row->type), &row, 1);
}

static bool add_field(const struct traversal *traversal, const char *name, struct expr *expr)
{
	struct block *block = traversal->block;
	if (expr && find_field(traversal->out, name) >= 0)
		return error_at(block->err, SQLSTATE_SYNTAX_ERROR, traversal->syntax->location,
				"column name \"%s\" already used in WITH query column list", name);
	if (expr)
		LIST_PUSH(block->arena, traversal->out, (struct field){ name, expr });
	return expr != NULL;
}

static bool add_search(const struct traversal *traversal, const PgQuery__CTESearchClause *search)
{
	struct block *block = traversal->block;
	const struct field *previous = traversal->previous;
	struct expr *depth = search->search_breadth_first ? expr_int8(block->arena, 0) : NULL;
	if (depth && previous)
		depth = bind_operator(block, "+",
				      record_fields(block, previous->expr).items[0].expr,
				      expr_int8(block->arena, 1), -1);
	struct expr *row = listed_row(traversal, NODES(search, search_col_list), depth, "search");
	return add_field(traversal, search->search_seq_column,
			 depth ? row : extend_path(block, previous, row));
}

/* The mark of a row that closes a cycle, and that of any other. */
static bool bind_marks(struct block *block, const PgQuery__CTECycleClause *cycle,
		       struct expr **marks)
{
	struct type type;
	return (marks[0] = bind_expr(block, cycle->cycle_mark_value)) &&
	       (marks[1] = bind_expr(block, cycle->cycle_mark_default)) &&
	       resolve_common_type(block->resolver, "CYCLE", marks, 2, &type, block->err);
}

static bool add_cycle(const struct traversal *traversal, const PgQuery__CTECycleClause *cycle)
{
	struct block *block = traversal->block;
	const struct field *path = traversal->previous;
	struct expr *marks[2];
	struct expr *row = listed_row(traversal, NODES(cycle, cycle_col_list), NULL, "cycle");
	if (!row || !bind_marks(block, cycle, marks))
		return false;
	if (path) {
		path += traversal->syntax->search_clause ? 2 : 1;
		struct expr *args[] = { row, path->expr, bind_int4(block, COMPARE_EQ) };
		marks[1] = case_of(
			block,
			resolve_internal(block->arena, "array_any", type_of(TYPE_BOOL), args, 3),
			marks[0], marks[1]);
	}
	return add_field(traversal, cycle->cycle_mark_column, marks[1]) &&
	       add_field(traversal, cycle->cycle_path_column, extend_path(block, path, row));
}

struct string_list traversal_columns(struct block *block, const PgQuery__CommonTableExpr *syntax)
{
	struct string_list names = { 0 };
	if (syntax->search_clause)
		LIST_PUSH(block->arena, &names, syntax->search_clause->search_seq_column);
	if (syntax->cycle_clause) {
		LIST_PUSH(block->arena, &names, syntax->cycle_clause->cycle_mark_column);
		LIST_PUSH(block->arena, &names, syntax->cycle_clause->cycle_path_column);
	}
	return names;
}

bool traversal_extend(struct block *block, const PgQuery__CommonTableExpr *syntax,
		      const struct field_list *first, struct relation *term)
{
	int added = traversal_columns(block, syntax).count;
	if (!added || (first && first->count != term->fields.count))
		return true;
	struct field_list fields = term->fields;
	fields.count -= first ? added : 0;
	LIST_DETACH(block->arena, &fields);
	for (int i = 0; first && i < fields.count; i++) {
		struct field *field = &fields.items[i];
		struct type type = first->items[i].expr->type;
		field->name = first->items[i].name;
		if (can_coerce(field->expr->type, type, COERCE_IMPLICIT) &&
		    !(field->expr = bind_coerce(block, field->expr, type_of(type.id))))
			return false;
	}
	struct traversal traversal = { block, syntax, fields,
				       first ? term->fields.items + fields.count : NULL, &fields };
	if ((syntax->search_clause && !add_search(&traversal, syntax->search_clause)) ||
	    (syntax->cycle_clause && !add_cycle(&traversal, syntax->cycle_clause)))
		return false;
	term->plan = project_fields(block, term->plan, &fields);
	term->fields = fields;
	return true;
}

struct plan *traversal_filter(struct block *block, const PgQuery__CommonTableExpr *syntax,
			      struct plan *worktable)
{
	struct expr *marks[2];
	if (!syntax->cycle_clause)
		return worktable;
	if (!bind_marks(block, syntax->cycle_clause, marks))
		return NULL;
	const struct column *mark = worktable->columns.items[worktable->columns.count - 2];
	struct expr *open =
		bind_operator(block, "<>", expr_column(block->arena, mark), marks[0], -1);
	return open ? attach_filter(block, worktable, open) : NULL;
}
