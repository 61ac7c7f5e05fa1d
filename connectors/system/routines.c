/* connectors/system/routines.c: pg_proc, pg_aggregate and pg_operator. */
#include "connectors/system/routines.h"

#include <ctype.h>

#include "connectors/system/registry.h"
#include "core/buffer.h"
#include "expr/aggregate/aggregate.h"

/* Above PostgreSQL's fixed OIDs of types and tables.  The types' routines come first. */
#define FIRST_ROUTINE_OID 7000

static struct arena routine_arena;
static struct routine_list routines;

static void add_routine(const struct function *function, bool is_callable)
{
	bool is_operator = function->name[0] != '_' && !isalpha((uint8_t)function->name[0]);
	LIST_PUSH(&routine_arena, &routines,
		  (struct routine){ FIRST_ROUTINE_OID + routines.count, function, is_operator,
				    is_callable });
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

const struct routine_list *routines_all(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, collect_routines);
	return &routines;
}

const struct routine *routine_by_oid(int64_t oid)
{
	int64_t position = oid - FIRST_ROUTINE_OID;
	return position >= 0 && position < routines_all()->count ? &routines.items[position] : NULL;
}

uint32_t routine_of_type(struct type type, enum type_routine kind)
{
	return FIRST_ROUTINE_OID + (type_is_array(type) ? TYPE_NONE : type.id) * TYPE_ROUTINES +
	       kind;
}

const char *routine_arguments(struct arena *arena, const struct function *function)
{
	struct buffer out = { 0 };
	for (int i = 0, count = function_arg_count(function); i < count; i++) {
		struct type type = type_of(function->args[i]);
		bool repeats = i == count - 1 && function->flags & FUNCTION_VARIADIC;
		buffer_printf(&out, "%s%s%s", i ? ", " : "", repeats ? "VARIADIC " : "",
			      type_format(arena, type));
	}
	return buffer_finish(&out, arena);
}

const char *routine_result(struct arena *arena, const struct function *function)
{
	return arena_printf(arena, "%s%s", function->set ? "SETOF " : "",
			    type_format(arena, type_of(function->result)));
}

char routine_kind(const struct function *function)
{
	return function->aggregate ? 'a' : function->window ? 'w' : 'f';
}

static struct value type_cell(int id)
{
	return as_int(type_oid(type_of(id)));
}

static void add_function(struct listing *listing, const struct routine *routine)
{
	const struct function *function = routine->function;
	unsigned flags = function->flags;
	int count = function_arg_count(function);
	struct array_builder types = array_begin(listing->arena, type_of(TYPE_OID));
	for (int i = 0; i < count; i++)
		array_add_int(&types, type_oid(type_of(function->args[i])));
	LISTING_ADD(listing, as_int(routine->oid), as_text(function->name),
		    type_cell(flags & FUNCTION_VARIADIC ? function->args[count - 1] : TYPE_NONE),
		    as_letter(routine_kind(function)), as_bool(!(flags & FUNCTION_SEES_NULLS)),
		    as_bool(function->set),
		    as_letter(flags & FUNCTION_VOLATILE ? 'v'
			      : flags & FUNCTION_STABLE ? 's'
							: 'i'),
		    as_int(count), type_cell(function->result), as_array(&types, 0),
		    as_text(function->name));
}

static void list_functions(struct listing *listing)
{
	LIST_EACH(routine, routines_all())
		if (!routine->is_operator)
			add_function(listing, routine);
}

static void list_aggregates(struct listing *listing)
{
	LIST_EACH(routine, routines_all()) {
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
	LIST_EACH(routine, routines_all()) {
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

static const struct system_table rows[] = {
	{ "pg_proc",
	  "oid=?, proname name=?, pronamespace=11, proowner=10, prolang=12, procost float4=1, "
	  "prorows float4=0, provariadic=?, prosupport regproc=0, prokind char=?, "
	  "prosecdef bool=f, proleakproof bool=f, proisstrict bool=?, proretset bool=?, "
	  "provolatile char=?, proparallel char=s, pronargs int2=?, pronargdefaults int2=0, "
	  "prorettype=?, proargtypes oidvector=?, proallargtypes _oid, proargmodes _char, "
	  "proargnames _text, proargdefaults pg_node_tree, protrftypes _oid, prosrc text=?, "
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
	  "oid=12, lanname name=internal, lanowner=10, lanispl bool=f, lanpltrusted bool=f, "
	  "lanplcallfoid=0, laninline=0, lanvalidator=0, lanacl _text",
	  2612, listing_add_constants },
};

SYSTEM_TABLES(routine_tables, "pg_catalog", rows);
