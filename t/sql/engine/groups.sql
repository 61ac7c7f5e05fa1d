-- Grouping by keys of every layout, with NULLs.
SELECT grp, count(*), sum(n), min(tag), avg(amount) FROM each.events GROUP BY grp;
SELECT tag, day, count(*) FROM events GROUP BY tag, day;
SELECT amount, count(*) FROM events GROUP BY amount;
SELECT count(*) FROM (VALUES (0.0::float8), ('-0'), ('NaN'), ('-NaN'), (NULL)) v(x) GROUP BY x;
SELECT x, count(*) FROM (VALUES (1.0), (1.00), (1e40), (1e40 + 0.0), ('NaN')) v(x) GROUP BY x;
SELECT x, count(*) FROM (VALUES (interval '1 day'), ('24 hours'), ('1 mon')) v(x) GROUP BY x;
SELECT ARRAY[grp, id % 2], id % 3 = 0, count(*) FROM events GROUP BY 1, 2;
SELECT DISTINCT tag::char(3) FROM events;

-- No rows.
SELECT count(*), sum(x), count(DISTINCT x), string_agg(x::text, '' ORDER BY x)
FROM generate_series(1, 0) x;
SELECT x, count(*) FROM generate_series(1, 0) x GROUP BY x;
SELECT x, count(*) FROM generate_series(1, 0) x GROUP BY GROUPING SETS ((x), (), ());

-- DISTINCT, FILTER and ORDER BY in calls.
SELECT grp, count(DISTINCT tag), sum(DISTINCT n), count(*) FROM events GROUP BY grp;
SELECT sum(100 / n) FILTER (WHERE n <> 0), count(*) FILTER (WHERE id > 99) FROM items WHERE id < 6;
SELECT grp, count(DISTINCT day) FILTER (WHERE n > 0), count(DISTINCT ARRAY[n % 3])
FROM events GROUP BY grp;
SELECT grp, string_agg(name, ',' ORDER BY day DESC NULLS LAST, id) FROM items GROUP BY grp;
SELECT grp, array_agg(DISTINCT tag), array_agg(DISTINCT n % 5 ORDER BY n % 5 DESC)
FROM events GROUP BY grp;
SELECT grp, percentile_disc(0.5) WITHIN GROUP (ORDER BY n DESC) FILTER (WHERE id > 9)
FROM events GROUP BY grp;
SELECT md5(string_agg(id::text, ',')) FROM (SELECT id FROM events ORDER BY n, id) sorted;

-- Grouping sets.
SELECT grp, tag, grouping(grp, tag), count(*), count(DISTINCT n) FROM events GROUP BY CUBE (grp, tag);
SELECT grp, day, string_agg(name, '' ORDER BY id) FROM items GROUP BY ROLLUP (grp, day);

-- Enough rows for several workers, whose groups are then merged.
SELECT count(*), sum(c * k), sum(s) FROM (SELECT x % 100003 AS k, count(*) AS c, sum(x) AS s
	FROM generate_series(1, 400000) x GROUP BY 1) g;
SELECT count(*), max(c), min(m) FROM (SELECT count(*) AS c, max('a long value ' || x) AS m
	FROM generate_series(1, 150000) x GROUP BY 'a long key, number ' || x % 50021, x % 2) g;
SELECT count(*), sum(k) FROM (SELECT DISTINCT (x::bigint * x % 100003 - 50000) * 1000000007 AS k
	FROM generate_series(1, 300000) x) g;
SELECT count(*), sum(k) FROM (SELECT DISTINCT x % 5000 * power(10::numeric, x / 50000 * 6 - 3) AS k
	FROM generate_series(1, 100000) x) g;
SELECT x % 3, count(DISTINCT x % 70001), sum(DISTINCT x / 7), count(*)
FROM generate_series(1, 300000) x GROUP BY ROLLUP (1);
SELECT x % 3, md5(string_agg(x::text, '' ORDER BY x % 1000 DESC, x))
FROM generate_series(1, 150000) x GROUP BY 1;

-- Integer keys that begin close together and then stray.
SELECT count(*), sum(k), sum(c * c) FROM (SELECT count(*) AS c,
	CASE WHEN x % 9 = 0 THEN NULL WHEN x < 30000 THEN x % 100 WHEN x < 60000 THEN 30000 - x
	WHEN x % 2 = 0 THEN 9223372036854775807 - x % 50 ELSE x % 200 END AS k
	FROM generate_series(1, 100000) x GROUP BY 2) g;

-- Sources may group the inputs of a union beneath a join.
SELECT k.label, count(*), sum(n), avg(amount), count(e.n) FROM sqlite.main.kinds k
JOIN (SELECT grp, n, amount FROM events UNION ALL SELECT grp, -n, 0 FROM mysql.test.events) e ON e.grp = k.id
GROUP BY ROLLUP (k.label);
SELECT k.label, count(*), sum(n) FROM sqlite.main.kinds k
LEFT JOIN (SELECT grp, n FROM events UNION ALL SELECT grp, 1 FROM mysql.test.events) e ON e.grp = k.weight
GROUP BY k.label;
SELECT count(*), max(n) FROM sqlite.main.kinds,
	(SELECT n FROM events WHERE id < 0 UNION ALL SELECT n FROM mysql.test.events) e;

-- Numeric keys index an array until a batch comes in another form.
SELECT count(*), sum(x * n)::numeric(60, 3), sum(s * n) FROM (SELECT x, count(*) AS n, sum(i * 0.5) AS s
	FROM generate_series(1, 9000) i, LATERAL (SELECT CASE WHEN i BETWEEN 2049 AND 4096 THEN i % 50
		ELSE nullif(i % 700 - 300, 5) * 0.10 END AS x) v GROUP BY x, i % 2) g;
SELECT count(*), sum(x * n)::numeric(60, 3), sum(s * n) FROM (SELECT x, count(*) AS n, sum(i * 0.5) AS s
	FROM generate_series(1, 9000) i, LATERAL (SELECT CASE WHEN i BETWEEN 1 AND 2048 THEN i % 50
		ELSE nullif(i % 700 - 300, 5) * 0.10 END AS x) v GROUP BY x, i % 2) g;
SELECT count(*), sum(x * n)::numeric(60, 3), sum(s * n) FROM (SELECT x, count(*) AS n, sum(i * 0.5) AS s
	FROM generate_series(1, 9000) i, LATERAL (SELECT CASE WHEN i BETWEEN 4097 AND 6144 THEN i % 900 * 0.005
		ELSE nullif(i % 700 - 300, 5) * 0.10 END AS x) v GROUP BY x, i % 2) g;
SELECT count(*), sum(x * n)::numeric(60, 3), sum(s * n) FROM (SELECT x, count(*) AS n, sum(i * 0.5) AS s
	FROM generate_series(1, 9000) i, LATERAL (SELECT CASE WHEN i BETWEEN 5000 AND 5001 THEN 1e25
		ELSE nullif(i % 700 - 300, 5) * 0.10 END AS x) v GROUP BY x, i % 2) g;
SELECT x, count(*) FROM generate_series(1, 9000) i,
	LATERAL (SELECT CASE i WHEN 3000 THEN 'NaN' ELSE i % 3 * 0.5 END AS x) v GROUP BY x;
