/* connectors/system/pins.h: the names and OIDs to which a scan's conditions confine it. */
#ifndef CONNECTORS_SYSTEM_PINS_H
#define CONNECTORS_SYSTEM_PINS_H

#include "connectors/system/scan.h"

/* Each list is NULL if it confines nothing.  Rows within all of them may still fail a condition. */
struct pins {
	struct string_list *schemas; /* as the user's database calls them */
	struct string_list *tables;  /* or indexes, where the scan lists those */
	struct object_list *objects; /* tables; sorted by OID, and no two the same */
	bool no_indexes;	     /* among those objects */
	bool no_columns;
};

struct pins pins_of(struct system_scan *scan);

#endif
