-- Conditions move only where they keep the same rows.
SELECT i.id, k.label FROM each.items i LEFT JOIN mysql.test.kinds k ON k.id = i.grp AND i.id > 3;
SELECT i.id, k.label FROM each.items i LEFT JOIN mysql.test.kinds k ON k.id = i.grp WHERE k.weight > 0;
SELECT i.id FROM each.items i LEFT JOIN sqlite.main.kinds k ON k.id = i.grp WHERE k.weight IS NULL;
SELECT i.id, k.label FROM each.items i LEFT JOIN kinds k ON k.id = i.grp WHERE k.id IS NULL;
SELECT i.id, k.id FROM each.items i FULL JOIN kinds k ON k.id = i.grp AND k.weight > 0 WHERE i.id > 2;
SELECT i.id, k.id FROM each.items i FULL JOIN kinds k ON k.id = i.grp WHERE coalesce(i.id, 0) < 2;
SELECT i.id, s.one FROM items i LEFT JOIN (SELECT id, 1 AS one FROM each.kinds) s ON s.id = i.grp;
SELECT * FROM (SELECT count(*) AS n FROM each.items) s WHERE false;
SELECT count(*) FROM each.items HAVING 1 = 0;
SELECT count(*) FROM each.items WHERE 1 = 0;
SELECT * FROM (SELECT id FROM each.items ORDER BY id LIMIT 5) s WHERE id > 3;
SELECT * FROM (SELECT id, grp, row_number() OVER (PARTITION BY grp ORDER BY id) AS r FROM each.items) s
	WHERE grp = 1 AND id > 1;
SELECT * FROM (SELECT grp, count(*) FROM each.items GROUP BY ROLLUP (grp)) s WHERE grp IS NULL;
SELECT * FROM (SELECT id, 'a' AS side FROM items UNION ALL SELECT id, 'b' FROM each.kinds) u
	WHERE side = 'b' AND id < 3;

-- What can fail stays behind the filter, join or CASE that guards it.
SELECT id FROM each.kinds WHERE weight <> 0 AND 100 / weight > 1;
SELECT k.id FROM each.kinds k JOIN mysql.test.items i ON i.grp = k.id WHERE 100 / (k.weight + 0 * i.id) > 1;
SELECT sum(100 / k.weight) FROM each.kinds k JOIN mysql.test.items i ON i.grp = k.id;
SELECT id, CASE WHEN id < 0 THEN 1 / (id - id) ELSE 2 END FROM each.kinds;

-- Bounds cross equalities, and ORs are taken apart.
SELECT i.id FROM each.items i JOIN mysql.test.kinds k ON k.id = i.grp JOIN events e ON e.id = k.id
	WHERE e.id IN (1, 3);
SELECT i.id, k.id FROM each.items i LEFT JOIN kinds k ON k.id = i.grp WHERE i.grp >= 3;
SELECT i.id, k.id FROM items i LEFT JOIN (SELECT * FROM each.kinds WHERE id = 1) k ON k.id = i.grp;
SELECT i.id FROM items i WHERE NOT EXISTS (SELECT FROM each.kinds k WHERE k.id = i.grp AND k.id < 3);
SELECT i.id, k.label FROM each.items i, mysql.test.kinds k
	WHERE (i.grp = k.id AND i.n = 10 AND k.label = 'apple') OR (i.grp = k.id AND k.label = 'fruit');
SELECT i.id, k.label FROM each.items i LEFT JOIN kinds k ON k.id = i.grp
	WHERE (i.id = 1 AND k.label = 'apple') OR (i.id = 2 AND k.label IS NULL);
SELECT a.id FROM each.events a JOIN items b ON a.id = b.id AND a.grp = b.id;

-- A bound is cast in place of the column.
SELECT id FROM each.items WHERE grp > 1.5;
SELECT id FROM each.items WHERE grp <= 2.5 AND grp >= 1.4 AND grp <> 1.5;
SELECT id, grp = 2.5, grp = 2.0, grp IN (1.0, 3.0), grp IN (1.5, 3.0), grp < 1e30, grp < 'NaN'::numeric
	FROM each.items;
SELECT id, day < timestamp '2024-02-29 00:00:01', day >= timestamp '2024-02-29 00:00:01',
	day = timestamp '2024-02-29', day > timestamp 'infinity' FROM each.items;
SELECT id FROM each.items WHERE at::date = '2024-02-29';
SELECT id FROM each.items WHERE NOT at::date <= '2023-12-31';
SELECT id FROM each.items WHERE day < now() - interval '200 years' OR at > now() + interval '200 years';
SET TimeZone = 'Europe/Berlin';
SELECT id FROM each.items WHERE day >= timestamptz '2024-02-28 23:00:00+00' AND id <> 6;
SELECT id FROM each.items WHERE at <= timestamptz '2024-03-31 00:30:00+00';
