SELECT id, rank() OVER w, dense_rank() OVER w, percent_rank() OVER w, cume_dist() OVER w
	FROM each.items WINDOW w AS (PARTITION BY grp ORDER BY price DESC);
SELECT id, row_number() OVER (ORDER BY name, id), rank() OVER (), cume_dist() OVER (),
	dense_rank() OVER (PARTITION BY lower(name) ORDER BY ratio) FROM each.items;
SELECT id, rank() OVER w, dense_rank() OVER w, percent_rank() OVER w, cume_dist() OVER w
	FROM each.events WINDOW w AS (PARTITION BY tag, grp % 2 ORDER BY day DESC);
SELECT id, rank() OVER (PARTITION BY ARRAY[grp] ORDER BY name::char(8)) FROM items;
SELECT id, row_number() OVER (ORDER BY id), sum(n) OVER () FROM items WHERE id < 0;
SELECT row_number() OVER (), count(*) OVER () FROM items;
SELECT grp, sum(amount), rank() OVER (ORDER BY sum(amount) DESC), sum(sum(amount)) OVER ()
	FROM each.events GROUP BY grp;

SELECT id, ntile(1) OVER w, ntile(5) OVER w, ntile(100) OVER w, ntile(NULL) OVER w
	FROM items WINDOW w AS (ORDER BY id);
SELECT id, ntile(grp + 1) OVER (PARTITION BY grp ORDER BY id) FROM events;
SELECT ntile(0) OVER () FROM items;

SELECT id, lag(name) OVER w, lead(price) OVER w, lag(n, 2) OVER w, lead(day, -1) OVER w,
	lag(note, grp::int) OVER w, lead(id, 0) OVER w, lag(id, 2147483647) OVER w
	FROM each.items WINDOW w AS (ORDER BY id);
SELECT id, lag(price, 1, 0) OVER w, lead(name, 1, 'none') OVER w, lag(id, grp, 0.5) OVER w,
	lead(n, 1, id) OVER w, lag(1) OVER w FROM items WINDOW w AS (PARTITION BY grp ORDER BY id);
SELECT id, lag(tag, 2500) OVER (ORDER BY id), lead(amount, 3) OVER (PARTITION BY tag ORDER BY id)
	FROM events;

SELECT id, first_value(name) OVER w, last_value(price) OVER w, nth_value(note, 2) OVER w,
	nth_value(id, grp::int) OVER w FROM each.items WINDOW w AS (PARTITION BY grp ORDER BY id);
SELECT nth_value(id, 0) OVER () FROM items;

-- Several runs of partitions, and one partition longer than a run.
SELECT sum(i * r), sum(i * s) FROM (SELECT i,
	row_number() OVER (PARTITION BY least(i % 5000, 2000) ORDER BY i DESC) AS r,
	sum(i) OVER (PARTITION BY i / 7 ORDER BY i) AS s FROM generate_series(1::int8, 70000) i) t;
