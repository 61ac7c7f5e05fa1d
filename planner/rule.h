/*
 * planner/rule.h: the named rules, as users see them.  A set of rules is a mask of their
 * positions.  Turning a rule off may change speed, never an answer.
 */
#ifndef PLANNER_RULE_H
#define PLANNER_RULE_H

#include "catalog/catalog.h"

int rule_count(void);
const char *rule_name(int position);
const char *rule_summary(int position);

/* Reads a list of names with commas between them.  An error suggests the nearest name. */
bool rule_set_parse(const char *names, uint64_t *set, struct error *err);
/* For struct catalog_loader: `blacklist`, and Trino's and openLooKeng's keys for the same. */
bool rule_read_blacklist(struct catalog *catalog, struct arena *arena, struct error *err);

#endif
