/* connectors/store/manifest.c: keeps a store's state in its SQLite file. */
#include "catalog/state_file.h"
#include "connectors/store/store.h"

static const struct state_format format = {
	1,
	"CREATE TABLE store (generation INTEGER NOT NULL, next_id INTEGER NOT NULL);"
	"INSERT INTO store VALUES (0, 1);"
	"CREATE TABLE schemas (name TEXT PRIMARY KEY);"
	"CREATE TABLE tables (id INTEGER PRIMARY KEY, schema TEXT NOT NULL, name TEXT NOT NULL,"
	" folder TEXT NOT NULL, shape INTEGER NOT NULL);"
	"CREATE TABLE columns (table_id INTEGER REFERENCES tables ON DELETE CASCADE,"
	" number INTEGER, name TEXT NOT NULL, type INTEGER NOT NULL, modifier INTEGER NOT NULL,"
	" not_null INTEGER NOT NULL, added INTEGER NOT NULL, dropped INTEGER NOT NULL,"
	" PRIMARY KEY (table_id, number)) WITHOUT ROWID;"
	"CREATE TABLE options (table_id INTEGER REFERENCES tables ON DELETE CASCADE,"
	" number INTEGER, name TEXT NOT NULL, value TEXT NOT NULL,"
	" PRIMARY KEY (table_id, number)) WITHOUT ROWID;"
	"CREATE TABLE indexes (table_id INTEGER REFERENCES tables ON DELETE CASCADE,"
	" number INTEGER, name TEXT NOT NULL, owner TEXT, column_number INTEGER NOT NULL,"
	" kind TEXT NOT NULL,"
	" PRIMARY KEY (table_id, number)) WITHOUT ROWID;"
	"CREATE TABLE segments (table_id INTEGER REFERENCES tables ON DELETE CASCADE, id INTEGER,"
	" position INTEGER NOT NULL, rows INTEGER NOT NULL, bytes INTEGER NOT NULL,"
	" born INTEGER NOT NULL, shape INTEGER NOT NULL, is_full INTEGER NOT NULL,"
	" PRIMARY KEY (table_id, id)) WITHOUT ROWID;"
	"CREATE VIEW files AS SELECT schema, name, printf('%s/%012d.parquet', folder, s.id) AS path,"
	" rows, bytes FROM tables t JOIN segments s ON table_id = t.id;",
};

static struct state_file begin(struct store *store, struct arena *arena, bool writes,
			       struct error *err)
{
	return state_resume(&store->manifest, arena, store_path(arena, store, MANIFEST_NAME),
			    &format, writes, err);
}

static int64_t read_number(struct state_file *file, const char *sql)
{
	int64_t number = 0;
	for (sqlite3_stmt *row = state_query(file, sql, ""); state_next(file, row);)
		number = sqlite3_column_int64(row, 0);
	return number;
}

/* A row of the manifest, as part of a table.  Its texts lie in the table's home. */
struct row {
	struct state_file *file;
	sqlite3_stmt *statement;
	struct stored_table *table;
};

static const char *text_at(const struct row *row, int column)
{
	return text_copy_or_null(&row->table->home->arena,
				 (const char *)sqlite3_column_text(row->statement, column));
}

static int64_t number_at(const struct row *row, int column)
{
	return sqlite3_column_int64(row->statement, column);
}

static bool read_column(const struct row *row)
{
	struct type type = type_from_oid((uint32_t)number_at(row, 1));
	type.modifier = (int32_t)number_at(row, 2);
	LIST_PUSH(&row->table->home->arena, &row->table->columns,
		  (struct stored_column){ text_at(row, 0), type, number_at(row, 3),
					  (int)number_at(row, 4), (int)number_at(row, 5) });
	return type.id;
}

static bool read_option(const struct row *row)
{
	LIST_PUSH(&row->table->home->arena, &row->table->options,
		  (struct table_option){ text_at(row, 0), text_at(row, 1) });
	return true;
}

static bool read_index(const struct row *row)
{
	struct stored_index index = { text_at(row, 0), text_at(row, 1), (int)number_at(row, 2),
				      index_kind_find(text_at(row, 3)) };
	LIST_PUSH(&row->table->home->arena, &row->table->indexes, index);
	return index.kind && index.column >= 0 && index.column < row->table->columns.count;
}

static bool read_segment(const struct row *row)
{
	LIST_PUSH(&row->table->home->arena, &row->table->segments,
		  (struct segment){ number_at(row, 0), number_at(row, 1), number_at(row, 2),
				    number_at(row, 3), number_at(row, 4), (int)number_at(row, 5),
				    number_at(row, 6) });
	return number_at(row, 2) > 0 && number_at(row, 2) <= SEGMENT_ROWS;
}

static const struct part {
	const char *query;
	bool (*read)(const struct row *row); /* false if it makes no sense */
} parts[] = {
	{ "SELECT name, type, modifier, not_null, added, dropped FROM columns WHERE table_id = ?"
	  " ORDER BY number",
	  read_column },
	{ "SELECT name, value FROM options WHERE table_id = ? ORDER BY number", read_option },
	{ "SELECT name, owner, column_number, kind FROM indexes WHERE table_id = ?"
	  " ORDER BY number",
	  read_index },
	{ "SELECT id, position, rows, bytes, born, shape, is_full FROM segments WHERE table_id = ?"
	  " ORDER BY position, id",
	  read_segment },
};

static struct stored_table *read_table(struct state_file *file, sqlite3_stmt *statement)
{
	struct stored_table *table = stored_table_new();
	struct row row = { file, statement, table };
	*table = (struct stored_table){ table->home,	  number_at(&row, 0),
					text_at(&row, 1), text_at(&row, 2),
					text_at(&row, 3), (int)number_at(&row, 4) };
	bool is_sound = folder_is_plain(table->folder);
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		for (row.statement = state_query(file, parts[i].query, "i", table->id);
		     state_next(file, row.statement);)
			is_sound &= parts[i].read(&row);
	if (!file->failed && !(is_sound && stored_table_width(table)))
		file->failed =
			!error_set(file->err, SQLSTATE_DATA_CORRUPTED,
				   "damaged table \"%s\" in \"%s\"", table->name, file->path);
	return table;
}

static struct store_state *read_state(struct state_file *file, int64_t generation)
{
	struct store_state *state = state_new();
	struct arena *arena = &state->home->arena;
	state->generation = generation;
	for (sqlite3_stmt *row = state_query(file, "SELECT name FROM schemas", "");
	     state_next(file, row);)
		LIST_PUSH(arena, &state->schemas, arena_strdup(arena, state_text(file, row, 0)));
	for (sqlite3_stmt *row =
		     state_query(file, "SELECT id, schema, name, folder, shape FROM tables", "");
	     state_next(file, row);) {
		struct stored_table *table = read_table(file, row);
		shared_give(table->home, arena);
		LIST_PUSH(arena, &state->tables, table);
	}
	return state;
}

bool manifest_load(struct store *store, struct store_state **out, struct error *err)
{
	struct arena arena = { 0 };
	struct state_file file = begin(store, &arena, false, err);
	int64_t generation = read_number(&file, "SELECT generation FROM store");
	*out = generation == store->current->generation ? NULL : read_state(&file, generation);
	bool ok = state_pause(&file);
	if (!ok && *out)
		shared_drop((*out)->home);
	arena_release(&arena);
	return ok;
}

static void save_columns(struct state_file *file, const struct stored_table *table)
{
	LIST_EACH(column, &table->columns)
		state_run(file, "REPLACE INTO columns VALUES (?, ?, ?, ?, ?, ?, ?, ?)", "iitiiiii",
			  table->id, (int64_t)(column - table->columns.items), column->name,
			  (int64_t)type_oid(column->type), (int64_t)column->type.modifier,
			  (int64_t)column->not_null, (int64_t)column->added,
			  (int64_t)column->dropped);
}

/* `before` is NULL for a new one. */
static void save_table(struct state_file *file, const struct stored_table *table,
		       const struct stored_table *before)
{
	if (!before || before->shape != table->shape || strcmp(before->name, table->name) != 0) {
		state_run(file,
			  "INSERT INTO tables VALUES (?1, ?2, ?3, ?4, ?5)"
			  " ON CONFLICT (id) DO UPDATE SET name = ?3, shape = ?5",
			  "ittti", table->id, table->schema, table->name, table->folder,
			  (int64_t)table->shape);
		save_columns(file, table);
	}
	if (before && before->options.count)
		state_run(file, "DELETE FROM options WHERE table_id = ?", "i", table->id);
	LIST_EACH(option, &table->options)
		state_run(file, "INSERT INTO options VALUES (?, ?, ?, ?)", "iitt", table->id,
			  (int64_t)(option - table->options.items), option->name, option->value);
	if (before && before->indexes.count)
		state_run(file, "DELETE FROM indexes WHERE table_id = ?", "i", table->id);
	LIST_EACH(index, &table->indexes)
		state_run(file, "INSERT INTO indexes VALUES (?, ?, ?, ?, ?, ?)", "iittit",
			  table->id, (int64_t)(index - table->indexes.items), index->name,
			  index->owner, (int64_t)index->column, index_kind_name(index->kind));
}

static void save_schemas(struct state_file *file, const struct store_state *state,
			 const struct store_state *before)
{
	LIST_EACH(schema, &before->schemas)
		if (!state_has_schema(state, *schema))
			state_run(file, "DELETE FROM schemas WHERE name = ?", "t", *schema);
	LIST_EACH(schema, &state->schemas)
		if (!state_has_schema(before, *schema))
			state_run(file, "INSERT INTO schemas VALUES (?)", "t", *schema);
}

bool manifest_save(struct store *store, const struct draft *draft, struct error *err)
{
	struct state_file file = begin(store, draft->arena, true, err);
	state_run(&file, "UPDATE store SET generation = ?", "i", draft->state->generation);
	save_schemas(&file, draft->state, store->current);
	LIST_EACH(table, &draft->changed)
		save_table(&file, *table, state_table(store->current, (*table)->id));
	LIST_EACH(added, &draft->added) {
		const struct segment *segment = &added->segment;
		state_run(&file, "INSERT INTO segments VALUES (?, ?, ?, ?, ?, ?, ?, ?)", "iiiiiiii",
			  added->table->id, segment->id, segment->position, segment->rows,
			  segment->bytes, segment->born, (int64_t)segment->shape,
			  (int64_t)segment->is_full);
	}
	LIST_EACH(removed, &draft->removed)
		state_run(&file, "DELETE FROM segments WHERE table_id = ? AND id = ?", "ii",
			  removed->table->id, removed->segment.id);
	LIST_EACH(table, &draft->dropped)
		state_run(&file, "DELETE FROM tables WHERE id = ?", "i", (*table)->id);
	return state_pause(&file);
}

int64_t manifest_take_ids(struct store *store, int count, struct error *err)
{
	struct arena arena = { 0 };
	struct state_file file = begin(store, &arena, true, err);
	int64_t first = read_number(&file, "SELECT next_id FROM store");
	state_run(&file, "UPDATE store SET next_id = ?", "i", first + count);
	bool ok = state_pause(&file);
	arena_release(&arena);
	return ok ? first : 0;
}
