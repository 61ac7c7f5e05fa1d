/* storage/table.c: a catalog's caches, and how files' columns meet a table's. */
#include "storage/table.h"

#include <strings.h>
#include <unistd.h>

#define DECODED_SIZE_KEY "cache.decoded-size"
#define FOOTER_SIZE_KEY "cache.footer-size"
/* Unless its size is set, the cache of decoded columns takes at most this share of memory. */
#define MEMORY_SHARE 8

const struct property_key file_store_keys[] = {
	{ DECODED_SIZE_KEY, PROPERTY_SIZE, "1GB" },
	{ FOOTER_SIZE_KEY, PROPERTY_SIZE, "128MB" },
	{ 0 },
};

const struct source_costs file_costs = {
	.request = 20000,
	.scan_row = 2,
	.test = 1,
	.send_row = 4,
	.send_value = 3,
	.send_byte = 0.1,
	.key = 2,
	.parallelism = 1,
};

void file_store_init(struct file_store *store, const struct file_system *system,
		     const struct properties *properties)
{
	size_t decoded = (size_t)properties_number(properties, DECODED_SIZE_KEY);
	size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
	if (!properties_has(properties, DECODED_SIZE_KEY))
		decoded = MIN(decoded, memory / MEMORY_SHARE);
	store->system = system;
	memory_cache_init(&store->layouts, (size_t)properties_number(properties, FOOTER_SIZE_KEY));
	memory_cache_init(&store->decoded, decoded);
}

void file_store_release(struct file_store *store)
{
	memory_cache_release(&store->layouts);
	memory_cache_release(&store->decoded);
}

const char *file_identity(struct arena *arena, const struct partition *partition,
			  const struct file_entry *entry)
{
	return arena_printf(arena, "%s %s %s\n%s", partition->format->name,
			    partition->options ? partition->options->key : "", entry->version,
			    entry->path);
}

bool file_blame(const struct file_entry *entry, struct error *err)
{
	return error_is(err, SQLSTATE_QUERY_CANCELED)
		       ? false
		       : error_prefix(err, "file \"%s\"", entry->path);
}

static bool read_layout(struct file_store *store, const struct partition *partition,
			const struct file_entry *entry, struct arena *home, struct file_layout *out,
			struct error *err)
{
	struct arena scratch = { 0 };
	struct file *file = store->system->open(store->system, &scratch, entry, err);
	bool ok = file && partition->format->read_layout(file, partition->options, home, out, err);
	arena_release(&scratch);
	return ok || file_blame(entry, err);
}

const struct file_layout *file_layout_get(struct file_store *store, struct arena *arena,
					  const struct partition *partition,
					  const struct file_entry *entry, struct error *err)
{
	static const struct file_layout empty;
	if (!entry->size)
		return &empty;
	const char *name = file_identity(arena, partition, entry);
	struct file_layout *layout = memory_cache_get(&store->layouts, name, arena);
	if (layout)
		return layout;
	struct shared_arena *home = shared_new(NULL);
	shared_give(home, arena);
	layout = ARENA_NEW(&home->arena, struct file_layout);
	if (!read_layout(store, partition, entry, &home->arena, layout, err))
		return NULL;
	memory_cache_put(&store->layouts, name, layout, home);
	return layout;
}

int file_columns_find(const struct file_columns *columns, const char *name)
{
	int alike = -1;
	for (int i = 0; i < columns->count; i++) {
		if (!strcmp(columns->items[i].name, name))
			return i;
		if (alike < 0 && !strcasecmp(columns->items[i].name, name))
			alike = i;
	}
	return alike;
}

static struct type merge_numbers(struct type low, struct type high)
{
	if (type_is_integer(high))
		return high;
	return type_of(type_is_float(low) || type_is_float(high) ? TYPE_FLOAT8 : TYPE_NUMERIC);
}

struct type file_type_merge(struct type a, struct type b)
{
	struct type low = a.id < b.id ? a : b, high = a.id < b.id ? b : a;
	if (type_equal(a, b) || low.id == TYPE_UNKNOWN)
		return high;
	if (type_is_array(low))
		return type_array(file_type_merge(type_element(low), type_element(high)));
	if (low.id >= TYPE_INT2 && high.id <= TYPE_NUMERIC)
		return merge_numbers(low, high);
	bool are_instants = (low.id == TYPE_DATE || low.id == TYPE_TIMESTAMP) &&
			    (high.id == TYPE_TIMESTAMP || high.id == TYPE_TIMESTAMPTZ);
	return are_instants ? high : type_of(TYPE_TEXT);
}
