-- Days on which a department's sales stray far from those of the four weeks before.
WITH grid AS (
	SELECT department, d::date AS day
	FROM generate_series(timestamp '2023-01-01', '2024-12-31', interval '1 day') d,
		(SELECT DISTINCT department FROM sqlite.main.categories) k
), daily AS (
	SELECT department, day, sum(amount) AS sales
	FROM pg.public.shop_sales
	JOIN sqlite.main.calendar USING (day_id)
	JOIN pg.public.products USING (product_id)
	JOIN sqlite.main.categories USING (category_id)
	GROUP BY department, day
), trend AS (
	SELECT department, day, coalesce(sales, 0) AS sales,
		avg(coalesce(sales, 0)) OVER recent AS usual,
		stddev_pop(coalesce(sales, 0)) OVER recent AS spread, count(*) OVER recent AS known,
		max(sales) OVER (PARTITION BY department ORDER BY day
			ROWS BETWEEN 3 PRECEDING AND 3 FOLLOWING EXCLUDE CURRENT ROW) AS best_nearby
	FROM grid LEFT JOIN daily USING (department, day)
	WINDOW recent AS (PARTITION BY department ORDER BY day
		RANGE BETWEEN interval '28 days' PRECEDING AND interval '1 day' PRECEDING)
)
SELECT department, day, to_char(day, 'FMDay') AS weekday, sales, round(usual, 2) AS usual,
	round((sales - usual) / nullif(spread, 0), 2) AS deviations, best_nearby
FROM trend
WHERE known = 28 AND abs(sales - usual) > 2.5 * spread
ORDER BY department, day;
