/* connectors/system/routines.h: the built-in and the stored functions, with OIDs. */
#ifndef CONNECTORS_SYSTEM_ROUTINES_H
#define CONNECTORS_SYSTEM_ROUTINES_H

#include "catalog/routines.h"
#include "connectors/system/browser.h"

/* Clients tell kinds of type apart by the names of these, so pg_proc lists them too. */
enum type_routine { ROUTINE_INPUT, ROUTINE_OUTPUT, ROUTINE_RECEIVE, ROUTINE_SEND, TYPE_ROUTINES };

struct routine {
	uint32_t oid;
	const char *name;
	const struct function *function;
	bool is_operator;
	bool is_callable;		     /* false for a type's routine */
	const struct stored_routine *stored; /* NULL if it is built in */
};

struct routine_list LIST(struct routine);

const struct routine_list *routines_all(struct browser *browser);
/* NULL if there is none. */
const struct routine *routine_by_oid(struct browser *browser, int64_t oid);
uint32_t routine_of_type(struct type type, enum type_routine kind);

/* As pg_get_function_arguments, pg_get_function_result and pg_get_functiondef give them. */
const char *routine_arguments(struct arena *arena, const struct routine *routine);
const char *routine_result(struct arena *arena, const struct function *function);
const char *routine_definition(struct arena *arena, const struct routine *routine);

#endif
