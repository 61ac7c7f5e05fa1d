-- How many of each quarter's new online customers come back in later quarters.
WITH active AS (
	SELECT DISTINCT customer_id, date_trunc('quarter', placed_at)::date AS quarter
	FROM mysql.test.online_sales
), aged AS (
	SELECT customer_id, quarter, min(quarter) OVER (PARTITION BY customer_id) AS cohort FROM active
), counted AS (
	SELECT country, cohort,
		(extract(year FROM age(quarter, cohort)) * 4 + extract(month FROM age(quarter, cohort)) / 3)::int
			AS quarters_later,
		count(*) AS customers
	FROM aged
	JOIN mysql.test.customers USING (customer_id)
	JOIN sqlite.main.cities USING (city_id)
	JOIN sqlite.main.regions USING (region_id)
	GROUP BY 1, 2, 3
)
SELECT country, to_char(cohort, 'YYYY "Q"Q') AS first_seen, quarters_later, customers,
	round(100.0 * customers / first_value(customers) OVER cohort, 1) AS retained,
	customers - lag(customers) OVER cohort AS change
FROM counted
WINDOW cohort AS (PARTITION BY country, cohort ORDER BY quarters_later)
ORDER BY country, cohort, quarters_later;
