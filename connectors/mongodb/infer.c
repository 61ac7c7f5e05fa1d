/* connectors/mongodb/infer.c: finds a collection's columns in its first and last documents. */
#include "connectors/mongodb/mongodb.h"

#define MAX_COLUMNS 1600
#define MAX_SAMPLE_BYTES (64 << 20)
/* A shape is used again for this many times as long as it took to find. */
#define REUSE_FACTOR 50
#define MAX_REUSE_TIME (60000 * MILLISECOND)

#define KIND(type) (1u << BSON_TYPE_##type)
#define KIND_UUID (1u << 30)
#define KIND_OTHER (1u << 31)
#define KINDS_INTEGER (KIND(INT32) | KIND(INT64))

struct mongo_shape {
	struct mongo_shape *next;
	uint64_t identity;
	const char *schema;
	int64_t good_until;
	struct name_index fields;
	struct LIST(unsigned) kinds; /* of each field's values other than null */
	struct arena arena;	     /* holds this struct too */
};

static void shape_free(struct mongo_shape *shape)
{
	struct arena arena = shape->arena;
	arena_release(&arena);
}

void mongo_forget_shapes(void *resource)
{
	struct mongo_source *source = resource;
	for (struct mongo_shape *shape; (shape = source->shapes);) {
		source->shapes = shape->next;
		shape_free(shape);
	}
}

static unsigned kind_of(const bson_iter_t *value)
{
	bson_type_t type = bson_iter_type(value);
	bson_subtype_t subtype = BSON_SUBTYPE_BINARY;
	if (type == BSON_TYPE_BINARY)
		bson_iter_binary(value, &subtype, &(uint32_t){ 0 }, &(const uint8_t *){ NULL });
	if (type == BSON_TYPE_NULL)
		return 0;
	return subtype == BSON_SUBTYPE_UUID   ? KIND_UUID
	       : type <= BSON_TYPE_DECIMAL128 ? 1u << type
					      : KIND_OTHER;
}

/* False if there are too many fields. */
static bool add_document(struct mongo_shape *shape, const bson_t *document)
{
	bson_iter_t value;
	for (bson_iter_init(&value, document); bson_iter_next(&value);) {
		const char *name = bson_iter_key(&value);
		size_t length = bson_iter_key_len(&value);
		if (!length || !utf8_is_valid(name, length))
			continue;
		int at = name_index_add(&shape->arena, &shape->fields, name, length);
		if (at == shape->kinds.count)
			LIST_PUSH(&shape->arena, &shape->kinds, 0);
		if (at == MAX_COLUMNS)
			return false;
		shape->kinds.items[at] |= kind_of(&value);
	}
	return true;
}

/* Reads from one end.  `*whole` says whether it reached the other. */
static bool read_documents(struct nosql_link *link, mongoc_collection_t *collection, bool backwards,
			   struct mongo_shape *shape, bool *whole, struct error *err)
{
	int limit = mongo_of(link->source)->sample_size / 2, count = 0;
	bson_t all = BSON_INITIALIZER;
	bson_t *options = BCON_NEW("limit", BCON_INT64(limit), "batchSize", BCON_INT64(limit));
	if (backwards)
		BCON_APPEND(options, "sort", "{", "$natural", BCON_INT32(-1), "}");
	mongoc_cursor_t *cursor = mongoc_collection_find_with_opts(collection, &all, options, NULL);
	bson_destroy(options);
	size_t bytes = 0;
	bool fits = true;
	for (const bson_t *document;
	     fits && bytes < MAX_SAMPLE_BYTES && mongoc_cursor_next(cursor, &document); count++) {
		fits = add_document(shape, document);
		bytes += document->len;
	}
	*whole = count < limit && bytes < MAX_SAMPLE_BYTES;
	if (!mongo_finish(link, cursor, err))
		return false;
	if (fits)
		return true;
	error_set(err, SQLSTATE_TOO_MANY_COLUMNS, "collection \"%s\" has more than %d fields",
		  mongoc_collection_get_name(collection), MAX_COLUMNS);
	return error_hint(err, "Declare the columns that you need in the collection \"%s\".",
			  mongo_of(link->source)->schema_collection);
}

static struct table_column column_of(const char *name, unsigned kinds)
{
	/* The first row that has all of a field's kinds. */
	static const struct {
		unsigned kinds;
		uint8_t type;
		const char *native;
	} types[] = {
		{ KIND(UTF8), TYPE_TEXT, "string" },
		{ KIND(OID), TYPE_TEXT, "ObjectId" },
		{ KIND(BOOL), TYPE_BOOL, "bool" },
		{ KINDS_INTEGER, TYPE_INT8, "long" },
		{ KINDS_INTEGER | KIND(DOUBLE), TYPE_FLOAT8, "double" },
		{ KIND(DECIMAL128), TYPE_NUMERIC, "decimal" },
		{ KIND(DATE_TIME), TYPE_TIMESTAMPTZ, "date" },
		{ KIND_UUID, TYPE_UUID, "UUID" },
		{ KIND(BINARY) | KIND_UUID, TYPE_BYTEA, "binData" },
		{ ~0u, TYPE_JSONB, "any" },
	};
	size_t i = 0;
	while (kinds & ~types[i].kinds)
		i++;
	return (struct table_column){ .name = name,
				      .type = type_of(types[i].type),
				      .native_type = types[i].native,
				      .traits = kinds == KIND(OID) ? MONGO_OBJECT_ID : 0 };
}

static void add_columns(struct arena *arena, struct table *table, const struct mongo_shape *shape)
{
	table->traits |= MONGO_INFERRED;
	for (int i = 0; i < shape->kinds.count; i++)
		LIST_PUSH(arena, &table->columns,
			  column_of(text_to_string(arena, &shape->fields.names.items[i]),
				    shape->kinds.items[i]));
	if (!table->columns.count)
		LIST_PUSH(arena, &table->columns, column_of(MONGO_ID, KIND(OID)));
}

/* Also drops the shapes that are too old. */
static bool add_known_columns(struct mongo_source *source, uint64_t identity, struct arena *arena,
			      struct table *table)
{
	int64_t now = clock_now();
	pthread_mutex_lock(&source->base.lock);
	for (struct mongo_shape **place = &source->shapes, *shape; (shape = *place);) {
		if (shape->good_until < now) {
			*place = shape->next;
			shape_free(shape);
			continue;
		}
		if (shape->identity == identity && !strcmp(shape->schema, table->schema) &&
		    !table->columns.count)
			add_columns(arena, table, shape);
		place = &shape->next;
	}
	pthread_mutex_unlock(&source->base.lock);
	return table->columns.count;
}

bool mongo_infer_columns(struct nosql_link *link, mongoc_collection_t *collection,
			 uint64_t identity, struct arena *arena, struct table *table,
			 struct error *err)
{
	struct mongo_source *source = mongo_of(link->source);
	if (add_known_columns(source, identity, arena, table))
		return true;
	struct arena own = { 0 };
	struct mongo_shape *shape = ARENA_NEW(&own, struct mongo_shape);
	shape->schema = arena_strdup(&own, table->schema);
	shape->identity = identity;
	shape->arena = own;
	int64_t start = clock_now();
	bool whole;
	bool ok = read_documents(link, collection, false, shape, &whole, err);
	bool is_large = ok && !whole;
	/* Views and time series cannot be read backwards. */
	if (is_large && !read_documents(link, collection, true, shape, &whole, err))
		ok = !link->base.broken && !error_is(err, SQLSTATE_TOO_MANY_COLUMNS);
	add_columns(arena, table, shape);
	if (!ok || !is_large) {
		shape_free(shape);
		return ok;
	}
	shape->good_until = start + MIN(REUSE_FACTOR * (clock_now() - start), MAX_REUSE_TIME);
	pthread_mutex_lock(&source->base.lock);
	shape->next = source->shapes;
	source->shapes = shape;
	pthread_mutex_unlock(&source->base.lock);
	return true;
}
