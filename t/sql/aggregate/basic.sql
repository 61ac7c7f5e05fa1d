-- Result types and numeric scales, with and without groups.
SELECT count(*), count(n), count(name), sum(id), avg(id), sum(n), avg(n), sum(price), avg(price)
	FROM each.items;
SELECT grp, count(*), count(n), sum(id), avg(id), sum(n), avg(n), sum(price), avg(price)
	FROM each.items GROUP BY grp;
SELECT min(n), max(n), min(price), max(price), min(ratio), max(ratio), min(name), max(name),
	min(note), max(note), min(day), max(day), min(at), max(at) FROM each.items;
SELECT grp, min(n), max(n), min(price), max(price), min(ratio), max(ratio), min(name), max(name),
	min(note), max(note), min(day), max(at) FROM each.items GROUP BY grp;
SELECT tag, count(n), sum(n), avg(n), sum(amount), avg(amount), min(amount), max(day),
	sum(n::int2), avg(n::int2), sum(amount::float8), avg(amount::real), sum(n::real)
	FROM each.events GROUP BY tag;

-- No rows, and only NULLs.
SELECT count(*), count(n), sum(id), avg(id), sum(n), avg(price), sum(ratio), avg(ratio), min(n),
	max(name), min(price), bool_and(n > 0), bit_or(n), string_agg(name, ',')
	FROM items WHERE id < 0;
SELECT count(n), sum(grp), sum(n), avg(price), sum(ratio), min(ratio), max(name), bool_or(n > 0),
	string_agg(name, ',') FROM items WHERE id = 12;
SELECT count(NULL), count(1), sum(1), min('a'), max(NULL::int) FROM items;
SELECT sum(name) FROM items;
SELECT min(n > 0) FROM items;

-- A sum prints with the most decimals of any term, and outgrows 64 and 128 bits.
SELECT g, sum(x), avg(x), min(x), max(x) FROM (VALUES
	(1, 1), (1, 2.50), (1, 0.125), (2, 7), (2, 8), (3, 1.0), (3, -1.00000),
	(4, 99999999999999999999999999999999999999), (4, 99999999999999999999999999999999999999),
	(4, 0.5), (5, 1e60), (5, 1e-60), (5, -3), (6, 'NaN'), (6, 1), (7, 'Infinity'), (7, 1),
	(8, 'Infinity'), (8, '-Infinity')) t(g, x) GROUP BY g;
SELECT grp, sum(CASE WHEN grp > 2 THEN amount ELSE 0 END),
	max(CASE WHEN grp > 2 THEN amount ELSE 0 END) FROM events GROUP BY grp;
SELECT sum(CASE WHEN id < 0 THEN amount ELSE 1 END) FROM events;
SELECT sum(9223372036854775807 - id), avg(-9223372036854775807 + id), sum(amount * 1e33),
	sum(amount * amount * amount * amount * amount * amount), sum(amount / id) FROM events;
SELECT grp, sum(9223372036854775807 - id), sum(amount * 1e33), max(amount * 1e40 + id)
	FROM events GROUP BY grp;

-- Floats: NaN is the greatest, and only finite terms can overflow.
SELECT g, sum(x), avg(x), min(x), max(x) FROM (VALUES (1, 'NaN'::float8), (1, 1), (2, 1),
	(2, 'NaN'), (3, 'Infinity'), (3, 1), (4, 'Infinity'), (4, '-Infinity'), (5, '-0')) t(g, x)
	GROUP BY g;
SELECT min(x), max(x) FROM (VALUES ('NaN'::float8), (1), ('-Infinity')) t(x);
SELECT sum(x) FROM (VALUES (1e308::float8), (1e308)) t(x);
SELECT sum(x) FROM (VALUES (3e38::real), (3e38)) t(x);

SELECT sum(x), avg(x), min(x), max(x) FROM (VALUES (interval '1 month'), ('29 days'),
	('-3 hours'), (NULL), ('1 year 2 days 00:00:01')) t(x);
SELECT min(x), max(x) FROM (VALUES (ARRAY[1, 2]), (ARRAY[1]), (ARRAY[1, NULL]), (NULL)) t(x);
SELECT min(name::char(8)), max(name::char(8)), min(at::time), max(at::timestamptz),
	min(id::oid) FROM items;
SELECT min(x), max(x) FROM (VALUES (timetz '10:00+05'), ('08:00+00'), ('01:00-09')) t(x);

SELECT grp, bool_and(n > 0), bool_or(n > 0), every(id > 1), bit_and(n), bit_or(id),
	bit_xor(id::int2) FROM each.items GROUP BY grp;

-- Each value but the first follows its own row's delimiter.
SELECT string_agg(name, ', ' ORDER BY id), string_agg(name, note ORDER BY id DESC),
	string_agg(name, NULL ORDER BY name), string_agg(name::bytea, '\x00' ORDER BY id)
	FROM each.items;
SELECT grp, string_agg(DISTINCT tag, '|' ORDER BY tag) FROM events GROUP BY grp;
SELECT string_agg(x, '') FROM (VALUES (''), ('')) t(x);
SELECT string_agg(tag, ',') FROM (SELECT tag FROM events ORDER BY n, id) t;

-- The extreme at each place of a short batch.
SELECT n, (SELECT ARRAY[min(x), max(-x), min(x * 0.5), max(x * -0.5), min(x * 1e20), max(x * -1e20)]
	FROM (SELECT abs(i - n % 10) AS x FROM generate_series(0, n / 10) i) s)
FROM generate_series(0, 99) n;
SELECT min(x), max(x), min(-x), max(-x), min(x * 0.5), max(x * 0.5)
FROM (SELECT abs(i - 1) AS x FROM generate_series(1, 7) i) s;
SELECT min(x), max(x), min(-x), max(-x), min(x * 0.5), max(x * 0.5)
FROM (SELECT abs(i - 4) AS x FROM generate_series(1, 7) i) s;
SELECT min(x), max(x), min(-x), max(-x), min(x * 0.5), max(x * 0.5)
FROM (SELECT abs(i - 6) AS x FROM generate_series(1, 7) i) s;
SELECT min(x), max(x), min(-x), max(-x), min(x * 0.5), max(x * 0.5)
FROM (SELECT abs(i - 7) AS x FROM generate_series(1, 7) i) s;
SELECT min(x)::text, max(x)::text, sum(x)::text FROM unnest('{NaN,1,-1,NaN,2}'::float8[]) x;
SELECT min(x)::text, max(x)::text, sum(x)::text FROM unnest('{0,-0}'::float8[]) x;
SELECT min(x)::text, max(x)::text, sum(x)::text FROM unnest('{-0,0}'::float8[]) x;
SELECT min(x)::text, max(x)::text, sum(x)::text FROM unnest('{-0,-0}'::float8[]) x;
SELECT min(x)::text, max(x)::text, sum(x)::text FROM unnest('{1,Infinity,-Infinity}'::float8[]) x;
SELECT min(x)::text, max(x)::text, sum(x)::text FROM unnest('{1e308,1e308,-1e308}'::float8[]) x;
SELECT min(x)::text, max(x)::text, sum(x)::text FROM unnest('{1.0,2.00,1.00,2.0}'::numeric[]) x;
SELECT min(x)::text, max(x)::text, sum(x)::text FROM unnest('{1e20,100000000000000000000.0}'::numeric[]) x;
SELECT min(x)::text, max(x)::text, sum(x)::text FROM unnest('{1 day,24 hours}'::interval[]) x;
SELECT min(x), max(x), min(x || 'z'), max('a' || x)
FROM unnest(ARRAY['abcdefghijklm', 'abcdefghijkl', 'abcdefghijké', 'abcdefghijklé', 'abcde', 'abcd']) x;
SELECT min('a long shared start ' || i * 7 % 3001), max('name ' || i * 7 % 3001) FROM generate_series(1, 5000) i;
