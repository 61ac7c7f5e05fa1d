/* connectors/system/walk.h: makes the rows of a system table that describes the sources. */
#ifndef CONNECTORS_SYSTEM_WALK_H
#define CONNECTORS_SYSTEM_WALK_H

#include "connectors/system/scan.h"

void walk_sources(struct system_scan *scan);

#endif
