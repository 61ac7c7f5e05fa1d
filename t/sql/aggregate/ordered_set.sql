SELECT grp, percentile_cont(0.5) WITHIN GROUP (ORDER BY amount),
	percentile_cont(0.123) WITHIN GROUP (ORDER BY n DESC),
	percentile_disc(0.5) WITHIN GROUP (ORDER BY amount),
	percentile_disc(0.9) WITHIN GROUP (ORDER BY tag DESC),
	percentile_disc(0) WITHIN GROUP (ORDER BY day),
	percentile_disc(1) WITHIN GROUP (ORDER BY n::float8) FROM each.events GROUP BY grp;
SELECT percentile_cont(ARRAY[0, 0.25, NULL, 1]) WITHIN GROUP (ORDER BY price),
	percentile_disc(ARRAY[[0.1, 0.5], [0.75, 1]]) WITHIN GROUP (ORDER BY name),
	percentile_disc('{}'::float8[]) WITHIN GROUP (ORDER BY id),
	percentile_cont(NULL::float8) WITHIN GROUP (ORDER BY id) FROM items;
SELECT percentile_cont(0.3) WITHIN GROUP (ORDER BY x), percentile_disc(0.3) WITHIN GROUP (ORDER BY x),
	percentile_cont(ARRAY[0.5, 0.9]) WITHIN GROUP (ORDER BY x DESC)
	FROM (VALUES (interval '1 month'), ('2 days'), ('5 hours'), (NULL)) t(x);
SELECT percentile_disc(ARRAY[0, 0.3, 0.5, 1]) WITHIN GROUP (ORDER BY x)
	FROM (VALUES ('NaN'::float8), (-1.5), ('-Infinity'), (2), (-0.5)) t(x);
SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY ARRAY[grp, id]),
	percentile_disc(0.5) WITHIN GROUP (ORDER BY n > 0) FILTER (WHERE id > 3) FROM items;
SELECT grp, percentile_disc(grp / 10.0) WITHIN GROUP (ORDER BY n) FROM events GROUP BY grp;
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY id), mode() WITHIN GROUP (ORDER BY id)
	FROM items WHERE id < 0;
SELECT percentile_cont(1.5) WITHIN GROUP (ORDER BY id) FROM items;
SELECT percentile_disc(ARRAY[0.5, -1]) WITHIN GROUP (ORDER BY id) FROM items;

-- Of several values that are as frequent, mode gives the first.
SELECT grp, mode() WITHIN GROUP (ORDER BY tag), mode() WITHIN GROUP (ORDER BY tag DESC),
	mode() WITHIN GROUP (ORDER BY n), mode() WITHIN GROUP (ORDER BY amount DESC)
	FROM each.events GROUP BY grp;

SELECT grp, rank(7) WITHIN GROUP (ORDER BY n), dense_rank(7) WITHIN GROUP (ORDER BY n DESC),
	percent_rank(7) WITHIN GROUP (ORDER BY n NULLS FIRST), cume_dist(7) WITHIN GROUP (ORDER BY n),
	rank(NULL) WITHIN GROUP (ORDER BY n), rank(10.5) WITHIN GROUP (ORDER BY id),
	dense_rank('b3', 20) WITHIN GROUP (ORDER BY tag, amount DESC) FROM each.events GROUP BY grp;
SELECT rank(1) WITHIN GROUP (ORDER BY id), dense_rank(1) WITHIN GROUP (ORDER BY id),
	percent_rank(1) WITHIN GROUP (ORDER BY id), cume_dist(1) WITHIN GROUP (ORDER BY id)
	FROM items WHERE id < 0;
SELECT rank(1, 2) WITHIN GROUP (ORDER BY id) FROM items;
