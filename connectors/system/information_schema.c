/* connectors/system/information_schema.c: the SQL standard's view of the sources. */
#include "connectors/system/registry.h"
#include "connectors/system/routines.h"
#include "connectors/system/types.h"

static void list_character_sets(struct listing *listing)
{
	LISTING_ADD(listing, as_text(listing->scope->database));
}

static struct value specific_name(struct listing *listing, const struct routine *routine)
{
	return as_text(arena_printf(listing->arena, "%s_%u", routine->name, routine->oid));
}

static void list_routines(struct listing *listing)
{
	struct value database = as_text(listing->scope->database);
	const struct routine_list *all = routines_all(browser_open(listing->arena, listing->env));
	LIST_EACH(routine, all) {
		const struct stored_routine *stored = routine->stored;
		struct type type = type_of(routine->function->result);
		if (stored)
			LISTING_ADD(listing, database, specific_name(listing, routine), database,
				    as_text(routine->name), as_data_type(type), database,
				    as_text(type_catalog_name(listing->arena, type)),
				    as_text(stored->body),
				    as_yes_or_no(stored->volatility == VOLATILITY_IMMUTABLE),
				    as_yes_or_no(stored->strict));
	}
}

static void list_parameters(struct listing *listing)
{
	struct value database = as_text(listing->scope->database);
	const struct routine_list *all = routines_all(browser_open(listing->arena, listing->env));
	LIST_EACH(routine, all)
		for (int i = 0; routine->stored && i < function_arg_count(routine->function); i++) {
			const char *name = routine->stored->arg_names[i];
			struct type type = type_of(routine->function->args[i]);
			LISTING_ADD(listing, database, specific_name(listing, routine),
				    as_int(i + 1), *name ? as_text(name) : VALUE_NULL,
				    as_data_type(type), database,
				    as_text(type_catalog_name(listing->arena, type)),
				    as_text(arena_printf(listing->arena, "%d", i + 1)));
		}
}

static const char table_grants[] =
	"grantor=ferryql, grantee=:user, table_catalog=:database, table_schema=:schema, "
	"table_name=:table, privilege_type varchar=SELECT, is_grantable varchar=NO, "
	"with_hierarchy varchar=YES";

static const struct system_table rows[] = {
	{ "schemata",
	  "catalog_name=:database, schema_name=:schema, schema_owner=ferryql, "
	  "default_character_set_catalog, default_character_set_schema, "
	  "default_character_set_name, sql_path varchar",
	  .each = EACH_SCHEMA },
	{ "tables",
	  "table_catalog=:database, table_schema=:schema, table_name=:table, "
	  "table_type varchar=:table_type, self_referencing_column_name, "
	  "reference_generation varchar, user_defined_type_catalog, user_defined_type_schema, "
	  "user_defined_type_name, is_insertable_into varchar=:insertable, is_typed varchar=NO, "
	  "commit_action varchar",
	  .each = EACH_TABLE, "table_type" },
	{ "views",
	  "table_catalog=:database, table_schema=:schema, table_name=:table, "
	  "view_definition varchar=:view_query, check_option varchar=NONE, "
	  "is_updatable varchar=NO, is_insertable_into varchar=NO, "
	  "is_trigger_updatable varchar=NO, is_trigger_deletable varchar=NO, "
	  "is_trigger_insertable_into varchar=NO",
	  .each = EACH_TABLE, "view" },
	{ "columns",
	  "table_catalog=:database, table_schema=:schema, table_name=:table, "
	  "column_name=:column, ordinal_position int4=:column_number, "
	  "column_default varchar=:default, is_nullable varchar=:nullable, "
	  "data_type varchar=:data_type, character_maximum_length int4=:character_length, "
	  "character_octet_length int4=:octet_length, numeric_precision int4=:numeric_precision, "
	  "numeric_precision_radix int4=:numeric_radix, numeric_scale int4=:numeric_scale, "
	  "datetime_precision int4=:datetime_precision, interval_type varchar, "
	  "interval_precision int4, character_set_catalog, character_set_schema, "
	  "character_set_name, collation_catalog, collation_schema, collation_name, "
	  "domain_catalog, domain_schema, domain_name, udt_catalog=:database, "
	  "udt_schema=pg_catalog, udt_name=:type_name, scope_catalog, scope_schema, scope_name, "
	  "maximum_cardinality int4, dtd_identifier=:column_label, "
	  "is_self_referencing varchar=NO, is_identity varchar=:is_identity, "
	  "identity_generation varchar=:identity_generation, identity_start varchar, "
	  "identity_increment varchar, identity_maximum varchar, identity_minimum varchar, "
	  "identity_cycle varchar=NO, is_generated varchar=:is_generated, "
	  "generation_expression varchar=:generation, is_updatable varchar=NO",
	  .each = EACH_COLUMN, "table_type" },
	{ "table_constraints",
	  "constraint_catalog=:database, constraint_schema=:schema, constraint_name=:constraint, "
	  "table_catalog=:database, table_schema=:schema, table_name=:table, "
	  "constraint_type varchar=:constraint_type, is_deferrable varchar=:is_deferrable, "
	  "initially_deferred varchar=:is_deferred, enforced varchar=YES, "
	  "nulls_distinct varchar=:nulls_distinct",
	  .each = EACH_CONSTRAINT },
	{ "key_column_usage",
	  "constraint_catalog=:database, constraint_schema=:schema, constraint_name=:constraint, "
	  "table_catalog=:database, table_schema=:schema, table_name=:table, "
	  "column_name=:column, ordinal_position int4=:key_position, "
	  "position_in_unique_constraint int4=:target_position",
	  .each = EACH_CONSTRAINT_COLUMN, "key_position" },
	{ "constraint_column_usage",
	  "table_catalog=:database, table_schema=:used_schema, table_name=:used_table, "
	  "column_name=:used_column, constraint_catalog=:database, constraint_schema=:schema, "
	  "constraint_name=:constraint",
	  .each = EACH_CONSTRAINT_COLUMN },
	{ "referential_constraints",
	  "constraint_catalog=:database, constraint_schema=:schema, constraint_name=:constraint, "
	  "unique_constraint_catalog=:database, unique_constraint_schema=:used_schema, "
	  "unique_constraint_name=:target_key, match_option varchar=:match_option, "
	  "update_rule varchar=:update_rule, delete_rule varchar=:delete_rule",
	  .each = EACH_CONSTRAINT, "match_option" },
	{ "check_constraints",
	  "constraint_catalog=:database, constraint_schema=:schema, constraint_name=:constraint, "
	  "check_clause varchar=:check",
	  .each = EACH_CONSTRAINT, "check" },
	{ "table_privileges", table_grants, .each = EACH_TABLE, "readable_table" },
	{ "role_table_grants", table_grants, .each = EACH_TABLE, "readable_table" },
	{ "column_privileges",
	  "grantor=ferryql, grantee=:user, table_catalog=:database, table_schema=:schema, "
	  "table_name=:table, column_name=:column, privilege_type varchar=SELECT, "
	  "is_grantable varchar=NO",
	  .each = EACH_COLUMN, "table_type" },
	{ "character_sets",
	  "character_set_catalog, character_set_schema, character_set_name=UTF8, "
	  "character_repertoire=UCS, form_of_use=UTF8, default_collate_catalog=?, "
	  "default_collate_schema=pg_catalog, default_collate_name=C",
	  .list = list_character_sets },
	{ "parameters",
	  "specific_catalog=?, specific_schema=public, specific_name=?, ordinal_position int4=?, "
	  "parameter_mode varchar=IN, is_result varchar=NO, as_locator varchar=NO, "
	  "parameter_name=?, data_type varchar=?, character_maximum_length int4, "
	  "character_octet_length int4, character_set_catalog, character_set_schema, "
	  "character_set_name, collation_catalog, collation_schema, collation_name, "
	  "numeric_precision int4, numeric_precision_radix int4, numeric_scale int4, "
	  "datetime_precision int4, interval_type varchar, interval_precision int4, "
	  "udt_catalog=?, udt_schema=pg_catalog, udt_name=?, scope_catalog, scope_schema, "
	  "scope_name, maximum_cardinality int4, dtd_identifier=?, parameter_default varchar",
	  .list = list_parameters },
	{ "routines",
	  "specific_catalog=?, specific_schema=public, specific_name=?, routine_catalog=?, "
	  "routine_schema=public, routine_name=?, routine_type varchar=FUNCTION, module_catalog, "
	  "module_schema, module_name, udt_catalog, udt_schema, udt_name, data_type varchar=?, "
	  "character_maximum_length int4, character_octet_length int4, character_set_catalog, "
	  "character_set_schema, character_set_name, collation_catalog, collation_schema, "
	  "collation_name, numeric_precision int4, numeric_precision_radix int4, "
	  "numeric_scale int4, datetime_precision int4, interval_type varchar, "
	  "interval_precision int4, type_udt_catalog=?, type_udt_schema=pg_catalog, "
	  "type_udt_name=?, scope_catalog, scope_schema, scope_name, maximum_cardinality int4, "
	  "dtd_identifier=0, routine_body varchar=EXTERNAL, routine_definition varchar=?, "
	  "external_name varchar, external_language varchar=PYTHON, "
	  "parameter_style varchar=GENERAL, is_deterministic varchar=?, "
	  "sql_data_access varchar=MODIFIES, is_null_call varchar=?, sql_path varchar, "
	  "schema_level_routine varchar=YES, max_dynamic_result_sets int4=0, "
	  "is_user_defined_cast varchar, is_implicitly_invocable varchar, "
	  "security_type varchar=INVOKER, to_sql_specific_catalog, to_sql_specific_schema, "
	  "to_sql_specific_name, as_locator varchar=NO, created timestamptz, "
	  "last_altered timestamptz, new_savepoint_level varchar, is_udt_dependent varchar=NO, "
	  "result_cast_from_data_type varchar, result_cast_as_locator varchar, "
	  "result_cast_char_max_length int4, result_cast_char_octet_length int4, "
	  "result_cast_char_set_catalog, result_cast_char_set_schema, result_cast_char_set_name, "
	  "result_cast_collation_catalog, result_cast_collation_schema, "
	  "result_cast_collation_name, result_cast_numeric_precision int4, "
	  "result_cast_numeric_precision_radix int4, result_cast_numeric_scale int4, "
	  "result_cast_datetime_precision int4, result_cast_interval_type varchar, "
	  "result_cast_interval_precision int4, result_cast_type_udt_catalog, "
	  "result_cast_type_udt_schema, result_cast_type_udt_name, result_cast_scope_catalog, "
	  "result_cast_scope_schema, result_cast_scope_name, "
	  "result_cast_maximum_cardinality int4, result_cast_dtd_identifier",
	  .list = list_routines },
	/* Users define none of these. */
	{ "domains",
	  "domain_catalog, domain_schema, domain_name, data_type varchar, "
	  "character_maximum_length int4, character_octet_length int4, character_set_catalog, "
	  "character_set_schema, character_set_name, collation_catalog, collation_schema, "
	  "collation_name, numeric_precision int4, numeric_precision_radix int4, "
	  "numeric_scale int4, datetime_precision int4, interval_type varchar, "
	  "interval_precision int4, domain_default varchar, udt_catalog, udt_schema, udt_name, "
	  "scope_catalog, scope_schema, scope_name, maximum_cardinality int4, dtd_identifier" },
	{ "foreign_tables", "foreign_table_catalog, foreign_table_schema, foreign_table_name, "
			    "foreign_server_catalog, foreign_server_name" },
	{ "sequences",
	  "sequence_catalog, sequence_schema, sequence_name, data_type varchar, "
	  "numeric_precision int4, numeric_precision_radix int4, numeric_scale int4, "
	  "start_value varchar, minimum_value varchar, maximum_value varchar, increment varchar, "
	  "cycle_option varchar" },
	{ "triggers",
	  "trigger_catalog, trigger_schema, trigger_name, event_manipulation varchar, "
	  "event_object_catalog, event_object_schema, event_object_table, action_order int4, "
	  "action_condition varchar, action_statement varchar, action_orientation varchar, "
	  "action_timing varchar, action_reference_old_table, action_reference_new_table, "
	  "action_reference_old_row, action_reference_new_row, created timestamptz" },
};

SYSTEM_TABLES(information_schema_tables, "information_schema", rows);
