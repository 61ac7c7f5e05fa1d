/* planner/bind/value_function.c: binds current_date and the other calls without parentheses. */
#include "planner/bind/binder.h"

#define SQL_VALUE(name) [PG_QUERY__SQLVALUE_FUNCTION_OP__SVFOP_##name]

static const struct value_function {
	const char *name;
	const char *function;
	enum type_id type;
} value_functions[] = {
	SQL_VALUE(CURRENT_DATE) = { "current_date", "now", TYPE_DATE },
	SQL_VALUE(CURRENT_TIME) = { "current_time", "now", TYPE_TIMETZ },
	SQL_VALUE(CURRENT_TIME_N) = { "current_time", "now", TYPE_TIMETZ },
	SQL_VALUE(CURRENT_TIMESTAMP) = { "current_timestamp", "now", TYPE_TIMESTAMPTZ },
	SQL_VALUE(CURRENT_TIMESTAMP_N) = { "current_timestamp", "now", TYPE_TIMESTAMPTZ },
	SQL_VALUE(LOCALTIME) = { "localtime", "now", TYPE_TIME },
	SQL_VALUE(LOCALTIME_N) = { "localtime", "now", TYPE_TIME },
	SQL_VALUE(LOCALTIMESTAMP) = { "localtimestamp", "now", TYPE_TIMESTAMP },
	SQL_VALUE(LOCALTIMESTAMP_N) = { "localtimestamp", "now", TYPE_TIMESTAMP },
	SQL_VALUE(CURRENT_ROLE) = { "current_role", "current_user", TYPE_NAME },
	SQL_VALUE(CURRENT_USER) = { "current_user", "current_user", TYPE_NAME },
	SQL_VALUE(USER) = { "user", "current_user", TYPE_NAME },
	SQL_VALUE(SESSION_USER) = { "session_user", "session_user", TYPE_NAME },
	SQL_VALUE(CURRENT_CATALOG) = { "current_catalog", "current_database", TYPE_NAME },
	SQL_VALUE(CURRENT_SCHEMA) = { "current_schema", "current_schema", TYPE_NAME },
};

const char *value_function_name(const PgQuery__SQLValueFunction *function)
{
	return value_functions[function->op].name;
}

struct expr *bind_value_function(struct block *block, const PgQuery__Node *node)
{
	const PgQuery__SQLValueFunction *syntax = node->sqlvalue_function;
	const struct value_function *row = &value_functions[syntax->op];
	struct type type = { row->type, MIN(syntax->typmod, MAX_SECOND_DIGITS) };
	return bind_coerce(block,
			   resolve_function(block->resolver, row->function, NULL, 0,
					    syntax->location, block->err),
			   type);
}
