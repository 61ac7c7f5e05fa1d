/* planner/parse/depth.h: refuses text whose syntax tree would overflow the parser's stack. */
#ifndef PLANNER_PARSE_DEPTH_H
#define PLANNER_PARSE_DEPTH_H

#include "core/arena.h"

/* A level takes about 2 KB of stack in libpg_query. */
#define TREE_MAX_DEPTH 10000

bool depth_check(struct arena *arena, const char *text, int length, struct error *err);

#endif
