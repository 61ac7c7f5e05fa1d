-- The longest runs of months in which a customer bought something.
WITH months AS (
	SELECT customer_id, year * 12 + month - 1 AS serial, sum(amount) AS spent
	FROM (SELECT customer_id, day_id, amount FROM pg.public.shop_sales WHERE customer_id IS NOT NULL
		UNION ALL SELECT customer_id, day_id, amount FROM mysql.test.online_sales) s
	JOIN sqlite.main.calendar USING (day_id)
	GROUP BY 1, 2
), runs AS (
	SELECT customer_id, min(serial) AS first_month, count(*) AS length, sum(spent) AS spent
	FROM (SELECT *, serial - row_number() OVER (PARTITION BY customer_id ORDER BY serial) AS run
		FROM months) numbered
	GROUP BY customer_id, run
), longest AS (
	SELECT DISTINCT ON (customer_id) * FROM runs ORDER BY customer_id, length DESC, first_month
)
SELECT region, customer, make_date((first_month / 12)::int, (first_month % 12 + 1)::int, 1) AS since,
	length, spent
FROM (SELECT region, customer, first_month, length, spent,
		row_number() OVER (PARTITION BY region ORDER BY length DESC, spent DESC, customer) AS place
	FROM longest
	JOIN mysql.test.customers USING (customer_id)
	JOIN sqlite.main.cities USING (city_id)
	JOIN sqlite.main.regions USING (region_id)) placed
WHERE place <= 5
ORDER BY region, place;
