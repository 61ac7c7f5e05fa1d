-- Joins.
SELECT * FROM each.kinds JOIN items USING (id);
SELECT * FROM kinds NATURAL LEFT JOIN each.items;
SELECT id, k.id, i.id FROM kinds k RIGHT JOIN each.items i USING (id);
SELECT * FROM each.kinds FULL JOIN (SELECT id * 1.5 AS id FROM items) i USING (id)
	FULL JOIN (VALUES (3), (77)) v (id) USING (id);
SELECT id, count(*) FROM kinds FULL JOIN items USING (id) GROUP BY id;
SELECT * FROM kinds NATURAL JOIN (SELECT 1 AS other) o;
SELECT u.*, label FROM kinds JOIN items USING (id) AS u;
SELECT j.a, j.name FROM (kinds JOIN items USING (id)) j (a);
SELECT kinds.id FROM (kinds JOIN items USING (id)) j;
SELECT * FROM kinds k JOIN items USING (id) AS k;
SELECT * FROM kinds JOIN items USING (label);
SELECT * FROM kinds JOIN items USING (id, id);
SELECT * FROM (kinds a CROSS JOIN kinds b) JOIN items USING (id);
SELECT * FROM kinds a, kinds b JOIN items ON a.id = b.id;
SELECT * FROM kinds JOIN items ON 1;
SELECT * FROM kinds JOIN items ON count(*) > 0;
SELECT k.id, i.id FROM kinds k LEFT JOIN items i ON i.grp < k.id AND i.n > 0;

-- Subqueries in ON.
SELECT k.id, i.id FROM kinds k JOIN items i ON i.id = (SELECT max(id) FROM items WHERE grp = k.id);
SELECT k.id, i.id FROM kinds k LEFT JOIN items i ON i.id = (SELECT max(id) FROM items WHERE grp = k.id);
SELECT k.id, i.id FROM kinds k LEFT JOIN items i ON i.grp = k.id AND i.id IN (SELECT id FROM kinds);
SELECT k.id, i.id FROM kinds k RIGHT JOIN items i
	ON EXISTS (SELECT FROM kinds x WHERE x.id = k.id AND x.id = i.grp);
SELECT k.id, i.id FROM kinds k FULL JOIN items i ON k.id = i.grp AND i.id > (SELECT 4);

-- LATERAL.
SELECT k.id, t.* FROM kinds k, LATERAL (SELECT id FROM each.items WHERE grp = k.id ORDER BY id LIMIT 2) t;
SELECT k.id, t.* FROM kinds k LEFT JOIN LATERAL (SELECT sum(price) AS s FROM items WHERE grp = k.id) t
	ON t.s > 0;
SELECT * FROM kinds k, LATERAL (VALUES (k.id), (k.id * 2)) v, LATERAL (SELECT v.column1 + k.id) s;
SELECT * FROM kinds a, kinds b JOIN LATERAL (SELECT a.id + b.id AS s) t ON t.s = 4;
SELECT * FROM kinds k RIGHT JOIN LATERAL (SELECT k.id) t ON true;
SELECT * FROM kinds k, LATERAL (SELECT max(k.id)) t;

-- Functions.
SELECT * FROM generate_series(1, 3);
SELECT g, g.g FROM generate_series(1, 3) g;
SELECT * FROM generate_series(4, 6) WITH ORDINALITY AS t (a);
SELECT k.id, g FROM each.kinds k, generate_series(1, k.id) g;
SELECT k.id, g FROM kinds k LEFT JOIN generate_series(3, k.id) g ON true;
SELECT * FROM unnest(ARRAY[1, 2], ARRAY['a', 'b', 'c']) WITH ORDINALITY;
SELECT * FROM ROWS FROM (generate_series(1, 3), lower('A'), json_each('{"a": 1}'));
SELECT *, l FROM lower('A') l;
SELECT * FROM coalesce(NULL, 1) WITH ORDINALITY;
SELECT *, e FROM json_array_elements_text('[1, 2]') e;
SELECT e, e.key FROM jsonb_each('{"a": 1}') e;
SELECT * FROM jsonb_to_recordset('[{"a": 1, "b": "x"}, {}]') AS t (a int, b varchar(3));
SELECT * FROM json_to_record('{"a": 1}') AS (a int);
SELECT u.* FROM (SELECT array_agg(k) AS a FROM kinds k) t, unnest(t.a) u;
SELECT * FROM json_to_record('{"a": 1}');
SELECT * FROM generate_series(1, 2) AS (a int);
SELECT * FROM generate_series(1, (SELECT max(id) FROM kinds));
SELECT * FROM generate_series(1, generate_series(1, 2));
SELECT * FROM count(*);

-- Set-returning functions in the select list.
SELECT id, generate_series(1, id), unnest(ARRAY['a', 'b']) FROM each.kinds;
SELECT generate_series(1, generate_series(1, 3)) * 2;
SELECT unnest(ARRAY[3, 1, 2]) FROM items ORDER BY id DESC LIMIT 5;
SELECT unnest(ARRAY[3, 1, id]) AS u FROM items ORDER BY u LIMIT 5;
SELECT (json_each('{"a": 1, "b": 2}')).key, jsonb_each('{"a": 1}');
SELECT (jsonb_each_text('{"a": 1, "b": 2}')).*;
SELECT unnest(ARRAY[grp, 1]) AS u, count(*) FROM items GROUP BY u;
SELECT grp, generate_series(1, count(*)), row_number() OVER (ORDER BY grp) FROM items GROUP BY grp;
SELECT DISTINCT unnest(ARRAY[grp, 1]) FROM items;
SELECT DISTINCT ON (grp) id, generate_series(1, (SELECT 2)), (SELECT max(id) FROM kinds WHERE id < grp)
FROM items ORDER BY grp, id DESC;
SELECT id, unnest(ARRAY[1, 1]) + (SELECT max(id) FROM kinds WHERE id < grp) FROM items ORDER BY id DESC;
SELECT 1 WHERE generate_series(1, 2) = 1;
SELECT CASE WHEN true THEN generate_series(1, 2) END;
SELECT sum(generate_series(1, 2));

-- VALUES.
VALUES (1, 'a'), (2.5, NULL) ORDER BY column1 DESC LIMIT 1;
VALUES (1), ((SELECT max(id) FROM kinds));
SELECT v.* FROM kinds k, LATERAL (VALUES (k.*), (1, 'a', 2)) v;
VALUES (1), (1, 2);
VALUES (1), (now());
VALUES (count(*));

-- TABLESAMPLE.
SELECT count(*) BETWEEN 2000 AND 3000 FROM each.events TABLESAMPLE bernoulli (50);
SELECT count(*) FROM items TABLESAMPLE system (100) REPEATABLE (1);
SELECT count(*) FROM items TABLESAMPLE system (0);
SELECT count(*) BETWEEN 300 AND 700, count(*) = count(b.id)
FROM each.events a TABLESAMPLE bernoulli (10) REPEATABLE (7)
	LEFT JOIN each.events b TABLESAMPLE bernoulli (10) REPEATABLE (7) USING (id);
SELECT count(*) BETWEEN 800 AND 1200
FROM events TABLESAMPLE bernoulli ((SELECT 1e5 / count(*) FROM events)) REPEATABLE ((SELECT 3));
SELECT p, (SELECT count(*) FROM items TABLESAMPLE system (p)) FROM (VALUES (0), (100)) t(p);
SELECT * FROM items TABLESAMPLE bernoulli (101);
SELECT * FROM items TABLESAMPLE bernoulli (1) REPEATABLE (NULL);
SELECT * FROM items TABLESAMPLE nothing (1);
