/* connectors/system/functions.h: the SQL functions of the catalogs, and what they share. */
#ifndef CONNECTORS_SYSTEM_FUNCTIONS_H
#define CONNECTORS_SYSTEM_FUNCTIONS_H

#include "connectors/system/browser.h"
#include "connectors/system/values.h"
#include "expr/codec.h"
#include "expr/function.h"

extern const struct function_table description_functions, privilege_functions, server_functions;
extern const struct function_table show_functions;
extern const struct codec object_name_codec;
extern int64_t system_start_time; /* a timestamptz */

#define SCALAR(name)                                                                        \
	static bool name(struct call *call, const struct value *args, struct value *result, \
			 struct error *err)

#define LOOKS_UP (FUNCTION_STABLE | FUNCTION_MAY_GIVE_NULL)
#define RESOLVES (LOOKS_UP | FUNCTION_RAISES)

/* Lasts for all rows of the call. */
struct browser *call_browser(struct call *call);
/* Copies the string, which may be NULL.  Returns true. */
bool give_string(struct call *call, const char *string, struct value *result);
function_scalar give_null, give_zero;

/* The rows of a set-returning function that makes them all when it opens. */
struct row_set {
	struct arena *arena;
	struct LIST(struct value) cells;
	int next;
};

struct row_set *row_set_new(struct call *call);
void row_set_add(struct row_set *set, const struct value *values, size_t count);
#define ROW_SET_ADD(set, ...)                                   \
	row_set_add(set, (const struct value[]){ __VA_ARGS__ }, \
		    ARRAY_SIZE(((const struct value[]){ __VA_ARGS__ })))
bool row_set_next(void *cursor, struct arena *arena, struct batch *out, size_t capacity,
		  struct error *err);

/* These take a name as SQL spells it, and fail as the statement would that used it. */
bool parse_table_name(struct arena *arena, const char *text, struct table_name *out,
		      struct error *err);
const struct object *find_relation(struct browser *browser, struct arena *arena, const char *text,
				   struct error *err);
/* These take the name as it is. */
const struct object *find_schema(struct browser *browser, const char *name, struct error *err);
const struct object *find_role(struct browser *browser, const char *name, struct error *err);

#endif
