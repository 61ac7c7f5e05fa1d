-- Joins whose sides fill many batches, several workers and several parts of an index.  `near` suits
-- an array, while `far` and `word` are hashed.  Keys repeat, and some are NULL.
CREATE TABLE pg.public.wide_left AS
SELECT i AS id, k AS near, k * 1000003::bigint AS far, 'a key of some length ' || k AS word, i % 7 AS v
FROM generate_series(1, 72000) i, LATERAL (SELECT nullif(i * 31 % 49999, 5)) k(k);
CREATE TABLE pg.public.wide_right AS
SELECT i AS id, k AS near, k * 1000003::bigint AS far, 'a key of some length ' || k AS word, i % 5 AS w
FROM generate_series(1, 68000) i, LATERAL (SELECT nullif(i * 17 % 60013 + 9000, 9017)) k(k);

SELECT count(*), sum(l.id::bigint * r.id) FROM wide_left l JOIN wide_right r USING (near);
SELECT count(*), count(r.id), sum(l.id - r.id), max(r.word)
FROM wide_left l LEFT JOIN wide_right r ON l.far = r.far AND v > w;
SELECT count(*), count(l.id), sum(l.id - r.id), min(l.word)
FROM wide_left l RIGHT JOIN wide_right r ON l.word = r.word AND v <> w;
SELECT count(*), count(l.id), count(r.id), sum(l.id - r.id)
FROM wide_left l FULL JOIN wide_right r ON l.near = r.near AND v = w;

-- Semi and anti joins, with the greater side first and second.
SELECT count(*), sum(id) FROM wide_left l WHERE EXISTS (SELECT FROM wide_right r WHERE r.far = l.far AND w > v);
SELECT count(*), sum(id) FROM wide_left l WHERE NOT EXISTS (SELECT FROM wide_right r WHERE r.word = l.word);
SELECT count(*), sum(id) FROM wide_left l WHERE id < 9000 AND near IN (SELECT near FROM wide_right);
SELECT count(*), sum(id) FROM wide_left l
WHERE id < 9000 AND NOT EXISTS (SELECT FROM wide_right r WHERE r.far = l.far AND w < v);

-- Marks and scalar subqueries.
SELECT near IN (SELECT near FROM wide_right WHERE id < 20000) AS found, count(*) FROM wide_left GROUP BY 1;
SELECT count(*) FROM wide_left l WHERE v = 0 OR EXISTS (SELECT FROM wide_right r WHERE r.near = l.near);
-- like: SELECT sum(w) FROM wide_left l LEFT JOIN wide_right r ON r.id = l.near
SELECT sum((SELECT w FROM wide_right r WHERE r.id = l.near)) FROM wide_left l;
-- like: SELECT (SELECT w FROM wide_right)
SELECT sum((SELECT w FROM wide_right r WHERE r.near = l.near)) FROM wide_left l;

-- One key with more rows than a batch holds, and a join on top of a join.
SELECT count(*), sum(r.id) FROM wide_left l JOIN wide_right r ON v = w AND l.id < 9;
SELECT count(*), sum(a.id + b.id) FROM wide_left a JOIN wide_right r ON a.far = r.far
LEFT JOIN wide_left b ON b.id = r.near AND b.v = r.w;

-- Set operations.
SELECT count(*), sum(near) FROM (SELECT near FROM wide_left INTERSECT SELECT near FROM wide_right) s;
SELECT count(*), min(word) FROM (SELECT word FROM wide_left EXCEPT ALL SELECT word FROM wide_right) s;
SELECT count(*), sum(far) FROM (SELECT far FROM wide_left UNION SELECT far FROM wide_right) s;
