/* connectors/common/sample.h: statistics from a few rows, for sources that keep none. */
#ifndef CONNECTORS_COMMON_SAMPLE_H
#define CONNECTORS_COMMON_SAMPLE_H

#include "connectors/common/driver.h"

/* A table with fewer rows is read whole. */
#define SAMPLE_WHOLE_ROWS 2000

struct sampled_rows {
	struct int_list positions; /* in the table, of each column of the batches */
	struct LIST(struct batch) batches;
	int count;
};

/* Sets the statistics of the table's columns, whose types compare plainly, from these rows. */
void sample_summarize(const struct sampled_rows *sample, struct arena *arena, struct table *table);

/* Between two `quote`s. */
const char *sql_quote_name(struct arena *arena, char quote, const char *name);

/*
 * Sets the statistics of the columns, and the number of rows if the sample holds them all.
 * `key` is the SQL of an indexed integer, along which the sample is spread; with NULL it is the
 * table's first rows.
 */
bool sample_table(struct sql_source *source, struct arena *arena, struct table *table, char quote,
		  const char *key, struct error *err);

#endif
