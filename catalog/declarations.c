/* catalog/declarations.c: fills in the declarations that follow from a table's indexes. */
#include "catalog/declarations.h"

void declarations_add_key(struct arena *arena, struct declarations *declarations,
			  const struct declared_index *index)
{
	struct constraint key = { index->name,
				  index->primary ? CONSTRAINT_PRIMARY : CONSTRAINT_UNIQUE };
	for (int i = 0; i < index->keys.count - index->included; i++)
		LIST_PUSH(arena, &key.columns, index->keys.items[i].column);
	LIST_PUSH(arena, &declarations->constraints, key);
}

struct declarations *declarations_derive(struct arena *arena, const struct table *table)
{
	struct declarations *declarations = ARENA_NEW(arena, struct declarations);
	LIST_EACH(known, &table->indexes) {
		/* Clients expect a name that no other relation of the schema has. */
		const char *name = known->primary || !known->name ? "pkey" : known->name;
		struct declared_index index = { arena_printf(arena, "%s_%s", table->name, name),
						"btree", known->unique || known->primary,
						known->primary };
		LIST_EACH(column, &known->columns)
			LIST_PUSH(arena, &index.keys, (struct index_key){ *column });
		LIST_PUSH(arena, &declarations->indexes, index);
		if (index.primary)
			declarations_add_key(arena, declarations, &index);
	}
	return declarations;
}
