/*
 * catalog/materialized.h: materialized views.  Each is a table of a store whose notes hold its
 * definition and its latest refresh, so that these change in one commit with its rows.
 */
#ifndef CATALOG_MATERIALIZED_H
#define CATALOG_MATERIALIZED_H

#include "catalog/views.h"

#define OPTION_REFRESH_EVERY "refresh_every"

/* Times are timestamps, or 0 for never, and durations microseconds. */
struct refresh {
	int64_t began;	  /* that of the present rows; 0 while the view is not populated */
	int64_t duration; /* these three are of that refresh too */
	int64_t rows;
	int64_t basis;	   /* bound_query_basis of the query that it ran */
	int64_t attempted; /* when the latest one began, which may have failed ... */
	const char *error; /* ... for this reason; or NULL */
};

struct materialized {
	struct expr_env env; /* the settings under which it was made */
	int64_t period;	     /* between refreshes; 0 if they are by hand */
	struct refresh refresh;
};

/* Gives a table that has the notes its kind and its `view`.  Leaves any other alone. */
void materialized_recognize(struct arena *arena, struct table *table);
/* Fails if these are the options of a plain table, and have one that only a view can use. */
bool materialized_check_options(const struct table_options *options, struct error *err);
/* True if these are the notes of a view that has been left WITH NO DATA. */
bool materialized_is_unpopulated(const struct table_options *options);
/* Adds the notes that define a new view. */
void materialized_note_definition(struct arena *arena, const struct view *view,
				  const struct expr_env *env, struct table_options *notes);
struct table_option materialized_note_refresh(struct arena *arena, const struct refresh *refresh);
/* For write_request.expected: it is still this view, and nobody has refreshed it since. */
struct table_options materialized_expectation(struct arena *arena, const struct table *table);

/* Reads a value of OPTION_REFRESH_EVERY. */
bool materialized_parse_period(struct arena *arena, const char *text, int64_t *out,
			       struct error *err);
/* When its next refresh is to begin; 0 if it has no schedule. */
int64_t materialized_due(const struct table *table);
/* `env` with the settings of the view. */
struct expr_env materialized_env(const struct table *table, const struct expr_env *env);
/* True if `env` has the settings of the view. */
bool materialized_env_is(const struct table *table, const struct expr_env *env);

/* Those of all stores that answer, as metadata_tables lists them. */
struct table_list materialized_list(const struct catalog_set *set, struct arena *arena);

#endif
