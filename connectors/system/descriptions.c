/* connectors/system/descriptions.c: functions that say what an OID stands for. */
#include "connectors/system/definition.h"
#include "connectors/system/functions.h"
#include "connectors/system/routines.h"

SCALAR(format_type)
{
	struct type type = type_from_oid((uint32_t)args[0].integer);
	if (args[0].null || type.id == TYPE_NONE)
		return give_string(call,
				   args[0].null	     ? NULL
				   : args[0].integer ? "???"
						     : "-",
				   result);
	if (!args[1].null && codec_of(type_element(type))->fit)
		type.modifier = (int32_t)args[1].integer;
	if (type.id == TYPE_BPCHAR && !args[1].null && type.modifier < 0)
		return give_string(call, type_info(type)->name, result);
	return give_string(call, type_format(call->arena, type), result);
}

SCALAR(type_names)
{
	struct array oids = array_open(type_of(TYPE_OIDVECTOR), &args[0].text);
	struct buffer out = { 0 };
	for (int i = 0; i < oids.count; i++) {
		struct type type =
			type_from_oid((uint32_t)array_get(call->arena, &oids, i).integer);
		buffer_printf(&out, "%s%s", i ? ", " : "", type_format(call->arena, type));
	}
	*result = as_text(buffer_finish(&out, call->arena));
	return true;
}

/* The last argument, where it is a truth value or a width. */
static bool wants_pretty(const struct call *call, const struct value *args)
{
	int last = call->arg_count - 1;
	return last && (call->args[last].type.id != TYPE_BOOL || args[last].boolean);
}

/* The subject's table is NULL if there is no such object. */
static struct subject subject_of(struct call *call, int64_t oid, enum object_kind kind)
{
	struct browser *browser = call_browser(call);
	const struct object *object = browser_object(browser, oid, kind);
	enum browsed depth = kind == OBJECT_TABLE   ? BROWSE_COLUMNS
			     : kind == OBJECT_INDEX ? BROWSE_INDEXES
						    : BROWSE_WHOLE;
	struct subject subject = { browser, call->arena, object_holder(object, OBJECT_SCHEMA),
				   browser_table_of(browser, object, depth) };
	if (subject.table && kind == OBJECT_INDEX)
		subject.index = browser_index(browser, subject.table, object->name);
	if (subject.table && kind == OBJECT_CONSTRAINT)
		subject.constraint = browser_constraint(browser, subject.table, object->name);
	return subject;
}

SCALAR(get_index)
{
	struct subject subject = subject_of(call, args[0].integer, OBJECT_INDEX);
	if (!subject.index)
		return give_string(call, NULL, result);
	if (call->arg_count > 1 && args[1].integer)
		return give_string(call, index_key_definition(&subject, (int)(args[1].integer - 1)),
				   result);
	return give_string(call, index_definition(&subject, wants_pretty(call, args)), result);
}

SCALAR(get_constraint)
{
	struct subject subject = subject_of(call, args[0].integer, OBJECT_CONSTRAINT);
	return give_string(call,
			   subject.constraint
				   ? constraint_definition(&subject, wants_pretty(call, args))
				   : NULL,
			   result);
}

SCALAR(get_view)
{
	int64_t oid = args[0].integer;
	if (call->args[0].type.id == TYPE_TEXT) {
		const struct object *view =
			find_relation(call_browser(call), call->arena,
				      text_to_string(call->arena, &args[0].text), err);
		if (!view)
			return false;
		oid = view->oid;
	}
	struct subject subject = subject_of(call, oid, OBJECT_TABLE);
	return give_string(call,
			   subject.table ? view_definition(subject.browser, subject.table,
							   wants_pretty(call, args))
					 : NULL,
			   result);
}

/* True if the first parenthesis is closed by the last character. */
static bool is_parenthesized(const char *text, size_t length)
{
	size_t depth = 0;
	char quote = 0;
	for (size_t i = 0; i < length; i++) {
		if (quote ? text[i] == quote : text[i] == '\'' || text[i] == '"')
			quote = (char)(quote ? 0 : text[i]);
		else if (!quote)
			depth += (text[i] == '(') - (text[i] == ')');
		if (!depth)
			return i && i == length - 1;
	}
	return false;
}

/* A pg_node_tree holds the expression's text. */
SCALAR(get_expression)
{
	const char *text = text_data(&args[0].text);
	size_t length = args[0].text.length;
	size_t dropped = call->arg_count > 2 && args[2].boolean && is_parenthesized(text, length);
	result->text = text_view(text + dropped, length - 2 * dropped);
	return true;
}

SCALAR(object_comment)
{
	struct browser *browser = call_browser(call);
	const struct table *table = NULL;
	struct text of_tables = text_of("pg_class");
	if (call->arg_count == 1 || text_equal(&args[1].text, &of_tables))
		table = browser_table_of(browser,
					 browser_object(browser, args[0].integer, OBJECT_TABLE),
					 BROWSE_LISTED);
	return give_string(call, table ? table->comment : NULL, result);
}

SCALAR(column_comment)
{
	struct subject subject = subject_of(call, args[0].integer, OBJECT_TABLE);
	const struct table *table = subject.table;
	int64_t position = args[1].integer - 1;
	if (table && position == -1)
		return give_string(call, table->comment, result);
	bool shown = table && position >= 0 && position < table->columns.count &&
		     browser_shows_column(subject.browser, table, (int)position);
	return give_string(call, shown ? table->columns.items[position].comment : NULL, result);
}

SCALAR(table_size)
{
	struct browser *browser = call_browser(call);
	const struct object *relation = browser_relation(browser, args[0].integer);
	const struct table *table = browser_table_of(browser, relation, BROWSE_LISTED);
	result->null = !table || relation->kind != OBJECT_TABLE ||
		       !rights_cover_table(browser->rights, table, NULL);
	if (!result->null)
		result->integer = (int64_t)browser_size(browser, relation->parent, table).bytes;
	return true;
}

SCALAR(table_is_visible)
{
	struct browser *browser = call_browser(call);
	const struct object *relation = browser_relation(browser, args[0].integer);
	*result = relation ? as_bool(browser_is_on_path(browser, relation)) : VALUE_NULL;
	return true;
}

SCALAR(type_is_visible)
{
	*result = type_from_oid((uint32_t)args[0].integer).id ? as_bool(true) : VALUE_NULL;
	return true;
}

SCALAR(routine_is_visible)
{
	*result = routine_by_oid(call_browser(call), args[0].integer) ? as_bool(true) : VALUE_NULL;
	return true;
}

/* For the kinds of object that only pg_catalog has. */
SCALAR(builtin_is_visible)
{
	*result = args[0].integer < FIRST_HASHED_OID ? as_bool(true) : VALUE_NULL;
	return true;
}

SCALAR(role_name)
{
	const struct object *role =
		browser_object(call_browser(call), args[0].integer, OBJECT_ROLE);
	return give_string(
		call,
		role ? role->name
		     : arena_printf(call->arena, "unknown (OID=%u)", (unsigned)args[0].integer),
		result);
}

SCALAR(get_arguments)
{
	const struct routine *routine = routine_by_oid(call_browser(call), args[0].integer);
	return give_string(call, routine ? routine_arguments(call->arena, routine) : NULL, result);
}

SCALAR(get_result)
{
	const struct routine *routine = routine_by_oid(call_browser(call), args[0].integer);
	return give_string(call, routine ? routine_result(call->arena, routine->function) : NULL,
			   result);
}

SCALAR(get_function_definition)
{
	const struct routine *routine = routine_by_oid(call_browser(call), args[0].integer);
	return give_string(call, routine ? routine_definition(call->arena, routine) : NULL, result);
}

/* As the cast to the result's type, but NULL where that would fail. */
SCALAR(find_by_name)
{
	const struct codec_context context = { call->expr->type, call->env, call->arena };
	struct error missing;
	if (!codec_parse(&context, text_data(&args[0].text), args[0].text.length, result, &missing))
		*result = VALUE_NULL;
	return true;
}

static void *open_nothing(struct call *call, const struct value *args, struct error *err)
{
	return row_set_new(call);
}

static void *open_elements(struct call *call, const struct value *args, struct error *err)
{
	struct row_set *set = row_set_new(call);
	struct array array =
		array_open(call->expr->args[0]->type,
			   arena_copy(call->arena, &args[0].text, sizeof(args[0].text)));
	for (int i = 0; i < array.count; i++)
		ROW_SET_ADD(set, array_get(call->arena, &array, i), as_int(i + 1));
	return set;
}

#define ELEMENTS(type)                 \
	(&(const struct set_function){ \
		open_elements, row_set_next, { "x", "n" }, { type, TYPE_INT4 } })

static const struct set_function no_ancestors = { open_nothing, row_set_next, { "relid" } };
static const struct set_function no_options = {
	open_nothing, row_set_next, { "option_name", "option_value" }, { TYPE_TEXT, TYPE_TEXT }
};

#define BOOL TYPE_BOOL
#define INT4 TYPE_INT4
#define OID TYPE_OID
#define TEXT TYPE_TEXT
#define ROW(name, result, function, ...)                                    \
	{                                                                   \
		name, result, { __VA_ARGS__ }, LOOKS_UP, .scalar = function \
	}
#define EXPANDS(array, element)                                                     \
	{                                                                           \
		"_pg_expandarray", TYPE_RECORD, { array }, .set = ELEMENTS(element) \
	}

static const struct function rows[] = {
	{ "format_type",
	  TEXT,
	  { OID, INT4 },
	  LOOKS_UP | FUNCTION_SEES_NULLS,
	  .scalar = format_type },
	ROW("oidvectortypes", TEXT, type_names, TYPE_OIDVECTOR),
	ROW("pg_get_indexdef", TEXT, get_index, OID),
	ROW("pg_get_indexdef", TEXT, get_index, OID, INT4, BOOL),
	ROW("pg_get_constraintdef", TEXT, get_constraint, OID),
	ROW("pg_get_constraintdef", TEXT, get_constraint, OID, BOOL),
	ROW("pg_get_viewdef", TEXT, get_view, OID),
	ROW("pg_get_viewdef", TEXT, get_view, OID, BOOL),
	ROW("pg_get_viewdef", TEXT, get_view, OID, INT4),
	{ "pg_get_viewdef", TEXT, { TEXT }, RESOLVES, .scalar = get_view },
	{ "pg_get_viewdef", TEXT, { TEXT, BOOL }, RESOLVES, .scalar = get_view },
	ROW("pg_get_expr", TEXT, get_expression, TYPE_NODE_TREE, OID),
	ROW("pg_get_expr", TEXT, get_expression, TYPE_NODE_TREE, OID, BOOL),
	ROW("pg_get_userbyid", TYPE_NAME, role_name, OID),
	ROW("pg_get_function_arguments", TEXT, get_arguments, OID),
	ROW("pg_get_function_identity_arguments", TEXT, get_arguments, OID),
	ROW("pg_get_function_result", TEXT, get_result, OID),
	ROW("obj_description", TEXT, object_comment, OID),
	ROW("obj_description", TEXT, object_comment, OID, TYPE_NAME),
	ROW("col_description", TEXT, column_comment, OID, INT4),
	ROW("pg_relation_size", TYPE_INT8, table_size, TYPE_REGCLASS),
	ROW("pg_relation_size", TYPE_INT8, table_size, TYPE_REGCLASS, TEXT),
	ROW("pg_table_size", TYPE_INT8, table_size, TYPE_REGCLASS),
	ROW("pg_total_relation_size", TYPE_INT8, table_size, TYPE_REGCLASS),
	ROW("pg_table_is_visible", BOOL, table_is_visible, OID),
	ROW("pg_type_is_visible", BOOL, type_is_visible, OID),
	ROW("pg_function_is_visible", BOOL, routine_is_visible, OID),
	ROW("pg_operator_is_visible", BOOL, routine_is_visible, OID),
	ROW("pg_collation_is_visible", BOOL, builtin_is_visible, OID),
	ROW("pg_conversion_is_visible", BOOL, builtin_is_visible, OID),
	ROW("pg_opfamily_is_visible", BOOL, builtin_is_visible, OID),
	ROW("pg_ts_config_is_visible", BOOL, builtin_is_visible, OID),
	ROW("pg_opclass_is_visible", BOOL, builtin_is_visible, OID),
	ROW("pg_statistics_obj_is_visible", BOOL, builtin_is_visible, OID),
	ROW("to_regclass", TYPE_REGCLASS, find_by_name, TEXT),
	ROW("to_regnamespace", TYPE_REGNAMESPACE, find_by_name, TEXT),
	ROW("to_regproc", TYPE_REGPROC, find_by_name, TEXT),
	ROW("to_regrole", TYPE_REGROLE, find_by_name, TEXT),
	ROW("to_regtype", TYPE_REGTYPE, find_by_name, TEXT),
	EXPANDS(TYPE_INT2VECTOR, TYPE_INT2),
	EXPANDS(TYPE_INT2 | TYPE_ARRAY, TYPE_INT2),
	EXPANDS(TYPE_INT4 | TYPE_ARRAY, TYPE_INT4),
	EXPANDS(TYPE_OIDVECTOR, OID),
	EXPANDS(OID | TYPE_ARRAY, OID),
	EXPANDS(TEXT | TYPE_ARRAY, TEXT),
	/* The gateway has none of the things that these describe. */
	ROW("pg_get_functiondef", TEXT, get_function_definition, OID),
	ROW("pg_get_function_sqlbody", TEXT, give_null, OID),
	ROW("pg_get_partkeydef", TEXT, give_null, OID),
	ROW("pg_get_partition_constraintdef", TEXT, give_null, OID),
	ROW("pg_get_ruledef", TEXT, give_null, OID),
	ROW("pg_get_ruledef", TEXT, give_null, OID, BOOL),
	ROW("pg_get_serial_sequence", TEXT, give_null, TEXT, TEXT),
	ROW("pg_get_statisticsobjdef", TEXT, give_null, OID),
	ROW("pg_get_statisticsobjdef_columns", TEXT, give_null, OID),
	ROW("pg_get_triggerdef", TEXT, give_null, OID),
	ROW("pg_get_triggerdef", TEXT, give_null, OID, BOOL),
	ROW("pg_indexes_size", TYPE_INT8, give_zero, TYPE_REGCLASS),
	ROW("pg_relation_is_publishable", BOOL, give_zero, TYPE_REGCLASS),
	ROW("shobj_description", TEXT, give_null, OID, TYPE_NAME),
	{ "pg_partition_ancestors", TYPE_REGCLASS, { TYPE_REGCLASS }, .set = &no_ancestors },
	{ "pg_options_to_table", TYPE_RECORD, { TEXT | TYPE_ARRAY }, .set = &no_options },
};

FUNCTION_TABLE(description_functions, "Catalog objects", rows);
