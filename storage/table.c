/* storage/table.c: files' layouts, and how files' columns meet a table's. */
#include "storage/table.h"

#include <strings.h>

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

static bool read_layout(struct file_access *access, const struct partition *partition,
			const struct file_entry *entry, struct arena *home, struct file_layout *out,
			struct error *err)
{
	struct arena scratch = { 0 };
	struct file *file = file_open(access, &scratch, entry, err);
	bool ok = file && partition->format->read_layout(file, partition->options, home, out, err);
	arena_release(&scratch);
	return ok || file_blame(entry, err);
}

const struct file_layout *file_layout_get(struct file_access *access, struct arena *arena,
					  const struct partition *partition,
					  const struct file_entry *entry, struct error *err)
{
	static const struct file_layout empty;
	if (!entry->size)
		return &empty;
	const char *name = file_identity(arena, partition, entry);
	struct file_layout *layout = memory_cache_get(&access->context->layouts, name, arena);
	cache_use_count(&access->uses[CACHE_FOOTERS], layout);
	if (layout)
		return layout;
	struct shared_arena *home = shared_new(NULL);
	shared_give(home, arena);
	layout = ARENA_NEW(&home->arena, struct file_layout);
	if (!read_layout(access, partition, entry, &home->arena, layout, err))
		return NULL;
	memory_cache_put(&access->context->layouts, name, layout, home);
	return layout;
}

int file_columns_find(const struct file_columns *columns, const char *name)
{
	for (int i = 0; i < columns->count; i++)
		if (*columns->items[i].name == *name && !strcmp(columns->items[i].name, name))
			return i;
	for (int i = 0; i < columns->count; i++)
		if (!strcasecmp(columns->items[i].name, name))
			return i;
	return -1;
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
