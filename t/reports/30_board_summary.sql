-- The key figures of two years side by side.
WITH years AS (
	SELECT year, min(day_id) AS first_day, max(day_id) AS last_day
	FROM sqlite.main.calendar WHERE year IN (2023, 2024) GROUP BY year
), shop AS (
	SELECT year, sum(amount) AS sales, sum(discount) AS discounts,
		count(DISTINCT customer_id) AS customers, count(DISTINCT receipt_id) AS receipts
	FROM pg.public.shop_sales JOIN sqlite.main.calendar USING (day_id) GROUP BY year
), online AS (
	SELECT year, sum(amount) AS sales, sum(discount) AS discounts, avg(delivered_day_id - day_id) AS days
	FROM mysql.test.online_sales JOIN sqlite.main.calendar USING (day_id) GROUP BY year
), figures AS (
	SELECT y.year, f.*
	FROM years y JOIN shop USING (year) JOIN online USING (year),
	LATERAL (VALUES
		(1, 'Shop sales', shop.sales),
		(2, 'Online sales', online.sales),
		(3, 'Trade sales', (SELECT sum(amount) FROM pg.public.trade_sales
			WHERE day_id BETWEEN y.first_day AND y.last_day)),
		(4, 'Discounts', shop.discounts + online.discounts),
		(5, 'Refunds', (SELECT sum(refund) FROM pg.public.shop_returns
			WHERE day_id BETWEEN y.first_day AND y.last_day) + (SELECT sum(refund)
			FROM mysql.test.online_returns WHERE day_id BETWEEN y.first_day AND y.last_day)),
		(6, 'Shop target', (SELECT sum(target) FROM mysql.test.targets t WHERE t.year = y.year)),
		(7, 'Known shop customers', shop.customers),
		(8, 'Mean receipt', shop.sales / shop.receipts),
		(9, 'Days to deliver', online.days),
		(10, 'Opening stock', (SELECT sum(on_hand * unit_cost)
			FROM pg.public.stock JOIN pg.public.products USING (product_id) WHERE day_id = y.first_day))
	) f(position, figure, value)
)
SELECT figure, to_char(max(value) FILTER (WHERE year = 2023), 'FM999,999,999,990.00') AS "2023",
	to_char(max(value) FILTER (WHERE year = 2024), 'FM999,999,999,990.00') AS "2024",
	round(100 * (max(value) FILTER (WHERE year = 2024) / max(value) FILTER (WHERE year = 2023) - 1), 1)
		AS change
FROM figures
GROUP BY position, figure
ORDER BY position;
