/* gateway/session/shape.c: the columns that a statement answers with. */
#include "gateway/session/shape.h"

#include "connectors/system/system.h"

bool check_same_columns(const struct result_column_list *old, const struct result_column_list *now,
			struct error *err)
{
	bool same = old->count == now->count;
	for (int i = 0; same && i < old->count; i++)
		same = old->items[i].type.id == now->items[i].type.id &&
		       strcmp(old->items[i].name, now->items[i].name) == 0;
	if (same)
		return true;
	error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED, "cached plan must not change result type");
	return error_hint(err, "A table has changed. Prepare the statement again.");
}

uint32_t shape_table_oid(const struct result_shape *shape, int column)
{
	if (shape->table_oids)
		return shape->table_oids[column];
	const struct table *table = shape->columns.items[column].table;
	return table ? system_table_oid(table) : 0;
}

void shape_add_text(struct arena *arena, struct result_shape *shape, const char *name)
{
	shape->has_rows = true;
	LIST_PUSH(arena, &shape->columns, (struct result_column){ name, type_of(TYPE_TEXT) });
}
