/* planner/bind/join.c: binds JOIN in all its forms. */
#include "planner/bind/binder.h"

#define JOIN_IS(syntax, kind) ((syntax)->jointype == PG_QUERY__JOIN_TYPE__JOIN_##kind)

struct sides {
	const PgQuery__JoinExpr *syntax;
	struct from_item left;
	struct from_item right;
};

static struct range *whole(const struct from_item *item)
{
	return item->ranges.items[item->ranges.count - 1];
}

static bool bind_side(struct block *block, const PgQuery__Node *node, bool nullable,
		      struct from_item *out)
{
	const char *around = block->no_recursion;
	if (nullable)
		block->no_recursion = "within an outer join";
	bool bound = bind_from_item(block, node, out);
	block->no_recursion = around;
	return bound;
}

static void set_reach(const struct range_list *ranges, bool out_of_reach)
{
	LIST_EACH(range, ranges)
		(*range)->out_of_reach = out_of_reach;
}

static bool bind_sides(struct block *block, struct sides *sides)
{
	const PgQuery__JoinExpr *syntax = sides->syntax;
	bool keeps_right = JOIN_IS(syntax, RIGHT) || JOIN_IS(syntax, FULL);
	bool keeps_left = JOIN_IS(syntax, LEFT) || JOIN_IS(syntax, FULL);
	if (!bind_side(block, syntax->larg, keeps_right, &sides->left))
		return false;
	int visible = block->visible.count;
	LIST_APPEND(block->arena, &block->visible, &sides->left.ranges);
	set_reach(&sides->left.ranges, keeps_right);
	if (!bind_side(block, syntax->rarg, keeps_left, &sides->right))
		return false;
	set_reach(&sides->left.ranges, false);
	block->visible.count = visible;
	return ranges_check_names(block, &sides->left.ranges, &sides->right.ranges);
}

static struct name_match match_field(const struct range *range, const char *name)
{
	struct name_match match = { .wanted = { name } };
	for (int i = 0; i < range->fields.count; i++)
		field_match_offer(&match, &range->fields.items[i], i);
	return match;
}

static bool common_names(struct block *block, const struct sides *sides, struct string_list *out)
{
	const struct range *left = whole(&sides->left), *right = whole(&sides->right);
	for (size_t i = 0; i < sides->syntax->n_using_clause; i++)
		LIST_PUSH(block->arena, out, sides->syntax->using_clause[i]->string->sval);
	if (!sides->syntax->is_natural)
		return true;
	LIST_EACH(field, &left->fields)
		if (!field->hidden && match_field(right, field->name).count)
			LIST_PUSH(block->arena, out, field->name);
	return range_readable(block, left) && range_readable(block, right);
}

/* Finds a USING column on one side, and marks it as `taken`. */
static const struct field *take_field(struct block *block, const struct range *range, bool *taken,
				      const char *name, const char *side)
{
	struct name_match match = match_field(range, name);
	if (!match.count && !range_readable(block, range))
		return NULL;
	if (!match.count)
		return bind_fail(
			block, SQLSTATE_UNDEFINED_COLUMN, -1,
			"column \"%s\" specified in USING clause does not exist in %s table", name,
			side);
	if (match.count > 1)
		return bind_fail(block, SQLSTATE_AMBIGUOUS_COLUMN, -1,
				 "common column name \"%s\" appears more than once in %s table",
				 name, side);
	if (taken[match.found])
		return bind_fail(block, SQLSTATE_DUPLICATE_COLUMN, -1,
				 "column name \"%s\" appears more than once in USING clause", name);
	taken[match.found] = true;
	return &range->fields.items[match.found];
}

/* The one column that USING makes of two. */
static bool merge_fields(struct block *block, const PgQuery__JoinExpr *syntax,
			 const struct field *left, const struct field *right, struct field *out)
{
	struct expr *pair[] = { left->expr, right->expr };
	struct type type;
	if (!resolve_common_type(block->resolver, "JOIN/USING", pair, 2, &type, block->err))
		return false;
	bool from_right =
		JOIN_IS(syntax, RIGHT) ||
		(JOIN_IS(syntax, INNER) && pair[0] != left->expr && pair[1] == right->expr);
	const struct field *chosen = from_right ? right : left;
	*out = *chosen;
	out->name = left->name;
	out->hidden = false;
	out->expr = JOIN_IS(syntax, FULL) ? expr_new(block->arena, EXPR_COALESCE, type, pair, 2)
					  : pair[from_right];
	if (out->expr != chosen->expr)
		out->table = NULL;
	return bind_repeat(block, out->expr, 1);
}

/* Gives the join's fields, the `*merged` common ones first, and the condition that they imply. */
static struct expr *bind_using(struct block *block, const struct sides *sides,
			       struct field_list *fields, int *merged)
{
	const struct range *ranges[] = { whole(&sides->left), whole(&sides->right) };
	bool *taken[] = { ARENA_ARRAY(block->arena, bool, ranges[0]->fields.count),
			  ARENA_ARRAY(block->arena, bool, ranges[1]->fields.count) };
	struct string_list names = { 0 };
	struct expr_list equalities = { 0 };
	if (!common_names(block, sides, &names))
		return NULL;
	LIST_EACH(name, &names) {
		const struct field *left = take_field(block, ranges[0], taken[0], *name, "left");
		const struct field *right =
			left ? take_field(block, ranges[1], taken[1], *name, "right") : NULL;
		struct field field;
		if (!right || !merge_fields(block, sides->syntax, left, right, &field))
			return NULL;
		struct expr *equality = bind_operator(block, "=", left->expr, right->expr, -1);
		if (!equality)
			return NULL;
		LIST_PUSH(block->arena, fields, field);
		LIST_PUSH(block->arena, &equalities, equality);
	}
	*merged = fields->count;
	for (int side = 0; side < 2; side++)
		for (int i = 0; i < ranges[side]->fields.count; i++)
			if (!taken[side][i])
				LIST_PUSH(block->arena, fields, ranges[side]->fields.items[i]);
	return expr_junction(block->arena, EXPR_AND, &equalities);
}

static struct expr *bind_on(struct block *block, const PgQuery__Node *node,
			    const struct range_list *ranges)
{
	struct range_list visible = block->visible;
	block->visible = *ranges;
	struct expr *condition = bind_in_clause(block, CLAUSE_ON, node);
	block->visible = visible;
	return bind_require(block, condition, TYPE_BOOL, "JOIN/ON");
}

static void make_nullable(struct block *block, const struct from_item *side)
{
	struct presence *presence = ARENA_NEW(block->arena, struct presence);
	*presence = (struct presence){ block, side->plan };
	LIST_EACH(range, &side->ranges)
		if (!(*range)->presence)
			(*range)->presence = presence;
}

static struct plan *plan_sides(struct block *block, const struct sides *sides,
			       struct expr *condition)
{
	const PgQuery__JoinExpr *syntax = sides->syntax;
	if (JOIN_IS(syntax, INNER))
		return attach_filter(block,
				     plan_join(block->builder, JOIN_INNER, sides->left.plan,
					       sides->right.plan, (struct expr_list){ 0 }),
				     condition);
	const struct from_item *kept = JOIN_IS(syntax, RIGHT) ? &sides->right : &sides->left;
	const struct from_item *other = JOIN_IS(syntax, RIGHT) ? &sides->left : &sides->right;
	make_nullable(block, other);
	if (JOIN_IS(syntax, FULL))
		make_nullable(block, kept);
	return attach_outer_join(block, JOIN_IS(syntax, FULL) ? JOIN_FULL : JOIN_LEFT, kept->plan,
				 other->plan, condition);
}

bool bind_join(struct block *block, const PgQuery__Node *node, struct from_item *out)
{
	const PgQuery__JoinExpr *syntax = node->join_expr;
	struct sides sides = { syntax };
	if (!bind_sides(block, &sides))
		return false;
	struct range joined = { .restricted = whole(&sides.left)->restricted ||
					      whole(&sides.right)->restricted };
	int merged;
	struct expr *condition = bind_using(block, &sides, &joined.fields, &merged);
	LIST_APPEND(block->arena, &out->ranges, &sides.left.ranges);
	LIST_APPEND(block->arena, &out->ranges, &sides.right.ranges);
	if (condition && syntax->quals)
		condition = bind_on(block, syntax->quals, &out->ranges);
	if (!condition || !(out->plan = plan_sides(block, &sides, condition)))
		return false;

	LIST_EACH(range, &out->ranges)
		(*range)->qualified_only = true;
	if (syntax->join_using_alias) {
		struct range common = { .fields = { joined.fields.items, merged },
					.qualified_only = true };
		struct range_list others = out->ranges;
		from_item_add(block, out, common, syntax->join_using_alias);
		if (!ranges_check_names(
			    block, &others,
			    &(struct range_list){ out->ranges.items + others.count, 1 }))
			return false;
	}
	if (syntax->alias)
		out->ranges.count = 0;
	return from_item_add(block, out, joined, syntax->alias);
}
