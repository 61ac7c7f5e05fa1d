/* connectors/system/definition.h: indexes, constraints and views, as PostgreSQL spells them. */
#ifndef CONNECTORS_SYSTEM_DEFINITION_H
#define CONNECTORS_SYSTEM_DEFINITION_H

#include "connectors/system/facts.h"
#include "core/buffer.h"

/* One operator class stands for the default of every type. */
#define OPERATOR_CLASS_OID 10000

struct access_method {
	const char *name;
	uint32_t oid;
};

/* The first is for tables, the rest for indexes.  Ends with a row of zeros. */
extern const struct access_method access_methods[];

/* That of btree for a method which PostgreSQL does not come with. */
uint32_t access_method_oid(const char *name);

/* In double quotes if it needs them. */
void put_name(struct buffer *out, const char *name);
/* A table or an index, with its schema unless the bare name finds it. */
void put_relation(struct buffer *out, struct browser *browser, const struct object *relation);

const char *constraint_words(enum constraint_kind kind);

const char *index_definition(const struct subject *subject, bool pretty);
/* The column or expression alone. */
const char *index_key_definition(const struct subject *subject, int position);
const char *constraint_definition(const struct subject *subject, bool pretty);
/* NULL unless the table is a view whose text the user may read. */
const char *view_definition(const struct browser *browser, const struct table *table, bool pretty);

#endif
