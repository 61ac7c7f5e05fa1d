-- Reading, printing, comparing and casting arrays and records.
SELECT v, a, array_dims(a), array_ndims(a), cardinality(a), array_length(a, 1), array_lower(a, 1), array_upper(a, 2)
FROM (SELECT v, v::text[] AS a FROM (VALUES ('{}'), (' { a , b c ,"d e"} '), ('{NULL,null,"NULL",\NULL,""}'),
  ('{"a\"b","c\\d",e\,f,"{}",g\ }'), ('{{1,2},{3,4}}'), ('[0:1]={a,b}'), ('[-2:-1][3:3]={{a},{b}}'), ('[2]={a,b}'),
  ('{é,"a long element, to be sure"}'), (NULL)) t (v)) s;
SELECT '{1,2'::int[];
SELECT '{1,,2}'::int[];
SELECT '{1,2} x'::int[];
SELECT '{{1},2}'::int[];
SELECT '{{1},{2,3}}'::int[];
SELECT '{"a"b}'::text[];
SELECT '{a}'::int[];
SELECT '1'::int[];
SELECT '[1:3]={1,2}'::int[];
SELECT '[2:1]={1}'::int[];
SELECT '{{{{{{{1}}}}}}}'::int[];
SELECT '{1.50,NaN,-1e40,123456789012345678901234567890}'::numeric[], '{t,f}'::bool[], '{1.5,inf}'::float4[],
  '{2001-02-03 04:05}'::timestamp[], '{1 day}'::interval[], ARRAY['\x00ff'::bytea], ARRAY['{"a": [1]}'::jsonb];
SELECT '{1.55,NULL}'::numeric(3,1)[], '[0:1]={1,2}'::int[]::float8[], ARRAY[1.5, 2.5]::int[], ARRAY['abc']::varchar(2)[],
  ARRAY['1', '2']::text[]::int[], ARRAY[1, 2]::text, '1 2 3'::oidvector, ('4 5'::int2vector)[0];
SELECT '{70000}'::int[]::int2[];
SELECT ARRAY[1, NULL, 2.5], ARRAY[[1, 2], [3, 4]], ARRAY[ARRAY[]::int[], NULL], ARRAY[]::text[], ARRAY['[0:0]={1}'::int[]];
SELECT ARRAY[ARRAY[1], ARRAY[2, 3]];

SELECT a, a[1], a[0], a[NULL], a[2][1], a[2:3], a[:1], a[2:], a[5:6], a[1:2][2:2], a[1:1][1:1][1:1]
FROM (VALUES ('{1,NULL,3}'::int[]), ('[0:2]={7,8,9}'), ('{{1,2},{3,4},{5,6}}'), ('{}'), (NULL)) t (a);
SELECT a FROM (VALUES ('{1,2}'::int[]), ('{1}'), ('{1,NULL}'), ('{}'), ('[0:1]={1,2}'), ('{{1,2}}'), ('{-1,9}'), (NULL)) t (a)
ORDER BY a;
SELECT count(DISTINCT a) FROM (VALUES (ARRAY[1.0]), (ARRAY[1.00]), (ARRAY[2.0])) t (a);
SELECT x, a, x = ANY (a), x <> ALL (a), x < ANY (a), x >= ALL (a), x = ALL (a), x = ANY ('{2,NULL}'), x <> ALL ('{3,2}'), x = ANY ('{}')
FROM (VALUES (1), (2), (NULL)) s (x), (VALUES ('{1,1}'::int[]), ('{2,NULL}'), ('{}'), (NULL)) t (a);

SELECT ROW(1, 'a b', NULL, '', 'q"\', ROW(1.50, ARRAY['x y'])), ROW(), ARRAY[ROW(1, 'a'), ROW(2, 'b,c')];
SELECT t, (t).b FROM (VALUES (2, 'b'), (1, NULL), (1, 'a')) t (a, b) ORDER BY t;
SELECT '(1,2)'::record;
SELECT '{{},{}}'::int[];
SELECT v::numeric(3, 1)[], v::varchar(2)[] FROM (VALUES ('{1.55,NULL}')) t (v);

-- Equality goes by bounds and NULLs too, and casts among integers by range.
WITH lists AS (SELECT unnest(ARRAY['{}', '{1}', '{1,NULL}', '{NULL,1}', '[0:0]={1}', '{{1}}', '{32767,-32768}']) AS list)
SELECT a.list, b.list, a.list::int8[]::int2[] = b.list::int2[], a.list::text[] <> b.list::text[] FROM lists a, lists b;
SELECT ARRAY[g, NULL, 32767 + g]::int2[] FROM generate_series(0, 1) g;
SELECT ARRAY[-2147483648 - g]::int4[] FROM generate_series(0::int8, 1) g;
