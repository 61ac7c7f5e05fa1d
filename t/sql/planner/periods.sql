-- Filters on a year or a date_trunc become ranges; long lists of rows give lists of values.
CREATE TABLE pg.public.moments (day date, at timestamp, zoned timestamptz);
INSERT INTO pg.public.moments SELECT t::date, t, t AT TIME ZONE 'UTC' FROM unnest(ARRAY[
	'2023-12-31 23:59:59.999999', '2024-01-01', '2024-03-01', '2024-03-31 23:59:59.5', '2024-04-01',
	'2024-12-31 23:00', '2025-01-01', '0001-01-01', '0001-12-31 BC', 'infinity', '-infinity',
	NULL]::timestamp[]) t;

SELECT at FROM moments WHERE extract(year FROM day) = 2024;
SELECT at FROM moments WHERE extract(year FROM day) < 2024;
SELECT at FROM moments WHERE extract(year FROM day) <= 2024;
SELECT at FROM moments WHERE extract(year FROM day) > 2024;
SELECT at FROM moments WHERE extract(year FROM day) >= 2024;
SELECT at FROM moments WHERE extract(year FROM day) = 2023;
SELECT at FROM moments WHERE extract(year FROM day) = 2023.5;
SELECT at FROM moments WHERE extract(year FROM day) > 2023.5;
SELECT at FROM moments WHERE extract(year FROM day) < 1;
SELECT at FROM moments WHERE extract(year FROM day) = -1;
SELECT at FROM moments WHERE extract(year FROM day) < 1e20;
SELECT at FROM moments WHERE extract(month FROM day) = 3;
SELECT at FROM moments WHERE NOT date_part('YEAR', day) BETWEEN 2023 AND 2024;
SELECT at FROM moments WHERE (extract(year FROM at) = 2024) IS NULL;
SELECT at FROM moments WHERE date_trunc('month', at) = '2024-03-01';
SELECT at FROM moments WHERE date_trunc('month', at) = '2024-03-02';
SELECT at FROM moments WHERE date_trunc('quarter', day) <= '2024-01-01';
SELECT at FROM moments WHERE date_trunc('week', zoned) > '2024-01-01';
SELECT at FROM moments WHERE date_trunc('hour', at) = '2024-12-31 23:00';
SELECT at FROM moments WHERE date_trunc('day', at) = 'infinity';
SET TIME ZONE INTERVAL '+05:30' HOUR TO MINUTE;
SELECT at FROM moments WHERE extract(year FROM zoned) = 2024;
SELECT at FROM moments WHERE date_trunc('month', day) = '2024-03-01';
RESET TIME ZONE;
SELECT count(*) FROM each.events WHERE date_trunc('month', day) = date '2024-02-01';

SELECT id FROM each.events
WHERE (id, grp) IN ((1, 1), (2, 3), (3, 3), (4, 4), (6, 6), (7, 0), (8, 2), (9, 2), (2, 1));
SELECT id FROM each.events
WHERE (id, grp) IN ((1, 1), (2, 3), (3, 3), (4, 4), (6, 6), (7, 0), (8, 2), (9, 2)) OR (grp = 3 AND id < 20);

SELECT kind, count(*) FROM (SELECT 'a' AS kind, id FROM items UNION ALL SELECT 'b', id FROM mysql.test.kinds
	UNION ALL SELECT 'c', count(*) FROM sqlite.main.kinds WHERE false) u WHERE kind > 'a' GROUP BY 1;
SELECT count(*) FROM (SELECT 'a' AS kind FROM items UNION ALL SELECT 'b' FROM kinds) u WHERE kind = 'c';
