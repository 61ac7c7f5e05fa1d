/* catalog/declarations.c: fills in the declarations that follow from a table's indexes. */
#include "catalog/declarations.h"

#include "catalog/indexes.h"

const char *action_words(char action)
{
	static const char letters[] = "rcnd";
	static const char *const words[] = { "RESTRICT", "CASCADE", "SET NULL", "SET DEFAULT",
					     "NO ACTION" };
	return words[strchrnul(letters, action) - letters];
}

void declarations_add_keys(struct arena *arena, struct declarations *declarations)
{
	LIST_EACH(index, &declarations->indexes) {
		if (!index->primary && !index->is_constraint)
			continue;
		struct constraint key = { index->name,
					  index->primary ? CONSTRAINT_PRIMARY : CONSTRAINT_UNIQUE };
		for (int i = 0; i < index->keys.count - index->included; i++)
			LIST_PUSH(arena, &key.columns, index->keys.items[i].column);
		LIST_PUSH(arena, &declarations->constraints, key);
	}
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
	}
	declarations_add_keys(arena, declarations);
	return declarations;
}

void declarations_add_kept(struct arena *arena, const struct catalog *catalog,
			   const struct table_list *tables)
{
	struct index_list kept = indexes_shown(catalog, NULL, arena);
	LIST_EACH(known, &kept) {
		struct table_list named = table_list_range(tables, known->schema, known->table);
		int column = named.count ? table_find_column(named.items[0], known->column) : -1;
		if (column < 0)
			continue;
		struct declared_index index = { known->name, index_kind_name(known->kind),
						.predicate = known->predicate, .is_kept = true };
		LIST_PUSH(arena, &index.keys, (struct index_key){ column });
		LIST_PUSH(arena, &named.items[0]->declarations->indexes, index);
	}
}
