/* connectors/files/part.h: one new file of a table, in Parquet or CSV. */
#ifndef CONNECTORS_FILES_PART_H
#define CONNECTORS_FILES_PART_H

#include "catalog/table.h"
#include "connectors/files/stage.h"
#include "core/vector.h"

struct part_format {
	const struct table_column *columns;
	int width;
	char delimiter; /* of CSV; 0 for Parquet */
};

/* A name that no file has had. */
const char *part_name(struct arena *arena, const struct part_format *format);
/* It ends with the stage. */
struct part *part_open(struct stage *stage, const char *name, const struct part_format *format,
		       struct error *err);
bool part_add(struct part *part, struct arena *scratch, const struct batch *batch,
	      struct error *err);
bool part_finish(struct part *part, struct error *err);

#endif
