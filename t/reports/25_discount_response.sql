-- How the quantity sold answers to discounts, by department and brand.
WITH lines AS (
	SELECT 'shop' AS channel, day_id, product_id, customer_id, quantity,
		(discount / (amount + discount))::float8 AS cut, amount - cost AS profit
	FROM pg.public.shop_sales
	UNION ALL
	SELECT 'online', day_id, product_id, customer_id, quantity,
		(discount / (amount + discount))::float8, amount - cost - freight
	FROM mysql.test.online_sales
)
SELECT channel, department, brand, count(*) AS lines,
	round(regr_slope(quantity, cut)::numeric, 4) AS slope,
	round(corr(profit, cut)::numeric, 4) AS profit_correlation,
	round(var_samp(quantity), 4) AS variance,
	round(100.0 * count(*) FILTER (WHERE profit < 0) / count(*), 2) AS at_a_loss
FROM lines l
JOIN sqlite.main.calendar d USING (day_id)
JOIN pg.public.products p USING (product_id)
JOIN sqlite.main.categories k USING (category_id)
LEFT JOIN mysql.test.customers c USING (customer_id)
WHERE d.year = 2024 AND c.segment IS DISTINCT FROM 'pro'
	AND ((p.list_price BETWEEN 10 AND 100 AND p.colour IN ('red', 'blue'))
		OR (p.list_price > 100 AND p.product ~* '^(arctic|sturdy|classic) ')
		OR p.colour IS NULL)
GROUP BY GROUPING SETS ((channel, department), (channel, brand), (department))
HAVING count(*) >= 30
ORDER BY channel, department, brand;
