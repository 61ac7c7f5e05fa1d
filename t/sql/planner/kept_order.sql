-- A subquery leaves the rows of a sorted view, a list or unnest() in their order.
CREATE TABLE mysql.test.seats AS SELECT i AS id, i % 7 AS tier, 's' || i AS label FROM generate_series(1, 400) i;
CREATE TABLE pg.public.bookings AS
	SELECT i AS id, i * 37 % 61 AS seat, ARRAY[90 - i, i, 500, i * 3] AS wishes FROM generate_series(1, 30) i;

SELECT array_agg((SELECT label FROM mysql.test.seats WHERE id = e)) FROM unnest(ARRAY[9, 3, 900, 7, 1]) e;
SELECT string_agg((SELECT max(label) FROM mysql.test.seats WHERE id = e), ',') FROM (VALUES (9), (3), (7)) v(e);
SELECT array_agg((SELECT max(label) FROM mysql.test.seats WHERE id = e))
FROM (SELECT 9 AS e UNION ALL SELECT 3 UNION ALL SELECT 7) u;
SELECT json_agg(EXISTS (SELECT FROM mysql.test.seats WHERE id = e * 100))::text FROM generate_series(6, 1, -1) e;
SELECT id, ARRAY(SELECT (SELECT label FROM mysql.test.seats WHERE id = e LIMIT 1) FROM unnest(wishes) e) FROM bookings;
SELECT id, (SELECT e FROM unnest(wishes) e WHERE (SELECT tier FROM mysql.test.seats WHERE id = e LIMIT 1) < 4 LIMIT 1)
FROM bookings;
SELECT b.id, array_agg((SELECT label FROM mysql.test.seats WHERE id = e LIMIT 1))
FROM bookings b, unnest(wishes) e WHERE b.id = 4 GROUP BY 1;

SELECT id, (SELECT label FROM mysql.test.seats s WHERE s.id = b.seat LIMIT 1), seat IN (SELECT tier FROM mysql.test.seats)
FROM (SELECT * FROM bookings ORDER BY seat DESC) b LIMIT 3;
SELECT array_agg((SELECT max(label) FROM mysql.test.seats s WHERE s.id = b.id))
FROM (SELECT id FROM bookings ORDER BY -seat LIMIT 9) b WHERE id > 2;
SELECT id, row_number() OVER () FROM (SELECT id FROM bookings ORDER BY seat) b
WHERE (SELECT max(tier) FROM mysql.test.seats s WHERE s.id = b.id) > 2;
WITH b AS MATERIALIZED (SELECT id FROM bookings ORDER BY seat)
SELECT array_agg((SELECT max(label) FROM mysql.test.seats s WHERE s.id = b.id)) FROM b;
SELECT array_agg(EXISTS (SELECT FROM mysql.test.seats s WHERE s.id = b.id * 20 OR s.id = b.id * 300 - 8000))
FROM (SELECT id FROM generate_series(1, 900) id ORDER BY id % 31, id) b;
