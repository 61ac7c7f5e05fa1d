-- A scalar subquery in a filter is joined like a table, and must still fail on a second row.
CREATE TABLE mysql.test.tills (id int, shop int, taken numeric(8,2));
CREATE TABLE pg.public.branches (id int, city text);
INSERT INTO mysql.test.tills VALUES (1, 1, 1.50), (2, 1, NULL), (3, 2, 2.25), (4, NULL, 4), (5, 3, NULL);
INSERT INTO pg.public.branches VALUES (1, 'Oslo'), (2, 'Bern'), (9, 'Bern'), (NULL, 'Riga');

SELECT id FROM mysql.test.tills WHERE shop = (SELECT id FROM branches WHERE city = 'Oslo');
SELECT id FROM mysql.test.tills WHERE shop > (SELECT id FROM branches WHERE city = 'Oslo');
SELECT id FROM mysql.test.tills WHERE shop = (SELECT id FROM branches WHERE city = 'Riga');
SELECT id FROM mysql.test.tills WHERE shop = (SELECT id FROM branches WHERE city = 'Rome');
SELECT id FROM mysql.test.tills WHERE shop = (SELECT id FROM branches WHERE city = 'Bern');
SELECT id FROM mysql.test.tills WHERE shop = 2 AND shop = (SELECT id FROM branches);
SELECT id FROM mysql.test.tills WHERE id = 3 AND shop = (SELECT id FROM branches);
SELECT id FROM mysql.test.tills WHERE id = 4 OR shop = (SELECT id FROM branches WHERE city = 'Rome');

-- The scale of a sum depends on which arms its rows took.
SELECT shop, sum(CASE WHEN id < 3 THEN taken ELSE 0 END) FROM mysql.test.tills GROUP BY 1;
SELECT shop, sum(CASE WHEN id > 1 THEN taken ELSE 0.001 END) FROM mysql.test.tills GROUP BY 1;
SELECT sum(CASE WHEN shop = 1 THEN 1 ELSE taken END) FILTER (WHERE id < 3), avg(taken)
FROM mysql.test.tills;
SELECT sum(CASE WHEN id < 3 THEN taken ELSE 0 END) FROM mysql.test.tills WHERE id > 9;

-- A limit cuts both sides of a cross join, but not the subquery that must fail.
SELECT count(*) FROM (SELECT * FROM mysql.test.tills, branches LIMIT 7 OFFSET 2) s;
SELECT count(*) FROM (SELECT * FROM mysql.test.tills, branches, sqlite.main.items LIMIT 3) s;
SELECT 1 FROM mysql.test.tills WHERE (SELECT id FROM branches) > 0 LIMIT 1;

-- A branch that is not taken computes nothing from the rows that it would have selected.
SELECT i, CASE WHEN i > 0 THEN (SELECT 10 / grp FROM each.events WHERE grp = i ORDER BY id LIMIT 1) END,
	CASE WHEN i > 0 THEN (SELECT max(10 / grp) FROM each.events WHERE grp = i) END,
	i = 0 OR 5 IN (SELECT sum(10 / grp) OVER (PARTITION BY id) FROM each.events WHERE grp = i)
FROM generate_series(0, 3) i;
SELECT ARRAY(SELECT CASE WHEN i > 0 THEN (SELECT max(10 / grp) + 10 / i FROM events WHERE grp = i) END
	FROM generate_series(1, 2)) FROM generate_series(0, 3) i;
SELECT count(*) FROM items LEFT JOIN (SELECT FROM kinds LIMIT -1) k ON true;
