-- Joins that rules rewrite only when there are many rows: on an OR, and under EXISTS, IN, ANY, ALL.
CREATE TABLE mysql.test.callers AS
	SELECT i AS id, nullif(i % 700, 3) AS home, nullif(i * 7 % 900, 7) AS work
	FROM generate_series(1, 1200) i;
CREATE TABLE sqlite.main.lines AS
	SELECT i AS id, nullif(i * 3 % 800 + 300, 303) AS home, nullif(i * 7 % 600, 14) AS work
	FROM generate_series(1, 1000) i;
CREATE TABLE pg.public.rings AS
	SELECT i AS id, nullif(i % 40, 0) AS line, CASE WHEN i % 40 <> 5 THEN nullif(i % 997, 9) END AS n,
		'r' || i % 91 AS tone
	FROM generate_series(1, 20000) i;

SELECT count(*), sum(c.id * l.id) FROM mysql.test.callers c
JOIN sqlite.main.lines l ON c.home = l.home OR c.work = l.work;
SELECT count(*), sum(c.id * l.id) FROM mysql.test.callers c
JOIN sqlite.main.lines l ON c.home IN (l.home, l.work, l.id) AND c.id > l.id;
SELECT count(*), count(l.id), sum(c.id) FROM mysql.test.callers c
LEFT JOIN sqlite.main.lines l ON (c.home = l.home AND c.id < l.id) OR c.work = l.work WHERE c.id > 2;
SELECT count(*), sum(id) FROM mysql.test.callers c
WHERE EXISTS (SELECT FROM sqlite.main.lines l WHERE c.home = l.home OR c.work = l.work);
SELECT count(*), sum(id) FROM mysql.test.callers c
WHERE NOT EXISTS (SELECT FROM sqlite.main.lines l WHERE c.home = l.home OR c.work = l.work);
SELECT EXISTS (SELECT FROM sqlite.main.lines l WHERE c.home = l.home OR c.work = l.work), sum(id)
FROM mysql.test.callers c GROUP BY 1;
SELECT count(*), count(l.id) FROM mysql.test.callers c
LEFT JOIN sqlite.main.lines l ON c.home = l.home OR (l.home IS NULL AND c.home IS NULL);

SELECT work > ALL (SELECT n FROM rings WHERE id % 997 < 500), count(*) FROM mysql.test.callers GROUP BY 1;
SELECT work > ALL (SELECT n FROM rings WHERE n < 500), count(*) FROM mysql.test.callers GROUP BY 1;
SELECT work <= ALL (SELECT n FROM rings WHERE id + n < 0), count(*) FROM mysql.test.callers GROUP BY 1;
SELECT work >= ANY (SELECT n + 400 FROM rings WHERE line = c.home), count(*) FROM mysql.test.callers c GROUP BY 1;
SELECT count(*) FROM mysql.test.callers WHERE 'r' || work > ANY (SELECT tone FROM rings WHERE n > 3);
SELECT count(*) FROM mysql.test.callers c WHERE NOT EXISTS (SELECT FROM rings WHERE n > c.work + 500);
SELECT count(*) FROM mysql.test.callers c WHERE EXISTS (SELECT FROM rings WHERE n > c.work AND id < c.id);
SELECT home IN (SELECT line FROM rings), home NOT IN (SELECT line FROM rings WHERE line > 9), count(*)
FROM mysql.test.callers GROUP BY 1, 2;
SELECT (home, work) IN (SELECT line, line * 7 FROM rings), count(*) FROM mysql.test.callers GROUP BY 1;
SELECT id, EXISTS (SELECT FROM rings WHERE line = c.home AND n < c.work) FROM mysql.test.callers c WHERE id < 50;

-- A left join may go only if it cannot multiply rows.
SELECT count(*) FROM mysql.test.callers LEFT JOIN (SELECT DISTINCT line FROM rings) r ON line = home;
SELECT count(*) FROM mysql.test.callers LEFT JOIN (SELECT DISTINCT line, tone FROM rings) r ON line = home;
SELECT count(*) FROM mysql.test.callers LEFT JOIN (SELECT DISTINCT line FROM rings) r ON line / 2 = home;
SELECT count(*) FROM mysql.test.callers
LEFT JOIN (SELECT line, tone FROM rings GROUP BY line, ROLLUP (tone)) r ON line = home AND tone = 'r1';

SELECT * FROM (SELECT line, tone, count(*) FROM rings GROUP BY line, ROLLUP (tone)) r WHERE line = 2 AND tone IS NULL;
SELECT count(*), (array_agg(id))[1] FROM (SELECT * FROM rings ORDER BY tone DESC, id) r;
SELECT max(id) FROM (SELECT * FROM rings ORDER BY tone DESC, id LIMIT 3) r;
SELECT c.home, count(*), sum(n) FROM mysql.test.callers c JOIN rings ON tone ~ '1$' AND line = c.home GROUP BY 1;
SELECT count(*), sum(r.n), count(c.id) FROM mysql.test.callers c
RIGHT JOIN (SELECT line, n FROM rings WHERE random() < 2) r ON r.line = c.home % 40;
SELECT c.work % 3, count(*), avg(r.n) FROM mysql.test.callers c
LEFT JOIN (SELECT i % 7 AS line, i AS n FROM generate_series(1, 20000) i) r ON r.line = c.home % 40 GROUP BY 1;
SELECT c.work % 3, avg(r.n), min(r.n) FROM mysql.test.callers c
LEFT JOIN (SELECT i % 7 AS line, i AS n FROM generate_series(1, 20000) i) r ON r.line = c.home % 40 GROUP BY 1;
