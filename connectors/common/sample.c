/* connectors/common/sample.c: reads short runs of rows from all over a table, and sums them up. */
#include "connectors/common/sample.h"

#include <math.h>
#include <stdlib.h>

#include "connectors/common/describe.h"

#define RUNS 50
#define RUN_ROWS 20
#define BUCKETS 50
#define MAX_COMMON 50
#define TEXT_PREFIX 200

struct value_list LIST(struct value);

struct sample {
	struct sql_source *source;
	struct arena *scratch;
	struct sql_query query;
	struct sampled_rows rows;
};

/* The sorted values of one column, without its NULLs. */
struct sampled_column {
	struct type type;
	struct value_list values;
	int rows;
	double table_rows;
};

const char *sql_quote_name(struct arena *arena, char quote, const char *name)
{
	struct buffer quoted = { 0 };
	buffer_put_quoted(&quoted, quote, name, strlen(name));
	return buffer_finish(&quoted, arena);
}

static const char *select_list(struct sample *sample, const struct table *table, char quote)
{
	struct buffer list = { 0 };
	for (int i = 0; i < table->columns.count; i++) {
		const struct table_column *each = &table->columns.items[i];
		if (!type_compares_plainly(each->type) || each->traits & COLUMN_OPAQUE)
			continue;
		const char *name = sql_quote_name(sample->scratch, quote, each->name);
		buffer_puts(&list, list.length ? ", " : "");
		if (type_is_text(each->type) || each->type.id == TYPE_BYTEA)
			buffer_printf(&list, "substr(%s, 1, %d)", name, TEXT_PREFIX);
		else
			buffer_puts(&list, name);
		struct column *column = ARENA_NEW(sample->scratch, struct column);
		*column = (struct column){ .type = each->type, .name = each->name };
		LIST_PUSH(sample->scratch, &sample->query.columns, column);
		LIST_PUSH(sample->scratch, &sample->rows.positions, i);
	}
	return buffer_finish(&list, sample->scratch);
}

static bool write_runs(struct sample *sample, const char *list, const char *from, const char *key,
		       struct buffer *sql, struct error *err)
{
	struct text_rows rows;
	const char *ends = arena_printf(sample->scratch,
					"SELECT (SELECT min(%s) FROM %s), (SELECT max(%s) FROM %s)",
					key, from, key, from);
	if (!sql_source_ask(sample->source, sample->scratch, ends, NULL, NULL, &rows, err))
		return false;
	double low = rows.count ? row_number(rows.items[0][0], 0) : 0;
	double high = rows.count ? row_number(rows.items[0][1], 0) : 0;
	double step = ceil((high + 1 - low) / RUNS);
	double slack = MAX(step - RUN_ROWS, 0.0);
	for (int i = 0; i < RUNS; i++) {
		/* Evenly spaced runs would keep meeting the same part of values that repeat. */
		double start = low + i * step + floor(slack * fmod(i * i * M_SQRT2, 1));
		buffer_printf(sql,
			      "%sSELECT * FROM (SELECT %s FROM %s WHERE %s >= %.0f AND %s < %.0f "
			      "ORDER BY %s LIMIT %d) AS run",
			      i ? " UNION ALL " : "", list, from, key, start, key,
			      low + (i + 1) * step, key, RUN_ROWS);
	}
	return true;
}

static bool read_sample(struct connection *connection, void *context, struct error *err)
{
	struct sample *sample = context;
	const struct sql_driver *driver = sample->source->driver;
	sample->rows.count = sample->rows.batches.count = 0;
	if (!driver->start(connection, &sample->query, err))
		return false;
	for (bool done = false; !done;) {
		struct batch batch;
		if (!driver->fetch(connection, &sample->query, sample->scratch, &batch, &done, err))
			return false;
		LIST_PUSH(sample->scratch, &sample->rows.batches, batch);
		sample->rows.count += (int)batch.count;
	}
	return true;
}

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
		trend += (order > 0) - (order < 0);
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

/* The estimator is Haas and Stokes's, which goes by the values that were seen just once. */
static double estimate_distinct(const struct sampled_column *column)
{
	double seen = 0, once = 0, n = column->values.count;
	for (int i = 0, length; i < column->values.count; i += length) {
		length = run_length(column, i);
		seen++;
		once += length == 1;
	}
	double total = MAX(n, column->table_rows * n / column->rows);
	return n * seen / (n - once + once * n / total);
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
		if ((out->distinct <= MAX_COMMON || length > RUN_ROWS) &&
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

static bool take_sample(struct sample *sample, struct table *table, char quote, const char *key,
			struct error *err)
{
	struct arena *scratch = sample->scratch;
	const char *from =
		arena_printf(scratch, "%s.%s", sql_quote_name(scratch, quote, table->schema),
			     sql_quote_name(scratch, quote, table->name));
	const char *list = select_list(sample, table, quote);
	bool spread = key && table->statistics.rows > SAMPLE_WHOLE_ROWS;
	struct buffer sql = { 0 };
	if (!*list)
		return true;
	if (!spread)
		buffer_printf(&sql, "SELECT %s FROM %s LIMIT %d", list, from, SAMPLE_WHOLE_ROWS);
	else if (!write_runs(sample, list, from, key, &sql, err))
		return false;
	sample->query.statement.length = sql.length;
	sample->query.statement.text = buffer_finish(&sql, scratch);
	if (!sql_source_use(sample->source, read_sample, sample, err))
		return false;
	int rows = sample->rows.count;
	if (!spread && (rows < SAMPLE_WHOLE_ROWS || table->statistics.rows < rows))
		table->statistics.rows = rows;
	return true;
}

bool sample_table(struct sql_source *source, struct arena *arena, struct table *table, char quote,
		  const char *key, struct error *err)
{
	static const struct expr_env defaults;
	struct arena scratch = { 0 };
	struct sample sample = { source, &scratch, { .env = &defaults, .comment = "" } };
	bool ok = take_sample(&sample, table, quote, key, err);
	if (ok)
		sample_summarize(&sample.rows, arena, table);
	arena_release(&scratch);
	return ok;
}
