/* planner/bind/scope.c: finds the column or the range that a name in an expression means. */
#include "core/suggest.h"
#include "planner/bind/binder.h"

void field_match_offer(struct name_match *match, const struct field *field, int position)
{
	if (field->source_name || !strcmp(field->name, match->wanted.text))
		name_match_offer(match, field->name, position);
}

bool range_readable(struct block *block, const struct range *range)
{
	return !range->restricted ||
	       rights_deny("table", range->table ? range->table->name : "in the join", block->err);
}

static struct identifier part_of(const struct block *block, const PgQuery__ColumnRef *ref, int part)
{
	return bind_identifier(block->statement, ref->fields[part]->string->sval, ref->location,
			       part);
}

static bool spells(struct identifier wanted, const char *name)
{
	struct name_match match = { .wanted = wanted };
	name_match_offer(&match, name, 0);
	return match.count;
}

/* True if the first `parts` parts of the reference, before the table's name, suit the range. */
static bool in_schema(struct block *block, const struct range *range, const PgQuery__ColumnRef *ref,
		      int parts)
{
	const struct table *table = range->table;
	if (!parts)
		return true;
	if (!table || range->hidden || parts > 2)
		return false;
	const char *catalog = table->catalog->name;
	const char *usual = table->catalog->source->default_schema;
	struct identifier schema = part_of(block, ref, parts - 1);
	if (parts == 2 && !spells(part_of(block, ref, 0), catalog) &&
	    !spells(part_of(block, ref, 0), DEFAULT_DATABASE))
		return false;
	return spells(schema, table->schema) ||
	       spells(schema, names_flatten(block->arena, catalog, table->schema)) ||
	       (usual && !strcmp(usual, table->schema) && spells(schema, "public"));
}

static void *fail_out_of_reach(struct block *block, const char *name, int location)
{
	bind_fail(block, SQLSTATE_INVALID_COLUMN_REFERENCE, location,
		  "invalid reference to FROM-clause entry for table \"%s\"", name);
	error_hint(block->err,
		   "The combining JOIN type must be INNER or LEFT for a LATERAL reference.");
	return NULL;
}

static void *fail_no_range(struct block *block, const char *name, int location)
{
	struct suggestion suggestion = { .typed = name };
	for (const struct block *level = block; level; level = level->outer) {
		LIST_EACH(each, &level->ranges) {
			const struct range *range = *each;
			bool aliased = range->hidden && !strcasecmp(range->hidden, name);
			if (range->name)
				suggestion_offer(&suggestion, range->name);
			if (!aliased && (!range->name || strcmp(range->name, name) != 0))
				continue;
			bind_fail(block, SQLSTATE_UNDEFINED_TABLE, location,
				  "invalid reference to FROM-clause entry for table \"%s\"", name);
			error_hint(
				block->err,
				aliased ? "Perhaps you meant to reference the table alias \"%s\"."
					: "There is an entry for table \"%s\", but it cannot be "
					  "referenced from this part of the query.",
				range->name);
			return NULL;
		}
	}
	bind_fail(block, SQLSTATE_UNDEFINED_TABLE, location,
		  "missing FROM-clause entry for table \"%s\"", name);
	if (suggestion.best)
		error_hint(block->err, "Perhaps you meant \"%s\".", suggestion.best);
	return NULL;
}

/* The range that the first `parts` parts of the reference name. */
static const struct range *find_range(struct block *block, const PgQuery__ColumnRef *ref, int parts)
{
	if (parts > 3)
		return bind_fail(block, SQLSTATE_SYNTAX_ERROR, ref->location,
				 "improper qualified name (too many dotted names): %s",
				 nodes_dotted(block->arena, NODES(ref, fields)));
	struct identifier name = part_of(block, ref, parts - 1);
	for (const struct block *level = block; level; level = level->outer) {
		struct name_match match = { .wanted = name };
		for (int i = 0; i < level->visible.count; i++) {
			const struct range *range = level->visible.items[i];
			bool source_name = range->table && !range->hidden;
			if (range->name && (source_name || !strcmp(range->name, name.text)) &&
			    in_schema(block, range, ref, parts - 1))
				name_match_offer(&match, range->name, i);
		}
		if (match.count > 1)
			return bind_fail(block, SQLSTATE_AMBIGUOUS_ALIAS, ref->location,
					 "table reference \"%s\" is ambiguous", name.text);
		if (match.count && level->visible.items[match.found]->out_of_reach)
			return fail_out_of_reach(block, name.text, ref->location);
		if (match.count)
			return level->visible.items[match.found];
	}
	return fail_no_range(block, name.text, ref->location);
}

struct column_search {
	struct name_match match;
	const struct range *range;
	const struct field *field;
};

static void search_range(struct column_search *search, const struct range *range)
{
	LIST_EACH(field, &range->fields) {
		search->match.found = -1;
		field_match_offer(&search->match, field, 0);
		if (search->match.found == 0) {
			search->range = range;
			search->field = field;
		}
	}
}

static void search_level(struct column_search *search, const struct block *level)
{
	LIST_EACH(range, &level->visible)
		if (!(*range)->qualified_only)
			search_range(search, *range);
}

const struct field *scope_own_column(struct block *block, const char *name)
{
	struct column_search search = { { .wanted = { name, true } } };
	search_level(&search, block);
	return search.match.count == 1 ? search.field : NULL;
}

bool scope_has_column(struct block *block, struct identifier name)
{
	struct column_search search = { { .wanted = name } };
	search_level(&search, block);
	return search.match.count;
}

/* `only` is the range that the name was qualified by, if any. */
static bool fail_no_column(struct block *block, const struct range *only, const char *name,
			   int location)
{
	struct suggestion suggestion = { .typed = name };
	const char *owner = NULL;
	for (const struct block *level = block; level; level = level->outer) {
		LIST_EACH(range, &level->visible) {
			if (only ? *range != only : !(*range)->name)
				continue;
			if (!range_readable(block, *range))
				return false;
			const char *before = suggestion.best;
			LIST_EACH(field, &(*range)->fields)
				suggestion_offer(&suggestion, field->name);
			owner = suggestion.best == before ? owner : (*range)->name;
		}
	}
	if (only)
		error_at(block->err, SQLSTATE_UNDEFINED_COLUMN, location,
			 "column %s.%s does not exist", only->name, name);
	else
		error_at(block->err, SQLSTATE_UNDEFINED_COLUMN, location,
			 "column \"%s\" does not exist", name);
	if (owner)
		error_hint(block->err, "Perhaps you meant to reference the column \"%s.%s\".",
			   owner, suggestion.best);
	else
		error_hint(block->err, "DESCRIBE lists a table's columns.%s",
			   only ? "" : " If you meant a text, put it in single quotes.");
	return false;
}

static bool whole_row(struct block *block, const struct range *range, int location,
		      struct field *out)
{
	if (!range_readable(block, range))
		return false;
	struct expr *row = range->scalar ? range->fields.items[0].expr : range_row(block, range);
	*out = (struct field){ range->name, bind_located(block, row, location) };
	return true;
}

bool scope_find_field(struct block *block, const PgQuery__ColumnRef *ref, struct field *out)
{
	int last = (int)ref->n_fields - 1;
	const struct range *range = NULL;
	if (last && !(range = find_range(block, ref, last)))
		return false;
	if (NODE_IS(ref->fields[last], A_STAR))
		return range ? whole_row(block, range, ref->location, out)
			     : error_at(block->err, SQLSTATE_SYNTAX_ERROR, ref->location,
					"syntax error at or near \"*\"");

	struct column_search search = { { .wanted = part_of(block, ref, last) } };
	const char *name = search.match.wanted.text;
	if (range)
		search_range(&search, range);
	for (const struct block *level = block; !range && level && !search.field;
	     level = level->outer)
		search_level(&search, level);
	if (search.match.count > 1)
		return error_at(block->err, SQLSTATE_AMBIGUOUS_COLUMN, ref->location,
				"column reference \"%s\" is ambiguous", name);
	if (!search.field) {
		const struct range *named = range ? NULL : find_range(block, ref, 1);
		return named ? whole_row(block, named, ref->location, out)
			     : fail_no_column(block, range, name, ref->location);
	}
	if (search.range->out_of_reach) {
		fail_out_of_reach(block, search.range->name ? search.range->name : "unnamed_join",
				  ref->location);
		return false;
	}
	*out = *search.field;
	out->hidden = false;
	out->expr = bind_located(block, out->expr, ref->location);
	return true;
}

struct expr *bind_column_ref(struct block *block, const PgQuery__Node *node)
{
	struct field field;
	return scope_find_field(block, node->column_ref, &field) ? field.expr : NULL;
}

static bool add_fields(struct block *block, const struct range *range, int location,
		       struct field_list *out)
{
	LIST_EACH(field, &range->fields) {
		if (field->hidden)
			continue;
		LIST_PUSH(block->arena, out, *field);
		out->items[out->count - 1].expr = bind_located(block, field->expr, location);
	}
	return range_readable(block, range);
}

bool scope_expand_star(struct block *block, const PgQuery__ColumnRef *ref, struct field_list *out)
{
	if (ref->n_fields > 1) {
		const struct range *range = find_range(block, ref, (int)ref->n_fields - 1);
		return range && add_fields(block, range, ref->location, out);
	}
	if (!block->visible.count)
		return error_at(block->err, SQLSTATE_SYNTAX_ERROR, ref->location,
				"SELECT * with no tables specified is not valid");
	LIST_EACH(range, &block->visible)
		if (!(*range)->qualified_only && !add_fields(block, *range, ref->location, out))
			return false;
	return true;
}
