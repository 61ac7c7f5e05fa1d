/* connectors/system/absent.c: pg_catalog's tables of things that the gateway has none of. */
#include "connectors/system/registry.h"

static const struct system_table rows[] = {
	{ "pg_amop",
	  "oid, amopfamily, amoplefttype, amoprighttype, amopstrategy int2, amoppurpose char, "
	  "amopopr, amopmethod, amopsortfamily",
	  2602 },
	{ "pg_amproc",
	  "oid, amprocfamily, amproclefttype, amprocrighttype, amprocnum int2, amproc regproc",
	  2603 },
	{ "pg_auth_members", "roleid, member, grantor, admin_option bool", 1261 },
	{ "pg_available_extension_versions",
	  "name name, version text, installed bool, superuser bool, trusted bool, "
	  "relocatable bool, schema name, requires _name, comment text" },
	{ "pg_available_extensions",
	  "name name, default_version text, installed_version text, comment text" },
	{ "pg_conversion",
	  "oid, conname name, connamespace, conowner, conforencoding int4, contoencoding int4, "
	  "conproc regproc, condefault bool",
	  2607 },
	{ "pg_db_role_setting", "setdatabase, setrole, setconfig _text", 2964 },
	{ "pg_default_acl", "oid, defaclrole, defaclnamespace, defaclobjtype char, defaclacl _text",
	  826 },
	{ "pg_depend",
	  "classid, objid, objsubid int4, refclassid, refobjid, refobjsubid int4, deptype char",
	  2608 },
	{ "pg_enum", "oid, enumtypid, enumsortorder float4, enumlabel name", 3501 },
	{ "pg_event_trigger",
	  "oid, evtname name, evtevent name, evtowner, evtfoid, evtenabled char, evttags _text",
	  3466 },
	{ "pg_extension",
	  "oid, extname name, extowner, extnamespace, extrelocatable bool, extversion text, "
	  "extconfig _oid, extcondition _text",
	  3079 },
	{ "pg_foreign_data_wrapper",
	  "oid, fdwname name, fdwowner, fdwhandler, fdwvalidator, fdwacl _text, fdwoptions _text",
	  2328 },
	{ "pg_foreign_server",
	  "oid, srvname name, srvowner, srvfdw, srvtype text, srvversion text, srvacl _text, "
	  "srvoptions _text",
	  1417 },
	{ "pg_foreign_table", "ftrelid, ftserver, ftoptions _text", 3118 },
	{ "pg_group", "groname name, grosysid, grolist _oid" },
	{ "pg_inherits", "inhrelid, inhparent, inhseqno int4, inhdetachpending bool", 2611 },
	{ "pg_init_privs", "objoid, classoid, objsubid int4, privtype char, initprivs _text",
	  3394 },
	{ "pg_largeobject_metadata", "oid, lomowner, lomacl _text", 2995 },
	{ "pg_locks",
	  "locktype text, database, relation, page int4, tuple int2, virtualxid text, "
	  "transactionid xid, classid, objid, objsubid int2, virtualtransaction text, pid int4, "
	  "mode text, granted bool, fastpath bool, waitstart timestamptz" },
	{ "pg_opfamily", "oid, opfmethod, opfname name, opfnamespace, opfowner", 2753 },
	{ "pg_partitioned_table",
	  "partrelid, partstrat char, partnatts int2, partdefid, partattrs int2vector, "
	  "partclass oidvector, partcollation oidvector, partexprs pg_node_tree",
	  3350 },
	{ "pg_policies",
	  "schemaname name, tablename name, policyname name, permissive text, roles _name, "
	  "cmd text, qual text, with_check text" },
	{ "pg_policy",
	  "oid, polname name, polrelid, polcmd char, polpermissive bool, polroles _oid, "
	  "polqual pg_node_tree, polwithcheck pg_node_tree",
	  3256 },
	{ "pg_prepared_xacts",
	  "transaction xid, gid text, prepared timestamptz, owner name, database name" },
	{ "pg_publication",
	  "oid, pubname name, pubowner, puballtables bool, pubinsert bool, pubupdate bool, "
	  "pubdelete bool, pubtruncate bool, pubviaroot bool",
	  6104 },
	{ "pg_publication_namespace", "oid, pnpubid, pnnspid", 6237 },
	{ "pg_publication_rel", "oid, prpubid, prrelid, prqual pg_node_tree, prattrs int2vector",
	  6106 },
	{ "pg_range",
	  "rngtypid, rngsubtype, rngmultitypid, rngcollation, rngsubopc, rngcanonical regproc, "
	  "rngsubdiff regproc",
	  3541 },
	{ "pg_rewrite",
	  "oid, rulename name, ev_class, ev_type char, ev_enabled char, is_instead bool, "
	  "ev_qual pg_node_tree, ev_action pg_node_tree",
	  2618 },
	{ "pg_rules", "schemaname name, tablename name, rulename name, definition text" },
	{ "pg_seclabel", "objoid, classoid, objsubid int4, provider text, label text", 3596 },
	{ "pg_sequence",
	  "seqrelid, seqtypid, seqstart int8, seqincrement int8, seqmax int8, seqmin int8, "
	  "seqcache int8, seqcycle bool",
	  2224 },
	{ "pg_sequences",
	  "schemaname name, sequencename name, sequenceowner name, data_type regtype, "
	  "start_value int8, min_value int8, max_value int8, increment_by int8, cycle bool, "
	  "cache_size int8, last_value int8" },
	{ "pg_shdescription", "objoid, classoid, description text", 2396 },
	{ "pg_shseclabel", "objoid, classoid, provider text, label text", 3592 },
	{ "pg_statistic_ext",
	  "oid, stxrelid, stxname name, stxnamespace, stxowner, stxstattarget int4, "
	  "stxkeys int2vector, stxkind _char, stxexprs pg_node_tree",
	  3381 },
	{ "pg_stats",
	  "schemaname name, tablename name, attname name, inherited bool, null_frac float4, "
	  "avg_width int4, n_distinct float4, most_common_vals _text, most_common_freqs _float4, "
	  "histogram_bounds _text, correlation float4, most_common_elems _text, "
	  "most_common_elem_freqs _float4, elem_count_histogram _float4" },
	{ "pg_subscription",
	  "oid, subdbid, subskiplsn text, subname name, subowner, subenabled bool, "
	  "subbinary bool, substream bool, subtwophasestate char, subdisableonerr bool, "
	  "subconninfo text, subslotname name, subsynccommit text, subpublications _text",
	  6100 },
	{ "pg_trigger",
	  "oid, tgrelid, tgparentid, tgname name, tgfoid, tgtype int2, tgenabled char, "
	  "tgisinternal bool, tgconstrrelid, tgconstrindid, tgconstraint, tgdeferrable bool, "
	  "tginitdeferred bool, tgnargs int2, tgattr int2vector, tgargs bytea, "
	  "tgqual pg_node_tree, tgoldtable name, tgnewtable name",
	  2620 },
	{ "pg_ts_config", "oid, cfgname name, cfgnamespace, cfgowner, cfgparser", 3602 },
	{ "pg_user_mappings", "umid, srvid, srvname name, umuser, usename name, umoptions _text" },
};

SYSTEM_TABLES(absent_tables, "pg_catalog", rows);
