-- Making and changing JSON.
SET TimeZone = 'Asia/Kolkata';
SET DateStyle = 'German';
SELECT to_json(t), to_jsonb(t), row_to_json(t, true) FROM (SELECT 1 AS "a b", 1.50 AS n, 'NaN'::numeric AS nan,
  1e100::float8 AS f, '-inf'::float4 AS inf, true AS yes, E'q"\n' AS s, NULL::int AS nothing, date '0044-03-15 BC' AS d,
  timestamp '2001-02-03 04:05:06.7' AS ts, timestamptz '2001-02-03 04:05Z' AS tz, 'infinity'::timestamp AS far,
  interval '1 day' AS i, time '04:05' AS tm, '\x01'::bytea AS bytes, ARRAY[[1, NULL]] AS a, ROW(1, 'x') AS r,
  '{"b":  1}'::json AS j, '{"b":  1}'::jsonb AS jb, 7::oid AS o) t;
SELECT to_json('a'::text), to_jsonb(NULL::int), array_to_json(ARRAY[[1, 2], [3, 4]], true), array_to_json('{}'::int[]);
SELECT json_build_array(), json_build_array(1, 'a', NULL, ARRAY[1]), jsonb_build_array(1.0, ROW(1)), json_build_object(),
  json_build_object('a', 1, 2, NULL, true, 'x', date '2001-02-03', 1.5), jsonb_build_object('b', 1, 'a', 2, 'b', 3);
SELECT json_build_object('a');
SELECT jsonb_build_object(NULL, 1);
SELECT json_build_object(NULL, 1);
SELECT json_build_object(ARRAY[1], 1);
SELECT json_object('{a,1,b,NULL}'), jsonb_object('{{b,1},{a,2}}'), json_object('{a,b}', '{1,2}'), json_object('{}');
SELECT json_object('{a}');
SELECT json_object('{a}', '{1,2}');
SELECT json_object('{NULL,1}');
SELECT json_agg(v ORDER BY k), jsonb_agg(v ORDER BY k), json_agg(t ORDER BY k), json_agg(ARRAY[k] ORDER BY k),
  json_object_agg(k, v ORDER BY k), jsonb_object_agg(k, t), json_agg(v) FILTER (WHERE false)
FROM (VALUES (1, 'a'), (2, NULL), (3, 'c')) t (k, v);
SELECT jsonb_object_agg(NULL::text, 1);
SELECT json_object_agg(NULL::text, 1);

-- With a constant NULL, jsonb_set_lax of PostgreSQL 15.18 fails on later rows.
SELECT b, p, jsonb_set(b, p, '9'), jsonb_set(b, p, '9', false), b #- p, jsonb_set_lax(b, p, nullif(b, b)),
  jsonb_set_lax(b, p, NULL, true, 'delete_key'), jsonb_set_lax(b, p, NULL, true, 'return_target')
FROM (VALUES ('{"0": [1, {"1": 2}], "1": 3}'::jsonb), ('[[1, 2], 3]'), ('[]'), ('{}')) d (b),
  (VALUES ('{}'::text[]), ('{0}'), ('{-1}'), ('{7}'), ('{-7}'), ('{0,1}'), ('{0,-9}'), ('{0,1,1}'), ('{1,0}'), ('{5,5}')) s (p);
SELECT p, jsonb_insert('{"a": [1, 2]}', p, '9'), jsonb_insert('{"a": [1, 2]}', p, '9', true)
FROM (VALUES ('{a,0}'::text[]), ('{a,-1}'), ('{a,9}'), ('{a,-9}'), ('{b}'), ('{b,c}')) s (p);
SELECT jsonb_insert('{"a": 1}', '{a}', '2');
SELECT jsonb_set('1', '{a}', '2');
SELECT jsonb_set('[1]', '{a}', '2');
SELECT jsonb_set('{"a": 1}', '{NULL}', '2');
SELECT jsonb_set_lax('{}', '{a}', NULL, true, 'raise_exception');
SELECT jsonb_set_lax('{}', '{a}', NULL, true, 'shrug');
SELECT '{"a": 1, "b": 2}'::jsonb - 'a', '["a", 1, "a"]'::jsonb - 'a', '{"a": 1, "b": 2}'::jsonb - '{a,b,NULL}'::text[],
  '[1, 2, 3]'::jsonb - 1, '[1, 2, 3]'::jsonb - -1, '[1]'::jsonb - 5;
SELECT '1'::jsonb - 'a';
SELECT '{}'::jsonb - 0;
