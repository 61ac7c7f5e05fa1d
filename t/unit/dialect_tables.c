/*
 * t/unit/dialect_tables.c: checks that every row of the dialects' tables can be reached.  With
 * --list, prints the signatures that each row covers, for t/test_dialects.py to prove.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>

#include <cmocka.h>

#include "connectors/mysql/dialect.h"
#include "connectors/postgresql/dialect.h"
#include "connectors/sqlite/dialect.h"
#include "expr/resolve.h"
#include "pushdown/dialect.h"

static const struct source_dialect {
	const char *source;
	const struct dialect *dialect;
} dialects[] = {
	{ "pg", &postgresql_dialect },
	{ "mysql", &mysql_dialect },
	{ "sqlite", &sqlite_dialect },
};

static bool listing;

/* One line for each signature: source, row, kind, name, field, template, types. */
static void list(const struct source_dialect *of, const void *row, const char *kind,
		 const struct dialect_function *call, const uint8_t *types, int count)
{
	if (!listing)
		return;
	printf("%s\t%p\t%s\t%s\t%s\t%s", of->source, row, kind, call->name,
	       call->field ? call->field : "", call->sql ? call->sql : "");
	for (int i = 0; i < count; i++)
		printf("\t%s", types[i] >= TYPE_ANY ? "any" : type_info(type_of(types[i]))->name);
	printf("\n");
}

static bool covers(const struct dialect *dialect, const struct dialect_function *row,
		   const struct function *function)
{
	int count = function_arg_count(function);
	if (count > DIALECT_MAX_ARGS || (count < DIALECT_MAX_ARGS && row->args[count]) ||
	    (function->flags & (FUNCTION_STABLE | FUNCTION_VOLATILE)))
		return false;
	for (int i = 0; i < count; i++) {
		struct type type = type_of(function->args[i]);
		bool any = type.id == TYPE_ANY || type.id == TYPE_ANYELEMENT;
		if (any ? !row->args[i]
			: type.id >= TYPE_ANY || !types_have(row->args[i], type) ||
				    dialect_support(dialect, type) == SUPPORT_NONE)
			return false;
	}
	return true;
}

static void check_functions(const struct source_dialect *of, const struct dialect_function *row)
{
	for (; row->name; row++) {
		size_t count, covered = 0;
		const struct function *const *overloads = function_overloads(row->name, &count);
		for (size_t i = 0; i < count; i++) {
			const struct function *function = overloads[i];
			const char *kind = function->aggregate ? "aggregate" : "function";
			if (!covers(of->dialect, row, function))
				continue;
			covered++;
			if (row->form == ARGUMENTS_ASCII)
				kind = "superset";
			list(of, row, function->window ? "window" : kind, row, function->args,
			     function_arg_count(function));
		}
		if (!covered)
			fail_msg("%s: no function fits a row for %s", of->source, row->name);
	}
}

static void check_casts(const struct source_dialect *of)
{
	for (const struct dialect_cast *row = of->dialect->casts; row->from; row++) {
		struct dialect_function cast = { row->takes_modifier ? "modifier" : "",
						 .sql = row->sql };
		int covered = 0;
		for (int pair = 0; pair < TYPE_ANY * TYPE_ANY; pair++) {
			uint8_t ids[] = { (uint8_t)(pair / TYPE_ANY), (uint8_t)(pair % TYPE_ANY) };
			struct type from = type_of(ids[0]), to = type_of(ids[1]);
			if (!types_have(row->from, from) || !types_have(row->to, to) ||
			    dialect_support(of->dialect, from) == SUPPORT_NONE)
				continue;
			assert_true(can_coerce(from, to, COERCE_EXPLICIT));
			list(of, row, "cast", &cast, ids, 2);
			covered++;
		}
		assert_true(covered);
	}
}

static void list_types(const struct source_dialect *of)
{
	for (int id = 0; id < TYPE_ANY; id++) {
		const struct dialect_type *row = &of->dialect->types[id];
		struct dialect_function test = { row->support == SUPPORT_ORDER ? "<" : "=" };
		if (row->support != SUPPORT_NONE)
			list(of, row, "type", &test, (uint8_t[]){ (uint8_t)id, (uint8_t)id }, 2);
	}
}

static void every_row_is_reached(void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(dialects); i++) {
		list_types(&dialects[i]);
		check_casts(&dialects[i]);
		check_functions(&dialects[i], dialects[i].dialect->functions);
		check_functions(&dialects[i], dialects[i].dialect->aggregates);
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(every_row_is_reached) };
	listing = argc > 1 && !strcmp(argv[1], "--list");
	return cmocka_run_group_tests(tests, NULL, NULL);
}
