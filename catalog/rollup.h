/*
 * catalog/rollup.h: a table's pre-aggregated children.  The option `rollup_NAME` defines one, as
 * in rollup_daily = 'at::date, country, sum(amount)'.  Its rows are partial results: a group may
 * have any number of them, and whoever reads it must aggregate again.
 */
#ifndef CATALOG_ROLLUP_H
#define CATALOG_ROLLUP_H

#include "catalog/table.h"
#include "core/expr.h"

#define ROLLUP_OPTION_PREFIX "rollup_"
#define TABLE_MAX_ROLLUPS 16

/* What a dimension keeps of a time, from all of it to the least.  Instants are cut in UTC. */
enum grain { GRAIN_EXACT, GRAIN_MINUTE, GRAIN_HOUR, GRAIN_DAY, GRAIN_MONTH, GRAIN_YEAR };

/* One column of a rollup. */
struct rollup_part {
	const struct column *source; /* its id is its position in the parent; NULL for count(*) */
	struct expr *value;	     /* over `source`; a measure's is the call of its aggregate */
	enum grain grain;
};

struct rollup {
	const char *name;
	const struct table *parent;
	/* The dimensions, which have the types of their sources; count(*); the other measures. */
	struct LIST(struct rollup_part) parts;
	int dimension_count;
	/*
	 * What a scan reads, with a column for each part.  It has the parent's name, and so the
	 * same rights, and the parent's `native`.
	 */
	struct table child;
};

/*
 * Sets a table's `rollups` from its options, once all else of it is described.  Its `traits` must
 * change when those options do.
 */
bool rollups_describe(struct arena *arena, struct table *table, struct error *err);
/* The options that renaming a column makes necessary, with their new values. */
struct table_options rollups_after_rename(struct arena *arena, const struct table *table,
					  const char *column, const char *name);
/* Fails with 2BP01 if a rollup uses the column. */
bool rollups_allow_drop(const struct table *table, const char *column, struct error *err);

/* NULL unless the option defines a rollup. */
const char *rollup_name_in(const char *option);
/* The value of its option. */
const char *rollup_definition(const struct rollup *rollup);
/* The rollup whose child this is, or NULL. */
const struct rollup *rollup_of_child(const struct table *table);
/* The name of the column that a scan's column shows something of; NULL for a count of rows. */
const char *table_column_origin(const struct table *table, int position);

/* The coarsest grain that keeps all that date_trunc or extract needs for this unit or field. */
enum grain grain_for_unit(const char *unit);

#endif
