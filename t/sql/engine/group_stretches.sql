-- Integer keys that lie close only in stretches, and that then scatter or fill the gaps.
SELECT count(*), sum(k), sum(n * n), sum(k % 7 * s) FROM (
	SELECT k, count(*) AS n, sum(i) AS s
	FROM (SELECT i, nullif(i / 3 + i / 1000 % 5 * 400000, 7) AS k FROM generate_series(1, 60000) i) r GROUP BY k) g;
SELECT count(*), sum(k), sum(n * n) FROM (
	SELECT k, count(*) AS n
	FROM (SELECT CASE WHEN i BETWEEN 20000 AND 40000 THEN i * 7919 % 1000003 ELSE i % 9000 - i / 3000 % 2 * 900000 END AS k
		FROM generate_series(1, 90000) i) r GROUP BY k) g;
SELECT count(*), sum(a * b), sum(n * n) FROM (
	SELECT a, b, count(*) AS n
	FROM (SELECT i / 10 + i / 4000 % 3 * 100000 AS a, i % 4 AS b FROM generate_series(1, 60000) i) r GROUP BY a, b) g;
