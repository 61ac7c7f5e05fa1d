-- A join sorts the right rows of each key, or all, by what a condition compares for order.
CREATE TABLE pg.public.points (id int, n bigint, amount numeric, ratio float8, word text, span interval);
INSERT INTO pg.public.points
SELECT i, nullif(i * 7919 % 1009, 3), nullif(i * 31 % 997, 5) * 0.1,
	CASE WHEN i % 101 = 0 THEN 'NaN' WHEN i % 7 > 0 THEN i % 211 / 4.0::float8 END,
	'a rather long word ' || nullif(i % 313, 9), i % 97 * interval '11 hours'
FROM generate_series(1, 2500) i;
CREATE TABLE mysql.test.ranges (id int, low int, high int);
INSERT INTO mysql.test.ranges
SELECT i, nullif(i * 37 % 1100, 74), nullif(i * 37 % 1100 + i % 23 - 3 + (i = 50)::int * 400, 111)
FROM generate_series(1, 120) i;

SELECT p.id, r.id FROM points p JOIN mysql.test.ranges r ON p.n BETWEEN r.low AND r.high;
SELECT p.id, r.id FROM points p LEFT JOIN mysql.test.ranges r ON p.n > r.low AND r.high > p.n;
SELECT p.id, r.id FROM points p FULL JOIN mysql.test.ranges r ON r.low <= p.n AND p.n < r.high AND p.id = r.id;
SELECT p.id, r.id FROM mysql.test.ranges r LEFT JOIN points p ON p.n BETWEEN r.low AND r.high AND p.id % 3 > 0;
SELECT p.id, r.id FROM points p JOIN mysql.test.ranges r ON r.low BETWEEN p.n - 2 AND p.n + 2;
SELECT p.id, r.id FROM points p JOIN mysql.test.ranges r ON r.low <= p.n + 3 AND r.high >= p.n;

-- With keys.
SELECT p.id, r.id FROM points p LEFT JOIN mysql.test.ranges r ON p.id % 4 = nullif(r.id % 3, 1) AND p.n BETWEEN r.low AND r.high;
SELECT p.id, r.id FROM points p FULL JOIN mysql.test.ranges r
ON 'k' || p.id % 4 = 'k' || r.id % 3 AND p.amount * 10 BETWEEN r.low AND r.high;
SELECT id FROM points p WHERE NOT EXISTS (SELECT FROM points q WHERE q.id % 9 = p.id % 9 AND q.n > p.n);
SELECT id, (SELECT max(q.id) FROM points q WHERE q.id % 50 = p.id % 50 AND q.word < p.word) FROM points p;

-- Nearly all keys are NULL, and the others are unique.
WITH sparse AS MATERIALIZED (SELECT CASE WHEN id % 40 = 0 THEN id END AS id, high FROM mysql.test.ranges)
SELECT p.id, s.high FROM points p FULL JOIN sparse s ON p.id = s.id AND p.id < s.high;

-- One limit only.
SELECT r.id, count(*) FROM points p JOIN mysql.test.ranges r ON p.n < r.low GROUP BY 1;
SELECT r.id, count(*) FROM points p JOIN mysql.test.ranges r ON p.n >= r.high GROUP BY 1;

SELECT id FROM points p WHERE EXISTS (SELECT FROM mysql.test.ranges r WHERE p.n BETWEEN r.low AND r.high);
SELECT id FROM points p WHERE NOT EXISTS (SELECT FROM mysql.test.ranges r WHERE p.n BETWEEN r.low AND r.high);
SELECT id FROM mysql.test.ranges r WHERE NOT EXISTS (SELECT FROM points p WHERE p.n BETWEEN r.low AND r.high);
SELECT id, id % 50 > ANY (SELECT r.id FROM mysql.test.ranges r WHERE p.n BETWEEN r.low AND r.high) FROM points p;

-- Other types.
SELECT p.id, r.id FROM points p JOIN mysql.test.ranges r ON p.amount BETWEEN r.low * 0.100 AND r.high / 10.0;
SELECT p.id, count(*) FROM points p JOIN mysql.test.ranges r ON p.ratio > r.low / 20.0::float8 GROUP BY 1;
SELECT r.id, count(p.id) FROM mysql.test.ranges r LEFT JOIN points p ON p.ratio > r.low / 20.0::float8 GROUP BY 1;
SELECT p.id, r.id FROM points p JOIN mysql.test.ranges r
ON p.word BETWEEN 'a rather long word ' || r.low AND 'a rather long word ' || r.low || '5';
SELECT p.id, r.id FROM points p JOIN mysql.test.ranges r
ON p.span BETWEEN r.low * interval '1 hour' AND r.high * interval '1 hour';

-- An operand that would raise an error on rows that an earlier condition keeps from it.
SELECT count(*) FROM points p JOIN mysql.test.ranges r ON p.id * (r.id % 2) <> 0 AND p.n < 1000 / (r.id % 2);
SELECT count(*) FROM points p JOIN mysql.test.ranges r ON r.id * (p.id % 2) <> 0 AND r.low < 1000 / (p.id % 2);
SELECT count(*) FROM points p JOIN mysql.test.ranges r ON r.low < 1000 / (p.id % 2);

-- The outer side is the smaller and is kept, so rows that have found a match are stepped over.
SELECT id FROM mysql.test.ranges r WHERE EXISTS (SELECT FROM points p WHERE p.id % 2 = r.id % 2 AND p.n % 200 = r.low % 300 + p.id % 2);
SELECT id FROM mysql.test.ranges r WHERE NOT EXISTS (SELECT FROM points p WHERE p.id % 3 = r.id % 3 AND p.n > r.low AND p.id < r.id * 4);
SELECT id FROM mysql.test.ranges r WHERE NOT EXISTS (SELECT FROM points p WHERE (p.n + r.low) % 1500 = p.id % 3);
