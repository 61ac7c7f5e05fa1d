/* expr/function.c: finds the rows of the function table by name. */
#include "expr/function.h"

#include <pthread.h>

#include "core/hash.h"

#define NAME_SLOTS 4096 /* a power of two, well above the number of names */

/* In the order of the function reference. */
/* clang-format off */
#define TABLES(X) \
	X(general_functions) \
	X(integer_functions) X(float_operators) X(float_functions) X(trigonometric_functions) \
	X(numeric_operators) X(numeric_functions) X(numeric_exponentials) \
	X(number_format_functions) X(series_functions) X(random_functions) \
	X(slice_functions) X(build_functions) X(case_functions) X(split_functions) \
	X(like_functions) X(regex_functions) X(format_functions) X(quote_functions) \
	X(encoding_functions) X(charset_functions) X(digest_functions) X(jenkins_functions) \
	X(unicode_functions) X(collation_functions) \
	X(time_operators) X(time_functions) X(extract_functions) X(truncate_functions) \
	X(make_time_functions) X(period_functions) X(time_zone_functions) \
	X(time_format_functions) X(presto_time_functions) \
	X(array_syntax) X(array_functions) X(array_search_functions) X(array_row_functions) \
	X(json_access_functions) X(jsonb_search_functions) X(json_build_functions) \
	X(jsonb_edit_functions) X(json_row_functions) X(jsonb_path_functions) X(json_aggregates) \
	X(sum_aggregates) X(statistical_aggregates) X(ordered_set_aggregates) \
	X(hypothetical_aggregates) X(distinct_sketch_aggregates) X(quantile_sketch_aggregates) \
	X(window_functions) X(extreme_aggregates) X(logic_aggregates) X(string_aggregates)
/* clang-format on */
#define DECLARE(name) extern const struct function_table name;
#define ADDRESS(name) &(name),
TABLES(DECLARE)
static const struct function_table *const built_in[] = { TABLES(ADDRESS) };

static struct {
	struct arena arena;
	struct LIST(const struct function_table *) added;
	struct function_list by_name[NAME_SLOTS];
} registry;

void function_register(const struct function_table *table)
{
	LIST_PUSH(&registry.arena, &registry.added, table);
}

const struct function_table *function_table_at(size_t position)
{
	if (position < ARRAY_SIZE(built_in))
		return built_in[position];
	position -= ARRAY_SIZE(built_in);
	return position < (size_t)registry.added.count ? registry.added.items[position] : NULL;
}

bool function_is_built_in(const struct function *function)
{
	for (size_t i = 0; i < ARRAY_SIZE(built_in); i++)
		if ((uintptr_t)function - (uintptr_t)built_in[i]->rows <
		    built_in[i]->count * sizeof(*function))
			return true;
	return false;
}

static struct function_list *slot_of(const char *name)
{
	for (uint64_t slot = hash_bytes(name, strlen(name));; slot++) {
		struct function_list *overloads = &registry.by_name[slot % NAME_SLOTS];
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
	const struct function_list *overloads = slot_of(name);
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
