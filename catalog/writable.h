/* catalog/writable.h: what may be written, whoever asks. */
#ifndef CATALOG_WRITABLE_H
#define CATALOG_WRITABLE_H

#include "catalog/catalog.h"

/* Fails with 25006 unless it has `allow-writes`. */
bool catalog_check_writable(const struct catalog *catalog, struct error *err);
/* Fails with 42809 for a view of any kind. */
bool table_check_plain(const struct table *table, struct error *err);

#endif
