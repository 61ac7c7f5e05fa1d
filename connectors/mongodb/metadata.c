/* connectors/mongodb/metadata.c: databases are schemas, and collections and views are tables. */
#include "connectors/mongodb/mongodb.h"
#include "connectors/nosql/declaration.h"
#include "core/hash.h"

struct question {
	struct arena *arena;
	const char *schema; /* these two may be NULL */
	const char *name;
	bool with_columns;
	struct string_list schemas;
	struct table_list tables;
};

static bool find(const bson_t *document, const char *path, bson_iter_t *out)
{
	bson_iter_t top;
	return bson_iter_init(&top, document) && bson_iter_find_descendant(&top, path, out);
}

static const char *find_text(const bson_t *document, const char *path)
{
	bson_iter_t field;
	bool found = find(document, path, &field) && BSON_ITER_HOLDS_UTF8(&field);
	return found ? bson_iter_utf8(&field, NULL) : "";
}

static bool find_flag(const bson_t *document, const char *path)
{
	bson_iter_t field;
	return find(document, path, &field) && bson_iter_as_bool(&field);
}

static bool list_databases(struct nosql_link *link, void *context, struct error *err)
{
	struct question *question = context;
	mongoc_client_t *client = mongo_client(link, err);
	if (!client)
		return false;
	bson_t *options = BCON_NEW("nameOnly", BCON_BOOL(true));
	mongoc_cursor_t *cursor = mongoc_client_find_databases_with_opts(client, options);
	bson_destroy(options);
	question->schemas.count = 0;
	for (const bson_t *database; mongoc_cursor_next(cursor, &database);) {
		const char *name = find_text(database, "name");
		if (strcmp(name, "admin") && strcmp(name, "config") && strcmp(name, "local"))
			LIST_PUSH(question->arena, &question->schemas,
				  arena_strdup(question->arena, name));
	}
	return mongo_finish(link, cursor, err);
}

static bool add_declared(struct arena *arena, struct table *table, const bson_t *field,
			 struct error *err)
{
	struct table_column column = {
		.name = arena_strdup(arena, find_text(field, "name")),
		.native_type = arena_strdup(arena, find_text(field, "type")),
		.hidden = find_flag(field, "hidden"),
	};
	column.type = type_from_declaration(column.native_type);
	if (!*column.name || table_find_column(table, column.name) >= 0 ||
	    column.type.id == TYPE_NONE || column.type.id == TYPE_TIME) {
		error_set(err, SQLSTATE_INVALID_TABLE_DEFINITION,
			  "table \"%s\" declares a field \"%s\" of type \"%s\"", table->name,
			  column.name, column.native_type);
		return error_hint(err, "Each field needs a name of its own, and a type such as "
				       "varchar, bigint, double, timestamp or json.");
	}
	if (!strcasecmp(column.native_type, "ObjectId"))
		column.traits = MONGO_OBJECT_ID;
	LIST_PUSH(arena, &table->columns, column);
	return true;
}

/* Adds the columns that the schema collection declares, if it names the table. */
static bool read_declared(struct nosql_link *link, mongoc_database_t *database, struct arena *arena,
			  struct table *table, struct error *err)
{
	mongoc_collection_t *declarations =
		mongoc_database_get_collection(database, mongo_of(link->source)->schema_collection);
	bson_t *wanted = BCON_NEW("table", BCON_UTF8(table->name));
	mongoc_cursor_t *cursor =
		mongoc_collection_find_with_opts(declarations, wanted, NULL, NULL);
	const bson_t *declaration;
	bson_iter_t list, item;
	bool ok = true;
	if (mongoc_cursor_next(cursor, &declaration) && find(declaration, "fields", &list) &&
	    bson_iter_recurse(&list, &item)) {
		while (ok && bson_iter_next(&item)) {
			const uint8_t *data = NULL;
			uint32_t length = 0;
			bson_t field = BSON_INITIALIZER;
			bson_iter_document(&item, &length, &data);
			if (data)
				bson_init_static(&field, data, length);
			ok = add_declared(arena, table, &field, err);
		}
	}
	bson_destroy(wanted);
	mongoc_collection_destroy(declarations);
	struct error refusal;
	if (mongo_finish(link, cursor, &refusal) ||
	    error_is(&refusal, SQLSTATE_INSUFFICIENT_PRIVILEGE))
		return ok;
	*err = refusal;
	return false;
}

/* None counts as unique, since values of two BSON types may read as one. */
static void add_index(struct arena *arena, struct table *table, const bson_t *index)
{
	bson_iter_t keys, first;
	if (!find(index, "key", &keys) || !bson_iter_recurse(&keys, &first) ||
	    !bson_iter_next(&first) || !BSON_ITER_HOLDS_NUMBER(&first) ||
	    find_flag(index, "partialFilterExpression") || find_flag(index, "hidden"))
		return;
	int position = table_find_column(table, bson_iter_key(&first));
	if (position >= 0 &&
	    (!find_flag(index, "collation") || !type_is_text(table->columns.items[position].type)))
		nosql_add_index(arena, table, position, false);
}

static void mark_fields(struct table *table, const bson_iter_t *document)
{
	bson_iter_t field;
	for (bool ok = bson_iter_recurse(document, &field); ok && bson_iter_next(&field);) {
		int position = table_find_column(table, bson_iter_key(&field));
		if (position >= 0)
			table->columns.items[position].traits |= MONGO_IN_SPECIAL_INDEX;
	}
}

/* One that is compound, hashed or partial, or has a wildcard. */
static void mark_special_index(struct table *table, const bson_t *index)
{
	bson_iter_t keys, key;
	if (!find(index, "key", &keys) || !bson_iter_recurse(&keys, &key))
		return;
	bson_iter_t condition;
	bool is_special = find(index, "partialFilterExpression", &condition);
	if (is_special)
		mark_fields(table, &condition);
	for (int i = 0; bson_iter_next(&key); i++) {
		is_special |= i || !BSON_ITER_HOLDS_NUMBER(&key);
		if (!strcmp(bson_iter_key(&key), "$**"))
			LIST_EACH(column, &table->columns)
				column->traits |= MONGO_IN_SPECIAL_INDEX;
	}
	if (is_special)
		mark_fields(table, &keys);
}

/* A user may be allowed to read documents and nothing else, so only a lost link is a failure. */
static bool read_size_and_indexes(struct nosql_link *link, mongoc_collection_t *collection,
				  struct arena *arena, struct table *table, struct error *err)
{
	bson_error_t cause;
	table->statistics.rows = (double)mongoc_collection_estimated_document_count(
		collection, NULL, NULL, NULL, &cause);
	mongoc_cursor_t *cursor = mongoc_collection_find_indexes_with_opts(collection, NULL);
	for (const bson_t *index; mongoc_cursor_next(cursor, &index);) {
		add_index(arena, table, index);
		mark_special_index(table, index);
	}
	return mongo_finish(link, cursor, err) || !link->base.broken;
}

static void add_traits(struct table *table, bool collated)
{
	if (collated && table->kind == TABLE_PLAIN)
		table->traits |= MONGO_COLLATED;
	LIST_EACH(column, &table->columns) {
		int id = column->type.id;
		if (!*column->name || *column->name == '$' || strchr(column->name, '.'))
			column->traits |= MONGO_UNNAMEABLE;
		/* A view's collation cannot be turned off. */
		if (id == TYPE_BYTEA || id == TYPE_FLOAT4 ||
		    (collated && table->kind == TABLE_VIEW &&
		     (id == TYPE_TEXT || id == TYPE_JSONB)))
			column->traits |= MONGO_UNCOMPARED;
	}
}

static uint64_t identity_of(const bson_t *entry)
{
	return hash_bytes(bson_get_data(entry), entry->len);
}

static bool describe(struct nosql_link *link, mongoc_database_t *database, const bson_t *entry,
		     struct arena *arena, struct table *table, struct error *err)
{
	mongoc_collection_t *collection = mongoc_database_get_collection(database, table->name);
	bool ok = read_declared(link, database, arena, table, err) &&
		  (table->columns.count ||
		   mongo_infer_columns(link, collection, identity_of(entry), arena, table, err)) &&
		  (table->kind == TABLE_VIEW ||
		   read_size_and_indexes(link, collection, arena, table, err));
	mongoc_collection_destroy(collection);
	add_traits(table, *find_text(entry, "options.collation.locale"));
	nosql_mark_distrusted(link->source, table);
	return ok;
}

static bool list_collections(struct nosql_link *link, mongoc_client_t *client, const char *schema,
			     struct question *question, struct error *err)
{
	mongoc_database_t *database = mongoc_client_get_database(client, schema);
	bson_t *options = question->name
				  ? BCON_NEW("filter", "{", "name", BCON_UTF8(question->name), "}")
				  : bson_new();
	mongoc_cursor_t *cursor = mongoc_database_find_collections_with_opts(database, options);
	bool ok = true;
	for (const bson_t *entry; ok && mongoc_cursor_next(cursor, &entry);) {
		const char *name = find_text(entry, "name");
		if (!strncmp(name, "system.", strlen("system.")) ||
		    !strcmp(name, mongo_of(link->source)->schema_collection))
			continue;
		struct table *table =
			nosql_add_table(question->arena, &question->tables, schema, name);
		if (!strcmp(find_text(entry, "type"), "view"))
			table->kind = TABLE_VIEW;
		ok = !question->with_columns ||
		     describe(link, database, entry, question->arena, table, err);
	}
	bson_destroy(options);
	mongoc_database_destroy(database);
	return mongo_finish(link, cursor, err) && ok;
}

static bool list_tables(struct nosql_link *link, void *context, struct error *err)
{
	struct question *question = context;
	mongoc_client_t *client = mongo_client(link, err);
	question->tables.count = 0;
	if (!client)
		return false;
	if (question->schema)
		return !*question->schema || strpbrk(question->schema, "/\\. \"$") ||
		       list_collections(link, client, question->schema, question, err);
	if (!list_databases(link, question, err))
		return false;
	LIST_EACH(schema, &question->schemas)
		if (!list_collections(link, client, *schema, question, err))
			return false;
	return true;
}

bool mongo_list_schemas(struct source *source, struct arena *arena, struct string_list *out,
			struct error *err)
{
	struct question question = { arena };
	bool ok = nosql_use(nosql_of(source), NULL, list_databases, &question, err);
	*out = question.schemas;
	return ok;
}

static bool ask_for_tables(struct source *source, struct question question, struct table_list *out,
			   struct error *err)
{
	bool ok = nosql_use(nosql_of(source), NULL, list_tables, &question, err);
	*out = question.tables;
	return ok;
}

bool mongo_list_tables(struct source *source, struct arena *arena, const char *schema,
		       struct table_list *out, struct error *err)
{
	return ask_for_tables(source, (struct question){ arena, schema }, out, err);
}

bool mongo_describe_tables(struct source *source, struct arena *arena, const char *schema,
			   const char *name, struct table_list *out, struct error *err)
{
	return ask_for_tables(source, (struct question){ arena, schema, name, true }, out, err);
}
