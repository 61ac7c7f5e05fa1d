/*
 * planner/rule.h: the named rules, as users see them.  A set of rules is a mask of their
 * positions.  Turning a rule off may change speed, never an answer.
 */
#ifndef PLANNER_RULE_H
#define PLANNER_RULE_H

#include "catalog/catalog.h"

/* In the order in which they first act. */
enum rule_id {
	RULE_FOLD_CONSTANTS,
	RULE_INLINE_WITH,
	RULE_USE_MATERIALIZED_VIEW,
	RULE_FLATTEN_PROJECTS,
	RULE_SIMPLIFY_JOINS,
	RULE_UNWRAP_CASTS,
	RULE_SPLIT_DISJUNCTIONS,
	RULE_INFER_FILTERS,
	RULE_SINGLE_DISTINCT_TO_GROUP_BY,
	RULE_SHARE_SUBTREES,
	RULE_REORDER_JOINS,
	RULE_PUSH_FILTER,
	RULE_PUSH_PROJECTION,
	RULE_PUSH_JOIN,
	RULE_PUSH_AGGREGATE,
	RULE_PUSH_WINDOW,
	RULE_PUSH_UNION,
	RULE_PUSH_LIMIT,
	RULE_PUSH_TOP_N,
	RULE_KEEP_CHEAPER_WORK,
	RULE_USE_ROLLUP,
	RULE_PARTIAL_AGGREGATE,
	RULE_SHIP_TABLE,
	RULE_TRY_FIRST_ROWS,
	RULE_DYNAMIC_FILTER,
	RULE_COUNT,
};

static inline uint64_t rule_bit(enum rule_id rule)
{
	return (uint64_t)1 << rule;
}

int rule_count(void);
const char *rule_name(int position);
const char *rule_summary(int position);
/* The rules that ask a source for more than plain columns, which `SET pushdown = off` stops. */
uint64_t rule_set_pushdown(void);

/* Reads a list of names with commas between them.  An error suggests the nearest name. */
bool rule_set_parse(const char *names, uint64_t *set, struct error *err);
/* For struct catalog_loader: `blacklist`, and Trino's and openLooKeng's keys for the same. */
bool rule_read_blacklist(struct catalog *catalog, struct arena *arena, struct error *err);

#endif
