-- like: SELECT grp, count(*) FILTER (WHERE n > 0) AS c FROM each.items GROUP BY grp
SELECT grp, count_if(n > 0) AS c FROM each.items GROUP BY grp;

-- The value may be NULL; a row whose key is NULL does not count.
-- like: SELECT grp, (array_agg(tag ORDER BY n * 10000 + id) FILTER (WHERE n IS NOT NULL))[1] AS a,
-- like: (array_agg(amount ORDER BY id::text DESC))[1] AS b,
-- like: (array_agg(id ORDER BY ARRAY[n, id] DESC))[1] AS c FROM each.events GROUP BY grp
SELECT grp, min_by(tag, n * 10000 + id) AS a, max_by(amount, id::text) AS b,
	max_by(id, ARRAY[n, id]) AS c FROM each.events GROUP BY grp;
-- like: SELECT NULL::int AS a, NULL::text AS b, 0::int8 AS c, NULL::int AS d
SELECT max_by(id, n) AS a, arbitrary(note) AS b, approx_distinct(n) AS c,
	approx_percentile(grp, 0.5) AS d FROM items WHERE id = 12;
SELECT max_by(1, '{}'::json);

-- like: SELECT tag, min(tag) AS a, min(length(tag)) AS b FROM events GROUP BY tag
SELECT tag, arbitrary(tag::text) AS a, any_value(length(tag)) AS b FROM events GROUP BY tag;

-- The sketches are exact for small inputs.
-- like: SELECT grp, count(DISTINCT tag) AS a, count(DISTINCT n % 9) AS b,
-- like: percentile_disc(0.3) WITHIN GROUP (ORDER BY n) AS c,
-- like: percentile_disc(ARRAY[0, 0.5, 1]) WITHIN GROUP (ORDER BY amount::float8 - 100) AS d
-- like: FROM each.events GROUP BY grp
SELECT grp, approx_distinct(tag) AS a, approx_distinct(n % 9, 0.01) AS b,
	approx_percentile(n, 0.3) AS c, approx_percentile(amount - 100, ARRAY[0, 0.5, 1]) AS d
	FROM each.events GROUP BY grp;

-- For large ones they keep within three standard errors, and within 0.5% of the rank.
-- like: SELECT true AS a, true AS b, true AS c, true AS d, true AS e
SELECT abs(approx_distinct(i) / 300000.0 - 1) < 0.069 AS a,
	abs(approx_distinct('key ' || i % 3000) / 3000.0 - 1) < 0.069 AS b,
	abs(approx_distinct(i, 0.005) / 300000.0 - 1) < 0.015 AS c,
	abs(approx_percentile(i, 0.9) - 270000) < 1500 AS d,
	abs(approx_percentile(i::int8 * 7919 % 300000, 0.1) - 30000) < 1500 AS e
	FROM generate_series(1, 300000) i;

-- like: SELECT set_config('DateStyle', 'none such', true)
SELECT approx_distinct(id, 0.5) FROM items;
-- like: SELECT percentile_disc(2) WITHIN GROUP (ORDER BY id) FROM items
SELECT approx_percentile(id, 2) FROM items;
