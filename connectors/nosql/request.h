/*
 * connectors/nosql/request.h: all that a store can be asked: the rows of one table that pass a
 * filter, either grouped, or sorted and cut short.
 */
#ifndef CONNECTORS_NOSQL_REQUEST_H
#define CONNECTORS_NOSQL_REQUEST_H

#include "connectors/nosql/name_index.h"
#include "connectors/nosql/test.h"

#define NO_LIMIT INT64_MAX

enum slot_kind { SLOT_COLUMN, SLOT_COUNT, SLOT_SUM, SLOT_MIN, SLOT_MAX };

/* One value of each row that the store gives: a column, a group's key, or an aggregate. */
struct nosql_slot {
	enum slot_kind kind;
	const struct table_column *column; /* NULL for count(*) */
	struct type type;
};

struct nosql_order {
	const struct table_column *column;
	bool descending;
	bool nulls_first;
};

struct table_columns LIST(const struct table_column *);

struct nosql_request {
	const struct table *table;
	const struct nosql_test *filter;
	/*
	 * The columns that decide, exactly, which rows count and in what order.  A store that
	 * holds any value in any column reads them too, to find those that do not fit.
	 */
	struct table_columns deciding;
	bool grouped;
	struct LIST(struct nosql_slot) slots; /* if grouped, the keys come first */
	int key_count;
	struct LIST(struct nosql_order) order;
	int64_t limit; /* counts the rows of the offset too */
	int64_t offset;
	bool is_sample;		 /* any rows will do, and best from all over the table */
	struct int_list outputs; /* the slot of each column of the plan */
	enum key_use *key_uses;
};

/* What one kind of store can do.  None of it blocks. */
struct nosql_abilities {
	test_judge *judge;
	/* Optional.  Why it cannot group or sort as asked; NULL if it can. */
	const char *(*refuse)(const struct nosql_request *request);
	/* Optional.  Whether one condition has more parts than it takes. */
	bool (*is_too_large)(const struct nosql_test *test);
	bool reads_deciding;
};

/* As a connector's `offer`. */
enum pushdown request_offer(const struct nosql_abilities *abilities, struct arena *arena,
			    const struct plan *plan, const char **reason);
/* Reads a scan whose every node was accepted. */
bool request_read(const struct nosql_abilities *abilities, struct arena *arena,
		  const struct scan_request *scan, struct nosql_request *out, struct error *err);
/* The position of the slot that holds the column, which is added if need be. */
int request_add_column(struct arena *arena, struct nosql_request *request,
		       const struct table_column *column);
/* The names of the slots' columns, in their order, if it is not grouped. */
struct name_index request_slot_names(struct arena *arena, const struct nosql_request *request);
/* About how many bytes a row has in the columns that it leaves out, with `overhead` for each. */
double request_unread_bytes(const struct nosql_request *request, double overhead);
/* The columns that its aggregates read, each once. */
struct table_columns request_aggregated(struct arena *arena, const struct nosql_request *request);
/* Adds a column unless the list has it.  Returns its position. */
int table_columns_add(struct arena *arena, struct table_columns *list,
		      const struct table_column *column);

#endif
