-- The names of result columns.
SELECT 1, 'a', NULL, true, 1.5, 3000000000, -2147483648, 99999999999999999999, 1::text, id, i.n,
	id::text, lower(name), CASE WHEN true THEN 1 END, CASE WHEN true THEN 1 ELSE id END,
	coalesce(id, 1), nullif(id, 1), greatest(1, 2), ARRAY[1], ROW(1), (SELECT 1 AS one),
	EXISTS (SELECT), ARRAY(SELECT 1), (ARRAY[id])[1], name COLLATE "C", 1::double precision,
	interval '1' day, trim(name), extract(year FROM day), (VALUES (1)), id IN (1)
FROM items i;
SELECT current_date - current_date, pg_typeof(localtime(1)), pg_typeof(current_timestamp),
	pg_typeof(current_user), pg_typeof(current_time), pg_typeof(localtimestamp);
SELECT FROM kinds;
SELECT DISTINCT * FROM (SELECT FROM kinds) k;
TABLE kinds;

-- Qualifiers, aliases and stars.
SELECT public.kinds.id, kinds.*, public.kinds.* FROM kinds;
SELECT a, label, k.* FROM each.kinds k (a);
SELECT * FROM kinds k (a, b, c, d);
SELECT kinds.id FROM kinds k;
SELECT x.id FROM kinds;
SELECT x.* FROM kinds;
SELECT lable FROM kinds;
SELECT kinds.lable FROM kinds;
SELECT id FROM kinds, items;
SELECT a FROM (SELECT 1 AS a, 2 AS a) t;
SELECT a FROM (SELECT 1 AS "A") t;
SELECT * FROM kinds, kinds;
SELECT * FROM kinds k, items k;
SELECT * FROM kinds k, (SELECT k.id) s;
SELECT a.b.c.d.e FROM kinds;
SELECT *;
SELECT * FROM nothing;
-- like: SELECT count(*) FROM kinds a JOIN kinds b USING (id)
SELECT count(*) FROM mysql.test.kinds JOIN sqlite.main.kinds
	ON mysql.test.kinds.id = main.kinds.id;

-- Whole rows.
SELECT k::text, k.* IS NULL, k IS NOT NULL, (k).label, (k.*).id, (k).*, ROW(k.*, 1), to_json(k) FROM kinds k;
SELECT i.id, k, count(k) OVER () FROM items i
	LEFT JOIN (SELECT id, NULL::int FROM kinds) k ON k.id = i.grp;
SELECT i.id, a, b FROM items i LEFT JOIN (SELECT NULL::int AS x) a ON i.id = 1
	FULL JOIN (SELECT NULL::int AS y) b ON i.id = 2 AND b.y IS NULL AND i.id = coalesce(b.y, 2);
SELECT k.id, json_agg(i ORDER BY i.id) FROM kinds k LEFT JOIN items i ON i.grp = k.id GROUP BY 1;
SELECT (ROW(1, 'a'::text)).f2, (ROW(1)).nothing;
SELECT (id).x FROM kinds;

-- What ORDER BY and GROUP BY name.
SELECT -id AS id FROM items ORDER BY id;
SELECT -id AS id FROM items ORDER BY id + 0;
SELECT id / 2 AS id, count(*) FROM items GROUP BY id;
SELECT id / 2 AS half, count(*) FROM items GROUP BY half ORDER BY 2, half DESC;
SELECT id AS a, grp AS a FROM items ORDER BY a;
SELECT id AS a, id AS a FROM items ORDER BY a;
SELECT id FROM items ORDER BY 2;
SELECT id FROM items ORDER BY 'a';
SELECT id FROM items GROUP BY 0;

-- Types.
SELECT 1::numeric(5), 1.25::numeric(5, 1), 'abc'::varchar(2), 'a'::char(3), 'ab'::char,
	'12:00:00.55'::time(1), '{1}'::int[], '{1.25}'::numeric(3, 1)[], 1::pg_catalog.int8,
	interval '1.55' second(1), interval '1-2' year TO month, 1::float(10), '{1}'::_int4;
SELECT 1::nothing;
SELECT 1::numeric(0);
SELECT 'a'::varchar(0);
SELECT 1::int4(3);
SELECT now()::int;
SELECT $1;
