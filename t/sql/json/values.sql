-- Reading, printing, ordering and taking apart json and jsonb.
CREATE TABLE documents (j json, b jsonb);
INSERT INTO documents SELECT v::json, v::jsonb FROM (VALUES ('null'), ('true'), ('false'), ('1.50'), ('-0'), ('1e3'),
  ('-1.2E-3'), ('123456789012345678901234567890123456789012345.678'), ('""'), ('"a"'), ('[]'), ('{}'), (NULL),
  ('"\u00e9\ud83d\ude00 \" \\ \/ \b\f\n\r\t\u0001 é"'), ('[1, "a", null, [2, {"a": "]"}], {"b": 2}]'),
  ('{"bb": 1, "a" : { "b": [10, 20 ], "c": null}, "bb": "two", "": 0, "\u0063": true}'), ('["a"]'),
  ('{"a": 1}'), ('{"a": "x", "1": [null]}')) t (v);
SELECT j, b, j::jsonb, b::json, json_typeof(j), jsonb_typeof(b), json_strip_nulls(j), jsonb_strip_nulls(b), jsonb_pretty(b)
FROM documents;
SELECT b FROM documents ORDER BY b;
SELECT '1.0'::jsonb = '1'::jsonb, '{"a": 1, "b": 2}'::jsonb = '{"b": 2, "a": 1}', '[1, 2]'::jsonb > '[3]';
SELECT j -> 'a', j ->> 'a', j -> 'bb', j ->> 'c', j -> '', j -> 0, j ->> 1, j -> -1, j ->> 2, j -> 9, j #> '{a,b,1}',
  j #>> '{3,-1,a}', j #>> '{}', j #> '{a,NULL}', json_extract_path(j, 'a', 'b'), json_extract_path_text(j, '1') FROM documents;
SELECT b -> 'a', b ->> 'a', b -> 'bb', b ->> 'c', b -> '', b -> 0, b ->> 1, b -> -1, b ->> 2, b -> 9, b #> '{a,b,1}',
  b #>> '{3,-1,a}', b #>> '{}', b #> '{0}', jsonb_extract_path(b, 'a', 'b'), jsonb_extract_path_text(b, '1'),
  b['a']['b'][0], b[1], b['1'] FROM documents;
SELECT x.b, y.b, x.b @> y.b, x.b <@ y.b, x.b || y.b FROM documents x, documents y;
SELECT b, b ? 'a', b ?| '{z,bb}', b ?& '{a,c,NULL}', b @> '[[{}]]', b @> '{"a": {"b": [20.0]}}', b @> '{"a": {"b": 20}}' FROM documents;
SELECT json_array_length('[1, [2, 3] ]'), jsonb_array_length('[]');
SELECT jsonb_array_length('{}');
SELECT '2.5'::jsonb::int, '2.5'::jsonb::numeric, '2.5'::jsonb::float8, 'true'::jsonb::bool, '1e10'::jsonb::int8;
SELECT '"1"'::jsonb::int;
SELECT '1e10'::jsonb::int;
SELECT ''::json;
SELECT '01'::json;
SELECT '1.'::jsonb;
SELECT '[1,]'::jsonb;
SELECT '{"a" 1}'::json;
SELECT '{a: 1}'::jsonb;
SELECT '"\x"'::json;
SELECT '"open'::json;
SELECT 'true false'::json;
SELECT E'"a\nb"'::jsonb;
SELECT '"\u0000"'::json;
SELECT '"\u0000"'::jsonb;
SELECT '"\ud83d"'::jsonb;
SELECT '1e1000000'::jsonb;
SELECT repeat('[', 100000)::jsonb;

SELECT e.* FROM documents, json_each(j) e WHERE json_typeof(j) = 'object';
SELECT * FROM jsonb_each('{"b": [1], "a": "x"}'), json_each_text('{"a": "x\n", "b": null, "c": {"d":1}}') t;
SELECT * FROM jsonb_each_text('{"a": "x", "b": null, "c": {"d":1}}');
SELECT json_array_elements('[1, "a", null]'), jsonb_array_elements('[{"a":1}]'), json_array_elements_text('["a", null]'),
  jsonb_array_elements_text('[true, "b"]'), json_object_keys('{"b": 1, "a": 2, "b": 3}'), jsonb_object_keys('{"b": 1, "a": 2}');
SELECT * FROM jsonb_array_elements('[1, 2]') WITH ORDINALITY;
SELECT jsonb_array_elements('{}');
SELECT json_each('[]');
SELECT * FROM json_to_record('{"a": 1, "b": "x", "c": [[1], [2]], "d": "s", "e": "{3}"}')
  AS r (a int, b text, c int[], d jsonb, e int[], f date);
SELECT * FROM jsonb_to_recordset('[{"a": 1.25, "b": [1]}, {"a": null}]') AS r (a numeric(3,1), b text);

-- like: SELECT 'x' AS a, '2.50' AS b, NULL::text AS c, 'true' AS d, NULL::text AS e
SELECT json_extract_scalar('{"a": [{"b c": "x"}]}', '$.a[0]["b c"]') AS a, json_extract_scalar('[2.50]'::jsonb, '$[0]') AS b,
  json_extract_scalar('{"a": []}', '$.a') AS c, json_extract_scalar('true'::json, '$') AS d, json_extract_scalar('{', '$') AS e;

-- Numbers are contained whatever their decimals.
SELECT a, b, a @> b FROM unnest('{0, 0.00, -0.0, 1, 1.0, 10, 10.0, 100, 1.10, 1.1, 1e1}'::jsonb[]) a,
  unnest('{0, 0.0, 1, 1.00, 10, 100.0, 1.1}'::jsonb[]) b;

-- Long arrays on both sides.
WITH lists AS (
  SELECT step, jsonb_agg(CASE g % 4 WHEN 0 THEN to_jsonb(round(g, step)) WHEN 1 THEN to_jsonb(g::text)
                           WHEN 2 THEN jsonb_build_array(g) ELSE 'null' END ORDER BY g * 37 % 101, g) AS list,
         jsonb_object_agg(g, g) AS object, array_agg(nullif(g, 1)::text) AS names,
         array_agg(g::text) FILTER (WHERE g % 4 = 1) AS strings
  FROM generate_series(1, 3) step, generate_series(1, 600, step) g GROUP BY step)
SELECT a.step, b.step, a.list @> b.list, a.list ?& b.strings, a.list ?| b.names, a.list - b.names, a.object - b.names
FROM lists a, lists b;
