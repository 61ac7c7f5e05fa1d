/* catalog/table.c: searches and compares table definitions. */
#include "catalog/table.h"

#include <stdlib.h>

#include "catalog/views.h"

const char *table_options_find(const struct table_options *options, const char *name)
{
	LIST_EACH(option, options)
		if (!strcmp(option->name, name))
			return option->value;
	return NULL;
}

int table_find_column(const struct table *table, const char *name)
{
	for (int i = 0; i < table->columns.count; i++)
		if (!strcmp(table->columns.items[i].name, name))
			return i;
	return -1;
}

static bool same_string(const char *a, const char *b)
{
	return a && b ? !strcmp(a, b) : a == b;
}

static bool same_column(const struct table_column *a, const struct table_column *b)
{
	return same_string(a->name, b->name) && type_equal(a->type, b->type) &&
	       a->not_null == b->not_null && a->hidden == b->hidden && a->traits == b->traits &&
	       same_string(a->comment, b->comment) && same_string(a->native_type, b->native_type);
}

static bool same_index(const struct table_index *a, const struct table_index *b)
{
	if (!same_string(a->name, b->name) || a->unique != b->unique || a->primary != b->primary ||
	    a->clustered != b->clustered || a->columns.count != b->columns.count)
		return false;
	for (int i = 0; i < a->columns.count; i++)
		if (a->columns.items[i] != b->columns.items[i])
			return false;
	return true;
}

bool table_same_definition(const struct table *a, const struct table *b)
{
	if (table_is_plain_view(a) && table_is_plain_view(b))
		return a->view->id == b->view->id;
	if (a->kind != b->kind || a->traits != b->traits || !same_string(a->comment, b->comment) ||
	    a->has_row_order != b->has_row_order || a->columns.count != b->columns.count ||
	    a->indexes.count != b->indexes.count)
		return false;
	for (int i = 0; i < a->columns.count; i++)
		if (!same_column(&a->columns.items[i], &b->columns.items[i]))
			return false;
	for (int i = 0; i < a->indexes.count; i++)
		if (!same_index(&a->indexes.items[i], &b->indexes.items[i]))
			return false;
	return true;
}

static int compare_name(const struct table *table, const char *schema, const char *name)
{
	int order = schema ? strcmp(table->schema, schema) : 0;
	return order || !name ? order : strcmp(table->name, name);
}

static int compare_tables(const void *left, const void *right)
{
	const struct table *other = *(const struct table *const *)right;
	return compare_name(*(const struct table *const *)left, other->schema, other->name);
}

void table_list_sort(struct table_list *tables)
{
	if (tables->count)
		qsort((void *)tables->items, tables->count, sizeof(*tables->items), compare_tables);
}

/* The position of the first table that compares to the name as `least` or higher. */
static int first_from(const struct table_list *tables, const char *schema, const char *name,
		      int least)
{
	int low = 0;
	for (int high = tables->count; low < high;) {
		int middle = (low + high) / 2;
		if (compare_name(tables->items[middle], schema, name) < least)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct table_list table_list_range(const struct table_list *tables, const char *schema,
				   const char *name)
{
	int first = first_from(tables, schema, name, 0);
	int count = first_from(tables, schema, name, 1) - first;
	return (struct table_list){ count ? tables->items + first : NULL, count, count };
}
