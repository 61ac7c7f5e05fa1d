/* connectors/common/sample_query.c: reads short runs of rows from all over an SQL table. */
#include <math.h>

#include "connectors/common/describe.h"
#include "connectors/common/sample.h"
#include "pushdown/dialect.h"

#define TEXT_PREFIX 200
/* A wide table gives fewer runs, so that its first statement does not wait for its sample. */
#define MOST_RUNS 50
#define LEAST_RUNS 6
#define RUNS_TIMES_COLUMNS 1000

struct sample {
	struct sql_source *source;
	struct arena *scratch;
	struct sql_query query;
	struct sampled_rows rows;
	int runs;
	const char *key;  /* or NULL */
	double pages;	  /* if not 0, the key is the address of a row on one of so many */
	unsigned skipped; /* the traits of columns that are left out */
};

static const char *select_list(struct sample *sample, const struct table *table)
{
	char quote = sample->source->dialect->quote;
	struct buffer list = { 0 };
	for (int i = 0; i < table->columns.count; i++) {
		const struct table_column *each = &table->columns.items[i];
		if (!type_compares_plainly(each->type) || each->traits & sample->skipped)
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

static bool find_ends(struct sample *sample, const char *from, double *low, double *high,
		      struct error *err)
{
	struct text_rows rows;
	const char *ends = arena_printf(sample->scratch,
					"SELECT (SELECT min(%s) FROM %s), (SELECT max(%s) FROM %s)",
					sample->key, from, sample->key, from);
	if (!sql_source_ask(sample->source, sample->scratch, ends, NULL, NULL, &rows, err))
		return false;
	*low = rows.count ? row_number(rows.items[0][0], 0) : 0;
	*high = rows.count ? row_number(rows.items[0][1], 0) : 0;
	return true;
}

/*
 * Pages come in their order anyway, and to ask for it would sort the whole range.  A run has few of
 * them, or dead rows and those that a policy hides would have it search most of the table.
 */
static const char *write_range(const struct sample *sample, double start, double end)
{
	const char *key = sample->key;
	if (sample->pages)
		return arena_printf(sample->scratch, "%s >= '(%.0f,0)' AND %s < '(%.0f,0)'", key,
				    start, key, MIN(end, start + SAMPLE_RUN_ROWS));
	return arena_printf(sample->scratch, "%s >= %.0f AND %s < %.0f ORDER BY %s", key, start,
			    key, end, key);
}

static bool write_runs(struct sample *sample, const char *list, const char *from,
		       struct buffer *sql, struct error *err)
{
	double low = 0, high = sample->pages - 1;
	if (!sample->pages && !find_ends(sample, from, &low, &high, err))
		return false;
	double step = ceil((high + 1 - low) / sample->runs);
	double slack = MAX(step - SAMPLE_RUN_ROWS, 0.0);
	for (int i = 0; i < sample->runs; i++) {
		/* Evenly spaced runs would keep meeting the same part of values that repeat. */
		double start = low + i * step + floor(slack * fmod(i * i * M_SQRT2, 1));
		buffer_printf(sql, "%sSELECT * FROM (SELECT %s FROM %s WHERE %s LIMIT %d) AS run",
			      i ? " UNION ALL " : "", list, from,
			      write_range(sample, start, low + (i + 1) * step), SAMPLE_RUN_ROWS);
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

static bool take_sample(struct sample *sample, struct table *table, struct error *err)
{
	struct arena *scratch = sample->scratch;
	const char *from = sql_table_name(scratch, sample->source->dialect->quote, table);
	const char *list = select_list(sample, table);
	if (!*list)
		return true;
	sample->runs =
		MAX(LEAST_RUNS, MIN(RUNS_TIMES_COLUMNS / sample->query.columns.count, MOST_RUNS));
	int most = SAMPLE_WHOLE_ROWS * sample->runs / MOST_RUNS;
	bool spread = sample->key && table->statistics.rows > most;
	struct buffer sql = { 0 };
	if (!spread)
		buffer_printf(&sql, "SELECT %s FROM %s LIMIT %d", list, from, most);
	else if (!write_runs(sample, list, from, &sql, err))
		return false;
	sample->query.statement.length = sql.length;
	sample->query.statement.text = buffer_finish(&sql, scratch);
	if (!sql_source_use(sample->source, read_sample, sample, err))
		return false;
	int rows = sample->rows.count;
	if (!spread && (rows < most || table->statistics.rows < rows))
		table->statistics.rows = rows;
	return true;
}

static bool describe(struct sample sample, struct arena *arena, struct table *table,
		     struct error *err)
{
	static const struct expr_env defaults;
	struct arena scratch = { 0 };
	sample.scratch = &scratch;
	sample.query = (struct sql_query){ .env = &defaults, .comment = "" };
	bool ok = take_sample(&sample, table, err);
	if (ok)
		sample_summarize(&sample.rows, arena, table);
	arena_release(&scratch);
	return ok;
}

bool sample_table(struct sql_source *source, struct arena *arena, struct table *table,
		  const char *key, struct error *err)
{
	return describe((struct sample){ source, .key = key, .skipped = COLUMN_OPAQUE }, arena,
			table, err);
}

bool sample_pages(struct sql_source *source, struct arena *arena, struct table *table, double pages,
		  struct error *err)
{
	const struct sample sample = { source, .key = "ctid", .pages = pages,
				       .skipped = COLUMN_OPAQUE | COLUMN_CAST };
	return describe(sample, arena, table, err);
}
