-- Products cut into the few that bring most of the profit and the many that do not.
WITH earned AS (
	SELECT product_id, year, sum(amount - cost) AS profit
	FROM (SELECT day_id, product_id, amount, cost FROM pg.public.shop_sales
		UNION ALL SELECT day_id, product_id, amount - freight, cost FROM mysql.test.online_sales) s
	JOIN sqlite.main.calendar USING (day_id)
	GROUP BY product_id, year
), running AS (
	SELECT department, product_id, year, profit,
		sum(profit) OVER (whole ORDER BY profit DESC, product_id) / sum(profit) OVER whole AS reach
	FROM earned JOIN pg.public.products USING (product_id) JOIN sqlite.main.categories USING (category_id)
	WHERE profit > 0
	WINDOW whole AS (PARTITION BY department, year)
), classed AS (
	SELECT *, CASE WHEN reach <= 0.7 THEN 'A' WHEN reach <= 0.9 THEN 'B' ELSE 'C' END AS class
	FROM running
), histories AS (
	SELECT department, product_id, string_agg(class, '>' ORDER BY year) AS history,
		sum(profit) AS profit
	FROM classed
	GROUP BY department, product_id
)
SELECT department, history, count(*) AS products, sum(profit) AS profit,
	cume_dist() OVER (PARTITION BY department ORDER BY sum(profit)) AS standing
FROM histories
GROUP BY department, history
ORDER BY department, history;
