-- Profit after returns for each channel, department and category, with subtotals.
WITH period AS (
	SELECT day_id FROM sqlite.main.calendar WHERE day BETWEEN date '2023-04-01' AND date '2023-09-30'
), movements AS (
	SELECT 'shop' AS channel, day_id, product_id, amount, cost, 0 AS refund FROM pg.public.shop_sales
	UNION ALL
	SELECT 'shop', day_id, product_id, 0, 0, refund FROM pg.public.shop_returns
	UNION ALL
	SELECT 'online', day_id, product_id, amount, cost + freight, 0 FROM mysql.test.online_sales
	UNION ALL
	SELECT 'online', day_id, product_id, 0, 0, refund FROM mysql.test.online_returns
	UNION ALL
	SELECT 'trade', day_id, product_id, amount, cost, 0 FROM pg.public.trade_sales
)
SELECT channel, department, category, grouping(channel, department, category) AS level,
	sum(amount) AS sales, sum(refund) AS refunds, sum(amount - cost - refund) AS profit,
	round(100 * sum(amount - cost - refund) / nullif(sum(amount), 0), 1) AS margin
FROM movements
JOIN period USING (day_id)
JOIN pg.public.products USING (product_id)
JOIN sqlite.main.categories USING (category_id)
GROUP BY ROLLUP (channel, department, category)
ORDER BY channel NULLS LAST, department NULLS LAST, category NULLS LAST;
