/* catalog/views.c: keeps views in a SQLite file, which other processes may have open too. */
#include "catalog/views.h"

#include "catalog/declarations.h"
#include "catalog/metadata.h"
#include "catalog/state_file.h"
#include "catalog/view_source.h"

static const struct state_format format = {
	1,
	"CREATE TABLE views (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE,"
	" owner TEXT, query TEXT NOT NULL);"
	"CREATE TABLE view_columns (view INTEGER REFERENCES views ON DELETE CASCADE,"
	" position INTEGER, name TEXT NOT NULL, origin TEXT NOT NULL, type_oid INTEGER NOT NULL,"
	" type_modifier INTEGER NOT NULL, PRIMARY KEY (view, position));"
	"CREATE TABLE view_tables (view INTEGER REFERENCES views ON DELETE CASCADE,"
	" location INTEGER, catalog TEXT NOT NULL, schema TEXT NOT NULL, name TEXT NOT NULL,"
	" PRIMARY KEY (view, location));",
};

static struct state_file begin(struct source *source, struct arena *arena, bool writes,
			       struct error *err)
{
	return state_begin(arena, view_source_path(source), &format, writes, err);
}

struct table *view_new(struct arena *arena, const char *name)
{
	struct table *table = ARENA_NEW(arena, struct table);
	*table = (struct table){ .schema = DEFAULT_SCHEMA,
				 .name = name,
				 .kind = TABLE_VIEW,
				 .statistics.rows = -1,
				 .declarations = ARENA_NEW(arena, struct declarations),
				 .view = ARENA_NEW(arena, struct view) };
	return table;
}

static void read_parts(struct state_file *store, struct table *table)
{
	struct arena *arena = store->arena;
	struct view *view = table->view;
	sqlite3_stmt *row =
		state_query(store,
			    "SELECT name, origin, type_oid, type_modifier FROM view_columns"
			    " WHERE view = ? ORDER BY position",
			    "i", view->id);
	while (state_next(store, row)) {
		struct type type = type_from_oid((uint32_t)sqlite3_column_int64(row, 2));
		type.modifier = sqlite3_column_int(row, 3);
		LIST_PUSH(arena, &table->columns,
			  (struct table_column){ state_text(store, row, 0), type,
						 .native_type = type_format(arena, type) });
		LIST_PUSH(arena, &view->origins, state_text(store, row, 1));
	}
	row = state_query(store,
			  "SELECT location, catalog, schema, name FROM view_tables WHERE view = ?",
			  "i", view->id);
	while (state_next(store, row))
		LIST_PUSH(arena, &view->references,
			  (struct view_reference){ sqlite3_column_int(row, 0),
						   { state_text(store, row, 1),
						     state_text(store, row, 2),
						     state_text(store, row, 3) } });
}

static void read_views(struct state_file *store, const char *name, struct table_list *out)
{
	sqlite3_stmt *row = state_query(
		store, "SELECT id, name, owner, query FROM views WHERE ?1 IS NULL OR name = ?1",
		"t", name);
	while (state_next(store, row)) {
		struct table *table = view_new(store->arena, state_text(store, row, 1));
		*table->view =
			(struct view){ sqlite3_column_int64(row, 0), state_text(store, row, 2),
				       state_text(store, row, 3) };
		table->declarations->query.plain = table->view->query;
		read_parts(store, table);
		LIST_PUSH(store->arena, out, table);
	}
}

bool views_describe(struct source *source, struct arena *arena, const char *name,
		    struct table_list *out, struct error *err)
{
	struct state_file store = begin(source, arena, false, err);
	read_views(&store, name, out);
	return state_end(&store);
}

bool views_read(struct catalog *views, struct arena *arena, struct table_list *out,
		struct error *err)
{
	*out = (struct table_list){ 0 };
	if (!views_describe(views->source, arena, NULL, out, err))
		return false;
	LIST_EACH(table, out)
		(*table)->catalog = views;
	return true;
}

static void insert_view(struct state_file *store, const struct table *table)
{
	const struct view *view = table->view;
	state_run(store, "INSERT INTO views (name, owner, query) VALUES (?, ?, ?)", "ttt",
		  table->name, view->owner, view->query);
	int64_t id = store->failed ? 0 : sqlite3_last_insert_rowid(store->db);
	for (int64_t i = 0; i < table->columns.count; i++) {
		const struct table_column *column = &table->columns.items[i];
		state_run(store, "INSERT INTO view_columns VALUES (?, ?, ?, ?, ?, ?)", "iittii", id,
			  i, column->name, view->origins.items[i], (int64_t)type_oid(column->type),
			  (int64_t)column->type.modifier);
	}
	LIST_EACH(used, &view->references)
		state_run(store, "INSERT OR IGNORE INTO view_tables VALUES (?, ?, ?, ?, ?)",
			  "iittt", id, (int64_t)used->location, used->table.catalog,
			  used->table.schema, used->table.table);
}

bool views_change(struct catalog *views, const struct table_list *dropped,
		  const struct table_list *added, struct error *err)
{
	struct arena arena = { 0 };
	struct state_file store = begin(views->source, &arena, true, err);
	LIST_EACH(table, dropped)
		state_run(&store, "DELETE FROM views WHERE name = ?", "t", (*table)->name);
	LIST_EACH(table, added)
		insert_view(&store, *table);
	bool changed = state_end(&store);
	arena_release(&arena);
	metadata_forget(views);
	return changed;
}

bool table_is_named(const struct table *table, const struct object_name *name)
{
	return !strcmp(name->table, table->name) && !strcmp(name->schema, table->schema) &&
	       !strcmp(name->catalog, table->catalog->name);
}

bool view_reads(const struct table *view, const struct table *other)
{
	LIST_EACH(used, &view->view->references)
		if (table_is_named(other, &used->table))
			return true;
	return false;
}
