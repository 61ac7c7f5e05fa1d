/* planner/steps/members.h: has files give the members of a jsonb column in place of the column. */
#ifndef PLANNER_STEPS_MEMBERS_H
#define PLANNER_STEPS_MEMBERS_H

#include "planner/optimizer.h"

/* Part of push_projection.  Takes a tree that is placed. */
void push_members(struct optimizer *optimizer, struct plan *root);

#endif
