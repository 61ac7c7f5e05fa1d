/* gateway/session/write/writer.c: checks rows, and passes them on to a connector's writer. */
#include "gateway/session/write/writer.h"

#include "catalog/metadata.h"
#include "catalog/tag.h"
#include "expr/array/array.h"
#include "expr/cast.h"
#include "expr/eval.h"
#include "gateway/session/write/temporary.h"

/* So few more rows leave a database's statistics good enough. */
#define FEW_ROWS 1000
/* A writer with more ends when another table is written, to free its memory. */
#define MOST_WAITING_ROWS 10000

struct table_writer {
	struct write_request request;
	struct catalog *catalog;
	struct writer *writer; /* NULL if it only makes `change` */
	struct table_change change;
	struct settings *settings;
	struct expr_env env;
	const struct table_column *missing; /* one that is left out, but cannot be NULL */
	struct room room;		    /* zeroed, unless its rows are temporary */
	size_t rows;
	char tag[TAG_SIZE];
	struct budget budget;
	struct arena scratch; /* for one batch */
	struct arena arena;
};

static bool refuse_null(const struct table *table, const struct table_column *column,
			struct error *err)
{
	return error_set(
		err, SQLSTATE_NOT_NULL_VIOLATION,
		"null value in column \"%s\" of relation \"%s\" violates not-null constraint",
		column->name, table->name);
}

/* Only blanks may be cut off. */
static bool check_length(struct arena *arena, struct type type, const struct text *text,
			 struct error *err)
{
	size_t most = (size_t)type_length(type), length = text->length;
	const char *data = text_data(text);
	while (length > most && data[length - 1] == ' ')
		length--;
	return length <= most || utf8_length(data, length) <= most ||
	       error_set(err, SQLSTATE_STRING_DATA_RIGHT_TRUNCATION, "value too long for type %s",
			 type_format(arena, type));
}

bool column_check_length(struct arena *arena, struct type type, const struct text *text,
			 struct error *err)
{
	if (!type_is_array(type))
		return check_length(arena, type, text, err);
	struct array array = array_open(type, text);
	for (int i = 0; i < array.count; i++) {
		struct value element = array_get(arena, &array, i);
		if (!element.null && !check_length(arena, type_element(type), &element.text, err))
			return false;
	}
	return true;
}

bool column_assign(struct arena *arena, const struct expr_env *env, const struct table *table,
		   int position, struct vector *values, size_t count, struct error *err)
{
	const struct table_column *column = &table->columns.items[position];
	for (size_t row = 0; column->not_null && values->nulls && row < count; row++)
		if (vector_is_null(values, row))
			return refuse_null(table, column, err);
	if (!cast_needs_fit(values->type, column->type)) {
		values->type = column->type;
		return true;
	}
	const struct text *texts = values->values;
	for (size_t row = 0; type_info(column->type)->category == 'S' && row < count; row++)
		if (!vector_is_null(values, row) &&
		    !column_check_length(arena, column->type, &texts[vector_slot(values, row)],
					 err))
			return false;
	return cast_fit(arena, env, column->type, values, count, err);
}

static const struct table *keep_table(struct arena *arena, const struct table *table)
{
	if (table->cached) {
		metadata_hold(table, arena);
		return table;
	}
	struct table *copy = arena_copy(arena, table, sizeof(*table));
	copy->schema = arena_strdup(arena, table->schema);
	copy->name = arena_strdup(arena, table->name);
	LIST_DETACH(arena, &copy->columns);
	LIST_EACH(column, &copy->columns)
		column->name = arena_strdup(arena, column->name);
	return copy;
}

/* The gateway's own tables have no defaults. */
static const struct table_column *find_missing(const struct write_request *request)
{
	const struct table *table = request->table;
	if (request->kind == WRITE_DELETE || !catalog_writes(table->catalog)->is_own)
		return NULL;
	for (int i = 0; i < table->columns.count; i++) {
		const struct table_column *column = &table->columns.items[i];
		bool is_missing = column->not_null && !column->hidden;
		LIST_EACH(position, &request->columns)
			is_missing &= *position != i;
		if (is_missing)
			return column;
	}
	return NULL;
}

static struct table_writer *writer_new(struct session *session, const struct write_request *given)
{
	struct arena arena = { 0 };
	struct table_writer *writer = ARENA_NEW(&arena, struct table_writer);
	struct write_request *request = &writer->request;
	*request = *given;
	request->table = keep_table(&arena, given->table);
	LIST_DETACH(&arena, &request->columns);
	request->options = table_options_copy(&arena, &given->options);
	request->expected = table_options_copy(&arena, &given->expected);
	request->env = &writer->env;
	request->work =
		(struct read_options){ 0, &writer->budget, &session->interrupt, writer->tag };
	writer->arena = arena;
	writer->catalog = catalog_hold(given->table->catalog);
	writer->settings = session_settings(session);
	writer->env = session_env(session, writer->settings);
	writer->missing = find_missing(request);
	tag_write(writer->tag, &(struct asker){ session->login.user, session->id,
						.statement = session->progress.id });
	session_budget_init(session, writer->settings, &writer->budget);
	arena_init(&writer->scratch, &writer->budget);
	return writer;
}

static void writer_free(struct table_writer *writer)
{
	struct catalog *catalog = writer->catalog;
	struct arena arena = writer->arena;
	arena_release(&writer->scratch);
	settings_drop(writer->settings);
	arena_release(&arena);
	catalog_drop(catalog);
}

struct table_writer *table_writer_open(struct session *session, const struct write_request *request,
				       struct error *err)
{
	struct table_writer *writer = writer_new(session, request);
	struct source *source = writer->catalog->source;
	if (catalog_is_temporary(writer->catalog) && request->kind != WRITE_DELETE)
		writer->room = (struct room){ session->gateway, writer->catalog,
					      &session->temporary_room };
	writer->writer = source->connector->writes->begin(source, &writer->request, err);
	if (writer->writer)
		return writer;
	catalog_error(writer->catalog, err);
	metadata_forget(writer->catalog);
	writer_free(writer);
	return NULL;
}

struct table_writer *table_writer_postpone(struct session *session, struct catalog *catalog,
					   const struct table_change *change)
{
	const struct table none = { catalog, "", "" };
	struct table_writer *writer = writer_new(
		session,
		&(struct write_request){ WRITE_DELETE, change->table ? change->table : &none });
	writer->change = (struct table_change){
		change->kind, change->table ? writer->request.table : NULL,
		.name = change->name ? arena_strdup(&writer->arena, change->name) : NULL,
		.env = &writer->env, .work = writer->request.work
	};
	return writer;
}

struct catalog *table_writer_catalog(const struct table_writer *writer)
{
	return writer->catalog;
}

bool table_is_same(const struct table *a, const struct table *b)
{
	return a->catalog == b->catalog && !strcmp(a->schema, b->schema) &&
	       !strcmp(a->name, b->name);
}

bool table_writer_can_wait(const struct table_writer *writer, const struct write_request *request)
{
	const struct write_request *own = &writer->request;
	return own->kind == WRITE_APPEND && request->kind == WRITE_APPEND &&
	       writer->catalog->trunk && request->table->catalog->trunk &&
	       writer->rows <= MOST_WAITING_ROWS && !table_is_same(own->table, request->table);
}

bool table_writer_takes(const struct table_writer *writer, const struct write_request *request)
{
	const struct write_request *own = &writer->request;
	bool same = own->kind == WRITE_APPEND && request->kind == WRITE_APPEND &&
		    table_is_same(own->table, request->table) &&
		    table_same_definition(own->table, request->table) && !request->options.count &&
		    own->columns.count == request->columns.count;
	for (int i = 0; same && i < own->columns.count; i++)
		same = own->columns.items[i] == request->columns.items[i];
	return same;
}

bool table_writer_add(struct table_writer *writer, const struct batch *batch, struct error *err)
{
	const struct write_request *request = &writer->request;
	struct arena *arena = &writer->scratch;
	if (writer->missing)
		return refuse_null(request->table, writer->missing, err);
	writer->rows += batch->count;
	arena_reset(arena);
	struct batch fitted = { ARENA_ARRAY(arena, struct vector, request->columns.count),
				request->columns.count, batch->count };
	for (int i = 0; i < fitted.width; i++) {
		fitted.columns[i] = batch->columns[i];
		if (!column_assign(arena, &writer->env, request->table, request->columns.items[i],
				   &fitted.columns[i], batch->count, err))
			return false;
	}
	if (writer->room.known && !temporary_take_room(&writer->room, &fitted, err))
		return false;
	if (!catalog_writes(writer->catalog)->add(writer->writer, &fitted, err))
		return catalog_error(writer->catalog, err);
	return budget_check(&writer->budget, err);
}

bool table_writer_close(struct table_writer *writer, bool commit, struct error *err)
{
	struct catalog *catalog = writer->catalog;
	const struct write_calls *calls = catalog_writes(catalog);
	bool ok = writer->writer ? calls->end(writer->writer, commit, err)
				 : !commit || calls->change(catalog->source, &writer->change, err);
	if (!ok)
		catalog_error(catalog, err);
	if (ok && commit && catalog->source->pool && writer->request.kind == WRITE_APPEND &&
	    writer->rows <= FEW_ROWS)
		metadata_note_rows(catalog);
	else
		metadata_forget(catalog);
	writer_free(writer);
	return ok;
}
