-- Customers scored by how recently, how often and how much they buy.
WITH purchases AS (
	SELECT customer_id, day_id, receipt_id * 3 AS purchase, amount
	FROM pg.public.shop_sales WHERE customer_id IS NOT NULL
	UNION ALL
	SELECT customer_id, day_id, order_id * 3 + 1, amount FROM mysql.test.online_sales
	UNION ALL
	SELECT customer_id, day_id, invoice_id * 3 + 2, amount FROM pg.public.trade_sales
), habits AS (
	SELECT customer_id, date '2025-01-01' - max(day) AS days_away,
		count(DISTINCT purchase) AS visits, sum(amount) AS spent
	FROM purchases JOIN sqlite.main.calendar USING (day_id)
	GROUP BY customer_id
), scores AS (
	SELECT customer_id, spent, ntile(5) OVER (ORDER BY days_away DESC, customer_id) AS recency,
		ntile(5) OVER (ORDER BY visits, customer_id) AS frequency,
		ntile(5) OVER (ORDER BY spent, customer_id) AS worth
	FROM habits
)
SELECT segment,
	CASE WHEN least(recency, frequency, worth) >= 4 THEN 'best'
		WHEN recency <= 2 AND worth >= 4 THEN 'slipping away'
		WHEN recency >= 4 AND frequency <= 2 THEN 'promising' ELSE 'other' END AS class,
	count(*) AS customers, round(avg(spent), 2) AS average,
	round(100 * sum(spent) / sum(sum(spent)) OVER (PARTITION BY segment), 2) AS share
FROM scores JOIN mysql.test.customers USING (customer_id)
GROUP BY 1, 2
ORDER BY 1, 2;
