-- Correlated subqueries become joins: by lifting their conditions, or by way of a domain.

-- Totals, with the values that they have over no rows.
SELECT id, (SELECT count(*) FROM each.items i WHERE i.grp = k.id) FROM kinds k;
SELECT id, (SELECT count(n) + 1 FROM items i WHERE i.grp = k.id) FROM each.kinds k;
SELECT id, (SELECT coalesce(max(price), -1) FROM items i WHERE i.grp = k.id) FROM kinds k;
SELECT id, (SELECT count(*) FROM items i WHERE i.grp = k.id HAVING count(*) < 3) FROM kinds k;
SELECT id, (SELECT count(*) FROM items i WHERE i.grp < k.id) FROM each.kinds k;
SELECT id, (SELECT count(*) FROM items i WHERE i.grp IS NOT DISTINCT FROM k.id) FROM kinds k;
SELECT id, (SELECT count(*) FROM items i WHERE k.id > 2) FROM kinds k;
SELECT id, (SELECT sum(i.id + k.id) FROM items i WHERE i.grp = k.id) FROM kinds k;
SELECT id, (SELECT rank(2) WITHIN GROUP (ORDER BY i.id) FROM items i WHERE i.grp = k.id) FROM kinds k;
SELECT id FROM kinds k WHERE 0 = (SELECT count(*) FROM each.items i WHERE i.grp = k.id);
SELECT id FROM items i WHERE price > (SELECT avg(price) FROM each.items j WHERE j.grp = i.grp);
SELECT id FROM kinds k WHERE id IN (SELECT max(grp) FROM items i WHERE i.name = k.label);
SELECT id FROM kinds k WHERE id NOT IN (SELECT max(grp) FROM items i WHERE i.name = k.label);

-- One row at most, or an error.
SELECT id, (SELECT label FROM kinds k WHERE k.id = i.grp) FROM items i WHERE grp < 3;
SELECT id, (SELECT label FROM kinds k WHERE k.id = i.grp) FROM items i;
SELECT id, (SELECT i.n) FROM items i;
SELECT id, (SELECT 1 WHERE i.grp = 1) FROM items i;
SELECT id, (SELECT label || i.name FROM kinds k WHERE k.id = i.grp AND k.id < 3) FROM items i;

-- Rows that no outer row asks for raise no error.
SELECT id, (SELECT sum(10 / weight) FROM each.kinds k WHERE k.id = i.grp) FROM items i;
SELECT id FROM items i WHERE EXISTS (SELECT FROM each.kinds k WHERE k.id = i.grp AND 10 / (weight + 0 * i.id) > 0);

-- Limits and windows hold for each outer row.
SELECT id, (SELECT id FROM each.items i WHERE i.grp = k.id ORDER BY id DESC LIMIT 1) FROM kinds k;
SELECT id, (SELECT id FROM items i WHERE i.grp > k.id ORDER BY id LIMIT 1 OFFSET 1) FROM kinds k;
SELECT k.id, e.id FROM kinds k, LATERAL (SELECT id FROM each.events WHERE grp = k.id ORDER BY id LIMIT 2) e;
SELECT k.id, e.id FROM kinds k LEFT JOIN LATERAL (SELECT id FROM events ORDER BY id LIMIT k.id) e ON true
	WHERE k.id IS NOT NULL;
SELECT k.id, i.* FROM kinds k, LATERAL (SELECT price FROM items WHERE grp = k.id
	ORDER BY price DESC FETCH FIRST 1 ROW WITH TIES) i;
SELECT k.id, i.* FROM kinds k, LATERAL (SELECT id, row_number() OVER (ORDER BY id) FROM items WHERE grp = k.id) i;
SELECT k.id, i.* FROM kinds k, LATERAL (SELECT id, sum(id) OVER (ORDER BY id) FROM items WHERE grp >= k.id) i;
SELECT id, ARRAY(SELECT id FROM items i WHERE i.grp = k.id ORDER BY id DESC LIMIT 2) FROM kinds k;
SELECT id, ARRAY(SELECT s.id + k.id FROM (SELECT id FROM items ORDER BY id DESC) s) FROM kinds k;

-- Groups, sets and joins inside.
SELECT k.id, g.* FROM kinds k, LATERAL (SELECT grp, count(*) FROM items WHERE grp <= k.id GROUP BY grp) g;
SELECT k.id, g.* FROM kinds k, LATERAL (SELECT price, count(*), grouping(price) FROM items
	WHERE grp = k.id GROUP BY ROLLUP (price)) g;
SELECT k.id, u.* FROM kinds k, LATERAL (SELECT k.weight UNION SELECT grp FROM items WHERE grp = k.id) u;
SELECT k.id, u.* FROM kinds k, LATERAL (SELECT grp FROM items EXCEPT SELECT k.id) u;
SELECT k.id, v.* FROM kinds k, LATERAL (VALUES ('id', k.id), ('weight', k.weight)) v;
SELECT k.id, j.* FROM kinds k, LATERAL (SELECT a.id, b.id AS b FROM (SELECT id FROM items WHERE grp = k.id) a
	FULL JOIN (SELECT id FROM items WHERE id < k.id + 2) b ON a.id = b.id) j;
SELECT k.id, j.* FROM kinds k, LATERAL (SELECT a.id, b.id AS b FROM items a
	LEFT JOIN items b ON b.id = a.id AND b.grp = k.id WHERE a.id < 5) j;

-- At any depth.
SELECT id FROM kinds k WHERE EXISTS (SELECT FROM mysql.test.items i WHERE i.grp = k.id
	AND NOT EXISTS (SELECT FROM sqlite.main.events e WHERE e.id = i.id AND e.grp = k.id + 1));
SELECT id, (SELECT max((SELECT count(*) FROM events e WHERE e.grp = k.id AND e.id < 9 * i.id)) FROM items i)
	FROM kinds k;
SELECT id, (SELECT count(*) FROM items i WHERE grp < k.id), (SELECT min(id) FROM items i WHERE grp > k.id)
	FROM kinds k;
SELECT id, (WITH w AS (SELECT id FROM items WHERE grp = k.id) SELECT count(*) FROM w a, w b) FROM kinds k;
SELECT id, (WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < k.id)
	SELECT sum(n) FROM r) FROM kinds k;
SELECT id, (WITH RECURSIVE r(n) AS (SELECT k.id UNION SELECT i.id FROM items i JOIN r ON i.grp = r.n)
	SELECT count(*) FROM r) FROM kinds k;
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT (SELECT min(id) FROM items WHERE id > n + 1) FROM r
	WHERE n IS NOT NULL) SELECT * FROM r;

-- Values that are equal, but not the same, or that have no equality.
SELECT x, (SELECT max(x::text || id) FROM kinds) FROM (VALUES (1.0), (1.00), (NULL)) v(x);
SELECT j::text, (SELECT count(*) FROM json_array_elements(j)) FROM (VALUES ('[1,2]'::json), ('[]')) v(j);
SELECT a, u FROM (VALUES (ARRAY[1, 2]), ('{}'), (NULL)) v(a) LEFT JOIN LATERAL unnest(a) u ON true;
SELECT id, s FROM kinds k, generate_series(1, k.id) s;
SELECT count(DISTINCT (SELECT max(random()) FROM kinds WHERE i.grp > 0)) FROM items i;

-- A unique key makes a scalar subquery a left join.
CREATE TABLE each.keyed (id int PRIMARY KEY, label varchar(10));
INSERT INTO each.keyed VALUES (1, 'one'), (2, 'two');
SELECT id, (SELECT label FROM each.keyed k WHERE k.id = i.grp) FROM each.items i;

-- A subquery does not fail on the values of a row that does not take its branch.
SELECT id, CASE WHEN note ~ '^[0-9]+$' THEN (SELECT count(*) FROM kinds WHERE id = note::int) END
FROM each.items;
SELECT id, CASE WHEN id <> 3 THEN (SELECT count(*) FROM kinds k WHERE k.id > 6 / (i.id - 3)) END
FROM each.items i;
SELECT id FROM each.items i
WHERE CASE WHEN id = 3 THEN true ELSE EXISTS (SELECT FROM kinds k WHERE k.id / (i.id - 3) = 1) END;
SELECT id, id = 3 OR 2 IN (SELECT 6 / (i.id - 3) FROM kinds) FROM each.items i;
SELECT coalesce(id, (SELECT max(k.id) FROM kinds k WHERE k.id = i.name::int)) FROM each.items i;
SELECT CASE WHEN jsonb_typeof(j) = 'array' THEN (SELECT count(*) FROM jsonb_array_elements(j)) END,
	CASE jsonb_typeof(j) WHEN 'object' THEN ARRAY(SELECT jsonb_object_keys(j)) END,
	jsonb_typeof(j) = 'array' AND EXISTS (SELECT FROM jsonb_array_elements(j) e WHERE e = '2')
FROM (VALUES ('[1, 2]'::jsonb), ('{"a": 1}'), ('null'), (NULL)) t(j);
SELECT id, CASE WHEN id <> 3 THEN 6 / (id - 3) IN (SELECT id FROM kinds) END,
	CASE WHEN id <> 3 THEN 6 / (id - 3) > ALL (SELECT id FROM kinds WHERE id = grp) END
FROM each.items;
