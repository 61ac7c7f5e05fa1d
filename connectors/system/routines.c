/* connectors/system/routines.c: pg_proc, pg_aggregate and pg_operator. */
#include "connectors/system/routines.h"

#include <ctype.h>

#include "connectors/system/definition.h"
#include "connectors/system/registry.h"
#include "core/buffer.h"
#include "expr/aggregate/aggregate.h"

/* Above PostgreSQL's fixed OIDs of types and tables.  The types' routines come first. */
#define FIRST_ROUTINE_OID 7000
#define INTERNAL_LANGUAGE_OID 12
#define PYTHON_LANGUAGE_OID 15

static struct arena routine_arena;
static struct routine_list routines;

static void add_routine(const struct function *function, bool is_callable)
{
	bool is_operator = function->name[0] != '_' && !isalpha((uint8_t)function->name[0]);
	LIST_PUSH(&routine_arena, &routines,
		  (struct routine){ FIRST_ROUTINE_OID + routines.count, function->name, function,
				    is_operator, is_callable });
}

/* PostgreSQL's oldest types have no underscore there: int4in, but date_in. */
static bool has_underscore(int id)
{
	return id == TYPE_NUMERIC || id == TYPE_ANYARRAY || id == TYPE_NODE_TREE ||
	       (id >= TYPE_DATE && id <= TYPE_VOID) || id >= TYPE_ANY;
}

/* TYPE_NONE stands for all arrays. */
static void add_type_routines(int id)
{
	static const char *const suffixes[TYPE_ROUTINES] = { "in", "out", "recv", "send" };
	uint8_t own = id ? id : TYPE_ANYARRAY;
	for (int kind = 0; kind < TYPE_ROUTINES; kind++) {
		uint8_t form = kind < ROUTINE_RECEIVE ? TYPE_TEXT : TYPE_BYTEA;
		bool reads = kind == ROUTINE_INPUT || kind == ROUTINE_RECEIVE;
		struct function function = {
			arena_printf(&routine_arena, "%s%s%s",
				     id ? type_info(type_of(id))->name : "array",
				     has_underscore(own) ? "_" : "", suffixes[kind]),
			reads ? own : form,
			{ reads ? form : own },
		};
		add_routine(arena_copy(&routine_arena, &function, sizeof(function)), false);
	}
}

static void collect_routines(void)
{
	for (int id = TYPE_NONE; id < TYPE_COUNT; id++)
		add_type_routines(id);
	const struct function_table *table;
	for (size_t i = 0; (table = function_table_at(i)); i++)
		for (size_t j = 0; j < table->count; j++)
			if (!(table->rows[j].flags & FUNCTION_INTERNAL))
				add_routine(&table->rows[j], true);
}

static const struct routine_list *built_in_routines(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, collect_routines);
	return &routines;
}

const struct routine_list *routines_all(struct browser *browser)
{
	struct arena *arena = browser->arena;
	struct stored_routine_list stored = { 0 };
	struct error err;
	if (browser->routines)
		return browser->routines;
	browser->routines = ARENA_NEW(arena, struct routine_list);
	LIST_APPEND(arena, browser->routines, built_in_routines());
	if (browser->scope.routines &&
	    !routines_read(browser->scope.routines, arena, NULL, &stored, &err))
		system_host->warn(browser->env->session, err.message);
	LIST_EACH(each, &stored) {
		const char *signature = stored_routine_signature(arena, *each);
		LIST_PUSH(arena, browser->routines,
			  (struct routine){ object_named(NULL, OBJECT_ROUTINE, signature)->oid,
					    (*each)->name, &(*each)->function, false, true,
					    *each });
	}
	return browser->routines;
}

const struct routine *routine_by_oid(struct browser *browser, int64_t oid)
{
	int64_t position = oid - FIRST_ROUTINE_OID;
	if (position >= 0 && position < built_in_routines()->count)
		return &routines.items[position];
	if (oid < FIRST_HASHED_OID)
		return NULL;
	LIST_EACH(routine, routines_all(browser))
		if (routine->oid == oid)
			return routine;
	return NULL;
}

uint32_t routine_of_type(struct type type, enum type_routine kind)
{
	return FIRST_ROUTINE_OID + (type_is_array(type) ? TYPE_NONE : type.id) * TYPE_ROUTINES +
	       kind;
}

const char *routine_arguments(struct arena *arena, const struct routine *routine)
{
	const struct function *function = routine->function;
	struct buffer out = { 0 };
	for (int i = 0, count = function_arg_count(function); i < count; i++) {
		struct type type = type_of(function->args[i]);
		bool repeats = i == count - 1 && function->flags & FUNCTION_VARIADIC;
		buffer_printf(&out, "%s%s", i ? ", " : "", repeats ? "VARIADIC " : "");
		if (routine->stored && *routine->stored->arg_names[i]) {
			put_name(&out, routine->stored->arg_names[i]);
			buffer_putc(&out, ' ');
		}
		buffer_puts(&out, type_format(arena, type));
	}
	return buffer_finish(&out, arena);
}

const char *routine_result(struct arena *arena, const struct function *function)
{
	return arena_printf(arena, "%s%s", function->set ? "SETOF " : "",
			    type_format(arena, type_of(function->result)));
}

const char *routine_definition(struct arena *arena, const struct routine *routine)
{
	const struct stored_routine *stored = routine->stored;
	if (!stored)
		return NULL;
	const char *tag = "$function";
	while (strstr(stored->body, tag))
		tag = arena_printf(arena, "%sx", tag);
	struct buffer out = { 0 };
	buffer_puts(&out, "CREATE OR REPLACE FUNCTION " DEFAULT_SCHEMA ".");
	put_name(&out, stored->name);
	buffer_printf(&out, "(%s)\n RETURNS %s\n LANGUAGE python\n %s%s\nAS %s$%s%s$\n",
		      routine_arguments(arena, routine), routine_result(arena, routine->function),
		      stored->volatility == VOLATILITY_IMMUTABLE ? "IMMUTABLE"
		      : stored->volatility == VOLATILITY_STABLE	 ? "STABLE"
								 : "VOLATILE",
		      stored->strict ? " STRICT" : "", tag, stored->body, tag);
	return buffer_finish(&out, arena);
}

static char routine_kind(const struct function *function)
{
	return function->aggregate ? 'a' : function->window ? 'w' : 'f';
}

static struct value type_cell(int id)
{
	return as_int(type_oid(type_of(id)));
}

static char volatility_of(const struct routine *routine)
{
	unsigned flags = routine->function->flags;
	if (routine->stored)
		return (char)routine->stored->volatility;
	return flags & FUNCTION_VOLATILE ? 'v' : flags & FUNCTION_STABLE ? 's' : 'i';
}

/* NULL unless some argument has a name. */
static struct value argument_names(struct arena *arena, const struct stored_routine *stored)
{
	struct array_builder names = array_begin(arena, type_of(TYPE_TEXT));
	bool any = false;
	for (int i = 0; stored && i < function_arg_count(&stored->function); i++) {
		struct value name = as_text(stored->arg_names[i]);
		array_add(&names, &name);
		any |= *stored->arg_names[i] != '\0';
	}
	return any ? as_array(&names, 1) : VALUE_NULL;
}

static void add_function(struct listing *listing, const struct routine *routine)
{
	const struct function *function = routine->function;
	const struct stored_routine *stored = routine->stored;
	unsigned flags = function->flags;
	int count = function_arg_count(function);
	struct array_builder types = array_begin(listing->arena, type_of(TYPE_OID));
	for (int i = 0; i < count; i++)
		array_add_int(&types, type_oid(type_of(function->args[i])));
	LISTING_ADD(listing, as_int(routine->oid), as_text(routine->name),
		    as_int(stored ? PUBLIC_OID : PG_CATALOG_OID),
		    as_int(stored ? PYTHON_LANGUAGE_OID : INTERNAL_LANGUAGE_OID),
		    type_cell(flags & FUNCTION_VARIADIC ? function->args[count - 1] : TYPE_NONE),
		    as_letter(routine_kind(function)), as_bool(!(flags & FUNCTION_SEES_NULLS)),
		    as_bool(function->set), as_letter(volatility_of(routine)), as_int(count),
		    type_cell(function->result), as_array(&types, 0),
		    argument_names(listing->arena, stored),
		    as_text(stored ? stored->body : routine->name));
}

static void list_functions(struct listing *listing)
{
	const struct routine_list *all = routines_all(browser_open(listing->arena, listing->env));
	LIST_EACH(routine, all)
		if (!routine->is_operator)
			add_function(listing, routine);
}

static void list_aggregates(struct listing *listing)
{
	LIST_EACH(routine, built_in_routines()) {
		const struct aggregate_ops *ops = routine->function->aggregate;
		if (ops)
			LISTING_ADD(listing, as_int(routine->oid),
				    as_letter(ops->hypothetical	 ? 'h'
					      : ops->ordered_set ? 'o'
								 : 'n'),
				    as_int(ops->direct_count));
	}
}

static void list_operators(struct listing *listing)
{
	LIST_EACH(routine, built_in_routines()) {
		const struct function *function = routine->function;
		bool is_binary = function_arg_count(function) == 2;
		if (routine->is_operator)
			LISTING_ADD(listing, as_int(routine->oid), as_text(function->name),
				    as_letter(is_binary ? 'b' : 'l'),
				    type_cell(is_binary ? function->args[0] : TYPE_NONE),
				    type_cell(function->args[is_binary]),
				    type_cell(function->result));
	}
}

static void list_languages(struct listing *listing)
{
	LISTING_ADD(listing, as_int(INTERNAL_LANGUAGE_OID), as_text("internal"), as_bool(false));
	LISTING_ADD(listing, as_int(PYTHON_LANGUAGE_OID), as_text("python"), as_bool(true));
}

static const struct system_table rows[] = {
	{ "pg_proc",
	  "oid=?, proname name=?, pronamespace=?, proowner=10, prolang=?, procost float4=1, "
	  "prorows float4=0, provariadic=?, prosupport regproc=0, prokind char=?, "
	  "prosecdef bool=f, proleakproof bool=f, proisstrict bool=?, proretset bool=?, "
	  "provolatile char=?, proparallel char=s, pronargs int2=?, pronargdefaults int2=0, "
	  "prorettype=?, proargtypes oidvector=?, proallargtypes _oid, proargmodes _char, "
	  "proargnames _text=?, proargdefaults pg_node_tree, protrftypes _oid, prosrc text=?, "
	  "probin text, prosqlbody pg_node_tree, proconfig _text, proacl _text",
	  1255, list_functions },
	{ "pg_aggregate",
	  "aggfnoid regproc=?, aggkind char=?, aggnumdirectargs int2=?, aggtransfn regproc=0, "
	  "aggfinalfn regproc=0, aggcombinefn regproc=0, aggserialfn regproc=0, "
	  "aggdeserialfn regproc=0, aggmtransfn regproc=0, aggminvtransfn regproc=0, "
	  "aggmfinalfn regproc=0, aggfinalextra bool=f, aggmfinalextra bool=f, "
	  "aggfinalmodify char=r, aggmfinalmodify char=r, aggsortop=0, aggtranstype=0, "
	  "aggtransspace int4=0, aggmtranstype=0, aggmtransspace int4=0, agginitval text, "
	  "aggminitval text",
	  2600, list_aggregates },
	{ "pg_operator",
	  "oid=?, oprname name=?, oprnamespace=11, oprowner=10, oprkind char=?, "
	  "oprcanmerge bool=f, oprcanhash bool=f, oprleft=?, oprright=?, oprresult=?, oprcom=0, "
	  "oprnegate=0, oprcode regproc=0, oprrest regproc=0, oprjoin regproc=0",
	  2617, list_operators },
	{ "pg_language",
	  "oid=?, lanname name=?, lanowner=10, lanispl bool=?, lanpltrusted bool=f, "
	  "lanplcallfoid=0, laninline=0, lanvalidator=0, lanacl _text",
	  2612, list_languages },
};

SYSTEM_TABLES(routine_tables, "pg_catalog", rows);
