-- Tests of truth and of NULL.
SELECT b IS TRUE, b IS NOT TRUE, b IS FALSE, b IS NOT FALSE, b IS UNKNOWN, b IS NOT UNKNOWN, NOT NOT b
FROM (VALUES (true), (false), (NULL)) v (b);
SELECT NULL IS NULL, 'a' IS NOT NULL, ROW(1, NULL) IS NULL, ROW(1, NULL) IS NOT NULL, ROW(NULL) IS NULL;
SELECT n IS DISTINCT FROM 10, n IS NOT DISTINCT FROM NULL, NULL IS DISTINCT FROM NULL FROM each.items;
SELECT 1 WHERE 1;
SELECT NOT 1;
SELECT 1 IS TRUE;
SELECT 't' AND NULL;

-- Conditions.
SELECT CASE grp WHEN 1 THEN 'one' WHEN 2.0 THEN name END, CASE WHEN n > 0 THEN n ELSE price END,
	coalesce(grp, price, 0), coalesce(NULL), nullif(grp, 1.0), nullif(name, 'apple'),
	nullif(grp, 2::int8), nullif(1.5::real, 1), nullif(day, at), least(grp, ratio, '2')
FROM each.items;
SELECT CASE WHEN true THEN 1 ELSE now() END;
SELECT CASE WHEN 1 THEN 1 END;
SELECT coalesce(1, 'a');
SELECT greatest('{}'::json, '{}');
-- like: SELECT CASE WHEN n > 0 THEN 'a' END AS a, CASE WHEN n > 0 THEN 1 ELSE 2.5 END AS b FROM items
SELECT if(n > 0, 'a') AS a, if(n > 0, 1, 2.5) AS b FROM each.items;
-- like: VALUES (1, NULL::int, NULL::int, 1::float8)
SELECT try_cast('1' AS int) AS column1, TRY_CAST ('x' AS int) AS column2, try(1 / 0) AS column3,
	CAST(1 AS double) AS column4;
-- like: SELECT 1 AS a
SELECT * FROM (SELECT 1 AS a);

-- BETWEEN and IN.
SELECT n BETWEEN 0 AND 10, n NOT BETWEEN grp AND 10, n BETWEEN SYMMETRIC 10 AND grp,
	n NOT BETWEEN SYMMETRIC 10 AND grp, day BETWEEN '2000-01-01' AND at
FROM each.items;
SELECT grp IN (1, 2.5, '3'), grp NOT IN (1, NULL), grp IN (id, 2, 3), name IN ('apple', note),
	1 IN (grp, id), '1' IN (1, 2), NULL IN (1, 2), day IN ('2024-02-29', timestamp '2000-01-01')
FROM each.items;
SELECT 1 IN (1, now());
SELECT 1 IN (1, 'a');

-- ANY and ALL over arrays.
SELECT grp = ANY ('{1,2}'), grp <> ALL (ARRAY[1, NULL]), grp > ANY (ARRAY[id, 2]), grp = ANY ('{}'),
	grp < ALL ('{}'), grp = ANY (NULL), price = ANY (ARRAY[id, 100]), grp = ANY (ARRAY[1.0, price]),
	grp <= ALL ('{{3,4},{5,6}}'), grp = ANY (ARRAY[[1], [3]]), name = ANY (ARRAY[note, 'apple']),
	name LIKE ANY (ARRAY['a%', 'Z%']), name NOT LIKE ALL ('{a%,Z%}'), 'red' ~ ANY (ARRAY[note, name]),
	name ILIKE ALL (string_to_array(note, ' '))
FROM each.items WHERE id <> 9;
SELECT 1 = ANY (1);
SELECT 1 + ANY (ARRAY[1]);

-- Rows.
SELECT (grp, n) = (1, '10'), (grp, n) <> (1, 10), (grp, n, id) < (2, 10, 5), (grp, n) >= (2, 10),
	(grp, n) IS DISTINCT FROM (NULL, 7), (grp, n) IN ((1, 10), (2, NULL)),
	(grp, n) NOT IN ((1, 10), (2, 0)), (grp, id) BETWEEN (1, 2) AND (2, 4)
FROM each.items;
SELECT (1, 2) = (1, 2, 3);
SELECT ROW() = ROW();
SELECT a = b, a < b FROM (SELECT ROW(1, NULL::int) AS a, ROW(1, NULL::int) AS b) t;

-- Arrays and subscripts.
SELECT ARRAY[1, 2.5], ARRAY[[1], [2]], ARRAY[]::int[], ARRAY['1', 2]::text[], ARRAY[NULL], ARRAY['a'];
SELECT a[1], a[2:], a[:1], a[1:2][1], a[1.6], a[NULL] FROM (SELECT ARRAY[4, 5, 6] AS a) t;
SELECT ('{"a": [1, 2]}'::jsonb)['a'][1];
SELECT ARRAY[];
SELECT ARRAY[1, now()];
SELECT (1)[1];
SELECT (ARRAY[1])[now()];

-- Calls.
SELECT pg_catalog.lower('A'), 'a' OPERATOR(pg_catalog.~) 'a', 1 OPERATOR(pg_catalog.=) 1,
	make_interval(days => 3), make_interval(1, secs => 2.5), make_date(day => 1, year => 2000, month => 2),
	concat_ws(',', VARIADIC ARRAY[1, 2]), 'a%' LIKE 'a!%' ESCAPE '!', 'ab' SIMILAR TO 'a_';
SELECT make_interval(day => 3);
SELECT make_interval(days => 3, 1);
SELECT lower(DISTINCT 'a');
SELECT lower('a') OVER ();
SELECT nothing(1);

-- Collations.
SELECT name FROM each.items ORDER BY name COLLATE "en-US-x-icu";
SELECT name COLLATE "sv-x-icu" AS s FROM items ORDER BY s DESC;
SELECT s FROM (SELECT name COLLATE "en-US-x-icu" AS s FROM items) t ORDER BY s || '';
SELECT s FROM (SELECT name COLLATE "en-US-x-icu" AS s FROM items) t ORDER BY s COLLATE "C";
SELECT name < 'b' COLLATE "en-US-x-icu", name = 'apple' COLLATE pg_catalog.default,
	greatest(name COLLATE "en-US-x-icu", 'b'), rank() OVER (ORDER BY name COLLATE "en-US-x-icu")
FROM each.items;
SELECT min(name COLLATE "en-US-x-icu"), max(note COLLATE "en-US-x-icu"),
	string_agg(name, ',' ORDER BY name COLLATE "en-US-x-icu")
FROM each.items;
SELECT 'a' COLLATE "en-US-x-icu" < 'b' COLLATE "sv-x-icu";
SELECT 1 COLLATE "C";
SELECT 'a' COLLATE nothing;
SELECT name FROM items i ORDER BY (SELECT i.name COLLATE "en-US-x-icu");
SELECT mode() WITHIN GROUP (ORDER BY name COLLATE "en-US-x-icu"),
	percentile_disc(0.4) WITHIN GROUP (ORDER BY name COLLATE "sv-x-icu" DESC),
	rank('b') WITHIN GROUP (ORDER BY name COLLATE "de-x-icu") FROM items;
-- refused
SELECT percentile_disc(ARRAY[0.5]) WITHIN GROUP (ORDER BY name COLLATE "en-US-x-icu") FROM items;
SELECT upper('straße ΐ' COLLATE "de-x-icu"), lower(name COLLATE "tr-x-icu") FROM items;

-- An array that is not written out can be VARIADIC.
SELECT concat(VARIADIC a), concat_ws('-', VARIADIC a), json_extract_path('{"a": [7]}', VARIADIC a),
	jsonb_extract_path_text('{"a": [7]}', VARIADIC a)
FROM (VALUES (ARRAY['a', '0']), ('{a,NULL}'), ('{}'), (NULL)) t(a);

-- Bits on their way to an integer, and what is left out.
SELECT ('x' || md5(name))::bit(32)::int, ('x' || lpad(to_hex(n), 16, '0'))::bit(64)::bigint,
	'xF'::bit(3)::int, '101'::bit(8)::int FROM items;
SELECT 'x1g'::text::bit(4)::int;
SELECT 'x1'::text::bit(33)::int;
-- refused
SELECT 5::bit(8)::int;
-- refused
SELECT daterange(day, day + 1) FROM items;
-- refused
SELECT '10.0.0.1'::inet;

-- An operand that is written once is computed once.
SELECT count(CASE floor(random() * 3) WHEN 0 THEN 'a' WHEN 1 THEN 'b' WHEN 2 THEN 'c' END),
	max(nullif(floor(random() * 2), 1))
FROM each.events;
SELECT count(*) FROM events WHERE CASE random() < 0.5 WHEN true THEN true WHEN false THEN true END;
VALUES (CASE random() < 0.5 WHEN true THEN 1 WHEN false THEN 1 END);

-- A type's name, as SQL spells it.
SELECT name::regtype FROM unnest(ARRAY['int', 'INT[]', 'decimal(5, 2)', 'pg_catalog.Text', 'char(3)',
	'"char"', ' timestamp(3) with  time zone ', '_int8', 'double precision[]', 'float']) name;

-- The greatest text keeps its collation.
SELECT id FROM items ORDER BY greatest(name COLLATE "de-x-icu", 'A'), id;

-- like: SELECT n, CASE WHEN n % 3 > 0 AND n < 10 AND n <> 4 THEN (n || '.26')::numeric(2, 1) END AS v FROM generate_series(1, 12) n
SELECT n, try_cast(nullif(n, 4) || CASE WHEN n % 3 = 0 THEN 'x' ELSE '.26' END AS numeric(2, 1)) AS v
FROM generate_series(1, 12) n;
