/* connectors/common/sample.c: sums up some rows of a table as its statistics. */
#include "connectors/common/sample.h"

#include <stdlib.h>

#define BUCKETS 50
#define MAX_COMMON 50

struct value_list LIST(struct value);

/* The sorted values of one column, without its NULLs. */
struct sampled_column {
	struct type type;
	struct value_list values;
	int rows;
	double table_rows;
};

static int compare_values(const void *a, const void *b, void *type)
{
	return value_compare(*(const struct type *)type, a, b);
}

/* Also gives the mean width, and how well the rows' order follows the values'. */
static void collect(const struct sampled_rows *sample, struct arena *scratch, int field,
		    struct sampled_column *column, struct column_statistics *out)
{
	struct value_list *values = &column->values;
	bool is_text = type_layout(column->type) == LAYOUT_TEXT;
	double bytes = 0;
	LIST_EACH(batch, &sample->batches) {
		for (size_t row = 0; row < batch->count; row++) {
			struct value value = vector_get(&batch->columns[field], row);
			if (value.null)
				continue;
			LIST_PUSH(scratch, values, value);
			bytes += is_text ? value.text.length : sizeof(int64_t);
		}
	}
	out->null_fraction = 1 - (double)values->count / sample->count;
	if (!values->count)
		return;
	int trend = 0, pairs = values->count / 2;
	for (int i = 0; i < pairs; i++) {
		int order =
			value_compare(column->type, &values->items[i + pairs], &values->items[i]);
		trend += THREE_WAY(order, 0);
	}
	out->correlation = pairs ? (double)trend / pairs : 0;
	out->width = bytes / values->count;
	qsort_r(values->items, values->count, sizeof(struct value), compare_values, &column->type);
}

static int run_length(const struct sampled_column *column, int first)
{
	const struct value *values = column->values.items;
	int end = first + 1;
	while (end < column->values.count &&
	       !value_compare(column->type, &values[first], &values[end]))
		end++;
	return end - first;
}

/*
 * The estimator is Haas and Stokes's, which goes by the values that were seen just once.  It takes
 * all values to be about as frequent, so the common ones are counted apart.
 */
static double estimate_distinct(const struct sampled_column *column)
{
	double common = 0, seen = 0, once = 0, n = 0;
	for (int i = 0, length; i < column->values.count; i += length) {
		length = run_length(column, i);
		if (length > SAMPLE_RUN_ROWS) {
			common++;
			continue;
		}
		n += length;
		seen++;
		once += length == 1;
	}
	double total = MAX(n, column->table_rows * n / column->rows);
	return common + (seen ? n * seen / (n - once + once * n / total) : 0);
}

/* Values that fill more than one run are common; the histogram has the rest. */
static void describe_values(struct arena *arena, struct sampled_column *column,
			    struct column_statistics *out)
{
	struct value *values = column->values.items;
	double *fractions = ARENA_ARRAY(arena, double, MAX_COMMON);
	int rest = 0;
	for (int i = 0, length; i < column->values.count; i += length) {
		length = run_length(column, i);
		if ((out->distinct <= MAX_COMMON || length > SAMPLE_RUN_ROWS) &&
		    out->common.count < MAX_COMMON) {
			fractions[out->common.count] = (double)length / column->rows;
			LIST_PUSH(arena, &out->common, value_copy(arena, column->type, &values[i]));
		} else {
			memmove(&values[rest], &values[i], length * sizeof(*values));
			rest += length;
		}
	}
	out->common_fractions = fractions;
	int buckets = MIN(BUCKETS, rest - 1);
	for (int i = 0; buckets > 0 && i <= buckets; i++)
		LIST_PUSH(arena, &out->histogram,
			  value_copy(arena, column->type, &values[i * (rest - 1) / buckets]));
}

void sample_summarize(const struct sampled_rows *sample, struct arena *arena, struct table *table)
{
	struct arena scratch = { 0 };
	table->statistics.columns =
		ARENA_ARRAY(arena, struct column_statistics, table->columns.count);
	for (int i = 0; sample->count && i < sample->positions.count; i++) {
		struct column_statistics *out =
			&table->statistics.columns[sample->positions.items[i]];
		struct sampled_column column = { .type = sample->batches.items[0].columns[i].type,
						 .rows = sample->count,
						 .table_rows = table->statistics.rows };
		collect(sample, &scratch, i, &column, out);
		if (column.values.count) {
			out->distinct = estimate_distinct(&column);
			describe_values(arena, &column, out);
		}
	}
	arena_release(&scratch);
	LIST_EACH(index, &table->indexes) {
		struct column_statistics *first =
			&table->statistics.columns[index->columns.items[0]];
		if (index->unique && index->columns.count == 1)
			first->distinct =
				MAX(table->statistics.rows, 0) * (1 - first->null_fraction);
	}
}
