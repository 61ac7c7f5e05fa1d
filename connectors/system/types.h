/* connectors/system/types.h: what PostgreSQL's catalogs say of a type beyond core/type.h. */
#ifndef CONNECTORS_SYSTEM_TYPES_H
#define CONNECTORS_SYSTEM_TYPES_H

#include "core/list.h"
#include "core/type.h"

/* How PostgreSQL would store a value. */
struct type_storage {
	int length;
	bool by_value;
	char alignment;
	char strategy;
};

struct type_list LIST(struct type);

/* All that pg_type lists. */
struct type_list types_listed(struct arena *arena);
/* As pg_type has it: int4, _text. */
const char *type_catalog_name(struct arena *arena, struct type type);
struct type_storage type_storage(struct type type);
/* The OID of its collation, or 0. */
uint32_t type_collation(struct type type);

#endif
