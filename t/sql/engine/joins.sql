-- Every kind of join, across sources so that the engine does it.
SELECT i.id, k.label FROM items i JOIN mysql.test.kinds k ON k.id = i.grp;
SELECT i.id, k.label FROM items i LEFT JOIN mysql.test.kinds k ON k.id = i.grp;
SELECT i.id, k.label FROM items i RIGHT JOIN mysql.test.kinds k ON k.id = i.grp;
SELECT i.id, k.id, k.label FROM items i FULL JOIN mysql.test.kinds k ON k.id = i.grp;
SELECT i.id, k.label FROM items i CROSS JOIN sqlite.main.kinds k;
SELECT id FROM items i WHERE EXISTS (SELECT FROM mysql.test.kinds k WHERE k.id = i.grp);
SELECT id FROM items i WHERE NOT EXISTS (SELECT FROM mysql.test.kinds k WHERE k.id = i.grp);
SELECT label FROM kinds k WHERE EXISTS (SELECT FROM mysql.test.events e WHERE e.grp = k.id);
SELECT label FROM kinds k WHERE NOT EXISTS (SELECT FROM mysql.test.events e WHERE e.n = k.weight);

-- Conditions beside the keys decide what counts as unmatched.
SELECT i.id, k.label FROM items i LEFT JOIN mysql.test.kinds k ON k.id = i.grp AND k.weight < i.id;
SELECT i.id, k.label FROM items i FULL JOIN mysql.test.kinds k ON k.id = i.grp AND k.weight < i.id;
SELECT id FROM items i
WHERE NOT EXISTS (SELECT FROM mysql.test.kinds k WHERE k.id = i.grp AND k.weight > i.id);
SELECT i.id, k.label FROM items i LEFT JOIN sqlite.main.kinds k ON k.id > i.id;

-- Keys of every layout.
SELECT a.id, b.id FROM items a JOIN mysql.test.items b ON a.n = b.n;
SELECT a.id, b.id FROM items a JOIN mysql.test.items b ON a.n = b.id;
SELECT a.id, b.id FROM items a JOIN mysql.test.items b ON a.note = b.note AND a.day = b.day;
SELECT a.id, b.id FROM items a JOIN mysql.test.items b ON a.ratio = -b.ratio;
SELECT a.id, b.id FROM items a JOIN mysql.test.items b ON a.price = b.price * 1.000;
SELECT a.id, b.id FROM items a JOIN mysql.test.items b ON a.price * 1e30 = b.price * 1e30 + 0.0;
SELECT a.id, b.id FROM items a JOIN mysql.test.items b ON a.name::char(9) = b.name::char(12);
SELECT a.id, b.id FROM items a JOIN mysql.test.items b ON ARRAY[a.grp, 1] = ARRAY[b.grp, 1];
SELECT a.id, b.id FROM items a JOIN mysql.test.items b ON (a.id > 6) = (b.grp > 2);
SELECT a.id, b.id FROM items a JOIN mysql.test.items b
ON a.id * interval '1 day' = b.grp * interval '24 hours';
SELECT a.id, b.id FROM items a JOIN mysql.test.items b ON a.grp IS NOT DISTINCT FROM b.grp;

-- An empty side.
SELECT i.id FROM items i JOIN mysql.test.kinds k ON k.id = i.grp AND k.weight = 77;
SELECT i.id, k.label FROM items i
LEFT JOIN (SELECT * FROM mysql.test.kinds WHERE weight = 77) k ON k.id = i.grp;
SELECT i.id, k.label FROM (SELECT * FROM items WHERE id = 77) i
FULL JOIN mysql.test.kinds k ON k.id = i.grp;
SELECT count(*) FROM events WHERE EXISTS (SELECT FROM mysql.test.kinds WHERE weight = 77);
SELECT count(*) FROM events WHERE NOT EXISTS (SELECT FROM mysql.test.kinds WHERE weight = 10);

-- Scalar subqueries.
SELECT id, (SELECT label FROM mysql.test.kinds k WHERE k.id = i.grp AND k.id <> 3) FROM items i;
SELECT id, (SELECT label FROM mysql.test.kinds k WHERE k.id = i.grp) FROM items i;
SELECT id, (SELECT label FROM mysql.test.kinds WHERE weight = 77) FROM items;

-- IN is true, false or unknown.
SELECT id, grp IN (SELECT id FROM mysql.test.kinds) FROM items;
SELECT id, grp IN (SELECT id FROM mysql.test.kinds WHERE id > 0) FROM items;
SELECT id, grp NOT IN (SELECT id FROM mysql.test.kinds WHERE id > 9) FROM items;
SELECT id, n IN (SELECT weight FROM mysql.test.kinds k WHERE k.id = i.grp) FROM items i;
SELECT id, n IN (SELECT weight FROM mysql.test.kinds k WHERE k.id < i.grp) FROM items i;
SELECT id, (grp, n) IN (SELECT id, weight FROM mysql.test.kinds) FROM items;
SELECT id, n > ALL (SELECT weight FROM mysql.test.kinds k WHERE k.id <= i.grp) FROM items i;
SELECT id, grp < ANY (SELECT id FROM mysql.test.kinds) FROM items;

-- Fan-out far beyond a batch, and sides big enough for several workers.
SELECT count(*), sum(a.id::bigint * b.id) FROM events a JOIN mysql.test.events b ON a.tag = b.tag;
SELECT count(*), count(b.id) FROM events a
LEFT JOIN mysql.test.events b ON a.grp = b.grp AND a.id + b.id = 300;
SELECT count(*), sum(a + b) FROM generate_series(1, 300000) a
JOIN generate_series(1, 600000, 3) b ON a = b;
SELECT count(*), count(a), count(b), sum(a - b) FROM generate_series(1, 150000) a
FULL JOIN generate_series(1, 300000, 2) b ON a::bigint * 1000003 = b::bigint * 1000003;
SELECT count(*), sum(a - b) FROM generate_series(1, 150000) a
JOIN generate_series(1, 150000) b ON 'a key with a long prefix ' || a % 70000 = 'a key with a long prefix ' || b;
SELECT count(*) FROM generate_series(1, 1500) a JOIN generate_series(1, 700) b ON a < b;

-- None of these may take time that grows with the product of the sides.
SELECT count(*) FROM generate_series(1, 100000) a
WHERE nullif(a, 7) NOT IN (SELECT b * 2 FROM generate_series(1, 100000) b);
SELECT count(*) FROM generate_series(1, 100000) a
WHERE a NOT IN (SELECT nullif(b * 2, 199998) FROM generate_series(1, 100000) b);
SELECT count(*) FROM generate_series(1, 100000) a
WHERE EXISTS (SELECT FROM generate_series(1, 200000) b WHERE b % 2 = a % 3);

-- Integer keys at and past the edges of the right side's range, and NULLs that match.
WITH v(x) AS (VALUES (NULL), (-9223372036854775808), (-1), (0), (1), (2), (3), (4294967297),
	(9223372036854775807))
SELECT a.x, b.x, r.* FROM v a CROSS JOIN v b
JOIN (VALUES (0, 1), (2, NULL), (NULL, 2), (1, 0)) r(p, q) ON a.x = p AND b.x IS NOT DISTINCT FROM q;
SELECT a.id, b.id FROM items a JOIN mysql.test.items b
ON a.grp IS NOT DISTINCT FROM b.grp + NULL::int AND a.id = b.id;

-- Left rows with many matches each, right rows in one stretch, and keys that are mostly NULL.
SELECT count(*), sum(l * r), sum(length(t || 'x')), sum(r / 4.0), sum(100 / (l - 2)) FILTER (WHERE l <> 2)
FROM (SELECT nullif(i, 3) AS l, repeat('left ', i % 7) AS t FROM generate_series(1, 6) i WHERE i % 5 > 0) a
FULL JOIN (SELECT nullif(i, 4) AS r FROM generate_series(1, 5000) i) b ON true;
SELECT count(*), sum(l * r), sum(length(t || 'x')), sum(r / 4.0), sum(100 / (l - 2)) FILTER (WHERE l <> 2)
FROM (SELECT nullif(i, 3) AS l, repeat('left ', i % 7) AS t FROM generate_series(1, 3000) i WHERE i % 5 > 0) a
FULL JOIN (SELECT nullif(i, 4) AS r FROM generate_series(1, 4) i) b ON true;
SELECT count(*), sum(l * r), sum(length(t || 'x')), sum(r / 4.0), sum(100 / (l - 2)) FILTER (WHERE l <> 2)
FROM (SELECT nullif(i, 3) AS l, repeat('left ', i % 7) AS t FROM generate_series(1, 3000) i WHERE i % 5 > 0) a
FULL JOIN (SELECT nullif(i, 4) AS r FROM generate_series(1, 3) i) b ON true;
SELECT count(*), sum(l * r), sum(length(t || 'x')), sum(r / 4.0), sum(100 / (l - 2)) FILTER (WHERE l <> 2)
FROM (SELECT nullif(i, 3) AS l, repeat('left ', i % 7) AS t FROM generate_series(1, 9) i WHERE i % 5 > 0) a
FULL JOIN (SELECT nullif(i, 4) AS r FROM generate_series(1, 5000) i) b ON l % 2 = r / 2500;
SELECT count(*), sum(l * r) FROM generate_series(1, 6) l
LEFT JOIN generate_series(1, 5000) r ON abs(r - 2000) < l * 300 - 400;
SELECT count(*), count(b.k), sum(a.i * b.i)
FROM (SELECT i, CASE WHEN i % 9 = 0 AND i NOT BETWEEN 2000 AND 4200 THEN 'key ' || i % 40 END AS k
	FROM generate_series(1, 7000) i) a
LEFT JOIN (SELECT i, 'key ' || nullif(i % 30, 9) AS k FROM generate_series(1, 90) i) b
	ON a.k = b.k AND nullif(a.i % 3, 1) IS NOT DISTINCT FROM nullif(b.i % 3, 1);
