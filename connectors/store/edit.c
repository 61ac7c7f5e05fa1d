/* connectors/store/edit.c: applies edits to a state, copying only the tables that they touch. */
#include <stdlib.h>

#include "connectors/store/rollup.h"

#define MAX_COLUMNS 1600
/* Leaves room for the segments that one may be rewritten as. */
#define POSITION_STEP 1024

/* One edit being applied. */
struct editor {
	struct draft *draft;
	const struct edit *edit;
	struct stored_table *table; /* the draft's own copy */
	bool is_last;
	struct error *err;
};

struct edit edit_copy(struct arena *arena, const struct edit *edit)
{
	struct edit copy = *edit;
	if (edit->table) {
		copy.table = stored_table_copy(edit->table);
		shared_give(copy.table->home, arena);
	}
	copy.added = copy.removed = (struct segment_list){ 0 };
	LIST_APPEND(arena, &copy.added, &edit->added);
	LIST_APPEND(arena, &copy.removed, &edit->removed);
	copy.options = table_options_copy(arena, &edit->options);
	copy.expected = table_options_copy(arena, &edit->expected);
	copy.name = text_copy_or_null(arena, edit->name);
	copy.column.name = text_copy_or_null(arena, edit->column.name);
	copy.index = stored_index_copy(arena, edit->index);
	return copy;
}

static bool conflict(const struct editor *editor, const char *what)
{
	error_set(editor->err, SQLSTATE_SERIALIZATION_FAILURE,
		  "could not serialize access due to a concurrent change to the %s of \"%s\"", what,
		  editor->edit->table->name);
	return error_hint(editor->err, "Run the transaction again.");
}

static struct stored_table *own_copy(struct draft *draft, const struct stored_table *table)
{
	struct stored_table *copy = stored_table_copy(table);
	shared_give(copy->home, draft->arena);
	if (table->segments.count) {
		copy->segments = table->segments;
		LIST_DETACH(&copy->home->arena, &copy->segments);
	}
	LIST_PUSH(draft->arena, &draft->changed, copy);
	return copy;
}

static bool own_table(struct editor *editor)
{
	struct draft *draft = editor->draft;
	int64_t id = editor->edit->table->id;
	LIST_EACH(table, &draft->state->tables) {
		if ((*table)->id != id)
			continue;
		bool is_own = false;
		LIST_EACH(changed, &draft->changed)
			is_own |= *changed == *table;
		editor->table = *table = is_own ? *table : own_copy(draft, *table);
		return true;
	}
	return stored_table_missing(editor->edit->table->name, editor->err);
}

static int segment_compare(const void *left, const void *right)
{
	const struct segment *a = left, *b = right;
	if (a->position != b->position)
		return a->position < b->position ? -1 : 1;
	return THREE_WAY(a->id, b->id);
}

/* A branch's own segments get other positions in each state, but always keep their order. */
static bool remove_segments(struct editor *editor, const struct segment_list *removed,
			    int64_t *positions)
{
	struct draft *draft = editor->draft;
	struct segment_list *segments = &editor->table->segments;
	int kept = 0, found = 0;
	LIST_EACH(segment, segments) {
		if (found == removed->count || segment->id != removed->items[found].id) {
			segments->items[kept++] = *segment;
			continue;
		}
		positions[found++] = segment->position;
		LIST_PUSH(draft->arena, &draft->removed,
			  (struct placed_segment){ editor->table, *segment });
	}
	segments->count = kept;
	return found == removed->count || conflict(editor, "rows");
}

static void add_segments(struct editor *editor, int64_t *positions)
{
	struct draft *draft = editor->draft;
	struct stored_table *table = editor->table;
	bool is_rewrite = editor->edit->is_rewrite;
	LIST_EACH(added, &editor->edit->added) {
		struct segment segment = *added;
		int count = table->segments.count;
		int64_t last = count ? table->segments.items[count - 1].position : 0;
		segment.position = is_rewrite ? positions[added->position]++ : last + POSITION_STEP;
		LIST_PUSH(&table->home->arena, &table->segments, segment);
		LIST_PUSH(draft->arena, &draft->added, (struct placed_segment){ table, segment });
	}
	if (is_rewrite && table->segments.count)
		qsort(table->segments.items, (size_t)table->segments.count, sizeof(struct segment),
		      segment_compare);
}

static bool edit_rows(struct editor *editor)
{
	const struct edit *edit = editor->edit;
	struct stored_table *table = editor->table;
	LIST_EACH(expected, &edit->expected) {
		const char *value = table_options_find(&table->options, expected->name);
		if (value && expected->value ? strcmp(value, expected->value) != 0
					     : value != expected->value)
			return conflict(editor, "options");
	}
	LIST_EACH(column, &table->columns)
		if (edit->added.count && column->not_null && !column->dropped &&
		    column->added > edit->table->shape)
			return conflict(editor, "columns");
	int64_t *positions = ARENA_ARRAY(editor->draft->arena, int64_t, edit->removed.count);
	if (edit->removed.count && !remove_segments(editor, &edit->removed, positions))
		return false;
	add_segments(editor, positions);
	return options_apply(table, &edit->options, editor->err);
}

static bool create_table(struct editor *editor)
{
	struct draft *draft = editor->draft;
	const struct stored_table *table = editor->edit->table;
	if (!state_check_free(draft->state, table->schema, table->name, editor->err))
		return false;
	if (state_table_in(draft->state, table->folder))
		return conflict(editor, "folder");
	editor->table = own_copy(draft, table);
	LIST_PUSH(&draft->state->home->arena, &draft->state->tables, editor->table);
	LIST_PUSH(draft->arena, &draft->created, editor->table);
	return edit_rows(editor);
}

static bool drop_table(struct editor *editor)
{
	struct draft *draft = editor->draft;
	struct stored_table *table = editor->table;
	LIST_EACH(segment, &table->segments)
		LIST_PUSH(draft->arena, &draft->removed,
			  (struct placed_segment){ table, *segment });
	LIST_PUSH(draft->arena, &draft->dropped, table);
	int kept = 0;
	LIST_EACH(other, &draft->state->tables)
		if (*other != table)
			draft->state->tables.items[kept++] = *other;
	draft->state->tables.count = kept;
	return true;
}

static bool rename_table(struct editor *editor)
{
	struct stored_table *table = editor->table;
	if (!state_check_free(editor->draft->state, table->schema, editor->edit->name, editor->err))
		return false;
	table->name = arena_strdup(&table->home->arena, editor->edit->name);
	return true;
}

static bool check_new_column(const struct stored_table *table, const char *name, struct error *err)
{
	if (!strcmp(name, ROW_ID_COLUMN))
		return error_set(err, SQLSTATE_DUPLICATE_COLUMN,
				 "column name \"%s\" conflicts with a system column name", name);
	return stored_column_find(table, name) < 0 ||
	       error_set(err, SQLSTATE_DUPLICATE_COLUMN,
			 "column \"%s\" of relation \"%s\" already exists", name, table->name);
}

bool stored_column_add(struct stored_table *table, struct stored_column column, struct error *err)
{
	int element = type_element(column.type).id;
	if (!check_new_column(table, column.name, err))
		return false;
	if (table->columns.count == MAX_COLUMNS)
		return error_set(err, SQLSTATE_TOO_MANY_COLUMNS,
				 "tables can have at most %d columns", MAX_COLUMNS);
	if (element <= TYPE_UNKNOWN || element == TYPE_RECORD || element == TYPE_VOID ||
	    element >= TYPE_ANY)
		return error_set(err, SQLSTATE_INVALID_TABLE_DEFINITION,
				 "column \"%s\" has pseudo-type %s", column.name,
				 type_format(&table->home->arena, column.type));
	if (column.not_null && table->segments.count)
		return error_set(err, SQLSTATE_NOT_NULL_VIOLATION,
				 "column \"%s\" of relation \"%s\" contains null values",
				 column.name, table->name);
	column.name = arena_strdup(&table->home->arena, column.name);
	column.added = table->shape;
	LIST_PUSH(&table->home->arena, &table->columns, column);
	return true;
}

/* The edits that follow have files of the shape that this one gave when it was made. */
static bool reshape(struct editor *editor)
{
	return editor->table->shape++ == editor->edit->table->shape || editor->is_last ||
	       conflict(editor, "columns");
}

static bool add_column(struct editor *editor)
{
	return reshape(editor) &&
	       stored_column_add(editor->table, editor->edit->column, editor->err);
}

/* Those of a name, or if that is NULL those on a column.  True if there were any. */
static bool remove_indexes(struct stored_table *table, const char *name, int column)
{
	int kept = 0, count = table->indexes.count;
	LIST_EACH(index, &table->indexes)
		if (name ? strcmp(index->name, name) != 0 : index->column != column)
			table->indexes.items[kept++] = *index;
	table->indexes.count = kept;
	return kept < count;
}

static bool drop_column(struct editor *editor)
{
	struct stored_table *table = editor->table;
	int column = stored_column_get(table, editor->edit->column.name, editor->err);
	if (column < 0 || !reshape(editor))
		return false;
	if (!rollups_allow_drop(store_describe(editor->draft->arena, table),
				editor->edit->column.name, editor->err))
		return false;
	if (stored_table_width(table) == 1)
		return error_set(editor->err, SQLSTATE_FEATURE_NOT_SUPPORTED,
				 "cannot drop the only column of table \"%s\"", table->name);
	options_follow_column(table, column, NULL);
	remove_indexes(table, NULL, column);
	table->columns.items[column].dropped = table->shape;
	return true;
}

static bool rename_column(struct editor *editor)
{
	struct stored_table *table = editor->table;
	const char *name = editor->edit->name;
	int column = stored_column_get(table, editor->edit->column.name, editor->err);
	if (column < 0 || !check_new_column(table, name, editor->err) || !reshape(editor))
		return false;
	options_follow_column(table, column, name);
	table->columns.items[column].name = arena_strdup(&table->home->arena, name);
	return true;
}

static bool create_schema(struct editor *editor)
{
	struct store_state *state = editor->draft->state;
	const char *name = editor->edit->name;
	if (state_has_schema(state, name))
		return error_set(editor->err, SQLSTATE_DUPLICATE_SCHEMA,
				 "schema \"%s\" already exists", name);
	LIST_PUSH(&state->home->arena, &state->schemas, arena_strdup(&state->home->arena, name));
	return true;
}

static bool drop_schema(struct editor *editor)
{
	struct store_state *state = editor->draft->state;
	const char *name = editor->edit->name;
	if (!state_has_schema(state, name))
		return error_set(editor->err, SQLSTATE_INVALID_SCHEMA_NAME,
				 "schema \"%s\" does not exist", name);
	if (!strcmp(name, STORE_SCHEMA))
		return error_set(editor->err, SQLSTATE_FEATURE_NOT_SUPPORTED,
				 "cannot drop schema %s, which every store has", name);
	LIST_EACH(table, &state->tables)
		if (!strcmp((*table)->schema, name))
			return error_set(editor->err, SQLSTATE_DEPENDENT_OBJECTS_STILL_EXIST,
					 "cannot drop schema %s because other objects depend on it",
					 name);
	int kept = 0;
	LIST_EACH(schema, &state->schemas)
		if (strcmp(*schema, name) != 0)
			state->schemas.items[kept++] = *schema;
	state->schemas.count = kept;
	return true;
}

static bool add_index(struct editor *editor)
{
	struct stored_table *table = editor->table;
	struct stored_index index = editor->edit->index, other;
	struct arena *arena = &table->home->arena;
	if (state_find_index(editor->draft->state, editor->draft->arena, table->schema, index.name,
			     &other))
		return error_set(editor->err, SQLSTATE_DUPLICATE_TABLE,
				 "relation \"%s\" already exists", index.name);
	if (stored_column_place(table, index.column, table->shape) < 0)
		return conflict(editor, "columns");
	LIST_PUSH(arena, &table->indexes, stored_index_copy(arena, index));
	return true;
}

static bool drop_index(struct editor *editor)
{
	const struct stored_index *index = &editor->edit->index;
	if (!remove_indexes(editor->table, index->name, index->column))
		option_follow_column(editor->table, INDEXES_OPTION, index->column, NULL);
	return true;
}

static bool change(struct editor *editor)
{
	static bool (*const changes[])(struct editor * editor) = {
		[CHANGE_DROP_TABLE] = drop_table,	[CHANGE_RENAME_TABLE] = rename_table,
		[CHANGE_ADD_COLUMN] = add_column,	[CHANGE_DROP_COLUMN] = drop_column,
		[CHANGE_RENAME_COLUMN] = rename_column, [CHANGE_CREATE_SCHEMA] = create_schema,
		[CHANGE_DROP_SCHEMA] = drop_schema,
	};
	const struct edit *edit = editor->edit;
	return (edit->change == CHANGE_OPTIONS || changes[edit->change](editor)) &&
	       (!editor->table || options_apply(editor->table, &edit->options, editor->err));
}

static bool apply(struct editor *editor)
{
	static bool (*const kinds[])(struct editor * editor) = {
		[EDIT_ROWS] = edit_rows,	[EDIT_CREATE] = create_table,
		[EDIT_CHANGE] = change,		[EDIT_ADD_INDEX] = add_index,
		[EDIT_DROP_INDEX] = drop_index,
	};
	const struct edit *edit = editor->edit;
	return (edit->kind == EDIT_CREATE || !edit->table || own_table(editor)) &&
	       kinds[edit->kind](editor);
}

bool draft_make(struct draft *draft, struct arena *arena, const struct store_state *before,
		const struct edit *edits, int count, bool is_final, struct error *err)
{
	struct store_state *state = state_new();
	struct arena *home = &state->home->arena;
	*draft = (struct draft){ arena, state };
	state->generation = before->generation;
	LIST_EACH(schema, &before->schemas)
		LIST_PUSH(home, &state->schemas, arena_strdup(home, *schema));
	LIST_APPEND(home, &state->tables, &before->tables);
	for (int i = 0; i < count; i++) {
		if (!apply(&(struct editor){ draft, &edits[i], NULL, is_final && i == count - 1,
					     err })) {
			shared_drop(state->home);
			return false;
		}
	}
	LIST_EACH(table, &state->tables)
		shared_lend((*table)->home, home);
	return true;
}
