/*
 * catalog/view_source.h: the source of the catalog DEFAULT_DATABASE.  It shows the plain views, and
 * passes all else on to a store of its own, which has the materialized ones.
 */
#ifndef CATALOG_VIEW_SOURCE_H
#define CATALOG_VIEW_SOURCE_H

#include "catalog/catalog.h"

/* Adds the catalog, whose files in the data folder are not opened before they are needed. */
void view_source_register(struct catalog_set *set, const struct catalog_loader *loader);
/* The file that has the plain views. */
const char *view_source_path(struct source *source);

#endif
