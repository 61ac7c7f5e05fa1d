/*
 * t/decoders/fuzz.c: a libFuzzer target that reads its input as one file, whose name is in
 * $FUZZ_NAME: all of it, often enough to go through the cache, and with a filter on each column.
 */
#include <stdlib.h>

#include "storage/scan.h"
#include "storage/text/text.h"

#define MAX_BATCHES 20
#define MAX_COLUMNS 40

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const uint8_t *contents;

static struct file *open_input(struct file_access *access, struct arena *arena,
			       const struct file_entry *entry, struct error *err)
{
	return arena_copy(arena, &(struct file){ access->context->local, entry },
			  sizeof(struct file));
}

static bool read_input(struct file *file, uint64_t offset, size_t size, void *out,
		       struct error *err)
{
	memcpy(out, contents + offset, size);
	return true;
}

/* Copying a batch reads all of it.  Gives the first batch, if there is one. */
static struct batch scan_all(struct arena *keep, const struct file_table *files,
			     const struct file_query *query)
{
	struct arena arena = { .budget = query->budget };
	struct error err;
	struct scan *scan = file_scan_open(&arena, files, query, NULL);
	struct cursor *cursor = file_cursor_open(scan, 0, &err);
	struct batch batch, first = { 0 };
	for (int i = 0; cursor && i < MAX_BATCHES &&
			file_cursor_next(cursor, &arena, &batch, &err) && batch.count;
	     i++) {
		struct batch copy = batch_clone(i ? &arena : keep, &batch);
		first = i ? first : copy;
		arena_reset(&arena);
	}
	if (cursor)
		file_cursor_close(cursor);
	arena_release(&arena);
	file_scan_close(scan);
	return first;
}

static void read_table(struct arena *arena, const struct file_table *files)
{
	static const struct expr_env env;
	struct file_query query = { files->table, .filter.env = &env, .budget = arena->budget };
	for (int i = 0; i < files->stored_count; i++)
		LIST_PUSH(arena, &query.outputs, file_query_slot(arena, &query, i));
	struct batch first = scan_all(arena, files, &query);
	int slot =
		first.width ? (int)(files->partitions.items->files.items->size % first.width) : 0;
	if (first.width && type_compares_plainly(first.columns[slot].type)) {
		const struct column *column = query.slots.items[slot];
		struct value last = vector_get(&first.columns[slot], first.count - 1);
		LIST_PUSH(arena, &query.filter.conditions,
			  expr_compare(arena, COMPARE_EQ, expr_column(arena, column),
				       expr_const(arena, column->type, last)));
		scan_all(arena, files, &query);
	}
	scan_all(arena, files, &query);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct file_system system = { .open = open_input, .read = read_input };
	const char *name = getenv("FUZZ_NAME");
	if (!name)
		return -1;
	struct text_options options = { { "" }, strstr(name, ".json"), .sample_size = 1024 };
	struct file_entry entry = { name, false, size, "" };
	struct partition partition = { NULL, &text_format, &options.base, { &entry, 1, 1 } };
	if (strstr(name, ".parquet") || strstr(name, ".orc"))
		partition.format = strstr(name, ".orc") ? &orc_format : &parquet_format;
	struct budget budget;
	budget_init(&budget, NULL, 64 << 20);
	struct arena arena = { .budget = &budget };
	struct file_context files_context = { &system };
	struct file_access access = { &files_context };
	struct table table = { 0 };
	struct error err;
	contents = data;
	memory_cache_init(&files_context.layouts, 1 << 24);
	memory_cache_init(&files_context.decoded, size % 2 << 24);
	const struct file_layout *layout =
		file_layout_get(&access, &arena, &partition, &entry, &err);
	for (int i = 0; layout && i < MIN(layout->columns.count, MAX_COLUMNS); i++) {
		struct file_column column = layout->columns.items[i];
		if (column.type.id != TYPE_UNKNOWN)
			LIST_PUSH(&arena, &table.columns,
				  (struct table_column){ column.name, column.type });
	}
	if (layout)
		read_table(&arena,
			   &(struct file_table){
				   &access, &table, table.columns.count, { &partition, 1, 1 } });
	arena_release(&arena);
	file_context_release(&files_context);
	return 0;
}
