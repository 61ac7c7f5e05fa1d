-- Array functions on empty arrays, NULL elements, other lower bounds and more dimensions.
CREATE TABLE lists (id int, a int[]);
INSERT INTO lists VALUES (1, '{1,2,NULL,2}'), (2, '{}'), (3, NULL), (4, '[-1:0]={2,5}'), (5, '{2}');
SELECT x.a, y.a, x.a || y.a, x.a @> y.a, x.a <@ y.a, x.a && y.a, x.a = y.a, x.a < y.a FROM lists x, lists y;
SELECT a, v, a || v, v || a, array_append(a, v), array_prepend(v, a), array_position(a, v), array_position(a, v, 3),
  array_positions(a, v), array_remove(a, v), array_replace(a, v, 9), array_replace(a, 2, v)
FROM lists, (VALUES (2), (7), (NULL)) s (v);
SELECT a, array_to_string(a, ', '), array_to_string(a, '', '*'), array_to_string(a, NULL), array_to_string(a, '-', NULL),
  trim_array(a || 1, 1) FROM lists;
SELECT ARRAY[[1, 2]] || ARRAY[3, 4], ARRAY[3, 4] || ARRAY[[1, 2]], array_cat(ARRAY[[1]], ARRAY[[2], [3]]), ARRAY[1] || 2.5;
SELECT ARRAY[[1, 2]] || ARRAY[3];
SELECT ARRAY[[1, 2]] || 3;
SELECT array_position(ARRAY[[1]], 1);
SELECT array_remove(ARRAY[[1]], 1);
SELECT ARRAY['{}'::json] @> ARRAY['{}'::json];
SELECT ARRAY['1.0'::jsonb] @> ARRAY['1'::jsonb], array_position(ARRAY['a', 'b'], 'b');
SELECT trim_array(ARRAY[1], 2);
SELECT array_fill(7, ARRAY[2, 3]), array_fill(NULL::text, ARRAY[2], ARRAY[0]), array_fill(1, ARRAY[0]);
SELECT array_fill(1, ARRAY[NULL::int]);
SELECT array_fill(1, ARRAY[1], ARRAY[1, 2]);
SELECT array_fill(1, ARRAY[100000, 100000]);
SELECT v, width_bucket(v, ARRAY[1, 3, 3, 10]) FROM generate_series(0, 11) v;

SELECT id, unnest(a) FROM lists;
SELECT id, u.* FROM lists, unnest(a) WITH ORDINALITY u;
SELECT * FROM unnest(ARRAY[[1.5, 2], [3, 1e30]]);
SELECT id, generate_subscripts(a, 1), generate_subscripts(a, 1, true) FROM lists;
SELECT array_agg(id ORDER BY id DESC), array_agg(a[1] ORDER BY id), array_agg(id) FILTER (WHERE id > 9),
  array_agg(ARRAY[id, 0] ORDER BY id), array_agg(DISTINCT id % 2), array_agg(l ORDER BY id)::text FROM lists l;
SELECT array_agg(a) FROM lists WHERE id IN (1, 5);
SELECT array_agg(a) FROM lists WHERE id = 2;
SELECT array_agg(a) FROM lists WHERE id = 3;
SELECT k, cardinality(a), (SELECT sum(v::int) FROM unnest(a::text[]) v)
FROM (SELECT g % 2 AS k, array_agg(g) AS a FROM generate_series(1, 10000) g GROUP BY 1) s;
SELECT ARRAY(SELECT id FROM lists ORDER BY id), ARRAY(SELECT 1 WHERE false);

-- Short arrays are searched as they lie, and long ones sorted.
SELECT n, a @> a[2:n], a && ARRAY[NULL, 40], a <@ a[1:50], 9 = ANY(a), array_positions(a, 9),
       array_remove(a, 9), array_replace(a::text[], '9', ''), a::int8[]
FROM generate_series(1, 70, 3) n,
     LATERAL (SELECT array_agg(nullif(i * i % 80, 41) ORDER BY i) AS a FROM generate_series(1, n) i) v;
