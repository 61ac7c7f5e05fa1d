-- Sorts and windows over enough rows to be dealt into buckets and shared among workers.  Each sum
-- weighs a row by its place, so that any row out of place shows.
CREATE TABLE pg.public.unsorted AS
SELECT i AS id, i % 3 AS few, nullif(h % 5003, 7) AS many, h, (h % 100000 - 50000) * 0.01 AS price,
	CASE WHEN i % 10 < 8 THEN 0 ELSE h * 1000003::bigint END AS skewed,
	CASE WHEN i % 11 > 0 THEN 'a prefix that all share ' || h % 20011 END AS word
FROM generate_series(1, 140000) i, LATERAL (SELECT (i::bigint * i % 1000003)::int) h(h);

SELECT sum(id * n) FROM (SELECT id, row_number() OVER () AS n
	FROM (SELECT id FROM unsorted ORDER BY many DESC NULLS LAST, price, id) s) numbered;
SELECT md5(string_agg(id::text, '')) FROM (SELECT id FROM unsorted ORDER BY word DESC, id) s;
SELECT md5(string_agg(word, '')) FROM (SELECT word FROM unsorted ORDER BY skewed, -h::float8, id) s;
SELECT id, word FROM unsorted ORDER BY word NULLS FIRST, h DESC, id LIMIT 5 OFFSET 13000;
SELECT id FROM unsorted ORDER BY id DESC LIMIT 3;
SELECT count(*), sum(id) FROM (SELECT DISTINCT ON (many) id FROM unsorted ORDER BY many, h, id) s;

-- One partition, a few, and very many.
SELECT sum(id * r), sum(id * d), sum(id::bigint * b) FROM (SELECT id, rank() OVER w AS r,
	dense_rank() OVER w AS d, lag(h, 2500) OVER (ORDER BY id) AS b
	FROM unsorted WINDOW w AS (ORDER BY many)) s;
SELECT sum(id * s), sum(id * m) FROM (SELECT id, sum(price) OVER w AS s, min(price) OVER w AS m
	FROM unsorted WINDOW w AS (PARTITION BY few ORDER BY many)) s;
SELECT sum(id * n), sum(id * t), max(f) FROM (SELECT id, row_number() OVER w AS n,
	sum(price) OVER (PARTITION BY many) AS t, first_value(word) OVER w AS f
	FROM unsorted WINDOW w AS (PARTITION BY many ORDER BY h, id)) s;
SELECT sum(id * t), sum(id * c) FROM (SELECT id, sum(price) OVER (PARTITION BY word, few) AS t,
	count(many) FILTER (WHERE few = 1) OVER () AS c FROM unsorted) s;

-- Frames that reach across batches.
SELECT sum(id::numeric * s), sum(id * c) FROM (SELECT id,
	sum(h) OVER (ORDER BY id ROWS BETWEEN 3000 PRECEDING AND 5 FOLLOWING) AS s,
	count(*) OVER (PARTITION BY few ORDER BY h RANGE BETWEEN 70000 PRECEDING AND 9 FOLLOWING) AS c
	FROM unsorted) s;
SELECT sum(id::bigint * m), sum(id::bigint * l) FROM (SELECT id,
	max(h) OVER (ORDER BY id ROWS BETWEEN 3 PRECEDING AND 2 FOLLOWING EXCLUDE CURRENT ROW) AS m,
	last_value(many) OVER (ORDER BY many GROUPS BETWEEN CURRENT ROW AND 90 FOLLOWING) AS l
	FROM unsorted) s;

-- Aggregates of whole partitions.
SELECT sum(id * a), max(m), sum(length(s)) FROM (SELECT id, avg(price) OVER w AS a, min(word) OVER w AS m,
	string_agg(few::text, '') FILTER (WHERE few = 1) OVER w AS s
	FROM unsorted WINDOW w AS (PARTITION BY many ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)) s;
SELECT sum(x * c), sum(x * m) FROM (SELECT x, count(*) OVER w AS c, max(x * 0.5) OVER w AS m
	FROM generate_series(1, 100000) x WINDOW w AS (PARTITION BY nullif(x % 40009, 3))) s;
SELECT x, sum(x) OVER (), count(*) OVER (PARTITION BY x) FROM generate_series(1, 0) x;

-- Wide rows are put in order column by column.
SELECT md5(string_agg(concat_ws(',', id, few, many, h, price, skewed, word, part, big), ';'))
FROM (SELECT *, price / 8 AS part, price * 1e40 AS big FROM unsorted WHERE id <= 30000
	ORDER BY word DESC, id OFFSET 3) s;
