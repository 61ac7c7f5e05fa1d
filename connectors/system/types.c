/* connectors/system/types.c: pg_type, and the tables of casts and collations. */
#include "connectors/system/types.h"

#include "connectors/system/registry.h"
#include "connectors/system/routines.h"
#include "expr/cast.h"

#define DEFAULT_COLLATION_OID 100
#define C_COLLATION_OID 950
#define POSIX_COLLATION_OID 951
#define FIRST_CAST_OID 10001

struct type_list LIST(struct type);

static struct type_list types_listed(struct arena *arena)
{
	struct type_list types = { 0 };
	for (int id = TYPE_UNKNOWN; id < TYPE_COUNT; id++) {
		LIST_PUSH(arena, &types, type_of(id));
		if (type_info(type_of(id))->array_oid)
			LIST_PUSH(arena, &types, type_array(type_of(id)));
	}
	return types;
}

const char *type_catalog_name(struct arena *arena, struct type type)
{
	const char *name = type_info(type)->name;
	return type_is_array(type) ? arena_printf(arena, "_%s", name) : name;
}

static char alignment_of(struct type type)
{
	int length = type_info(type)->length;
	if (type.id == TYPE_NAME || type.id == TYPE_UUID || length == 1 || length == -2)
		return 'c';
	if (length == 2)
		return 's';
	return length >= 8 || type_info(type)->category == 'P' ? 'd' : 'i';
}

struct type_storage type_storage(struct type type)
{
	char alignment = alignment_of(type_element(type));
	if (type_is_array(type))
		return (struct type_storage){ -1, false, alignment == 'd' ? 'd' : 'i', 'x' };
	const struct type_info *info = type_info(type);
	struct type_storage storage = { info->length, info->length > 0 && info->length <= 8,
					alignment, 'p' };
	if (info->length == -1 && info->category != 'A')
		storage.strategy = type.id == TYPE_NUMERIC ? 'm' : 'x';
	return storage;
}

uint32_t type_collation(struct type type)
{
	type = type_element(type);
	if (type.id == TYPE_NAME)
		return C_COLLATION_OID;
	return type_info(type)->category == 'S' || type.id == TYPE_NODE_TREE ? DEFAULT_COLLATION_OID
									     : 0;
}

static uint32_t element_oid(struct type type)
{
	if (type_is_array(type) || type_info(type)->category == 'A')
		return type_oid(array_element_type(type));
	return type.id == TYPE_NAME ? type_oid(type_of(TYPE_CHAR)) : 0;
}

static void list_types(struct listing *listing)
{
	struct type_list types = types_listed(listing->arena);
	LIST_EACH(each, &types) {
		struct type type = *each;
		const struct type_info *info = type_info(type);
		struct type_storage storage = type_storage(type);
		bool is_array = type_is_array(type);
		bool is_pseudo = info->category == 'P' || type.id == TYPE_UNKNOWN;
		LISTING_ADD(
			listing, as_int(type_oid(type)),
			as_text(type_catalog_name(listing->arena, type)), as_int(storage.length),
			as_bool(storage.by_value), as_letter(is_pseudo ? 'p' : 'b'),
			as_letter((char)(is_array && !is_pseudo ? 'A' : info->category)),
			as_bool(info->preferred && !is_array), as_int(element_oid(type)),
			as_int(is_array ? 0 : info->array_oid),
			as_int(routine_of_type(type, ROUTINE_INPUT)),
			as_int(routine_of_type(type, ROUTINE_OUTPUT)),
			as_int(routine_of_type(type, ROUTINE_RECEIVE)),
			as_int(routine_of_type(type, ROUTINE_SEND)), as_letter(storage.alignment),
			as_letter(storage.strategy), as_int(type_collation(type)));
	}
}

/* As in PostgreSQL, casts through text are not listed. */
static void list_casts(struct listing *listing)
{
	static const char contexts[] = {
		[COERCE_IMPLICIT] = 'i', [COERCE_ASSIGNMENT] = 'a', [COERCE_EXPLICIT] = 'e'
	};
	uint32_t oid = FIRST_CAST_OID;
	for (int from = TYPE_BOOL; from < TYPE_ANY; from++) {
		for (int to = TYPE_BOOL; to < TYPE_ANY; to++) {
			struct cast cast;
			if (from == to || !cast_find(type_of(from), type_of(to), &cast) ||
			    cast.kernel == cast_by_printing || cast.kernel == cast_by_parsing)
				continue;
			LISTING_ADD(listing, as_int(oid++), as_int(type_oid(type_of(from))),
				    as_int(type_oid(type_of(to))), as_letter(contexts[cast.how]),
				    as_letter(cast.kernel || cast.scalar ? 'f' : 'b'));
		}
	}
}

static void list_collations(struct listing *listing)
{
	LISTING_ADD(listing, as_int(DEFAULT_COLLATION_OID), as_text("default"), as_letter('d'),
		    VALUE_NULL, VALUE_NULL);
	LISTING_ADD(listing, as_int(C_COLLATION_OID), as_text("C"), as_letter('c'), as_text("C"),
		    as_text("C"));
	LISTING_ADD(listing, as_int(POSIX_COLLATION_OID), as_text("POSIX"), as_letter('c'),
		    as_text("POSIX"), as_text("POSIX"));
}

static const struct system_table rows[] = {
	{ "pg_type",
	  "oid=?, typname name=?, typnamespace=11, typowner=10, typlen int2=?, typbyval bool=?, "
	  "typtype char=?, typcategory char=?, typispreferred bool=?, typisdefined bool=t, "
	  "typdelim char=\\054, typrelid=0, typsubscript regproc=0, typelem=?, typarray=?, "
	  "typinput regproc=?, typoutput regproc=?, typreceive regproc=?, typsend regproc=?, "
	  "typmodin regproc=0, typmodout regproc=0, typanalyze regproc=0, typalign char=?, "
	  "typstorage char=?, typnotnull bool=f, typbasetype=0, typtypmod int4=-1, "
	  "typndims int4=0, typcollation=?, typdefaultbin pg_node_tree, typdefault text, "
	  "typacl _text",
	  1247, list_types },
	{ "pg_cast",
	  "oid=?, castsource=?, casttarget=?, castfunc=0, castcontext char=?, castmethod char=?",
	  2605, list_casts },
	{ "pg_collation",
	  "oid=?, collname name=?, collnamespace=11, collowner=10, collprovider char=?, "
	  "collisdeterministic bool=t, collencoding int4=-1, collcollate text=?, "
	  "collctype text=?, colliculocale text, collversion text",
	  3456, list_collations },
};

SYSTEM_TABLES(type_tables, "pg_catalog", rows);
