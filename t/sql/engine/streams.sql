-- LIMIT and OFFSET, across batches.
SELECT id FROM each.events ORDER BY id LIMIT 3 OFFSET 2047;
SELECT id FROM events ORDER BY id OFFSET 4998;
SELECT id FROM events ORDER BY id LIMIT NULL OFFSET 4999;
SELECT id FROM events LIMIT 0;
SELECT id FROM events LIMIT -1;
SELECT id FROM events OFFSET -1;
SELECT id FROM items ORDER BY id LIMIT 9223372036854775807 OFFSET 9223372036854775807;
SELECT count(*) FROM (SELECT FROM events a, mysql.test.events b LIMIT 5000) s;
SELECT count(*) FROM (SELECT FROM events ORDER BY grp FETCH FIRST 1500 ROWS WITH TIES) s;
SELECT count(*) FROM (SELECT FROM events ORDER BY id > 4500 OFFSET 9 FETCH FIRST ROW WITH TIES) s;

-- The rows that satisfy a limit still go through all that is above it.
SELECT count(*) FROM (SELECT x FROM generate_series(1, 9000) x LIMIT 2) a, generate_series(1, x * 5000);

-- A limit ends an input that would not end by itself.
SELECT generate_series(1, 1000000000) LIMIT 5;
SELECT x FROM (SELECT 1 UNION ALL SELECT generate_series(2, 1000000000)) s(x) LIMIT 3;
WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t) SELECT n FROM t LIMIT 5;
WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t)
(SELECT n FROM t LIMIT 2) UNION ALL (SELECT -n FROM t LIMIT 3);

-- Unions keep the order of their inputs where it shows.
SELECT array_agg(x) FROM (SELECT 3 UNION ALL SELECT count(*) FROM events UNION ALL SELECT 1) s(x);
SELECT count(*), sum(id) FROM (SELECT id FROM events UNION ALL SELECT id FROM mysql.test.events
	UNION ALL SELECT id FROM sqlite.main.events UNION ALL SELECT id FROM mysql.test.items) s;

-- A shared plan may be read by both sides of a join, or by none.
WITH s AS MATERIALIZED (SELECT id, n, tag FROM mysql.test.events)
SELECT count(*), max(a.tag || b.tag) FROM s a JOIN s b ON a.id = b.n;
WITH s AS MATERIALIZED (SELECT id FROM mysql.test.events)
SELECT a.id FROM s a, s b, kinds k WHERE a.id = b.id AND k.id = a.id AND k.weight = 77;
WITH s AS (SELECT random() AS r) SELECT a.r = b.r FROM s a, s b;

-- Set-returning functions.
SELECT id, generate_series(1, grp), unnest(ARRAY[name, note]) FROM items;
SELECT i.id, g.* FROM items i, generate_series(i.id, i.grp * 3) WITH ORDINALITY g;
SELECT count(*), sum(x * o) FROM generate_series(5, 9000) WITH ORDINALITY g(x, o);
SELECT count(*), count(a), sum(b) FROM (SELECT generate_series(1, 2048) a, generate_series(1, 4096) b) s;
SELECT count(*), sum(x) FROM events, generate_series(1, grp) x;

-- Recursion.
WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t WHERE n < 5000) SELECT sum(n) FROM t;
WITH RECURSIVE t(n) AS (VALUES (1), (1), (NULL) UNION SELECT n * 2 % 11 FROM t) SELECT n FROM t;
WITH RECURSIVE t(n) AS (SELECT 1 WHERE false UNION ALL SELECT n + 1 FROM t) SELECT n FROM t;
WITH RECURSIVE tree(id, path) AS (SELECT id, id::text FROM items WHERE id = 1
	UNION ALL SELECT e.id, path || '/' || e.id FROM tree JOIN mysql.test.events e ON e.id / 2 = tree.id)
SELECT count(*), max(path) FROM tree;
WITH RECURSIVE t(n) AS (SELECT 1 UNION SELECT k.id + 1 FROM t LEFT JOIN mysql.test.kinds k ON k.id = n
	WHERE n NOT IN (SELECT grp FROM sqlite.main.items WHERE grp > 3))
SELECT n FROM t;
WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL (WITH u AS MATERIALIZED (SELECT n FROM t)
	SELECT a.n + b.n FROM u a, u b WHERE a.n < 100))
SELECT n FROM t;
WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n + m FROM t,
	(WITH RECURSIVE u(m) AS (SELECT 1 UNION ALL SELECT m + 1 FROM u WHERE m < 2) TABLE u) v WHERE n < 5)
SELECT n FROM t;
WITH RECURSIVE t(n) AS (SELECT 3 UNION ALL SELECT n - 1 + 0 / n FROM t) SELECT count(*) FROM t;
