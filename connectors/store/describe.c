/* connectors/store/describe.c: stored tables, as the planner sees them. */
#include <inttypes.h>
#include <math.h>

#include "connectors/store/rollup.h"
#include "core/hash.h"

/* A described column's traits hold its place among the stored ones, plus one, from this bit up. */
#define COLUMN_SHIFT 8
/* Statistics are taken again whenever a table has grown or shrunk by this factor. */
#define STATISTICS_STEP 1.5

int described_column(const struct table_column *column)
{
	return (int)(column->traits >> COLUMN_SHIFT) - 1;
}

static unsigned mix_text(unsigned before, const char *text)
{
	return before * 31 + (unsigned)hash_bytes(text, strlen(text));
}

/* Tells the metadata cache of the changes that the columns do not show. */
static unsigned traits_of(const struct stored_table *table)
{
	unsigned traits = (unsigned)table->id * 4099 + (unsigned)table->shape;
	LIST_EACH(option, &table->options)
		traits = mix_text(mix_text(traits, option->name), option->value);
	return traits;
}

static void add_column(struct arena *arena, struct table *table, struct table_column column)
{
	column.name = arena_strdup(arena, column.name);
	column.native_type = type_format(arena, column.type);
	LIST_PUSH(arena, &table->columns, column);
}

struct table *store_describe(struct arena *arena, const struct stored_table *stored)
{
	struct segment total = segments_total(&stored->segments);
	struct table *table = ARENA_NEW(arena, struct table);
	*table = (struct table){
		.schema = arena_strdup(arena, stored->schema),
		.name = arena_strdup(arena, stored->name),
		/* Small tables come in the order of their inserts, as in PostgreSQL. */
		.has_row_order = total.rows <= PARQUET_GROUP_ROWS,
		.options = table_options_copy(arena, &stored->options),
		.statistics = { (double)total.rows, (double)total.bytes },
		.traits = traits_of(stored),
		.native = arena_copy(arena, &stored->id, sizeof(stored->id)),
	};
	LIST_EACH(column, &stored->columns) {
		unsigned number = (unsigned)(column - stored->columns.items) + 1;
		if (!column->dropped)
			add_column(arena, table,
				   (struct table_column){
					   column->name, column->type, column->not_null,
					   .traits = number << COLUMN_SHIFT | COLUMN_DECLARED });
	}
	add_column(arena, table,
		   (struct table_column){ ROW_ID_COLUMN, type_of(TYPE_INT8), true, true });
	struct error ignored; /* the definitions were checked when they were set */
	rollups_describe(arena, table, &ignored);
	LIST_EACH(rollup, &table->rollups)
		LIST_EACH(column, &(*rollup)->child.columns)
			column->traits = COLUMN_DECLARED;
	return table;
}

const struct stored_table *described_table(const struct store_state *state,
					   const struct table *table)
{
	return table->native ? state_table(state, *(const int64_t *)table->native) : NULL;
}

bool store_table_changed(const struct table *table, struct error *err)
{
	error_set(err, SQLSTATE_SOURCE_TABLE_CHANGED, "table \"%s\" has been altered or dropped",
		  table->name);
	return error_hint(err, "Run the statement again.");
}

bool store_list_schemas(struct source *source, struct arena *arena, struct string_list *out,
			struct error *err)
{
	struct arena scratch = { 0 };
	const struct store_state *state = source_snapshot(store_source_of(source), &scratch, err);
	LIST_PUSH(arena, out, STORE_SCHEMA);
	for (int i = 0; state && i < state->schemas.count; i++)
		LIST_PUSH(arena, out, arena_strdup(arena, state->schemas.items[i]));
	arena_release(&scratch);
	return state;
}

bool store_describe_tables(struct source *source, struct arena *arena, const char *schema,
			   const char *name, struct table_list *out, struct error *err)
{
	struct arena scratch = { 0 };
	const struct store_state *state = source_snapshot(store_source_of(source), &scratch, err);
	for (int i = 0; state && i < state->tables.count; i++) {
		const struct stored_table *table = state->tables.items[i];
		if ((!schema || !strcmp(schema, table->schema)) &&
		    (!name || !strcmp(name, table->name)))
			LIST_PUSH(arena, out, store_describe(arena, table));
	}
	arena_release(&scratch);
	return state;
}

struct table_files store_list_files(struct source *base, struct arena *arena)
{
	struct store_source *source = store_source_of(base);
	struct table_files files = { 0 };
	struct arena scratch = { 0 };
	struct error ignored;
	const struct store_state *state = source_snapshot(source, &scratch, &ignored);
	for (int i = 0; state && i < state->tables.count; i++) {
		const struct stored_table *table = state->tables.items[i];
		shared_lend(table->home, arena);
		LIST_EACH(segment, &table->segments) {
			const char *name = segment_name(&scratch, table->folder, segment->id, NULL);
			LIST_PUSH(arena, &files,
				  (struct table_file){ table->schema, table->name,
						       store_path(arena, source->store, name),
						       segment->rows, segment->bytes });
		}
	}
	arena_release(&scratch);
	return files;
}

/* They last as long as `arena`.  Every write has the table described anew, so they are cached. */
static bool read_columns(struct store *store, struct arena *arena, struct arena *scratch,
			 const struct stored_table *stored, struct table *table, struct error *err)
{
	const char *key = arena_printf(scratch, "statistics %" PRId64 " %d", stored->id,
				       (int)(log(table->statistics.rows) / log(STATISTICS_STEP)));
	/* A branch may have other columns under the same shape. */
	LIST_EACH(column, &table->columns)
		key = arena_printf(scratch, "%" PRIx64 " %x %s", hash_bytes(key, strlen(key)),
				   column->traits, column->native_type);
	struct table_statistics *known = memory_cache_get(&store->files.layouts, key, arena);
	if (!known) {
		struct shared_arena *home = shared_new(NULL);
		struct file_table files =
			store_files(scratch, store, stored, table, &stored->segments, NULL);
		shared_give(home, arena);
		known = ARENA_NEW(&home->arena, struct table_statistics);
		if (!file_table_statistics(&files, &home->arena, known, err))
			return false;
		memory_cache_put(&store->files.layouts, key, known, home);
	}
	table->statistics.columns = known->columns;
	return true;
}

bool store_read_statistics(struct source *base, struct arena *arena, struct table *table,
			   struct error *err)
{
	struct store_source *source = store_source_of(base);
	struct arena scratch = { 0 };
	const struct store_state *state = source_snapshot(source, &scratch, err);
	const struct stored_table *stored = state ? described_table(state, table) : NULL;
	bool ok = stored && table->statistics.rows > 0
			  ? read_columns(source->store, arena, &scratch, stored, table, err)
			  : state != NULL;
	if (ok && stored)
		rollups_measure(arena, source->store, stored, table);
	arena_release(&scratch);
	return ok;
}
