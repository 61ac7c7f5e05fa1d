/* planner/planner.h: from a statement to a program that the engine can run. */
#ifndef PLANNER_PLANNER_H
#define PLANNER_PLANNER_H

#include "planner/bind.h"
#include "planner/offload.h"

/* All that a plan depends on besides its text. */
struct planner_settings {
	struct name_scope names;
	const struct expr_env *env;
	bool pushdown;
	uint64_t disabled_rules;  /* from rule_set_parse */
	struct plan_cache *cache; /* may be NULL */
	struct offload_settings offload;
	int64_t max_staleness;	  /* milliseconds by which an answer may be out of date */
	const struct table *view; /* if set, the statement is this materialized view's query */
};

/* The values of $1, $2, ..., all with known types. */
struct arguments {
	struct param_types types;
	const struct value *values;
};

/* Valid until the arena that it was asked for in is released. */
struct query {
	struct program program;
	struct result_column_list columns;
	struct write_target target;
	const char *execution; /* where it runs and why; NULL if there is no cluster to choose */
	uint32_t id; /* never 0; the same for statements that differ only in their literals */
	const struct bound_query *bound;
	struct table_list stand_ins; /* the materialized views that answer for parts of it */
	bool is_repeatable; /* with max_staleness: an earlier answer may stand for a new one */
};

/* True if what was read at that timestamp is at most this many milliseconds out of date. */
bool planner_tolerates(int64_t max_staleness, int64_t as_of);
/* The earliest time at which the rows were read that the query gives if it starts `now`. */
int64_t planner_as_of(const struct query *query, int64_t now);
/* Changes when the gateway writes to a catalog that the query reads, or a name's meaning does. */
uint64_t planner_version(const struct query *query);

struct plan_cache *plan_cache_new(void);
void plan_cache_free(struct plan_cache *cache);
struct cache_report plan_cache_report(struct plan_cache *cache);

/*
 * The query for a text that is one SELECT of a shape that was planned before, without parsing;
 * otherwise NULL.  Here and below, `arguments` may be NULL, and must outlive the query.
 */
const struct query *planner_recall(const struct planner_settings *settings, struct arena *arena,
				   const char *text, size_t length,
				   const struct arguments *arguments);
/* Plans `node`, a query within the statement, and caches the plan if it is all of it. */
const struct query *planner_plan(const struct planner_settings *settings, struct arena *arena,
				 const struct statement *statement, const PgQuery__Node *node,
				 const struct arguments *arguments, struct error *err);

#endif
