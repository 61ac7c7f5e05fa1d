-- Arrays that end inside a batch of results, at its end, or several batches later.
SELECT n, o, x FROM (VALUES (2048), (0), (1), (NULL), (2047), (5000)) v (n),
	unnest((SELECT array_agg(nullif(i, 2040)) FROM generate_series(1, n) i)) WITH ORDINALITY u (x, o);
SELECT i, unnest(ARRAY[i * 0.5, NULL, i * 1e17, 0.001]) FROM generate_series(1, 1200) i;
SELECT i, unnest(string_to_array(repeat('a rather long word,b,', i % 3), ',', '')) FROM generate_series(1, 1500) i;
