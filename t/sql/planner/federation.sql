-- Big enough, beside the small tables, for keys to be sent and aggregates to be split.
CREATE TABLE each.trips (id int PRIMARY KEY, grp int, fare numeric(8,2), port varchar(12), day date);
INSERT INTO each.trips
	SELECT i, nullif(i % 50, 7), nullif(i % 997, 5) / 4.0,
		(ARRAY['apple', 'Apple', 'Fruit', 'other', NULL])[i % 5 + 1], date '2024-01-01' + i % 90
	FROM generate_series(1, 30000) i;

-- Dynamic filters of each kind of key and join.
SELECT t.id, t.fare FROM each.trips t JOIN mysql.test.items i ON t.id = i.n;
SELECT count(*), sum(fare) FROM each.trips t WHERE port IN (SELECT label FROM sqlite.main.kinds);
SELECT i.id, count(t.id) FROM items i LEFT JOIN each.trips t ON t.day = i.day AND t.grp = i.grp GROUP BY 1;
SELECT i.id FROM sqlite.main.items i WHERE NOT EXISTS (SELECT FROM each.trips t WHERE t.id = i.n);
SELECT count(*) FROM each.trips t JOIN mysql.test.kinds k ON t.grp IS NOT DISTINCT FROM k.id;
SELECT k.id, s.total FROM sqlite.main.kinds k
	JOIN (SELECT grp, sum(fare) AS total FROM each.trips GROUP BY grp) s ON s.grp = k.id;
SELECT count(*) FROM mysql.test.kinds k JOIN (SELECT grp FROM each.trips ORDER BY id LIMIT 60) s ON s.grp = k.id;
SELECT count(*) FROM sqlite.main.kinds k
	JOIN (SELECT t.grp FROM items i LEFT JOIN each.trips t ON t.id = i.id) s ON s.grp IS NOT DISTINCT FROM k.id;
SELECT count(*) FROM each.trips t JOIN kinds k ON t.grp = k.id WHERE k.label = 'no such label';

-- Aggregates below joins and unions, and beside shipped tables.
SELECT k.label, count(*), count(fare), sum(fare), avg(fare), min(day), max(port)
	FROM each.trips t JOIN sqlite.main.kinds k ON k.id = t.grp GROUP BY 1;
SELECT k.label, count(*), count(fare), sum(fare) FROM mysql.test.kinds k
	LEFT JOIN each.trips t ON k.id - 3 = t.grp - 100 GROUP BY 1;
SELECT count(*), sum(fare), avg(t.id) FROM each.trips t JOIN mysql.test.kinds k ON k.id = t.grp AND k.weight = 77;
SELECT k.label, sum(fare * k.id) FROM each.trips t JOIN sqlite.main.kinds k ON k.id = t.grp GROUP BY 1;
SELECT grp, count(*), avg(fare) FROM (SELECT * FROM trips UNION ALL SELECT * FROM mysql.test.trips) u GROUP BY 1;
SELECT count(*), max(day) FROM (SELECT * FROM sqlite.main.trips UNION ALL SELECT * FROM mysql.test.trips) u;
SELECT grp, count(DISTINCT port), count(DISTINCT port) + 1 FROM each.trips GROUP BY ROLLUP (grp);
SELECT grp, count(DISTINCT day) FROM each.trips GROUP BY 1;

-- Limits.
SELECT id FROM (SELECT id FROM trips UNION ALL SELECT -id FROM each.trips) u ORDER BY abs(id) DESC, id LIMIT 3 OFFSET 2;
SELECT t.id, k.label FROM each.trips t LEFT JOIN kinds k ON k.id = t.grp ORDER BY t.id, 2 LIMIT 5;
SELECT count(*) FROM (SELECT FROM trips a JOIN mysql.test.trips b USING (id) LIMIT 7) s;
SELECT a.id FROM trips a JOIN mysql.test.trips b ON a.id = b.id AND a.id + b.id > 59995 LIMIT 7;

-- Read once, used twice.
WITH totals AS (SELECT grp, sum(fare) AS total FROM each.trips GROUP BY grp)
	SELECT grp FROM totals WHERE total = (SELECT max(total) FROM totals);
WITH everything AS (SELECT * FROM each.trips)
	SELECT a.fare, b.port FROM everything a JOIN everything b ON a.grp = b.id WHERE a.id = 20;
SELECT a.grp, b.n FROM (SELECT grp, count(*) AS n FROM each.trips WHERE fare > 9 GROUP BY grp) a
	JOIN (SELECT grp, count(*) AS n FROM each.trips WHERE fare > 9 GROUP BY grp) b ON a.grp = b.grp + 1;

-- Bounds, keys under casts, and a top-N that is tried on the first rows.
SELECT count(*), sum(id) FROM each.events WHERE day > (SELECT min(day) + 390 FROM mysql.test.events);
SELECT count(*) FROM each.events WHERE n <= (SELECT max(weight) FROM sqlite.main.kinds WHERE id = 2);
SELECT k.id, count(e.id) FROM kinds k LEFT JOIN each.events e ON e.id BETWEEN k.id * 9 AND k.id * 10 GROUP BY 1;
SELECT i.id FROM mysql.test.items i WHERE NOT EXISTS (SELECT FROM each.events e WHERE e.tag > i.name);
SELECT e.id, v FROM each.events e JOIN (VALUES ('7'), ('07'), (' 8'), ('x'), (NULL)) s(v) ON e.id::text = v;
SELECT e.id, v FROM each.events e JOIN (VALUES (7.0), (7.5), (1e30), ('NaN')) s(v) ON e.id = v;
SELECT e.id, i.id FROM each.events e JOIN mysql.test.items i ON e.day = i.at;
SELECT e.id, k.label FROM each.events e JOIN mysql.test.kinds k ON k.id = e.grp ORDER BY e.id DESC, 2 LIMIT 7;
SELECT a.id FROM each.events a JOIN mysql.test.events b ON b.id = a.id * 40 ORDER BY a.id DESC LIMIT 3;
