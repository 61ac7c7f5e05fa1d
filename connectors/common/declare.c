/* connectors/common/declare.c: adds what an SQL source has declared to its table definitions. */
#include "connectors/common/declare.h"

#include "catalog/declarations.h"
#include "connectors/common/describe.h"

enum { CELL_TABLE, CELL_KIND, CELL_NAME, CELL_POSITION, CELL_COLUMN, CELL_FLAGS, CELL_TEXTS };

struct row {
	struct arena *arena;
	struct table *table;
	const char *const *cells;
};

static const char *keep(const struct row *row, int cell)
{
	const char *text = row->cells[cell];
	return text && *text ? arena_strdup(row->arena, text) : NULL;
}

static struct spelling keep_spelling(const struct row *row, int cell)
{
	return (struct spelling){ keep(row, cell), keep(row, cell + 1) };
}

static bool has_flag(const struct row *row, char flag)
{
	return strchr(row->cells[CELL_FLAGS], flag);
}

static int column_of(const struct row *row)
{
	const char *name = row->cells[CELL_COLUMN];
	return name ? table_find_column(row->table, name) : -1;
}

static void add_default(const struct row *row)
{
	struct declarations *declared = row->table->declarations;
	int column = column_of(row);
	if (column < 0)
		return;
	if (!declared->columns)
		declared->columns =
			ARENA_ARRAY(row->arena, struct declared_column, row->table->columns.count);
	declared->columns[column] = (struct declared_column){
		.expression = keep(row, CELL_TEXTS),
		.identity = (char)(has_flag(row, 'a')	? 'a'
				   : has_flag(row, 'd') ? 'd'
							: 0),
		.generated = (char)(has_flag(row, 's') ? 's' : 0),
	};
}

/* A table's indexes, or its constraints, differ in name. */
#define FIND_NAMED(list, wanted, found)          \
	LIST_EACH(each, list)                    \
		if (!strcmp(each->name, wanted)) \
	found = each

static void add_index_key(const struct row *row)
{
	struct declarations *declared = row->table->declarations;
	struct declared_index *index = NULL;
	FIND_NAMED(&declared->indexes, row->cells[CELL_NAME], index);
	if (!index) {
		LIST_PUSH(row->arena, &declared->indexes,
			  (struct declared_index){
				  arena_strdup(row->arena, row->cells[CELL_NAME]),
				  keep(row, CELL_TEXTS), has_flag(row, 'u'), has_flag(row, 'p'),
				  has_flag(row, 'c'), .predicate = keep(row, CELL_TEXTS + 2),
				  .definition = keep_spelling(row, CELL_TEXTS + 3) });
		index = &declared->indexes.items[declared->indexes.count - 1];
	}
	LIST_PUSH(row->arena, &index->keys,
		  (struct index_key){ column_of(row), keep(row, CELL_TEXTS + 1), has_flag(row, 'd'),
				      has_flag(row, 'n') });
	index->included += has_flag(row, 'i');
}

/* Adds the row's column to its constraint, which is new if it had none. */
static struct constraint *extend_constraint(const struct row *row, enum constraint_kind kind)
{
	struct declarations *declared = row->table->declarations;
	struct constraint *constraint = NULL;
	FIND_NAMED(&declared->constraints, row->cells[CELL_NAME], constraint);
	if (!constraint || constraint->kind != kind) {
		LIST_PUSH(row->arena, &declared->constraints,
			  (struct constraint){ arena_strdup(row->arena, row->cells[CELL_NAME]),
					       kind });
		constraint = &declared->constraints.items[declared->constraints.count - 1];
	}
	LIST_PUSH(row->arena, &constraint->columns, column_of(row));
	return constraint;
}

static char action_of(const char *words)
{
	static const char letters[] = "rcnd";
	for (const char *letter = letters; words && *letter; letter++)
		if ((words[0] == *letter && !words[1]) || !strcmp(words, action_words(*letter)))
			return *letter;
	return 'a';
}

static void add_foreign_key(const struct row *row)
{
	struct constraint *key = extend_constraint(row, CONSTRAINT_FOREIGN);
	const char *target = keep(row, CELL_TEXTS + 2);
	key->target =
		(struct table_reference){ arena_strdup(row->arena, row->cells[CELL_TEXTS]),
					  arena_strdup(row->arena, row->cells[CELL_TEXTS + 1]) };
	LIST_PUSH(row->arena, &key->target_columns, target ? target : "");
	key->on_update = action_of(row->cells[CELL_TEXTS + 3]);
	key->on_delete = action_of(row->cells[CELL_TEXTS + 4]);
	key->match = has_flag(row, 'f') ? 'f' : 's';
	key->deferrable = has_flag(row, 'D');
	key->deferred = has_flag(row, 'I');
}

static void add_check(const struct row *row)
{
	if (row->cells[CELL_TEXTS])
		extend_constraint(row, CONSTRAINT_CHECK)->check = keep_spelling(row, CELL_TEXTS);
}

static void add_query(const struct row *row)
{
	row->table->declarations->query = keep_spelling(row, CELL_TEXTS);
}

static void (*const adders[])(const struct row *row) = {
	add_default, add_index_key, add_foreign_key, add_check, add_query,
};

static void add_rows(struct arena *arena, const struct text_rows *rows, const char *schema,
		     const struct table_list *tables)
{
	LIST_EACH(table, tables)
		(*table)->declarations = ARENA_NEW(arena, struct declarations);
	LIST_EACH(cells, rows) {
		struct table_list found = table_list_range(tables, schema, (*cells)[CELL_TABLE]);
		size_t kind = (size_t)(*(*cells)[CELL_KIND] - '0');
		if (found.count && kind < ARRAY_SIZE(adders))
			adders[kind](&(struct row){ arena, found.items[0], *cells });
	}
	LIST_EACH(table, tables)
		declarations_add_keys(arena, (*table)->declarations);
}

/*
 * A server that only speaks the protocol may lack a catalog, and a login the right to one, and
 * still have its tables listed.  But a lost connection, a time-out or a lack of resources is an
 * error.
 */
static bool is_refusal(const struct error *err)
{
	return strncmp(err->sqlstate, "08", 2) != 0 && *err->sqlstate != '5';
}

bool sql_browse_tables(struct source *base, struct arena *arena, const char *schema,
		       const char *name, struct table_list *out, struct error *err)
{
	struct sql_source *source = sql_source_of(base);
	if (!sql_describe_tables(base, arena, schema, name, out, err))
		return false;
	if (!out->count || !source->driver->declare)
		return true;
	struct arena scratch = { 0 };
	struct text_rows rows;
	bool told = sql_source_ask(source, &scratch,
				   source->driver->declare(&scratch, name, BROWSE_WHOLE), schema,
				   name, &rows, err);
	if (told)
		add_rows(arena, &rows, schema, out);
	arena_release(&scratch);
	return told || is_refusal(err);
}

/* The indexes that plans use are read only to stand in for declarations that were refused. */
bool sql_browse_schema(struct source *base, struct arena *arena, const char *schema,
		       enum browsed depth, struct table_list *out, struct error *err)
{
	struct sql_source *source = sql_source_of(base);
	struct arena scratch = { 0 };
	struct text_rows rows;
	bool told =
		sql_source_ask(source, &scratch, source->driver->declare(&scratch, false, depth),
			       schema, NULL, &rows, err);
	struct inspection wanted = { INSPECT_COLUMNS, schema, .skips_keys = told,
				     .skips_sizes = depth < BROWSE_INDEXES };
	bool ok = (told || is_refusal(err)) && sql_read_tables(source, arena, wanted, out, err);
	if (ok && told)
		add_rows(arena, &rows, schema, out);
	arena_release(&scratch);
	return ok;
}

enum { REFERRED_TABLE, REFERRING_SCHEMA, REFERRING_TABLE };

static bool tells_all(const struct text_rows *rows)
{
	LIST_EACH(row, rows)
		if (!(*row)[REFERRED_TABLE])
			return false;
	return true;
}

static void add_referrer(struct arena *arena, const char *schema, const char *const *row,
			 struct table_list *tables)
{
	struct table *table = ARENA_NEW(arena, struct table);
	table->schema = schema;
	table->name = row[REFERRED_TABLE];
	table->declarations = ARENA_NEW(arena, struct declarations);
	table->declarations->referrer =
		(struct table_reference){ row[REFERRING_SCHEMA], row[REFERRING_TABLE] };
	LIST_PUSH(arena, tables, table);
}

bool sql_list_referred(struct source *base, struct arena *arena, const char *schema,
		       const char *name, struct table_list *out, struct error *err)
{
	struct sql_source *source = sql_source_of(base);
	const char *sql;
	for (int way = 0; source->driver->refer && (sql = source->driver->refer(arena, name, way));
	     way++) {
		struct text_rows rows;
		bool told = sql_source_ask(source, arena, sql, schema, name, &rows, err);
		if (!told && !is_refusal(err))
			return false;
		if (!told || !tells_all(&rows))
			continue;
		LIST_EACH(row, &rows)
			if (!name || !strcmp((*row)[REFERRED_TABLE], name))
				add_referrer(arena, schema, *row, out);
		break;
	}
	return true;
}
