-- The kinds of catalog query that database and BI tools send.  OIDs differ, so none is selected.
-- $USER_SCHEMAS and $ORDERS stand for a list of names and for the OID that each server gave out.

-- DBeaver reads whole rows, a schema or a table at a time.
SELECT * FROM pg_catalog.pg_namespace WHERE false;
SELECT c.*, a.*, t.* FROM pg_class c, pg_attribute a, pg_type t WHERE false;
SELECT * FROM pg_database, pg_settings, pg_enum, pg_depend, pg_index, pg_constraint, pg_proc LIMIT 0;
SELECT n.nspname, d.description FROM pg_catalog.pg_namespace n
LEFT OUTER JOIN pg_catalog.pg_description d
    ON d.objoid = n.oid AND d.objsubid = 0 AND d.classoid = 'pg_namespace'::regclass
WHERE n.nspname IN ('sales', 'Odd Schema') ORDER BY nspname;
SELECT c.relname, c.relkind, c.relnatts, c.relchecks, c.relhasindex, c.relhasrules, c.relhastriggers,
    c.relpersistence, c.relreplident, c.reltuples, c.relam, d.description,
    pg_catalog.pg_get_expr(c.relpartbound, c.oid) AS bound, pg_catalog.pg_get_partkeydef(c.oid) AS key
FROM pg_catalog.pg_class c LEFT OUTER JOIN pg_catalog.pg_description d
    ON d.objoid = c.oid AND d.objsubid = 0 AND d.classoid = 'pg_class'::regclass
WHERE c.relnamespace = 'public'::regnamespace AND c.relkind NOT IN ('i', 'I', 'c', 'S');
SELECT c.relname, a.attname, a.attnum, a.atttypid, a.atttypmod, a.attlen, a.attndims, a.attbyval,
    a.attalign, a.attstorage, a.attnotnull, a.atthasdef, a.attidentity, a.attgenerated, a.attcollation,
    pg_catalog.pg_get_expr(ad.adbin, ad.adrelid, true) AS def_value, dsc.description
FROM pg_catalog.pg_attribute a INNER JOIN pg_catalog.pg_class c ON a.attrelid = c.oid
LEFT OUTER JOIN pg_catalog.pg_attrdef ad ON a.attrelid = ad.adrelid AND a.attnum = ad.adnum
LEFT OUTER JOIN pg_catalog.pg_description dsc ON c.oid = dsc.objoid AND a.attnum = dsc.objsubid
WHERE NOT a.attisdropped AND a.attnum > 0 AND c.relkind IN ('r', 'v')
    AND c.relnamespace::regnamespace::text IN ('public', 'sales', '"Odd Schema"');
SELECT c.conname, c.contype, c.conkey, c.confkey, c.confupdtype, c.confdeltype, c.confmatchtype,
    c.condeferrable, c.condeferred, c.conindid::regclass, t.relname, rt.relnamespace::regnamespace,
    CASE WHEN c.contype = 'c' THEN "substring"(pg_get_constraintdef(c.oid), 7) END AS source
FROM pg_catalog.pg_constraint c INNER JOIN pg_catalog.pg_class t ON t.oid = c.conrelid
LEFT OUTER JOIN pg_catalog.pg_class rt ON rt.oid = c.confrelid
WHERE t.relnamespace IN ('public'::regnamespace, 'sales'::regnamespace);
SELECT c.relname, i.indkey AS keys, i.indnatts, i.indnkeyatts, i.indisunique, i.indisprimary, i.indoption,
    pg_catalog.pg_get_expr(i.indpred, i.indrelid) AS predicate, pg_get_indexdef(i.indexrelid),
    pg_get_indexdef(i.indexrelid, 1, true) AS first_key, m.amname
FROM pg_catalog.pg_index i JOIN pg_catalog.pg_class c ON c.oid = i.indexrelid
JOIN pg_am m ON m.oid = c.relam WHERE i.indrelid IN ($ORDERS, 'customers'::regclass);
SELECT conname FROM pg_constraint WHERE confrelid = $ORDERS;
SELECT t.oid, t.typname, t.typlen, t.typbyval, t.typtype, t.typcategory, t.typispreferred, t.typdelim,
    t.typelem, t.typarray, t.typinput, t.typoutput, t.typreceive, t.typsend, t.typalign, t.typstorage,
    t.typcollation, c.relkind, format_type(nullif(t.typbasetype, 0), t.typtypmod) AS base
FROM pg_catalog.pg_type t LEFT OUTER JOIN pg_class c ON c.oid = t.typrelid
WHERE t.oid IN (16, 17, 18, 19, 20, 21, 22, 23, 25, 26, 30, 114, 700, 701, 1000, 1007, 1009, 1016, 1042,
    1043, 1082, 1083, 1114, 1184, 1186, 1231, 1266, 1700, 2205, 2950, 3802);
SELECT pg_catalog.pg_total_relation_size(oid) > 0 AS used, pg_relation_size(oid) AS size,
    pg_size_pretty(pg_relation_size(oid)) FROM pg_class WHERE relname = 'customers';
SELECT n, pg_size_pretty(n) FROM unnest('{0,10239,10240,-10752,10485247,10485248,9e0}'::numeric[]) n;
SELECT pg_get_viewdef('big_customers'), pg_get_viewdef('big_customers'::regclass, true) AS pretty;
SELECT word, catcode, catdesc FROM pg_catalog.pg_get_keywords();

-- DataGrip looks for changes by xmin.
SELECT c.relname FROM pg_catalog.pg_class c WHERE c.relnamespace = 'sales'::regnamespace
    AND c.relkind = 'r' AND pg_catalog.age(c.xmin) <= 2147483647 AND c.xmin::varchar::bigint > 0;
SELECT CASE WHEN pg_catalog.pg_is_in_recovery() THEN NULL
    ELSE (pg_catalog.txid_current() % 4294967296)::varchar::bigint END > 0 AS has_id,
    round(extract(epoch FROM pg_postmaster_start_time() AT TIME ZONE 'UTC')) > 0 AS has_started;
SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid();
SELECT datname, usename, state FROM pg_stat_activity WHERE pid = pg_backend_pid();
SELECT l.transactionid::varchar::bigint FROM pg_catalog.pg_locks l WHERE l.transactionid IS NULL
    AND l.locktype = 'advisory' ORDER BY pg_catalog.age(l.transactionid) DESC LIMIT 1;
SELECT d.datname, s.description, d.datistemplate, d.datallowconn, pg_catalog.pg_get_userbyid(d.datdba)
FROM pg_catalog.pg_database d LEFT JOIN pg_catalog.pg_shdescription s ON d.oid = s.objoid
WHERE d.datname = current_database();
SELECT spcname, pg_catalog.pg_tablespace_location(oid) FROM pg_tablespace WHERE oid = 1663;
SELECT name, utc_offset, is_dst FROM pg_catalog.pg_timezone_names WHERE name IN ('Asia/Tokyo', 'UTC')
UNION DISTINCT SELECT abbrev, utc_offset, is_dst FROM pg_timezone_abbrevs WHERE abbrev IN ('CET', 'PST');
SELECT e.extname FROM pg_catalog.pg_extension e JOIN pg_namespace n ON e.extnamespace = n.oid
WHERE n.nspname = 'public';
SELECT DISTINCT p.proname, p.prokind, a.aggkind FROM pg_proc p LEFT JOIN pg_aggregate a ON a.aggfnoid = p.oid
WHERE p.proname IN ('sum', 'percentile_cont', 'lower', 'row_number');
SELECT i.indexrelid::regclass, k.position, k.number, i.indoption[k.position - 1] AS options
FROM pg_catalog.pg_index i CROSS JOIN unnest(i.indkey) WITH ORDINALITY k(number, position)
WHERE i.indrelid = $ORDERS;

-- Metabase asks for privileges, and builds a regclass for every row.
SELECT t.schemaname, t.objectname,
    pg_catalog.has_any_column_privilege(current_user, '"' || t.schemaname || '"."' || t.objectname || '"',
        'select') AS any_column,
    pg_catalog.has_table_privilege(current_user, '"' || t.schemaname || '"."' || t.objectname || '"',
        'insert, select') AS whole
FROM (SELECT schemaname, tablename AS objectname FROM pg_catalog.pg_tables
    UNION SELECT schemaname, viewname FROM pg_catalog.pg_views
    UNION SELECT schemaname, matviewname FROM pg_catalog.pg_matviews) t
WHERE t.schemaname !~ '^pg_' AND t.schemaname <> 'information_schema'
    AND pg_catalog.has_schema_privilege(current_user, t.schemaname, 'usage');
SELECT n.nspname, c.relname, d.description, s.relname IS NOT NULL AS counted,
    CASE c.relkind WHEN 'r' THEN 'TABLE' WHEN 'v' THEN 'VIEW' END AS type
FROM pg_catalog.pg_class c INNER JOIN pg_catalog.pg_namespace n ON c.relnamespace = n.oid
LEFT JOIN pg_catalog.pg_description d
    ON c.oid = d.objoid AND d.objsubid = 0 AND d.classoid = 'pg_class'::regclass
LEFT JOIN pg_stat_user_tables s ON n.nspname = s.schemaname AND c.relname = s.relname
WHERE n.nspname !~ '^pg_' AND n.nspname <> 'information_schema' AND c.relkind IN ('r', 'p', 'v', 'f', 'm')
ORDER BY type, 1, 2;
SELECT c.column_name, c.udt_schema, c.udt_name, c.ordinal_position - 1 AS position, c.table_name,
    pk.column_name IS NOT NULL AS is_key,
    col_description(CAST(CAST(format('%I.%I', CAST(c.table_schema AS text), CAST(c.table_name AS text))
        AS regclass) AS oid), c.ordinal_position) AS comment,
    column_default LIKE '%nextval(%' OR is_identity <> 'NO' AS counts, is_generated
FROM information_schema.columns c LEFT JOIN (
    SELECT tc.table_schema, tc.table_name, kc.column_name FROM information_schema.table_constraints tc
    JOIN information_schema.key_column_usage kc USING (constraint_name, table_schema, table_name)
    WHERE tc.constraint_type = 'PRIMARY KEY') pk
    ON c.table_schema = pk.table_schema AND c.table_name = pk.table_name AND c.column_name = pk.column_name
WHERE c.table_schema !~ '^information_schema|catalog_history|pg_';
SELECT f.relname, fa.attname, pn.nspname, p.relname AS target, pa.attname AS target_column
FROM pg_constraint c JOIN pg_class f ON c.conrelid = f.oid JOIN pg_namespace fn ON c.connamespace = fn.oid
JOIN pg_attribute fa ON c.conrelid = fa.attrelid JOIN pg_class p ON c.confrelid = p.oid
JOIN pg_namespace pn ON p.relnamespace = pn.oid JOIN pg_attribute pa ON c.confrelid = pa.attrelid
WHERE fn.nspname !~ '^information_schema|pg_' AND c.contype = 'f'::char
    AND fa.attnum = ANY (c.conkey) AND pa.attnum = ANY (c.confkey);

-- Grafana follows the search path by hand.
SELECT CASE WHEN quote_ident(table_schema) IN (
        SELECT CASE WHEN trim(s[i]) = '"$user"' THEN user ELSE trim(s[i]) END
        FROM generate_series(array_lower(string_to_array(current_setting('search_path'), ','), 1),
            array_upper(string_to_array(current_setting('search_path'), ','), 1)) AS i,
            string_to_array(current_setting('search_path'), ',') s)
    THEN quote_ident(table_name) ELSE quote_ident(table_schema) || '.' || quote_ident(table_name) END AS name
FROM information_schema.tables WHERE quote_ident(table_schema) NOT IN ('information_schema', 'pg_catalog');
SELECT quote_ident(column_name) AS "column", data_type FROM information_schema.columns
WHERE CASE WHEN array_length(parse_ident('sales.orders'), 1) = 2
    THEN quote_ident(table_schema) = (parse_ident('sales.orders'))[1]
        AND quote_ident(table_name) = (parse_ident('sales.orders'))[2]
    ELSE quote_ident(table_name) = 'sales.orders' END;
SELECT current_setting('server_version_num')::int / 10000 AS version;

-- Superset reflects through SQLAlchemy, which asks for an identity's sequence in a subquery.
SELECT a.attname, pg_catalog.format_type(a.atttypid, a.atttypmod),
    (SELECT json_build_object('always', a.attidentity = 'a', 'start', s.seqstart)::text
     FROM pg_catalog.pg_sequence s WHERE a.attidentity <> ''
        AND s.seqrelid = pg_catalog.pg_get_serial_sequence(a.attrelid::regclass::text, a.attname)::regclass::oid)
FROM pg_catalog.pg_attribute a WHERE a.attrelid = 'sales.lines'::regclass AND a.attnum > 0 ORDER BY a.attnum;

-- Tableau sends what its driver does, which expands an index's keys.
SELECT r.relname, a.attname, r.n FROM pg_attribute a JOIN (
    SELECT c.relname, i.indrelid, (information_schema._pg_expandarray(i.indkey)).n,
        information_schema._pg_expandarray(i.indkey) AS keys
    FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid WHERE i.indisprimary AND i.indrelid = $ORDERS) r
ON a.attrelid = r.indrelid AND a.attnum = (r.keys).x ORDER BY r.n;
SELECT n.nspname, c.relname FROM pg_catalog.pg_namespace n, pg_catalog.pg_class c
WHERE c.relnamespace = n.oid AND n.nspname LIKE 'public' AND c.relname LIKE 'customers\_2';
SELECT name, setting FROM pg_catalog.pg_settings WHERE name IN ('lc_collate', 'max_index_keys', 'DateStyle');

-- Power BI loads the types through Npgsql, and then reads information_schema.
SELECT ns.nspname, t.oid, t.typname, t.typtype, t.typnotnull, t.element FROM (
    SELECT y.oid, y.typnamespace, y.typname, y.typnotnull,
        CASE WHEN p.proname = 'array_recv' THEN 'a' ELSE y.typtype END AS typtype,
        CASE WHEN p.proname = 'array_recv' THEN y.typelem WHEN y.typtype = 'r' THEN rngsubtype END AS element
    FROM pg_type y LEFT JOIN pg_class c ON c.oid = y.typrelid LEFT JOIN pg_proc p ON p.oid = y.typreceive
    LEFT JOIN pg_range ON pg_range.rngtypid = y.oid) t
JOIN pg_namespace ns ON ns.oid = t.typnamespace
WHERE t.typname IN ('text', '_text', 'int4', '_int4', 'numeric', 'void', 'record', '_record') ORDER BY t.oid;
SELECT t.oid, enumlabel FROM pg_enum JOIN pg_type t ON t.oid = enumtypid ORDER BY t.oid, enumsortorder;
SELECT character_set_name FROM INFORMATION_SCHEMA.character_sets;
SELECT catalog_name, schema_name FROM information_schema.schemata WHERE schema_name IN $USER_SCHEMAS;
SELECT TABLE_CATALOG, TABLE_SCHEMA, TABLE_NAME, TABLE_TYPE FROM INFORMATION_SCHEMA.tables
WHERE TABLE_SCHEMA NOT IN ('information_schema', 'pg_catalog') ORDER BY TABLE_SCHEMA, TABLE_NAME;
SELECT table_name, column_name, ordinal_position, column_default, is_nullable, data_type,
    character_maximum_length, character_octet_length, numeric_precision, numeric_precision_radix,
    numeric_scale, datetime_precision, udt_catalog, udt_name, dtd_identifier, is_identity,
    identity_generation, is_generated, generation_expression
FROM information_schema.columns WHERE table_schema IN $USER_SCHEMAS;
SELECT * FROM information_schema.table_constraints
WHERE table_schema IN $USER_SCHEMAS AND constraint_name NOT LIKE '%not_null';
SELECT * FROM information_schema.key_column_usage WHERE table_schema IN $USER_SCHEMAS;
SELECT * FROM information_schema.constraint_column_usage WHERE constraint_schema IN $USER_SCHEMAS;
SELECT * FROM information_schema.referential_constraints;
SELECT table_name, view_definition FROM information_schema.views WHERE table_schema = 'public';

-- psql completes names.
SELECT c.relname, NULL::pg_catalog.text FROM pg_catalog.pg_class c WHERE c.relkind IN ('r', 'v', 'm', 'f', 'p')
    AND c.relname LIKE 'cust%' AND pg_catalog.pg_table_is_visible(c.oid)
    AND c.relnamespace <> (SELECT oid FROM pg_catalog.pg_namespace WHERE nspname = 'pg_catalog')
UNION ALL SELECT NULL::pg_catalog.text, n.nspname FROM pg_catalog.pg_namespace n
WHERE n.nspname LIKE 's%' AND n.nspname NOT LIKE E'pg\\_%' LIMIT 1000;
SELECT a.attname FROM pg_catalog.pg_attribute a, pg_catalog.pg_class c, pg_catalog.pg_namespace n
WHERE c.oid = a.attrelid AND a.attnum > 0 AND NOT a.attisdropped AND a.attname LIKE '%'
    AND c.relname = 'lines' AND c.relnamespace = n.oid AND n.nspname = 'sales' LIMIT 1000;
SELECT pg_catalog.lower(name) FROM pg_catalog.pg_settings
WHERE context IN ('user', 'superuser') AND pg_catalog.lower(name) LIKE pg_catalog.lower('search%');

-- What people type.
SELECT * FROM pg_indexes WHERE schemaname IN $USER_SCHEMAS;
SELECT * FROM pg_tables WHERE schemaname IN $USER_SCHEMAS;
SELECT relname, relkind FROM pg_class WHERE relname IN ('orders', 'orders_pkey', 'nothing');
SELECT attname, atttypid::regtype FROM pg_attribute WHERE attrelid = 'sales.orders_pkey'::regclass;
SELECT conname, pg_get_constraintdef(oid), pg_get_constraintdef(oid, true) FROM pg_constraint
WHERE connamespace IN (SELECT oid FROM pg_namespace WHERE nspname IN $USER_SCHEMAS);
SELECT 'CUSTOMERS'::regclass, ' sales . "orders" '::regclass, '"Odd Schema"."Größe"'::regclass,
    'pg_class'::regclass::oid, 1259::regclass, 0::regclass, 4000000000::regclass, 'ferryql'::regrole,
    11::regnamespace, 'pg_catalog.array_in'::regproc, 'int4'::regtype, '{customers}'::regclass[];
SELECT to_regclass('nothing'), to_regclass('sales.orders'), to_regnamespace('nothing'), to_regtype('bigint'),
    obj_description('customers'::regclass), obj_description(1, 'pg_class'), col_description($ORDERS, 99);
SELECT format_type(1700, 655366), format_type(1043, 14), format_type(1015, 14), format_type(1042, -1),
    format_type(1042, NULL), format_type(1184, 3), format_type(0, 0), format_type(9, 0), format_type(NULL, 1);
SELECT pg_table_is_visible($ORDERS), pg_table_is_visible('customers'::regclass), pg_table_is_visible(1),
    pg_table_is_visible(123456789), pg_type_is_visible(23), pg_get_indexdef(1), pg_get_userbyid(1);
SELECT has_table_privilege($ORDERS, 'SELECT'), has_table_privilege(1, 'SELECT'),
    has_column_privilege('customers', 'email', 'select'), has_column_privilege($ORDERS, 9::int2, 'select'),
    has_database_privilege(current_database(), 'connect'), pg_has_role('ferryql', 'usage');
SELECT pg_get_function_arguments(oid), pg_get_function_result(oid) FROM pg_proc WHERE proname = 'lpad';
SELECT 'nothing'::regclass;
SELECT 'a b'::regclass;
SELECT 'nothing'::regnamespace;
SELECT 'nothing'::regrole;
SELECT 'sum'::regproc;
SELECT has_table_privilege('customers', 'fly');
SELECT has_table_privilege('nothing', 'select');
SELECT has_column_privilege('customers', 'nothing', 'select');
SELECT pg_size_bytes('1.5 GB'), pg_size_bytes(' -12 '), pg_size_bytes('3kb'), pg_char_to_encoding('UTF8');
SELECT pg_size_bytes('1 furlong');
