/* storage/statistics.c: estimates for the planner, from footers and a sample of rows. */
#include <stdlib.h>

#include "core/vector_store.h"
#include "storage/connector.h"

#define SAMPLED_FILES 8
#define SAMPLED_VALUES (1 << 19)
#define MAX_SAMPLED_ROWS (1 << 14)
#define SORTED_VALUES 1024
#define BUCKETS 100
#define MAX_COMMON 200

struct value_list LIST(struct value);

struct survey {
	struct arena *arena, *scratch;
	struct file_table sampled;
	struct LIST(const struct file_layout *) layouts;
	double rows;
};

/* Keeps a few files from all over the table, and scales their rows up by size. */
static bool choose_files(struct survey *survey, const struct file_table *files,
			 struct table_statistics *out, struct error *err)
{
	int count = 0, seen = 0;
	double bytes = 0, rows = 0;
	LIST_EACH(partition, &files->partitions)
		count += partition->files.count;
	int stride = (count + SAMPLED_FILES - 1) / SAMPLED_FILES;
	LIST_EACH(partition, &files->partitions) {
		LIST_EACH(entry, &partition->files) {
			out->bytes += (double)entry->size;
			if (seen++ % stride)
				continue;
			const struct file_layout *layout = file_layout_get(
				files->access, survey->scratch, partition, entry, err);
			if (!layout)
				return false;
			struct partition alone = *partition;
			alone.files = (struct file_entries){ entry, 1, 1 };
			LIST_PUSH(survey->scratch, &survey->sampled.partitions, alone);
			LIST_PUSH(survey->scratch, &survey->layouts, layout);
			bytes += (double)entry->size;
			rows += layout->rows;
		}
	}
	out->rows = survey->rows = bytes > 0 ? rows * (out->bytes / bytes) : 0;
	return true;
}

static bool add_to_sample(void *sample, const struct batch *batch, struct error *err)
{
	return batch_store_append(sample, batch, err);
}

/*
 * Chao's estimate, from the values met once and twice.  A run of equal values counts as one, since
 * the sample is of neighbouring rows, and the table has at most as many values as runs.  The
 * table's values span `spread` times the range of the sample's.
 */
static double count_distinct(struct survey *survey, const struct vector *column, size_t count,
			     double spread)
{
	size_t size = (size_t)2 << (64 - __builtin_clzll(count));
	uint64_t *hashes = arena_alloc(survey->scratch, count * sizeof(*hashes));
	struct tally {
		uint64_t hash;
		size_t runs;
	} *tallies = ARENA_ARRAY(survey->scratch, struct tally, size);
	double runs = 0, met[4] = { 0 }; /* values met at least so many times */
	vector_hash(column, count, false, hashes);
	for (size_t i = 0; i < count; i++) {
		if (vector_is_null(column, i) || (i && hashes[i] == hashes[i - 1]))
			continue;
		size_t at = hashes[i] & (size - 1);
		while (tallies[at].runs && tallies[at].hash != hashes[i])
			at = (at + 1) & (size - 1);
		tallies[at].hash = hashes[i];
		if (++tallies[at].runs < ARRAY_SIZE(met))
			met[tallies[at].runs]++;
		runs++;
	}
	double once = met[1] - met[2], twice = met[2] - met[3];
	double most = runs * MAX(survey->rows / (double)count, 1);
	return MIN((met[1] + once * (once - 1) / (2 * (twice + 1))) * spread, most);
}

static int compare_values(const void *a, const void *b, void *type)
{
	return value_compare(*(const struct type *)type, a, b);
}

static void sort_values(struct value_list *values, struct type type)
{
	if (values->count)
		qsort_r(values->items, (size_t)values->count, sizeof(struct value), compare_values,
			&type);
}

/* The units' lower bounds and then the greatest upper one; none if some unit does not say. */
static struct value_list unit_bounds(const struct survey *survey, const struct table_column *column,
				     bool *are_apart)
{
	struct value_list bounds = { 0 };
	const struct value *low = NULL, *high = NULL; /* of the upper bounds */
	LIST_EACH(layout, &survey->layouts) {
		int position = file_columns_find(&(*layout)->columns, column->name);
		if (position < 0 ||
		    !type_equal((*layout)->columns.items[position].type, column->type))
			return (struct value_list){ 0 };
		LIST_EACH(unit, &(*layout)->units) {
			const struct zone *zone = unit->zones ? &unit->zones[position] : NULL;
			if (!zone || !zone->has_min || !zone->has_max)
				return (struct value_list){ 0 };
			LIST_PUSH(survey->scratch, &bounds, zone->min);
			if (!low || value_compare(column->type, &zone->max, low) < 0)
				low = &zone->max;
			if (!high || value_compare(column->type, &zone->max, high) > 0)
				high = &zone->max;
		}
	}
	if (!high)
		return bounds;
	sort_values(&bounds, column->type);
	*are_apart = value_compare(column->type, low, &bounds.items[bounds.count - 1]) <= 0;
	LIST_PUSH(survey->scratch, &bounds, *high);
	return bounds;
}

static void set_histogram(struct arena *arena, struct type type, const struct value_list *sorted,
			  struct column_statistics *out)
{
	int buckets = MIN(sorted->count - 1, BUCKETS);
	for (int i = 0; buckets > 0 && i <= buckets; i++)
		LIST_PUSH(
			arena, &out->histogram,
			value_copy(arena, type, &sorted->items[(sorted->count - 1) * i / buckets]));
}

static void set_common(struct arena *arena, struct type type, const struct value_list *sorted,
		       struct column_statistics *out)
{
	double *fractions = ARENA_ARRAY(arena, double, MAX_COMMON);
	for (int i = 0; i < sorted->count; i++) {
		if (!i || value_compare(type, &sorted->items[i - 1], &sorted->items[i])) {
			if (out->common.count == MAX_COMMON)
				break;
			LIST_PUSH(arena, &out->common, value_copy(arena, type, &sorted->items[i]));
		}
		fractions[out->common.count - 1] += (1 - out->null_fraction) / sorted->count;
	}
	out->common_fractions = fractions;
}

/* How many integers lie from the first of them to the last. */
static double span_of(const struct value_list *sorted)
{
	return (double)sorted->items[sorted->count - 1].integer - (double)sorted->items->integer +
	       1;
}

static void describe_column(struct survey *survey, const struct table_column *column,
			    const struct vector *sample, size_t count,
			    struct column_statistics *out)
{
	struct type type = column->type;
	struct value_list values = { 0 };
	size_t taken = 0;
	for (size_t i = 0; i < count; i += count / SORTED_VALUES | 1, taken++) {
		struct value value = vector_get(sample, i);
		if (!value.null)
			LIST_PUSH(survey->scratch, &values, value);
		out->width += sample->layout == LAYOUT_TEXT && !value.null ? value.text.length : 8;
	}
	out->width /= (double)taken;
	out->null_fraction = 1 - values.count / (double)taken;

	/* Where the rows are sorted, the first of them say little about the rest. */
	bool is_sorted = false;
	struct value_list bounds = unit_bounds(survey, column, &is_sorted);
	bool is_spanned =
		bounds.count && values.count && (type_is_integer(type) || type.id == TYPE_DATE);
	sort_values(&values, type);
	double spread = is_spanned && is_sorted ? MAX(span_of(&bounds) / span_of(&values), 1) : 1;
	out->distinct = count_distinct(survey, sample, count, spread);
	if (is_spanned)
		out->distinct = MIN(out->distinct, span_of(&bounds));
	if (is_sorted)
		set_histogram(survey->arena, type, &bounds, out);
	else if (out->distinct <= MAX_COMMON)
		set_common(survey->arena, type, &values, out);
	else
		set_histogram(survey->arena, type, &values, out);
}

static void describe_columns(struct survey *survey, struct table_statistics *out)
{
	static const struct expr_env defaults;
	const struct table *table = survey->sampled.table;
	struct file_query query = { table, .filter.env = &defaults };
	for (int i = 0; i < table->columns.count; i++)
		if (type_compares_plainly(table->columns.items[i].type))
			LIST_PUSH(survey->scratch, &query.outputs,
				  file_query_slot(survey->scratch, &query, i));
	int rows = MIN(SAMPLED_VALUES / MAX(query.slots.count, 1), MAX_SAMPLED_ROWS);
	query.sample_rows = rows / survey->layouts.count + 1;
	struct batch_store *sample = batch_store_for(survey->scratch, &query.slots);
	struct error ignored;
	if (!file_table_read(&survey->sampled, &query, add_to_sample, sample, &ignored) ||
	    !sample->count)
		return;
	out->columns = ARENA_ARRAY(survey->arena, struct column_statistics, table->columns.count);
	for (int i = 0; i < query.slots.count; i++) {
		struct arena_mark mark = arena_mark(survey->scratch);
		int position = query.positions.items[i];
		describe_column(survey, &table->columns.items[position], &sample->columns[i].vector,
				sample->count, &out->columns[position]);
		arena_rewind(survey->scratch, mark);
	}
}

/* A sample of files would miss most of a partition column's values. */
static void describe_keys(struct survey *survey, const struct file_table *files,
			  struct column_statistics *columns)
{
	for (int i = files->stored_count; i < files->table->columns.count; i++) {
		struct type type = files->table->columns.items[i].type;
		struct value_list values = { 0 };
		LIST_EACH(partition, &files->partitions)
			if (!partition->values[i - files->stored_count].null)
				LIST_PUSH(survey->scratch, &values,
					  partition->values[i - files->stored_count]);
		if (!type_compares_plainly(type))
			continue;
		sort_values(&values, type);
		columns[i] =
			(struct column_statistics){ 0, columns[i].null_fraction, columns[i].width };
		for (int j = 0; j < values.count; j++)
			columns[i].distinct +=
				!j || value_compare(type, &values.items[j - 1], &values.items[j]);
		set_histogram(survey->arena, type, &values, &columns[i]);
	}
}

bool file_table_statistics(const struct file_table *files, struct arena *arena,
			   struct table_statistics *out, struct error *err)
{
	struct arena scratch = { 0 };
	struct survey survey = { arena,
				 &scratch,
				 { files->access, files->table, files->stored_count } };
	*out = (struct table_statistics){ 0 };
	bool ok = choose_files(&survey, files, out, err);
	if (ok && out->rows > 0)
		describe_columns(&survey, out);
	if (out->columns)
		describe_keys(&survey, files, out->columns);
	arena_release(&scratch);
	return ok;
}
