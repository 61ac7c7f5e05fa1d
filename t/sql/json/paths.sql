-- SQL/JSON paths, in lax and strict mode.
CREATE TABLE paths (p text);
INSERT INTO paths VALUES ('$'), ('$.a'), ('$."a".b'), ('$.*'), ('$[*]'), ('$[0]'), ('$[last]'), ('$[0 to 1, last - 1]'),
  ('$[1.7]'), ('$[9]'), ('$.a[*].b'), ('$.**'), ('$.**{1}'), ('$.**{2 to last}'), ('$.**{last}'), ('$.**.b'),
  ('$[*] ? (@ > 1)'), ('$ ? (@.a.b == 1 || !(@ == null))'), ('$.a ? (@.b >= $x && @.b <> 3)'), ('$ ? (exists (@.a))'),
  ('$[*] ? ((@ > 1) is unknown)'), ('$[*] ? (@ starts with "a")'), ('$[*] ? (@ like_regex "^A.c$" flag "i")'),
  ('$[*] ? (@ like_regex "." flag "q")'), ('$[*] == true'), ('$.a.b < 2'), ('$.type()'), ('$.size()'), ('$[*].abs()'),
  ('$[0].floor() + $[1].ceiling() * 2'), ('-$[*]'), ('$[0] / 0'), ('($[0] + 1).type()'), ('$[1] % 2 - -1'),
  ('$[*].double()'), ('$.keyvalue().key'), ('"a\u00e9\x41\n"'), ('1.5e2'), ('(1).type()'), ('null'), ('$x'),
  ('1 - (2 - 3) * 4 /* note */'), ('$.type'), ('$[*] ? (@ < "b")');
SELECT p, p::jsonpath, ('strict ' || p)::jsonpath FROM paths;
SELECT b, m || p, jsonb_path_query_array(b, (m || p)::jsonpath, '{"x": 2}', true),
  jsonb_path_query_first(b, (m || p)::jsonpath, '{"x": 2}', true), jsonb_path_exists(b, (m || p)::jsonpath, '{"x": 2}', true),
  jsonb_path_match(b, (m || p)::jsonpath, '{"x": 2}', true),
  CASE WHEN p !~ '\$x' THEN ARRAY[b @? (m || p)::jsonpath, b @@ (m || p)::jsonpath] END
FROM paths, (VALUES ('lax '), ('strict ')) modes (m), (VALUES ('{"a": [{"b": 1}, {"b": 2}, 3], "c": null}'::jsonb),
  ('{"a": {"b": 1}}'), ('[-1.5, 2.5, 3]'), ('["abc", "1.5", true, null, [4], "a.c"]'), ('7'), ('[]')) d (b);
SELECT jsonb_path_query('{"a": [1, 2, 3]}', '$.a[*] ? (@ >= 2)');
SELECT * FROM jsonb_path_query('{"a": 1, "b": [2]}', '$.keyvalue()');
SELECT jsonb_path_query('{}', 'strict $.a');
SELECT jsonb_path_query('1', 'strict $.*');
SELECT jsonb_path_query('1', 'strict $[*]');
SELECT jsonb_path_query('[]', 'strict $[0]');
SELECT jsonb_path_query('[1, 2]', '$ + 1');
SELECT jsonb_path_query('"a"', '-$');
SELECT jsonb_path_query('"a"', '$.abs()');
SELECT jsonb_path_query('1', '$ / 0');
SELECT jsonb_path_query('1', '$x');
SELECT jsonb_path_query('1', '$', '[]');
SELECT jsonb_path_match('1', '$');
SELECT ''::jsonpath;
SELECT '$.'::jsonpath;
SELECT '@'::jsonpath;
SELECT 'last'::jsonpath;
SELECT '$ ? (1)'::jsonpath;
SELECT '1 < 2 < 3'::jsonpath;
SELECT '1a'::jsonpath;
SELECT '$ ? (@ like_regex "(")'::jsonpath;
SELECT '$ ? (@ like_regex "a" flag "z")'::jsonpath;
-- refused
SELECT jsonb_path_query('"2020-01-01"', '$.datetime()');
