/*
 * connectors/sqlite/load.c: writes through one prepared INSERT in one transaction.  A column's
 * affinity turns text that looks like a number into one, so such values are checked first.
 */
#include "connectors/common/load.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "connectors/common/type_note.h"
#include "connectors/sqlite/connection.h"
#include "core/numeric_math.h"

struct insertion {
	sqlite3_stmt *statement;
	bool *converts; /* by column: its affinity is numeric */
};

/* A file has one lock, and other programs should not wait for a slow source. */
static bool must_wait(const struct connection *connection)
{
	return true;
}

/* A float has 15 sure digits.  The word TEXT keeps SQLite from making one of a longer number. */
static const char *spell_decimal(struct arena *arena, struct type type)
{
	if (type.modifier < 0 || type_scale(type) < 0 || type_scale(type) > type_precision(type))
		return "DECIMAL TEXT";
	return arena_printf(arena, "DECIMAL%s(%d,%d)",
			    type_precision(type) > DBL_DIG ? " TEXT" : "", type_precision(type),
			    type_scale(type));
}

/* The notes that are written have the affinity of their type's usual name. */
static const char *spell_type(struct arena *arena, const struct table *table, struct type type)
{
	static const char *const names[TYPE_COUNT] = {
		[TYPE_BOOL] = "BOOLEAN",	[TYPE_INT8] = "INTEGER",
		[TYPE_FLOAT8] = "REAL",		[TYPE_TEXT] = "TEXT",
		[TYPE_VARCHAR] = "VARCHAR",	[TYPE_NAME] = "TEXT",
		[TYPE_BYTEA] = "BLOB",		[TYPE_DATE] = "DATE",
		[TYPE_TIME] = "TIME",		[TYPE_UUID] = "UUID",
		[TYPE_TIMESTAMP] = "TIMESTAMP", [TYPE_TIMESTAMPTZ] = "TIMESTAMPTZ",
		[TYPE_JSON] = "JSON TEXT",	[TYPE_JSONB] = "JSONB TEXT",
	};
	if (type_is_array(type))
		return NULL;
	if (type.id == TYPE_NUMERIC)
		return spell_decimal(arena, type);
	if (type.modifier < 0 && names[type.id])
		return names[type.id];
	return lite_takes_note(type) ? type_note(arena, type) : NULL;
}

/* By SQLite's rules, in their order. */
static bool has_numeric_affinity(const char *declared)
{
	return strcasestr(declared, "int") ||
	       !(!*declared || strcasestr(declared, "char") || strcasestr(declared, "clob") ||
		 strcasestr(declared, "text") || strcasestr(declared, "blob"));
}

static bool run(struct lite_connection *lite, const char *sql, struct error *err)
{
	return !sqlite3_exec(lite->db, sql, NULL, NULL, NULL) || lite_error(lite, err);
}

/* SQLite would leave the rows that refer to it, or delete them along with it. */
static bool drop_table(struct lite_connection *lite, struct load *load, struct error *err)
{
	struct text_rows referrers = { 0 };
	const char *name = load->table->name;
	if (!lite_ask(&lite->base, load->arena,
		      "SELECT s.name FROM sqlite_schema s, pragma_foreign_key_list(s.name) k WHERE "
		      "s.type = 'table' AND s.name <> ?1 AND k.\"table\" = ?1 COLLATE NOCASE",
		      &(struct string_list){ &name, 1 }, 0, &referrers, err))
		return false;
	if (referrers.count)
		return error_set(err, SQLSTATE_DEPENDENT_OBJECTS_STILL_EXIST,
				 "cannot drop table \"%s\" because table \"%s\" refers to it", name,
				 referrers.items[0][0]);
	return run(lite, arena_printf(load->arena, "DROP TABLE %s", load->target), err);
}

static bool prepare_insert(struct lite_connection *lite, struct load *load, struct error *err)
{
	struct insertion *insertion = load->state;
	struct buffer sql = { 0 };
	buffer_printf(&sql, "INSERT INTO %s ", load->target);
	if (load->columns.count)
		buffer_printf(&sql, "(%s) VALUES (", load->column_list);
	else
		buffer_puts(&sql, "DEFAULT VALUES");
	insertion->converts = ARENA_ARRAY(load->arena, bool, load->columns.count);
	for (int i = 0; i < load->columns.count; i++) {
		buffer_puts(&sql, i + 1 < load->columns.count ? "?, " : "?)");
		insertion->converts[i] = has_numeric_affinity(load->columns.items[i]->native_type);
	}
	return !sqlite3_prepare_v2(lite->db, buffer_finish(&sql, load->arena), -1,
				   &insertion->statement, NULL) ||
	       lite_error(lite, err);
}

/* The whole lock is taken here, where a cancel can end the wait.  Keys are checked at the end. */
static bool open_load(struct connection *connection, struct load *load, struct error *err)
{
	struct lite_connection *lite = lite_connection_of(connection);
	if (!lite_check_file(lite, err) ||
	    !run(lite,
		 "PRAGMA query_only = 0; PRAGMA foreign_keys = 1; BEGIN EXCLUSIVE; "
		 "PRAGMA defer_foreign_keys = 1",
		 err))
		return false;
	if (load->kind == LOAD_DROP)
		return drop_table(lite, load, err);
	if (load->kind == LOAD_CREATE &&
	    !run(lite,
		 arena_printf(load->arena, "CREATE TABLE %s (%s)", load->target, load->definitions),
		 err))
		return false;
	return prepare_insert(lite, load, err);
}

/* True if numeric affinity would make it a number that prints in another way. */
static bool would_change(struct arena *arena, const struct text *text)
{
	const char *string = text_to_string(arena, text);
	char *end, printed[32];
	if (string[strspn(string, "0123456789+-.eE \t\n\v\f\r")])
		return false;
	double real = strtod(string, &end);
	if (end == string || end[strspn(end, " \t\n\v\f\r")])
		return false;
	if (real == trunc(real))
		*format_int(printed, strtoll(string, NULL, 10)) = '\0';
	else
		sqlite3_snprintf(sizeof(printed), printed, "%!.15g", real);
	return strcmp(printed, string) != 0;
}

/* These bind a value that is not NULL, and return false if the column would change it. */

static bool bind_decimal(struct arena *arena, sqlite3_stmt *statement, int number,
			 const struct numeric *decimal)
{
	int64_t integer;
	if (!numeric_trim(arena, decimal).scale && numeric_to_int(arena, decimal, &integer))
		return !sqlite3_bind_int64(statement, number, integer);
	double real = numeric_to_double(decimal);
	if (numeric_digits(decimal) > DBL_DIG || decimal->scale > DBL_DIG) {
		struct numeric read_back = lite_decimal_of(arena, real);
		if (numeric_compare(decimal, &read_back))
			return false;
	}
	return !sqlite3_bind_double(statement, number, real);
}

static bool bind_value(struct load *load, int column, const struct vector *vector,
		       const struct vector *printed, size_t row)
{
	const struct insertion *insertion = load->state;
	sqlite3_stmt *statement = insertion->statement;
	bool converts = insertion->converts[column];
	if (type_is_integer(vector->type))
		return !sqlite3_bind_int64(statement, column + 1, ((int64_t *)vector->values)[row]);
	if (type_is_float(vector->type)) {
		double real = ((const double *)vector->values)[row];
		return !isnan(real) && !sqlite3_bind_double(statement, column + 1, real);
	}
	if (vector->type.id == TYPE_NUMERIC && converts) {
		struct value value = vector_get(vector, row);
		if (!value.numeric.kind)
			return bind_decimal(&load->scratch, statement, column + 1, &value.numeric);
	}
	const struct text *text = (const struct text *)printed->values + row;
	if (vector->type.id == TYPE_BYTEA)
		return !sqlite3_bind_blob64(statement, column + 1, text_data(text), text->length,
					    SQLITE_STATIC);
	return !(converts && would_change(&load->scratch, text)) &&
	       !sqlite3_bind_text64(statement, column + 1, text_data(text), text->length,
				    SQLITE_STATIC, SQLITE_UTF8);
}

static bool insert_row(struct lite_connection *lite, struct load *load, const struct batch *batch,
		       const struct vector *printed, size_t row, struct error *err)
{
	sqlite3_stmt *statement = ((struct insertion *)load->state)->statement;
	for (int i = 0; i < batch->width; i++) {
		const struct vector *vector = &batch->columns[i];
		if (vector_is_null(vector, row)) {
			sqlite3_bind_null(statement, i + 1);
		} else if (!bind_value(load, i, vector, &printed[i], row)) {
			struct value value = vector_get(vector, row);
			return load_refuse_value(load, i, &value, SQLSTATE_DATA_EXCEPTION, NULL,
						 err);
		}
	}
	bool ok = sqlite3_step(statement) == SQLITE_DONE || lite_error(lite, err);
	sqlite3_reset(statement);
	return ok && (sqlite3_changes(lite->db) ||
		      error_set(err, SQLSTATE_INTEGRITY_CONSTRAINT_VIOLATION,
				"table \"%s\" ignored a row, by ON CONFLICT IGNORE or a trigger",
				load->table->name));
}

static bool send_rows(struct connection *connection, struct load *load, const struct batch *batch,
		      struct error *err)
{
	struct vector *printed = ARENA_ARRAY(&load->scratch, struct vector, batch->width);
	for (int i = 0; i < batch->width; i++) {
		struct type type = batch->columns[i].type;
		if (load->columns.items[i]->not_null && !load_refuse_nulls(load, batch, i, err))
			return false;
		if (!type_is_integer(type) && !type_is_float(type) &&
		    !load_print_column(load, batch, i, &printed[i], err))
			return false;
	}
	for (size_t row = 0; row < batch->count; row++)
		if (!insert_row(lite_connection_of(connection), load, batch, printed, row, err))
			return false;
	return true;
}

static bool commit_load(struct connection *connection, struct load *load, struct error *err)
{
	return run(lite_connection_of(connection), "COMMIT", err);
}

static void close_load(struct connection *connection, struct load *load)
{
	struct error ignored;
	sqlite3_finalize(((struct insertion *)load->state)->statement);
	lite_finish(connection);
	if (!run(lite_connection_of(connection), "PRAGMA query_only = 1", &ignored))
		connection->broken = true;
}

const struct load_calls lite_load_calls = {
	.state_size = sizeof(struct insertion),
	.must_wait = must_wait,
	.spell_type = spell_type,
	.open = open_load,
	.send = send_rows,
	.commit = commit_load,
	.close = close_load,
};
