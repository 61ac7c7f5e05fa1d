/* connectors/common/sample.h: statistics from a few rows, for sources that keep none. */
#ifndef CONNECTORS_COMMON_SAMPLE_H
#define CONNECTORS_COMMON_SAMPLE_H

#include "connectors/common/driver.h"

/* A table with fewer rows is read whole, unless it is wide. */
#define SAMPLE_WHOLE_ROWS 2000
/* At most so many neighbours are taken from each part of a larger one. */
#define SAMPLE_RUN_ROWS 20

struct sampled_rows {
	struct int_list positions; /* in the table, of each column of the batches */
	struct LIST(struct batch) batches;
	int count;
};

/* Sets the statistics of the table's columns, whose types compare plainly, from these rows. */
void sample_summarize(const struct sampled_rows *sample, struct arena *arena, struct table *table);

/*
 * Sets the statistics of the columns, and the number of rows if the sample holds them all.
 * `key` is the SQL of an indexed integer, along which the sample is spread; with NULL it is the
 * table's first rows.
 */
bool sample_table(struct sql_source *source, struct arena *arena, struct table *table,
		  const char *key, struct error *err);
/* The same for a table of PostgreSQL's with TABLE_HAS_RANGES, spread over its pages. */
bool sample_pages(struct sql_source *source, struct arena *arena, struct table *table, double pages,
		  struct error *err);

#endif
