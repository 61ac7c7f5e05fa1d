/* catalog/routines.c: keeps functions in a SQLite file, which other processes may have open too. */
#include "catalog/routines.h"

#include "catalog/catalog.h"
#include "catalog/state_file.h"
#include "core/buffer.h"

#define FILE_NAME "functions.db"

static const struct state_format format = {
	1,
	"CREATE TABLE functions (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL,"
	" result_oid INTEGER NOT NULL, volatility TEXT NOT NULL, is_strict INTEGER NOT NULL,"
	" body TEXT NOT NULL, signature TEXT NOT NULL UNIQUE);"
	"CREATE TABLE arguments (function INTEGER REFERENCES functions ON DELETE CASCADE,"
	" position INTEGER, name TEXT NOT NULL, type_oid INTEGER NOT NULL,"
	" PRIMARY KEY (function, position));",
};

const char *stored_routine_signature(struct arena *arena, const struct stored_routine *routine)
{
	struct buffer out = { 0 };
	buffer_printf(&out, "%s(", routine->name);
	for (int i = 0; i < function_arg_count(&routine->function); i++)
		buffer_printf(&out, "%s%s", i ? ", " : "",
			      type_format(arena, type_of(routine->function.args[i])));
	buffer_putc(&out, ')');
	return buffer_finish(&out, arena);
}

struct routines *routines_new(struct arena *arena, const char *data_folder, function_kernel *kernel)
{
	struct routines routines = { arena_printf(arena, "%s/" FILE_NAME, data_folder), kernel };
	return arena_copy(arena, &routines, sizeof(routines));
}

static uint8_t type_at(sqlite3_stmt *row, int column)
{
	return type_from_oid((uint32_t)sqlite3_column_int64(row, column)).id;
}

static void read_arguments(struct state_file *file, struct stored_routine *routine)
{
	sqlite3_stmt *row = state_query(
		file,
		"SELECT name, type_oid FROM arguments WHERE function = ? ORDER BY position LIMIT ?",
		"ii", routine->id, (int64_t)FUNCTION_MAX_ARGS);
	for (int i = 0; state_next(file, row); i++) {
		routine->arg_names[i] = state_text(file, row, 0);
		routine->function.args[i] = type_at(row, 1);
	}
}

/* Even an immutable one reads the session's time zone, for a result that has none. */
static unsigned flags_of(const struct stored_routine *routine)
{
	return FUNCTION_EXTERNAL | FUNCTION_RAISES | FUNCTION_MAY_GIVE_NULL |
	       (routine->strict ? 0 : FUNCTION_SEES_NULLS) |
	       (routine->volatility == VOLATILITY_VOLATILE ? FUNCTION_VOLATILE : FUNCTION_STABLE);
}

bool routines_read(const struct routines *routines, struct arena *arena, const char *name,
		   struct stored_routine_list *out, struct error *err)
{
	struct state_file file = state_begin(arena, routines->path, &format, false, err);
	sqlite3_stmt *row =
		state_query(&file,
			    "SELECT id, name, result_oid, unicode(volatility), is_strict, body"
			    " FROM functions WHERE ?1 IS NULL OR name = ?1 ORDER BY id",
			    "t", name);
	while (state_next(&file, row)) {
		struct stored_routine *routine = ARENA_NEW(arena, struct stored_routine);
		*routine = (struct stored_routine){ .id = sqlite3_column_int64(row, 0),
						    .name = state_text(&file, row, 1),
						    .volatility = sqlite3_column_int(row, 3),
						    .strict = sqlite3_column_int(row, 4),
						    .body = state_text(&file, row, 5) };
		routine->function =
			(struct function){ arena_printf(arena, DEFAULT_SCHEMA ".%s", routine->name),
					   type_at(row, 2), .flags = flags_of(routine),
					   .kernel = routines->kernel };
		read_arguments(&file, routine);
		LIST_PUSH(arena, out, routine);
	}
	return state_end(&file);
}

static void insert_routine(struct state_file *file, struct stored_routine *routine)
{
	const struct function *function = &routine->function;
	state_run(file, "INSERT INTO functions VALUES (nullif(?, 0), ?, ?, char(?), ?, ?, ?)",
		  "itiiitt", routine->id, routine->name,
		  (int64_t)type_oid(type_of(function->result)), (int64_t)routine->volatility,
		  (int64_t)routine->strict, routine->body,
		  stored_routine_signature(file->arena, routine));
	if (!file->failed)
		routine->id = sqlite3_last_insert_rowid(file->db);
	for (int64_t i = 0; i < function_arg_count(function); i++)
		state_run(file, "INSERT INTO arguments VALUES (?, ?, ?, ?)", "iiti", routine->id, i,
			  routine->arg_names[i], (int64_t)type_oid(type_of(function->args[i])));
}

bool routines_change(const struct routines *routines, const struct stored_routine_list *dropped,
		     const struct stored_routine_list *added, struct error *err)
{
	struct arena arena = { 0 };
	struct state_file file = state_begin(&arena, routines->path, &format, true, err);
	LIST_EACH(routine, dropped)
		state_run(&file, "DELETE FROM functions WHERE id = ?", "i", (*routine)->id);
	LIST_EACH(routine, added)
		insert_routine(&file, *routine);
	bool changed = state_end(&file);
	arena_release(&arena);
	return changed;
}
