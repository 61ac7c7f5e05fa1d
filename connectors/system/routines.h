/* connectors/system/routines.h: the rows of the function table, with OIDs. */
#ifndef CONNECTORS_SYSTEM_ROUTINES_H
#define CONNECTORS_SYSTEM_ROUTINES_H

#include "expr/function.h"

/* Clients tell kinds of type apart by the names of these, so pg_proc lists them too. */
enum type_routine { ROUTINE_INPUT, ROUTINE_OUTPUT, ROUTINE_RECEIVE, ROUTINE_SEND, TYPE_ROUTINES };

struct routine {
	uint32_t oid;
	const struct function *function;
	bool is_operator;
	bool is_callable; /* false for a type's routine */
};

struct routine_list LIST(struct routine);

const struct routine_list *routines_all(void);
/* NULL if there is none. */
const struct routine *routine_by_oid(int64_t oid);
uint32_t routine_of_type(struct type type, enum type_routine kind);

/* As pg_get_function_arguments and pg_get_function_result give them. */
const char *routine_arguments(struct arena *arena, const struct function *function);
const char *routine_result(struct arena *arena, const struct function *function);
/* pg_proc's prokind. */
char routine_kind(const struct function *function);

#endif
