-- The hours at which each kind of shop, and the web site, are busiest.
WITH visits AS (
	SELECT format AS place, day_id, hour, receipt_id AS visit, sum(amount) AS spent, sum(quantity) AS units
	FROM pg.public.shop_sales JOIN sqlite.main.shops USING (shop_id)
	GROUP BY format, day_id, hour, receipt_id
	UNION ALL
	SELECT 'web', day_id, extract(hour FROM placed_at)::int, order_id, sum(amount), sum(quantity)
	FROM mysql.test.online_sales
	GROUP BY 2, 3, 4
), hourly AS (
	SELECT place, CASE WHEN is_holiday OR weekday > 5 THEN 'free' ELSE 'working' END AS kind_of_day,
		hour, count(*) AS visits, round(avg(spent), 2) AS basket, round(avg(units), 2) AS units
	FROM visits JOIN sqlite.main.calendar USING (day_id)
	WHERE year >= 2023
	GROUP BY 1, 2, 3
)
SELECT place, kind_of_day, format('%s:00', lpad(hour::text, 2, '0')) AS hour, visits, basket, units,
	sum(visits) OVER (day ORDER BY hour RANGE BETWEEN 1 PRECEDING AND 1 FOLLOWING) AS three_hours,
	repeat('*', (20 * visits / max(visits) OVER day)::int) AS bar
FROM hourly
WINDOW day AS (PARTITION BY place, kind_of_day)
ORDER BY 1, 2, 3;
