/* storage/view.c: matches a file's columns to a query's slots. */
#include "storage/view.h"

#include "expr/cast.h"
#include "expr/eval.h"
#include "expr/function.h"

static const struct value missing = { .null = true };

static bool add_cast(struct file_view *view, int slot, struct error *err)
{
	const struct column *to = view->query->slots.items[slot];
	const struct wanted_column *wanted = &view->wanted[slot];
	bool is_unmarked_text = wanted->type.id == TYPE_BYTEA && type_is_text(to->type);
	struct column *from = ARENA_NEW(view->arena, struct column);
	*from = (struct column){ 0, is_unmarked_text ? type_of(TYPE_TEXT) : wanted->type,
				 to->name };
	struct column_list *input = ARENA_NEW(view->arena, struct column_list);
	LIST_PUSH(view->arena, input, from);
	struct expr *expr = expr_cast(view->arena, expr_column(view->arena, from), to->type);
	view->sources[slot].is_unmarked_text = is_unmarked_text;
	view->sources[slot].reads_settings = expr_effects(expr) & FUNCTION_STABLE;
	view->sources[slot].cast =
		evaluator_new(view->arena, view->query->filter.env, input, &expr, 1, err);
	return view->sources[slot].cast;
}

static bool check_cast(const struct file_view *view, int slot, struct error *err)
{
	const struct column *to = view->query->slots.items[slot];
	const struct wanted_column *wanted = &view->wanted[slot];
	struct cast cast;
	if (wanted->is_declared ? !cast_find(wanted->type, to->type, &cast)
				: !type_equal(file_type_merge(to->type, wanted->type), to->type)) {
		error_set(err, SQLSTATE_DATATYPE_MISMATCH,
			  "column \"%s\" is %s here, and %s in the table", to->name,
			  type_format(view->arena, wanted->type),
			  type_format(view->arena, to->type));
		return !wanted->is_declared &&
		       error_hint(err, "Declare the column's type in the catalog's file.");
	}
	return true;
}

/* -1 if the file has no values for it.  A name in another case serves if no column has that. */
static int find_stored(const struct file_view *view, int wanted)
{
	const int *places = view->partition->places;
	if (places)
		return places[wanted] < view->layout->columns.count ? MAX(places[wanted], -1) : -1;
	const char *name = view->query->table->columns.items[wanted].name;
	int position = file_columns_find(&view->layout->columns, name);
	if (position < 0)
		return -1;
	const struct file_column *own = &view->layout->columns.items[position];
	if (own->type.id == TYPE_UNKNOWN && !view->partition->format->untyped)
		return -1;
	if (!strcmp(own->name, name))
		return position;
	LIST_EACH(column, &view->query->table->columns)
		if (!strcmp(own->name, column->name))
			return -1;
	return position;
}

static bool match_slot(struct file_view *view, int stored_count, int slot, struct error *err)
{
	int position = view->query->positions.items[slot];
	const struct table_column *column = &view->query->table->columns.items[position];
	struct wanted_column *wanted = &view->wanted[slot];
	*wanted = (struct wanted_column){ -1, column->type, column->traits & COLUMN_DECLARED };
	view->sources[slot].is_row_id =
		view->partition->places && view->partition->places[position] == PLACE_ROW_ID;
	if (position >= stored_count)
		view->sources[slot].constant = &view->partition->values[position - stored_count];
	else if ((wanted->position = find_stored(view, position)) < 0)
		view->sources[slot].constant = &missing;
	else if (!view->partition->format->untyped)
		wanted->type = view->layout->columns.items[wanted->position].type;
	return type_equal(wanted->type, column->type) ||
	       (check_cast(view, slot, err) && add_cast(view, slot, err));
}

/* For these, a cast to text is the quickest way to a member's text. */
static bool is_spelled_as_in_json(struct type type)
{
	return type_is_integer(type) || type.id == TYPE_NUMERIC;
}

/* A member that the file does not store by itself is taken out of the whole value. */
static bool match_member(struct file_view *view, const struct member_slot *member,
			 struct error *err)
{
	const struct format *format = view->partition->format;
	const struct slot_source *whole = &view->sources[member->whole];
	struct wanted_column *wanted = &view->wanted[member->slot];
	*wanted = view->wanted[member->whole];
	LIST_EACH(step, &member->path)
		if (!step->key)
			LIST_PUSH(view->arena, &wanted->elements, step->element);
	if (!whole->constant && !whole->cast && format->find_member &&
	    format->find_member(view->layout, &member->path, wanted))
		return !is_spelled_as_in_json(wanted->type) || add_cast(view, member->slot, err);
	struct column_list *input = ARENA_NEW(view->arena, struct column_list);
	LIST_PUSH(view->arena, input, view->query->slots.items[member->whole]);
	wanted->position = -1;
	view->sources[member->slot] =
		(struct slot_source){ &missing, .whole = member->whole,
				      .picker = evaluator_new(view->arena, view->query->filter.env,
							      input, &member->expr, 1, err) };
	return view->sources[member->slot].picker;
}

/* So that a column whose members are all that is read is neither fetched nor cached. */
static void drop_unread_wholes(struct file_view *view)
{
	const struct file_query *query = view->query;
	bool *is_read = ARENA_ARRAY(view->arena, bool, query->slots.count);
	struct column_list tested = file_query_tested(view->arena, query);
	LIST_EACH(slot, &tested)
		is_read[(*slot)->id] = true;
	LIST_EACH(slot, &query->outputs)
		is_read[*slot] = true;
	LIST_EACH(member, &query->members)
		is_read[member->whole] |= !view->wanted[member->slot].member;
	LIST_EACH(member, &query->members)
		if (!is_read[member->whole]) {
			view->sources[member->whole].constant = &missing;
			view->wanted[member->whole].position = -1;
		}
}

static bool match_slots(struct file_view *view, int stored_count, struct error *err)
{
	const struct file_query *query = view->query;
	for (int i = 0; i < query->slots.count; i++)
		if (query->positions.items[i] >= 0 && !match_slot(view, stored_count, i, err))
			return false;
	LIST_EACH(member, &query->members)
		if (!match_member(view, member, err))
			return false;
	if (query->members.count)
		drop_unread_wholes(view);
	return true;
}

struct file_view *file_view_open(struct arena *arena, const struct file_table *files,
				 const struct file_query *query, const struct partition *partition,
				 const struct file_entry *entry, struct error *err)
{
	int count = query->slots.count;
	struct file_view *view = ARENA_NEW(arena, struct file_view);
	*view = (struct file_view){ query, files->access, partition, entry, .arena = arena };
	if (!(view->layout = file_layout_get(files->access, arena, partition, entry, err)))
		return NULL;
	if (files->access->context->decoded.limit && !query->sample_rows && !query->is_single_pass)
		view->identity = file_identity(arena, partition, entry);
	view->wanted = ARENA_ARRAY(arena, struct wanted_column, count);
	view->sources = ARENA_ARRAY(arena, struct slot_source, count);
	view->zones = ARENA_ARRAY(arena, const struct zone *, count);
	if (match_slots(view, files->stored_count, err))
		return view;
	file_blame(entry, err);
	return NULL;
}

bool file_view_is_as_stored(const struct file_view *view, int slot)
{
	const struct slot_source *source = &view->sources[slot];
	return !source->constant && !view->wanted[slot].member &&
	       (!source->cast ||
		cast_keeps_value(view->wanted[slot].type, view->query->slots.items[slot]->type));
}

bool file_view_may_match(struct file_view *view, int unit)
{
	const struct file_unit *own = &view->layout->units.items[unit];
	for (int i = 0; i < view->query->slots.count; i++)
		view->zones[i] = own->zones && file_view_is_as_stored(view, i)
					 ? &own->zones[view->wanted[i].position]
					 : NULL;
	return own->rows && zones_may_pass(&view->query->filter, view->zones);
}
