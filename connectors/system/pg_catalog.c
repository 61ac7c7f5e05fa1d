/* connectors/system/pg_catalog.c: the tables of pg_catalog that describe the sources. */
#include "connectors/system/registry.h"

static const char table_counters[] =
	"relid=:table_oid, schemaname name=:schema, relname name=:table, seq_scan int8, "
	"seq_tup_read int8, idx_scan int8, idx_tup_fetch int8, n_tup_ins int8, n_tup_upd int8, "
	"n_tup_del int8, n_tup_hot_upd int8, n_live_tup int8=:live_rows, n_dead_tup int8, "
	"n_mod_since_analyze int8, n_ins_since_vacuum int8, last_vacuum timestamptz, "
	"last_autovacuum timestamptz, last_analyze timestamptz, last_autoanalyze timestamptz, "
	"vacuum_count int8, autovacuum_count int8, analyze_count int8, autoanalyze_count int8";

static const struct system_table rows[] = {
	{ "pg_namespace", "oid=:schema_oid, nspname name=:schema, nspowner=10, nspacl _text", 2615,
	  .each = EACH_SCHEMA },
	{ "pg_class",
	  "oid=:relation_oid, relname name=:relation, relnamespace=:schema_oid, reltype=0, "
	  "reloftype=0, relowner=10, relam=:method_oid, relfilenode=0, reltablespace=0, "
	  "relpages int4=:pages, reltuples float4=:rows, relallvisible int4=0, reltoastrelid=0, "
	  "relhasindex bool=:has_indexes, relisshared bool=f, relpersistence char=:persistence, "
	  "relkind char=:kind, relnatts int2=:column_count, relchecks int2=:check_count, "
	  "relhasrules bool=:is_view, relhastriggers bool=:has_triggers, relhassubclass bool=f, "
	  "relrowsecurity bool=f, relforcerowsecurity bool=f, "
	  "relispopulated bool=:is_populated, "
	  "relreplident char=:replica_identity, relispartition bool=f, relrewrite=0, "
	  "relfrozenxid xid=0, relminmxid xid=0, relacl _text, reloptions _text=:options, "
	  "relpartbound pg_node_tree",
	  1259, .each = EACH_RELATION },
	{ "pg_attribute",
	  "attrelid=:relation_oid, attname name=:column, atttypid=:type_oid, "
	  "attstattarget int4=-1, attlen int2=:type_length, attnum int2=:column_number, "
	  "attndims int4=:dimensions, attcacheoff int4=-1, atttypmod int4=:type_modifier, "
	  "attbyval bool=:by_value, attalign char=:alignment, attstorage char=:storage, "
	  "attcompression char=, attnotnull bool=:not_null, atthasdef bool=:has_expression, "
	  "atthasmissing bool=f, attidentity char=:identity, attgenerated char=:generated, "
	  "attisdropped bool=f, attislocal bool=t, attinhcount int4=0, "
	  "attcollation=:collation_oid, attacl _text, attoptions _text, attfdwoptions _text, "
	  "attmissingval _text",
	  1249, .each = EACH_ATTRIBUTE },
	{ "pg_attrdef",
	  "oid=:expression_oid, adrelid=:table_oid, adnum int2=:column_number, "
	  "adbin pg_node_tree=:expression",
	  2604, .each = EACH_COLUMN, "expression" },
	{ "pg_index",
	  "indexrelid=:index_oid, indrelid=:table_oid, indnatts int2=:column_count, "
	  "indnkeyatts int2=:searched_keys, indisunique bool=:unique, "
	  "indnullsnotdistinct bool=f, indisprimary bool=:primary, indisexclusion bool=f, "
	  "indimmediate bool=t, indisclustered bool=f, indisvalid bool=t, indcheckxmin bool=f, "
	  "indisready bool=t, indislive bool=t, indisreplident bool=f, "
	  "indkey int2vector=:key_columns, indcollation oidvector=:key_collations, "
	  "indclass oidvector=:key_classes, indoption int2vector=:key_options, "
	  "indexprs pg_node_tree=:key_expressions, indpred pg_node_tree=:predicate",
	  2610, .each = EACH_INDEX },
	{ "pg_constraint",
	  "oid=:constraint_oid, conname name=:constraint, connamespace=:schema_oid, "
	  "contype char=:constraint_kind, condeferrable bool=:deferrable, "
	  "condeferred bool=:deferred, convalidated bool=t, conrelid=:table_oid, contypid=0, "
	  "conindid=:constraint_index_oid, conparentid=0, confrelid=:target_oid, "
	  "confupdtype char=:on_update, confdeltype char=:on_delete, confmatchtype char=:match, "
	  "conislocal bool=t, coninhcount int4=0, connoinherit bool=:is_key, "
	  "conkey _int2=:constraint_columns, confkey _int2=:target_columns, conpfeqop _oid, "
	  "conppeqop _oid, conffeqop _oid, confdelsetcols _int2, conexclop _oid, "
	  "conbin pg_node_tree=:check",
	  2606, .each = EACH_CONSTRAINT },
	{ "pg_description",
	  "objoid=:table_oid, classoid=1259, objsubid int4=:column_number, "
	  "description text=:comment",
	  2609, .each = EACH_COMMENT, "comment" },
	{ "pg_tables",
	  "schemaname name=:schema, tablename name=:table, tableowner name=ferryql, "
	  "tablespace name, hasindexes bool=:has_indexes, hasrules bool=f, "
	  "hastriggers bool=:has_triggers, rowsecurity bool=f",
	  .each = EACH_TABLE, "plain_table" },
	{ "pg_views",
	  "schemaname name=:schema, viewname name=:table, viewowner name=ferryql, "
	  "definition text=:view_query",
	  .each = EACH_TABLE, "view" },
	{ "pg_matviews",
	  "schemaname name=:schema, matviewname name=:table, matviewowner name=ferryql, "
	  "tablespace name, hasindexes bool=:has_indexes, ispopulated bool=:is_populated, "
	  "definition text=:view_query",
	  .each = EACH_TABLE, "materialized_view" },
	{ "pg_indexes",
	  "schemaname name=:schema, tablename name=:table, indexname name=:index, "
	  "tablespace name, indexdef text=:index_definition",
	  .each = EACH_INDEX },
	{ "pg_stat_all_tables", table_counters, .each = EACH_TABLE, "user_table" },
	{ "pg_stat_user_tables", table_counters, .each = EACH_TABLE, "user_table" },
	{ "pg_statio_user_tables",
	  "relid=:table_oid, schemaname name=:schema, relname name=:table, heap_blks_read int8, "
	  "heap_blks_hit int8, idx_blks_read int8, idx_blks_hit int8, toast_blks_read int8, "
	  "toast_blks_hit int8, tidx_blks_read int8, tidx_blks_hit int8",
	  .each = EACH_TABLE, "user_table" },
	{ "pg_stat_user_indexes",
	  "relid=:table_oid, indexrelid=:index_oid, schemaname name=:schema, "
	  "relname name=:table, indexrelname name=:index, idx_scan int8, idx_tup_read int8, "
	  "idx_tup_fetch int8",
	  .each = EACH_INDEX },
};

SYSTEM_TABLES(described_tables, "pg_catalog", rows);
