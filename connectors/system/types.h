/* connectors/system/types.h: what PostgreSQL's catalogs say of a type beyond core/type.h. */
#ifndef CONNECTORS_SYSTEM_TYPES_H
#define CONNECTORS_SYSTEM_TYPES_H

#include "core/arena.h"
#include "core/type.h"

/* How PostgreSQL would store a value. */
struct type_storage {
	int length;
	bool by_value;
	char alignment;
	char strategy;
};

/* As pg_type has it: int4, _text. */
const char *type_catalog_name(struct arena *arena, struct type type);
struct type_storage type_storage(struct type type);
/* The OID of its collation, or 0. */
uint32_t type_collation(struct type type);

#endif
