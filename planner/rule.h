/*
 * planner/rule.h: the list of the rules.  A set of rules is a mask of their
 * positions.  Turning a rule off may change speed, never an answer.
 */
#ifndef PLANNER_RULE_H
#define PLANNER_RULE_H

#include "catalog/catalog.h"

/* Rules that act at the same stage do so in this order. */
#define EACH_RULE(X)                   \
	X(INLINE_WITH)                 \
	X(USE_MATERIALIZED_VIEW)       \
	X(DROP_SORTS)                  \
	X(SIMPLIFY_JOINS)              \
	X(FLATTEN_PROJECTS)            \
	X(SPLIT_DISJUNCTIONS)          \
	X(FOLD_CONSTANTS)              \
	X(PERIODS_TO_RANGES)           \
	X(UNWRAP_CASTS)                \
	X(INFER_FILTERS)               \
	X(SINGLE_DISTINCT_TO_GROUP_BY) \
	X(SHARE_SUBTREES)              \
	X(DROP_UNUSED_JOINS)           \
	X(REORDER_JOINS)               \
	X(SPLIT_OR_JOIN)               \
	X(GROUP_SUBQUERY)              \
	X(PUSH_FILTER)                 \
	X(PUSH_PROJECTION)             \
	X(PUSH_JOIN)                   \
	X(PUSH_AGGREGATE)              \
	X(PUSH_WINDOW)                 \
	X(PUSH_UNION)                  \
	X(PUSH_LIMIT)                  \
	X(PUSH_TOP_N)                  \
	X(KEEP_CHEAPER_WORK)           \
	X(USE_ROLLUP)                  \
	X(PARTIAL_AGGREGATE)           \
	X(SHIP_TABLE)                  \
	X(TRY_FIRST_ROWS)              \
	X(DYNAMIC_FILTER)

#define RULE_ID(id) RULE_##id,
enum rule_id { EACH_RULE(RULE_ID) RULE_COUNT };

struct optimizer;
struct plan;

typedef struct plan *plan_rewriter(struct optimizer *optimizer, struct plan *plan);

/* The passes that simplify a plan.  Between two, conditions move down as far as they may. */
enum pass {
	PASS_FIRST = 1 << 0,
	PASS_MERGE = 1 << 1,	   /* subqueries in FROM are merged */
	PASS_MERGE_AGAIN = 1 << 2, /* conditions meet joins and constants that they could not see */
	PASS_DERIVE = 1 << 3,	   /* new conditions, which are still to move down */
	PASS_LAST = 1 << 4,
};

/* A rule with none of the three calls is a choice that a step makes, or a step calls it. */
struct rule {
	const char *name;
	const char *summary;
	bool pushes;		/* asks a source for more than plain columns */
	const char *trino_key;	/* false in a catalog file blacklists the rule */
	const char *classes[6]; /* openLooKeng's rules that do the same */

	unsigned passes;	  /* enum pass: those in which one of the next two runs */
	plan_rewriter *each_node; /* from the bottom up */
	plan_rewriter *whole_tree;
	/* Gives `best`, which so far stands for the arranged node `plan`, or something cheaper. */
	struct plan *(*improve)(struct optimizer *optimizer, struct plan *plan, struct plan *best);
};

/* Begins the definition of a rule, in its own file. */
#define DEFINE_RULE(id) const struct rule rule_of_##id
#define DECLARE_RULE(id) extern DEFINE_RULE(id);
EACH_RULE(DECLARE_RULE)

extern const struct rule *const all_rules[RULE_COUNT];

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
