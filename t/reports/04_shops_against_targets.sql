-- Each shop's months against its targets, with the year so far and its place in the region.
WITH actual AS (
	SELECT shop_id, year, month, sum(amount) AS sales
	FROM pg.public.shop_sales JOIN sqlite.main.calendar USING (day_id)
	WHERE year = 2024
	GROUP BY shop_id, year, month
), compared AS (
	SELECT shop_id, month, coalesce(sales, 0) AS sales, target
	FROM actual FULL JOIN (SELECT * FROM mysql.test.targets WHERE year = 2024) t USING (shop_id, year, month)
)
SELECT region, shop, to_char(make_date(2024, month::int, 1), 'Mon YYYY') AS period, sales, target,
	sum(sales) OVER so_far AS sales_so_far, sum(sales - target) OVER so_far AS ahead_so_far,
	count(*) FILTER (WHERE sales < target) OVER so_far AS months_missed,
	rank() OVER (PARTITION BY region, month ORDER BY sales / nullif(target, 0) DESC NULLS LAST) AS place
FROM compared
JOIN sqlite.main.shops USING (shop_id)
JOIN sqlite.main.cities USING (city_id)
JOIN sqlite.main.regions USING (region_id)
WINDOW so_far AS (PARTITION BY shop_id ORDER BY month)
ORDER BY region, shop, month;
