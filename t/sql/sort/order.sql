-- Every layout of key, in both directions and with NULLs at either end.
SELECT id, n FROM each.items ORDER BY n, id;
SELECT id, price FROM each.items ORDER BY price DESC, id;
SELECT id, ratio FROM each.items ORDER BY ratio NULLS FIRST, id DESC;
SELECT id, name FROM each.items ORDER BY name DESC NULLS LAST;
SELECT id, note FROM each.items ORDER BY note, id;
SELECT id FROM each.items ORDER BY n > 0, at DESC, id;
SELECT id FROM items ORDER BY name::char(8), id;
SELECT id FROM items ORDER BY ARRAY[grp, n] DESC, id;
SELECT id FROM items ORDER BY (grp, name), id;
SELECT id FROM items ORDER BY price * 1e20 DESC, id;
SELECT id FROM items ORDER BY price * 1e50, id;
SELECT i FROM (VALUES (1, 'NaN'::float8), (2, 0), (3, '-0'), (4, 'Infinity'), (5, '-Infinity'),
	(6, 0), (7, -1e-310)) t(i, x) ORDER BY x, i;
SELECT i FROM (VALUES (1, 'NaN'), (2, 1.0), (3, 1.00), (4, 1), (5, '-Infinity'), (6, 1e40)) t(i, x)
	ORDER BY x::numeric, i;
SELECT i FROM (VALUES (1, interval '1 month'), (2, '30 days'), (3, '29 days 25 hours'),
	(4, '720 hours'), (5, '-1 year')) t(i, x) ORDER BY x DESC, i;
SELECT x FROM (VALUES ('\x00'::bytea), ('\x'), ('\x0000'), ('\x01'), ('\x0001'), ('\xff')) t(x)
	ORDER BY x DESC;
SELECT id FROM items WHERE id < 0 ORDER BY n;

-- Keys longer than one word, and many ties.
SELECT id FROM each.events ORDER BY tag DESC, grp NULLS FIRST, amount, n DESC, day, id;
SELECT id FROM events ORDER BY repeat('a', id % 300) || grp, id DESC;

-- Enough rows to be dealt into buckets.  The sum weighs each row by its place.
SELECT sum(i::numeric * place) FROM (SELECT i, row_number() OVER () AS place FROM (
	SELECT i FROM generate_series(1::int8, 140000) i ORDER BY i % 3, i * 7919 % 10007 DESC, i) t) u;

-- Top-N, with input that rises, falls and ties on the first key.
SELECT id FROM each.events ORDER BY n, id LIMIT 7;
SELECT id FROM each.events ORDER BY tag DESC, id DESC LIMIT 5 OFFSET 1100;
SELECT id FROM events ORDER BY amount::float8 DESC NULLS LAST, id LIMIT 20;
SELECT id FROM events ORDER BY amount NULLS FIRST, id DESC LIMIT 9;
SELECT i FROM generate_series(1, 20000) i ORDER BY i DESC LIMIT 3;
SELECT i FROM generate_series(1, 20000) i ORDER BY i % 2, (i / 7)::text DESC, i LIMIT 3000;
SELECT i FROM generate_series(1, 20000) i ORDER BY ARRAY[i % 10, -i] LIMIT 4;
SELECT n FROM each.events ORDER BY n DESC NULLS LAST FETCH FIRST 7 ROWS WITH TIES;
SELECT grp FROM events ORDER BY grp DESC OFFSET 2 FETCH FIRST ROW WITH TIES;
