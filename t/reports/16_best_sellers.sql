-- The three best products of each country and department, and how they ranked a year earlier.
WITH sold AS (
	SELECT s.day_id, h.city_id, s.product_id, s.amount
	FROM pg.public.shop_sales s JOIN sqlite.main.shops h USING (shop_id)
	UNION ALL
	SELECT s.day_id, c.city_id, s.product_id, s.amount
	FROM mysql.test.online_sales s JOIN mysql.test.customers c USING (customer_id)
), ranked AS (
	SELECT country, department, product, year, sum(amount) AS sales,
		rank() OVER (PARTITION BY country, department, year ORDER BY sum(amount) DESC) AS place,
		sum(amount) / sum(sum(amount)) OVER (PARTITION BY country, department, year) AS share
	FROM sold
	JOIN sqlite.main.calendar USING (day_id)
	JOIN sqlite.main.cities USING (city_id)
	JOIN sqlite.main.regions USING (region_id)
	JOIN pg.public.products USING (product_id)
	JOIN sqlite.main.categories USING (category_id)
	WHERE year IN (2023, 2024)
	GROUP BY country, department, product, year
)
SELECT now.country, now.department, now.place, now.product, now.sales,
	round(100 * now.share, 2) AS share, coalesce(was.place::text, 'new') AS last_year
FROM ranked now
LEFT JOIN ranked was ON was.country = now.country AND was.product = now.product AND was.year = 2023
WHERE now.year = 2024 AND now.place <= 3
ORDER BY 1, 2, 3, 4;
