/* expr/function.c: finds the rows of the function table by name. */
#include "expr/function.h"

#include <pthread.h>

#include "core/hash.h"

#define NAME_SLOTS 4096 /* a power of two, well above the number of names */

struct overloads LIST(const struct function *);

static const struct function_table *const *const families[] = {
	general_family, number_family, string_family,	 time_family,
	array_family,	json_family,   aggregate_family,
};

static struct {
	struct arena arena;
	struct LIST(const struct function_table *) added;
	struct overloads by_name[NAME_SLOTS];
} registry;

void function_register(const struct function_table *table)
{
	LIST_PUSH(&registry.arena, &registry.added, table);
}

const struct function_table *function_table_at(size_t position)
{
	for (size_t i = 0; i < ARRAY_SIZE(families); i++)
		for (const struct function_table *const *table = families[i]; *table; table++)
			if (!position--)
				return *table;
	return position < (size_t)registry.added.count ? registry.added.items[position] : NULL;
}

static struct overloads *slot_of(const char *name)
{
	for (uint64_t slot = hash_bytes(name, strlen(name));; slot++) {
		struct overloads *overloads = &registry.by_name[slot % NAME_SLOTS];
		if (!overloads->count || !strcmp(overloads->items[0]->name, name))
			return overloads;
	}
}

static void index_names(void)
{
	const struct function_table *table;
	for (size_t i = 0; (table = function_table_at(i)); i++)
		for (size_t j = 0; j < table->count; j++)
			LIST_PUSH(&registry.arena, slot_of(table->rows[j].name), &table->rows[j]);
}

const struct function *const *function_overloads(const char *name, size_t *count)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, index_names);
	const struct overloads *overloads = slot_of(name);
	*count = (size_t)overloads->count;
	return overloads->items;
}

int function_arg_count(const struct function *function)
{
	int count = 0;
	while (count < FUNCTION_MAX_ARGS && function->args[count] != TYPE_NONE)
		count++;
	return count;
}
