/* connectors/system/object.c: one set of objects, chained by name and by OID. */
#include "connectors/system/object.h"

#include <pthread.h>

#include "core/hash.h"

#define BUCKETS 16384
#define HASHED_OIDS ((uint32_t)INT32_MAX - FIRST_HASHED_OID)

struct entry {
	struct object object;
	uint64_t hash;
	struct entry *next_by_name;
	struct entry *next_by_oid;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct arena entries;
static struct entry *by_name[BUCKETS];
static struct entry *by_oid[BUCKETS];

static struct entry *find_oid(uint32_t oid)
{
	struct entry *entry = by_oid[oid % BUCKETS];
	while (entry && entry->object.oid != oid)
		entry = entry->next_by_oid;
	return entry;
}

static struct entry *find_name(const struct object *wanted, uint64_t hash)
{
	struct entry *entry = by_name[hash % BUCKETS];
	while (entry && (entry->hash != hash || entry->object.parent != wanted->parent ||
			 entry->object.kind != wanted->kind ||
			 strcmp(entry->object.name, wanted->name) != 0))
		entry = entry->next_by_name;
	return entry;
}

static struct entry *add_entry(struct object object, uint64_t hash)
{
	for (uint64_t tried = hash; !object.oid || find_oid(object.oid); tried++)
		object.oid = FIRST_HASHED_OID + tried % HASHED_OIDS;
	object.name = arena_strdup(&entries, object.name);
	struct entry *entry = ARENA_NEW(&entries, struct entry);
	*entry = (struct entry){ object, hash, by_name[hash % BUCKETS],
				 by_oid[object.oid % BUCKETS] };
	by_name[hash % BUCKETS] = by_oid[object.oid % BUCKETS] = entry;
	return entry;
}

const struct object *object_fixed(const struct object *parent, enum object_kind kind,
				  const char *name, uint32_t oid)
{
	struct object object = { oid, kind, parent, name };
	uint64_t place = parent ? CONTAINER_OF(parent, const struct entry, object)->hash : 0;
	uint64_t hash = hash_word(hash_combine(place + kind, hash_bytes(name, strlen(name))));
	pthread_mutex_lock(&lock);
	struct entry *entry = find_name(&object, hash);
	if (!entry)
		entry = add_entry(object, hash);
	pthread_mutex_unlock(&lock);
	return &entry->object;
}

const struct object *object_named(const struct object *parent, enum object_kind kind,
				  const char *name)
{
	return object_fixed(parent, kind, name, 0);
}

const struct object *object_of_schema(const char *catalog, const char *schema)
{
	return object_named(object_named(NULL, OBJECT_CATALOG, catalog), OBJECT_SCHEMA, schema);
}

const struct object *object_of_table(const char *catalog, const char *schema, const char *table)
{
	return object_named(object_of_schema(catalog, schema), OBJECT_TABLE, table);
}

const struct object *object_by_oid(uint32_t oid)
{
	pthread_mutex_lock(&lock);
	struct entry *entry = find_oid(oid);
	pthread_mutex_unlock(&lock);
	return entry ? &entry->object : NULL;
}

const struct object *object_holder(const struct object *object, enum object_kind kind)
{
	while (object && object->kind != kind)
		object = object->parent;
	return object;
}

static const char *holder_name(const struct object *object, enum object_kind kind)
{
	const struct object *holder = object_holder(object, kind);
	return holder ? holder->name : NULL;
}

struct object_name object_name_of(const struct object *object)
{
	return (struct object_name){ holder_name(object, OBJECT_CATALOG),
				     holder_name(object, OBJECT_SCHEMA),
				     holder_name(object, OBJECT_TABLE) };
}
