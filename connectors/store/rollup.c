/* connectors/store/rollup.c: names the files of rollups, finds them, and has missing ones made. */
#include "connectors/store/rollup.h"

#include <inttypes.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "expr/function.h"

#define TAG_PREFIX "rollup-"

/* Stands for all that the file's contents depend on, and for no name that can change. */
static const char *tag_of(struct arena *arena, const struct rollup *rollup)
{
	uint64_t hash = 0;
	for (int i = 0; i < rollup->parts.count; i++) {
		const struct rollup_part *part = &rollup->parts.items[i];
		const struct column *source = part->source;
		const char *text = arena_printf(
			arena, "%s %d %d %s %s",
			i < rollup->dimension_count ? "" : part->value->function->name, part->grain,
			source ? described_column(&rollup->parent->columns.items[source->id]) : -1,
			source ? type_format(arena, source->type) : "",
			type_format(arena, part->value->type));
		hash = XXH3_64bits_withSeed(text, strlen(text), hash);
	}
	return arena_printf(arena, TAG_PREFIX "%016" PRIx64, hash);
}

static bool defines_rollups(const struct table_options *options)
{
	LIST_EACH(option, options)
		if (rollup_name_in(option->name) && option->value)
			return true;
	return false;
}

bool segment_roll_up(struct store *store, const struct stored_table *table,
		     const struct segment *segment, const struct read_options *work,
		     struct error *err)
{
	if (!defines_rollups(&table->options))
		return true;
	struct arena arena = { .budget = work->budget };
	const struct table *described = store_describe(&arena, table);
	struct file_entry entry;
	bool ok = true;
	LIST_EACH(rollup, &described->rollups) {
		const char *tag = tag_of(&arena, *rollup);
		ok = ok && (segment_entry(&arena, store, table, segment, tag, &entry) ||
			    rollup_write(store, table, segment, *rollup, tag, work, err));
	}
	arena_release(&arena);
	return ok;
}

bool rollups_check(const struct stored_table *table, const struct table_options *changes,
		   struct error *err)
{
	struct arena arena = { 0 };
	bool ok = !defines_rollups(changes) ||
		  rollups_describe(&arena, store_describe(&arena, table), err);
	arena_release(&arena);
	return ok;
}

bool rollups_prepare(struct store_source *source, const struct table_change *change,
		     struct error *err)
{
	if (!defines_rollups(&change->options))
		return true;
	struct arena arena = { 0 };
	const struct store_state *state = source_snapshot(source, &arena, err);
	const struct stored_table *table = state ? described_table(state, change->table) : NULL;
	bool ok = state;
	if (table) {
		struct stored_table *changed = stored_table_copy(table);
		shared_give(changed->home, &arena);
		ok = options_apply(changed, &change->options, err);
		LIST_EACH(segment, &table->segments)
			ok = ok &&
			     segment_roll_up(source->store, changed, segment, &change->work, err);
	}
	arena_release(&arena);
	if (!ok)
		upkeep_wake(source->store->upkeep, true);
	return ok;
}

bool rollup_is_stale(struct arena *arena, const struct stored_table *table, const char *tag)
{
	if (strncmp(tag, TAG_PREFIX, strlen(TAG_PREFIX)) != 0)
		return false;
	const struct table *described = store_describe(arena, table);
	LIST_EACH(rollup, &described->rollups)
		if (!strcmp(tag, tag_of(arena, *rollup)))
			return false;
	return true;
}

/* One partition, with no files yet. */
static struct file_table child_files(struct arena *arena, struct store *store,
				     const struct rollup *rollup, struct interrupt *interrupt)
{
	const struct table *child = &rollup->child;
	struct file_table files = { file_access_new(arena, &store->files, child, interrupt), child,
				    child->columns.count };
	int *places = ARENA_ARRAY(arena, int, child->columns.count);
	for (int i = 0; i < child->columns.count; i++)
		places[i] = i;
	LIST_PUSH(arena, &files.partitions,
		  (struct partition){ .format = &parquet_format, .places = places });
	return files;
}

bool rollup_files(struct arena *arena, struct store *store, const struct stored_table *table,
		  const struct rollup *rollup, const struct read_options *work,
		  struct file_table *out, struct error *err)
{
	const char *tag = tag_of(arena, rollup);
	*out = child_files(arena, store, rollup, work->interrupt);
	LIST_EACH(segment, &table->segments) {
		struct file_entry entry;
		while (!segment_entry(arena, store, table, segment, tag, &entry))
			if (!rollup_write(store, table, segment, rollup, tag, work, err))
				return false;
		LIST_PUSH(arena, &out->partitions.items->files, entry);
	}
	return true;
}

/* A file that is missing or cannot be read counts with the rows of its segment. */
static void measure_files(struct store *store, const struct stored_table *table,
			  struct rollup *rollup)
{
	struct arena arena = { 0 };
	struct file_table files = child_files(&arena, store, rollup, NULL);
	struct table_statistics *size = &rollup->child.statistics;
	const char *tag = tag_of(&arena, rollup);
	struct error ignored;
	size->rows = size->bytes = 0;
	LIST_EACH(segment, &table->segments) {
		struct file_entry entry = { 0 };
		const struct file_layout *layout =
			segment_entry(&arena, store, table, segment, tag, &entry)
				? file_layout_get(files.access, &arena, files.partitions.items,
						  &entry, &ignored)
				: NULL;
		size->rows += layout ? layout->rows : (double)segment->rows;
		size->bytes += (double)entry.size;
	}
	arena_release(&arena);
}

void rollups_measure(struct arena *arena, struct store *store, const struct stored_table *stored,
		     struct table *table)
{
	LIST_EACH(each, &table->rollups) {
		struct rollup *rollup = *each;
		measure_files(store, stored, rollup);
		struct column_statistics *columns = rollup->child.statistics.columns =
			ARENA_ARRAY(arena, struct column_statistics, rollup->parts.count);
		for (int i = 0; table->statistics.columns && i < rollup->dimension_count; i++)
			columns[i] = table->statistics.columns[rollup->parts.items[i].source->id];
	}
}
