/*
 * t/unit/function_table.c: checks the rows of the function table.  With --list, prints them for
 * t/test_functions.py and tools/function_reference.py.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>

#include <cmocka.h>

#include "expr/aggregate/aggregate.h"

static void each_row(void (*visit)(const struct function_table *, const struct function *))
{
	const struct function_table *table;
	for (size_t i = 0; (table = function_table_at(i)); i++)
		for (size_t j = 0; j < table->count; j++)
			visit(table, &table->rows[j]);
}

static const char *kind_of(const struct function *row)
{
	if (!row->aggregate)
		return row->set ? "set" : row->window ? "window" : "scalar";
	if (row->aggregate->hypothetical)
		return "hypothetical";
	return row->aggregate->ordered_set ? "ordered" : "aggregate";
}

static void print_type(int id)
{
	struct type type = type_of(id);
	printf("\t%s%s", type_info(type)->name, type_is_array(type) ? "[]" : "");
}

/* The table's title, the name, the kind, the flags, the result and the arguments. */
static void print_row(const struct function_table *table, const struct function *row)
{
	static const char *const flags[] = { "raises",	 "stable",   "volatile",  "sees_nulls",
					     "variadic", "internal", "extension", "may_give_null" };
	printf("%s\t%s\t%s\t", table->title, row->name, kind_of(row));
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		if (row->flags >> i & 1)
			printf("%s ", flags[i]);
	print_type(row->result);
	for (int i = 0; i < function_arg_count(row); i++)
		print_type(row->args[i]);
	printf("\n");
}

static void check_row(const struct function_table *table, const struct function *row)
{
	if (!!row->kernel + !!row->scalar + !!row->set + !!row->aggregate + !!row->window != 1)
		fail_msg("%s needs exactly one implementation", row->name);
	size_t count, alike = 0;
	const struct function *const *rows = function_overloads(row->name, &count);
	for (size_t i = 0; i < count; i++)
		alike += !memcmp(rows[i]->args, row->args, sizeof(row->args));
	if (alike != 1)
		fail_msg("%s has one signature %zu times", row->name, alike);
}

static void rows_are_whole_and_distinct(void **state)
{
	each_row(check_row);
}

int main(int argc, char **argv)
{
	if (argc > 1 && !strcmp(argv[1], "--list")) {
		each_row(print_row);
		return 0;
	}
	const struct CMUnitTest tests[] = { cmocka_unit_test(rows_are_whole_and_distinct) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
