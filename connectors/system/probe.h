/*
 * connectors/system/probe.h: asks sources for their schemas on other threads, so that a listing
 * waits for all of them at once, and only briefly for one that does not answer.  Thread-safe.
 */
#ifndef CONNECTORS_SYSTEM_PROBE_H
#define CONNECTORS_SYSTEM_PROBE_H

#include "catalog/catalog.h"

/* Does nothing if the schemas are known as of that time, or are being asked for. */
void probe_start(struct catalog *catalog, struct arena *arena, int64_t as_of);
/* After probe_start.  The schemas are held until `arena` is released. */
const struct string_list *probe_wait(struct catalog *catalog, struct arena *arena, int64_t as_of,
				     struct interrupt *interrupt, struct error *err);
/* True the first time that a statement asks, so that its many scans give one warning. */
bool probe_first_warning(struct catalog *catalog, const struct expr_env *env);

#endif
